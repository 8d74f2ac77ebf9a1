#pragma once

#include "compiler/spirv/writer/types.h"

namespace tepui::spirv_output {

/// The decorations of a result.
enum result_flags : uint8_t {
   result_precise = 1 << 0,
   result_relaxed = 1 << 1,
   result_nonuniform = 1 << 2,
};

/// One component of a scalar or vector that has `width` of them. With id 0 it is undefined.
struct component {
   spirv_id id = 0;
   uint8_t index = 0;
   uint8_t width = 1;
};

/// Writes the blocks and instructions of functions.
///
/// When optimising, it computes nothing again that dominating code has computed, and sees through
/// the composites that it built. What that leaves unused goes in remove_unused.
class code_builder {
public:
   code_builder(module_builder &module, type_table &types) : module(module), types(types) {}

   // Instructions

   /// One whose result depends on its operands alone.
   spirv_id compute(spv::Op op, spirv_id type, words operands, uint8_t flags = 0);
   spirv_id compute(spv::Op op, const ir_type *type, words operands, uint8_t flags = 0)
   {
      return compute(op, types.of(type), operands, flags);
   }
   spirv_id extended(uint32_t instruction, spirv_id type, words operands, uint8_t flags = 0);
   /// One that is written every time.
   spirv_id perform(spv::Op op, spirv_id type, words operands, uint8_t flags = 0);
   /// One that has no result.
   void add(spv::Op op, words operands = {}) { module.add(section::body, op, operands); }
   void mark_nonuniform(spirv_id value);
   /// An OpVariable of the current function.
   spirv_id add_local(spirv_id type);
   /// Under -g, what follows comes from there.
   void set_location(source_location location);

   // Composites. An undefined one may be given as 0.

   /// The values must outlive the writer.
   spirv_id constant(const ir_type *type, const ir_scalar *values);
   spirv_id or_undefined(spirv_id value, const ir_type *type)
   {
      return value ? value : types.undefined(type);
   }
   /// A scalar or vector from its components.
   spirv_id assemble(const ir_type *type, const component *parts);
   spirv_id splat(spirv_id scalar, const ir_type *type);
   /// A matrix, array or structure from its parts.
   spirv_id construct(const ir_type *type, words parts);
   spirv_id extract(spirv_id whole, const ir_type *type, words indices);
   spirv_id insert(spirv_id whole, const ir_type *type, uint32_t index, spirv_id part);

   // Blocks

   void start_function();
   void start_block(spirv_id label);
   /// 0 after a terminator.
   spirv_id block() const { return current_block; }
   /// The current block is a loop's header. It takes the first instructions of the body too, and
   /// the branch that ends them if that needs no merge instruction of its own.
   void start_loop(spirv_id merge, spirv_id continue_target, control_hint hint);
   /// To be followed at once by branch_if or an OpSwitch. It may start another block.
   void start_selection(spirv_id merge, control_hint hint);
   void branch(spirv_id target);
   void branch_if(spirv_id condition, spirv_id if_true, spirv_id if_false);
   /// Any other terminator.
   void end_block(spv::Op op, words operands = {});

   /// Brackets code that does not dominate what follows it.
   uint32_t open_scope();
   void close_scope(uint32_t outer);

   /// While set, results are specialization constants, written among the declarations.
   bool is_specializing = false;

private:
   struct value_facts {
      uint32_t scope = 0;
      bool is_nonuniform = false;
      const ir_scalar *values = nullptr;
      /// Where the parts come from; with `base`, only the one at `inserted_at`.
      const component *parts = nullptr;
      spirv_id base = 0;
      uint32_t inserted_at = 0;
   };

   struct loop_merge {
      spirv_id merge = 0;
      spirv_id continue_target = 0;
      uint32_t control = 0;
   };

   bool simplifies() const { return module.options.optimizes && !is_specializing; }
   value_facts &facts_of(spirv_id id);
   void decorate(spirv_id id, uint8_t flags);
   spirv_id specialize(spv::Op op, spirv_id type, words operands);
   void write_loop_merge();
   void leave_loop_header();

   component origin(component part);
   spirv_id scalar_of(component part, base_type base);
   spirv_id fold_vector(const ir_type *type, std::span<const component> parts);
   unsigned vector_cost(std::span<const component> parts);
   spirv_id build_vector(const ir_type *type, std::span<const component> parts);
   std::optional<spirv_id> known_part(spirv_id whole, const ir_type *type, uint32_t index);

   module_builder &module;
   type_table &types;
   std::vector<value_facts> facts;
   /// Whether each scope is open. Scope 0, of all that is never shared, is not.
   std::vector<bool> open_scopes{false};
   uint32_t current_scope = 0;
   spirv_id current_block = 0;
   loop_merge pending_loop;
   size_t local_count = 0;
   /// The last OpLine of this block.
   spirv_id line_file = 0;
   uint32_t line = 0;
};

} // namespace tepui::spirv_output
