#pragma once

#include "compiler/targets/cpu/fragment_info.h"
#include "gallium/drivers/cpu/raster/surfaces.h"
#include "gallium/drivers/cpu/work.h"

/// A draw's state as tables, so that compiled C++ does any of it with few branches.
namespace tepui::gallium::cpu {

/// Any VkCompareOp, of numbers below 2^31: `int32_t(reference - stored + offset) <= limit`.
struct range_test {
   uint32_t offset;
   int32_t limit;
};

struct stencil_face {
   range_test test;
   VkStencilOpState state;
};

/// What blend factors are made of, four channels of each but the last two.
enum blend_operand : uint8_t {
   source_operand = 0,
   destination_operand = 4,
   second_source_operand = 8,
   saturated_alpha_operand = 12,
   zero_operand,
   blend_operand_count,
};

/// The source or destination, times `constant + scale * operand`.
struct blend_term {
   uint32_t operand;
   float scale;
   float constant;
   /// 0 for VK_BLEND_FACTOR_ZERO, which drops even an infinity.
   int32_t kept;
};

struct channel_blend {
   /// Subtraction is in the terms' signs.
   blend_term source;
   blend_term destination;
};

struct color_state {
   enum class combination : uint8_t { replace, blend, logic };

   uint32_t surface;
   combination combines;
   texel_words written_bits;
   std::array<channel_blend, 4> blends;
   /// Of colour, and of alpha.
   std::array<VkBlendOp, 2> operations;
};

struct depth_test {
   /// Whether the surface is read at all.
   bool is_active = false;
   bool writes = false;
   range_test comparison{};
   /// 2 to the number of bits, or 0 for floats.
   float scale = 0;
   bool has_bounds = false;
   /// As they would be stored.
   int32_t least = 0;
   int32_t greatest = 0;
};

struct pixel_state {
   /// `shader` is null if there is no fragment stage.
   pixel_state(const render_targets &targets, const draw_bindings &bound,
               const host::fragment_info *shader);

   host::fragment_info shader;
   bool has_shader = false;
   /// Whether running it can make any difference.
   bool shades = false;
   /// A bit for each surface.
   uint32_t used_surfaces = 0;
   uint32_t written_surfaces = 0;

   uint32_t samples = 1;
   /// Samples have positions of their own.
   bool is_multisampled = false;
   bool runs_per_sample = false;
   uint32_t sample_mask = 1;
   bool has_alpha_to_coverage = false;
   bool has_alpha_to_one = false;
   uint32_t stipple_factor = 0;
   uint32_t stipple_pattern = 0;

   depth_test depth;
   bool clamps_depth = false;
   bool tests_stencil = false;
   /// Back, then front.
   std::array<stencil_face, 2> stencil{};
   /// The tests and the counting of samples come after the shader.
   bool is_late = false;
   /// Even so, what fails the depth test before the shader would fail it afterwards.
   bool rejects_early = false;

   /// What becomes of a fragment depends on earlier ones that may be shaded with it.
   bool reads_destination = false;
   VkLogicOp logic_operation = VK_LOGIC_OP_COPY;
   uint32_t color_count = 0;
   std::array<color_state, max_color_attachments> colors;

private:
   void set_depth(const surface &target, const depth_stencil_state &state);
   void set_stencil(const depth_stencil_state &state);
   void add_color(uint32_t index, const surface &target, const blend_state &state);
   void place_tests(VkCompareOp depth_comparison);
};

} // namespace tepui::gallium::cpu
