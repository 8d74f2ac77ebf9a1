#include "random/generator.h"

#include "random/expressions.h"

#include <fmt/core.h>

namespace tepui::test {
namespace {

constexpr int deepest_block = 4;
constexpr int deepest_loop = 3;

/// Each ends after at most four trips. `@` is the counter, which nothing else assigns; `#` is a
/// constant from 1 to 4; `$0` is the body, and `$1` the operand, if any.
struct loop_shape {
   const char *text;
   scalar_kind counter = scalar_kind::integer;
   scalar_kind operand = scalar_kind::none;
};

constexpr loop_shape loop_shapes[] = {
   {"for (int @ = 0; @ < #; @++) {\n$0}"},
   {"for (int @ = 0; @ < #; ++@) {\n$0}"},
   {"[[unroll]] for (int @ = 0; @ < #; @++) {\n$0}"},
   {"for (int @ = #; @ > 0; @--) {\n$0}"},
   {"for (int @ = -#; @ <= #; @ += 3) {\n$0}"},
   {"for (int @ = #; @ < 2; @++) {\n$0}"},
   {"for (uint @ = 1u; @ != 1u << #; @ *= 2u) {\n$0}", scalar_kind::natural},
   {"for (uint @ = #u - 1u; @ < 4u; @--) {\n$0}", scalar_kind::natural},
   {"for (float @ = 0.0; @ < #.0; @ += 1.0) {\n$0}", scalar_kind::real},
   {"for (int @ = 0; @ < ($1 & 3); @++) {\n$0}", scalar_kind::integer, scalar_kind::integer},
   {"for (int @ = 0; @ < #; @++, $1) {\n$0}", scalar_kind::integer, scalar_kind::integer},
   {"for (int @ = 0; @ < # && $1; @++) {\n$0}", scalar_kind::integer, scalar_kind::boolean},
   {"int @ = 0;\nwhile (@++ < #) {\n$0}"},
   {"int @ = 0;\nwhile (true) {\nif (++@ > #) break;\n$0}"},
   {"int @ = 0;\ndo {\n$0} while (++@ < #);"},
   {"int @ = 0;\ndo {\n$0} while ($1 && ++@ < #);", scalar_kind::integer, scalar_kind::boolean},
   {"int @ = #;\ndo {\n$0} while (false);"},
};

/// Built-ins that write through arguments. `$0` and `$1` are places in different variables.
struct builtin_statement {
   scalar_kind scalar;
   const char *text;
};

constexpr builtin_statement builtin_statements[] = {
   {scalar_kind::natural, "$0 = uaddCarry($2, $3, $1);"},
   {scalar_kind::natural, "$0 = usubBorrow($2, $3, $1);"},
   {scalar_kind::natural, "umulExtended($2, $3, $0, $1);"},
   {scalar_kind::integer, "imulExtended($2, $3, $0, $1);"},
   {scalar_kind::real, "$0 = modf(($2 + $3) * 0.25, $1) * 4.0;"},
};

node statement(std::string text, std::vector<node> children = {})
{
   return {node_kind::statement, std::move(text), std::move(children)};
}

node pinned(node made)
{
   made.is_pinned = true;
   return made;
}

node declaring(const std::string &name, node made)
{
   made.declares = name;
   return made;
}

class program_generator : expression_generator {
public:
   program_generator(uint32_t seed, int largest)
      : expression_generator(seed), size(random.between(largest / 4, largest))
   {
   }

   node generate();

private:
   std::string fresh_name(char prefix) { return fmt::format("{}{}", prefix, name_count++); }
   int expression_depth() { return random.chance(5) ? 3 : random.between(0, 2); }
   node condition();
   node either(const value_type &type, int depth);

   void add_structure(node &list);
   void add_global(node &list);
   void add_function(node &list);
   void add_main(node &list);

   node block(int fewest, int most, uint32_t jump_percent);
   void add_statement(node &list);
   variable declare(node &list, const value_type &type, node value, access kind);
   void add_declaration(node &list);
   void add_assignment(node &list);
   void add_compound_assignment(node &list);
   void add_copy_then_change(node &list);
   void add_rotation(node &list);
   void add_overlapping_stores(node &list);
   void add_builtin_statement(node &list);
   void add_call(node &list);
   void add_if(node &list);
   void add_loop(node &list);
   void add_switch(node &list);
   node jump();
   void observe(node &list, const std::string &path, const value_type &type, int &leaves);
   void observe(node &list, const variable &observed);

