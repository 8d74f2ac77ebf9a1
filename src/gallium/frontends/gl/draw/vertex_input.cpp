// Vertex arrays and current values, as the device's vertex buffers.

#include "gallium/frontends/gl/draw/draw.h"

#include <bit>
#include <cstring>

namespace tepui::gl {
namespace {

/// The slot whose array feeds an attribute, or nothing if its current value does. In the
/// compatibility profile the first generic array and that of positions stand for each other.
std::optional<unsigned> array_for(const vertex_array &arrays, unsigned slot)
{
   const auto is_enabled = [&](unsigned other) { return arrays.enabled >> other & 1; };
   if (slot == 0 || slot == position_slot)
      slot = is_enabled(0) ? 0 : unsigned(position_slot);
   return is_enabled(slot) ? std::optional(slot) : std::nullopt;
}

bool is_word_aligned(const attribute_array &array, const array_binding &binding)
{
   return ((binding.offset + array.relative_offset) | binding.stride) % 4 == 0;
}

/// Undefined if the host must convert the array. A GPU faults on a misaligned packed format.
VkFormat fetched_format(const attribute_array &array, const array_binding &binding)
{
   const bool is_misaligned = binding.source && !is_word_aligned(array, binding);
   return is_misaligned && is_packed_type(array.format.type) ? VK_FORMAT_UNDEFINED
                                                             : device_format_of(array.format);
}

bool needs_copy(const attribute_array &array, const array_binding &binding)
{
   return binding.source ? fetched_format(array, binding) == VK_FORMAT_UNDEFINED
                         : binding.is_client;
}

VkFormat value_format(attribute_class kind)
{
   return kind == attribute_class::floating  ? VK_FORMAT_R32G32B32A32_SFLOAT
          : kind == attribute_class::integer ? VK_FORMAT_R32G32B32A32_UINT
                                             : VK_FORMAT_R64G64B64A64_SFLOAT;
}

gallium::vertex_buffer upload_current_value(context &gl, const pipeline_summary &pipeline,
                                            unsigned slot, vertex_input &input)
{
   const attribute_class kind = pipeline.long_attributes >> slot & 1 ? attribute_class::long_float
                                : pipeline.integer_attributes >> slot & 1
                                   ? attribute_class::integer
                                   : attribute_class::floating;
   input = {value_format(kind)};
   const gallium::upload_space space = gl.commands.upload(sizeof(attribute_value));
   memcpy(space.data, &gl.current_attributes[slot], sizeof(attribute_value));
   return {{space.address, sizeof(attribute_value)}, 0};
}

/// Copies only the elements that are read, and gives the address where element 0 would be.
gallium::vertex_buffer upload_array(context &gl, const vertex_array &arrays, unsigned slot,
                                    const element_range &range, vertex_input &input)
{
   const attribute_array &array = arrays.attributes[slot];
   const array_binding &binding = arrays.bindings[array.binding];
   int64_t first = std::max<int64_t>(range.first_vertex, 0);
   int64_t last = range.last_vertex;
   if (binding.divisor) {
      first = range.first_instance;
      last = first + (range.instances - 1) / binding.divisor;
   }
   if (binding.stride == 0)
      first = last = 0;
   else if (binding.source)
      last = std::min(last, binding.source->size / binding.stride);

   const bool converts = input.format == VK_FORMAT_UNDEFINED;
   if (converts)
      input.format = VK_FORMAT_R32G32B32A32_SFLOAT;
   const uint32_t bytes = converts ? sizeof(attribute_value::floats) : array.format.bytes();
   const uint32_t stride = (bytes + 3) / 4 * 4;
   if (last < first)
      return {};

   const gallium::upload_space space = gl.commands.upload((last - first + 1) * stride);
   const auto *client = reinterpret_cast<const std::byte *>(binding.offset) + array.relative_offset;
   for (int64_t element = first; element <= last; element++) {
      std::byte *copy = space.data + (element - first) * stride;
      if (converts)
         memcpy(copy, read_attribute(gl, arrays, slot, uint32_t(element)).floats.data(), bytes);
      else
         memcpy(copy, client + element * binding.stride, bytes);
   }
   return {{space.address - first * stride, uint64_t(last + 1) * stride},
           binding.stride ? stride : 0};
}

gallium::vertex_buffer use_array(context &gl, const vertex_array &arrays, unsigned slot,
                                 const element_range &range, vertex_input &input)
{
   const attribute_array &array = arrays.attributes[slot];
   const array_binding &binding = arrays.bindings[array.binding];
   input = {fetched_format(array, binding), binding.divisor};
   if (needs_copy(array, binding))
      return upload_array(gl, arrays, slot, range, input);
   if (!binding.source) {
      input.format = value_format(array.format.kind);
      return {};
   }
   const uint64_t offset = uint64_t(binding.offset) + array.relative_offset;
   input.alignment = is_word_aligned(array, binding) ? 4 : 1;
   return {use_buffer(gl, *binding.source, offset, access::read), uint32_t(binding.stride)};
}

} // namespace

void examine_arrays(context &gl, draw_cache &cache, const vertex_array &arrays)
{
   for (uint32_t slots = arrays.enabled; slots; slots &= slots - 1) {
      const array_binding &binding =
         arrays.bindings[arrays.attributes[std::countr_zero(slots)].binding];
      check_operation(!binding.source || !binding.source->is_locked(),
                      "an array's buffer is mapped");
   }

   cache.has_host_arrays = false;
   for (uint32_t slots = cache.pipeline.attributes; slots; slots &= slots - 1) {
      const std::optional<unsigned> slot = array_for(arrays, std::countr_zero(slots));
      if (!slot)
         continue;
      const attribute_array &array = arrays.attributes[*slot];
      const array_binding &binding = arrays.bindings[array.binding];
      if (needs_copy(array, binding)) {
         cache.has_host_arrays = true;
         if (binding.source)
            host_access(gl, *binding.source, access::read);
      }
   }
}

void bind_arrays(context &gl, draw_cache &cache, const vertex_array &arrays,
                 const element_range &range)
{
   std::array<gallium::vertex_buffer, attribute_slots> buffers{};
   const uint32_t read = cache.pipeline.attributes;
   cache.inputs.attributes = {};
   for (uint32_t slots = read; slots; slots &= slots - 1) {
      const unsigned slot = std::countr_zero(slots);
      vertex_input &input = cache.inputs.attributes[slot];
      const std::optional<unsigned> array = array_for(arrays, slot);
      buffers[slot] = array ? use_array(gl, arrays, *array, range, input)
                            : upload_current_value(gl, cache.pipeline, slot, input);
   }
   if (read)
      gl.commands.encoder().bind_vertex_buffers(0, std::span(buffers).first(std::bit_width(read)));
}

} // namespace tepui::gl
