#include "../support/files.h"
#include "assembly.h"
#include "compiler/passes/specialize.h"
#include "util/diagnostics.h"
#include "util/source_map.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <pthread.h>
#include <sstream>

namespace tepui::test::reader {
namespace {

constexpr const char *begin_test = "%test = OpFunction %uint None %Test\n"
                                   "%a = OpFunctionParameter %uint\n"
                                   "%b = OpFunctionParameter %uint\n"
                                   "%start = OpLabel\n";

struct assembly_case {
   std::string name;
   std::string text;
   std::vector<std::array<uint32_t, 3>> runs;
   std::string error;
};

std::ostream &operator<<(std::ostream &stream, const assembly_case &printed)
{
   return stream << printed.name;
}

std::vector<assembly_case> cases_in(const std::string &file)
{
   std::vector<assembly_case> cases;
   std::istringstream stream(read_file(source_path("tests/spirv_reader/" + file)));
   for (std::string line; std::getline(stream, line);) {
      if (line.starts_with(";; "))
         cases.push_back({line.substr(3)});
      if (cases.empty())
         continue;
      assembly_case &current = cases.back();
      if (line.starts_with("; run ")) {
         auto &[a, b, result] = current.runs.emplace_back();
         char equals = 0;
         std::istringstream(line.substr(6)) >> a >> b >> equals >> result;
      } else if (const size_t mark = line.find("; error: "); mark != std::string::npos) {
         current.error = line.substr(mark + 9);
      }
      current.text += line == "BEGIN" ? begin_test
                      : line == "END" ? "OpReturnValue %a\nOpFunctionEnd\n"
                                      : line + "\n";
   }
   return cases;
}

module_words module_named(const std::string &file, const std::string &name)
{
   const std::vector<assembly_case> cases = cases_in(file);
   return assemble_case(std::ranges::find(cases, name, &assembly_case::name)->text).words;
}

std::string case_name(const testing::TestParamInfo<assembly_case> &info)
{
   return info.param.name;
}

void expect_within(const std::string &text, const std::string &part)
{
   EXPECT_NE(text.find(part), std::string::npos) << "'" << part << "' is not in: " << text;
}

class spirv_reader_program : public testing::TestWithParam<assembly_case> {
protected:
   static void expect_results(const module_words &words)
   {
      ASSERT_EQ(validation_error(words), "");
      ASSERT_FALSE(GetParam().runs.empty());
      const ir_shader shader = read_module(words);
      for (const auto &[a, b, result] : GetParam().runs)
         EXPECT_EQ(run_test_function(shader, a, b), result) << "for " << a << " and " << b;
   }
};

TEST_P(spirv_reader_program, runs)
{
   expect_results(assemble_case(GetParam().text).words);
}

TEST_P(spirv_reader_program, runs_when_written_back)
{
   for (const bool optimizes : {false, true}) {
      SCOPED_TRACE(optimizes ? "optimised" : "unoptimised");
      expect_results(write_back(assemble_case(GetParam().text).words, optimizes));
   }
}

INSTANTIATE_TEST_SUITE_P(control_flow, spirv_reader_program,
                         testing::ValuesIn(cases_in("control_flow.spvasm")), case_name);
INSTANTIATE_TEST_SUITE_P(pointers, spirv_reader_program,
                         testing::ValuesIn(cases_in("pointers.spvasm")), case_name);
INSTANTIATE_TEST_SUITE_P(values, spirv_reader_program, testing::ValuesIn(cases_in("values.spvasm")),
                         case_name);

class spirv_reader_malformed : public testing::TestWithParam<assembly_case> {};

TEST_P(spirv_reader_malformed, is_refused_at_its_offset)
{
   const assembled_case module = assemble_case(GetParam().text);
   const std::string error = reading_error(bytes_of(module.words));
   expect_within(error, fmt::format("word {} (", module.marked_offset));
   expect_within(error, GetParam().error);
}

INSTANTIATE_TEST_SUITE_P(cases, spirv_reader_malformed,
                         testing::ValuesIn(cases_in("malformed.spvasm")), case_name);

TEST(spirv_reader, refuses_every_truncation)
{
   const module_words words = module_named("control_flow.spvasm", "phis_that_swap");
   const std::string_view bytes = bytes_of(words);
   for (size_t size = 0; size < bytes.size(); size += size < 32 ? 1 : 4)
      expect_within(reading_error(bytes.substr(0, size)), "error: word ");
}

TEST(spirv_reader, refuses_damaged_words)
{
   const module_words words = module_named("control_flow.spvasm", "phis_that_swap");
   const auto error_with = [&](size_t offset, uint32_t word) {
      module_words damaged = words;
      damaged[offset] = word;
      return reading_error(bytes_of(damaged));
   };
   expect_within(error_with(1, 0x20000), "word 1: SPIR-V version 2.0 is not supported");
   expect_within(error_with(3, UINT32_MAX), "word 3: the id bound 4294967295 is above");
   expect_within(error_with(3, 1),
                 "word 11 (OpExtInstImport): %1 is outside the header's id bound");
   expect_within(error_with(5, 17), "word 5 (OpCapability): the instruction's word count is 0");
   expect_within(error_with(5, 1 << 16 | 17), "word 5 (OpCapability): an operand is missing");
   expect_within(error_with(5, 2 << 16 | 999), "word 5: instruction 999 is unknown");
   expect_within(error_with(16, 0x41414141), "word 11 (OpExtInstImport): a string does not end");
}

TEST(spirv_reader, takes_the_other_byte_order)
{
   module_words words = module_named("control_flow.spvasm", "phis_that_swap");
   for (uint32_t &word : words)
      word = __builtin_bswap32(word);
   EXPECT_EQ(run_test_function(read_module(words), 1, 0), 21);
}

TEST(spirv_reader, leaves_constants_to_be_specialized)
{
   ir_shader shader =
      read_module(module_named("values.spvasm", "derived_specialization_constants"));
   source_map sources;
   diagnostics log(sources);
   const specialization_value count{3, uint32_t(-10)};
   specialize(shader, {&count, 1}, log);
   EXPECT_EQ(run_test_function(shader, 19, 9), 29);
}

TEST(spirv_reader, chooses_among_entry_points)
{
   const module_words words = assemble(R"(
      OpCapability Shader
      OpMemoryModel Logical GLSL450
      OpEntryPoint GLCompute %first "shade"
      OpEntryPoint Fragment %second "shade"
      OpEntryPoint GLCompute %third "other"
      OpExecutionMode %first LocalSize 2 1 1
      OpExecutionMode %second OriginUpperLeft
      OpExecutionMode %third LocalSize 3 1 1
      %void = OpTypeVoid
      %Main = OpTypeFunction %void
      %first = OpFunction %void None %Main %1 = OpLabel OpReturn OpFunctionEnd
      %second = OpFunction %void None %Main %2 = OpLabel OpKill OpFunctionEnd
      %third = OpFunction %void None %Main %3 = OpLabel OpReturn OpFunctionEnd
   )");
   EXPECT_EQ(read_module(words, {"other"}).modes.workgroup_size[0], 3);
   EXPECT_EQ(read_module(words, {"shade", shader_stage::compute}).modes.workgroup_size[0], 2);
   EXPECT_STREQ(read_module(words, {"", shader_stage::fragment}).entry->name, "shade");
   expect_within(reading_error(bytes_of(words), {"shade"}),
                 "from 'shade' (GLCompute), 'shade' (Fragment), 'other' (GLCompute)");
   expect_within(reading_error(bytes_of(words), {"main"}), "there is no entry point named main");
}

TEST(spirv_reader, takes_a_built_in_input_that_is_declared_twice)
{
   const ir_shader shader = read_module(assemble_case(std::string(R"(
      OpDecorate %first BuiltIn SubgroupSize
      OpDecorate %second BuiltIn SubgroupSize
      %input_uint = OpTypePointer Input %uint
      %first = OpVariable %input_uint Input
      %second = OpVariable %input_uint Input
   )") + begin_test + R"(
      %x = OpLoad %uint %first
      %y = OpLoad %uint %second
      %r = OpIAdd %uint %x %y
      OpReturnValue %r
      OpFunctionEnd
   )")
                                           .words);
   EXPECT_EQ(run_test_function(shader, 0, 0), 16);
}

TEST(spirv_reader, marks_the_descriptor_index_of_a_nonuniform_pointer)
{
   const ir_shader shader = read_module(assemble_case(std::string(R"(
      OpDecorate %many DescriptorSet 0
      OpDecorate %many Binding 2
      OpDecorate %place NonUniform
      %Many = OpTypeArray %Words %u4
      %buffer_Many = OpTypePointer StorageBuffer %Many
      %many = OpVariable %buffer_Many StorageBuffer
   )") + begin_test + R"(
      %place = OpAccessChain %buffer_uint %many %a %u0 %b
      %r = OpLoad %uint %place
      OpReturnValue %r
      OpFunctionEnd
   )")
                                           .words);
   const ir_expression *word =
      shader.functions[1]->body.first()->as<ir_effect>()->operation->operand(0);
   EXPECT_FALSE(word->is_nonuniform);
   EXPECT_TRUE(word->operand(0)->operand(0)->is_nonuniform);
}

TEST(spirv_reader, takes_opengl_modules_only_when_asked)
{
   const module_words words = assemble(R"(
      OpCapability Shader
      OpCapability AtomicStorage
      OpMemoryModel Logical GLSL450
      OpEntryPoint Fragment %main "main"
      OpExecutionMode %main OriginLowerLeft
      OpDecorate %counter Binding 2
      OpDecorate %counter Offset 8
      OpDecorate %step Location 5
      %void = OpTypeVoid
      %uint = OpTypeInt 32 0
      %u0 = OpConstant %uint 0
      %u1 = OpConstant %uint 1
      %Counter = OpTypePointer AtomicCounter %uint
      %Uniform = OpTypePointer UniformConstant %uint
      %Main = OpTypeFunction %void
      %counter = OpVariable %Counter AtomicCounter
      %step = OpVariable %Uniform UniformConstant %u1
      %main = OpFunction %void None %Main
      %start = OpLabel
      %added = OpLoad %uint %step
      %old = OpAtomicIAdd %uint %counter %u1 %u0 %added
      OpReturn
      OpFunctionEnd
   )");
   expect_within(reading_error(bytes_of(words)), "Vulkan needs a fragment shader to declare");
   const ir_shader shader = read_module(words, {.is_for_opengl = true});
   EXPECT_EQ(shader.variables[0]->type->base, base_type::atomic_counter);
   EXPECT_EQ(shader.variables[0]->number, 8);
   EXPECT_EQ(shader.variables[1]->qualifiers.location, 5);
   EXPECT_EQ(shader.variables[1]->initializer->integer_value(), 1);
}

// Size and depth

/// The pattern for each number from 0: `{0}` is that number, and `{1}` the next.
std::string repeated(const char *pattern, unsigned count)
{
   std::string text;
   for (unsigned i = 0; i < count; i++)
      text += fmt::format(fmt::runtime(pattern), i, i + 1);
   return text;
}

std::string error_on_a_small_stack(const std::string &text)
{
   struct job {
      module_words words;
      std::string error;
   } work{assemble_case(text).words};
   pthread_attr_t attributes;
   pthread_attr_init(&attributes);
   pthread_attr_setstacksize(&attributes, 1 << 20);
   pthread_t thread{};
   const auto run = [](void *pointer) -> void * {
      job &own = *static_cast<job *>(pointer);
      own.error = reading_error(bytes_of(own.words));
      return nullptr;
   };
   EXPECT_EQ(pthread_create(&thread, &attributes, run, &work), 0);
   pthread_join(thread, nullptr);
   pthread_attr_destroy(&attributes);
   return work.error;
}

std::string nested_selections(unsigned depth, const char *merge_code)
{
   return begin_test + std::string("%v = OpVariable %local_uint Function\nOpBranch %if0\n") +
          repeated("%if{0} = OpLabel\nOpSelectionMerge %join{1} None\n"
                   "OpBranchConditional %true %then{0} %if{1}\n"
                   "%then{0} = OpLabel\nOpStore %v %a\nOpBranch %join{1}\n",
                   depth) +
          fmt::format("%if{0} = OpLabel\nOpBranch %join{0}\n", depth) +
          repeated(
             (std::string("%join{1} = OpLabel\n") + merge_code + "OpBranch %join{0}\n").c_str(),
             depth) +
          "%join0 = OpLabel\nOpReturnValue %a\nOpFunctionEnd\n";
}

TEST(spirv_reader, flattens_long_else_if_chains)
{
   EXPECT_EQ(error_on_a_small_stack(nested_selections(3000, "")), "");
}

TEST(spirv_reader, limits_nesting)
{
   EXPECT_EQ(error_on_a_small_stack(nested_selections(500, "OpStore %v %b\n")), "");
   expect_within(error_on_a_small_stack(nested_selections(3000, "OpStore %v %b\n")),
                 "control flow is nested more than");
}

TEST(spirv_reader, takes_long_chains_of_values_constants_and_calls)
{
   constexpr unsigned length = 5000;
   const std::string text =
      "OpDecorate %c0 SpecId 0\n%c0 = OpSpecConstant %uint 0\n" +
      repeated("%c{1} = OpSpecConstantOp %uint IAdd %c{0} %u1\n", length) +
      "%f0 = OpFunction %void None %Main\n%l0 = OpLabel\nOpReturn\nOpFunctionEnd\n" +
      repeated("%f{1} = OpFunction %void None %Main\n%l{1} = OpLabel\n"
               "%r{1} = OpFunctionCall %void %f{0}\nOpReturn\nOpFunctionEnd\n",
               length) +
      begin_test +
      fmt::format("%call = OpFunctionCall %void %f{0}\n%x0 = OpIAdd %uint %a %c{0}\n", length) +
      repeated("%x{1} = OpIMul %uint %x{0} %b\n", length) +
      fmt::format("OpReturnValue %x{}\nOpFunctionEnd\n", length);
   EXPECT_EQ(error_on_a_small_stack(text), "");
}

} // namespace
} // namespace tepui::test::reader
