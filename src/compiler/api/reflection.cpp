#include "compiler/api/reflection.h"

#include "compiler/glsl/link/declarations.h"
#include "compiler/targets/pipeline_state.h"
#include "util/hash_map.h"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace tepui {
namespace {

using json = nlohmann::ordered_json;

/// docs/reflection.md describes this version. Keys may be added without a new one.
constexpr int format_version = 1;

std::string_view text(const char *name)
{
   return name ? name : "";
}

void add_number(json &object, const char *key, int32_t value)
{
   if (value != ir_qualifiers::unset)
      object[key] = value;
}

void add_flag(json &object, const char *key, bool is_set)
{
   if (is_set)
      object[key] = true;
}

template <typename Enum>
void add_name(json &object, const char *key, Enum value)
{
   if (value != Enum{})
      object[key] = name_of(value);
}

void add_qualifiers(json &object, const ir_qualifiers &qualifiers)
{
   add_name(object, "builtin", qualifiers.builtin);
   if (qualifiers.builtin == builtin_variable::none)
      add_number(object, "location", qualifiers.location);
   if (qualifiers.component != 0)
      object["component"] = qualifiers.component;
   if (qualifiers.blend_index != 0)
      object["index"] = 1;
   if (qualifiers.interpolation > interpolation_mode::smooth)
      object["interpolation"] = name_of(qualifiers.interpolation);
   add_flag(object, "centroid", qualifiers.is_centroid);
   add_flag(object, "sample", qualifiers.is_sample);
   add_flag(object, "patch", qualifiers.is_patch);
   add_flag(object, "per_primitive", qualifiers.is_per_primitive);
   if (qualifiers.xfb_offset != ir_qualifiers::unset) {
      object["xfb_buffer"] = qualifiers.xfb_buffer;
      object["xfb_offset"] = qualifiers.xfb_offset;
   }
   add_name(object, "format", qualifiers.format);
   add_flag(object, "readonly", qualifiers.access & access_readonly);
   add_flag(object, "writeonly", qualifiers.access & access_writeonly);
}

/// GLSL may put on a block what SPIR-V puts on each member, so the members tell the rest.
ir_qualifiers block_qualifiers(const ir_variable &block)
{
   ir_qualifiers result{.location = block.qualifiers.location};
   result.access = access_readonly | access_writeonly;
   for (const ir_member &member : glsl::block_of(block)->members)
      result.access &= glsl::member_qualifiers(block, member).access;
   return result;
}

/// Named as Vulkan names its types of descriptor. Empty for what is none.
std::string_view descriptor_kind(const ir_variable &variable)
{
   if (variable.type->without_arrays()->base == base_type::atomic_counter)
      return "atomic_counter";
   const std::optional<descriptor_type> type = natural_descriptor_type(variable);
   if (!type)
      return {};
   switch (*type) {
   case descriptor_sampler: return "sampler";
   case descriptor_combined_image_sampler: return "combined_image_sampler";
   case descriptor_sampled_image: return "sampled_image";
   case descriptor_storage_image: return "storage_image";
   case descriptor_uniform_texel_buffer: return "uniform_texel_buffer";
   case descriptor_storage_texel_buffer: return "storage_texel_buffer";
   case descriptor_input_attachment: return "input_attachment";
   case descriptor_acceleration_structure: return "acceleration_structure";
   default: return name_of(variable.mode);
   }
}

json scalar_value(ir_scalar bits, base_type base)
{
   if (base == base_type::boolean)
      return bits != 0;
   if (is_float(base))
      return to_double(bits, base);
   return is_signed(base) ? json(to_integer(bits, base)) : json(bits);
}

/// A scalar, or a list of the parts' values.
json value_of(const ir_scalar *values, const ir_type *type)
{
   if (type->is_scalar())
      return scalar_value(*values, type->base);
   json parts = json::array();
   for (uint32_t i = 0; i < type->part_count(); i++)
      parts.push_back(value_of(values + type->part_offset(i), type->part(i)));
   return parts;
}

/// SPIR-V does not say how a structure is padded at its end, so no size here includes that.
uint64_t unpadded_size(const ir_type &type, const ir_layout &layout)
{
   if (type.is_array())
      return uint64_t{layout.stride} * type.length;
   if (type.is_matrix())
      return uint64_t{layout.stride} * (layout.is_row_major ? type.rows : type.columns);
   if (!type.is_structure())
      return uint64_t{type.rows} * byte_size(type.base);
   const auto last = std::ranges::max_element(layout.members, {}, &ir_layout::member::offset);
   if (last == layout.members.end())
      return 0;
   return last->offset + unpadded_size(*type.part(last - layout.members.begin()), *last->layout);
}

json describe_modes(const ir_modes &modes)
{
   json object = json::object();
   add_name(object, "input_primitive", modes.input_primitive);
   add_name(object, "output_primitive", modes.output_primitive);
   add_number(object, "output_vertices", modes.output_vertices);
   add_number(object, "output_primitives", modes.output_primitives);
   if (modes.invocations != 0)
      object["invocations"] = modes.invocations;
   add_name(object, "spacing", modes.spacing);
   add_name(object, "vertex_order", modes.order);
   add_flag(object, "point_mode", modes.is_point_mode);
   add_flag(object, "early_fragment_tests", modes.has_early_fragment_tests);
   add_name(object, "depth", modes.depth);
   if (modes.has_transform_feedback)
      object["xfb_strides"] = modes.xfb_strides;
   return object;
}

/// The variables that may be listed, by their numbers. The order of a module's declarations
/// depends on the compiler that made it.
std::vector<const ir_variable *> interface_of(const ir_shader &shader)
{
   std::vector<const ir_variable *> variables;
   std::ranges::copy_if(
      shader.variables, std::back_inserter(variables),
      [](const ir_variable *variable) { return !variable->belongs_to_function(); });
   std::ranges::stable_sort(variables, {}, [](const ir_variable *variable) {
      const ir_type *block = glsl::block_of(*variable);
      const bool is_placed_by_members =
         block && !block->members.empty() && variable->qualifiers.location == ir_qualifiers::unset;
      const ir_qualifiers &place =
         is_placed_by_members ? block->members[0].qualifiers : variable->qualifiers;
      return std::tuple(variable->set, variable->binding, variable->mode, place.location,
                        +place.component, +place.blend_index, variable->number);
   });
   return variables;
}

class reflector {
public:
   explicit reflector(const ir_shader &shader) : shader(shader) {}

