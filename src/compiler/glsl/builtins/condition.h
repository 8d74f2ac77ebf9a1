#pragma once

#include "compiler/glsl/language.h"
#include "compiler/ir/stage_masks.h"

namespace tepui::glsl {

/// Where a built-in has been taken out of the language.
enum class lifetime : uint8_t {
   lasting,
   not_in_vulkan,
   not_in_spirv,
   not_in_es_300,
   /// Gone from 1.30 and ES 3.00.
   before_integers,
   /// Gone from ES 3.00 and the core profile of 4.20, where drivers drop it.
   before_420,
   /// As that, and gone from SPIR-V targets too.
   deprecated,
   compatibility,
};

/// Which dialects have a built-in.
struct condition {
   gate first = always;
   gate second = always;
   stage_mask stages = stages::all;
   /// Stages that need not pass the second gate.
   stage_mask exempt = 0;
   lifetime life = lifetime::lasting;

   constexpr condition in(stage_mask where) const { return {first, second, where, exempt, life}; }
   constexpr condition with(const condition &other, stage_mask except = 0) const
   {
      return {first, other.first, stages, except, life};
   }
   constexpr condition only(lifetime span) const { return {first, second, stages, exempt, span}; }

   bool holds(const language &dialect) const
   {
      return includes(dialect.stage) && holds_in_some_stage(dialect);
   }
   bool includes(shader_stage stage) const { return (stages & stage_bit(stage)) != 0; }
   bool holds_in_some_stage(const language &dialect) const
   {
      return dialect.allows(first) &&
             (dialect.allows(second) || (exempt & stage_bit(dialect.stage))) &&
             (life == lifetime::lasting || is_alive(dialect));
   }

   /// Logs why it does not hold.
   void explain(const language &dialect, source_location at, std::string_view name) const;
   /// The extension that a use must be warned about, or extension::none.
   extension warning(const language &dialect) const;

private:
   bool is_alive(const language &dialect) const;
};

/// The conditions that more than one table uses.
namespace when {

using enum extension;

template <typename... Extensions>
constexpr condition from(uint16_t desktop, uint16_t es, Extensions... extensions)
{
   return {{desktop, es, {extensions...}}};
}

template <typename... Extensions>
constexpr condition by(Extensions... extensions)
{
   return from(never, never, extensions...);
}

constexpr condition everywhere;
constexpr condition desktop = from(110, never);
constexpr condition deprecated = everywhere.only(lifetime::deprecated);
constexpr condition compatibility = desktop.only(lifetime::compatibility);
constexpr condition vulkan = by(KHR_vulkan_glsl);
constexpr condition modern = from(130, 300);
constexpr condition integers = from(130, 300, EXT_gpu_shader4);
constexpr condition compute = from(430, 310, ARB_compute_shader, EXT_mesh_shader);
constexpr condition counters = from(420, 310, ARB_shader_atomic_counters);
constexpr condition images = from(420, 310, ARB_shader_image_load_store);
constexpr condition memory_scopes = by(KHR_memory_scope_semantics);
constexpr condition subgroups = by(KHR_shader_subgroup_basic);
constexpr condition subgroup_ballot = by(KHR_shader_subgroup_ballot);
constexpr condition shader_ballot = by(ARB_shader_ballot);
constexpr condition ray_query = by(EXT_ray_query);
constexpr condition ray_tracing = by(EXT_ray_tracing);
constexpr condition mesh_shading = by(EXT_mesh_shader);

} // namespace when
} // namespace tepui::glsl
