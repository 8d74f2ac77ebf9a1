#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/link/steps.h"

namespace tepui::glsl {
namespace {

struct stage_usage {
   uint64_t uniform_components = 0;
   uint64_t samplers = 0;
   uint64_t images = 0;
   uint64_t counters = 0;
   uint64_t uniform_blocks = 0;
   uint64_t storage_blocks = 0;
   uint64_t shared_bytes = 0;

   void add_uniform(const ir_type *type, uint64_t count)
   {
      count *= type->flattened_length();
      type = type->without_arrays();
      if (type->base == base_type::sampled_texture)
         samplers += count;
      else if (type->base == base_type::image)
         images += count;
      else if (type->base == base_type::atomic_counter)
         counters += count;
      else if (type->rows > 0)
         uniform_components += count * type->components * (byte_size(type->base) / 4);
      for (const ir_member &member : type->members)
         add_uniform(member.type, count);
   }
};

void check_block_size(const ir_variable &variable, uint32_t limit, diagnostics &log)
{
   const uint32_t size = block_of(variable)->layout->size;
   if (size > limit) {
      log.error(variable.declared_at, "the block '{}' has {} bytes, and the limit is {}",
                linking_name(variable), size, limit);
   }
}

} // namespace

void check_opengl_limits(ir_shader &shader, diagnostics &log)
{
   using namespace resource_limits;
   stage_usage used;
   for (const ir_variable *variable : shader.variables) {
      if (!variable->is_statically_used)
         continue;
      if (variable->mode == variable_mode::uniform) {
         used.add_uniform(variable->type, 1);
      } else if (variable->mode == variable_mode::uniform_buffer) {
         used.uniform_blocks += variable->type->flattened_length();
         check_block_size(*variable, max_uniform_block_size, log);
      } else if (variable->mode == variable_mode::storage_buffer) {
         used.storage_blocks += variable->type->flattened_length();
         check_block_size(*variable, max_storage_block_size, log);
      } else if (variable->mode == variable_mode::shared) {
         used.shared_bytes +=
            shader.types.layout(variable->type, block_packing::std430, false)->size;
      }
   }

   // Every stage has the same limits.
   const auto check = [&](uint64_t count, uint32_t limit, std::string_view what) {
      if (count > limit) {
         log.error(shader.location, "the {} shader uses {} {}, and the limit is {}",
                   stage_name(shader.stage), count, what, limit);
      }
   };
   check(used.uniform_components, max_vertex_uniform_components, "uniform components");
   check(used.samplers, max_texture_image_units, "samplers");
   check(used.images, max_fragment_image_uniforms, "images");
   check(used.counters, max_fragment_atomic_counters, "atomic counters");
   check(used.uniform_blocks, max_stage_uniform_blocks, "uniform blocks");
   check(used.storage_blocks, max_stage_storage_blocks, "storage blocks");
   check(used.shared_bytes, max_compute_shared_memory_size, "bytes of shared memory");
}

} // namespace tepui::glsl
