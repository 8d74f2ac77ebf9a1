// Both stages run for one patch at a time. So the patch's own words, and those of a vertex that is
// named by a constant, are uniform: an evaluation shader reads its control points as scalars.

#include "compiler/targets/cpu/geometry_stages.h"
#include "compiler/targets/cpu/vertex_outputs.h"

#include <algorithm>

namespace tepui::host {
namespace {

/// What a control shader makes of a patch: the patch's own words, and then each word of a vertex
/// for all the vertices in a row, so that the invocations write their own as one vector.
class patch_layout {
public:
   explicit patch_layout(host_stage &stage) : stage(stage)
   {
      const ir_shader *control = find_stage(stage.request, shader_stage::tessellation_control);
      const ir_shader *evaluation =
         find_stage(stage.request, shader_stage::tessellation_evaluation);
      if (!control || !evaluation)
         stage.refuse("one tessellation stage without the other");
      words.add(tessellation_level_words);
      words.add_accessed(*control, opcode::store_output);
      words.add_accessed(*control, opcode::load_output);
      words.add_accessed(*evaluation, opcode::load_input);
      if (std::max(words.count(false), words.count(true)) > max_record_words)
         stage.refuse(
            fmt::format("a patch or vertex of more than {} components", max_record_words));

      vertices = std::max(control->modes.output_vertices, evaluation->modes.output_vertices);
      if (vertices < 1 || vertices > max_patch_vertices)
         stage.refuse(fmt::format("a patch of {} vertices", int32_t(vertices)));
      take_modes(control->modes);
      take_modes(evaluation->modes);
      if (modes.domain == primitive_kind::none)
         stage.refuse("tessellation with no domain");
   }

   uint32_t bytes() const { return 4 * (words.count(true) + words.count(false) * vertices); }

   /// `own_vertex` is the invocation's id, if there is one.
   components access(const ir_expression &operation, std::span<const components> operands,
                     const lanes &patch, const lanes &own_vertex = {}) const
   {
      lane_builder &code = stage.code;
      const ir_words reached = accessed_words(operation);
      const uint32_t step = reached.is_patch ? 4 : 4 * vertices;
      const uint32_t first = words.rank(reached.first, reached.is_patch) * step +
                             (reached.is_patch ? 0 : 4 * words.count(true));
      const bool is_store = operation.op == opcode::store_output;
      auto [skipped, mask] = offset_of(stage, operation, operands);
      const bool is_row = !reached.is_patch && own_vertex.exists() &&
                          operands[0][0] == own_vertex.value && skipped.is_uniform();
      if (is_store || is_row)
         mask = stage.active_lanes();
      lanes offset = skipped * step;
      if (!reached.is_patch)
         offset = offset + 4 * (is_row ? own_vertex.at(0)
                                       : min(code.wrap(operands[0][0], uint32), vertices - 1));

      components result;
      for (uint32_t i = 0; i < (is_store ? operands[2].size() : operation.type->rows); i++) {
         const lanes address = patch + (first + i * step);
         if (is_store && is_row)
            code.store_vector(code.wrap(operands[2][i], uint32).spread(), address, offset, mask);
         else if (is_store)
            code.store(code.wrap(operands[2][i], uint32), address, offset, mask);
         else if (is_row)
            result.push_back(code.load_vector(uint32, address, offset, mask).value);
         else
            result.push_back(code.load(uint32, address, offset, mask).value);
      }
      return result;
   }

   uint32_t vertices = 0;
   tessellation_modes modes;

private:
   void take_modes(const ir_modes &declared)
   {
      if (declared.input_primitive != primitive_kind::none)
         modes.domain = declared.input_primitive;
      if (declared.spacing != tessellation_spacing::none)
         modes.spacing = declared.spacing;
      modes.is_clockwise |= declared.order == vertex_order::cw;
      modes.makes_points |= declared.is_point_mode;
   }

   host_stage &stage;
   word_set words;
};

class control_stage final : public pre_raster_stage {
public:
   explicit control_stage(const stage_setup &setup)
      : pre_raster_stage(setup), inputs(setup.shader), patch(*this)
   {
   }

