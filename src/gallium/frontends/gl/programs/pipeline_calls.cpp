#include "gallium/frontends/gl/programs/program_objects.h"

namespace tepui::gl {
namespace {

constexpr GLbitfield stage_bits[stage_count] = {
   GL_VERTEX_SHADER_BIT,   GL_TESS_CONTROL_SHADER_BIT, GL_TESS_EVALUATION_SHADER_BIT,
   GL_GEOMETRY_SHADER_BIT, GL_FRAGMENT_SHADER_BIT,     GL_COMPUTE_SHADER_BIT,
};

program_pipeline &pipeline_named(context &gl, GLuint name)
{
   check_operation(name != 0, "0 is not the name of a program pipeline");
   return *gl.programs->pipelines.realize(name, true);
}

std::string sampler_fault(const stage_programs &programs)
{
   std::array<const image_shape *, limits::max_combined_texture_image_units> shapes{};
   for (unsigned stage = 0; stage < stage_count; stage++) {
      if (!programs[stage])
         continue;
      const executable &linked = *programs[stage]->linked;
      for (const stage_binding &binding : linked.stages[stage]->bindings) {
         if (binding.holds != stage_binding::kind::texture)
            continue;
         for (const int32_t unit : std::span(linked.units).subspan(binding.first, binding.count)) {
            const image_shape *other = std::exchange(shapes[unit], &binding.shape);
            if (other && *other != binding.shape)
               return fmt::format("samplers of different types use texture unit {}", unit);
         }
      }
   }
   return {};
}

/// A block's instance name is no part of its members' names, but an array of vertices is.
bool have_one_name(const program_resource &output, const program_resource &input)
{
   const auto bare = [](const program_resource &varying) {
      std::string name = varying.name;
      const size_t bracket = name.find("[0]");
      return varying.is_per_vertex && bracket != name.npos ? name.erase(bracket, 3) : name;
   };
   return bare(output) == bare(input);
}

/// OpenGL ES 3.2, 7.4.1: between programs, every input must have an output that is just like it.
std::string interface_fault(const executable &producer, const executable &consumer)
{
   for (const program_resource &input : consumer.interfaces[input_interface]) {
      const size_t bracket = input.name.find('[');
      if (input.name.starts_with("gl_") ||
          (input.is_per_vertex && input.name.compare(bracket, 3, "[0]") != 0))
         continue;
      const auto matches = [&](const program_resource &output) {
         const bool may_differ_in_size = input.is_per_vertex || output.is_per_vertex;
         return output.location == input.location && output.is_patch == input.is_patch &&
                (input.location >= 0 || have_one_name(output, input)) &&
                type_enumerant(output.type) == type_enumerant(input.type) &&
                (may_differ_in_size || output.array_size == input.array_size);
      };
      if (std::ranges::none_of(producer.interfaces[output_interface], matches))
         return fmt::format("the input '{}' matches no output of the stage before", input.name);
   }
   return {};
}

std::string composition_fault(const context &gl, const stage_programs &programs)
{
   if (std::ranges::count(programs, nullptr) == stage_count)
      return "the program pipeline has no programs";
   const program_object *previous = nullptr;
   for (unsigned stage = 0; stage < stage_count; stage++) {
      const program_object *program = programs[stage];
      if (!program)
         continue;
      if (!program->linked->request.is_separable)
         return fmt::format("program {} is not separable", program->name);
      for (unsigned other = 0; other < stage_count; other++) {
         if (program->linked->stages[other] && programs[other] != program)
            return fmt::format("program {} is used for only some of its stages", program->name);
      }
      if (program != previous && std::count(&programs[0], &programs[stage], program) != 0)
         return fmt::format("another program comes between the stages of program {}",
                            program->name);
      if (gl.is_es() && previous && previous != program && stage != compute_stage) {
         if (std::string fault = interface_fault(*previous->linked, *program->linked);
             !fault.empty())
            return fault;
      }
      previous = program;
   }
   return {};
}

} // namespace

std::string pipeline_fault(const context &gl, const stage_programs &programs,
                           bool is_pipeline_object)
{
   if (std::string fault = is_pipeline_object ? composition_fault(gl, programs) : "";
       !fault.empty())
      return fault;
   const bool has_later_stage =
      programs[control_stage] || programs[evaluation_stage] || programs[geometry_stage];
   if (is_pipeline_object && has_later_stage && !programs[vertex_stage])
      return "tessellation and geometry shaders need a vertex shader";
   if (gl.is_es() && is_pipeline_object) {
      if (!programs[vertex_stage] != !programs[fragment_stage])
         return "OpenGL ES needs both a vertex and a fragment shader";
      if (!programs[control_stage] != !programs[evaluation_stage])
         return "OpenGL ES needs both tessellation shaders or neither";
   }
   return sampler_fault(programs);
}

void api::GenProgramPipelines(context &gl, GLsizei count, GLuint *names)
{
   gl.programs->pipelines.reserve(count, names);
}

void api::CreateProgramPipelines(context &gl, GLsizei count, GLuint *names)
{
   gl.programs->pipelines.create(count, names);
}

void api::DeleteProgramPipelines(context &gl, GLsizei count, const GLuint *names)
{
   program_state &state = *gl.programs;
   for (const GLuint name : counted(count, names)) {
      if (state.pipelines.remove(name) == state.pipeline && state.pipeline) {
         state.pipeline = nullptr;
         note_new_programs(gl);
      }
   }
}

GLboolean api::IsProgramPipeline(context &gl, GLuint pipeline)
{
   return gl.programs->pipelines.find(pipeline) != nullptr;
}

void api::BindProgramPipeline(context &gl, GLuint pipeline)
{
   check_operation(!is_capturing(gl), "transform feedback is active");
   gl.programs->pipeline = gl.programs->pipelines.realize(pipeline, true);
   if (!gl.programs->current)
      note_new_programs(gl);
}

void api::UseProgramStages(context &gl, GLuint pipeline, GLbitfield stages, GLuint program)
{
   program_pipeline &target = pipeline_named(gl, pipeline);
   GLbitfield known_bits = 0;
   for (unsigned stage = 0; stage < stage_count; stage++)
      known_bits |= gl.knows(shader_types[stage]) ? stage_bits[stage] : 0;
   check_value(stages == GL_ALL_SHADER_BITS || !(stages & ~known_bits), "a bit names no stage");
   const bool is_in_use = gl.programs->pipeline.get() == &target && !gl.programs->current;
   check_operation(!is_in_use || !is_capturing(gl), "transform feedback is active");
   const std::shared_ptr<program_object> used = program ? program_named(gl, program) : nullptr;
   check_operation(!used || (used->is_linked && used->linked->request.is_separable),
                   "the program was not linked as a separable one");

   for (unsigned stage = 0; stage < stage_count; stage++) {
      if (stages & stage_bits[stage])
         target.stages[stage] = used && used->linked->stages[stage] ? used : nullptr;
   }
   if (is_in_use)
      note_new_programs(gl);
}

void api::ActiveShaderProgram(context &gl, GLuint pipeline, GLuint program)
{
   std::shared_ptr<program_object> active = program ? program_named(gl, program) : nullptr;
   program_pipeline &target = pipeline_named(gl, pipeline);
   check_operation(!active || active->is_linked, "the program is not linked");
   target.active = std::move(active);
}

void api::ValidateProgramPipeline(context &gl, GLuint pipeline)
{
   program_pipeline &target = pipeline_named(gl, pipeline);
   stage_programs programs{};
   for (unsigned stage = 0; stage < stage_count; stage++) {
      if (target.stages[stage] && target.stages[stage]->linked->stages[stage])
         programs[stage] = target.stages[stage].get();
   }
   const std::string fault = pipeline_fault(gl, programs, true);
   target.is_valid = fault.empty();
   target.log = fault.empty() ? "" : fmt::format("error: {}\n", fault);
}

void api::GetProgramPipelineiv(context &gl, GLuint pipeline, GLenum name, GLint *value)
{
   const program_pipeline &asked = pipeline_named(gl, pipeline);
   switch (name) {
   case GL_ACTIVE_PROGRAM: *value = GLint(name_of(asked.active)); break;
   case GL_INFO_LOG_LENGTH: *value = length_with_terminator(asked.log); break;
   case GL_VALIDATE_STATUS: *value = asked.is_valid; break;
   default: *value = GLint(name_of(asked.stages[stage_of_type(gl, name)]));
   }
}

void api::GetProgramPipelineInfoLog(context &gl, GLuint pipeline, GLsizei room, GLsizei *length,
                                    GLchar *log)
{
   check_value(gl.programs->pipelines.is_reserved(pipeline), "no program pipeline has that name");
   return_string(pipeline_named(gl, pipeline).log, room, length, log);
}

} // namespace tepui::gl
