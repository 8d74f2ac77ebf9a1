#include "compiler/ir/visit.h"
#include "gallium/frontends/gl/programs/linking/steps.h"

#include <algorithm>

namespace tepui::gl {
namespace {

class interface_lister {
public:
   interface_lister(const stage_in_link &stage, variable_mode mode, executable &linked)
      : stage(stage), is_spirv(linked.is_spirv),
        is_attribute(mode == variable_mode::input && stage.index == vertex_stage),
        is_color(mode == variable_mode::output && stage.index == fragment_stage),
        list(linked.interfaces[mode == variable_mode::input ? input_interface : output_interface])
   {
   }

   void add(const ir_variable &variable)
   {
      location = glsl::is_builtin(variable) ? -1 : variable.qualifiers.location;
      const ir_type *block = glsl::block_of(variable);
      counts_vertices = !block && glsl::is_per_vertex_array(variable, stage.shader.stage);
      if (!block) {
         qualifiers = variable.qualifiers;
         return add_values(is_spirv ? "" : variable.name, variable.type, counts_vertices);
      }
      for (uint32_t i = 0; i < block->members.size(); i++) {
         const ir_member &member = block->members[i];
         qualifiers = glsl::member_qualifiers(variable, member);
         if (qualifiers.builtin != builtin_variable::none && !is_mentioned(block, i))
            continue;
         if (member.qualifiers.location != glsl::unset)
            location = member.qualifiers.location;
         const std::string name = is_spirv ? ""
                                  : glsl::has_instance_name(variable)
                                     ? part_name(block->name, block, i)
                                     : member.name;
         add_values(name, member.type, false);
      }
   }

private:
   bool is_mentioned(const ir_type *block, uint32_t member) const
   {
      bool result = false;
      walk_expressions(stage.shader.entry->body, [&](const ir_expression *node) {
         result |= node->op == opcode::member && node->operand(0)->type == block &&
                   node->member_index() == member;
      });
      return result;
   }

   /// All the vertices of a per-vertex array are at the same locations.
   void add_values(const std::string &name, const ir_type *type, bool is_per_vertex)
   {
      const int32_t first_location = location;
      for (uint32_t i = 0; is_enumerated(type) && i < type->part_count(); i++) {
         if (is_per_vertex)
            location = first_location;
         add_values(part_name(name, type, i), type->part(i), false);
      }
      if (is_enumerated(type))
         return;

      program_resource value = describe_value(name, type);
      value.stages = 1 << stage.index;
      value.is_patch = qualifiers.is_patch;
      value.is_per_vertex = counts_vertices;
      value.location = location;
      value.location_stride =
         is_per_vertex ? 0 : int32_t(type->without_arrays()->location_count(is_attribute));
      value.component = qualifiers.component;
      if (is_color && location >= 0)
         value.blend_index = qualifiers.blend_index;
      if (location >= 0)
         location += int32_t(type->location_count(is_attribute));
      list.add(std::move(value));
   }

   const stage_in_link &stage;
   const bool is_spirv;
   const bool is_attribute;
   const bool is_color;
   resource_list &list;
   ir_qualifiers qualifiers;
   int32_t location = -1;
   bool counts_vertices = false;
};

/// Lists each capture's varyings, and adds them to their buffers.
class feedback_lister {
public:
   explicit feedback_lister(executable &linked)
      : linked(linked), varyings(linked.interfaces[feedback_varying_interface]),
        buffers(linked.interfaces[feedback_buffer_interface])
   {
   }

   void add_qualified(const glsl::feedback_capture &capture)
   {
      const ir_variable &variable = *capture.variable;
      std::string name = linked.is_spirv ? "" : std::string(glsl::linking_name(variable));
      if (const ir_type *block = glsl::block_of(variable); block && !linked.is_spirv) {
         if (variable.type->is_array())
            name += fmt::format("[{}]", capture.first_component / block->components);
         const ir_member &member =
            *std::ranges::find(block->members, capture.first_component % block->components,
                               &ir_member::first_component);
         name = glsl::has_instance_name(variable) ? name + '.' + member.name : member.name;
      }
      offset = capture.offset;
      add_values(name, capture.type, capture.buffer);
   }

   /// The captures are in the order of the names, less those that only move on.
   void add_named(std::span<const glsl::feedback_capture> captures)
   {
      for (const std::string &name : linked.request.feedback_varyings) {
         const bool is_skip = name.starts_with("gl_SkipComponents");
         if (is_skip || name == "gl_NextBuffer") {
            varyings.add({.name = name, .array_size = is_skip ? name.back() - '0' : 0});
            continue;
         }
         offset = captures.front().offset;
         add_value(name, captures.front().type, captures.front().buffer);
         captures = captures.subspan(1);
      }
   }

private:
   void add_values(const std::string &name, const ir_type *type, uint32_t binding)
   {
      if (!is_enumerated(type))
         return add_value(name, type, binding);
      for (uint32_t i = 0; i < type->part_count(); i++)
         add_values(part_name(name, type, i), type->part(i), binding);
   }

   /// An array's name does not end in "[0]" here.
   void add_value(const std::string &name, const ir_type *type, uint32_t binding)
   {
      if (buffers.size() == 0 || buffers[buffers.size() - 1].binding != int32_t(binding))
         buffers.add(
            {.binding = int32_t(binding), .data_size = int32_t(linked.feedback_strides[binding])});
      const uint32_t bytes = byte_size(type->without_arrays()->base);
      offset = (offset + bytes - 1) / bytes * bytes;
      program_resource value = describe_value("", type);
      value.name = name;
      value.array_size = int32_t(type->flattened_length());
      value.offset = int32_t(offset);
      value.buffer = int32_t(buffers.size() - 1);
      offset += bytes * type->components;
      buffers[buffers.size() - 1].members.push_back(varyings.add(std::move(value)));
   }

   executable &linked;
   resource_list &varyings;
   resource_list &buffers;
   uint32_t offset = 0;
};

} // namespace

void list_interface(const stage_in_link &stage, variable_mode mode, executable &linked)
{
   interface_lister lister(stage, mode, linked);
   for (const ir_variable *variable : stage.shader.variables) {
      // The next program may read an output that nothing writes.
      const bool is_offered = mode == variable_mode::output && stage.index != fragment_stage &&
                              linked.request.is_separable && !glsl::is_builtin(*variable);
      if (variable->mode == mode && (stage.is_live[variable->id] || is_offered))
         lister.add(*variable);
   }
}

void list_feedback(const ir_shader &shader, std::span<const glsl::feedback_capture> captures,
                   bool is_by_name, executable &linked)
{
   // A buffer that has only a stride need not be bound.
   for (const glsl::feedback_capture &capture : captures) {
      linked.feedback_strides[capture.buffer] = shader.modes.xfb_strides[capture.buffer];
      linked.feedback_streams[capture.buffer] = uint8_t(capture.stream);
   }
   feedback_lister lister(linked);
   if (is_by_name && !linked.is_spirv) {
      std::ranges::copy(shader.modes.xfb_strides, linked.feedback_strides.begin());
      return lister.add_named(captures);
   }
   for (const glsl::feedback_capture &capture : captures)
      lister.add_qualified(capture);
}

} // namespace tepui::gl
