#pragma once

#include <deque>
#include <string>
#include <vector>

namespace tepui::test {

/// The letters are those that expression rules use.
enum class scalar_kind : char {
   none = 0,
   boolean = 'b',
   integer = 'i',
   natural = 'u',
   real = 'f',
};

/// The generator has types of its own, so that it shares no mistake with the compiler.
struct value_type {
   struct member {
      std::string name;
      const value_type *type;
   };

   std::string name;
   /// `none` for arrays and structures.
   scalar_kind scalar = scalar_kind::none;
   unsigned rows = 1;
   unsigned columns = 1;
   /// What indexing a vector, matrix or array gives, and how many there are.
   const value_type *element = nullptr;
   unsigned length = 0;
   std::vector<member> members;

   bool is_aggregate() const { return scalar == scalar_kind::none; }
   bool is_matrix() const { return columns > 1; }
   bool is_scalar_or_vector() const { return !is_aggregate() && !is_matrix(); }
   bool is_integral() const
   {
      return scalar == scalar_kind::integer || scalar == scalar_kind::natural;
   }

   /// Whether members, indices and swizzles lead from this type to that. A swizzle that is written
   /// cannot repeat a component.
   bool reaches(const value_type &wanted, bool is_written) const;
};

/// There is one of each type, so their addresses compare.
class value_types {
public:
   const value_type &vector(scalar_kind scalar, unsigned size);
   const value_type &matrix(unsigned columns, unsigned rows);
   const value_type &array(const value_type &element, unsigned length);
   const value_type &structure(std::string name, std::vector<value_type::member> members);

   /// `Record` of the fixed declarations.
   const value_type &record();

private:
   const value_type &intern(value_type type);

   std::deque<value_type> all;
};

} // namespace tepui::test
