#pragma once

#include "compiler/glsl/semantics/interface_rules.h"
#include "compiler/glsl/semantics/names.h"

namespace tepui::glsl {

struct member_syntax {
   qualifier_list qualifiers;
   declarator declared;
};

struct block_syntax {
   const qualifier_list &qualifiers;
   located_name name;
   std::span<const member_syntax> members;
   /// The name may be null. The type has the instance's array sizes, around `void`.
   declarator instance;
};

/// Checks the definitions of structures and interface blocks, and makes them (GLSL 4.60, 4.3.9).
class block_declarer {
public:
   block_declarer(context &state, name_resolver &names, stage_layout &layout)
      : state(state), names(names), layout(layout)
   {
   }

   /// The name may be null.
   const ir_type *declare_structure(located_name name, std::span<const member_syntax> members);
   void declare_block(const block_syntax &block);
   /// Makes a name a reference type, before or without the members of its block.
   ir_type *declare_reference(located_name name);

private:
   bool convert_members(std::span<const member_syntax> members, std::string_view owner);
   variable_mode mode_of(const qualifier_list &list);
   void check_qualifiers(const qualifier_list &list, variable_mode mode);
   void check_member(const block_syntax &block, variable_mode mode, size_t index);
   void assign_locations(const block_syntax &block, ir_qualifiers &qualifiers, bool is_array);
   void assign_capture(const block_syntax &block, ir_qualifiers &qualifiers);
   const ir_type *create_memory_block(const block_syntax &block, variable_mode mode);
   void define_reference(const block_syntax &block, const ir_type *type);
   void declare_block_name(located_name name, variable_mode mode);
   void declare_instance(const block_syntax &block, variable_mode mode, const ir_type *type,
                         const ir_qualifiers &qualifiers);

   context &state;
   name_resolver &names;
   stage_layout &layout;
   /// Of the structure or block at hand.
   std::vector<ir_member> converted;
   /// By identifier: the number of the last structure or block that had such a member.
   std::vector<uint32_t> member_stamps;
   uint32_t stamp = 0;
   uint32_t single_blocks = 0;
};

} // namespace tepui::glsl
