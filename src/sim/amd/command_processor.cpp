#include "sim/amd/command_processor.h"

#include "compiler/targets/amd/graphics_registers.h"
#include "sim/amd/chip.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

namespace tepui::sim::navi {
namespace {

using namespace pm4;

struct packet_row {
   opcode number;
   const char *name;
   uint32_t fewest_words;
};

constexpr packet_row packet_rows[] = {
#define PACKET(name, number, words) {name, #name, words},
   TEPUI_PM4_PACKETS(PACKET)
#undef PACKET
};

/// Chained buffers can make a loop.
constexpr uint64_t most_packets = 100'000'000;
/// The kernel's own limit for a job.
constexpr int64_t longest_wait = 10'000'000'000;

} // namespace

command_processor::command_processor(const address_space &space, uint64_t &samples_passed)
   : memory(space, std::getenv("TEPUI_SIM_CHECK_BARRIERS") ? &ordering.checker : nullptr,
            client::packet),
     prefetcher(memory.as(client::prefetcher)), samples_passed(samples_passed)
{
}

void command_processor::run(uint64_t address, uint32_t words, unsigned depth)
{
   for (uint64_t end = address + 4 * uint64_t(words); address < end;) {
      const uint32_t first = prefetcher.read<uint32_t>(address);
      const uint64_t start = address;
      const uint32_t count = first == header::padding ? 0 : header::count.of(first) + 1;
      const auto row =
         std::ranges::find(packet_rows, header::opcode.of(first), &packet_row::number);
      if (header::type.of(first) != header::packet_type || row == std::end(packet_rows))
         fail("unknown packet {:#010x} at {:#x}", first, start);
      address += 4 * (1 + count);
      try {
         if (address > end || count < row->fewest_words)
            fail("the packet is cut short");
         if (++packets_run > most_packets)
            fail("the commands run away");
         const packet body(
            reinterpret_cast<const uint32_t *>(prefetcher.at(start, 4 * (1 + count), may_read)) + 1,
            count);
         if (row->number == INDIRECT_BUFFER && indirect_buffer::chain.of(body[2])) {
            address = address_at(body, 0);
            end = address + 4 * indirect_buffer::size.of(body[2]);
         } else if (row->number == INDIRECT_BUFFER) {
            if (depth > 0)
               fail("buffers nest only two deep");
            run(address_at(body, 0), indirect_buffer::size.of(body[2]), depth + 1);
         } else if (!header::predicate.of(first) || condition.value_or(true)) {
            ordering.checker.begin_packet(row->number == DISPATCH_DIRECT ||
                                          row->number == DISPATCH_INDIRECT);
            execute(row->number, body);
            ordering.after_packet(row->number, body);
         }
      } catch (const fault &error) {
         fail("{}, in packet {} at {:#x}", error.what(), row->name, start);
      }
   }
}

void command_processor::execute(opcode opcode, packet body)
{
   switch (opcode) {
   // No cache is simulated, and nothing overlaps.
   case NOP:
   case CONTEXT_CONTROL:
   case ACQUIRE_MEM:
   case PFP_SYNC_ME: return;
   case CLEAR_STATE: return registers.clear_context();
   case SET_CONTEXT_REG: return set_registers(context_space, body[0], body.subspan(1));
   case SET_SH_REG:
   case SET_SH_REG_INDEX: return set_registers(shader_space, body[0], body.subspan(1));
   case SET_UCONFIG_REG:
   case SET_UCONFIG_REG_INDEX: return set_registers(user_config_space, body[0], body.subspan(1));
   case LOAD_SH_REG_INDEX: return load_registers(shader_space, body);
   case LOAD_CONTEXT_REG_INDEX: return load_registers(context_space, body);
   case CONTEXT_REG_RMW: {
      const uint32_t old = registers[context_space.first + 4 * (body[0] % 1024)];
      const uint32_t merged = (old & ~body[1]) | (body[2] & body[1]);
      return set_registers(context_space, body[0], {&merged, 1});
   }
   case SET_BASE:
      if (body[0] != set_base::indirect_arguments)
         fail("base {} is not simulated", body[0]);
      indirect_base = address_at(body, 1);
      return;
   case SET_PREDICATION: return set_predicate(body);
   case WRITE_DATA: return write_data(body);
   case COPY_DATA: return copy_data(body);
   case DMA_DATA: return transfer(body);
   case WAIT_REG_MEM: return wait_for_memory(body);
   case EVENT_WRITE: return write_event(body);
   case RELEASE_MEM: return release_memory(body);
   case DISPATCH_DIRECT:
      return run_dispatch(registers, memory, {body[0], body[1], body[2]}, body[3]);
   case DISPATCH_INDIRECT:
      return run_dispatch(registers, memory,
                          prefetcher.read<std::array<uint32_t, 3>>(indirect_base + body[0]),
                          body[1]);
   default: return execute_draw(opcode, body);
   }
}

void command_processor::execute_draw(opcode opcode, packet body)
{
   switch (opcode) {
   case NUM_INSTANCES: instances = body[0]; break;
   case INDEX_BASE: index_base = address_at(body, 0); break;
   case INDEX_BUFFER_SIZE: index_count = body[0]; break;
   // Hardware takes no instances for one.
   case DRAW_INDEX_AUTO: return draw({body[0], std::max(instances, 1U)}, body[1]);
   case DRAW_INDEX_2:
      return draw({body[3], std::max(instances, 1U), true, address_at(body, 1), body[0]}, body[4]);
   default:
      return draw_indirect(body,
                           opcode == DRAW_INDEX_INDIRECT || opcode == DRAW_INDEX_INDIRECT_MULTI);
   }
}

void command_processor::draw(const draw_call &call, uint32_t initiator)
{
   using namespace draw_initiator;
   if (source_select.of(initiator) != (call.is_indexed ? from_memory : auto_index) ||
       use_opaque.of(initiator))
      fail("the draw's initiator {:#x} does not fit its packet", initiator);
   if (call.count == 0 || call.instances == 0)
      return;
   const uint64_t passed = run_draw(registers, memory, call);
   if (db_count_control::zpass_enable.of(registers[DB_COUNT_CONTROL]))
      samples_passed += passed;
}

void command_processor::draw_indirect(packet body, bool is_indexed)
{
   using namespace draw_multi;
   const bool is_multiple = body.size() > 4;
   uint32_t count = is_multiple ? body[4] : 1;
   if (is_multiple && count_indirect_enable.of(body[3]))
      count = std::min(count, prefetcher.read<uint32_t>(address_at(body, 5)));
   const uint32_t index_type = is_indexed ? registers[VGT_INDEX_TYPE] : 0;
   for (uint32_t index = 0; index < count; index++) {
      uint32_t given[5];
      const uint64_t address =
         indirect_base + body[0] + (is_multiple ? uint64_t(index) * body[7] : 0);
      for (uint32_t i = 0; i < 4U + is_indexed; i++)
         given[i] = prefetcher.read<uint32_t>(address + 4 * i);
      set_registers(shader_space, body[1], {&given[2 + is_indexed], 1});
      set_registers(shader_space, body[2], {&given[3 + is_indexed], 1});
      if (is_multiple && draw_index_enable.of(body[3]))
         set_registers(shader_space, draw_index_register.of(body[3]), {&index, 1});
      instances = given[1];
      draw({given[0], given[1], is_indexed,
            index_base + uint64_t(given[2]) * index_bytes(index_type),
            index_count - std::min(index_count, given[2])},
           body.back());
   }
}

void command_processor::set_registers(register_space space, uint32_t offset, packet values)
{
   uint32_t address = space.first + 4 * set_register::offset.of(offset);
   for (const uint32_t value : values) {
      if (!space.holds(address))
         fail("register {:#x} is outside the packet's range", address);
      registers.set(address, value);
      address += 4;
   }
}

void command_processor::load_registers(register_space space, packet body)
{
   const uint32_t count = body[3] % (1 << 14);
   const std::byte *values = prefetcher.at(address_at(body, 0), 4 * count, may_read);
   set_registers(space, body[2], {reinterpret_cast<const uint32_t *>(values), count});
}

void command_processor::set_predicate(packet body)
{
   using namespace set_predication;
   const uint32_t kind = operation.of(body[0]);
   if (kind != clear && kind != boolean32 && kind != boolean64)
      fail("predication {} is not simulated", kind);
   condition.reset();
   if (kind == clear)
      return;
   const uint64_t address = address_at(body, 1);
   const bool is_set = kind == boolean32 ? prefetcher.read<uint32_t>(address) != 0
                                         : prefetcher.read<uint64_t>(address) != 0;
   condition = is_set == (draw_if_visible.of(body[0]) != 0);
}

void command_processor::write_data(packet body)
{
   using namespace data_control;
   if (dst_sel.of(body[0]) == in_register || wr_one_addr.of(body[0]))
      fail("WRITE_DATA to registers is not simulated");
   const packet words = body.subspan(3);
   std::memcpy(memory.at(address_at(body, 1), words.size_bytes(), may_write), words.data(),
               words.size_bytes());
}

void command_processor::copy_data(packet body)
{
   using namespace data_control;
   const uint32_t bytes = is_64_bits.of(body[0]) ? 8 : 4;
   uint64_t value = 0;
   switch (src_sel.of(body[0])) {
   case in_memory:
   case in_l2: std::memcpy(&value, memory.at(address_at(body, 1), bytes, may_read), bytes); break;
   case immediate: value = address_at(body, 1); break;
   case data_control::clock: value = clock_ticks(); break;
   default: fail("source {} is not simulated", src_sel.of(body[0]));
   }
   if (dst_sel.of(body[0]) != in_register)
      std::memcpy(memory.at(address_at(body, 3), bytes, may_write), &value, bytes);
   else if (body[3] < user_config_space.end / 4)
      registers.set(4 * body[3], uint32_t(value));
   else
      fail("there is no register {:#x}", 4 * body[3]);
}

void command_processor::transfer(packet body)
{
   using namespace dma_data;
   const uint32_t from = src_sel.of(body[0]), to = dst_sel.of(body[0]);
   const uint32_t bytes = byte_count.of(body[5]);
   if (from == gds || to == gds || address_modes.of(body[5]))
      fail("a transfer with GDS or registers is not simulated");
   // With no destination it only prefetches.
   if (bytes == 0 || to == nowhere)
      return;
   const memory_port engine = memory.as(client::dma_engine);
   std::byte *destination = engine.at(address_at(body, 3), bytes, may_write);
   if (from != given_word) {
      std::memmove(destination, engine.at(address_at(body, 1), bytes, may_read), bytes);
      return;
   }
   if ((body[3] | bytes) % 4 != 0)
      fail("a fill is not of whole words");
   std::fill_n(reinterpret_cast<uint32_t *>(destination), bytes / 4, body[1]);
}

void command_processor::wait_for_memory(packet body) const
{
   using namespace wait_reg_mem;
   if (!in_memory.of(body[0]))
      fail("waiting for a register is not simulated");
   const auto *word = reinterpret_cast<const volatile uint32_t *>(
      memory.as(client::unchecked).at(address_at(body, 1), 4, may_read));
   const auto is_met = [&] {
      const uint32_t value = *word & body[4], reference = body[3];
      const bool outcomes[] = {true,
                               value < reference,
                               value <= reference,
                               value == reference,
                               value != reference,
                               value >= reference,
                               value > reference,
                               false};
      return outcomes[function.of(body[0])];
   };
   for (const int64_t deadline = monotonic_time() + longest_wait; !is_met();) {
      if (monotonic_time() > deadline)
         fail("the word at {:#x} never gets the value waited for", address_at(body, 1));
      std::this_thread::sleep_for(std::chrono::microseconds(200));
   }
}

void command_processor::write_event(packet body)
{
   if (body.size() < 3)
      return;
   if (event::type.of(body[0]) != event::zpass_done)
      fail("event {} is not simulated", event::type.of(body[0]));
   // Each backend counts its own pixels, so a driver must add them all.
   for (uint32_t backend = 0; backend < render_backends; backend++)
      memory.as(client::unchecked)
         .write(address_at(body, 1) + backend * event::zpass_stride,
                event::zpass_valid | (samples_passed + backend) / render_backends);
}

void command_processor::release_memory(packet body)
{
   using namespace release_mem;
   const memory_port late = memory.as(client::unchecked);
   switch (data_sel.of(body[1])) {
   case no_data: return;
   case data32: return late.write(address_at(body, 2), body[4]);
   case data64: return late.write(address_at(body, 2), address_at(body, 4));
   case timestamp: return late.write(address_at(body, 2), clock_ticks());
   default: fail("data {} is not simulated", data_sel.of(body[1]));
   }
}

} // namespace tepui::sim::navi