   json run(std::string_view file_name)
   {
      json result = {{"version", format_version},
                     {"file", file_name},
                     {"stage", info(shader.stage).name},
                     {"entry", text(shader.entry->name)}};
      add_workgroup_size(result);
      result["modes"] = describe_modes(shader.modes);
      for (const char *list : {"inputs", "outputs", "resources", "push_constants", "payloads",
                               "uniforms", "specialization_constants", "structures"})
         result[list] = json::array();
      for (const ir_variable *variable : interface_of(shader))
         add_variable(result, *variable);
      // Describing one structure may add others.
      for (size_t i = 0; i < structures.size(); i++) {
         const auto [type, layout] = structures[i];
         json entry = {{"name", text(type->name)}};
         add_members(entry, *type, layout);
         result["structures"].push_back(std::move(entry));
      }
      return result;
   }

private:
   struct structure {
      const ir_type *type;
      const ir_layout *layout;

      bool operator==(const structure &) const = default;
   };

   struct structure_hash {
      size_t operator()(const structure &key) const
      {
         return hash_combine(hash_combine(0, key.type->id), uintptr_t(key.layout));
      }
   };

   void add_workgroup_size(json &result) const
   {
      if (shader.modes.workgroup_size[0] == 0)
         return;
      result["workgroup_size"] = shader.modes.workgroup_size;
      json ids = json::array();
      for (const ir_variable *constant : shader.modes.workgroup_size_constants)
         ids.push_back(constant && constant->number >= 0 ? json(constant->number) : json());
      result["workgroup_size_ids"] = std::move(ids);
   }

   /// Structures are listed once and named by index, since they may nest deeply or in a cycle.
   size_t structure_index(structure key)
   {
      const auto [found, is_new] = indices.emplace(key, structures.size());
      if (is_new)
         structures.push_back(key);
      return found->second;
   }

