#include "compiler/ir/remap.h"

#include "util/hash_map.h"

#include <algorithm>

namespace tepui {
namespace {

/// The entry for a dense id, in a table that grows on demand.
template <typename Entry>
Entry &entry_at(std::vector<Entry> &table, uint32_t id)
{
   if (id >= table.size())
      table.resize(std::max<size_t>({id + size_t{1}, 2 * table.size(), 64}));
   return table[id];
}

bool is_static_type(const ir_type *type)
{
   return type->id <= error_type.id;
}

} // namespace

/// What many nodes may point to is copied once.
struct ir_remapper::shared_copies {
   hash_map<const ir_layout *, const ir_layout *> layouts;
   hash_map<const ir_scalar *, std::span<const ir_scalar>> tables;
};

ir_remapper::shared_copies &ir_remapper::shared()
{
   if (!copies)
      copies = std::make_shared<shared_copies>();
   return *copies;
}

// Bindings

ir_remapper::variable_binding &ir_remapper::binding_of(const ir_variable *source)
{
   variable_binding &binding = entry_at(variables, source->id);
   if (!binding.variable && !binding.substitute)
      bound_variables.push_back(source->id);
   return binding;
}

void ir_remapper::bind(const ir_variable *source, ir_variable *replacement)
{
   binding_of(source) = {.variable = replacement};
}

void ir_remapper::bind(const ir_function *source, ir_function *replacement)
{
   entry_at(functions, source->id) = replacement;
}

void ir_remapper::bind(const ir_type *source, const ir_type *replacement)
{
   entry_at(types, source->id) = replacement;
}

void ir_remapper::bind(const ir_statement *source, ir_statement *replacement)
{
   statements.push_back({source, replacement});
}

void ir_remapper::substitute(const ir_variable *source, const ir_expression *replacement)
{
   binding_of(source) = {.substitute = replacement};
}

const ir_expression *ir_remapper::substitute_of(const ir_variable *source) const
{
   return source->id < variables.size() ? variables[source->id].substitute : nullptr;
}

ir_variable *ir_remapper::find(const ir_variable *source) const
{
   return source->id < variables.size() ? variables[source->id].variable : nullptr;
}

void ir_remapper::reset()
{
   for (const uint32_t id : bound_variables)
      variables[id] = {};
   bound_variables.clear();
   functions.clear();
   pending_functions.clear();
   types.clear();
   statements.clear();
   copies.reset();
}

// Types

const ir_type *ir_remapper::type(const ir_type *source)
{
   if (is_static_type(source) || what != renew::everything)
      return source;
   if (const ir_type *known = entry_at(types, source->id))
      return known;
   open_copies++;
   const ir_type *copy = copy_type(source);
   bind(source, copy);
   complete_pending();
   return copy;
}

const ir_type *ir_remapper::copy_type(const ir_type *source)
{
   const std::string_view name = source->name ? source->name : "";
   switch (source->base) {
   case base_type::array: return copy_array_type(source);
   case base_type::subroutine: return destination.types.subroutine(name);
   case base_type::reference:
      return pending_references.emplace_back(source, destination.types.reference(name)).second;
   case base_type::structure: break;
   default: return destination.types.opaque(source->base, source->shape);
   }

   std::vector<ir_member> members(source->members.begin(), source->members.end());
   for (ir_member &member : members)
      member.type = type(member.type);
   if (source->is_block)
      return destination.types.block(name, members, source->packing, layout(source->layout));
   return destination.types.structure(name, members);
}

const ir_type *ir_remapper::copy_array_type(const ir_type *source)
{
   const ir_type *element = type(source->element);
   if (!source->length_constant)
      return destination.types.array(element, source->length);
   if (const ir_expression *length = substitute_of(source->length_constant)) {
      const ir_scalar bits = std::min<ir_scalar>(length->values()[0], UINT32_MAX);
      return destination.types.array(element, uint32_t(bits));
   }
   return destination.types.array(element, source->length, variable(source->length_constant));
}

const ir_layout *ir_remapper::layout(const ir_layout *source)
{
   if (!source)
      return nullptr;
   if (const auto found = shared().layouts.find(source); found != shared().layouts.end())
      return found->second;

   auto *copy = destination.memory().create<ir_layout>(*source);
   copy->element = layout(source->element);
   const std::span<ir_layout::member> members = destination.memory().copy_array(source->members);
   for (ir_layout::member &member : members)
      member.layout = layout(member.layout);
   copy->members = members;
   shared().layouts.emplace(source, copy);
   return copy;
}

void ir_remapper::complete_pending()
{
   while (open_copies == 1 && !(pending_references.empty() && pending_initializers.empty())) {
      if (!pending_references.empty()) {
         const auto [source, copy] = pending_references.back();
         pending_references.pop_back();
         copy->element = source->element ? type(source->element) : nullptr;
         copy->layout = layout(source->layout);
         copy->packing = source->packing;
      } else {
         const auto [source, copy] = pending_initializers.back();
         pending_initializers.pop_back();
         copy->initializer = expression(source->initializer);
      }
   }
   open_copies--;
}

// Variables and functions

ir_variable *ir_remapper::variable(const ir_variable *source)
{
   if (ir_variable *known = find(source))
      return known;
   const bool is_renewed = what == renew::everything ||
                           (what == renew::function_variables && source->belongs_to_function());
   return is_renewed ? copy_variable(source) : destination.variables[source->id];
}

ir_variable *ir_remapper::assigned_variable(const ir_variable *source)
{
   const bool is_renewed = what == renew::temporaries && source->mode == variable_mode::temporary;
   return is_renewed ? copy_variable(source) : variable(source);
}

ir_variable *ir_remapper::copy_variable(const ir_variable *source)
{
   arena &memory = destination.memory();
   ir_variable *copy = memory.create<ir_variable>(*source);
   copy->id = destination.variables.size();
   destination.variables.push_back(copy);
   bind(source, copy);
   if (what != renew::everything) {
      if (copy->is_parameter())
         copy->mode = variable_mode::local;
      return copy;
   }

   if (source->name)
      copy->name = memory.copy_string(source->name);
   if (source->holds == ir_variable::extra::highest_indices)
      copy->indices = memory.create<std::span<int32_t>>(memory.copy_array(*source->indices));
   else if (source->holds == ir_variable::extra::state_slots)
      copy->set_state_slots(memory, *source->slots);
   open_copies++;
   copy->type = type(source->type);
   if (source->initializer)
      pending_initializers.emplace_back(source, copy);
   complete_pending();
   return copy;
}

ir_function *ir_remapper::function(const ir_function *source)
{
   if (source->id < functions.size() && functions[source->id])
      return functions[source->id];
   if (what != renew::everything)
      return destination.functions[source->id];

   ir_function *copy =
      destination.create_function(source->name, type(source->return_type), source->parameters);
   for (ir_variable *&parameter : copy->parameters)
      parameter = variable(parameter);
   copy->declared_at = source->declared_at;
   copy->is_defined = source->is_defined;
   copy->returns_precise = source->returns_precise;
   copy->return_precision = source->return_precision;
   bind(source, copy);
   pending_functions.push_back(source);
   return copy;
}

void ir_remapper::copy_function_bodies()
{
   for (size_t i = 0; i < pending_functions.size(); i++) {
      const ir_function *source = pending_functions[i];
      copy_statements(source->body, {&functions[source->id]->body});
   }
   pending_functions.clear();
}

ir_modes ir_remapper::modes(const ir_modes &source)
{
   ir_modes copy = source;
   for (unsigned axis = 0; axis < 3; axis++) {
      ir_variable *&constant = copy.workgroup_size_constants[axis];
      const ir_expression *size = constant ? substitute_of(constant) : nullptr;
      if (size)
         copy.workgroup_size[axis] = uint32_t(size->values()[0]);
      constant = constant && !size ? variable(constant) : nullptr;
   }
   return copy;
}

// Expressions

const ir_scalar *ir_remapper::constant_values(const ir_expression &source, const ir_type *type)
{
   const std::span<const ir_scalar> values = source.values();
   const auto copy = [&] {
      // Specialization may have resized a null array.
      const auto result = destination.memory().create_array<ir_scalar>(type->components);
      std::copy_n(values.begin(), std::min(values.size(), result.size()), result.begin());
      return result;
   };
   if (!type->is_aggregate())
      return copy().data();
   std::span<const ir_scalar> &table = shared().tables[values.data()];
   if (table.size() < type->components)
      table = copy();
   return table.data();
}

ir_expression *ir_remapper::expression(const ir_expression *source)
{
   if (source->op == opcode::variable) {
      if (const ir_expression *replacement = substitute_of(source->variable()))
         return ir_builder(destination).clone(replacement);
   }

   void *memory =
      destination.memory().allocate(sizeof(ir_expression) + source->operands().size_bytes());
   auto *copy = new (memory) ir_expression(*source);
   copy->type = type(source->type);
   for (unsigned i = 0; i < source->operand_count; i++)
      copy->operands()[i] = expression(source->operand(i));

   if (source->op == opcode::variable)
      copy->payload.variable = variable(source->variable());
   else if (source->op == opcode::call)
      copy->payload.function = function(source->callee());
   else if (what == renew::everything && source->is_constant())
      copy->payload.values = constant_values(*source, copy->type);
   else if (what == renew::everything && info(source->op).payload == payload_kind::text)
      copy->payload.text = destination.memory().copy_string(source->payload.text);
   return copy;
}

// Statements

ir_statement *ir_remapper::jump_target(ir_statement *source) const
{
   for (size_t i = statements.size(); i-- > 0;) {
      if (statements[i].source == source)
         return statements[i].copy;
   }
   return source;
}

void ir_remapper::copy_statements(const ir_list &source, ir_cursor at)
{
   ir_builder builder(destination, at);
   for (const ir_statement &statement : source) {
      builder.location = statement.location;
      copy_statement(statement, builder);
   }
}

void ir_remapper::copy_statement(const ir_statement &source, ir_builder &builder)
{
   if (const auto *assign = source.as<ir_assign>()) {
      auto *copy = builder.emit<ir_assign>();
      copy->write_mask = assign->write_mask;
      copy->value = expression(assign->value);
      if (what == renew::temporaries && assign->target->op == opcode::variable)
         assigned_variable(assign->target->variable());
      copy->target = expression(assign->target);
   } else if (const auto *effect = source.as<ir_effect>()) {
      auto *copy = builder.emit<ir_effect>();
      copy->operation = expression(effect->operation);
      copy->result = effect->result ? assigned_variable(effect->result) : nullptr;
   } else if (const auto *exit = source.as<ir_break>()) {
      builder.emit_break(jump_target(exit->target));
   } else if (const auto *next = source.as<ir_continue>()) {
      builder.emit_continue(jump_target(next->target)->as<ir_loop>());
   } else if (const auto *result = source.as<ir_return>()) {
      builder.emit_return(result->value ? expression(result->value) : nullptr);
   } else {
      copy_control_flow(source, builder);
   }
}

void ir_remapper::copy_control_flow(const ir_statement &source, ir_builder &builder)
{
   if (const auto *branch = source.as<ir_if>()) {
      ir_if *copy = builder.emit_if(expression(branch->condition));
      copy->hint = branch->hint;
      copy_statements(branch->then_body, {&copy->then_body});
      copy_statements(branch->else_body, {&copy->else_body});
      return;
   }

   if (const auto *block = source.as<ir_block>()) {
      ir_block *copy = builder.emit_block();
      bind(block, copy);
      copy_statements(block->body, {&copy->body});
   } else if (const auto *loop = source.as<ir_loop>()) {
      ir_loop *copy = builder.emit_loop();
      bind(loop, copy);
      copy->hint = loop->hint;
      copy_statements(loop->body, {&copy->body});
      copy_statements(loop->continuing, {&copy->continuing});
      copy->exit_condition = loop->exit_condition ? expression(loop->exit_condition) : nullptr;
   } else {
      const auto *choice = source.as<ir_switch>();
      ir_switch *copy = builder.emit_switch(expression(choice->selector), choice->cases.size());
      bind(choice, copy);
      copy->hint = choice->hint;
      for (size_t i = 0; i < choice->cases.size(); i++) {
         copy->cases[i].values = destination.memory().copy_array(choice->cases[i].values);
         copy->cases[i].is_default = choice->cases[i].is_default;
         copy_statements(choice->cases[i].body, {&copy->cases[i].body});
      }
   }
   statements.pop_back();
}

// Whole shaders

void ir_remapper::copy_entry_point(const ir_shader &source)
{
   destination.modes = modes(source.modes);
   destination.entry = source.entry ? function(source.entry) : nullptr;
   destination.location = source.location;
   destination.keeps_names = source.keeps_names;
   destination.is_lowered = source.is_lowered;
   copy_function_bodies();

   // Variables were copied as they were met. Their order of declaration is worth keeping.
   destination.variables.clear();
   for (const ir_variable *original : source.variables) {
      if (ir_variable *copy = find(original)) {
         copy->id = destination.variables.size();
         destination.variables.push_back(copy);
      }
   }
}

ir_shader clone(const ir_shader &source)
{
   ir_shader copy(source.stage);
   ir_remapper remapper(copy, ir_remapper::renew::everything);
   for (const ir_variable *variable : source.variables)
      remapper.variable(variable);
   for (const ir_function *function : source.functions)
      remapper.function(function);
   remapper.copy_entry_point(source);
   return copy;
}

} // namespace tepui
