#pragma once

#include "vulkan/device.h"

namespace tepui::vulkan {

constexpr uint32_t max_push_descriptors = 32;

struct set_binding : placed_binding {
   /// Their descriptors, one after another; empty if the samplers can be written.
   std::vector<std::byte> immutable_samplers;
};

/// Sets and pipeline layouts outlive the handle of their set layout, and so share this.
struct set_layout {
   set_layout(const descriptor_sizes &sizes, const VkDescriptorSetLayoutCreateInfo &info);

   /// The first binding whose number is at least this.
   const set_binding *find(uint32_t number) const;
   /// Of a set whose last binding, if its count is variable, has this many descriptors.
   uint64_t bytes_with(uint32_t variable_count) const;

   /// In order of number, without the empty ones. A dynamic one's offset counts buffers.
   std::vector<set_binding> bindings;
   uint64_t bytes = 0;
   uint32_t dynamic_buffers = 0;
   bool has_variable_count = false;
};

struct descriptor_set_layout : object {
   explicit descriptor_set_layout(std::shared_ptr<const set_layout> shared)
      : shared(std::move(shared))
   {
   }

   std::shared_ptr<const set_layout> shared;
};

struct pipeline_layout : object {
   struct placed_set {
      std::shared_ptr<const set_layout> layout;
      uint32_t first_dynamic_buffer;
   };

   explicit pipeline_layout(const VkPipelineLayoutCreateInfo &info);

   /// As the compiler takes them.
   std::vector<descriptor_binding> all_bindings() const;

   std::vector<placed_set> sets;
};

/// Consecutive descriptors to write, from Vulkan's structures for their type.
struct descriptor_write {
   uint32_t binding;
   uint32_t element;
   uint32_t count;
   const std::byte *source;
   size_t stride;
};

descriptor_write to_descriptor_write(const VkWriteDescriptorSet &write);

/// The bytes of a set, in a pool or pushed, and its dynamic buffers.
struct set_contents {
   void write_immutable_samplers();
   void write(const device &owner, descriptor_write written);

   std::shared_ptr<const set_layout> layout;
   std::span<std::byte> bytes;
   std::vector<gallium::buffer_range> dynamic_buffers;
};

struct descriptor_set : object {
   set_contents contents;
   gallium::device_address address = 0;
};

struct descriptor_update_template : object {
   explicit descriptor_update_template(const VkDescriptorUpdateTemplateCreateInfo &info);

   void apply(const device &owner, set_contents &set, const void *data) const;

   std::vector<VkDescriptorUpdateTemplateEntry> entries;
   VkPipelineBindPoint bind_point;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkDescriptorSetLayout, descriptor_set_layout);
TEPUI_HANDLE(VkPipelineLayout, pipeline_layout);
TEPUI_HANDLE(VkDescriptorSet, descriptor_set);
TEPUI_HANDLE(VkDescriptorUpdateTemplate, descriptor_update_template);
