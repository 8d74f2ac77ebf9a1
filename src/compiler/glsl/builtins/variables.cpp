#include "compiler/glsl/builtins/variables.h"

#include "compiler/glsl/builtins/variable_table.h"
#include "util/diagnostics.h"

namespace tepui::glsl {
namespace {

constexpr name_table<variable_words::rows> variable_table;

std::string_view name_of(builtin_block block)
{
   switch (block) {
   case builtin_block::per_fragment: return "gl_PerFragment";
   case builtin_block::mesh_vertex: return "gl_MeshPerVertexEXT";
   case builtin_block::mesh_primitive: return "gl_MeshPerPrimitiveEXT";
   default: return "gl_PerVertex";
   }
}

/// Whether the stage reaches the block's members only through an instance, such as `gl_out`.
bool has_instance(builtin_block block, shader_stage stage)
{
   return block != builtin_block::none &&
          (block == builtin_block::per_vertex_in || stage == shader_stage::tessellation_control ||
           stage == shader_stage::mesh);
}

bool is_visible(const variable_row &row, const language &dialect)
{
   return row.available.holds(dialect) &&
          (row.is_block_instance() || !has_instance(row.block, dialect.stage));
}

std::optional<unsigned> visible_row(row_range rows, const language &dialect)
{
   for (unsigned i = rows.first; i < rows.end(); i++) {
      if (is_visible(variable_table[i], dialect))
         return i;
   }
   return std::nullopt;
}

std::string_view instance_name(builtin_block block, const language &dialect)
{
   for (unsigned i = 0; i < variable_table.size; i++) {
      if (variable_table[i].block == block && variable_table[i].is_block_instance() &&
          is_visible(variable_table[i], dialect))
         return variable_table.name(i);
   }
   return {};
}

ir_qualifiers qualifiers_of(const variable_row &row, const language &dialect)
{
   ir_qualifiers qualifiers;
   qualifiers.builtin = row.builtin;
   qualifiers.location = row.location;
   // SPIR-V has no built-in colours, only outputs.
   if (dialect.targets_spirv() && (row.builtin == builtin_variable::frag_color ||
                                   row.builtin == builtin_variable::frag_data)) {
      qualifiers.builtin = builtin_variable::none;
      qualifiers.location = 0;
   }
   qualifiers.is_patch = row.is_patch;
   qualifiers.is_per_primitive = row.block == builtin_block::mesh_primitive;
   if (dialect.es && row.type.base != base_type::boolean && row.type.base < base_type::structure) {
      const bool is_medium = row.is_medium_in_es_100 && dialect.version == 100;
      qualifiers.precision = is_medium ? precision_level::mediump : row.precision;
   }
   if (dialect.stage == shader_stage::fragment && row.mode == variable_mode::input &&
       is_integer(row.type.base))
      qualifiers.interpolation = interpolation_mode::flat;
   return qualifiers;
}

} // namespace

const ir_type *builtin_variables::state_structure(gl_state state)
{
   const ir_type *&type = state_structures[unsigned(state)];
   if (!type)
      type = make_state_structure(state, dialect.es, shader.types);
   return type;
}

std::span<const ir_member> builtin_variables::block_members(builtin_block block)
{
   // A stage takes in the members that it can give out.
   if (block == builtin_block::per_vertex_in)
      block = builtin_block::per_vertex_out;
   std::vector<ir_member> members;
   for (unsigned i = 0; i < variable_table.size; i++) {
      const variable_row &row = variable_table[i];
      if (row.block == block && !row.is_block_instance() && row.available.holds(dialect)) {
         members.push_back({shader.memory().copy_string(variable_table.name(i)), type_of(row),
                            qualifiers_of(row, dialect)});
      }
   }
   return shader.memory().copy_array(members);
}

const ir_type *builtin_variables::type_of(const variable_row &row)
{
   const ir_type *type = nullptr;
   if (row.is_block_instance())
      type = shader.types.block(name_of(row.block), block_members(row.block));
   else if (row.type.base == base_type::structure)
      type = state_structure(row.state);
   else
      type = matrix_type(row.type.base, row.type.columns, row.type.rows);
   if (row.type.length == 0)
      return type;
   return shader.types.array(type, row.type.length == variable_type::unsized ? 0 : row.type.length);
}

builtin_declaration builtin_variables::describe(unsigned index)
{
   const variable_row &named = variable_table[index];
   while (variable_table[index].is_alias)
      index--;
   const variable_row &row = variable_table[index];

   builtin_declaration result{
      .name = variable_table.name(index),
      .type = type_of(row),
      .mode = row.mode,
      .qualifiers = qualifiers_of(row, dialect),
      .max_length = max_length_of(row.builtin),
      .block = row.block,
      .is_block_instance = row.is_block_instance(),
      .is_read_only = row.mode != variable_mode::output,
      .redeclarations = row.redeclarations,
      .view = named.view,
      .warning = named.available.warning(dialect),
   };
   if (row.type.length == variable_type::unsized && !result.is_block_instance)
      result.redeclarations |= redeclare_size;
   if (row.state != gl_state::none)
      result.state_slots = make_state_slots(row.state, row.variant, result.type, shader.memory());
   if (row.mode == variable_mode::constant && row.builtin == builtin_variable::none) {
      const ir_scalar values[] = {uint32_t(row.values[0]), uint32_t(row.values[1]),
                                  uint32_t(row.values[2])};
      result.value = ir_builder(shader).constant(result.type, {values, row.type.rows});
   }
   return result;
}

std::optional<builtin_declaration> builtin_variables::find(std::string_view name)
{
   const std::optional<unsigned> index = visible_row(variable_table.find(name), dialect);
   return index ? std::optional(describe(*index)) : std::nullopt;
}

const ir_type *builtin_variables::find_type(std::string_view name)
{
   const gl_state state = find_state_structure(name);
   if (state == gl_state::none)
      return nullptr;
   for (unsigned i = 0; i < variable_table.size; i++) {
      if (variable_table[i].state == state && variable_table[i].available.holds(dialect))
         return state_structure(state);
   }
   return nullptr;
}

std::optional<builtin_block_declaration> builtin_variables::find_block(std::string_view name,
                                                                       variable_mode mode)
{
   for (unsigned i = 0; i < variable_table.size; i++) {
      const variable_row &row = variable_table[i];
      if (row.block != builtin_block::none && row.mode == mode && name_of(row.block) == name &&
          row.available.holds(dialect)) {
         return builtin_block_declaration{row.block, name_of(row.block),
                                          instance_name(row.block, dialect),
                                          block_members(row.block)};
      }
   }
   return std::nullopt;
}

bool builtin_variables::explain_absence(std::string_view name, source_location at) const
{
   const row_range rows = variable_table.find(name);
   if (rows.count == 0)
      return false;
   unsigned nearest = rows.first;
   while (nearest + 1 < rows.end() && !variable_table[nearest].available.includes(dialect.stage))
      nearest++;

   const variable_row &row = variable_table[nearest];
   if (row.available.holds(dialect)) {
      dialect.log->error(at, "in this stage, '{}' is a member of '{}'", name,
                         instance_name(row.block, dialect));
      return true;
   }
   row.available.explain(dialect, at, name);
   if (dialect.is_vulkan() && row.builtin == builtin_variable::vertex_id)
      dialect.log->note(at, "use 'gl_VertexIndex'");
   if (dialect.is_vulkan() && row.builtin == builtin_variable::instance_id)
      dialect.log->note(at, "use 'gl_InstanceIndex', which includes the first instance");
   return true;
}

std::vector<std::string_view> builtin_variables::names() const
{
   std::vector<std::string_view> result;
   for (unsigned i = 0; i < variable_table.size; i = variable_table.range_at(i).end()) {
      if (visible_row(variable_table.range_at(i), dialect))
         result.push_back(variable_table.name(i));
   }
   return result;
}

ir_variable *builtin_variables::declare(const builtin_declaration &declaration)
{
   ir_variable *variable =
      shader.create_variable(declaration.mode, declaration.type, declaration.name);
   variable->qualifiers = declaration.qualifiers;
   variable->initializer = declaration.value;
   variable->extension_warning = uint8_t(declaration.warning);
   variable->is_implicit = true;
   variable->is_declared_const = declaration.is_read_only;
   variable->is_shared_output =
      declaration.mode == variable_mode::output &&
      (shader.stage == shader_stage::tessellation_control || shader.stage == shader_stage::mesh);
   if (!declaration.state_slots.empty())
      variable->set_state_slots(shader.memory(), declaration.state_slots);
   else if (declaration.type->is_array())
      variable->track_highest_indices(shader.memory());
   return variable;
}

ir_expression *apply_view(builtin_view view, ir_expression *variable, ir_builder &builder)
{
   switch (view) {
   case builtin_view::transposed: return builder.operation(opcode::transpose, {variable});
   case builtin_view::low_64_bits:
      return builder.bitcast(builder.swizzle(variable, ir_swizzle::range(0, 2)),
                             scalar_type(base_type::uint64));
   default: return variable;
   }
}

bool is_per_vertex(builtin_variable builtin)
{
   for (unsigned i = 0; i < variable_table.size; i++) {
      if (variable_table[i].builtin == builtin &&
          variable_table[i].block == builtin_block::per_vertex_out)
         return true;
   }
   return false;
}

uint32_t max_length_of(builtin_variable builtin)
{
   switch (builtin) {
   case builtin_variable::clip_distance: return resource_limits::max_clip_distances;
   case builtin_variable::cull_distance: return resource_limits::max_cull_distances;
   case builtin_variable::tex_coord: return resource_limits::max_texture_coords;
   case builtin_variable::sample_mask: return 1;
   default: return 0;
   }
}

} // namespace tepui::glsl
