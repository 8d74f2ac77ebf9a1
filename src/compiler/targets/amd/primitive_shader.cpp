#include "compiler/targets/amd/primitive_shader.h"

namespace tepui::amd {
namespace {

constexpr unsigned wave_info_register = 3;
constexpr unsigned ring_offset_register = 5;

namespace wave_info {
constexpr bit_field vertices{0, 8}, primitives{8, 8}, wave_in_group{24, 4};
}

constexpr bit_field ring_offset{0, 15};
constexpr uint32_t ring_offset_unit = 512;
constexpr uint32_t parameter_bytes = 16;

} // namespace

llvm_block primitive_shader::enter_lanes_below(bit_field count)
{
   llvm_value lane = target.subgroup_input(builtin_variable::subgroup_invocation_id, 0);
   llvm_value limit = target.field(build.parameter(wave_info_register), count);
   llvm_block inside = build.create_block();
   llvm_block after = build.create_block();
   build.branch(build.compare(comparison::less, lane, limit), inside, after);
   build.enter(inside);
   return after;
}

void primitive_shader::begin_vertex()
{
   // The hardware leaves EXEC unset in a stage that merges two.
   build.call("llvm.amdgcn.init.exec", build.void_type, {build.constant(build.i64, ~uint64_t(0))});
   after_vertex = enter_lanes_below(wave_info::vertices);
}

void primitive_shader::store_in_ring(uint32_t slot, const components &value)
{
   // The driver's descriptor has no stride, since that depends on the shader.
   const descriptor_field stride = buffer_descriptor::stride;
   llvm_value ring = target.load_constant(build.vector_type(build.i32, 4),
                                          target.user_register(user_data_kind::attribute_ring),
                                          build.word(0), buffer_descriptor_bytes);
   ring = build.with_element(ring, build.word(stride.word),
                             build.bit_or(build.element(ring, stride.word),
                                          build.word(stride.bits(all_slots * parameter_bytes))));

   llvm_value wave = target.field(build.parameter(wave_info_register), wave_info::wave_in_group);
   llvm_value index = build.add(build.multiply(wave, build.word(target.wave_size)),
                                target.subgroup_input(builtin_variable::subgroup_invocation_id, 0));
   llvm_value start =
      build.multiply(target.field(build.parameter(ring_offset_register), ring_offset),
                     build.word(ring_offset_unit));
   components words;
   for (llvm_value component : value)
      words.push_back(component ? build.bitcast(component, build.f32) : build.undefined(build.f32));
   const uint32_t policy = target.is_at_least(architecture::rdna4)
                              ? cache_policy::rdna4_swizzled | cache_policy::rdna4_device_scope
                              : cache_policy::swizzled;
   build.call("llvm.amdgcn.struct.buffer.store", build.void_type,
              {build.gather(words), ring, index, build.word(slot * parameter_bytes), start,
               build.word(policy)});
}

void primitive_shader::finish_stores()
{
   // RDNA3 can start fragment waves as soon as the exports are done.
   if (!target.is_at_least(architecture::rdna4))
      build.fence(fence_order::release, "agent");
}

void primitive_shader::store_parameters(std::span<const components> values, bool has_primitive_id)
{
   vertex_slots = std::max(uint32_t(values.size()), 1U);
   all_slots = vertex_slots + has_primitive_id;
   for (uint32_t slot = 0; slot < values.size(); slot++)
      store_in_ring(slot, values[slot]);
   if (!values.empty())
      finish_stores();
}

void primitive_shader::export_primitive(llvm_value packed_vertices, llvm_value id)
{
   build.branch(after_vertex);
   build.enter(after_vertex);
   llvm_block after = enter_lanes_below(wave_info::primitives);
   if (id) {
      store_in_ring(vertex_slots, {id, nullptr, nullptr, nullptr});
      finish_stores();
   }
   target.export_values(export_target::primitive, {packed_vertices}, true);
   build.branch(after);
   build.enter(after);
}

} // namespace tepui::amd
