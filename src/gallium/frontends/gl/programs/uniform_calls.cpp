#include "gallium/frontends/gl/programs/program_objects.h"

#include <cstring>

namespace tepui::gl {
namespace {

template <typename Number>
constexpr base_type base_of = std::is_floating_point_v<Number>
                                 ? (sizeof(Number) == 4 ? base_type::float32 : base_type::float64)
                                 : integer_base(8 * sizeof(Number), std::is_signed_v<Number>);

linked_program &active_executable(context &gl)
{
   const program_state &state = *gl.programs;
   const program_object *active = state.current    ? state.current.get()
                                  : state.pipeline ? state.pipeline->active.get()
                                                   : nullptr;
   check_operation(active != nullptr, "no program is active");
   return *active->linked;
}

/// The elements from one location to the end of its uniform.
struct located_uniform {
   const program_resource *uniform = nullptr;
   std::byte *values = nullptr;
   uint32_t count = 0;
};

/// The uniform is null if the location is that of an inactive one.
located_uniform locate_uniform(executable &linked, GLint location)
{
   const std::vector<uniform_location> &locations = linked.uniform_locations;
   check_operation(size_t(location) < locations.size() &&
                      locations[location].uniform != uniform_location::unused,
                   "no uniform has that location");
   const auto [index, element] = locations[location];
   if (index == uniform_location::inactive)
      return {};
   const program_resource &uniform = linked.interfaces[uniform_interface][index];
   std::byte *values = uniform.type.is_opaque()
                          ? reinterpret_cast<std::byte *>(&linked.units[uniform.storage + element])
                          : &linked.default_block[uniform.storage + element * uniform.type.bytes()];
   return {&uniform, values, uniform.array_size - element};
}

void store_if_changed(context &gl, std::byte *destination, const void *source, size_t bytes,
                      uint32_t dirty)
{
   if (bytes != 0 && std::memcmp(destination, source, bytes) != 0) {
      std::memcpy(destination, source, bytes);
      gl.invalidate(dirty);
   }
}

void set_units(context &gl, const located_uniform &target, std::span<const GLint> units)
{
   const bool is_image = target.uniform->type.base == base_type::image;
   check_operation(!is_image || !gl.is_es(), "OpenGL ES sets an image's unit only in the shader");
   for (const GLint unit : units) {
      check_value(unit >= 0 && unit < (is_image ? limits::max_image_units
                                                : limits::max_combined_texture_image_units),
                  "there is no unit of that number");
   }
   // Whether the program is valid depends on its samplers' units.
   store_if_changed(gl, target.values, units.data(), units.size_bytes(), dirty_program);
}

template <typename Number>
void set_uniform(context &gl, executable &linked, GLint location, GLsizei count, unsigned columns,
                 unsigned rows, bool is_transposed, const Number *values)
{
   check_value(count >= 0, "the count is negative");
   check_value(!is_transposed || !gl.is_es() || gl.version >= 30, "OpenGL ES 2 cannot transpose");
   const located_uniform target =
      location == -1 ? located_uniform{} : locate_uniform(linked, location);
   if (!target.uniform)
      return;
   const basic_type &type = target.uniform->type;
   check_operation(count <= 1 || target.uniform->is_array, "the uniform is not an array");
   const std::span<const Number> given(values,
                                       std::min<size_t>(count, target.count) * columns * rows);
   if constexpr (std::is_same_v<Number, GLint>) {
      if (type.is_opaque() && rows == 1)
         return set_units(gl, target, given);
   }
   const bool is_boolean = type.base == base_type::boolean && base_of<Number> != base_type::float64;
   check_operation(type.rows == rows && type.columns == columns &&
                      (type.base == base_of<Number> || is_boolean),
                   "the uniform is of another type");

   if (is_boolean) {
      std::vector<uint32_t> booleans;
      for (const Number value : given)
         booleans.push_back(value != 0);
      store_if_changed(gl, target.values, booleans.data(), 4 * booleans.size(), dirty_uniforms);
   } else if (is_transposed) {
      std::vector<Number> by_column(given.size());
      for (size_t i = 0; i < given.size(); i++) {
         const size_t within = i % (columns * rows);
         by_column[i] = given[i - within + within % rows * columns + within / rows];
      }
      store_if_changed(gl, target.values, by_column.data(), given.size_bytes(), dirty_uniforms);
   } else {
      store_if_changed(gl, target.values, given.data(), given.size_bytes(), dirty_uniforms);
   }
}

/// OpenGL 4.6, 2.2.2.
template <typename Result, typename Stored>
void convert_uniform(const std::byte *bytes, std::span<Result> results)
{
   for (Result &result : results) {
      Stored value;
      std::memcpy(&value, bytes + (&result - results.data()) * sizeof(value), sizeof(value));
      if constexpr (std::is_floating_point_v<Result>)
         result = Result(value);
      else if constexpr (std::is_floating_point_v<Stored>)
         result = round_to<Result>(value);
      else if (std::in_range<Result>(value))
         result = Result(value);
      else
         result =
            value > 0 ? std::numeric_limits<Result>::max() : std::numeric_limits<Result>::min();
   }
}

template <typename Result>
void get_uniform(context &gl, GLuint program, GLint location, GLsizei room, Result *values)
{
   const located_uniform asked = locate_uniform(executable_named(gl, program), location);
   check_operation(asked.uniform != nullptr, "the uniform is not active");
   const basic_type &type = asked.uniform->type;
   const std::span<Result> results(values, std::max(type.rows * type.columns, 1));
   check_operation(GLsizei(results.size_bytes()) <= room,
                   "the buffer is too small for the uniform");
   switch (type.base) {
   case base_type::float32: return convert_uniform<Result, float>(asked.values, results);
   case base_type::float64: return convert_uniform<Result, double>(asked.values, results);
   case base_type::uint32: return convert_uniform<Result, uint32_t>(asked.values, results);
   case base_type::int64: return convert_uniform<Result, int64_t>(asked.values, results);
   case base_type::uint64: return convert_uniform<Result, uint64_t>(asked.values, results);
   default: return convert_uniform<Result, int32_t>(asked.values, results);
   }
}

void bind_block(context &gl, GLuint program, interface_kind kind, GLuint index, GLuint binding,
                GLuint binding_count)
{
   const std::shared_ptr<program_object> target = program_named(gl, program);
   check_value(index < target->visible().interfaces[kind].size(), "no block has that index");
   check_value(binding < binding_count, "there is no binding point of that number");
   target->linked->interfaces[kind][index].binding = int32_t(binding);
   gl.invalidate(dirty_buffers);
}

const executable &current_executable(context &gl, stage_index stage)
{
   const program_object *program = gl.programs->program_for(stage);
   check_operation(program != nullptr, "no program is current for that stage");
   return *program->linked;
}

} // namespace

// clang-format off
#define SPREAD(...) __VA_ARGS__

/// Both forms of a call. The last arguments are those of set_uniform from `count` on.
#define UNIFORM_CALLS(name, parameters, ...) \
   void api::Uniform##name(context &gl, GLint location, SPREAD parameters) \
   { \
      set_uniform(gl, active_executable(gl), location, __VA_ARGS__); \
   } \
   void api::ProgramUniform##name(context &gl, GLuint program, GLint location, SPREAD parameters) \
   { \
      set_uniform(gl, executable_named(gl, program), location, __VA_ARGS__); \
   }

#define VECTOR_CALLS(size, letters, vendor, T, parameters, ...) \
   UNIFORM_CALLS(size##letters##vendor, parameters, 1, 1, size, false, std::array{__VA_ARGS__}.data()) \
   UNIFORM_CALLS(size##letters##v##vendor, (GLsizei count, const T *values), count, 1, size, false, values)

#define TYPE_CALLS(letters, vendor, T) \
   VECTOR_CALLS(1, letters, vendor, T, (T x), x) \
   VECTOR_CALLS(2, letters, vendor, T, (T x, T y), x, y) \
   VECTOR_CALLS(3, letters, vendor, T, (T x, T y, T z), x, y, z) \
   VECTOR_CALLS(4, letters, vendor, T, (T x, T y, T z, T w), x, y, z, w) \
   void api::GetUniform##letters##v##vendor(context &gl, GLuint program, GLint location, T *values) \
   { \
      get_uniform(gl, program, location, INT32_MAX, values); \
   } \
   void api::GetnUniform##letters##v##vendor(context &gl, GLuint program, GLint location, GLsizei room, T *values) \
   { \
      get_uniform(gl, program, location, room, values); \
   }

#define MATRIX_CALLS(shape, columns, rows) \
   UNIFORM_CALLS(Matrix##shape##fv, (GLsizei count, GLboolean flip, const GLfloat *values), count, columns, rows, flip, values) \
   UNIFORM_CALLS(Matrix##shape##dv, (GLsizei count, GLboolean flip, const GLdouble *values), count, columns, rows, flip, values)

TYPE_CALLS(f, , GLfloat)
TYPE_CALLS(d, , GLdouble)
TYPE_CALLS(i, , GLint)
TYPE_CALLS(ui, , GLuint)
TYPE_CALLS(i64, ARB, GLint64)
TYPE_CALLS(ui64, ARB, GLuint64)
MATRIX_CALLS(2, 2, 2)
MATRIX_CALLS(3, 3, 3)
MATRIX_CALLS(4, 4, 4)
MATRIX_CALLS(2x3, 2, 3)
MATRIX_CALLS(2x4, 2, 4)
MATRIX_CALLS(3x2, 3, 2)
MATRIX_CALLS(3x4, 3, 4)
MATRIX_CALLS(4x2, 4, 2)
MATRIX_CALLS(4x3, 4, 3)

#undef SPREAD
#undef UNIFORM_CALLS
#undef VECTOR_CALLS
#undef TYPE_CALLS
#undef MATRIX_CALLS
// clang-format on

void api::UniformBlockBinding(context &gl, GLuint program, GLuint index, GLuint binding)
{
   bind_block(gl, program, uniform_block_interface, index, binding, gl.uniform_buffers.size());
}

void api::ShaderStorageBlockBinding(context &gl, GLuint program, GLuint index, GLuint binding)
{
   bind_block(gl, program, storage_block_interface, index, binding, gl.storage_buffers.size());
}

std::vector<uint32_t> &subroutine_choices(context &gl, stage_index stage,
                                          const executable_stage &code)
{
   std::vector<uint32_t> &choices = gl.programs->subroutine_choices[stage];
   if (choices.size() != code.subroutine_locations.size()) {
      choices.clear();
      for (const subroutine_location &location : code.subroutine_locations)
         choices.push_back(location.initial_choice);
   }
   return choices;
}

void api::UniformSubroutinesuiv(context &gl, GLenum type, GLsizei count, const GLuint *indices)
{
   const stage_index stage = stage_of_type(gl, type);
   const executable &linked = current_executable(gl, stage);
   const std::vector<subroutine_location> &locations = linked.stages[stage]->subroutine_locations;
   check_value(size_t(count) == locations.size(), "the count is not that of the locations");
   for (size_t i = 0; i < locations.size(); i++) {
      if (locations[i].uniform < 0)
         continue;
      check_value(indices[i] < linked.interfaces[subroutines_of(stage)].size(),
                  "no subroutine has that index");
      const program_resource &uniform =
         linked.interfaces[subroutine_uniforms_of(stage)][locations[i].uniform];
      check_operation(std::ranges::count(uniform.members, int32_t(indices[i])) != 0,
                      "a subroutine is not of its uniform's type");
   }
   gl.programs->subroutine_choices[stage].assign(indices, indices + count);
   gl.invalidate(dirty_state_uniforms);
}

void api::GetUniformSubroutineuiv(context &gl, GLenum type, GLint location, GLuint *index)
{
   const stage_index stage = stage_of_type(gl, type);
   const std::vector<uint32_t> &choices =
      subroutine_choices(gl, stage, *current_executable(gl, stage).stages[stage]);
   check_value(size_t(location) < choices.size(), "no subroutine uniform has that location");
   *index = choices[location];
}

} // namespace tepui::gl
