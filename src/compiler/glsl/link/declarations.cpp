#include "compiler/glsl/link/declarations.h"

#include "compiler/analysis/call_graph.h"
#include "compiler/ir/visit.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

bool conflict(int32_t first, int32_t second)
{
   return first != unset && second != unset && first != second;
}

/// The outermost size may be missing from either.
bool types_agree(const ir_type *first, const ir_type *second)
{
   if (first->is_array() && second->is_array() && (first->length == 0 || second->length == 0))
      return types_match(first->element, second->element, true);
   return types_match(first, second, true);
}

bool layouts_agree(const ir_layout *first, const ir_layout *second)
{
   if (!first || !second)
      return first == second;
   if (first->stride != second->stride || !layouts_agree(first->element, second->element))
      return false;
   // The order of a matrix matters only to a matrix.
   if (!first->element && first->members.empty() && first->is_row_major != second->is_row_major)
      return false;
   return std::ranges::equal(first->members, second->members, [](auto &left, auto &right) {
      return left.offset == right.offset && layouts_agree(left.layout, right.layout);
   });
}

const char *qualifier_difference(const ir_qualifiers &first, const ir_qualifiers &second)
{
   if (conflict(first.location, second.location))
      return "location";
   if (first.location != unset && second.location != unset && first.component != second.component)
      return "component";
   if (first.interpolation != second.interpolation)
      return "interpolation";
   if (first.is_centroid != second.is_centroid || first.is_sample != second.is_sample ||
       first.is_patch != second.is_patch)
      return "auxiliary storage qualifier";
   if (first.format != second.format)
      return "image format";
   if (conflict(first.xfb_offset, second.xfb_offset))
      return "xfb_offset";
   return nullptr;
}

std::string block_difference(const ir_variable &first, const ir_variable &second)
{
   const ir_type *left = first.type;
   const ir_type *right = second.type;
   for (bool is_outermost = true; left->is_array() || right->is_array(); is_outermost = false) {
      const bool may_differ = is_outermost && (left->length == 0 || right->length == 0);
      if (left->is_array() != right->is_array() || (left->length != right->length && !may_differ))
         return "array size";
      left = left->element;
      right = right->element;
   }
   const bool is_varying =
      first.mode == variable_mode::input || first.mode == variable_mode::output;
   if (!is_varying && has_instance_name(first) != has_instance_name(second))
      return "instance name";
   if (left->members.size() != right->members.size())
      return "number of members";
   for (size_t i = 0; i < left->members.size(); i++) {
      const ir_member &one = left->members[i];
      const ir_member &other = right->members[i];
      if (std::string_view(one.name) != other.name)
         return fmt::format("name for member '{}'", one.name);
      const bool is_run_time_sized =
         first.mode == variable_mode::storage_buffer && i + 1 == left->members.size();
      if (is_run_time_sized ? !types_match(one.type, other.type, true)
                            : !types_agree(one.type, other.type))
         return fmt::format("type for member '{}'", one.name);
      const ir_qualifiers these = member_qualifiers(first, one);
      const ir_qualifiers those = member_qualifiers(second, other);
      if (const char *difference = qualifier_difference(these, those))
         return fmt::format("{} for member '{}'", difference, one.name);
      if (these.access != those.access)
         return fmt::format("memory qualifier for member '{}'", one.name);
   }
   const bool is_laid_out = !left->contains_unsized_array == !right->contains_unsized_array;
   if (left->packing != right->packing ||
       (is_laid_out && !layouts_agree(left->layout, right->layout)))
      return "layout";
   return {};
}

/// Of the members of two structures that match.
bool precisions_agree(const ir_type *first, const ir_type *second)
{
   return std::ranges::equal(first->without_arrays()->members, second->without_arrays()->members,
                             [](const ir_member &left, const ir_member &right) {
                                return left.qualifiers.precision == right.qualifiers.precision &&
                                       precisions_agree(left.type, right.type);
                             });
}

bool initializers_agree(const ir_expression *first, const ir_expression *second)
{
   return !first || !second || !first->is_constant() || !second->is_constant() ||
          std::ranges::equal(first->values(), second->values());
}

} // namespace

std::string_view linking_name(const ir_variable &variable)
{
   const ir_type *block = block_of(variable);
   const char *name = block && block->name ? block->name : variable.name;
   return name ? name : "";
}

bool is_builtin(const ir_variable &variable)
{
   const ir_type *type = variable.type->without_arrays();
   return variable.qualifiers.builtin != builtin_variable::none ||
          !variable.state_slots().empty() ||
          (!type->members.empty() && type->members[0].qualifiers.builtin != builtin_variable::none);
}

std::string stage_name(shader_stage stage)
{
   std::string name(info(stage).name);
   std::ranges::replace(name, '_', ' ');
   return name;
}

