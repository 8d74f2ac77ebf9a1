#include "gallium/frontends/gl/compat/parameter.h"

namespace tepui::gl {

parameter parameter::color(vector4 &channels)
{
   parameter result(channels);
   result.is_color = true;
   return result;
}

void parameter::set(context &gl, GLenum name, const given_values &given) const
{
   if (flag) {
      *flag = given.at(0, false) != 0;
   } else if (choice) {
      const auto value = round_to<GLenum>(given.at(0, false));
      if (std::ranges::count(choices, value) == 0)
         fail(error, "{:#06x} is not a valid value of {:#06x}", value, name);
      *choice = value;
   } else {
      if (numbers.empty() || (given.is_single && numbers.size() > 1))
         fail_enum("parameter name", name);
      check_value(!(given.at(0, false) < least || given.at(0, false) > most),
                  "the value is out of range");
      for (unsigned i = 0; i < numbers.size(); i++)
         numbers[i] = float(given.at(i, is_color));
   }
   gl.invalidate(is_color ? dirty_state_uniforms : dirty_fixed_function);
}

state_value parameter::get() const
{
   if (flag)
      return *flag;
   if (choice)
      return *choice;
   if (numbers.empty())
      return {};
   const state_value value = std::span<const float>(numbers);
   return is_color ? value.normalized() : value;
}

} // namespace tepui::gl
