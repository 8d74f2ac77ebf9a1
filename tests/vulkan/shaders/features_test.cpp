// Shader features whose results the interpreter can vouch for.
#include "compiler/ir/interpreter.h"
#include "support/compilation.h"
#include "vulkan/harness.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <random>

namespace tepui::test {

namespace {

constexpr const char *common_source = R"(#version 460
   #extension GL_EXT_shader_explicit_arithmetic_types : require
   #extension GL_EXT_scalar_block_layout : require
   #extension GL_EXT_shader_subgroup_extended_types_int8 : require
   #extension GL_EXT_shader_subgroup_extended_types_int64 : require
   #extension GL_EXT_shader_subgroup_extended_types_float16 : require
   #extension GL_KHR_shader_subgroup_arithmetic : require
   #extension GL_KHR_shader_subgroup_ballot : require
   #extension GL_KHR_shader_subgroup_clustered : require
   #extension GL_KHR_shader_subgroup_quad : require
   #extension GL_KHR_shader_subgroup_shuffle_relative : require
   #extension GL_KHR_shader_subgroup_vote : require
   layout(local_size_x = 64) in;
   layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
   layout(binding = 1) buffer Results { uvec4 results[]; };
   #define id gl_GlobalInvocationID.x
   #define a inputs[id]
   #define b inputs[id + 128]
)";

class shader_features : public vulkan_test {
protected:
   /// Runs two workgroups. Bindings 0 and 2 and the push constants hold the same random words.
   void expect_as_interpreted(const std::string &code, VkPipelineShaderStageCreateFlags flags = 0)
   {
      std::vector<uint32_t> inputs(1024);
      std::ranges::generate(inputs, std::mt19937(5));
      std::array<uint32_t, 32> constants{};
      std::copy_n(inputs.begin(), constants.size(), constants.begin());
      const buffer given = make_buffer(inputs);
      const buffer results = make_buffer(4096);
      const pipeline shader =
         make_compute(common_source + code, {storage(given), storage(results), uniform(given)},
                      [&](VkComputePipelineCreateInfo &info) { info.stage.flags = flags; });
      push(shader, constants);
      dispatch(shader, 2);

      std::vector<uint32_t> expected(1024);
      const auto bytes = [](auto &words) { return std::as_writable_bytes(std::span(words)); };
      compilation work;
      interpret_compute(
         work.glsl(shader_stage::compute, common_source + code),
         {.buffers = {{0, 0, bytes(inputs)}, {0, 1, bytes(expected)}, {0, 2, bytes(inputs)}},
          .push_constants = bytes(constants),
          .subgroup_size = subgroup_size()},
         {2, 1, 1});
      EXPECT_NE(expected, std::vector<uint32_t>(1024));
      EXPECT_EQ(read<uint32_t>(results), expected);
   }

   uint32_t subgroup_size() const
   {
      return host
         .properties_of<VkPhysicalDeviceSubgroupProperties>(
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES)
         .subgroupSize;
   }

