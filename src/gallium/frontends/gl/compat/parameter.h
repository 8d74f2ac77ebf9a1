#pragma once

#include "gallium/frontends/gl/compat/compatibility.h"

#include <limits>

namespace tepui::gl {

/// What a call such as glLightfv or glFogi was given.
class given_values {
public:
   template <typename Number>
   given_values(const Number *values) : values(values), read(&read_as<Number>)
   {
   }
   /// For the calls that take one number.
   template <typename Number>
   static given_values single(const Number &value)
   {
      given_values result(&value);
      result.is_single = true;
      return result;
   }

   /// As a colour, the whole range of an integer is -1 to 1.
   double at(unsigned index, bool is_color) const { return read(values, index, is_color); }

   bool is_single = false;

private:
   template <typename Number>
   static double read_as(const void *values, unsigned index, bool is_color)
   {
      const double value = static_cast<const Number *>(values)[index];
      return is_color && std::is_integral_v<Number> ? std::max(value / INT32_MAX, -1.0) : value;
   }

   const void *values;
   double (*read)(const void *, unsigned, bool);
};

/// A piece of fixed-function state, as its setter and its getter both see it.
class parameter {
public:
   /// One that does not exist.
   parameter() = default;
   parameter(bool &flag) : flag(&flag) {}
   parameter(float &number, float least = -infinity, float most = infinity)
      : numbers(&number, 1), least(least), most(most)
   {
   }
   parameter(std::span<float> numbers) : numbers(numbers) {}
   parameter(GLenum &choice, std::span<const GLenum> choices, GLenum error = GL_INVALID_ENUM)
      : choice(&choice), choices(choices), error(error)
   {
   }
   static parameter color(vector4 &channels);

   /// It fails, and changes nothing, unless the parameter exists and the values suit it.
   void set(context &gl, GLenum name, const given_values &given) const;
   state_value get() const;

private:
   static constexpr float infinity = std::numeric_limits<float>::infinity();

   bool *flag = nullptr;
   std::span<float> numbers;
   float least = -infinity;
   float most = infinity;
   bool is_color = false;
   GLenum *choice = nullptr;
   std::span<const GLenum> choices;
   GLenum error = GL_INVALID_ENUM;
};

} // namespace tepui::gl

// clang-format off
/// The forms of a call for one type, such as glFogf and glFogfv.
#define SETTERS(call, T, function) \
   void api::call(context &gl, GLenum name, T value) { function(gl, name, given_values::single(value)); } \
   void api::call##v(context &gl, GLenum name, const T *values) { function(gl, name, values); }

/// The same for a call that takes a target first, with its getter.
#define TARGET_CALLS(call, T, setter, getter) \
   void api::call(context &gl, GLenum target, GLenum name, T value) { setter(gl, target, name, given_values::single(value)); } \
   void api::call##v(context &gl, GLenum target, GLenum name, const T *values) { setter(gl, target, name, values); } \
   void api::Get##call##v(context &gl, GLenum target, GLenum name, T *values) { getter(gl, target, name).store(name, values); }
// clang-format on
