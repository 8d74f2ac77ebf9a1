// Each input and output becomes a local, copied from or to variables of one slot each:
//
//    input vec2 uv [location 1]          input float uv [location 1]
//    ...                           =>    input float uv_1 [location 1, component 1]
//    ... uv[i] ...                       local vec2 uv_2 = vec2(uv, uv_1)
//                                        ... uv_2[i] ...
//
// Rewriting each access would need a case for dynamic indices, whole copies and outputs that are
// read back. This way they are all ordinary uses of a local, and copy propagation removes the rest.
// A geometry shader copies its outputs at each emit_vertex, and not at the end.

#include "compiler/passes/lower/steps.h"
#include "util/diagnostics.h"

#include <algorithm>

namespace tepui::lowering_steps {
namespace {

bool is_interpolation(opcode op)
{
   return op >= opcode::interpolate_at_centroid && op <= opcode::interpolate_at_offset;
}

ir_qualifiers inherit(const ir_qualifiers &outer, ir_qualifiers member)
{
   if (member.interpolation == interpolation_mode::none)
      member.interpolation = outer.interpolation;
   if (member.component == 0)
      member.component = outer.component;
   if (!member.has_xfb_buffer)
      member.xfb_buffer = outer.xfb_buffer;
   if (member.stream == 0)
      member.stream = outer.stream;
   member.is_centroid |= outer.is_centroid;
   member.is_sample |= outer.is_sample;
   member.is_invariant |= outer.is_invariant;
   member.is_per_primitive |= outer.is_per_primitive;
   return member;
}

bool contains_wide_numbers(const ir_type *type)
{
   type = type->without_arrays();
   if (!type->is_structure())
      return bit_size(type->base) == 64;
   return std::ranges::any_of(type->members, contains_wide_numbers, &ir_member::type);
}

class interface_lowering {
public:
   interface_lowering(ir_shader &shader, const lowering_options &options, diagnostics &log)
      : shader(shader), options(options), log(log), builder(shader), uses(shader.variables.size())
   {
   }

   void run()
   {
      ir_list &body = shader.entry->body;
      find_uses(body);

      // All change their mode first, so that read_builtin finds only lowered inputs.
      std::vector<std::pair<ir_variable *, ir_variable>> changed;
      for (ir_variable *variable : shader.variables) {
         if (!is_copied(*variable) && variable->mode != variable_mode::global)
            continue;
         changed.emplace_back(variable, *variable);
         variable->mode = variable_mode::local;
         variable->qualifiers = ir_qualifiers();
         variable->initializer = nullptr;
      }

      for (const auto &[local, declaration] : changed)
         lower_variable(*local, declaration);
      body.splice_before(body.first(), prologue);
      body.splice_before(nullptr, epilogue);
   }

private:
   struct variable_uses {
      /// Whether any path reaches each flattened component; empty if nothing is mentioned.
      std::vector<bool> components;
      std::vector<std::pair<ir_list *, ir_effect *>> interpolations;
   };

   bool is_copied(const ir_variable &variable) const
   {
      return (variable.mode == variable_mode::input || variable.mode == variable_mode::output) &&
             !is_arrayed_or_patch(shader.stage, variable);
   }

   void find_uses(ir_list &list)
   {
      for (ir_statement &statement : list) {
         for_each_tree(statement, [&](ir_expression *tree) { find_uses(*tree); });
         for_each_list(statement, [&](ir_list &inner) { find_uses(inner); });
         auto *effect = statement.as<ir_effect>();
         if (effect && is_interpolation(effect->operation->op)) {
            const ir_variable *input = effect->operation->operand(0)->root_variable();
            uses[input->id].interpolations.emplace_back(&list, effect);
         }
         if (effect && effect->operation->op == opcode::emit_vertex)
            emissions.emplace_back(&list, effect);
      }
   }

   void find_uses(ir_expression &node)
   {
      const variable_part part = node.has(property::path_step) ? locate(node) : variable_part{};
      const auto visit = [&](ir_expression *operand) { find_uses(*operand); };
      if (!part.variable) {
         std::ranges::for_each(node.operands(), visit);
         return;
      }
      for_each_path_value(node, visit);
      if (is_copied(*part.variable))
         mark_used(part);
   }

   void mark_used(const variable_part &part)
   {
      const ir_variable &variable = *part.variable;
      if (variable.type->components > 4 * location_limit)
         log.fatal(variable.declared_at, "this takes more locations than any target has");
      std::vector<bool> &components = uses[variable.id].components;
      components.resize(variable.type->components);
      std::fill_n(components.begin() + part.offset, part.type->components, true);
   }

