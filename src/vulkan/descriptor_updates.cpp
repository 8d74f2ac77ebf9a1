// Writing and copying descriptors.

#include "vulkan/descriptors.h"
#include "vulkan/resources.h"

#include <cstring>

namespace tepui::vulkan {
namespace {

/// Walks a set's descriptors. Past a binding's last one it goes on in the next binding.
class descriptor_cursor {
public:
   descriptor_cursor(set_contents &set, uint32_t number, uint32_t element)
      : set(set), binding(set.layout->find(number)), element(element)
   {
   }

   /// Must come before each use.
   const set_binding &settle()
   {
      while (element >= binding->count)
         element -= binding++->count;
      return *binding;
   }

   void advance() { element++; }
   std::byte *bytes() const { return &set.bytes[binding->offset + element * binding->stride]; }
   gallium::buffer_range &dynamic_buffer() const
   {
      return set.dynamic_buffers[binding->offset + element];
   }

private:
   set_contents &set;
   const set_binding *binding;
   uint64_t element;
};

/// A template's data need not be aligned.
template <typename Value>
Value read_unaligned(const std::byte *source)
{
   Value value;
   std::memcpy(&value, source, sizeof(value));
   return value;
}

gallium::buffer_range read_buffer(const std::byte *source)
{
   const auto info = read_unaligned<VkDescriptorBufferInfo>(source);
   return range_in(info.buffer, info.offset, info.range);
}

/// The sampler comes last in a descriptor that has one.
size_t sampler_bytes(const set_binding &binding)
{
   return binding.immutable_samplers.size() / binding.count;
}

void write_image(const device &owner, const set_binding &binding, const VkDescriptorImageInfo &info,
                 std::byte *descriptor)
{
   const auto type = descriptor_type(binding.type);
   const bool is_combined = type == descriptor_combined_image_sampler;
   if (type != descriptor_sampler) {
      if (info.imageView)
         owner.driver->describe(info.imageView->view, is_combined ? descriptor_sampled_image : type,
                                descriptor);
      else
         std::memset(descriptor, 0, owner.descriptor_bytes.image);
      descriptor += owner.descriptor_bytes.image;
   }
   if ((is_combined || type == descriptor_sampler) && binding.immutable_samplers.empty() &&
       info.sampler)
      std::memcpy(descriptor, info.sampler->descriptor.data(), owner.descriptor_bytes.sampler);
}

void write_descriptor(const device &owner, descriptor_cursor &cursor, const std::byte *source)
{
   const set_binding &binding = cursor.settle();
   switch (binding.type) {
   case descriptor_inline_uniform_block: *cursor.bytes() = *source; break;
   case descriptor_dynamic_uniform_buffer:
   case descriptor_dynamic_storage_buffer: cursor.dynamic_buffer() = read_buffer(source); break;
   case descriptor_uniform_buffer:
   case descriptor_storage_buffer:
      owner.driver->describe(read_buffer(source), cursor.bytes());
      break;
   case descriptor_uniform_texel_buffer:
   case descriptor_storage_texel_buffer:
      if (const auto texels = read_unaligned<VkBufferView>(source))
         owner.driver->describe(texels->view, cursor.bytes());
      else
         std::memset(cursor.bytes(), 0, binding.stride);
      break;
   default:
      write_image(owner, binding, read_unaligned<VkDescriptorImageInfo>(source), cursor.bytes());
   }
}

void copy_descriptors(const VkCopyDescriptorSet &copy)
{
   descriptor_cursor from(copy.srcSet->contents, copy.srcBinding, copy.srcArrayElement);
   descriptor_cursor to(copy.dstSet->contents, copy.dstBinding, copy.dstArrayElement);
   for (uint32_t i = 0; i < copy.descriptorCount; i++, from.advance(), to.advance()) {
      from.settle();
      const set_binding &binding = to.settle();
      if (binding.is_dynamic())
         to.dynamic_buffer() = from.dynamic_buffer();
      else
         std::memcpy(to.bytes(), from.bytes(), binding.stride - sampler_bytes(binding));
   }
}

} // namespace

descriptor_write to_descriptor_write(const VkWriteDescriptorSet &write)
{
   const auto from = [&](const auto *source) {
      return descriptor_write{write.dstBinding, write.dstArrayElement, write.descriptorCount,
                              reinterpret_cast<const std::byte *>(source), sizeof(*source)};
   };
   switch (write.descriptorType) {
   case VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK:
      return from(static_cast<const std::byte *>(
         find_in_chain<VkWriteDescriptorSetInlineUniformBlock>(write.pNext)->pData));
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
   case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
   case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC: return from(write.pBufferInfo);
   case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
   case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER: return from(write.pTexelBufferView);
   default: return from(write.pImageInfo);
   }
}

void set_contents::write_immutable_samplers()
{
   for (const set_binding &binding : layout->bindings) {
      const size_t size = sampler_bytes(binding);
      for (size_t i = 0; size != 0 && i < binding.count; i++) {
         const uint64_t end = binding.offset + (i + 1) * binding.stride;
         // A variable count may leave the last ones out.
         if (end <= bytes.size())
            std::memcpy(&bytes[end - size], &binding.immutable_samplers[i * size], size);
      }
   }
}

void set_contents::write(const device &owner, descriptor_write written)
{
   descriptor_cursor cursor(*this, written.binding, written.element);
   for (uint32_t i = 0; i < written.count; i++, cursor.advance())
      write_descriptor(owner, cursor, written.source + i * written.stride);
}

descriptor_update_template::descriptor_update_template(
   const VkDescriptorUpdateTemplateCreateInfo &info)
   : entries(info.pDescriptorUpdateEntries,
             info.pDescriptorUpdateEntries + info.descriptorUpdateEntryCount),
     bind_point(info.pipelineBindPoint)
{
   for (VkDescriptorUpdateTemplateEntry &entry : entries) {
      if (entry.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK)
         entry.stride = 1;
   }
}

void descriptor_update_template::apply(const device &owner, set_contents &set,
                                       const void *data) const
{
   for (const VkDescriptorUpdateTemplateEntry &entry : entries)
      set.write(owner, {entry.dstBinding, entry.dstArrayElement, entry.descriptorCount,
                        static_cast<const std::byte *>(data) + entry.offset, entry.stride});
}

void update_descriptor_sets(VkDevice device, uint32_t write_count,
                            const VkWriteDescriptorSet *writes, uint32_t copy_count,
                            const VkCopyDescriptorSet *copies)
{
   for (const VkWriteDescriptorSet &write : std::span(writes, write_count))
      write.dstSet->contents.write(*device, to_descriptor_write(write));
   for (const VkCopyDescriptorSet &copy : std::span(copies, copy_count))
      copy_descriptors(copy);
}

VkResult create_descriptor_update_template(VkDevice device,
                                           const VkDescriptorUpdateTemplateCreateInfo *info,
                                           const VkAllocationCallbacks *callbacks,
                                           VkDescriptorUpdateTemplate *update)
{
   return device->create(callbacks, update, *info);
}

void destroy_descriptor_update_template(VkDevice device, VkDescriptorUpdateTemplate update,
                                        const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, update);
}

void update_descriptor_set_with_template(VkDevice device, VkDescriptorSet set,
                                         VkDescriptorUpdateTemplate update, const void *data)
{
   update->apply(*device, set->contents, data);
}

} // namespace tepui::vulkan
