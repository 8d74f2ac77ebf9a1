#include "random/expressions.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace tepui::test {
namespace {

constexpr uint32_t literal_float_bound = 8;

/// Of vectors: passes follow the components of so large a variable in another way.
constexpr unsigned long_array_length = 17;

node value_of(const value_type &type, std::string text, std::vector<node> children = {},
              uint32_t bound = stored_float_bound)
{
   return {node_kind::value, std::move(text), std::move(children), type.name, bound};
}

/// Returns its placeholder.
std::string adopt(node &parent, node child)
{
   parent.children.push_back(std::move(child));
   return fmt::format("${}", parent.children.size() - 1);
}

/// glslang 12 writes invalid SPIR-V for `?:` on an aggregate that comes from a buffer.
bool can_be_selected(const value_type &type)
{
   return type.name != "Record" && type.name != "ivec2[2]";
}

/// Alternately plain text and the code of a placeholder, without its braces.
std::vector<std::string_view> split_pattern(std::string_view pattern)
{
   std::vector<std::string_view> pieces;
   for (size_t at = 0; at != pattern.npos; pattern.remove_prefix(at + 1)) {
      at = pattern.find_first_of("{}");
      pieces.push_back(pattern.substr(0, at));
   }
   return pieces;
}

/// The bound that each of `count` operands may have.
uint32_t operand_limit(const expression_rule &rule, unsigned count)
{
   const uint32_t room = std::bit_floor(exact_float_bound / rule.factor);
   count = std::max(count, 1U);
   return rule.grows == growth::sum ? room / count : 1U << (std::countr_zero(room) / count);
}

} // namespace

const value_type &expression_generator::any_type(int depth)
{
   constexpr std::string_view kinds = "iiiiuufffffb";
   const uint32_t choice = random.below(100);
   if (choice == 0 && depth > 0 && random.chance(50))
      return types.array(types.vector(scalar_kind::integer, 4), long_array_length);
   if (choice < 12 && depth > 0) {
      const value_type &element = any_type(depth - random.chance(80));
      return types.array(element, random.between(2, element.is_scalar_or_vector() ? 4 : 2));
   }
   if (choice < 22 && depth > 0 && !structures.empty())
      return *random.pick(structures);
   if (choice >= 92) {
      const unsigned columns = random.between(2, random.chance(80) ? 3 : 4);
      return types.matrix(columns, random.between(2, random.chance(80) ? 3 : 4));
   }
   const auto kind = scalar_kind(random.pick(kinds));
   return types.vector(kind, random.chance(45) ? 1 : random.between(2, 4));
}

std::string expression_generator::scalar_literal(scalar_kind kind)
{
   constexpr uint32_t edges[] = {0x7fffffff, 0x80000000, 0xffffffff, 0xffff, 255, 256, 31, 32};
   const int32_t small = random.chance(40) ? random.between(0, 2) : random.between(-8, 8);
   if (kind == scalar_kind::boolean)
      return small & 1 ? "true" : "false";
   if (kind == scalar_kind::real)
      return fmt::format(fmt::runtime(small < 0 ? "({}.0)" : "{}.0"), small);
   const char *const suffix = kind == scalar_kind::natural ? "u" : "";
   if (random.chance(15))
      return fmt::format("{:#x}{}", random.chance(70) ? random.pick(edges) : random.bits(), suffix);
   if (kind == scalar_kind::integer && small < 0)
      return fmt::format("({})", small);
   return fmt::format("{}{}", std::abs(small), suffix);
}

