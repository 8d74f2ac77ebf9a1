#include "harness.h"

namespace tepui::test {

EGLDisplay surfaceless_display()
{
   const EGLDisplay display =
      eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr);
   EXPECT_TRUE(eglInitialize(display, nullptr, nullptr));
   return display;
}

EGLContext create_context(profile kind, EGLContext shared)
{
   const EGLint mask = kind == profile::core ? EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT
                                             : EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT;
   const EGLint desktop[] = {EGL_CONTEXT_MAJOR_VERSION,
                             4,
                             EGL_CONTEXT_MINOR_VERSION,
                             5,
                             EGL_CONTEXT_OPENGL_PROFILE_MASK,
                             mask,
                             EGL_NONE};
   const EGLint es[] = {EGL_CONTEXT_MAJOR_VERSION, 3, EGL_CONTEXT_MINOR_VERSION, 2, EGL_NONE};
   eglBindAPI(kind == profile::es ? EGL_OPENGL_ES_API : EGL_OPENGL_API);
   return eglCreateContext(surfaceless_display(), EGL_NO_CONFIG_KHR, shared,
                           kind == profile::es ? es : desktop);
}

gl_session::gl_session(profile kind) : context(create_context(kind))
{
   if (!eglMakeCurrent(surfaceless_display(), EGL_NO_SURFACE, EGL_NO_SURFACE, context) || !context)
      throw std::runtime_error("there is no context");
   if (kind == profile::core) {
      GLuint arrays = 0;
      glGenVertexArrays(1, &arrays);
      glBindVertexArray(arrays);
   }
   glGenFramebuffers(1, &framebuffer);
   glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
   for (const auto &[point, format] :
        {std::pair(GL_COLOR_ATTACHMENT0, GL_RGBA8),
         std::pair(GL_DEPTH_STENCIL_ATTACHMENT, GL_DEPTH24_STENCIL8)}) {
      GLuint storage = 0;
      glGenRenderbuffers(1, &storage);
      glBindRenderbuffer(GL_RENDERBUFFER, storage);
      glRenderbufferStorage(GL_RENDERBUFFER, format, size, size);
      glFramebufferRenderbuffer(GL_FRAMEBUFFER, point, GL_RENDERBUFFER, storage);
   }
   glViewport(0, 0, size, size);
   glClearColor(0, 0, 0, 1);
   glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

gl_session::~gl_session()
{
   EXPECT_EQ(glGetError(), GLenum(GL_NO_ERROR));
   eglMakeCurrent(surfaceless_display(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
   eglDestroyContext(surfaceless_display(), context);
}

GLuint create_program(const std::vector<shader_source> &sources)
{
   const GLuint program = glCreateProgram();
   for (const shader_source &source : sources) {
      const GLuint shader = glCreateShader(source.stage);
      const char *text = source.text.c_str();
      glShaderSource(shader, 1, &text, nullptr);
      glCompileShader(shader);
      GLint is_compiled = GL_FALSE;
      char log[1024] = "";
      glGetShaderiv(shader, GL_COMPILE_STATUS, &is_compiled);
      glGetShaderInfoLog(shader, sizeof log, nullptr, log);
      EXPECT_TRUE(is_compiled) << log;
      glAttachShader(program, shader);
      glDeleteShader(shader);
   }
   return program;
}

GLuint use_program(GLuint program)
{
   glLinkProgram(program);
   GLint is_linked = GL_FALSE;
   char log[1024] = "";
   glGetProgramiv(program, GL_LINK_STATUS, &is_linked);
   glGetProgramInfoLog(program, sizeof log, nullptr, log);
   EXPECT_TRUE(is_linked) << log;
   glUseProgram(program);
   return program;
}

GLuint use_program(const std::vector<shader_source> &sources)
{
   return use_program(create_program(sources));
}

shader_source screen_shader()
{
   return {GL_VERTEX_SHADER, R"(#version 450
      out vec2 place;
      void main()
      {
         place = vec2(gl_VertexID & 1, gl_VertexID >> 1);
         gl_Position = vec4(place * 2 - 1, 0, 1);
      })"};
}

void draw_screen()
{
   glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

rgba pixel_at(int x, int y)
{
   rgba pixel{};
   glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel.data());
   return pixel;
}

} // namespace tepui::test
