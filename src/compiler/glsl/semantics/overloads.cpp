#include "compiler/glsl/semantics/overloads.h"

#include "compiler/glsl/semantics/conversions.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

struct conversion {
   base_type from;
   base_type to;

   bool is_promotion() const
   {
      return is_float(from) ? to == base_type::float64 : to == base_type::int32;
   }

   bool is_better_than(const conversion &other) const
   {
      if (from == to || other.from == other.to)
         return other.from != other.to;
      if (is_promotion() || other.is_promotion())
         return !other.is_promotion();
      return from == other.from && is_float(to) == is_float(other.to) && to < other.to;
   }
};

conversion conversion_for(const candidate &overload, size_t index, const ir_type *argument)
{
   const base_type formal = overload.type(index)->base;
   return overload.copies_in(index) ? conversion{argument->base, formal}
                                    : conversion{formal, argument->base};
}

bool is_better(const candidate &left, const candidate &right,
               std::span<const ir_type *const> arguments)
{
   bool wins_once = false;
   bool is_same_signature = true;
   for (size_t i = 0; i < arguments.size(); i++) {
      const conversion mine = conversion_for(left, i, arguments[i]);
      const conversion theirs = conversion_for(right, i, arguments[i]);
      if (theirs.is_better_than(mine))
         return false;
      wins_once = wins_once || mine.is_better_than(theirs);
      is_same_signature = is_same_signature && left.type(i) == right.type(i);
   }
   // A function of the shader replaces the built-in that it redefines.
   return wins_once ||
          (is_same_signature && right.builtin && (!left.builtin || left.builtin < right.builtin));
}

} // namespace

bool candidate::takes_exactly(std::span<const ir_type *const> arguments) const
{
   if (parameter_count() != arguments.size())
      return false;
   for (size_t i = 0; i < arguments.size(); i++) {
      if (type(i) != arguments[i])
         return false;
   }
   return true;
}

bool candidate::takes(const language &dialect, std::span<const ir_type *const> arguments) const
{
   if (parameter_count() != arguments.size())
      return false;
   for (size_t i = 0; i < arguments.size(); i++) {
      if (type(i) == arguments[i])
         continue;
      if (copies_in(i) == copies_out(i) ||
          !(copies_in(i) ? converts(dialect, arguments[i], type(i))
                         : converts(dialect, type(i), arguments[i])))
         return false;
   }
   return true;
}

std::string candidate::describe(std::string_view name) const
{
   std::string text = type_name(builtin ? builtin->return_type : function->return_type) + " " +
                      std::string(name) + "(";
   for (size_t i = 0; i < parameter_count(); i++) {
      text += i > 0 ? ", " : "";
      text += !copies_out(i) ? "" : copies_in(i) ? "inout " : "out ";
      text += type_name(type(i));
   }
   return text + ")";
}

const candidate *best_candidate(const language &dialect, std::span<const candidate> candidates,
                                std::span<const ir_type *const> arguments)
{
   const candidate *best = &candidates.front();
   for (const candidate &other : candidates.subspan(1)) {
      if (is_better(other, *best, arguments))
         best = &other;
   }
   // Before GLSL 4.00 a call that fits two of the shader's functions only by conversion is an
   // error.
   const bool ranks_conversions = dialect.allows(
      {400, 100, {extension::ARB_gpu_shader5, extension::MESA_shader_integer_functions}});
   for (const candidate &other : candidates) {
      if (&other != best && (!is_better(*best, other, arguments) ||
                             (!ranks_conversions && !other.builtin && !best->builtin)))
         return nullptr;
   }
   return best;
}

} // namespace tepui::glsl
