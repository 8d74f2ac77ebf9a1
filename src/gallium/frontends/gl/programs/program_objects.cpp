#include "gallium/frontends/gl/programs/program_objects.h"

#include "gallium/frontends/gl/compat/compatibility.h"

namespace tepui::gl {
namespace {

glsl::driver_profile profile_of(const context &gl)
{
   glsl::driver_profile profile{.is_es = gl.is_es(), .is_compatibility = gl.is_compatibility()};
   hash_set<std::string_view> advertised;
   for (unsigned i = 0; i < extension_count; i++) {
      if (gl.has(extension(i)))
         advertised.insert(name_of(extension(i)));
   }
   for (unsigned i = 1; i < unsigned(glsl::extension::count); i++) {
      const auto which = glsl::extension(i);
      profile.withheld.set(which, !advertised.contains(glsl::name_of(which)));
   }
   return profile;
}

struct opaque_enumerants {
   image_dimension dimension;
   bool is_arrayed;
   bool is_multisampled;
   /// Of floats, integers and unsigned integers.
   GLenum samplers[3];
   GLenum images[3];
   GLenum shadow;
};

#define OPAQUE_TYPES(name)                                                                         \
   {GL_SAMPLER_##name, GL_INT_SAMPLER_##name, GL_UNSIGNED_INT_SAMPLER_##name},                     \
   {                                                                                               \
      GL_IMAGE_##name, GL_INT_IMAGE_##name, GL_UNSIGNED_INT_IMAGE_##name                           \
   }

constexpr opaque_enumerants opaque_types[] = {
   {image_dimension::d1, false, false, OPAQUE_TYPES(1D), GL_SAMPLER_1D_SHADOW},
   {image_dimension::d1, true, false, OPAQUE_TYPES(1D_ARRAY), GL_SAMPLER_1D_ARRAY_SHADOW},
   {image_dimension::d2, false, false, OPAQUE_TYPES(2D), GL_SAMPLER_2D_SHADOW},
   {image_dimension::d2, true, false, OPAQUE_TYPES(2D_ARRAY), GL_SAMPLER_2D_ARRAY_SHADOW},
   {image_dimension::d2, false, true, OPAQUE_TYPES(2D_MULTISAMPLE)},
   {image_dimension::d2, true, true, OPAQUE_TYPES(2D_MULTISAMPLE_ARRAY)},
   {image_dimension::d3, false, false, OPAQUE_TYPES(3D)},
   {image_dimension::cube, false, false, OPAQUE_TYPES(CUBE), GL_SAMPLER_CUBE_SHADOW},
   {image_dimension::cube, true, false, OPAQUE_TYPES(CUBE_MAP_ARRAY),
    GL_SAMPLER_CUBE_MAP_ARRAY_SHADOW},
   {image_dimension::rectangle, false, false, OPAQUE_TYPES(2D_RECT), GL_SAMPLER_2D_RECT_SHADOW},
   {image_dimension::buffer, false, false, OPAQUE_TYPES(BUFFER)},
   {image_dimension::external, false, false, {GL_SAMPLER_EXTERNAL_OES}},
};

#undef OPAQUE_TYPES

GLenum opaque_enumerant(const basic_type &type)
{
   const image_shape &shape = type.shape;
   const unsigned texel = is_float(shape.texel) ? 0 : is_signed(shape.texel) ? 1 : 2;
   for (const opaque_enumerants &row : opaque_types) {
      if (row.dimension != shape.dimension || row.is_arrayed != shape.is_arrayed ||
          row.is_multisampled != shape.is_multisampled)
         continue;
      if (type.base == base_type::image)
         return row.images[texel];
      return shape.is_shadow ? row.shadow : row.samplers[texel];
   }
   return GL_NONE;
}

} // namespace

const executable &program_object::visible() const
{
   static const executable empty;
   return is_linked ? *linked : empty;
}

GLuint shader_names::add(std::shared_ptr<shader_or_program> made)
{
   return living.insert(living.reserve(), std::move(made))->name;
}

std::shared_ptr<shader_or_program> shader_names::find(GLuint name) const
{
   if (const std::shared_ptr<shader_or_program> &found = living.find(name))
      return found;
   const auto found = deleted.find(name);
   return found == deleted.end() ? nullptr : found->second.lock();
}

void shader_names::remove(GLuint name)
{
   if (const std::shared_ptr<shader_or_program> removed = living.remove(name)) {
      removed->is_deleted = true;
      deleted[name] = removed;
   }
   if (deleted.size() >= sweep_size) {
      std::erase_if(deleted, [](const auto &entry) { return entry.second.expired(); });
      sweep_size = 2 * deleted.size() + 1;
   }
}

program_object *program_state::program_for(stage_index stage) const
{
   program_object *program = current    ? current.get()
                             : pipeline ? pipeline->stages[stage].get()
                                        : nullptr;
   return program && program->linked->stages[stage] ? program : nullptr;
}

std::shared_ptr<shader_or_program> shader_or_program_named(context &gl, GLuint name)
{
   std::shared_ptr<shader_or_program> found = gl.shared->programs->names.find(name);
   if (!found)
      fail(GL_INVALID_VALUE, "{} is not the name of a shader or program", name);
   return found;
}

std::shared_ptr<shader_object> shader_named(context &gl, GLuint name)
{
   std::shared_ptr<shader_or_program> found = shader_or_program_named(gl, name);
   check_operation(!found->is_program, "the name is that of a program, not a shader");
   return std::static_pointer_cast<shader_object>(found);
}

std::shared_ptr<program_object> program_named(context &gl, GLuint name)
{
   std::shared_ptr<shader_or_program> found = shader_or_program_named(gl, name);
   check_operation(found->is_program, "the name is that of a shader, not a program");
   return std::static_pointer_cast<program_object>(found);
}

linked_program &executable_named(context &gl, GLuint name)
{
   const std::shared_ptr<program_object> program = program_named(gl, name);
   check_operation(program->is_linked, "the program is not linked");
   return *program->linked;
}

stage_index stage_of_type(const context &gl, GLenum type)
{
   const GLenum *found = std::ranges::find(shader_types, gl.known(type));
   if (found == std::end(shader_types))
      fail_enum("type of shader", type);
   return stage_index(found - shader_types);
}

GLenum primitive_enumerant(primitive_kind kind)
{
   switch (kind) {
   case primitive_kind::points: return GL_POINTS;
   case primitive_kind::lines: return GL_LINES;
   case primitive_kind::lines_adjacency: return GL_LINES_ADJACENCY;
   case primitive_kind::line_strip: return GL_LINE_STRIP;
   case primitive_kind::triangles_adjacency: return GL_TRIANGLES_ADJACENCY;
   case primitive_kind::triangle_strip: return GL_TRIANGLE_STRIP;
   case primitive_kind::quads: return GL_QUADS;
   case primitive_kind::isolines: return GL_ISOLINES;
   default: return GL_TRIANGLES;
   }
}

GLenum type_enumerant(const basic_type &type)
{
   constexpr GLenum matrices[2][3][3] = {
      {{GL_FLOAT_MAT2, GL_FLOAT_MAT2x3, GL_FLOAT_MAT2x4},
       {GL_FLOAT_MAT3x2, GL_FLOAT_MAT3, GL_FLOAT_MAT3x4},
       {GL_FLOAT_MAT4x2, GL_FLOAT_MAT4x3, GL_FLOAT_MAT4}},
      {{GL_DOUBLE_MAT2, GL_DOUBLE_MAT2x3, GL_DOUBLE_MAT2x4},
       {GL_DOUBLE_MAT3x2, GL_DOUBLE_MAT3, GL_DOUBLE_MAT3x4},
       {GL_DOUBLE_MAT4x2, GL_DOUBLE_MAT4x3, GL_DOUBLE_MAT4}},
   };
   if (type.columns > 1)
      return matrices[type.base == base_type::float64][type.columns - 2][type.rows - 2];

   // The three vectors of each type are numbered in order.
   const auto by_size = [&](GLenum scalar, GLenum pair) {
      return type.rows == 1 ? scalar : pair + type.rows - 2;
   };
   switch (type.base) {
   case base_type::boolean: return by_size(GL_BOOL, GL_BOOL_VEC2);
   case base_type::int32: return by_size(GL_INT, GL_INT_VEC2);
   case base_type::uint32: return by_size(GL_UNSIGNED_INT, GL_UNSIGNED_INT_VEC2);
   case base_type::int64: return by_size(GL_INT64_ARB, GL_INT64_VEC2_ARB);
   case base_type::uint64: return by_size(GL_UNSIGNED_INT64_ARB, GL_UNSIGNED_INT64_VEC2_ARB);
   case base_type::float32: return by_size(GL_FLOAT, GL_FLOAT_VEC2);
   case base_type::float64: return by_size(GL_DOUBLE, GL_DOUBLE_VEC2);
   case base_type::atomic_counter: return GL_UNSIGNED_INT_ATOMIC_COUNTER;
   case base_type::sampled_texture:
   case base_type::image: return opaque_enumerant(type);
   default: return GL_NONE;
   }
}

void note_new_programs(context &gl)
{
   for (std::vector<uint32_t> &choices : gl.programs->subroutine_choices)
      choices.clear();
   gl.invalidate(dirty_program);
}

void create_program_state(context &gl)
{
   const std::lock_guard lock(gl.shared->mutex);
   if (!gl.shared->programs)
      gl.shared->programs = std::make_shared<shared_programs>();
   gl.programs = std::make_shared<program_state>();
   gl.programs->profile = profile_of(gl);
   if (gl.is_compatibility())
      gl.compatibility = std::make_shared<compatibility_state>();
}

object *find_program_object(context &gl, GLenum identifier, GLuint name)
{
   if (identifier == GL_PROGRAM_PIPELINE)
      return gl.programs->pipelines.find(name).get();
   shader_or_program *found = gl.shared->programs->names.find(name).get();
   return found && found->is_program == (identifier == GL_PROGRAM) ? found : nullptr;
}

state_value query_program_state(context &gl, GLenum name)
{
   const bool takes_spirv = gl.has(extension::ARB_gl_spirv);
   switch (gl.known(name)) {
   case GL_CURRENT_PROGRAM: return name_of(gl.programs->current);
   case GL_PROGRAM_PIPELINE_BINDING: return name_of(gl.programs->pipeline);
   case GL_SHADER_COMPILER: return true;
   case GL_NUM_PROGRAM_BINARY_FORMATS: return 1;
   case GL_PROGRAM_BINARY_FORMATS: return program_binary_format;
   case GL_NUM_SHADER_BINARY_FORMATS: return GLint(takes_spirv);
   case GL_SHADER_BINARY_FORMATS:
      return takes_spirv ? state_value(GL_SHADER_BINARY_FORMAT_SPIR_V) : std::span<const GLint>();
   case GL_FRAGMENT_SHADER_DISCARDS_SAMPLES_EXT: return true;
   default: return gl.compatibility ? query_fixed_state(gl, name) : state_value();
   }
}

} // namespace tepui::gl
