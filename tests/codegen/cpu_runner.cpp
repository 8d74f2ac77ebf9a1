#include "codegen/cpu_runner.h"

#include "compiler/targets/cpu/host_compiler.h"
#include "compiler/targets/cpu/image_descriptors.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>

namespace tepui::test {
namespace {

class fenced_memory {
public:
   explicit fenced_memory(size_t bytes)
      : page(sysconf(_SC_PAGESIZE)), mapped((bytes / page + 2) * page),
        start(static_cast<std::byte *>(
           mmap(nullptr, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        data(start + mapped - page - bytes)
   {
      std::memset(start, 0xef, mapped);
      mprotect(data + bytes, page, PROT_NONE);
   }
   fenced_memory(const fenced_memory &) = delete;
   ~fenced_memory() { munmap(start, mapped); }

   const size_t page;
   const size_t mapped;
   std::byte *const start;
   std::byte *const data;
};

} // namespace

void lower_for_cpu(compilation &work, ir_shader &shader, bool optimizes)
{
   work.lower(shader, optimizes, host::compiler().lowering({}));
}

void run_on_cpu(compilation &work, const ir_shader &shader, const interpreter_resources &resources,
                const cpu_run &run)
{
   const ir_shader *const stages[] = {&shader};
   pipeline_state state{.has_robust_buffer_access = run.is_robust};
   complete_pipeline_state(state, stages);
   const host::stage_code code = work.run(
      [&] { return host::compiler().generate(shader, {&state, stages, run.optimizes}, work.log); });
   const std::unique_ptr<host::loaded_code> loaded = host::compiler().load(code.object);

   const descriptor_layout layout(*state.descriptors, host::descriptor_bytes);
   std::vector<host::buffer_descriptor> sets[host::max_bound_sets];
   host::shader_resources bound{};
   std::ranges::copy(resources.push_constants, bound.push_constants);
   for (uint32_t set = 0; set < host::max_bound_sets; set++) {
      sets[set].resize(layout.set_bytes(set) / sizeof(host::buffer_descriptor));
      bound.sets[set] = reinterpret_cast<uintptr_t>(sets[set].data());
   }
   std::deque<fenced_memory> copies;
   for (const interpreter_buffer &buffer : resources.buffers) {
      std::byte *data = copies.emplace_back(buffer.bytes.size()).data;
      std::ranges::copy(buffer.bytes, data);
      if (buffer.address)
         std::memcpy(bound.push_constants, &data, sizeof data);
      if (const placed_binding *binding = layout.find(buffer.set, buffer.binding))
         sets[buffer.set].at(binding->offset / binding->stride + buffer.array_element) = {
            reinterpret_cast<uintptr_t>(data), uint32_t(buffer.bytes.size())};
   }

   const fenced_memory scratch(code.scratch_bytes);
   const auto [across, down, deep] = run.workgroups;
   for (uint32_t row = 0; row < down * deep; row++) {
      const host::compute_arguments arguments{
         {across, down, deep}, {0, row % down, row / down}, across};
      loaded->entry<host::compute_entry>()(&bound, scratch.data, &arguments);
   }
   for (size_t i = 0; i < copies.size(); i++)
      std::copy_n(copies[i].data, resources.buffers[i].bytes.size(),
                  resources.buffers[i].bytes.data());
}

} // namespace tepui::test