   int size;
   unsigned name_count = 0;
   int block_depth = 0;
   int loop_depth = 0;
   int switch_depth = 0;
   /// Null in `main`.
   const function *current = nullptr;
};

node program_generator::either(const value_type &type, int depth)
{
   return random.chance(20) ? impure(type, depth + 1) : pure(type, depth);
}

node program_generator::condition()
{
   return either(scalar(scalar_kind::boolean), random.between(1, 2));
}

/// Folds some leaves of a value into `sum`, which is the shader's result. Those left out may be
/// dead, which is worth testing too.
void program_generator::observe(node &list, const std::string &path, const value_type &type,
                                int &leaves)
{
   if (!type.is_scalar_or_vector()) {
      const size_t count = type.element ? type.length : type.members.size();
      const size_t first = random.below(count);
      for (size_t i = 0; i < count && leaves > 0; i++) {
         const size_t at = (first + i) % count;
         if (type.element)
            observe(list, fmt::format("{}[{}]", path, at), *type.element, leaves);
         else
            observe(list, path + "." + type.members[at].name, *type.members[at].type, leaves);
      }
      return;
   }
   leaves--;
   std::string value = path;
   if (type.scalar == scalar_kind::real)
      value = fmt::format("{}({} * 4.0)", types.vector(scalar_kind::integer, type.rows).name, path);
   const std::string part = type.rows == 4 ? "sum" : "sum." + std::string("xyz", type.rows);
   list.children.push_back(
      statement(fmt::format("{0} = {0} * 31u + {1}({2});", part,
                            types.vector(scalar_kind::natural, type.rows).name, value)));
}

void program_generator::observe(node &list, const variable &observed)
{
   int leaves = 3;
   if (!is_in_pure_function)
      observe(list, observed.name, *observed.type, leaves);
}

variable program_generator::declare(node &list, const value_type &type, node value, access kind)
{
   const variable made{fresh_name('v'), &type, kind,
                       kind == access::read_only ? value.bound : stored_float_bound};
   const char *const qualifier = random.chance(5) ? "precise " : "";
   list.children.push_back(
      declaring(made.name, statement(fmt::format("{}{} {} = $0;", qualifier, type.name, made.name),
                                     {std::move(value)})));
   variables.push_back(made);
   return made;
}

void program_generator::add_declaration(node &list)
{
   const value_type &type = random.chance(30) ? *any_variable(false).type : any_type();
   // What is never assigned again needs no clamp, so arithmetic runs on across statements.
   if (!type.is_aggregate() && random.chance(25))
      declare(list, type, pure(type, 2, exact_float_bound / 4), access::read_only);
   else if (type.members.size() <= 4 || random.chance(30))
      declare(list, type, either(type, expression_depth()), access::local);
}

void program_generator::add_assignment(node &list)
{
   const bool has_effects = random.chance(20);
   typed_place target = part_of(any_variable(true), has_effects ? 0 : 2);
   node value = has_effects ? impure(*target.type, 2) : pure(*target.type, expression_depth());
   list.children.push_back(statement("$0 = $1;", {std::move(target.path), std::move(value)}));
}

void program_generator::add_compound_assignment(node &list)
{
   constexpr const char *integer_texts[] = {"$0 += $1;", "$0 -= $1;", "$0 *= $1;",
                                            "$0 ^= $1;", "$0 |= $1;", "$0 &= $1;"};
   constexpr const char *float_texts[] = {"$0 += $1;", "$0 -= $1;", "$0 *= $1;", "$0++;"};
   const variable root = any_variable(true);
   typed_place target = part_of(root, 2);
   const value_type &type = *target.type;
   std::string text;
   if (type.is_integral()) {
      text = random.pick(integer_texts);
   } else if (type.scalar == scalar_kind::real && target.path.children.empty()) {
      const node changed{node_kind::value, "$0", {}, type.name, exact_float_bound};
      text = random.pick(float_texts);
      text += " $0 = " + keep_within(changed, type, stored_float_bound).text + ";";
   } else {
      return;
   }
   const bool takes_scalar = random.chance(30) || (type.is_matrix() && type.rows != type.columns);
   node value = pure(takes_scalar ? scalar(type.scalar) : type, expression_depth());
   list.children.push_back(statement(text, {std::move(target.path), std::move(value)}));
}

/// `b = a; a.y = k; b.y`: a copy must keep the value that its source had.
void program_generator::add_copy_then_change(node &list)
{
   const variable source = any_variable(true);
   typed_place copied = part_of(source, 0);
   const variable part{copied.path.text, copied.type, source.kind};
   const variable copy = declare(
      list, *part.type, {node_kind::value, part.name, {}, part.type->name, stored_float_bound},
      access::local);
   if (random.chance(40))
      add_statement(list);
   typed_place changed = part_of(random.chance(80) ? part : copy, 1);
   node value = pure(*changed.type, 1);
   list.children.push_back(statement("$0 = $1;", {std::move(changed.path), std::move(value)}));
   if (random.chance(50))
      observe(list, copy);
}

/// `t = a; a = b; b = t`, where `a` and `b` may overlap.
void program_generator::add_rotation(node &list)
{
   typed_place first = part_of(any_variable(true), 0);
   const value_type &type = *first.type;
   std::vector<std::string> roots;
   const node second = place(type, 0, roots).value_or(first.path);
   const variable saved =
      declare(list, type, {node_kind::value, first.path.text, {}, type.name, stored_float_bound},
              access::local);
   list.children.push_back(statement(fmt::format("{} = {};", first.path.text, second.text)));
   list.children.push_back(statement(fmt::format("{} = {};", second.text, saved.name)));
}

/// `a.xy = p; a.yz = q`: a later store may leave some of an earlier one dead.
void program_generator::add_overlapping_stores(node &list)
{
   const variable root = any_variable(true);
   const typed_place whole = part_of(root, 0);
   for (int count = random.between(2, 3); count > 0; count--) {
      typed_place target = part_of({whole.path.text, whole.type, root.kind}, random.chance(20));
      node value = pure(*target.type, 1);
      list.children.push_back(statement("$0 = $1;", {std::move(target.path), std::move(value)}));
   }
}

void program_generator::add_builtin_statement(node &list)
{
   const builtin_statement &shape = random.pick(builtin_statements);
   const value_type &type = types.vector(shape.scalar, random.between(1, 3));
   // glslang cannot pass a swizzle to these, so the outputs are whole variables.
   const variable first = declare(list, type, literal(type), access::local);
   const variable second = declare(list, type, literal(type), access::local);
   list.children.push_back(statement(shape.text, {{node_kind::place, first.name},
                                                  {node_kind::place, second.name},
                                                  pure(type, 1),
                                                  pure(type, 1)}));
}

void program_generator::add_call(node &list)
{
   if (functions.empty() || is_in_pure_function)
      return;
   const function &callee = random.pick(functions);
   for (const function::parameter &wanted : callee.parameters) {
      std::vector<std::string> roots;
      if (wanted.is_written && !place(*wanted.type, 0, roots))
         declare(list, *wanted.type, pure(*wanted.type, 0), access::local);
   }
   std::optional<node> made = call(callee, 1);
   if (made && callee.result)
      declare(list, *callee.result, std::move(*made), access::local);
   else if (made)
      list.children.push_back(statement(made->text + ";", std::move(made->children)));
}

node program_generator::jump()
{
   const uint32_t choice = random.below(100);
   if (loop_depth > 0 && choice < 40)
      return statement("continue;");
   if (loop_depth + switch_depth > 0 && choice < 80)
      return statement("break;");
   if (!current)
      return statement("results[id] = sum; return;");
   if (!current->result)
      return statement("return;");
   return statement("return $0;", {either(*current->result, 1)});
}

node program_generator::block(int fewest, int most, uint32_t jump_percent)
{
   const int statements = random.between(fewest, most);
   const size_t outer_variables = variables.size();
   const size_t outer_values = earlier_values.size();
   node list;
   block_depth++;
   for (int i = 0; i < statements && (i == 0 || fuel > 0); i++)
      add_statement(list);
   for (size_t i = outer_variables; i < variables.size(); i++) {
      if (random.chance(60))
         observe(list, variables[i]);
   }
   // An early end of `main` hides all that follows, so it is rare.
   const bool is_in_main_alone = !current && loop_depth + switch_depth == 0;
   if (random.chance(is_in_main_alone ? jump_percent / 8 : jump_percent))
      list.children.push_back(jump());
   block_depth--;
   variables.resize(outer_variables);
   earlier_values.resize(outer_values);
   return list;
}

void program_generator::add_if(node &list)
{
   node made = statement("if ($0) {\n$1}", {condition()});
   made.children.push_back(block(0, 2, 50));
   if (random.chance(45)) {
      made.text += " else {\n$2}";
      made.children.push_back(block(1, 2, 20));
   }
   list.children.push_back(std::move(made));
}

void program_generator::add_loop(node &list)
{
   const loop_shape &shape = random.pick(loop_shapes);
   const std::string counter = fresh_name('i');
   const std::string trips = std::to_string(random.between(1, 4));
   node made = statement("");
   for (const char c : std::string_view(shape.text))
      made.text += c == '@' ? counter : c == '#' ? trips : std::string(1, c);

   // The operand is made first, so that it cannot mention the counter.
   made.children.resize(1);
   if (shape.operand != scalar_kind::none)
      made.children.push_back(either(scalar(shape.operand), 1));
   variables.push_back({counter, &scalar(shape.counter), access::read_only});
   loop_depth++;
   made.children[0] = block(1, 4, 7);
   loop_depth--;
   variables.pop_back();
   list.children.push_back(std::move(made));
}

void program_generator::add_switch(node &list)
{
   const bool is_unsigned = random.chance(25);
   const char *const suffix = is_unsigned ? "u" : "";
   node selector = either(scalar(is_unsigned ? scalar_kind::natural : scalar_kind::integer), 1);
   std::vector<std::string> labels = {"default:"};
   for (int value = 0; value < 5; value++)
      labels.push_back(fmt::format("case {}{}:", value, suffix));
   const auto take_label = [&] {
      std::swap(labels[random.below(labels.size())], labels.back());
      const std::string label = labels.back();
      labels.pop_back();
      return label;
   };

   node cases;
   switch_depth++;
   for (int count = random.between(1, 4); count > 0 && !labels.empty(); count--) {
      std::string heading = take_label();
      if (!labels.empty() && random.chance(25))
         heading += " " + take_label();
      node body = block(1, 2, 20);
      if (random.chance(55))
         body.children.push_back(statement("break;"));
      cases.children.push_back(statement(heading + " {\n$0}", {std::move(body)}));
   }
   switch_depth--;
   list.children.push_back(statement(fmt::format("switch ($0 & 3{}) {{\n$1}}", suffix),
                                     {std::move(selector), std::move(cases)}));
}

void program_generator::add_statement(node &list)
{
   struct choice {
      uint32_t weight;
      void (program_generator::*add)(node &);
      bool is_allowed = true;
   };

   const bool may_nest = block_depth < deepest_block && fuel > 0;
   const choice choices[] = {
      {10, &program_generator::add_declaration},
      {24, &program_generator::add_assignment},
      {12, &program_generator::add_compound_assignment},
      {6, &program_generator::add_copy_then_change, fuel > 0},
      {3, &program_generator::add_rotation},
      {4, &program_generator::add_overlapping_stores},
      {1, &program_generator::add_builtin_statement},
      {10, &program_generator::add_call, fuel > 0},
      {loop_depth > 0 ? 26U : 14U, &program_generator::add_if, may_nest},
      {12, &program_generator::add_loop, may_nest && loop_depth < deepest_loop},
      {4, &program_generator::add_switch, may_nest},
   };
   fuel--;
   while (true) {
      const choice &candidate = random.pick(choices);
      if (candidate.is_allowed && random.below(26) < candidate.weight)
         return (this->*candidate.add)(list);
   }
}

void program_generator::add_structure(node &list)
{
   const std::string name = fresh_name('S');
   std::vector<value_type::member> members;
   std::string text;
   for (int count = random.between(1, 3); count > 0; count--) {
      members.push_back({std::string(1, char('a' + members.size())), &any_type()});
      text += fmt::format(" {} {};", members.back().type->name, members.back().name);
   }
   structures.push_back(&types.structure(name, std::move(members)));
   list.children.push_back(
      declaring(name, statement(fmt::format("struct {} {{{} }};", name, text))));
}

void program_generator::add_global(node &list)
{
   const value_type &type = any_type();
   const bool is_constant = type.element && random.chance(30);
   const variable made{fresh_name('g'), &type, is_constant ? access::read_only : access::global};
   node value = is_constant || random.chance(70) ? literal(type) : pure(type, 0);
   list.children.push_back(declaring(
      made.name,
      statement(fmt::format("{}{} {} = $0;", is_constant ? "const " : "", type.name, made.name),
                {std::move(value)})));
   variables.push_back(made);
}

void program_generator::add_function(node &list)
{
   function made{.name = fresh_name('f'), .is_pure = random.chance(30)};
   if (made.is_pure || random.chance(65))
      made.result = &any_type(random.chance(30));
   current = &made;
   is_in_pure_function = made.is_pure;
   const int initial_fuel = fuel = random.between(size / 10, size / 3);
   const size_t globals = variables.size();

   node body;
   std::string parameters;
   for (int count = random.between(1, 3); count > 0; count--) {
      constexpr const char *qualifiers[] = {"", "", "inout ", "inout ", "out "};
      const std::string qualifier = made.is_pure ? "" : random.pick(qualifiers);
      const variable &model = any_variable(false);
      const bool is_like_model = model.type->members.size() <= 4 && random.chance(50);
      const variable parameter{fresh_name('p'), is_like_model ? model.type : &any_type()};
      parameters += fmt::format("{}{}{} {}", parameters.empty() ? "" : ", ", qualifier,
                                parameter.type->name, parameter.name);
      if (qualifier == "out ")
         body.children.push_back(
            pinned(statement(parameter.name + " = $0;", {pure(*parameter.type, 1)})));
      made.parameters.push_back({parameter.type, !qualifier.empty()});
      variables.push_back(parameter);
   }
   do
      add_statement(body);
   while (fuel > 0);
   fuel += 4;
   if (made.result)
      body.children.push_back(pinned(statement("return $0;", {pure(*made.result, 1)})));

   list.children.push_back(declaring(
      made.name,
      statement(fmt::format("{} {}({}) {{\n$0}}", made.result ? made.result->name : "void",
                            made.name, parameters),
                {std::move(body)})));
   made.size = initial_fuel - fuel;
   functions.push_back(made);
   variables.resize(globals);
   earlier_values.clear();
   current = nullptr;
   is_in_pure_function = false;
}

void program_generator::add_main(node &list)
{
   node body;
   fuel = size;
   if (random.chance(15)) {
      const value_type &slot = types.array(types.vector(scalar_kind::integer, 3), 2);
      body.children.push_back(declaring("slots", statement("slots[id] = $0;", {pure(slot, 1)})));
      variables.push_back({"slots[id]", &slot, access::memory});
   }
   // Some values that no compiler can know, and that differ between invocations.
   for (const char *const member : {"i", random.chance(50) ? "v" : "p"}) {
      for (const value_type::member &part : types.record().members) {
         if (part.name == member)
            declare(body, *part.type,
                    {node_kind::value,
                     "inputs[id]." + part.name,
                     {},
                     part.type->name,
                     stored_float_bound},
                    access::local);
      }
   }
   while (fuel > 0)
      add_statement(body);
   for (const variable &observed : variables) {
      if (observed.type != &types.record() && observed.kind != access::read_only &&
          random.chance(85))
         observe(body, observed);
   }
   body.children.push_back(statement("results[id] = sum;"));
   list.children.push_back(pinned(statement("void main() {\n$0}", {std::move(body)})));
}

node program_generator::generate()
{
   node list;
   variables = {
      {"inputs[id]", &types.record(), access::read_only},
      {"settings", &types.record(), access::read_only},
      {"id", &scalar(scalar_kind::natural), access::read_only},
   };
   for (int count = random.between(0, 2); count > 0; count--)
      add_structure(list);
   for (int count = random.between(1, 3); count > 0; count--)
      add_global(list);
   variables.push_back({"state[id]", &types.record(), access::memory});
   if (random.chance(15))
      variables.push_back({"far.records[id]", &types.record(), access::memory});
   for (int count = random.between(0, 3); count > 0; count--)
      add_function(list);
   add_main(list);
   return list;
}

} // namespace

node generate_program(uint32_t seed, int size)
{
   return program_generator(seed, size).generate();
}

} // namespace tepui::test
