// Creating pipelines: specialization, caches, feedback, faults and threads.

#include "vulkan/harness.h"

#include <algorithm>
#include <thread>

namespace tepui::test {

namespace {

using words = std::vector<uint32_t>;

/// Stores its specialization constant at the index that is pushed.
constexpr const char *storing_shader = R"(
   layout(constant_id = 3) const uint value = 0;
   layout(binding = 0) buffer destination { uint results[]; };
   layout(push_constant) uniform constants { uint index; };
   void main() { results[index] = value; })";

class pipelines : public vulkan_test {
protected:
   struct creation {
      VkResult result;
      VkPipeline handle;
      bool was_in_cache;
   };

   /// The caller destroys it. Any thread may call this.
   creation try_storing(uint32_t value, VkPipelineCache cache,
                        VkPipelineCreateFlags flags = 0) const
   {
      const VkSpecializationMapEntry entry{3, 0, 4};
      const VkSpecializationInfo values{1, &entry, 4, &value};
      VkPipelineCreationFeedback feedback{};
      const auto wanted = typed<VkPipelineCreationFeedbackCreateInfo>({{}, nullptr, &feedback});
      auto info = typed<VkComputePipelineCreateInfo>({{}, &wanted, flags, stage, shape.layout});
      info.stage.pSpecializationInfo = &values;
      VkPipeline made = nullptr;
      const VkResult result = vkCreateComputePipelines(device, cache, 1, &info, nullptr, &made);
      return {result, made,
              (feedback.flags & VK_PIPELINE_CREATION_FEEDBACK_APPLICATION_PIPELINE_CACHE_HIT_BIT) !=
                 0};
   }

   /// Runs it, destroys it, and returns what it stored.
   uint32_t use_up(const creation &made)
   {
      check(made.result, "creating a pipeline");
      pipeline bound = shape;
      bound.handle = made.handle;
      push(bound, 0U);
      dispatch(bound);
      const uint32_t stored = read<uint32_t>(results)[0];
      vkDestroyPipeline(device, made.handle, nullptr);
      return stored;
   }

   VkPipelineCache new_cache(const std::string &data = {})
   {
      return create(vkCreatePipelineCache, vkDestroyPipelineCache,
                    {{}, nullptr, 0, data.size(), data.data()});
   }

   std::string data_of(VkPipelineCache cache)
   {
      size_t size = 0;
      check(vkGetPipelineCacheData(device, cache, &size, nullptr));
      std::string data(size, '\0');
      EXPECT_EQ(vkGetPipelineCacheData(device, cache, &size, data.data()), VK_SUCCESS);
      return data;
   }

   std::string data_with(const words &values)
   {
      const VkPipelineCache cache = new_cache();
      for (const uint32_t value : values) {
         const creation made = try_storing(value, cache);
         EXPECT_FALSE(made.was_in_cache);
         vkDestroyPipeline(device, made.handle, nullptr);
      }
      return data_of(cache);
   }

   const buffer results = make_buffer(256);
   const pipeline shape = make_layout(std::vector{storage(results)});
   const VkPipelineShaderStageCreateInfo stage =
      make_stage(VK_SHADER_STAGE_COMPUTE_BIT, storing_shader);
};

class pipeline_caches : public pipelines {
   void SetUp() override
   {
      if (!host.is_tepui())
         GTEST_SKIP() << "a cache need not keep anything";
   }
};

TEST_F(pipelines, specialization_takes_each_size_of_value)
{
   NEEDS("shaderFloat64", "maintenance4");
   struct values {
      double wide = 2.5;
      uint32_t width = 3;
      VkBool32 flag = true;
      uint32_t unused = 1;
   } const given;
   const VkSpecializationMapEntry entries[] = {{2, offsetof(values, flag), 4},
                                               {0, offsetof(values, width), 4},
                                               {9, offsetof(values, unused), 4},
                                               {1, offsetof(values, wide), 8}};
   const VkSpecializationInfo info{4, entries, sizeof(given), &given};
   dispatch(make_compute(R"(
      layout(local_size_x_id = 0) in;
      layout(constant_id = 1) const double wide = 0;
      layout(constant_id = 2) const bool flag = false;
      layout(constant_id = 3) const uint untouched = 100;
      layout(binding = 0) buffer destination { uint results[]; };
      void main() { results[gl_LocalInvocationIndex] = flag ? uint(wide * 2) + untouched : 1; })",
                         {storage(results)},
                         [&](auto &made) { made.stage.pSpecializationInfo = &info; }));
   words stored = read<uint32_t>(results);
   stored.resize(4);
   EXPECT_EQ(stored, (words{105, 105, 105, 0}));
}

TEST_F(pipelines, unoptimised_code_gives_the_same_result)
{
   EXPECT_EQ(use_up(try_storing(6, nullptr, VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT)), 6U);
}

