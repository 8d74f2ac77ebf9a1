#include "compiler/ir/visit.h"
#include "compiler/targets/amd/primitive_shader.h"
#include "compiler/targets/amd/vertex_fetch.h"

#include <algorithm>
#include <map>

namespace tepui::amd {
namespace {

constexpr unsigned amdgpu_vs = 87;

enum vertex_register : unsigned { vertex_id, unused, primitive_id, instance_id, register_count };

/// The viewport index shares a component with the layer.
constexpr unsigned viewport_shift = 16;

/// RDNA2's hardware vertex stage, which exports positions and parameters itself, or the vertex's
/// part of a primitive shader.
class vertex_target final : public stage_target {
public:
   vertex_target(llvm_builder &build, diagnostics &log, const shader_setup &setup)
      : stage_target(build, log, setup, hardware_stage::vertex)
   {
      if (is_at_least(architecture::rdna3))
         primitives.emplace(*this);
   }

   void begin() override
   {
      if (shader.modes.has_transform_feedback)
         refuse("transform feedback");
      // An indirect draw writes these two, so they are always there.
      std::vector<user_data> wanted = {{user_data_kind::base_vertex},
                                       {user_data_kind::base_instance}};
      if (usage.reads(builtin_variable::draw_index))
         wanted.push_back({user_data_kind::draw_index});
      if (state.has_multiview && !usage.reads(builtin_variable::view_index))
         wanted.push_back({user_data_kind::view_index});
      if (usage.has_located_inputs)
         wanted.push_back({user_data_kind::vertex_buffers});
      if (primitives) {
         wanted.push_back({user_data_kind::attribute_ring});
         const std::vector<llvm_parameter> registers(
            primitives->primitive_registers() + primitives->instance_register() + 1, {build.i32});
         begin_function(primitive_shader::calling_convention, std::move(wanted), registers,
                        primitive_shader::leading_registers);
         primitives->begin_vertex();
      } else {
         const std::vector<llvm_parameter> registers(register_count, {build.i32});
         begin_function(amdgpu_vs, std::move(wanted), registers);
      }

      // All loads start at once, and wherever an attribute is read later, it is there.
      attributes.resize(shader.variables.size());
      walk_expressions(shader.entry->body, [&](const ir_expression *node) {
         const ir_variable *input = node->op == opcode::variable ? node->variable() : nullptr;
         if (input && input->mode == variable_mode::input && attributes[input->id].empty() &&
             input->qualifiers.builtin == builtin_variable::none)
            attributes[input->id] = fetch(*input);
      });
   }

   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      llvm_value base_vertex = user_register(user_data_kind::base_vertex);
      llvm_value base_instance = user_register(user_data_kind::base_instance);
      switch (input.qualifiers.builtin) {
      case builtin_variable::none: {
         const unsigned first =
            input.qualifiers.component / (bit_size(input.type->base) == 64 ? 2 : 1);
         const components &channels = attributes[input.id];
         return channels[std::min(first + component, channels.size() - 1)];
      }
      case builtin_variable::vertex_index:
      case builtin_variable::vertex_id: return build.add(input_register(vertex_id), base_vertex);
      case builtin_variable::instance_index:
         return build.add(input_register(instance_id), base_instance);
      case builtin_variable::instance_id: return input_register(instance_id);
      case builtin_variable::base_vertex: return base_vertex;
      case builtin_variable::base_instance: return base_instance;
      case builtin_variable::draw_index: return user_register(user_data_kind::draw_index);
      default: return read_common_input(input, component);
      }
   }

   void end(std::span<const output_value> outputs) override
   {
      for (const output_value &output : outputs)
         collect(output);
      if (state.has_multiview)
         layer = user_register(user_data_kind::view_index);
      pass_on_builtins();
      std::vector<components> values;
      for (const auto &[slot, value] : parameter_values) {
         varying_slot({slot.first, slot.second});
         values.push_back(value);
      }
      if (primitives)
         return end_primitive_shader(values);
      export_positions();
      for (uint32_t index = 0; index < values.size(); index++)
         export_values(export_target::first_parameter + index, values[index], false);
   }

   void set_registers(const reported_registers &reported) override
   {
      using namespace pa_cl_vs_out_cntl;
      metadata.registers = primitives ? geometry_registers(reported) : legacy_registers(reported);
      const size_t distances = clip_distances.size() + cull_distances.size();
      uint32_t position_format = 0;
      for (unsigned i = 0; i < position_count; i++)
         position_format |= spi_shader_pos_format::four_components << 4 * i;
      metadata.registers.push_back({SPI_SHADER_POS_FORMAT, position_format});
      // A primitive that is wholly outside a clip plane may as well be culled.
      metadata.registers.push_back(
         {PA_CL_VS_OUT_CNTL,
          clip_dist_ena((1U << clip_distances.size()) - 1) | cull_dist_ena((1U << distances) - 1) |
             use_vtx_point_size(point_size != nullptr) |
             use_vtx_render_target_indx(layer != nullptr) |
             use_vtx_viewport_indx(viewport != nullptr) | vs_out_misc_vec_ena(has_miscellany()) |
             vs_out_ccdist0_vec_ena(distances > 0) | vs_out_ccdist1_vec_ena(distances > 4) |
             vs_out_misc_side_bus_ena(position_count > 1)});
   }

private:
   bool has_primitive_id() const { return fragment_reads(builtin_variable::primitive_id); }

