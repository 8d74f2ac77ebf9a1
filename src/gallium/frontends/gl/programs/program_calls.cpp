#include "gallium/frontends/gl/programs/program_objects.h"

namespace tepui::gl {
namespace {

void bind_location(std::vector<bound_location> &bound, bound_location added)
{
   check_operation(!added.name.starts_with("gl_"), "a name that starts with 'gl_' is reserved");
   std::erase_if(bound, [&](const bound_location &other) { return other.name == added.name; });
   bound.push_back(std::move(added));
}

const ir_modes &modes_of(const program_object &program, stage_index stage)
{
   const std::optional<executable_stage> &code = program.visible().stages[stage];
   check_operation(code.has_value(), "the program is not linked with that stage");
   return code->shader.modes;
}

state_value stage_parameter(const program_object &program, GLenum name)
{
   constexpr GLenum spacings[] = {GL_EQUAL, GL_EQUAL, GL_FRACTIONAL_EVEN, GL_FRACTIONAL_ODD};
   const auto geometry = [&]() -> auto & { return modes_of(program, geometry_stage); };
   const auto evaluation = [&]() -> auto & { return modes_of(program, evaluation_stage); };
   switch (name) {
   case GL_GEOMETRY_VERTICES_OUT: return geometry().output_vertices;
   case GL_GEOMETRY_INPUT_TYPE: return primitive_enumerant(geometry().input_primitive);
   case GL_GEOMETRY_OUTPUT_TYPE: return primitive_enumerant(geometry().output_primitive);
   case GL_GEOMETRY_SHADER_INVOCATIONS: return std::max(geometry().invocations, 1U);
   case GL_TESS_CONTROL_OUTPUT_VERTICES: return modes_of(program, control_stage).output_vertices;
   case GL_TESS_GEN_MODE: return primitive_enumerant(evaluation().input_primitive);
   case GL_TESS_GEN_SPACING: return spacings[unsigned(evaluation().spacing)];
   case GL_TESS_GEN_VERTEX_ORDER: return evaluation().order == vertex_order::cw ? GL_CW : GL_CCW;
   case GL_TESS_GEN_POINT_MODE: return evaluation().is_point_mode;
   case GL_COMPUTE_WORK_GROUP_SIZE:
      return std::span<const uint32_t>(modes_of(program, compute_stage).workgroup_size);
   default: return {};
   }
}

state_value program_parameter(const program_object &program, GLenum name)
{
   static const resource_list nothing;
   const executable &linked = program.visible();
   const resource_list &attributes =
      linked.stages[vertex_stage] ? linked.interfaces[input_interface] : nothing;
   const resource_list &varyings = linked.interfaces[feedback_varying_interface];
   switch (name) {
   case GL_DELETE_STATUS: return program.is_deleted;
   case GL_LINK_STATUS: return program.is_linked;
   case GL_VALIDATE_STATUS: return program.is_valid;
   case GL_INFO_LOG_LENGTH: return length_with_terminator(program.log);
   case GL_ATTACHED_SHADERS: return program.attached.size();
   case GL_PROGRAM_SEPARABLE: return program.request.is_separable;
   case GL_PROGRAM_BINARY_RETRIEVABLE_HINT: return linked.request.is_binary_wanted;
   case GL_PROGRAM_BINARY_LENGTH: return program.is_linked ? save_program(linked).size() : 0;
   case GL_ACTIVE_ATTRIBUTES: return attributes.size();
   case GL_ACTIVE_ATTRIBUTE_MAX_LENGTH: return attributes.longest_name();
   case GL_ACTIVE_UNIFORMS: return linked.interfaces[uniform_interface].size();
   case GL_ACTIVE_UNIFORM_MAX_LENGTH: return linked.interfaces[uniform_interface].longest_name();
   case GL_ACTIVE_UNIFORM_BLOCKS: return linked.interfaces[uniform_block_interface].size();
   case GL_ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH:
      return linked.interfaces[uniform_block_interface].longest_name();
   case GL_ACTIVE_ATOMIC_COUNTER_BUFFERS: return linked.interfaces[counter_buffer_interface].size();
   case GL_TRANSFORM_FEEDBACK_VARYINGS: return varyings.size();
   case GL_TRANSFORM_FEEDBACK_VARYING_MAX_LENGTH: return varyings.longest_name();
   case GL_TRANSFORM_FEEDBACK_BUFFER_MODE:
      return (program.is_linked ? linked.request : program.request).has_separate_feedback_buffers
                ? GL_SEPARATE_ATTRIBS
                : GL_INTERLEAVED_ATTRIBS;
   default: return stage_parameter(program, name);
   }
}

} // namespace

void install_executable(context &gl, program_object &program, std::shared_ptr<linked_program> made)
{
   program.is_linked = made != nullptr;
   program.is_valid = false;
   if (!made)
      return;
   program.linked = std::move(made);
   const program_state &state = *gl.programs;
   if (state.current.get() == &program ||
       (state.pipeline && std::ranges::count(state.pipeline->stages, &program,
                                             &std::shared_ptr<program_object>::get) != 0))
      note_new_programs(gl);
}

GLuint api::CreateProgram(context &gl)
{
   return gl.shared->programs->names.add(std::make_shared<program_object>());
}

void api::DeleteProgram(context &gl, GLuint program)
{
   if (program != 0)
      gl.shared->programs->names.remove(program_named(gl, program)->name);
}

GLboolean api::IsProgram(context &gl, GLuint program)
{
   return find_program_object(gl, GL_PROGRAM, program) != nullptr;
}

void api::AttachShader(context &gl, GLuint program, GLuint shader)
{
   const std::shared_ptr<program_object> target = program_named(gl, program);
   const std::shared_ptr<shader_object> added = shader_named(gl, shader);
   for (const std::shared_ptr<shader_object> &other : target->attached) {
      check_operation(other != added, "the shader is attached already");
      check_operation(!gl.is_es() || other->stage != added->stage,
                      "a shader of that type is attached already");
   }
   target->attached.push_back(added);
}

void api::DetachShader(context &gl, GLuint program, GLuint shader)
{
   const std::shared_ptr<program_object> target = program_named(gl, program);
   check_operation(std::erase(target->attached, shader_named(gl, shader)) != 0,
                   "the shader is not attached");
}

void api::GetAttachedShaders(context &gl, GLuint program, GLsizei room, GLsizei *count,
                             GLuint *shaders)
{
   const std::shared_ptr<program_object> asked = program_named(gl, program);
   const size_t written = std::min(counted(room, shaders).size(), asked->attached.size());
   for (size_t i = 0; i < written; i++)
      shaders[i] = asked->attached[i]->name;
   if (count)
      *count = GLsizei(written);
}

void api::BindAttribLocation(context &gl, GLuint program, GLuint index, const GLchar *name)
{
   const std::shared_ptr<program_object> target = program_named(gl, program);
   check_value(index < limits::max_vertex_attribs, "the index is past GL_MAX_VERTEX_ATTRIBS");
   if (name)
      bind_location(target->request.attributes, {name, index});
}

void api::BindFragDataLocationIndexed(context &gl, GLuint program, GLuint color, GLuint index,
                                      const GLchar *name)
{
   const std::shared_ptr<program_object> target = program_named(gl, program);
   check_value(index <= 1, "the index is neither 0 nor 1");
   check_value(color <
                  GLuint(index ? limits::max_dual_source_draw_buffers : limits::max_draw_buffers),
               "there is no draw buffer of that number");
   if (!name)
      return;
   std::string_view variable = name;
   if (variable.ends_with("[0]"))
      variable.remove_suffix(3);
   bind_location(target->request.fragment_outputs, {std::string(variable), color, uint8_t(index)});
}

void api::BindFragDataLocation(context &gl, GLuint program, GLuint color, const GLchar *name)
{
   BindFragDataLocationIndexed(gl, program, color, 0, name);
}

void api::TransformFeedbackVaryings(context &gl, GLuint program, GLsizei count,
                                    const GLchar *const *varyings, GLenum mode)
{
   const std::shared_ptr<program_object> target = program_named(gl, program);
   if (!is_any_of(mode, GL_INTERLEAVED_ATTRIBS, GL_SEPARATE_ATTRIBS))
      fail_enum("mode of transform feedback", mode);
   const std::span<const GLchar *const> given = counted(count, varyings);
   const std::vector<std::string> names(given.begin(), given.end());
   const bool is_separate = mode == GL_SEPARATE_ATTRIBS;
   check_value(!is_separate || count <= limits::max_transform_feedback_buffers,
               "there are more varyings than separate buffers");
   const auto moves_on = [](const std::string &name) {
      return name == "gl_NextBuffer" || name.starts_with("gl_SkipComponents");
   };
   if (!gl.is_es()) {
      check_operation(!is_separate || std::ranges::none_of(names, moves_on),
                      "gl_NextBuffer and gl_SkipComponents need GL_INTERLEAVED_ATTRIBS");
      check_operation(std::ranges::count(names, "gl_NextBuffer") <
                         limits::max_transform_feedback_buffers,
                      "gl_NextBuffer goes past the last buffer");
   }
   target->request.feedback_varyings = names;
   target->request.has_separate_feedback_buffers = is_separate;
}

void api::ProgramParameteri(context &gl, GLuint program, GLenum name, GLint value)
{
   const std::shared_ptr<program_object> target = program_named(gl, program);
   if (!is_any_of(gl.known(name), GL_PROGRAM_SEPARABLE, GL_PROGRAM_BINARY_RETRIEVABLE_HINT))
      fail_enum("parameter of a program", name);
   check_value(is_any_of(value, GL_TRUE, GL_FALSE), "the value is neither GL_TRUE nor GL_FALSE");
   (name == GL_PROGRAM_SEPARABLE ? target->request.is_separable
                                 : target->request.is_binary_wanted) = value;
}

void api::LinkProgram(context &gl, GLuint program)
{
   const std::shared_ptr<program_object> target = program_named(gl, program);
   check_operation(!is_captured_from(gl, *target), "transform feedback is using the program");
   auto made = std::make_shared<linked_program>();
   made->request = target->request;
   for (const std::shared_ptr<shader_object> &shader : target->attached) {
      if (!shader->compiled) {
         target->log = fmt::format("error: shader {} is not compiled\n", shader->name);
         return install_executable(gl, *target, nullptr);
      }
      made->request.shaders.push_back(shader->compiled);
   }
   const bool is_linked = link_executable(*made, gl.programs->profile, target->log);
   install_executable(gl, *target, is_linked ? made : nullptr);
}

GLuint api::CreateShaderProgramv(context &gl, GLenum type, GLsizei count,
                                 const GLchar *const *strings)
{
   shader_object shader(program_stages[stage_of_type(gl, type)]);
   shader.source.emplace();
   for (const GLchar *part : counted(count, strings))
      *shader.source += part;
   compile_shader_object(gl, shader);

   const auto program = std::make_shared<program_object>();
   program->request.is_separable = true;
   if (shader.compiled) {
      auto made = std::make_shared<linked_program>();
      made->request = {.shaders = {shader.compiled}, .is_separable = true};
      if (link_executable(*made, gl.programs->profile, program->log))
         install_executable(gl, *program, made);
   } else {
      program->log = shader.log;
   }
   return gl.shared->programs->names.add(program);
}

void api::UseProgram(context &gl, GLuint program)
{
   check_operation(!is_capturing(gl), "transform feedback is active");
   std::shared_ptr<program_object> used = program ? program_named(gl, program) : nullptr;
   check_operation(!used || used->is_linked, "the program is not linked");
   gl.programs->current = std::move(used);
   note_new_programs(gl);
}

void api::ValidateProgram(context &gl, GLuint program)
{
   const std::shared_ptr<program_object> target = program_named(gl, program);
   stage_programs programs{};
   for (unsigned stage = 0; stage < stage_count; stage++)
      programs[stage] = target->visible().stages[stage] ? target.get() : nullptr;
   const std::string fault =
      target->is_linked ? pipeline_fault(gl, programs, false) : "the program is not linked";
   target->is_valid = fault.empty();
   if (!fault.empty())
      target->log = fmt::format("error: {}\n", fault);
}

void api::GetProgramiv(context &gl, GLuint program, GLenum name, GLint *values)
{
   program_parameter(*program_named(gl, program), gl.known(name)).store(name, values);
}

void api::GetProgramInfoLog(context &gl, GLuint program, GLsizei room, GLsizei *length, GLchar *log)
{
   return_string(program_named(gl, program)->log, room, length, log);
}

} // namespace tepui::gl
