#pragma once

#include <cstdint>

/// Every bound on input, far above what real shaders need. docs/limits.md lists them for users.
/// Those on depth are what keep recursion inside a 1 MB thread stack.
namespace tepui::limits {

constexpr uint32_t errors = 200;
constexpr uint32_t warnings = 1000;

/// A GLSL file with all that it includes, or a SPIR-V module.
constexpr uint32_t source_bytes = 32 << 20;

/// The IR that a SPIR-V module may become, with its constants spelled out and its functions copied
/// for their pointer arguments.
constexpr uint32_t spirv_ir_bytes = 512 << 20;
/// The words of its functions, with each copy counted.
constexpr uint32_t spirv_code_words = source_bytes / 4;

/// `@FILE` arguments in one command of tepuic, counting those within such files.
constexpr uint32_t response_files = 1000;

/// Files within files, `#include` lines run, and bytes that they read (`#pragma once` or not).
constexpr uint32_t include_depth = 200;
constexpr uint32_t includes = 50000;
constexpr uint32_t include_bytes = 512 << 20;

constexpr uint32_t token_bytes = 65535;
constexpr uint32_t macro_parameters = 256;

/// Tokens that all the macro expansions of a compile may produce, intermediate ones included.
constexpr uint32_t macro_tokens = 1 << 23;

/// Statements within statements, brackets within brackets, and types within types, in source.
constexpr uint32_t nesting = 256;

/// Functions of one name in a GLSL file. Each call looks at them all.
constexpr uint32_t overloads = 1024;

/// The depths that the validator holds every producer of IR to. A deeper expression is cut by a
/// temporary.
constexpr uint32_t ir_statement_depth = 512;
constexpr uint32_t ir_expression_depth = 512;

/// The IR of one GLSL file, before any pass.
constexpr uint32_t parsed_bytes = 384 << 20;

/// Scalars in one value: a constant, or a variable outside a buffer.
constexpr uint32_t value_components = 1 << 20;

/// Locations of one stage's inputs, or of its outputs.
constexpr uint32_t interface_locations = 1 << 16;

/// Variables and arguments that one stage gets from splitting structures that hold samplers.
constexpr uint32_t structure_pieces = 1 << 16;

/// Statements and expression nodes that inlining may add to a shader. Past it, -O keeps calls in
/// SPIR-V, and a target that needs them inlined reports an error.
constexpr uint32_t inlined_nodes = 1 << 21;
/// The same for unrolling, which then leaves loops as they are.
constexpr uint32_t unrolled_nodes = 1 << 18;

/// The IR that taking aggregates apart may add to a shader.
constexpr uint32_t aggregate_bytes = 64 << 20;

/// What one shader may hand to LLVM, whose time grows with the square of the blocks.
constexpr uint32_t generated_instructions = 500000;
constexpr uint32_t generated_blocks = 8000;

} // namespace tepui::limits
