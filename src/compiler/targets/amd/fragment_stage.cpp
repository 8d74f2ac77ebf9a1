#include "compiler/targets/amd/fragment_exports.h"
#include "compiler/targets/amd/graphics_registers.h"

namespace tepui::amd {
namespace {

constexpr unsigned amdgpu_ps = 89;

/// The first system register. Each pixel_input follows it, and LLVM drops those that are not used.
constexpr unsigned primitive_mask = 0;

/// The operand of v_interp_mov that names the provoking vertex's value.
constexpr uint32_t provoking_vertex = 2;

/// For each lane of a quad, two bits: the lane whose value a derivative starts from, and ends at.
struct derivative_lanes {
   uint8_t from;
   uint8_t to;
};
constexpr derivative_lanes coarse_x{0b00'00'00'00, 0b01'01'01'01};
constexpr derivative_lanes coarse_y{0b00'00'00'00, 0b10'10'10'10};
constexpr derivative_lanes fine_x{0b10'10'00'00, 0b11'11'01'01};
constexpr derivative_lanes fine_y{0b01'00'01'00, 0b11'10'11'10};

class fragment_target final : public interpolating_target<stage_target> {
public:
   fragment_target(llvm_builder &build, diagnostics &log, const shader_setup &setup)
      : interpolating_target(build, log, setup, hardware_stage::fragment)
   {
      metadata.runs_per_sample = state.has_sample_shading || state.declares_sample_rate;
   }

   void begin() override
   {
      if (shader.modes.interlock != interlock_mode::none)
         refuse("fragment shader interlock");
      std::vector<user_data> wanted;
      if (usage.has(opcode::interpolate_at_sample))
         wanted.push_back({user_data_kind::sample_positions});
      const llvm_parameter pair{build.vector_type(build.f32, 2)};
      const llvm_parameter triple{build.vector_type(build.f32, 3)};
      const llvm_parameter real{build.f32};
      const llvm_parameter word{build.i32};
      const llvm_parameter registers[] = {{build.i32, true},
                                          pair,
                                          pair,
                                          pair,
                                          triple,
                                          pair,
                                          pair,
                                          pair,
                                          real,
                                          real,
                                          real,
                                          real,
                                          real,
                                          word,
                                          word,
                                          word,
                                          word};
      begin_function(amdgpu_ps, std::move(wanted), registers);
   }

   void discard(llvm_value condition) override
   {
      // Within one block LLVM would take ballots before and after this to be the same.
      const bool needs_branch = usage.has_any(opcode::subgroup_elect, opcode::quad_swap) &&
                                !build.constant_bits(condition);
      if (!needs_branch) {
         build.call("llvm.amdgcn.kill", build.void_type, {build.bit_not(condition)});
         return;
      }
      llvm_block discarding = build.create_block();
      llvm_block after = build.create_block();
      build.branch(condition, discarding, after);
      build.enter(discarding);
      discard(build.boolean(true));
      build.branch(after);
      build.enter(after);
   }

   components effect(const ir_expression &operation, std::span<const components> operands) override
   {
      const bool is_fine =
         derivative_precision(operation.payload.number) == derivative_precision::fine;
      components result;
      switch (operation.op) {
      case opcode::demote:
         build.call("llvm.amdgcn.wqm.demote", build.void_type, {build.boolean(false)});
         return {};
      case opcode::is_helper_invocation:
         return {build.bit_not(build.call("llvm.amdgcn.live.mask", build.i1, {}))};
      case opcode::derivative_x:
         for (llvm_value value : operands[0])
            result.push_back(derivative(value, is_fine ? fine_x : coarse_x));
         return result;
      case opcode::derivative_y:
         for (llvm_value value : operands[0])
            result.push_back(derivative(value, is_fine ? fine_y : coarse_y));
         return result;
      default: return stage_target::effect(operation, operands);
      }
   }

   components subpass_coordinate() override
   {
      llvm_value pixel = input_register(pixel_input::fixed_position);
      return {build.field(pixel, 0, 16), build.shift_right(pixel, build.word(16)),
              field(input_register(pixel_input::ancillary), ancillary::layer)};
   }

