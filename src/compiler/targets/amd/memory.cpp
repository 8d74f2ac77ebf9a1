#include "compiler/targets/amd/memory_order.h"
#include "compiler/targets/amd/waterfall.h"

namespace tepui::amd {
namespace {

/// How a value is cut up for buffer instructions: whole words where it is made of those, or else
/// its own 8- or 16-bit components.
struct buffer_units {
   buffer_units(llvm_builder &build, unsigned bits, unsigned components, unsigned alignment)
   {
      const bool has_words = bits >= 32 || (alignment >= 4 && bits * components % 32 == 0);
      bytes = has_words ? 4 : bits / 8;
      count = bits * components / (8 * bytes);
      per_instruction = has_words ? 4 : 1;
      type = build.integer_type(8 * bytes);
   }

   unsigned bytes;
   unsigned count;
   unsigned per_instruction;
   llvm_type type;
};

/// The same bits as scalars of another type. Each of the wider is made alone, so that what is not
/// used stays dead.
std::vector<llvm_value> regroup(llvm_builder &build, value_list values, llvm_type type)
{
   const unsigned from = build.bits_of(values[0]);
   const unsigned to = build.bits_of(type);
   const unsigned inputs = to > from ? to / from : 1;
   const unsigned outputs = from > to ? from / to : 1;
   std::vector<llvm_value> result;
   for (unsigned i = 0; i < values.size(); i += inputs) {
      llvm_value group =
         build.bitcast(build.gather(values.subspan(i, inputs)), build.vector_type(type, outputs));
      for (unsigned part = 0; part < outputs; part++)
         result.push_back(build.element(group, part));
   }
   return result;
}

llvm_value offset_by(llvm_builder &build, llvm_value offset, unsigned bytes)
{
   return build.add(offset, build.word(bytes));
}

bool is_coherent(const memory_place &place)
{
   return place.space != memory_space::shared &&
          place.access.flags & (access_coherent | access_volatile);
}

/// Whether nothing writes the place while the shader runs, so that a load may move or be scalar.
bool is_invariant(const stage_target &target, const memory_place &place)
{
   if (place.space == memory_space::block && place.block.variable->is_read_only())
      return true;
   constexpr uint8_t alone_and_unwritten = access_readonly | access_restrict;
   return place.space != memory_space::shared && !is_coherent(place) &&
          !target.usage.has(opcode::atomic_load) &&
          (!target.usage.writes_memory ||
           (place.access.flags & alone_and_unwritten) == alone_and_unwritten);
}

llvm_value pointer_to(llvm_builder &build, const memory_place &place)
{
   if (place.space == memory_space::shared)
      return build.to_pointer(place.offset, address_space::shared);
   return build.offset_pointer(build.to_pointer(place.address, address_space::global),
                               place.offset);
}

/// LLVM bypasses the caches only for atomics, which are scalars.
pointer_access coherent_access(const memory_place &place, unsigned bytes)
{
   return {.alignment = bytes,
           .is_volatile = (place.access.flags & access_volatile) != 0,
           .atomic_scope = "agent"};
}

components load_through_pointer(stage_target &target, const memory_place &place,
                                const ir_type *type)
{
   llvm_builder &build = target.build;
   llvm_type scalar = build.type_of(type->base);
   llvm_value pointer = pointer_to(build, place);
   if (!is_coherent(place)) {
      const pointer_access access{.alignment = place.access.alignment,
                                  .is_invariant = is_invariant(target, place),
                                  .is_volatile = (place.access.flags & access_volatile) != 0};
      llvm_value vector = build.load(build.vector_type(scalar, type->rows), pointer, access);
      return split_vector(build, vector, type->rows);
   }
   const unsigned bytes = byte_size(type->base);
   components result;
   for (unsigned i = 0; i < type->rows; i++)
      result.push_back(build.load(scalar, build.offset_pointer(pointer, build.word(i * bytes)),
                                  coherent_access(place, bytes)));
   return result;
}

void store_through_pointer(llvm_builder &build, const memory_place &place, const components &value)
{
   llvm_value pointer = pointer_to(build, place);
   if (!is_coherent(place)) {
      build.store(build.gather(value), pointer,
                  {.alignment = place.access.alignment,
                   .is_volatile = (place.access.flags & access_volatile) != 0});
      return;
   }
   const unsigned bytes = build.bits_of(value[0]) / 8;
   for (unsigned i = 0; i < value.size(); i++)
      build.store(value[i], build.offset_pointer(pointer, build.word(i * bytes)),
                  coherent_access(place, bytes));
}

/// LLVM keeps helper invocations from writing to buffers and images, but not through pointers.
/// `write` gives a value or null, which is passed on.
template <typename Write>
llvm_value unless_helper(stage_target &target, Write &&write)
{
   if (target.metadata.stage != hardware_stage::fragment)
      return write();
   llvm_builder &build = target.build;
   llvm_block before = build.current_block();
   llvm_block writing = build.create_block();
   llvm_block after = build.create_block();
   build.branch(build.call("llvm.amdgcn.live.mask", build.i1, {}), writing, after);
   build.enter(writing);
   llvm_value value = write();
   build.branch(after);
   build.enter(after);
   if (!value)
      return nullptr;
   llvm_value merged = build.phi(build.type_of(value));
   build.add_incoming(merged, value, writing);
   build.add_incoming(merged, build.constant(build.type_of(value), 0), before);
   return merged;
}

/// From push constants or an inline uniform block, which have an address but no descriptor.
components load_constants(stage_target &target, llvm_value address, const memory_place &place,
                          const ir_type *type)
{
   llvm_builder &build = target.build;
   llvm_type vector = build.vector_type(build.type_of(type->base), type->rows);
   return split_vector(build,
                       target.load_constant(vector, address, place.offset, place.access.alignment),
                       type->rows);
}

components load_push_constants(stage_target &target, const memory_place &place, const ir_type *type)
{
   llvm_builder &build = target.build;
   if (llvm_value address = target.user_register(user_data_kind::push_constants))
      return load_constants(target, address, place, type);

   const auto word_at = [&](uint32_t offset) {
      return target.user_register(user_data_kind::push_constant_word, offset / 4);
   };
   const unsigned bytes = byte_size(type->base);
   components result;
   for (unsigned i = 0; i < type->rows; i++) {
      const uint32_t offset = uint32_t(*build.constant_bits(place.offset)) + i * bytes;
      llvm_value bits =
         bytes == 8 ? build.gather({word_at(offset), word_at(offset + 4)})
                    : build.convert(build.shift_right(word_at(offset), build.word(offset % 4 * 8)),
                                    build.integer_type(8 * bytes));
      result.push_back(build.bitcast(bits, build.type_of(type->base)));
   }
   return result;
}

components load_from_buffer(stage_target &target, llvm_value descriptor, const memory_place &place,
                            const ir_type *type)
{
   llvm_builder &build = target.build;
   const buffer_units units(build, bit_size(type->base), type->rows, place.access.alignment);
   const bool is_constant = is_invariant(target, place);
   llvm_value zero = build.word(0);
   std::vector<llvm_value> loaded;
   while (loaded.size() < units.count) {
      llvm_value offset = offset_by(build, place.offset, unsigned(loaded.size()) * units.bytes);
      // Scalar loads go word by word; the words that turn out to be used are joined up later.
      if (is_constant && place.is_uniform && units.bytes == 4) {
         loaded.push_back(
            build.call("llvm.amdgcn.s.buffer.load", build.i32, {descriptor, offset, zero}));
         continue;
      }
      const unsigned count = std::min(units.count - unsigned(loaded.size()), units.per_instruction);
      llvm_value policy = build.word(cache_policy_of(target, place.access.flags, false));
      llvm_value vector =
         build.call("llvm.amdgcn.raw.buffer.load", build.vector_type(units.type, count),
                    {descriptor, offset, zero, policy});
      if (is_constant)
         build.make_invariant(vector);
      for (llvm_value unit : split_vector(build, vector, count))
         loaded.push_back(unit);
   }
   components result;
   for (llvm_value scalar : regroup(build, loaded, build.type_of(type->base)))
      result.push_back(scalar);
   return result;
}

llvm_value pointer_atomic(stage_target &target, const memory_place &place, const atomic_call &call)
{
   llvm_builder &build = target.build;
   const char *scope = place.space == memory_space::shared ? "workgroup" : "agent";
   const pointer_access access{.alignment = byte_size(call.base), .atomic_scope = scope};
   llvm_value pointer = pointer_to(build, place);
   if (call.op == opcode::atomic_load)
      return build.load(build.type_of(call.base), pointer, access);
   return unless_helper(target, [&] {
      if (call.op != opcode::atomic_store)
         return build.atomic(call.operation(), pointer, call.value, call.expected, scope);
      build.store(call.value, pointer, access);
      return call.value;
   });
}

llvm_value buffer_atomic(stage_target &target, memory_place place, const atomic_call &call)
{
   llvm_builder &build = target.build;
   waterfall loop(build, {&place.block});
   llvm_value descriptor = target.load_descriptor(place.block, descriptor_part::buffer);
   llvm_value zero = build.word(0);
   if (call.op != opcode::atomic_load) {
      const resource_atomic where{
         "llvm.amdgcn.raw.buffer.atomic.",
         "",
         {descriptor, place.offset, zero, build.word(atomic_cache_policy(target))}};
      return loop.finish({emit_resource_atomic(target, where, call)})[0];
   }
   llvm_value bits = build.call("llvm.amdgcn.raw.atomic.buffer.load",
                                build.vector_type(build.i32, bit_size(call.base) / 32),
                                {descriptor, place.offset, zero,
                                 build.word(cache_policy_of(target, access_coherent, false))});
   return loop.finish({build.bitcast(bits, build.type_of(call.base))})[0];
}

} // namespace

components stage_target::load(const memory_place &place, const ir_type *type)
{
   if (place.space != memory_space::block)
      return load_through_pointer(*this, place, type);
   if (place.block.variable->mode == variable_mode::push_constant)
      return load_push_constants(*this, place, type);
   const placed_binding &binding = binding_of(*place.block.variable, descriptor_part::buffer);
   if (binding.type == descriptor_inline_uniform_block) {
      llvm_value start = build.word(uint32_t(binding.offset));
      return load_constants(*this, build.offset_pointer(set_address(binding.set), start), place,
                            type);
   }
   descriptor_reference block = place.block;
   waterfall loop(build, {&block});
   return loop.finish(
      load_from_buffer(*this, load_descriptor(block, descriptor_part::buffer), place, type));
}

void stage_target::store(const memory_place &place, const components &value)
{
   if (place.space != memory_space::block) {
      unless_helper(*this, [&] {
         store_through_pointer(build, place, value);
         return nullptr;
      });
      return;
   }
   const buffer_units units(build, build.bits_of(value[0]), value.size(), place.access.alignment);
   const std::vector<llvm_value> data = regroup(build, value, units.type);
   descriptor_reference block = place.block;
   waterfall loop(build, {&block});
   llvm_value descriptor = load_descriptor(block, descriptor_part::buffer);
   for (unsigned first = 0; first < units.count; first += units.per_instruction) {
      const unsigned count = std::min(units.count - first, units.per_instruction);
      build.call("llvm.amdgcn.raw.buffer.store", build.void_type,
                 {build.gather(std::span(data).subspan(first, count)), descriptor,
                  offset_by(build, place.offset, first * units.bytes), build.word(0),
                  build.word(cache_policy_of(*this, place.access.flags, true))});
   }
   loop.finish();
}

llvm_value stage_target::atomic(const memory_place &place, const atomic_call &call)
{
   if (bit_size(call.base) < 32)
      refuse(fmt::format("an atomic operation on {}", name_of(call.base)));
   release(build, call.order);
   llvm_value before = place.space == memory_space::block ? buffer_atomic(*this, place, call)
                                                          : pointer_atomic(*this, place, call);
   acquire(build, call.order);
   return before;
}

llvm_value stage_target::block_size(const descriptor_reference &block)
{
   // Reading one word needs no scalar register, so a divergent index takes no loop.
   return build.element(load_descriptor(block, descriptor_part::buffer),
                        buffer_descriptor::num_records_word);
}

} // namespace tepui::amd
