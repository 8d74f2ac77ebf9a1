// Types, constants and global variables are read when something first needs them, so what only
// another entry point uses costs nothing and may be unsupported.

#include "compiler/spirv/reader/tables.h"

#include <algorithm>

namespace tepui::spirv_reader {
namespace {

using namespace spv;

/// Only such a type can be named before it is defined. What it points to is read afterwards, so
/// neither a cycle nor a long chain of structures is a problem.
bool is_structure_reference(const module_index &module, const instruction &declaration)
{
   return declaration.op == OpTypePointer && declaration[0] == StorageClassPhysicalStorageBuffer &&
          module.is_global(declaration[1]) && module.definition(declaration[1]).op == OpTypeStruct;
}

/// The operation of an OpSpecConstantOp, as if it stood alone.
instruction specialized_operation(const module_index &module, instruction outer)
{
   const spirv_grammar_entry *grammar = find_spirv_instruction(outer[0]);
   if (!grammar || !grammar->has_result_type)
      module.refuse_opcode(outer[0]);
   outer.op = Op(outer[0]);
   outer.operands = outer.operands.from(1);
   return outer;
}

/// SPIR-V 1.6, 3.49.7, under the Shader capability.
bool can_be_specialized(Op op)
{
   return op == OpSConvert || op == OpUConvert || op == OpFConvert || op == OpQuantizeToF16 ||
          op == OpVectorShuffle || op == OpCompositeExtract || op == OpCompositeInsert ||
          op == OpSNegate || op == OpIAdd || op == OpISub || op == OpIMul || op == OpUDiv ||
          op == OpSDiv || (op >= OpUMod && op <= OpSMod) ||
          (op >= OpLogicalEqual && op <= OpSLessThanEqual) ||
          (op >= OpShiftRightLogical && op <= OpNot);
}

ir_expression *read_scalar(translator &reader, const instruction &declaration, const ir_type *type)
{
   if (declaration.op != OpConstant && declaration.op != OpSpecConstant) {
      require(type == scalar_type(base_type::boolean), "the type is not boolean");
      return reader.builder.bool_constant(declaration.op == OpConstantTrue ||
                                          declaration.op == OpSpecConstantTrue);
   }
   require(type->is_scalar() && (type->is_integer() || type->is_float()),
           "the type is not a scalar number");
   const bool is_wide = bit_size(type->base) == 64;
   require(declaration.operands.size() == 1U + is_wide, "the number is not as wide as its type");
   const ir_scalar high = is_wide ? declaration[1] : 0;
   return reader.builder.constant_bits(type, high << 32 | declaration[0]);
}

ir_expression *read_constant(translator &reader, instruction declaration, const ir_type *type)
{
   switch (declaration.op) {
   case OpUndef: return reader.builder.undefined(type);
   case OpConstantNull: return reader.builder.zero(type);
   case OpConstantComposite:
   case OpSpecConstantComposite:
      declaration.op = OpCompositeConstruct;
      return read_composite(reader, declaration);
   case OpSpecConstantOp: {
      const instruction inner = specialized_operation(reader.module, declaration);
      if (!can_be_specialized(inner.op))
         fail("a shader cannot specialize {}", find_spirv_instruction(inner.op)->name());
      ir_expression *result = read_composite(reader, inner);
      return result ? result : read_arithmetic(reader, inner);
   }
   default: return read_scalar(reader, declaration, type);
   }
}

ir_expression *fold_defaults(translator &reader, ir_expression *tree)
{
   if (tree->op == opcode::variable)
      return reader.builder.clone(reader.default_value(tree));
   for (ir_expression *&operand : tree->operands())
      operand = fold_defaults(reader, operand);
   return tree->is_constant() ? tree : reader.builder.fold(tree);
}

void declare_constant(translator &reader, const instruction &declaration)
{
   const ir_type *type = reader.value_type(declaration.type);
   ir_expression *result = read_constant(reader, declaration, type);
   require(result->type == type, "the constant does not have its declared type");

   const bool is_settable =
      declaration.op >= OpSpecConstantTrue && declaration.op <= OpSpecConstant;
   const decoration *number =
      is_settable ? reader.module.find_decoration(declaration.result, DecorationSpecId) : nullptr;
   if (number || (result->operand_count > 0)) {
      ir_variable *variable =
         reader.shader.create_variable(variable_mode::specialization_constant, type,
                                       reader.module.name(declaration.result).value_or(""));
      variable->declared_at = reader.shader.location;
      variable->initializer = result;
      if (number) {
         require(number->operands[0] <= INT32_MAX, "a SpecId above 2^31 is not supported");
         variable->number = int32_t(number->operands[0]);
      }
      const ir_expression *fallback = fold_defaults(reader, reader.builder.clone(result));
      reader.known->defaults[variable->id] = fallback;
      result = reader.builder.variable(variable);
   }
   entity &declared = reader.entities[reader.module.slot(declaration.result)];
   declared.kind = entity_kind::value;
   declared.type = type;
   declared.expression = result;
   declared.depth = 1;
}

void declare_one(translator &reader, const instruction &declaration)
{
   reader.start_instruction(declaration);
   reader.builder.is_precise = false;
   const bool is_constant = declaration.op >= OpConstantTrue &&
                            declaration.op <= OpSpecConstantOp &&
                            declaration.op != OpConstantSampler;
   if (is_constant || declaration.op == OpUndef)
      declare_constant(reader, declaration);
   else if (declaration.op == OpVariable)
      declare_variable(reader, declaration);
   else
      reader.declare_type(declaration);
}

/// Declares an id after all that it names, without recursion: constants can form long chains.
void declare_in_order(translator &reader, uint32_t wanted)
{
   module_index &module = reader.module;
   const auto is_unread = [&](uint32_t id) {
      return reader.entities[module.slot(id)].kind == entity_kind::unread;
   };
   std::vector<uint32_t> &stack = reader.known->undeclared;
   stack.push_back(wanted);
   while (!stack.empty()) {
      if (!is_unread(stack.back())) {
         stack.pop_back();
         continue;
      }
      const instruction declaration = module.definition(stack.back());
      module.position = declaration.offset;
      const size_t size = stack.size();
      const auto need = [&](uint32_t id) {
         const instruction needed = module.definition(id);
         if (needed.offset >= declaration.offset &&
             !(module.is_global(id) && is_structure_reference(module, needed)))
            fail("%{} is used before it is defined", id);
         if (is_unread(id))
            stack.push_back(id);
      };
      if (find_spirv_instruction(declaration.op)->has_result_type)
         need(declaration.type);
      if (declaration.op == OpSpecConstantOp)
         for_each_id_operand(specialized_operation(module, declaration), need);
      else if (!is_structure_reference(module, declaration))
         for_each_id_operand(declaration, need);
      if (stack.size() == size)
         declare_one(reader, declaration);
      else
         std::reverse(stack.begin() + size, stack.end());
   }
}

} // namespace

void translator::declare(uint32_t id)
{
   require(known->undeclared.empty(), "the instruction has an operand too many");
   const uint32_t position = module.position;
   const ir_cursor cursor = std::exchange(builder.cursor, {});
   const bool is_precise = builder.is_precise;
   const operand_summary used = operands_used;

   declare_in_order(*this, id);
   while (!known->open_references.empty()) {
      const auto [reference, type] = known->open_references.back();
      known->open_references.pop_back();
      const instruction declaration = module.definition(type);
      module.position = declaration.offset;
      declare_in_order(*this, declaration[1]);
      module.position = declaration.offset;
      reference->element = type_of(declaration[1]);
      reference->layout = layout_of(declaration[1]);
      if (!reference->name)
         reference->name = reference->element->name;
   }

   module.position = position;
   builder.cursor = cursor;
   builder.is_precise = is_precise;
   operands_used = used;
}

const ir_expression *translator::default_value(const ir_expression *constant) const
{
   return constant->op == opcode::variable ? known->defaults.at(constant->variable()->id)
                                           : constant;
}

} // namespace tepui::spirv_reader
