// Vertex arrays, draws, queries, transform feedback and framebuffers.

#include "harness.h"

namespace tepui::test {
namespace {

/// Captures attribute 0 of each vertex of each primitive.
template <typename Draw>
std::vector<float> capture(GLenum primitive, const Draw &draw)
{
   const GLuint program = create_program({{GL_VERTEX_SHADER, R"(#version 450
      layout(location = 0) in float given;
      layout(xfb_offset = 0) out float kept;
      void main() { kept = given; gl_Position = vec4(0); })"}});
   use_program(program);
   const GLuint results = create_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, std::vector<float>(64));
   glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, results);
   GLuint query = 0;
   glGenQueries(1, &query);
   glBeginQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN, query);
   glBeginTransformFeedback(primitive);
   draw();
   glEndTransformFeedback();
   glEndQuery(GL_TRANSFORM_FEEDBACK_PRIMITIVES_WRITTEN);
   GLuint count = 0;
   glGetQueryObjectuiv(query, GL_QUERY_RESULT, &count);
   return read_buffer<float>(results, count * (primitive == GL_POINTS  ? 1
                                               : primitive == GL_LINES ? 2
                                                                       : 3));
}

void use_green()
{
   use_program({screen_shader(),
                {GL_FRAGMENT_SHADER,
                 "#version 450\nout vec4 color; void main() { color = vec4(0, 1, 0, 1); }"}});
}

TEST(draws, modes_that_the_device_lacks_are_split)
{
   const gl_session session(profile::compatibility);
   const float client[] = {0, 1, 2, 3, 4, 5, 6};
   glVertexAttribPointer(0, 1, GL_FLOAT, GL_FALSE, 0, client);
   glEnableVertexAttribArray(0);
   using floats = std::vector<float>;
   EXPECT_EQ(capture(GL_TRIANGLES, [] { glDrawArrays(GL_QUADS, 1, 5); }),
             (floats{1, 2, 4, 2, 3, 4}));
   EXPECT_EQ(capture(GL_TRIANGLES, [] { glDrawArrays(GL_POLYGON, 0, 4); }),
             (floats{1, 2, 0, 2, 3, 0}));
   glEnable(GL_PRIMITIVE_RESTART_FIXED_INDEX);
   const uint8_t indices[] = {6, 5, 4, 255, 2, 3};
   EXPECT_EQ(capture(GL_LINES, [&] { glDrawElements(GL_LINE_LOOP, 6, GL_UNSIGNED_BYTE, indices); }),
             (floats{6, 5, 5, 4, 4, 6, 2, 3, 3, 2}));
}

TEST(draws, arrays_are_converted_and_read_as_zeros_past_their_end)
{
   const gl_session session;
   create_buffer<int32_t>(GL_ARRAY_BUFFER, {0x18000, -0x20000});
   glEnableVertexAttribArray(0);
   const auto draw = [] { glDrawArrays(GL_POINTS, 0, 3); };
   glVertexAttribPointer(0, 1, GL_FIXED, GL_FALSE, 0, nullptr);
   EXPECT_EQ(capture(GL_POINTS, draw), (std::vector<float>{1.5, -2, 0}));
   glVertexAttribPointer(0, 1, GL_SHORT, GL_FALSE, 4, reinterpret_cast<void *>(2));
   EXPECT_EQ(capture(GL_POINTS, draw), (std::vector<float>{1, -2, 0}));
   glDisableVertexAttribArray(0);
   glVertexAttrib1f(0, 7);
   EXPECT_EQ(capture(GL_POINTS, draw), (std::vector<float>{7, 7, 7}));
}

TEST(draws, a_capture_and_its_query_last_through_a_flush_and_a_pause)
{
   const gl_session session;
   create_buffer<float>(GL_ARRAY_BUFFER, {1, 2, 3});
   glVertexAttribPointer(0, 1, GL_FLOAT, GL_FALSE, 0, nullptr);
   glEnableVertexAttribArray(0);
   const auto draw = [] {
      glDrawArrays(GL_POINTS, 0, 1);
      glFlush();
      glPauseTransformFeedback();
      glDrawArrays(GL_POINTS, 1, 1);
      glResumeTransformFeedback();
      glDrawArrays(GL_POINTS, 2, 1);
   };
   EXPECT_EQ(capture(GL_POINTS, draw), (std::vector<float>{1, 3}));
   EXPECT_EQ(capture(GL_POINTS, [] { glDrawTransformFeedback(GL_POINTS, 0); }),
             (std::vector<float>{1, 2}));
}

TEST(draws, indirect_parameters_must_be_within_their_buffer)
{
   const gl_session session;
   use_green();
   create_buffer<uint32_t>(GL_DRAW_INDIRECT_BUFFER, {4, 1, 0, 0});
   EXPECT_GL_ERROR(glDrawArraysIndirect(GL_TRIANGLE_STRIP, reinterpret_cast<void *>(4)),
                   GL_INVALID_OPERATION);
   EXPECT_EQ(pixel_at(8, 8), black);
   glDrawArraysIndirect(GL_TRIANGLE_STRIP, nullptr);
   EXPECT_EQ(pixel_at(8, 8), green);
}

TEST(draws, counterclockwise_is_in_front_with_either_origin)
{
   const gl_session session;
   use_green();
   glEnable(GL_CULL_FACE);
   for (const GLenum origin : {GL_LOWER_LEFT, GL_UPPER_LEFT}) {
      glClipControl(origin, GL_NEGATIVE_ONE_TO_ONE);
      glClear(GL_COLOR_BUFFER_BIT);
      glDrawArrays(GL_TRIANGLES, 0, 3);
      EXPECT_EQ(pixel_at(6, 1), origin == GL_LOWER_LEFT ? green : black);
      EXPECT_EQ(pixel_at(6, 14), origin == GL_LOWER_LEFT ? black : green);
   }
}

TEST(draws, a_condition_holds_for_draws_and_clears)
{
   const gl_session session;
   use_green();
   GLuint query = 0;
   glGenQueries(1, &query);
   glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
   glEndQuery(GL_ANY_SAMPLES_PASSED);
   glBeginConditionalRender(query, GL_QUERY_WAIT);
   draw_screen();
   glClearBufferfv(GL_COLOR, 0, std::array<float, 4>{1, 0, 0, 1}.data());
   glEndConditionalRender();
   EXPECT_EQ(pixel_at(8, 8), black);
   glBeginConditionalRender(query, GL_QUERY_WAIT_INVERTED);
   draw_screen();
   glEndConditionalRender();
   EXPECT_EQ(pixel_at(8, 8), green);
}

TEST(draws, may_be_pending_when_an_exit_handler_releases_the_context)
{
   GTEST_FLAG_SET(death_test_style, "threadsafe");
   const auto draw_and_exit = [] {
      const gl_session session;
      atexit([] { eglReleaseThread(); });
      use_green();
      glEnable(GL_BLEND);
      draw_screen();
      exit(0);
   };
   EXPECT_EXIT(draw_and_exit(), testing::ExitedWithCode(0), "");
}

TEST(attributes, a_packed_one_may_lie_at_any_address)
{
   const gl_session session;
   use_program({{GL_VERTEX_SHADER, R"(#version 450
                    layout(location = 0) in vec4 given;
                    out vec4 passed;
                    void main() { passed = given; gl_Position = vec4(1 / 16.0, 1 / 16.0, 0, 1); })"},
                {GL_FRAGMENT_SHADER,
                 "#version 450\nin vec4 passed; out vec4 color; void main() { color = passed; }"}});
   create_buffer<uint8_t>(GL_ARRAY_BUFFER, {9, 0x00, 0xfc, 0x0f, 0xc0});
   glEnableVertexAttribArray(0);
   glVertexAttribPointer(0, 4, GL_UNSIGNED_INT_2_10_10_10_REV, GL_TRUE, 0,
                         reinterpret_cast<void *>(1));
   glDrawArrays(GL_POINTS, 0, 1);
   EXPECT_EQ(pixel_at(8, 8), green);
}

GLuint create_multisampled_framebuffer()
{
   GLuint texture = 0;
   GLuint framebuffer = 0;
   glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE, 1, &texture);
   glTextureStorage2DMultisample(texture, 4, GL_RGBA8, gl_session::size, gl_session::size, GL_TRUE);
   glCreateFramebuffers(1, &framebuffer);
   glNamedFramebufferTexture(framebuffer, GL_COLOR_ATTACHMENT0, texture, 0);
   return framebuffer;
}

