#include "sim/raw_device.h"

#include <amdgpu_drm.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <xf86drm.h>

#include <algorithm>
#include <cstring>
#include <dlfcn.h>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <unistd.h>

namespace tepui::test {
namespace {

using namespace amd;
using namespace amd::pm4;

constexpr uint32_t result_bytes = 4096;

void require(int status, const char *step)
{
   if (status != 0)
      throw std::runtime_error(fmt::format("{} failed with {}", step, status));
}

std::vector<uint32_t> assemble(const raw_shader &shader)
{
   const std::string stem = fmt::format("{}raw-shader-{}", testing::TempDir(), getpid());
   std::ofstream(stem + ".s") << shader.assembly << "\ns_endpgm\n";
   require(
      std::system(fmt::format("llvm-mc-19 -triple=amdgcn -mcpu=gfx1030 -mattr=+wavefrontsize{1} "
                              "-filetype=obj '{0}.s' -o '{0}.o' && "
                              "llvm-objcopy-19 -O binary -j .text '{0}.o'",
                              stem, shader.wave_size)
                     .c_str()),
      "assembling");
   std::vector<uint32_t> words(std::filesystem::file_size(stem + ".o") / 4);
   std::ifstream(stem + ".o", std::ios::binary)
      .read(reinterpret_cast<char *>(words.data()), 4 * words.size());
   std::filesystem::remove(stem + ".s");
   std::filesystem::remove(stem + ".o");
   return words;
}

} // namespace

raw_device::raw_device()
{
   if (!dlopen("libtepui-amd-sim.so", RTLD_LAZY | RTLD_NOLOAD))
      throw std::runtime_error("run this under tepui-run --device=amd-sim");
   drmDevicePtr listed = nullptr;
   require(drmGetDevices2(0, &listed, 1) - 1, "listing the device");
   const int file = open(listed->nodes[DRM_NODE_RENDER], O_RDWR | O_CLOEXEC);
   drmFreeDevices(&listed, 1);
   uint32_t major, minor;
   require(amdgpu_device_initialize(file, &major, &minor, &device), "opening the device");
   close(file);
   require(amdgpu_cs_ctx_create(device, &context), "creating a context");
   results = allocate(result_bytes, AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE);
   invalidate(all_caches);
}

raw_device::~raw_device()
{
   amdgpu_cs_ctx_free(context);
   for (const auto &[buffer, range] : buffers) {
      amdgpu_bo_free(buffer);
      amdgpu_va_range_free(range);
   }
   amdgpu_device_deinitialize(device);
}

mapped_buffer raw_device::allocate(uint32_t bytes, uint32_t permissions)
{
   constexpr uint32_t page = 4096;
   amdgpu_bo_alloc_request request{(bytes + page - 1) / page * page, page, AMDGPU_GEM_DOMAIN_GTT};
   auto &[buffer, range] = buffers.emplace_back();
   mapped_buffer made;
   require(amdgpu_bo_alloc(device, &request, &buffer), "allocating");
   // The page after it stays unmapped.
   require(amdgpu_va_range_alloc(device, amdgpu_gpu_va_range_general, request.alloc_size + page,
                                 page, 0, &made.address, &range, 0),
           "finding addresses");
   require(amdgpu_bo_va_op_raw(device, buffer, 0, request.alloc_size, made.address, permissions,
                               AMDGPU_VA_OP_MAP),
           "mapping for the device");
   require(amdgpu_bo_cpu_map(buffer, reinterpret_cast<void **>(&made.words)),
           "mapping for the host");
   return made;
}

void raw_device::add(opcode opcode, const std::vector<uint32_t> &body)
{
   commands.push_back(header::type(header::packet_type) | header::count(body.size() - 1) |
                      header::opcode(opcode));
   commands.insert(commands.end(), body.begin(), body.end());
}

void raw_device::set_shader_registers(uint32_t first, std::vector<uint32_t> values)
{
   values.insert(values.begin(), (first - shader_space.first) / 4);
   add(SET_SH_REG, values);
}

void raw_device::invalidate(uint32_t caches)
{
   add(ACQUIRE_MEM, {0, ~0U, 0xffffff, 0, 0, 0, caches});
}

void raw_device::dispatch(const raw_shader &shader)
{
   const std::vector<uint32_t> words = assemble(shader);
   const mapped_buffer code =
      allocate(4 * words.size() + 256, AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_EXECUTABLE);
   std::ranges::copy(words, code.words);

   const uint32_t low = uint32_t(results.address), high = uint32_t(results.address >> 32);
   std::vector<uint32_t> user_data{low, high, 0, 0, low, high, result_bytes, 0};
   constexpr uint32_t float32_format = 22;
   buffer_descriptor::format.set(&user_data[4], float32_format);
   buffer_descriptor::resource_level.set(&user_data[4], 1);
   buffer_descriptor::oob_select.set(&user_data[4], buffer_descriptor::raw);
   set_shader_registers(COMPUTE_USER_DATA_0, user_data);
   set_shader_registers(COMPUTE_PGM_LO,
                        {uint32_t(code.address >> 8), uint32_t(code.address >> 40)});
   set_shader_registers(
      COMPUTE_PGM_RSRC1,
      {pgm_rsrc1::vgprs(shader.vector_registers * shader.wave_size / 256 - 1) |
          pgm_rsrc1::float_mode(pgm_rsrc1::keep_16_and_64_bit_denormals) | pgm_rsrc1::dx10_clamp(1),
       pgm_rsrc2::user_sgpr(user_data.size()) | pgm_rsrc2::lds_size(shader.shared_bytes / 512)});
   set_shader_registers(COMPUTE_PGM_RSRC3, {0});
   set_shader_registers(COMPUTE_NUM_THREAD_X, {shader.invocations, 1, 1});
   add(DISPATCH_DIRECT,
       {1, 1, 1,
        dispatch_initiator::compute_shader_en(1) | dispatch_initiator::force_start_at_000(1) |
           dispatch_initiator::cs_w32_en(shader.wave_size == 32)});
}

int raw_device::run_commands()
{
   const mapped_buffer copy = allocate(4 * commands.size(), AMDGPU_VM_PAGE_READABLE);
   std::ranges::copy(commands, copy.words);
   amdgpu_cs_ib_info buffer{.ib_mc_address = copy.address, .size = uint32_t(commands.size())};
   amdgpu_cs_request request{.ip_type = AMDGPU_HW_IP_GFX, .number_of_ibs = 1, .ibs = &buffer};
   if (const int refused = amdgpu_cs_submit(context, 0, &request, 1))
      return refused;
   amdgpu_cs_fence fence{.context = context, .ip_type = AMDGPU_HW_IP_GFX, .fence = request.seq_no};
   uint32_t is_done = 0;
   return amdgpu_cs_query_fence_status(&fence, AMDGPU_TIMEOUT_INFINITE, 0, &is_done);
}

std::string raw_device::submit()
{
   testing::internal::CaptureStderr();
   const int status = run_commands();
   const std::string message = testing::internal::GetCapturedStderr();
   require(status, "submitting");
   uint64_t state = 0;
   require(amdgpu_cs_query_reset_state2(context, &state), "asking for the context's state");
   EXPECT_EQ((state & AMDGPU_CTX_QUERY2_FLAGS_GUILTY) != 0, !message.empty()) << message;
   return message;
}

bool raw_device::accepts_work()
{
   commands = {header::padding};
   return run_commands() == 0;
}

} // namespace tepui::test
