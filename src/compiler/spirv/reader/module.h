#pragma once

#include "compiler/spirv/grammar.h"
#include "compiler/spirv/mapping.h"

#include <fmt/core.h>

namespace tepui::spirv_reader {

/// read_spirv catches it, and adds the word offset.
struct read_error {
   std::string message;
};

[[noreturn]] void throw_error(fmt::string_view text, fmt::format_args arguments);

template <typename... Arguments>
[[noreturn]] void fail(fmt::format_string<Arguments...> text, Arguments &&...arguments)
{
   throw_error(text, fmt::make_format_args(arguments...));
}

inline void require(bool holds, const char *otherwise)
{
   if (!holds)
      fail("{}", otherwise);
}

/// Words whose every access is checked.
struct operand_words {
   std::span<const uint32_t> words;

   size_t size() const { return words.size(); }
   uint32_t operator[](size_t index) const
   {
      require(index < words.size(), "an operand is missing");
      return words[index];
   }
   operand_words from(size_t first) const
   {
      require(first <= words.size(), "an operand is missing");
      return {words.subspan(first)};
   }
   std::string_view bytes() const
   {
      return {reinterpret_cast<const char *>(words.data()), words.size_bytes()};
   }
   /// The string that they start with, and the words after it.
   std::string_view string() const;
   operand_words after_string() const { return from(string().size() / 4 + 1); }
   auto begin() const { return words.begin(); }
   auto end() const { return words.end(); }
};

struct instruction {
   spv::Op op;
   uint32_t offset;
   /// 0 where there is none.
   uint32_t type = 0;
   uint32_t result = 0;
   /// What follows those two.
   operand_words operands;
   /// The offset of the next instruction.
   uint32_t end = 0;

   uint32_t operator[](size_t index) const { return operands[index]; }
};

/// Calls `visit(id)` on each operand that can name a type or a value, but for those of a phi.
template <typename Visit>
void for_each_id_operand(const instruction &user, Visit &&visit)
{
   const spirv_grammar_entry &grammar = *find_spirv_instruction(user.op);
   size_t at = 0;
   bool rest_are_ids = false;
   for (const spirv_operand &operand :
        grammar.operands().subspan(grammar.has_result_type + grammar.has_result)) {
      const bool is_id = operand.kind == spirv_operand_kind::id;
      if (at == user.operands.size() || operand.quantifier == spirv_quantifier::any) {
         rest_are_ids = is_id;
         break;
      }
      if (is_id)
         visit(user[at]);
      at++;
      // The mask of image operands is followed by ids, and other masks by literals.
      rest_are_ids = operand.kind == spirv_operand_kind::bit_enumeration &&
                     user.op != spv::OpLoad && user.op != spv::OpStore &&
                     user.op != spv::OpCopyMemory && user.op != spv::OpLoopMerge;
   }
   for (; rest_are_ids && at < user.operands.size(); at++)
      visit(user[at]);
}

struct decoration {
   static constexpr uint32_t whole = UINT32_MAX;
   /// The `kind` of an OpMemberName.
   static constexpr uint32_t member_name = UINT32_MAX;

   uint32_t kind;
   uint32_t member;
   operand_words operands;
   /// Of the instruction.
   uint32_t offset;
   /// One more than the index of the next decoration of the same id, or 0.
   uint32_t next;
};

enum class instruction_set : uint8_t { unknown, glsl, debug_printf, debug_info, non_semantic };

/// What one pass over the module finds out about an id.
struct id_facts {
   /// Offsets of instructions; 0 where there is none.
   uint32_t definition = 0;
   uint32_t name = 0;
   /// Links, as decoration::next.
   uint32_t first_decoration = 0;
   uint32_t first_member_decoration = 0;
   /// Of a label in `blocks`, or of a function in `functions`.
   uint32_t index = 0;
   instruction_set set = instruction_set::unknown;
   uint8_t decoration_count = 0;
   bool is_precise : 1 = false;
   bool is_nonuniform : 1 = false;
   bool is_relaxed : 1 = false;
   /// A type that a pointer into memory with explicit offsets points to, maybe through arrays.
   bool is_in_buffer : 1 = false;
};

/// Offsets of instructions.
struct block_extent {
   uint32_t label;
   uint32_t merge = 0;
   uint32_t terminator = 0;
};

struct function_extent {
   uint32_t offset;
   uint32_t first_block;
   uint32_t first_parameter;
   uint32_t block_count = 0;
   uint32_t parameter_count = 0;
   uint32_t word_count = 0;
};

/// The words of a module, split into instructions and indexed by id. It knows nothing of the IR.
class module_index {
public:
   /// Checks that the instructions are whole and known, that each id is defined once, and that
   /// functions are made of terminated blocks.
   void read(std::string_view bytes);