TEST(framebuffers, masked_clears_and_flipped_blits_keep_samples_apart)
{
   constexpr int size = gl_session::size;
   const gl_session session;
   const GLuint drawn = create_multisampled_framebuffer();
   const GLuint flipped = create_multisampled_framebuffer();
   glBindFramebuffer(GL_FRAMEBUFFER, drawn);
   glClear(GL_COLOR_BUFFER_BIT);
   glEnable(GL_SAMPLE_MASK);
   glSampleMaski(0, 0b0100);
   use_green();
   draw_screen();

   glColorMask(GL_TRUE, GL_FALSE, GL_FALSE, GL_TRUE);
   glClearColor(1, 1, 1, 1);
   glClear(GL_COLOR_BUFFER_BIT);
   glBlitNamedFramebuffer(drawn, flipped, 0, 0, size, size, 0, size, size, 0, GL_COLOR_BUFFER_BIT,
                          GL_NEAREST);
   glBlitNamedFramebuffer(flipped, session.framebuffer, 0, 0, size, size, 0, 0, size, size,
                          GL_COLOR_BUFFER_BIT, GL_NEAREST);
   glBindFramebuffer(GL_FRAMEBUFFER, session.framebuffer);
   EXPECT_EQ(pixel_at(3, 5), (rgba{255, 64, 0, 255}));
}

