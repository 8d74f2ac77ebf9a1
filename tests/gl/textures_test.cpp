#include "harness.h"

namespace tepui::test {
namespace {

void use_sampling()
{
   use_program({screen_shader(), {GL_FRAGMENT_SHADER, R"(#version 450
      uniform sampler2D source;
      uniform float level;
      out vec4 color;
      void main() { color = textureLod(source, vec2(0.5), level); })"}});
}

rgba sample(float level = 0)
{
   GLint program = 0;
   glGetIntegerv(GL_CURRENT_PROGRAM, &program);
   glUniform1f(glGetUniformLocation(program, "level"), level);
   draw_screen();
   return pixel_at(8, 8);
}

void define_level(GLint level, GLsizei size, const rgba &color, GLenum format = GL_RGBA8)
{
   const std::vector<rgba> texels(size * size, color);
   glTexImage2D(GL_TEXTURE_2D, level, format, size, size, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                texels.data());
}

TEST(textures, a_base_format_decides_what_is_sampled_and_read)
{
   const gl_session session(profile::compatibility);
   use_sampling();
   const struct {
      GLenum format;
      rgba sampled, read;
   } cases[] = {
      {GL_RGB8, {10, 20, 30, 255}, {10, 20, 30, 255}},
      {GL_RG16, {10, 20, 0, 255}, {10, 20, 0, 255}},
      {GL_ALPHA, {0, 0, 0, 40}, {0, 0, 0, 40}},
      {GL_LUMINANCE16, {10, 10, 10, 255}, {10, 0, 0, 255}},
      {GL_LUMINANCE_ALPHA32F_ARB, {10, 10, 10, 40}, {10, 0, 0, 40}},
      {GL_INTENSITY, {10, 10, 10, 10}, {10, 0, 0, 255}},
   };
   for (const auto &[format, sampled, read] : cases) {
      define_level(0, 1, {10, 20, 30, 40}, format);
      EXPECT_EQ(sample(), sampled) << format;
      rgba texel{};
      glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texel.data());
      EXPECT_EQ(texel, read) << format;
   }
}

TEST(textures, levels_may_come_in_any_order)
{
   const gl_session session;
   use_sampling();
   define_level(2, 1, green);
   define_level(0, 4, red);
   EXPECT_EQ(sample(), black);
   define_level(1, 2, {1, 2, 3, 4});
   EXPECT_EQ(sample(0), red);
   EXPECT_EQ(sample(2), green);
   glGenerateMipmap(GL_TEXTURE_2D);
   EXPECT_EQ(sample(2), red);
}

TEST(textures, an_upload_does_not_reach_earlier_draws)
{
   const gl_session session;
   use_sampling();
   define_level(0, 1, red);
   draw_screen();
   glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, green.data());
   glViewport(8, 0, 8, 16);
   draw_screen();
   EXPECT_EQ(pixel_at(2, 2), red);
   EXPECT_EQ(pixel_at(12, 2), green);
}

TEST(textures, pixel_storage_applies_and_is_held_within_a_buffer)
{
   const gl_session session;
   create_buffer<uint16_t>(GL_PIXEL_UNPACK_BUFFER, {0, 0, 0, 0, 0, 0x00f8, 0, 0, 0, 0xe007});
   glPixelStorei(GL_UNPACK_ROW_LENGTH, 3);
   glPixelStorei(GL_UNPACK_SKIP_PIXELS, 1);
   glPixelStorei(GL_UNPACK_SKIP_ROWS, 1);
   glPixelStorei(GL_UNPACK_SWAP_BYTES, GL_TRUE);
   const auto define = [](GLsizei width) {
      glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, 2, 0, GL_RGB, GL_UNSIGNED_SHORT_5_6_5,
                   nullptr);
   };
   define(1);
   EXPECT_GL_ERROR(define(2), GL_INVALID_OPERATION);
   std::array<rgba, 2> texels{};
   glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels.data());
   EXPECT_EQ(texels, (std::array{red, green}));
}

TEST(textures, a_view_shares_a_face_in_another_format)
{
   const gl_session session;
   GLuint cube = 0;
   GLuint view = 0;
   glCreateTextures(GL_TEXTURE_CUBE_MAP, 1, &cube);
   glTextureStorage2D(cube, 2, GL_RGBA8, 2, 2);
   glGenTextures(1, &view);
   EXPECT_GL_ERROR(glTextureView(view, GL_TEXTURE_2D, cube, GL_R16, 1, 1, 4, 1),
                   GL_INVALID_OPERATION);
   glTextureView(view, GL_TEXTURE_2D, cube, GL_R32UI, 1, 1, 4, 1);
   const uint32_t word = 0x04030201;
   glClearTexImage(view, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, &word);
   std::array<rgba, 6> faces{};
   glGetTextureImage(cube, 1, GL_RGBA, GL_UNSIGNED_BYTE, sizeof faces, faces.data());
   EXPECT_EQ(faces[4], (rgba{1, 2, 3, 4}));
}

TEST(textures, pixels_are_compressed_and_a_proxy_refuses_quietly)
{
   const gl_session session;
   use_sampling();
   define_level(0, 4, green, GL_COMPRESSED_RGB_S3TC_DXT1_EXT);
   glGenerateMipmap(GL_TEXTURE_2D);
   EXPECT_EQ(sample(2), green);
   GLint value = 0;
   glGetTexLevelParameteriv(GL_TEXTURE_2D, 1, GL_TEXTURE_COMPRESSED_IMAGE_SIZE, &value);
   EXPECT_EQ(value, 8);
   glTexImage2D(GL_PROXY_TEXTURE_2D, 0, GL_RGBA8, 1 << 20, 1, 0, GL_RGBA, GL_FLOAT, nullptr);
   glGetTexLevelParameteriv(GL_PROXY_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &value);
   EXPECT_EQ(value, 0);
}

} // namespace
} // namespace tepui::test
