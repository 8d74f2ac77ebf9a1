#pragma once

// OpenGL's types and enumerants, and a declaration of each call in the namespace `api`. To provide
// glBindBuffer and all its aliases, define this in any file:
//
//    void api::BindBuffer(context &gl, GLenum target, GLuint buffer)
//
// The dispatch refers to each weakly. One that nothing defines raises GL_INVALID_OPERATION with its
// name, as does one that is not in the context's version or extensions.

#ifndef TEPUI_GL_LINKAGE
#define TEPUI_GL_LINKAGE
#endif

#include "gl_declarations.h"

#include <fmt/format.h>

#include <string>

namespace tepui::gl {

/// A wrong call throws this before it changes any state. The dispatch records the error, sends the
/// message to the debug output after the call's name, and returns zero.
struct call_error {
   GLenum code;
   std::string message;
};

[[noreturn]] void fail_formatted(GLenum code, fmt::string_view format, fmt::format_args arguments);

template <typename... Arguments>
[[noreturn]] void fail(GLenum code, fmt::string_view format, const Arguments &...arguments)
{
   fail_formatted(code, format, fmt::make_format_args(arguments...));
}

/// GL_INVALID_ENUM: "0x1234 is not a valid `what`".
[[noreturn]] void fail_enum(const char *what, GLenum value);

/// GL_INVALID_VALUE unless the condition holds.
inline void check_value(bool condition, const char *complaint)
{
   if (!condition)
      fail(GL_INVALID_VALUE, "{}", complaint);
}

/// GL_INVALID_OPERATION unless the condition holds.
inline void check_operation(bool condition, const char *complaint)
{
   if (!condition)
      fail(GL_INVALID_OPERATION, "{}", complaint);
}

template <typename... Choices>
constexpr bool is_any_of(GLenum value, Choices... choices)
{
   return ((value == GLenum(choices)) || ...);
}

} // namespace tepui::gl