   void add_type(json &object, const ir_type *type, const ir_layout *layout)
   {
      object["type"] = type_name(type->without_arrays());
      for (; type->is_array(); type = type->element) {
         object["array"].push_back(type->length);
         if (layout) {
            object["array_strides"].push_back(layout->stride);
            layout = layout->element;
         }
      }
      if (type->is_matrix() && layout) {
         object["matrix_stride"] = layout->stride;
         object["row_major"] = layout->is_row_major;
      }
      if (type->is_structure() && !type->is_block)
         object["structure"] = structure_index({type, layout});
      else if (type->is_reference() && type->element && type->element->is_structure())
         object["points_to"] = structure_index({type->element, type->layout});
   }

   /// `block` is the variable whose qualifiers they inherit, if any.
   void add_members(json &object, const ir_type &type, const ir_layout *layout,
                    const ir_variable *block = nullptr)
   {
      if (layout)
         object["size"] = unpadded_size(type, *layout);
      json members = json::array();
      for (size_t i = 0; i < type.members.size(); i++) {
         json member = {{"name", text(type.members[i].name)}};
         if (layout)
            member["offset"] = layout->members[i].offset;
         add_type(member, type.members[i].type, layout ? layout->members[i].layout : nullptr);
         add_qualifiers(member, block ? glsl::member_qualifiers(*block, type.members[i])
                                      : type.members[i].qualifiers);
         members.push_back(std::move(member));
      }
      object["members"] = std::move(members);
   }

   json describe(const ir_variable &variable)
   {
      json object = {{"name", text(variable.name)}};
      add_type(object, variable.type, nullptr);
      const ir_type *block = glsl::block_of(variable);
      if (block)
         add_members(object, *block, block->layout, &variable);
      add_qualifiers(object, block ? block_qualifiers(variable) : variable.qualifiers);
      return object;
   }

   json describe_resource(const ir_variable &variable, std::string_view kind)
   {
      json object = {{"kind", kind}, {"set", variable.set}};
      add_number(object, "binding", variable.binding);
      object["count"] = variable.type->flattened_length();
      add_number(object, kind == "atomic_counter" ? "offset" : "input_attachment_index",
                 variable.number);
      object.update(describe(variable));
      return object;
   }

   json describe_uniform(const ir_variable &variable)
   {
      json object = describe(variable);
      add_number(object, "offset", variable.number);
      if (variable.initializer && variable.initializer->is_constant())
         object["default"] = value_of(variable.initializer->payload.values, variable.type);
      return object;
   }

   json describe_payload(const ir_variable &variable)
   {
      json object = {{"kind", name_of(variable.mode)}};
      object.update(describe(variable));
      return object;
   }

   void add_variable(json &result, const ir_variable &variable)
   {
      switch (variable.mode) {
      case variable_mode::input:
      case variable_mode::output:
         // Which built-ins are declared depends on the compiler that made a module.
         if (!glsl::is_builtin(variable))
            result[variable.mode == variable_mode::input ? "inputs" : "outputs"].push_back(
               describe(variable));
         break;
      case variable_mode::push_constant:
         result["push_constants"].push_back(describe(variable));
         break;
      case variable_mode::uniform:
      case variable_mode::uniform_buffer:
      case variable_mode::storage_buffer:
         if (const std::string_view kind = descriptor_kind(variable); !kind.empty())
            result["resources"].push_back(describe_resource(variable, kind));
         else
            result["uniforms"].push_back(describe_uniform(variable));
         break;
      case variable_mode::specialization_constant:
         if (variable.number != ir_variable::unset) {
            result["specialization_constants"].push_back(
               {{"id", variable.number},
                {"name", text(variable.name)},
                {"type", type_name(variable.type)},
                {"default", value_of(variable.initializer->payload.values, variable.type)}});
         }
         break;
      default:
         if (variable.mode == variable_mode::shader_record ||
             variable.mode >= variable_mode::task_payload)
            result["payloads"].push_back(describe_payload(variable));
      }
   }

   const ir_shader &shader;
   std::vector<structure> structures;
   hash_map<structure, size_t, structure_hash> indices;
};

} // namespace

std::string reflect(const ir_shader &shader, std::string_view file_name)
{
   // File names, and the names in a SPIR-V module, need not be UTF-8.
   return reflector(shader).run(file_name).dump(-1, ' ', false, json::error_handler_t::replace);
}

} // namespace tepui
