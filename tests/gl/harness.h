#pragma once

#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

/// Tests that reach a driver only through libglvnd.
namespace tepui::test {

enum class profile { core, compatibility, es };

using rgba = std::array<uint8_t, 4>;

constexpr rgba black{0, 0, 0, 255}, red{255, 0, 0, 255}, green{0, 255, 0, 255};

EGLDisplay surfaceless_display();
EGLContext create_context(profile kind, EGLContext shared = EGL_NO_CONTEXT);

/// A current context, with a vertex array object if it needs one, and a framebuffer of `size` by
/// `size` with GL_RGBA8 and GL_DEPTH24_STENCIL8 that is cleared to black. No error may be left.
class gl_session {
public:
   static constexpr int size = 16;

   explicit gl_session(profile kind = profile::core);
   gl_session(const gl_session &) = delete;
   ~gl_session();

   EGLContext context;
   GLuint framebuffer = 0;
};

struct shader_source {
   GLenum stage;
   std::string text;
};

/// Compiled and attached, but not linked.
GLuint create_program(const std::vector<shader_source> &sources);
/// Links it, which must succeed, and makes it current.
GLuint use_program(GLuint program);
GLuint use_program(const std::vector<shader_source> &sources);

/// The vertex shader of draw_screen(). It passes on `vec2 place`, from 0 to 1.
shader_source screen_shader();
void draw_screen();

rgba pixel_at(int x, int y);

template <typename Element>
GLuint create_buffer(GLenum target, const std::vector<Element> &elements)
{
   GLuint name = 0;
   glGenBuffers(1, &name);
   glBindBuffer(target, name);
   glBufferData(target, elements.size() * sizeof(Element), elements.data(), GL_DYNAMIC_DRAW);
   return name;
}

template <typename Element>
std::vector<Element> read_buffer(GLuint name, size_t count)
{
   std::vector<Element> elements(count);
   glGetNamedBufferSubData(name, 0, count * sizeof(Element), elements.data());
   return elements;
}

} // namespace tepui::test

/// The call must raise the error.
#define EXPECT_GL_ERROR(call, code) EXPECT_EQ(((call), glGetError()), GLenum(code))
