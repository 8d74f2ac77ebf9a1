#pragma once

#include "vulkan/harness/descriptions.h"
#include "vulkan/harness/gpu.h"

#include <array>
#include <span>

namespace tepui::test {

/// Vulkan without the ceremony, for tests and benchmarks. It destroys what it made when it goes,
/// and throws std::runtime_error if a call fails. `commands` is always recording, and every command
/// that is recorded for you ends with a full barrier.
class workbench {
public:
   explicit workbench(gpu &host);
   workbench(const workbench &) = delete;
   virtual ~workbench();

   /// Throws if the queue cannot draw. What is made or recorded for you calls it where it must.
   virtual void require_graphics() const;

   // Objects

   /// It starts as zeros.
   buffer make_buffer(size_t bytes, VkBufferUsageFlags left_out = 0);
   template <typename T>
   buffer make_buffer(const std::vector<T> &contents, VkBufferUsageFlags left_out = 0)
   {
      const buffer made = make_buffer(contents.size() * sizeof(T), left_out);
      std::memcpy(made.data, contents.data(), made.size);
      return made;
   }
   VkBufferView make_view(const buffer &source, VkFormat format, VkDeviceSize offset = 0,
                          VkDeviceSize range = VK_WHOLE_SIZE);
   /// Its tiling is linear if $TEPUI_TEST_LINEAR_IMAGES is set.
   image make_image(const image_options &options = {});
   /// It fills in `sType` and `image`, and the format and range if they are zero.
   VkImageView make_view(const image &source, VkImageViewCreateInfo info);
   VkSampler make_sampler(VkSamplerCreateInfo info = {});
   VkQueryPool make_queries(VkQueryType type, uint32_t count,
                            VkQueryPipelineStatisticFlags statistics = 0);
   /// Takes GLSL, which is given `#version 460` if it has none.
   VkShaderModule make_shader(VkShaderStageFlagBits stage, const std::string &source);
   VkPipelineShaderStageCreateInfo make_stage(VkShaderStageFlagBits stage,
                                              const std::string &source);
   /// A layout and set, with no pipeline yet.
   pipeline make_layout(std::span<const descriptor> descriptors);
   pipeline make_compute(const std::string &source, const std::vector<descriptor> &descriptors,
                         const std::function<void(VkComputePipelineCreateInfo &)> &adjust = {});
   pipeline make_graphics(graphics_options options);
   /// For objects of your own: these run last first, once the device is idle.
   void at_exit(std::function<void()> destroy) { destructors.push_back(std::move(destroy)); }
   /// Calls a vkCreate function, and arranges for the vkDestroy one. It fills in `sType`.
   template <typename Info, typename Handle>
   Handle create(VkResult (*make)(VkDevice, const Info *, const VkAllocationCallbacks *, Handle *),
                 void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks *), Info info)
   {
      info.sType = structure_type<Info>;
      Handle made = nullptr;
      check(make(device, &info, nullptr, &made), "creating an object");
      at_exit([=, this] { destroy(device, made, nullptr); });
      return made;
   }

   // Commands

   /// With its set.
   void bind(const pipeline &bound);
   template <typename T>
   void push(const pipeline &bound, const T &constants)
   {
      vkCmdPushConstants(commands, bound.layout, VK_SHADER_STAGE_ALL, 0, sizeof(T), &constants);
   }
   void dispatch(const pipeline &bound, uint32_t x = 1, uint32_t y = 1, uint32_t z = 1);
   /// It also sets one viewport and scissor, to the area.
   void begin_rendering(const rendering_options &options);
   void end_rendering();
   /// Clears the target to zeros, and draws in a scope of its own.
   void draw(const pipeline &bound, const image &target, uint32_t vertices = 3,
             uint32_t instances = 1);
   void barrier();
   /// Takes tightly packed texels or blocks.
   template <typename T>
   void write(const image &destination, const std::vector<T> &texels, image_part part = {})
   {
      copy(make_buffer(texels), destination, part);
   }
   void copy(const buffer &source, const image &destination, image_part part = {});
   void copy(const image &source, const buffer &destination, image_part part = {});

   /// Runs what is recorded, waits for it, and starts `commands` again with no state.
   void submit();

   // These submit first.

   template <typename T>
   std::vector<T> read(const buffer &source)
   {
      submit();
      return source.as<T>();
   }
   /// T must be as large as a texel.
   template <typename T = uint32_t>
   std::vector<T> read(const image &source, image_part part = {})
   {
      const VkBufferImageCopy whole = region_of(source, part);
      const VkExtent3D &size = whole.imageExtent;
      const buffer texels =
         make_buffer(sizeof(T) * size.width * size.height * size.depth * source.layers);
      copy(source, texels, part);
      return read<T>(texels);
   }

   gpu &host;
   const VkDevice device;
   VkCommandPool command_pool = nullptr;
   VkCommandBuffer commands = nullptr;

private:
   static VkBufferImageCopy region_of(const image &source, image_part part);
   VkDeviceMemory allocate(const VkMemoryRequirements &needs, VkMemoryPropertyFlags properties);
   void begin_commands();

   std::vector<std::function<void()>> destructors;
};

/// Unoptimised SPIR-V for Vulkan 1.3. Throws the compiler's messages if there is an error.
std::vector<uint32_t> compile_glsl(VkShaderStageFlagBits stage, const std::string &source);

VkImageAspectFlags aspects_of(VkFormat format);

using vec4 = std::array<float, 4>;
using uvec4 = std::array<uint32_t, 4>;

} // namespace tepui::test
