#include "support/files.h"
#include "util/limits.h"

#include <tepui/tepui.h>

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <vulkan/vulkan_core.h>

#include <pthread.h>

#include <cfenv>
#include <cstring>
#include <thread>

namespace tepui {
namespace {

constexpr char vertex[] = R"(#version 450
layout(location = 0) in vec4 position;
layout(location = 0) out vec4 shade;
void main() { shade = position * 0.5; gl_Position = position; })";

constexpr char fragment[] = R"(#version 450
layout(constant_id = 4) const float gain = 1.0;
layout(binding = 1) uniform sampler2D picture;
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 color;
void main() { color = texture(picture, shade.xy) * gain; })";

tepui_input input_of(const char *name, std::string_view text)
{
   return {sizeof(tepui_input), name, text.data(), text.size()};
}

tepui_options options_for(uint32_t outputs, const char *target = nullptr)
{
   return {sizeof(tepui_options), target, outputs};
}

class compiled {
public:
   compiled(const void *options, const void *inputs, size_t count)
      : result(tepui_compile(static_cast<const tepui_options *>(options),
                             static_cast<const tepui_input *>(inputs), count),
               tepui_result_destroy)
   {
   }
   compiled(const tepui_options &options, const tepui_input &input) : compiled(&options, &input, 1)
   {
   }

   const tepui_result *get() const { return result.get(); }
   tepui_status status() const { return tepui_result_status(get()); }
   std::string log() const { return tepui_result_log(get()); }

   std::string output(tepui_output kind, size_t shader = 0) const
   {
      size_t size = 0;
      const auto *data = static_cast<const char *>(tepui_result_output(get(), shader, kind, &size));
      if (!data) {
         ADD_FAILURE() << "no output " << kind << ": " << log();
         return {};
      }
      EXPECT_EQ(data[size], '\0');
      EXPECT_EQ(reinterpret_cast<uintptr_t>(data) % 4, 0U);
      return {data, size};
   }

   testing::AssertionResult fails(tepui_status expected, std::string_view message) const
   {
      if (status() == expected && log().find(message) != std::string::npos &&
          !tepui_result_shader(get(), 0))
         return testing::AssertionSuccess();
      return testing::AssertionFailure() << "status " << status() << ": " << log().substr(0, 400);
   }

private:
   std::unique_ptr<tepui_result, decltype(&tepui_result_destroy)> result;
};

TEST(c_api, gives_only_the_outputs_asked_for)
{
   const compiled made(options_for(TEPUI_OUTPUT_ASSEMBLY | TEPUI_OUTPUT_PREPROCESSED |
                                   TEPUI_OUTPUT_IR | TEPUI_OUTPUT_REFLECTION),
                       input_of("a.frag", fragment));
   EXPECT_NE(made.output(TEPUI_OUTPUT_ASSEMBLY).find("OpEntryPoint Fragment"), std::string::npos);
   for (const auto kind : {TEPUI_OUTPUT_PREPROCESSED, TEPUI_OUTPUT_IR, TEPUI_OUTPUT_REFLECTION})
      EXPECT_NE(made.output(kind).find("picture"), std::string::npos) << kind;

   size_t size = 1;
   EXPECT_EQ(tepui_result_output(made.get(), 0, TEPUI_OUTPUT_SPIRV, &size), nullptr);
   EXPECT_EQ(size, 0U);
   EXPECT_EQ(tepui_result_output(made.get(), 1, TEPUI_OUTPUT_IR, nullptr), nullptr);
   EXPECT_EQ(tepui_result_statistic(made.get(), 0, 0), nullptr);
   EXPECT_EQ(tepui_result_phase(made.get(), 0), nullptr);
}

