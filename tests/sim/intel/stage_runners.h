#pragma once

#include "sim/intel/graphics_threads.h"

#include <vulkan/vulkan_core.h>

#include <string>

namespace tepui::test {

constexpr uint32_t thread_texture_size = 16;
constexpr uint32_t thread_texture_levels = 2;
constexpr uint32_t thread_primitive_id = 77;

/// One thread of a vertex shader, and threads of a fragment shader on its first three vertices.
/// Clip coordinates over w are taken for window coordinates.
struct stage_job {
   /// GLSL with no `#version`. Binding 0 is `uniforms`, 1 is `storage`, and 2 a texture whose
   /// texels are (x, y, level, 1).
   std::string vertex;
   std::string fragment;
   std::vector<float> uniforms = std::vector<float>(4);
   std::vector<uint32_t> storage = std::vector<uint32_t>(4);
   std::array<float, 32> push_constants{};
   /// Attributes from location 0, which the shader must all read, then the ids and the draw index.
   std::vector<sim::xe::vertex_slots> vertices;
   /// Of four quads, and with no triangle.
   sim::xe::fragment_batch pixels;
   std::vector<VkFormat> colors{VK_FORMAT_R32G32B32A32_SFLOAT};
   bool has_second_source = false;
};

struct stage_results {
   std::vector<sim::xe::vertex_slots> entries;
   std::vector<sim::xe::fragment_output> pixels;
   std::vector<uint32_t> storage;
};

/// A shader that has no kernel of the width runs at the other. Both throw std::runtime_error.
stage_results run_tepui_kernels(const stage_job &job, uint32_t width);
/// ANV compiles the shaders and records a draw. The threads run in its place, on the state it has
/// set.
stage_results run_anv_kernels(const stage_job &job, uint32_t width);

} // namespace tepui::test
