#include "compiler/targets/amd/generator.h"

#include "compiler/llvm/code_pipeline.h"
#include "compiler/llvm/line_table.h"
#include "compiler/llvm/register_pressure.h"
#include "compiler/llvm/scalar_passes.h"
#include "compiler/targets/amd/listing.h"
#include "compiler/targets/amd/live_registers.h"
#include "compiler/targets/amd/llvm_passes.h"
#include "compiler/targets/amd/stage_target.h"

#include <llvm-c/Target.h>

namespace tepui::amd {
namespace {

/// LLVM reports its spills as if they were registers.
constexpr uint32_t spilled_sgprs = 4;
constexpr uint32_t spilled_vgprs = 8;

/// Three vertices' four floats wait in LDS for each attribute of a fragment shader.
constexpr uint32_t attribute_bytes = 48;

uint32_t round_up(uint32_t value, uint32_t granule)
{
   return (value + granule - 1) / granule * granule;
}

uint32_t choose_wave_size(const pipeline_state &state, const shader_usage &usage)
{
   if (state.wave_size)
      return state.wave_size;
   // A shuffle is one instruction in a wave of 32, and a loop in one of 64.
   return usage.has_any(opcode::subgroup_shuffle, opcode::subgroup_shuffle_down) ? 32 : 64;
}

std::unique_ptr<stage_target> create_target(llvm_builder &build, diagnostics &log,
                                            const shader_setup &setup)
{
   switch (setup.shader.stage) {
   case shader_stage::vertex: return create_vertex_target(build, log, setup);
   case shader_stage::fragment: return create_fragment_target(build, log, setup);
   case shader_stage::compute: return create_compute_target(build, log, setup);
   default:
      log.fatal(setup.shader.location, "a {} shader is not supported on {}",
                info(setup.shader.stage).name, setup.chip.name);
   }
}

void check_size(const stage_target &target)
{
   const generation &hardware = target.chip.hardware;
   const uint32_t scratch_limit =
      hardware.scratch_units_per_wave * hardware.scratch_unit_bytes / target.wave_size;
   if (target.build.allocated_bytes() > scratch_limit)
      target.log.fatal(target.location,
                       "arrays that are indexed dynamically take {} bytes of scratch memory in "
                       "each invocation, more than the {} of {}",
                       target.build.allocated_bytes(), scratch_limit, target.name);
}

code_traits prepare_code(llvm_builder &build, const shader_usage &usage, const generation &hardware,
                         uint32_t wave_size)
{
   shape_loads(build);
   avoid_scalar_copies(build);

   // LLVM needs a few registers more than there are values, for addresses and copies.
   constexpr uint32_t spare_registers = 6;
   const uint32_t affordable =
      hardware.vector_registers * 32 / wave_size / hardware.waves_per_simd - spare_registers;
   const auto is_crowded = [&] { return estimate_register_pressure(build) > affordable; };
   code_traits traits{.is_crowded = is_crowded(),
                      .is_rdna2 = hardware.level == architecture::rdna2};
   if (traits.is_crowded) {
      reduce_register_pressure(build);
      traits.is_crowded = is_crowded();
   }

   traits.has_split_blocks = split_long_blocks(build);
   traits.has_atomics = usage.has_any(opcode::atomic_load, opcode::atomic_compare_exchange);
   traits.has_branches = build.blocks_made() > 1 || traits.has_split_blocks;
   return traits;
}

uint32_t waves_per_simd(const stage_target &target, uint32_t vector_registers)
{
   const generation &hardware = target.chip.hardware;
   const uint32_t registers =
      round_up(vector_registers * target.wave_size / 32, hardware.vector_register_granule);
   const uint32_t waves = std::min(hardware.waves_per_simd, hardware.vector_registers / registers);

   uint32_t shared_bytes = target.metadata.shared_bytes;
   uint32_t invocations = 1;
   for (const uint32_t size : target.shader.modes.workgroup_size)
      invocations *= std::max(size, 1U);
   if (target.metadata.stage == hardware_stage::fragment)
      shared_bytes = uint32_t(target.metadata.varyings.size()) * attribute_bytes;
   if (!shared_bytes)
      return waves;
   const uint32_t groups = hardware.shared_bytes_per_workgroup_processor /
                           round_up(shared_bytes, hardware.shared_granule_bytes);
   const uint32_t group_waves = round_up(invocations, target.wave_size) / target.wave_size;
   const uint32_t simds = hardware.simds_per_workgroup_processor;
   return std::min(waves, round_up(groups * group_waves, simds) / simds);
}

std::string explain_occupancy(const stage_target &target, const code_statistics &counts)
{
   const generation &hardware = target.chip.hardware;
   const uint32_t waves = counts.waves_per_simd;
   const std::string start = fmt::format("{} of {} waves per SIMD", waves, hardware.waves_per_simd);
   if (waves == hardware.waves_per_simd)
      return start + ": nothing in the shader limits it.";
   if (waves_per_simd(target, 1) == waves) {
      return start +
             (counts.shared_bytes
                 ? fmt::format(", limited by {} bytes of shared memory.", counts.shared_bytes)
                 : ", limited by the shared memory that its inputs wait in.");
   }
   uint32_t fewer = counts.vector_registers;
   while (waves_per_simd(target, fewer) == waves)
      fewer--;
   return fmt::format("{}, limited by {} vector registers. With {} it would be {}.", start,
                      counts.vector_registers, fewer, waves_per_simd(target, fewer));
}

code_statistics statistics_of(const stage_target &target, const reported_registers &reported)
{
   const shader_metadata &metadata = target.metadata;
   // LLVM reports only the stage's own.
   const uint32_t rsrc1 = reported[SPI_SHADER_PGM_RSRC1_VS] | reported[SPI_SHADER_PGM_RSRC1_GS] |
                          reported[SPI_SHADER_PGM_RSRC1_PS] | reported[COMPUTE_PGM_RSRC1];
   const uint32_t vector_registers = (pgm_rsrc1::vgprs.of(rsrc1) + 1) * (256 / metadata.wave_size);
   return {
      .code_bytes = metadata.code_bytes,
      .wave_size = metadata.wave_size,
      .scalar_registers = (pgm_rsrc1::sgprs.of(rsrc1) + 1) * 8,
      .vector_registers = vector_registers,
      .spills = reported[spilled_sgprs] + reported[spilled_vgprs],
      .scratch_bytes = metadata.scratch_bytes_per_wave / metadata.wave_size,
      .shared_bytes = metadata.shared_bytes,
      .waves_per_simd = waves_per_simd(target, vector_registers),
   };
}

generated_code package(stage_target &target, std::string_view object, const code_request &request)
{
   const linked_code code = link_code(object, target.chip.hardware);
   shader_metadata &metadata = target.metadata;
   const reported_registers reported{code.reported_registers};
   metadata.code_bytes = code.instruction_bytes;
   metadata.scratch_bytes_per_wave =
      tmpring_size::widest_wavesize.of(reported[SPI_TMPRING_SIZE] |
                                       reported[COMPUTE_TMPRING_SIZE]) *
      target.chip.hardware.scratch_unit_bytes;
   target.set_registers(reported);

   generated_code result{.object = write_object(code, metadata, target.chip.hardware),
                         .code = code.bytes,
                         .statistics = statistics_of(target, reported)};
   if (!request.wants_assembly && !request.wants_statistics && !request.wants_analysis)
      return result;
   const std::vector<decoded_instruction> instructions =
      decode(code, target.chip, target.wave_size);
   result.statistics.instructions = uint32_t(instructions.size());
   if (request.wants_assembly) {
      const auto lines = request.wants_source_lines ? read_line_table(object)
                                                    : std::map<uint64_t, source_location>();
      result.assembly = print_listing(code, make_listing(code, instructions, lines), target.chip,
                                      metadata, target.log.sources());
   }
   if (request.wants_analysis) {
      result.listing = make_listing(code, instructions, read_line_table(object));
      count_live_registers(result.listing);
      result.occupancy = explain_occupancy(target, result.statistics);
   }
   return result;
}

} // namespace

void register_with_llvm()
{
   LLVMInitializeAMDGPUTargetInfo();
   LLVMInitializeAMDGPUTarget();
   LLVMInitializeAMDGPUTargetMC();
   LLVMInitializeAMDGPUAsmPrinter();
   LLVMInitializeAMDGPUDisassembler();
}

lowering_options lowering(const pipeline_state &state)
{
   return {.stages = stage_bit(shader_stage::vertex) | stage_bit(shader_stage::fragment) |
                     stage_bit(shader_stage::compute),
           .expanded_operations = operations_to_expand().reset(size_t(opcode::fract)),
           .clamps_indices = state.has_robust_buffer_access,
           .zeroes_shared_memory = true};
}

generated_code generate(const ir_shader &shader, const processor &chip, const code_request &request,
                        diagnostics &log)
{
   const pipeline_state &state = *request.state;
   const descriptor_layout layout(*state.descriptors, descriptor_bytes);
   const shader_usage usage(shader, layout);
   const uint32_t wave_size = choose_wave_size(state, usage);

   code_pipeline pipeline({triple, chip.name,
                           wave_size == 32 ? "+wavefrontsize32,+enable-flat-scratch"
                                           : "+wavefrontsize64,+enable-flat-scratch"});
   llvm_builder build(triple, pipeline.data_layout());
   if ((request.wants_assembly && request.wants_source_lines) || request.wants_analysis)
      build.keep_locations();
   const std::unique_ptr<stage_target> target =
      create_target(build, log, {shader, state, chip, layout, usage, wave_size});
   emit_shader(shader, *target);
   check_size(*target);
   pipeline.clean_up(build);
   const code_traits traits = prepare_code(build, usage, chip.hardware, wave_size);

   std::string llvm_ir = request.wants_llvm_ir ? build.print() : std::string();
   const emitted_object emitted = pipeline.emit(build, needless_passes(traits));
   if (!emitted.error.empty())
      log.fatal(shader.location, "cannot generate code for {}: {}", chip.name, emitted.error);
   generated_code result = package(*target, emitted.bytes, request);
   result.llvm_ir = std::move(llvm_ir);
   return result;
}

} // namespace tepui::amd
