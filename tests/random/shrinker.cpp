#include "random/shrinker.h"

namespace tepui::test {
namespace {

class shrinker {
public:
   shrinker(node &program, const std::function<bool(const std::string &)> &still_fails)
      : program(program), still_fails(still_fails)
   {
   }

   /// Statements go first: each that goes takes many values with it.
   void run()
   {
      do {
         made_progress = false;
         shrink_statements(program);
         if (!made_progress)
            shrink_values(program);
      } while (made_progress);
   }

private:
   /// `gone` is a name that must not be left in the program.
   bool try_replacing(node &part, node replacement, const std::string &gone = {})
   {
      std::swap(part, replacement);
      if ((gone.empty() || !mentions(render(program), gone)) &&
          still_fails(render_shader(program))) {
         made_progress = true;
         return true;
      }
      std::swap(part, replacement);
      return false;
   }

   /// Tries the list with `inserted` in the place of one statement.
   bool try_splicing(node &list, size_t index, const std::vector<node> &inserted)
   {
      node changed = list;
      const auto after = changed.children.erase(changed.children.begin() + std::ptrdiff_t(index));
      changed.children.insert(after, inserted.begin(), inserted.end());
      const std::string declared = list.children[index].declares;
      return try_replacing(list, std::move(changed), declared);
   }

   bool try_removing(node &list, size_t index)
   {
      const node removed = list.children[index];
      if (removed.is_pinned)
         return false;
      if (try_splicing(list, index, {}))
         return true;
      for (const node &body : removed.children) {
         if (body.kind == node_kind::list && removed.declares.empty() &&
             try_splicing(list, index, body.children))
            return true;
      }
      return false;
   }

   void shrink_statements(node &part)
   {
      // From the end, since uses come after declarations.
      for (size_t i = part.children.size(); i-- > 0;) {
         if (part.kind != node_kind::list || !try_removing(part, i))
            shrink_statements(part.children[i]);
      }
   }

   static void collect_substitutes(const node &whole, const node &part, std::vector<node> &found)
   {
      const bool has_floats =
         whole.type == "float" || whole.type.starts_with("vec") || whole.type.starts_with("mat");
      for (const node &child : part.children) {
         if (child.kind == node_kind::value && child.type == whole.type &&
             (!has_floats || child.bound <= whole.bound))
            found.push_back(child);
         else
            collect_substitutes(whole, child, found);
      }
   }

   void shrink_value(node &part)
   {
      std::vector<node> substitutes;
      const bool is_aggregate = part.type.ends_with(']') || part.type[0] < 'a';
      for (const char *const argument : {"(0)", "(1)"}) {
         if (!is_aggregate && render(part).size() > part.type.size() + 3)
            substitutes.push_back({node_kind::value, part.type + argument, {}, part.type});
      }
      collect_substitutes(part, part, substitutes);
      for (node &substitute : substitutes) {
         if (try_replacing(part, std::move(substitute)))
            return;
      }
   }

   void shrink_values(node &part)
   {
      if (part.kind == node_kind::value)
         shrink_value(part);
      for (node &child : part.children)
         shrink_values(child);
   }

   node &program;
   const std::function<bool(const std::string &)> &still_fails;
   bool made_progress = false;
};

} // namespace

void shrink(node &program, const std::function<bool(const std::string &)> &still_fails)
{
   shrinker(program, still_fails).run();
}

} // namespace tepui::test
