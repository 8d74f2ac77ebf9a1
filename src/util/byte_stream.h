#pragma once

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

/// Values to bytes and back, for one build to read what it wrote. A structure with padding or
/// pointers has a function `fields(stream, value)`, which serves both directions.
namespace tepui {

template <typename T>
concept plain_bytes = std::has_unique_object_representations_v<T> && !std::is_pointer_v<T>;

class byte_writer {
public:
   template <typename... Values>
   void operator()(const Values &...values)
   {
      (put(values), ...);
   }

   std::string bytes;

private:
   template <typename T>
   void put(const std::optional<T> &value)
   {
      put(value.has_value());
      if (value)
         put(*value);
   }

   template <typename T>
   void put(const T &value)
   {
      if constexpr (std::is_convertible_v<T, std::string_view>) {
         put(uint64_t(std::string_view(value).size()));
         bytes += value;
      } else if constexpr (requires { value.size(); }) {
         put(uint64_t(value.size()));
         for (const auto &element : value)
            put(element);
      } else if constexpr (requires { fields(*this, const_cast<T &>(value)); }) {
         fields(*this, const_cast<T &>(value));
      } else {
         static_assert(plain_bytes<T>);
         bytes.append(reinterpret_cast<const char *>(&value), sizeof(value));
      }
   }
};

/// It trusts its bytes, so whoever stores them keeps a checksum.
class byte_reader {
public:
   explicit byte_reader(std::string_view bytes) : rest(bytes) {}

   template <typename... Values>
   void operator()(Values &...values)
   {
      (take(values), ...);
   }

   bool is_at_end() const { return rest.empty(); }

private:
   template <typename T>
   T taken()
   {
      T value{};
      take(value);
      return value;
   }

   template <typename T>
   void take(std::optional<T> &value)
   {
      value = taken<bool>() ? std::optional(taken<T>()) : std::nullopt;
   }

   void take(std::string &text)
   {
      const auto size = taken<uint64_t>();
      text = rest.substr(0, size);
      rest.remove_prefix(size);
   }

   template <typename T>
   void take(T &value)
   {
      if constexpr (requires { value.size(); }) {
         [[maybe_unused]] const auto size = taken<uint64_t>();
         if constexpr (requires { value.resize(size); })
            value.resize(size);
         for (auto &element : value)
            take(element);
      } else if constexpr (requires { fields(*this, value); }) {
         fields(*this, value);
      } else {
         static_assert(plain_bytes<T>);
         std::memcpy(static_cast<void *>(&value), rest.data(), sizeof(value));
         rest.remove_prefix(sizeof(value));
      }
   }

   std::string_view rest;
};

} // namespace tepui
