#include "compiler/glsl/semantics/operators.h"

#include "compiler/glsl/semantics/conversions.h"
#include "compiler/glsl/semantics/equality.h"

namespace tepui::glsl {
namespace {

enum class operator_class : uint8_t { arithmetic, integer, shift, relational, equality, logical };

struct binary_operator {
   token_kind symbol;
   /// The assignment that applies it.
   token_kind compound;
   opcode op;
   operator_class kind;
   bool swaps_operands = false;
};

constexpr token_kind no_compound = token_kind::end_of_file;

// clang-format off
constexpr binary_operator binary_operators[] = {
   {token_kind::star,          token_kind::star_assign,        opcode::multiply,    operator_class::arithmetic},
   {token_kind::plus,          token_kind::plus_assign,        opcode::add,         operator_class::arithmetic},
   {token_kind::minus,         token_kind::minus_assign,       opcode::subtract,    operator_class::arithmetic},
   {token_kind::slash,         token_kind::slash_assign,       opcode::divide,      operator_class::arithmetic},
   {token_kind::less,          no_compound,                    opcode::less,        operator_class::relational},
   {token_kind::greater,       no_compound,                    opcode::less,        operator_class::relational, true},
   {token_kind::less_equal,    no_compound,                    opcode::less_equal,  operator_class::relational},
   {token_kind::greater_equal, no_compound,                    opcode::less_equal,  operator_class::relational, true},
   {token_kind::equal_equal,   no_compound,                    opcode::equal,       operator_class::equality},
   {token_kind::bang_equal,    no_compound,                    opcode::not_equal,   operator_class::equality},
   {token_kind::percent,       token_kind::percent_assign,     opcode::remainder,   operator_class::integer},
   {token_kind::ampersand,     token_kind::and_assign,         opcode::bit_and,     operator_class::integer},
   {token_kind::bar,           token_kind::or_assign,          opcode::bit_or,      operator_class::integer},
   {token_kind::caret,         token_kind::xor_assign,         opcode::bit_xor,     operator_class::integer},
   {token_kind::shift_left,    token_kind::shift_left_assign,  opcode::shift_left,  operator_class::shift},
   {token_kind::shift_right,   token_kind::shift_right_assign, opcode::shift_right, operator_class::shift},
   {token_kind::xor_xor,       no_compound,                    opcode::not_equal,   operator_class::logical},
};
// clang-format on

const binary_operator &find_operator(token_kind symbol)
{
   const binary_operator *entry = binary_operators;
   while (entry->symbol != symbol && entry->compound != symbol)
      entry++;
   return *entry;
}

bool is_number(const ir_type *type)
{
   return type->is_integer() || type->is_float();
}

bool require_integer_operator(context &state, token_kind symbol, source_location at)
{
   return state.dialect.at_least(130, 300) ||
          state.dialect.require(features::integers, at,
                                fmt::format("the operator '{}'", spelling_of(symbol)));
}

bool have_same_shape(const ir_type *left, const ir_type *right)
{
   return left->rows == right->rows && left->columns == right->columns;
}

bool is_linear_product(opcode op, const ir_type *left, const ir_type *right)
{
   return op == opcode::multiply && (left->is_matrix() || right->is_matrix());
}

bool operands_fit(const binary_operator &entry, const ir_type *left, const ir_type *right)
{
   const bool has_scalar = left->is_scalar() || right->is_scalar();
   switch (entry.kind) {
   case operator_class::arithmetic:
      if (!is_number(left) || !is_number(right))
         return false;
      if (!has_scalar && is_linear_product(entry.op, left, right))
         return (left->is_matrix() ? left->columns : left->rows) == right->rows;
      return has_scalar || have_same_shape(left, right);
   case operator_class::integer:
      return left->is_integer() && right->is_integer() && (has_scalar || left->rows == right->rows);
   case operator_class::shift:
      return left->is_integer() && right->is_integer() &&
             (right->is_scalar() || left->rows == right->rows);
   case operator_class::relational:
      return is_number(left) && is_number(right) && left->is_scalar() && right->is_scalar();
   case operator_class::equality:
      return left == right ||
             (left->rows != 0 && !left->is_reference() && have_same_shape(left, right));
   case operator_class::logical: return left == right && left == scalar_type(base_type::boolean);
   }
   return false;
}

ir_expression *emit_binary(context &state, const binary_operator &entry, const value &first,
                           const value &second)
{
   if (entry.kind == operator_class::equality)
      return emit_equality(state, entry.op, first, second);
   ir_expression *left = first.tree;
   ir_expression *right = second.tree;
   const bool is_linear = is_linear_product(entry.op, left->type, right->type);
   if (entry.swaps_operands || (is_linear && left->type->is_scalar()))
      std::swap(left, right);
   return state.builder.operation(is_linear ? opcode::matrix_multiply : entry.op, {left, right});
}

/// The bytes between neighbouring blocks, or 0 after an error.
uint64_t reference_stride(context &state, const ir_type *reference, source_location at)
{
   if (!state.dialect.require(features::reference_arithmetic, at, "arithmetic on a reference"))
      return 0;
   if (!reference->element || reference->element->contains_unsized_array) {
      state.log.error(at, "the size of '{}' is not known", reference->name);
      return 0;
   }
   const uint64_t alignment = reference->layout->alignment;
   return (reference->layout->size + alignment - 1) / alignment * alignment;
}

ir_expression *address_of(ir_builder &builder, ir_expression *reference)
{
   return builder.bitcast(reference, scalar_type(base_type::uint64));
}

value reference_distance(context &state, source_location at, value left, value right)
{
   const uint64_t stride = reference_stride(state, left.type(), at);
   if (stride == 0)
      return state.invalid(at);
   ir_builder &builder = state.builder;
   ir_expression *bytes = builder.operation(
      opcode::subtract, {address_of(builder, left.tree), address_of(builder, right.tree)});
   bytes = builder.convert(bytes, base_type::int64);
   left.absorb(right);
   return state.result(
      left, builder.operation(opcode::divide, {bytes, builder.constant_bits(bytes->type, stride)}),
      4);
}

value mismatch(context &state, token_kind symbol, source_location at, const value &left,
               const value &right)
{
   return state.fail(at, "the operator '{}' cannot take '{}' and '{}'", spelling_of(symbol),
                     type_name(left.type()), type_name(right.type()));
}

value apply_to_reference(context &state, token_kind symbol, source_location at, value left,
                         value right)
{
   const opcode op = find_operator(symbol).op;
   if (op == opcode::add && right.type()->is_reference())
      std::swap(left, right);
   const bool is_count = right.type()->is_integer() && right.type()->is_scalar();
   if ((op == opcode::add || op == opcode::subtract) && is_count)
      return offset_reference(state, op, at, left, right);
   if (op == opcode::subtract && left.type() == right.type())
      return reference_distance(state, at, left, right);
   return mismatch(state, symbol, at, left, right);
}

bool require_comparable(context &state, const ir_type *type, source_location at)
{
   if (!state.contents.has(type, bases(base_type::reference)))
      return require_whole_value(state, type, at, "compared");
   state.log.error(at, "references cannot be compared");
   return false;
}

/// Why a variable cannot be written, or null.
const char *why_read_only(const context &state, const ir_variable &variable)
{
   if (variable.mode == variable_mode::input)
      return "an input";
   if (variable.mode == variable_mode::constant ||
       variable.mode == variable_mode::specialization_constant)
      return "constant";
   if (variable.mode == variable_mode::shader_record)
      return "in the shader record";
   if (variable.is_read_only())
      return "a uniform";
   if (variable.is_declared_const)
      return variable.is_implicit ? "read-only" : "constant";
   if ((variable.mode == variable_mode::hit_attribute &&
        state.stage() != shader_stage::intersection) ||
       (variable.mode == variable_mode::task_payload && state.stage() != shader_stage::task))
      return "read-only in this stage";
   return nullptr;
}

/// An invocation of a tessellation control shader writes its own vertex alone (GLSL 4.60, 4.3.6).
bool writes_own_vertex(const ir_expression *path)
{
   const ir_expression *outermost = nullptr;
   for (; path->op != opcode::variable; path = path->operand(0))
      outermost = path;
   if (!outermost || outermost->op != opcode::index)
      return false;
   const ir_expression *vertex = outermost->operand(1);
   return vertex->op == opcode::variable &&
          vertex->variable()->qualifiers.builtin == builtin_variable::invocation_id;
}

bool is_per_vertex_patch_output(const context &state, const ir_variable &variable)
{
   return state.stage() == shader_stage::tessellation_control &&
          variable.mode == variable_mode::output && !variable.qualifiers.is_patch &&
          variable.type->is_array();
}

/// Stores a value, and gives what was stored if that is needed.
value store(context &state, const value &target, ir_expression *place, value source,
            bool is_result_needed)
{
   ir_builder &builder = state.builder;
   state.note_write();
   if (!is_result_needed) {
      builder.assign(place, source.tree);
      return state.nothing(target.at);
   }
   const ir_reusable stored = builder.reuse(source.tree);
   builder.assign(place, stored);
   return {.tree = stored,
           .at = target.at,
           .precision = target.precision,
           .is_nonuniform = source.is_nonuniform};
}

} // namespace

value apply_unary(context &state, const token &operation, value operand)
{
   const ir_type *type = operand.type();
   operand.at = operation.location;
   if (type->is_error())
      return operand;
   opcode op = opcode::negate;
   bool fits = is_number(type);
   if (operation.is(token_kind::bang)) {
      op = opcode::logical_not;
      fits = type == scalar_type(base_type::boolean);
   } else if (operation.is(token_kind::tilde)) {
      op = opcode::bit_not;
      fits = type->is_integer();
      require_integer_operator(state, operation.kind, operand.at);
   }
   if (!fits)
      return state.fail(operand.at, "the operator '{}' cannot take '{}'", operation.spelling(),
                        type_name(type));
   require_arithmetic(state, type, operand.at);
   if (operation.is(token_kind::plus))
      return operand;
   return state.result(operand, state.builder.operation(op, {operand.tree}));
}

value apply_binary(context &state, token_kind operation, source_location at, value left,
                   value right)
{
   if (left.is_error() || right.is_error())
      return state.invalid(left.at);
   if (left.type()->is_reference() || right.type()->is_reference())
      return apply_to_reference(state, operation, at, left, right);

   const binary_operator &entry = find_operator(operation);
   if (entry.kind == operator_class::integer || entry.kind == operator_class::shift)
      require_integer_operator(state, operation, at);
   if (!operands_fit(entry, left.type(), right.type()))
      return mismatch(state, operation, at, left, right);
   if (entry.kind == operator_class::equality && !require_comparable(state, left.type(), at))
      return state.invalid(left.at);
   if (!require_arithmetic(state, left.type(), at) || !require_arithmetic(state, right.type(), at))
      return state.invalid(left.at);

   if (entry.kind == operator_class::shift) {
      right.precision = precision_level::none;
   } else if (left.type()->base != right.type()->base) {
      const base_type base = common_base(state.dialect, left.type()->base, right.type()->base);
      if (base == base_type::error)
         return mismatch(state, operation, at, left, right);
      left.tree = state.builder.convert(left.tree, base);
      right.tree = state.builder.convert(right.tree, base);
   }
   const uint8_t added_height = left.type()->is_aggregate() ? 40 : 3;
   ir_expression *tree = emit_binary(state, entry, left, right);
   left.absorb(right);
   return state.result(left, tree, added_height);
}

value offset_reference(context &state, opcode direction, source_location at, value reference,
                       value count)
{
   const uint64_t stride = reference_stride(state, reference.type(), at);
   if (stride == 0)
      return state.invalid(at);
   ir_builder &builder = state.builder;
   ir_expression *blocks = builder.convert(count.tree, integer_base(64, count.type()->is_signed()));
   blocks = builder.convert(blocks, base_type::uint64);
   ir_expression *bytes =
      builder.operation(opcode::multiply, {blocks, builder.constant_bits(blocks->type, stride)});
   ir_expression *address =
      builder.operation(direction, {address_of(builder, reference.tree), bytes});
   reference.absorb(count);
   reference.precision = precision_level::none;
   return state.result(reference, builder.bitcast(address, reference.type()), 5);
}

value as_condition(context &state, value operand, std::string_view what)
{
   if (operand.is_error() || operand.type() == scalar_type(base_type::boolean))
      return operand;
   return state.fail(operand.at, "{} must be a 'bool', not '{}'", what, type_name(operand.type()));
}

bool check_target(context &state, const value &target, std::string_view action)
{
   if (target.is_error())
      return false;
   const std::string_view name = target.origin ? target.origin->name->text : "this";
   const auto refuse = [&](std::string_view reason) {
      if (target.origin)
         state.log.error(target.at, "cannot {} '{}': it is {}", action, name, reason);
      else
         state.log.error(target.at, "cannot {} this expression: it is {}", action, reason);
      return false;
   };
   if (!target.is_place)
      return refuse(target.level == constness::constant ? "constant" : "not an l-value");
   if (target.repeats_component)
      return refuse("swizzled with a component twice");

   ir_variable *variable = target.tree->root_variable();
   if (const char *reason = variable ? why_read_only(state, *variable) : nullptr)
      return refuse(reason);
   if (target.type()->without_arrays()->is_block)
      return refuse("a block");
   if (target.tree->is_in_memory()) {
      const ir_expression *path =
         target.tree->op == opcode::swizzle ? target.tree->operand(0) : target.tree;
      if ((access_at(*path) & access_readonly) != 0)
         return refuse("'readonly'");
      if (variable && is_per_vertex_patch_output(state, *variable) && !writes_own_vertex(path))
         return refuse("a per-vertex output whose index is not gl_InvocationID");
   }
   if (variable)
      variable->is_statically_written = true;
   return true;
}

value apply_assignment(context &state, const token &operation, value target, sequence_point point,
                       value source, bool is_result_needed)
{
   const bool is_compound = !operation.is(token_kind::assign);
   const bool needs_holding = is_compound || state.has_written_since(point);
   const value written = target;
   if (target.is_place && needs_holding) {
      const ir_reusable place = state.place_at(point, target.tree);
      target.tree = place;
      if (is_compound) {
         value old = target;
         old.tree = place;
         // The old value is read last, so `sum += f()` keeps what f added to `sum`.
         source = apply_binary(state, operation.kind, operation.location, state.read(old), source);
      }
   }
   if (!check_target(state, written, "assign to") ||
       !require_whole_value(state, target.type(), operation.location, "assigned"))
      return state.invalid(target.at);
   if (is_compound && !source.is_error() && source.type() != target.type())
      return state.fail(operation.location, "'{}' gives '{}', which cannot be stored in '{}'",
                        operation.spelling(), type_name(source.type()), type_name(target.type()));
   source = convert_implicitly(state, source, target.type(), "an assignment");
   if (source.is_error())
      return source;
   return store(state, target, target.tree, source, is_result_needed);
}

value apply_increment(context &state, const token &operation, value target, increment_result wanted)
{
   const ir_type *type = target.type();
   if (!type->is_error() && !is_number(type))
      return state.fail(operation.location, "the operator '{}' cannot take '{}'",
                        operation.spelling(), type_name(type));
   ir_builder &builder = state.builder;
   ir_reusable place;
   value old = target;
   if (target.is_place) {
      place = builder.reuse_path(target.tree);
      old.tree = place;
      old = state.read(old);
   }
   const bool adds = operation.is(token_kind::plus_plus);
   if (!check_target(state, target, adds ? "increment" : "decrement") || old.is_error() ||
       !require_arithmetic(state, type, operation.location))
      return state.invalid(target.at);

   ir_expression *before = nullptr;
   if (wanted == increment_result::before) {
      const ir_reusable held = builder.reuse(old.tree);
      old.tree = held;
      before = held;
   }
   ir_expression *one = builder.constant_number(scalar_type(type->base), 1);
   const value changed =
      state.result(old, builder.operation(adds ? opcode::add : opcode::subtract, {old.tree, one}));
   const value after = store(state, target, place, changed, wanted == increment_result::after);
   return before ? state.result(old, before) : after;
}

} // namespace tepui::glsl
