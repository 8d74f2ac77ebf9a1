#include "harness.h"

#include <cmath>

namespace tepui::test {
namespace {

constexpr rgba blue{0, 0, 255, 255};

shader_source fragment(const std::string &text)
{
   return {GL_FRAGMENT_SHADER, "#version 450\nout vec4 color;\n" + text};
}

GLint program_value(GLuint program, GLenum name)
{
   GLint value = -2;
   glGetProgramiv(program, name, &value);
   return value;
}

std::string program_log(GLuint program)
{
   char log[1024] = "";
   glGetProgramInfoLog(program, sizeof(log), nullptr, log);
   return log;
}

GLint property(GLuint program, GLenum interface, const char *name, GLenum asked)
{
   GLint value = -2;
   glGetProgramResourceiv(program, interface, glGetProgramResourceIndex(program, interface, name),
                          1, &asked, 1, nullptr, &value);
   return value;
}

rgba drawn()
{
   draw_screen();
   return pixel_at(1, 1);
}

TEST(gl_programs, logs_hold_the_compilers_messages)
{
   const gl_session session;
   const GLuint shader = glCreateShader(GL_VERTEX_SHADER);
   const char *text = "#version 450\nvoid main() { missing = 1; }";
   glShaderSource(shader, 1, &text, nullptr);
   glCompileShader(shader);
   char log[256] = "";
   glGetShaderInfoLog(shader, sizeof(log), nullptr, log);
   EXPECT_TRUE(std::string(log).starts_with("0:2:15: error: 'missing' is not declared")) << log;

   const GLuint program =
      create_program({screen_shader(), fragment("in vec4 other; void main() { color = other; }")});
   glLinkProgram(program);
   EXPECT_FALSE(program_value(program, GL_LINK_STATUS));
   EXPECT_NE(program_log(program).find("no output 'other'"), std::string::npos);
   EXPECT_GL_ERROR(glUseProgram(program), GL_INVALID_OPERATION);
}

TEST(gl_programs, a_program_in_use_outlives_deletion_and_a_failed_link)
{
   const gl_session session;
   const GLuint program =
      use_program({screen_shader(), fragment("void main() { color = vec4(0, 1, 0, 1); }")});
   glAttachShader(program, glCreateShader(GL_VERTEX_SHADER));
   glLinkProgram(program);
   glDeleteProgram(program);
   EXPECT_TRUE(program_value(program, GL_DELETE_STATUS));
   EXPECT_EQ(drawn(), green);
   glUseProgram(0);
   EXPECT_FALSE(glIsProgram(program));
}

TEST(gl_programs, resources_have_their_properties)
{
   const gl_session session;
   const GLuint program = use_program({screen_shader(), fragment(R"(
      struct Light { vec3 tint[2]; sampler2D map; };
      layout(location = 10) uniform Light lights[2];
      uniform float unused;
      layout(std140, row_major, binding = 3) uniform Scene { float gain; mat2x3 turn[2]; } scenes[2];
      struct Item { vec3 place; int count[2]; };
      layout(std430) buffer Items { uint total; Item items[]; };
      layout(binding = 2, offset = 8) uniform atomic_uint hits[3];
      void main() {
         color = texture(lights[1].map, lights[0].tint[1].xy) * scenes[1].gain + items[1].count[0];
         atomicCounterIncrement(hits[1]);
      })")});
   const struct {
      GLenum interface;
      const char *name;
      GLenum asked;
      GLint value;
   } cases[] = {
      {GL_UNIFORM, "lights[1].tint", GL_LOCATION, 13},
      {GL_UNIFORM, "lights[1].tint[0]", GL_ARRAY_SIZE, 2},
      {GL_UNIFORM, "lights[1].map", GL_TYPE, GL_SAMPLER_2D},
      {GL_UNIFORM, "lights[1].map", GL_REFERENCED_BY_VERTEX_SHADER, 0},
      {GL_UNIFORM, "Scene.turn", GL_OFFSET, 16},
      {GL_UNIFORM, "Scene.turn", GL_ARRAY_STRIDE, 48},
      {GL_UNIFORM, "Scene.turn", GL_IS_ROW_MAJOR, 1},
      {GL_UNIFORM, "Scene.turn", GL_TYPE, GL_FLOAT_MAT2x3},
      {GL_UNIFORM, "hits", GL_OFFSET, 8},
      {GL_UNIFORM_BLOCK, "Scene[1]", GL_BUFFER_BINDING, 4},
      {GL_UNIFORM_BLOCK, "Scene[1]", GL_BUFFER_DATA_SIZE, 112},
      {GL_BUFFER_VARIABLE, "items[0].count[0]", GL_OFFSET, 28},
      {GL_BUFFER_VARIABLE, "items[0].count[0]", GL_TOP_LEVEL_ARRAY_SIZE, 0},
      {GL_BUFFER_VARIABLE, "items[0].count[0]", GL_TOP_LEVEL_ARRAY_STRIDE, 32},
      {GL_SHADER_STORAGE_BLOCK, "Items", GL_BUFFER_DATA_SIZE, 48},
      {GL_PROGRAM_OUTPUT, "color", GL_LOCATION_INDEX, 0},
   };
   for (const auto &[interface, name, asked, value] : cases)
      EXPECT_EQ(property(program, interface, name, asked), value) << name << ' ' << asked;
   EXPECT_EQ(glGetUniformLocation(program, "lights[1].tint[1]"), 14);
   for (const char *name : {"unused", "lights[1].tint[2]", "lights[1].tint[01]", "lights[1]"})
      EXPECT_EQ(glGetUniformLocation(program, name), -1) << name;
   EXPECT_GL_ERROR(property(program, GL_UNIFORM_BLOCK, "Scene[0]", GL_TYPE), GL_INVALID_OPERATION);
}

TEST(gl_programs, uniforms_keep_their_types)
{
   const gl_session session;
   const GLuint program = use_program({screen_shader(), fragment(R"(
      layout(location = 0) uniform bool flags[2];
      layout(location = 2) uniform mat2x3 turn;
      layout(location = 3) uniform double weight = 0.75;
      layout(location = 4) uniform sampler2D map;
      layout(location = 5) uniform float unused;
      void main() { color = vec4(flags[1], turn[1][0], weight == 0.75, texture(map, vec2(0)).a); })")});
   EXPECT_EQ(drawn(), blue);
   const float values[] = {0, 1, 2, 3, 4, 5};
   glUniform1fv(1, 5, values + 2);
   glUniformMatrix2x3fv(2, 1, GL_TRUE, values);
   glUniform1d(3, 2.6);
   glUniform1f(5, 1);
   EXPECT_EQ(drawn(), (rgba{255, 255, 0, 255}));
   GLint rounded = 0;
   glGetUniformiv(program, 3, &rounded);
   EXPECT_EQ(rounded, 3);

   EXPECT_GL_ERROR(glUniform1f(3, 0), GL_INVALID_OPERATION);
   EXPECT_GL_ERROR(glUniform1i(4, 1000), GL_INVALID_VALUE);
   EXPECT_GL_ERROR(glUniform1f(6, 0), GL_INVALID_OPERATION);
   EXPECT_GL_ERROR(glUniformMatrix2x3fv(2, 2, GL_FALSE, values), GL_INVALID_OPERATION);
}

TEST(gl_programs, an_array_of_scalars_may_fill_the_varyings)
{
   const gl_session session;
   use_program(
      {{GL_VERTEX_SHADER, R"(#version 450
      out block { float values[128]; };
      void main() { for (int i = 0; i < 128; i++) values[i] = gl_VertexID * 1000 + i; })"},
       {GL_GEOMETRY_SHADER, R"(#version 450
      layout(triangles) in;
      layout(triangle_strip, max_vertices = 3) out;
      in block { float values[128]; } corners[];
      out float sum;
      void main() {
         float total = 0;
         for (int i = 0; i < 128; i++) total += corners[1].values[i] - corners[0].values[127 - i];
         for (int i = 0; i < 3; i++) {
            sum = abs(total);
            gl_Position = vec4(i == 1 ? 3 : -1, i == 2 ? 3 : -1, 0, 1);
            EmitVertex();
         }
      })"},
       fragment("flat in float sum; void main() { color = vec4(0, sum == 128000, 0, 1); }")});
   glDrawArrays(GL_TRIANGLES, 0, 3);
   EXPECT_EQ(pixel_at(1, 1), green);
}

TEST(gl_programs, includes_need_their_extension)
{
   const gl_session session;
   const auto add_string =
      reinterpret_cast<PFNGLNAMEDSTRINGARBPROC>(eglGetProcAddress("glNamedStringARB"));
   add_string(GL_SHADER_INCLUDE_ARB, -1, "/main", -1, "void main() {}\n");
   for (const bool is_enabled : {false, true}) {
      const char *text[] = {"#version 450\n#extension GL_ARB_shading_language_include : ",
                            is_enabled ? "enable" : "disable", "\n#include \"/main\"\n"};
      EXPECT_EQ(program_value(glCreateShaderProgramv(GL_FRAGMENT_SHADER, 3, text), GL_LINK_STATUS),
                is_enabled);
   }
}

TEST(gl_programs, samplers_of_two_types_cannot_share_a_unit)
{
   const gl_session session;
   use_program({screen_shader(), fragment(R"(
      layout(location = 0) uniform sampler2D flat_map;
      uniform samplerCube cube;
      void main() { color = texture(flat_map, vec2(0)) + texture(cube, vec3(1)); })")});
   EXPECT_GL_ERROR(draw_screen(), GL_INVALID_OPERATION);
   glUniform1i(0, 1);
   EXPECT_GL_ERROR(draw_screen(), GL_NO_ERROR);
}

TEST(gl_programs, use_resets_subroutines)
{
   const gl_session session;
   const GLuint program = use_program({screen_shader(), fragment(R"(
      subroutine vec4 paint();
      subroutine(paint) vec4 red() { return vec4(1, 0, 0, 1); }
      subroutine(paint) vec4 green() { return vec4(0, 1, 0, 1); }
      subroutine uniform paint brush;
      void main() { color = brush(); })")});
   const GLuint choice = glGetSubroutineIndex(program, GL_FRAGMENT_SHADER, "green");
   glUniformSubroutinesuiv(GL_FRAGMENT_SHADER, 1, &choice);
   EXPECT_EQ(drawn(), green);
   glUseProgram(program);
   EXPECT_EQ(drawn(), red);
}

TEST(gl_programs, separable_programs_match_by_name)
{
   const gl_session session;
   const auto create = [](const shader_source &source) {
      const char *text = source.text.c_str();
      return glCreateShaderProgramv(source.stage, 1, &text);
   };
   GLuint pipeline = 0;
   glGenProgramPipelines(1, &pipeline);
   glBindProgramPipeline(pipeline);
   EXPECT_GL_ERROR(draw_screen(), GL_INVALID_OPERATION);
   glUseProgramStages(pipeline, GL_VERTEX_SHADER_BIT, create(screen_shader()));
   glUseProgramStages(pipeline, GL_FRAGMENT_SHADER_BIT, create(fragment(R"(
      in vec2 absent;
      in vec2 place;
      uniform bool never;
      void main() { color = vec4(step(0.5, never ? absent : place), 0, 1); })")));
   EXPECT_EQ(drawn(), black);
   EXPECT_EQ(pixel_at(1, 14), green);
}

TEST(gl_programs, only_a_whole_binary_links)
{
   const gl_session session;
   const GLuint original =
      use_program({screen_shader(),
                   fragment("uniform float g = 1; void main() { color = vec4(0, g, 0, 1); }")});
   std::string binary(program_value(original, GL_PROGRAM_BINARY_LENGTH), '\0');
   GLenum format = 0;
   glGetProgramBinary(original, binary.size(), nullptr, &format, binary.data());

   const GLuint program = glCreateProgram();
   const auto links = [&](const std::string &bytes) {
      glProgramBinary(program, format, bytes.data(), bytes.size());
      return program_value(program, GL_LINK_STATUS);
   };
   for (size_t at = 0; at < binary.size(); at += 7) {
      std::string damaged = binary;
      damaged[at] ^= 1;
      EXPECT_FALSE(links(damaged) || links(binary.substr(0, at))) << at;
   }
   ASSERT_TRUE(links(binary));
   glUseProgram(program);
   EXPECT_EQ(drawn(), green);
}

TEST(gl_programs, parts_of_outputs_are_captured_by_name)
{
   const gl_session session;
   const GLuint program = create_program({{GL_VERTEX_SHADER, R"(#version 450
      out float list[3];
      out Block { vec2 pair; } block;
      void main() { list = float[](1, 2, gl_VertexID); block.pair = vec2(gl_InstanceID, 5); })"}});
   const char *names[] = {"list[2]", "gl_SkipComponents1", "Block.pair"};
   glTransformFeedbackVaryings(program, 3, names, GL_INTERLEAVED_ATTRIBS);
   use_program(program);
   const GLuint buffer = create_buffer(GL_TRANSFORM_FEEDBACK_BUFFER, std::vector<float>(4, -1));
   glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer);
   glEnable(GL_RASTERIZER_DISCARD);
   glBeginTransformFeedback(GL_POINTS);
   glDrawArraysInstancedBaseInstance(GL_POINTS, 7, 1, 1, 3);
   glEndTransformFeedback();
   EXPECT_EQ(read_buffer<float>(buffer, 4), (std::vector<float>{7, -1, 0, 5}));
}

TEST(gl_programs, fragment_coordinates_follow_their_layout)
{
   const gl_session session;
   use_program({screen_shader(), fragment(R"(
      layout(origin_upper_left, pixel_center_integer) in vec4 gl_FragCoord;
      void main() { color = vec4(gl_FragCoord.xy / 255, 0, 1); })")});
   EXPECT_EQ(drawn(), (rgba{1, gl_session::size - 2, 0, 255}));
}

TEST(gl_programs, advanced_equations_blend)
{
   const gl_session session;
   const struct {
      GLenum equation;
      rgba blended;
   } cases[] = {{GL_MULTIPLY_KHR, {41, 61, 31, 255}},
                {GL_DIFFERENCE_KHR, {153, 51, 102, 255}},
                {GL_COLORDODGE_KHR, {255, 255, 191, 255}},
                {GL_HSL_LUMINOSITY_KHR, {116, 167, 218, 255}}};
   use_program({screen_shader(), {GL_FRAGMENT_SHADER, R"(#version 450
      #extension GL_KHR_blend_equation_advanced : require
      layout(blend_support_all_equations) out;
      out vec4 color;
      void main() { color = vec4(0.8, 0.6, 0.2, 1); })"}});
   glEnable(GL_BLEND);
   glClearColor(0.2F, 0.4F, 0.6F, 1);
   for (const auto &[equation, blended] : cases) {
      glClear(GL_COLOR_BUFFER_BIT);
      glBlendEquation(equation);
      EXPECT_EQ(drawn(), blended) << equation;
   }
   use_program({screen_shader(), fragment("void main() { color = vec4(1); }")});
   EXPECT_GL_ERROR(draw_screen(), GL_INVALID_OPERATION);
}

TEST(gl_programs, float_atomics_compare_as_numbers)
{
   const gl_session session;
   use_program({{GL_COMPUTE_SHADER, R"(#version 450
      #extension GL_INTEL_shader_atomic_float_minmax : require
      layout(local_size_x = 1) in;
      buffer Data { float zero, nan, other; };
      void main() {
         atomicCompSwap(zero, 0.0, 1.0);
         atomicCompSwap(nan, nan, 2.0);
         atomicCompSwap(other, 4.0, 5.0);
      })"}});
   const GLuint buffer = create_buffer(GL_SHADER_STORAGE_BUFFER, std::vector{-0.0F, NAN, 3.0F});
   glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
   glDispatchCompute(1, 1, 1);
   const std::vector<float> after = read_buffer<float>(buffer, 3);
   EXPECT_TRUE(after[0] == 1 && std::isnan(after[1]) && after[2] == 3);
}

// The compatibility subset

rgba rectangle_drawn()
{
   glRectf(-1, -1, 1, 1);
   return pixel_at(8, 8);
}

TEST(gl_compatibility, matrices_and_clip_planes_place_a_rectangle)
{
   const gl_session session(profile::compatibility);
   glMatrixMode(GL_PROJECTION);
   glOrtho(0, 16, 0, 16, -1, 1);
   glMatrixMode(GL_MODELVIEW);
   glPushMatrix();
   glTranslatef(16, 0, 0);
   glRotatef(90, 0, 0, 1);
   const double below_twelve[] = {-1, 0, 0, 12};
   glClipPlane(GL_CLIP_PLANE1, below_twelve);
   glEnable(GL_CLIP_PLANE1);
   glColor3ub(0, 255, 0);
   glRecti(0, 0, 16, 4);
   glPopMatrix();
   EXPECT_EQ(pixel_at(13, 11), green);
   EXPECT_EQ(pixel_at(13, 12), black);
   EXPECT_EQ(pixel_at(11, 11), black);
   EXPECT_GL_ERROR(glPopMatrix(), GL_STACK_UNDERFLOW);
}

TEST(gl_compatibility, lights_meet_materials_on_both_faces)
{
   const gl_session session(profile::compatibility);
   const float nothing[] = {0, 0, 0, 1};
   const float back[] = {0, 0, 1, 1};
   glEnable(GL_LIGHTING);
   glEnable(GL_LIGHT0);
   glNormal3f(0, 0.8F, 0.6F);
   EXPECT_EQ(rectangle_drawn(), (rgba{133, 133, 133, 255}));

   glLightModelfv(GL_LIGHT_MODEL_AMBIENT, nothing);
   glEnable(GL_COLOR_MATERIAL);
   glColor3f(1, 0, 0);
   EXPECT_EQ(rectangle_drawn(), (rgba{153, 0, 0, 255}));
   glDisable(GL_COLOR_MATERIAL);
   glColor3f(0, 1, 0);
   EXPECT_EQ(rectangle_drawn(), (rgba{153, 0, 0, 255}));

   glLightModeli(GL_LIGHT_MODEL_TWO_SIDE, GL_TRUE);
   glMaterialfv(GL_BACK, GL_EMISSION, back);
   glFrontFace(GL_CW);
   EXPECT_EQ(rectangle_drawn(), blue);
   EXPECT_GL_ERROR(glLightf(GL_LIGHT0, GL_SPOT_CUTOFF, 100), GL_INVALID_VALUE);
}

TEST(gl_compatibility, fragments_are_textured_fogged_and_tested)
{
   const gl_session session(profile::compatibility);
   const rgba texel{51, 102, 0, 102};
   glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, texel.data());
   glEnable(GL_TEXTURE_2D);
   EXPECT_EQ(rectangle_drawn(), texel);
   glTexEnvi(GL_TEXTURE_ENV, GL_TEXTURE_ENV_MODE, GL_COMBINE);
   glTexEnvi(GL_TEXTURE_ENV, GL_OPERAND0_RGB, GL_ONE_MINUS_SRC_COLOR);
   glTexEnvi(GL_TEXTURE_ENV, GL_ALPHA_SCALE, 2);
   EXPECT_EQ(rectangle_drawn(), (rgba{204, 153, 255, 204}));

   glEnable(GL_FOG);
   glFogi(GL_FOG_MODE, GL_LINEAR);
   glFogf(GL_FOG_END, 1.5F);
   glTranslatef(0, 0, -0.5F);
   EXPECT_EQ(rectangle_drawn(), (rgba{136, 102, 170, 204}));

   glClear(GL_COLOR_BUFFER_BIT);
   glEnable(GL_ALPHA_TEST);
   glAlphaFunc(GL_GREATER, 0.9F);
   EXPECT_EQ(rectangle_drawn(), black);
}

TEST(gl_compatibility, client_arrays_feed_a_fragment_shader)
{
   const gl_session session(profile::compatibility);
   use_program({{GL_FRAGMENT_SHADER, "void main() { gl_FragColor = gl_Color; }"}});
   const short corners[] = {-1, -1, 1, -1, 1, 1, -1, 1};
   const rgba colors[] = {red, red, red, green};
   glVertexPointer(2, GL_SHORT, 0, corners);
   glColorPointer(4, GL_UNSIGNED_BYTE, 0, colors);
   glEnableClientState(GL_VERTEX_ARRAY);
   glEnableClientState(GL_COLOR_ARRAY);
   glShadeModel(GL_FLAT);
   glDrawArrays(GL_QUADS, 0, 4);
   EXPECT_EQ(pixel_at(14, 1), green);
   EXPECT_GL_ERROR(glEnd(), GL_INVALID_OPERATION);
}

TEST(gl_compatibility, a_sprite_starts_at_its_top)
{
   const gl_session session(profile::compatibility);
   use_program({{GL_FRAGMENT_SHADER, "void main() { gl_FragColor = step(0.5, gl_TexCoord[0]); }"}});
   glEnable(GL_POINT_SPRITE);
   glTexEnvi(GL_POINT_SPRITE, GL_COORD_REPLACE, GL_TRUE);
   glPointSize(16);
   glBegin(GL_POINTS);
   glVertex2f(0, 0);
   glEnd();
   EXPECT_EQ(pixel_at(1, 1), green);
   EXPECT_EQ(pixel_at(14, 14), red);
}

} // namespace
} // namespace tepui::test
