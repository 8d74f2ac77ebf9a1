#include "compiler/ir/text.h"

#include "compiler/ir/text/declarations.h"
#include "compiler/ir/text/spelling.h"
#include "compiler/ir/visit.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace tepui {
namespace ir_text {
namespace {

const ir_statement *jump_target(const ir_statement &statement)
{
   if (const auto *jump = statement.as<ir_break>())
      return jump->target;
   const auto *jump = statement.as<ir_continue>();
   return jump ? jump->target : nullptr;
}

void add_lists(attribute_list &attributes, const ir_variable &variable)
{
   attribute_list slots;
   for (const ir_state_slot &slot : variable.state_slots()) {
      slots.add(fmt::format("{} {} {} {} {}", slot.tokens[0], slot.tokens[1], slot.tokens[2],
                            slot.tokens[3], slot.swizzle));
   }
   if (!variable.state_slots().empty())
      attributes.add(state_slots_attribute, slots.enclosed("{", "}"));

   attribute_list indices;
   for (const int32_t index : variable.highest_indices())
      indices.add(std::to_string(index));
   if (!variable.highest_indices().empty())
      attributes.add(highest_indices_attribute, indices.enclosed("{", "}"));
}

std::string attributes_of(const ir_variable &variable)
{
   attribute_list attributes;
   attributes.add(qualifier_attributes, variable.qualifiers);
   attributes.add(variable_attributes, variable);
   if (!variable.belongs_to_function()) {
      attributes.add(linking_attributes, variable);
      add_lists(attributes, variable);
   }
   return attributes.enclosed();
}

/// It prints invalid IR too, for the validator's messages.
class printer {
public:
   std::string print(const ir_shader &shader);
   std::string print(const ir_statement &statement);

private:
   std::string header(const ir_shader &shader);
   void global(const ir_variable &variable);
   void function(const ir_function &function, bool is_entry);
   std::string declaration(const ir_variable &variable);

   void list(const ir_list &statements);
   void statement(const ir_statement &statement);
   void first_line(const ir_statement &statement);
   void open(std::string_view keyword, const ir_statement &statement, control_hint hint);
   void assignment(const ir_assign &assign);
   void definition(const ir_variable &variable);
   void cases(const ir_switch &choice);
   void rest_of_loop(const ir_loop &loop);
   std::string label(const ir_statement *target);
   void indent() { out.append(3 * depth, ' '); }

   void expression(const ir_expression &node);
   void base(const ir_expression &node);
   void constant(const ir_expression &node);
   void swizzle(const ir_swizzle &swizzle);
   void operation_head(const ir_expression &node);