   /// Runs SPIR-V instructions that make `%result` from `%a` and `%b`, for each pair of words.
   std::vector<uint32_t> run_instructions(const std::string &heading, const std::string &code,
                                          const std::vector<uint32_t> &pairs)
   {
      const std::string text = "OpCapability Shader\n" + heading + R"(
         OpMemoryModel Logical GLSL450
         OpEntryPoint GLCompute %main "main" %ids %data
         OpExecutionModeId %main LocalSizeId %size %one %one
         OpDecorate %ids BuiltIn LocalInvocationIndex
         OpDecorate %data DescriptorSet 0
         OpDecorate %data Binding 0
         OpDecorate %block Block
         OpMemberDecorate %block 0 Offset 0
         OpDecorate %array ArrayStride 8
         %void = OpTypeVoid
         %function = OpTypeFunction %void
         %bool = OpTypeBool
         %uint = OpTypeInt 32 0
         %uvec2 = OpTypeVector %uint 2
         %uvec4 = OpTypeVector %uint 4
         %array = OpTypeRuntimeArray %uvec2
         %block = OpTypeStruct %array
         %block_pointer = OpTypePointer StorageBuffer %block
         %word_pointer = OpTypePointer StorageBuffer %uint
         %input_pointer = OpTypePointer Input %uint
         %zero = OpConstant %uint 0
         %one = OpConstant %uint 1
         %size = OpConstant %uint )" +
                               std::to_string(pairs.size() / 2) + R"(
         %ids = OpVariable %input_pointer Input
         %data = OpVariable %block_pointer StorageBuffer
         %main = OpFunction %void None %function
         %entry = OpLabel
         %id = OpLoad %uint %ids
         %first = OpAccessChain %word_pointer %data %zero %id %zero
         %second = OpAccessChain %word_pointer %data %zero %id %one
         %a = OpLoad %uint %first
         %b = OpLoad %uint %second
         )" + code + "\nOpStore %first %result\nOpReturn\nOpFunctionEnd";
      std::vector<uint32_t> words;
      EXPECT_TRUE(spvtools::SpirvTools(SPV_ENV_VULKAN_1_3).Assemble(text, &words));
      VkShaderModule module = create(vkCreateShaderModule, vkDestroyShaderModule,
                                     {.codeSize = 4 * words.size(), .pCode = words.data()});
      const buffer data = make_buffer(pairs);
      dispatch(
         make_compute("layout(local_size_x = 1) in; void main() {}", {storage(data)},
                      [&](VkComputePipelineCreateInfo &info) { info.stage.module = module; }));
      std::vector<uint32_t> results;
      for (const std::array<uint32_t, 2> &pair : read<std::array<uint32_t, 2>>(data))
         results.push_back(pair[0]);
      return results;
   }
};

TEST_F(shader_features, small_integers_wrap)
{
   NEEDS("shaderInt8", "shaderInt16", "VK_KHR_shader_float16_int8");
   expect_as_interpreted(R"(void main() {
      i8vec4 x = unpack8(int(a)), y = unpack8(int(b));
      u16vec2 p = unpack16(a), q = unpack16(b);
      results[id] = uvec4(pack32(x * y - (x >> 2)), pack32(max(x, y) / ((y & int8_t(31)) + int8_t(1))),
                          pack32(p * q + (p << 3)), pack32(p % (q | uint16_t(1))));
   })");
}

TEST_F(shader_features, wide_integers_carry)
{
   NEEDS("shaderInt64");
   expect_as_interpreted(R"(void main() {
      int64_t x = pack64(ivec2(a, b));
      results[id] = uvec4(unpack32(x * x + (x >> (a & 63))), unpack32(uint64_t(x) / (b >> 9 | 1)));
   })");
}

TEST_F(shader_features, halves_round_to_their_precision)
{
   NEEDS("shaderFloat16", "VK_KHR_shader_float_controls");
   expect_as_interpreted(R"(void main() {
      precise f16vec2 h = f16vec2(a % 2000, b % 30) * float16_t(1.25) + float16_t(3);
      results[id] = uvec4(packFloat2x16(h), int(h.x), 0, 0);
   })");
}

TEST_F(shader_features, doubles_round_to_their_precision)
{
   NEEDS("shaderFloat64");
   expect_as_interpreted(R"(void main() {
      precise double d = (double(a) + 0.5) * double(b) + floor(double(b) * 0.125);
      results[id] = uvec4(unpackDouble2x32(d), 0, 0);
   })");
}

TEST_F(shader_features, underflow_gives_zero_on_the_cpu)
{
   if (!host.is_tepui() || host.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
      GTEST_SKIP() << "a device may keep denormals";
   const buffer values = make_buffer(std::vector<float>(500, 1e-20F));
   dispatch(make_compute(R"(
               layout(local_size_x = 1) in;
               layout(binding = 0) buffer Values { float values[]; };
               void main() { values[gl_WorkGroupID.x] *= 1e-20; })",
                         {storage(values)}),
            500);
   EXPECT_EQ(read<uint32_t>(values), std::vector<uint32_t>(500));
}