   void build_function() override
   {
      arguments = begin_stage({uniform(uint64)})[0];
      run_together((patch.vertices + code.width - 1) / code.width, [&](const lanes &vector) {
         invocation = code.lane_index() + vector * code.width;
         run_shader(invocation < patch.vertices);
      });
   }

   std::string info() const override { return bytes_of(control_info{patch.bytes()}); }

private:
   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      using enum builtin_variable;
      switch (input.qualifiers.builtin) {
      case invocation_id: return invocation.value;
      case primitive_id: return argument(offsetof(patch_arguments, primitive_id)).value;
      case patch_vertices: return argument(offsetof(patch_arguments, input_vertices)).value;
      case view_index: return argument(offsetof(patch_arguments, view)).value;
      default: return read_other_input(input, component);
      }
   }

   void write_outputs(std::span<const output_value>) override {}

   components stage_effect(const ir_expression &operation,
                           std::span<const components> operands) override
   {
      if (operation.op == opcode::load_input) {
         return inputs.load(*this, operation, operands,
                            argument(offsetof(patch_arguments, records), uint64),
                            record_offsets(code.wrap(operands[0][0], uint32)));
      }
      if (operation.op != opcode::load_output && operation.op != opcode::store_output)
         return host_stage::stage_effect(operation, operands);
      return patch.access(operation, operands, argument(offsetof(patch_arguments, patch), uint64),
                          invocation);
   }

   /// The device gives every entry of the table some record.
   lanes record_offsets(const lanes &vertex)
   {
      const lanes table = arguments + offsetof(patch_arguments, offsets);
      if (vertex.value == invocation.value)
         return code.load_vector(uint32, table, invocation.at(0) * 4);
      return code.load(uint32, table, min(vertex, max_patch_vertices - 1) * 4);
   }

   input_records inputs;
   patch_layout patch;
   lanes invocation;
};

class evaluation_stage final : public pre_raster_stage {
public:
   explicit evaluation_stage(const stage_setup &setup)
      : pre_raster_stage(setup), patch(*this), outputs(*this)
   {
   }

   void build_function() override
   {
      const lanes_list parameters = begin_stage(
         {uniform(uint64), uniform(uint64), uniform(uint64), uniform(uint32), uniform(uint64)});
      arguments = parameters[0];
      const lanes u = code.load_vector(float32, parameters[1]);
      const lanes v = code.load_vector(float32, parameters[2]);
      // The tessellator's coordinates are such that this is exact.
      const bool has_third = patch.modes.domain == primitive_kind::triangles;
      coordinates = {u, v, has_third ? 1.0F - u - v : code.constant(float32, 0)};
      columns = parameters[4];
      run_shader(code.lane_index() < parameters[3]);
   }

   std::string info() const override
   {
      return bytes_of(evaluation_info{outputs.info, patch.modes});
   }

private:
   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      using enum builtin_variable;
      switch (input.qualifiers.builtin) {
      case tess_coord: return coordinates[component].value;
      case primitive_id: return argument(offsetof(patch_arguments, primitive_id)).value;
      case patch_vertices: return build.word(patch.vertices);
      case view_index: return argument(offsetof(patch_arguments, view)).value;
      default: return read_other_input(input, component);
      }
   }

   void write_outputs(std::span<const output_value> values) override
   {
      outputs.write(columns, values);
   }

   components stage_effect(const ir_expression &operation,
                           std::span<const components> operands) override
   {
      if (operation.op != opcode::load_input)
         return host_stage::stage_effect(operation, operands);
      return patch.access(operation, operands, argument(offsetof(patch_arguments, patch), uint64));
   }

   patch_layout patch;
   vertex_outputs outputs;
   lanes_list coordinates;
   lanes columns;
};

} // namespace

std::unique_ptr<host_stage> create_control_stage(const stage_setup &setup)
{
   return std::make_unique<control_stage>(setup);
}

std::unique_ptr<host_stage> create_evaluation_stage(const stage_setup &setup)
{
   return std::make_unique<evaluation_stage>(setup);
}

} // namespace tepui::host