TEST(c_api, lists_shaders_in_the_order_of_the_inputs)
{
   const tepui_input inputs[] = {
      input_of("main.frag", "#version 450\nvoid helper(); void main() { helper(); }"),
      input_of("helper.frag", "#version 450\nvoid helper() {}"), input_of("a.vert", vertex)};
   tepui_options options = options_for(TEPUI_OUTPUT_SPIRV);
   EXPECT_TRUE(compiled(&options, inputs, 3).fails(TEPUI_ERROR_USAGE, "TEPUI_FLAG_LINK"));

   options.flags = TEPUI_FLAG_LINK;
   const compiled made(&options, inputs, 3);
   ASSERT_EQ(made.status(), TEPUI_SUCCESS) << made.log();
   EXPECT_EQ(tepui_result_shader(made.get(), 0)->stage, TEPUI_STAGE_FRAGMENT);
   EXPECT_EQ(tepui_result_shader(made.get(), 1)->stage, TEPUI_STAGE_VERTEX);
   EXPECT_EQ(tepui_result_shader(made.get(), 1)->input, 2U);
   EXPECT_STREQ(tepui_result_shader(made.get(), 1)->entry_point, "main");
   EXPECT_EQ(tepui_result_shader(made.get(), 2), nullptr);
}

TEST(c_api, reads_spirv_at_any_alignment)
{
   const tepui_options options = options_for(TEPUI_OUTPUT_SPIRV);
   const std::string shifted =
      " " + compiled(options, input_of("a.vert", vertex)).output(TEPUI_OUTPUT_SPIRV);
   const compiled made(options, input_of(nullptr, std::string_view(shifted).substr(1)));
   ASSERT_EQ(made.status(), TEPUI_SUCCESS) << made.log();
   EXPECT_EQ(tepui_result_shader(made.get(), 0)->stage, TEPUI_STAGE_VERTEX);
}

TEST(c_api, reports_each_error_with_its_place_and_prints_nothing)
{
   testing::internal::CaptureStderr();
   const compiled made(options_for(TEPUI_OUTPUT_SPIRV),
                       input_of("bad.frag", "#version 450\nvoid main() {\n first;\n  second;\n}"));
   EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
   EXPECT_TRUE(made.fails(TEPUI_ERROR_INPUT, "bad.frag:3:2: error: "));

   const tepui_diagnostic *second = tepui_result_diagnostic(made.get(), 1);
   ASSERT_NE(second, nullptr);
   EXPECT_EQ(fmt::format("{} {} {}", second->file, second->line, second->column), "bad.frag 4 3");
   EXPECT_EQ(second->severity, TEPUI_SEVERITY_ERROR);
   EXPECT_NE(std::strstr(second->message, "second"), nullptr);
   EXPECT_EQ(tepui_result_diagnostic(made.get(), 2), nullptr);
}

TEST(c_api, takes_null_as_a_result_that_ran_out_of_memory)
{
   EXPECT_EQ(tepui_result_status(nullptr), TEPUI_ERROR_OUT_OF_MEMORY);
   EXPECT_STREQ(tepui_result_log(nullptr), "error: out of memory\n");
   EXPECT_EQ(tepui_result_output(nullptr, 0, TEPUI_OUTPUT_SPIRV, nullptr), nullptr);
   EXPECT_EQ(tepui_result_dependency(nullptr, 0), nullptr);
   tepui_result_destroy(nullptr);
}

TEST(c_api, refuses_wrong_calls)
{
   const tepui_input input = input_of("a.frag", fragment);
   EXPECT_EQ(compiled(nullptr, &input, 1).status(), TEPUI_SUCCESS);
   EXPECT_TRUE(compiled(nullptr, nullptr, 0).fails(TEPUI_ERROR_USAGE, "no input"));
   EXPECT_TRUE(compiled(nullptr, nullptr, 1).fails(TEPUI_ERROR_USAGE, "inputs is NULL"));

   const std::pair<tepui_options, const char *> cases[] = {
      {{}, "struct_size is 0"},
      {{.struct_size = sizeof(tepui_options), .outputs = 1U << 30}, "outputs"},
      {{.struct_size = sizeof(tepui_options), .outputs = TEPUI_OUTPUT_ELF}, "need a GPU"},
      {{.struct_size = sizeof(tepui_options), .flags = 1U << 30}, "flags"},
      {{.struct_size = sizeof(tepui_options), .environment = 99}, "environment"},
      {{.struct_size = sizeof(tepui_options), .spirv_version = 13}, "version of SPIR-V"},
      {{.struct_size = sizeof(tepui_options), .glsl_version = 65986}, "version of GLSL"},
      {{.struct_size = sizeof(tepui_options), .macro_count = 2}, "macros is NULL"},
   };
   for (const auto &[options, message] : cases)
      EXPECT_TRUE(compiled(options, input).fails(TEPUI_ERROR_USAGE, message)) << message;
}

