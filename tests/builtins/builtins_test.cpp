#include "compiler/api/compile.h"
#include "compiler/glsl/builtins/functions.h"
#include "compiler/glsl/builtins/variables.h"
#include "compiler/ir/interpreter.h"
#include "support/compilation.h"
#include "support/files.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <spirv-tools/libspirv.hpp>

#include <bit>
#include <map>

namespace tepui::test {
namespace {

// Values

constexpr std::string_view values_prologue = R"(
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_AMD_shader_trinary_minmax : require
layout(binding = 0) buffer Results { uint checks; uint failures; uint lines[30]; };
layout(binding = 1) uniform sampler2D image;
layout(local_size_x = 1) in;
shared int cell;
shared uvec2 cells;
void check(bool holds, uint line) { checks++; if (!holds && failures < 30) lines[failures++] = line; }
#define EXACT(call, value) { STORAGE bool holds = call == value; check(holds, __LINE__); }
#define CLOSE(call, value) EXACT(dot(call - value, call - value) < 1e-9, true)
#define AFTER(statements, condition) { statements; check(condition, __LINE__); }
void main() {
bool is_running = checks == 0;
#line 1
)";

constexpr std::string_view constant_arguments = "#define V(x) x\n#define STORAGE const\n";
constexpr std::string_view unknown_arguments =
   "#define V(x) (is_running ? x : x)\n#define STORAGE\n";

ir_shader values_shader(compilation &compiler, std::string_view arguments)
{
   return compiler.glsl(shader_stage::compute,
                        fmt::format("#version 460\n{}{}{}}}\n", arguments, values_prologue,
                                    read_file(source_path("tests/builtins/values.glsl"))));
}

void expect_values(const ir_shader &shader)
{
   std::array<uint32_t, 32> results = {};
   std::array<uint32_t, 4> texels[4] = {};
   for (unsigned i = 0; i < 4; i++)
      texels[i][0] = std::bit_cast<uint32_t>(float(i));
   try {
      interpret_compute(shader, {.buffers = {{0, 0, std::as_writable_bytes(std::span(results))}},
                                 .images = {{0, 1, {2, 2, 1}, texels}}});
   } catch (const interpreter_error &error) {
      FAIL() << error.message;
   }
   EXPECT_GT(results[0], 120U);
   for (uint32_t i = 0; i < results[1]; i++)
      ADD_FAILURE() << "values.glsl:" << results[2 + i] << " does not hold";
}

TEST(builtin_values, are_folded)
{
   compilation compiler;
   expect_values(values_shader(compiler, constant_arguments));
}

TEST(builtin_values, are_computed)
{
   compilation compiler;
   expect_values(values_shader(compiler, unknown_arguments));
}

TEST(builtin_values, are_computed_by_their_lowerings)
{
   compilation compiler;
   ir_shader shader = values_shader(compiler, unknown_arguments);
   compiler.lower(shader, false, expanding_everything());
   expect_values(shader);
}

// Every overload and variable

struct builtin_dialect {
   const char *name;
   shader_stage stage;
   std::string_view version;
   glsl::target_environment target;
   /// What the stage and its functions need.
   std::string_view declarations;
   /// Only the functions whose names contain this, to leave out what other stages cover.
   std::string_view part_of_name;
};

/// Writes a shader that uses all that a dialect has, with every extension on.
class exhaustive_shader final : glsl::builtin_scope {
public:
   explicit exhaustive_shader(const builtin_dialect &chosen) : shader(chosen.stage)
   {
      globals = fmt::format("#version {}\n", chosen.version);
      const glsl::preprocessor_options options{.target = chosen.target, .stage = chosen.stage};
      dialect = glsl::preprocessor("test", globals, options, compiler.log).dialect();
      for (unsigned i = 1; i < unsigned(glsl::extension::count); i++) {
         const auto which = glsl::extension(i);
         if (dialect.offers(which)) {
            dialect.set_behavior(which, glsl::extension_behavior::enable);
            globals += fmt::format("#extension {} : enable\n", name_of(which));
         }
      }
      globals += dialect.es ? "precision highp float;\n" : "";
      globals += chosen.declarations;

      for (const std::string_view name : glsl::builtin_variables(shader, dialect).names())
         use_variable(name);
      ir_builder builder(shader);
      const glsl::builtin_functions functions(builder, dialect, *this);
      for (const std::string_view name : functions.names()) {
         if (name.find(chosen.part_of_name) == name.npos)
            continue;
         for (const auto &signature : functions.all_signatures(glsl::find_builtin_function(name)))
            add_call(name, signature);
      }
   }

   std::string text() const { return fmt::format("{}\nvoid main() {{\n{}}}\n", globals, body); }

   size_t call_count = 0;

private:
   ir_expression *read_builtin(std::string_view, source_location) override { return nullptr; }

