// Sends each instruction to its family, and reads those that belong to particular stages.

#include "compiler/spirv/reader/tables.h"

#include <spirv/unified1/NonSemanticDebugPrintf.h>

namespace tepui::spirv_reader {
namespace {

using namespace spv;

ir_expression *read_value_or_place(translator &reader, uint32_t id)
{
   return reader.lookup(id).kind == entity_kind::place ? reader.place(id) : reader.value(id);
}

/// SPV_NV_ray_tracing names a payload by its location.
ir_expression *payload_at(translator &reader, uint32_t location, StorageClass storage)
{
   const module_index &module = reader.module;
   auto &located = reader.known->located_variables;
   if (located.empty()) {
      for (const uint32_t id : module.global_variables) {
         if (const decoration *found = module.find_decoration(id, DecorationLocation))
            located.emplace(uint64_t{module.definition(id)[0]} << 32 | found->operands[0], id);
      }
   }
   const uint32_t wanted = reader.constant_number(location);
   const StorageClass incoming = storage == StorageClassRayPayloadKHR
                                    ? StorageClassIncomingRayPayloadKHR
                                    : StorageClassIncomingCallableDataKHR;
   for (const uint64_t searched : {storage, incoming}) {
      if (const auto found = located.find(searched << 32 | wanted); found != located.end())
         return reader.place(found->second);
   }
   fail("there is no payload at location {}", wanted);
}

/// An operation whose operands are the instruction's, with places among them.
ir_expression *read_mixed(translator &reader, opcode op, const instruction &code)
{
   std::vector<ir_expression *> operands;
   const bool is_located = code.op == OpTraceNV || code.op == OpExecuteCallableNV;
   for (size_t i = 0; i + is_located < code.operands.size(); i++)
      operands.push_back(read_value_or_place(reader, code[i]));
   if (is_located)
      operands.push_back(payload_at(reader, code[operands.size()],
                                    code.op == OpTraceNV ? StorageClassRayPayloadKHR
                                                         : StorageClassCallableDataKHR));
   // Only a payload and what is opaque are places; any other pointer here is a mistake.
   const bool has_payload = op == opcode::trace_ray || op == opcode::execute_callable ||
                            (op == opcode::emit_mesh_tasks && operands.size() == 4);
   for (size_t i = 0; i + has_payload < operands.size(); i++)
      require(operands[i]->type->is_opaque() || reader.lookup(code[i]).kind != entity_kind::place,
              "a pointer stands where a value is needed");
   const ir_type *type = code.type ? reader.value_type(code.type) : &void_type;
   return reader.operation(op, type, std::span(operands));
}

const ir_type *type_of_property(ray_query_property property)
{
   using enum ray_query_property;
   switch (property) {
   case t_min:
   case t: return scalar_type(base_type::float32);
   case candidate_aabb_opaque:
   case front_face: return scalar_type(base_type::boolean);
   case barycentrics: return vector_type(base_type::float32, 2);
   case world_ray_direction:
   case world_ray_origin:
   case object_ray_direction:
   case object_ray_origin: return vector_type(base_type::float32, 3);
   case object_to_world:
   case world_to_object: return matrix_type(base_type::float32, 4, 3);
   default: return scalar_type(base_type::uint32);
   }
}

ir_expression *read_ray_query_property(translator &reader, ray_query_property property,
                                       const instruction &code)
{
   ir_expression *operands[2] = {reader.opaque_value(code[0])};
   const bool asks_of_hit = property >= ray_query_property::intersection_type;
   if (asks_of_hit)
      operands[1] = reader.builder.uint_constant(reader.constant_number(code[1]) != 0);
   ir_expression *result =
      reader.operation(opcode::ray_query_get, type_of_property(property),
                       std::span(operands, 1 + asks_of_hit), {.number = uint64_t(property)});
   return reader.as_type(result, reader.value_type(code.type));
}

void read_primitive_instruction(translator &reader, const instruction &code)
{
   const bool has_stream = code.op == OpEmitStreamVertex || code.op == OpEndStreamPrimitive;
   const uint32_t stream = has_stream ? reader.constant_number(code[0]) : 0;
   require(stream < 4, "there are only four streams");
   const bool emits = code.op == OpEmitVertex || code.op == OpEmitStreamVertex;
   reader.operation(emits ? opcode::emit_vertex : opcode::end_primitive, nullptr, {},
                    {.number = stream});
}

void read_extended_instruction(translator &reader, const instruction &code)
{
   const instruction_set set = reader.module.facts(code[0]).set;
   if (set == instruction_set::glsl) {
      reader.define_value(code, read_glsl_instruction(reader, code));
      return;
   }
   if (set != instruction_set::debug_printf || code[1] != NonSemanticDebugPrintfDebugPrintf)
      fail("instruction {} of {} is not supported", code[1],
           reader.module.definition(code[0], OpExtInstImport).operands.string());
   std::vector<ir_expression *> arguments;
   for (const uint32_t id : code.operands.from(3))
      arguments.push_back(reader.value(id));
   const std::string_view format = reader.module.definition(code[2], OpString).operands.string();
   reader.operation(opcode::debug_printf, &void_type, std::span(arguments),
                    {.text = reader.shader.memory().copy_string(format)});
}

/// Null if there is no result.
ir_expression *read_effect(translator &reader, const instruction &code)
{
   switch (code.op) {
   case OpAtomicCompareExchange:
   case OpAtomicIIncrement:
   case OpAtomicIDecrement:
   case OpAtomicISub: return read_atomic(reader, code);
   case OpGroupNonUniformBallotBitCount:
   case OpGroupNonUniformQuadSwap: return read_subgroup_operation(reader, code);
   case OpTraceNV: return read_mixed(reader, opcode::trace_ray, code);
   case OpExecuteCallableNV: return read_mixed(reader, opcode::execute_callable, code);
   case OpIgnoreIntersectionNV: return reader.operation(opcode::ignore_intersection, nullptr, {});
   case OpTerminateRayNV: return reader.operation(opcode::terminate_ray, nullptr, {});
   case OpReadClockKHR: {
      const memory_scope scope = read_scope(reader, code[0]);
      require(scope == memory_scope::subgroup || scope == memory_scope::device,
              "a clock's scope must be Subgroup or Device");
      return reader.operation(opcode::read_clock, reader.value_type(code.type), {},
                              {.number = uint64_t(scope)});
   }
   default: break;
   }
   if (const auto derivative = from_spirv(spirv_derivatives, code.op))
      return reader.operation(derivative->op, nullptr, {reader.value(code[0])},
                              {.number = uint64_t(derivative->precision)});
   if (const auto property = from_spirv(spirv_ray_query_properties, code.op))
      return read_ray_query_property(reader, *property, code);

   const spirv_operation *row = find_core_instruction(code.op);
   if (!row)
      reader.module.refuse_opcode(code.op);
   if (row->form == spirv_form::atomic)
      return read_atomic(reader, code);
   if (row->form != spirv_form::core)
      return read_subgroup_operation(reader, code);
   if (row->op >= opcode::trace_ray && row->op <= opcode::emit_mesh_tasks)
      return read_mixed(reader, row->op, code);
   return read_tabled(reader, *row, code, 0);
}

void read_operation(translator &reader, const instruction &code)
{
   ir_expression *result = read_composite(reader, code);
   if (!result)
      result = read_arithmetic(reader, code);
   if (!result && read_image_instruction(reader, code))
      return;
   if (!result)
      result = read_effect(reader, code);
   if (code.result)
      reader.define_value(code, result);
}

} // namespace

void read_instruction(translator &reader, const instruction &code)
{
   switch (code.op) {
   case OpNop: break;
   case OpUndef:
      reader.define_value(code, reader.builder.undefined(reader.value_type(code.type)));
      break;
   case OpVariable: read_local_variable(reader, code); break;
   case OpAccessChain:
   case OpInBoundsAccessChain:
   case OpPtrAccessChain:
   case OpInBoundsPtrAccessChain: read_access_chain(reader, code); break;
   case OpLoad: read_load(reader, code); break;
   case OpStore: read_store(reader, code); break;
   case OpCopyMemory: read_copy_memory(reader, code); break;
   case OpCopyObject: read_copy_object(reader, code); break;
   case OpCompositeExtract:
      if (reader.lookup(code[0]).kind == entity_kind::place)
         read_opaque_part(reader, code);
      else
         read_operation(reader, code);
      break;
   case OpArrayLength: reader.define_value(code, read_array_length(reader, code)); break;
   case OpFunctionCall: read_call(reader, code); break;
   case OpExtInst: read_extended_instruction(reader, code); break;
   case OpControlBarrier:
   case OpMemoryBarrier: read_barrier(reader, code); break;
   case OpEmitVertex:
   case OpEmitStreamVertex:
   case OpEndPrimitive:
   case OpEndStreamPrimitive: read_primitive_instruction(reader, code); break;
   case OpConvertUToAccelerationStructureKHR:
      reader.define_place(code,
                          reader.operation(opcode::acceleration_structure_at,
                                           reader.type_of(code.type), {reader.value(code[0])}));
      break;
   default: read_operation(reader, code);
   }
}

} // namespace tepui::spirv_reader