TEST(c_api, takes_structs_from_older_headers)
{
   const std::string expected =
      compiled(options_for(TEPUI_OUTPUT_SPIRV), input_of("a.frag", fragment))
         .output(TEPUI_OUTPUT_SPIRV);

   tepui_options options = options_for(TEPUI_OUTPUT_SPIRV);
   options.struct_size = offsetof(tepui_options, optimization);
   std::memset(reinterpret_cast<char *>(&options) + options.struct_size, 0xff,
               sizeof options - options.struct_size);
   options.flags = TEPUI_FLAG_LINK;
   const struct old_input {
      size_t struct_size;
      const char *name;
      const void *data;
      size_t size;
   } inputs[] = {{sizeof(old_input), "a.vert", vertex, std::strlen(vertex)},
                 {sizeof(old_input), "a.frag", fragment, std::strlen(fragment)}};
   EXPECT_EQ(compiled(&options, inputs, 2).output(TEPUI_OUTPUT_SPIRV, 1), expected);
}

TEST(c_api, takes_structs_from_newer_headers_unless_a_new_field_is_set)
{
   struct {
      tepui_options known = options_for(TEPUI_OUTPUT_SPIRV);
      uint64_t added[2] = {};
   } options;
   options.known.struct_size = sizeof options;
   const tepui_input input = input_of("a.frag", fragment);
   EXPECT_EQ(compiled(&options, &input, 1).status(), TEPUI_SUCCESS);
   options.added[1] = 1;
   EXPECT_TRUE(compiled(&options, &input, 1).fails(TEPUI_ERROR_USAGE, "newer than this library"));
}

TEST(c_api, asks_the_callback_for_includes)
{
   std::string requests;
   tepui_options options = options_for(TEPUI_OUTPUT_PREPROCESSED);
   options.include_user_data = &requests;
   options.include_callback = [](void *log, const tepui_include_request *request,
                                 tepui_include_reply *reply) {
      *static_cast<std::string *>(log) +=
         fmt::format("{}<{},{} ", request->name, request->includer, request->has_angle_brackets);
      const std::string_view text = "#include <inner>\n";
      *reply = {reply->struct_size, "pack/outer", text.data(), text.size()};
      return int(request->name == std::string_view("outer"));
   };
   const compiled made(options, input_of("main", "#include \"outer\"\n"));
   EXPECT_TRUE(made.fails(TEPUI_ERROR_INPUT, "pack/outer:1:"));
   EXPECT_EQ(requests, "outer<main,0 inner<pack/outer,1 ");
   EXPECT_STREQ(tepui_result_dependency(made.get(), 0), "pack/outer");
   EXPECT_EQ(tepui_result_dependency(made.get(), 1), nullptr);
}

TEST(c_api, opens_no_file_unless_allowed)
{
   const std::string text =
      fmt::format("#include \"{}\"\n", test::source_path("examples/lit.frag"));
   tepui_options options = options_for(TEPUI_OUTPUT_PREPROCESSED);
   const compiled refused(options, input_of("a.frag", text));
   EXPECT_TRUE(refused.fails(TEPUI_ERROR_INPUT, "TEPUI_FLAG_INCLUDE_FILES"));
   EXPECT_EQ(tepui_result_dependency(refused.get(), 0), nullptr);

   options.flags = TEPUI_FLAG_INCLUDE_FILES;
   EXPECT_NE(tepui_result_dependency(compiled(options, input_of("a.frag", text)).get(), 0),
             nullptr);
}

