#pragma once

#include "compiler/llvm/builder.h"

#include <vector>

namespace tepui {

/// The strings must be static.
struct machine_description {
   /// Empty for a machine that LLVM does not know. Its pipeline cannot emit.
   std::string_view triple;
   std::string_view processor;
   std::string_view features;
   /// Without, code is made several times as fast, and keeps its values on the stack.
   bool optimizes = true;

   bool operator==(const machine_description &) const = default;
};

/// Passes of LLVM's code generator, by the names that `llc -debug-pass=Arguments` shows.
using pass_names = std::vector<std::string_view>;

struct emitted_object {
   /// A relocatable ELF file.
   std::string bytes;
   /// What LLVM reported; the bytes mean nothing unless this is empty.
   std::string error;
};

/// A target machine with its passes, borrowed from a pool: making them takes longer than compiling
/// a typical shader. The target must be registered with LLVM.
class code_pipeline {
public:
   explicit code_pipeline(const machine_description &machine);
   code_pipeline(const code_pipeline &) = delete;
   ~code_pipeline();

   std::string_view data_layout() const;
   /// Folds, shares, regroups and removes what scalarising has laid bare.
   void clean_up(llvm_builder &build);
   /// Only folds, shares and removes.
   void share_values(llvm_builder &build);
   emitted_object emit(llvm_builder &build, const pass_names &skipped);

   struct instance;

private:
   std::unique_ptr<instance> borrowed;
};

} // namespace tepui
