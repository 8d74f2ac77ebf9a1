#pragma once

#include "compiler/glsl/semantics/interface_rules.h"
#include "compiler/glsl/semantics/names.h"

namespace tepui::glsl {

/// Checks the declarations of variables and constants, and makes them (GLSL 4.60, 4.3).
class variable_declarer {
public:
   variable_declarer(context &state, name_resolver &names, stage_layout &layout,
                     specialization_constants &constants)
      : state(state), names(names), layout(layout), constants(constants)
   {
   }

   /// The initialiser has been read, and may be null.
   void declare(const qualifier_list &list, declarator declared, const value *initializer);
   /// `qualifiers type;`
   void declare_nothing(const qualifier_list &list, const ir_type *type, source_location at);
   /// `invariant name;`, `precise name;` or `layout(constant_id = 1) gl_MaxImageUnits;`
   void requalify(const qualifier_list &list, located_name name);

   /// Gives the local arrays that have no size the one that their uses need.
   void size_local_arrays();

private:
   variable_mode mode_of(const qualifier_list &list);
   void check_qualifiers(const qualifier_list &list, variable_mode mode, const ir_type *type);
   void check_uniform(const qualifier_list &list, const declarator &declared);
   void check_image(const qualifier_list &list, const declarator &declared);
   void check_type(const qualifier_list &list, variable_mode mode, const declarator &declared);
   bool redeclares_array(variable_mode mode, const declarator &declared);
   value checked_initializer(variable_mode mode, declarator &declared, value initializer);
   bool declare_constant(const qualifier_list &list, const declarator &declared,
                         const value &initializer, precision_level precision);
   ir_variable *create_specialization_constant(const qualifier_list &list,
                                               const declarator &declared,
                                               const value &initializer);
   ir_variable *create_variable(const qualifier_list &list, variable_mode mode,
                                const declarator &declared);
   void place_uniform(const qualifier_list &list, ir_variable &variable);
   void place_counter(const qualifier_list &list, ir_variable *variable);
   void initialize(ir_variable &variable, const value &initializer);
   void specialize_builtin(const qualifier_list &list, located_name name, symbol &entry);

   context &state;
   name_resolver &names;
   stage_layout &layout;
   specialization_constants &constants;
   /// By binding.
   std::vector<int64_t> counter_offsets;
   std::vector<ir_variable *> unsized_locals;
};

/// Gives an array that has no size one, which must cover the indices that it was used with.
void resize_array(context &state, ir_variable &variable, const declarator &declared);

/// The qualifiers of a member of a block or structure, to change after its type was made.
ir_qualifiers &member_qualifiers(const ir_type *structure, uint32_t index);

} // namespace tepui::glsl