   register_setting output_counts() const
   {
      const size_t last = std::max<size_t>(parameter_values.size(), 1) - 1;
      const bool has_ring_id = primitives && has_primitive_id();
      if (is_at_least(architecture::rdna4)) {
         using namespace spi_shader_gs_out_config_ps;
         return {SPI_SHADER_GS_OUT_CONFIG_PS, vs_export_count(last) |
                                                 prim_export_count(has_ring_id) |
                                                 no_pc_export(metadata.varyings.empty())};
      }
      using namespace spi_vs_out_config;
      return {SPI_VS_OUT_CONFIG, vs_export_count(last) | prim_export_count(has_ring_id) |
                                    no_pc_export(metadata.varyings.empty())};
   }

   std::vector<register_setting> legacy_registers(const reported_registers &reported) const
   {
      using namespace pgm_rsrc1;
      return {
         {SPI_SHADER_PGM_RSRC1_VS, common_rsrc1(reported[SPI_SHADER_PGM_RSRC1_VS], vs_mem_ordered) |
                                      vs_vgpr_comp_cnt(last_register)},
         {SPI_SHADER_PGM_RSRC2_VS, common_rsrc2()},
         output_counts(),
         {VGT_PRIMITIVEID_EN, has_primitive_id()},
         {VGT_GS_MODE, has_primitive_id() ? vgt_gs_mode::scenario_a : 0},
      };
   }

   std::vector<register_setting> geometry_registers(const reported_registers &reported) const
   {
      using namespace pgm_rsrc1;
      constexpr uint32_t one_component = 1;
      return {
         {SPI_SHADER_PGM_RSRC1_GS,
          common_rsrc1(reported[SPI_SHADER_PGM_RSRC1_GS], gs_mem_ordered) |
             gs_vgpr_comp_cnt(has_primitive_id() ? primitives->primitive_id_register() : 0)},
         {SPI_SHADER_PGM_RSRC2_GS,
          common_rsrc2() | pgm_rsrc2::es_vgpr_comp_cnt(
                              last_register == instance_id ? primitives->instance_register() : 0)},
         output_counts(),
         {SPI_SHADER_IDX_FORMAT, one_component},
      };
   }

   void end_primitive_shader(std::span<const components> values)
   {
      primitives->store_parameters(values, has_primitive_id());
      export_positions();
      llvm_value id = nullptr;
      if (has_primitive_id()) {
         // It follows the vertex's parameters, of which the ring has at least one.
         if (values.empty())
            varying_slot({varying_kind::unused});
         varying_slot({varying_kind::primitive_id});
         id = system_register(primitives->primitive_id_register());
      }
      primitives->export_primitive(system_register(0), id);
   }

   llvm_value input_register(vertex_register which)
   {
      last_register = std::max(last_register, which);
      if (!primitives)
         return system_register(which);
      return system_register(primitives->primitive_registers() +
                             (which == instance_id ? primitives->instance_register() : 0));
   }

   llvm_value element_index(const vertex_binding &binding)
   {
      if (!binding.is_per_instance)
         return build.add(input_register(vertex_id), user_register(user_data_kind::base_vertex));
      llvm_value step = binding.divisor
                           ? build.divide(input_register(instance_id), build.word(binding.divisor))
                           : build.word(0);
      return build.add(step, user_register(user_data_kind::base_instance));
   }

   components fetch(const ir_variable &input)
   {
      if (input.declared_at.is_known())
         location = input.declared_at;
      const std::vector<vertex_attribute> &given = *state.vertex_attributes;
      const auto find_at = [&](uint32_t place) {
         return std::ranges::find(given, place, &vertex_attribute::location);
      };
      auto attribute = find_at(input.qualifiers.location);
      // The third and fourth channels of 64 bits are at the next location.
      const bool is_second_half = attribute == given.end() && bit_size(input.type->base) == 64;
      if (is_second_half)
         attribute = find_at(input.qualifiers.location - 1);
      if (attribute == given.end())
         log.fatal(location, "the pipeline has no vertex attribute at location {}",
                   input.qualifiers.location);
      const auto binding =
         std::ranges::find(state.vertex_bindings, attribute->binding, &vertex_binding::binding);
      if (binding == state.vertex_bindings.end())
         log.fatal(location, "the pipeline has no vertex binding {}", attribute->binding);
      if (binding->binding >= vertex_bindings)
         refuse(fmt::format("a vertex binding past {}", vertex_bindings - 1));
      const components channels =
         fetch_attribute(*this, *attribute, *binding, element_index(*binding), input.type->base);
      return is_second_half ? components{channels[2], channels[3]} : channels;
   }

