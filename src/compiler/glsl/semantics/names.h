#pragma once

#include "compiler/glsl/builtins/functions.h"
#include "compiler/glsl/semantics/stage_layout.h"

namespace tepui::glsl {

/// Turns names into values and types. A built-in becomes a symbol when it is first named.
class name_resolver final : public builtin_scope {
public:
   name_resolver(context &state, stage_layout &layout)
      : builtins(state.shader, state.dialect), state(state), layout(layout)
   {
   }

   value resolve(located_name name);
   /// Null if the name is not that of a type here.
   const ir_type *find_type(identifier *name);
   /// A variable or constant, perhaps built in; or what else has the name; or null.
   symbol *find(identifier *name);

   /// Says why there is no such name, or what might have been meant. `kind` is what was wanted.
   void report_unknown(located_name name, symbol_kind kind,
                       std::span<const std::string_view> others = {});

   /// A new symbol in this scope. If the name cannot be declared, one that is in no scope.
   symbol *declare(symbol_kind kind, located_name name);
   /// Whether a declaration may use the name at all.
   bool check_not_reserved(located_name name);
   void report_redeclaration(located_name name, const symbol &earlier);

   /// Makes the symbol and, unless another name already did, the variable.
   symbol *declare_builtin(identifier *name, const builtin_declaration &declaration);

   /// The rules between the built-ins that the shader as a whole has used.
   void check_builtin_uses();

   ir_expression *read_builtin(std::string_view name, source_location at) override;

   builtin_variables builtins;

private:
   value variable_value(symbol &entry, source_location at);
   bool is_omitted_member(const symbol &entry) const;
   const ir_variable *used_builtin(builtin_variable which, variable_mode mode) const;
   void check_fragment_outputs();

   context &state;
   stage_layout &layout;
   std::vector<ir_variable *> builtin_list;
};

inline bool is_builtin_name(std::string_view name)
{
   return name.starts_with("gl_");
}

} // namespace tepui::glsl