bool is_per_vertex_array(const ir_variable &variable, shader_stage stage)
{
   if (!variable.type->is_array() || variable.qualifiers.is_patch)
      return false;
   const ir_type *block = block_of(variable);
   const bool has_members = block && !block->members.empty();
   const ir_qualifiers qualifiers =
      has_members ? member_qualifiers(variable, block->members[0]) : variable.qualifiers;
   if (qualifiers.is_patch)
      return false;
   if (variable.mode == variable_mode::output)
      return stage == shader_stage::tessellation_control || stage == shader_stage::mesh;
   if (stage == shader_stage::fragment)
      return qualifiers.interpolation == interpolation_mode::per_vertex;
   return variable.mode == variable_mode::input && stage >= shader_stage::tessellation_control &&
          stage <= shader_stage::geometry;
}

const ir_type *interface_type(const ir_variable &variable, shader_stage stage)
{
   return is_per_vertex_array(variable, stage) ? variable.type->element : variable.type;
}

ir_qualifiers member_qualifiers(const ir_variable &block, const ir_member &member)
{
   ir_qualifiers result = member.qualifiers;
   const ir_qualifiers &outer = block.qualifiers;
   if (result.interpolation == interpolation_mode::none)
      result.interpolation = outer.interpolation;
   result.access |= outer.access;
   result.is_centroid |= outer.is_centroid;
   result.is_sample |= outer.is_sample;
   result.is_patch |= outer.is_patch;
   result.is_per_primitive |= outer.is_per_primitive;
   result.is_invariant |= outer.is_invariant;
   result.stream |= outer.stream;
   if (!result.has_xfb_buffer)
      result.xfb_buffer |= outer.xfb_buffer;
   return result;
}

uint64_t uniform_location_count(const ir_type *type)
{
   if (type->is_array())
      return type->length * uniform_location_count(type->element);
   uint64_t count = type->is_structure() ? 0 : 1;
   for (const ir_member &member : type->members)
      count += uniform_location_count(member.type);
   return count;
}

std::string global_difference(const ir_variable &first, const ir_variable &second,
                              const language &dialect)
{
   if (first.mode != second.mode || !block_of(first) != !block_of(second))
      return "storage qualifier";
   if (conflict(first.binding, second.binding))
      return "binding";
   if (first.has_explicit_set && second.has_explicit_set && first.set != second.set)
      return "set";
   if (block_of(first))
      return block_difference(first, second);

   if (!types_agree(first.type, second.type)) {
      const std::string left = type_name(first.type);
      const std::string right = type_name(second.type);
      return left == right
                ? fmt::format("definition of '{}'", type_name(first.type->without_arrays()))
                : fmt::format("type, '{}' and not '{}'", right, left);
   }
   if (conflict(first.number, second.number))
      return first.type->without_arrays()->base == base_type::atomic_counter ? "offset" : "index";
   if (!initializers_agree(first.initializer, second.initializer))
      return "initialiser";
   if (first.is_implicit || second.is_implicit)
      return {};
   if (const char *difference = qualifier_difference(first.qualifiers, second.qualifiers))
      return difference;
   if (first.qualifiers.is_invariant != second.qualifiers.is_invariant)
      return "invariance";
   // Drivers let ES 1.00 programs differ in a uniform that one stage does not use, and many do.
   const bool is_in_use = first.is_statically_used && second.is_statically_used;
   if (dialect.es && (dialect.version >= 300 || is_in_use) &&
       (first.qualifiers.precision != second.qualifiers.precision ||
        !precisions_agree(first.type, second.type)))
      return "precision";
   return {};
}

void inherit_layout(ir_variable &target, const ir_variable &source)
{
   if (target.qualifiers.location == unset) {
      target.qualifiers.location = source.qualifiers.location;
      target.qualifiers.component = source.qualifiers.component;
      target.qualifiers.has_component = source.qualifiers.has_component;
   }
   if (target.binding == unset)
      target.binding = source.binding;
   if (target.number == unset)
      target.number = source.number;
   if (!target.has_explicit_set)
      target.set = source.set;
}

void report_difference(const ir_variable &first, const ir_variable &second,
                       std::string_view difference, diagnostics &log)
{
   log.error(second.declared_at, "'{}' is declared again with a different {}", linking_name(second),
             difference);
   if (first.declared_at.is_known())
      log.note(first.declared_at, "the other declaration is here");
}

std::vector<bool> find_live_variables(const ir_shader &shader)
{
   std::vector<bool> is_live(shader.variables.size());
   const call_graph calls(shader);
   for (const ir_function *function : calls.reachable()) {
      walk_expressions(function->body, [&](const ir_expression *node) {
         if (node->op == opcode::variable)
            is_live[node->variable()->id] = true;
      });
   }
   return is_live;
}

} // namespace tepui::glsl
