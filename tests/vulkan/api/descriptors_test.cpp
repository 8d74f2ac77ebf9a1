#include "vulkan/harness.h"

#include <numeric>

namespace tepui::test {

namespace {

using words = std::vector<uint32_t>;

constexpr VkDescriptorType storage_buffer = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
constexpr VkDescriptorType combined = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
constexpr VkDescriptorType inline_block = VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
constexpr VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;

VkDescriptorBufferInfo whole(const buffer &bound)
{
   return {bound.handle, 0, VK_WHOLE_SIZE};
}

class descriptors : public vulkan_test {
protected:
   struct binding {
      uint32_t number;
      VkDescriptorType type;
      uint32_t count = 1;
      VkDescriptorBindingFlags flags = 0;
      const VkSampler *samplers = nullptr;
   };

   VkDescriptorSetLayout set_layout(const std::vector<binding> &given,
                                    VkDescriptorSetLayoutCreateFlags flags = 0)
   {
      std::vector<VkDescriptorSetLayoutBinding> bindings;
      std::vector<VkDescriptorBindingFlags> each;
      for (const binding &one : given) {
         bindings.push_back(
            {one.number, one.type, one.count, VK_SHADER_STAGE_COMPUTE_BIT, one.samplers});
         each.push_back(one.flags);
         if (one.flags & VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT)
            flags |= VK_DESCRIPTOR_SET_LAYOUT_CREATE_UPDATE_AFTER_BIND_POOL_BIT;
         if (one.count != 0)
            sizes.push_back({one.type, one.count * sets_per_pool});
      }
      const uint32_t count = given.size();
      const auto chained =
         typed<VkDescriptorSetLayoutBindingFlagsCreateInfo>({{}, nullptr, count, each.data()});
      return create(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                    {{}, &chained, flags, count, bindings.data()});
   }

   /// With room for `sets_per_pool` of each layout so far.
   VkDescriptorPool new_pool()
   {
      const auto blocks = typed<VkDescriptorPoolInlineUniformBlockCreateInfo>({{}, nullptr, 8});
      return create(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                    {{},
                     host.has("inlineUniformBlock") ? &blocks : nullptr,
                     VK_DESCRIPTOR_POOL_CREATE_FREE_DESCRIPTOR_SET_BIT |
                        VK_DESCRIPTOR_POOL_CREATE_UPDATE_AFTER_BIND_BIT,
                     sets_per_pool,
                     uint32_t(sizes.size()),
                     sizes.data()});
   }

   VkDescriptorSet new_set(VkDescriptorSetLayout layout, const void *chain = nullptr)
   {
      const auto info = typed<VkDescriptorSetAllocateInfo>({{}, chain, new_pool(), 1, &layout});
      VkDescriptorSet set;
      check(vkAllocateDescriptorSets(device, &info, &set));
      return set;
   }

   static VkWriteDescriptorSet writing(VkDescriptorSet set, uint32_t number, uint32_t element,
                                       const descriptor &given)
   {
      return typed<VkWriteDescriptorSet>({{},
                                          nullptr,
                                          set,
                                          number,
                                          element,
                                          given.count(),
                                          given.type,
                                          given.images.data(),
                                          given.buffers.data(),
                                          given.texel_buffers.data()});
   }

   void update(VkDescriptorSet set, uint32_t number, uint32_t element, const descriptor &given)
   {
      const VkWriteDescriptorSet write = writing(set, number, element, given);
      vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
   }

   void update_block(VkDescriptorSet set, uint32_t number, uint32_t offset, const words &values)
   {
      const uint32_t bytes = values.size() * 4;
      const auto data =
         typed<VkWriteDescriptorSetInlineUniformBlock>({{}, nullptr, bytes, values.data()});
      const auto write =
         typed<VkWriteDescriptorSet>({{}, &data, set, number, offset, bytes, inline_block});
      vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
   }

