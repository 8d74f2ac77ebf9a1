#include "compiler/glsl/semantics/context.h"

#include "util/limits.h"

namespace tepui::glsl {
namespace {

/// Well below limits::ir_expression_depth, so that passes have room to substitute.
constexpr uint8_t highest_tree = 200;

/// What a built-in function, and then the linker, may add below the deepest statement.
constexpr uint32_t spare_statement_depth = 8;

} // namespace

context::context(unit &result, preprocessor &source, const parser_options &options,
                 diagnostics &log)
   : output(result), shader(result.shader), dialect(source.dialect()), options(options), log(log),
     identifiers(source.identifiers()), builder(shader, {&global_statements, nullptr}),
     error_node(builder.node(opcode::undefined, &error_type, {})),
     void_node(builder.node(opcode::undefined, &void_type, {}))
{
}

/// Only a variable that no earlier statement could have written is reported, so this never cries
/// wolf. In a loop, the statements after the read count as earlier.
void context::check_initialized(const value &operand)
{
   ir_variable *variable = operand.origin->variable;
   const bool starts_undefined =
      variable->mode == variable_mode::local || variable->mode == variable_mode::parameter_out;
   if (!starts_undefined || variable->type->contains_opaque)
      return;
   early_reads.push_back({variable, operand.at});
   if (loop_depth == 0)
      report_uninitialized_reads();
}

void context::report_uninitialized_reads()
{
   for (const auto &[variable, at] : early_reads) {
      if (variable->is_statically_written)
         continue;
      log.warning(at, "'{}' is read before anything is written to it", variable->name);
      variable->is_statically_written = true;
   }
   early_reads.clear();
}

value context::read_from_memory(value operand)
{
   const ir_expression *path = operand.tree;
   if (path->op == opcode::swizzle)
      path = path->operand(0);
   if ((access_at(*path) & access_writeonly) != 0)
      return fail(operand.at, "this is 'writeonly', so it cannot be read");
   if (operand.type()->contains_unsized_array)
      return fail(operand.at, "an array without a size cannot be used as a whole");
   if (operand.type()->components > limits::value_components)
      return fail(operand.at, "this value has more than {} components", limits::value_components);
   operand.tree = builder.read(operand.tree);
   operand.height = 2;
   return operand;
}

value context::read(value operand)
{
   if (!operand.is_place)
      return operand;
   operand.is_place = false;
   if (const symbol *origin = operand.origin) {
      if (origin->kind == symbol_kind::subroutine_uniform)
         return fail(operand.at, "a subroutine uniform can only be called");
      if (origin->kind == symbol_kind::variable && !origin->variable->is_statically_written)
         check_initialized(operand);
   }
   if (operand.type()->is_aggregate() && operand.type()->without_arrays()->is_block)
      return fail(operand.at, "a block cannot be used as a whole; name one of its members");
   return operand.tree->is_in_memory() ? read_from_memory(operand) : operand;
}

/// Runs `emit` with the cursor at a sequence point of the current list.
template <typename Emit>
void context::at_point(sequence_point &point, Emit &&emit)
{
   ir_list &list = *builder.cursor.list;
   ir_statement *following = point.after ? point.after->next : list.first();
   builder.cursor.before = following;
   emit();
   builder.cursor.before = nullptr;
   point.after = following ? following->previous : list.last();
}

value context::read_at(sequence_point point, value operand)
{
   if (!has_written_since(point))
      return read(operand);
   at_point(point, [&] {
      operand = read(operand);
      const ir_type *type = operand.type();
      if (!type->is_void() && !type->is_error() && !type->contains_unsized_array)
         operand.tree = builder.reuse(operand.tree);
   });
   return operand;
}

ir_reusable context::place_at(sequence_point &point, ir_expression *place)
{
   ir_reusable held;
   at_point(point, [&] { held = builder.reuse_path(place); });
   return held;
}

value context::result(value inherited, ir_expression *tree, uint8_t added_height)
{
   const ir_type *type = tree->type;
   inherited.tree = tree;
   inherited.origin = nullptr;
   inherited.is_place = false;
   inherited.repeats_component = false;
   if (type->is_boolean())
      inherited.precision = precision_level::none;
   if (tree->operand_count == 0) {
      inherited.height = 1;
      return inherited;
   }

   const bool is_low = inherited.precision == precision_level::lowp ||
                       inherited.precision == precision_level::mediump;
   if (is_low && !tree->has(property::path_step) && tree->op != opcode::swizzle &&
       type->base <= base_type::float32 && bit_size(type->base) == 32)
      tree->is_relaxed = true;
   inherited.height += added_height;
   if (inherited.height > highest_tree && !type->contains_opaque) {
      inherited.tree = builder.reuse(tree);
      inherited.height = 1;
   }
   return inherited;
}

context::nesting::nesting(context &state, source_location at) : state(state)
{
   if (++state.nesting_depth > limits::nesting)
      state.log.fatal(at, "this is nested more than {} levels deep", limits::nesting);
}

void context::enter(ir_list &inner, uint32_t levels)
{
   builder.cursor = {&inner, nullptr};
   statement_depth += levels;
   if (statement_depth > limits::ir_statement_depth - spare_statement_depth)
      log.fatal(builder.location, "the control flow here is nested too deeply");
}

void context::check_growth(source_location at) const
{
   if (shader.memory().reserved_bytes() > limits::parsed_bytes)
      log.fatal(at, "the shader takes more than {} MB of memory", limits::parsed_bytes >> 20);
}

} // namespace tepui::glsl
