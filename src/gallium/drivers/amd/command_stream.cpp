#include "gallium/drivers/amd/command_stream.h"

#include <algorithm>
#include <cstring>

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

uint32_t packet_header(pm4::opcode operation, size_t body_words)
{
   using namespace pm4::header;
   return type(packet_type) | count(body_words - 1) | pm4::header::opcode(operation);
}

/// Cuts a stream between packets, into pieces that one indirect buffer can hold.
std::vector<std::span<const uint32_t>> split_packets(std::span<const uint32_t> packets)
{
   constexpr size_t longest = pm4::indirect_buffer::size.mask() / 2;
   std::vector<std::span<const uint32_t>> pieces;
   while (packets.size() > longest) {
      size_t end = 0;
      while (end < longest)
         end += pm4::header::count.of(packets[end]) + 2;
      pieces.push_back(packets.first(end));
      packets = packets.subspan(end);
   }
   pieces.push_back(packets);
   return pieces;
}

} // namespace

void command_stream::packet(pm4::opcode opcode, word_list body, uint32_t flags)
{
   words.push_back(packet_header(opcode, body.size()) | flags);
   append(body);
}

void command_stream::set(uint32_t address, std::span<const uint32_t> values, uint32_t index)
{
   using namespace pm4;
   const auto [space, opcode] =
      shader_space.holds(address) ? std::pair(shader_space, index ? SET_SH_REG_INDEX : SET_SH_REG)
      : context_space.holds(address)
         ? std::pair(context_space, SET_CONTEXT_REG)
         : std::pair(user_config_space, index ? SET_UCONFIG_REG_INDEX : SET_UCONFIG_REG);
   words.push_back(packet_header(opcode, values.size() + 1));
   words.push_back(set_register::offset((address - space.first) / 4) | set_register::index(index));
   append(values);
}

void command_stream::event(pm4::event::kind kind, uint32_t index)
{
   packet(pm4::EVENT_WRITE, {pm4::event::type(kind) | pm4::event::index(index)});
}

void command_stream::write(device_address address, word_list values)
{
   using namespace pm4::data_control;
   words.push_back(packet_header(pm4::WRITE_DATA, values.size() + 3));
   append(word_list{dst_sel(to_memory) | wr_confirm(1), low_word(address), high_word(address)});
   append(values);
}

void command_stream::write_at_end(pm4::event::kind kind, pm4::release_mem::data data,
                                  device_address address, uint32_t value)
{
   using namespace pm4::release_mem;
   packet(pm4::RELEASE_MEM,
          {pm4::event::type(kind) | pm4::event::index(pm4::event::end_of_pipe_index),
           data_sel(data) | int_sel(after_write_confirm), low_word(address), high_word(address),
           value, 0, 0});
}

void command_stream::wait_for(device_address address, uint32_t value)
{
   using namespace pm4::wait_reg_mem;
   packet(pm4::WAIT_REG_MEM, {function(equal) | in_memory(1), low_word(address), high_word(address),
                              value, ~0U, poll_interval});
}

void command_stream::transfer(pm4::dma_data::place from, uint64_t source, buffer_range destination)
{
   using namespace pm4::dma_data;
   constexpr uint64_t longest = (byte_count.mask() + 1) / 2;
   for (uint64_t done = 0; done < destination.size; done += longest) {
      const uint64_t start = from == given_word ? source : source + done;
      const device_address end = destination.address + done;
      packet(pm4::DMA_DATA,
             {src_sel(from) | dst_sel(through_l2), low_word(start), high_word(start), low_word(end),
              high_word(end), byte_count(std::min(longest, destination.size - done))});
      is_transferring = true;
   }
}

void command_stream::copy(device_address source, device_address destination, uint64_t bytes)
{
   transfer(pm4::dma_data::through_l2, source, {destination, bytes});
}

void command_stream::fill(buffer_range destination, uint32_t word)
{
   transfer(pm4::dma_data::given_word, word, destination);
}

void command_stream::finish_transfers()
{
   // The engine skips a transfer of no bytes, but still waits for those before it.
   if (std::exchange(is_transferring, false))
      packet(pm4::DMA_DATA, {pm4::dma_data::cp_sync(1), 0, 0, 0, 0, 0});
}

buffer_range upload_commands(upload_arena &arena, std::span<const uint32_t> packets)
{
   using namespace pm4::indirect_buffer;
   constexpr size_t fetch_words = 8;
   const std::vector<std::span<const uint32_t>> pieces = split_packets(packets);
   // From the last, so that each knows the one that it goes on to.
   buffer_range next;
   for (auto piece = pieces.rbegin(); piece != pieces.rend(); ++piece) {
      command_stream link;
      if (next.size) {
         link.packet(pm4::INDIRECT_BUFFER, {low_word(next.address), high_word(next.address),
                                            size(next.size / 4) | chain(1) | valid(1)});
      }
      const size_t count = ((piece->size() + link.words.size()) / fetch_words + 1) * fetch_words;
      const upload_space space = arena.allocate(count * 4);
      auto *const out = reinterpret_cast<uint32_t *>(space.data);
      uint32_t *const link_start = out + count - link.words.size();
      std::fill(std::ranges::copy(*piece, out).out, link_start, pm4::header::padding);
      std::ranges::copy(link.words, link_start);
      next = {space.address, count * 4};
   }
   return next;
}

} // namespace tepui::gallium::rdna
