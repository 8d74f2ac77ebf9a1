#include "compiler/glsl/link/steps.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

/// Which stages may be in one program, and in which versions.
void check_stage_set(std::span<const linked_stage> stages, const link_options &options,
                     diagnostics &log)
{
   stage_mask present = 0;
   for (const linked_stage &stage : stages)
      present |= stage_bit(stage.shader.stage);
   const auto has = [&](shader_stage stage) { return (present & stage_bit(stage)) != 0; };
   const linked_stage &first = stages.front();
   const linked_stage &last = stages.back();
   const source_location at = last.shader.location;

   if (stages.size() > 1 && has(shader_stage::compute))
      return log.error(at, "a compute shader cannot be linked with another stage");
   if (first.shader.stage <= shader_stage::geometry &&
       (has(shader_stage::task) || has(shader_stage::mesh)))
      return log.error(at, "task and mesh shaders cannot be linked with a {} shader",
                       stage_name(first.shader.stage));
   if (first.shader.stage <= shader_stage::fragment && last.shader.stage > shader_stage::compute)
      return log.error(at, "ray-tracing shaders cannot be linked with a {} shader",
                       stage_name(first.shader.stage));
   for (const linked_stage &stage : stages) {
      if (stage.dialect.targets_spirv() != first.dialect.targets_spirv())
         return log.error(stage.shader.location, "OpenGL cannot link SPIR-V with GLSL");
   }
   if (first.dialect.targets_spirv())
      return;

   for (const linked_stage &stage : stages) {
      const language &dialect = stage.dialect;
      if (dialect.es != first.dialect.es)
         return log.error(stage.shader.location, "GLSL ES cannot be linked with desktop GLSL");
      if (dialect.es && dialect.version != first.dialect.version)
         return log.error(stage.shader.location,
                          "the shaders of an ES program must have one version");
   }
   if (options.is_separable || has(shader_stage::compute))
      return;

   const auto need = [&](bool is_needed, shader_stage stage) {
      if (is_needed && !has(stage))
         log.error(at, "the program also needs a {} shader", stage_name(stage));
   };
   need(first.dialect.es || first.shader.stage != shader_stage::fragment, shader_stage::vertex);
   need(first.dialect.es, shader_stage::fragment);
   need(has(shader_stage::tessellation_control), shader_stage::tessellation_evaluation);
   need(first.dialect.es && has(shader_stage::tessellation_evaluation),
        shader_stage::tessellation_control);
}

/// Until GLSL 1.40 a vertex shader must write its position.
void check_position(const linked_stage &stage, diagnostics &log)
{
   if (stage.shader.stage != shader_stage::vertex || stage.dialect.es ||
       stage.dialect.version >= 140)
      return;
   const bool is_written =
      std::ranges::any_of(stage.shader.variables, [](const ir_variable *output) {
         return output->qualifiers.builtin == builtin_variable::position &&
                output->is_statically_written;
      });
   if (!is_written)
      log.error(stage.shader.location,
                "before GLSL 1.40, a vertex shader must write 'gl_Position'");
}

} // namespace

linked_program link_program(std::span<linked_stage> stages, const link_options &options,
                            diagnostics &log)
{
   linked_program program;
   if (stages.empty())
      return program;
   check_stage_set(stages, options, log);
   if (log.has_errors())
      return program;

   linked_stage *last_before_rasterization = nullptr;
   for (linked_stage &stage : stages) {
      if (stage.shader.stage <= shader_stage::geometry &&
          stage.shader.stage != shader_stage::tessellation_control)
         last_before_rasterization = &stage;
      if (!stage.dialect.targets_spirv()) {
         check_position(stage, log);
         check_opengl_limits(stage.shader, log);
      }
   }
   if (last_before_rasterization)
      program.captures = link_transform_feedback(last_before_rasterization->shader, options, log);
   else if (!options.feedback_varyings.empty())
      log.error(stages.front().shader.location,
                "transform feedback needs a stage that outputs vertices");
   link_interfaces(stages, options, log);
   link_resources(stages, options, program, log);
   return program;
}

} // namespace tepui::glsl
