#include "compiler/targets/intel/stages/stage_target.h"

#include <bit>

namespace tepui::intel {
namespace {

constexpr unsigned words_per_message = 4;
constexpr uint32_t block_bytes = 64;
/// The elements of longer arrays are not read in blocks, so that they can do without an entry.
constexpr uint32_t longest_block_array = 4;
constexpr uint16_t device_memory = semantics_buffer | semantics_image | semantics_atomic_counter;

/// Bytes in a buffer, in shared memory or at a device address.
class byte_access {
public:
   byte_access(stage_target &target, llvm_value offset, purity loads)
      : target(target), build(target.build), offset(offset), loads(loads)
   {
   }

   /// Returns `count` words, and leaves the upper bits of narrow ones undefined.
   word_list load(unsigned count, unsigned bytes, unsigned alignment)
   {
      word_list words;
      while (words.size() < count) {
         const auto done = unsigned(words.size());
         message_call message = describe(false, done * bytes, count - done, bytes, alignment);
         message.kind = loads;
         message.form.may_be_block = loads == purity::pure &&
                                     message.form.results == words_per_message &&
                                     !target.state.has_robust_buffer_access;
         for (llvm_value word : target.send(message))
            words.push_back(word);
      }
      return words;
   }

   void store(value_list words, unsigned bytes, unsigned alignment, llvm_value predicate)
   {
      for (unsigned done = 0; done < words.size();) {
         message_call message = describe(true, done * bytes, words.size() - done, bytes, alignment);
         for (; message.form.results > 0; message.form.results--)
            message.payload.push_back(words[done++]);
         message.predicate = predicate;
         target.send(message);
      }
   }

   message_call describe_atomic()
   {
      message_call message = start(0);
      message.form.descriptor = data_port::type(address ? data_cache1_message::a64_atomic
                                                        : data_cache1_message::untyped_atomic);
      if (!address)
         message.form.width_bits = {0, data_port::atomic_is_simd8(1)};
      return message;
   }

   /// One or the other.
   bound_surface surface;
   llvm_value address = nullptr;

private:
   message_call start(unsigned byte)
   {
      llvm_value place = build.add(offset, build.word(byte));
      if (!address)
         return {
            .form = {.unit = shared_function::data_cache1}, .surface = surface, .payload = {place}};
      const components halves =
         target.to_words(build.add(address, build.convert(place, build.i64)));
      return {.form = {.unit = shared_function::data_cache1,
                       .is_simd8_only = true,
                       .leading_operands = 2,
                       .has_wide_address = true},
              .surface = {build.word(stateless_surface)},
              .payload = {halves[0], halves[1]}};
   }

   /// Its `results` say how many of the words it moves.
   message_call describe(bool writes, unsigned byte, unsigned count, unsigned bytes,
                         unsigned alignment)
   {
      using enum data_cache1_message;
      message_call message = start(byte);
      message_form &form = message.form;
      if (bytes == 4 && alignment >= 4) {
         form.results = uint8_t(std::min(count, words_per_message));
         form.spare = writes ? spare_results::returned : spare_results::masked;
         form.descriptor = data_port::type(address  ? writes ? a64_untyped_write : a64_untyped_read
                                           : writes ? untyped_write
                                                    : untyped_read) |
                           data_port::disabled_channels(~0U << form.results);
         form.width_bits = {data_port::simd_mode(1), data_port::simd_mode(2),
                            data_port::simd_mode(2)};
         return message;
      }
      form.results = 1;
      form.descriptor = data_port::scattered_size(std::countr_zero(bytes));
      if (address) {
         form.descriptor |= data_port::type(writes ? a64_scattered_write : a64_scattered_read);
         return message;
      }
      form.unit = shared_function::data_cache0;
      form.descriptor |=
         data_port::type(writes ? data_cache0_message::byte_write : data_cache0_message::byte_read);
      form.width_bits = {data_port::scattered_is_simd16(1)};
      return message;
   }

