#include "compiler/ir/text/spelling.h"

#include "compiler/ir/shader.h"
#include "compiler/ir/signature.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>

namespace tepui::ir_text {
namespace {

using type_dictionary = std::map<std::string, ir_type, std::less<>>;

void add_image_types(type_dictionary &types, base_type base, base_type texel)
{
   for (unsigned dimension = 0; dimension <= unsigned(image_dimension::external); dimension++) {
      for (unsigned bits = 0; bits < 8; bits++) {
         const image_shape shape{image_dimension(dimension), texel, bool(bits & 1), bool(bits & 2),
                                 bool(bits & 4)};
         const ir_type type{.base = base, .shape = shape};
         types.emplace(type_name(&type), type);
      }
   }
}

/// The inverse of type_name, so that the two cannot disagree.
type_dictionary make_predeclared_types()
{
   type_dictionary types;
   const auto add = [&](const ir_type &type) { types.emplace(type_name(&type), type); };
   for (const ir_type &type : numeric_types) {
      if (type.rows == 1 && type.columns > 1)
         continue;
      add(type);
      if (!type.is_scalar() || type.is_boolean())
         continue;
      // Images come first, as all three spell a subpass input alike.
      for (const base_type base :
           {base_type::image, base_type::texture, base_type::sampled_texture})
         add_image_types(types, base, type.base);
   }
   for (const base_type base : {base_type::none, base_type::sampler, base_type::atomic_counter,
                                base_type::acceleration_structure, base_type::ray_query})
      add({.base = base});
   add({.base = base_type::sampler, .shape = {.is_shadow = true}});
   return types;
}

template <typename Number, typename... Radix>
std::optional<Number> read_number(std::string_view text, Radix... radix)
{
   Number value{};
   const auto [end, error] = std::from_chars(text.begin(), text.end(), value, radix...);
   return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<ir_scalar> read_integer(std::string_view text, base_type base)
{
   if (is_signed(base)) {
      const std::optional<int64_t> value = read_number<int64_t>(text);
      const ir_scalar bits = value.value_or(0) & scalar_mask(base);
      return value == to_integer(bits, base) ? std::optional(bits) : std::nullopt;
   }
   text.remove_suffix(text.ends_with('u'));
   const std::optional<uint64_t> value = read_number<uint64_t>(text);
   return value <= scalar_mask(base) ? value : std::nullopt;
}

} // namespace

std::string quote(std::string_view text)
{
   std::string quoted = "\"";
   for (const unsigned char c : text) {
      if (c < ' ' || c > '~' || c == '"' || c == '\\')
         quoted += fmt::format("\\{:02x}", c);
      else
         quoted += char(c);
   }
   return quoted + '"';
}

std::string spell_name(std::string_view name)
{
   const bool is_identifier =
      !name.empty() && name[0] > '9' && std::ranges::all_of(name, is_name_character);
   return is_identifier ? std::string(name) : quote(name);
}

std::string name_of_symbol(std::string_view symbol)
{
   if (!symbol.starts_with('"'))
      return std::string(symbol.substr(0, symbol.find_first_of("#$")));
   std::string name;
   const std::string_view inside = symbol.substr(1, symbol.rfind('"') - 1);
   for (size_t i = 0; i < inside.size(); i++) {
      const std::optional<uint8_t> escaped =
         inside[i] == '\\' ? read_number<uint8_t>(inside.substr(i + 1, 2), 16) : std::nullopt;
      name += escaped ? char(*escaped) : inside[i];
      i += escaped ? 2 : 0;
   }
   return name;
}

bool is_reserved_word(std::string_view word)
{
   constexpr std::string_view keywords =
      "block, break, call, case, continue, continuing, default, else, false, if, inf, local, loop, "
      "nonuniform, precise, relaxed, return, switch, true, until";
   return index_in_list(keywords, word) || find_predeclared_type(word);
}

const ir_type *find_predeclared_type(std::string_view name)
{
   static const type_dictionary types = make_predeclared_types();
   const auto found = types.find(name);
   if (found == types.end())
      return nullptr;
   const ir_type &type = found->second;
   if (type.is_opaque())
      return &type;
   return type.is_void() ? &void_type : &numeric_types[type.id];
}

const ir_type *implied_type(opcode op, std::span<ir_expression *const> operands, ir_payload payload)
{
   if (op == opcode::image_store || info(op).types[0] == type_rule::nothing)
      return &void_type;
   return op == opcode::call ? payload.function->return_type : result_type(op, operands, payload);
}

std::string spell_scalar(ir_scalar bits, base_type base)
{
   if (base == base_type::boolean)
      return bits ? "true" : "false";
   if (is_integer(base))
      return is_signed(base) ? std::to_string(to_integer(bits, base)) : std::to_string(bits);

   const double value = to_double(bits, base);
   if (std::isnan(value))
      return fmt::format("{:#x}", bits);
   const std::string text =
      base == base_type::float64 ? fmt::format("{}", value) : fmt::format("{}", float(value));
   return text.find_first_of(".ei") == std::string::npos ? text + ".0" : text;
}

std::optional<ir_scalar> read_scalar(std::string_view text, base_type base)
{
   if (base == base_type::boolean)
      return index_in_list("false, true", text);
   if (text.starts_with("0x")) {
      const std::optional<ir_scalar> bits = read_number<ir_scalar>(text.substr(2), 16);
      return bits <= scalar_mask(base) ? bits : std::nullopt;
   }
   if (is_integer(base))
      return read_integer(text, base);
   // Reading a float as a double would round twice.
   const std::optional<double> value = base == base_type::float64
                                          ? read_number<double>(text)
                                          : std::optional<double>(read_number<float>(text));
   return value ? std::optional(from_double(*value, base)) : std::nullopt;
}

} // namespace tepui::ir_text
