#include "compiler/ir/text/parser.h"
#include "compiler/ir/text/spelling.h"
#include "util/limits.h"

namespace tepui::ir_text {

void parser::body(ir_list &list)
{
   in.expect("{");
   build.within(list, [&] {
      while (!in.accept("}"))
         statement();
   });
}

void parser::statement()
{
   const nested guard(*this);
   build.location = in.peek().location;
   if (in.accept("local")) {
      local_declaration(variable_mode::local);
   } else if (in.accept("block")) {
      ir_block *block = build.emit_block();
      open(block);
      body(block->body);
      enclosing.pop_back();
   } else if (in.accept("if")) {
      if_statement();
   } else if (in.accept("switch")) {
      switch_statement();
   } else if (in.accept("loop")) {
      loop_statement();
   } else if (in.accept("break")) {
      build.emit_break(jump_target(false));
   } else if (in.accept("continue")) {
      build.emit_continue(jump_target(true)->as<ir_loop>());
   } else if (in.accept("return")) {
      build.emit_return(in.peek().starts_line || in.follows("}") ? nullptr : expression());
   } else {
      simple_statement();
   }
   in.expect_line_end();
}

void parser::simple_statement()
{
   ir_expression *target =
      is_type_next() ? build.variable(local_declaration(variable_mode::temporary)) : expression();
   if (target->has(property::statement)) {
      build.emit<ir_effect>()->operation = target;
      return;
   }

   const source_location location = in.peek().location;
   in.expect("=");
   ir_expression *value = expression();
   if (value->has(property::statement) && target->op == opcode::variable) {
      auto *effect = build.emit<ir_effect>();
      effect->result = target->variable();
      effect->operation = value;
      return;
   }

   auto *assign = build.emit<ir_assign>();
   if (target->op == opcode::swizzle) {
      for (unsigned i = 0; i < target->swizzle().count; i++) {
         const unsigned bit = 1U << target->swizzle().components[i];
         if (bit <= assign->write_mask)
            in.log.fatal(location, "a write mask names its components in order, each once");
         assign->write_mask |= bit;
      }
      target = target->operand(0);
   }
   assign->target = target;
   assign->value = value;
}

/// Takes the label and the hint of something to break out of.
control_hint parser::open(ir_statement *statement)
{
   enclosing.push_back({in.peek().text.starts_with('@') ? in.take() : "", statement});
   return hint();
}

control_hint parser::hint()
{
   if (!in.accept("["))
      return control_hint::none;
   const auto chosen = control_hint(in.choice(enumerator_list(control_hint{})));
   in.expect("]");
   return chosen;
}

void parser::if_statement()
{
   auto *branch = build.emit<ir_if>();
   branch->hint = hint();
   branch->condition = expression();
   body(branch->then_body);
   if (in.accept("else"))
      body(branch->else_body);
}

void parser::switch_statement()
{
   auto *choice = build.emit<ir_switch>();
   choice->hint = open(choice);
   choice->selector = expression();
   const ir_type *type = choice->selector->type;

   std::vector<ir_case> cases;
   in.expect("{");
   while (!in.accept("}")) {
      ir_case label = case_label(type->is_integer() ? type->base : base_type::uint64);
      build.within(label.body, [&] {
         while (!index_in_list("case, default, }", in.peek().text))
            statement();
      });
      cases.push_back(label);
   }
   choice->cases = shader.memory().copy_array(cases);
   enclosing.pop_back();
}

ir_case parser::case_label(base_type base)
{
   ir_case label;
   std::vector<ir_scalar> values;
   if (in.peek().text != "default")
      in.expect("case");
   in.list(":", [&] {
      if (in.accept("default"))
         label.is_default = true;
      else
         values.push_back(in.scalar(base));
   });
   label.values = shader.memory().copy_array(values);
   return label;
}

void parser::loop_statement()
{
   ir_loop *loop = build.emit_loop();
   loop->hint = open(loop);
   body(loop->body);
   if (in.accept("continuing"))
      body(loop->continuing);
   if (in.accept("until"))
      loop->exit_condition = expression();
   enclosing.pop_back();
}

ir_statement *parser::jump_target(bool needs_loop)
{
   for (size_t i = enclosing.size(); i-- > 0;) {
      const auto [label, statement] = enclosing[i];
      if (!label.empty() && (!needs_loop || statement->as<ir_loop>()) && in.accept(label))
         return statement;
   }
   in.fail(needs_loop ? "the label of an enclosing loop" : "the label of an enclosing statement");
}

ir_expression *parser::expression()
{
   const nested guard(*this);
   for (const expression_flag &flag : expression_flags) {
      if (in.accept(flag.name)) {
         ir_expression *node = expression();
         flag.set(*node);
         return node;
      }
   }

   ir_expression *node = primary();
   for (;;) {
      if (in.accept_in_line(".")) {
         node = selection(node);
      } else if (in.follows("[")) {
         if (!node->type->is_array() && node->type->rows < 2)
            in.log.fatal(in.peek().location, "{} cannot be indexed", type_name(node->type));
         in.take();
         node = build.node(opcode::index, node->type->part(0), {node, expression()});
         in.expect("]");
      } else {
         return node;
      }
   }
}

ir_expression *parser::primary()
{
   const std::string_view word = in.peek().text;
   if (in.accept("(")) {
      ir_expression *node = expression();
      in.expect(")");
      return node;
   }
   if (in.peek().kind == lexeme_kind::number || index_in_list("true, false, inf", word))
      return literal();
   if (is_type_next()) {
      const ir_type *result = type();
      return in.accept("{") ? constant(result) : build.node(opcode::construct, result, operands());
   }
   if (in.accept("call")) {
      ir_function *callee = look_up(functions, "a function");
      return build.node(opcode::call, callee->return_type, operands(), {.function = callee});
   }

   const lexeme &after = in.peek(1);
   if (after.starts_line || (after.text != "(" && after.text != "<"))
      return build.variable(look_up(locals.contains(word) ? locals : globals, "a value"));
   const std::optional<opcode> op = find_opcode(word);
   // These have a syntax of their own.
   if (!op || index_in_list("constant, variable, member, index, swizzle", word))
      in.fail("an operation");
   return operation(*op);
}

ir_expression *parser::selection(ir_expression *base)
{
   const ir_type *type = base->type;
   if (type->is_structure()) {
      const uint32_t index = member_index(type);
      return build.node(opcode::member, type->part(index), {base}, {.number = index});
   }

   const std::string_view letters = in.peek().text;
   if (!type->is_scalar_or_vector() || type->is_reference() || letters.size() > 4 ||
       letters.find_first_not_of(component_letters) != std::string_view::npos)
      in.fail(fmt::format("a part of {}", type_name(type)));
   ir_swizzle swizzle{};
   for (const char letter : in.take())
      swizzle.components[swizzle.count++] = component_letters.find(letter);
   return build.node(opcode::swizzle, vector_type(type->base, swizzle.count), {base},
                     {.swizzle = swizzle});
}

uint32_t parser::member_index(const ir_type *structure)
{
   symbol_table<uint32_t> &indices = member_indices[structure];
   if (indices.empty()) {
      for (uint32_t i = 0; i < structure->members.size(); i++) {
         indices.emplace(shader.memory().copy_string(spell_name(structure->members[i].name)), i);
         indices.emplace(shader.memory().copy_string(fmt::format("#{}", i)), i);
      }
   }
   return look_up(indices, "a member");
}

ir_expression *parser::literal()
{
   const std::string_view text = in.peek().text;
   base_type base = base_type::int32;
   if (text == "true" || text == "false")
      base = base_type::boolean;
   else if (text.ends_with('u'))
      base = base_type::uint32;
   else if (!text.starts_with("0x") && text.find_first_of(".ei") != std::string_view::npos)
      base = base_type::float32;
   return build.constant_bits(scalar_type(base), in.scalar(base));
}

ir_expression *parser::constant(const ir_type *type)
{
   if (type->components > limits::value_components)
      in.log.fatal(in.previous().location, "the constant is too large");
   if (in.accept("}"))
      return build.zero(type);
   std::vector<ir_scalar> values;
   for_each_component(type, [&](base_type base) {
      if (!values.empty())
         in.expect(",");
      values.push_back(in.scalar(base));
   });
   in.expect("}");
   return build.constant(type, values);
}

ir_expression *parser::operation(opcode op)
{
   const source_location location = in.peek().location;
   in.take();
   const ir_type *result = nullptr;
   const bool has_text = info(op).payload == payload_kind::text;
   ir_payload payload = has_text ? ir_payload{.text = ""} : ir_payload{};
   if (in.accept("<")) {
      in.list(">", [&] {
         if (!result && is_type_next())
            result = type();
         else if (has_text && in.peek().text.starts_with('"'))
            payload.text = shader.memory().copy_string(name_of_symbol(in.take()));
         else if (!in.accept(payload_attributes(op), payload))
            in.fail(fmt::format("a type or an attribute of '{}'", info(op).name));
      });
   }

   const std::vector<ir_expression *> inputs = operands();
   if (!info(op).is_variadic() && inputs.size() != info(op).operand_count())
      in.log.fatal(location, "'{}' takes {} operands", info(op).name, info(op).operand_count());
   if (!result)
      result = implied_type(op, inputs, payload);
   if (!result)
      in.log.fatal(location, "the operands do not fit '{}', or its type must be given",
                   info(op).name);
   return build.node(op, result, inputs, payload);
}

std::vector<ir_expression *> parser::operands()
{
   std::vector<ir_expression *> inputs;
   in.expect("(");
   in.list(")", [&] { inputs.push_back(expression()); });
   return inputs;
}

} // namespace tepui::ir_text
