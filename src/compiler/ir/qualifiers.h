#pragma once

#include "util/named_enum.h"

namespace tepui {

enum class builtin_variable : uint8_t {
   none,
#define BUILTIN(name, spirv) name,
#define OPENGL_BUILTIN(name) name,
#include "compiler/ir/builtin_variables.inc"
};

std::string_view enumerator_list(builtin_variable);

/// Spelled as in GLSL, and numbered as in SPIR-V.
TEPUI_NAMED_ENUM(image_format, unknown, rgba32f, rgba16f, r32f, rgba8, rgba8_snorm, rg32f, rg16f,
                 r11f_g11f_b10f, r16f, rgba16, rgb10_a2, rg16, rg8, r16, r8, rgba16_snorm,
                 rg16_snorm, rg8_snorm, r16_snorm, r8_snorm, rgba32i, rgba16i, rgba8i, r32i, rg32i,
                 rg16i, rg8i, r16i, r8i, rgba32ui, rgba16ui, rgba8ui, r32ui, rgb10_a2ui, rg32ui,
                 rg16ui, rg8ui, r16ui, r8ui, r64ui, r64i)

TEPUI_NAMED_ENUM(interpolation_mode, none, smooth, flat, noperspective, per_vertex)
TEPUI_NAMED_ENUM(precision_level, none, lowp, mediump, highp)

enum memory_access : uint8_t {
   access_coherent = 1 << 0,
   access_volatile = 1 << 1,
   access_restrict = 1 << 2,
   access_readonly = 1 << 3,
   access_writeonly = 1 << 4,
};

/// What a variable and a member of a block or structure can both be declared with.
struct ir_qualifiers {
   static constexpr int32_t unset = -1;

   int32_t location = unset;
   /// Set if and only if transform feedback captures this.
   int16_t xfb_offset = unset;
   builtin_variable builtin = builtin_variable::none;
   /// Not part of the type, since one function may be given images of several formats.
   image_format format = image_format::unknown;

   interpolation_mode interpolation : 3 = interpolation_mode::none;
   precision_level precision : 2 = precision_level::none;
   uint8_t component : 2 = 0;
   bool has_component : 1 = false;

   uint8_t access : 5 = 0; ///< memory_access bits
   bool is_centroid : 1 = false;
   bool is_sample : 1 = false;
   bool is_patch : 1 = false;

   uint8_t stream : 2 = 0;
   uint8_t xfb_buffer : 2 = 0;
   uint8_t blend_index : 1 = 0;
   bool is_per_primitive : 1 = false;
   bool is_invariant : 1 = false;
   bool is_precise : 1 = false;

   /// A fragment output that starts with the colour in the framebuffer.
   bool is_fetched : 1 = false;
   bool is_noncoherent : 1 = false;
   bool has_blend_index : 1 = false;
   bool has_xfb_buffer : 1 = false;

   bool operator==(const ir_qualifiers &) const = default;
};

static_assert(sizeof(ir_qualifiers) == 12);

} // namespace tepui