node expression_generator::literal(const value_type &type)
{
   std::string text;
   const auto add = [&](const std::string &part) { text += (text.empty() ? "" : ", ") + part; };
   if (type.is_aggregate()) {
      for (unsigned i = 0; i < type.length; i++)
         add(literal(*type.element).text);
      for (const value_type::member &part : type.members)
         add(literal(*part.type).text);
   } else {
      const unsigned count = random.chance(25) ? 1 : type.rows * type.columns;
      for (unsigned i = 0; i < count; i++)
         add(scalar_literal(type.scalar));
   }
   const bool is_scalar = !type.is_aggregate() && !type.element;
   return value_of(type, is_scalar ? text : fmt::format("{}({})", type.name, text), {},
                   literal_float_bound);
}

bool expression_generator::can_write(const variable &candidate) const
{
   return candidate.kind == access::local ||
          (candidate.kind != access::read_only && !is_in_pure_function);
}

const variable *expression_generator::choose_variable(const value_type *wanted, bool is_written,
                                                      const std::vector<std::string> &excluded)
{
   constexpr size_t remembered = 4;
   std::vector<const variable *> tickets;
   for (const variable &candidate : variables) {
      if ((is_written && !can_write(candidate)) ||
          (wanted && !candidate.type->reaches(*wanted, is_written)) ||
          std::ranges::count(excluded, candidate.name) != 0)
         continue;
      const bool is_in_buffer =
         candidate.type->name == "Record" || candidate.kind == access::memory;
      const size_t count = is_in_buffer ? 1 : 3 + 4 * std::ranges::count(recent, candidate.name);
      tickets.insert(tickets.end(), count, &candidate);
   }
   if (tickets.empty())
      return nullptr;
   const variable *const chosen = random.pick(tickets);
   recent.push_back(chosen->name);
   if (recent.size() > remembered)
      recent.erase(recent.begin());
   return chosen;
}

const variable &expression_generator::any_variable(bool is_written)
{
   return *choose_variable(nullptr, is_written);
}

std::string expression_generator::swizzle(unsigned from, unsigned to, bool is_written)
{
   std::string letters = std::string("xyzw").substr(0, from);
   std::string text = ".";
   for (unsigned i = 0; i < to; i++) {
      const size_t at = random.below(letters.size());
      text += letters[at];
      if (is_written)
         letters.erase(at, 1);
   }
   return text;
}

/// Adds one member, index or swizzle to the path, keeping `wanted` in reach if there is one.
void expression_generator::step_into(node &path, const value_type *&type, const value_type *wanted,
                                     int depth)
{
   const bool is_written = path.kind == node_kind::place;
   if (!type->members.empty()) {
      const value_type::member *part = &random.pick(type->members);
      while (wanted && !part->type->reaches(*wanted, is_written))
         part = &random.pick(type->members);
      path.text += "." + part->name;
      type = part->type;
      return;
   }
   if (type->is_scalar_or_vector()) {
      const unsigned size = wanted ? wanted->rows : random.between(1, int(type->rows));
      if (size > 1 || random.chance(70)) {
         path.text += swizzle(type->rows, size, is_written);
         type = &types.vector(type->scalar, size);
         return;
      }
   }
   if (depth <= 0 || random.chance(60)) {
      path.text += fmt::format("[{}]", random.below(type->length));
   } else {
      const std::string index = adopt(path, pure(scalar(scalar_kind::integer), depth - 1));
      if (std::has_single_bit(type->length))
         path.text += fmt::format("[{} & {}]", index, type->length - 1);
      else if (random.chance(50))
         path.text += fmt::format("[uint({}) % {}u]", index, type->length);
      else
         path.text += fmt::format("[clamp({}, 0, {})]", index, type->length - 1);
   }
   type = type->element;
}

node expression_generator::path_to(node root, const value_type &from, const value_type &wanted,
                                   int depth)
{
   const value_type *type = &from;
   while (type != &wanted)
      step_into(root, type, &wanted, depth);
   if (wanted.is_scalar_or_vector() && wanted.rows > 1 && random.chance(15))
      root.text += swizzle(wanted.rows, wanted.rows, root.kind == node_kind::place);
   root.type = wanted.name;
   return root;
}