   void end(std::span<const output_value> outputs) override
   {
      for (const output_value &output : outputs)
         collect(output);
      std::vector<std::pair<uint32_t, fragment_export>> exports;
      const fragment_export depth_export = convert_depth(build, depth, stencil, sample_mask);
      depth_format = depth_export.format;
      if (depth_format != export_format::zero)
         exports.emplace_back(export_target::depth, depth_export);

      // Exports take consecutive targets, and CB_SHADER_MASK says which attachments those are.
      uint32_t exported = 0;
      for (uint32_t index = 0; index < color_targets; index++) {
         const uint32_t format = attachment_format(has_second_source ? 0 : index);
         if (colors[index].values.empty() || !format)
            continue;
         const fragment_export color =
            convert_color(*this, colors[index].values, colors[index].base, format);
         color_formats |= uint32_t(color.format) << 4 * exported;
         color_mask |= color.channel_mask() << 4 * index;
         exports.emplace_back(export_target::first_color + exported++, color);
      }
      if (has_second_source && exported == 2 && is_at_least(architecture::rdna3)) {
         const auto sources = std::span(exports).last<2>();
         interleave_sources(*this, sources[0].second, sources[1].second);
         for (uint32_t i = 0; i < 2; i++)
            sources[i].first = export_target::first_dual_source + i;
      }
      // The hardware learns of discarded pixels only from an export, which needs some format.
      if (exports.empty() && discards()) {
         exports.emplace_back(is_at_least(architecture::rdna3) ? export_target::first_color
                                                               : export_target::nothing,
                              fragment_export());
         color_formats = uint32_t(export_format::r32);
      }
      for (const auto &entry : exports)
         export_values(entry.first, entry.second.values, &entry == &exports.back(),
                       entry.second.is_compressed);
   }

   void set_registers(const reported_registers &reported) override
   {
      using namespace spi_ps_in_control;
      using namespace spi_baryc_cntl;
      const bool is_rdna4 = is_at_least(architecture::rdna4);
      const size_t attributes = metadata.varyings.size();
      metadata.registers = {
         {SPI_SHADER_PGM_RSRC1_PS,
          common_rsrc1(reported[SPI_SHADER_PGM_RSRC1_PS], pgm_rsrc1::ps_mem_ordered)},
         {SPI_SHADER_PGM_RSRC2_PS, common_rsrc2()},
         {SPI_PS_INPUT_ENA, reported[SPI_PS_INPUT_ENA]},
         {SPI_PS_INPUT_ADDR, reported[SPI_PS_INPUT_ADDR]},
         {SPI_PS_IN_CONTROL, num_interp(is_rdna4 ? 0 : attributes) | ps_w32_en(wave_size == 32)},
         {SPI_BARYC_CNTL, pos_float_location(metadata.runs_per_sample ? at_sample : at_center) |
                             front_face_all_bits(1)},
         {SPI_SHADER_Z_FORMAT, uint32_t(depth_format)},
         {SPI_SHADER_COL_FORMAT, color_formats},
         {CB_SHADER_MASK, color_mask},
         {DB_SHADER_CONTROL, depth_control()},
      };
      if (is_rdna4) {
         metadata.registers.push_back(
            {SPI_SHADER_GS_OUT_CONFIG_PS, spi_shader_gs_out_config_ps::num_interp(attributes)});
      }
   }

private:
   struct color_output {
      components values;
      base_type base;
   };

   // Inputs

   llvm_value input_register(pixel_input first, unsigned offset = 0)
   {
      return system_register(primitive_mask + 1 + unsigned(first) + offset);
   }

   /// The attribute that an input comes from, unless it is in a register.
   static std::optional<varying> varying_of(const ir_variable &input, uint32_t component)
   {
      switch (input.qualifiers.builtin) {
      case builtin_variable::none:
         return varying{varying_kind::location, uint32_t(input.qualifiers.location),
                        is_flat(input)};
      case builtin_variable::clip_distance:
         return varying{varying_kind::clip_distance, component / 4};
      case builtin_variable::cull_distance:
         return varying{varying_kind::cull_distance, component / 4};
      case builtin_variable::primitive_id: return varying{varying_kind::primitive_id, 0, true};
      case builtin_variable::viewport_index: return varying{varying_kind::viewport_index, 0, true};
      case builtin_variable::point_coord: return varying{varying_kind::point_coord};
      default: return std::nullopt;
      }
   }

   bool is_varying(const ir_variable &input, uint32_t component) const override
   {
      return varying_of(input, component).has_value();
   }

