#include "compiler/targets/amd/stage_target.h"

#include <numbers>

namespace tepui::amd {
namespace {

/// Operations that are one instruction on 16- and 32-bit floats. LLVM's own intrinsics for them add
/// code for an accuracy that no shading language asks for.
const char *float_instruction(opcode op)
{
   switch (op) {
   case opcode::sqrt: return "llvm.amdgcn.sqrt";
   case opcode::inverse_sqrt: return "llvm.amdgcn.rsq";
   case opcode::exp2: return "llvm.amdgcn.exp2";
   case opcode::log2: return "llvm.amdgcn.log";
   case opcode::sin: return "llvm.amdgcn.sin";
   case opcode::cos: return "llvm.amdgcn.cos";
   default: return nullptr;
   }
}

bool are_ordered_constants(llvm_value low, llvm_value high, base_type base)
{
   const std::optional<uint64_t> low_bits = llvm_builder::constant_bits(low);
   const std::optional<uint64_t> high_bits = llvm_builder::constant_bits(high);
   return low_bits && high_bits && to_double(*low_bits, base) <= to_double(*high_bits, base);
}

/// LLVM's approximate division of doubles gives NaN for a divisor that is 0 or infinite.
llvm_value divide_exactly(llvm_builder &build, llvm_value dividend, llvm_value divisor)
{
   const bool was_precise = build.is_precise();
   build.set_precise(true);
   llvm_value quotient = build.divide(dividend, divisor);
   build.set_precise(was_precise);
   return quotient;
}

llvm_value reciprocal(llvm_builder &build, llvm_value value)
{
   if (build.constant_bits(value))
      return build.divide(build.real(build.type_of(value), 1), value);
   return build.call("llvm.amdgcn.rcp", {value});
}

} // namespace

uint32_t reported_registers::operator[](uint32_t address) const
{
   for (const register_setting &setting : settings) {
      if (setting.address == address)
         return setting.value;
   }
   return 0;
}

stage_target::stage_target(llvm_builder &build, diagnostics &log, const shader_setup &setup,
                           hardware_stage stage)
   : gpu_target(build, log, setup.chip.name, setup.shader.stage), shader_setup(setup),
     metadata{.stage = stage, .wave_size = setup.wave_size}
{
}

void stage_target::begin_function(unsigned calling_convention, std::vector<user_data> for_stage,
                                  std::span<const llvm_parameter> system_registers,
                                  uint32_t leading_registers)
{
   if (usage.reads(builtin_variable::view_index) && state.has_multiview)
      for_stage.push_back({user_data_kind::view_index});
   // Later hardware sets up scratch memory by itself.
   if (!is_at_least(architecture::rdna3))
      for_stage.push_back({user_data_kind::scratch});
   const uint32_t available = metadata.stage == hardware_stage::compute
                                 ? chip.hardware.compute_user_registers
                                 : chip.hardware.graphics_user_registers;
   metadata.user_registers =
      assign_user_registers(usage, std::move(for_stage), leading_registers, available);

   std::vector<llvm_parameter> all(leading_registers, {build.i32, true});
   for (const user_data &entry : metadata.user_registers) {
      // LLVM itself takes the first two registers, for the scratch address.
      if (entry.kind == user_data_kind::scratch)
         continue;
      const bool is_address = entry.register_count() == 2;
      all.push_back({is_address ? build.pointer_type(address_space::constant) : build.i32, true});
   }
   first_system_parameter = unsigned(all.size());
   all.insert(all.end(), system_registers.begin(), system_registers.end());
   build.begin_function("main", calling_convention, all);
   // This only keeps LLVM from padding loops to a cache line.
   build.set_attribute("optsize", "");
   build.set_attribute("denormal-fp-math-f32", "preserve-sign,preserve-sign");
}

llvm_value stage_target::user_register(user_data_kind kind, uint32_t index) const
{
   const std::vector<user_data> &entries = metadata.user_registers;
   for (unsigned i = 0; i < entries.size(); i++) {
      if (entries[i].kind == kind && entries[i].index == index)
         return build.parameter(first_system_parameter - unsigned(entries.size() - i));
   }
   return nullptr;
}

llvm_value stage_target::system_register(unsigned index)
{
   return build.parameter(first_system_parameter + index);
}

llvm_value stage_target::field(llvm_value word, bit_field which)
{
   return build.field(word, which.first, which.count);
}

llvm_value stage_target::load_constant(llvm_type type, llvm_value address, llvm_value offset,
                                       unsigned alignment)
{
   return build.load(type, build.offset_pointer(address, offset),
                     {.alignment = alignment, .is_invariant = true});
}

llvm_value stage_target::read_common_input(const ir_variable &input, uint32_t component)
{
   const builtin_variable builtin = input.qualifiers.builtin;
   if (builtin == builtin_variable::view_index && state.has_multiview)
      return user_register(user_data_kind::view_index);
   if (builtin == builtin_variable::view_index || builtin == builtin_variable::device_index)
      return build.word(0);
   if (llvm_value value = subgroup_input(builtin, component))
      return input.type->rows == 1 && bit_size(input.type->base) == 64
                ? build.bitcast(build.gather({value, subgroup_input(builtin, 1)}), build.i64)
                : value;
   refuse_builtin(input);
}

void stage_target::refuse_builtin(const ir_variable &variable) const
{
   tepui::refuse_builtin(*this, shader.stage, variable);
}

uint32_t stage_target::varying_slot(const varying &wanted)
{
   for (uint32_t slot = 0; slot < metadata.varyings.size(); slot++) {
      if (metadata.varyings[slot] == wanted)
         return slot;
   }
   if (metadata.varyings.size() == parameters)
      refuse(fmt::format("passing more than {} locations between stages", parameters));
   metadata.varyings.push_back(wanted);
   return uint32_t(metadata.varyings.size() - 1);
}

void stage_target::export_values(uint32_t target, const components &values, bool is_done,
                                 bool is_compressed)
{
   // From RDNA3 on, packed pairs are exported as any other words.
   is_compressed &= !is_at_least(architecture::rdna3);
   llvm_type type = is_compressed ? build.vector_type(build.f16, 2) : build.f32;
   std::vector<llvm_value> arguments = {build.word(target), nullptr};
   uint32_t mask = 0;
   for (unsigned i = 0; i < (is_compressed ? 2 : 4); i++) {
      llvm_value value = i < values.size() ? values[i] : nullptr;
      if (value)
         mask |= is_compressed ? 3 << 2 * i : 1 << i;
      arguments.push_back(value ? build.bitcast(value, type) : build.undefined(type));
   }
   arguments[1] = build.word(mask);
   arguments.push_back(build.boolean(is_done));
   // With its last export, a fragment shader says which pixels are still alive.
   arguments.push_back(build.boolean(is_done && metadata.stage == hardware_stage::fragment));
   build.call(is_compressed ? "llvm.amdgcn.exp.compr" : "llvm.amdgcn.exp", build.void_type,
              arguments);
}

uint32_t stage_target::common_rsrc1(uint32_t reported, bit_field mem_ordered) const
{
   using namespace pgm_rsrc1;
   // RDNA4 behaves as if both were set, and has other uses for their bits.
   return vgprs(vgprs.of(reported)) | float_mode(keep_16_and_64_bit_denormals) |
          (is_at_least(architecture::rdna4) ? 0 : dx10_clamp(1) | mem_ordered(1));
}

uint32_t stage_target::common_rsrc2() const
{
   using namespace pgm_rsrc2;
   uint32_t count = 0;
   for (const user_data &entry : metadata.user_registers)
      count += entry.register_count();
   return scratch_en(metadata.scratch_bytes_per_wave != 0) | user_sgpr(count) |
          graphics_user_sgpr_msb(count >> user_sgpr.count);
}

llvm_value stage_target::arithmetic(opcode op, base_type base, value_list operands)
{
   if (!is_float(base))
      return nullptr;
   llvm_value value = operands[0];
   switch (op) {
   case opcode::fract: return build.call("llvm.amdgcn.fract", {value});
   case opcode::frexp_significand: return build.call("llvm.amdgcn.frexp.mant", {value});
   case opcode::frexp_exponent: {
      llvm_type type = base == base_type::float16 ? build.i16 : build.i32;
      return build.convert(build.call("llvm.amdgcn.frexp.exp", type, {value}), build.i32, true);
   }
   default: break;
   }

   const char *instruction = float_instruction(op);
   if (base == base_type::float64) {
      if (instruction && op != opcode::sqrt && op != opcode::inverse_sqrt)
         refuse(fmt::format("'{}' of a double", info(op).name));
      return op == opcode::divide ? divide_exactly(build, value, operands[1]) : nullptr;
   }
   // LLVM folds only its own intrinsics.
   if (instruction && build.constant_bits(value) && base == base_type::float32)
      return nullptr;
   if (op == opcode::sin || op == opcode::cos)
      value = build.multiply(value, build.real(build.type_of(base), std::numbers::inv_pi / 2));
   if (instruction)
      return build.call(instruction, {value});
   if (op == opcode::divide && base == base_type::float32 && !build.is_precise())
      return build.multiply(value, reciprocal(build, operands[1]));
   if (op == opcode::clamp && are_ordered_constants(operands[1], operands[2], base))
      return build.call("llvm.amdgcn.fmed3", operands);
   return nullptr;
}

components stage_target::read_clock(const ir_type *type, bool is_shared)
{
   constexpr uint32_t get_realtime = 0x83;
   llvm_value time =
      !is_at_least(architecture::rdna3)
         ? build.call(is_shared ? "llvm.amdgcn.s.memrealtime" : "llvm.amdgcn.s.memtime", build.i64,
                      {})
      : is_shared ? build.call("llvm.amdgcn.s.sendmsg.rtn", build.i64, {build.word(get_realtime)})
                  : build.call("llvm.readcyclecounter", build.i64, {});
   llvm_type parts = build.vector_type(build.type_of(type->base), type->rows);
   return split_vector(build, build.bitcast(time, parts), type->rows);
}

} // namespace tepui::amd
