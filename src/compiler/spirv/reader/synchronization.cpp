// Atomics, barriers and subgroup operations.

#include "compiler/spirv/reader/translator.h"

#include <bit>

namespace tepui::spirv_reader {
namespace {

using namespace spv;

constexpr uint16_t ordering_bits =
   semantics_acquire | semantics_release | semantics_acquire_release;
constexpr uint16_t storage_bits = semantics_buffer | semantics_shared | semantics_image |
                                  semantics_output | semantics_atomic_counter;

/// Semantics that order nothing, or order no kind of memory, are none.
uint16_t read_semantics(translator &reader, uint32_t id)
{
   uint32_t bits = reader.constant_number(id);
   if (!reader.is_for_opengl)
      bits &= ~semantics_atomic_counter;
   const uint32_t orderings = bits & (ordering_bits | MemorySemanticsSequentiallyConsistentMask);
   require(std::popcount(orderings) <= 1, "memory semantics can have only one ordering");
   // Vulkan treats it as AcquireRelease.
   if (bits & MemorySemanticsSequentiallyConsistentMask)
      bits |= semantics_acquire_release;
   if (!orderings || !(bits & storage_bits))
      return bits & semantics_volatile;
   return bits & (ordering_bits | storage_bits | semantics_make_available | semantics_make_visible |
                  semantics_volatile);
}

/// An operation whose type is not that of the memory, which the IR's atomics take theirs
/// from. DXC and Zink write these, since their buffers are arrays of unsigned words.
ir_expression *exchange_until_done(translator &reader, opcode op, ir_expression *path,
                                   ir_expression *operand, ir_memory_order order)
{
   ir_builder &builder = reader.builder;
   const ir_type *type = path->type;
   const ir_reusable place = builder.reuse_path(path);
   const ir_reusable bound = builder.reuse(operand);
   ir_variable *seen = reader.shader.create_variable(variable_mode::local, type);
   builder.assign(seen, builder.zero(type));
   ir_loop *loop = builder.emit_loop();
   builder.within(loop->continuing, [&] {
      const ir_reusable expected = builder.reuse(builder.variable(seen));
      ir_expression *wanted =
         builder.operation(op, {builder.bitcast(expected, bound.type()), bound});
      builder.assign(seen, reader.operation(opcode::atomic_compare_exchange, nullptr,
                                            {place, expected, builder.bitcast(wanted, type)},
                                            {.order = order}));
      loop->exit_condition = builder.operation(opcode::equal, {builder.variable(seen), expected});
   });
   return builder.reuse(builder.variable(seen));
}

void check_atomic_format(const ir_expression &texel)
{
   using enum image_format;
   const ir_expression *image = texel.operand(0);
   while (image->op == opcode::index)
      image = image->operand(0);
   const image_format format =
      image->op == opcode::member
         ? image->operand(0)->type->members[image->member_index()].qualifiers.format
         : image->variable()->qualifiers.format;
   require(format == r32f || format == r32i || format == r32ui || format == r64i || format == r64ui,
           "an atomic needs an image whose format is one 32-bit or 64-bit component");
}

ir_expression *read_atomic_place(translator &reader, uint32_t id)
{
   ir_expression *path = reader.builder.as_path(reader.pointer(id));
   if (path->type->base == base_type::atomic_counter)
      return path;
   if (path->op == opcode::texel)
      check_atomic_format(*path);
   const ir_variable *root = path->root_variable();
   require(!root || root->mode == variable_mode::storage_buffer ||
              root->mode == variable_mode::shared || root->mode == variable_mode::task_payload,
           "an atomic needs a buffer, an image or workgroup memory");
   const ir_type *type = path->type;
   if (!type->is_scalar() ||
       !(type->is_float() || (type->is_integer() && bit_size(type->base) >= 32)))
      fail("there are no atomics on a {}", type_name(type));
   return path;
}

ir_expression *read_reduction(translator &reader, const spirv_operation &row,
                              const instruction &code)
{
   const std::optional<opcode> op = from_spirv(spirv_group_operations, code[1]);
   if (!op)
      reader.module.refuse("GroupOperation", code[1]);
   ir_reduction reduction{row.op, 0};
   if (code[1] == GroupOperationClusteredReduce) {
      const uint32_t size = reader.constant_number(code[3]);
      require(std::has_single_bit(size) && size <= 128,
              "a cluster's size is a power of two up to 128");
      reduction.cluster_size = size;
   }
   const ir_type *type = reader.value_type(code.type);
   ir_expression *operand = as_row_operand(reader, row, reader.value(code[2]), type);
   return reader.as_type(reader.operation(*op, nullptr, {operand}, {.reduction = reduction}), type);
}

} // namespace

memory_scope read_scope(translator &reader, uint32_t id)
{
   const uint32_t number = reader.constant_number(id);
   const std::optional<memory_scope> scope = from_spirv(spirv_scopes, number);
   if (!scope)
      reader.module.refuse("Scope", number);
   return *scope;
}

ir_expression *read_atomic(translator &reader, const instruction &code)
{
   ir_builder &builder = reader.builder;
   ir_expression *path = read_atomic_place(reader, code[0]);
   const ir_type *type = path->type->is_opaque() ? scalar_type(base_type::uint32) : path->type;
   const ir_memory_order order{memory_scope::none, read_scope(reader, code[1]),
                               read_semantics(reader, code[2])};
   const auto emit = [&](opcode op, operand_list operands) {
      return reader.operation(op, nullptr, operands, {.order = order});
   };
   switch (code.op) {
   case OpAtomicLoad:
      require(!(order.semantics & ordering_bits & ~semantics_acquire), "a load cannot release");
      return emit(opcode::atomic_load, {path});
   case OpAtomicStore:
      require(!(order.semantics & ordering_bits & ~semantics_release), "a store cannot acquire");
      return emit(opcode::atomic_store, {path, reader.value(code[3])});
   case OpAtomicCompareExchange:
      require(type->is_integer(), "the pointer does not point to an integer");
      return emit(opcode::atomic_compare_exchange,
                  {path, reader.value(code[5]), reader.value(code[4])});
   case OpAtomicIIncrement:
   case OpAtomicIDecrement:
      require(type->is_integer(), "the pointer does not point to an integer");
      return emit(
         opcode::atomic_add,
         {path, builder.constant_bits(type, code.op == OpAtomicIIncrement ? 1 : ~ir_scalar{0})});
   case OpAtomicISub:
      require(type->is_integer(), "the pointer does not point to an integer");
      return emit(opcode::atomic_add,
                  {path, reader.operation(opcode::negate, type, {reader.value(code[3])})});
   case OpAtomicFAddEXT:
      // It is invalid on a word, but Zink 22.3 writes that.
      if (path->type == scalar_type(base_type::uint32)) {
         const ir_type *real = scalar_type(base_type::float32);
         ir_expression *addend = builder.bitcast(reader.as_type(reader.value(code[3]), type), real);
         return builder.bitcast(exchange_until_done(reader, opcode::add, path, addend, order),
                                real);
      }
      break;
   default: break;
   }
   const spirv_operation &row = *find_core_instruction(code.op);
   ir_expression *operand =
      as_row_operand(reader, row, reader.as_type(reader.value(code[3]), type), type);
   if (operand->type == type)
      return emit(row.op, {path, operand});
   require(!path->type->is_opaque(), "an atomic counter is unsigned");
   return exchange_until_done(reader, row.op == opcode::atomic_min ? opcode::min : opcode::max,
                              path, operand, order);
}

void read_barrier(translator &reader, const instruction &code)
{
   const bool is_control = code.op == OpControlBarrier;
   ir_memory_order order{is_control ? read_scope(reader, code[0]) : memory_scope::none,
                         read_scope(reader, code[is_control]),
                         read_semantics(reader, code[is_control + 1])};
   require(!is_control || order.execution == memory_scope::workgroup ||
              order.execution == memory_scope::subgroup,
           "a barrier's execution scope must be Workgroup or Subgroup");
   if (order.memory == memory_scope::invocation || !(order.semantics & ordering_bits))
      order.semantics = 0;
   order.semantics &= ~semantics_volatile;
   if (is_control || order.semantics)
      reader.operation(opcode::barrier, nullptr, {}, {.order = order});
}

ir_expression *read_subgroup_operation(translator &reader, const instruction &code)
{
   require(read_scope(reader, code[0]) == memory_scope::subgroup,
           "Vulkan has group operations only for the Subgroup scope");
   const ir_type *type = reader.value_type(code.type);
   if (code.op == OpGroupNonUniformBallotBitCount) {
      const std::optional<opcode> op = from_spirv(spirv_ballot_counts, code[1]);
      if (!op)
         reader.module.refuse("GroupOperation", code[1]);
      return reader.as_type(
         reader.operation(*op, nullptr, {reader.with_sign(reader.value(code[2]), false)}), type);
   }
   if (code.op == OpGroupNonUniformQuadSwap) {
      const uint32_t direction = reader.constant_number(code[2]);
      require(direction < 3, "the direction must be 0, 1 or 2");
      return reader.operation(opcode::quad_swap, type, {reader.value(code[1])},
                              {.number = direction + 1});
   }
   const spirv_operation &row = *find_core_instruction(code.op);
   return row.form == spirv_form::reduction ? read_reduction(reader, row, code)
                                            : read_tabled(reader, row, code, 1);
}

} // namespace tepui::spirv_reader
