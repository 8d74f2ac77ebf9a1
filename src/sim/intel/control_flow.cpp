// Each channel has an instruction pointer of its own, and is active while that is the thread's.
// A branch parks some channels at a later instruction. The thread goes on with the others, or
// if there are none, skips to JIP: the next place where some might be parked.

#include "sim/intel/thread.h"

namespace tepui::sim::xe {

void thread::park(uint32_t channels, uint32_t until)
{
   for_each_channel(channels, [&](unsigned channel) { resumes[channel] = until; });
   active &= ~channels;
}

uint32_t thread::parked_at(uint32_t offset) const
{
   uint32_t found = 0;
   for_each_channel(dispatched & ~active, [&](unsigned channel) {
      found |= uint32_t(resumes[channel] == offset) << channel;
   });
   return found;
}

void thread::jump(int32_t distance)
{
   next = position + distance;
   for_each_channel(dispatched & ~active, [&](unsigned channel) {
      if (resumes[channel] > position && resumes[channel] < next)
         fail("the jump passes offset {:#x}, where channel {} waits", resumes[channel], channel);
   });
}

void thread::branch(const instruction &in)
{
   if (in.op == operation::jmpi) {
      if (passing_channels(in) & 1)
         jump(in.jip);
      return;
   }
   if (active & ~(low_bits(in.width) << in.first_channel))
      fail("the branch is narrower than the active channels, {:#x}", active);
   const uint32_t passing = active & passing_channels(in) << in.first_channel;
   const uint32_t far_target = position + in.uip;
   const auto repeat = [&](int32_t distance) {
      if (passing != 0) {
         park(active & ~passing, next);
         jump(distance);
      }
   };
   switch (in.op) {
   case operation::if_: park(active & ~passing, position + in.jip); break;
   case operation::else_: park(active, far_target); break;
   case operation::while_: return repeat(in.jip);
   // Like that of `cont`, its UIP is the loop's `while`.
   case operation::break_: park(passing, far_target + instruction_bytes); break;
   case operation::continue_:
   case operation::halt: park(passing, far_target); break;
   case operation::goto_:
      if (in.has_branch_control != (in.uip <= 0))
         fail("a goto must have branch control exactly if it goes back");
      if (in.uip <= 0) {
         repeat(in.uip);
         if (passing != 0)
            return;
      } else {
         park(passing, far_target);
      }
      break;
   default: break;
   }
   if (active == 0 && parked_at(next) == 0 && !code.is_fused) {
      if (in.jip <= 0)
         fail("no channel is active, and JIP does not lead on");
      jump(in.jip);
   }
}

} // namespace tepui::sim::xe
