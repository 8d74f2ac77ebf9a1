// Program interface queries, and the older calls as OpenGL 4.6 defines them in terms of those.

#include "gallium/frontends/gl/programs/program_objects.h"

namespace tepui::gl {
namespace {

/// By interface_kind.
constexpr GLenum interface_enumerants[interface_count] = {
   GL_UNIFORM,
   GL_UNIFORM_BLOCK,
   GL_ATOMIC_COUNTER_BUFFER,
   GL_PROGRAM_INPUT,
   GL_PROGRAM_OUTPUT,
   GL_TRANSFORM_FEEDBACK_VARYING,
   GL_TRANSFORM_FEEDBACK_BUFFER,
   GL_BUFFER_VARIABLE,
   GL_SHADER_STORAGE_BLOCK,
   GL_VERTEX_SUBROUTINE,
   GL_TESS_CONTROL_SUBROUTINE,
   GL_TESS_EVALUATION_SUBROUTINE,
   GL_GEOMETRY_SUBROUTINE,
   GL_FRAGMENT_SUBROUTINE,
   GL_COMPUTE_SUBROUTINE,
   GL_VERTEX_SUBROUTINE_UNIFORM,
   GL_TESS_CONTROL_SUBROUTINE_UNIFORM,
   GL_TESS_EVALUATION_SUBROUTINE_UNIFORM,
   GL_GEOMETRY_SUBROUTINE_UNIFORM,
   GL_FRAGMENT_SUBROUTINE_UNIFORM,
   GL_COMPUTE_SUBROUTINE_UNIFORM,
};

/// Sets of interfaces.
namespace of {
constexpr uint32_t uniforms = 1 << uniform_interface;
constexpr uint32_t outputs = 1 << output_interface;
constexpr uint32_t varyings = 1 << input_interface | outputs;
constexpr uint32_t captures = 1 << feedback_varying_interface;
constexpr uint32_t feedback_buffers = 1 << feedback_buffer_interface;
constexpr uint32_t buffer_variables = 1 << buffer_variable_interface;
constexpr uint32_t subroutine_uniforms = ((1 << stage_count) - 1) << subroutine_uniform_interface;
constexpr uint32_t block_members = uniforms | buffer_variables;
constexpr uint32_t variables = block_members | varyings | captures;
constexpr uint32_t blocks =
   1 << uniform_block_interface | 1 << storage_block_interface | 1 << counter_buffer_interface;
constexpr uint32_t buffers = blocks | feedback_buffers;
constexpr uint32_t named = ~(1U << counter_buffer_interface | feedback_buffers);
constexpr uint32_t located = uniforms | varyings | subroutine_uniforms;
constexpr uint32_t referenced = block_members | blocks | varyings;
} // namespace of

bool is_in(uint32_t set, interface_kind kind)
{
   return set >> kind & 1;
}

struct resource_property {
   GLenum name;
   uint32_t interfaces;
   /// Null for the list of members.
   GLint (*value)(const program_resource &);
   /// Its names in glGetActiveUniformsiv or glGetActiveSubroutineUniformiv, in
   /// glGetActiveUniformBlockiv, and in glGetActiveAtomicCounterBufferiv.
   std::array<GLenum, 3> older_names;
};

#define VALUE(expression) [](const program_resource &it) { return GLint(expression); }
#define REFERENCED(STAGE, stage)                                                                   \
   {                                                                                               \
      GL_REFERENCED_BY_##STAGE##_SHADER, of::referenced, VALUE(it.stages >> stage & 1),            \
      {                                                                                            \
         0, GL_UNIFORM_BLOCK_REFERENCED_BY_##STAGE##_SHADER,                                       \
            GL_ATOMIC_COUNTER_BUFFER_REFERENCED_BY_##STAGE##_SHADER                                \
      }                                                                                            \
   }

// clang-format off
constexpr resource_property properties[] = {
   {GL_NAME_LENGTH, of::named, VALUE(it.name.size() + 1), {GL_UNIFORM_NAME_LENGTH, GL_UNIFORM_BLOCK_NAME_LENGTH}},
   {GL_TYPE, of::variables, VALUE(type_enumerant(it.type)), {GL_UNIFORM_TYPE}},
   {GL_ARRAY_SIZE, of::variables | of::subroutine_uniforms, VALUE(it.array_size), {GL_UNIFORM_SIZE}},
   {GL_OFFSET, of::block_members | of::captures, VALUE(it.offset), {GL_UNIFORM_OFFSET}},
   {GL_BLOCK_INDEX, of::block_members, VALUE(it.block), {GL_UNIFORM_BLOCK_INDEX}},
   {GL_ARRAY_STRIDE, of::block_members, VALUE(it.array_stride), {GL_UNIFORM_ARRAY_STRIDE}},
   {GL_MATRIX_STRIDE, of::block_members, VALUE(it.matrix_stride), {GL_UNIFORM_MATRIX_STRIDE}},
   {GL_IS_ROW_MAJOR, of::block_members, VALUE(it.is_row_major), {GL_UNIFORM_IS_ROW_MAJOR}},
   {GL_ATOMIC_COUNTER_BUFFER_INDEX, of::uniforms, VALUE(it.buffer), {GL_UNIFORM_ATOMIC_COUNTER_BUFFER_INDEX}},
   {GL_BUFFER_BINDING, of::buffers, VALUE(it.binding), {0, GL_UNIFORM_BLOCK_BINDING, GL_ATOMIC_COUNTER_BUFFER_BINDING}},
   {GL_BUFFER_DATA_SIZE, of::blocks, VALUE(it.data_size), {0, GL_UNIFORM_BLOCK_DATA_SIZE, GL_ATOMIC_COUNTER_BUFFER_DATA_SIZE}},
   {GL_NUM_ACTIVE_VARIABLES, of::buffers, VALUE(it.members.size()), {0, GL_UNIFORM_BLOCK_ACTIVE_UNIFORMS, GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTERS}},
   {GL_ACTIVE_VARIABLES, of::buffers, nullptr, {0, GL_UNIFORM_BLOCK_ACTIVE_UNIFORM_INDICES, GL_ATOMIC_COUNTER_BUFFER_ACTIVE_ATOMIC_COUNTER_INDICES}},
   {GL_NUM_COMPATIBLE_SUBROUTINES, of::subroutine_uniforms, VALUE(it.members.size()), {GL_NUM_COMPATIBLE_SUBROUTINES}},
   {GL_COMPATIBLE_SUBROUTINES, of::subroutine_uniforms, nullptr, {GL_COMPATIBLE_SUBROUTINES}},
   {GL_TOP_LEVEL_ARRAY_SIZE, of::buffer_variables, VALUE(it.top_level_size)},
   {GL_TOP_LEVEL_ARRAY_STRIDE, of::buffer_variables, VALUE(it.top_level_stride)},
   {GL_LOCATION, of::located, VALUE(it.location)},
   {GL_LOCATION_INDEX, of::outputs, VALUE(it.blend_index)},
   {GL_LOCATION_COMPONENT, of::varyings, VALUE(it.component)},
   {GL_IS_PER_PATCH, of::varyings, VALUE(it.is_patch)},
   {GL_TRANSFORM_FEEDBACK_BUFFER_INDEX, of::captures, VALUE(it.buffer)},
   {GL_TRANSFORM_FEEDBACK_BUFFER_STRIDE, of::feedback_buffers, VALUE(it.data_size)},
   REFERENCED(VERTEX, vertex_stage),
   REFERENCED(TESS_CONTROL, control_stage),
   REFERENCED(TESS_EVALUATION, evaluation_stage),
   REFERENCED(GEOMETRY, geometry_stage),
   REFERENCED(FRAGMENT, fragment_stage),
   REFERENCED(COMPUTE, compute_stage),
};
// clang-format on

#undef VALUE
#undef REFERENCED

/// The enumerant must be that of an interface in the set.
interface_kind interface_of(const context &gl, GLenum name, uint32_t set = ~0U)
{
   const auto kind = interface_kind(std::ranges::find(interface_enumerants, gl.known(name)) -
                                    interface_enumerants);
   if (kind == interface_count || !is_in(set, kind) ||
       (kind == feedback_buffer_interface && gl.is_es()))
      fail_enum("program interface for this call", name);
   return kind;
}

const resource_list &list_of(context &gl, GLuint program, interface_kind kind)
{
   return program_named(gl, program)->visible().interfaces[kind];
}

const program_resource &resource_at(context &gl, GLuint program, interface_kind kind, GLuint index)
{
   const resource_list &list = list_of(gl, program, kind);
   check_value(index < list.size(), "the index is past the active resources");
   return list[index];
}

void append_values(const resource_property &property, const program_resource &asked,
                   std::vector<GLint> &values)
{
   if (property.value)
      values.push_back(property.value(asked));
   else
      values.insert(values.end(), asked.members.begin(), asked.members.end());
}

const resource_property &older_property(const context &gl, interface_kind kind, GLenum name)
{
   const unsigned column = kind == uniform_block_interface    ? 1
                           : kind == counter_buffer_interface ? 2
                                                              : 0;
   for (const resource_property &property : properties) {
      if (name != 0 && property.older_names[column] == gl.known(name) &&
          is_in(property.interfaces, kind))
         return property;
   }
   fail_enum("parameter name", name);
}

void get_older(context &gl, GLuint program, interface_kind kind, std::span<const GLuint> indices,
               GLenum name, GLint *results)
{
   program_named(gl, program);
   const resource_property &property = older_property(gl, kind, name);
   std::vector<GLint> values;
   for (const GLuint index : indices)
      append_values(property, resource_at(gl, program, kind, index), values);
   std::ranges::copy(values, results);
}

GLuint index_by_name(const resource_list &list, const GLchar *name)
{
   const std::optional<resource_list::element> found = name ? list.find(name) : std::nullopt;
   return found && found->array_index == 0 ? found->index : GL_INVALID_INDEX;
}

GLint location_by_name(const resource_list &list, const GLchar *name)
{
   const std::optional<resource_list::element> found = name ? list.find(name) : std::nullopt;
   if (!found || list[found->index].location < 0)
      return -1;
   return list[found->index].location +
          GLint(found->array_index) * list[found->index].location_stride;
}

void describe_variable(const program_resource &variable, GLsizei room, GLsizei *length, GLint *size,
                       GLenum *type, GLchar *name)
{
   return_string(variable.name, room, length, name);
   if (size)
      *size = variable.array_size;
   if (type)
      *type = type_enumerant(variable.type);
}

} // namespace

void api::GetProgramInterfaceiv(context &gl, GLuint program, GLenum interface, GLenum name,
                                GLint *value)
{
   program_named(gl, program);
   const interface_kind kind = interface_of(gl, interface);
   const resource_list &list = list_of(gl, program, kind);
   const auto answer = [&](uint32_t set, size_t result) {
      check_operation(is_in(set, kind), "the interface has no such parameter");
      *value = GLint(result);
   };
   size_t most_members = 0;
   for (const program_resource &each : list)
      most_members = std::max(most_members, each.members.size());
   switch (gl.known(name)) {
   case GL_ACTIVE_RESOURCES: return answer(~0U, list.size());
   case GL_MAX_NAME_LENGTH: return answer(of::named, list.longest_name());
   case GL_MAX_NUM_ACTIVE_VARIABLES: return answer(of::buffers, most_members);
   case GL_MAX_NUM_COMPATIBLE_SUBROUTINES: return answer(of::subroutine_uniforms, most_members);
   default: fail_enum("parameter of an interface", name);
   }
}

GLuint api::GetProgramResourceIndex(context &gl, GLuint program, GLenum interface,
                                    const GLchar *name)
{
   program_named(gl, program);
   const interface_kind kind = interface_of(gl, interface, of::named);
   const resource_list &list = list_of(gl, program, kind);
   const GLuint index = index_by_name(list, name);
   // gl_NextBuffer and gl_SkipComponents are listed, but cannot be looked up.
   const bool is_marker = kind == feedback_varying_interface && index != GL_INVALID_INDEX &&
                          list[index].type.base == base_type::none;
   return is_marker ? GL_INVALID_INDEX : index;
}

void api::GetProgramResourceName(context &gl, GLuint program, GLenum interface, GLuint index,
                                 GLsizei room, GLsizei *length, GLchar *name)
{
   program_named(gl, program);
   return_string(resource_at(gl, program, interface_of(gl, interface, of::named), index).name, room,
                 length, name);
}

void api::GetProgramResourceiv(context &gl, GLuint program, GLenum interface, GLuint index,
                               GLsizei count, const GLenum *names, GLsizei room, GLsizei *length,
                               GLint *results)
{
   program_named(gl, program);
   check_value(count > 0 && room >= 0,
               "no property is asked for, or the buffer's size is negative");
   const interface_kind kind = interface_of(gl, interface);
   const program_resource &asked = resource_at(gl, program, kind, index);
   std::vector<GLint> values;
   for (const GLenum name : counted(count, names)) {
      const auto *property =
         std::ranges::find(properties, gl.known(name), &resource_property::name);
      if (property == std::end(properties))
         fail_enum("property of a resource", name);
      check_operation(is_in(property->interfaces, kind), "the interface has no such property");
      append_values(*property, asked, values);
   }
   values.resize(std::min<size_t>(values.size(), room));
   std::ranges::copy(values, results);
   if (length)
      *length = GLsizei(values.size());
}

GLint api::GetProgramResourceLocation(context &gl, GLuint program, GLenum interface,
                                      const GLchar *name)
{
   const executable &linked = executable_named(gl, program);
   return location_by_name(linked.interfaces[interface_of(gl, interface, of::located)], name);
}

GLint api::GetProgramResourceLocationIndex(context &gl, GLuint program, GLenum interface,
                                           const GLchar *name)
{
   const executable &linked = executable_named(gl, program);
   const resource_list &list = linked.interfaces[interface_of(gl, interface, of::outputs)];
   const std::optional<resource_list::element> found = name ? list.find(name) : std::nullopt;
   return found ? list[found->index].blend_index : -1;
}

// Attributes, outputs and captured varyings

void api::GetActiveAttrib(context &gl, GLuint program, GLuint index, GLsizei room, GLsizei *length,
                          GLint *size, GLenum *type, GLchar *name)
{
   check_value(program_named(gl, program)->visible().stages[vertex_stage].has_value(),
               "the program is not linked with a vertex shader");
   describe_variable(resource_at(gl, program, input_interface, index), room, length, size, type,
                     name);
}

GLint api::GetAttribLocation(context &gl, GLuint program, const GLchar *name)
{
   const executable &linked = executable_named(gl, program);
   return linked.stages[vertex_stage] ? location_by_name(linked.interfaces[input_interface], name)
                                      : -1;
}

GLint api::GetFragDataLocation(context &gl, GLuint program, const GLchar *name)
{
   const executable &linked = executable_named(gl, program);
   return linked.stages[fragment_stage]
             ? location_by_name(linked.interfaces[output_interface], name)
             : -1;
}

GLint api::GetFragDataIndex(context &gl, GLuint program, const GLchar *name)
{
   return GetProgramResourceLocationIndex(gl, program, GL_PROGRAM_OUTPUT, name);
}

void api::GetTransformFeedbackVarying(context &gl, GLuint program, GLuint index, GLsizei room,
                                      GLsizei *length, GLsizei *size, GLenum *type, GLchar *name)
{
   describe_variable(resource_at(gl, program, feedback_varying_interface, index), room, length,
                     size, type, name);
}

// Uniforms and their buffers

GLint api::GetUniformLocation(context &gl, GLuint program, const GLchar *name)
{
   return location_by_name(executable_named(gl, program).interfaces[uniform_interface], name);
}

void api::GetUniformIndices(context &gl, GLuint program, GLsizei count, const GLchar *const *names,
                            GLuint *indices)
{
   const resource_list &list = list_of(gl, program, uniform_interface);
   for (const GLchar *name : counted(count, names))
      *indices++ = index_by_name(list, name);
}

void api::GetActiveUniform(context &gl, GLuint program, GLuint index, GLsizei room, GLsizei *length,
                           GLint *size, GLenum *type, GLchar *name)
{
   describe_variable(resource_at(gl, program, uniform_interface, index), room, length, size, type,
                     name);
}

void api::GetActiveUniformName(context &gl, GLuint program, GLuint index, GLsizei room,
                               GLsizei *length, GLchar *name)
{
   return_string(resource_at(gl, program, uniform_interface, index).name, room, length, name);
}

void api::GetActiveUniformsiv(context &gl, GLuint program, GLsizei count, const GLuint *indices,
                              GLenum name, GLint *values)
{
   get_older(gl, program, uniform_interface, counted(count, indices), name, values);
}

GLuint api::GetUniformBlockIndex(context &gl, GLuint program, const GLchar *name)
{
   try {
      return index_by_name(list_of(gl, program, uniform_block_interface), name);
   } catch (const call_error &error) {
      // The dispatch would return 0, which is an index.
      gl.raise(error.code, error.message);
      return GL_INVALID_INDEX;
   }
}

void api::GetActiveUniformBlockName(context &gl, GLuint program, GLuint index, GLsizei room,
                                    GLsizei *length, GLchar *name)
{
   return_string(resource_at(gl, program, uniform_block_interface, index).name, room, length, name);
}

void api::GetActiveUniformBlockiv(context &gl, GLuint program, GLuint index, GLenum name,
                                  GLint *values)
{
   get_older(gl, program, uniform_block_interface, {&index, 1}, name, values);
}

void api::GetActiveAtomicCounterBufferiv(context &gl, GLuint program, GLuint index, GLenum name,
                                         GLint *values)
{
   get_older(gl, program, counter_buffer_interface, {&index, 1}, name, values);
}

// Subroutines

GLuint api::GetSubroutineIndex(context &gl, GLuint program, GLenum type, const GLchar *name)
{
   return index_by_name(list_of(gl, program, subroutines_of(stage_of_type(gl, type))), name);
}

GLint api::GetSubroutineUniformLocation(context &gl, GLuint program, GLenum type,
                                        const GLchar *name)
{
   const interface_kind kind = subroutine_uniforms_of(stage_of_type(gl, type));
   return location_by_name(executable_named(gl, program).interfaces[kind], name);
}

void api::GetActiveSubroutineName(context &gl, GLuint program, GLenum type, GLuint index,
                                  GLsizei room, GLsizei *length, GLchar *name)
{
   const interface_kind kind = subroutines_of(stage_of_type(gl, type));
   return_string(resource_at(gl, program, kind, index).name, room, length, name);
}

void api::GetActiveSubroutineUniformName(context &gl, GLuint program, GLenum type, GLuint index,
                                         GLsizei room, GLsizei *length, GLchar *name)
{
   const interface_kind kind = subroutine_uniforms_of(stage_of_type(gl, type));
   return_string(resource_at(gl, program, kind, index).name, room, length, name);
}

void api::GetActiveSubroutineUniformiv(context &gl, GLuint program, GLenum type, GLuint index,
                                       GLenum name, GLint *values)
{
   get_older(gl, program, subroutine_uniforms_of(stage_of_type(gl, type)), {&index, 1}, name,
             values);
}

void api::GetProgramStageiv(context &gl, GLuint program, GLenum type, GLenum name, GLint *value)
{
   const stage_index stage = stage_of_type(gl, type);
   const executable &linked = program_named(gl, program)->visible();
   const resource_list &subroutines = linked.interfaces[subroutines_of(stage)];
   const resource_list &uniforms = linked.interfaces[subroutine_uniforms_of(stage)];
   switch (name) {
   case GL_ACTIVE_SUBROUTINES: *value = GLint(subroutines.size()); break;
   case GL_ACTIVE_SUBROUTINE_MAX_LENGTH: *value = subroutines.longest_name(); break;
   case GL_ACTIVE_SUBROUTINE_UNIFORMS: *value = GLint(uniforms.size()); break;
   case GL_ACTIVE_SUBROUTINE_UNIFORM_MAX_LENGTH: *value = uniforms.longest_name(); break;
   case GL_ACTIVE_SUBROUTINE_UNIFORM_LOCATIONS:
      *value = linked.stages[stage] ? GLint(linked.stages[stage]->subroutine_locations.size()) : 0;
      break;
   default: fail_enum("parameter of a stage", name);
   }
}

} // namespace tepui::gl
