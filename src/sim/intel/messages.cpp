#include "sim/intel/messages.h"

namespace tepui::sim::xe {
namespace {

void signal_barrier(const request &asked)
{
   thread &sender = asked.sender;
   if (asked[gateway::type] != gateway::barrier)
      fail("gateway message {} is not simulated", asked[gateway::type]);
   if (!sender.code.has_barrier)
      fail("the interface descriptor does not enable the barrier");
   if (asked.sent.payload[2] != (sender.header[2] & gateway::barrier_id_mask))
      fail("{:#x} is not the workgroup's barrier", asked.sent.payload[2]);
   if (sender.has_arrived || sender.notifications)
      fail("the thread signals a barrier before it has waited for the last");
   sender.has_arrived = true;
}

} // namespace

void request::expect(unsigned body, unsigned returned) const
{
   const auto registers = [](size_t words) {
      return (words + register_words - 1) / register_words;
   };
   if (registers(body) != registers(body_words()) ||
       registers(returned) != registers(response.size()))
      fail("the message has {} registers after its header and returns {}, but its type needs {} "
           "and {}",
           registers(body_words()), registers(response.size()), registers(body),
           registers(returned));
}

void request::expect_lanes(unsigned lanes) const
{
   if (sent.width > lanes)
      fail("a SIMD{} instruction sends a SIMD{} message", sent.width, lanes);
}

void deliver(const request &asked)
{
   const sent_message &sent = asked.sent;
   const auto &fixed_functions = asked.sender.code.fixed_functions;
   if (message::length.of(sent.descriptor) == 0)
      fail("the message has no payload");
   const bool is_graphics = sent.target == shared_function::urb ||
                            sent.target == shared_function::render_cache ||
                            sent.target == shared_function::pixel_interpolator;
   if (is_graphics && fixed_functions)
      return fixed_functions(asked);
   if (sent.ends_thread != (sent.target == shared_function::thread_spawner) ||
       (sent.ends_thread && fixed_functions))
      fail("a compute thread ends at the thread spawner, and any other with its last output");

   switch (sent.target) {
   case shared_function::thread_spawner: return asked.expect(register_words, 0);
   case shared_function::gateway: return signal_barrier(asked);
   case shared_function::sampler: return serve_sampler(asked);
   case shared_function::constant_cache:
      if (asked[data_port::type] > uint32_t(data_cache0_message::byte_read))
         fail("the constant cache can only be read");
      return serve_data_cache0(asked);
   case shared_function::data_cache0: return serve_data_cache0(asked);
   case shared_function::data_cache1: return serve_data_cache1(asked);
   default: fail("shared function {} is not simulated here", unsigned(sent.target));
   }
}

} // namespace tepui::sim::xe