   std::string out;
   unsigned depth = 0;
   declarations names;
   hash_set<const ir_statement *> jump_targets;
   hash_map<const ir_statement *, uint32_t> labels;
   hash_set<const ir_variable *> defined_temporaries;
};

std::string printer::print(const ir_shader &shader)
{
   // These choose their symbols first, so that a clash renames the local or the later one.
   for (const ir_variable *variable : shader.variables) {
      if (!variable->belongs_to_function())
         names.variable(variable);
   }
   for (const ir_function *function : shader.functions)
      names.function(function);

   for (const ir_variable *variable : shader.variables) {
      if (!variable->belongs_to_function())
         global(*variable);
   }
   for (const ir_function *function : shader.functions)
      this->function(*function, function == shader.entry);
   names.enter_function();
   const std::string first = header(shader);
   return first + names.finish() + out;
}

std::string printer::print(const ir_statement &statement)
{
   first_line(statement);
   if (const auto *loop = statement.as<ir_loop>(); loop && loop->exit_condition) {
      out += " until ";
      expression(*loop->exit_condition);
   }
   return std::move(out);
}

std::string printer::header(const ir_shader &shader)
{
   attribute_list attributes;
   attributes.add(shader_attributes, shader);
   for (unsigned axis = 0; axis < 3; axis++) {
      if (const ir_variable *constant = shader.modes.workgroup_size_constants[axis])
         attributes.add(workgroup_constant_attributes[axis], names.variable(constant));
   }
   return fmt::format("{} shader{}\n\n", info(shader.stage).name, attributes.enclosed());
}

std::string printer::declaration(const ir_variable &variable)
{
   std::string text = names.type(variable.type);
   text += ' ' + names.variable(&variable);
   if (variable.mode == variable_mode::temporary && variable.name)
      text += ' ' + quote(variable.name);
   return text + attributes_of(variable);
}

void printer::global(const ir_variable &variable)
{
   out += fmt::format("{} {}", name_of(variable.mode), declaration(variable));
   if (variable.initializer) {
      out += " = ";
      expression(*variable.initializer);
   }
   out += '\n';
}

void printer::function(const ir_function &function, bool is_entry)
{
   names.enter_function();
   labels = {};
   walk_statements(function.body, [&](const ir_statement &statement) {
      if (const ir_statement *target = jump_target(statement))
         jump_targets.insert(target);
   });

   const std::string result = names.type(function.return_type);
   attribute_list parameters;
   for (const ir_variable *parameter : function.parameters) {
      const unsigned direction = unsigned(parameter->mode) - unsigned(variable_mode::parameter_in);
      parameters.add(name_in_list(parameter_words, std::min(direction, 3U)),
                     declaration(*parameter));
   }
   attribute_list attributes;
   attributes.add(function_attributes, function);
   out += fmt::format("{}{} {} {}({}){}", out.empty() ? "" : "\n", is_entry ? "entry" : "function",
                      result, names.function(&function), parameters.enclosed("", ""),
                      attributes.enclosed());
   if (!function.is_defined && function.body.is_empty()) {
      out += '\n';
      return;
   }

   out += " {\n";
   const size_t start = out.size();
   list(function.body);
   out += "}\n";
   std::string locals;
   for (const ir_variable *variable : names.function_variables()) {
      if (variable->mode == variable_mode::local)
         locals += fmt::format("   local {}\n", declaration(*variable));
   }
   out.insert(start, locals);
}

/// Leaves the next line indented for its closing brace.
void printer::list(const ir_list &statements)
{
   depth++;
   for (const ir_statement &inner : statements) {
      indent();
      statement(inner);
      out += '\n';
   }
   depth--;
   indent();
}

void printer::statement(const ir_statement &statement)
{
   first_line(statement);
   if (const auto *block = statement.as<ir_block>()) {
      out += " {\n";
      list(block->body);
      out += '}';
   } else if (const auto *branch = statement.as<ir_if>()) {
      out += " {\n";
      list(branch->then_body);
      if (!branch->else_body.is_empty()) {
         out += "} else {\n";
         list(branch->else_body);
      }
      out += '}';
   } else if (const auto *choice = statement.as<ir_switch>()) {
      cases(*choice);
   } else if (const auto *loop = statement.as<ir_loop>()) {
      rest_of_loop(*loop);
   }
}

void printer::first_line(const ir_statement &statement)
{
   switch (statement.kind) {
   case statement_kind::assign: return assignment(*statement.as<ir_assign>());
   case statement_kind::effect:
      if (const ir_variable *result = statement.as<ir_effect>()->result) {
         definition(*result);
         out += " = ";
      }
      return expression(*statement.as<ir_effect>()->operation);
   case statement_kind::block: return open("block", statement, control_hint::none);
   case statement_kind::loop: return open("loop", statement, statement.as<ir_loop>()->hint);
   case statement_kind::if_then:
      open("if", statement, statement.as<ir_if>()->hint);
      out += ' ';
      return expression(*statement.as<ir_if>()->condition);
   case statement_kind::switch_on:
      open("switch", statement, statement.as<ir_switch>()->hint);
      out += ' ';
      return expression(*statement.as<ir_switch>()->selector);
   case statement_kind::break_out: out += "break " + label(jump_target(statement)); return;
   case statement_kind::continue_loop: out += "continue " + label(jump_target(statement)); return;
   case statement_kind::return_from:
      out += "return";
      if (const ir_expression *value = statement.as<ir_return>()->value) {
         out += ' ';
         expression(*value);
      }
   }
}

void printer::open(std::string_view keyword, const ir_statement &statement, control_hint hint)
{
   out += keyword;
   if (jump_targets.contains(&statement))
      out += ' ' + label(&statement);
   if (hint != control_hint::none)
      out += fmt::format(" [{}]", name_of(hint));
}

std::string printer::label(const ir_statement *target)
{
   return fmt::format("@{}", labels.emplace(target, labels.size()).first->second);
}

void printer::assignment(const ir_assign &assign)
{
   const ir_expression &target = *assign.target;
   if (assign.write_mask) {
      base(target);
      swizzle(ir_swizzle::of_mask(assign.write_mask));
   } else if (target.op == opcode::variable) {
      definition(*target.variable());
   } else {
      expression(target);
   }
   out += " = ";
   expression(*assign.value);
}

void printer::definition(const ir_variable &variable)
{
   const bool declares =
      variable.mode == variable_mode::temporary && defined_temporaries.insert(&variable).second;
   out += declares ? declaration(variable) : names.variable(&variable);
}

void printer::cases(const ir_switch &choice)
{
   const ir_type *type = choice.selector->type;
   out += " {\n";
   indent();
   for (const ir_case &label : choice.cases) {
      attribute_list values;
      for (const ir_scalar value : label.values)
         values.add(spell_scalar(value, type->is_integer() ? type->base : base_type::uint64));
      if (label.is_default)
         values.add("default");
      const bool is_only_default = label.is_default && label.values.empty();
      out += is_only_default ? "default:\n" : fmt::format("case{}:\n", values.enclosed(" ", ""));
      list(label.body);
   }
   out += '}';
}

void printer::rest_of_loop(const ir_loop &loop)
{
   out += " {\n";
   list(loop.body);
   if (!loop.continuing.is_empty()) {
      out += "} continuing {\n";
      list(loop.continuing);
   }
   out += '}';
   if (loop.exit_condition) {
      out += " until ";
      expression(*loop.exit_condition);
   }
}

void printer::expression(const ir_expression &node)
{
   for (const expression_flag &flag : expression_flags) {
      if (flag.get(node))
         out.append(flag.name) += ' ';
   }
   switch (node.op) {
   case opcode::constant: return constant(node);
   case opcode::variable: out += names.variable(node.variable()); return;
   case opcode::member:
      base(*node.operand(0));
      out += '.';
      out += names.member(node.operand(0)->type, node.member_index());
      return;
   case opcode::swizzle: base(*node.operand(0)); return swizzle(node.swizzle());
   case opcode::index:
      base(*node.operand(0));
      out += '[';
      expression(*node.operand(1));
      out += ']';
      return;
   default: break;
   }
   operation_head(node);
   out += '(';
   for (unsigned i = 0; i < node.operand_count; i++) {
      out += i == 0 ? "" : ", ";
      expression(*node.operand(i));
   }
   out += ')';
}

/// What a member, index or swizzle applies to. A flag covers all that follows it.
void printer::base(const ir_expression &node)
{
   const bool has_flag = std::ranges::any_of(
      expression_flags, [&](const expression_flag &flag) { return flag.get(node); });
   out += has_flag ? "(" : "";
   expression(node);
   out += has_flag ? ")" : "";
}

void printer::swizzle(const ir_swizzle &swizzle)
{
   out += '.';
   for (unsigned i = 0; i < swizzle.count; i++)
      out += component_letters[swizzle.components[i] & 3];
}

void printer::constant(const ir_expression &node)
{
   const ir_type *type = node.type;
   const ir_scalar *value = node.payload.values;
   const bool has_literal =
      type->is_scalar() &&
      (type->is_boolean() || type->base == base_type::int32 || type->base == base_type::uint32 ||
       (type->base == base_type::float32 && !std::isnan(to_double(*value, type->base))));
   if (has_literal) {
      out += spell_scalar(*value, type->base);
      out += type->base == base_type::uint32 ? "u" : "";
      return;
   }

   out += names.type(type) + '{';
   if (!type->is_aggregate() || std::ranges::any_of(node.values(), std::identity())) {
      for_each_component(type, [&](base_type base) {
         out += value == node.payload.values ? "" : ", ";
         out += spell_scalar(*value++, base);
      });
   }
   out += '}';
}

void printer::operation_head(const ir_expression &node)
{
   if (node.op == opcode::construct) {
      out += names.type(node.type);
      return;
   }
   out += info(node.op).name;
   if (node.op == opcode::call) {
      out += ' ' + names.function(node.callee());
      return;
   }
   attribute_list attributes;
   if (node.type != implied_type(node.op, node.operands(), node.payload))
      attributes.add(names.type(node.type));
   if (info(node.op).payload == payload_kind::text)
      attributes.add(quote(node.payload.text));
   attributes.add(payload_attributes(node.op), node.payload);
   out += attributes.enclosed("<", ">");
}

} // namespace
} // namespace ir_text

std::string print_ir(const ir_shader &shader)
{
   return ir_text::printer().print(shader);
}

std::string print_ir(const ir_shader &, const ir_statement &statement)
{
   return ir_text::printer().print(statement);
}

} // namespace tepui
