#include "compiler/spirv/reader/tables.h"
#include "util/limits.h"

namespace tepui::spirv_reader {
namespace {

using namespace spv;

uint32_t bounded(const decoration &applied, uint32_t highest)
{
   if (applied.operands[0] > highest)
      fail("{} {} is above the highest that is supported, {}",
           find_spirv_enumerant("Decoration", applied.kind)->name(), applied.operands[0], highest);
   return applied.operands[0];
}

builtin_variable read_builtin(const module_index &module, uint32_t number)
{
   // SPV_NV_ray_tracing's other name for the same value.
   if (number == BuiltInHitTNV)
      return builtin_variable::ray_t_max;
   const std::optional<builtin_variable> builtin = from_spirv(spirv_builtins, number);
   if (!builtin)
      module.refuse("BuiltIn", number);
   return *builtin;
}

uint32_t without_arrays(const module_index &module, uint32_t type)
{
   for (instruction array = module.definition(type);
        array.op == OpTypeArray || array.op == OpTypeRuntimeArray; array = module.definition(type))
      type = array[0];
   return type;
}

void decorate_variable(translator &reader, const decoration &applied, ir_variable &variable)
{
   switch (applied.kind) {
   case DecorationBinding: variable.binding = int32_t(bounded(applied, INT32_MAX)); break;
   case DecorationDescriptorSet:
      variable.set = bounded(applied, UINT8_MAX);
      variable.has_explicit_set = true;
      break;
   case DecorationInputAttachmentIndex:
      variable.number = int32_t(bounded(applied, INT32_MAX));
      break;
   case DecorationOffset:
      if (variable.mode == variable_mode::uniform)
         variable.number = int32_t(bounded(applied, INT32_MAX));
      else
         apply_qualifier(reader, applied, variable.qualifiers);
      break;
   case DecorationXfbStride: break;
   default:
      if (!apply_qualifier(reader, applied, variable.qualifiers))
         ignore_decoration(reader, applied);
   }
}

/// The stride stands beside each buffer number, on the variable or on its block's members.
void read_feedback_strides(translator &reader, uint32_t id, uint32_t block_id,
                           const ir_variable &variable)
{
   const ir_type *block = variable.type->without_arrays();
   const auto read_stride = [&](const decoration &applied) {
      if (applied.kind != DecorationXfbStride)
         return;
      const bool has_own = applied.member < block->members.size() &&
                           block->members[applied.member].qualifiers.has_xfb_buffer;
      const ir_qualifiers &holder =
         has_own ? block->members[applied.member].qualifiers : variable.qualifiers;
      reader.shader.modes.xfb_strides[holder.xfb_buffer] = applied.operands[0];
   };
   reader.module.for_each_decoration(id, read_stride);
   reader.module.for_each_member_decoration(block_id, read_stride);
}

variable_mode read_mode(translator &reader, uint32_t storage, uint32_t element)
{
   const std::optional<variable_mode> mode = from_spirv(spirv_storage_classes, storage);
   if (!mode)
      reader.module.refuse("StorageClass", storage);
   require(mode != variable_mode::local, "a variable in Function storage must be in a function");
   const bool is_old_storage_buffer = storage == StorageClassUniform &&
                                      reader.module.find_decoration(element, DecorationBufferBlock);
   return is_old_storage_buffer ? variable_mode::storage_buffer : *mode;
}

/// The id of the type that a variable holds.
uint32_t held_type(translator &reader, const instruction &declaration)
{
   reader.lookup(declaration.type);
   const instruction pointer = reader.module.definition(declaration.type, OpTypePointer);
   require(pointer[0] == declaration[0], "the storage class is not that of the variable's type");
   return pointer[1];
}

/// Of a variable outside buffers and descriptors.
void check_held_type(translator &reader, uint32_t type, bool can_hold_queries)
{
   const ir_type *held = reader.type_of(type);
   if (!can_hold_queries || held->without_arrays()->base != base_type::ray_query)
      reader.value_type(type);
   else if (held->contains_unsized_array || held->components > limits::value_components)
      fail("a variable cannot hold a {}", type_name(held));
}

void read_initializer(translator &reader, uint32_t id, ir_variable &variable)
{
   ir_expression *initial = reader.value(id);
   require(initial->type == variable.type, "the initializer does not have the variable's type");
   switch (variable.mode) {
   case variable_mode::global:
   case variable_mode::output: break;
   case variable_mode::shared:
      require(reader.module.definition(id).op == OpConstantNull,
              "a Workgroup variable's initializer must be OpConstantNull");
      break;
   case variable_mode::uniform:
      require(initial->is_constant(), "a uniform's initializer cannot be specialized");
      break;
   default: fail("a variable of this storage class cannot have an initializer");
   }
   if (variable.mode != variable_mode::output && initial->is_constant())
      variable.initializer = initial;
   else
      reader.known->initializers.emplace_back(&variable, initial);
}

/// glslang declares a built-in input once for each of its names in GLSL, such as gl_HitTEXT and
/// gl_RayTmaxEXT. Null unless it is one of those that came before.
ir_variable *earlier_builtin_input(translator &reader, const instruction &declaration)
{
   const decoration *number = reader.module.find_decoration(declaration.result, DecorationBuiltIn);
   if (!number || declaration[0] != StorageClassInput)
      return nullptr;
   reader.module.position = number->offset;
   ir_variable *earlier =
      reader.known->builtin_inputs[read_builtin(reader.module, number->operands[0])];
   reader.module.position = declaration.offset;
   return earlier && earlier->type == reader.lookup(declaration.type).type ? earlier : nullptr;
}

ir_variable *create_global(translator &reader, const instruction &declaration)
{
   module_index &module = reader.module;
   const uint32_t type = held_type(reader, declaration);
   const uint32_t element = without_arrays(module, type);
   const variable_mode mode = read_mode(reader, declaration[0], element);
   if (mode < variable_mode::uniform || mode > variable_mode::storage_buffer)
      check_held_type(reader, type, mode == variable_mode::global);

   ir_variable &variable = *reader.shader.create_variable(
      mode, reader.lookup(declaration.type).type, module.name(declaration.result).value_or(""));
   variable.declared_at = reader.shader.location;
   variable.qualifiers.format = format_of(module, type);
   module.for_each_decoration(declaration.result, [&](const decoration &applied) {
      module.position = applied.offset;
      decorate_variable(reader, applied, variable);
   });
   module.position = declaration.offset;
   if (mode == variable_mode::output && reader.shader.modes.has_transform_feedback)
      read_feedback_strides(reader, declaration.result, element, variable);
   // HLSL front ends put Flat on every integer, also where nothing is interpolated.
   if (reader.shader.stage ==
       (mode == variable_mode::input ? shader_stage::vertex : shader_stage::fragment)) {
      variable.qualifiers.interpolation = interpolation_mode::none;
      variable.qualifiers.is_centroid = false;
      variable.qualifiers.is_sample = false;
   }
   if (declaration.operands.size() > 1)
      read_initializer(reader, declaration[1], variable);

   reader.variables.push_back({&variable, declaration.offset});
   if (mode == variable_mode::input)
      reader.known->builtin_inputs[variable.qualifiers.builtin] = &variable;
   return &variable;
}

} // namespace

bool apply_qualifier(translator &reader, const decoration &applied, ir_qualifiers &qualifiers)
{
   switch (applied.kind) {
   case DecorationLocation: qualifiers.location = int32_t(bounded(applied, INT16_MAX)); break;
   case DecorationBuiltIn:
      qualifiers.builtin = read_builtin(reader.module, applied.operands[0]);
      break;
   case DecorationComponent:
      qualifiers.component = bounded(applied, 3);
      qualifiers.has_component = true;
      break;
   case DecorationIndex:
      qualifiers.blend_index = bounded(applied, 1);
      qualifiers.has_blend_index = true;
      break;
   case DecorationXfbBuffer:
      qualifiers.xfb_buffer = bounded(applied, 3);
      qualifiers.has_xfb_buffer = true;
      break;
   case DecorationOffset: qualifiers.xfb_offset = int16_t(bounded(applied, INT16_MAX)); break;
   case DecorationStream: qualifiers.stream = bounded(applied, 3); break;
   case DecorationRelaxedPrecision: qualifiers.precision = precision_level::mediump; break;
   case DecorationCentroid: qualifiers.is_centroid = true; break;
   case DecorationSample: qualifiers.is_sample = true; break;
   case DecorationPatch: qualifiers.is_patch = true; break;
   case DecorationInvariant: qualifiers.is_invariant = true; break;
   case DecorationPerPrimitiveEXT: qualifiers.is_per_primitive = true; break;
   default:
      if (const auto access = from_spirv(spirv_access_decorations, applied.kind))
         qualifiers.access |= *access;
      else if (const auto interpolation = from_spirv(spirv_interpolations, applied.kind))
         qualifiers.interpolation = *interpolation;
      else
         return false;
   }
   return true;
}

void ignore_decoration(translator &reader, const decoration &applied)
{
   switch (applied.kind) {
   case DecorationAliased:
   case DecorationAliasedPointer:
   case DecorationRestrictPointer:
   case DecorationNonUniform:
   case DecorationNoContraction:
   case DecorationUniform:
   case DecorationUniformId:
   case DecorationAlignment:
   case DecorationCounterBuffer:
   case DecorationUserSemantic:
   case DecorationUserTypeGOOGLE: return;
   default: reader.module.refuse("Decoration", applied.kind);
   }
}

image_format format_of(const module_index &module, uint32_t type)
{
   const instruction image = module.definition(without_arrays(module, type));
   return image.op == OpTypeImage && image[5] == 2 ? image_format(image[6]) : image_format::unknown;
}

void declare_variable(translator &reader, const instruction &declaration)
{
   ir_variable *variable = earlier_builtin_input(reader, declaration);
   if (!variable)
      variable = create_global(reader, declaration);
   entity &declared = reader.entities[reader.module.slot(declaration.result)];
   declared.kind = entity_kind::place;
   declared.type = variable->type;
   declared.expression = reader.builder.variable(variable);
   declared.depth = 1;
}

void read_local_variable(translator &reader, const instruction &declaration)
{
   require(declaration[0] == StorageClassFunction && reader.block == 0,
           "a function's variables must be in Function storage, in its first block");
   const uint32_t type = held_type(reader, declaration);
   check_held_type(reader, type, true);
   ir_expression *initial =
      declaration.operands.size() > 1 ? reader.value(declaration[1]) : nullptr;

   entity &declared = reader.entities[reader.module.slot(declaration.result)];
   const bool is_table = initial && initial->is_constant() && !declared.is_written &&
                         initial->type == reader.type_of(type);
   ir_variable *variable =
      reader.shader.create_variable(is_table ? variable_mode::constant : variable_mode::local,
                                    reader.type_of(type), reader.module.name(declaration.result));
   variable->declared_at = reader.builder.location;
   if (reader.module.facts(declaration.result).is_relaxed)
      variable->qualifiers.precision = precision_level::mediump;
   if (is_table)
      variable->initializer = initial;
   else if (initial)
      reader.write(reader.builder.variable(variable), initial);
   reader.define_place(declaration, reader.builder.variable(variable));
   declared.block = no_block;
}

} // namespace tepui::spirv_reader
