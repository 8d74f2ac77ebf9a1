#pragma once

#include "compiler/glsl/semantics/stage_layout.h"

namespace tepui::glsl {

/// A name and its whole type, in a declaration.
struct declarator : located_name {
   const ir_type *type = nullptr;
};

/// The keywords, beside storage, that may stand on an input or output or on a member of one.
constexpr keyword_set varying_keywords = auxiliary_keywords | interpolation_keywords |
                                         precision_keywords |
                                         set_of(keyword::invariant, keyword::precise);

/// The types and qualifiers that an input or output may have (GLSL 4.60, 4.3.4, 4.3.6 and 4.4.1).
/// The type is that of one vertex.
void check_interface(context &state, const qualifier_list &list, variable_mode mode,
                     const declarator &declared, bool is_member);

/// Where `patch`, `perprimitiveEXT` and `pervertexEXT` may stand, and that the stage has the
/// interface.
void check_interface_stage(context &state, const qualifier_list &list, variable_mode mode);

void check_invariant(context &state, variable_mode mode, source_location at);

/// The type without its per-vertex array, if the interface has one.
const ir_type *type_per_vertex(context &state, const stage_layout &layout, variable_mode mode,
                               const ir_qualifiers &qualifiers, const declarator &declared);

/// Sets the binding and set of a block or opaque uniform. OpenGL has `limit` binding points for it.
void apply_binding(context &state, const qualifier_list &list, ir_variable &variable,
                   int32_t limit);

/// Says that SPIR-V needs a location, unless the linker is to assign it.
void require_location(context &state, const ir_variable &variable);

/// The bounds on any object's type. The outermost length of an array may be missing.
bool check_object_type(context &state, const declarator &declared, bool is_in_buffer);

} // namespace tepui::glsl