TEST(c_api, ignores_and_keeps_the_callers_rounding_mode)
{
   const tepui_input input = input_of("a.comp", R"(#version 450
      layout(binding = 0) buffer B { float x; double y; };
      void main() { x = 1.0 / 3.0 + 0.1; y = 1.0lf / 3.0lf + 0.1lf; })");
   const tepui_options options = options_for(TEPUI_OUTPUT_SPIRV);
   const std::string expected = compiled(options, input).output(TEPUI_OUTPUT_SPIRV);
   for (const int mode : {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST}) {
      std::fesetround(mode);
      EXPECT_EQ(compiled(options, input).output(TEPUI_OUTPUT_SPIRV), expected);
      EXPECT_EQ(std::fegetround(), mode);
   }
}

std::string pipeline_assembly(const tepui_pipeline_state *state)
{
   const tepui_input inputs[] = {input_of("a.vert", vertex), input_of("a.frag", fragment)};
   tepui_options options = options_for(TEPUI_OUTPUT_ASSEMBLY, "gfx1030");
   options.flags = TEPUI_FLAG_LINK;
   options.optimization = TEPUI_OPTIMIZE_SPEED;
   options.pipeline_state = state;
   const compiled made(&options, inputs, 2);
   return made.output(TEPUI_OUTPUT_ASSEMBLY, 0) + made.output(TEPUI_OUTPUT_ASSEMBLY, 1);
}

TEST(c_api, derives_the_pipeline_state_and_obeys_each_part_that_is_given)
{
   tepui_descriptor_binding descriptors[] = {{0, 1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1},
                                             {0, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 8}};
   tepui_vertex_binding binding{0, 16, VK_VERTEX_INPUT_RATE_VERTEX};
   tepui_vertex_attribute attribute{0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0};
   uint32_t color = VK_FORMAT_R32G32B32A32_SFLOAT;
   const tepui_specialization gain{4, TEPUI_VALUE_BITS, {.bits = 0x40490fdb}};
   tepui_pipeline_state state{sizeof state, 0, 0,      descriptors, 1,     &binding, 1,
                              &attribute,   1, &color, 1,           &gain, 0};
   std::string assembly = pipeline_assembly(&state);
   EXPECT_EQ(assembly, pipeline_assembly(nullptr));

   const auto code_changes = [&] {
      const std::string before = std::exchange(assembly, pipeline_assembly(&state));
      return before != assembly;
   };
   state.descriptor_binding_count = 2;
   EXPECT_TRUE(code_changes());
   attribute.format = VK_FORMAT_R8G8B8A8_UNORM;
   EXPECT_TRUE(code_changes());
   attribute.offset = 4;
   EXPECT_TRUE(code_changes());
   binding.input_rate = VK_VERTEX_INPUT_RATE_INSTANCE;
   EXPECT_TRUE(code_changes());
   color = VK_FORMAT_R8G8B8A8_UNORM;
   EXPECT_TRUE(code_changes());
   state.specialization_count = 1;
   EXPECT_TRUE(code_changes());
   EXPECT_NE(assembly.find("0x40490fdb"), std::string::npos);
}

TEST(c_api, refuses_pipeline_state_that_does_not_fit_the_shader)
{
   const tepui_descriptor_binding other{0, 2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1};
   const tepui_pipeline_state state{sizeof state, 0, 0, &other, 1};
   tepui_options options = options_for(TEPUI_OUTPUT_ELF, "gfx1030");
   options.pipeline_state = &state;
   EXPECT_TRUE(compiled(options, input_of("a.frag", fragment)).fails(TEPUI_ERROR_INPUT, "binding"));
}

