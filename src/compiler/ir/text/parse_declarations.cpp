#include "compiler/ir/text.h"
#include "compiler/ir/text/parser.h"
#include "compiler/ir/text/spelling.h"
#include "util/limits.h"

namespace tepui {
namespace ir_text {

parser::nested::nested(parser &owner) : owner(owner)
{
   // A little more than is valid, so that the validator can be shown too much.
   if (++owner.depth > limits::ir_statement_depth + limits::ir_expression_depth + 16)
      owner.in.log.fatal(owner.in.peek().location, "the text is nested too deeply");
}

/// Declarations refer to one another in every direction: an array type to the constant that sizes
/// it, a block to a reference to itself, a call to a later function. So there are several sweeps.
void parser::parse()
{
   const size_t header = in.position;
   const std::vector<size_t> lines = in.top_level_lines();
   layouts.emplace("&none", nullptr);
   for (const auto sweep : {&parser::introduce, &parser::declare_type, &parser::declare_value}) {
      for (const size_t line : std::span(lines).subspan(1)) {
         in.position = line;
         (this->*sweep)();
      }
   }
   in.position = header;
   shader_header();

   for (deferred_code &code : deferred) {
      in.position = code.position;
      locals = std::move(code.parameters);
      if (code.variable)
         code.variable->initializer = expression();
      else
         body(code.function->body);
      in.expect_line_end();
   }
}

void parser::introduce()
{
   if (in.accept("reference")) {
      const std::string_view symbol = in.symbol();
      ir_type *reference = shader.types.reference(name_of_symbol(symbol));
      define<const ir_type *>(types, symbol, reference);
      references.emplace(symbol, reference);
   } else if (in.accept("subroutine")) {
      const std::string_view symbol = in.symbol();
      define(types, symbol, shader.types.subroutine(name_of_symbol(symbol)));
      in.expect_line_end();
   } else if (const auto mode = from_name<variable_mode>(in.peek().text);
              mode >= variable_mode::global) {
      in.take();
      in.symbol();
      while (in.accept("[")) {
         while (!in.accept("]"))
            in.take();
      }
      const std::string_view symbol = in.symbol();
      define(globals, symbol, create_variable(*mode, &error_type, symbol));
   } else if (!index_in_list("struct, block, layout, function, entry", in.peek().text)) {
      in.fail("a declaration");
   }
}

void parser::declare_type()
{
   if (in.accept("struct"))
      structure(false);
   else if (in.accept("block"))
      structure(true);
   else if (in.accept("layout"))
      layout_declaration();
}

void parser::declare_value()
{
   const std::string_view word = in.take();
   if (word == "reference")
      reference_target();
   else if (word == "function" || word == "entry")
      function_signature(word == "entry");
   else if (from_name<variable_mode>(word))
      global_declaration();
}

void parser::structure(bool is_block)
{
   const std::string_view symbol = in.symbol();
   define(types, symbol, &error_type);
   block_packing packing = block_packing::none;
   if (is_block && !in.follows("{"))
      packing = block_packing(in.choice(enumerator_list(packing)));
   const bool has_own_layout = is_block && !in.follows("{");
   const ir_layout *placement = has_own_layout ? layout() : nullptr;

   std::vector<ir_member> members;
   in.expect("{");
   while (!in.accept("}")) {
      ir_member &member = members.emplace_back();
      member.type = type();
      member.name = shader.memory().copy_string(name_of_symbol(in.symbol()));
      in.attributes([&] { return in.accept(qualifier_attributes, member.qualifiers); });
   }
   in.expect_line_end();

   const std::string name = name_of_symbol(symbol);
   if (packing != block_packing::none && !has_own_layout)
      placement = shader.types.layout(shader.types.structure(name, members), packing, false);
   types[symbol] = is_block ? shader.types.block(name, members, packing, placement)
                            : shader.types.structure(name, members);
   if (types[symbol]->depth > limits::nesting * 2)
      in.log.fatal(in.previous().location, "the type is nested too deeply");
}

void parser::layout_declaration()
{
   const std::string_view symbol = in.symbol();
   auto *result = shader.memory().create<ir_layout>();
   in.attributes([&] {
      if (!in.accept("element"))
         return in.accept(layout_attributes, *result);
      result->element = layout();
      return true;
   });
   std::vector<ir_layout::member> members;
   if (in.accept_in_line("{")) {
      in.list("}", [&] {
         const auto offset = uint32_t(in.scalar(base_type::uint32));
         in.expect(":");
         members.push_back({offset, layout()});
      });
   }
   result->members = shader.memory().copy_array(members);
   define<const ir_layout *>(layouts, symbol, result);
   in.expect_line_end();
}

const ir_layout *parser::layout()
{
   return look_up(layouts, "a layout");
}

void parser::reference_target()
{
   ir_type *reference = look_up(references, "a reference");
   in.expect("to");
   reference->element = type();
   if (const auto packing = from_name<block_packing>(in.peek().text)) {
      in.take();
      reference->layout = shader.types.layout(reference->element, *packing, false);
   } else {
      reference->layout = layout();
   }
   in.expect_line_end();
}

void parser::shader_header()
{
   in.attributes([&] {
      for (unsigned axis = 0; axis < 3; axis++) {
         if (in.accept(workgroup_constant_attributes[axis])) {
            shader.modes.workgroup_size_constants[axis] = look_up(globals, "a variable");
            return true;
         }
      }
      return in.accept(shader_attributes, shader);
   });
   in.expect_line_end();
}

void parser::global_declaration()
{
   const ir_type *declared = type();
   ir_variable *variable = look_up(globals, "a name");
   variable->type = declared;
   variable_qualifiers(*variable);
   if (in.accept_in_line("="))
      deferred.push_back({.position = in.position, .variable = variable});
   else
      in.expect_line_end();
}

void parser::function_signature(bool is_entry)
{
   const ir_type *result = type();
   const std::string_view symbol = in.symbol();
   ir_function *function = shader.create_function(name_of_symbol(symbol), result);
   function->declared_at = in.previous().location;
   define(functions, symbol, function);
   if (is_entry && std::exchange(shader.entry, function))
      in.log.fatal(function->declared_at, "a shader has only one entry point");

   std::vector<ir_variable *> parameters;
   in.expect("(");
   in.list(")", [&] {
      const unsigned mode = unsigned(variable_mode::parameter_in) + in.choice(parameter_words);
      parameters.push_back(local_declaration(variable_mode(mode)));
   });
   function->parameters = shader.memory().copy_array(parameters);
   in.attributes([&] { return in.accept(function_attributes, *function); });

   symbol_table<ir_variable *> scope = std::exchange(locals, {});
   function->is_defined = in.follows("{");
   if (function->is_defined)
      deferred.push_back({in.position, nullptr, function, std::move(scope)});
   else
      in.expect_line_end();
}

ir_variable *parser::local_declaration(variable_mode mode)
{
   const ir_type *declared = type();
   const std::string_view symbol = in.symbol();
   ir_variable *variable = create_variable(mode, declared, symbol);
   define(locals, symbol, variable);
   if (mode == variable_mode::temporary && in.peek().text.starts_with('"'))
      variable->name = shader.memory().copy_string(name_of_symbol(in.take()));
   variable_qualifiers(*variable);
   return variable;
}

ir_variable *parser::create_variable(variable_mode mode, const ir_type *type,
                                     std::string_view symbol)
{
   ir_variable *variable = symbol.starts_with('%')
                              ? shader.create_variable(mode, type)
                              : shader.create_variable(mode, type, name_of_symbol(symbol));
   variable->declared_at = in.previous().location;
   variable->is_shared_output = false;
   return variable;
}

void parser::variable_qualifiers(ir_variable &variable)
{
   in.attributes([&] {
      const bool has_list = !variable.state_slots().empty() || !variable.highest_indices().empty();
      if (!has_list && in.accept(state_slots_attribute)) {
         state_slots(variable);
         return true;
      }
      if (!has_list && in.accept(highest_indices_attribute)) {
         variable.track_highest_indices(shader.memory());
         std::string_view before = "{";
         for (int32_t &index : variable.highest_indices()) {
            in.expect(std::exchange(before, ","));
            index = int32_t(in.scalar(base_type::int32));
         }
         in.expect("}");
         return true;
      }
      return in.accept(qualifier_attributes, variable.qualifiers) ||
             in.accept(variable_attributes, variable) || in.accept(linking_attributes, variable);
   });
}

void parser::state_slots(ir_variable &variable)
{
   std::vector<ir_state_slot> slots;
   in.expect("{");
   do {
      ir_state_slot &slot = slots.emplace_back();
      for (uint16_t &token : slot.tokens)
         token = in.scalar(base_type::uint16);
      slot.swizzle = in.scalar(base_type::uint8);
   } while (in.accept(","));
   in.expect("}");
   variable.set_state_slots(shader.memory(), slots);
}

bool parser::is_type_next() const
{
   const std::string_view word = in.peek().text;
   return !locals.contains(word) && (types.contains(word) || find_predeclared_type(word));
}

const ir_type *parser::type()
{
   const ir_type *element = find_predeclared_type(in.peek().text);
   if (element) {
      in.take();
      if (element->is_opaque())
         element = shader.types.opaque(element->base, element->shape);
   } else {
      element = look_up(types, "a type");
   }
   if (element->is_error())
      in.log.fatal(in.previous().location, "a structure cannot contain itself");
   return array_suffixes(element);
}

/// The first size is the outermost.
const ir_type *parser::array_suffixes(const ir_type *element)
{
   if (!in.accept_in_line("["))
      return element;
   const nested guard(*this);
   ir_variable *length_constant = nullptr;
   if (in.peek().kind == lexeme_kind::symbol) {
      length_constant = look_up(globals, "a specialization constant");
      in.expect(":");
   }
   const uint32_t length = in.follows("]") ? 0 : in.scalar(base_type::uint32);
   in.expect("]");
   return shader.types.array(array_suffixes(element), length, length_constant);
}

} // namespace ir_text

ir_shader parse_ir(std::string_view file_name, std::string text, diagnostics &log)
{
   ir_text::scanner in(file_name, std::move(text), log);
   for (const stage_info &stage : stage_table) {
      if (!in.accept(stage.name))
         continue;
      ir_shader shader(shader_stage(&stage - stage_table));
      shader.location = in.previous().location;
      in.expect("shader");
      ir_text::parser(in, shader).parse();
      return shader;
   }
   in.fail("a stage, such as 'fragment'");
}

} // namespace tepui
