#pragma once

#include "gallium/frontends/gl/compat/matrix.h"
#include "gallium/frontends/gl/program_interface.h"
#include "gallium/frontends/gl/programs/variants/variant.h"

#include <map>

/// The fixed-function state of the compatibility profile.
namespace tepui::gl {

struct linked_program;

constexpr size_t max_matrix_stack_depth = 32;

class matrix_stack {
public:
   const matrix4 &top() const { return entries.back(); }
   const matrix4 &inverse() const;
   size_t depth() const { return entries.size(); }

   void load(const matrix4 &matrix);
   void push();
   void pop();

private:
   std::vector<matrix4> entries{identity_matrix};
   mutable std::optional<matrix4> known_inverse;
};

struct light_settings {
   bool is_on = false;
   vector4 ambient{0, 0, 0, 1};
   vector4 diffuse{0, 0, 0, 1};
   vector4 specular{0, 0, 0, 1};
   /// Both in eye coordinates.
   vector4 position{0, 0, 1, 0};
   vector4 spot_direction{0, 0, -1, 0};
   float spot_exponent = 0;
   float spot_cutoff = 180;
   /// Constant, linear and quadratic.
   std::array<float, 3> attenuation{1, 0, 0};
};

enum material_color : uint8_t { emitted_color, ambient_color, diffuse_color, specular_color };

struct material_settings {
   /// By material_color.
   std::array<vector4, 4> colors{
      {{0, 0, 0, 1}, {0.2F, 0.2F, 0.2F, 1}, {0.8F, 0.8F, 0.8F, 1}, {0, 0, 0, 1}}};
   float shininess = 0;
   std::array<float, 3> color_indices{0, 1, 1};
};

struct lighting_settings {
   lighting_settings() { lights[0].diffuse = lights[0].specular = {1, 1, 1, 1}; }

   /// A bit for each material_color of a face that is the current colour.
   uint8_t tracked_colors(unsigned face) const;

   bool is_on = false;
   std::array<light_settings, limits::max_lights> lights;
   /// Front, then back.
   std::array<material_settings, 2> materials;
   vector4 ambient{0.2F, 0.2F, 0.2F, 1};
   bool has_local_viewer = false;
   bool has_two_sides = false;
   GLenum color_control = GL_SINGLE_COLOR;
   bool tracks_color = false;
   GLenum tracked_face = GL_FRONT_AND_BACK;
   GLenum tracked_parameter = GL_AMBIENT_AND_DIFFUSE;
};

struct fog_settings {
   bool is_on = false;
   GLenum mode = GL_EXP;
   GLenum source = GL_FRAGMENT_DEPTH;
   vector4 color{};
   float density = 1;
   float start = 0;
   float end = 1;
   float index = 0;
};

struct point_settings {
   bool is_sprite = false;
   float min_size = 0;
   float max_size = 255;
   std::array<float, 3> attenuation{1, 0, 0};
};

struct coordinate_generation {
   bool is_on = false;
   GLenum mode = GL_EYE_LINEAR;
   vector4 object_plane{};
   vector4 eye_plane{};
};

/// For GL_COMBINE: that of the colour, or of alpha.
struct combiner {
   GLenum function = GL_MODULATE;
   std::array<GLenum, 3> sources{GL_TEXTURE, GL_PREVIOUS, GL_CONSTANT};
   std::array<GLenum, 3> operands{GL_SRC_ALPHA, GL_SRC_ALPHA, GL_SRC_ALPHA};
   GLenum scale = 1;
};

struct fixed_target {
   GLenum name;
   texture_target target;
};

/// Those that a unit can enable. The first that is enabled is the one used.
inline constexpr fixed_target fixed_targets[] = {
   {GL_TEXTURE_CUBE_MAP, texture_target::cube},
   {GL_TEXTURE_3D, texture_target::three_d},
   {GL_TEXTURE_RECTANGLE, texture_target::rectangle},
   {GL_TEXTURE_2D, texture_target::two_d},
   {GL_TEXTURE_1D, texture_target::one_d},
};

struct fixed_unit {
   fixed_unit();

   /// By fixed_targets.
   std::array<bool, std::size(fixed_targets)> enabled{};
   matrix_stack matrices;
   bool replaces_coordinate = false;
   /// S, T, R and Q.
   std::array<coordinate_generation, 4> generation;
   GLenum mode = GL_MODULATE;
   vector4 color{};
   std::array<combiner, 2> combiners;
};

/// The vertices since glBegin.
struct immediate_vertices {
   GLenum mode = GL_POINTS;
   /// What the vertex stage reads.
   pipeline_summary wanted;
   uint32_t count = 0;
   /// Those attributes of each vertex, in order.
   std::vector<attribute_value> values;
};

struct compatibility_state {
   GLenum matrix_mode = GL_MODELVIEW;
   matrix_stack model_view;
   matrix_stack projection;
   /// In eye coordinates.
   std::array<vector4, limits::max_clip_planes> clip_planes{};
   bool normalizes = false;
   bool rescales_normals = false;

   lighting_settings lighting;
   GLenum shade_model = GL_SMOOTH;
   bool has_program_two_sides = false;
   bool sums_colors = false;
   fog_settings fog;
   point_settings point;
   std::array<fixed_unit, limits::max_texture_units> units;
   bool tests_alpha = false;
   GLenum alpha_comparison = GL_ALWAYS;
   float alpha_reference = 0;

   unsigned client_unit = 0;
   immediate_vertices immediate;
   /// The generated stages, by the bytes of their keys.
   std::map<std::string, std::shared_ptr<linked_program>, std::less<>> generated;
};

/// Fails if the active texture unit has no fixed-function state.
fixed_unit &active_fixed_unit(context &gl);

/// Copies the current colour to the materials that follow it. It is done when they are read.
void settle_materials(context &gl);

/// The vec4 of state that a slot names, before its swizzle.
vector4 fetch_fixed_state(context &gl, const ir_state_slot &slot);

// For glGet*

state_value query_fixed_state(context &gl, GLenum name);
state_value query_matrices(context &gl, GLenum name);
state_value query_client_state(context &gl, GLenum name);

/// For the names of glPointParameter that the core profile lacks.
void set_fixed_point_parameter(context &gl, GLenum name, std::span<const float> values);

// Programs for a stage that the application's lack

/// It makes what the later stages read.
const std::shared_ptr<linked_program> &fixed_vertex_program(context &gl, const stage_array &stages);
const std::shared_ptr<linked_program> &fixed_fragment_program(context &gl);

} // namespace tepui::gl
