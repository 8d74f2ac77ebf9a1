// Emitting a vertex calls the device, which keeps the lanes' strips apart. Doing that here would
// take a scatter for each word at each emit_vertex, and far longer to compile.

#include "compiler/passes/rewrite.h"
#include "compiler/targets/cpu/geometry_stages.h"
#include "compiler/targets/cpu/vertex_outputs.h"

namespace tepui::host {
namespace {

class geometry_stage final : public pre_raster_stage {
public:
   explicit geometry_stage(const stage_setup &setup)
      : pre_raster_stage(setup), inputs(setup.shader), outputs(*this)
   {
      const ir_modes &modes = shader.modes;
      if (modes.output_vertices > int32_t(max_emitted_vertices))
         refuse(fmt::format("emitting more than {} vertices", max_emitted_vertices));
      if (modes.invocations > max_geometry_invocations)
         refuse(fmt::format("having more than {} invocations", max_geometry_invocations));
   }

   void build_function() override
   {
      const lanes_list parameters = begin_stage({uniform(uint64), uniform(uint64)});
      arguments = parameters[0];
      columns = parameters[1];
      run_shader(code.lane_index() < argument(offsetof(geometry_arguments, count)));
   }

   std::string info() const override
   {
      const ir_modes &modes = shader.modes;
      return bytes_of(geometry_info{
         .outputs = outputs.info,
         .invocations = std::max(modes.invocations, 1U),
         .max_vertices = uint32_t(std::max(modes.output_vertices, 0)),
         .primitive_vertices = modes.output_primitive == primitive_kind::triangle_strip ? 3U
                               : modes.output_primitive == primitive_kind::line_strip   ? 2U
                                                                                        : 1U,
      });
   }

private:
   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      using enum builtin_variable;
      switch (input.qualifiers.builtin) {
      case primitive_id: return argument_column(offsetof(geometry_arguments, primitive_ids)).value;
      case invocation_id: return argument_column(offsetof(geometry_arguments, invocations)).value;
      case view_index: return argument(offsetof(geometry_arguments, view)).value;
      default: return read_other_input(input, component);
      }
   }

   void write_outputs(std::span<const output_value>) override {}

   components stage_effect(const ir_expression &operation,
                           std::span<const components> operands) override
   {
      switch (operation.op) {
      case opcode::load_input:
         return inputs.load(*this, operation, operands,
                            argument(offsetof(geometry_arguments, records), uint64),
                            record_offsets(code.wrap(operands[0][0], uint32)));
      case opcode::emit_output: emit_output(locate(*operation.operand(0)), operands[1]); break;
      case opcode::emit_vertex: call(offsetof(geometry_arguments, emit_vertex), operation); break;
      case opcode::end_primitive:
         call(offsetof(geometry_arguments, end_primitive), operation);
         break;
      default: return host_stage::stage_effect(operation, operands);
      }
      return {};
   }

   /// Inactive lanes are written too, but nothing reads them.
   void emit_output(const variable_part &place, const components &value)
   {
      for (uint32_t i = 0; i < value.size(); i++)
         outputs.write(columns, *place.variable, place.offset + i, value[i]);
   }

   void call(size_t callback, const ir_expression &operation)
   {
      if (operation.payload.number >= 4)
         refuse(fmt::format("the stream {}", operation.payload.number));
      code.call(argument(callback, uint64),
                {argument(offsetof(geometry_arguments, receiver), uint64),
                 code.constant(uint32, operation.payload.number), bits_of(active_lanes())});
   }

   lanes argument_column(size_t offset)
   {
      return code.load_vector(uint32, arguments, uint32_t(offset));
   }

   /// The device gives every entry of the table some record.
   lanes record_offsets(const lanes &vertex)
   {
      const lanes table = arguments + offsetof(geometry_arguments, offsets);
      const lanes row = min(vertex, max_primitive_vertices - 1) * sizeof(column);
      if (row.is_uniform())
         return code.load_vector(uint32, table, row);
      return code.load(uint32, table, row + code.lane_index() * 4);
   }

   input_records inputs;
   vertex_outputs outputs;
   lanes columns;
};

} // namespace

std::unique_ptr<host_stage> create_geometry_stage(const stage_setup &setup)
{
   return std::make_unique<geometry_stage>(setup);
}

} // namespace tepui::host
