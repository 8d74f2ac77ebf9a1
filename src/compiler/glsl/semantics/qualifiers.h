#pragma once

#include "compiler/glsl/keywords.h"
#include "compiler/glsl/semantics/context.h"

namespace tepui::glsl {

/// Names that exclude each other, such as `std140` and `std430`, are values of one id.
enum class layout_id : uint8_t {
   location,
   component,
   index,
   binding,
   set,
   offset,
   align,
   xfb_buffer,
   xfb_offset,
   xfb_stride,
   stream,
   constant_id,
   input_attachment_index,
   local_size_x,
   local_size_y,
   local_size_z,
   local_size_x_id,
   local_size_y_id,
   local_size_z_id,
   vertices,
   max_vertices,
   max_primitives,
   invocations,
   buffer_reference_align,
   // The rest take no number.
   packing,
   row_major,
   format,
   primitive,
   spacing,
   order,
   point_mode,
   depth,
   origin_upper_left,
   pixel_center_integer,
   early_fragment_tests,
   post_depth_coverage,
   interlock,
   push_constant,
   shader_record,
   buffer_reference,
   blend_support,
   noncoherent,
   primitive_culling,
   count,
};

using keyword_set = uint64_t;
using layout_set = uint64_t;

template <typename... Members>
constexpr uint64_t set_of(Members... members)
{
   return ((uint64_t{1} << unsigned(members)) | ...);
}

/// From `first` to `last`, with both.
template <typename Member>
constexpr uint64_t set_between(Member first, Member last)
{
   return (set_of(last) << 1) - set_of(first);
}

constexpr keyword_set storage_keywords =
   set_between(keyword::constant, keyword::incoming_callable_data);
constexpr keyword_set auxiliary_keywords = set_between(keyword::centroid, keyword::per_primitive);
constexpr keyword_set interpolation_keywords = set_between(keyword::smooth, keyword::per_vertex);
constexpr keyword_set memory_keywords = set_between(keyword::coherent, keyword::writeonly);
constexpr keyword_set precision_keywords = set_between(keyword::lowp, keyword::highp);
constexpr layout_set xfb_layouts = set_between(layout_id::xfb_buffer, layout_id::xfb_stride);

/// All that stands before the type of a declaration.
struct qualifier_list {
   source_location at;
   /// Without `layout` itself.
   keyword_set keywords = 0;
   layout_set layouts = 0;
   /// Valid where `layouts` has the bit.
   int32_t values[unsigned(layout_id::count)];
   /// In `subroutine(...)`.
   std::span<const located_name> subroutine_types;

   bool is_empty() const { return keywords == 0 && layouts == 0; }
   bool has(keyword which) const { return (keywords & set_of(which)) != 0; }
   bool has(layout_id which) const { return (layouts & set_of(which)) != 0; }
   int32_t get(layout_id which, int32_t otherwise = ir_qualifiers::unset) const
   {
      return has(which) ? values[unsigned(which)] : otherwise;
   }
   precision_level precision() const;

   /// What can be said without knowing the type. The precision is left out.
   ir_qualifiers to_ir() const;
};

/// Adds a keyword, after checking that it may follow those that are there.
void add_keyword(context &state, qualifier_list &list, keyword which, source_location at);

/// Adds `name` or `name = number`.
void add_layout(context &state, qualifier_list &list, located_name name, const value *number);

/// Reports the first qualifier that is not allowed "on `what`".
bool allow_only(context &state, const qualifier_list &list, keyword_set keywords,
                layout_set layouts, std::string_view what);

/// What the storage qualifier of a global declaration means here; `global` if it has none.
variable_mode storage_of(context &state, const qualifier_list &list);

/// Whether an enabled extension fetches from the framebuffer as coherently as the declaration asks.
void check_fetch_coherence(context &state, const qualifier_list &list);

/// The precision that a declaration gives or inherits (GLSL ES 3.20, 4.7.3 and 4.7.4).
precision_level declared_precision(context &state, const qualifier_list &list, const ir_type *type,
                                   source_location at);

/// `precision level type;`
void declare_default_precision(context &state, precision_level level, const ir_type *type,
                               source_location at);

} // namespace tepui::glsl
