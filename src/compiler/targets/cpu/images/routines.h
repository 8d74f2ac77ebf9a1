#pragma once

#include "compiler/ir/expression.h"
#include "compiler/targets/cpu/image_descriptors.h"
#include "compiler/targets/cpu/lanes.h"

/// A shader does not know the state of its images and samplers. It asks for the routine of each
/// operation by the states in the descriptors, and the first to ask compiles it.
namespace tepui::host {

enum class image_verb : uint32_t { sample, gather, query_lod, load, store };
enum class lod_source : uint32_t { zero, operand, derivatives, gradients };

/// What the shader knows.
struct image_operation {
   image_verb verb : 3;
   /// Without a sampler, a cube is a 2D array. A buffer is always of one row.
   uint32_t dimension : 3;
   uint32_t is_arrayed : 1;
   uint32_t is_multisampled : 1;
   lod_source lod : 2;
   uint32_t has_bias : 1;
   uint32_t has_min_lod : 1;
   uint32_t has_offset : 1;
   uint32_t compares : 1;
   /// The one that is gathered.
   uint32_t component : 2;
   /// If not 0, each this many lanes are likely to name neighbours in a row.
   uint32_t run : 5;
   uint32_t unused : 11;

   bool is(image_dimension other) const { return dimension == uint32_t(other); }
   bool has_sampler() const { return verb < image_verb::load; }
   /// Of a coordinate, without the layer.
   unsigned spatial_components() const;
   /// Of a face or slice that is filtered.
   unsigned axes() const { return is(image_dimension::cube) ? 2 : spatial_components(); }
};

struct routine_key {
   view_state view;
   filter_state filter;
   image_operation operation;
};

/// What a routine is given, and the shader passes.
struct routine_arguments {
   lanes image;
   lanes sampler;
   lanes mask;
   /// By texture_role. Offsets and all that has no sampler are int32, a stored value is uint32, and
   /// the rest is float32.
   lanes_list operands[texture_role_count];

   lanes_list &operator[](texture_role role) { return operands[unsigned(role)]; }
   const lanes_list &operator[](texture_role role) const { return operands[unsigned(role)]; }
};

/// Gives the bits of four components, as uint32, unless the operation is a store.
lanes_list call_routine(lane_builder &code, const image_operation &operation,
                        const routine_arguments &arguments);

// The bodies of routines, which give components of the format's type.

lanes_list write_sampling(lane_builder &code, const routine_key &key,
                          const routine_arguments &arguments);
lanes_list write_texel_access(lane_builder &code, const routine_key &key,
                              const routine_arguments &arguments);

} // namespace tepui::host