   instruction at(uint32_t offset) const;
   /// A dense number for an id, which must be defined.
   uint32_t slot(uint32_t id) const
   {
      if (id >= slots.size() || !facts_by_slot[slots[id]].definition)
         fail("%{} is not defined", id);
      return slots[id];
   }
   size_t slot_count() const { return facts_by_slot.size(); }
   const id_facts &facts(uint32_t id) const { return facts_by_slot[slot(id)]; }
   instruction definition(uint32_t id) const { return at(facts(id).definition); }
   /// Fails unless that opcode defines it.
   instruction definition(uint32_t id, spv::Op expected) const;
   bool is_global(uint32_t id) const { return facts(id).definition < code_start; }

   std::optional<std::string_view> name(uint32_t id) const;
   template <typename Visit>
   void for_each_decoration(uint32_t id, Visit &&visit) const
   {
      follow_links(facts(id).first_decoration, visit);
   }
   template <typename Visit>
   void for_each_member_decoration(uint32_t id, Visit &&visit) const
   {
      follow_links(facts(id).first_member_decoration, visit);
   }
   const decoration *find_decoration(uint32_t id, spv::Decoration kind) const;

   const function_extent &function(uint32_t id) const;
   std::vector<instruction> parameters_of(uint32_t function) const;

   /// How many words each case's literal takes.
   unsigned case_literal_words(const instruction &choice) const;

   /// Says that an opcode, or a value of an enumeration of the grammar, is not supported.
   [[noreturn]] void refuse_opcode(uint32_t opcode) const;
   [[noreturn]] void refuse(std::string_view enumeration, uint32_t value) const;
   /// "word 12 (OpStore)", for `position`.
   std::string describe_position() const;

   /// The offset of what is being read, for messages.
   uint32_t position = 0;
   uint32_t version = 0;
   /// Other capabilities follow from the instructions; this one is for values of ray flags.
   bool culls_ray_primitives = false;
   /// Offsets of instructions.
   uint32_t memory_model = 0;
   std::vector<uint32_t> entry_points;
   std::vector<uint32_t> execution_modes;
   /// Ids. The last is what the WorkgroupSize built-in decorates, or 0.
   std::vector<uint32_t> global_variables;
   std::vector<uint32_t> specialization_constants;
   uint32_t workgroup_size = 0;

   std::vector<function_extent> functions;
   std::vector<block_extent> blocks;

private:
   enum class section : uint8_t { globals, parameters, block, between_blocks, between_functions };

   template <typename Visit>
   void follow_links(uint32_t link, Visit &visit) const
   {
      for (; link; link = decorations[link - 1].next)
         visit(decorations[link - 1]);
   }

   void read_header(std::string_view bytes);
   instruction checked_instruction();
   id_facts &mention(uint32_t id);
   void index_global(const instruction &global);
   void index_code(const instruction &code);
   void index_block_instruction(const instruction &code);
   void decorate(uint32_t target, decoration added);
   void apply_group(uint32_t group, uint32_t target, uint32_t member);
   void note_pointer_type(const instruction &pointer);
   [[noreturn]] void refuse(const spirv_grammar_entry *known, std::string_view what,
                            uint32_t value) const;

   std::vector<uint32_t> words;
   /// Ids may be sparse, and the tables are sized by what is there. Slot 0 is never defined.
   std::vector<uint32_t> slots;
   std::vector<id_facts> facts_by_slot;
   std::vector<decoration> decorations;
   std::vector<uint32_t> parameter_offsets;
   std::vector<std::string_view> extensions;
   uint32_t code_start = UINT32_MAX;
   section current_section = section::globals;
};

} // namespace tepui::spirv_reader
