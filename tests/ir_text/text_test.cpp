#include "compiler/ir/builder.h"
#include "compiler/ir/text.h"
#include "support/compilation.h"
#include "support/files.h"
#include "util/diagnostics.h"
#include "util/source_map.h"

#include <gtest/gtest.h>

namespace tepui {
namespace {

ir_shader shader_of(std::string text)
{
   source_map sources;
   diagnostics log(sources);
   try {
      return parse_ir("test.ir", std::move(text), log);
   } catch (const compile_abandoned &) {
      throw std::runtime_error(log.render());
   }
}

std::string everything()
{
   return test::read_file(test::source_path("tests/ir_text/everything.ir"));
}

TEST(ir_text, prints_what_it_read)
{
   EXPECT_EQ(print_ir(shader_of(everything())), everything());
}

TEST(ir_text, reads_the_example_in_the_manual)
{
   const std::string page = test::read_file(test::source_path("docs/ir.md"));
   const size_t start = page.find("```\n", page.find("## The text form")) + 4;
   const std::string example = page.substr(start, page.find("```", start) - start);
   EXPECT_EQ(print_ir(shader_of(example)), example);
}

TEST(ir_text, symbols_stand_for_the_real_names_and_layouts)
{
   const ir_shader shader = shader_of(everything());
   EXPECT_EQ(shader.modes.workgroup_size_constants[0], shader.variables[2]);
   EXPECT_EQ(shader.variables[0]->type->length_constant, shader.variables[1]);
   EXPECT_EQ(shader.variables[3]->type->element->layout->members[1].offset, 8U);
   EXPECT_STREQ(shader.variables[4]->name, "");
   EXPECT_EQ(shader.variables[4]->type->layout->members[1].layout->stride, 16U);
   EXPECT_STREQ(shader.variables[12]->name, "loop");
   EXPECT_EQ(shader.variables[13]->name, nullptr);
   EXPECT_STREQ(shader.variables[14]->name, "caf\xc3\xa9 \"x\"");
   EXPECT_STREQ(shader.functions[2]->name, "f");
   EXPECT_FALSE(shader.functions[2]->is_defined);
}

TEST(ir_text, constants_keep_their_bits)
{
   for (const base_type base : {base_type::float16, base_type::float32, base_type::float64,
                                base_type::int8, base_type::int64, base_type::uint64}) {
      std::vector<ir_scalar> values;
      for (uint64_t i = 0; i < 4096; i++)
         values.push_back(i * 0x9e3779b97f4a7c15 >> (64 - bit_size(base)));
      ir_shader shader(shader_stage::vertex);
      const ir_type *type = shader.types.array(scalar_type(base), values.size());
      shader.create_variable(variable_mode::constant, type, "table")->initializer =
         ir_builder(shader).constant(type, values);

      const ir_shader copy = shader_of(print_ir(shader));
      const std::span<const ir_scalar> read = copy.variables[0]->initializer->values();
      EXPECT_EQ(std::vector(read.begin(), read.end()), values) << name_of(base);
   }
}

/// A copy that is made through text is valid, prints the same, and is optimised to the same.
void check_round_trip(shader_stage stage, const std::string &path)
{
   SCOPED_TRACE(path);
   test::compilation compiler;
   ir_shader shader = compiler.glsl(stage, test::read_file(path));
   ir_shader copy = compiler.ir(print_ir(shader));
   EXPECT_EQ(print_ir(copy), print_ir(shader));

   compiler.lower(shader, true);
   compiler.lower(copy, true);
   EXPECT_EQ(print_ir(copy), print_ir(shader));
   EXPECT_EQ(print_ir(compiler.ir(print_ir(shader))), print_ir(shader));
}

TEST(ir_text, keeps_all_of_compiled_glsl)
{
   check_round_trip(shader_stage::vertex, test::source_path("examples/lit.vert"));
   check_round_trip(shader_stage::fragment, test::source_path("examples/lit.frag"));
   for (const std::string &path : test::files_in("tests/lowering/programs"))
      check_round_trip(shader_stage::compute, path);
}

TEST(ir_text, symbols_and_unused_locals_do_not_matter)
{
   const ir_shader shader = shader_of("vertex shader\nentry void main() {\nlocal int unused\n"
                                      "int %sum = add(1, 2) // comment\nloop @outer { return }\n}");
   EXPECT_EQ(print_ir(shader), "vertex shader\n\nentry void main() {\n   int %0 = add(1, 2)\n"
                               "   loop {\n      return\n   }\n}\n");
   EXPECT_EQ(print_ir(shader, *shader.entry->body.first()), "int %0 = add(1, 2)");
}

TEST(ir_text, errors_name_their_cause)
{
   const std::pair<std::string, std::string> cases[] = {
      {"int %0 = x", "test.ir:3:10: error: expected a value, not 'x'"},
      {"int %0 = 2147483648", "expected a value of type int"},
      {"int %0 = add(1)", "'add' takes 2 operands"},
      {"int %0 = add(1, 2u)", "the operands do not fit 'add'"},
      {"int %0 = 1\nint %0 = 2", "'%0' is already declared"},
      {"local int x [component 4]", "4 is out of range for 'component'"},
      {"local int x [red]", "expected an attribute, not 'red'"},
      {"local vec2 v\nv.yx = v", "components in order"},
      {"block @0 { continue @0 }", "the label of an enclosing loop"},
      {"local int \"x", "the string does not end"},
      {"loop {", "before the end of the text"},
      {"return " + std::string(5000, '('), "nested too deeply"},
   };
   for (const auto &[body, message] : cases) {
      try {
         shader_of("vertex shader\nentry void main() {\n" + body + "\n}");
         ADD_FAILURE() << "accepted: " << body;
      } catch (const std::runtime_error &error) {
         EXPECT_NE(std::string(error.what()).find(message), std::string::npos) << error.what();
      }
   }
}

} // namespace
} // namespace tepui