   void use_variable(std::string_view name)
   {
      const glsl::builtin_declaration found = *glsl::builtin_variables(shader, dialect).find(name);
      if (found.type->is_scalar_or_vector() && found.view == glsl::builtin_view::itself)
         body += fmt::format("{} = {};\n", object("", found.type), name);
   }

   /// A global of this storage and type, declared at its first use.
   std::string object(std::string_view storage, const ir_type *type)
   {
      const std::string declaration = fmt::format(
         "{} {} {}", storage, dialect.es && !type->is_boolean() ? "highp" : "", type_name(type));
      const auto [found, is_new] = objects.emplace(declaration, fmt::format("v{}", objects.size()));
      if (is_new)
         globals += fmt::format("{} {};\n", declaration, found->second);
      return found->second;
   }

   std::string opaque_object(const ir_type *type)
   {
      if (type->base == base_type::ray_query)
         return object("", type);
      if (type->base == base_type::atomic_counter)
         return object("layout(binding = 0) uniform", type);
      if (type->base != base_type::image)
         return object("uniform", type);
      if (type->shape.dimension == image_dimension::subpass)
         return object("layout(input_attachment_index = 0) uniform", type);
      const base_type texel = type->shape.texel;
      return object(fmt::format("layout(r32{}) uniform", is_float(texel)    ? "f"
                                                         : is_signed(texel) ? "i"
                                                                            : "ui"),
                    type);
   }

   /// Integers are constants, since many must be: 1, or 0 for the semantics of an atomic.
   std::string argument(std::string_view name, const glsl::builtin_signature &signature,
                        unsigned index)
   {
      const ir_type *type = signature.parameter_types[index];
      switch (signature.passing[index]) {
      case glsl::parameter_passing::out: return object("", type);
      case glsl::parameter_passing::interpolant: return object("in", type);
      case glsl::parameter_passing::memory: return "memory." + type_name(type) + "_cell";
      default: break;
      }
      if (type->is_opaque())
         return opaque_object(type);
      if (type->is_array())
         return "ivec2[4](ivec2(0), ivec2(1), ivec2(2), ivec2(3))";
      if (type->is_float() || (index == 0 && name.find("Stream") == name.npos))
         return object("", type);
      const unsigned semantics_count = name.ends_with("CompSwap") ? 4 : 2;
      const bool is_semantics =
         name.find("tomic") != name.npos && index + semantics_count >= signature.parameter_count;
      return fmt::format("{}({})", type_name(type), int(!is_semantics));
   }

   void add_call(std::string_view name, const glsl::builtin_signature &signature)
   {
      std::vector<std::string> arguments;
      for (unsigned i = 0; i < signature.parameter_count; i++) {
         const ir_type *type = signature.parameter_types[i];
         if (type->is_opaque() && !has_type(*type))
            return;
         arguments.push_back(argument(name, signature, i));
      }
      if (name.ends_with("Barrier") && !arguments.empty()) {
         std::ranges::fill(arguments, "gl_ScopeSubgroup");
         arguments.end()[-2] = "gl_StorageSemanticsBuffer";
         arguments.end()[-1] = "gl_SemanticsAcquireRelease";
      }
      if (!signature.return_type->is_void())
         body += object("", signature.return_type) + " = ";
      body += fmt::format("{}({});\n", name, fmt::join(arguments, ", "));
      call_count++;
   }

   /// Which types exist is the parser's knowledge, and a listing of overloads has only most of it.
   bool has_type(const ir_type &type) const
   {
      const image_shape &shape = type.shape;
      if (dialect.es && type.base == base_type::image && shape.is_multisampled)
         return false;
      return !dialect.is_vulkan() || shape.dimension != image_dimension::rectangle;
   }

