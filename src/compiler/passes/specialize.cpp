// Types are interned and never change, so an array cannot be resized in place. The shader is copied
// instead, with a constant substituted for each specialization constant.

#include "compiler/passes/specialize.h"

#include "compiler/ir/remap.h"
#include "compiler/ir/visit.h"
#include "util/diagnostics.h"
#include "util/hash_map.h"
#include "util/limits.h"

#include <algorithm>

namespace tepui {
namespace {

bool is_specialization_constant(const ir_variable *variable)
{
   return variable->mode == variable_mode::specialization_constant;
}

class specializer {
public:
   specializer(const ir_shader &source, std::span<const specialization_value> values,
               diagnostics &log)
      : source(source), log(log), result(source.stage), builder(result),
        remapper(result, ir_remapper::renew::everything), constants(source.variables.size()),
        checked_types(source.types.count())
   {
      for (const specialization_value &value : values)
         given[value.id] = value.bits;
   }

   ir_shader run()
   {
      // A derived constant comes after those that it is computed from.
      for (const ir_variable *variable : source.variables) {
         check_lengths(variable->type);
         if (is_specialization_constant(variable))
            remapper.substitute(variable, constants[variable->id] = value_of(*variable));
      }
      for (const ir_function *function : source.functions)
         walk_expressions(function->body, [&](ir_expression *node) { check_node(*node); });

      for (const ir_variable *variable : source.variables) {
         if (!variable->belongs_to_function() && !is_specialization_constant(variable))
            remapper.variable(variable);
      }
      remapper.copy_entry_point(source);
      check_workgroup_size();
      return std::move(result);
   }

private:
   ir_expression *value_of(const ir_variable &constant)
   {
      const auto found =
         constant.number == ir_variable::unset ? given.end() : given.find(constant.number);
      if (found != given.end()) {
         const bool is_boolean = constant.type->is_boolean();
         return builder.constant_bits(constant.type,
                                      is_boolean ? found->second != 0 : found->second);
      }

      ir_expression *original = constant.initializer;
      walk_tree(original, [&](ir_expression *node) { check_node(*node); });
      ir_expression *value = remapper.expression(original);
      walk_tree(value, [&](ir_expression *&node) {
         node = node->op == opcode::undefined ? builder.zero(node->type) : builder.fold(node);
      });
      if (!value->is_constant())
         log.fatal(constant.declared_at, "this specialization constant cannot be computed");
      return value;
   }

   /// The length that an array will have.
   int64_t length_of(const ir_type &array) const
   {
      const ir_expression *length =
         array.length_constant ? constants[array.length_constant->id] : nullptr;
      return length ? length->integer_value() : array.length;
   }

   void check_lengths(const ir_type *type)
   {
      if (type->depth == 0 || checked_types[type->id])
         return;
      checked_types[type->id] = true;
      for (const ir_member &member : type->members)
         check_lengths(member.type);
      if (!type->is_array())
         return;
      check_lengths(type->element);
      if (type->length_constant && (length_of(*type) < 1 || length_of(*type) > INT32_MAX)) {
         log.fatal(type->length_constant->declared_at,
                   "specialization gives an array a length of {}", length_of(*type));
      }
   }

   void check_node(const ir_expression &node)
   {
      if (!node.type->is_aggregate())
         return;
      check_lengths(node.type);
      if (node.op == opcode::construct && node.type->is_array() &&
          length_of(*node.type) != node.type->length) {
         log.fatal(node.type->length_constant->declared_at,
                   "specialization changes the length of an array that has {} initialisers",
                   node.operand_count);
      }
      const uint32_t components = remapper.type(node.type)->components;
      const bool is_in_buffer = node.is_path() && layout_at(node);
      if (components > node.type->components && components > limits::value_components &&
          !is_in_buffer) {
         log.fatal(source.location, "specialization gives a value more than {} components",
                   limits::value_components);
      }
   }

   void check_workgroup_size()
   {
      for (unsigned axis = 0; axis < 3; axis++) {
         const ir_variable *constant = source.modes.workgroup_size_constants[axis];
         if (constant && result.modes.workgroup_size[axis] == 0)
            log.fatal(constant->declared_at, "specialization gives the workgroup a size of 0");
      }
   }

   const ir_shader &source;
   diagnostics &log;
   ir_shader result;
   ir_builder builder;
   ir_remapper remapper;
   hash_map<uint32_t, uint64_t> given;
   /// By the source's ids.
   std::vector<const ir_expression *> constants;
   std::vector<bool> checked_types;
};

} // namespace

void specialize(ir_shader &shader, std::span<const specialization_value> values, diagnostics &log)
{
   if (std::ranges::any_of(shader.variables, is_specialization_constant))
      shader = specializer(shader, values, log).run();
}

} // namespace tepui
