#pragma once

#include "gallium/frontends/gl/program_interface.h"
#include "gallium/frontends/gl/programs/linking/link.h"
#include "gallium/frontends/gl/programs/variant_cache.h"

#include <map>

namespace tepui::gl {

/// An executable, and the code that has been made from it.
struct linked_program : executable {
   variant_cache variants;
};

/// Shaders and programs share their names.
struct shader_or_program : object {
   explicit shader_or_program(bool is_program) : is_program(is_program) {}

   const bool is_program;
   bool is_deleted = false;
   std::string log;
};

struct shader_object : shader_or_program {
   explicit shader_object(shader_stage stage) : shader_or_program(false), stage(stage) {}

   const shader_stage stage;
   /// GLSL or SPIR-V.
   std::optional<std::string> source;
   bool is_spirv = false;
   /// Null unless the last compile or specialization succeeded.
   std::shared_ptr<const shader_source> compiled;
};

struct program_object : shader_or_program {
   program_object() : shader_or_program(true) {}

   std::vector<std::shared_ptr<shader_object>> attached;
   /// For the next link, which adds the shaders.
   link_request request;
   bool is_linked = false;
   bool is_valid = false;
   /// Of the last link that succeeded, which stays in use after one that fails.
   std::shared_ptr<linked_program> linked;

   /// What queries see: an empty one unless it is linked.
   const executable &visible() const;
};

struct program_pipeline : object {
   std::array<std::shared_ptr<program_object>, stage_count> stages;
   std::shared_ptr<program_object> active;
   bool is_valid = false;
   std::string log;
};

/// A deleted shader or program keeps its name for as long as it is attached or in use.
class shader_names {
public:
   GLuint add(std::shared_ptr<shader_or_program> made);
   /// Null if there is none.
   std::shared_ptr<shader_or_program> find(GLuint name) const;
   void remove(GLuint name);

private:
   name_table<shader_or_program> living{"shader or program"};
   std::map<GLuint, std::weak_ptr<shader_or_program>> deleted;
   /// The size of `deleted` at which it is next swept.
   size_t sweep_size = 0;
};

struct shared_programs {
   shader_names names;
   /// ARB_shading_language_include's, by path.
   std::map<std::string, std::string> named_strings;
};

/// What the encoder has for draws, or for dispatches.
struct bound_pipeline {
   std::array<std::shared_ptr<linked_program>, stage_count> programs;
   variant_key key;
   std::shared_ptr<program_variant> variant;
   /// The default block and the state block of each set.
   std::array<gallium::buffer_range, 2 * compute_stage> constants;
};

struct program_state {
   glsl::driver_profile profile;
   std::shared_ptr<program_object> current;
   name_table<program_pipeline> pipelines{"program pipeline"};
   std::shared_ptr<program_pipeline> pipeline;
   /// By location. Empty stands for the initial ones.
   std::array<std::vector<uint32_t>, stage_count> subroutine_choices;

   pipeline_summary summary;
   bound_pipeline graphics;
   bound_pipeline compute;

   /// The program whose executable the stage runs, or null.
   program_object *program_for(stage_index stage) const;
};

using stage_programs = std::array<program_object *, stage_count>;

// These fail unless the name is that of such an object.

std::shared_ptr<shader_or_program> shader_or_program_named(context &gl, GLuint name);
std::shared_ptr<shader_object> shader_named(context &gl, GLuint name);
std::shared_ptr<program_object> program_named(context &gl, GLuint name);
/// The program must be linked.
linked_program &executable_named(context &gl, GLuint name);

/// GL_VERTEX_SHADER and so on, by stage_index.
inline constexpr GLenum shader_types[stage_count] = {
   GL_VERTEX_SHADER,   GL_TESS_CONTROL_SHADER, GL_TESS_EVALUATION_SHADER,
   GL_GEOMETRY_SHADER, GL_FRAGMENT_SHADER,     GL_COMPUTE_SHADER,
};

/// Fails unless the context has that type of shader.
stage_index stage_of_type(const context &gl, GLenum type);

/// GL_POINTS and so on.
GLenum primitive_enumerant(primitive_kind kind);

/// GL_FLOAT_VEC3 and so on.
GLenum type_enumerant(const basic_type &type);

/// With its terminator, or 0 if it is empty.
inline GLint length_with_terminator(const std::string &text)
{
   return text.empty() ? 0 : GLint(text.size() + 1);
}

void compile_shader_object(context &gl, shader_object &shader, glsl::include_resolver &includes);

/// The includes of a shader that names no search paths.
void compile_shader_object(context &gl, shader_object &shader);

/// Ends a link. The executable is null if it failed.
void install_executable(context &gl, program_object &program, std::shared_ptr<linked_program> made);

/// After a change of which executables are current.
void note_new_programs(context &gl);

/// Why these programs cannot run together now (OpenGL 4.6, 11.1.3.11); empty if they can.
std::string pipeline_fault(const context &gl, const stage_programs &programs,
                           bool is_pipeline_object);

/// Every format is private to its driver, and this is the number that Mesa registered.
constexpr GLenum program_binary_format = GL_PROGRAM_BINARY_FORMAT_MESA;

std::string save_program(const executable &linked);

/// The context's choices for the stage's current executable, by location.
std::vector<uint32_t> &subroutine_choices(context &gl, stage_index stage,
                                          const executable_stage &code);

} // namespace tepui::gl
