#include "compiler/api/specialization_values.h"

#include "compiler/ir/scalar.h"
#include "util/diagnostics.h"
#include "util/hash_map.h"

namespace tepui {
namespace {

bool has_constant_id(const ir_variable &variable)
{
   return variable.mode == variable_mode::specialization_constant &&
          variable.number != ir_variable::unset;
}

std::optional<ir_scalar> convert(const tepui_specialization &given, base_type base)
{
   const uint64_t bits = given.value.bits;
   if (given.kind == TEPUI_VALUE_BITS)
      return base == base_type::boolean ? bits != 0 : bits & scalar_mask(base);
   if (given.kind == TEPUI_VALUE_REAL)
      return is_float(base) ? std::optional(from_double(given.value.real, base)) : std::nullopt;

   const bool is_negative = given.kind == TEPUI_VALUE_SIGNED && given.value.integer < 0;
   if (is_float(base))
      return from_double(is_negative ? double(given.value.integer) : double(bits), base);
   const uint64_t largest = scalar_mask(base) >> is_signed(base);
   const bool fits = is_negative ? is_signed(base) && ~bits <= largest : bits <= largest;
   return fits ? std::optional(bits & scalar_mask(base)) : std::nullopt;
}

} // namespace

std::vector<specialization_value> convert_values(const ir_shader &shader,
                                                 std::span<const tepui_specialization> given,
                                                 diagnostics &log)
{
   if (given.empty())
      return {};
   hash_map<uint32_t, const tepui_specialization *> latest;
   for (const tepui_specialization &value : given)
      latest[value.constant_id] = &value;

   std::vector<specialization_value> values;
   for (const ir_variable *variable : shader.variables) {
      const auto found = has_constant_id(*variable) ? latest.find(variable->number) : latest.end();
      if (found == latest.end())
         continue;
      if (const std::optional<ir_scalar> bits = convert(*found->second, variable->type->base))
         values.push_back({found->first, *bits});
      else
         log.error(variable->declared_at.is_known() ? variable->declared_at : shader.location,
                   "the value given for specialization constant {} does not fit its type, '{}'",
                   found->first, type_name(variable->type));
   }
   return values;
}

void warn_of_unused_values(std::span<ir_shader *const> stages,
                           std::span<const tepui_specialization> given, diagnostics &log)
{
   if (given.empty())
      return;
   hash_set<uint32_t> declared;
   for (const ir_shader *shader : stages) {
      for (const ir_variable *variable : shader->variables) {
         if (has_constant_id(*variable))
            declared.insert(variable->number);
      }
   }
   for (const tepui_specialization &value : given) {
      if (value.kind != TEPUI_VALUE_BITS && !declared.contains(value.constant_id))
         log.warning(stages.front()->location, "no specialization constant has the id {}",
                     value.constant_id);
   }
}

} // namespace tepui
