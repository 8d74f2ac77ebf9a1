#pragma once

#include "compiler/glsl/semantics/constants.h"
#include "compiler/glsl/semantics/qualifiers.h"

namespace tepui::glsl {

struct block_defaults {
   block_packing packing;
   bool is_row_major = false;
};

/// What is declared of the shader as a whole, as in `layout(triangles) in;`, and all that such
/// declarations decide: defaults, the workgroup size and the sizes of per-vertex arrays.
class stage_layout {
public:
   stage_layout(context &state, specialization_constants &constants);

   /// `qualifiers;`
   void declare(const qualifier_list &list);

   block_defaults defaults_for(variable_mode mode) const
   {
      return mode == variable_mode::storage_buffer ? buffers : uniforms;
   }

   /// Whether such a variable has an outer array with an element for each vertex or primitive.
   bool is_arrayed(variable_mode mode, const ir_qualifiers &qualifiers) const;
   /// Checks or sets that array's size, now or when a layout declaration gives it.
   void add_interface_variable(ir_variable &variable);

   /// The layouts that may stand on an output for its stream and transform feedback.
   layout_set capture_layouts() const;
   /// Applies those to a variable or block, or to a member of `block`.
   void apply_capture(const qualifier_list &list, const ir_type *type, ir_qualifiers &target,
                      const ir_qualifiers *block = nullptr);

   /// gl_WorkGroupSize
   value workgroup_size(source_location at);

private:
   void declare_block_defaults(const qualifier_list &list, variable_mode mode);
   void declare_inputs(const qualifier_list &list);
   void declare_outputs(const qualifier_list &list);
   void declare_workgroup_size(const qualifier_list &list);
   void declare_workgroup_constant(const qualifier_list &list, unsigned axis);
   template <typename Mode>
   void set_once(const qualifier_list &list, layout_id id, Mode &mode, Mode unset,
                 std::string_view what);
   void set_primitive(const qualifier_list &list, primitive_kind &mode, uint64_t allowed);
   bool is_within(const qualifier_list &list, layout_id id, int32_t least, int32_t most,
                  std::string_view name);
   void apply_stride(const qualifier_list &list, unsigned buffer);
   uint32_t required_length(const ir_variable &variable) const;
   void apply_length(ir_variable &variable, uint32_t length, source_location at);
   void size_waiting_arrays(source_location at);

   context &state;
   specialization_constants &constants;
   ir_modes &modes;
   block_defaults uniforms;
   block_defaults buffers;
   uint8_t default_stream = 0;
   uint8_t default_xfb_buffer = 0;
   /// A bit for each buffer that has a stride, and for each axis that has a size.
   uint8_t strided_buffers = 0;
   uint8_t sized_axes = 0;
   bool is_workgroup_size_used = false;
   /// The first size that an array was given while its layout was not yet declared.
   uint32_t early_length = 0;
   std::vector<ir_variable *> waiting_arrays;
};

/// The bytes that transform feedback writes for a type, and the multiple that it starts at.
struct capture_extent {
   uint64_t size;
   uint32_t alignment;
};

capture_extent captured_extent(type_contents &contents, const ir_type *type);

} // namespace tepui::glsl