   /// The barycentric coordinates i and j.
   components weights(const ir_variable &input, pixel_point point) override
   {
      const bool is_linear = input.qualifiers.interpolation == interpolation_mode::noperspective;
      const auto first = is_linear ? pixel_input::linear_sample : pixel_input::perspective_sample;
      const unsigned place = point == pixel_point::sample ? 0 : 1 + unsigned(point);
      return split_vector(build, input_register(first, place), 2);
   }

   llvm_value read_varying(const ir_variable &input, uint32_t component,
                           const components &weights) override
   {
      if (input.qualifiers.interpolation == interpolation_mode::per_vertex)
         refuse("a per-vertex input of a fragment shader");
      llvm_value channel = build.word((input.qualifiers.component + component) % 4);
      llvm_value attribute = build.word(varying_slot(*varying_of(input, component)));
      llvm_value mask = system_register(primitive_mask);
      llvm_type type = build.type_of(input.type->without_arrays()->base);
      if (is_at_least(architecture::rdna3)) {
         // The lanes of a quad get the first vertex's value, and how the others differ from it.
         llvm_value spread =
            build.call("llvm.amdgcn.lds.param.load", build.f32, {channel, attribute, mask});
         if (weights.empty())
            return build.bitcast(build.call("llvm.amdgcn.wqm", {permute_quad(spread, 0)}), type);
         llvm_value partial =
            build.call("llvm.amdgcn.interp.inreg.p10", {spread, weights[0], spread});
         return build.call("llvm.amdgcn.interp.inreg.p2", {spread, weights[1], partial});
      }
      if (weights.empty()) {
         return build.bitcast(build.call("llvm.amdgcn.interp.mov", build.f32,
                                         {build.word(provoking_vertex), channel, attribute, mask}),
                              type);
      }
      llvm_value partial =
         build.call("llvm.amdgcn.interp.p1", {weights[0], channel, attribute, mask});
      return build.call("llvm.amdgcn.interp.p2", {partial, weights[1], channel, attribute, mask});
   }

   components weights_at_offset(const ir_variable &input, const components &offset) override
   {
      components moved = weights(input, pixel_point::center);
      for (llvm_value &weight : moved) {
         llvm_value across = build.multiply(derivative(weight, coarse_x), offset[0]);
         llvm_value down = build.multiply(derivative(weight, coarse_y), offset[1]);
         weight = build.add(build.add(weight, across), down);
      }
      return moved;
   }

   components weights_at_sample(const ir_variable &input, llvm_value sample) override
   {
      constexpr uint32_t position_bytes = 8;
      llvm_value index =
         build.field(build.convert(sample, build.i32), 0, ancillary::sample_id.count);
      components offset =
         split_vector(build,
                      load_constant(build.vector_type(build.f32, 2),
                                    user_register(user_data_kind::sample_positions),
                                    build.multiply(index, build.word(position_bytes))),
                      2);
      for (llvm_value &axis : offset)
         axis = build.subtract(axis, build.real(build.f32, 0.5));
      return weights_at_offset(input, offset);
   }

   llvm_value read_coordinate(uint32_t component)
   {
      llvm_value value = input_register(pixel_input::position_x, component);
      if (component == 3)
         return build.call("llvm.amdgcn.rcp", {value});
      if (component < 2 && shader.modes.is_pixel_center_integer)
         return build.subtract(value, build.real(build.f32, 0.5));
      return value;
   }

   llvm_value read_builtin(const ir_variable &input, uint32_t component) override
   {
      const auto from_ancillary = [&](bit_field which) {
         return field(input_register(pixel_input::ancillary), which);
      };
      switch (input.qualifiers.builtin) {
      case builtin_variable::frag_coord: return read_coordinate(component);
      case builtin_variable::front_facing:
         return build.compare(comparison::not_equal, input_register(pixel_input::front_face),
                              build.word(0));
      case builtin_variable::layer: return from_ancillary(ancillary::layer);
      case builtin_variable::sample_id: return from_ancillary(ancillary::sample_id);
      case builtin_variable::sample_position:
         return build.call("llvm.amdgcn.fract",
                           {input_register(pixel_input::position_x, component)});
      case builtin_variable::sample_mask:
         if (component > 0)
            return build.word(0);
         if (!metadata.runs_per_sample)
            return input_register(pixel_input::sample_coverage);
         return build.bit_and(
            input_register(pixel_input::sample_coverage),
            build.shift_left(build.word(1), from_ancillary(ancillary::sample_id)));
      case builtin_variable::helper_invocation:
         return build.bit_not(build.call("llvm.amdgcn.live.mask", build.i1, {}));
      case builtin_variable::shading_rate: {
         // Both have the logarithm of the fragment's size, which is at most 2 x 2 here.
         llvm_value width =
            build.shift_left(build.field(from_ancillary(ancillary::rate_x), 0, 1), build.word(2));
         return build.bit_or(width, build.field(from_ancillary(ancillary::rate_y), 0, 1));
      }
      default: return read_common_input(input, component);
      }
   }

