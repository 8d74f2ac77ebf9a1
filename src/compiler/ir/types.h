#pragma once

#include "compiler/ir/qualifiers.h"
#include "util/arena.h"

#include <array>
#include <memory>
#include <string>

namespace tepui {

class ir_variable;
struct ir_type;

/// Each signed integer is followed by the unsigned one of its size.
TEPUI_NAMED_ENUM(base_type, boolean, int8, uint8, int16, uint16, int32, uint32, int64, uint64,
                 float16, float32, float64,
                 // A device address, with the type and layout of what is there.
                 reference, structure, array,
                 // Opaque: Vulkan's `sampler` and `texture2D`, then `sampler2D` and `image2D`.
                 sampler, texture, sampled_texture, image, atomic_counter, subroutine,
                 acceleration_structure, ray_query,
                 // `error` is for front ends, to stop one mistake from causing more messages.
                 none, error)

constexpr bool is_integer(base_type base)
{
   return base >= base_type::int8 && base <= base_type::uint64;
}

constexpr bool is_signed(base_type base)
{
   return is_integer(base) && (unsigned(base) - unsigned(base_type::int8)) % 2 == 0;
}

constexpr bool is_float(base_type base)
{
   return base >= base_type::float16 && base <= base_type::float64;
}

/// Of a number or reference. A boolean has one bit, and takes four bytes in memory.
constexpr unsigned bit_size(base_type base)
{
   constexpr uint8_t sizes[] = {1, 8, 8, 16, 16, 32, 32, 64, 64, 16, 32, 64, 64};
   return sizes[unsigned(base)];
}

constexpr unsigned byte_size(base_type base)
{
   return base == base_type::boolean ? 4 : bit_size(base) / 8;
}

constexpr base_type integer_base(unsigned bits, bool has_sign)
{
   const unsigned size_index = bits == 8 ? 0 : bits == 16 ? 1 : bits == 32 ? 2 : 3;
   return base_type(unsigned(base_type::int8) + 2 * size_index + !has_sign);
}

/// A subpass input is an `image`.
TEPUI_NAMED_ENUM(image_dimension, d1, d2, d3, cube, rectangle, buffer, subpass, external)

struct image_shape {
   image_dimension dimension = image_dimension::d2;
   base_type texel = base_type::float32;
   bool is_arrayed = false;
   bool is_multisampled = false;
   /// The only field that a `sampler` uses. It never decides whether a lookup compares.
   bool is_shadow = false;

   /// Without the layer: 3 for a cube.
   unsigned spatial_components() const;
   /// With the layer: what a sampling coordinate has.
   unsigned coordinate_components() const { return spatial_components() + is_arrayed; }
   /// What texture_size returns: 2 for a cube, and the layers.
   unsigned size_components() const;

   bool operator==(const image_shape &) const = default;
};

/// `shared` and `packed` are laid out as std140. `given` offsets come from SPIR-V.
TEPUI_NAMED_ENUM(block_packing, none, std140, std430, scalar, shared, packed, given)

/// Where the parts of a type lie in memory. It stands beside the type, with the same tree shape,
/// so that one structure can be a local, in a std140 block and in a std430 block.
struct ir_layout {
   struct member {
      uint32_t offset;
      const ir_layout *layout;
   };

   /// A run-time sized array counts as empty.
   uint32_t size = 0;
   uint32_t alignment = 0;
   /// Between an array's elements, or a matrix's columns (its rows if it is row major).
   uint32_t stride = 0;
   bool is_row_major = false;
   const ir_layout *element = nullptr;
   std::span<const member> members;
};

struct ir_member {
   const char *name = "";
   const ir_type *type = nullptr;
   ir_qualifiers qualifiers;
   /// Among the structure's flattened components. ir_types sets it.
   uint32_t first_component = 0;
};

/// Within one shader, equal types have equal addresses. Structures, references and subroutine types
/// are nominal. Booleans, numbers, vectors and matrices are static and common to all shaders.
struct ir_type {
   base_type base = base_type::none;
   /// A vector's or a column's components, and a matrix's columns. Both are 1 for a scalar or
   /// reference, and 0 for all else.
   uint8_t rows = 0;
   uint8_t columns = 0;
   bool is_block : 1 = false;
   bool contains_opaque : 1 = false;
   bool contains_unsized_array : 1 = false;
   block_packing packing = block_packing::none;
   image_shape shape;
   /// Of types within types; 0 for all but arrays and structures.
   uint16_t depth = 0;
   /// Dense, below ir_types::count().
   uint32_t id = 0;
   /// Scalars, references and opaque handles in one value, saturating.
   uint32_t components = 0;
   /// Of an array; 0 if it is unsized.
   uint32_t length = 0;
   /// The specialization constant that sizes an array; `length` is then its default.
   ir_variable *length_constant = nullptr;
   /// An array's element, or what a reference points to.
   const ir_type *element = nullptr;
   /// Of a structure, reference or subroutine type; null if it has none.
   const char *name = nullptr;
   std::span<const ir_member> members;
   /// Of a block in memory, or of what a reference points to. The `alignment` at the top of a
   /// reference's layout is what its addresses promise.
   const ir_layout *layout = nullptr;

