// Several files of one stage become one shader. The first takes in the others: whatever they
// declare again is bound to what it has, and the remapper copies the rest.

#include "compiler/glsl/link/steps.h"
#include "compiler/ir/remap.h"
#include "compiler/ir/visit.h"
#include "util/hash_map.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

/// Empty for what is private to its file. Each interface has its own names for blocks.
std::string symbol_of(const ir_variable &variable)
{
   if (variable.belongs_to_function() || variable.mode == variable_mode::constant ||
       linking_name(variable).empty())
      return {};
   if (block_of(variable))
      return fmt::format("{} {}", name_of(variable.mode), linking_name(variable));
   return variable.name;
}

/// Subtypes are spelled by name, which is how files agree on a structure.
std::string symbol_of(const ir_function &function)
{
   std::string symbol = fmt::format("{}(", function.name);
   for (const ir_variable *parameter : function.parameters)
      symbol += type_name(parameter->type) + ',';
   return symbol;
}

/// Structures with one symbol may still differ deeper down.
std::string symbol_of(const ir_type &structure)
{
   std::string symbol = type_name(&structure);
   for (const ir_member &member : structure.members)
      symbol += fmt::format(" {} {}", type_name(member.type), member.name);
   return symbol;
}

template <typename Value>
void merge_mode(Value &target, Value source, Value absent, std::string_view what,
                source_location at, diagnostics &log)
{
   if (target == absent)
      target = source;
   else if (source != absent && source != target)
      log.error(at, "another file of this stage declares a different {}", what);
}

void merge_modes(ir_modes &target, const ir_modes &source, source_location at, diagnostics &log)
{
   const auto merge = [&]<typename Value>(Value ir_modes::*field, std::string_view what,
                                          Value absent = {}) {
      merge_mode(target.*field, source.*field, absent, what, at, log);
   };
   merge(&ir_modes::input_primitive, "input primitive");
   merge(&ir_modes::output_primitive, "output primitive");
   merge(&ir_modes::output_vertices, "number of output vertices", -1);
   merge(&ir_modes::output_primitives, "number of output primitives", -1);
   merge(&ir_modes::invocations, "number of invocations");
   merge(&ir_modes::spacing, "spacing");
   merge(&ir_modes::order, "vertex order");
   merge(&ir_modes::depth, "depth layout");
   merge(&ir_modes::interlock, "interlock");
   merge(&ir_modes::derivatives, "derivative group");
   for (unsigned i = 0; i < std::size(target.xfb_strides); i++)
      merge_mode(target.xfb_strides[i], source.xfb_strides[i], 0U, "xfb_stride", at, log);

   if (target.workgroup_size[0] == 0) {
      std::ranges::copy(source.workgroup_size, target.workgroup_size);
      std::ranges::copy(source.workgroup_size_constants, target.workgroup_size_constants);
   } else if (source.workgroup_size[0] != 0 &&
              !std::ranges::equal(source.workgroup_size, target.workgroup_size)) {
      log.error(at, "another file of this stage declares a different workgroup size");
   }
   for (bool ir_modes::*flag :
        {&ir_modes::has_variable_workgroup_size, &ir_modes::is_point_mode,
         &ir_modes::has_transform_feedback, &ir_modes::is_origin_upper_left,
         &ir_modes::is_pixel_center_integer, &ir_modes::has_early_fragment_tests,
         &ir_modes::has_post_depth_coverage, &ir_modes::culls_ray_primitives,
         &ir_modes::uses_vulkan_memory_model})
      target.*flag |= source.*flag;
   target.blend_equations |= source.blend_equations;
}

/// The globals that a unit's initialiser assigns.
std::vector<bool> initialized_by(const unit &file)
{
   std::vector<bool> is_initialized(file.shader.variables.size());
   if (!file.global_initializer)
      return is_initialized;
   for (const ir_statement &statement : file.global_initializer->body) {
      const auto *assign = statement.as<ir_assign>();
      if (assign && assign->target->op == opcode::variable)
         is_initialized[assign->target->variable()->id] = true;
   }
   return is_initialized;
}

