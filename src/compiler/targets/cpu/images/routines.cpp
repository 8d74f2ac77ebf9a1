#include "compiler/targets/cpu/images/routines.h"

#include "compiler/targets/cpu/image_access.h"
#include "compiler/targets/cpu/images/decoded_blocks.h"
#include "compiler/targets/cpu/routine.h"
#include "util/hash_map.h"

#include <atomic>
#include <bit>
#include <mutex>

namespace tepui::host {
namespace {

constexpr const char *finder_name = "tepui_find_image_routine";

struct routine_operand {
   texture_role role;
   unsigned count;
   base_type type;
};

std::vector<routine_operand> operands_of(const image_operation &operation)
{
   using enum texture_role;
   const base_type number = operation.has_sampler() ? float32 : int32;
   const unsigned spatial = operation.spatial_components();
   const unsigned gradients = operation.lod == lod_source::gradients ? spatial : 0;
   return {{coordinate, spatial + operation.is_arrayed, number},
           {lod, operation.lod == lod_source::operand, number},
           {compare, operation.compares, float32},
           {bias, operation.has_bias, float32},
           {gradient_x, gradients, float32},
           {gradient_y, gradients, float32},
           {offset, operation.has_offset ? spatial : 0, int32},
           {min_lod, operation.has_min_lod, float32},
           {sample, operation.is_multisampled, int32},
           {value, operation.verb == image_verb::store ? 4U : 0, uint32}};
}

std::vector<lane_type> results_of(const image_operation &operation)
{
   return std::vector(operation.verb == image_verb::store ? 0 : 4, varying(uint32));
}

void write_image_routine(lane_builder &code, const routine_key &key)
{
   std::vector<lane_type> types = {uniform(uint64), uniform(uint64), uniform(uint32)};
   for (const routine_operand &operand : operands_of(key.operation))
      types.insert(types.end(), operand.count, varying(operand.type));
   const lanes_list given = code.begin_function(types, results_of(key.operation));
   routine_arguments arguments{given[0], given[1], code.mask_of(given[2])};
   auto next = given.begin() + 3;
   for (const routine_operand &operand : operands_of(key.operation)) {
      arguments[operand.role].assign(next, next + operand.count);
      next += operand.count;
   }

   lanes_list results;
   if (key.view.format != 0)
      results =
         (key.operation.has_sampler() ? write_sampling : write_texel_access)(code, key, arguments);
   results.resize(results_of(key.operation).size(), code.constant(uint32, 0));
   for (lanes &result : results)
      result = result.as(uint32).spread();
   if (!results.empty())
      code.set_results(results);
}

/// Only the sampler's state that matters to the operation.
filter_state essential_filter(const routine_key &key)
{
   const image_operation &operation = key.operation;
   const filter_state &given = key.filter;
   filter_state filter{};
   filter.is_unnormalized = given.is_unnormalized || operation.is(image_dimension::rectangle);
   filter.comparison = operation.compares ? given.comparison : 0;
   filter.keeps_first_level = given.keeps_first_level || !key.view.has_mipmaps ||
                              filter.is_unnormalized || operation.verb == image_verb::gather;
   if (operation.verb == image_verb::gather) {
      filter.magnification = filter.minification = VK_FILTER_LINEAR;
   } else if (!key.view.info().is_integer()) {
      filter.magnification = given.magnification;
      filter.minification = given.minification;
      filter.mipmap = given.mipmap && !filter.keeps_first_level;
      filter.reduction = given.reduction;
      filter.is_anisotropic = given.is_anisotropic && given.minification && !given.reduction &&
                              operation.is(image_dimension::d2) &&
                              operation.lod >= lod_source::derivatives;
   }
   filter.address = given.address & ((1 << 3 * operation.axes()) - 1);
   if (operation.is(image_dimension::cube) && given.has_seamless_cubes) {
      filter.address = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE * (1 + (1 << 3));
      filter.has_seamless_cubes = filter.magnification || filter.minification;
   }
   return filter;
}

/// One key for all that have the same routine.
routine_key essential_key(routine_key key)
{
   const bool samples = key.operation.has_sampler() && key.view.format != 0;
   key.filter = samples ? essential_filter(key) : filter_state{};
   key.view.has_mipmaps = samples && !key.filter.keeps_first_level;
   return key;
}

/// Chains that only grow, so that looking up takes no lock. Routines are few and small, and serve
/// every device, so they last as long as the process.
class routine_cache {
public:
   void *find(uint64_t states, uint32_t operation)
   {
      entry *found =
         search(chain_of(states, operation).load(std::memory_order_acquire), states, operation);
      void *address = found ? found->address.load(std::memory_order_acquire) : nullptr;
      return address ? address : fill(states, operation);
   }

private:
   struct entry {
      uint64_t states;
      uint32_t operation;
      entry *next;
      std::atomic<void *> address = nullptr;
      std::once_flag is_filled;
      /// Unless the key shares that of its essential_key.
      std::unique_ptr<loaded_code> code;
   };

