#include "compiler/spirv/reader/tables.h"
#include "util/limits.h"

namespace tepui::spirv_reader {
namespace {

using namespace spv;

/// SPIR-V 1.6, 2.17.
constexpr size_t member_limit = 16383;

const ir_type *read_number_type(const instruction &declaration)
{
   const uint32_t bits = declaration[0];
   if (declaration.op == OpTypeInt) {
      if (bits != 8 && bits != 16 && bits != 32 && bits != 64)
         fail("{}-bit integers are not supported", bits);
      return scalar_type(integer_base(bits, declaration[1]));
   }
   require(declaration.operands.size() == 1, "floats that are not IEEE 754 are not supported");
   if (bits != 16 && bits != 32 && bits != 64)
      fail("{}-bit floats are not supported", bits);
   return scalar_type(bits == 16   ? base_type::float16
                      : bits == 32 ? base_type::float32
                                   : base_type::float64);
}

const ir_type *read_vector_or_matrix(translator &reader, const instruction &declaration)
{
   const ir_type *part = reader.type_of(declaration[0]);
   const uint32_t count = declaration[1];
   require(count >= 2 && count <= 4, "a vector or matrix has 2, 3 or 4 parts");
   if (declaration.op == OpTypeVector) {
      require(part->is_scalar() && !part->is_reference(), "a vector's components must be scalars");
      return vector_type(part->base, count);
   }
   require(part->is_vector() && part->is_float(), "a matrix's columns must be vectors of floats");
   return matrix_type(part->base, count, part->rows);
}

/// The formats are in order: floats, signed, unsigned, and then those of 64 bits.
bool fits_format(base_type texel, image_format format)
{
   switch (texel) {
   case base_type::float32: return format < image_format::rgba32i;
   case base_type::int32: return format >= image_format::rgba32i && format < image_format::rgba32ui;
   case base_type::uint32: return format >= image_format::rgba32ui && format < image_format::r64ui;
   default: return format == (is_signed(texel) ? image_format::r64i : image_format::r64ui);
   }
}

const ir_type *read_image_type(translator &reader, const instruction &declaration)
{
   const ir_type *texel = reader.type_of(declaration[0]);
   const bool is_wide_integer = texel->is_integer() && bit_size(texel->base) == 64;
   require(texel->is_scalar() && (is_wide_integer || bit_size(texel->base) == 32),
           "an image's sampled type must be a 32-bit number or a 64-bit integer");
   const std::optional<image_dimension> dimension = from_spirv(spirv_dimensions, declaration[1]);
   if (!dimension)
      reader.module.refuse("Dim", declaration[1]);
   const uint32_t sampled = declaration[5];
   require(sampled == 1 || sampled == 2, "an image type must say whether it is sampled");
   if (declaration[6] > uint32_t(image_format::r64i))
      reader.module.refuse("ImageFormat", declaration[6]);
   const auto format = image_format(declaration[6]);
   require(sampled == 1 || format == image_format::unknown || fits_format(texel->base, format),
           "the image's format does not fit its sampled type");

   const image_shape shape{.dimension = *dimension,
                           .texel = texel->base,
                           .is_arrayed = declaration[3] != 0,
                           .is_multisampled = declaration[4] != 0,
                           .is_shadow = declaration[2] == 1 && sampled == 1};
   const bool is_subpass = shape.dimension == image_dimension::subpass;
   require(!is_subpass || sampled == 2, "a subpass input cannot be sampled");
   require(!shape.is_multisampled || is_subpass || shape.dimension == image_dimension::d2,
           "only a 2D image can be multisampled");
   require(!shape.is_arrayed || shape.dimension == image_dimension::d1 ||
              shape.dimension == image_dimension::d2 || shape.dimension == image_dimension::cube,
           "only a 1D, 2D or cube image can be arrayed");
   return reader.shader.types.opaque(sampled == 1 ? base_type::texture : base_type::image, shape);
}

const ir_type *read_array_type(translator &reader, const instruction &declaration)
{
   const ir_type *element = reader.type_of(declaration[0]);
   require(!element->contains_unsized_array || element->without_arrays()->is_block,
           "an array's elements cannot be run-time sized");
   require(element->components > 0 || element->contains_unsized_array,
           "arrays of empty structures are not supported");
   if (declaration.op == OpTypeRuntimeArray)
      return reader.shader.types.array(element, 0);

   const ir_expression *length = reader.value(declaration[1]);
   require(length->type->is_integer() && length->type->is_scalar(),
           "an array's length must be an integer");
   const int64_t count = reader.default_value(length)->integer_value();
   if (count < 1 || count > INT32_MAX)
      fail("an array cannot have {} elements", count);
   return reader.shader.types.array(element, count,
                                    length->is_constant() ? nullptr : length->variable());
}

void decorate_member(translator &reader, const decoration &applied, ir_member &member,
                     bool is_interface)
{
   switch (applied.kind) {
   case decoration::member_name: member.name = applied.operands.string().data(); break;
   case DecorationRowMajor:
   case DecorationColMajor:
   case DecorationMatrixStride:
   case DecorationXfbStride: break;
   case DecorationOffset:
      if (is_interface)
         apply_qualifier(reader, applied, member.qualifiers);
      break;
   default:
      if (!apply_qualifier(reader, applied, member.qualifiers))
         ignore_decoration(reader, applied);
   }
}

const ir_type *read_structure_type(translator &reader, const instruction &declaration)
{
   module_index &module = reader.module;
   require(declaration.operands.size() <= member_limit, "the structure has too many members");
   std::vector<ir_member> members(declaration.operands.size());
   for (size_t i = 0; i < members.size(); i++) {
      members[i].type = reader.type_of(declaration[i]);
      require(i + 1 == members.size() || !members[i].type->contains_unsized_array,
              "only a structure's last member can be run-time sized");
      if (members[i].type->contains_opaque) {
         require(reader.is_for_opengl, "Vulkan forbids opaque types in structures");
         require(members[i].type->without_arrays()->base != base_type::ray_query,
                 "a structure cannot hold a ray query");
         members[i].qualifiers.format = format_of(module, declaration[i]);
      }
   }

   const bool is_block = module.find_decoration(declaration.result, DecorationBlock) ||
                         module.find_decoration(declaration.result, DecorationBufferBlock);
   const bool is_in_buffer = module.facts(declaration.result).is_in_buffer;
   module.for_each_member_decoration(declaration.result, [&](const decoration &applied) {
      module.position = applied.offset;
      if (applied.member >= members.size())
         fail("%{} has no member {}", declaration.result, applied.member);
      decorate_member(reader, applied, members[applied.member], is_block && !is_in_buffer);
   });
   module.position = declaration.offset;

   const std::string_view name = module.name(declaration.result).value_or("");
   ir_types &types = reader.shader.types;
   if (!is_block)
      return types.structure(name, members);
   if (!is_in_buffer)
      return types.block(name, members);
   return types.block(name, members, block_packing::given,
                      reader.structure_layout(declaration.result, members));
}

const ir_type *read_reference_type(translator &reader, const instruction &declaration)
{
   const module_index &module = reader.module;
   uint32_t depth = 0;
   for (instruction within = declaration;
        within.op == OpTypePointer || within.op == OpTypeArray || within.op == OpTypeRuntimeArray;
        within = module.definition(within[within.op == OpTypePointer])) {
      if (depth++ == limits::nesting)
         fail("types are nested more than {} deep", limits::nesting);
   }
   ir_type *reference = reader.shader.types.reference({});
   reader.known->open_references.emplace_back(reference, declaration.result);
   return reference;
}

/// OpenGL's atomic counters are integers in a storage class of their own.
const ir_type *as_counters(ir_types &types, const ir_type *type)
{
   if (type->is_array())
      return types.array(as_counters(types, type->element), type->length, type->length_constant);
   require(type == scalar_type(base_type::uint32),
           "an atomic counter is a 32-bit unsigned integer");
   return types.opaque(base_type::atomic_counter);
}

/// A structure may hold another twice at each level. That is bounded here, once, so that all who
/// walk a type may do so plainly.
void check_aggregate_size(translator &reader, const ir_type &type)
{
   if (type.depth > limits::nesting)
      fail("types are nested more than {} deep", limits::nesting);
   if (type.depth == 1)
      return;
   auto &sizes = reader.known->type_sizes;
   const auto size_of = [&](const ir_type *part) -> uint64_t {
      return part->depth > 1 ? sizes.at(part->id) : 1 + part->members.size();
   };
   uint64_t size = 1 + (type.is_array() ? size_of(type.element) : 0);
   for (const ir_member &member : type.members)
      size += size_of(member.type);
   if (size > limits::value_components)
      fail("the type has more than {} members in all", limits::value_components);
   sizes[type.id] = size;
}

const ir_type *read_type(translator &reader, const instruction &declaration)
{
   ir_types &types = reader.shader.types;
   switch (declaration.op) {
   case OpTypeVoid: return &void_type;
   case OpTypeBool: return scalar_type(base_type::boolean);
   case OpTypeInt:
   case OpTypeFloat: return read_number_type(declaration);
   case OpTypeVector:
   case OpTypeMatrix: return read_vector_or_matrix(reader, declaration);
   case OpTypeImage: return read_image_type(reader, declaration);
   case OpTypeSampler: return types.opaque(base_type::sampler);
   case OpTypeSampledImage: {
      const ir_type *image = reader.type_of(declaration[0]);
      require(image->base == base_type::texture, "the image type is not one that is sampled");
      return types.opaque(base_type::sampled_texture, image->shape);
   }
   case OpTypeAccelerationStructureKHR: return types.opaque(base_type::acceleration_structure);
   case OpTypeRayQueryKHR: return types.opaque(base_type::ray_query);
   case OpTypeArray:
   case OpTypeRuntimeArray: return read_array_type(reader, declaration);
   case OpTypeStruct: return read_structure_type(reader, declaration);
   case OpTypePointer: return read_reference_type(reader, declaration);
   case OpTypeFunction:
   case OpString:
   case OpExtInstImport:
   case OpDecorationGroup: fail("%{} is used as a value or as its type", declaration.result);
   default: reader.module.refuse_opcode(declaration.op);
   }
}

} // namespace

void translator::declare_type(const instruction &declaration)
{
   const bool is_logical_pointer =
      declaration.op == OpTypePointer && declaration[0] != StorageClassPhysicalStorageBuffer;
   const ir_type *type =
      is_logical_pointer ? type_of(declaration[1]) : read_type(*this, declaration);
   if (type->is_aggregate() && !is_logical_pointer)
      check_aggregate_size(*this, *type);
   if (is_logical_pointer && declaration[0] == StorageClassAtomicCounter)
      type = as_counters(shader.types, type);
   entity &declared = entities[module.slot(declaration.result)];
   declared.kind = is_logical_pointer ? entity_kind::pointer_type : entity_kind::type;
   declared.type = type;
}

const ir_type *translator::type_of(uint32_t id, bool allows_void)
{
   const entity &found = lookup(id);
   if (found.kind == entity_kind::pointer_type)
      fail("%{} is a logical pointer type, and variable pointers are not supported", id);
   if (found.kind != entity_kind::type)
      fail("%{} is not a type", id);
   require(allows_void || !found.type->is_void(), "the type cannot be void");
   return found.type;
}

const ir_type *translator::value_type(uint32_t id)
{
   const ir_type *type = type_of(id);
   if (type->rows > 0)
      return type;
   if (type->contains_opaque || type->contains_unsized_array)
      fail("a {} cannot be made, copied or chosen at run time", type_name(type));
   if (type->components > limits::value_components)
      fail("a value cannot have more than {} components", limits::value_components);
   return type;
}

} // namespace tepui::spirv_reader
