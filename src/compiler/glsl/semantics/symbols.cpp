#include "compiler/glsl/semantics/symbols.h"

#include "util/diagnostics.h"
#include "util/hash_map.h"

#include <algorithm>

namespace tepui::glsl {

/// For structures that are too large to search, by the type's id.
struct symbol_table::member_index {
   hash_map<uint32_t, hash_map<std::string_view, int32_t>> by_type;
};

symbol_table::symbol_table(arena &memory) : memory(memory), visible(128)
{
   locals.reserve(32);
}

symbol_table::~symbol_table() = default;

symbol_table::scope::scope(symbol_table &table)
   : table(table), symbol_count(table.locals.size()), precision_count(table.precisions.size())
{
   table.depth++;
}

symbol_table::scope::~scope()
{
   for (; table.locals.size() > symbol_count; table.locals.pop_back()) {
      const symbol *leaving = table.locals.back();
      table.visible[leaving->name->id] = leaving->hidden;
   }
   table.precisions.resize(precision_count);
   table.depth--;
}

symbol *&symbol_table::slot(const identifier *name)
{
   if (name->id >= visible.size())
      visible.resize(size_t(name->id) * 2);
   return visible[name->id];
}

symbol *symbol_table::create(symbol_kind kind, identifier *name, source_location at,
                             uint32_t at_depth)
{
   symbol *added = memory.create<symbol>();
   added->kind = kind;
   added->name = name;
   added->declared_at = at;
   added->depth = at_depth;
   return added;
}

symbol *symbol_table::add(symbol_kind kind, identifier *name, source_location at)
{
   symbol *added = create(kind, name, at, depth);
   added->hidden = std::exchange(slot(name), added);
   if (!is_global())
      locals.push_back(added);
   return added;
}

symbol *symbol_table::add_builtin(symbol_kind kind, identifier *name)
{
   return slot(name) = create(kind, name, {}, 0);
}

symbol *symbol_table::add_global(symbol_kind kind, identifier *name, source_location at)
{
   symbol **link = &slot(name);
   while (*link && (*link)->depth > 1)
      link = &(*link)->hidden;
   symbol *added = create(kind, name, at, 1);
   added->hidden = std::exchange(*link, added);
   return added;
}

int32_t symbol_table::find_member(const ir_type *structure, const identifier *name)
{
   const std::span<const ir_member> list = structure->members;
   if (list.size() <= 64) {
      for (size_t i = 0; i < list.size(); i++) {
         if (list[i].name[0] == name->text[0] && name->text == list[i].name)
            return int32_t(i);
      }
      return -1;
   }
   if (!members)
      members = std::make_unique<member_index>();
   auto &by_name = members->by_type[structure->id];
   for (size_t i = by_name.size(); i < list.size(); i++)
      by_name.emplace(list[i].name, int32_t(i));
   const auto found = by_name.find(name->text);
   return found == by_name.end() ? -1 : found->second;
}

void symbol_table::set_default_precision(const ir_type *type, precision_level level)
{
   for (precision_default &entry : precisions) {
      if (entry.type == type && entry.depth == depth) {
         entry.level = level;
         return;
      }
   }
   precisions.push_back({type, level, depth});
}

precision_level symbol_table::default_precision(const ir_type *type) const
{
   for (size_t i = precisions.size(); i-- > 0;) {
      if (precisions[i].type == type)
         return precisions[i].level;
   }
   return precision_level::none;
}

namespace {

constexpr size_t longest_suggestion = 64;
/// A search reads every name in scope, so a file that is full of errors stops getting them.
constexpr uint32_t errors_with_suggestions = 20;

/// Insertions, deletions, replacements and swaps cost 2 each, and a change of case 1.
size_t edit_distance(std::string_view left, std::string_view right)
{
   std::array<std::array<uint8_t, longest_suggestion + 1>, 3> rows{};
   for (size_t j = 0; j <= right.size(); j++)
      rows[0][j] = 2 * j;
   for (size_t i = 1; i <= left.size(); i++) {
      auto &row = rows[i % 3];
      const auto &above = rows[(i + 2) % 3];
      row[0] = 2 * i;
      for (size_t j = 1; j <= right.size(); j++) {
         const char a = left[i - 1];
         const char b = right[j - 1];
         const int change = a == b ? 0 : (a ^ b) == ' ' ? 1 : 2;
         row[j] = std::min({above[j] + 2, row[j - 1] + 2, above[j - 1] + change});
         if (i > 1 && j > 1 && a == right[j - 2] && b == left[i - 2])
            row[j] = std::min<int>(row[j], rows[(i + 1) % 3][j - 2] + 2);
      }
   }
   return rows[left.size() % 3][right.size()];
}

} // namespace

suggestion::suggestion(std::string_view typed, const diagnostics &log)
   : typed(typed), is_wanted(log.error_count() < errors_with_suggestions)
{
}

void suggestion::consider(std::string_view name)
{
   if (!is_wanted)
      return;
   const size_t allowed = std::clamp<size_t>(typed.size() / 3 * 2, 1, 6);
   const auto [shorter, longer] = std::minmax({name.size(), typed.size()});
   if (longer > longest_suggestion || (longer - shorter) * 2 > allowed || name == typed)
      return;
   const size_t distance = edit_distance(typed, name);
   if (distance <= allowed && distance < best_distance) {
      best = name;
      best_distance = distance;
   }
}

std::string suggestion::text() const
{
   return best.empty() ? "" : "; did you mean '" + std::string(best) + "'?";
}

} // namespace tepui::glsl