TEST_F(shader_features, doubles_divided_by_zero_are_infinite)
{
   NEEDS("shaderFloat64");
   expect_as_interpreted(R"(void main() {
      double quotient = (id % 2 == 0 ? 3.0lf : -3.0lf) / double(a % 2);
      results[id] = uvec4(isinf(quotient), quotient < 0, isnan(quotient), 1.0lf / quotient == 0);
   })");
}

TEST_F(shader_features, small_types_are_stored_everywhere)
{
   NEEDS("storageBuffer8BitAccess", "uniformAndStorageBuffer8BitAccess", "storagePushConstant8",
         "storageBuffer16BitAccess", "uniformAndStorageBuffer16BitAccess", "storagePushConstant16",
         "VK_KHR_8bit_storage", "VK_KHR_16bit_storage", "VK_KHR_storage_buffer_storage_class");
   expect_as_interpreted(R"(
      layout(binding = 1) buffer Small { uint8_t bytes[512]; i16vec2 shorts[256]; float16_t halves[]; };
      layout(binding = 2) uniform Table { u8vec4 rows[16]; int16_t steps[16]; };
      layout(push_constant) uniform Constants { int8_t tiny[6]; uint16_t little[5]; };
      void main() {
         bytes[id * 3] = rows[a % 16][b % 4] + uint8_t(tiny[gl_WorkGroupID.x + 3]);
         shorts[id] = i16vec2(steps[id % 16], little[4]);
         halves[id ^ 1] = float16_t(tiny[1]) + float16_t(a % 100);
      })");
}

TEST_F(shader_features, blocks_have_compact_layouts)
{
   NEEDS("scalarBlockLayout", "uniformBufferStandardLayout", "VK_EXT_scalar_block_layout",
         "VK_KHR_uniform_buffer_standard_layout", "VK_KHR_relaxed_block_layout");
   expect_as_interpreted(R"(
      struct item { uint tag; uvec3 place; uvec2 rest[2]; };
      layout(binding = 0, scalar) readonly buffer Items { uint before; item items[]; };
      layout(binding = 1, scalar) buffer Packed { uvec3 triples[]; };
      layout(binding = 2, std430) uniform Table { uint tight[40]; uvec2 pairs[9]; };
      void main() {
         triples[id] = items[id % 100].place + uvec3(items[a % 100].rest[1], tight[b % 40] + pairs[8].y);
      })");
}

TEST_F(shader_features, subgroups_have_every_kind_of_operation)
{
   NEEDS("subgroupBroadcastDynamicId", "computeFullSubgroups", "subgroupSizeControl",
         "VK_EXT_subgroup_size_control");
   expect_as_interpreted(R"(void main() {
      uint moved = subgroupShuffleUp(a, 1);
      results[id] = uvec4(subgroupBroadcast(a, inputs[0] % 4), gl_SubgroupInvocationID > 0 ? moved : 0,
                          subgroupQuadSwapDiagonal(b), subgroupClusteredXor(a, 4));
      if (a % 3 != 0)
         results[id + 128] = uvec4(subgroupExclusiveAdd(b), subgroupBallot(b % 2 == 0).x,
                                   subgroupElect(), subgroupAny(b % 16 == 0));
   })",
                         VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT);
}

TEST_F(shader_features, subgroups_take_extended_types)
{
   NEEDS("shaderSubgroupExtendedTypes", "VK_KHR_shader_subgroup_extended_types");
   expect_as_interpreted(R"(void main() {
      results[id] = uvec4(unpack32(subgroupInclusiveAdd(pack64(uvec2(a, b)))),
                          pack32(subgroupMin(unpack8(int(a)))), subgroupAdd(float16_t(a % 8)));
   })");
}

