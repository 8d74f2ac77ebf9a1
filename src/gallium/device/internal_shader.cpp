#include "gallium/device/internal_shader.h"

#include "compiler/glsl/linker.h"
#include "compiler/passes/specialize.h"
#include "gallium/device/adapter.h"

namespace tepui::gallium {

namespace {

ir_shader link_internal(shader_stage stage, const std::string &text, diagnostics &log)
{
   const auto check = [&] {
      if (log.has_errors())
         throw device_error(VK_ERROR_UNKNOWN, "the driver's own shader is wrong: " + log.render());
   };
   const glsl::preprocessor_options options{.stage = stage};
   glsl::preprocessor tokens("driver", text, options, log);
   std::vector<glsl::unit> units;
   units.push_back(glsl::parse(tokens, {}, log));
   check();
   glsl::linked_stage linked = glsl::link_stage(std::move(units), log);
   glsl::link_program({&linked, 1}, {}, log);
   check();
   specialize(linked.shader, {}, log);
   return std::move(linked.shader);
}

} // namespace

internal_shader::internal_shader(shader_stage stage, const std::string &glsl)
   : shader(link_internal(stage, glsl, log))
{
}

} // namespace tepui::gallium
