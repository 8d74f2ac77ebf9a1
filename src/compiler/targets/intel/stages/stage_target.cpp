#include "compiler/targets/intel/stages/stage_target.h"

namespace tepui::intel {

uniform_region::uniform_region(stage_target &target, std::initializer_list<llvm_value *> operands,
                               bool may_differ)
   : build(target.build)
{
   const auto is_known = [&](llvm_value *operand) {
      return build.constant_bits(*operand).has_value();
   };
   if (may_differ && !std::ranges::all_of(operands, is_known)) {
      head = build.create_block();
      build.branch(head);
      build.enter(head);
   }
   llvm_value agrees = build.boolean(true);
   for (llvm_value *operand : operands) {
      if (is_known(operand))
         continue;
      llvm_value own = *operand;
      *operand = target.call(primitive::first, build.i32, {own}, purity::convergent);
      agrees = build.bit_and(agrees, build.compare(comparison::equal, own, *operand));
   }
   if (!head)
      return;
   llvm_block body = build.create_block();
   latch = build.create_block();
   build.branch(agrees, body, latch);
   build.enter(body);
}

void uniform_region::finish()
{
   if (!head)
      return;
   llvm_block after = build.create_block();
   build.branch(after);
   build.enter(latch);
   build.branch(head);
   build.enter(after);
}

stage_target::stage_target(llvm_builder &build, diagnostics &log, const shader_setup &setup,
                           hardware_stage stage)
   : gpu_target(build, log, target_name, setup.shader.stage), shader_setup(setup)
{
   metadata.stage = stage;
   metadata.simd_width = simd_width;
   metadata.pushed = survey.pushed;
}

void stage_target::begin_function()
{
   build.begin_function("main", 0, {});
   pushed_register = build.placeholder(build.i32);
}

llvm_value stage_target::call(primitive which, llvm_type result, value_list arguments, purity kind)
{
   llvm_value made = build.call_function(build.declare(primitive_names[size_t(which)]), arguments,
                                         {&result, 1})[0];
   set_purity(made, kind);
   return made;
}

word_list stage_target::send(const message_call &message)
{
   const auto index = uint32_t(std::ranges::find(messages, message.form) - messages.begin());
   if (index == messages.size())
      messages.push_back(message.form);
   word_list arguments = {build.word(index),
                          message.predicate ? message.predicate : build.boolean(true)};
   for (llvm_value operand :
        {message.surface.descriptor, message.surface.handle, message.header[0], message.header[1]})
      arguments.push_back(operand ? operand : build.word(0));
   for (llvm_value operand : message.payload)
      arguments.push_back(operand ? operand : build.undefined(build.i32));

   // The words of a uniform reply are reached through its first.
   const std::vector<llvm_type> types(
      message.form.is_uniform ? std::min<size_t>(message.form.results, 1) : message.form.results,
      build.i32);
   word_list results = build.call_function(
      build.declare(primitive_names[size_t(primitive::message)]), arguments, types);
   if (!results.empty())
      set_purity(results[0], message.kind);
   return results;
}

llvm_value stage_target::header_word(uint32_t number, uint32_t word)
{
   return call(primitive::payload, build.i32,
               {build.word(number), build.word(4 * word), build.word(0)});
}

components stage_target::to_words(llvm_value value)
{
   const unsigned bits = build.bits_of(value);
   if (bits == 64)
      return split_vector(build, build.bitcast(value, build.vector_type(build.i32, 2)), 2);
   return {build.convert(build.bitcast(value, build.integer_type(bits)), build.i32)};
}

llvm_value stage_target::from_words(value_list words, llvm_type type)
{
   const unsigned bits = build.bits_of(type);
   return build.bitcast(bits == 64 ? build.gather(words.first(2))
                                   : build.convert(words[0], build.integer_type(bits)),
                        type);
}

llvm_value stage_target::attribute_register(const attribute &wanted)
{
   llvm_value &first = attribute_registers[wanted];
   return first ? first : first = build.placeholder(build.i32);
}

void stage_target::lay_out_payload(uint32_t first_register, uint32_t registers_per_attribute)
{
   metadata.first_pushed_register = first_register;
   build.resolve(pushed_register, build.word(first_register));
   payload_registers = first_register + metadata.pushed_registers();
   for (const auto &[input, first] : attribute_registers) {
      metadata.attributes.push_back(input);
      build.resolve(first, build.word(payload_registers));
      payload_registers += registers_per_attribute;
   }
   if (payload_registers > first_final_register)
      log.fatal(shader.location, "{} input locations are more than a thread of {} can hold",
                metadata.attributes.size(), name);
}

llvm_value stage_target::driver_constant(size_t byte)
{
   return load_constants({resource_kind::driver_constants}, build.word(uint32_t(byte)), 1)[0];
}

llvm_value stage_target::read_common_input(const ir_variable &input, uint32_t component)
{
   const builtin_variable builtin = input.qualifiers.builtin;
   if (builtin == builtin_variable::view_index && state.has_multiview)
      return driver_constant(offsetof(driver_constants, view_index));
   if (builtin == builtin_variable::view_index || builtin == builtin_variable::device_index)
      return build.word(0);
   if (llvm_value value = subgroup_input(builtin, component))
      return build.convert(value, build.type_of(input.type->base));
   refuse_builtin(*this, shader.stage, input);
}

components stage_target::read_clock(const ir_type *type, bool is_shared)
{
   if (is_shared)
      refuse("a clock that all subgroups share");
   components time;
   for (const uint32_t word : {0, 1})
      time.push_back(call(primitive::clock, build.i32, {build.word(word)}, purity::has_effect));
   return type->rows == 2 ? time : components{from_words(time, build.i64)};
}

llvm_value stage_target::begin_write()
{
   metadata.flags |= writes_memory;
   return nullptr;
}

} // namespace tepui::intel
