#pragma once

#include "compiler/api/options.h"

namespace tepui {

/// The arguments of tepui_compile, checked and in their C++ form. It points into them.
class c_arguments final : private glsl::include_resolver {
public:
   /// Throws a compile_failure.
   c_arguments(const tepui_options *given, const tepui_input *given_inputs, size_t input_count);
   c_arguments(const c_arguments &) = delete;

   compile_options options;
   std::vector<compile_input> inputs;

private:
   void read_options(const tepui_options &given);
   void read_state(const tepui_pipeline_state &given);
   void read_input(const tepui_input &given);

   glsl::include_result resolve(std::string_view requested, glsl::include_kind kind,
                                std::string_view requester, uint32_t depth) override;

   tepui_include_callback callback = nullptr;
   void *user_data = nullptr;
};

} // namespace tepui