   bool is_used(const ir_expression &place) const
   {
      const auto first = uses[source->id].components.begin() + locate(place).offset;
      const auto end = first + place.type->components;
      return std::find(first, end, true) != end;
   }

   void lower_variable(ir_variable &local, const ir_variable &declaration)
   {
      if (declaration.initializer && declaration.mode == variable_mode::output)
         mark_used({.variable = &local, .type = local.type});
      source = &declaration;
      slots.clear();
      builder.location = declaration.declared_at;
      builder.move_to_end(prologue);
      if (declaration.initializer)
         builder.assign(&local, builder.clone(declaration.initializer));
      if (uses[local.id].components.empty())
         return;

      if (declaration.mode == variable_mode::output && shader.stage == shader_stage::geometry)
         return copy_at_emissions(local);
      if (declaration.mode == variable_mode::output) {
         if (declaration.qualifiers.is_fetched)
            fetch(local, declaration);
         builder.move_to_end(epilogue);
         builder.location = shader.entry->declared_at;
      }
      copy_variable(local);
      for (const auto &[list, effect] : uses[local.id].interpolations)
         lower_interpolation(*list, *effect);
   }

   /// What the framebuffer holds comes in as inputs that are `is_fetched`.
   void fetch(ir_variable &local, const ir_variable &output)
   {
      ir_variable input = output;
      input.mode = variable_mode::input;
      source = &input;
      copy_variable(local);
      source = &output;
      slots.clear();
   }

   void copy_at_emissions(ir_variable &local)
   {
      for (const auto &[list, effect] : emissions) {
         builder.move_before(*list, *effect);
         emitted_stream = effect->operation->payload.number;
         copy_variable(local);
      }
   }

   /// Interpolates the whole input into another local, and takes the path from that. Dead-code
   /// removal drops the slots that the path cannot reach.
   void lower_interpolation(ir_list &list, ir_effect &effect)
   {
      builder.move_before(list, effect);
      interpolation = effect.operation;
      for (ir_expression *&where : interpolation->operands().subspan(1))
         where = builder.reuse(where);
      ir_variable *local = shader.create_variable(variable_mode::local, source->type, source->name);
      copy_variable(*local);

      ir_expression *path = interpolation->operand(0);
      ir_expression *root = path;
      while (root->op != opcode::variable)
         root = root->operand(0);
      root->payload.variable = local;
      if (effect.result)
         builder.assign(effect.result, path);
      list.remove(&effect);
      interpolation = nullptr;
   }

   // Walking a variable's slots

   void copy_variable(ir_variable &local)
   {
      next_slot = 0;
      location = source->qualifiers.location;
      xfb_offset = source->qualifiers.xfb_offset;
      blocks_passed = 0;
      copy(builder.variable(&local), source->qualifiers);
   }

   /// `place` is a model: it is cloned wherever it is used.
   void copy(ir_expression *place, const ir_qualifiers &qualifiers)
   {
      const ir_type *type = place->type;
      if (qualifiers.interpolation == interpolation_mode::per_vertex)
         log.fatal(source->declared_at, "'pervertexEXT' is not supported yet for this target");
      if (qualifiers.builtin != builtin_variable::none) {
         copy_builtin(place, qualifiers);
      } else if (type->is_structure()) {
         copy_structure(place, qualifiers);
      } else if (!type->is_scalar_or_vector()) {
         for (uint32_t i = 0; i < type->part_count(); i++)
            copy(builder.part(place, i), qualifiers);
      } else {
         copy_vector(place, qualifiers);
      }
   }

   /// GLSL 4.60, 4.4.2.1: a captured aggregate with a double starts and ends at a multiple of 8,
   /// and each element of an array of blocks goes to the next buffer.
   void copy_structure(ir_expression *place, const ir_qualifiers &qualifiers)
   {
      const ir_type *type = place->type;
      if (type->is_block)
         xfb_offset = qualifiers.xfb_offset;
      align_capture(type);
      for (uint32_t i = 0; i < type->part_count(); i++)
         copy_member(place, i, qualifiers);
      align_capture(type);
      blocks_passed += type->is_block;
   }

   void align_capture(const ir_type *type)
   {
      if (xfb_offset > 0 && contains_wide_numbers(type))
         xfb_offset = (xfb_offset + 7) & ~7;
   }

   /// Gives the next words of the capture, if there is one, to a slot.
   void capture(ir_qualifiers &qualifiers, uint32_t words)
   {
      qualifiers.xfb_offset = int16_t(xfb_offset);
      if (xfb_offset < 0)
         return;
      qualifiers.xfb_buffer += blocks_passed;
      xfb_offset += int32_t(4 * words);
   }

