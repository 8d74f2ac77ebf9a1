#include "compiler/glsl/builtins/functions.h"

#include "compiler/glsl/builtins/overloads.h"
#include "compiler/glsl/semantics/constants.h"

namespace tepui::glsl {
namespace {

bool is_texture_row(unsigned row)
{
   return row >= texture_functions::first_row;
}

std::string_view name_of_row(unsigned row)
{
   return is_texture_row(row) ? texture_functions::name(row) : value_functions::name(row);
}

void find_overloads(builtin_function function, const overload_search &search)
{
   const row_range rows{function.first_row, function.row_count};
   if (is_texture_row(rows.first))
      texture_functions::search(rows, search);
   else
      value_functions::search(rows, search);
}

const condition &deciding_condition(const builtin_signature &signature, const language &dialect)
{
   return is_texture_row(signature.row) ? texture_functions::deciding_condition(signature, dialect)
                                        : value_functions::deciding_condition(signature, dialect);
}

} // namespace

builtin_function find_builtin_function(std::string_view name)
{
   row_range rows = value_functions::find(name);
   if (rows.count == 0)
      rows = texture_functions::find(name);
   return {rows.first, rows.count};
}

bool builtin_functions::is_available(builtin_function function) const
{
   for (unsigned row = function.first_row; row < function.first_row + function.row_count; row++) {
      if (is_texture_row(row) ? texture_functions::is_available(row, dialect)
                              : value_functions::is_available(row, dialect))
         return true;
   }
   return false;
}

void builtin_functions::find_candidates(builtin_function function, type_list arguments,
                                        std::vector<builtin_signature> &candidates) const
{
   find_overloads(function, {dialect, builder.shader.types, candidates, arguments});
}

std::vector<builtin_signature> builtin_functions::all_signatures(builtin_function function) const
{
   std::vector<builtin_signature> signatures;
   find_overloads(function, {dialect, builder.shader.types, signatures});
   return signatures;
}

bool builtin_functions::explain_absence(builtin_function function, type_list arguments,
                                        source_location at) const
{
   std::vector<builtin_signature> signatures;
   find_overloads(function, {dialect, builder.shader.types, signatures, arguments, true});
   const bool fits = signatures.size() == 1 && takes_exactly(signatures[0], arguments);
   if (!fits && is_available(function))
      return false;
   if (signatures.empty())
      find_overloads(function, {dialect, builder.shader.types, signatures, {}, true});
   if (signatures.empty())
      return false;

   const condition &obstacle = deciding_condition(signatures[0], dialect);
   if (obstacle.holds(dialect))
      return false;
   std::string what(name_of_row(function.first_row));
   if (is_available(function)) {
      for (size_t i = 0; i < arguments.size(); i++)
         what += (i == 0 ? "(" : ", ") + type_name(arguments[i]);
      what += arguments.empty() ? "()" : ")";
   }
   obstacle.explain(dialect, at, what);
   return true;
}

std::vector<std::string_view> builtin_functions::names() const
{
   std::vector<std::string_view> result;
   const auto add_table = [&](row_range (*range_at)(unsigned), unsigned first) {
      for (row_range rows = range_at(first); rows.count != 0; rows = range_at(rows.end())) {
         if (is_available({rows.first, rows.count}))
            result.push_back(name_of_row(rows.first));
      }
   };
   add_table(value_functions::range_at, 0);
   add_table(texture_functions::range_at, texture_functions::first_row);
   return result;
}

builtin_result builtin_functions::call(const builtin_signature &signature,
                                       std::span<const builtin_argument> arguments,
                                       source_location at)
{
   const builtin_call call{builder,   dialect,   scope, memo, name_of_row(signature.row),
                           signature, arguments, at};
   const extension culprit = deciding_condition(signature, dialect).warning(dialect);
   if (culprit != extension::none)
      call.log().warning(at, "'{}' uses the extension {}", call.name, name_of(culprit));

   const uint32_t errors_before = call.log().error_count();
   const builtin_result result =
      is_texture_row(signature.row) ? texture_functions::emit(call) : value_functions::emit(call);
   if (call.log().error_count() != errors_before)
      return {.has_failed = true};
   if (!result.value || result.value->type->is_boolean())
      return {result.value};
   return result;
}

builtin_result builtin_functions::call_debug_printf(std::string_view format,
                                                    std::span<const builtin_argument> arguments,
                                                    source_location at)
{
   if (!dialect.require(when::by(extension::EXT_debug_printf).first, at, "'debugPrintfEXT'"))
      return {.has_failed = true};
   std::vector<ir_expression *> operands;
   for (const builtin_argument &argument : arguments) {
      if (!argument.value->type->is_scalar_or_vector()) {
         dialect.log->error(argument.at, "'debugPrintfEXT' prints scalars and vectors, not '{}'",
                            type_name(argument.value->type));
         return {.has_failed = true};
      }
      operands.push_back(argument.value);
   }
   builder.operation(opcode::debug_printf, &void_type, operands,
                     {.text = builder.shader.memory().copy_string(format)});
   return {};
}

ir_expression *as_constant(ir_expression *value, ir_builder &builder)
{
   if (value->is_constant())
      return value;
   if (value->op == opcode::variable && value->variable()->mode == variable_mode::constant)
      return builder.clone(value->variable()->initializer);
   if (value->op != opcode::member && value->op != opcode::index && value->op != opcode::swizzle)
      return nullptr;

   ir_expression *copy = builder.node(value->op, value->type, value->operands(), value->payload);
   for (ir_expression *&operand : copy->operands()) {
      operand = as_constant(operand, builder);
      if (!operand)
         return nullptr;
   }
   return builder.fold(copy);
}

ir_expression *builtin_call::constant_argument(unsigned index, std::string_view what) const
{
   ir_expression *constant = as_constant(argument(index), builder);
   if (!constant) {
      log().error(arguments[index].at, "the {} of '{}' {}", what, name,
                  is_specialization_tree(*argument(index))
                     ? "cannot depend on a specialization constant"
                     : "must be a compile-time constant");
   }
   return constant;
}

std::optional<int64_t> builtin_call::integer_argument(unsigned index, std::string_view what,
                                                      int64_t least, int64_t most) const
{
   const ir_expression *constant = constant_argument(index, what);
   if (!constant)
      return std::nullopt;
   const int64_t value = constant->integer_value();
   if (value >= least && value <= most)
      return value;
   log().error(arguments[index].at, "the {} of '{}' must be from {} to {}, not {}", what, name,
               least, most, value);
   return std::nullopt;
}

} // namespace tepui::glsl