typed_place expression_generator::part_of(const variable &root, int depth)
{
   typed_place result{{node_kind::place, root.name}, root.type, root.name};
   const auto goes_on = [&] {
      return random.chance(result.type->members.size() > 4 ? 95
                           : result.type->is_aggregate()   ? 75
                                                           : 50);
   };
   while ((result.type->element || result.type->is_aggregate()) && goes_on())
      step_into(result.path, result.type, nullptr, depth);
   fuel--;
   return result;
}

/// The variable is none of `roots`, and is added to them.
std::optional<node> expression_generator::place(const value_type &type, int depth,
                                                std::vector<std::string> &roots)
{
   const variable *const root = choose_variable(&type, true, roots);
   if (!root)
      return std::nullopt;
   roots.push_back(root->name);
   return path_to({node_kind::place, root->name}, *root->type, type, depth);
}

node expression_generator::leaf(const value_type &type, int depth)
{
   const variable *const root = random.chance(82) ? choose_variable(&type, false) : nullptr;
   if (!root)
      return literal(type);
   return path_to(value_of(type, root->name, {}, root->bound), *root->type, type, depth);
}

node expression_generator::keep_within(node value, const value_type &type, uint32_t limit)
{
   if (type.scalar != scalar_kind::real || value.bound <= limit)
      return value;
   const uint32_t bound = std::min(limit, stored_float_bound);
   std::string text = fmt::format("clamp($0, -{0}.0, {0}.0)", bound);
   if (type.is_matrix())
      text = fmt::format("clamp_{}($0, {}.0)", type.name, bound);
   else if (random.chance(40))
      text = fmt::format("{}({}($0) >> 1 & {})", type.name,
                         types.vector(scalar_kind::integer, type.rows).name, bound - 1);
   else if (random.chance(40))
      text = fmt::format("mod($0, {}.0)", std::bit_floor(bound));
   return value_of(type, text, {std::move(value)}, bound);
}

node expression_generator::pure(const value_type &type, int depth, uint32_t limit)
{
   fuel--;
   if (depth <= 0 || fuel <= 0 || type.length == long_array_length || random.chance(20))
      return keep_within(leaf(type, fuel > 0 ? depth : 0), type, limit);

   if (random.chance(25)) {
      const auto repeated = std::find_if(earlier_values.rbegin(), earlier_values.rend(),
                                         [&](const node &made) { return made.type == type.name; });
      if (repeated != earlier_values.rend() && repeated->size() < 8) {
         fuel -= int(repeated->size());
         return keep_within(*repeated, type, limit);
      }
   }
   node made = compound(type, depth - 1);
   earlier_values.push_back(made);
   return keep_within(std::move(made), type, limit);
}

node expression_generator::compound(const value_type &type, int depth)
{
   const uint32_t choice = random.below(100);
   if (choice < 12) {
      if (std::optional<node> result = call_giving(type, depth, true))
         return *result;
   }
   if (choice >= 94) {
      // A part of a value that is in no variable.
      const value_type &whole = any_type();
      if (&whole != &type && whole.reaches(type, false)) {
         node base = pure(whole, depth);
         return path_to(value_of(type, "$0", {std::move(base)}), whole, type, depth);
      }
   }
   if (choice >= 90 && &type == &scalar(scalar_kind::boolean)) {
      const value_type &compared = *any_variable(false).type;
      if (compared.members.size() <= 4)
         return value_of(type, "($0 == $1)", {pure(compared, 0), pure(compared, 0)});
   }
   if (type.is_aggregate() && choice < 35 && can_be_selected(type)) {
      const value_type &condition = scalar(scalar_kind::boolean);
      return value_of(type, "($0 ? $1 : $2)",
                      {pure(condition, depth), pure(type, 0), pure(type, depth)});
   }
   if (type.is_aggregate() || (type.element && choice < 30))
      return construct(type, depth);
   return apply_rule(type, depth);
}

