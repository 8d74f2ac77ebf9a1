#include "codegen/host_target.h"

#include "compiler/llvm/code_pipeline.h"
#include "compiler/llvm/emit.h"
#include "compiler/llvm/register_pressure.h"
#include "compiler/llvm/scalar_passes.h"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>

#include <stdexcept>

namespace tepui::test {
namespace {

using entry_point = void (*)(uint32_t workgroup, uint32_t x, uint32_t y, uint32_t z);

/// The addresses of the resources are compiled in.
class host_target final : public shader_target {
public:
   host_target(llvm_builder &build, diagnostics &log, const ir_shader &shader,
               const interpreter_resources &resources)
      : shader_target(build, log, "the host"), resources(resources),
        shared(shader.modes.shared_bytes)
   {
   }

   void begin() override
   {
      const std::vector<llvm_parameter> parameters(4, {build.i32});
      build.begin_function("shader", LLVMCCallConv, parameters);
   }

   void end(std::span<const output_value>) override {}

   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      if (input.qualifiers.builtin == builtin_variable::local_invocation_id)
         return build.parameter(1 + component);
      if (input.qualifiers.builtin == builtin_variable::workgroup_id)
         return component == 0 ? build.parameter(0) : build.word(0);
      refuse(name_of(input.qualifiers.builtin));
   }

   /// Unlike a GPU's, this processor's division can trap.
   llvm_value arithmetic(opcode op, base_type base, value_list operands) override
   {
      if (is_float(base) || (op != opcode::divide && op != opcode::remainder))
         return nullptr;
      llvm_type wide = build.integer_type(bit_size(base) == 64 ? 128 : 64);
      llvm_value left = build.convert(operands[0], wide, is_signed(base));
      llvm_value right = build.convert(operands[1], wide, is_signed(base));
      llvm_value is_zero =
         build.compare(comparison::equal, right, build.convert(build.word(0), wide));
      right = build.select(is_zero, build.convert(build.word(1), wide), right);
      return build.convert(op == opcode::divide ? build.divide(left, right, true)
                                                : build.remainder(left, right, true),
                           build.type_of(base));
   }

   unsigned constant_address_space() const override { return 0; }

   components load(const memory_place &place, const ir_type *type) override
   {
      llvm_type vector = build.vector_type(build.type_of(type->base), type->rows);
      return split_vector(build, build.load(vector, pointer_to(place), {.alignment = 1}),
                          type->rows);
   }

   void store(const memory_place &place, const components &value) override
   {
      build.store(build.gather(value), pointer_to(place), {.alignment = 1});
   }

   llvm_value atomic(const memory_place &place, const atomic_call &call) override
   {
      if (!call.value)
         return load(place, scalar_type(call.base))[0];
      return build.atomic(call.operation(), pointer_to(place), call.value, call.expected, "");
   }

   llvm_value block_size(const descriptor_reference &block) override
   {
      return build.word(uint32_t(bytes_of(block).size()));
   }

   /// Only so that the edges it adds are tested.
   llvm_value opaque_true() override { return build.boolean(true); }

   components effect(const ir_expression &operation, std::span<const components> operands) override
   {
      if (operation.op == opcode::subgroup_broadcast_first)
         return operands[0];
      if (operation.op != opcode::barrier)
         refuse(info(operation.op).name);
      return {};
   }

   llvm_value interpolate(opcode, const ir_variable &, uint32_t, const components &) override
   {
      refuse("interpolation");
   }
   components texture(const texture_call &) override { refuse("a texture"); }
   llvm_value texel_atomic(const texture_call &, const atomic_call &) override
   {
      refuse("an image");
   }
   void discard(llvm_value) override { refuse("discard"); }

private:
   std::span<std::byte> bytes_of(const descriptor_reference &block)
   {
      if (block.variable->mode == variable_mode::push_constant)
         return resources.push_constants;
      for (const interpreter_buffer &buffer : resources.buffers) {
         if (buffer.set == block.variable->set &&
             int32_t(buffer.binding) == block.variable->binding &&
             buffer.array_element == build.constant_bits(block.index))
            return buffer.bytes;
      }
      refuse("a buffer that is not bound, or not chosen by a constant,");
   }

   llvm_value pointer_to(const memory_place &place)
   {
      llvm_value start = place.space == memory_space::address  ? translate(place.address)
                         : place.space == memory_space::shared ? address_of(shared)
                                                               : address_of(bytes_of(place.block));
      return build.offset_pointer(build.to_pointer(start, 0), place.offset);
   }

   llvm_value address_of(std::span<std::byte> bytes)
   {
      return build.constant(build.i64, reinterpret_cast<uintptr_t>(bytes.data()));
   }

   /// From the address that a reference holds to the host's.
   llvm_value translate(llvm_value address)
   {
      llvm_value found = build.constant(build.i64, 0);
      for (const interpreter_buffer &buffer : resources.buffers) {
         llvm_value offset = build.subtract(address, build.constant(build.i64, buffer.address));
         llvm_value size = build.constant(build.i64, buffer.address ? buffer.bytes.size() : 0);
         found = build.select(build.compare(comparison::less, offset, size),
                              build.add(address_of(buffer.bytes), offset), found);
      }
      return found;
   }

   const interpreter_resources &resources;
   std::vector<std::byte> shared;
};

const machine_description &host_machine()
{
   static const machine_description machine = [] {
      LLVMInitializeNativeTarget();
      LLVMInitializeNativeAsmPrinter();
      return machine_description{LLVMGetDefaultTargetTriple(), LLVMGetHostCPUName(),
                                 LLVMGetHostCPUFeatures()};
   }();
   return machine;
}

void check(LLVMErrorRef error)
{
   if (error)
      throw std::runtime_error(LLVMGetErrorMessage(error));
}

} // namespace

void run_on_host(const ir_shader &shader, const interpreter_resources &resources,
                 uint32_t workgroups, diagnostics &log)
{
   code_pipeline pipeline(host_machine());
   llvm_builder build(host_machine().triple, pipeline.data_layout());
   host_target target(build, log, shader, resources);
   emit_shader(shader, target);
   pipeline.clean_up(build);
   // These are for GPUs, and run here so that their results are checked.
   reduce_register_pressure(build);
   split_long_blocks(build);
   const std::string object = pipeline.emit(build, {}).bytes;

   LLVMOrcLLJITRef jit = nullptr;
   check(LLVMOrcCreateLLJIT(&jit, nullptr));
   const std::unique_ptr<LLVMOrcOpaqueLLJIT, decltype(&LLVMOrcDisposeLLJIT)> owner(
      jit, LLVMOrcDisposeLLJIT);
   check(LLVMOrcLLJITAddObjectFile(
      jit, LLVMOrcLLJITGetMainJITDylib(jit),
      LLVMCreateMemoryBufferWithMemoryRangeCopy(object.data(), object.size(), "")));
   LLVMOrcExecutorAddress address = 0;
   check(LLVMOrcLLJITLookup(jit, &address, "shader"));

   const uint32_t *size = shader.modes.workgroup_size;
   for (uint32_t workgroup = 0; workgroup < workgroups; workgroup++) {
      for (uint32_t i = 0; i < size[0] * size[1] * size[2]; i++)
         reinterpret_cast<entry_point>(address)(workgroup, i % size[0], i / size[0] % size[1],
                                                i / size[0] / size[1]);
   }
}

} // namespace tepui::test