   struct state_pair {
      view_state view;
      filter_state filter;
   };

   std::atomic<entry *> &chain_of(uint64_t states, uint32_t operation)
   {
      return chains[hash_combine(states, uint64_t(operation) << 20) >> (64 - chain_bits)];
   }

   static entry *search(entry *at, uint64_t states, uint32_t operation)
   {
      while (at && (at->states != states || at->operation != operation))
         at = at->next;
      return at;
   }

   entry &insert(uint64_t states, uint32_t operation)
   {
      const std::lock_guard lock(inserting);
      std::atomic<entry *> &chain = chain_of(states, operation);
      if (entry *found = search(chain, states, operation))
         return *found;
      chain = new entry{states, operation, chain};
      return *chain;
   }

   [[gnu::noinline]] void *fill(uint64_t states, uint32_t operation)
   {
      entry &filled = insert(states, operation);
      std::call_once(filled.is_filled, [&] {
         const state_pair given = std::bit_cast<state_pair>(states);
         const routine_key key =
            essential_key({given.view, given.filter, std::bit_cast<image_operation>(operation)});
         const uint64_t essential = std::bit_cast<uint64_t>(state_pair{key.view, key.filter});
         if (essential == states)
            filled.code = make_routine(
               key.operation.has_sampler() ? "sample_image" : "access_texels",
               [&](lane_builder &code) { write_image_routine(code, key); }, image_runtime());
         filled.address = filled.code ? filled.code->address : find(essential, operation);
      });
      return filled.address;
   }

   static constexpr unsigned chain_bits = 12;
   std::atomic<entry *> chains[1 << chain_bits];
   std::mutex inserting;
};

constinit routine_cache image_routines;

/// Nothing can unwind through a shader.
void *find_image_routine(uint64_t states, uint32_t operation) noexcept
{
   return image_routines.find(states, operation);
}

} // namespace

unsigned image_operation::spatial_components() const
{
   return image_shape{.dimension = image_dimension(dimension)}.spatial_components();
}

lanes_list call_routine(lane_builder &code, const image_operation &operation,
                        const routine_arguments &arguments)
{
   const auto state_at = [&](const lanes &descriptor, size_t offset) {
      return code.load_constant(uint32, descriptor, offset).to(uint64);
   };
   lanes states = state_at(arguments.image, offsetof(texel_buffer_descriptor, state));
   if (operation.has_sampler())
      states = states | state_at(arguments.sampler, offsetof(sampler_descriptor, state)) << 32;
   const lanes routine =
      code.call(finder_name, {states, code.constant(uint32, std::bit_cast<uint32_t>(operation))},
                {uniform(uint64)})[0];

   lanes_list passed = {arguments.image,
                        operation.has_sampler() ? arguments.sampler : arguments.image,
                        bits_of(arguments.mask)};
   for (const routine_operand &operand : operands_of(operation)) {
      for (unsigned i = 0; i < operand.count; i++)
         passed.push_back(arguments[operand.role][i].spread());
   }
   return code.call(routine, passed, results_of(operation));
}

std::span<const runtime_function> image_runtime()
{
   static const runtime_function functions[] = {
      {finder_name, reinterpret_cast<void *>(find_image_routine)},
      {block_reader_name, reinterpret_cast<void *>(read_block_texels)},
   };
   return functions;
}

} // namespace tepui::host
