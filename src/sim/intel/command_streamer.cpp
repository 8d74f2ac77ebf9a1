#include "sim/intel/command_streamer.h"

#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

[[gnu::visibility("default")]] const tepui::sim::xe::draw_observer *tepui_intel_draw_observer;

namespace tepui::sim::xe {
namespace {

constexpr uint64_t command_limit = 50'000'000;
constexpr std::chrono::seconds semaphore_patience{10};

uint64_t wide_at(std::span<const uint32_t> words, unsigned index)
{
   return words[index] | uint64_t(words[index + 1]) << 32;
}

void require_words(std::span<const uint32_t> words, size_t count)
{
   if (words.size() != count)
      fail("the command has {} words, and needs {}", words.size(), count);
}

/// State of the 3D pipeline, and of the debugger, which no compute work reads.
bool is_graphics_state(command which)
{
   const uint32_t group = uint32_t(which) >> 24;
   return group == 0x61 || group == 0x68 || group == 0x78 || group == 0x79;
}

} // namespace

uint64_t timestamp_now()
{
   using ticks = std::chrono::duration<int64_t, std::ratio<1, timestamp_hertz>>;
   return std::chrono::duration_cast<ticks>(std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

std::vector<uint32_t> command_streamer::read_words(uint64_t address, size_t count) const
{
   std::vector<uint32_t> words(count);
   // One at a time, since state may lie across two buffers.
   for (size_t i = 0; i < count; i++)
      words[i] = memory.read<uint32_t>(address + 4 * i, client::streamer);
   return words;
}

void command_streamer::write_words(uint64_t address, command_words words) const
{
   if (address % words.size_bytes())
      fail("a write of {} bytes at {:#x} is not aligned", words.size_bytes(), address);
   std::memcpy(memory.at(address, words.size_bytes(), may_write, client::streamer), words.data(),
               words.size_bytes());
}

uint32_t command_streamer::read_register(uint32_t offset) const
{
   if (offset - streamer_register::timestamp < 8)
      return timestamp_now() >> 8 * (offset - streamer_register::timestamp);
   const auto found = registers.find(offset);
   if (found == registers.end())
      fail("register {:#x} is not simulated, or has not been written", offset);
   return found->second;
}

uint64_t command_streamer::wide_register(uint32_t offset) const
{
   return read_register(offset) | uint64_t(read_register(offset + 4)) << 32;
}

void command_streamer::run_batch(const address_space &resident, uint64_t start)
{
   static const bool checks_barriers = std::getenv("TEPUI_SIM_CHECK_BARRIERS");
   memory = {&resident, checks_barriers ? &barriers : nullptr};
   position = start;
   // The kernel stalls and flushes between batches.
   is_busy = false;
   barriers = {};
   for (uint64_t count = 0; position; count++) {
      const uint64_t address = *position;
      uint32_t header = 0;
      try {
         if (count == command_limit)
            fail("the batch has run {} commands, and counts as hung", count);
         header = read_words(address, 1)[0];
         const command which = command_of(header);
         const std::vector<uint32_t> words =
            read_words(address, is_one_word(which) ? 1 : (header & 0xff) + 2);
         position = address + 4 * words.size();
         execute(which, words);
      } catch (const fault &error) {
         fail("{}, in command {:#010x} at {:#x}", error.what(), header, address);
      }
   }
}

void command_streamer::execute(command which, command_words words)
{
   switch (which) {
   case command::noop:
   case command::arbitration_check: break;
   case command::batch_end: position = std::exchange(return_address, std::nullopt); break;
   case command::batch_start: return start_batch(words);
   case command::predicate: return set_predicate(words);
   case command::math: return calculate(words);
   case command::semaphore_wait: return wait_for_semaphore(words);
   case command::store_data:
      require_words(words, 4 + (words.size() == 5));
      return write_words(wide_at(words, 1), words.subspan(3));
   case command::copy_word:
      require_words(words, 5);
      return write_words(wide_at(words, 1), read_words(wide_at(words, 3), 1));
   case command::load_register_immediate:
   case command::load_register:
   case command::store_register:
   case command::copy_register: return execute_register_command(which, words);
   case command::pipe_control: return control_pipe(words);
   case command::state_base_address: return set_bases(words);
   case command::binding_table_pool:
      require_words(words, 4);
      heaps.binding_tables.base.reset();
      if (binding_table_pool::is_enabled.of(words))
         heaps.binding_tables.base = wide_at(words, 1) & ~uint64_t(4095);
      break;
   case command::pipeline_select:
      if (is_busy)
         fail("the pipeline is selected with no stall after a walker");
      if ((pipeline_select::written.of(words) & 3) == 3)
         is_compute_selected = pipeline_select::pipeline.of(words) == pipeline_select::compute;
      break;
   case command::media_front_end_state:
   case command::load_constants:
   case command::load_interface_descriptor:
   case command::media_state_flush:
   case command::walker: return execute_media_command(which, words);
   case command::primitive:
      if (!tepui_intel_draw_observer)
         fail("the 3D pipeline is not simulated");
      return (*tepui_intel_draw_observer)(memory, heaps, graphics);
   default:
      if (!is_graphics_state(which))
         fail("unknown command");
      graphics.record(words);
   }
}

void command_streamer::execute_register_command(command which, command_words words)
{
   using namespace register_command;
   const auto named = [&](size_t word, state_field adds_base) {
      return words[word] + adds_base.of(words) * streamer_register::render_base;
   };
   if (which == command::load_register_immediate) {
      require_words(words, words.size() | 1);
      for (size_t i = 1; i < words.size(); i += 2)
         registers[named(i, is_relative)] = words[i + 1];
      return;
   }
   require_words(words, which == command::copy_register ? 3 : 4);
   if (which == command::copy_register) {
      registers[named(2, is_relative)] = read_register(named(1, source_is_relative));
   } else if (which == command::load_register) {
      registers[named(1, is_relative)] = read_words(wide_at(words, 2), 1)[0];
   } else if (!is_predicated.of(words) || read_register(streamer_register::predicate_result) & 1) {
      const uint32_t value = read_register(named(1, is_relative));
      write_words(wide_at(words, 2), {&value, 1});
   }
}

void command_streamer::execute_media_command(command which, command_words words)
{
   if (!is_compute_selected)
      fail("the compute pipeline is not selected");
   if (which == command::media_front_end_state) {
      require_words(words, front_end::words);
      if (is_busy)
         fail("MEDIA_VFE_STATE comes with no stall after a walker");
      media.front_end.assign(words.begin(), words.end());
   } else if (which == command::walker) {
      require_words(words, walker::words);
      if (walker::is_predicated.of(words) &&
          !(read_register(streamer_register::predicate_result) & 1))
         return;
      std::array<uint32_t, 3> end{};
      for (uint32_t axis = 0; axis < 3; axis++) {
         end[axis] = walker::is_indirect.of(words)
                        ? read_register(streamer_register::dispatch_size + 4 * axis)
                        : walker::end_group[axis].of(words);
      }
      is_busy = true;
      barriers.begin_walker();
      run_walker(memory, heaps, media, words, end);
   } else if (which != command::media_state_flush) {
      require_words(words, media_load::words);
      const uint32_t bytes = media_load::bytes.of(words), offset = media_load::offset.of(words);
      if (bytes == 0 || bytes % register_bytes || offset % 64)
         fail("{} bytes at offset {:#x} cannot be loaded", bytes, offset);
      if (which == command::load_constants &&
          (media.front_end.empty() ||
           bytes > front_end::constant_space.of(media.front_end) * register_bytes))
         fail("MEDIA_VFE_STATE has left no room for {} bytes of constants", bytes);
      (which == command::load_constants ? media.constants : media.descriptors) =
         read_words(heaps.dynamic.address_of(offset, bytes), bytes / 4);
   }
}

void command_streamer::start_batch(command_words words)
{
   require_words(words, 3);
   if (!batch_start::is_per_process.of(words) || batch_start::is_predicated.of(words))
      fail("only a plain jump within the process's addresses is simulated");
   if (batch_start::is_call.of(words)) {
      if (return_address)
         fail("a second-level batch calls another");
      return_address = position;
   }
   position = wide_at(words, 1);
}

void command_streamer::set_predicate(command_words words)
{
   using namespace predicate_command;
   using streamer_register::predicate_sources;
   if (compare.of(words) > sources_equal)
      fail("predicates on differences are not simulated");
   bool value = compare.of(words) == sources_equal
                   ? wide_register(predicate_sources[0]) == wide_register(predicate_sources[1])
                   : compare.of(words) == always;
   value ^= result.of(words) == load_inverse;
   uint32_t &predicate = registers[streamer_register::predicate_result];
   const bool old = predicate & 1;
   const bool combined[] = {value, old && value, old || value, old != value};
   if (result.of(words) != keep)
      predicate = combined[combine.of(words)];
}

void command_streamer::calculate(command_words words)
{
   using namespace streamer_math;
   std::map<uint32_t, uint64_t> places;
   for (const uint32_t &word : words.subspan(1)) {
      const uint32_t code = streamer_math::operation.of({&word, 1});
      const uint32_t from = source.of({&word, 1}), to = destination.of({&word, 1});
      const uint64_t inversion = code & inverted ? ~uint64_t(0) : 0;
      const uint64_t a = places[source_a], b = places[source_b];
      const auto produce = [&](uint64_t value, bool carries) {
         places[accumulator] = value;
         places[zero_flag] = -uint64_t(value == 0);
         places[carry_flag] = -uint64_t(carries);
      };
      switch (code & ~inverted) {
      case 0: break;
      case load:
         places[to] = wide_register(streamer_register::general + 8 * from) ^ inversion;
         break;
      case load_zero: places[to] = inversion; break;
      case add: produce(a + b, a + b < a); break;
      case subtract: produce(a - b, a < b); break;
      case bit_and: produce(a & b, false); break;
      case bit_or: produce(a | b, false); break;
      case bit_xor: produce(a ^ b, false); break;
      case store:
         registers[streamer_register::general + 8 * to] = uint32_t(places[from] ^ inversion);
         registers[streamer_register::general + 8 * to + 4] = (places[from] ^ inversion) >> 32;
         break;
      default: fail("operation {:#x} of MI_MATH is not simulated", code);
      }
   }
}

void command_streamer::wait_for_semaphore(command_words words)
{
   using namespace semaphore_wait;
   require_words(words, 4 + (words.size() == 5));
   if (!polls.of(words) || test.of(words) > not_equal)
      fail("only a semaphore that polls is simulated");
   const auto deadline = std::chrono::steady_clock::now() + semaphore_patience;
   for (;; std::this_thread::sleep_for(std::chrono::microseconds(100))) {
      // No register that is polled, such as that of an invalidation, stays busy here.
      const uint32_t a = reads_register.of(words) ? 0 : read_words(wide_at(words, 2), 1)[0];
      const uint32_t b = words[1];
      const bool outcomes[] = {a > b, a >= b, a < b, a <= b, a == b, a != b};
      if (outcomes[test.of(words)])
         return;
      if (std::chrono::steady_clock::now() > deadline)
         fail("the semaphore at {:#x} stays {:#x}", wide_at(words, 2), a);
   }
}

void command_streamer::control_pipe(command_words words)
{
   require_words(words, pipe_control::words);
   barriers.control_pipe(words);
   is_busy &= !pipe_control::stalls_streamer.of(words);
   const uint32_t written = pipe_control::writes.of(words);
   const uint64_t value = written == pipe_control::immediate   ? wide_at(words, pipe_control::data)
                          : written == pipe_control::timestamp ? timestamp_now()
                                                               : 0;
   if (written != pipe_control::nothing)
      write_words(wide_at(words, pipe_control::address),
                  std::bit_cast<std::array<uint32_t, 2>>(value));
}

void command_streamer::set_bases(command_words words)
{
   namespace fields = state_base_address;
   require_words(words, fields::words);
   if (is_busy)
      fail("the base addresses change with no stall after a walker");
   const auto changes = [&](unsigned word) { return fields::is_changed.of(words.subspan(word)); };
   const auto set = [&](state_heap &heap, unsigned word, const state_field *pages = nullptr) {
      if (changes(word))
         heap.base = wide_at(words, word) & ~uint64_t(4095);
      if (pages && changes(pages->word))
         heap.size = pages->in_place(words);
   };
   set(heaps.general, fields::general, &fields::sizes[0]);
   set(heaps.surfaces, fields::surface);
   set(heaps.dynamic, fields::dynamic, &fields::sizes[1]);
   set(heaps.instructions, fields::instruction, &fields::sizes[3]);
   set(heaps.bindless_surfaces, fields::bindless_surface);
   if (changes(fields::bindless_surface))
      heaps.bindless_surfaces.size = (uint64_t(fields::last_bindless_surface.of(words)) + 1) * 64;
}

} // namespace tepui::sim::xe
