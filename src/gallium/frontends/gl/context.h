#pragma once

#include "gallium/frontends/gl/debug_output.h"
#include "gallium/frontends/gl/dispatch.h"
#include "gallium/frontends/gl/state.h"
#include "gallium/frontends/gl/texture_units.h"
#include "gallium/frontends/gl/vertex_array.h"

#include <set>

namespace tepui::gl {

struct compatibility_state;
struct draw_cache;
struct feedback_object;
struct framebuffer;
struct program_state;
struct query;
struct renderbuffer;
struct shared_programs;
struct sync_object;

/// What has changed since it was last given to the encoder. A new batch sets every bit.
enum dirty_bit : uint32_t {
   // The low bits are gallium::draw_state::part.
   dirty_assembly = gallium::draw_state::assembly_part,
   dirty_raster = gallium::draw_state::raster_part,
   dirty_multisample = gallium::draw_state::multisample_part,
   dirty_depth_stencil = gallium::draw_state::depth_stencil_part,
   dirty_blend = gallium::draw_state::blend_part,
   dirty_viewport = gallium::draw_state::viewport_part,
   /// The draw framebuffer, its attachments or its draw buffers.
   dirty_framebuffer = 1 << 6,
   /// The arrays, or the current values of attributes.
   dirty_vertex_arrays = 1 << 7,
   /// Uniform, storage or atomic counter buffers: a binding, or the storage behind it.
   dirty_buffers = 1 << 8,
   /// Texture or image units, or an object that may be bound to one.
   dirty_textures = 1 << 9,
   /// Which executables are current.
   dirty_program = 1 << 10,
   dirty_uniforms = 1 << 11,
   /// State that only the compatibility profile's shaders see.
   dirty_fixed_function = 1 << 12,
   /// A value behind a built-in uniform, or a choice of subroutines.
   dirty_state_uniforms = 1 << 13,
   dirty_everything = ~0U,
};

/// The objects that contexts share.
struct share_group {
   std::recursive_mutex mutex;
   name_table<buffer> buffers{"buffer"};
   name_table<texture> textures{"texture"};
   name_table<sampler> samplers{"sampler"};
   name_table<renderbuffer> renderbuffers{"renderbuffer"};
   name_table<sync_object> syncs{"sync object"};
   std::shared_ptr<shared_programs> programs;
};

/// The bindings that are not indexed, less that of indices, which is the vertex array's.
struct buffer_targets {
   std::shared_ptr<buffer> array, atomic_counter, copy_read, copy_write, dispatch_indirect;
   std::shared_ptr<buffer> draw_indirect, parameter, pixel_pack, pixel_unpack, query_result;
   std::shared_ptr<buffer> storage, texel, feedback, uniform;
};

class context : public dispatcher {
public:
   context(std::shared_ptr<screen> display, std::shared_ptr<share_group> shared,
           const api_level &level, const context_flags &flags);
   ~context();

   /// Takes dirty_bit.
   void invalidate(uint32_t bits)
   {
      dirty |= bits;
      dirty_for_compute |= bits;
   }

   const VkPhysicalDeviceLimits &device_limits() const
   {
      return display->adapter->supported().properties.limits;
   }

   const std::shared_ptr<screen> display;
   gallium::device &device;
   const std::shared_ptr<share_group> shared;
   const context_flags flags;
   command_stream commands;

   /// A draw clears the first, and a dispatch the second.
   uint32_t dirty = dirty_everything;
   uint32_t dirty_for_compute = dirty_everything;

   GLenum error = GL_NO_ERROR;
   bool is_lost = false;
   debug_output debug;

   assembly_settings assembly;
   raster_settings raster;
   std::array<viewport_settings, limits::max_viewports> viewports;
   /// A bit for each viewport.
   uint32_t scissored = 0;
   multisample_settings multisample;
   depth_stencil_settings depth_stencil;
   color_settings color;
   clear_settings clear;
   pixel_store pack;
   pixel_store unpack;
   /// Those that are not GL_DONT_CARE.
   hash_map<GLenum, GLenum> hints;
   /// What glGetString has returned.
   std::set<std::string> strings;

   buffer_targets buffers;
   std::array<buffer_binding, limits::max_uniform_buffer_bindings> uniform_buffers;
   std::array<buffer_binding, limits::max_storage_buffer_bindings> storage_buffers;
   std::array<buffer_binding, limits::max_atomic_counter_bindings> counter_buffers;

   name_table<vertex_array> vertex_arrays{"vertex array"};
   std::shared_ptr<vertex_array> default_arrays;
   std::shared_ptr<vertex_array> arrays;
   std::array<attribute_value, attribute_slots> current_attributes;

   unsigned active_texture = 0;
   std::array<texture_unit, limits::max_combined_texture_image_units> texture_units;
   std::array<image_unit, limits::max_image_units> image_units;
   bool has_seamless_cubes = false;
   /// By target, and made on first use.
   std::array<std::shared_ptr<texture>, texture_target_count> default_textures, proxy_textures,
      fallback_textures, fallback_depth_textures;

   name_table<framebuffer> framebuffers{"framebuffer"};
   std::shared_ptr<framebuffer> window_draw, window_read;
   std::shared_ptr<framebuffer> draw_framebuffer, read_framebuffer;
   std::shared_ptr<renderbuffer> bound_renderbuffer;
   bool has_had_surface = false;

   name_table<feedback_object> feedback_objects{"transform feedback object"};
   std::shared_ptr<feedback_object> default_feedback, feedback;
   /// That of each active object.
   std::vector<const object *> captured_programs;

   name_table<query> queries{"query"};
   std::vector<std::shared_ptr<query>> active_queries;
   /// Null outside conditional rendering.
   std::shared_ptr<query> condition;
   bool condition_passed = true;

   std::shared_ptr<draw_cache> drawing;
   std::shared_ptr<program_state> programs;
   std::shared_ptr<compatibility_state> compatibility;
};

/// For glBindTextures and its like, where a wrong entry does not stop the others.
template <typename Bind>
void bind_each(context &gl, GLuint first, GLsizei count, size_t bindings, const Bind &bind)
{
   check_value(count >= 0, "the count is negative");
   check_operation(uint64_t(first) + count <= bindings, "there are not so many bindings");
   for (unsigned index = 0; index < unsigned(count); index++) {
      try {
         bind(index);
      } catch (const call_error &error) {
         gl.raise(error.code, error.message);
      }
   }
}

} // namespace tepui::gl