node expression_generator::construct(const value_type &type, int depth)
{
   node result = value_of(type, "");
   const auto add = [&](const value_type &part) {
      result.text += result.text.empty() ? type.name + "(" : ", ";
      result.text += adopt(result, pure(part, random.chance(50) ? depth : 0));
   };
   if (!type.is_scalar_or_vector()) {
      for (unsigned i = 0; i < type.length; i++)
         add(*type.element);
      for (const value_type::member &part : type.members)
         add(*part.type);
   } else if (random.chance(20)) {
      add(*type.element);
   } else {
      for (int left = int(type.rows); left > 0;) {
         // The last argument may have components to spare.
         const int size = random.chance(60) ? 1 : random.between(2, 3);
         add(types.vector(type.scalar, size));
         left -= size;
      }
   }
   result.text += ')';
   return result;
}

const expression_rule &expression_generator::choose_rule(const value_type &type)
{
   const char shape = type.is_matrix() ? 'm' : char('0' + type.rows);
   std::vector<const expression_rule *> tickets;
   for (const expression_rule &rule : expression_rules()) {
      if (rule.scalars.find(char(type.scalar)) != rule.scalars.npos &&
          rule.shapes.find(shape) != rule.shapes.npos)
         tickets.insert(tickets.end(), rule.weight, &rule);
   }
   return *random.pick(tickets);
}

/// Null if the code is not that of a new operand.
const value_type *expression_generator::operand_type(std::string_view code,
                                                     const value_type &result, unsigned size)
{
   const auto dimension = [&](char letter) -> unsigned {
      return letter == 'c'   ? result.columns
             : letter == 'r' ? result.rows
             : letter == 'n' ? size
                             : letter - '0';
   };
   switch (code[0]) {
   case 'T': return &result;
   case 'S': return &scalar(result.scalar);
   case 'M': return &types.matrix(dimension(code[1]), dimension(code[2]));
   case 'V': return &types.vector(scalar_kind::real, dimension(code[1]));
   case 'B':
   case 'I':
   case 'U':
   case 'F':
      return &types.vector(scalar_kind(code[0] - 'A' + 'a'), code.size() > 1 ? size : result.rows);
   case 'b':
   case 'i':
   case 'u':
   case 'f': return &scalar(scalar_kind(code[0]));
   default: return nullptr;
   }
}

node expression_generator::apply_rule(const value_type &type, int depth)
{
   const expression_rule &rule = choose_rule(type);
   const unsigned size = random.between(2, 4);
   const std::vector<std::string_view> pieces = split_pattern(rule.pattern);
   const uint32_t limit = operand_limit(rule, pieces.size() / 2);

   node result = value_of(type, "");
   std::vector<const value_type *> operands;
   uint64_t bound = rule.grows == growth::product;
   const auto count_float = [&](uint32_t operand) {
      bound = rule.grows == growth::sum ? bound + operand : bound * operand;
   };
   for (size_t i = 0; i < pieces.size(); i++) {
      const std::string_view piece = pieces[i];
      if (i % 2 == 0) {
         result.text += piece;
      } else if (piece[0] == 't') {
         result.text +=
            piece == "t" ? type.name : types.vector(scalar_kind::integer, type.rows).name;
      } else if (piece == "k") {
         result.text += scalar_literal(type.scalar);
         count_float(literal_float_bound);
      } else {
         const value_type *const fresh = operand_type(piece, type, size);
         const size_t index = fresh ? operands.size() : piece[0] - '0';
         if (fresh) {
            operands.push_back(fresh);
            result.children.push_back(pure(*fresh, depth, limit));
         } else {
            fuel -= int(result.children[index].size());
         }
         result.text += fmt::format("${}", index);
         if (operands[index]->scalar == scalar_kind::real)
            count_float(result.children[index].bound);
      }
   }
   if (type.scalar == scalar_kind::real)
      result.bound = uint32_t(std::max<uint64_t>(bound, 1) * rule.factor);
   return result;
}