TEST_F(pipeline_caches, stored_programs_load_and_run)
{
   NEEDS("VK_EXT_pipeline_creation_feedback");
   const VkPipelineCache merged = new_cache(data_with({1}));
   const VkPipelineCache other = new_cache(data_with({2}));
   check(vkMergePipelineCaches(device, merged, 1, &other));
   for (const uint32_t value : {1, 2, 3}) {
      const creation made = try_storing(value, merged);
      EXPECT_EQ(made.was_in_cache, value != 3);
      EXPECT_EQ(use_up(made), value);
   }
}

TEST_F(pipeline_caches, damaged_or_foreign_data_is_ignored)
{
   const std::string whole = data_with({4});
   std::vector<std::string> damaged{whole.substr(0, 5), whole.substr(0, 40),
                                    whole.substr(0, whole.size() - 1), std::string(300, '\xff')};
   // The header's fields and UUID, then the entry's checksum, key and size, then the program.
   for (const size_t at :
        {0UL, 4UL, 8UL, 12UL, 20UL, 32UL, 44UL, 56UL, 63UL, 64UL, whole.size() - 1})
      damaged.emplace_back(whole)[at] ^= 0x40;
   for (const std::string &data : damaged)
      EXPECT_EQ(data_of(new_cache(data)), whole.substr(0, sizeof(VkPipelineCacheHeaderVersionOne)));
   EXPECT_EQ(use_up(try_storing(4, new_cache(damaged.back()))), 4U);
}

TEST_F(pipeline_caches, a_short_buffer_gets_whole_entries)
{
   const VkPipelineCache cache = new_cache(data_with({1, 2}));
   std::string data = data_of(cache);
   size_t size = data.size() - 1;
   EXPECT_EQ(vkGetPipelineCacheData(device, cache, &size, data.data()), VK_INCOMPLETE);
   EXPECT_GT(size, sizeof(VkPipelineCacheHeaderVersionOne));
   data.resize(size);
   EXPECT_EQ(data_of(new_cache(data)), data);
   size = 31;
   EXPECT_EQ(vkGetPipelineCacheData(device, cache, &size, data.data()), VK_INCOMPLETE);
   EXPECT_EQ(size, 0U);
}

TEST_F(pipeline_caches, compiling_can_be_forbidden)
{
   NEEDS("pipelineCreationCacheControl", "VK_EXT_pipeline_creation_cache_control");
   constexpr VkPipelineCreateFlags forbid =
      VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
   const VkPipelineCache cache = new_cache(data_with({1}));
   EXPECT_EQ(use_up(try_storing(1, cache, forbid)), 1U);
   EXPECT_EQ(try_storing(2, cache, forbid).result, VK_PIPELINE_COMPILE_REQUIRED);
   // The code went with the last pipeline that had it.
   EXPECT_EQ(try_storing(1, nullptr, forbid).result, VK_PIPELINE_COMPILE_REQUIRED);

   for (const bool stops : {false, true}) {
      const auto allowed =
         typed<VkComputePipelineCreateInfo>({.stage = stage, .layout = shape.layout});
      VkComputePipelineCreateInfo infos[] = {allowed, allowed};
      infos[0].flags = forbid | (stops ? VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT : 0);
      VkPipeline made[2];
      EXPECT_EQ(vkCreateComputePipelines(device, nullptr, 2, infos, nullptr, made),
                VK_PIPELINE_COMPILE_REQUIRED);
      EXPECT_EQ(made[0], nullptr);
      EXPECT_EQ(made[1] == nullptr, stops);
      vkDestroyPipeline(device, made[1], nullptr);
   }
}

TEST_F(pipelines, many_threads_create_and_destroy_through_one_cache)
{
   constexpr uint32_t threads = 6;
   constexpr uint32_t kinds = 3;
   const VkPipelineCache cache = new_cache();
   std::vector<creation> made(threads);
   const auto churn = [&](uint32_t i) {
      for (uint32_t round = 0; round < 4; round++) {
         const creation passing = try_storing((i + round) % kinds, round % 2 ? cache : nullptr);
         vkDestroyPipeline(device, passing.handle, nullptr);
      }
      made[i] = try_storing(i % kinds, cache);
   };
   std::vector<std::jthread> workers;
   for (uint32_t i = 0; i < threads; i++)
      workers.emplace_back(churn, i);
   workers.clear();
   for (uint32_t i = 0; i < threads; i++)
      EXPECT_EQ(use_up(made[i]), i % kinds);
}

