#pragma once

#include "compiler/ir/interpreter.h"

namespace tepui::test {

// Every random shader has the same interface and the same inputs, so that a file alone is a test.

struct fixed_declaration {
   const char *name;
   const char *text;
};

/// Each may mention only those after it, and so is placed above those before it.
std::span<const fixed_declaration> fixed_declarations();

constexpr uint32_t invocation_count = 4;
/// The specialization constant for the size of a workgroup, which holds them all by default.
constexpr uint32_t workgroup_size_id = 2;

/// The buffer that has no descriptor. The push constants are its address.
constexpr size_t far_buffer = 4;

/// No float in a buffer or an assignable variable is larger.
constexpr uint32_t stored_float_bound = 32;

class shader_buffers {
public:
   /// With the inputs filled in.
   shader_buffers();

   /// Points into this object.
   interpreter_resources resources();

   /// Names the first word that differs; empty if none does. The sign of a float's zero is free.
   std::string difference_from(const shader_buffers &expected) const;

private:
   std::vector<std::vector<uint32_t>> words;
   /// Its words lie on both sides of a multiple of 2^32.
   uint64_t far_address = 0x1'ffff'ff80;
};

} // namespace tepui::test
