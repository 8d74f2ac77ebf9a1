#pragma once

#include "compiler/api/options.h"
#include "util/diagnostics.h"

namespace tepui {

struct named_statistic {
   std::string name;
   uint64_t value;
};

/// Only what the options ask for is filled in.
struct compiled_shader {
   /// The first that went into it.
   size_t input = 0;
   std::optional<shader_stage> stage;
   std::string entry_point = "main";

   std::string preprocessed;
   std::string reflection;
   std::string ir;
   std::vector<uint32_t> spirv;
   std::string assembly;
   std::string llvm_ir;
   std::string object;
   std::string code;
   std::string analysis;
   std::vector<named_statistic> statistics;
};

struct resolved_diagnostic {
   severity level;
   std::string file;
   uint32_t line;
   uint32_t column;
   std::string message;
};

struct compile_result {
   tepui_status status = TEPUI_SUCCESS;
   std::string log;
   std::vector<resolved_diagnostic> messages;
   /// Empty unless the compile succeeded.
   std::vector<compiled_shader> shaders;
   std::vector<std::string> dependencies;
   std::vector<tepui_phase> phases;

   /// Ends the result with an error that is not about the input.
   void fail(tepui_status reason, const std::string &message);
};

/// The whole compiler. It throws only std::bad_alloc, when not even a message can be made.
compile_result compile(const compile_options &options, std::span<const compile_input> inputs);

} // namespace tepui
