#include "sim/intel/raw_device.h"

#include "compiler/targets/intel/state/surfaces.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <xf86drm.h>

#include <algorithm>
#include <dlfcn.h>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sys/mman.h>
#include <unistd.h>

namespace tepui::test {
namespace {

using namespace intel;

constexpr const char *kernel_start = R"(
   (W) mov (8|M0) r127.0<1>:ud r0.0<8;8,1>:ud
   (W) mov (8|M0) r10.0<1>:uw 0x76543210:uv
   (W) shl (8|M0) r10.0<1>:ud r10.0<8;8,1>:uw 2:uw {@1}
   (W) sync.nop null {@1})";
constexpr const char *kernel_end = "(W) send.ts (8|M0) null r127 null 0x0 0x02000010 {EOT,@1}";

void require(int status, const char *step)
{
   if (status != 0)
      throw std::runtime_error(fmt::format("{} failed with {}", step, status));
}

std::vector<uint32_t> assemble(const raw_kernel &kernel)
{
   const std::string stem = fmt::format("{}raw-kernel-{}", testing::TempDir(), getpid());
   std::ofstream(stem + ".asm") << kernel_start << '\n'
                                << kernel.assembly << "\ndone:\n"
                                << (kernel.is_ended ? kernel_end : "") << '\n';
   require(std::system(fmt::format("iga64 -p=12p1 -a -Wnone '{0}.asm' -o '{0}.krn'", stem).c_str()),
           "assembling");
   std::vector<uint32_t> words(std::filesystem::file_size(stem + ".krn") / 4);
   std::ifstream(stem + ".krn", std::ios::binary)
      .read(reinterpret_cast<char *>(words.data()), 4 * words.size());
   std::filesystem::remove(stem + ".asm");
   std::filesystem::remove(stem + ".krn");
   return words;
}

} // namespace

raw_tiger_lake::raw_tiger_lake()
{
   if (!dlopen("libtepui-intel-sim.so", RTLD_LAZY | RTLD_NOLOAD))
      throw std::runtime_error("run this under tepui-run --device=intel-sim");
   drmDevicePtr listed = nullptr;
   require(drmGetDevices2(0, &listed, 1) - 1, "listing the device");
   file = open(listed->nodes[DRM_NODE_RENDER], O_RDWR | O_CLOEXEC);
   drmFreeDevices(&listed, 1);
   drm_i915_gem_context_create creation{};
   require(drmIoctl(file, DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &creation), "creating a context");
   context = creation.ctx_id;
   results_address = upload(std::vector<uint32_t>(result_bytes / 4), &results);
   set_up_pipeline();
}

raw_tiger_lake::~raw_tiger_lake()
{
   for (const std::span<uint32_t> mapping : mappings)
      munmap(mapping.data(), mapping.size_bytes());
   for (const drm_i915_gem_exec_object2 &object : objects)
      drmCloseBufferHandle(file, object.handle);
   drm_i915_gem_context_destroy destruction{context};
   drmIoctl(file, DRM_IOCTL_I915_GEM_CONTEXT_DESTROY, &destruction);
   close(file);
}

uint32_t raw_tiger_lake::upload(const std::vector<uint32_t> &words, uint32_t **mapped)
{
   drm_i915_gem_create creation{4 * words.size()};
   require(drmIoctl(file, DRM_IOCTL_I915_GEM_CREATE, &creation), "allocating");
   drm_i915_gem_mmap_offset mapping{.handle = creation.handle, .flags = I915_MMAP_OFFSET_WB};
   require(drmIoctl(file, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &mapping), "mapping");
   void *data =
      mmap(nullptr, creation.size, PROT_READ | PROT_WRITE, MAP_SHARED, file, off_t(mapping.offset));
   require(data == MAP_FAILED, "mmap");
   std::ranges::copy(
      words, mappings.emplace_back(static_cast<uint32_t *>(data), creation.size / 4).begin());
   if (mapped)
      *mapped = mappings.back().data();
   objects.push_back(
      {.handle = creation.handle, .offset = next_address, .flags = EXEC_OBJECT_PINNED});
   next_address += creation.size + 4096;
   return objects.back().offset;
}

