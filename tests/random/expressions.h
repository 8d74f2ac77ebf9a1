#pragma once

#include "random/buffers.h"
#include "random/expression_rules.h"
#include "random/program.h"
#include "random/random_source.h"
#include "random/value_types.h"

#include <optional>

namespace tepui::test {

/// Whole numbers up to 2^24 are exact in a float. This leaves room for sums that a pass regroups.
constexpr uint32_t exact_float_bound = 1 << 20;

enum class access : uint8_t { read_only, local, global, memory };

struct variable {
   std::string name;
   const value_type *type;
   access kind = access::local;
   uint32_t bound = stored_float_bound;
};

struct function {
   struct parameter {
      const value_type *type;
      bool is_written;
   };

   std::string name;
   /// Null for void.
   const value_type *result = nullptr;
   std::vector<parameter> parameters;
   bool is_pure = false;
   /// In nodes, with its own calls inlined.
   int size = 0;
};

struct typed_place {
   node path;
   const value_type *type;
   std::string root;
};

/// Makes the expressions of a random shader from what is in scope.
class expression_generator {
public:
   explicit expression_generator(uint32_t seed) : random(seed) {}

   const value_type &any_type(int depth = 1);
   const value_type &scalar(scalar_kind kind) { return types.vector(kind, 1); }

   /// With no side effects. Its floats are within `limit`.
   node pure(const value_type &type, int depth, uint32_t limit = stored_float_bound);

   /// May have side effects, but only where GLSL fixes their order.
   node impure(const value_type &type, int depth);

   node literal(const value_type &type);
   std::optional<node> call(const function &callee, int depth);

   /// Some part of the variable. With a depth of 0 every index is a constant.
   typed_place part_of(const variable &root, int depth);
   std::optional<node> place(const value_type &type, int depth, std::vector<std::string> &roots);
   /// Favours those used lately, so that statements depend on each other.
   const variable &any_variable(bool is_written);
   node keep_within(node value, const value_type &type, uint32_t limit);

   random_source random;
   value_types types;
   std::vector<const value_type *> structures;
   std::vector<variable> variables;
   std::vector<function> functions;
   /// Values made before whose variables are still in scope, to be repeated.
   std::vector<node> earlier_values;
   bool is_in_pure_function = false;
   /// The nodes that the function being made may still take.
   int fuel = 0;

private:
   bool can_write(const variable &candidate) const;
   const variable *choose_variable(const value_type *wanted, bool is_written,
                                   const std::vector<std::string> &excluded = {});
   void step_into(node &path, const value_type *&type, const value_type *wanted, int depth);
   node path_to(node root, const value_type &from, const value_type &wanted, int depth);
   std::string scalar_literal(scalar_kind kind);
   std::string swizzle(unsigned from, unsigned to, bool is_written);

   node leaf(const value_type &type, int depth);
   node compound(const value_type &type, int depth);
   node construct(const value_type &type, int depth);
   node apply_rule(const value_type &type, int depth);
   const expression_rule &choose_rule(const value_type &type);
   const value_type *operand_type(std::string_view code, const value_type &result, unsigned size);
   std::optional<node> call_giving(const value_type &type, int depth, bool must_be_pure);
   std::optional<node> side_effect(const value_type &type, int depth);

   std::vector<std::string> recent;
};

} // namespace tepui::test