void check_constants(std::span<const unit> units, diagnostics &log)
{
   hash_map<std::string_view, const global_constant *> known;
   for (const unit &file : units) {
      for (const global_constant &constant : file.constants) {
         const global_constant &first = *known.emplace(constant.name, &constant).first->second;
         if (&first == &constant ||
             (types_match(first.value->type, constant.value->type, true) &&
              std::ranges::equal(first.value->values(), constant.value->values())))
            continue;
         log.error(constant.declared_at, "'{}' is declared again with a different value",
                   constant.name);
         log.note(first.declared_at, "the other declaration is here");
      }
   }
}

/// Each file may have one of these, and so may the stage.
void check_singletons(const ir_shader &shader, diagnostics &log)
{
   using enum variable_mode;
   for (const variable_mode mode : {push_constant, shader_record, task_payload, hit_attribute,
                                    incoming_ray_payload, incoming_callable_data}) {
      const ir_variable *first = nullptr;
      for (const ir_variable *variable : shader.variables) {
         if (variable->mode != mode)
            continue;
         if (first) {
            log.error(variable->declared_at, "a stage cannot have '{}' as well as '{}'",
                      linking_name(*variable), linking_name(*first));
            log.note(first->declared_at, "the other declaration is here");
         }
         first = variable;
      }
   }
}

class unit_merger {
public:
   unit_merger(unit &first, diagnostics &log)
      : whole(first), shader(first.shader), dialect(first.dialect), log(log)
   {
      const std::vector<bool> is_initialized = initialized_by(first);
      for (ir_variable *variable : shader.variables) {
         if (std::string symbol = symbol_of(*variable); !symbol.empty()) {
            globals.emplace(std::move(symbol), global{variable, is_initialized[variable->id]});
            unify_structures(variable->type, nullptr);
         }
      }
      for (ir_function *function : shader.functions) {
         if (function != first.global_initializer) {
            functions.emplace(symbol_of(*function), function);
            unify_structures(*function, nullptr);
         }
      }
   }

   /// Returns the copy of the unit's global initialiser, or null.
   ir_function *add(const unit &file)
   {
      if (file.dialect.es || dialect.es)
         log.error(file.shader.location, "GLSL ES allows only one file for each stage");
      dialect.version = std::max(dialect.version, file.dialect.version);
      dialect.compatibility |= file.dialect.compatibility;

      ir_remapper remapper(shader, ir_remapper::renew::everything);
      const std::vector<bool> is_initialized = initialized_by(file);
      for (const ir_variable *variable : file.shader.variables)
         add_global(*variable, is_initialized[variable->id], file.shader.modes, remapper);
      merge_modes(shader.modes, remapper.modes(file.shader.modes), file.shader.location, log);

      std::vector<std::pair<const ir_function *, ir_function *>> definitions;
      for (const ir_function *function : file.shader.functions) {
         if (function == file.global_initializer)
            continue;
         if (ir_function *prototype = add_function(*function, remapper))
            definitions.emplace_back(function, prototype);
      }
      if (log.has_errors())
         return nullptr;
      for (const auto &[source, prototype] : definitions)
         remapper.copy_statements(source->body, {&prototype->body});
      if (file.shader.entry)
         shader.entry = remapper.function(file.shader.entry);
      ir_function *initializer =
         file.global_initializer ? remapper.function(file.global_initializer) : nullptr;
      remapper.copy_function_bodies();
      add_subroutines(file, remapper);
      whole.redeclared_blocks |= file.redeclared_blocks;
      return initializer;
   }

private:
   struct global {
      ir_variable *variable;
      bool has_computed_initializer;
   };

