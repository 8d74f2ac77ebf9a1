#pragma once

#include "compiler/targets/amd/packets.h"

#include <amdgpu.h>

#include <string>
#include <vector>

namespace tepui::test {

struct mapped_buffer {
   uint32_t *words;
   uint64_t address;
};

struct raw_shader {
   /// For llvm-mc. s[0:1] has the address of `results`, s[4:7] a descriptor of it, and v0 the lane.
   std::string assembly;
   uint32_t wave_size = 64;
   uint32_t invocations = 64;
   uint32_t vector_registers = 16;
   uint32_t shared_bytes = 512;
};

/// Packets and machine code for the simulated Navi 21, with no driver in between. It throws unless
/// the simulator is preloaded, so that nothing here can reach a real GPU.
class raw_device {
public:
   raw_device();
   raw_device(const raw_device &) = delete;
   ~raw_device();

   mapped_buffer allocate(uint32_t bytes, uint32_t permissions);
   void add(amd::pm4::opcode opcode, const std::vector<uint32_t> &body);
   void set_shader_registers(uint32_t first, std::vector<uint32_t> values);
   /// Takes bits of GCR_CNTL.
   void invalidate(uint32_t caches);
   void dispatch(const raw_shader &shader);
   /// Runs the commands. Returns the simulator's message if the context was lost.
   std::string submit();
   /// Whether the kernel takes another submission.
   bool accepts_work();

   std::vector<uint32_t> commands;
   mapped_buffer results;

private:
   int run_commands();

   amdgpu_device_handle device = nullptr;
   amdgpu_context_handle context = nullptr;
   std::vector<std::pair<amdgpu_bo_handle, amdgpu_va_handle>> buffers;
};

constexpr uint32_t all_caches = amd::pm4::gcr_cntl::gli_inv(1) | amd::pm4::gcr_cntl::glk_inv(1) |
                                amd::pm4::gcr_cntl::glv_inv(1) | amd::pm4::gcr_cntl::gl1_inv(1);

} // namespace tepui::test
