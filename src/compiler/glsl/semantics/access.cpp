#include "compiler/glsl/semantics/access.h"

#include "compiler/glsl/semantics/operators.h"

namespace tepui::glsl {
namespace {

/// Keeps all that `whole` says of a place, for a part of it.
value part_of(context &state, value whole, ir_expression *tree)
{
   if (whole.is_place || tree->is_constant()) {
      whole.tree = tree;
      whole.height += whole.height < 200;
      return whole;
   }
   return state.result(whole, tree, 1);
}

value select_member(context &state, value base, const identifier *field, source_location at)
{
   const ir_type *structure = base.type();
   const int32_t index = state.symbols.find_member(structure, field);
   if (index < 0) {
      suggestion nearest(field->text, state.log);
      for (const ir_member &member : structure->members)
         nearest.consider(member.name);
      return state.fail(at, "'{}' has no member '{}'{}", type_name(structure), field->text,
                        nearest.text());
   }
   if (structure->members[index].type->is_error())
      return state.invalid(at);
   base = part_of(state, base, state.builder.member(base.tree, index));
   base.precision = precision_in_use(structure->members[index].qualifiers.precision);
   return base;
}

value dereference(context &state, value reference)
{
   reference = state.read(reference);
   if (reference.is_error())
      return reference;
   if (!reference.type()->element)
      return state.fail(reference.at, "the block '{}' has not been defined",
                        reference.type()->name);
   return {.tree = state.builder.pointee(reference.tree),
           .at = reference.at,
           .is_place = true,
           .is_nonuniform = reference.is_nonuniform,
           .height = uint8_t(reference.height + 1)};
}

value select_components(context &state, value base, std::string_view letters, source_location at)
{
   constexpr std::string_view names = "xyzwrgbastpq";
   if (base.type()->is_scalar() &&
       !state.dialect.require(features::pack_420, at, "a swizzle of a scalar"))
      return state.invalid(at);
   ir_swizzle swizzle{};
   unsigned seen = 0;
   size_t set = 0;
   for (const char letter : letters) {
      const size_t index = names.find(letter);
      if (index == names.npos)
         return state.fail(at, "'{}' is not a swizzle of '{}'", letters, type_name(base.type()));
      if (swizzle.count == 4)
         return state.fail(at, "the swizzle '{}' has more than four components", letters);
      if (swizzle.count > 0 && index / 4 != set)
         return state.fail(at, "the swizzle '{}' mixes sets of names", letters);
      set = index / 4;
      const uint8_t component = index % 4;
      if (component >= base.type()->rows)
         return state.fail(at, "'{}' has no component '{}'", type_name(base.type()), letter);
      base.repeats_component = base.repeats_component || (seen >> component & 1) != 0;
      seen |= 1U << component;
      swizzle.components[swizzle.count++] = component;
   }
   base.is_swizzled = true;
   return part_of(state, base, state.builder.swizzle(base.tree, swizzle));
}

bool is_descriptor_array(const ir_expression &array)
{
   const ir_type *element = array.type->without_arrays();
   return array.type->is_array() &&
          (element->contains_opaque || (element->is_block && element->layout));
}

/// Whether it is the last member of a storage block, whose length is that of the buffer.
bool is_runtime_array(const ir_expression &array)
{
   if (array.op != opcode::member || !array.type->is_unsized_array())
      return false;
   const ir_variable *variable = array.root_variable();
   return array.member_index() + 1 == array.operand(0)->type->members.size() &&
          (!variable || variable->mode == variable_mode::storage_buffer ||
           variable->mode == variable_mode::shader_record);
}

/// Where the highest index into an implicitly sized array is kept, or null.
int32_t *highest_index(const ir_expression &array)
{
   const ir_variable *variable = array.root_variable();
   if (!variable || variable->highest_indices().empty())
      return nullptr;
   if (array.op == opcode::variable)
      return variable->highest_indices().data();
   if (array.op == opcode::member && array.operand(0)->type->is_block)
      return &variable->highest_indices()[1 + array.member_index()];
   return nullptr;
}

builtin_variable builtin_at(const ir_expression &path)
{
   if (path.op == opcode::member)
      return path.operand(0)->type->members[path.member_index()].qualifiers.builtin;
   return path.op == opcode::variable ? path.variable()->qualifiers.builtin
                                      : builtin_variable::none;
}

/// Since storage blocks, an implicitly sized array has a length too (GLSL 4.30, 4.1.9). That of a
/// per-vertex array needs its layout declaration first.
bool has_length_when_linked(const context &state, const ir_expression &array)
{
   if (!highest_index(array) || state.dialect.es || state.dialect.targets_spirv() ||
       !state.dialect.allows(features::storage_blocks))
      return false;
   const ir_variable &variable = *array.root_variable();
   return array.op != opcode::variable ||
          !(variable.is_shared_output ||
            (variable.mode == variable_mode::input && state.stage() == shader_stage::geometry));
}

bool check_constant_index(context &state, const ir_expression &base, const value &index)
{
   const ir_type *type = base.type;
   const int64_t number = index.tree->integer_value();
   int64_t length = type->part_count();
   if (type->is_unsized_array())
      length = max_length_of(builtin_at(base));
   if (length == 0 || type->length_constant)
      length = INT32_MAX;
   if (number < 0 || number >= length) {
      state.log.error(index.at, "the index {} is out of range for '{}'", number, type_name(type));
      return false;
   }
   if (int32_t *highest = highest_index(base); highest && number > *highest)
      *highest = int32_t(number);
   return true;
}

bool check_dynamic_index_into_unsized(context &state, const ir_expression &array,
                                      source_location at)
{
   if (is_runtime_array(array))
      return true;
   int32_t *highest = highest_index(array);
   if (array.op == opcode::variable) {
      // A layout declaration sizes these, perhaps in another file.
      if (array.variable()->is_shared_output && !array.variable()->qualifiers.is_patch)
         return true;
      if (highest && is_descriptor_array(array) && state.dialect.is_vulkan()) {
         *highest = run_time_sized;
         return state.dialect.require(
            {never, never, {extension::EXT_nonuniform_qualifier}}, at,
            "a variable index into an array of descriptors without a size");
      }
   }
   state.log.error(at, "an array without a size needs a constant index");
   return false;
}

/// What older versions let only constants index (GLSL 3.30, 4.1.7; GLSL ES 3.10, 4.1.7 and 4.3).
void check_dynamic_index(context &state, const ir_expression &array, source_location at)
{
   const language &dialect = state.dialect;
   const ir_type *element = array.type->without_arrays();
   const ir_variable *variable = array.root_variable();
   if (!variable || dialect.at_least(400, never))
      return;
   if (element->base == base_type::sampled_texture && dialect.at_least(130, 300) &&
       !dialect.has(extension::EXT_nonuniform_qualifier))
      dialect.require(features::gpu_shader5, at, "a variable index into an array of samplers");
   else if (element->is_block && variable->mode == variable_mode::uniform_buffer)
      dialect.require(features::gpu_shader5, at,
                      "a variable index into an array of uniform blocks");
   else if (!dialect.es)
      return;
   else if (element->base == base_type::image && !dialect.is_vulkan())
      state.log.error(at, "an array of images needs a constant index in GLSL ES");
   else if (element->is_block && variable->mode == variable_mode::storage_buffer &&
            !dialect.is_vulkan())
      state.log.error(at, "an array of storage blocks needs a constant index in GLSL ES");
   else if (variable->mode == variable_mode::output && state.stage() == shader_stage::fragment &&
            dialect.version >= 300 && variable->qualifiers.builtin == builtin_variable::none)
      state.log.error(at, "an array of fragment outputs needs a constant index in GLSL ES");
}

/// A table that is indexed dynamically is stored once, not built at each use.
ir_expression *as_table(context &state, const value &base)
{
   ir_variable *&table = state.tables[{base.tree->payload.values, base.type()}];
   if (!table) {
      const symbol *origin = base.origin;
      table = state.shader.create_variable(variable_mode::constant, base.type(),
                                           origin ? origin->name->text : "");
      table->initializer = base.tree;
      table->declared_at = origin ? origin->declared_at : base.at;
   }
   return state.builder.variable(table);
}

/// `v.zyx[i]` is `v[ivec3(2, 1, 0)[i]]`, which is a place.
ir_expression *index_swizzle(ir_builder &builder, ir_expression *swizzled, ir_expression *index)
{
   ir_expression *vector = swizzled->operand(0);
   if (vector->type->is_scalar())
      return vector;
   ir_scalar components[4];
   const ir_swizzle &swizzle = swizzled->swizzle();
   for (unsigned i = 0; i < swizzle.count; i++)
      components[i] = swizzle.components[i];
   ir_expression *table =
      builder.constant(vector_type(base_type::int32, swizzle.count), {components, swizzle.count});
   return builder.index(vector, builder.index(table, index));
}

void mark_nonuniform(ir_expression *tree)
{
   if (tree->op == opcode::combine)
      mark_nonuniform(tree->operand(1));
   else if (tree->op == opcode::index && is_descriptor_array(*tree->operand(0)) &&
            !tree->operand(1)->is_constant())
      tree->is_nonuniform = true;
   if (tree->op == opcode::combine || tree->op == opcode::index || tree->op == opcode::member ||
       tree->op == opcode::swizzle)
      mark_nonuniform(tree->operand(0));
}

} // namespace

value select_field(context &state, value base, const identifier *field, source_location at)
{
   if (base.type()->is_reference())
      base = dereference(state, base);
   const ir_type *type = base.type();
   if (type->is_error())
      return base;
   if (type->is_structure())
      return select_member(state, base, field, at);
   if (type->is_scalar_or_vector())
      return select_components(state, base, field->text, at);
   return state.fail(at, "'{}' has no member '{}'", type_name(type), field->text);
}

value select_element(context &state, value base, sequence_point point, value index)
{
   const ir_type *type = base.type();
   if (type->is_error() || index.is_error())
      return state.invalid(base.at);
   if (!index.type()->is_integer() || !index.type()->is_scalar())
      return state.fail(index.at, "an index must be an integer, not '{}'", type_name(index.type()));
   if (type->is_reference()) {
      base = state.read_at(point, base);
      return base.is_error() ? base : offset_reference(state, opcode::add, index.at, base, index);
   }
   if (!type->is_array() && type->rows <= 1)
      return state.fail(base.at, "'{}' cannot be indexed", type_name(type));

   if (state.has_written_since(point)) {
      if (base.is_place)
         base.tree = state.place_at(point, base.tree);
      else
         base = state.read_at(point, base);
   }
   if (index.tree->is_constant() && !check_constant_index(state, *base.tree, index))
      return state.invalid(base.at);
   if (type->is_array() && !index.is_constant()) {
      if (type->length == 0 && !check_dynamic_index_into_unsized(state, *base.tree, index.at))
         return state.invalid(base.at);
      if (index.level == constness::variable)
         check_dynamic_index(state, *base.tree, index.at);
   }

   ir_builder &builder = state.builder;
   if (type->is_array() && base.tree->is_constant() && !index.tree->is_constant())
      base.tree = as_table(state, base);
   if (bit_size(index.type()->base) < 32)
      index.tree = builder.convert(index.tree, base_type::int32);
   // A place cannot be cut by a temporary, so its indices are.
   if (index.height > 100) {
      index.tree = builder.reuse(index.tree);
      index.height = 1;
   }
   const bool needs_mark =
      index.is_nonuniform && is_descriptor_array(*base.tree) && !index.tree->is_constant();
   ir_expression *element = base.tree->op == opcode::swizzle
                               ? index_swizzle(builder, base.tree, index.tree)
                               : builder.index(base.tree, index.tree);
   if (needs_mark)
      element->is_nonuniform = true;
   index.precision = precision_level::none;
   base.absorb(index);
   state.check_growth(base.at);
   return part_of(state, base, element);
}

value apply_length(context &state, value base, source_location at)
{
   const ir_type *type = base.type();
   ir_builder &builder = state.builder;
   if (type->is_error() || !state.dialect.require(features::glsl_120, at, "'length()'"))
      return state.invalid(base.at);
   if (!type->is_array() && type->rows <= 1)
      return state.fail(at, "'{}' has no length", type_name(type));
   if (!type->is_array() && !state.dialect.require(features::free_qualifier_order, at,
                                                   "'length()' of a vector or matrix"))
      return state.invalid(base.at);

   if (type->length_constant) {
      ir_expression *length =
         builder.convert(builder.variable(type->length_constant), base_type::int32);
      return {.tree = length, .at = base.at, .level = constness::specialized, .height = 2};
   }
   if (!type->is_unsized_array())
      return value::of_constant(builder.int_constant(int32_t(type->part_count())), base.at);
   const ir_variable *variable = base.tree->root_variable();
   if (!is_runtime_array(*base.tree) && !has_length_when_linked(state, *base.tree))
      return state.fail(at, "the length of this array is not known yet");
   if (is_runtime_array(*base.tree) &&
       (!variable || variable->mode != variable_mode::storage_buffer))
      return state.fail(at, "only an array in a storage buffer has a length at run time");
   ir_expression *length = builder.operation(opcode::array_length, {base.tree});
   return state.result({.at = base.at, .height = base.height},
                       builder.convert(length, base_type::int32));
}

value apply_nonuniform(context &state, value operand)
{
   if (operand.type()->is_void())
      return state.fail(operand.at, "'nonuniformEXT' cannot take 'void'");
   mark_nonuniform(operand.tree);
   operand.is_nonuniform = true;
   return operand;
}

} // namespace tepui::glsl