   void add_subroutines(const unit &file, ir_remapper &remapper)
   {
      for (const subroutine_function &subroutine : file.subroutine_functions)
         whole.subroutine_functions.emplace_back(subroutine).function =
            remapper.function(subroutine.function);
      for (const ir_function *dispatcher : file.subroutine_dispatchers)
         whole.subroutine_dispatchers.push_back(remapper.function(dispatcher));
      for (const subroutine_uniform &uniform : file.subroutine_uniforms) {
         ir_variable *variable = remapper.variable(uniform.variable);
         const auto known =
            std::ranges::find(whole.subroutine_uniforms, variable, &subroutine_uniform::variable);
         if (known == whole.subroutine_uniforms.end())
            whole.subroutine_uniforms.push_back({variable, uniform.type});
         else if (known->type != uniform.type)
            report_difference(*variable, *uniform.variable, "subroutine type", log);
      }
   }

   /// Structures are nominal in the IR, so those that files share must become one type. Without a
   /// remapper, the type is the merged shader's own.
   void unify_structures(const ir_type *type, ir_remapper *remapper)
   {
      type = type->without_arrays();
      if (!type->is_structure() || !visited_types.insert(type).second)
         return;
      for (const ir_member &member : type->members)
         unify_structures(member.type, remapper);
      if (type->is_block)
         return;
      std::vector<const ir_type *> &known = structures[symbol_of(*type)];
      const auto same = std::ranges::find_if(
         known, [&](const ir_type *other) { return types_match(type, other, true); });
      if (same == known.end())
         known.push_back(remapper ? remapper->type(type) : type);
      else if (remapper)
         remapper->bind(type, *same);
   }

   void unify_structures(const ir_function &function, ir_remapper *remapper)
   {
      unify_structures(function.return_type, remapper);
      for (const ir_variable *parameter : function.parameters)
         unify_structures(parameter->type, remapper);
   }

   void add_global(const ir_variable &source, bool has_computed_initializer, const ir_modes &modes,
                   ir_remapper &remapper)
   {
      std::string symbol = symbol_of(source);
      if (symbol.empty())
         return;
      unify_structures(source.type, &remapper);
      const auto found = globals.find(symbol);
      if (found == globals.end()) {
         globals.emplace(std::move(symbol),
                         global{remapper.variable(&source), has_computed_initializer});
         return;
      }

      global &known = found.value();
      ir_variable &target = *known.variable;
      std::string difference = global_difference(target, source, dialect);
      if (difference.empty())
         difference = difference_within_stage(target, source, modes);
      if ((has_computed_initializer && (known.has_computed_initializer || target.initializer)) ||
          (known.has_computed_initializer && source.initializer))
         difference = "initialiser; only constant ones may be repeated";
      known.has_computed_initializer |= has_computed_initializer;
      remapper.bind(&source, &target);
      if (!difference.empty())
         return report_difference(target, source, difference, log);
      merge_variable(target, source, remapper);
   }

   std::string difference_within_stage(const ir_variable &first, const ir_variable &second,
                                       const ir_modes &modes) const
   {
      // A file that redeclares one of these binds all the files that use it (GLSL 4.60, 4.4).
      const ir_variable &implicit = first.is_implicit ? first : second;
      const bool is_one_sided = first.is_implicit != second.is_implicit;
      if (first.qualifiers.builtin == builtin_variable::frag_coord) {
         const bool is_same = shader.modes.is_origin_upper_left == modes.is_origin_upper_left &&
                              shader.modes.is_pixel_center_integer == modes.is_pixel_center_integer;
         if (is_one_sided ? implicit.is_statically_used : !is_same)
            return "layout";
      }
      if (first.qualifiers.builtin == builtin_variable::frag_depth && is_one_sided &&
          implicit.is_statically_written && shader.modes.depth != modes.depth)
         return "layout";
      return {};
   }

   /// The type to keep of two that agree, one of which may lack its size.
   const ir_type *merged_type(const ir_type *known, const ir_type *other, int32_t highest_index,
                              const ir_variable &source)
   {
      if (!known->is_array())
         return known;
      const ir_type *type = known->length == 0 ? resized(known, other->length, shader) : known;
      if (type->length != 0 && highest_index >= int64_t{type->length}) {
         log.error(source.declared_at, "one file gives '{}' {} elements, and another uses index {}",
                   linking_name(source), type->length, highest_index);
      }
      return type;
   }