   void copy_member(ir_expression *place, uint32_t index, const ir_qualifiers &outer)
   {
      const ir_member &member = place->type->members[index];
      if (member.qualifiers.location != ir_qualifiers::unset)
         location = member.qualifiers.location;
      if (place->type->is_block &&
          (member.qualifiers.xfb_offset != ir_qualifiers::unset || outer.xfb_offset < 0))
         xfb_offset = member.qualifiers.xfb_offset;
      copy(builder.member(place, index), inherit(outer, member.qualifiers));
   }

   void copy_vector(ir_expression *place, const ir_qualifiers &qualifiers)
   {
      if (location < 0)
         log.fatal(source->declared_at, "'{}' has no location", source->name ? source->name : "");
      if (uint32_t(location) >= location_limit)
         log.fatal(source->declared_at, "location {} is more than any target has", location);

      const bool is_varying =
         shader.stage != (is_input() ? shader_stage::vertex : shader_stage::fragment);
      // An output that nothing writes must cost no export, and leave its attachment alone.
      const bool is_needed = is_used(*place) || xfb_offset >= 0;
      if (is_needed && is_varying)
         copy_varyings(place, qualifiers);
      else if (is_needed)
         copy_attribute(place, qualifiers);
      location += int32_t(place->type->location_count());
   }

   void copy_attribute(ir_expression *place, const ir_qualifiers &qualifiers)
   {
      const ir_type *type = place->type;
      const unsigned per_location = bit_size(type->base) == 64 ? 2 : 4;
      for (unsigned first = 0; first < type->rows; first += per_location) {
         const unsigned count = std::min<unsigned>(type->rows - first, per_location);
         ir_expression *part =
            builder.swizzle(builder.clone(place), ir_swizzle::range(first, count));
         ir_variable *attribute = located_slot(part->type, qualifiers, first * 4 / per_location);
         if (is_input())
            builder.assign(part, builder.variable(attribute));
         else
            builder.assign(attribute, part);
      }
   }

   void copy_varyings(ir_expression *place, const ir_qualifiers &qualifiers)
   {
      const ir_type *type = place->type;
      const bool is_wide = bit_size(type->base) == 64;
      const ir_type *words = vector_type(varying_base(type->base), is_wide ? 2 : 1);
      align_capture(type);

      ir_expression *values[4];
      for (unsigned i = 0; i < type->rows; i++) {
         ir_expression *parts[2];
         for (unsigned word = 0; word < words->rows; word++) {
            ir_variable *varying = varying_slot(words->part(0), qualifiers, i * words->rows + word);
            if (is_input()) {
               parts[word] = read(builder.variable(varying));
               continue;
            }
            ir_expression *value = builder.component(builder.clone(place), i);
            value = is_wide ? builder.bitcast(value, words) : builder.convert(value, words->base);
            write(builder.variable(varying), builder.component(value, word));
         }
         if (is_input()) {
            ir_expression *value = builder.construct(words, std::span(parts, words->rows));
            values[i] =
               is_wide ? builder.bitcast(value, type->part(0)) : builder.convert(value, type->base);
         }
      }
      if (is_input())
         builder.assign(builder.clone(place),
                        builder.construct(type, std::span(values, type->rows)));
   }

   void copy_builtin(ir_expression *place, ir_qualifiers qualifiers)
   {
      capture(qualifiers, place->type->components);
      if (!is_used(*place))
         return;
      if (ir_expression *value = is_input() ? derive(qualifiers.builtin) : nullptr) {
         builder.assign(builder.clone(place), builder.convert(value, place->type->base));
         return;
      }
      ir_variable *builtin = slot(place->type, qualifiers);
      const auto copy_part = [&](ir_expression *inside, ir_expression *outside) {
         if (is_input())
            builder.assign(builder.clone(inside), read(outside));
         else
            write(outside, builder.clone(inside));
      };
      if (!place->type->is_array())
         return copy_part(place, builder.variable(builtin));
      for (uint32_t i = 0; i < place->type->length; i++) {
         if (ir_expression *element = builder.part(place, i); is_used(*element))
            copy_part(element, builder.part(builder.variable(builtin), i));
      }
   }

   void write(ir_expression *output, ir_expression *value)
   {
      // Any stream may be the one that is rasterised, so each gets the built-ins.
      const ir_qualifiers &qualifiers = output->root_variable()->qualifiers;
      if (shader.stage != shader_stage::geometry)
         builder.assign(output, value);
      else if (qualifiers.stream == emitted_stream || qualifiers.builtin != builtin_variable::none)
         builder.operation(opcode::emit_output, {output, value});
   }

