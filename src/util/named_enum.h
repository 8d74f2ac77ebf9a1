#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

/// Declares a one-byte enumeration whose enumerators are also their spelling in text.
#define TEPUI_NAMED_ENUM(name, ...)                                                                \
   enum class name : uint8_t { __VA_ARGS__ };                                                      \
   constexpr std::string_view enumerator_list(name)                                                \
   {                                                                                               \
      return #__VA_ARGS__;                                                                         \
   }

namespace tepui {

/// Both take names separated by ", ".
std::string_view name_in_list(std::string_view list, unsigned index);
std::optional<unsigned> index_in_list(std::string_view list, std::string_view name);

template <typename Enum>
std::string_view name_of(Enum value)
{
   return name_in_list(enumerator_list(value), unsigned(value));
}

template <typename Enum>
std::optional<Enum> from_name(std::string_view name)
{
   const std::optional<unsigned> index = index_in_list(enumerator_list(Enum{}), name);
   return index ? std::optional(Enum(*index)) : std::nullopt;
}

} // namespace tepui