TEST_F(pipelines, a_shader_that_cannot_be_compiled_fails_with_a_message)
{
   NEEDS("VK_EXT_debug_utils");
   if (!host.is_tepui())
      GTEST_SKIP() << "it breaks the rules of valid usage";
   gpu plain({.validates = false});
   workbench bench(plain);
   const words good = compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, "void main() {}");
   const auto message_for = [&](const words &code, const char *entry_point) {
      const VkShaderModule module = bench.create(vkCreateShaderModule, vkDestroyShaderModule,
                                                 {{}, nullptr, 0, code.size() * 4, code.data()});
      const auto replace = [&](VkComputePipelineCreateInfo &info) {
         info.stage.module = module;
         info.stage.pName = entry_point;
      };
      EXPECT_THROW(bench.make_compute("void main() {}", {}, replace), std::runtime_error);
      return plain.take_errors().at(0);
   };
   EXPECT_NE(message_for(good, "absent").find("absent"), std::string::npos);
   EXPECT_NE(message_for({good.begin(), good.end() - 2}, "main").find("compute shader: error"),
             std::string::npos);
   EXPECT_NE(message_for(compile_glsl(VK_SHADER_STAGE_COMPUTE_BIT, storing_shader), "main")
                .find("binding"),
             std::string::npos);
   EXPECT_NO_THROW(bench.make_compute("void main() {}", {}));
}

TEST_F(pipelines, binding_no_pipeline_fails_the_command_buffer)
{
   NEEDS("VK_EXT_debug_utils");
   if (!host.is_tepui())
      GTEST_SKIP() << "it breaks the rules of valid usage";
   gpu plain({.validates = false});
   workbench bench(plain);
   vkCmdBindPipeline(bench.commands, VK_PIPELINE_BIND_POINT_COMPUTE, nullptr);
   vkCmdDispatch(bench.commands, 1, 1, 1);
   EXPECT_EQ(vkEndCommandBuffer(bench.commands), VK_ERROR_UNKNOWN);
   EXPECT_NE(plain.take_errors().at(0).find("no pipeline"), std::string::npos);
}

TEST_F(pipelines, executables_have_statistics_and_listings)
{
   NEEDS("pipelineExecutableInfo", "VK_KHR_pipeline_executable_properties");
   const creation made =
      try_storing(5, nullptr,
                  VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                     VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR);
   const auto whole = typed<VkPipelineInfoKHR>({.pipeline = made.handle});
   const auto executables = enumerate<VkPipelineExecutablePropertiesKHR>(
      VK_FUNCTION(vkGetPipelineExecutablePropertiesKHR), device, &whole);
   ASSERT_EQ(executables.size(), 1U);
   EXPECT_EQ(executables[0].stages, VK_SHADER_STAGE_COMPUTE_BIT);

   const auto first = typed<VkPipelineExecutableInfoKHR>({.pipeline = made.handle});
   const auto statistics = enumerate<VkPipelineExecutableStatisticKHR>(
      VK_FUNCTION(vkGetPipelineExecutableStatisticsKHR), device, &first);
   EXPECT_TRUE(std::ranges::any_of(statistics, [](const auto &one) { return one.value.u64 != 0; }));

   const auto get_texts = VK_FUNCTION(vkGetPipelineExecutableInternalRepresentationsKHR);
   auto texts = enumerate<VkPipelineExecutableInternalRepresentationKHR>(get_texts, device, &first);
   ASSERT_FALSE(texts.empty());
   ASSERT_GT(texts[0].dataSize, 8U);
   std::string text(9, '?');
   texts[0].pData = text.data();
   texts[0].dataSize = 8;
   uint32_t count = texts.size();
   EXPECT_EQ(get_texts(device, &first, &count, texts.data()), VK_INCOMPLETE);
   EXPECT_EQ(text.find('\0'), 7U);
   EXPECT_EQ(text.back(), '?');
   EXPECT_EQ(use_up(made), 5U);
}

TEST_F(pipelines, state_that_is_ignored_is_not_read)
{
   NEEDS("vertexPipelineStoresAndAtomics");
   if (!host.is_tepui())
      GTEST_SKIP() << "the layers read it";
   gpu plain({.validates = false});
   workbench bench(plain);
   const buffer count = bench.make_buffer(4);
   const pipeline silent = bench.make_graphics({
      .vertex = "layout(binding = 0) buffer B { uint count; }; void main() { atomicOr(count, 1 << "
                "gl_VertexIndex); }",
      .descriptors = {storage(count)},
      .raster = {.rasterizerDiscardEnable = true},
      .adjust =
         [](VkGraphicsPipelineCreateInfo &info) {
            const auto spoil = [](auto &...pointers) {
               ((pointers = reinterpret_cast<std::remove_reference_t<decltype(pointers)>>(8)), ...);
            };
            spoil(info.pTessellationState, info.pViewportState, info.pMultisampleState,
                  info.pDepthStencilState, info.pColorBlendState);
         },
   });
   bench.draw(silent, bench.make_image());
   EXPECT_EQ(bench.read<uint32_t>(count), words{7});
}

} // namespace

} // namespace tepui::test