   compilation compiler;
   ir_shader shader;
   glsl::language dialect{compiler.log};
   std::map<std::string, std::string> objects;
   std::string globals;
   std::string body;
};

class every_builtin : public testing::TestWithParam<builtin_dialect> {};

/// For OpenGL it is not linked, since it has more samplers than a program may.
TEST_P(every_builtin, compiles)
{
   const builtin_dialect &dialect = GetParam();
   const exhaustive_shader shader(dialect);
   EXPECT_GT(shader.call_count, 0U);

   const bool is_vulkan = dialect.target == glsl::target_environment::vulkan;
   const bool is_spirv = dialect.target != glsl::target_environment::opengl;
   compile_options options;
   options.environment = is_vulkan  ? TEPUI_ENVIRONMENT_VULKAN_1_2
                         : is_spirv ? TEPUI_ENVIRONMENT_OPENGL_SPIRV
                                    : TEPUI_ENVIRONMENT_OPENGL;
   options.outputs = is_spirv ? TEPUI_OUTPUT_SPIRV : 0;
   options.flags = TEPUI_FLAG_AUTO_BINDINGS | TEPUI_FLAG_AUTO_LOCATIONS | TEPUI_FLAG_NO_WARNINGS;
   const std::string text = shader.text();
   const compile_input input{"test", text, dialect.stage};
   const compile_result result = compile(options, {&input, 1});
   ASSERT_EQ(result.status, TEPUI_SUCCESS) << result.log;
   if (!is_spirv)
      return;
   spvtools::SpirvTools tools(is_vulkan ? SPV_ENV_VULKAN_1_2 : SPV_ENV_OPENGL_4_5);
   tools.SetMessageConsumer(
      [](auto, auto, auto &, const char *message) { ADD_FAILURE() << message; });
   EXPECT_TRUE(tools.Validate(result.shaders[0].spirv));
}

constexpr std::string_view atomic_cells = R"(
layout(binding = 0) buffer Memory {
   int int_cell; uint uint_cell; float float_cell;
#ifdef VULKAN
   double double_cell; int64_t int64_t_cell; uint64_t uint64_t_cell;
#endif
} memory;
)";
constexpr std::string_view payloads = "layout(location = 1) rayPayloadEXT vec4 payload;"
                                      "layout(location = 1) callableDataEXT vec4 data;";
constexpr std::string_view points_to_points =
   "layout(points) in; layout(points, max_vertices = 1) out;";
constexpr std::string_view mesh_layout =
   "layout(local_size_x = 1) in; layout(points, max_vertices = 1, max_primitives = 1) out;";

constexpr auto for_vulkan = glsl::target_environment::vulkan;
constexpr auto for_opengl_spirv = glsl::target_environment::opengl_spirv;
constexpr auto for_opengl = glsl::target_environment::opengl;

constexpr builtin_dialect builtin_dialects[] = {
   {"fragment", shader_stage::fragment, "460", for_vulkan, atomic_cells, ""},
   {"vertex", shader_stage::vertex, "460", for_vulkan, "", "textureProj"},
   {"control", shader_stage::tessellation_control, "460", for_vulkan, "layout(vertices = 3) out;",
    "arrier"},
   {"evaluation", shader_stage::tessellation_evaluation, "460", for_vulkan, "layout(quads) in;",
    "arrier"},
   {"geometry", shader_stage::geometry, "460", for_vulkan, points_to_points, "Stream"},
   {"compute", shader_stage::compute, "460", for_vulkan, "layout(local_size_x = 1) in;", "arrier"},
   {"task", shader_stage::task, "460", for_vulkan, "layout(local_size_x = 1) in;", "Mesh"},
   {"mesh", shader_stage::mesh, "460", for_vulkan, mesh_layout, "Mesh"},
   {"closest_hit", shader_stage::closest_hit, "460", for_vulkan, payloads, "EXT"},
   {"intersection", shader_stage::intersection, "460", for_vulkan, "", "report"},
   {"opengl_spirv_textures", shader_stage::vertex, "460", for_opengl_spirv, "", "textureProj"},
   {"opengl_spirv_counters", shader_stage::fragment, "460", for_opengl_spirv, "", "Counter"},
   {"compatibility", shader_stage::fragment, "460 compatibility", for_opengl, atomic_cells, ""},
   {"compatibility_vertex", shader_stage::vertex, "120", for_opengl, "", "ftransform"},
   {"es_100", shader_stage::fragment, "100", for_opengl, "", ""},
   {"es_320", shader_stage::fragment, "320 es", for_opengl, atomic_cells, ""},
};

INSTANTIATE_TEST_SUITE_P(dialects, every_builtin, testing::ValuesIn(builtin_dialects),
                         [](const auto &dialect) { return dialect.param.name; });

TEST(builtin_state, has_a_slot_for_each_vector)
{
   compilation compiler;
   ir_shader shader(shader_stage::vertex);
   glsl::language dialect(compiler.log);
   dialect.target = for_opengl;
   dialect.compatibility = true;
   glsl::builtin_variables variables(shader, dialect);
   const auto describe = [&](std::string_view name, size_t index) {
      const ir_state_slot slot = variables.declare(*variables.find(name))->state_slots()[index];
      return fmt::format("{} {} {:02x}", name_of(glsl::gl_state(slot.tokens[0])),
                         fmt::join(std::span(slot.tokens).subspan(1), " "), slot.swizzle);
   };
   EXPECT_EQ(describe("gl_TextureMatrixInverse", 4 * 2 + 3), "texture_matrix 2 3 1 e4");
   EXPECT_EQ(describe("gl_NormalMatrix", 1), "model_view_matrix 0 1 3 a4");
   EXPECT_EQ(describe("gl_DepthRange", 2), "depth_range 0 0 0 aa");
   // The second light's spotExponent, which is the seventh member.
   EXPECT_EQ(describe("gl_LightSource", 12 + 6), "light_source 1 6 0 ff");
   EXPECT_EQ(describe("gl_BackMaterial", 4), "material 0 4 1 00");
}

} // namespace
} // namespace tepui::test
