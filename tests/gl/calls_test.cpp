// The dispatch, errors, state and buffers.

#include "harness.h"

#include <thread>

namespace tepui::test {
namespace {

GLint integer(GLenum name)
{
   GLint value = -1;
   glGetIntegerv(name, &value);
   return value;
}

std::string next_message()
{
   char text[256] = "";
   glGetDebugMessageLog(1, sizeof text, nullptr, nullptr, nullptr, nullptr, nullptr, text);
   return text;
}

TEST(dispatch, a_refused_call_is_named)
{
   const gl_session session(profile::compatibility);
   glEnable(GL_DEBUG_OUTPUT);
   EXPECT_GL_ERROR(glNewList(1, GL_COMPILE), GL_INVALID_OPERATION);
   EXPECT_EQ(next_message(),
             "glNewList: the call is outside Tepui's subset of the compatibility profile");
   const auto bind = PFNGLBINDPROGRAMARBPROC(eglGetProcAddress("glBindProgramARB"));
   EXPECT_GL_ERROR(bind(GL_VERTEX_PROGRAM_ARB, 1), GL_INVALID_OPERATION);
   EXPECT_EQ(next_message(), "glBindProgramARB: Tepui has no version or extension with this call");
}

TEST(dispatch, a_profile_has_only_its_own_calls_and_names)
{
   {
      const gl_session session(profile::core);
      EXPECT_GL_ERROR(glLoadIdentity(), GL_INVALID_OPERATION);
      EXPECT_GL_ERROR(glEnable(GL_LINE_STIPPLE), GL_INVALID_ENUM);
      EXPECT_GL_ERROR(glDrawArrays(GL_QUADS, 0, 4), GL_INVALID_ENUM);
   }
   const gl_session session(profile::es);
   EXPECT_GL_ERROR(glPolygonMode(GL_FRONT_AND_BACK, GL_LINE), GL_INVALID_OPERATION);
   EXPECT_GL_ERROR(glBindTexture(GL_TEXTURE_1D, 0), GL_INVALID_ENUM);
   EXPECT_GL_ERROR(glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_FLOAT, nullptr),
                   GL_INVALID_OPERATION);
}

TEST(errors, a_wrong_call_changes_nothing_and_the_first_error_stays)
{
   const gl_session session;
   glBlendFuncSeparate(GL_SRC_ALPHA, GL_ONE, GL_ONE, GL_TEXTURE_2D);
   EXPECT_GL_ERROR(glLineWidth(0), GL_INVALID_ENUM);
   EXPECT_EQ(integer(GL_BLEND_SRC_RGB), GL_ONE);
   const float boxes[] = {1, 1, 2, 2, 0, 0, -1, 1};
   EXPECT_GL_ERROR(glViewportArrayv(0, 2, boxes), GL_INVALID_VALUE);
   std::array<GLint, 4> viewport;
   glGetIntegerv(GL_VIEWPORT, viewport.data());
   EXPECT_EQ(viewport, (std::array{0, 0, 16, 16}));
   EXPECT_GL_ERROR(glBindBuffer(GL_ARRAY_BUFFER, 77), GL_INVALID_OPERATION);
   EXPECT_FALSE(glIsBuffer(77));
}

TEST(state, is_converted_to_the_type_that_is_asked_for)
{
   const gl_session session;
   glLineWidth(2.6F);
   EXPECT_EQ(integer(GL_LINE_WIDTH), 3);
   EXPECT_EQ(integer(GL_DEPTH_CLEAR_VALUE), INT32_MAX);
   EXPECT_EQ(integer(GL_STENCIL_WRITEMASK), -1);
   glEnablei(GL_BLEND, 1);
   EXPECT_FALSE(glIsEnabled(GL_BLEND));
   EXPECT_TRUE(glIsEnabledi(GL_BLEND, 1));
}

TEST(debug, a_group_has_its_own_filter)
{
   const gl_session session;
   glEnable(GL_DEBUG_OUTPUT);
   const auto insert = [](const char *text) {
      glDebugMessageInsert(GL_DEBUG_SOURCE_APPLICATION, GL_DEBUG_TYPE_OTHER, 1,
                           GL_DEBUG_SEVERITY_HIGH, -1, text);
   };
   glPushDebugGroup(GL_DEBUG_SOURCE_APPLICATION, 0, -1, "group");
   glDebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr, GL_FALSE);
   insert("hidden");
   glPopDebugGroup();
   insert("shown");
   for (const char *expected : {"group", "group", "shown", ""})
      EXPECT_EQ(next_message(), expected);
}

// A small buffer is replaced and a large one is updated by the device.
TEST(buffers, an_update_does_not_reach_earlier_draws)
{
   const gl_session session;
   use_program({screen_shader(), {GL_FRAGMENT_SHADER, R"(#version 450
      layout(binding = 0) uniform block { vec4 first, second; };
      out vec4 color;
      void main() { color = first + second; })"}});
   for (const size_t floats : {8, 1 << 16}) {
      std::vector<float> contents(floats);
      contents[0] = contents[7] = 1;
      glBindBufferRange(GL_UNIFORM_BUFFER, 0, create_buffer(GL_UNIFORM_BUFFER, contents), 0, 32);
      glViewport(0, 0, 16, 16);
      draw_screen();
      glBufferSubData(GL_UNIFORM_BUFFER, 0, 8, std::array{0.0F, 1.0F}.data());
      glViewport(8, 0, 8, 16);
      draw_screen();
      EXPECT_EQ(pixel_at(2, 2), red);
      EXPECT_EQ(pixel_at(12, 2), green);
   }
}

TEST(buffers, a_persistent_mapping_sees_a_dispatch)
{
   const gl_session session;
   use_program({{GL_COMPUTE_SHADER, R"(#version 450
      layout(local_size_x = 2) in;
      layout(std430, binding = 3) buffer block { uint words[]; };
      void main() { words[gl_GlobalInvocationID.x] *= 3; })"}});
   constexpr GLbitfield flags =
      GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
   GLuint name = 0;
   glCreateBuffers(1, &name);
   glNamedBufferStorage(name, 16, nullptr, flags);
   auto *words = static_cast<uint32_t *>(glMapNamedBufferRange(name, 0, 16, flags));
   words[3] = 5;
   glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 3, name);
   glDispatchCompute(2, 1, 1);
   EXPECT_NE(glClientWaitSync(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0), 0, UINT64_MAX),
             GLenum(GL_WAIT_FAILED));
   EXPECT_EQ(words[3], 15U);
   EXPECT_GL_ERROR(glNamedBufferSubData(name, 0, 4, words), GL_INVALID_OPERATION);
}

TEST(buffers, are_shared_between_threads)
{
   const gl_session session;
   const GLuint name = create_buffer<int>(GL_COPY_WRITE_BUFFER, {1, 2, 3, 4});
   glFinish();
   std::thread([&] {
      const EGLDisplay display = surfaceless_display();
      const EGLContext other = create_context(profile::core, session.context);
      EXPECT_FALSE(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, session.context));
      EXPECT_EQ(eglGetError(), EGL_BAD_ACCESS);
      eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, other);
      glCopyNamedBufferSubData(name, name, 0, 8, 8);
      glFinish();
      eglDestroyContext(display, other);
      eglReleaseThread();
   }).join();
   EXPECT_EQ(read_buffer<int>(name, 4), (std::vector{1, 2, 1, 2}));
}

} // namespace
} // namespace tepui::test
