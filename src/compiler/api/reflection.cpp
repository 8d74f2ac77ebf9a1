#include "compiler/api/reflection.h"

#include "compiler/glsl/link/declarations.h"
#include "util/hash_map.h"

#include <nlohmann/json.hpp>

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

/// Named as Vulkan names its types of descriptor. Empty for what is none.
std::string_view descriptor_kind(const ir_variable &variable)
{
   if (variable.mode == variable_mode::uniform_buffer ||
       variable.mode == variable_mode::storage_buffer)
      return name_of(variable.mode);
   const ir_type *type = variable.type->without_arrays();
   const bool is_buffer = type->shape.dimension == image_dimension::buffer;
   switch (type->base) {
   case base_type::sampler: return "sampler";
   case base_type::texture: return is_buffer ? "uniform_texel_buffer" : "sampled_image";
   case base_type::sampled_texture:
      return is_buffer ? "uniform_texel_buffer" : "combined_image_sampler";
   case base_type::image:
      if (type->shape.dimension == image_dimension::subpass)
         return "input_attachment";
      return is_buffer ? "storage_texel_buffer" : "storage_image";
   case base_type::atomic_counter: return "atomic_counter";
   case base_type::acceleration_structure: return "acceleration_structure";
   default: return {};
   }
}

json value_of(const ir_expression &constant)
{
   const ir_type &type = *constant.type;
   if (type.is_boolean())
      return constant.values()[0] != 0;
   if (type.is_float())
      return to_double(constant.values()[0], type.base);
   return type.is_signed() ? json(constant.integer_value()) : json(constant.values()[0]);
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
      for (const char *list : {"inputs", "outputs", "resources", "push_constants", "uniforms",
                               "specialization_constants", "structures"})
         result[list] = json::array();
      for (const ir_variable *variable : shader.variables)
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
      if (type->is_block)
         add_members(object, *type, type->layout);
      else if (type->is_structure())
         object["structure"] = structure_index({type, layout});
      else if (type->is_reference() && type->element && type->element->is_structure())
         object["points_to"] = structure_index({type->element, type->layout});
   }

   void add_members(json &object, const ir_type &type, const ir_layout *layout)
   {
      if (layout)
         object["size"] = layout->size;
      json members = json::array();
      for (size_t i = 0; i < type.members.size(); i++) {
         json member = {{"name", text(type.members[i].name)}};
         if (layout)
            member["offset"] = layout->members[i].offset;
         add_type(member, type.members[i].type, layout ? layout->members[i].layout : nullptr);
         add_qualifiers(member, type.members[i].qualifiers);
         members.push_back(std::move(member));
      }
      object["members"] = std::move(members);
   }

   json describe(const ir_variable &variable)
   {
      json object = {{"name", text(variable.name)}};
      add_type(object, variable.type, nullptr);
      add_qualifiers(object, variable.qualifiers);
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
            result["uniforms"].push_back(describe(variable));
         break;
      case variable_mode::specialization_constant:
         if (variable.number != ir_variable::unset) {
            result["specialization_constants"].push_back(
               {{"id", variable.number},
                {"name", text(variable.name)},
                {"type", type_name(variable.type)},
                {"default", value_of(*variable.initializer)}});
         }
         break;
      default: break;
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