   bool is_void() const { return base == base_type::none; }
   bool is_error() const { return base == base_type::error; }
   bool is_boolean() const { return base == base_type::boolean; }
   bool is_integer() const { return tepui::is_integer(base); }
   bool is_signed() const { return tepui::is_signed(base); }
   bool is_float() const { return tepui::is_float(base); }
   bool is_reference() const { return base == base_type::reference; }
   bool is_scalar() const { return rows == 1; }
   bool is_vector() const { return rows > 1 && columns == 1; }
   bool is_scalar_or_vector() const { return columns == 1; }
   bool is_matrix() const { return columns > 1; }
   bool is_array() const { return base == base_type::array; }
   bool is_unsized_array() const { return is_array() && length == 0; }
   bool is_structure() const { return base == base_type::structure; }
   bool is_aggregate() const { return is_array() || is_structure(); }
   bool is_opaque() const { return base >= base_type::sampler && base <= base_type::ray_query; }

   /// A structure's members, an array's elements, a matrix's columns or a vector's components.
   uint32_t part_count() const;
   const ir_type *part(uint32_t index) const;
   /// Where a part starts among the flattened components.
   uint32_t part_offset(uint32_t index) const;
   const ir_type *without_arrays() const;
   /// The product of all array lengths; 1 if this is no array.
   uint32_t flattened_length() const;
   /// The locations that an input or output of this type takes (GLSL 4.60, 4.4.1). For an OpenGL
   /// vertex input, a dvec3 or dvec4 takes one.
   uint32_t location_count(bool is_opengl_vertex_input = false) const;
};

constexpr uint32_t numeric_type_count = (unsigned(base_type::float64) + 1) * 16;
extern const std::array<ir_type, numeric_type_count> numeric_types;
extern const ir_type void_type;
extern const ir_type error_type;

inline const ir_type *matrix_type(base_type base, unsigned columns, unsigned rows)
{
   return &numeric_types[unsigned(base) * 16 + (columns - 1) * 4 + (rows - 1)];
}

/// A scalar if there is one component.
inline const ir_type *vector_type(base_type base, unsigned components)
{
   return matrix_type(base, 1, components);
}

inline const ir_type *scalar_type(base_type base)
{
   return matrix_type(base, 1, 1);
}

/// The same shape in another base type.
inline const ir_type *with_base(const ir_type *type, base_type base)
{
   return matrix_type(base, type->columns, type->rows);
}

/// As GLSL spells it, for messages: `vec3`, `Light[4]`, `isampler2DArray`.
std::string type_name(const ir_type *type);

/// Whether two types, of any shaders, are built alike. Qualifiers and layouts are not compared.
bool types_match(const ir_type *left, const ir_type *right, bool compare_names);

/// Makes and interns one shader's types. Names and members are copied.
class ir_types {
public:
   explicit ir_types(arena &memory);
   ir_types(ir_types &&) noexcept;
   ir_types &operator=(ir_types &&) noexcept;
   ~ir_types();

   const ir_type *array(const ir_type *element, uint32_t length,
                        ir_variable *length_constant = nullptr);
   /// Any opaque type but a subroutine type.
   const ir_type *opaque(base_type base, image_shape shape = {});

   const ir_type *structure(std::string_view name, std::span<const ir_member> members);
   /// An input or output block has no packing and no layout.
   const ir_type *block(std::string_view name, std::span<const ir_member> members,
                        block_packing packing = block_packing::none,
                        const ir_layout *layout = nullptr);
   /// The caller sets `element` and `layout` later, since a block may refer to itself.
   ir_type *reference(std::string_view name);
   const ir_type *subroutine(std::string_view name);

   /// By the standard rules (OpenGL 4.6, 7.6.2.2). Sizes saturate at UINT32_MAX. Offsets and matrix
   /// orders that a block's members declare are the front end's to apply.
   const ir_layout *layout(const ir_type *type, block_packing packing, bool is_row_major);

   uint32_t count() const { return next_id; }

private:
   struct tables;

   ir_type *create(base_type base, std::string_view name);
   ir_type *create_structure(std::string_view name, std::span<const ir_member> members);
   ir_layout compute_layout(const ir_type *type, block_packing packing, bool is_row_major);

   arena *memory;
   std::unique_ptr<tables> interned;
   uint32_t next_id = numeric_type_count + 2;
};

} // namespace tepui
