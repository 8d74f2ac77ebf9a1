#pragma once

#include "gallium/drivers/intel/command_stream.h"
#include "gallium/drivers/intel/program.h"

namespace tepui::gallium::xe {

struct compute_bindings {
   const intel_program *program = nullptr;
   std::array<device_address, max_bound_sets> sets{};
   std::array<buffer_range, max_dynamic_buffers> dynamic_buffers{};
   std::array<std::byte, max_push_constant_bytes> push_constants{};
};

/// A command stream with its memory, and what is known of the GPU's state at its end. It is what
/// the application's commands and the driver's own have in common.
class recorder {
public:
   explicit recorder(gpu &owner);

   void reset();
   /// Adds the commands of another, which must outlive them.
   void append(const recorder &other);
   /// Before each submission. Sets may change after they are bound, so only then are their
   /// descriptors copied to the binding and sampler tables.
   void fill_tables() const;

   void dispatch(const compute_bindings &bound, std::array<uint32_t, 3> first,
                 std::array<uint32_t, 3> count);
   void dispatch_indirect(const compute_bindings &bound, device_address address);
   /// Runs one of the driver's compute shaders.
   void run_internal(const std::string &glsl, std::span<const std::byte> constants,
                     std::array<uint32_t, 3> count);

   gpu &owner;
   command_stream stream;
   upload_arena uploads;

private:
   using front_end_words = std::array<uint32_t, intel::front_end::words>;

   struct table_entry {
      const std::byte *handle;
      std::byte *place;
      /// Of the surface heap, from the table's surface state base. 0 for a sampler.
      uint32_t heap_offset;
   };

   class dispatch_state;

   void load(const compute_bindings &bound, std::array<uint32_t, 3> count,
             device_address indirect_count);
   void set_front_end(const intel_program &program, uint32_t constant_registers);
   void walk(const intel::shader_metadata &shader, std::array<uint32_t, 3> first,
             std::array<uint32_t, 3> count, bool is_indirect = false);

   upload_arena states;
   std::vector<table_entry> entries;
   /// These are 0 where they are not known.
   device_address surface_base = 0;
   front_end_words front_end{};
};

} // namespace tepui::gallium::xe
