#include "compiler/ir/remap.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "support/compilation.h"
#include "support/files.h"

#include <gtest/gtest.h>

#include <bit>

namespace tepui::test {
namespace {

TEST(ir_layouts, follow_the_standard_rules)
{
   ir_shader shader(shader_stage::compute);
   const ir_type *real = scalar_type(base_type::float32);
   const ir_member members[] = {{"a", real},
                                {"b", vector_type(base_type::float32, 3)},
                                {"c", real},
                                {"d", shader.types.array(real, 2)},
                                {"e", matrix_type(base_type::float32, 2, 2)},
                                {"f", scalar_type(base_type::float64)}};
   const ir_type *type = shader.types.structure("S", members);
   const auto offsets = [&](block_packing packing) {
      std::vector<uint32_t> result;
      for (const ir_layout::member &member : shader.types.layout(type, packing, false)->members)
         result.push_back(member.offset);
      return result;
   };
   EXPECT_EQ(offsets(block_packing::std140), (std::vector<uint32_t>{0, 16, 28, 32, 64, 96}));
   EXPECT_EQ(offsets(block_packing::std430), (std::vector<uint32_t>{0, 16, 28, 32, 40, 56}));
   EXPECT_EQ(offsets(block_packing::scalar), (std::vector<uint32_t>{0, 4, 16, 20, 28, 48}));
}

TEST(ir_folding, gives_exact_bits)
{
   ir_shader shader(shader_stage::compute);
   ir_builder builder(shader);
   const auto real = [&](uint32_t bits) {
      return builder.constant_bits(scalar_type(base_type::float32), bits);
   };
   const auto whole = [&](int32_t value) { return builder.int_constant(value); };
   const auto bits_of = [&](opcode op, operand_list operands) {
      return builder.operation(op, operands)->values()[0];
   };

   // (1 + 2^-12)^2 - (1 + 2^-11) is 2^-24, which a rounded product loses.
   EXPECT_EQ(bits_of(opcode::fma, {real(0x3f800800), real(0x3f800800), real(0xbf801000)}),
             0x33800000U);
   EXPECT_EQ(bits_of(opcode::multiply, {real(0x3f800800), real(0x3f800800)}), 0x3f801000U);
   EXPECT_EQ(bits_of(opcode::divide, {real(0x3f800000), real(0x40400000)}), 0x3eaaaaabU);
   EXPECT_EQ(bits_of(opcode::round_even, {builder.float_constant(2.5F)}), 0x40000000U);
   EXPECT_EQ(bits_of(opcode::remainder, {whole(-7), whole(3)}), uint32_t(-1));
   EXPECT_EQ(bits_of(opcode::modulo, {whole(-7), whole(3)}), 2U);
   EXPECT_EQ(bits_of(opcode::divide, {whole(INT32_MIN), whole(-1)}), 0x80000000U);
   EXPECT_EQ(bits_of(opcode::find_msb, {whole(-5)}), 2U);

   // Ties go to the even half, and past the largest to infinity.
   EXPECT_EQ(from_double(2049, base_type::float16), 0x6800U);
   EXPECT_EQ(from_double(2051, base_type::float16), 0x6802U);
   EXPECT_EQ(from_double(65520, base_type::float16), 0x7c00U);
   EXPECT_EQ(from_double(0x1p-24, base_type::float16), 1U);
}

TEST(ir_remapping, clones_every_form)
{
   compilation compile;
   const std::string text = read_file(source_path("tests/ir_text/everything.ir"));
   std::optional<ir_shader> original = parse_ir("everything.ir", text, compile.log);
   const std::string printed = print_ir(*original);
   const ir_shader copy = clone(*original);
   original.reset();
   EXPECT_EQ(print_ir(copy), printed);
}

TEST(ir_validation, names_the_broken_rule)
{
   const std::pair<const char *, const char *> cases[] = {
      {"x = 1", "wrong type"},
      {"given = 1.0", "read-only"},
      {"x = cell", "without a load"},
      {"float %0 = load(x)", "not from memory"},
      {"x = add(derivative_x(x), x)", "within an expression"},
      {"if x {\n}", "not a bool"},
      {"if true {\nfloat %0 = x\n}\nx = %0", "not visible"},
      {"loop @0 {\n} continuing {\nbreak @0\n}", "continuing part"},
      {"switch 1 {\ncase 1:\ncase 1:\n}", "repeated"},
   };
   for (const auto &[body, rule] : cases) {
      compilation compile;
      const std::string text = fmt::format("compute shader\ninput float given\nshared float cell\n"
                                           "entry void main() {{\nlocal float x\n{}\n}}\n",
                                           body);
      const ir_shader shader = compile.run([&] { return parse_ir("test.ir", text, compile.log); });
      EXPECT_NE(validate(shader).find(rule), std::string::npos) << body << ": " << validate(shader);
   }
}

TEST(ir_validation, finds_a_node_with_two_parents)
{
   ir_shader shader = compilation().ir("compute shader\nentry void main() {\n}\n");
   ir_builder builder(shader, {&shader.entry->body});
   ir_expression *one = builder.int_constant(1);
   builder.store_temporary(one);
   EXPECT_EQ(validate(shader), "");
   builder.store_temporary(one);
   EXPECT_NE(validate(shader).find("two parents"), std::string::npos);
}

} // namespace
} // namespace tepui::test
