#pragma once

#include "compiler/glsl/builtins/state_slots.h"
#include "compiler/glsl/language.h"
#include "compiler/ir/builder.h"

namespace tepui::glsl {

struct variable_row;

/// The built-in interface blocks. Those with an instance name are arrays.
enum class builtin_block : uint8_t {
   none,
   /// `in gl_PerVertex {...} gl_in[]`
   per_vertex_in,
   /// `out gl_PerVertex {...}`, which is `gl_out[]` in a tessellation control shader
   per_vertex_out,
   /// `in gl_PerFragment {...}`, in the compatibility profile
   per_fragment,
   /// `out gl_MeshPerVertexEXT {...} gl_MeshVerticesEXT[]`
   mesh_vertex,
   /// `perprimitiveEXT out gl_MeshPerPrimitiveEXT {...} gl_MeshPrimitivesEXT[]`
   mesh_primitive,
};

/// What a redeclaration of a built-in, outside a block, may give it. With none of these it may not
/// be redeclared, except by `invariant name;` and `precise name;`.
enum redeclaration : uint8_t {
   redeclare_size = 1 << 0,
   redeclare_interpolation = 1 << 1,
   /// origin_upper_left and pixel_center_integer
   redeclare_origin = 1 << 2,
   redeclare_depth_layout = 1 << 3,
   /// A precision, and layout(noncoherent)
   redeclare_precision = 1 << 4,
   /// Nothing new, but it may be repeated, as separable programs do.
   redeclare_unchanged = 1 << 5,
};

/// How the value of a name comes from its variable.
enum class builtin_view : uint8_t { itself, transposed, low_64_bits };

struct builtin_declaration {
   /// What the variable is called. Several names may give the same one, such as gl_BaseVertex and
   /// gl_BaseVertexARB, and it must be declared once.
   std::string_view name;
   /// An unsized array is sized by its use, a redeclaration or a layout declaration.
   const ir_type *type = nullptr;
   variable_mode mode = variable_mode::constant;
   ir_qualifiers qualifiers;
   /// Of a constant. gl_WorkGroupSize has none, since the shader declares it: it is the constant
   /// whose `qualifiers.builtin` is workgroup_size.
   ir_expression *value = nullptr;
   std::span<const ir_state_slot> state_slots;
   /// The most elements that an unsized array may get; 0 if a layout declaration decides.
   uint32_t max_length = 0;
   /// The block that this is the instance of (`type` is then an array of it), or else the block
   /// without an instance name that it is a member of. A member is a variable of its own.
   builtin_block block = builtin_block::none;
   bool is_block_instance = false;
   bool is_read_only = false;
   uint8_t redeclarations = 0;
   builtin_view view = builtin_view::itself;
   extension warning = extension::none;
};

struct builtin_block_declaration {
   builtin_block block;
   std::string_view name;
   /// Empty if it has none.
   std::string_view instance_name;
   /// All that a redeclaration may choose from.
   std::span<const ir_member> members;
};

/// The built-in variables, constants and types of one shader. Nothing is made until it is named.
class builtin_variables {
public:
   builtin_variables(ir_shader &shader, const language &dialect) : shader(shader), dialect(dialect)
   {
   }

   /// Nothing if the dialect, as it is now, has no such variable or constant.
   std::optional<builtin_declaration> find(std::string_view name);
   /// A structure such as gl_DepthRangeParameters, or null.
   const ir_type *find_type(std::string_view name);
   /// By the block's name and `input` or `output`.
   std::optional<builtin_block_declaration> find_block(std::string_view name, variable_mode mode);

   /// For a name that find() refused: if another version, extension or stage has it, logs an error
   /// that says which, and returns true.
   bool explain_absence(std::string_view name, source_location at) const;
   /// All that find() would give, for suggestions.
   std::vector<std::string_view> names() const;

   /// Adds the implicit variable to the shader. Unsized arrays and blocks track their indices.
   ir_variable *declare(const builtin_declaration &declaration);

private:
   builtin_declaration describe(unsigned index);
   const ir_type *type_of(const variable_row &row);
   const ir_type *state_structure(gl_state state);
   std::span<const ir_member> block_members(builtin_block block);

   ir_shader &shader;
   const language &dialect;
   const ir_type *state_structures[unsigned(gl_state::sample_count) + 1] = {};
};

/// The value of a name, given that of its variable.
ir_expression *apply_view(builtin_view view, ir_expression *variable, ir_builder &builder);

/// Whether it is a member of gl_PerVertex in some dialect.
bool is_per_vertex(builtin_variable builtin);

/// The most elements that an unsized built-in array may get, or 0. It serves block members too.
uint32_t max_length_of(builtin_variable builtin);

} // namespace tepui::glsl
