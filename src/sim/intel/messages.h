#pragma once

#include "compiler/targets/intel/isa/messages.h"
#include "sim/intel/thread.h"

namespace tepui::sim::xe {

/// A message, as a shared function sees it. After any header, its payload and its response are
/// vectors with one word for each of `lanes`.
struct request {
   thread &sender;
   const sent_message &sent;
   std::span<uint32_t> response;

   uint32_t operator[](descriptor_field field) const { return field.of(sent.descriptor); }
   unsigned header_words() const { return (*this)[message::has_header] * register_words; }
   /// A word of the header, which is that of the thread's dispatch if the message has none.
   uint32_t header(unsigned word) const
   {
      return header_words() ? sent.payload[word] : sender.header[word];
   }
   /// Counted from the end of the header.
   uint32_t word(unsigned index) const { return sent.payload[header_words() + index]; }
   unsigned body_words() const { return unsigned(sent.payload.size()) - header_words(); }

   /// Faults unless the body and the response have these lengths in words.
   void expect(unsigned body, unsigned returned) const;
   /// Faults if the instruction has more channels than the message.
   void expect_lanes(unsigned lanes) const;
};

void deliver(const request &asked);

// The shared functions.
void serve_data_cache0(const request &asked);
void serve_data_cache1(const request &asked);
void serve_sampler(const request &asked);

} // namespace tepui::sim::xe
