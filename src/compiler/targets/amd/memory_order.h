#pragma once

#include "compiler/targets/amd/stage_target.h"

namespace tepui::amd {

/// The fence that an operation's semantics put before it, and the one after it.
void release(llvm_builder &build, const ir_memory_order &order);
void acquire(llvm_builder &build, const ir_memory_order &order);

/// For a load or store with these memory_access bits.
uint32_t cache_policy_of(const shader_setup &setup, uint8_t access, bool is_store);
uint32_t atomic_cache_policy(const shader_setup &setup);

/// What a buffer or image atomic is told besides its data.
struct resource_atomic {
   /// LLVM's intrinsic is this, the operation, and then `suffix`.
   std::string_view prefix;
   std::string_view suffix;
   std::vector<llvm_value> address;
};

/// Any but a load, with no fences.
llvm_value emit_resource_atomic(stage_target &target, const resource_atomic &where,
                                const atomic_call &call);

} // namespace tepui::amd
