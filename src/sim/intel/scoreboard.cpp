#include "sim/intel/scoreboard.h"

#include "sim/drm/fault.h"

#include <algorithm>
#include <bit>

namespace tepui::sim::xe {
namespace {

/// An ordered instruction is done once this many more have been issued.
constexpr uint32_t pipeline_depth = 10;

std::string register_name(unsigned byte)
{
   if (byte < scoreboard::address_start)
      return fmt::format("r{}", byte / intel::register_bytes);
   return byte < scoreboard::control_start ? "a0" : "cr0";
}

} // namespace

void scoreboard::begin(const intel::instruction &in, bool waits)
{
   using intel::token_use;
   is_unordered = in.is_unordered();
   is_counted = !is_unordered && in.op != intel::operation::sync;
   own_token = in.wait.use == token_use::set ? 1 << in.wait.token : 0;

   completed = std::max(completed, current - std::min(current, pipeline_depth + 1));
   if (waits && in.wait.distance)
      completed = std::max(completed, current - std::min<uint32_t>(current, in.wait.distance));
   // Setting a token waits until it is free.
   if (own_token || (waits && in.wait.use != token_use::none))
      wait_for_tokens(1 << in.wait.token, in.wait.use != token_use::wait_source);
   busy_tokens |= own_token;
}

void scoreboard::wait_for_tokens(uint32_t tokens, bool for_destinations)
{
   if (!(tokens & busy_tokens))
      return;
   const uint32_t finished = for_destinations ? tokens : 0;
   for (unordered_use &pending : registers) {
      pending.reading_tokens &= ~tokens;
      pending.writing_tokens &= ~finished;
   }
   busy_tokens &= ~finished;
}

void scoreboard::require_ordered(uint32_t earlier, unsigned byte, const char *what) const
{
   if (earlier > completed && earlier != current)
      fail("{} is {} with no wait for the instruction at distance {}", register_name(byte), what,
           current - earlier);
}

void scoreboard::read(unsigned first, unsigned bytes, bool is_late)
{
   unordered_use &pending = registers[first / intel::register_bytes];
   if (const unsigned tokens = pending.writing_tokens & ~own_token)
      fail("{} is read with no wait for ${}.dst", register_name(first), std::countr_zero(tokens));
   if (is_late)
      pending.reading_tokens |= own_token;
   for (unsigned byte = first; byte < first + bytes; byte += piece_bytes) {
      ordered_use &piece = pieces[byte / piece_bytes];
      require_ordered(piece.written_by, byte, "read");
      if (!is_unordered)
         piece.read_by = current;
   }
}

void scoreboard::write(unsigned first, unsigned bytes)
{
   unordered_use &pending = registers[first / intel::register_bytes];
   if (const unsigned tokens = (pending.writing_tokens | pending.reading_tokens) & ~own_token)
      fail("{} is written with no wait for ${}.{}", register_name(first), std::countr_zero(tokens),
           pending.writing_tokens & tokens ? "dst" : "src");
   pending.writing_tokens |= own_token;
   for (unsigned byte = first; byte < first + bytes; byte += piece_bytes) {
      ordered_use &piece = pieces[byte / piece_bytes];
      if (is_unordered)
         require_ordered(std::max(piece.written_by, piece.read_by), byte, "written out of order");
      else
         piece.written_by = current;
   }
}

void scoreboard::end()
{
   current += is_counted;
}

} // namespace tepui::sim::xe
