#include "compiler/targets/intel/listing.h"

#include <fmt/format.h>

#include <cstring>

namespace tepui::intel {
namespace {

// Each is in the order of its enumeration.
constexpr std::string_view stage_names[] = {"vertex", "fragment", "compute"};
constexpr std::string_view resource_names[] = {
   "descriptor", "descriptor_set", "push_constants", "driver_constants", "tables", "render_target"};
constexpr std::string_view attribute_names[] = {"location",  "vertex_ids",   "draw_index",
                                                "distances", "primitive_id", "point_coord"};

std::string resource_text(const resource &named)
{
   const std::string_view kind = resource_names[size_t(named.kind)];
   switch (named.kind) {
   case resource_kind::descriptor:
      return fmt::format("set {}, binding {}, element {}", named.set, named.binding, named.element);
   case resource_kind::descriptor_set: return fmt::format("{} {}", kind, named.set);
   case resource_kind::render_target: return fmt::format("{} {}", kind, named.element);
   default: return std::string(kind);
   }
}

std::string metadata_text(const shader_metadata &metadata)
{
   std::string text =
      fmt::format("// {} shader for {}, SIMD{}\n", stage_names[size_t(metadata.stage)], target_name,
                  metadata.simd_width);
   const auto note = [&](std::string_view name, uint32_t number, bool is_mask = false) {
      if (number)
         text += is_mask ? fmt::format("// {} {:#x}\n", name, number)
                         : fmt::format("// {} {}\n", name, number);
   };
   note("flags", metadata.flags, true);
   note("fragment_inputs", metadata.fragment_inputs, true);
   note("scratch_bytes", metadata.scratch_bytes);
   note("shared_bytes", metadata.shared_bytes);
   note("vertex_slots", metadata.vertex_slots);
   note("clip_distances", metadata.clip_distances);
   note("cull_distances", metadata.cull_distances);
   for (size_t index = 0; const resource &surface : metadata.surfaces)
      text += fmt::format("// surface {}: {}\n", index++, resource_text(surface));
   for (size_t index = 0; const resource &sampler : metadata.samplers)
      text += fmt::format("// sampler {}: {}\n", index++, resource_text(sampler));
   uint32_t next = metadata.first_pushed_register;
   for (const pushed_range &range : metadata.pushed) {
      text += fmt::format("// r{}: {} bytes from {} of {}\n", next, range.count * register_bytes,
                          range.first * register_bytes, resource_text(range.source));
      next += range.count;
   }
   for (const attribute &input : metadata.attributes) {
      text += fmt::format("// r{}: {}{} {}\n", next, input.is_flat ? "flat " : "",
                          attribute_names[size_t(input.kind)], input.index);
      next += metadata.stage == hardware_stage::vertex ? 4 : 2;
   }
   return text;
}

} // namespace

std::vector<listed_instruction> make_listing(const placed_block &code)
{
   std::vector<listed_instruction> listing(code.size());
   for (uint32_t index = 0; index < code.size(); index++) {
      const placed_instruction &in = code[index];
      const uint32_t address = index * instruction_bytes;
      listing[index].text = print(in, address);
      listing[index].location = in.location;
      listing[index].live_registers = in.live_registers;
      for (const int32_t distance : {in.jip, in.op == operation::goto_ ? in.uip : in.jip}) {
         const uint32_t target = address + distance;
         if (in.is_jump() && target / instruction_bytes < code.size())
            listing[target / instruction_bytes].label = fmt::format("L{}", target);
      }
   }
   return listing;
}

std::string print_listing(std::span<const listed_instruction> listing, const shader_object &shader,
                          const source_map &sources)
{
   const shader_metadata &metadata = shader.metadata;
   std::string text =
      metadata_text(metadata) + "main:\n" + print_instructions(listing, sources, "//");
   if (!metadata.tables_bytes)
      return text;
   text += fmt::format("// tables, at {}:", metadata.tables_offset);
   for (uint32_t offset = 0; offset < metadata.tables_bytes; offset += 4) {
      uint32_t word = 0;
      std::memcpy(&word, &shader.code[metadata.tables_offset + offset], sizeof(word));
      text += fmt::format("{}{:#010x}", offset % 16 ? ", " : "\n//\t", word);
   }
   return text + "\n";
}

} // namespace tepui::intel
