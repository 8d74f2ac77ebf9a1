// What glGet* and glGetString give that never changes.

#include "gallium/frontends/gl/state/constants.h"

#include "gallium/frontends/gl/textures/internal_formats.h"
#include "util/version.h"

namespace tepui::gl {
namespace {

namespace constant_rows {
using namespace limits;

constexpr int32_t combined_uniform_components =
   max_vertex_uniform_components + max_stage_uniform_blocks * max_uniform_block_size / 4;

constexpr std::pair<GLenum, int64_t> table[] = {
   {GL_MAX_VERTEX_ATTRIBS, max_vertex_attribs},
   {GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS, max_vertex_texture_image_units},
   {GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS, max_combined_texture_image_units},
   {GL_MAX_TEXTURE_IMAGE_UNITS, max_texture_image_units},
   {GL_MAX_DRAW_BUFFERS, max_draw_buffers},
   {GL_MAX_DUAL_SOURCE_DRAW_BUFFERS, max_dual_source_draw_buffers},
   {GL_MAX_VERTEX_UNIFORM_COMPONENTS, max_vertex_uniform_components},
   {GL_MAX_FRAGMENT_UNIFORM_COMPONENTS, max_fragment_uniform_components},
   {GL_MAX_VERTEX_UNIFORM_VECTORS, max_vertex_uniform_vectors},
   {GL_MAX_FRAGMENT_UNIFORM_VECTORS, max_fragment_uniform_vectors},
   {GL_MAX_VARYING_VECTORS, max_varying_vectors},
   {GL_MAX_VARYING_COMPONENTS, max_varying_components},
   {GL_MAX_VERTEX_OUTPUT_COMPONENTS, max_vertex_output_components},
   {GL_MAX_FRAGMENT_INPUT_COMPONENTS, max_fragment_input_components},
   {GL_MIN_PROGRAM_TEXEL_OFFSET, min_program_texel_offset},
   {GL_MAX_PROGRAM_TEXEL_OFFSET, max_program_texel_offset},
   {GL_MAX_CLIP_DISTANCES, max_clip_distances},
   {GL_MAX_CULL_DISTANCES, max_cull_distances},
   {GL_MAX_COMBINED_CLIP_AND_CULL_DISTANCES, max_combined_clip_and_cull_distances},
   {GL_MAX_VIEWPORTS, max_viewports},
   {GL_MAX_SAMPLES, max_samples},
   {GL_MAX_LIGHTS, max_lights},
   {GL_MAX_CLIP_PLANES, max_clip_planes},
   {GL_MAX_TEXTURE_UNITS, max_texture_units},
   {GL_MAX_TEXTURE_COORDS, max_texture_coords},
   {GL_MAX_GEOMETRY_INPUT_COMPONENTS, max_geometry_input_components},
   {GL_MAX_GEOMETRY_OUTPUT_COMPONENTS, max_geometry_output_components},
   {GL_MAX_GEOMETRY_TEXTURE_IMAGE_UNITS, max_geometry_texture_image_units},
   {GL_MAX_GEOMETRY_OUTPUT_VERTICES, max_geometry_output_vertices},
   {GL_MAX_GEOMETRY_TOTAL_OUTPUT_COMPONENTS, max_geometry_total_output_components},
   {GL_MAX_GEOMETRY_UNIFORM_COMPONENTS, max_geometry_uniform_components},
   {GL_MAX_PATCH_VERTICES, max_patch_vertices},
   {GL_MAX_TESS_GEN_LEVEL, max_tess_gen_level},
   {GL_MAX_TESS_PATCH_COMPONENTS, max_tess_patch_components},
   {GL_MAX_TESS_CONTROL_INPUT_COMPONENTS, max_tess_control_input_components},
   {GL_MAX_TESS_CONTROL_OUTPUT_COMPONENTS, max_tess_control_output_components},
   {GL_MAX_TESS_CONTROL_TEXTURE_IMAGE_UNITS, max_tess_control_texture_image_units},
   {GL_MAX_TESS_CONTROL_UNIFORM_COMPONENTS, max_tess_control_uniform_components},
   {GL_MAX_TESS_CONTROL_TOTAL_OUTPUT_COMPONENTS, max_tess_control_total_output_components},
   {GL_MAX_TESS_EVALUATION_INPUT_COMPONENTS, max_tess_evaluation_input_components},
   {GL_MAX_TESS_EVALUATION_OUTPUT_COMPONENTS, max_tess_evaluation_output_components},
   {GL_MAX_TESS_EVALUATION_TEXTURE_IMAGE_UNITS, max_tess_evaluation_texture_image_units},
   {GL_MAX_TESS_EVALUATION_UNIFORM_COMPONENTS, max_tess_evaluation_uniform_components},
   {GL_MAX_COMPUTE_UNIFORM_COMPONENTS, max_compute_uniform_components},
   {GL_MAX_COMPUTE_TEXTURE_IMAGE_UNITS, max_compute_texture_image_units},
   {GL_MAX_COMPUTE_IMAGE_UNIFORMS, max_compute_image_uniforms},
   {GL_MAX_COMPUTE_ATOMIC_COUNTERS, max_compute_atomic_counters},
   {GL_MAX_COMPUTE_ATOMIC_COUNTER_BUFFERS, max_compute_atomic_counter_buffers},
   {GL_MAX_VERTEX_ATOMIC_COUNTERS, max_vertex_atomic_counters},
   {GL_MAX_TESS_CONTROL_ATOMIC_COUNTERS, max_tess_control_atomic_counters},
   {GL_MAX_TESS_EVALUATION_ATOMIC_COUNTERS, max_tess_evaluation_atomic_counters},
   {GL_MAX_GEOMETRY_ATOMIC_COUNTERS, max_geometry_atomic_counters},
   {GL_MAX_FRAGMENT_ATOMIC_COUNTERS, max_fragment_atomic_counters},
   {GL_MAX_COMBINED_ATOMIC_COUNTERS, max_combined_atomic_counters},
   {GL_MAX_ATOMIC_COUNTER_BUFFER_BINDINGS, max_atomic_counter_bindings},
   {GL_MAX_VERTEX_ATOMIC_COUNTER_BUFFERS, max_vertex_atomic_counter_buffers},
   {GL_MAX_TESS_CONTROL_ATOMIC_COUNTER_BUFFERS, max_tess_control_atomic_counter_buffers},
   {GL_MAX_TESS_EVALUATION_ATOMIC_COUNTER_BUFFERS, max_tess_evaluation_atomic_counter_buffers},
   {GL_MAX_GEOMETRY_ATOMIC_COUNTER_BUFFERS, max_geometry_atomic_counter_buffers},
   {GL_MAX_FRAGMENT_ATOMIC_COUNTER_BUFFERS, max_fragment_atomic_counter_buffers},
   {GL_MAX_COMBINED_ATOMIC_COUNTER_BUFFERS, max_combined_atomic_counter_buffers},
   {GL_MAX_ATOMIC_COUNTER_BUFFER_SIZE, max_atomic_counter_buffer_size},
   {GL_MAX_IMAGE_UNITS, max_image_units},
   {GL_MAX_COMBINED_IMAGE_UNITS_AND_FRAGMENT_OUTPUTS,
    max_combined_image_units_and_fragment_outputs},
   {GL_MAX_COMBINED_SHADER_OUTPUT_RESOURCES, max_combined_shader_output_resources},
   {GL_MAX_IMAGE_SAMPLES, max_image_samples},
   {GL_MAX_VERTEX_IMAGE_UNIFORMS, max_vertex_image_uniforms},
   {GL_MAX_TESS_CONTROL_IMAGE_UNIFORMS, max_tess_control_image_uniforms},
   {GL_MAX_TESS_EVALUATION_IMAGE_UNIFORMS, max_tess_evaluation_image_uniforms},
   {GL_MAX_GEOMETRY_IMAGE_UNIFORMS, max_geometry_image_uniforms},
   {GL_MAX_FRAGMENT_IMAGE_UNIFORMS, max_fragment_image_uniforms},
   {GL_MAX_COMBINED_IMAGE_UNIFORMS, max_combined_image_uniforms},
   {GL_MAX_TRANSFORM_FEEDBACK_BUFFERS, max_transform_feedback_buffers},
   {GL_MAX_TRANSFORM_FEEDBACK_INTERLEAVED_COMPONENTS,
    max_transform_feedback_interleaved_components},
   {GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_COMPONENTS, max_transform_feedback_separate_components},
   {GL_MIN_PROGRAM_TEXTURE_GATHER_OFFSET, min_program_texture_gather_offset},
   {GL_MAX_PROGRAM_TEXTURE_GATHER_OFFSET, max_program_texture_gather_offset},
   {GL_MAX_VERTEX_STREAMS, max_vertex_streams},
   {GL_MAX_GEOMETRY_SHADER_INVOCATIONS, max_geometry_shader_invocations},
   {GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS, max_compute_work_group_invocations},
   {GL_MAX_COMPUTE_SHARED_MEMORY_SIZE, max_compute_shared_memory_size},
   {GL_MAX_UNIFORM_LOCATIONS, max_uniform_locations},
   {GL_MAX_UNIFORM_BUFFER_BINDINGS, max_uniform_buffer_bindings},
   {GL_MAX_UNIFORM_BLOCK_SIZE, max_uniform_block_size},
   {GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS, max_storage_buffer_bindings},
   {GL_MAX_SHADER_STORAGE_BLOCK_SIZE, max_storage_block_size},
   {GL_MAX_SUBROUTINES, max_subroutines},
   {GL_MAX_SUBROUTINE_UNIFORM_LOCATIONS, max_subroutine_uniform_locations},
   {GL_MAX_VERTEX_UNIFORM_BLOCKS, max_stage_uniform_blocks},
   {GL_MAX_VERTEX_SHADER_STORAGE_BLOCKS, max_stage_storage_blocks},
   {GL_MAX_COMBINED_VERTEX_UNIFORM_COMPONENTS, combined_uniform_components},
   {GL_MAX_TESS_CONTROL_UNIFORM_BLOCKS, max_stage_uniform_blocks},
   {GL_MAX_TESS_CONTROL_SHADER_STORAGE_BLOCKS, max_stage_storage_blocks},
   {GL_MAX_COMBINED_TESS_CONTROL_UNIFORM_COMPONENTS, combined_uniform_components},
   {GL_MAX_TESS_EVALUATION_UNIFORM_BLOCKS, max_stage_uniform_blocks},
   {GL_MAX_TESS_EVALUATION_SHADER_STORAGE_BLOCKS, max_stage_storage_blocks},
   {GL_MAX_COMBINED_TESS_EVALUATION_UNIFORM_COMPONENTS, combined_uniform_components},
   {GL_MAX_GEOMETRY_UNIFORM_BLOCKS, max_stage_uniform_blocks},
   {GL_MAX_GEOMETRY_SHADER_STORAGE_BLOCKS, max_stage_storage_blocks},
   {GL_MAX_COMBINED_GEOMETRY_UNIFORM_COMPONENTS, combined_uniform_components},
   {GL_MAX_FRAGMENT_UNIFORM_BLOCKS, max_stage_uniform_blocks},
   {GL_MAX_FRAGMENT_SHADER_STORAGE_BLOCKS, max_stage_storage_blocks},
   {GL_MAX_COMBINED_FRAGMENT_UNIFORM_COMPONENTS, combined_uniform_components},
   {GL_MAX_COMPUTE_UNIFORM_BLOCKS, max_stage_uniform_blocks},
   {GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS, max_stage_storage_blocks},
   {GL_MAX_COMBINED_COMPUTE_UNIFORM_COMPONENTS, combined_uniform_components},
   {GL_MAX_COMBINED_UNIFORM_BLOCKS, max_uniform_buffer_bindings},
   {GL_MAX_COMBINED_SHADER_STORAGE_BLOCKS, max_storage_buffer_bindings},
   {GL_MAX_TRANSFORM_FEEDBACK_SEPARATE_ATTRIBS, max_transform_feedback_buffers},
   {GL_MAX_TEXTURE_SIZE, max_texture_size},
   {GL_MAX_CUBE_MAP_TEXTURE_SIZE, max_texture_size},
   {GL_MAX_RECTANGLE_TEXTURE_SIZE, max_texture_size},
   {GL_MAX_RENDERBUFFER_SIZE, max_texture_size},
   {GL_MAX_FRAMEBUFFER_WIDTH, max_texture_size},
   {GL_MAX_FRAMEBUFFER_HEIGHT, max_texture_size},
   {GL_MAX_3D_TEXTURE_SIZE, max_3d_texture_size},
   {GL_MAX_ARRAY_TEXTURE_LAYERS, max_array_layers},
   {GL_MAX_FRAMEBUFFER_LAYERS, max_array_layers},
   {GL_MAX_TEXTURE_BUFFER_SIZE, max_texture_buffer_size},
   {GL_MAX_PROGRAM_TEXTURE_GATHER_COMPONENTS_ARB, 4},
   {GL_MAX_COLOR_ATTACHMENTS, max_draw_buffers},
   {GL_MAX_FRAMEBUFFER_SAMPLES, max_samples},
   {GL_MAX_COLOR_TEXTURE_SAMPLES, max_samples},
   {GL_MAX_DEPTH_TEXTURE_SAMPLES, max_samples},
   {GL_MAX_INTEGER_SAMPLES, max_samples},
   {GL_MAX_SAMPLE_MASK_WORDS, 1},
   {GL_MAX_VERTEX_ATTRIB_BINDINGS, max_vertex_attribs},
   {GL_MAX_VERTEX_ATTRIB_STRIDE, max_vertex_stride},
   {GL_MAX_VERTEX_ATTRIB_RELATIVE_OFFSET, max_relative_offset},
   {GL_MAX_ELEMENT_INDEX, UINT32_MAX},
   {GL_MAX_ELEMENTS_VERTICES, INT32_MAX},
   {GL_MAX_ELEMENTS_INDICES, INT32_MAX},
   {GL_MAX_SERVER_WAIT_TIMEOUT, 0},
   {GL_MAX_LABEL_LENGTH, max_label_length},
   {GL_MAX_DEBUG_MESSAGE_LENGTH, max_debug_message_length},
   {GL_MAX_DEBUG_LOGGED_MESSAGES, max_debug_messages},
   {GL_MAX_DEBUG_GROUP_STACK_DEPTH, max_debug_groups},
   {GL_MIN_MAP_BUFFER_ALIGNMENT, 64},
   {GL_UNIFORM_BUFFER_OFFSET_ALIGNMENT, buffer_offset_alignment},
   {GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT, buffer_offset_alignment},
   {GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT, buffer_offset_alignment},
   {GL_LAYER_PROVOKING_VERTEX, GL_UNDEFINED_VERTEX},
   {GL_VIEWPORT_INDEX_PROVOKING_VERTEX, GL_UNDEFINED_VERTEX},
   {GL_QUADS_FOLLOW_PROVOKING_VERTEX_CONVENTION, GL_TRUE},
   {GL_PRIMITIVE_RESTART_FOR_PATCHES_SUPPORTED, GL_FALSE},
   {GL_FRAGMENT_SHADER_DISCARDS_SAMPLES_EXT, GL_TRUE},
   {GL_NUM_SPIR_V_EXTENSIONS, 0},
   {GL_RGBA_MODE, GL_TRUE},
   {GL_INDEX_MODE, GL_FALSE},
   {GL_INDEX_BITS, 0},
   {GL_AUX_BUFFERS, 0},
   {GL_ACCUM_RED_BITS, 0},
   {GL_ACCUM_GREEN_BITS, 0},
   {GL_ACCUM_BLUE_BITS, 0},
   {GL_ACCUM_ALPHA_BITS, 0},
};
} // namespace constant_rows

/// Those for general use: RGTC and BPTC are not listed on the desktop, nor are sRGB ones of S3TC.
std::vector<GLenum> compressed_formats(const context &gl)
{
   std::vector<GLenum> names;
   for (const internal_format &format : internal_formats()) {
      const format_info &info = format.info();
      const bool is_general = info.encoding >= format_encoding::etc2 ||
                              (info.encoding <= format_encoding::bc3 &&
                               info.encoding != format_encoding::bc1_alpha && !info.is_srgb());
      if (info.is_compressed() && gl.knows(format.name) && (is_general || gl.is_es()))
         names.push_back(format.name);
   }
   return names;
}

/// As they follow `#version`.
std::vector<std::string> language_versions(const context &gl)
{
   std::vector<std::string> versions{"100", "300 es", "310 es", "320 es"};
   for (const unsigned number : {110, 120, 130, 140, 150, 330, 400, 410, 420, 430, 440, 450}) {
      if (number > gl.glsl_version())
         break;
      versions.push_back(fmt::format("{}{}", number, number >= 150 ? " core" : ""));
      if (number >= 150 && gl.is_compatibility())
         versions.push_back(fmt::format("{} compatibility", number));
   }
   versions.emplace_back();
   return versions;
}

std::string describe(const context &gl, GLenum name)
{
   const std::string number = fmt::format("{}.{}", gl.version / 10, gl.version % 10);
   const std::string language =
      fmt::format("{}.{:02}", gl.glsl_version() / 100, gl.glsl_version() % 100);
   switch (name) {
   case GL_VENDOR: return "Tepui";
   case GL_RENDERER: return gl.display->adapter->supported().properties.deviceName;
   case GL_SHADING_LANGUAGE_VERSION: return gl.is_es() ? "OpenGL ES GLSL ES " + language : language;
   case GL_VERSION:
      if (gl.is_es())
         return fmt::format("OpenGL ES {} Tepui {}", number, version_text);
      return fmt::format("{} ({} Profile) Tepui {}", number,
                         gl.is_core() ? "Core" : "Compatibility", version_text);
   default: break;
   }
   if (name != GL_EXTENSIONS || gl.is_core())
      fail_enum("string", name);
   std::string list;
   for (unsigned index = 0; index < extension_count; index++) {
      if (gl.extensions[index])
         list.append(name_of(extension(index))).append(" ");
   }
   return list;
}

/// The text lasts as long as the context.
const GLubyte *keep_string(context &gl, std::string text)
{
   return reinterpret_cast<const GLubyte *>(gl.strings.insert(std::move(text)).first->c_str());
}

} // namespace

state_value query_constant(const context &gl, GLenum name)
{
   const VkPhysicalDeviceLimits &device = gl.device_limits();
   switch (name) {
   case GL_MAJOR_VERSION: return gl.version / 10;
   case GL_MINOR_VERSION: return gl.version % 10;
   case GL_NUM_EXTENSIONS: return gl.extensions.count();
   case GL_NUM_SHADING_LANGUAGE_VERSIONS: return language_versions(gl).size();
   case GL_SPIR_V_EXTENSIONS: return std::span<const GLenum>();
   case GL_CONTEXT_PROFILE_MASK:
      return gl.is_core() ? GL_CONTEXT_CORE_PROFILE_BIT : GL_CONTEXT_COMPATIBILITY_PROFILE_BIT;
   case GL_CONTEXT_FLAGS:
      return gl.flags.is_forward_compatible * GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT |
             gl.flags.is_debug * GL_CONTEXT_FLAG_DEBUG_BIT |
             gl.flags.is_robust * GL_CONTEXT_FLAG_ROBUST_ACCESS_BIT;
   case GL_CONTEXT_ROBUST_ACCESS: return gl.flags.is_robust;
   case GL_CONTEXT_RELEASE_BEHAVIOR:
      return gl.flags.flushes_on_release ? GL_CONTEXT_RELEASE_BEHAVIOR_FLUSH : GL_NONE;
   case GL_RESET_NOTIFICATION_STRATEGY:
      return gl.flags.notifies_of_reset ? GL_LOSE_CONTEXT_ON_RESET : GL_NO_RESET_NOTIFICATION;
   case GL_NUM_COMPRESSED_TEXTURE_FORMATS: return compressed_formats(gl).size();
   case GL_COMPRESSED_TEXTURE_FORMATS: return std::span<const GLenum>(compressed_formats(gl));
   case GL_MAX_VIEWPORT_DIMS:
      return state_value::of(limits::max_texture_size, limits::max_texture_size);
   case GL_VIEWPORT_BOUNDS_RANGE:
      return state_value::of(-limits::viewport_bound, limits::viewport_bound - 1);
   case GL_MAX_TEXTURE_LOD_BIAS: return limits::max_lod_bias;
   case GL_MAX_TEXTURE_MAX_ANISOTROPY: return device.maxSamplerAnisotropy;
   case GL_SUBPIXEL_BITS: return device.subPixelPrecisionBits;
   case GL_VIEWPORT_SUBPIXEL_BITS: return device.viewportSubPixelBits;
   case GL_POINT_SIZE_RANGE:
   case GL_ALIASED_POINT_SIZE_RANGE: return state_value::of(1.0F, device.pointSizeRange[1]);
   case GL_POINT_SIZE_GRANULARITY: return device.pointSizeGranularity;
   case GL_LINE_WIDTH_RANGE:
   case GL_ALIASED_LINE_WIDTH_RANGE:
   case GL_MULTISAMPLE_LINE_WIDTH_RANGE: return state_value::of(1.0F, device.lineWidthRange[1]);
   case GL_LINE_WIDTH_GRANULARITY:
   case GL_MULTISAMPLE_LINE_WIDTH_GRANULARITY: return device.lineWidthGranularity;
   case GL_MIN_FRAGMENT_INTERPOLATION_OFFSET: return device.minInterpolationOffset;
   case GL_MAX_FRAGMENT_INTERPOLATION_OFFSET: return std::max(device.maxInterpolationOffset, 0.5F);
   case GL_FRAGMENT_INTERPOLATION_OFFSET_BITS: return device.subPixelInterpolationOffsetBits;
   default: break;
   }
   const auto found =
      std::ranges::find(constant_rows::table, name, &std::pair<GLenum, int64_t>::first);
   return found == std::end(constant_rows::table) ? state_value() : state_value(found->second);
}

const GLubyte *api::GetString(context &gl, GLenum name)
{
   return keep_string(gl, describe(gl, name));
}

const GLubyte *api::GetStringi(context &gl, GLenum name, GLuint index)
{
   if (name == GL_SHADING_LANGUAGE_VERSION && !gl.is_es()) {
      const std::vector<std::string> versions = language_versions(gl);
      if (index < versions.size())
         return keep_string(gl, versions[index]);
   } else if (name == GL_EXTENSIONS) {
      for (unsigned number = 0; number < extension_count; number++) {
         if (gl.extensions[number] && index-- == 0)
            return reinterpret_cast<const GLubyte *>(name_of(extension(number)).data());
      }
   } else if (gl.known(name) != GL_SPIR_V_EXTENSIONS) {
      fail_enum("list of strings", name);
   }
   fail(GL_INVALID_VALUE, "there are not so many strings");
}

} // namespace tepui::gl
