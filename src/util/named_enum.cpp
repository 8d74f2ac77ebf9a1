#include "util/named_enum.h"

namespace tepui {
namespace {

std::string_view take_name(std::string_view &list)
{
   const std::string_view name = list.substr(0, list.find(','));
   list.remove_prefix(name.size() + 2 < list.size() ? name.size() + 2 : list.size());
   return name;
}

} // namespace

std::string_view name_in_list(std::string_view list, unsigned index)
{
   for (; index > 0; index--)
      take_name(list);
   return take_name(list);
}

std::optional<unsigned> index_in_list(std::string_view list, std::string_view name)
{
   for (unsigned index = 0; !list.empty(); index++) {
      if (take_name(list) == name)
         return index;
   }
   return std::nullopt;
}

} // namespace tepui
