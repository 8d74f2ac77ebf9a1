#pragma once

#include "compiler/ir/shader.h"

namespace tepui::spirv_output {

/// What must be known of the whole shader before its first instruction is written.
class survey {
public:
   /// With `promotes`, variables that are assigned more than once may be SSA values too.
   survey(const ir_shader &shader, bool promotes);

   /// For a variable of a function: whether it is an OpVariable, rather than SSA values.
   bool needs_memory(const ir_variable &variable) const { return in_memory[variable.id]; }
   /// For a block of built-ins, a bit for each member that the code mentions.
   uint64_t mentioned_members(const ir_type &block) const;
   /// Whether a geometry shader emits to any stream but the first.
   bool has_streams() const { return emits_to_streams; }

private:
   struct open_construct {
      const ir_statement *statement;
      size_t edges;
   };

   void visit(const ir_list &list, unsigned depth);
   void visit(ir_statement &statement, unsigned depth);
   void visit_construct(ir_statement &statement, unsigned depth);
   void count_edge(const ir_statement *target);
   void visit_value(const ir_expression &node);
   void visit_access(const ir_expression &top, bool writes);
   void mention_members(const ir_type &block, uint64_t members);

   bool promotes;
   bool emits_to_streams = false;
   std::vector<uint8_t> in_memory;
   std::vector<std::pair<const ir_type *, uint64_t>> builtin_blocks;
   /// The variable of each assignment so far that might take a phi.
   std::vector<uint32_t> assigned;
   std::vector<open_construct> constructs;
};

inline bool is_builtin_block(const ir_type &type)
{
   return type.is_block && !type.members.empty() && type.members.size() <= 64 &&
          type.members[0].qualifiers.builtin != builtin_variable::none;
}

} // namespace tepui::spirv_output
