// Inputs and outputs that have an element for each vertex, or belong to a patch, become words:
//
//    input vec2[3][2] uv [location 1]
//    ... uv[v][i] ...               =>   uvec2 %0 = load_input<uvec2, first 28, count 6>(
//                                           v, multiply(min(i, 1u), 4u))
//                                        ... bitcast<vec2>(%0) ...
//
// They cannot be copied to locals as other inputs are: they are large, mostly indexed by the
// invocation, and a control shader sees what its other invocations write.

#include "compiler/ir/interface_words.h"
#include "compiler/passes/lower/steps.h"
#include "util/diagnostics.h"

#include <algorithm>

namespace tepui::lowering_steps {
namespace {

bool belongs_to_patch(const ir_variable &variable)
{
   const auto is_patch = [](const ir_qualifiers &qualifiers) {
      const std::optional<ir_words> builtin = words_of(qualifiers.builtin);
      return qualifiers.is_patch || (builtin && builtin->is_patch);
   };
   return is_patch(variable.qualifiers) ||
          std::ranges::any_of(variable.type->without_arrays()->members, is_patch,
                              &ir_member::qualifiers);
}

uint32_t words_per_component(const ir_type *type)
{
   return bit_size(type->base) == 64 ? 2 : 1;
}

/// Where a part of a vertex or patch starts. Its expressions are cloned wherever they are used.
struct word_place {
   const ir_variable *variable = nullptr;
   /// Null until the path has picked one.
   ir_expression *vertex = nullptr;
   /// Negative while no location is known.
   int64_t first = -1;
   ir_expression *varying_offset = nullptr;
   uint32_t largest_offset = 0;
   bool is_patch = false;
   /// Its arrays are tight, where others take whole locations.
   bool is_builtin = false;
};

class arrayed_lowering {
public:
   arrayed_lowering(ir_shader &shader, diagnostics &log) : shader(shader), log(log), builder(shader)
   {
   }

   void run()
   {
      rewrite_statements(builder, shader.entry->body,
                         [&](ir_statement &statement) { return lower_statement(statement); });
   }

private:
   bool is_in_words(const ir_expression &path) const
   {
      const ir_variable *variable = path.is_path() ? path.root_variable() : nullptr;
      return variable && is_arrayed_or_patch(shader.stage, *variable);
   }

   bool lower_statement(ir_statement &statement)
   {
      if (auto *assign = statement.as<ir_assign>(); assign && is_in_words(*assign->target)) {
         ir_expression *value = rewrite(assign->value);
         store(find(*assign->target), value, assign->write_mask);
         return true;
      }
      const auto *effect = statement.as<ir_effect>();
      if (effect && effect->operation->has(property::takes_path) &&
          is_in_words(*effect->operation->operand(0))) {
         if (effect->operation->op != opcode::load)
            log.fatal(builder.location, "'{}' on an input or output is not supported",
                      info(effect->operation->op).name);
         if (effect->result)
            builder.assign(effect->result, rewrite(effect->operation->operand(0)));
         return true;
      }
      for_each_tree(statement, [&](ir_expression *&tree) { tree = rewrite(tree); });
      return false;
   }

   ir_expression *rewrite(ir_expression *node)
   {
      if (node->has(property::path_step) && is_in_words(*node))
         return load(find(*node), node->type);
      for (ir_expression *&operand : node->operands())
         operand = rewrite(operand);
      return node;
   }

   // Finding places

   word_place find(ir_expression &path)
   {
      if (path.op == opcode::variable) {
         word_place place{.variable = path.variable(),
                          .is_patch = belongs_to_patch(*path.variable())};
         if (place.is_patch || !path.type->is_array())
            place.vertex = builder.uint_constant(0);
         apply(place, path.variable()->qualifiers, path.type);
         return place;
      }
      word_place place = find(*path.operand(0));
      const ir_type &whole = *path.operand(0)->type;
      if (path.op == opcode::member) {
         step_to_member(place, whole, path.member_index());
         return place;
      }
      ir_expression *index = builder.convert(rewrite(path.operand(1)), base_type::uint32);
      if (place.vertex)
         step_to_element(place, whole, index);
      else
         place.vertex = builder.reuse(index);
      return place;
   }

   void apply(word_place &place, const ir_qualifiers &qualifiers, const ir_type *type)
   {
      if (qualifiers.builtin != builtin_variable::none) {
         const std::optional<ir_words> words = words_of(qualifiers.builtin);
         const ir_type *own = place.vertex ? type : type->element;
         if (!words || own->components > words->count)
            log.fatal(place.variable->declared_at, "'{}' cannot be passed between these stages",
                      name_of(qualifiers.builtin));
         place.first = words->first;
         place.is_builtin = true;
         return;
      }
      if (qualifiers.location != ir_qualifiers::unset)
         place.first = first_varying_word + 4 * int64_t(qualifiers.location);
      if (place.first >= 0)
         place.first += qualifiers.component;
   }

   /// A member with no location of its own follows the one before.
   void step_to_member(word_place &place, const ir_type &whole, uint32_t index)
   {
      for (const ir_member &before : whole.members.first(index)) {
         if (before.qualifiers.location != ir_qualifiers::unset)
            place.first = first_varying_word + 4 * int64_t(before.qualifiers.location);
         if (place.first >= 0 && before.qualifiers.builtin == builtin_variable::none)
            place.first += 4 * int64_t(before.type->location_count());
      }
      apply(place, whole.members[index].qualifiers, whole.members[index].type);
   }

