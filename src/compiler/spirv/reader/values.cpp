// SSA values become trees. A value with one use, in its own block, waits as an expression and
// becomes an operand of its user; so `%1 = OpLoad %a; %2 = OpFNegate %1; OpStore %b %2` is the one
// statement `b = negate(a)`. If something is written meanwhile, what waits and reads a variable is
// first evaluated into a temporary. So is a value with several uses, unless it is only a part of a
// temporary or a constant. A pointer stays a path, and only its indices are evaluated.

#include "compiler/ir/signature.h"
#include "compiler/spirv/reader/tables.h"
#include "compiler/spirv/reader/vulkan_rules.h"
#include "util/limits.h"

namespace tepui::spirv_reader {
namespace {

/// What one instruction may add to the depth of its operands, beside a level for each index.
constexpr unsigned instruction_depth = 4;
/// Leaves room for one more instruction whose indices go through the deepest type.
constexpr unsigned pending_depth_limit = 160;

/// The depth up to which an expression may be repeated, or goes on waiting whatever its width.
constexpr unsigned shared_depth = 32;

bool is_cheap_to_repeat(const ir_expression *node, bool reads_mutable)
{
   const bool is_aggregate = node->type->is_aggregate();
   for (unsigned depth = 1; depth < shared_depth; depth++) {
      if (node->op != opcode::member && node->op != opcode::swizzle &&
          (node->op != opcode::index || !node->operand(1)->is_constant()))
         break;
      node = node->operand(0);
   }
   if (node->op != opcode::variable)
      return node->is_constant() || node->op == opcode::undefined;
   const ir_variable &root = *node->variable();
   // HLSL front ends load a whole uniform structure to take a few members from it.
   return root.mode == variable_mode::temporary || (root.is_read_only() && is_aggregate) ||
          root.mode == variable_mode::specialization_constant ||
          (root.belongs_to_function() && !reads_mutable);
}

} // namespace

uint16_t depth_of(const ir_expression &node)
{
   uint16_t deepest = 0;
   for (const ir_expression *operand : node.operands())
      deepest = std::max(deepest, depth_of(*operand));
   return deepest + 1;
}

translator::translator(module_index &module, ir_shader &shader, source_map &sources)
   : module(module), shader(shader), sources(sources), builder(shader), graph(module),
     entities(module.slot_count()), known(std::make_unique<tables>())
{
}

translator::~translator() = default;

void translator::start_instruction(const instruction &code)
{
   module.position = code.offset;
   operands_used = {.first_variable = uint32_t(shader.variables.size())};
   builder.is_precise = is_all_precise || (code.result && module.facts(code.result).is_precise);
   check_growth();
}

void translator::check_growth() const
{
   if (shader.memory().reserved_bytes() > limits::spirv_ir_bytes)
      fail("the module grows to more than {} MB as it is read", limits::spirv_ir_bytes >> 20);
}

entity &translator::lookup(uint32_t id)
{
   entity &found = entities[module.slot(id)];
   if (module.is_global(id)) {
      if (found.kind == entity_kind::unread)
         declare(id);
      return found;
   }
   const bool is_distant = found.block != block && found.block != no_block;
   if (found.kind == entity_kind::unread || found.instance != instance || !builder.cursor.list ||
       (is_distant && !graph.dominators.dominates(found.block, block)))
      fail("%{} is not a value whose definition dominates this use", id);
   has_distant_use |= is_distant;
   return found;
}

ir_expression *translator::take(entity &used)
{
   require(used.expression, "the instruction has an operand too many");
   operands_used.depth = std::max(operands_used.depth, used.depth);
   operands_used.reads_mutable |= used.reads_mutable;
   operands_used.is_nonuniform |= used.is_nonuniform;
   return used.is_pending ? std::exchange(used.expression, nullptr)
                          : builder.clone(used.expression);
}

ir_expression *translator::value(uint32_t id)
{
   entity &used = lookup(id);
   if (used.kind == entity_kind::address)
      return address_of(*this, take(used), used.type);
   if (used.kind == entity_kind::place)
      fail("%{} is a logical pointer or opaque, and variable pointers are not supported", id);
   if (used.kind != entity_kind::value)
      fail("%{} is a type, not a value", id);
   ir_expression *taken = take(used);
   return taken->op == opcode::undefined && !builder.cursor.list ? builder.zero(taken->type)
                                                                 : taken;
}

ir_expression *translator::place(uint32_t id)
{
   entity &used = lookup(id);
   if (used.kind != entity_kind::place)
      fail("%{} is neither a logical pointer nor opaque", id);
   return take(used);
}

ir_expression *translator::opaque_value(uint32_t id)
{
   const entity &used = lookup(id);
   if (used.kind != entity_kind::place || !used.type->is_opaque())
      fail("%{} is not an image, a sampler or an acceleration structure", id);
   return place(id);
}

ir_expression *translator::pointer(uint32_t id)
{
   entity &used = lookup(id);
   if (used.kind == entity_kind::place || used.kind == entity_kind::address)
      return take(used);
   if (used.kind != entity_kind::value || !used.type->is_reference())
      fail("%{} is not a pointer", id);
   return builder.pointee(take(used));
}

uint32_t translator::constant_number(uint32_t id)
{
   const entity &used = lookup(id);
   if (!module.is_global(id) || used.kind != entity_kind::value ||
       !used.expression->is_constant() || !used.type->is_integer() || !used.type->is_scalar() ||
       used.expression->values()[0] > UINT32_MAX)
      fail("%{} is not an integer constant", id);
   return used.expression->values()[0];
}

void translator::make_stable(entity &defined)
{
   if (defined.kind == entity_kind::value)
      defined.expression = builder.variable(builder.store_temporary(defined.expression));
   else
      builder.reuse_path(defined.expression);
   defined.is_pending = false;
   defined.reads_mutable = false;
   defined.depth = depth_of(*defined.expression);
}

void translator::define(const instruction &definition, entity_kind kind, const ir_type *type,
                        ir_expression *result)
{
   const id_facts &facts = module.facts(definition.result);
   entity &defined = entities[module.slot(definition.result)];
   defined.kind = kind;
   defined.type = type;
   defined.expression = result;
   defined.instance = instance;
   defined.block = block;
   defined.is_pending = false;
   defined.reads_mutable = false;
   defined.is_nonuniform = facts.is_nonuniform || operands_used.is_nonuniform;
   defined.owns_local = operands_used.owns_local;
   if (kind != entity_kind::value && defined.is_nonuniform)
      mark_nonuniform(*result);
   if (kind == entity_kind::value ? is_cheap_to_repeat(result, operands_used.reads_mutable)
                                  : result->op == opcode::variable) {
      defined.depth = depth_of(*result);
      return;
   }
   result->is_relaxed |= facts.is_relaxed && !result->has(property::path_step);

   const size_t depth = operands_used.depth + instruction_depth + definition.operands.size();
   const bool has_one_use =
      defined.uses == 1 && defined.last_use == graph.blocks[block].extent.label;
   if (defined.uses > 0 &&
       (!has_one_use || (depth > pending_depth_limit && depth_of(*result) > shared_depth))) {
      make_stable(defined);
      return;
   }
   defined.is_pending = true;
   defined.depth = depth > pending_depth_limit ? depth_of(*result) : depth;
   defined.reads_mutable = operands_used.reads_mutable;
   if (defined.reads_mutable && has_one_use)
      pending_reads.push_back(&defined);
}

void translator::define_value(const instruction &definition, ir_expression *result)
{
   const ir_type *type = value_type(definition.type);
   if (!result || result->type != type)
      fail("the result is a {}, but is declared as a {}",
           type_name(result ? result->type : &void_type), type_name(type));

   ir_statement *last = builder.cursor.list->last();
   ir_effect *effect = last ? last->as<ir_effect>() : nullptr;
   if (effect && effect->result && result->op == opcode::variable &&
       effect->result == result->variable() && effect->result->id >= operands_used.first_variable &&
       entities[module.slot(definition.result)].uses == 0) {
      effect->result = nullptr;
      result = builder.undefined(type);
   }
   define(definition, entity_kind::value, type, result);
}

void translator::define_place(const instruction &definition, ir_expression *path, entity_kind kind)
{
   define(definition, kind, kind == entity_kind::address ? type_of(definition.type) : path->type,
          path);
}

void translator::evaluate_pending()
{
   for (entity *waiting : pending_reads) {
      if (waiting->expression && waiting->is_pending)
         make_stable(*waiting);
   }
   pending_reads.clear();
}

void translator::write(ir_expression *target, ir_expression *written)
{
   if (target->type != written->type)
      fail("a {} cannot be stored in a {}", type_name(written->type), type_name(target->type));
   if (!target->is_in_memory())
      evaluate_pending();
   builder.assign(target, written);
}

ir_expression *translator::operation(opcode op, const ir_type *type, operand_list operands,
                                     ir_payload payload)
{
   if (!type)
      type = result_type(op, operands, payload);
   require(type, "the operands have the wrong types");
   ir_expression *result = builder.node(op, type, operands, payload);
   if (const char *error = type_error(*result))
      fail("{}", error);
   result->is_precise = builder.is_precise;
   if (!result->has(property::statement))
      return builder.fold(result);

   require(builder.cursor.list, "a specialization constant cannot be computed this way");
   check_operation(shader, *result);
   ir_effect *effect = builder.emit<ir_effect>();
   effect->operation = result;
   if (type->is_void())
      return nullptr;
   effect->result = shader.create_variable(variable_mode::temporary, type);
   return builder.variable(effect->result);
}

ir_expression *translator::with_sign(ir_expression *number, bool has_sign)
{
   const ir_type *type = number->type;
   if (!type->is_integer() || type->is_signed() == has_sign)
      return number;
   const ir_type *wanted = with_base(type, integer_base(bit_size(type->base), has_sign));
   return builder.bitcast(number->op == opcode::bitcast ? number->operand(0) : number, wanted);
}

ir_expression *translator::as_type(ir_expression *number, const ir_type *type)
{
   ir_expression *result = with_sign(number, type->is_signed());
   if (result->type != type)
      fail("a {} stands where a {} is needed", type_name(number->type), type_name(type));
   return result;
}

} // namespace tepui::spirv_reader
