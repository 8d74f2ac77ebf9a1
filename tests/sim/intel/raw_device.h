#pragma once

#include "compiler/targets/intel/state/commands.h"

#include <i915_drm.h>

#include <string>
#include <vector>

namespace tepui::test {

struct raw_kernel {
   /// For iga64. Each of eight channels has its word's offset in r10, and surface 0 is `results`.
   std::string assembly;
   uint32_t threads = 1;
   uint32_t channels = 0xff;
   bool has_barrier = false;
   /// Without this, the assembly must end the thread itself.
   bool is_ended = true;
};

/// Commands and machine code for the simulated Tiger Lake, with no driver in between. It throws
/// unless the simulator is preloaded, so that nothing here can reach a real GPU.
class raw_tiger_lake {
public:
   static constexpr uint32_t result_bytes = 256;

   raw_tiger_lake();
   raw_tiger_lake(const raw_tiger_lake &) = delete;
   ~raw_tiger_lake();

   /// Takes all of a command's words. Its name and length are added to the first.
   void add(intel::command which, std::vector<uint32_t> words);
   void control_pipe(std::initializer_list<intel::state_field> bits);
   /// A workgroup with a kilobyte of shared memory, and one of scratch for each thread.
   void dispatch(const raw_kernel &kernel);
   /// Runs the commands. Returns the simulator's message if the context was lost.
   std::string submit();
   /// Whether the kernel takes another submission.
   bool accepts_work();

   /// Those that a submission lists. The first holds the results.
   std::vector<drm_i915_gem_exec_object2> objects;
   std::vector<uint32_t> commands;
   uint32_t *results;
   uint32_t results_address;

private:
   /// Returns the address. It is below 4 GiB, and the page after the buffer stays unmapped.
   uint32_t upload(const std::vector<uint32_t> &words, uint32_t **mapped = nullptr);
   void set_up_pipeline();
   int run_commands();

   int file;
   uint32_t context;
   uint32_t next_address = 0x100000;
   std::vector<std::span<uint32_t>> mappings;
};

} // namespace tepui::test
