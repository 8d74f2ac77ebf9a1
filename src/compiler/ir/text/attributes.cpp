#include "compiler/ir/text/attributes.h"

namespace tepui::ir_text {
namespace {

// Most fields are bit fields, to which no member pointer can point.
#define ACCESSORS(field)                                                                           \
   [](const auto &owner) { return int64_t(owner.field); }, [](auto &owner, int64_t value) {        \
      owner.field = std::remove_reference_t<decltype(owner.field)>(value);                         \
   }
#define NUMBER(name, field) {name, ACCESSORS(field)}
#define OPTIONAL(name, field) {name, ACCESSORS(field), ir_qualifiers::unset}
#define FLAG(name, field) {name, ACCESSORS(field), 0, true}
#define CHOICE(name, field, type) {name, ACCESSORS(field), 0, false, choices_of<type>}
#define BIT(name, field, bit)                                                                      \
   {name, [](const auto &owner) { return int64_t((owner.field & (bit)) != 0); },                   \
    [](auto &owner, int64_t) { owner.field |= (bit); }, 0, true}
#define MEMORY_ACCESS(field)                                                                       \
   BIT("coherent", field, access_coherent), BIT("volatile", field, access_volatile),               \
      BIT("restrict", field, access_restrict), BIT("readonly", field, access_readonly),            \
      BIT("writeonly", field, access_writeonly)
#define MODE_FLAG(field) FLAG(#field, modes.field)
#define ROLE(role) BIT(#role, roles, 1U << unsigned(texture_role::role))
#define SEMANTIC(name) BIT(#name, order.semantics, semantics_##name)

template <typename Enum>
std::string_view choices_of()
{
   return enumerator_list(Enum{});
}

template <>
std::string_view choices_of<opcode>()
{
   return
#define OP(name, ...) #name ", "
#include "compiler/ir/opcodes.inc"
      ;
}

constexpr attribute<ir_shader> shader_rows[] = {
   FLAG("is_lowered", is_lowered),
   FLAG("keeps_names", keeps_names),
   NUMBER("workgroup_size_x", modes.workgroup_size[0]),
   NUMBER("workgroup_size_y", modes.workgroup_size[1]),
   NUMBER("workgroup_size_z", modes.workgroup_size[2]),
   MODE_FLAG(has_variable_workgroup_size),
   CHOICE("derivatives", modes.derivatives, derivative_group),
   CHOICE("input_primitive", modes.input_primitive, primitive_kind),
   CHOICE("output_primitive", modes.output_primitive, primitive_kind),
   OPTIONAL("output_vertices", modes.output_vertices),
   OPTIONAL("output_primitives", modes.output_primitives),
   NUMBER("invocations", modes.invocations),
   CHOICE("spacing", modes.spacing, tessellation_spacing),
   CHOICE("order", modes.order, vertex_order),
   MODE_FLAG(is_point_mode),
   MODE_FLAG(has_transform_feedback),
   NUMBER("xfb_stride_0", modes.xfb_strides[0]),
   NUMBER("xfb_stride_1", modes.xfb_strides[1]),
   NUMBER("xfb_stride_2", modes.xfb_strides[2]),
   NUMBER("xfb_stride_3", modes.xfb_strides[3]),
   MODE_FLAG(is_origin_upper_left),
   MODE_FLAG(is_pixel_center_integer),
   MODE_FLAG(has_early_fragment_tests),
   MODE_FLAG(has_post_depth_coverage),
   CHOICE("depth", modes.depth, depth_layout),
   CHOICE("interlock", modes.interlock, interlock_mode),
   NUMBER("blend_equations", modes.blend_equations),
   MODE_FLAG(culls_ray_primitives),
   MODE_FLAG(uses_vulkan_memory_model),
   NUMBER("shared_bytes", modes.shared_bytes),
   MODE_FLAG(zeroes_shared_memory),
};

constexpr attribute<ir_function> function_rows[] = {
   FLAG("precise", returns_precise),
   CHOICE("precision", return_precision, precision_level),
};

constexpr attribute<ir_qualifiers> qualifier_rows[] = {
   CHOICE("builtin", builtin, builtin_variable),
   OPTIONAL("location", location),
   NUMBER("component", component),
   FLAG("has_component", has_component),
   NUMBER("blend_index", blend_index),
   FLAG("has_blend_index", has_blend_index),
   CHOICE("interpolation", interpolation, interpolation_mode),
   FLAG("centroid", is_centroid),
   FLAG("sample", is_sample),
   FLAG("patch", is_patch),
   FLAG("per_primitive", is_per_primitive),
   NUMBER("stream", stream),
   NUMBER("xfb_buffer", xfb_buffer),
   FLAG("has_xfb_buffer", has_xfb_buffer),
   OPTIONAL("xfb_offset", xfb_offset),
   CHOICE("format", format, image_format),
   MEMORY_ACCESS(access),
   FLAG("fetched", is_fetched),
   FLAG("noncoherent", is_noncoherent),
   CHOICE("precision", precision, precision_level),
   FLAG("invariant", is_invariant),
   FLAG("precise", is_precise),
};

constexpr attribute<ir_variable> variable_rows[] = {
   NUMBER("set", set),
   OPTIONAL("binding", binding),
   OPTIONAL("number", number),
   FLAG("shared_output", is_shared_output),
};

constexpr attribute<ir_variable> linking_rows[] = {
   FLAG("explicit_set", has_explicit_set), FLAG("const", is_declared_const),
   FLAG("implicit", is_implicit),          FLAG("used", is_statically_used),
   FLAG("written", is_statically_written), NUMBER("extension_warning", extension_warning),
};

constexpr attribute<ir_layout> layout_rows[] = {
   NUMBER("size", size),
   NUMBER("alignment", alignment),
   NUMBER("stride", stride),
   FLAG("row_major", is_row_major),
};

constexpr attribute<ir_payload> role_rows[] = {
   ROLE(texture), ROLE(coordinate), ROLE(projector),  ROLE(compare), ROLE(bias),
   ROLE(lod),     ROLE(gradient_x), ROLE(gradient_y), ROLE(offset),  ROLE(offsets),
   ROLE(sample),  ROLE(min_lod),    ROLE(component),  ROLE(value),
};
static_assert(std::size(role_rows) == texture_role_count);

constexpr attribute<ir_payload> order_rows[] = {
   CHOICE("execution", order.execution, memory_scope),
   CHOICE("memory", order.memory, memory_scope),
   SEMANTIC(acquire),
   SEMANTIC(release),
   SEMANTIC(acquire_release),
   SEMANTIC(buffer),
   SEMANTIC(shared),
   SEMANTIC(atomic_counter),
   SEMANTIC(image),
   SEMANTIC(output),
   SEMANTIC(make_available),
   SEMANTIC(make_visible),
   SEMANTIC(volatile),
};

constexpr attribute<ir_payload> reduction_rows[] = {
   CHOICE("operation", reduction.operation, opcode),
   NUMBER("cluster_size", reduction.cluster_size),
};

constexpr attribute<ir_payload> access_rows[] = {
   NUMBER("alignment", access.alignment),
   MEMORY_ACCESS(access.flags),
};

constexpr attribute<ir_payload> word_rows[] = {
   NUMBER("first", words.first),
   NUMBER("count", words.count),
   FLAG("patch", words.is_patch),
};

constexpr attribute<ir_payload> derivative_rows[] = {
   CHOICE("precision", number, derivative_precision)};
constexpr attribute<ir_payload> stream_rows[] = {NUMBER("stream", number)};
constexpr attribute<ir_payload> property_rows[] = {CHOICE("property", number, ray_query_property)};
constexpr attribute<ir_payload> clock_rows[] = {CHOICE("scope", number, memory_scope)};
constexpr attribute<ir_payload> number_rows[] = {NUMBER("number", number)};

#define EXPRESSION_FLAG(name)                                                                      \
   {#name, [](const ir_expression &node) { return node.is_##name; },                               \
    [](ir_expression &node) { node.is_##name = true; }}

constexpr expression_flag expression_rows[] = {
   EXPRESSION_FLAG(precise),
   EXPRESSION_FLAG(nonuniform),
   EXPRESSION_FLAG(relaxed),
};

#undef ACCESSORS
#undef NUMBER
#undef OPTIONAL
#undef FLAG
#undef CHOICE
#undef BIT
#undef MEMORY_ACCESS
#undef MODE_FLAG
#undef ROLE
#undef SEMANTIC
#undef EXPRESSION_FLAG

attribute_table<ir_payload> number_attributes(opcode op)
{
   switch (op) {
   case opcode::derivative_x:
   case opcode::derivative_y:
   case opcode::fwidth: return derivative_rows;
   case opcode::emit_vertex:
   case opcode::end_primitive: return stream_rows;
   case opcode::ray_query_get: return property_rows;
   case opcode::read_clock: return clock_rows;
   default: return number_rows;
   }
}

} // namespace

constinit const attribute_table<ir_shader> shader_attributes = shader_rows;
constinit const attribute_table<ir_function> function_attributes = function_rows;
constinit const attribute_table<ir_qualifiers> qualifier_attributes = qualifier_rows;
constinit const attribute_table<ir_variable> variable_attributes = variable_rows;
constinit const attribute_table<ir_variable> linking_attributes = linking_rows;
constinit const attribute_table<ir_layout> layout_attributes = layout_rows;
constinit const std::span<const expression_flag> expression_flags = expression_rows;

attribute_table<ir_payload> payload_attributes(opcode op)
{
   switch (info(op).payload) {
   case payload_kind::number: return number_attributes(op);
   case payload_kind::roles: return role_rows;
   case payload_kind::order: return order_rows;
   case payload_kind::reduction: return reduction_rows;
   case payload_kind::access: return access_rows;
   case payload_kind::words: return word_rows;
   default: return {};
   }
}

} // namespace tepui::ir_text
