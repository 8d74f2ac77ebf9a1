#include "sim/intel/walker.h"

#include <algorithm>
#include <deque>

namespace tepui::sim::xe {
namespace {

/// Any will do, but a kernel that forgets to pass it on should not find that 0 works.
constexpr uint32_t barrier_id = 5 << 24;

/// The threads take turns. Hardware counts arrivals up to the size of the workgroup, so a thread
/// that has ended keeps the barrier shut.
void run_threads(std::deque<thread> &threads)
{
   const auto any_is = [&](thread_state state) {
      return std::ranges::find(threads, state, &thread::state) != threads.end();
   };
   while (any_is(thread_state::running)) {
      for (thread &member : threads)
         member.run();
      if (!std::ranges::all_of(threads, &thread::has_arrived))
         continue;
      for (thread &member : threads) {
         member.has_arrived = false;
         if (member.state == thread_state::at_barrier)
            member.state = thread_state::running;
         else
            member.notifications++;
      }
   }
   if (any_is(thread_state::at_barrier))
      fail("a thread waits at a barrier that another has ended without reaching");
}

class dispatch {
public:
   dispatch(const device_memory &memory, const state_heaps &heaps, const media_state &media,
            std::span<const uint32_t> words, std::span<const uint32_t> descriptor)
      : media(media), words(words), descriptor(descriptor),
        code(memory, heaps, interface_descriptor::kernel.in_place(descriptor)),
        count(walker::last_thread.of(words) + 1),
        common(interface_descriptor::common_constant_registers.of(descriptor) * register_words),
        own(interface_descriptor::thread_constant_registers.of(descriptor) * register_words)
   {
      using namespace interface_descriptor;
      if (walker::last_row_and_slice.of(words) || walker::indirect_bytes.of(words) ||
          is_single_flow.of(descriptor) || has_alternate_floats.of(descriptor))
         fail("rows of threads, indirect payloads, single program flow and alternate floats are "
              "not simulated");
      if (count != threads.of(descriptor) || walker::simd_size.of(words) > 2)
         fail("the walker's {} threads are not the interface descriptor's {}, or have no width",
              count, threads.of(descriptor));
      if (common + count * own > media.constants.size())
         fail("the threads read {} words of constants, and {} are loaded", common + count * own,
              media.constants.size());
      const uint32_t size = shared_size.of(descriptor);
      if (size > std::bit_width(tiger_lake::shared_bytes / 1024))
         fail("shared memory size {} does not exist", size);
      code.shared_memory.resize(size ? 128 << size : 0);
      code.binding_table = binding_table.in_place(descriptor);
      code.has_barrier = interface_descriptor::has_barrier.of(descriptor);
   }

   void run_workgroup(uint32_t x, uint32_t y, uint32_t z)
   {
      std::ranges::fill(code.shared_memory, poison);
      const uint32_t all =
         low_bits(8 << walker::simd_size.of(words)) & walker::bottom_mask.of(words);
      const uint32_t scratch_size = front_end::scratch_size.of(media.front_end);
      std::deque<thread> threads;
      for (uint32_t index = 0; index < count; index++) {
         // The last slots, so that too little scratch memory shows.
         const uint32_t slot = tiger_lake::scratch_slots - 1 - index;
         const uint32_t scratch =
            front_end::scratch_offset.in_place(media.front_end) + (slot << (10 + scratch_size));
         std::vector<uint32_t> payload{0,
                                       x,
                                       barrier_id,
                                       interface_descriptor::samplers.in_place(descriptor) |
                                          scratch_size,
                                       code.binding_table,
                                       scratch | slot,
                                       y,
                                       z};
         const auto constants = media.constants.begin();
         payload.insert(payload.end(), constants, constants + common);
         const auto first = constants + common + ptrdiff_t(index) * own;
         payload.insert(payload.end(), first, first + own);
         const uint32_t channels = index + 1 == count ? all & walker::right_mask.of(words) : all;
         threads.emplace_back(code, payload, channels).control[0] =
            interface_descriptor::rounding.of(descriptor) << float_control::rounding_shift;
      }
      run_threads(threads);
   }

private:
   const media_state &media;
   std::span<const uint32_t> words;
   std::span<const uint32_t> descriptor;
   kernel code;
   uint32_t count;
   /// The words of constants that all threads get, and that each has to itself.
   uint32_t common;
   uint32_t own;
};

} // namespace

void run_walker(const device_memory &memory, const state_heaps &heaps, const media_state &media,
                std::span<const uint32_t> words, const std::array<uint32_t, 3> &end)
{
   const size_t first = size_t(walker::descriptor.of(words)) * interface_descriptor::words;
   if (media.front_end.empty() || first + interface_descriptor::words > media.descriptors.size())
      fail("the walker has no MEDIA_VFE_STATE or no interface descriptor");
   dispatch work(memory, heaps, media, words, std::span(media.descriptors).subspan(first));
   // Only the first row starts at the given X, and only the first slice at the given Y.
   uint32_t x = walker::first_group[0].of(words), y = walker::first_group[1].of(words);
   for (uint32_t z = walker::first_group[2].of(words); z < end[2]; z++, y = 0) {
      for (; y < end[1]; y++, x = 0) {
         for (; x < end[0]; x++)
            work.run_workgroup(x, y, z);
      }
   }
}

} // namespace tepui::sim::xe