TEST(c_api, gives_the_same_bytes_on_many_threads)
{
   const auto work = [] {
      return pipeline_assembly(nullptr) +
             compiled(options_for(TEPUI_OUTPUT_SPIRV), input_of("a.frag", fragment))
                .output(TEPUI_OUTPUT_SPIRV);
   };
   std::vector<std::string> outputs(6);
   {
      std::vector<std::jthread> threads;
      for (std::string &output : outputs)
         threads.emplace_back([&] { output = work() + work() + work(); });
   }
   const std::string once = work();
   for (const std::string &output : outputs)
      EXPECT_EQ(output, once + once + once);
}

std::string repeat(std::string_view text, uint32_t count)
{
   std::string out;
   for (uint32_t i = 0; i < count; i++)
      out += fmt::format(fmt::runtime(text), fmt::arg("i", i), fmt::arg("next", i + 1));
   return out;
}

/// The source is `before`, `open` repeated, `middle`, `close` repeated, and `after`.
struct deep_shape {
   const char *name;
   const char *before, *open, *middle, *close, *after;
   /// The repeats that must compile, and those that must be refused, or 0.
   uint32_t fitting, too_many;

   std::string source(uint32_t count) const
   {
      return "#version 450\nlayout(binding = 0) buffer B { float x; int k; int a[]; };\n" +
             (before + repeat(open, count)) + fmt::format(fmt::runtime(middle), count) +
             repeat(close, count) + after;
   }
};

/// The function and its statement take a few levels.
constexpr uint32_t nested = limits::nesting - 4;
constexpr uint32_t long_run = 3000;
constexpr uint32_t endless = 100000;

constexpr deep_shape deep_shapes[] = {
   {"blocks", "void main() {", "{{", "x = 1;", "}}", "}", nested, endless},
   {"ifs", "void main() {", "if (k > {i}) ", "x = 1;", "", "}", nested, endless},
   {"loops", "void main() {", "while (k-- > {i}) ", "x++;", "", "}", nested / 4, endless},
   {"switches", "void main() {", "switch (k) {{ case {i}: ", "x++;", "}}", "}", nested / 2,
    endless},
   {"brackets", "void main() { x = ", "(x + ", "x", ")", "; }", nested, endless},
   {"indices", "void main() { k = ", "a[", "k", "]", "; }", nested, endless},
   {"arguments", "void main() { x = ", "sin(", "x", ")", "; }", nested, endless},
   {"negations", "void main() { x = ", "- ", "x", "", "; }", nested, endless},
   {"assignments", "void main() { ", "x += ", "1", "", "; }", nested, endless},
   {"conditionals", "void main() { x = ", "k == {i} ? x : ", "1", "", "; }", 600},
   {"array_types", "void main() { float v", "[1]", ";", "", "}", nested, endless},
   {"structure_types", "struct S0 { float v; };", "struct S{next} {{ S{i} v; }};",
    "shared S{0} p, q; void main() {{ p = q; }}", "", "", nested, endless},
   {"macro_arguments", "#define F(v) v\nvoid main() { x = ", "F(", "1", ")", "; }", 50, endless},
   {"sums", "void main() { x = ", "x * {i}.5 + ", "x", "", "; }", long_run},
   {"conjunctions", "void main() { if (", "k++ != {i} && ", "true", "", ") x++; }", 600},
   {"swizzles", "void main() { x = vec2(x)", ".yx", ".x", "", "; }", long_run},
   {"else_ifs", "void main() {", "if (k == {i}) x += {i}.5; else ", "x = 1;", "", "}", 600},
   {"calls", "void f0() { x++; }", "void f{next}() {{ f{i}(); }}", "void main() {{ f{0}(); }}", "",
    "", long_run},
   {"nested_calls", "void f0() { x++; }", "void f{next}() {{ if (k > {i}) f{i}(); }}",
    "void main() {{ f{0}(); }}", "", "", 200},
};

