#include "compiler/glsl/semantics/equality.h"

namespace tepui::glsl {
namespace {

/// A longer array is compared in a loop. That nests at most four deep in a value of legal size.
constexpr uint32_t unrolled_elements = 32;

struct comparison {
   context &state;
   source_location at;
   /// A constant expression must stay an expression.
   bool may_loop;
   ir_builder &builder = state.builder;

   ir_expression *all_equal(ir_expression *left, ir_expression *right)
   {
      const ir_type *type = left->type;
      if (type->is_reference()) {
         const ir_type *address = scalar_type(base_type::uint64);
         return all_equal(builder.bitcast(left, address), builder.bitcast(right, address));
      }
      if (type->is_scalar_or_vector()) {
         ir_expression *equal = builder.operation(opcode::equal, {left, right});
         return type->is_scalar() ? equal : builder.operation(opcode::all, {equal});
      }

      state.check_growth(at);
      const ir_reusable lefts = builder.reuse(left);
      const ir_reusable rights = builder.reuse(right);
      const bool loops = may_loop && type->is_array() && type->length > unrolled_elements;
      return loops ? all_elements_equal(lefts, rights) : all_parts_equal(lefts, rights);
   }

   ir_expression *all_parts_equal(ir_reusable left, ir_reusable right)
   {
      std::vector<ir_expression *> results;
      for (uint32_t i = 0; i < left.type()->part_count(); i++)
         results.push_back(all_equal(builder.part(left, i), builder.part(right, i)));
      // Pairwise, so that the tree stays shallow however many parts there are.
      for (size_t i = 0; i + 1 < results.size(); i += 2)
         results.push_back(builder.operation(opcode::logical_and, {results[i], results[i + 1]}));
      return results.empty() ? builder.bool_constant(true) : results.back();
   }

   ir_expression *all_elements_equal(ir_reusable left, ir_reusable right)
   {
      ir_variable *so_far =
         builder.shader.create_variable(variable_mode::local, scalar_type(base_type::boolean));
      builder.assign(so_far, builder.bool_constant(true));
      builder.emit_counted_loop(builder.uint_constant(left.type()->length), [&](ir_reusable index) {
         ir_expression *equal = all_equal(builder.index(left, index), builder.index(right, index));
         builder.assign(so_far,
                        builder.operation(opcode::logical_and, {builder.variable(so_far), equal}));
      });
      return builder.reuse(builder.variable(so_far));
   }
};

} // namespace

ir_expression *emit_equality(context &state, opcode op, const value &left, const value &right)
{
   ir_builder &builder = state.builder;
   if (left.type()->is_scalar())
      return builder.operation(op, {left.tree, right.tree});
   if (op != opcode::equal && left.type()->is_vector())
      return builder.operation(opcode::any, {builder.operation(op, {left.tree, right.tree})});

   const bool may_loop =
      builder.cursor.list && std::min(left.level, right.level) == constness::variable;
   ir_expression *equal = comparison{state, left.at, may_loop}.all_equal(left.tree, right.tree);
   return op == opcode::equal ? equal : builder.operation(opcode::logical_not, {equal});
}

} // namespace tepui::glsl
