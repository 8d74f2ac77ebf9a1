#include "compiler/targets/amd/llvm_passes.h"

namespace tepui::amd {
namespace {

// Most shaders are so small that a pass costs more to start, with the analyses that it asks for,
// than to run. A name that LLVM does not know is ignored.

/// For calls, globals, kernels, exceptions and vectors, none of which the emitter makes.
constexpr std::string_view for_other_languages[] = {
   "pre-isel-intrinsic-lowering",
   "expand-large-div-rem",
   "expand-large-fp-convert",
   "amdgpu-remove-incompatible-functions",
   "amdgpu-printf-runtime-binding",
   "amdgpu-lower-ctor-dtor",
   "Expand variadic functions",
   "amdgpu-always-inline",
   "always-inline",
   "amdgpu-lower-enqueued-block",
   "amdgpu-lower-module-lds",
   "infer-address-spaces",
   "mergeicmps",
   "expand-memcmp",
   "lower-constant-intrinsics",
   "replace-with-veclib",
   "partially-inline-libcalls",
   "expandvp",
   "post-inline-ee-instrument",
   "scalarize-masked-mem-intrin",
   "expand-reductions",
   "tlshoist",
   "amdgpu-annotate-kernel-features",
   "amdgpu-lower-kernel-arguments",
   "amdgpu-lower-buffer-fat-pointers",
   "lowerinvoke",
   "DummyCGSCCPass",
   "amdgpu-perf-hint",
   "fix-irreducible",
   "callbrprepare",
   "safe-stack",
   "stack-coloring",
   "reg-usage-propagation",
   "RegUsageInfoCollector",
   "removeredundantdebugvalues",
   "fixup-statepoint-caller-saved",
   "shrink-wrap",
   "fentry-insert",
   "xray-instrumentation",
   "livedebugvalues",
   "machine-sanmd",
   "stack-frame-layout",
};

constexpr std::string_view for_later_generations[] = {
   "gcn-create-vopd",
   "amdgpu-insert-delay-alu",
   "amdgpu-mark-last-scratch-load",
};

/// The tree's passes or the emitter have done their work.
constexpr std::string_view done_already[] = {
   "amdgpu-promote-alloca",
   "separate-const-offset-from-gep",
   "slsr",
   "nary-reassociate",
   "early-cse",
   "licm",
   "canon-freeze",
   "loop-reduce",
   "consthoist",
   "load-store-vectorizer",
};

constexpr std::string_view for_branches[] = {
   "unreachableblockelim",
   "lowerswitch",
   "flattencfg",
   "amdgpu-unify-divergent-exit-nodes",
   "unify-loop-exits",
   "structurizecfg",
   "si-annotate-control-flow",
   "amdgpu-rewrite-undef-for-phi",
   "lcssa",
   "early-tailduplication",
   "opt-phis",
   "early-machinelicm",
   "machine-cse",
   "machine-sink",
   "si-opt-vgpr-liverange",
   "machinelicm",
   "postra-machine-sink",
   "tailduplication",
};

constexpr std::string_view for_atomics[] = {"amdgpu-atomic-optimizer", "atomic-expand"};

/// The first miscompiles (see remove_empty_blocks). The second moves a sum down past branches, and
/// so keeps all its terms alive. The third joins loads of samples into an instruction that Mesa
/// found not to work on RDNA4.
constexpr std::string_view harmful[] = {"codegenprepare", "sink", "amdgpu-image-intrinsic-opt"};

/// These save instructions by moving them out of branches and loops, whatever that keeps alive.
constexpr std::string_view for_spare_registers[] = {"machine-cse", "early-machinelicm"};

/// These take quadratic time even where a long block is split: the first sees a whole loop, and by
/// the second the pieces are joined again.
constexpr std::string_view for_short_blocks[] = {"early-machinelicm", "postmisched"};

} // namespace

pass_names needless_passes(const code_traits &traits)
{
   pass_names names;
   const auto skip = [&](std::span<const std::string_view> group) {
      names.insert(names.end(), group.begin(), group.end());
   };
   skip(for_other_languages);
   if (traits.is_rdna2)
      skip(for_later_generations);
   skip(done_already);
   skip(harmful);
   if (traits.has_split_blocks)
      skip(for_short_blocks);
   if (!traits.has_atomics)
      skip(for_atomics);
   // Those for atomics can add branches.
   if (!traits.has_branches && !traits.has_atomics)
      skip(for_branches);
   else if (traits.is_crowded)
      skip(for_spare_registers);
   return names;
}

} // namespace tepui::amd