TEST(framebuffers, a_clear_obeys_masks_and_the_scissor)
{
   const gl_session session;
   glEnable(GL_SCISSOR_TEST);
   glScissor(4, 4, 100, 2);
   glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
   glStencilMask(0x0f);
   glClearColor(1, 1, 1, 0);
   glClearStencil(0x35);
   glClear(GL_COLOR_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
   EXPECT_EQ(pixel_at(15, 5), green);
   EXPECT_EQ(pixel_at(15, 6), black);
   uint32_t packed = 0;
   glReadPixels(4, 4, 1, 1, GL_DEPTH_STENCIL, GL_UNSIGNED_INT_24_8, &packed);
   EXPECT_EQ(packed, 0xffffff05);
}

TEST(framebuffers, a_blit_is_flipped_scaled_and_clipped)
{
   const gl_session session;
   GLuint texture = 0;
   GLuint source = 0;
   glCreateTextures(GL_TEXTURE_2D, 1, &texture);
   glTextureStorage2D(texture, 1, GL_RGB8, 2, 1);
   const uint8_t texels[] = {255, 0, 0, 9, 0, 255, 0, 9};
   glTextureSubImage2D(texture, 0, 0, 0, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, texels);
   glCreateFramebuffers(1, &source);
   EXPECT_EQ(glCheckNamedFramebufferStatus(source, GL_FRAMEBUFFER),
             GLenum(GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT));
   glNamedFramebufferTexture(source, GL_COLOR_ATTACHMENT0, texture, 0);
   glBlitNamedFramebuffer(source, session.framebuffer, 2, 0, 0, 1, -5, 0, 15, 16,
                          GL_COLOR_BUFFER_BIT, GL_NEAREST);
   EXPECT_EQ(pixel_at(4, 8), green);
   EXPECT_EQ(pixel_at(5, 8), red);
   EXPECT_EQ(pixel_at(15, 8), black);
}

} // namespace
} // namespace tepui::test
