// The order of the passes. docs/passes.md says what each one does.

#include "compiler/passes/passes.h"

#include "compiler/ir/validate.h"
#include "compiler/passes/compact.h"
#include "compiler/passes/convert_ifs.h"
#include "compiler/passes/graft_temporaries.h"
#include "compiler/passes/inline_functions.h"
#include "compiler/passes/localize_globals.h"
#include "compiler/passes/promote_locals.h"
#include "compiler/passes/propagate_copies.h"
#include "compiler/passes/remove_dead_code.h"
#include "compiler/passes/remove_dead_stores.h"
#include "compiler/passes/share_subexpressions.h"
#include "compiler/passes/simplify_control_flow.h"
#include "compiler/passes/split_aggregates.h"
#include "compiler/passes/tag_precise.h"
#include "compiler/passes/unroll_loops.h"
#include "util/diagnostics.h"

/// Runs a pass, validates what it leaves, and gives its progress.
#define PASS(pass, shader, ...) checked(pass(shader __VA_OPT__(, ) __VA_ARGS__), shader, #pass)

namespace tepui {
namespace {

using inlining = inlining_options::policy;

/// Each round can unroll one more level of loops. Most shaders need one round, and few need three.
constexpr unsigned round_limit = 8;

/// A driver unrolls for its own hardware, so SPIR-V is unrolled only where it gets no longer.
constexpr unrolling_options unrolling_for_spirv{.trips = 4, .cost = 8};
constexpr unrolling_options unrolling_for_targets{.trips = 32, .cost = 640};

bool checked(bool progress, const ir_shader &shader, std::string_view pass)
{
   if (progress)
      assert_valid(shader, pass);
   return progress;
}

void clean_up(ir_shader &shader)
{
   PASS(promote_locals, shader);
   PASS(propagate_copies, shader);
   PASS(remove_dead_code, shader);
   if (PASS(remove_dead_stores, shader))
      PASS(remove_dead_code, shader);
}

/// The passes that change the shape of the code. Only they give clean_up more to do.
bool restructure(ir_shader &shader, unrolling_options &unrolling)
{
   bool progress = PASS(simplify_control_flow, shader);
   progress |= PASS(unroll_loops, shader, unrolling);
   progress |= PASS(split_aggregates, shader);
   progress |= PASS(convert_ifs, shader);
   return progress;
}

void optimize(ir_shader &shader, unrolling_options &unrolling)
{
   clean_up(shader);
   for (unsigned round = 1; round < round_limit && restructure(shader, unrolling); round++)
      clean_up(shader);

   const bool has_new_trees = PASS(graft_temporaries, shader);
   PASS(share_subexpressions, shader);
   if (has_new_trees)
      PASS(remove_dead_code, shader);
}

/// Precise tagging comes before all else: inlining and propagation lose the declarations.
void flatten_calls(ir_shader &shader, inlining callees, diagnostics &log)
{
   PASS(tag_precise, shader);
   PASS(inline_functions, shader, {.callees = callees}, log);
   PASS(localize_globals, shader);
}

void optimize_lowered(ir_shader &shader)
{
   unrolling_options unrolling = unrolling_for_targets;
   optimize(shader, unrolling);
}

/// Constants travel down the pipeline, and then disuse travels up.
void optimize_across(std::span<ir_shader *const> stages)
{
   const auto optimize_pair = [&](size_t consumer) {
      if (!optimize_varyings(*stages[consumer - 1], *stages[consumer]))
         return false;
      optimize_lowered(*stages[consumer - 1]);
      optimize_lowered(*stages[consumer]);
      return true;
   };

   bool progress = false;
   for (size_t consumer = 1; consumer < stages.size(); consumer++)
      progress |= optimize_pair(consumer);
   for (size_t consumer = stages.size(); progress && consumer-- > 1;)
      optimize_pair(consumer);
   for (size_t consumer = 1; consumer < stages.size(); consumer++)
      pack_varyings(*stages[consumer - 1], *stages[consumer]);
}

} // namespace

void prepare_for_spirv(ir_shader &shader)
{
   PASS(tag_precise, shader);
}

void optimize_for_spirv(ir_shader &shader, diagnostics &log)
{
   flatten_calls(shader, inlining::profitable, log);
   unrolling_options unrolling = unrolling_for_spirv;
   optimize(shader, unrolling);
   compact(shader, kept_variables::stage_interface);
}

void prepare_for_target(std::span<ir_shader *const> stages, const lowering_options &options,
                        bool optimizes, diagnostics &log)
{
   for (ir_shader *shader : stages) {
      flatten_calls(*shader, inlining::everything, log);
      if (optimizes) {
         // Loops are unrolled once they are lowered, when their real cost shows.
         unrolling_options unrolling = unrolling_for_spirv;
         optimize(*shader, unrolling);
      }
      lower(*shader, options, log);
      if (log.has_errors())
         return;
      assert_valid(*shader, "lower");
      optimizes ? optimize_lowered(*shader) : clean_up(*shader);
   }

   if (optimizes)
      optimize_across(stages);
   for (ir_shader *shader : stages) {
      compact(*shader, kept_variables::none);
      assert_valid(*shader, "compact");
   }
}

} // namespace tepui
