#include "compiler/targets/intel/generator.h"

#include "compiler/llvm/code_pipeline.h"
#include "compiler/llvm/register_pressure.h"
#include "compiler/machine/passes.h"
#include "compiler/targets/elf_file.h"
#include "compiler/targets/intel/isa/validate.h"
#include "compiler/targets/intel/listing.h"
#include "compiler/targets/intel/select/select.h"
#include "compiler/targets/intel/stages/stage_target.h"

#include <algorithm>
#include <bit>

namespace tepui::intel {
namespace {

constexpr uint32_t prefetched_bytes = 128;
constexpr uint32_t tables_alignment = 64;
constexpr uint32_t least_scratch_bytes = 1024;

// Of a dual subslice.
constexpr uint32_t execution_units = 16;
constexpr uint32_t threads_per_unit = 7;
constexpr uint32_t shared_bytes_per_subslice = 128 << 10;

std::unique_ptr<stage_target> create_target(llvm_builder &build, diagnostics &log,
                                            const shader_setup &setup)
{
   switch (setup.shader.stage) {
   case shader_stage::vertex: return create_vertex_target(build, log, setup);
   case shader_stage::fragment: return create_fragment_target(build, log, setup);
   default: return create_compute_target(build, log, setup);
   }
}

/// The widths to try, widest first.
std::vector<uint8_t> choose_widths(const ir_shader &shader, const pipeline_state &state,
                                   const shader_survey &survey)
{
   if (shader.stage == shader_stage::vertex || survey.needs_simd8)
      return {8};
   if (shader.stage == shader_stage::compute && survey.invocations > 8 * threads_per_workgroup &&
       state.wave_size != 8)
      return {16};
   if (state.wave_size)
      return {uint8_t(state.wave_size == 8 ? 8 : 16)};
   if (shader.stage == shader_stage::compute && survey.invocations <= 8)
      return {8};
   return {16, 8};
}

bool allocate(mir::program &code, uint32_t registers, bool may_spill)
{
   code.classes = {{uint16_t(registers * units_per_register), units_per_register}};
   mir::remove_unused(code);
   mir::coalesce_copies(code);
   mir::schedule(code);
   mir::leave_ssa(code);
   mir::coalesce_webs(code);
   if (!mir::allocate_registers(code, may_spill))
      return false;
#ifndef NDEBUG
   if (const std::string problem = mir::check_allocation(code); !problem.empty())
      throw std::logic_error(problem);
#endif
   return true;
}

/// Without a limit, that is one try with all registers.
bool allocate_within(mir::program &code, uint32_t limit, bool may_spill)
{
   constexpr uint32_t step = 4;
   for (; limit && limit < general_registers; limit += step) {
      mir::program attempt = code;
      if (allocate(attempt, limit, true)) {
         code = std::move(attempt);
         return true;
      }
   }
   return allocate(code, general_registers, may_spill);
}

std::string assemble(const placed_block &instructions)
{
   std::string bytes;
   bytes.reserve(instructions.size() * instruction_bytes + prefetched_bytes + tables_alignment);
   for (const instruction &in : instructions) {
      if (const std::string_view rule = broken_restriction(in); !rule.empty())
         throw std::logic_error(fmt::format("'{}' breaks the rule that {}", print(in), rule));
      bytes += tepui::bytes_of(encode(in));
   }
   return bytes;
}

uint32_t resident_threads(const stage_target &target)
{
   if (!target.metadata.shared_bytes)
      return threads_per_unit;
   const uint32_t groups =
      shared_bytes_per_subslice / std::bit_ceil(std::max(target.metadata.shared_bytes, 1024U));
   const uint32_t threads = groups * ((target.survey.invocations - 1) / target.simd_width + 1);
   return std::min(threads_per_unit, (threads - 1) / execution_units + 1);
}

std::string explain_occupancy(const code_statistics &counts)
{
   const std::string start = fmt::format("{} of {} SIMD{} threads per EU", counts.waves_per_simd,
                                         threads_per_unit, counts.wave_size);
   if (counts.waves_per_simd == threads_per_unit)
      return start + ": nothing in the shader limits it.";
   return start + fmt::format(", limited by {} bytes of shared memory.", counts.shared_bytes);
}

/// Returns the bytes that a thread uses.
uint32_t place_spills(stage_target &target, kernel &built)
{
   built.first_spill_register = target.low_array_bytes / register_bytes;
   const uint32_t end = target.low_array_bytes + built.code.spill_area_units * unit_bytes;
   if (end > spill_reach_bytes)
      target.log.fatal(target.shader.location,
                       "the shader is too large for {}: it spills more than the limit of {} bytes",
                       target_name, spill_reach_bytes - target.low_array_bytes);
   const uint32_t bytes =
      target.high_array_bytes ? spill_reach_bytes + target.high_array_bytes : end;
   target.metadata.scratch_bytes = bytes ? std::bit_ceil(std::max(bytes, least_scratch_bytes)) : 0;
   return bytes;
}

generated_code package(stage_target &target, kernel &built, const code_request &request)
{
   const uint32_t scratch_bytes = place_spills(target, built);
   std::vector<placed_block> blocks = place_instructions(built);
   add_dependencies(blocks);
   const placed_block instructions = resolve_jumps(blocks);

   generated_code result{.code = assemble(instructions)};
   shader_metadata &metadata = target.metadata;
   metadata.code_bytes = uint32_t(result.code.size());
   metadata.tables_offset = (metadata.code_bytes + prefetched_bytes + tables_alignment - 1) /
                            tables_alignment * tables_alignment;
   metadata.tables_bytes = uint32_t(target.tables.size());
   result.code.resize(metadata.tables_offset);
   result.code += target.tables;
   const shader_object object{result.code, metadata};
   result.object = write_object(object);

   result.statistics = {
      .instructions = uint32_t(instructions.size()),
      .code_bytes = metadata.code_bytes,
      .wave_size = target.simd_width,
      .vector_registers =
         std::ranges::max(instructions, {}, &placed_instruction::live_registers).live_registers,
      .spills = built.code.spilled_registers,
      .scratch_bytes = scratch_bytes / target.simd_width,
      .shared_bytes = metadata.shared_bytes,
      .waves_per_simd = resident_threads(target),
      .sends = uint32_t(std::ranges::count_if(instructions, &instruction::is_send)),
   };
   if (request.wants_analysis) {
      result.listing = make_listing(instructions);
      result.occupancy = explain_occupancy(result.statistics);
   }
   if (request.wants_assembly) {
      std::vector<listed_instruction> listing = make_listing(instructions);
      for (listed_instruction &listed : listing)
         listed.location = request.wants_source_lines ? listed.location : source_location();
      result.assembly = print_listing(listing, object, target.log.sources());
   }
   return result;
}

std::optional<generated_code> generate_in(const shader_setup &setup, const code_request &request,
                                          bool may_spill, diagnostics &log)
{
   code_pipeline pipeline({});
   llvm_builder build("", "");
   if ((request.wants_assembly && request.wants_source_lines) || request.wants_analysis)
      build.keep_locations();
   const std::unique_ptr<stage_target> target = create_target(build, log, setup);
   emit_stage(*target);
   legalize_types(build);
   pipeline.clean_up(build);
   shape_blocks(build);
   hoist_constant_reads(build);

   const uint32_t limit =
      request.register_limit ? target->payload_registers + request.register_limit : 0;
   kernel built = select_instructions(build, target->messages, setup.simd_width);
   if (!allocate_within(built.code, limit, false)) {
      reduce_register_pressure(build);
      built = select_instructions(build, target->messages, setup.simd_width);
      if (!allocate_within(built.code, limit, may_spill))
         return std::nullopt;
   }
   generated_code result = package(*target, built, request);
   if (request.wants_llvm_ir)
      result.llvm_ir = build.print();
   return result;
}

} // namespace

lowering_options lowering(const pipeline_state &state)
{
   return {.stages = stage_bit(shader_stage::vertex) | stage_bit(shader_stage::fragment) |
                     stage_bit(shader_stage::compute),
           .expanded_operations = operations_to_expand().reset(size_t(opcode::fract)),
           .derives_invocation_ids = false,
           .clamps_indices = state.has_robust_buffer_access,
           .zeroes_shared_memory = true};
}

generated_code generate(const ir_shader &shader, const code_request &request, diagnostics &log)
{
   const pipeline_state &state = *request.state;
   const descriptor_layout layout(*state.descriptors, descriptor_bytes);
   const shader_survey survey(shader, state, layout, log);
   const std::vector<uint8_t> widths = choose_widths(shader, state, survey);
   for (const uint8_t width : widths) {
      if (std::optional<generated_code> result = generate_in({shader, state, layout, survey, width},
                                                             request, width == widths.back(), log))
         return std::move(*result);
   }
   log.fatal(shader.location, "the shader's inputs leave too few of the {} registers of {}",
             general_registers, target_name);
}

} // namespace tepui::intel
