#include "support/compilation.h"

#include "compiler/glsl/linker.h"
#include "compiler/ir/text.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/passes.h"
#include "compiler/passes/specialize.h"

#include <stdexcept>

namespace tepui::test {

void compilation::fail() const
{
   throw std::runtime_error(log.render());
}

void compilation::check(const ir_shader &shader) const
{
   if (log.has_errors())
      fail();
   if (const std::string problem = validate(shader); !problem.empty())
      throw std::runtime_error("invalid IR: " + problem);
}

ir_shader compilation::glsl(shader_stage stage, const std::string &text)
{
   return run([&] {
      const glsl::preprocessor_options options{.stage = stage};
      glsl::preprocessor tokens(fmt::format("test.{}", info(stage).file_extension), text, options,
                                log);
      std::vector<glsl::unit> units;
      units.push_back(glsl::parse(tokens, {}, log));
      if (log.has_errors())
         fail();
      glsl::linked_stage linked = glsl::link_stage(std::move(units), log);
      if (!log.has_errors())
         glsl::link_program({&linked, 1}, {}, log);
      check(linked.shader);
      return std::move(linked.shader);
   });
}

ir_shader compilation::ir(const std::string &text)
{
   ir_shader shader = run([&] { return parse_ir("test.ir", text, log); });
   check(shader);
   return shader;
}

void compilation::optimize(ir_shader &shader)
{
   run([&] { optimize_for_spirv(shader, log); });
   check(shader);
}

void compilation::lower(std::span<ir_shader *const> stages, bool optimizes,
                        const lowering_options &options)
{
   run([&] {
      for (ir_shader *shader : stages)
         specialize(*shader, {}, log);
      prepare_for_target(stages, options, optimizes, log);
   });
   for (const ir_shader *shader : stages)
      check(*shader);
}

void compilation::lower(ir_shader &shader, bool optimizes, const lowering_options &options)
{
   ir_shader *const stage = &shader;
   lower({&stage, 1}, optimizes, options);
}

} // namespace tepui::test