class small_stack : public testing::TestWithParam<deep_shape> {
protected:
   static void run(std::function<void()> body)
   {
      pthread_attr_t attributes;
      pthread_attr_init(&attributes);
      pthread_attr_setstacksize(&attributes, 1 << 20);
      const auto start = [](void *function) -> void * {
         (*static_cast<std::function<void()> *>(function))();
         return nullptr;
      };
      pthread_t thread;
      ASSERT_EQ(pthread_create(&thread, &attributes, start, &body), 0);
      pthread_join(thread, nullptr);
      pthread_attr_destroy(&attributes);
   }
};

TEST_P(small_stack, compiles_within_the_limits_and_refuses_past_them)
{
   run([] {
      const std::string source = GetParam().source(GetParam().fitting);
      tepui_options options = options_for(TEPUI_OUTPUT_SPIRV | TEPUI_OUTPUT_IR);
      const std::string module =
         compiled(options, input_of("deep.comp", source)).output(TEPUI_OUTPUT_SPIRV);
      options.optimization = TEPUI_OPTIMIZE_SPEED;
      EXPECT_NE(compiled(options, input_of("deep.spv", module)).output(TEPUI_OUTPUT_SPIRV), "");

      options.target = "gfx1030";
      options.outputs = TEPUI_OUTPUT_CODE;
      EXPECT_NE(compiled(options, input_of("deep.comp", source)).output(TEPUI_OUTPUT_CODE), "");
   });
   if (GetParam().too_many == 0)
      return;
   run([] {
      const std::string source = GetParam().source(GetParam().too_many);
      const compiled made(options_for(TEPUI_OUTPUT_SPIRV), input_of("deep.comp", source));
      EXPECT_TRUE(made.fails(TEPUI_ERROR_INPUT, ""));
      EXPECT_EQ(tepui_result_diagnostic(made.get(), 1), nullptr) << made.log().substr(0, 1000);
   });
}

INSTANTIATE_TEST_SUITE_P(c_api, small_stack, testing::ValuesIn(deep_shapes),
                         [](const auto &shape) { return shape.param.name; });

TEST(c_api, refuses_to_take_a_huge_structure_apart)
{
   const auto shader = [](std::string_view statement) {
      std::string text = "#version 450\nstruct S0 { float v; };\n";
      for (int i = 0; i < 19; i++)
         text += fmt::format("struct S{} {{ S{} a, b; }};\n", i + 1, i);
      return fmt::format(
         "{}layout(binding = 0) buffer B {{ S19 s, t; bool same; }};\nvoid main() {{ {} }}", text,
         statement);
   };
   tepui_options options = options_for(TEPUI_OUTPUT_CODE);
   options.target = "gfx1030";
   EXPECT_TRUE(compiled(options, input_of("a.comp", shader("s = t;")))
                  .fails(TEPUI_ERROR_INPUT, "member by member"));
   EXPECT_TRUE(compiled(options, input_of("a.comp", shader("same = s == t;")))
                  .fails(TEPUI_ERROR_INPUT, "MB of memory"));
}

TEST(c_api, refuses_a_file_past_the_size_limit)
{
   const std::string text(limits::source_bytes + 1, ' ');
   EXPECT_TRUE(
      compiled(options_for(0), input_of("a.frag", text)).fails(TEPUI_ERROR_INPUT, "limit"));
}

TEST(c_api, refuses_a_name_past_the_token_limit)
{
   const auto shader = [](size_t length) {
      return "#version 450\nvoid main() { int " + std::string(length, 'x') + " = 1; }";
   };
   const tepui_options options = options_for(TEPUI_OUTPUT_SPIRV);
   EXPECT_EQ(compiled(options, input_of("a.frag", shader(limits::token_bytes))).log(), "");
   EXPECT_TRUE(compiled(options, input_of("a.frag", shader(limits::token_bytes + 1)))
                  .fails(TEPUI_ERROR_INPUT, "limit"));
}

} // namespace
} // namespace tepui