   void step_to_element(word_place &place, const ir_type &whole, ir_expression *index)
   {
      const ir_type *element = whole.part(0);
      if (whole.location_count() > location_limit)
         log.fatal(place.variable->declared_at, "this takes more locations than any target has");
      const uint32_t stride = whole.is_vector()  ? words_per_component(element)
                              : place.is_builtin ? element->components
                                                 : 4 * element->location_count();
      const uint32_t last = std::max(whole.part_count(), 1U) - 1;
      index = builder.operation(opcode::min, {index, builder.uint_constant(last)});
      ir_expression *words =
         builder.operation(opcode::multiply, {index, builder.uint_constant(stride)});
      place.largest_offset += words->is_constant() ? uint32_t(words->values()[0]) : last * stride;
      if (place.varying_offset)
         words = builder.operation(opcode::add, {place.varying_offset, words});
      place.varying_offset = builder.reuse(words);
   }

   // Accessing them

   /// One operation on `count` words, at most four, from `skipped` words into the place.
   ir_expression *access(opcode op, const word_place &place, uint32_t skipped, uint32_t count,
                         ir_expression *value = nullptr)
   {
      const ir_variable &variable = *place.variable;
      if (place.first < 0)
         log.fatal(variable.declared_at, "'{}' has no location",
                   variable.name ? variable.name : "");
      const int64_t first = place.first + skipped;
      if (first + place.largest_offset + count > first_varying_word + 4 * location_limit)
         log.fatal(variable.declared_at, "this takes more locations than any target has");

      const ir_payload payload{
         .words = {uint16_t(first), uint16_t(place.largest_offset + count), place.is_patch}};
      ir_expression *vertex = builder.clone(place.vertex);
      ir_expression *offset =
         place.varying_offset ? builder.clone(place.varying_offset) : builder.uint_constant(0);
      if (value)
         return builder.operation(op, {vertex, offset, value}, payload);
      return builder.operation(op, vector_type(base_type::uint32, count), {vertex, offset},
                               payload);
   }

   ir_expression *load(const word_place &place, const ir_type *type)
   {
      const opcode op =
         place.variable->mode == variable_mode::input ? opcode::load_input : opcode::load_output;
      if (words_per_component(type) == 1) {
         ir_expression *words = access(op, place, 0, type->rows);
         return builder.convert(builder.bitcast(words, with_base(type, varying_base(type->base))),
                                type->base);
      }
      ir_expression *components[4];
      for (unsigned i = 0; i < type->rows; i++)
         components[i] = builder.bitcast(access(op, place, 2 * i, 2), type->part(0));
      return builder.construct(type, std::span(components, type->rows));
   }

   void store(const word_place &place, ir_expression *value, unsigned write_mask)
   {
      const uint32_t width = words_per_component(value->type);
      if (width == 1)
         value = builder.convert(value, varying_base(value->type->base));
      const ir_reusable source = builder.reuse(value);
      const ir_swizzle written =
         ir_swizzle::of_mask(write_mask ? write_mask : all_components(*source.type()));
      for (unsigned i = 0; i < written.count; i++) {
         ir_expression *words =
            builder.bitcast(builder.component(source, i), vector_type(base_type::uint32, width));
         access(opcode::store_output, place, width * written.components[i], width, words);
      }
   }

   ir_shader &shader;
   diagnostics &log;
   ir_builder builder;
};

} // namespace

bool is_arrayed_or_patch(shader_stage stage, const ir_variable &variable)
{
   if (variable.mode == variable_mode::output)
      return stage == shader_stage::tessellation_control;
   const builtin_variable builtin = variable.qualifiers.builtin;
   return variable.mode == variable_mode::input && stage >= shader_stage::tessellation_control &&
          stage <= shader_stage::geometry &&
          (builtin == builtin_variable::none || words_of(builtin));
}

void initialize_shared_outputs(ir_shader &shader)
{
   ir_list prologue;
   ir_builder builder(shader, {&prologue});
   for (size_t id = 0; id < shader.variables.size(); id++) {
      ir_variable *output = shader.variables[id];
      if (!output->is_shared_output || !output->initializer)
         continue;
      builder.location = output->declared_at;
      ir_expression *place = builder.variable(output);
      ir_expression *value = std::exchange(output->initializer, nullptr);
      if (!belongs_to_patch(*output)) {
         const ir_reusable own = builder.reuse(
            read_builtin(builder, builtin_variable::invocation_id, scalar_type(base_type::int32)));
         place = builder.index(place, own);
         value = builder.index(value, own);
      }
      builder.assign(place, value);
   }
   if (prologue.is_empty())
      return;

   // No invocation may undo what another has written since.
   builder.operation(opcode::barrier, {},
                     {.order = {memory_scope::workgroup, memory_scope::workgroup,
                                semantics_acquire_release | semantics_output}});
   ir_list &body = shader.entry->body;
   body.splice_before(body.first(), prologue);
}

void lower_arrayed_interface(ir_shader &shader, diagnostics &log)
{
   if (shader.stage >= shader_stage::tessellation_control && shader.stage <= shader_stage::geometry)
      arrayed_lowering(shader, log).run();
}

} // namespace tepui::lowering_steps
