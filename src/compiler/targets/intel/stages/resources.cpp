// Gives resources their entries in the binding table and the table of samplers.

#include "compiler/targets/intel/stages/stage_target.h"

namespace tepui::intel {
namespace {

constexpr uint32_t longest_listed_array = 64;
/// The rest of the binding table is kept for sets and dynamic buffers, which have no handles.
constexpr uint32_t listed_surfaces = binding_table_entries - 2 * descriptor_sets;
constexpr uint32_t listed_samplers = 128;
constexpr uint32_t samplers_per_descriptor = sampler_descriptor::sampler.mask() + 1;
constexpr uint32_t sampler_state_bytes = 16;

/// Where some elements of an array stand one after another. They are added if that fits in `room`.
std::optional<uint32_t> find_entries(std::vector<resource> &table, resource first, uint32_t count,
                                     uint32_t room)
{
   std::vector<resource> wanted;
   for (; wanted.size() < std::min(count, room + 1); first.element++)
      wanted.push_back(first);
   const auto start = uint32_t(std::ranges::search(table, wanted).begin() - table.begin());
   if (start == table.size() && start + wanted.size() > room)
      return std::nullopt;
   if (start == table.size())
      table.insert(table.end(), wanted.begin(), wanted.end());
   return start;
}

/// The index of a descriptor's entry, or null if it is to be reached by its handle.
llvm_value find_entry(llvm_builder &build, std::vector<resource> &table, uint32_t room,
                      const placed_binding &binding, const descriptor_reference &reference)
{
   const uint32_t last = std::max(binding.count, 1U) - 1;
   const std::optional<uint64_t> known = build.constant_bits(reference.index);
   const bool has_any_size =
      reference.variable->type->base == base_type::array && reference.variable->type->length == 0;
   if (!binding.is_dynamic() && (has_any_size || (!known && last >= longest_listed_array)))
      return nullptr;
   const auto first = uint32_t(std::min<uint64_t>(known.value_or(0), last));
   const std::optional<uint32_t> start =
      find_entries(table, {resource_kind::descriptor, binding.set, binding.binding, first},
                   known ? 1 : last + 1, room);
   if (!start || known)
      return start ? build.word(*start) : nullptr;
   return build.add(build.min(reference.index, build.word(last)), build.word(*start));
}

} // namespace

llvm_value stage_target::load_handle(const placed_binding &binding, llvm_value index,
                                     uint32_t offset)
{
   llvm_value element = build.multiply(index, build.word(binding.stride));
   return load_constants({resource_kind::descriptor_set, binding.set},
                         build.add(element, build.word(uint32_t(binding.offset) + offset)),
                         descriptor_bytes.image / 4)[0];
}

bound_surface stage_target::surface_of(const resource &whole)
{
   const std::optional<uint32_t> index =
      find_entries(metadata.surfaces, whole, 1, binding_table_entries);
   if (!index)
      refuse(fmt::format("having more than {} surfaces", binding_table_entries));
   return {build.word(*index)};
}

bound_surface stage_target::surface_of(const descriptor_reference &reference)
{
   const placed_binding &binding = find_binding(*this, layout, *reference.variable, true);
   const uint32_t room = binding.is_dynamic() ? binding_table_entries : listed_surfaces;
   if (llvm_value index = find_entry(build, metadata.surfaces, room, binding, reference))
      return {index};
   if (binding.is_dynamic())
      refuse(fmt::format("having dynamic buffers past {} surfaces", binding_table_entries));
   return {build.word(bindless_surface), load_handle(binding, reference.index, 0)};
}

llvm_value stage_target::own_sampler_states()
{
   return build.bit_and(header_word(0, 3), build.word(~31U));
}

bound_sampler stage_target::sampler_of(const descriptor_reference &reference)
{
   const placed_binding &binding = find_binding(*this, layout, *reference.variable, false);
   llvm_value index = find_entry(build, metadata.samplers, listed_samplers, binding, reference);
   if (!index) {
      const bool is_combined = binding.type == descriptor_combined_image_sampler;
      return {build.word(0),
              load_handle(binding, reference.index, is_combined ? descriptor_bytes.image : 0)};
   }
   const auto in_place = [&](llvm_value number) {
      return build.shift_left(number, build.word(sampler_descriptor::sampler.low));
   };
   if (build.constant_bits(index).value_or(metadata.samplers.size() - 1) < samplers_per_descriptor)
      return {in_place(index)};
   llvm_value near = build.bit_and(index, build.word(samplers_per_descriptor - 1));
   llvm_value skipped =
      build.multiply(build.subtract(index, near), build.word(sampler_state_bytes));
   return {in_place(near), build.add(own_sampler_states(), skipped)};
}

} // namespace tepui::intel
