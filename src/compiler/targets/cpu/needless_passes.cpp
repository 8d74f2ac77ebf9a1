#include "compiler/targets/cpu/machine.h"

namespace tepui::host {
namespace {

// Most shaders are so small that a pass costs more to start, with the analyses that it asks for,
// than to run. A name that LLVM does not know is ignored.

/// For what the emitter never makes: exceptions, collectors, tiles, x87, hardening and debugging.
constexpr std::string_view for_other_code[] = {
   "expand-large-div-rem",
   "expand-large-fp-convert",
   "lower-amx-intrinsics",
   "lower-amx-type",
   "mergeicmps",
   "expand-memcmp",
   "gc-lowering",
   "shadow-stack-gc-lowering",
   "lower-constant-intrinsics",
   "replace-with-veclib",
   "partially-inline-libcalls",
   "expandvp",
   "post-inline-ee-instrument",
   "tlshoist",
   "x86-partial-reduction",
   "indirectbr-expand",
   "dwarf-eh-prepare",
   "callbrprepare",
   "safe-stack",
   "x86argumentstackrebase",
   "stack-coloring",
   "localstackalloc",
   "x86-slh",
   "tilepreconfig",
   "fasttileconfig",
   "fastpretileconfig",
   "tileconfig",
   "lowertilecopy",
   "x86-codegen",
   "x86-lvi-load",
   "removeredundantdebugvalues",
   "fixup-statepoint-caller-saved",
   "kcfi",
   "gc-analysis",
   "fentry-insert",
   "xray-instrumentation",
   "patchable-function",
   "funclet-layout",
   "stackmap-liveness",
   "livedebugvalues",
   "machine-sanmd",
   "stack-frame-layout",
   "x86-seses",
   "x86-return-thunks",
   "cfi-instr-inserter",
   "x86-lvi-ret",
   "pseudo-probe-inserter",
   "unpack-mi-bundles",
   "regallocscoringpass",
   "detect-dead-lanes",
   "rename-independent-subregs",
};

/// They tune scalar code, or gain too little to measure.
constexpr std::string_view not_worth_their_time[] = {
   "loop-simplify",
   "canon-freeze",
   "loop-reduce",
   "consthoist",
   "interleaved-access",
   "codegenprepare",
   "x86-domain-reassignment",
   "early-tailduplication",
   "early-ifcvt",
   "machine-combiner",
   "x86-cmov-conversion",
   "lrshrink",
   "x86-optimize-LEAs",
   "x86-cf-opt",
   "x86-avoid-SFB",
   "machinelicm",
   "postra-machine-sink",
   "shrink-wrap",
   "machine-latecleanup",
   "tailduplication",
   "post-RA-sched",
   "x86-execution-domain-fix",
   "x86-fixup-bw-insts",
   "x86-fixup-LEAs",
   "x86-fixup-inst-tuning",
   "x86-fixup-vector-constants",
   "x86-compress-evex",
};

} // namespace

pass_names needless_passes()
{
   pass_names names(std::begin(for_other_code), std::end(for_other_code));
   names.insert(names.end(), std::begin(not_worth_their_time), std::end(not_worth_their_time));
   return names;
}

} // namespace tepui::host
