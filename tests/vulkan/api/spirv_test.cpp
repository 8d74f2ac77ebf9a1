// The extensions that only let a module hold more kinds of SPIR-V.

#include "vulkan/harness.h"

#include <spirv-tools/libspirv.hpp>

namespace tepui::test {

namespace {

using words = std::vector<uint32_t>;

class spirv_extensions : public vulkan_test {
protected:
   struct module_parts {
      std::string capabilities;
      std::string modes;
      std::string declarations;
      /// It makes `%result` from `%a` and `%b`, which are all words.
      std::string body;
   };

   /// Runs it as SPIR-V 1.4, in one invocation.
   uint32_t run(const module_parts &parts, uint32_t a, uint32_t b)
   {
      const std::string text = "OpCapability Shader\n" + parts.capabilities + R"(
         OpMemoryModel Logical GLSL450
         OpEntryPoint GLCompute %main "main" %data
         OpExecutionMode %main LocalSize 1 1 1
         )" + parts.modes + R"(
         OpDecorate %Data Block
         OpMemberDecorate %Data 0 Offset 0
         OpMemberDecorate %Data 1 Offset 4
         OpDecorate %data DescriptorSet 0
         OpDecorate %data Binding 0
         %void = OpTypeVoid
         %bool = OpTypeBool
         %uint = OpTypeInt 32 0
         %float = OpTypeFloat 32
         %pair = OpTypeVector %uint 2
         %Data = OpTypeStruct %uint %pair
         %Pointer = OpTypePointer StorageBuffer %Data
         %Main = OpTypeFunction %void
         %data = OpVariable %Pointer StorageBuffer
         )" + parts.declarations +
                               R"(
         %main = OpFunction %void None %Main
         %start = OpLabel
         %given = OpLoad %Data %data
         %a = OpCompositeExtract %uint %given 1 0
         %b = OpCompositeExtract %uint %given 1 1
         )" + parts.body + R"(
         %changed = OpCompositeInsert %Data %result %given 0
         OpStore %data %changed
         OpReturn
         OpFunctionEnd)";
      words code;
      EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_1_SPIRV_1_4).Assemble(text, &code));
      const VkShaderModule module = create(vkCreateShaderModule, vkDestroyShaderModule,
                                           {{}, nullptr, 0, code.size() * 4, code.data()});
      const buffer data = make_buffer(words{0, a, b});
      dispatch(make_compute("void main() {}", {storage(data)},
                            [&](auto &info) { info.stage.module = module; }));
      return read<uint32_t>(data)[0];
   }
};

TEST_F(spirv_extensions, structures_are_selected_and_vectors_aligned_to_their_components)
{
   NEEDS("VK_KHR_spirv_1_4", "VK_KHR_relaxed_block_layout", "VK_KHR_storage_buffer_storage_class");
   const module_parts parts{.declarations = "%null = OpConstantNull %Data", .body = R"(
      %is_less = OpULessThan %bool %a %b
      %chosen = OpSelect %Data %is_less %given %null
      %result = OpCompositeExtract %uint %chosen 1 1)"};
   EXPECT_EQ(run(parts, 1, 5), 5U);
   EXPECT_EQ(run(parts, 6, 5), 0U);
}

TEST_F(spirv_extensions, instructions_without_meaning_are_skipped)
{
   NEEDS("VK_KHR_shader_non_semantic_info");
   EXPECT_EQ(run({.capabilities = R"(OpExtension "SPV_KHR_non_semantic_info"
                                     %notes = OpExtInstImport "NonSemantic.Unheard.Of")",
                  .body = "%note = OpExtInst %void %notes 7 %a\n %result = OpIAdd %uint %a %b"},
                 2, 3),
             5U);
}