void raw_tiger_lake::add(command which, std::vector<uint32_t> words)
{
   words[0] |= uint32_t(which) | (words.size() == 1 ? 0 : words.size() - 2);
   commands.insert(commands.end(), words.begin(), words.end());
}

void raw_tiger_lake::control_pipe(std::initializer_list<state_field> bits)
{
   std::vector<uint32_t> words(pipe_control::words);
   for (const state_field bit : bits)
      bit.set(words, 1);
   add(command::pipe_control, words);
}

void raw_tiger_lake::set_up_pipeline()
{
   add(command::pipeline_select,
       {pipeline_select::written(3) | pipeline_select::pipeline(pipeline_select::compute)});

   // A binding table, and after it the one surface.
   std::vector<uint32_t> surfaces(2 * size_t(surface_state::words));
   const std::span state = std::span(surfaces).subspan(surface_state::words);
   surfaces[0] = 4 * surface_state::words;
   surface_state::kind.set(state, surface_kind::buffer);
   surface_state::format.set(state, raw_format);
   surface_state::elements[0].set(state, result_bytes - 1);
   surface_state::elements[1].set(state, (result_bytes - 1) >> surface_state::elements[0].count);
   state[surface_state::address] = results_address;

   namespace fields = state_base_address;
   std::vector<uint32_t> bases(fields::words);
   for (const fields::base heap : {fields::general, fields::dynamic, fields::instruction})
      bases[heap] = fields::is_changed(1);
   bases[fields::surface] = upload(surfaces) | fields::is_changed(1);
   add(command::state_base_address, bases);

   std::vector<uint32_t> words(front_end::words);
   words[front_end::scratch_offset.word] =
      upload(std::vector<uint32_t>(256 * size_t(tiger_lake::scratch_slots)));
   add(command::media_front_end_state, words);
}

void raw_tiger_lake::dispatch(const raw_kernel &kernel)
{
   std::vector<uint32_t> descriptor(interface_descriptor::words);
   descriptor[interface_descriptor::kernel.word] = upload(assemble(kernel));
   interface_descriptor::threads.set(descriptor, kernel.threads);
   interface_descriptor::shared_size.set(descriptor, 1);
   interface_descriptor::has_barrier.set(descriptor, kernel.has_barrier);
   add(command::load_interface_descriptor,
       {0, 0, 4 * interface_descriptor::words, upload(descriptor)});

   std::vector<uint32_t> words(walker::words);
   walker::last_thread.set(words, kernel.threads - 1);
   for (const state_field end : walker::end_group)
      end.set(words, 1);
   walker::right_mask.set(words, kernel.channels);
   walker::bottom_mask.set(words, ~0U);
   add(command::walker, words);
}

int raw_tiger_lake::run_commands()
{
   add(command::batch_end, {0});
   upload(commands);
   drm_i915_gem_execbuffer2 work{.buffers_ptr = uintptr_t(objects.data()),
                                 .buffer_count = uint32_t(objects.size()),
                                 .flags = I915_EXEC_RENDER,
                                 .rsvd1 = context};
   if (drmIoctl(file, DRM_IOCTL_I915_GEM_EXECBUFFER2, &work) != 0)
      return errno;
   drm_i915_gem_wait wait{.bo_handle = objects.back().handle, .timeout_ns = -1};
   return drmIoctl(file, DRM_IOCTL_I915_GEM_WAIT, &wait);
}

std::string raw_tiger_lake::submit()
{
   testing::internal::CaptureStderr();
   const int status = run_commands();
   std::string message = testing::internal::GetCapturedStderr();
   require(status, "submitting");
   drm_i915_reset_stats statistics{context};
   require(drmIoctl(file, DRM_IOCTL_I915_GET_RESET_STATS, &statistics),
           "asking for the context's state");
   EXPECT_EQ(statistics.batch_active != 0, !message.empty()) << message;
   return message;
}

bool raw_tiger_lake::accepts_work()
{
   commands.clear();
   return run_commands() == 0;
}

} // namespace tepui::test
