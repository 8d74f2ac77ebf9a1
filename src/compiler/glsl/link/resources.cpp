#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/link/steps.h"
#include "compiler/ir/builder.h"
#include "util/hash_map.h"

#include <algorithm>
#include <map>

namespace tepui::glsl {
namespace {

bool is_resource(const ir_variable &variable)
{
   return variable.mode == variable_mode::uniform ||
          variable.mode == variable_mode::uniform_buffer ||
          variable.mode == variable_mode::storage_buffer;
}

/// Nothing for a uniform that takes no binding of this linker's. As in glslc, a combined sampler
/// and a subpass input count as textures, and an acceleration structure has no base.
std::optional<resource_kind> kind_of(const ir_variable &variable)
{
   const ir_type *type = variable.type->without_arrays();
   if (variable.mode != variable_mode::uniform) {
      return variable.mode == variable_mode::uniform_buffer ? resource_kind::uniform_buffer
                                                            : resource_kind::storage_buffer;
   }
   switch (type->base) {
   case base_type::sampler: return resource_kind::sampler;
   case base_type::image:
      return type->shape.dimension == image_dimension::subpass ? resource_kind::texture
                                                               : resource_kind::image;
   case base_type::texture:
   case base_type::sampled_texture:
   case base_type::acceleration_structure: return resource_kind::texture;
   default: return std::nullopt;
   }
}

/// OpenGL numbers each kind of resource from 0, so each gets a descriptor set.
uint8_t opengl_set_of(const ir_variable &variable)
{
   switch (kind_of(variable).value_or(resource_kind::uniform_buffer)) {
   case resource_kind::uniform_buffer: return 0;
   case resource_kind::storage_buffer: return 1;
   case resource_kind::image: return 3;
   default: return 2;
   }
}

/// Hands out ranges of numbers around those that are taken.
class number_pool {
public:
   /// Returns whether all of them were free.
   bool take(uint64_t first, uint64_t count)
   {
      uint64_t end = first + count;
      bool was_free = true;
      auto range = taken.upper_bound(first);
      if (range != taken.begin() && std::prev(range)->second >= first)
         --range;
      const uint64_t wanted_first = first;
      const uint64_t wanted_end = end;
      for (; range != taken.end() && range->first <= end; range = taken.erase(range)) {
         was_free &= range->second <= wanted_first || range->first >= wanted_end;
         first = std::min(first, range->first);
         end = std::max(end, range->second);
      }
      taken.emplace(first, end);
      return was_free;
   }

   /// The lowest range from `least` on.
   int32_t take_free(uint64_t least, uint64_t count)
   {
      uint64_t &first = search_starts.try_emplace({least, count}, least).first->second;
      auto range = taken.upper_bound(first);
      if (range != taken.begin())
         first = std::max(first, std::prev(range)->second);
      for (; range != taken.end() && range->first < first + count; ++range)
         first = range->second;
      take(first, count);
      return int32_t(std::min<uint64_t>(first, INT32_MAX));
   }

private:
   /// From the first of a range to its end. No two touch.
   std::map<uint64_t, uint64_t> taken;
   /// Where each request last ended, so that it does not pass the same small gaps again.
   std::map<std::pair<uint64_t, uint64_t>, uint64_t> search_starts;
};

/// One uniform or block of the program, and its variable in each stage that declares it.
struct resource {
   struct use {
      ir_variable *variable;
      linked_stage *stage;
   };

   std::vector<use> uses;
   /// Those belong to their stage, with names and locations of its own.
   bool is_subroutine = false;

   ir_variable &first() const { return *uses.front().variable; }
};

class resource_linker {
public:
   resource_linker(std::span<linked_stage> stages, const link_options &options, diagnostics &log)
      : stages(stages), options(options), dialect(stages.front().dialect), log(log)
   {
   }

   void run(linked_program &program)
   {
      collect();
      if (log.has_errors())
         return;
      if (!dialect.is_vulkan()) {
         if (!is_nameless)
            check_member_names();
         check_counter_offsets();
         assign_uniform_locations();
      }
      if (options.leaves_resources)
         return;
      if (!dialect.targets_spirv() && !log.has_errors())
         split_structures();
      assign_bindings();
      if (dialect.is_vulkan())
         check_descriptor_types();
      else if (!dialect.targets_spirv())
         lay_out_default_block(program);
   }

private:
   /// OpenGL joins GLSL's resources by name, and SPIR-V's uniforms by their numbers. On the way to
   /// SPIR-V, names serve only to give those that are declared alike, and without a binding, the
   /// same one in each stage. It is empty for a resource that joins no other.
   std::string identity_of(const ir_variable &variable) const
   {
      if (is_nameless && variable.type->without_arrays()->base == base_type::atomic_counter)
         return fmt::format("{} {}", variable.binding, variable.number);
      if (is_nameless)
         return variable.qualifiers.location == unset
                   ? ""
                   : std::to_string(variable.qualifiers.location);
      if (dialect.targets_spirv() && variable.binding != unset)
         return {};
      return fmt::format("{} {}", name_of(variable.mode), linking_name(variable));
   }

