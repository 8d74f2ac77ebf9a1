#include "random/value_types.h"

#include <fmt/core.h>

#include <algorithm>

namespace tepui::test {

bool value_type::reaches(const value_type &wanted, bool is_written) const
{
   if (this == &wanted)
      return true;
   if (is_scalar_or_vector())
      return wanted.is_scalar_or_vector() && wanted.scalar == scalar && rows > 1 &&
             (!is_written || wanted.rows < rows);
   if (element)
      return element->reaches(wanted, is_written);
   return std::ranges::any_of(
      members, [&](const member &part) { return part.type->reaches(wanted, is_written); });
}

const value_type &value_types::intern(value_type type)
{
   const auto found = std::ranges::find(all, type.name, &value_type::name);
   return found != all.end() ? *found : all.emplace_back(std::move(type));
}

const value_type &value_types::vector(scalar_kind scalar, unsigned size)
{
   const char *const name = scalar == scalar_kind::boolean   ? "bool"
                            : scalar == scalar_kind::integer ? "int"
                            : scalar == scalar_kind::natural ? "uint"
                                                             : "float";
   if (size == 1)
      return intern({name, scalar});
   const std::string prefix(scalar == scalar_kind::real ? 0 : 1, char(scalar));
   return intern({fmt::format("{}vec{}", prefix, size), scalar, size, 1, &vector(scalar, 1), size});
}

const value_type &value_types::matrix(unsigned columns, unsigned rows)
{
   return intern({fmt::format("mat{}x{}", columns, rows), scalar_kind::real, rows, columns,
                  &vector(scalar_kind::real, rows), columns});
}

const value_type &value_types::array(const value_type &element, unsigned length)
{
   std::string name = element.name;
   name.insert(std::min(name.find('['), name.size()), fmt::format("[{}]", length));
   return intern({.name = name, .element = &element, .length = length});
}

const value_type &value_types::structure(std::string name, std::vector<value_type::member> members)
{
   return intern({.name = std::move(name), .members = std::move(members)});
}

const value_type &value_types::record()
{
   return structure("Record", {{"f", &vector(scalar_kind::real, 1)},
                               {"i", &vector(scalar_kind::integer, 1)},
                               {"p", &vector(scalar_kind::real, 2)},
                               {"m", &matrix(2, 2)},
                               {"v", &vector(scalar_kind::real, 3)},
                               {"u", &vector(scalar_kind::natural, 1)},
                               {"a", &array(vector(scalar_kind::integer, 2), 2)},
                               {"b", &vector(scalar_kind::boolean, 1)},
                               {"w", &vector(scalar_kind::natural, 4)}});
}

} // namespace tepui::test
