#pragma once

#include "compiler/ir/builder.h"
#include "compiler/spirv/reader/flow_graph.h"

#include <memory>

namespace tepui {
class source_map;
}

namespace tepui::spirv_reader {

enum class entity_kind : uint8_t {
   unread,
   /// A type with an IR type. That includes pointers to physical storage buffers.
   type,
   /// Any other pointer type; `type` is what it points to.
   pointer_type,
   value,
   /// A logical pointer, or an opaque value: the expression is a path.
   place,
   /// A physical pointer that is held as the path that it points to.
   address,
};

/// What an id has become.
struct entity {
   entity_kind kind = entity_kind::unread;
   /// The expression waits for its one use. Any other is a model that each use clones.
   bool is_pending : 1 = false;
   /// The expression reads a variable that a statement may write.
   bool reads_mutable : 1 = false;
   bool is_nonuniform : 1 = false;
   /// The expression is a local that holds nothing but this value.
   bool owns_local : 1 = false;
   /// From the survey, of a variable or parameter: it is used for more than loading.
   bool is_written : 1 = false;
   /// A bound on the expression's depth.
   uint16_t depth = 0;
   /// From the survey: how often it is used, the label's offset at the last use, and the slot of
   /// the variable or parameter that a pointer starts from.
   uint32_t uses = 0;
   uint32_t last_use = 0;
   uint32_t root = 0;
   /// Where it is defined: 0 for the module, or which reading of a function, and its block.
   uint32_t instance = 0;
   uint32_t block = no_block;
   const ir_type *type = nullptr;
   ir_expression *expression = nullptr;
};

/// A function with a place for each of its pointer and opaque parameters; see calls.cpp.
struct function_instance {
   uint32_t id;
   ir_function *function;
   /// What each OpFunctionParameter stands for.
   std::vector<ir_expression *> parameters;
};

/// A variable of the module, with the offset of its OpVariable.
struct declared_variable {
   ir_variable *variable;
   uint32_t offset;
};

/// Turns ids into IR. Each group of functions is defined in the file named above it.
class translator {
public:
   translator(module_index &module, ir_shader &shader, source_map &sources);
   ~translator();

   // values.cpp

   /// Each of these is one use of an operand: call it once.
   ir_expression *value(uint32_t id);
   ir_expression *opaque_value(uint32_t id);
   /// The path that a logical or physical pointer points to.
   ir_expression *pointer(uint32_t id);
   /// A logical pointer or an opaque value.
   ir_expression *place(uint32_t id);
   /// For an operand that must be an integer constant, not a specialized one.
   uint32_t constant_number(uint32_t id);
   /// The entity of an operand, without using it.
   entity &lookup(uint32_t id);

   /// Makes an expression the instruction's result.
   void define_value(const instruction &definition, ir_expression *result);
   void define_place(const instruction &definition, ir_expression *path,
                     entity_kind kind = entity_kind::place);
   /// An assignment, after all that waits and may read its target.
   void write(ir_expression *target, ir_expression *written);
   void evaluate_pending();
   void start_instruction(const instruction &code);
   /// Fails once the IR has outgrown its limit.
   void check_growth() const;

   /// As ir_builder::operation, but what is ill-typed is an error. A null type is inferred.
   ir_expression *operation(opcode op, const ir_type *type, operand_list operands,
                            ir_payload payload = {});
   /// The same bits with or without a sign. What is not an integer is left as it is.
   ir_expression *with_sign(ir_expression *number, bool has_sign);
   /// Changes nothing but the sign, and fails if that is not enough.
   ir_expression *as_type(ir_expression *number, const ir_type *type);

   // declarations.cpp

   /// Reads a type, constant or global variable, and all that it needs.
   void declare(uint32_t id);
   /// The value of a constant with every specialization constant at its default.
   const ir_expression *default_value(const ir_expression *constant) const;

   // types.cpp

   /// The type of something that can be copied.
   const ir_type *value_type(uint32_t id);
   /// Any type but a logical pointer, and void only if `allows_void`.
   const ir_type *type_of(uint32_t id, bool allows_void = false);
   void declare_type(const instruction &declaration);

   // layouts.cpp

   const ir_layout *layout_of(uint32_t type);
   const ir_layout *structure_layout(uint32_t id, std::span<const ir_member> members);

