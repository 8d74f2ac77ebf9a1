#include "gallium/frontends/gl/draw/draw.h"

#include "gallium/frontends/gl/draw/feedback.h"

#include <cstring>
#include <numeric>

namespace tepui::gl {
namespace {

constexpr GLenum no_primitive = GL_INVALID_INDEX;

struct mode_info {
   VkPrimitiveTopology topology;
   /// What a geometry shader must take, and what is rasterized without one.
   GLenum input;
   GLenum rasterized;
};

/// By mode, from GL_POINTS.
constexpr mode_info mode_table[] = {
   {VK_PRIMITIVE_TOPOLOGY_POINT_LIST, GL_POINTS, GL_POINTS},
   {VK_PRIMITIVE_TOPOLOGY_LINE_LIST, GL_LINES, GL_LINES},
   {VK_PRIMITIVE_TOPOLOGY_LINE_STRIP, GL_LINES, GL_LINES},
   {VK_PRIMITIVE_TOPOLOGY_LINE_STRIP, GL_LINES, GL_LINES},
   {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, GL_TRIANGLES, GL_TRIANGLES},
   {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, GL_TRIANGLES, GL_TRIANGLES},
   {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN, GL_TRIANGLES, GL_TRIANGLES},
   {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, GL_QUADS, GL_TRIANGLES},
   {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, GL_QUADS, GL_TRIANGLES},
   {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, GL_QUADS, GL_TRIANGLES},
   {VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY, GL_LINES_ADJACENCY, GL_LINES},
   {VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY, GL_LINES_ADJACENCY, GL_LINES},
   {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY, GL_TRIANGLES_ADJACENCY, GL_TRIANGLES},
   {VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY, GL_TRIANGLES_ADJACENCY, GL_TRIANGLES},
   {VK_PRIMITIVE_TOPOLOGY_PATCH_LIST, GL_PATCHES, GL_TRIANGLES},
};

uint32_t bytes_of_index(GLenum type)
{
   if (!is_any_of(type, GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT))
      fail_enum("type of index", type);
   return 1U << (type - GL_UNSIGNED_BYTE) / 2;
}

GLenum rasterized_primitive(const pipeline_summary &pipeline, GLenum mode)
{
   if (pipeline.geometry_output != no_primitive)
      return pipeline.geometry_output;
   return pipeline.tessellation_output != no_primitive ? pipeline.tessellation_output
                                                       : mode_table[mode].rasterized;
}

void check_primitives(const context &gl, const pipeline_summary &pipeline, GLenum mode)
{
   check_operation(pipeline.has_tessellation == (mode == GL_PATCHES),
                   "patches are for tessellation, and it takes nothing else");
   const GLenum input =
      pipeline.has_tessellation ? pipeline.tessellation_output : mode_table[mode].input;
   check_operation(is_any_of(pipeline.geometry_input, no_primitive, input),
                   "the geometry shader takes other primitives");
   check_operation(!is_capturing(gl) || gl.feedback->mode == rasterized_primitive(pipeline, mode),
                   "transform feedback captures other primitives");
}

void check_blending(const context &gl)
{
   const auto is_dual = [](GLenum factor) {
      return is_any_of(factor, GL_SRC1_COLOR, GL_SRC1_ALPHA, GL_ONE_MINUS_SRC1_COLOR,
                       GL_ONE_MINUS_SRC1_ALPHA);
   };
   for (unsigned index = limits::max_dual_source_draw_buffers; index < limits::max_draw_buffers;
        index++) {
      const blend_settings &blend = gl.color.buffers[index];
      if ((gl.color.blended >> index & 1) && gl.draw_framebuffer->draw_buffers[index] != GL_NONE) {
         check_operation(!is_dual(blend.source_color) && !is_dual(blend.destination_color) &&
                            !is_dual(blend.source_alpha) && !is_dual(blend.destination_alpha),
                         "there are too many draw buffers for dual-source blending");
      }
   }
}

/// Returns whether there is anything to draw with.
bool validate_draw(context &gl, GLenum mode)
{
   if (mode > GL_PATCHES || !gl.knows(mode) ||
       (mode_table[mode].input == GL_QUADS && !gl.is_compatibility()))
      fail_enum("primitive mode", mode);
   draw_cache &cache = *gl.drawing;
   draw_layout(gl);
   if (gl.dirty & (dirty_blend | dirty_framebuffer))
      check_blending(gl);
   if (gl.dirty) {
      const pipeline_summary *pipeline = summarize_pipeline(gl);
      if (!pipeline)
         return false;
      if (*pipeline != cache.pipeline) {
         cache.pipeline = *pipeline;
         gl.dirty |= dirty_vertex_arrays | dirty_raster | dirty_blend;
      }
   }
   check_primitives(gl, cache.pipeline, mode);
   return true;
}

template <typename Value>
void update(Value &cached, const Value &value, uint32_t &dirty, uint32_t bits)
{
   if (cached != value) {
      cached = value;
      dirty |= bits;
   }
}

void describe_targets(const context &gl, const framebuffer_layout &layout, draw_inputs &inputs)
{
   inputs.has_float_color = false;
   for (unsigned index = 0; index < limits::max_draw_buffers; index++) {
      const slice target = draw_slice(*gl.draw_framebuffer, index);
      inputs.color_formats[index] =
         target ? rendered_format(gl, *target.source).format : VK_FORMAT_UNDEFINED;
      inputs.has_float_color |= target && !target->format->info().is_normalized();
   }
   inputs.samples = std::max(layout.samples, 1U);
   inputs.width = layout.width;
   inputs.height = layout.height;
}

/// It is zeros outside the buffer.
template <typename Value>
Value read_buffer_value(context &gl, const buffer &source, uint64_t offset)
{
   Value value{};
   if (offset + sizeof value <= uint64_t(source.size))
      memcpy(&value, host_access(gl, source, access::read) + offset, sizeof value);
   return value;
}

} // namespace

const framebuffer_layout &draw_layout(context &gl)
{
   // Another context may have changed an attachment, so look again before every scope.
   if (!gl.commands.is_rendering()) {
      gl.drawing->layout = check_complete(gl, *gl.draw_framebuffer);
      gl.dirty |= dirty_framebuffer;
   }
   return gl.drawing->layout;
}

draw_command::draw_command(context &gl, const vertex_array &arrays, GLenum mode, GLenum index_type)
   : gl(gl), cache(*gl.drawing), arrays(arrays), mode(mode),
     index_bytes(index_type == no_indices ? 0 : bytes_of_index(index_type))
{
   is_skipped = !validate_draw(gl, mode);
   check_operation(!index_bytes || !arrays.indices || !arrays.indices->is_locked(),
                   "the index buffer is mapped");
   if (!is_skipped && (cache.has_host_arrays || (gl.dirty & dirty_vertex_arrays)))
      examine_arrays(gl, cache, arrays);
   is_skipped |= !gl.condition_passed;
}

bool draw_command::needs_host() const
{
   return cache.has_host_arrays || needs_new_indices(mode) || (index_bytes && !arrays.indices);
}

std::optional<uint32_t> draw_command::restart_index() const
{
   if (index_bytes && gl.assembly.restarts_at_fixed_index)
      return ~0U >> (32 - 8 * index_bytes);
   if (index_bytes && gl.assembly.restarts)
      return gl.assembly.restart_index;
   return {};
}

/// Nothing may flush from here until the draw is recorded, or its bindings would be lost.
gallium::encoder &draw_command::prepare(const element_range &range, std::optional<uint32_t> restart)
{
   gl.commands.flush_if_large();
   uint32_t &dirty = gl.dirty;
   gallium::assembly_state &assembly = cache.state.assembly;
   draw_inputs &inputs = cache.inputs;
   update(assembly.topology, mode_table[mode].topology, dirty, dirty_assembly);
   update(assembly.restarts, restart.has_value(), dirty, dirty_assembly);
   update(assembly.restart_index, restart.value_or(~0U), dirty, dirty_assembly);
   update(inputs.primitive, rasterized_primitive(cache.pipeline, mode), dirty, dirty_assembly);
   update(inputs.mode, mode, dirty, dirty_assembly);
   update(inputs.captures, is_capturing(gl), dirty, dirty_assembly);
   update(inputs.is_indexed, index_bytes != 0, dirty, dirty_assembly);
   if (cache.has_host_arrays)
      dirty |= dirty_vertex_arrays;

   if (dirty & dirty_framebuffer) {
      describe_targets(gl, cache.layout, inputs);
      dirty |= gallium::draw_state::every_part;
   }
   if (dirty & dirty_vertex_arrays)
      bind_arrays(gl, cache, arrays, range);
   if (const uint32_t parts = dirty & gallium::draw_state::every_part) {
      translate_state(gl, cache, parts);
      gl.commands.encoder().set_state(cache.state, parts);
   }
   if (dirty)
      bind_graphics_pipeline(gl, inputs);
   begin_rendering(gl, cache.layout);
   if (inputs.captures)
      resume_capture(gl);
   dirty = 0;
   return gl.commands.encoder();
}

void draw_command::draw(const draw_range &range)
{
   if (is_skipped || range.count == 0 || range.instances == 0)
      return;
   if (needs_host())
      return draw_with_host(range);

   gallium::encoder &encoder = prepare({}, restart_index());
   if (!index_bytes)
      return encoder.draw(VkDrawIndirectCommand{range.count, range.instances, uint32_t(range.first),
                                                range.base_instance},
                          range.draw_index);
   encoder.bind_index_buffer(use_buffer(gl, *arrays.indices, range.first, access::read),
                             index_bytes);
   encoder.draw(VkDrawIndexedIndirectCommand{range.count, range.instances, 0, range.base_vertex,
                                             range.base_instance},
                range.draw_index);
}

/// Those past the end of a buffer are left out. Without indices they count from 0.
std::vector<uint32_t> draw_command::read_indices(const draw_range &range) const
{
   const auto *source = reinterpret_cast<const std::byte *>(range.first);
   uint64_t count = range.count;
   if (index_bytes && arrays.indices) {
      const uint64_t first = std::min<uint64_t>(range.first, arrays.indices->size);
      source = host_access(gl, *arrays.indices, access::read) + first;
      count = std::min(count, (arrays.indices->size - first) / index_bytes);
   } else if (index_bytes && !source) {
      count = 0;
   }

   std::vector<uint32_t> indices(count);
   const auto widen = [&](auto index) {
      for (size_t place = 0; place < count; place++) {
         memcpy(&index, source + place * sizeof index, sizeof index);
         indices[place] = index;
      }
   };
   switch (index_bytes) {
   case 1: widen(uint8_t()); break;
   case 2: widen(uint16_t()); break;
   case 4: widen(uint32_t()); break;
   default: std::iota(indices.begin(), indices.end(), 0);
   }
   return indices;
}

void draw_command::draw_with_host(const draw_range &range)
{
   const int32_t base_vertex = index_bytes ? range.base_vertex : int32_t(range.first);
   element_range elements{base_vertex, int64_t(base_vertex) + range.count - 1, range.base_instance,
                          range.instances};
   if (!index_bytes && !needs_new_indices(mode)) {
      return prepare(elements, {})
         .draw(VkDrawIndirectCommand{range.count, range.instances, uint32_t(range.first),
                                     range.base_instance},
               range.draw_index);
   }

   std::vector<uint32_t> indices = read_indices(range);
   std::optional<uint32_t> restart = restart_index();
   if (needs_new_indices(mode)) {
      std::vector<uint32_t> split;
      const bool last_provokes = gl.assembly.provoking_vertex == GL_LAST_VERTEX_CONVENTION;
      for (auto first = indices.begin(); first < indices.end();) {
         const auto end = restart ? std::find(first, indices.end(), *restart) : indices.end();
         split_primitives(mode, last_provokes, {first, end}, split);
         first = end + (end != indices.end());
      }
      indices = std::move(split);
      restart = mode == GL_LINE_LOOP ? std::optional(~0U) : std::nullopt;
   }

   elements.first_vertex = INT64_MAX;
   elements.last_vertex = -1;
   for (const uint32_t index : indices) {
      if (index != restart) {
         elements.first_vertex = std::min(elements.first_vertex, int64_t(index) + base_vertex);
         elements.last_vertex = std::max(elements.last_vertex, int64_t(index) + base_vertex);
      }
   }
   if (elements.last_vertex < 0)
      return;

   gallium::encoder &encoder = prepare(elements, restart);
   const std::span<const std::byte> bytes = std::as_bytes(std::span(indices));
   const gallium::upload_space space = gl.commands.upload(bytes.size());
   memcpy(space.data, bytes.data(), bytes.size());
   encoder.bind_index_buffer({space.address, bytes.size()}, sizeof(uint32_t));
   encoder.draw(VkDrawIndexedIndirectCommand{uint32_t(indices.size()), range.instances, 0,
                                             base_vertex, range.base_instance},
                range.draw_index);
}

void draw_command::draw_from_memory(const std::byte *parameters, uint32_t draw_index)
{
   if (index_bytes) {
      VkDrawIndexedIndirectCommand read;
      memcpy(&read, parameters, sizeof read);
      draw({uintptr_t(read.firstIndex) * index_bytes, read.indexCount, read.instanceCount,
            read.vertexOffset, read.firstInstance, draw_index});
   } else {
      VkDrawIndirectCommand read;
      memcpy(&read, parameters, sizeof read);
      draw({read.firstVertex, read.vertexCount, read.instanceCount, 0, read.firstInstance,
            draw_index});
   }
}

void draw_command::draw_indirect(uint64_t offset, uint32_t count, uint32_t stride,
                                 std::optional<uint64_t> count_offset)
{
   if (is_skipped || count == 0)
      return;
   const buffer *source = gl.buffers.draw_indirect.get();
   if (!source || needs_host()) {
      if (count_offset)
         count =
            std::min(count, read_buffer_value<uint32_t>(gl, *gl.buffers.parameter, *count_offset));
      const std::byte *first = source ? host_access(gl, *source, access::read) + offset
                                      : reinterpret_cast<const std::byte *>(offset);
      for (uint32_t index = 0; index < count; index++)
         draw_from_memory(first + uint64_t(index) * stride, index);
      return;
   }

   gallium::encoder &encoder = prepare({}, restart_index());
   gallium::indirect_commands commands{use_buffer(gl, *source, offset, access::read).address, count,
                                       stride};
   if (count_offset)
      commands.count_address =
         use_buffer(gl, *gl.buffers.parameter, *count_offset, access::read).address;
   if (index_bytes)
      encoder.bind_index_buffer(use_buffer(gl, *arrays.indices, 0, access::read), index_bytes);
   encoder.draw_indirect(commands, index_bytes != 0);
}

void draw_command::draw_captured(const std::shared_ptr<buffer_storage> &counters, uint32_t offset,
                                 uint32_t stride, uint32_t instances)
{
   if (is_skipped || stride == 0 || instances == 0)
      return;
   if (needs_host()) {
      const buffer holder{.storage = counters, .size = GLsizeiptr(counters->memory->size)};
      return draw({0, read_buffer_value<uint32_t>(gl, holder, offset) / stride, instances});
   }
   gallium::encoder &encoder = prepare({}, {});
   gl.commands.use(counters);
   encoder.draw_from_counter({0, instances, 0, 0}, counters->memory->address + offset, 0, stride);
}

void check_draw(context &gl, GLenum mode)
{
   validate_draw(gl, mode);
}

void draw_vertices(context &gl, const vertex_array &arrays, GLenum mode, uint32_t count)
{
   gl.dirty |= dirty_vertex_arrays;
   draw_command(gl, arrays, mode, draw_command::no_indices).draw({0, count});
   gl.dirty |= dirty_vertex_arrays;
}

} // namespace tepui::gl