TEST_F(shader_features, older_subgroup_instructions_agree)
{
   NEEDS("VK_EXT_shader_subgroup_ballot", "VK_EXT_shader_subgroup_vote");
   EXPECT_EQ(run_instructions(R"(OpCapability SubgroupBallotKHR
                                 OpCapability SubgroupVoteKHR
                                 OpExtension "SPV_KHR_shader_ballot"
                                 OpExtension "SPV_KHR_subgroup_vote")",
                              R"(%less = OpULessThan %bool %a %b
                                 %ballot = OpSubgroupBallotKHR %uvec4 %less
                                 %bits = OpCompositeExtract %uint %ballot 0
                                 %every = OpSubgroupAllKHR %bool %less
                                 %leader = OpSubgroupFirstInvocationKHR %uint %b
                                 %chosen = OpSelect %uint %every %zero %leader
                                 %result = OpIAdd %uint %bits %chosen)",
                              {1, 100, 5, 2, 3, 4, 9, 9}),
             std::vector<uint32_t>(4, 0b0101 + 100));
}

TEST_F(shader_features, packed_dot_products_saturate)
{
   NEEDS("shaderIntegerDotProduct", "VK_KHR_shader_integer_dot_product", "VK_KHR_spirv_1_4");
   const auto product = [&](const std::string &instruction) {
      return run_instructions(
         "OpCapability DotProduct\nOpCapability DotProductInput4x8BitPacked",
         "%result = " + instruction + " PackedVectorFormat4x8Bit",
         {0x01020304, 0x05060708, 0xff000002, 0xff0000fe, 0x7fffffff, 0x7fffffff});
   };
   using words = std::vector<uint32_t>;
   EXPECT_EQ(product("OpUDot %uint %a %b"),
             words({70, 255 * 255 + 508, 127 * 127 + 3 * 255 * 255}));
   EXPECT_EQ(product("OpSDot %uint %a %b"), words({70, uint32_t(-3), 127 * 127 + 3}));
   EXPECT_EQ(product("OpSUDot %uint %a %b"), words({70, 508 - 255, 127 * 127 - 3 * 255}));
   EXPECT_EQ(product("OpSDotAccSat %uint %a %b %a"),
             words({0x01020304 + 70, 0xfeffffff, 0x7fffffff}));
}

TEST_F(shader_features, non_semantic_instructions_change_nothing)
{
   NEEDS("VK_KHR_shader_non_semantic_info");
   EXPECT_EQ(run_instructions(R"(%notes = OpExtInstImport "NonSemantic.Notes")",
                              "%note = OpExtInst %void %notes 3 %a\n%result = OpIAdd %uint %a %b",
                              {2, 3}),
             std::vector<uint32_t>{5});
}

TEST_F(shader_features, varyings_may_have_16_bits)
{
   NEEDS("storageInputOutput16");
   const std::string start =
      "#version 460\n#extension GL_EXT_shader_explicit_arithmetic_types : require\n";
   const image target = make_image({.format = VK_FORMAT_R32G32B32A32_SFLOAT, .extent = {4, 1, 1}});
   draw(make_graphics({.vertex = start + R"(
                          layout(location = 0) out f16vec2 across;
                          layout(location = 1) out i16vec2 numbers;
                          void main() {
                             vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0;
                             across = f16vec2(corner * 8.0);
                             numbers = i16vec2(gl_VertexIndex - 300, 7);
                             gl_Position = vec4(corner * 2.0 - 1.0, 0.5, 1.0);
                          })",
                       .fragment = start + R"(
                          layout(location = 0) in f16vec2 across;
                          layout(location = 1) flat in i16vec2 numbers;
                          layout(location = 0) out f16vec4 color;
                          void main() { color = f16vec4(across, numbers); })",
                       .colors = {target.format}}),
        target);
   EXPECT_EQ(
      read<vec4>(target),
      std::vector<vec4>({{1, 4, -300, 7}, {3, 4, -300, 7}, {5, 4, -300, 7}, {7, 4, -300, 7}}));
}

} // namespace

} // namespace tepui::test