   // functions.cpp

   /// Reads a function and all that it calls.
   ir_function *read_entry_function(uint32_t id, std::string_view name);

   /// What the operands that the current instruction has used so far have in common.
   struct operand_summary {
      uint16_t depth = 0;
      bool reads_mutable = false;
      bool is_nonuniform = false;
      /// Set by the instruction, of its result.
      bool owns_local = false;
      /// The lowest id that a variable made for the instruction can have.
      uint32_t first_variable = 0;
   };

   /// What only some files need the definition of.
   struct tables;

   module_index &module;
   ir_shader &shader;
   source_map &sources;
   /// Its cursor has no list while a specialization constant is read.
   ir_builder builder;
   flow_graph graph;
   std::vector<entity> entities;
   operand_summary operands_used;
   std::vector<declared_variable> variables;
   std::unique_ptr<tables> known;

   /// Counts from 1 as functions are read.
   uint32_t instance = 0;
   uint32_t block = no_block;
   /// Whether the current function uses a value outside the block that defines it.
   bool has_distant_use = false;
   /// The SignedZeroInfNanPreserve execution mode.
   bool is_all_precise = false;
   bool is_for_opengl = false;

private:
   ir_expression *take(entity &used);
   void define(const instruction &definition, entity_kind kind, const ir_type *type,
               ir_expression *result);
   void make_stable(entity &defined);

   std::vector<entity *> pending_reads;
};

uint16_t depth_of(const ir_expression &node);

// Instructions by family. One that gives an expression leaves it to the caller to define.

/// instructions.cpp: any instruction of a block but a phi, merge, branch or return.
void read_instruction(translator &reader, const instruction &code);

/// arithmetic.cpp: all that OpSpecConstantOp allows is among these. Null for any other opcode.
ir_expression *read_arithmetic(translator &reader, const instruction &code);
ir_expression *read_glsl_instruction(translator &reader, const instruction &code);
/// An instruction that is one row of operations.inc, with its operands from `first`.
ir_expression *read_tabled(translator &reader, const spirv_operation &row, const instruction &code,
                           size_t first);
/// An operand as the row sees it. It has the sign of `like` where the row takes either.
ir_expression *as_row_operand(translator &reader, const spirv_operation &row,
                              ir_expression *operand, const ir_type *like);

/// composites.cpp: null for any other opcode.
ir_expression *read_composite(translator &reader, const instruction &code);

/// memory.cpp
void read_access_chain(translator &reader, const instruction &code);
void read_load(translator &reader, const instruction &code);
void read_store(translator &reader, const instruction &code);
void read_copy_memory(translator &reader, const instruction &code);
void read_copy_object(translator &reader, const instruction &code);
/// OpCompositeExtract from an array or structure that holds images or samplers.
void read_opaque_part(translator &reader, const instruction &code);
ir_expression *read_array_length(translator &reader, const instruction &code);
void store(translator &reader, ir_expression *target, ir_expression *value);
/// A path behind a reference, as a reference of the given type.
ir_expression *address_of(translator &reader, ir_expression *path, const ir_type *type);
/// Marks the descriptor indices of a path or opaque value.
void mark_nonuniform(ir_expression &place);

/// synchronization.cpp
ir_expression *read_atomic(translator &reader, const instruction &code);
void read_barrier(translator &reader, const instruction &code);
ir_expression *read_subgroup_operation(translator &reader, const instruction &code);
memory_scope read_scope(translator &reader, uint32_t id);

/// images.cpp: false for any other opcode.
bool read_image_instruction(translator &reader, const instruction &code);

/// calls.cpp
void read_call(translator &reader, const instruction &code);

/// variables.cpp
void declare_variable(translator &reader, const instruction &declaration);
void read_local_variable(translator &reader, const instruction &declaration);
/// False if the decoration is none that variables and members share.
bool apply_qualifier(translator &reader, const decoration &applied, ir_qualifiers &qualifiers);
/// Fails unless the decoration changes nothing that Tepui does.
void ignore_decoration(translator &reader, const decoration &applied);
/// Of the image type within any arrays and sampled images.
image_format format_of(const module_index &module, uint32_t type);

} // namespace tepui::spirv_reader
