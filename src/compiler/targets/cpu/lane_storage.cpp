#include "compiler/targets/cpu/lane_storage.h"

namespace tepui::host {
namespace {

constexpr uint32_t most_selected_scalars = 8;

base_type stored_type(base_type type)
{
   return type == boolean ? uint32 : type;
}

} // namespace

lane_storage::lane_storage(host_stage &stage)
   : variable_storage(stage.shader, stage, most_selected_scalars), stage(stage), code(stage.code)
{
}

llvm_value lane_storage::allocate(uint32_t bytes)
{
   return code.build.word(stage.reserve_private(uint64_t(bytes) * code.width));
}

lane_storage::cell lane_storage::locate(const variable_place &place)
{
   const home &where = home_of(*place.variable);
   const bool is_table = place.variable->mode == variable_mode::constant;
   const uint32_t scalar_stride = where.scalar_bytes * (is_table ? 1 : code.width);
   lanes offset = code.constant(uint32, 0);
   for (const auto &[index, stride, count] : place.steps)
      offset = offset + min(code.wrap(index, uint32), count - 1) * (stride * scalar_stride);
   const uint64_t first = uint64_t(place.first) * scalar_stride;
   if (is_table)
      return {code.wrap(code.build.to_address(where.memory), uint64) + first, offset,
              scalar_stride};

   if (!offset.is_uniform())
      offset = offset + code.lane_index() * byte_size(place.type->base);
   return {stage.private_memory + (*code.build.constant_bits(where.memory) + first), offset,
           scalar_stride};
}

components lane_storage::read_memory(const variable_place &place, const ir_swizzle &swizzle)
{
   const auto [first, offset, scalar_stride] = locate(place);
   const base_type type = stored_type(place.type->base);
   components result;
   for (const unsigned component : std::span(swizzle.components, swizzle.count)) {
      const lanes address = first + component * scalar_stride;
      lanes value;
      if (place.variable->mode == variable_mode::constant)
         value = code.load_constant(type, address, offset);
      else if (offset.is_uniform())
         value = code.load_vector(type, address, offset);
      else
         value = code.load(type, address, offset);
      result.push_back(value.to(place.type->base).value);
   }
   return result;
}

void lane_storage::write_memory(const variable_place &place, const ir_swizzle &swizzle,
                                const components &value)
{
   const auto [first, offset, scalar_stride] = locate(place);
   const base_type type = place.type->base;
   for (unsigned i = 0; i < swizzle.count; i++) {
      const lanes address = first + swizzle.components[i] * scalar_stride;
      const lanes stored = code.wrap(value[i], type).to(stored_type(type));
      if (offset.is_uniform())
         code.store_vector(stored, address, offset, stage.active_lanes());
      else
         code.store(stored, address, offset, stage.active_lanes());
   }
}

} // namespace tepui::host