TEST_F(spirv_extensions, the_notes_of_hlsl_compilers_are_skipped)
{
   NEEDS("VK_GOOGLE_decorate_string", "VK_GOOGLE_hlsl_functionality1", "VK_GOOGLE_user_type");
   EXPECT_EQ(run({.capabilities = R"(OpExtension "SPV_GOOGLE_decorate_string"
                                     OpExtension "SPV_GOOGLE_hlsl_functionality1"
                                     OpExtension "SPV_GOOGLE_user_type")",
                  .modes = R"(OpDecorateString %data UserTypeGOOGLE "rwstructuredbuffer:<uint>"
                              OpMemberDecorateString %Data 0 UserSemantic "RESULT")",
                  .body = "%result = OpIMul %uint %a %b"},
                 2, 3),
             6U);
}

TEST_F(spirv_extensions, dot_products_of_bytes_wrap_or_saturate)
{
   NEEDS("shaderIntegerDotProduct", "VK_KHR_shader_integer_dot_product");
   const auto dot = [&](const std::string &operation, uint32_t accumulator) {
      return run({.capabilities = R"(OpCapability DotProduct
                                     OpCapability DotProductInput4x8BitPacked
                                     OpExtension "SPV_KHR_integer_dot_product")",
                  .body = "%result = " + operation + " PackedVectorFormat4x8Bit"},
                 0xff020100, accumulator);
   };
   EXPECT_EQ(dot("OpSDot %uint %a %a", 0), 6U);
   EXPECT_EQ(dot("OpUDot %uint %a %a", 0), 65030U);
   EXPECT_EQ(dot("OpSUDot %uint %a %a", 0), uint32_t(-250));
   EXPECT_EQ(dot("OpSDotAccSat %uint %a %a %b", INT32_MAX - 2), uint32_t(INT32_MAX));
   EXPECT_EQ(dot("OpUDotAccSat %uint %a %a %b", INT32_MAX), 65030U + INT32_MAX);
   EXPECT_EQ(dot("OpSUDotAccSat %uint %a %a %b", 0x80000010), 0x80000000);
}

TEST_F(spirv_extensions, float_controls_round_to_even)
{
   NEEDS("VK_KHR_shader_float_controls");
   const auto controls = host.properties_of<VkPhysicalDeviceFloatControlsProperties>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
   if (!controls.shaderRoundingModeRTEFloat32)
      GTEST_SKIP() << "the device cannot be asked to";
   const module_parts parts{.capabilities = "OpCapability RoundingModeRTE",
                            .modes = "OpExecutionMode %main RoundingModeRTE 32",
                            .body = R"(
      %x = OpConvertUToF %float %a
      %y = OpConvertUToF %float %b
      %sum = OpFAdd %float %x %y
      %result = OpConvertFToU %uint %sum)"};
   EXPECT_EQ(run(parts, 0x1000003, 0), 0x1000004U);
   EXPECT_EQ(run(parts, 0x1000002, 3), 0x1000004U);
}

TEST_F(spirv_extensions, the_first_subgroup_instructions_see_the_active_invocations)
{
   NEEDS("VK_EXT_shader_subgroup_ballot", "VK_EXT_shader_subgroup_vote");
   EXPECT_EQ(run({.capabilities = R"(OpCapability SubgroupBallotKHR
                                     OpCapability SubgroupVoteKHR
                                     OpExtension "SPV_KHR_shader_ballot"
                                     OpExtension "SPV_KHR_subgroup_vote")",
                  .declarations = "%mask = OpTypeVector %uint 4",
                  .body = R"(
      %is_less = OpULessThan %bool %a %b
      %all = OpSubgroupAllKHR %bool %is_less
      %ballot = OpSubgroupBallotKHR %mask %all
      %low = OpCompositeExtract %uint %ballot 0
      %first = OpSubgroupFirstInvocationKHR %uint %b
      %result = OpIAdd %uint %low %first)"},
                 2, 30),
             31U);
}

TEST_F(spirv_extensions, a_fraction_that_the_optimiser_finds_is_compiled)
{
   const buffer value = make_buffer(std::vector{-2.25F});
   dispatch(
      make_compute("layout(binding = 0) buffer B { float x; }; void main() { x -= floor(x); }",
                   {storage(value)}));
   EXPECT_EQ(read<float>(value)[0], 0.75F);
}

} // namespace

} // namespace tepui::test