   void collect()
   {
      hash_map<std::string, size_t> by_name;
      for (linked_stage &stage : stages) {
         hash_set<const ir_variable *> subroutines;
         for (const subroutine_uniform &uniform : stage.subroutine_uniforms)
            subroutines.insert(uniform.variable);
         for (ir_variable *variable : stage.shader.variables) {
            if (!is_resource(*variable))
               continue;
            size_t index = resources.size();
            const bool is_subroutine = subroutines.contains(variable);
            if (const std::string key = identity_of(*variable); !is_subroutine && !key.empty())
               index = by_name.emplace(key, index).first->second;
            if (index < resources.size() && dialect.targets_spirv() && !is_nameless &&
                !global_difference(resources[index].first(), *variable, dialect).empty())
               index = resources.size();
            if (!dialect.targets_spirv())
               variable->set = opengl_set_of(*variable);
            if (index == resources.size())
               resources.push_back({.is_subroutine = is_subroutine});
            join(resources[index], {variable, &stage});
         }
      }
   }

   /// The rules for matching and for locations are those of whole structures, so this follows them.
   void split_structures()
   {
      bool has_changed = false;
      for (linked_stage &stage : stages)
         has_changed |= split_opaque_structures(stage.shader, log);
      if (has_changed) {
         resources.clear();
         collect();
      }
   }

   void join(resource &shared, resource::use added)
   {
      for (const resource::use &earlier : shared.uses) {
         std::string difference = global_difference(*earlier.variable, *added.variable, dialect);
         if (!difference.empty())
            return report_difference(*earlier.variable, *added.variable, difference, log);
         inherit_layout(*earlier.variable, *added.variable);
         inherit_layout(*added.variable, *earlier.variable);
         share_initializer(earlier, added);
         share_initializer(added, earlier);
      }
      shared.uses.push_back(added);
   }

   static void share_initializer(resource::use from, resource::use to)
   {
      if (from.variable->initializer && !to.variable->initializer) {
         to.variable->initializer =
            ir_builder(to.stage->shader)
               .constant(to.variable->type, from.variable->initializer->values());
      }
   }

   uint32_t base_of(const resource &each) const
   {
      return options.binding_bases[unsigned(each.uses.front().stage->shader.stage)]
                                  [unsigned(*kind_of(each.first()))];
   }

   /// In OpenGL each element of an array has a binding of its own.
   uint32_t binding_count(const resource &each) const
   {
      return dialect.is_vulkan() ? 1 : std::max(each.first().type->flattened_length(), 1U);
   }

   static void set_binding(const resource &each, int64_t binding)
   {
      for (const resource::use &use : each.uses)
         use.variable->binding = int32_t(std::min<int64_t>(binding, INT32_MAX));
   }

   /// As glslc does: the bases apply to declared bindings too; those with a declared set go first;
   /// and what no code uses gets binding 0.
   void assign_bindings()
   {
      std::vector<const resource *> unbound;
      for (const resource &each : resources) {
         if (!kind_of(each.first()))
            continue;
         if (each.first().binding == unset)
            unbound.push_back(&each);
         else
            set_binding(each, int64_t{each.first().binding} + base_of(each));
      }
      if (unbound.empty() || (!options.assigns_bindings && dialect.targets_spirv()))
         return;

      std::map<uint8_t, number_pool> sets;
      for (const resource &each : resources) {
         if (kind_of(each.first()) && each.first().binding != unset)
            sets[each.first().set].take(each.first().binding, binding_count(each));
      }
      std::ranges::stable_partition(
         unbound, [](const resource *each) { return each->first().has_explicit_set; });
      for (const resource *each : unbound) {
         const bool is_needed =
            !dialect.targets_spirv() ||
            std::ranges::any_of(each->uses, [&](resource::use use) { return is_live(use); });
         set_binding(*each, is_needed ? sets[each->first().set].take_free(base_of(*each),
                                                                          binding_count(*each))
                                      : 0);
      }
   }

   bool is_live(resource::use use)
   {
      std::vector<bool> &live = live_variables[unsigned(use.stage->shader.stage)];
      if (live.empty())
         live = find_live_variables(use.stage->shader);
      return live[use.variable->id];
   }

   /// A binding has one type of descriptor in the whole pipeline. A texture and a sampler can each
   /// be one half of a combined one.
   void check_descriptor_types()
   {
      if (stages.size() < 2)
         return;
      const auto family = [](const ir_variable &variable) {
         const std::optional<resource_kind> kind = kind_of(variable);
         return kind == resource_kind::sampler ? resource_kind::texture : kind;
      };
      hash_map<uint64_t, resource::use> by_binding;
      for (const resource &each : resources) {
         const resource::use use = each.uses.front();
         const ir_variable &variable = *use.variable;
         if (variable.binding == unset)
            continue;
         const auto [found, is_new] =
            by_binding.emplace(uint64_t(variable.binding) << 8 | variable.set, use);
         const resource::use other = found->second;
         if (is_new || family(*other.variable) == family(variable) || !is_live(use))
            continue;
         if (other.stage == use.stage || !is_live(other)) {
            found.value() = use;
            continue;
         }
         log.error(
            variable.declared_at.is_known() ? variable.declared_at : use.stage->shader.location,
            "at set {}, binding {}, '{}' is another type of descriptor than the {} shader's '{}'",
            variable.set, variable.binding, linking_name(variable),
            stage_name(other.stage->shader.stage), linking_name(*other.variable));
      }
   }