   llvm_value derivative(llvm_value value, derivative_lanes lanes)
   {
      llvm_value from = permute_quad(value, lanes.from);
      llvm_value difference = build.subtract(permute_quad(value, lanes.to), from);
      return build.call("llvm.amdgcn.wqm", {difference});
   }

   // Outputs

   bool discards() const { return usage.has(opcode::discard) || usage.has(opcode::demote); }

   uint32_t attachment_format(uint32_t index) const
   {
      return index < state.color_formats->size() ? (*state.color_formats)[index] : 0;
   }

   void set_color(uint32_t index, unsigned first, value_list values, base_type base)
   {
      if (index >= color_targets)
         refuse(fmt::format("a colour output past location {}", color_targets - 1));
      for (unsigned i = 0; i < values.size() && first + i < 4; i++) {
         if (!values[i])
            continue;
         if (colors[index].values.empty())
            colors[index] = {{nullptr, nullptr, nullptr, nullptr}, base};
         if (colors[index].base != base)
            refuse("a colour attachment that is written as two types");
         colors[index].values[first + i] = values[i];
      }
   }

   void collect(const output_value &output)
   {
      const ir_qualifiers &qualifiers = output.variable->qualifiers;
      const base_type base = output.variable->type->without_arrays()->base;
      if (qualifiers.is_fetched)
         refuse("reading the framebuffer through an output");
      switch (qualifiers.builtin) {
      case builtin_variable::none:
         has_second_source |= qualifiers.blend_index;
         return set_color(qualifiers.location + qualifiers.blend_index, qualifiers.component,
                          output.scalars, base);
      case builtin_variable::frag_color:
         for (uint32_t index = 0; index < color_targets; index++)
            set_color(index, 0, output.scalars, base);
         break;
      case builtin_variable::frag_data:
         for (uint32_t index = 0; 4 * index < output.scalars.size(); index++)
            set_color(index, 0, std::span(output.scalars).subspan(4 * index, 4), base);
         break;
      case builtin_variable::frag_depth:
         depth = shader.modes.has_early_fragment_tests ? nullptr : output.scalars[0];
         break;
      case builtin_variable::frag_stencil_ref: stencil = output.scalars[0]; break;
      case builtin_variable::sample_mask: sample_mask = output.scalars[0]; break;
      default: refuse_builtin(*output.variable);
      }
   }

   uint32_t depth_control() const
   {
      using namespace db_shader_control;
      const ir_modes &modes = shader.modes;
      const bool is_early = modes.has_early_fragment_tests || modes.has_post_depth_coverage;
      const uint32_t promise = modes.depth == depth_layout::less      ? export_less_than_z
                               : modes.depth == depth_layout::greater ? export_greater_than_z
                                                                      : export_any_z;
      // Stores must happen even in fragments that are going to fail the tests.
      const bool must_run = usage.writes_memory && !is_early;
      return z_export_enable(depth != nullptr) |
             stencil_test_val_export_enable(stencil != nullptr) |
             mask_export_enable(sample_mask != nullptr) | kill_enable(discards()) |
             z_order(must_run ? late_z : early_z_then_late_z) | exec_on_hier_fail(must_run) |
             exec_on_noop(usage.writes_memory) | depth_before_shader(is_early) |
             conservative_z_export(promise) |
             pre_shader_depth_coverage_enable(modes.has_post_depth_coverage);
   }

   color_output colors[color_targets] = {};
   bool has_second_source = false;
   llvm_value depth = nullptr;
   llvm_value stencil = nullptr;
   llvm_value sample_mask = nullptr;

   export_format depth_format = export_format::zero;
   uint32_t color_formats = 0;
   uint32_t color_mask = 0;
};

} // namespace

std::unique_ptr<stage_target> create_fragment_target(llvm_builder &build, diagnostics &log,
                                                     const shader_setup &setup)
{
   return std::make_unique<fragment_target>(build, log, setup);
}

} // namespace tepui::amd
