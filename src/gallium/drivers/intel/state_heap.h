#pragma once

#include "gallium/winsys/i915/winsys.h"

namespace tepui::gallium::xe {

/// Slots of one size that fill a zone, and are given memory as they are taken. A slot's offset is
/// from the start of the zone. The owner locks it.
class state_heap {
public:
   /// `contents` names what the slots hold, for the error when there is none left.
   state_heap(i915::render_context &context, buffer_range zone, uint32_t slot_bytes,
              const char *contents)
      : context(context), zone(zone), slot_bytes(slot_bytes), contents(contents)
   {
   }

   /// The first is at offset 0.
   uint32_t take();
   void release(uint32_t offset) { free_slots.push_back(offset); }
   /// Slot 0 stands for an offset that was never taken.
   std::byte *at(uint32_t offset) const;

private:
   i915::render_context &context;
   const buffer_range zone;
   const uint32_t slot_bytes;
   const char *const contents;
   std::vector<std::unique_ptr<memory>> blocks;
   std::vector<uint32_t> free_slots;
   uint32_t end = 0;
};

} // namespace tepui::gallium::xe
