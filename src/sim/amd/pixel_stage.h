#pragma once

#include "gallium/drivers/cpu/raster/primitive.h"
#include "sim/amd/render_targets.h"

namespace tepui::sim::navi {

namespace raster = gallium::raster;

/// What a vertex wave exported for one lane. Parameters follow it.
struct vertex_record {
   std::array<uint32_t, 4> position;
   uint32_t point_size;
   uint32_t layer;
   uint32_t viewport;
   std::array<uint32_t, 8> clip_distances;
   std::array<uint32_t, 8> cull_distances;
};

/// From primitives to the targets: it covers them with quads, packs those into waves, runs the
/// pixel shader, and tests and blends what that exports.
class pixel_stage final : attribute_source {
public:
   pixel_stage(const register_file &registers, const memory_port &memory, uint32_t parameters);

   /// The primitive and its vertices must last until flush().
   void cover(const raster::primitive &drawn);
   void flush();

   const uint32_t samples;
   uint64_t samples_passed = 0;

private:
   struct quad {
      const raster::primitive *drawn;
      raster::planes planes;
      uint32_t x;
      uint32_t y;
      /// For each pixel, a bit for each sample: those that are shaded, and all that were covered.
      std::array<uint8_t, 4> live;
      std::array<uint8_t, 4> covered;
      /// The one that is shaded, at sample rate.
      uint32_t sample = 0;

      float value(raster::planes::value which, uint32_t pixel, raster::subpixel_point at) const;
   };

   std::array<uint32_t, 3> attribute(uint32_t lane, uint32_t index,
                                     uint32_t channel) const override;
   uint8_t coverage_of(const raster::primitive &drawn, const raster::outline &edges, int32_t x,
                       int32_t y) const;
   void add_quad(quad added);
   raster::subpixel_point sample_position(uint32_t sample) const;
   /// Returns the samples that pass.
   uint8_t test(const quad &tested, uint32_t pixel, uint8_t live, std::optional<float> depth,
                std::optional<uint32_t> stencil);
   std::array<float, 2> weights(const quad &shaded, uint32_t pixel, raster::subpixel_point at,
                                bool is_linear) const;
   void load_inputs(wave &started, uint32_t lane) const;
   void check_exports(const wave &ended) const;
   void finish_pixel(const wave &ended, uint32_t lane);

   const register_file &registers;
   shader_stage_setup stage;
   depth_block depths;
   /// By export: those that CB_SHADER_MASK leaves out have none.
   std::vector<color_target> colors;
   uint32_t parameters;
   uint32_t shader_control;
   bool covers_by_sample;
   bool shades_each_sample;
   bool has_alpha_to_coverage;
   bool tests_early;
   bool runs_shader;
   std::vector<quad> quads;
};

} // namespace tepui::sim::navi