   /// Binds a shader with these sets, and returns its layout.
   VkPipelineLayout use_shader(const std::vector<VkDescriptorSetLayout> &sets,
                               const std::string &source)
   {
      const VkPipelineLayout layout = create(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                                             {{}, nullptr, 0, uint32_t(sets.size()), sets.data()});
      bind(make_compute(source, {}, [&](auto &info) { info.layout = layout; }));
      return layout;
   }

   void bind_sets(VkPipelineLayout layout, uint32_t first, const std::vector<VkDescriptorSet> &sets,
                  const words &offsets = {})
   {
      vkCmdBindDescriptorSets(commands, compute, layout, first, sets.size(), sets.data(),
                              offsets.size(), offsets.data());
   }

   void run()
   {
      vkCmdDispatch(commands, 1, 1, 1);
      barrier();
   }

   buffer holding(uint32_t value) { return make_buffer(words{value, 0, 0, 0}); }

   image texture_of(const words &texels)
   {
      const image made =
         make_image({.format = VK_FORMAT_R32_UINT, .extent = {uint32_t(texels.size()), 1, 1}});
      write(made, texels);
      return made;
   }

   static constexpr uint32_t sets_per_pool = 3;
   std::vector<VkDescriptorPoolSize> sizes;
   const buffer results = make_buffer(16);
};

TEST_F(descriptors, writes_and_copies_run_on_into_the_next_binding)
{
   const VkDescriptorSetLayout layout = set_layout({{4, storage_buffer, 2},
                                                    {0, storage_buffer},
                                                    {2, storage_buffer, 2},
                                                    {3, storage_buffer, 0}});
   const VkDescriptorSet written = new_set(layout);
   const VkDescriptorSet copied = new_set(layout);
   update(written, 2, 0,
          {storage_buffer,
           {whole(holding(1)), whole(holding(2)), whole(holding(3)), whole(holding(4))}});
   update(copied, 0, 0, storage(results));
   const VkCopyDescriptorSet copies[] = {
      typed<VkCopyDescriptorSet>({{}, nullptr, written, 2, 1, copied, 2, 0, 3}),
      typed<VkCopyDescriptorSet>({{}, nullptr, written, 2, 0, copied, 4, 1, 1})};
   vkUpdateDescriptorSets(device, 0, nullptr, 2, copies);
   bind_sets(use_shader({layout}, R"(
      layout(binding = 0) buffer destination { uvec4 result; };
      layout(binding = 2) buffer low { uint value; } a[2];
      layout(binding = 4) buffer high { uint value; } b[2];
      void main() { result = uvec4(a[0].value, a[1].value, b[0].value, b[1].value); })"),
             0, {copied});
   run();
   EXPECT_EQ(read<uint32_t>(results), (words{2, 3, 4, 1}));
}

TEST_F(descriptors, dynamic_offsets_go_in_order_of_set_and_binding)
{
   constexpr VkDescriptorType dynamic_uniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC;
   constexpr VkDescriptorType dynamic_storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
   const VkDescriptorSetLayout first = set_layout({{5, dynamic_uniform, 2}, {1, dynamic_storage}});
   const VkDescriptorSetLayout second = set_layout({{0, storage_buffer}, {1, dynamic_uniform}});
   words numbers(512);
   std::iota(numbers.begin(), numbers.end(), 0);
   const VkDescriptorBufferInfo window{make_buffer(numbers).handle, 256, 16};
   const VkDescriptorSet sets[] = {new_set(first), new_set(second)};
   update(sets[0], 1, 0, {dynamic_storage, {window}});
   update(sets[0], 5, 0, {dynamic_uniform, {window, window}});
   update(sets[1], 0, 0, storage(results));
   update(sets[1], 1, 0, {dynamic_uniform, {window}});
   const VkPipelineLayout layout = use_shader({first, second}, R"(
      layout(set = 0, binding = 1) buffer A { uint values[]; } a;
      layout(set = 0, binding = 5) uniform B { uint value; } b[2];
      layout(set = 1, binding = 0) buffer destination { uvec4 result; };
      layout(set = 1, binding = 1) uniform C { uint value; } c;
      void main() { result = uvec4(a.values[0] + a.values.length(), b[0].value, b[1].value, c.value); })");
   bind_sets(layout, 0, {sets[0], sets[1]}, {0, 256, 512, 768});
   run();
   EXPECT_EQ(results.as<uint32_t>(), words(4)) << "nothing runs before it is submitted";
   bind_sets(layout, 1, {sets[1]}, {1024});
   run();
   EXPECT_EQ(read<uint32_t>(results), (words{68, 128, 192, 320}));
}

TEST_F(descriptors, immutable_samplers_outlast_writes_and_copies)
{
   const VkSampler repeating = make_sampler();
   const VkSampler clamping = make_sampler({.addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE});
   const VkSampler fixed[] = {clamping, repeating};
   const VkDescriptorSetLayout layout = set_layout({{0, storage_buffer},
                                                    {1, combined, 2, 0, fixed},
                                                    {2, combined},
                                                    {3, VK_DESCRIPTOR_TYPE_SAMPLER, 1, 0, fixed},
                                                    {4, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE}});
   const VkImageView view = texture_of({5, 6}).view;
   const VkDescriptorSet set = new_set(layout);
   update(set, 0, 0, storage(results));
   update(set, 1, 1, sampled(view, clamping));
   update(set, 2, 0, sampled(view, repeating));
   update(set, 4, 0, sampled(view, nullptr));
   const auto copy = typed<VkCopyDescriptorSet>({{}, nullptr, set, 2, 0, set, 1, 0, 1});
   vkUpdateDescriptorSets(device, 0, nullptr, 1, &copy);
   bind_sets(use_shader({layout}, R"(
      layout(binding = 0) buffer destination { uvec4 result; };
      layout(binding = 1) uniform usampler2D with_fixed[2];
      layout(binding = 2) uniform usampler2D with_written;
      layout(binding = 3) uniform sampler lone;
      layout(binding = 4) uniform utexture2D picture;
      #define PAST(s) textureLod(s, vec2(1.25, 0.5), 0).x
      void main()
      {
         result = uvec4(PAST(with_fixed[0]), PAST(with_fixed[1]), PAST(with_written),
                        PAST(usampler2D(picture, lone)));
      })"),
             0, {set});
   run();
   EXPECT_EQ(read<uint32_t>(results), (words{6, 5, 5, 6}));
}

TEST_F(descriptors, a_template_writes_every_kind)
{
   NEEDS("VK_KHR_descriptor_update_template", "inlineUniformBlock", "VK_EXT_inline_uniform_block");
   constexpr VkDescriptorType texel_buffer = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
   const VkDescriptorSetLayout layout =
      set_layout({{0, storage_buffer, 2}, {1, inline_block, 12}, {2, combined}, {3, texel_buffer}});
   struct data {
      VkDescriptorBufferInfo first;
      VkDescriptorImageInfo picture;
      VkDescriptorBufferInfo second;
      VkBufferView texels;
      uint32_t block[2];
   } const given{whole(results),
                 sampled(texture_of({3}).view, make_sampler()).images[0],
                 whole(holding(1)),
                 make_view(holding(4), VK_FORMAT_R32_UINT),
                 {9, 2}};
   const VkDescriptorUpdateTemplateEntry entries[] = {
      {0, 0, 2, storage_buffer, offsetof(data, first), offsetof(data, second)},
      {1, 4, 8, inline_block, offsetof(data, block), 77},
      {2, 0, 1, combined, offsetof(data, picture)},
      {3, 0, 1, texel_buffer, offsetof(data, texels)},
   };
   const VkDescriptorSet set = new_set(layout);
   vkUpdateDescriptorSetWithTemplate(
      device, set,
      create(
         vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
         {{}, nullptr, 0, 4, entries, VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET, layout}),
      &given);
   bind_sets(use_shader({layout}, R"(
      layout(binding = 0) buffer destination { uvec4 value; } buffers[2];
      layout(binding = 1) uniform block { uvec3 inlined; };
      layout(binding = 2) uniform usampler2D picture;
      layout(binding = 3) uniform usamplerBuffer texels;
      void main()
      {
         buffers[0].value = uvec4(buffers[1].value.x, inlined.z, texelFetch(picture, ivec2(0), 0).x,
                                  texelFetch(texels, 0).x);
      })"),
             0, {set});
   run();
   EXPECT_EQ(read<uint32_t>(results), (words{1, 2, 3, 4}));
}

TEST_F(descriptors, a_push_keeps_what_it_does_not_write)
{
   NEEDS("VK_KHR_push_descriptor");
   const VkSampler fixed = make_sampler({.addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE});
   const VkDescriptorSetLayout pushed =
      set_layout({{0, storage_buffer}, {1, storage_buffer}, {2, combined, 1, 0, &fixed}},
                 VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR);
   const descriptor first[] = {storage(results), storage(holding(1)),
                               sampled(texture_of({0, 10}).view, fixed)};
   const VkPipelineLayout layout = use_shader({set_layout({}), pushed}, R"(
      layout(set = 1, binding = 0) buffer destination { uint count; uint seen[]; };
      layout(set = 1, binding = 1) buffer source { uint value; };
      layout(set = 1, binding = 2) uniform usampler2D picture;
      void main() { seen[count++] = value + textureLod(picture, vec2(1.25), 0).x; })");
   const VkWriteDescriptorSet writes[] = {writing(nullptr, 0, 0, first[0]),
                                          writing(nullptr, 1, 0, first[1]),
                                          writing(nullptr, 2, 0, first[2])};
   VK_FUNCTION(vkCmdPushDescriptorSetKHR)(commands, compute, layout, 1, 3, writes);
   run();
   const descriptor second = storage(holding(2));
   const VkWriteDescriptorSet change = writing(nullptr, 1, 0, second);
   VK_FUNCTION(vkCmdPushDescriptorSetKHR)(commands, compute, layout, 1, 1, &change);
   run();

   const VkDescriptorUpdateTemplateEntry entry{1, 0, 1, storage_buffer};
   const VkDescriptorBufferInfo third = whole(holding(3));
   VK_FUNCTION(vkCmdPushDescriptorSetWithTemplateKHR)(
      commands,
      create(vkCreateDescriptorUpdateTemplate, vkDestroyDescriptorUpdateTemplate,
             {{},
              nullptr,
              0,
              1,
              &entry,
              VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_PUSH_DESCRIPTORS_KHR,
              nullptr,
              compute,
              layout,
              1}),
      layout, 1, &third);
   run();
   EXPECT_EQ(read<uint32_t>(results), (words{3, 11, 12, 13}));
}

TEST_F(descriptors, every_kind_is_updated_after_it_is_bound)
{
   NEEDS("descriptorBindingUniformBufferUpdateAfterBind",
         "descriptorBindingSampledImageUpdateAfterBind",
         "descriptorBindingStorageImageUpdateAfterBind",
         "descriptorBindingStorageBufferUpdateAfterBind",
         "descriptorBindingUniformTexelBufferUpdateAfterBind",
         "descriptorBindingStorageTexelBufferUpdateAfterBind",
         "descriptorBindingInlineUniformBlockUpdateAfterBind");
   const descriptor late[] = {storage(results),
                              uniform(holding(1)),
                              sampled(texture_of({2}).view, make_sampler()),
                              storage(texture_of({4}).view),
                              uniform(make_view(holding(8), VK_FORMAT_R32_UINT)),
                              storage(make_view(holding(16), VK_FORMAT_R32_UINT))};
   std::vector<binding> bindings{{6, inline_block, 4, VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT}};
   for (uint32_t i = 0; i < std::size(late); i++)
      bindings.push_back({i, late[i].type, 1, VK_DESCRIPTOR_BINDING_UPDATE_AFTER_BIND_BIT});
   const VkDescriptorSetLayout layout = set_layout(bindings);
   const VkDescriptorSet set = new_set(layout);
   bind_sets(use_shader({layout}, R"(
      layout(binding = 0) buffer destination { uint result; };
      layout(binding = 1) uniform A { uint a; };
      layout(binding = 2) uniform usampler2D b;
      layout(binding = 3, r32ui) uniform uimage2D c;
      layout(binding = 4) uniform usamplerBuffer d;
      layout(binding = 5, r32ui) uniform uimageBuffer e;
      layout(binding = 6) uniform F { uint f; };
      void main()
      {
         result = a + texelFetch(b, ivec2(0), 0).x + imageLoad(c, ivec2(0)).x + texelFetch(d, 0).x +
                  imageLoad(e, 0).x + f;
      })"),
             0, {set});
   run();
   for (uint32_t i = 0; i < std::size(late); i++)
      update(set, i, 0, late[i]);
   update_block(set, 6, 0, {32});
   EXPECT_EQ(read<uint32_t>(results)[0], 63U);
}

TEST_F(descriptors, a_variable_array_is_partly_bound_and_updated_while_pending)
{
   NEEDS("VK_EXT_descriptor_indexing", "descriptorIndexing", "runtimeDescriptorArray",
         "descriptorBindingPartiallyBound", "descriptorBindingVariableDescriptorCount",
         "descriptorBindingUpdateUnusedWhilePending");
   const VkDescriptorSetLayout layout =
      set_layout({{0, storage_buffer, 1000,
                   VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT |
                      VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT |
                      VK_DESCRIPTOR_BINDING_UPDATE_UNUSED_WHILE_PENDING_BIT}});
   // A pool for the real count is enough.
   const uint32_t count = 9;
   sizes = {{storage_buffer, count}};
   const auto variable =
      typed<VkDescriptorSetVariableDescriptorCountAllocateInfo>({{}, nullptr, 1, &count});
   const VkDescriptorSet set = new_set(layout, &variable);
   const buffer index = holding(8);
   update(set, 0, 0, storage(index));
   update(set, 0, 8, storage(results));
   bind_sets(use_shader({layout}, R"(
      #extension GL_EXT_nonuniform_qualifier : require
      layout(binding = 0) buffer block { uint value; } buffers[];
      void main() { buffers[buffers[0].value].value = 5; })"),
             0, {set});
   run();
   update(set, 0, 3, storage(index));
   EXPECT_EQ(read<uint32_t>(results)[0], 5U);
}

TEST_F(descriptors, layout_support_reports_the_largest_variable_count)
{
   NEEDS("descriptorBindingVariableDescriptorCount");
   const VkDescriptorSetLayoutBinding array{0, combined, 10, VK_SHADER_STAGE_ALL};
   const VkDescriptorBindingFlags variable = VK_DESCRIPTOR_BINDING_VARIABLE_DESCRIPTOR_COUNT_BIT;
   const auto flags =
      typed<VkDescriptorSetLayoutBindingFlagsCreateInfo>({{}, nullptr, 1, &variable});
   const auto info = typed<VkDescriptorSetLayoutCreateInfo>({{}, &flags, 0, 1, &array});
   auto limit = typed<VkDescriptorSetVariableDescriptorCountLayoutSupport>();
   auto support = typed<VkDescriptorSetLayoutSupport>({.pNext = &limit});
   vkGetDescriptorSetLayoutSupport(device, &info, &support);
   EXPECT_TRUE(support.supported);
   EXPECT_GE(limit.maxVariableDescriptorCount, 1024U);
}

TEST_F(descriptors, a_full_pool_refuses_and_takes_freed_sets_again)
{
   const VkDescriptorSetLayout layout = set_layout({{0, storage_buffer, 5}});
   const VkDescriptorPool pool = new_pool();
   const VkDescriptorSetLayout layouts[] = {layout, layout, layout};
   VkDescriptorSet sets[3];
   const auto allocate = [&](uint32_t count, VkDescriptorSet *made) {
      const auto info = typed<VkDescriptorSetAllocateInfo>({{}, nullptr, pool, count, layouts});
      return vkAllocateDescriptorSets(device, &info, made);
   };
   for (int round = 0; round < 3; round++) {
      ASSERT_EQ(allocate(3, sets), VK_SUCCESS);
      check(vkFreeDescriptorSets(device, pool, 1, &sets[round]));
      if (host.is_tepui()) {
         VkDescriptorSet two[2];
         EXPECT_EQ(allocate(2, two), VK_ERROR_OUT_OF_POOL_MEMORY);
         EXPECT_EQ(two[0], nullptr);
      }
      EXPECT_EQ(allocate(1, &sets[round]), VK_SUCCESS);
      check(vkResetDescriptorPool(device, pool, 0));
   }
}

TEST_F(descriptors, a_full_heap_of_views_is_an_error_until_memory_is_freed)
{
   if (!std::string_view(host.properties.deviceName).starts_with("Tepui Intel"))
      GTEST_SKIP() << "only that device keeps its descriptors' states in a heap";
   gpu plain({.validates = false});
   for (int round = 0; round < 2; round++) {
      workbench bench(plain);
      const buffer viewed = bench.make_buffer(1 << 20);
      const pipeline shader =
         bench.make_compute("layout(binding = 0) buffer block { uint words[]; };"
                            "void main() { words[0] = words.length(); }",
                            {storage(viewed, 0, 64)});
      bench.dispatch(shader);
      EXPECT_EQ(bench.read<uint32_t>(viewed)[0], 16U);
      EXPECT_TRUE(plain.take_errors().empty());
      if (round)
         break;

      // One more than fits beside the null view.
      VkDescriptorBufferInfo part{viewed.handle};
      const auto write = typed<VkWriteDescriptorSet>(
         {{}, nullptr, shader.set, 0, 0, 1, storage_buffer, nullptr, &part});
      for (uint32_t i = 0; i < 1 << 20; i++) {
         part = {viewed.handle, i / 1024 * 64, (i % 1024 + 1) * 64};
         vkUpdateDescriptorSets(plain.device, 1, &write, 0, nullptr);
      }
      const std::vector<std::string> errors = plain.take_errors();
      ASSERT_EQ(errors.size(), 1U);
      EXPECT_PRED_FORMAT2(testing::IsSubstring, "only 1048575 different views", errors[0]);
   }
}

TEST_F(descriptors, null_descriptors_replace_real_ones_and_read_as_zeros)
{
   NEEDS("nullDescriptor", "VK_EXT_robustness2");
   std::vector<descriptor> given{
      storage(results), storage(holding(1)), sampled(texture_of({2}).view, make_sampler()),
      storage(texture_of({3}).view), uniform(make_view(holding(4), VK_FORMAT_R32_UINT))};
   const pipeline reader = make_compute(R"(
      layout(binding = 0) buffer destination { uvec4 result; };
      layout(binding = 1) buffer A { uint a[]; };
      layout(binding = 2) uniform usampler2D b;
      layout(binding = 3, r32ui) uniform uimage2D c;
      layout(binding = 4) uniform usamplerBuffer d;
      void main()
      {
         result = 7 + uvec4(a[0] + a.length(), textureLod(b, vec2(0), 0).x + textureSize(b, 0).x,
                            imageLoad(c, ivec2(0)).x, texelFetch(d, 0).x);
      })",
                                        given);
   given[1].buffers[0].buffer = nullptr;
   given[2].images[0].imageView = nullptr;
   given[3].images[0].imageView = nullptr;
   given[4].texel_buffers[0] = nullptr;
   for (uint32_t i = 1; i < given.size(); i++)
      update(reader.set, i, 0, given[i]);
   dispatch(reader);
   EXPECT_EQ(read<uint32_t>(results), words(4, 7));
}

} // namespace

} // namespace tepui::test
