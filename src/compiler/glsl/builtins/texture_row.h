#pragma once

#include "compiler/glsl/builtins/overloads.h"

namespace tepui::glsl {

/// What a texture function's name says of it.
enum texture_trait : uint16_t {
   trait_projective = 1 << 0,
   trait_lod = 1 << 1,
   trait_gradients = 1 << 2,
   trait_offset = 1 << 3,
   trait_offsets = 1 << 4,
   trait_clamp = 1 << 5,
   trait_sparse = 1 << 6,
   /// The name has the sampler's shape in it, and a comparison gives a vec4.
   trait_legacy = 1 << 7,
   trait_image = 1 << 8,
   /// An image atomic that takes a scope and semantics, and one on floats. No name says these.
   trait_scoped = 1 << 9,
   trait_float_atomic = 1 << 10,
};

struct texture_row {
   /// `sample` stands for `sample_lod` too.
   opcode op;
   uint16_t traits;
   /// A bit for each of texture_functions.cpp's shapes.
   uint32_t shapes;
   condition available;

   bool has(texture_trait trait) const { return (traits & trait) != 0; }
   bool is_atomic() const { return op >= opcode::atomic_load; }
};

/// The parameters of one overload, after the texture.
struct texture_parameters {
   struct parameter {
      /// `value` is also a sparse lookup's texel, and all that an atomic takes after the sample.
      texture_role role;
      const ir_type *type;
   };

   parameter list[builtin_signature::max_parameters];
   unsigned count = 0;
   /// Whether the last one, a bias or a component, may be left out.
   bool ends_in_option = false;
   /// What the lookup itself gives.
   const ir_type *texel;

   void add(texture_role role, const ir_type *type) { list[count++] = {role, type}; }
};

texture_parameters parameters_of(const texture_row &row, const image_shape &shape, ir_types &types);

builtin_result emit_texture_function(const texture_row &row, const builtin_call &call);

} // namespace tepui::glsl
