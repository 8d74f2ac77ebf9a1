#include "sim/amd/hazards.h"

#include "sim/drm/fault.h"

#include <algorithm>

namespace tepui::sim::navi {
namespace {

constexpr const char *client_names[] = {
   "an instruction fetch",  "a scalar load",     "a vector access",
   "the packet prefetcher", "a coherent access", "the colour block",
   "the depth block",       "a DMA transfer",    "a packet",
};

/// What makes each of the first clients see new data.
constexpr const char *refreshers[] = {"GLI_INV", "GLK_INV and GL1_INV", "GLV_INV and GL1_INV",
                                      "PFP_SYNC_ME"};

struct writer_row {
   const char *name;
   const char *wait;
};

constexpr writer_row writer_rows[] = {
   {"dispatch", "CS_PARTIAL_FLUSH"},
   {"draw's shader", "PS_PARTIAL_FLUSH"},
   {"draw's colour block", "a wait for a flush of CB"},
   {"draw's depth block", "a wait for a flush of DB"},
   {"DMA transfer", "CP_SYNC"},
   {"packet", ""},
};

} // namespace

void hazard_checker::begin_packet(bool is_dispatch)
{
   done[size_t(writer::packet)] = packet++;
   is_in_dispatch = is_dispatch;
}

writer hazard_checker::writer_for(client who) const
{
   switch (who) {
   case client::color_block: return writer::color_block;
   case client::depth_block: return writer::depth_block;
   case client::dma_engine: return writer::dma_engine;
   case client::packet:
   case client::prefetcher: return writer::packet;
   default: return is_in_dispatch ? writer::compute : writer::graphics;
   }
}

void hazard_checker::check(const last_write &write, uint64_t address, permission use,
                           client who) const
{
   const writer_row &row = writer_rows[size_t(write.by)];
   const bool is_by_shader = write.by <= writer::graphics;
   if (write.packet == packet) {
      if (who == client::scalar_cache && is_by_shader)
         fail("a scalar load at {:#x} reads what the same work has written past its cache",
              address);
      return;
   }
   // Each fixed-function unit keeps its own order, and shaders may race with atomics.
   if (is_by_shader ? who == client::coherent_shader : write.by == writer_for(who))
      return;
   if (write.packet > done[size_t(write.by)])
      fail("{} at {:#x} may overtake the write of an earlier {}: {} is missing",
           client_names[size_t(who)], address, row.name, row.wait);
   if (use != may_write && size_t(who) < seen.size() &&
       write.packet > seen[size_t(who)].value_or(progress{})[size_t(write.by)])
      fail("{} at {:#x} may miss the write of an earlier {}: {} must follow the wait for it",
           client_names[size_t(who)], address, row.name, refreshers[size_t(who)]);
}

void hazard_checker::access(uint64_t address, uint64_t bytes, permission use, client who)
{
   if (use != may_write && who < client::prefetcher && !seen[size_t(who)])
      fail("{} at {:#x} may miss what the host wrote: this submission has had no {}",
           client_names[size_t(who)], address, refreshers[size_t(who)]);
   const uint64_t end = (address + bytes + 3) / 4;
   for (uint64_t word = address / 4; word < end;) {
      const uint64_t page = word / page_words, stop = std::min(end, (page + 1) * page_words);
      const auto found = use == may_write ? pages.try_emplace(page).first : pages.find(page);
      for (; word < stop && found != pages.end(); word++) {
         last_write &write = found->second[word % page_words];
         // A write of part of a word may be of other bytes than the last was.
         if (write.packet != 0 && (use != may_write || (address | bytes) % 4 == 0))
            check(write, 4 * word, use, who);
         if (use == may_write)
            write = {packet, writer_for(who)};
      }
      word = stop;
   }
}

hazard_checker::progress hazard_checker::once_done(std::initializer_list<writer> writers) const
{
   progress reached = done;
   for (const writer which : writers)
      reached[size_t(which)] = packet;
   return reached;
}

void hazard_checker::wait_for(const progress &reached)
{
   for (size_t i = 0; i < done.size(); i++)
      done[i] = std::max(done[i], reached[i]);
}

void hazard_checker::refresh(client who)
{
   seen[size_t(who)] = done;
}

} // namespace tepui::sim::navi