/// Nothing if no variable fits an `out` parameter. The order in which those are copied back is
/// undefined, so no two share a variable; one may well share with an input, or with a global that
/// the callee uses.
std::optional<node> expression_generator::call(const function &callee, int depth)
{
   node result{node_kind::value,
               callee.name + "(",
               {},
               callee.result ? callee.result->name : "",
               stored_float_bound};
   std::vector<std::string> roots;
   for (const function::parameter &wanted : callee.parameters) {
      std::optional<node> argument =
         wanted.is_written ? place(*wanted.type, depth, roots) : pure(*wanted.type, depth);
      if (!argument)
         return std::nullopt;
      result.text += result.children.empty() ? "" : ", ";
      result.text += adopt(result, std::move(*argument));
   }
   result.text += ')';
   fuel -= callee.size / 2;
   return result;
}

std::optional<node> expression_generator::call_giving(const value_type &type, int depth,
                                                      bool must_be_pure)
{
   for (const function &callee : functions) {
      if (!callee.result || !callee.result->reaches(type, false) || callee.size / 2 > fuel ||
          (!callee.is_pure && (must_be_pure || is_in_pure_function)))
         continue;
      if (std::optional<node> result = call(callee, depth))
         return path_to(value_of(type, "$0", {std::move(*result)}), *callee.result, type, 0);
   }
   return std::nullopt;
}

std::optional<node> expression_generator::side_effect(const value_type &type, int depth)
{
   constexpr const char *steps[] = {"($0++)", "(++$0)", "($0--)", "(--$0)"};
   constexpr const char *atomics[] = {"Add", "Min", "Max", "And", "Or", "Xor", "Exchange"};
   if (random.chance(40)) {
      if (std::optional<node> result = call_giving(type, depth, false))
         return result;
   }
   if (type.is_integral() && type.rows == 1 && !is_in_pure_function && random.chance(10)) {
      const char *const operation = random.pick(atomics);
      return value_of(type, fmt::format("atomic{}(state[id].{}, $0)", operation, char(type.scalar)),
                      {pure(type, depth)});
   }
   std::vector<std::string> roots;
   const bool is_step = type.is_integral() && random.chance(50);
   // An index could read what the right side changes, and compilers disagree on which goes first.
   std::optional<node> target = place(type, is_step ? depth : 0, roots);
   if (!target)
      return std::nullopt;
   if (is_step)
      return value_of(type, random.pick(steps), {std::move(*target)});
   return value_of(type, "($0 = $1)", {std::move(*target), impure(type, depth)});
}

node expression_generator::impure(const value_type &type, int depth)
{
   const value_type &boolean = scalar(scalar_kind::boolean);
   const value_type &integer = scalar(scalar_kind::integer);
   const uint32_t choice = random.below(100);
   if (depth <= 0 || fuel <= 0 || choice < 20)
      return pure(type, depth);
   fuel--;
   depth--;
   if (&type == &boolean && choice < 55) {
      const char *const text = random.chance(50) ? "($0 && $1)" : "($0 || $1)";
      return value_of(type, text, {impure(type, depth), impure(type, depth + 1)});
   }
   if (&type == &boolean && choice < 80) {
      const char *const text = random.chance(50) ? "($0 > 2)" : "(($0 & 1) != 0)";
      return value_of(type, text, {impure(integer, depth + 1)});
   }
   if (choice < 35 && can_be_selected(type))
      return value_of(type, "($0 ? $1 : $2)",
                      {impure(boolean, depth), impure(type, depth + 1), impure(type, depth)});
   if (choice < 42)
      return value_of(type, "($0, $1)", {impure(integer, depth + 1), impure(type, depth)});
   std::optional<node> effect = side_effect(type, depth);
   return effect ? std::move(*effect) : pure(type, depth);
}

} // namespace tepui::test