   void merge_variable(ir_variable &target, const ir_variable &source, ir_remapper &remapper)
   {
      inherit_layout(target, source);
      if (target.is_implicit && !source.is_implicit)
         target.qualifiers = source.qualifiers;
      target.qualifiers.is_invariant |= source.qualifiers.is_invariant;
      target.qualifiers.is_precise |= source.qualifiers.is_precise;
      target.is_implicit &= source.is_implicit;
      target.is_statically_used |= source.is_statically_used;
      target.is_statically_written |= source.is_statically_written;
      if (!target.initializer && source.initializer)
         target.initializer = remapper.expression(source.initializer);

      if (target.highest_indices().empty() && !source.highest_indices().empty())
         target.track_highest_indices(shader.memory());
      const std::span<int32_t> highest = target.highest_indices();
      for (size_t i = 0; i < source.highest_indices().size(); i++)
         highest[i] = std::max(highest[i], source.highest_indices()[i]);
      const auto highest_at = [&](size_t i) { return i < highest.size() ? highest[i] : -1; };

      target.type = merged_type(target.type, source.type, highest_at(0), source);
      const ir_type *block = block_of(target);
      if (!block)
         return;
      std::vector<ir_member> members(block->members.begin(), block->members.end());
      bool has_changed = false;
      for (size_t i = 0; i < members.size(); i++) {
         const ir_type *type = merged_type(members[i].type, block_of(source)->members[i].type,
                                           highest_at(i + 1), source);
         has_changed |= std::exchange(members[i].type, type) != type;
      }
      if (has_changed)
         replace_members(target, members, shader);
      remapper.bind(block_of(source), block_of(target));
   }

   /// Returns the prototype that this function defines, if the merged shader has one.
   ir_function *add_function(const ir_function &source, ir_remapper &remapper)
   {
      unify_structures(source, &remapper);
      const auto [found, is_new] = functions.try_emplace(symbol_of(source));
      if (is_new) {
         found.value() = remapper.function(&source);
         return nullptr;
      }

      ir_function &target = *found->second;
      remapper.bind(&source, &target);
      const auto is_same = [&](const ir_variable *left, const ir_variable *right) {
         return left->mode == right->mode && left->type == remapper.type(right->type);
      };
      if (target.return_type != remapper.type(source.return_type) ||
          !std::ranges::equal(target.parameters, source.parameters, is_same)) {
         log.error(source.declared_at, "'{}' is declared again with different types or qualifiers",
                   source.name);
         log.note(target.declared_at, "the other declaration is here");
      } else if (source.is_defined && target.is_defined) {
         log.error(source.declared_at, "'{}' is defined in two files", source.name);
         log.note(target.declared_at, "the other definition is here");
      } else if (source.is_defined) {
         target.is_defined = true;
         target.declared_at = source.declared_at;
         target.returns_precise = source.returns_precise;
         for (size_t i = 0; i < source.parameters.size(); i++)
            target.parameters[i] = remapper.variable(source.parameters[i]);
         return &target;
      }
      return nullptr;
   }

   unit &whole;
   ir_shader &shader;
   language &dialect;
   diagnostics &log;
   hash_map<std::string, global> globals;
   hash_map<std::string, ir_function *> functions;
   hash_map<std::string, std::vector<const ir_type *>> structures;
   hash_set<const ir_type *> visited_types;
};

} // namespace

std::vector<ir_function *> merge_units(std::span<unit> units, diagnostics &log)
{
   check_constants(units, log);
   reconcile_builtin_blocks(units, log);
   if (log.has_errors())
      return {};
   std::vector<ir_function *> initializers = {units[0].global_initializer};
   unit_merger merger(units[0], log);
   for (const unit &file : units.subspan(1)) {
      initializers.push_back(merger.add(file));
      if (log.has_errors())
         return {};
   }
   check_singletons(units[0].shader, log);
   retype_paths(units[0].shader);
   std::erase(initializers, nullptr);
   return initializers;
}

} // namespace tepui::glsl