   /// The members of a block without an instance name are global names of the whole program.
   void check_member_names()
   {
      hash_map<std::string_view, const resource *> owners;
      const auto claim = [&](std::string_view name, const resource &owner, const ir_variable &at) {
         const resource *other = owners.emplace(name, &owner).first->second;
         if (other != &owner) {
            log.error(at.declared_at, "'{}' is declared in both '{}' and '{}'", name,
                      block_of(at) ? linking_name(at) : "the default block",
                      block_of(other->first()) ? linking_name(other->first())
                                               : "the default block");
         }
      };
      for (const resource &each : resources) {
         for (const resource::use &use : each.uses) {
            const ir_variable &variable = *use.variable;
            const ir_type *type = variable.type->without_arrays();
            if (!type->is_block && !each.is_subroutine)
               claim(linking_name(variable), each, variable);
            for (size_t i = 0;
                 type->is_block && !has_instance_name(variable) && i < type->members.size(); i++)
               claim(type->members[i].name, each, variable);
         }
      }
   }

   void check_counter_offsets()
   {
      std::map<int32_t, number_pool> buffers;
      for (const resource &each : resources) {
         const ir_variable &counter = each.first();
         if (counter.type->without_arrays()->base == base_type::atomic_counter &&
             !buffers[counter.binding].take(std::max(counter.number, 0),
                                            uint64_t{counter.type->flattened_length()} * 4))
            log.error(counter.declared_at, "the atomic counter '{}' overlaps another",
                      counter.name);
      }
   }

   void assign_uniform_locations()
   {
      // Subroutine uniforms are numbered within their stage.
      number_pool default_block;
      std::map<const linked_stage *, number_pool> subroutines;
      for (const bool is_declared : {true, false}) {
         for (const resource &each : resources) {
            const ir_variable &uniform = each.first();
            const base_type base = uniform.type->without_arrays()->base;
            if (uniform.mode != variable_mode::uniform || base == base_type::atomic_counter ||
                is_builtin(uniform) || is_declared != (uniform.qualifiers.location != unset) ||
                (!is_declared && dialect.targets_spirv() && !options.assigns_locations))
               continue;
            if (each.is_subroutine)
               place_uniform(each, subroutines[each.uses.front().stage],
                             resource_limits::max_subroutine_uniform_locations);
            else
               place_uniform(each, default_block, resource_limits::max_uniform_locations);
         }
      }
   }

   void place_uniform(const resource &each, number_pool &pool, uint32_t limit)
   {
      const ir_variable &uniform = each.first();
      const uint64_t count = uniform_location_count(uniform.type);
      int32_t location = uniform.qualifiers.location;
      const bool is_declared = location != unset;
      if (!is_declared)
         location = pool.take_free(0, count);
      else if (!pool.take(location, count))
         log.error(uniform.declared_at, "the locations of '{}' overlap those of another uniform",
                   uniform.name);
      if (location + count > limit && (is_declared || uniform.is_statically_used))
         log.error(uniform.declared_at, "'{}' goes past the limit of {} uniform locations",
                   uniform.name, limit);
      for (const resource::use &use : each.uses)
         use.variable->qualifiers.location = location;
   }

   void lay_out_default_block(linked_program &program) const
   {
      uint64_t end = 0;
      for (const resource &each : resources) {
         const ir_variable &uniform = each.first();
         if (uniform.mode != variable_mode::uniform)
            continue;
         default_uniform &entry = program.uniforms.emplace_back(default_uniform{&uniform});
         if (uniform.type->contains_opaque)
            continue;
         entry.layout = each.uses.front().stage->shader.types.layout(uniform.type,
                                                                     block_packing::std140, false);
         end =
            (end + entry.layout->alignment - 1) / entry.layout->alignment * entry.layout->alignment;
         entry.offset = uint32_t(end);
         end += entry.layout->size;
         for (const resource::use &use : each.uses)
            use.variable->number = int32_t(entry.offset);
      }
      if (end > INT32_MAX)
         log.error(stages.front().shader.location, "the uniforms take more than 2 GiB");
      program.default_block_size = uint32_t(end);
   }

   std::span<linked_stage> stages;
   const link_options &options;
   const language &dialect;
   /// The stages are modules that an OpenGL driver was given.
   const bool is_nameless = options.leaves_resources && dialect.targets_spirv();
   diagnostics &log;
   std::vector<resource> resources;
   /// Found when first needed.
   std::vector<bool> live_variables[std::size(stage_table)];
};

} // namespace

void link_resources(std::span<linked_stage> stages, const link_options &options,
                    linked_program &program, diagnostics &log)
{
   resource_linker(stages, options, log).run(program);
}

} // namespace tepui::glsl