   stage_target &target;
   llvm_builder &build;
   llvm_value offset;
   purity loads;
};

/// The index of its descriptor must be uniform.
byte_access access_to(stage_target &target, const memory_place &place)
{
   const bool is_shared_now = place.access.flags & (access_coherent | access_volatile);
   byte_access access(target, place.offset,
                      is_shared_now ? purity::has_effect : purity::reads_memory);
   if (place.space == memory_space::address)
      access.address = place.address;
   else if (place.space == memory_space::shared)
      access.surface = {target.build.word(shared_memory_surface)};
   else
      access.surface = target.surface_of(place.block);
   return access;
}

uniform_region region_for(stage_target &target, memory_place &place)
{
   if (place.space != memory_space::block)
      return {target, {}, false};
   return {target, {&place.block.index}, place.block.is_divergent};
}

llvm_value write_predicate(stage_target &target, const memory_place &place)
{
   return place.space == memory_space::shared ? nullptr : target.begin_write();
}

llvm_value pushed_word(stage_target &target, const resource &source, uint32_t byte)
{
   llvm_builder &build = target.build;
   uint32_t before = 0;
   for (const pushed_range &range : target.metadata.pushed) {
      const uint32_t within = byte - range.first * register_bytes;
      if (range.source == source && within < range.count * register_bytes) {
         return target.call(primitive::payload, build.i32,
                            {target.pushed_register, build.word(before + within), build.word(0)});
      }
      before += range.count * register_bytes;
   }
   return nullptr;
}

/// LLVM finds the reads of one block to be the same.
llvm_value block_word(stage_target &target, const resource &source, uint32_t byte)
{
   constexpr uint32_t offset_unit = 16;
   llvm_builder &build = target.build;
   llvm_value block =
      target.send({.form = block_read_form(data_cache0_message::block_read, block_bytes),
                   .kind = purity::pure,
                   .surface = target.surface_of(source),
                   .header = {build.word(byte / block_bytes * block_bytes / offset_unit)}})[0];
   return target.call(primitive::reply_word, build.i32,
                      {block, build.word(byte % block_bytes / 4)});
}

/// What holds a uniform buffer or the push constants, if that is known now. It may move the offset.
std::optional<resource> constant_source(stage_target &target, memory_place &place)
{
   const ir_variable &variable = *place.block.variable;
   if (variable.mode == variable_mode::push_constant)
      return resource{resource_kind::push_constants};
   const placed_binding &binding = find_binding(target, target.layout, variable, false);
   if (binding.type == descriptor_inline_uniform_block) {
      place.offset = target.build.add(place.offset, target.build.word(uint32_t(binding.offset)));
      return resource{resource_kind::descriptor_set, binding.set};
   }
   const std::optional<uint64_t> element = llvm_builder::constant_bits(place.block.index);
   if (!element || *element >= binding.count || binding.count > longest_block_array)
      return std::nullopt;
   return resource{resource_kind::descriptor, binding.set, binding.binding, uint32_t(*element)};
}

word_list load_uniform(stage_target &target, memory_place place, unsigned count, unsigned bytes)
{
   llvm_builder &build = target.build;
   const std::optional<resource> source = constant_source(target, place);
   if (source && bytes == 4 && place.access.alignment >= 4)
      return target.load_constants(*source, place.offset, count);
   if (const std::optional<uint64_t> start = build.constant_bits(place.offset);
       source && start && *start % bytes == 0) {
      word_list words;
      for (auto byte = uint32_t(*start); words.size() < count; byte += bytes) {
         llvm_value word = target.load_constants(*source, build.word(byte & ~3U), 1)[0];
         words.push_back(build.shift_right(word, build.word(byte % 4 * 8)));
      }
      return words;
   }
   uniform_region region = region_for(target, place);
   byte_access access(target, place.offset, purity::pure);
   access.surface = source ? target.surface_of(*source) : target.surface_of(place.block);
   word_list words = access.load(count, bytes, place.access.alignment);
   region.finish();
   return words;
}

/// It waits until all that the thread has done to that memory can be seen.
void fence(stage_target &target, const ir_memory_order &order)
{
   if (order.memory < memory_scope::workgroup)
      return;
   const auto send_fence = [&](uint32_t surface) {
      target.send({.form = {.unit = shared_function::data_cache0,
                            .descriptor = data_port::type(data_cache0_message::fence) |
                                          data_port::fence_commits(1) | message::surface(surface),
                            .is_uniform = true,
                            .header = header_source::thread_header,
                            .results = 1}});
   };
   if (order.semantics & device_memory)
      send_fence(0);
   if (order.semantics & semantics_shared && target.shader.modes.shared_bytes)
      send_fence(shared_memory_surface);
}

void fence_if(stage_target &target, const ir_memory_order &order, uint16_t direction)
{
   if (order.semantics & (direction | semantics_acquire_release))
      fence(target, order);
}

integer_atomic code_of(atomic_operation operation)
{
   switch (operation) {
   case atomic_operation::add: return integer_atomic::add;
   case atomic_operation::signed_min: return integer_atomic::signed_min;
   case atomic_operation::signed_max: return integer_atomic::signed_max;
   case atomic_operation::unsigned_min: return integer_atomic::unsigned_min;
   case atomic_operation::unsigned_max: return integer_atomic::unsigned_max;
   case atomic_operation::bit_and: return integer_atomic::bit_and;
   case atomic_operation::bit_or: return integer_atomic::bit_or;
   case atomic_operation::bit_xor: return integer_atomic::bit_xor;
   case atomic_operation::compare_exchange: return integer_atomic::compare_exchange;
   default: return integer_atomic::exchange;
   }
}

} // namespace

word_list stage_target::load_constants(const resource &source, llvm_value offset, unsigned count)
{
   const std::optional<uint64_t> start = build.constant_bits(offset);
   // A block is checked against the end of a buffer only 16 bytes at a time.
   if (!start || (state.has_robust_buffer_access && source.kind == resource_kind::descriptor) ||
       source.kind == resource_kind::tables) {
      byte_access access(*this, offset, purity::pure);
      access.surface = surface_of(source);
      return access.load(count, 4, 4);
   }
   word_list words;
   for (auto byte = uint32_t(*start); words.size() < count; byte += 4) {
      llvm_value word = pushed_word(*this, source, byte);
      words.push_back(word ? word : block_word(*this, source, byte));
   }
   return words;
}

components stage_target::load(const memory_place &given, const ir_type *type)
{
   const unsigned bytes = std::min(byte_size(type->base), 4U);
   const unsigned stride = byte_size(type->base) / bytes;
   word_list words;
   if (given.space == memory_space::block && given.block.variable->is_read_only()) {
      words = load_uniform(*this, given, type->rows * stride, bytes);
   } else {
      memory_place place = given;
      uniform_region region = region_for(*this, place);
      words = access_to(*this, place).load(type->rows * stride, bytes, place.access.alignment);
      region.finish();
   }
   components result;
   for (unsigned first = 0; first < words.size(); first += stride)
      result.push_back(from_words(std::span(words).subspan(first), build.type_of(type->base)));
   return result;
}

void stage_target::store(const memory_place &given, const components &value)
{
   word_list words;
   for (llvm_value scalar : value) {
      for (llvm_value word : to_words(scalar))
         words.push_back(word);
   }
   memory_place place = given;
   uniform_region region = region_for(*this, place);
   access_to(*this, place)
      .store(words, std::min(build.bits_of(value[0]) / 8, 4U), place.access.alignment,
             write_predicate(*this, place));
   region.finish();
}

llvm_value stage_target::send_atomic(message_call message, const atomic_call &call)
{
   if (bit_size(call.base) != 32)
      refuse(fmt::format("an atomic operation on {}", name_of(call.base)));
   message.form.results = 1;
   message.form.spare = spare_results::atomic;
   const auto apply = [&](integer_atomic code, llvm_value value, llvm_value expected) {
      message_call complete = message;
      complete.form.descriptor |= data_port::atomic(code) | data_port::atomic_returns(1);
      if (expected)
         complete.payload.push_back(expected);
      complete.payload.push_back(value);
      llvm_value found = send(complete)[0];
      // A channel that may not write must not go on trying.
      return expected && message.predicate ? build.select(message.predicate, found, expected)
                                           : found;
   };

   fence_if(*this, call.order, semantics_release);
   const atomic_operation operation = call.operation();
   llvm_value before = nullptr;
   if (call.op == opcode::atomic_load) {
      before = apply(integer_atomic::bit_or, build.word(0), nullptr);
   } else if (operation >= atomic_operation::float_add &&
              operation <= atomic_operation::float_max) {
      before = combine_by_exchange(
         build, operation, call.value, [&](llvm_value value, llvm_value expected) {
            return apply(integer_atomic::compare_exchange, value, expected);
         });
   } else {
      before = apply(code_of(operation), call.value, call.expected);
   }
   fence_if(*this, call.order, semantics_acquire);
   return build.bitcast(before, build.type_of(call.base));
}

llvm_value stage_target::atomic(const memory_place &given, const atomic_call &call)
{
   memory_place place = given;
   uniform_region region = region_for(*this, place);
   message_call message = access_to(*this, place).describe_atomic();
   if (call.op != opcode::atomic_load)
      message.predicate = write_predicate(*this, place);
   llvm_value before = send_atomic(std::move(message), call);
   region.finish();
   return before;
}

void stage_target::barrier(const ir_memory_order &order)
{
   fence(*this, order);
   if (order.execution >= memory_scope::workgroup && survey.invocations > simd_width) {
      metadata.flags |= has_barrier;
      call(primitive::barrier, build.void_type, {}, purity::has_effect);
   } else {
      // The channels of one thread need no message, but LLVM must not take loads across.
      build.fence(fence_order::acquire_release, "");
   }
}

} // namespace tepui::intel