   void set_parameter(varying_kind kind, uint32_t index, unsigned component, llvm_value value)
   {
      const components unwritten = {nullptr, nullptr, nullptr, nullptr};
      if (value)
         parameter_values.try_emplace({kind, index}, unwritten).first->second[component] = value;
   }

   void collect(const output_value &output)
   {
      const ir_qualifiers &qualifiers = output.variable->qualifiers;
      llvm_value first = output.scalars[0];
      switch (qualifiers.builtin) {
      case builtin_variable::none:
         return set_parameter(varying_kind::location, qualifiers.location, qualifiers.component,
                              first);
      case builtin_variable::position:
         for (unsigned i = 0; i < 4; i++)
            position[i] = output.scalars[i];
         break;
      case builtin_variable::point_size: point_size = first; break;
      case builtin_variable::layer: layer = first; break;
      case builtin_variable::viewport_index: viewport = first; break;
      case builtin_variable::clip_distance: clip_distances = output.scalars; break;
      case builtin_variable::cull_distance: cull_distances = output.scalars; break;
      default: refuse_builtin(*output.variable);
      }
   }

   /// Without a fragment stage to ask, this errs on the side that costs nothing when it is unused.
   bool fragment_reads(builtin_variable builtin) const
   {
      if (!state.fragment_builtins)
         return builtin != builtin_variable::primitive_id;
      return std::ranges::count(*state.fragment_builtins, builtin) != 0;
   }

   void pass_on_builtins()
   {
      if (clip_distances.size() + cull_distances.size() > clip_and_cull_distances)
         refuse(
            fmt::format("having more than {} clip and cull distances", clip_and_cull_distances));
      if (has_primitive_id() && !primitives)
         set_parameter(varying_kind::primitive_id, 0, 0, input_register(primitive_id));
      if (fragment_reads(builtin_variable::viewport_index))
         set_parameter(varying_kind::viewport_index, 0, 0, viewport);
      const auto pass_on = [&](varying_kind kind, value_list distances) {
         for (unsigned i = 0; i < distances.size(); i++)
            set_parameter(kind, i / 4, i % 4, distances[i]);
      };
      if (fragment_reads(builtin_variable::clip_distance))
         pass_on(varying_kind::clip_distance, clip_distances);
      if (fragment_reads(builtin_variable::cull_distance))
         pass_on(varying_kind::cull_distance, cull_distances);
   }

   bool has_miscellany() const { return point_size || layer || viewport; }

   void export_positions()
   {
      for (unsigned i = 0; i < 4; i++)
         position[i] = position[i] ? position[i] : build.real(build.f32, i == 3);
      std::vector<components> vectors = {position};
      if (has_miscellany()) {
         llvm_value indices = layer;
         if (viewport) {
            llvm_value shifted = build.shift_left(viewport, build.word(viewport_shift));
            indices = layer ? build.bit_or(shifted, layer) : shifted;
         }
         vectors.push_back({point_size, nullptr, indices});
      }
      std::vector<llvm_value> distances = clip_distances;
      distances.insert(distances.end(), cull_distances.begin(), cull_distances.end());
      for (size_t i = 0; i < distances.size(); i++) {
         if (i % 4 == 0)
            vectors.emplace_back();
         vectors.back().push_back(distances[i] ? distances[i] : build.real(build.f32, 0));
      }

      // With no parameters to wait for, fragments start as soon as the positions are done.
      if (parameter_values.empty() && usage.writes_memory)
         build.fence(fence_order::release, "agent");
      position_count = unsigned(vectors.size());
      for (unsigned i = 0; i < position_count; i++)
         export_values(export_target::first_position + i, vectors[i], i + 1 == position_count);
   }

   std::optional<primitive_shader> primitives;
   /// By variable id.
   std::vector<components> attributes;
   vertex_register last_register = vertex_id;

   components position = {nullptr, nullptr, nullptr, nullptr};
   llvm_value point_size = nullptr;
   llvm_value layer = nullptr;
   llvm_value viewport = nullptr;
   std::vector<llvm_value> clip_distances;
   std::vector<llvm_value> cull_distances;
   std::map<std::pair<varying_kind, uint32_t>, components> parameter_values;
   unsigned position_count = 0;
};

} // namespace

std::unique_ptr<stage_target> create_vertex_target(llvm_builder &build, diagnostics &log,
                                                   const shader_setup &setup)
{
   return std::make_unique<vertex_target>(build, log, setup);
}

} // namespace tepui::amd