   ir_expression *read(ir_expression *input)
   {
      const interpolation_mode mode = input->root_variable()->qualifiers.interpolation;
      if (!interpolation || mode == interpolation_mode::flat || !input->type->is_float())
         return input;
      if (interpolation->operand_count == 1)
         return builder.operation(interpolation->op, {input});
      return builder.operation(interpolation->op,
                               {input, builder.clone(interpolation->operand(1))});
   }

   // Making the lowered variables

   bool is_input() const { return source->mode == variable_mode::input; }

   /// Every walk of one variable meets the same slots in the same order; the first makes them.
   ir_variable *slot(const ir_type *type, const ir_qualifiers &qualifiers)
   {
      if (next_slot == slots.size()) {
         const bool is_builtin = qualifiers.builtin != builtin_variable::none;
         const std::string_view name = is_builtin     ? name_of(qualifiers.builtin)
                                       : source->name ? source->name
                                                      : "";
         ir_variable *made = slots.emplace_back(shader.create_variable(source->mode, type, name));
         made->qualifiers = qualifiers;
         made->declared_at = source->declared_at;
         made->is_statically_used = true;
      }
      return slots[next_slot++];
   }

   ir_variable *located_slot(const ir_type *type, ir_qualifiers qualifiers, unsigned word)
   {
      word += qualifiers.component;
      qualifiers.location = location + int32_t(word / 4);
      qualifiers.component = word % 4;
      qualifiers.has_component = word % 4 != 0;
      return slot(type, qualifiers);
   }

   ir_variable *varying_slot(const ir_type *type, ir_qualifiers qualifiers, unsigned word)
   {
      if (is_input() && !type->is_float())
         qualifiers.interpolation = interpolation_mode::flat;
      capture(qualifiers, 1);
      return located_slot(type, qualifiers, word);
   }

   // Built-ins that follow from others

   ir_expression *read_ids(builtin_variable builtin)
   {
      const ir_type *type = vector_type(base_type::uint32, 3);
      if (builtin != builtin_variable::workgroup_size || shader.modes.has_variable_workgroup_size)
         return read_builtin(builder, builtin, type);
      ir_scalar size[3];
      for (unsigned axis = 0; axis < 3; axis++)
         size[axis] = std::max(shader.modes.workgroup_size[axis], 1U);
      return builder.constant(type, size);
   }

   ir_expression *derive(builtin_variable builtin)
   {
      using enum builtin_variable;
      const auto multiply_add = [&](ir_expression *outer, ir_expression *size,
                                    ir_expression *inner) {
         return builder.operation(opcode::add,
                                  {builder.operation(opcode::multiply, {outer, size}), inner});
      };
      const auto along = [&](builtin_variable ids, unsigned axis) {
         return builder.component(read_ids(ids), axis);
      };

      if (builtin == workgroup_size)
         return read_ids(workgroup_size);
      if (!options.derives_invocation_ids)
         return nullptr;
      if (builtin == global_invocation_id) {
         ir_expression *group = read_ids(workgroup_id);
         ir_expression *size = read_ids(workgroup_size);
         return multiply_add(group, size, read_ids(local_invocation_id));
      }
      if (builtin != local_invocation_index)
         return nullptr;
      ir_expression *index = along(local_invocation_id, 2);
      for (unsigned axis = 2; axis-- > 0;)
         index = multiply_add(index, along(workgroup_size, axis), along(local_invocation_id, axis));
      return index;
   }

   ir_shader &shader;
   const lowering_options &options;
   diagnostics &log;
   ir_builder builder;
   std::vector<variable_uses> uses;
   std::vector<std::pair<ir_list *, ir_effect *>> emissions;
   ir_list prologue;
   ir_list epilogue;

   // The variable being walked, as it was declared, and how far the walk has come.
   const ir_variable *source = nullptr;
   std::vector<ir_variable *> slots;
   size_t next_slot = 0;
   int32_t location = 0;
   int32_t xfb_offset = 0;
   uint32_t blocks_passed = 0;
   uint64_t emitted_stream = 0;
   /// What to apply to each slot, or null.
   ir_expression *interpolation = nullptr;
};

} // namespace

base_type varying_base(base_type base)
{
   if (bit_size(base) == 64)
      return base_type::uint32;
   return is_float(base) ? base_type::float32 : integer_base(32, is_signed(base));
}

void lower_interface(ir_shader &shader, const lowering_options &options, diagnostics &log)
{
   interface_lowering(shader, options, log).run();
}

} // namespace tepui::lowering_steps
