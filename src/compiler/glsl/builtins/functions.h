#pragma once

#include "compiler/glsl/language.h"
#include "compiler/ir/builder.h"

#include <map>

namespace tepui::glsl {

enum class parameter_passing : uint8_t {
   /// A value of the parameter's type. For an opaque type, its path or a `combine`.
   in,
   /// A new local of the parameter's type, which the caller copies to the argument afterwards.
   out,
   /// The argument as it is written, neither read nor converted: an atomic's memory, which it
   /// writes, or an interpolant. The call checks that it is a fitting place.
   memory,
   interpolant,
};

struct builtin_signature {
   static constexpr unsigned max_parameters = 11;

   const ir_type *return_type;
   const ir_type *parameter_types[max_parameters];
   parameter_passing passing[max_parameters];
   uint8_t parameter_count;
   /// A call must stand in `main`, outside all control flow and before any `return`.
   bool needs_top_of_main;
   /// A call with constant arguments is a constant expression, where the version has such calls.
   bool can_be_constant;
   /// Where it is in the tables, and whether it takes that row's optional last parameter.
   uint16_t row;
   bool has_option = false;

   std::span<const ir_type *const> parameters() const { return {parameter_types, parameter_count}; }
};

/// All the overloads of one name, in every dialect.
struct builtin_function {
   uint16_t first_row = 0;
   uint16_t row_count = 0;

   explicit operator bool() const { return row_count != 0; }
};

/// False if no dialect has it.
builtin_function find_builtin_function(std::string_view name);

struct builtin_argument {
   ir_expression *value;
   source_location at;
   precision_level precision = precision_level::none;
};

struct builtin_result {
   /// Null for `void`, and after an error.
   ir_expression *value = nullptr;
   precision_level precision = precision_level::none;
   bool has_failed = false;
};

/// What a built-in function needs from the parser.
class builtin_scope {
public:
   /// As if the source named that built-in variable here: ftransform() reads two.
   virtual ir_expression *read_builtin(std::string_view name, source_location at) = 0;

protected:
   ~builtin_scope() = default;
};

/// What the calls in one shader share.
struct builtin_memo {
   /// Ray and task payloads and callable data, by mode and location, among the first
   /// `variables_seen` of the shader's variables.
   std::map<std::pair<variable_mode, int32_t>, ir_variable *> payloads;
   size_t variables_seen = 0;
   /// The results of sparse lookups.
   std::vector<const ir_type *> sparse_types;
};

/// The built-in functions of a dialect, as it is at each call.
class builtin_functions {
public:
   builtin_functions(ir_builder &builder, const language &dialect, builtin_scope &scope)
      : builder(builder), dialect(dialect), scope(scope)
   {
   }

   /// Whether the dialect has any overload, so that the name is taken.
   bool is_available(builtin_function function) const;

   /// Appends the overloads that might take these arguments, by their number and shapes; implicit
   /// conversions are the caller's to judge. If one takes exactly these types, it alone is given.
   void find_candidates(builtin_function function, std::span<const ir_type *const> arguments,
                        std::vector<builtin_signature> &candidates) const;
   /// Every overload in the dialect, for a message. It is slow.
   std::vector<builtin_signature> all_signatures(builtin_function function) const;

   /// For a call that no overload fits: if one of another version, extension or stage would, logs
   /// an error that says which, and returns true.
   bool explain_absence(builtin_function function, std::span<const ir_type *const> arguments,
                        source_location at) const;
   /// The names that are available, for suggestions.
   std::vector<std::string_view> names() const;

   /// Checks what the types do not say, warns about extensions, and emits the call at the builder's
   /// cursor. Pure functions of constants are folded, and then need no cursor.
   builtin_result call(const builtin_signature &signature,
                       std::span<const builtin_argument> arguments, source_location at);

   /// debugPrintfEXT, which has no signature since it takes a string and then any values.
   builtin_result call_debug_printf(std::string_view format,
                                    std::span<const builtin_argument> arguments,
                                    source_location at);

private:
   ir_builder &builder;
   const language &dialect;
   builtin_scope &scope;
   builtin_memo memo;
};

} // namespace tepui::glsl
