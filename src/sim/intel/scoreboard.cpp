#include "sim/intel/scoreboard.h"

#include "sim/drm/fault.h"

#include <algorithm>
#include <bit>

namespace tepui::sim::xe {
namespace {

/// An ordered instruction is done once this many more have been issued.
constexpr uint64_t pipeline_depth = 10;

std::string register_name(unsigned number)
{
   if (number < intel::general_registers)
      return fmt::format("r{}", number);
   return number == scoreboard::address_register ? "a0" : "cr0";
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
      completed = std::max(completed, current - std::min<uint64_t>(current, in.wait.distance));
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
   for (use &pending : uses) {
      pending.reading_tokens &= ~tokens;
      pending.writing_tokens &= ~finished;
   }
   busy_tokens &= ~finished;
}

void scoreboard::require_ordered(uint64_t earlier, unsigned number, const char *what) const
{
   if (earlier > completed && earlier != current)
      fail("{} is {} with no wait for the instruction at distance {}", register_name(number), what,
           current - earlier);
}

void scoreboard::read(unsigned number, bool is_late)
{
   use &pending = uses[number];
   if (const unsigned tokens = pending.writing_tokens & ~own_token)
      fail("{} is read with no wait for ${}.dst", register_name(number), std::countr_zero(tokens));
   require_ordered(pending.written_by, number, "read");
   if (!is_unordered)
      pending.read_by = current;
   else if (is_late)
      pending.reading_tokens |= own_token;
}

void scoreboard::write(unsigned number)
{
   use &pending = uses[number];
   if (const unsigned tokens = (pending.writing_tokens | pending.reading_tokens) & ~own_token)
      fail("{} is written with no wait for ${}.{}", register_name(number), std::countr_zero(tokens),
           pending.writing_tokens & tokens ? "dst" : "src");
   if (!is_unordered) {
      pending.written_by = current;
      return;
   }
   require_ordered(std::max(pending.written_by, pending.read_by), number, "written out of order");
   pending.writing_tokens |= own_token;
}

void scoreboard::end()
{
   current += is_counted;
}

} // namespace tepui::sim::xe
