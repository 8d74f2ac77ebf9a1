#include "gallium/frontends/gl/programs/linking/resources.h"

#include <charconv>

namespace tepui::gl {

int32_t resource_list::add(program_resource added)
{
   if (!added.name.empty())
      by_name.emplace(added.name, entries.size());
   longest = std::max(longest, int32_t(added.name.size() + 1));
   entries.push_back(std::move(added));
   return int32_t(entries.size() - 1);
}

std::optional<resource_list::element> resource_list::find(std::string_view name) const
{
   std::string key(name);
   auto found = by_name.find(key);
   if (found == by_name.end())
      found = by_name.find(key + "[0]");
   if (found != by_name.end())
      return element{found->second, 0};

   // The index is in decimal, with no sign, space or leading zero.
   const size_t bracket = name.rfind('[');
   if (bracket == name.npos || !name.ends_with(']') || name[bracket + 1] == '0')
      return std::nullopt;
   uint32_t array_index = 0;
   const auto [end, error] = std::from_chars(&name[bracket + 1], &name.back(), array_index);
   found = by_name.find(key.replace(bracket, key.npos, "[0]"));
   if (error != std::errc() || end != &name.back() || found == by_name.end() ||
       array_index >= uint32_t(entries[found->second].array_size))
      return std::nullopt;
   return element{found->second, array_index};
}

} // namespace tepui::gl
