#include "gallium/drivers/cpu/raster/pixel_state.h"

#include <bit>
#include <cmath>

namespace tepui::gallium::cpu {
namespace {

range_test test_of(VkCompareOp comparison)
{
   // The first and last difference that pass, going upwards and wrapping.
   constexpr std::pair<int32_t, int32_t> passing[] = {
      {INT32_MIN, INT32_MIN}, {INT32_MIN, -1}, {0, 0},         {INT32_MIN, 0},
      {1, INT32_MAX},         {1, -1},         {0, INT32_MAX}, {INT32_MIN, INT32_MAX},
   };
   const auto [first, last] = passing[comparison];
   const uint32_t offset = uint32_t(INT32_MIN) - uint32_t(first);
   return {offset, int32_t(uint32_t(last) + offset)};
}

blend_term term_of(VkBlendFactor factor, uint32_t channel, const std::array<float, 4> &constants)
{
   const auto operand = [](uint32_t index) { return blend_term{index, 1, 0, -1}; };
   const auto constant = [](float value) { return blend_term{zero_operand, 0, value, -1}; };
   switch (factor) {
   case VK_BLEND_FACTOR_ZERO: return {zero_operand, 0, 0, 0};
   case VK_BLEND_FACTOR_ONE: return constant(1);
   case VK_BLEND_FACTOR_SRC_COLOR: return operand(source_operand + channel);
   case VK_BLEND_FACTOR_DST_COLOR: return operand(destination_operand + channel);
   case VK_BLEND_FACTOR_SRC_ALPHA: return operand(source_operand + 3);
   case VK_BLEND_FACTOR_DST_ALPHA: return operand(destination_operand + 3);
   case VK_BLEND_FACTOR_CONSTANT_COLOR: return constant(constants[channel]);
   case VK_BLEND_FACTOR_CONSTANT_ALPHA: return constant(constants[3]);
   case VK_BLEND_FACTOR_SRC1_COLOR: return operand(second_source_operand + channel);
   case VK_BLEND_FACTOR_SRC1_ALPHA: return operand(second_source_operand + 3);
   case VK_BLEND_FACTOR_SRC_ALPHA_SATURATE:
      return channel == 3 ? constant(1) : operand(saturated_alpha_operand);
   default:
      // Each ONE_MINUS factor follows the one that it is taken from.
      const blend_term taken = term_of(VkBlendFactor(factor - 1), channel, constants);
      return {taken.operand, -taken.scale, 1 - taken.constant, -1};
   }
}

channel_blend blend_of(const VkPipelineColorBlendAttachmentState &state, uint32_t channel,
                       const std::array<float, 4> &constants)
{
   const bool is_alpha = channel == 3;
   channel_blend blend{
      term_of(is_alpha ? state.srcAlphaBlendFactor : state.srcColorBlendFactor, channel, constants),
      term_of(is_alpha ? state.dstAlphaBlendFactor : state.dstColorBlendFactor, channel,
              constants)};
   const VkBlendOp operation = is_alpha ? state.alphaBlendOp : state.colorBlendOp;
   if (operation == VK_BLEND_OP_SUBTRACT || operation == VK_BLEND_OP_REVERSE_SUBTRACT) {
      blend_term &taken = operation == VK_BLEND_OP_SUBTRACT ? blend.destination : blend.source;
      taken.scale = -taken.scale;
      taken.constant = -taken.constant;
   }
   return blend;
}

} // namespace

pixel_state::pixel_state(const render_targets &targets, const draw_bindings &bound,
                         const host::fragment_info *fragment)
   : shader(fragment ? *fragment : host::fragment_info()), has_shader(fragment)
{
   const multisample_state &multisample = *bound.multisample;
   samples = targets.samples ? targets.samples : multisample.samples;
   is_multisampled = samples > 1 && multisample.covers_by_sample;
   runs_per_sample =
      (is_multisampled && shader.runs_per_sample) || (samples > 1 && shader.fetched_colors);
   sample_mask = multisample.sample_mask & ((1U << samples) - 1);
   has_alpha_to_coverage =
      multisample.alpha_to_coverage && (shader.written_colors & ~shader.integer_colors & 1);
   has_alpha_to_one = multisample.alpha_to_one;
   stipple_factor = bound.raster->stipple_factor;
   stipple_pattern = bound.raster->stipple_pattern;
   clamps_depth = bound.raster->clamps_depth;

   if (targets.surfaces[depth_surface].format)
      set_depth(targets.surfaces[depth_surface], *bound.depth_stencil);
   if (targets.surfaces[stencil_surface].format && bound.depth_stencil->tests_stencil)
      set_stencil(*bound.depth_stencil);
   logic_operation = bound.blend->logic_operation;
   for (uint32_t index = 0; index < max_color_attachments; index++) {
      if (!targets.surfaces[index].format)
         shader.fetched_colors &= ~(1U << index);
      else if (shader.written_colors >> index & 1)
         add_color(index, targets.surfaces[index], *bound.blend);
   }
   used_surfaces |= written_surfaces | shader.fetched_colors;
   reads_destination |= shader.fetched_colors != 0;
   place_tests(bound.depth_stencil->depth_comparison);
   shades = color_count || shader.writes_memory || is_late;
}

void pixel_state::set_depth(const surface &target, const depth_stencil_state &state)
{
   depth.is_active = state.tests_depth || state.tests_bounds;
   depth.writes = state.tests_depth && state.writes_depth;
   depth.comparison = test_of(state.tests_depth ? state.depth_comparison : VK_COMPARE_OP_ALWAYS);
   depth.scale = target.format->is_normalized() ? target.channels[0].scale + 1 : 0;
   depth.has_bounds = state.tests_bounds;
   const auto stored = [&](float bound) {
      bound = bound > 0 ? std::fmin(bound, 1.0F) : 0;
      return depth.scale != 0 ? int32_t(std::nearbyint(bound * (depth.scale - 1.0)))
                              : std::bit_cast<int32_t>(bound);
   };
   depth.least = stored(state.min_bound);
   depth.greatest = stored(state.max_bound);
   used_surfaces |= depth.is_active << depth_surface;
   written_surfaces |= depth.writes << depth_surface;
}

void pixel_state::set_stencil(const depth_stencil_state &state)
{
   tests_stencil = true;
   used_surfaces |= 1U << stencil_surface;
   for (const bool is_front : {false, true}) {
      VkStencilOpState face = is_front ? state.front : state.back;
      const bool keeps = face.failOp == VK_STENCIL_OP_KEEP && face.passOp == VK_STENCIL_OP_KEEP &&
                         face.depthFailOp == VK_STENCIL_OP_KEEP;
      face.writeMask &= keeps ? 0 : 0xff;
      face.compareMask &= 0xff;
      stencil[is_front] = {test_of(face.compareOp), face};
      written_surfaces |= (face.writeMask != 0) << stencil_surface;
   }
}

void pixel_state::add_color(uint32_t index, const surface &target, const blend_state &state)
{
   const VkPipelineColorBlendAttachmentState &given = state.attachments[index];
   const format_info &format = *target.format;
   color_state color{index, color_state::combination::replace};
   for (uint32_t channel = 0; channel < 4; channel++) {
      const channel_code &code = target.channels[channel];
      if (given.colorWriteMask >> channel & 1)
         color.written_bits[code.word] |= code.mask << code.shift;
   }
   if (color.written_bits == texel_words{})
      return;

   if (state.has_logic_operation) {
      if (format.number != number_format::floating && !format.is_srgb())
         color.combines = color_state::combination::logic;
   } else if (given.blendEnable && !format.is_integer()) {
      color.combines = color_state::combination::blend;
      std::array<float, 4> constants = state.constants;
      for (float &constant : constants) {
         if (format.is_normalized())
            constant = std::clamp(constant, format.is_signed_number() ? -1.0F : 0.0F, 1.0F);
      }
      for (uint32_t channel = 0; channel < 4; channel++)
         color.blends[channel] = blend_of(given, channel, constants);
      color.operations = {given.colorBlendOp, given.alphaBlendOp};
   }
   reads_destination |= color.combines != color_state::combination::replace;
   written_surfaces |= 1U << index;
   colors[color_count++] = color;
}

void pixel_state::place_tests(VkCompareOp depth_comparison)
{
   const bool must_come_first = shader.writes_memory && (depth.is_active || tests_stencil);
   const bool replaces =
      (shader.writes_depth && depth.is_active) || (shader.writes_stencil && tests_stencil);
   const bool narrows = shader.discards || shader.writes_sample_mask || has_alpha_to_coverage;
   is_late = !shader.has_early_tests && (must_come_first || replaces || narrows);

   // Fragments that wait for the shader have not written yet, so the depth that is read may be old.
   // That is safe if writes only make the test harder.
   const bool only_narrows =
      !depth.writes || (depth_comparison != VK_COMPARE_OP_NOT_EQUAL && !depth.has_bounds);
   rejects_early = is_late && depth.is_active && !must_come_first && !replaces && only_narrows &&
                   !(written_surfaces >> stencil_surface & 1);
   reads_destination |= is_late && written_surfaces >> depth_surface;
}

} // namespace tepui::gallium::cpu
