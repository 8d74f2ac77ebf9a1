#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// The reference interpreter runs both levels of the IR. It is slow, plain and strict.

struct interpreter_buffer {
   uint32_t set = 0;
   uint32_t binding = 0;
   std::span<std::byte> bytes;
   uint32_t array_element = 0;
   /// Where references find it; 0 if they cannot.
   uint64_t address = 0;
};

/// One level of four 32-bit components a texel. Sampling takes the nearest, clamped to the edge,
/// and compares by less-or-equal. Layers and cube faces lie along the axis after the last one used.
struct interpreter_image {
   uint32_t set = 0;
   uint32_t binding = 0;
   std::array<uint32_t, 3> size = {1, 1, 1};
   std::span<std::array<uint32_t, 4>> texels;
   uint32_t array_element = 0;
};

struct interpreter_resources {
   std::vector<interpreter_buffer> buffers;
   std::vector<interpreter_image> images;
   std::span<std::byte> push_constants;
   uint32_t subgroup_size = 8;
   /// Statements, over the invocations that run together, before the shader counts as endless.
   uint64_t step_limit = 100'000'000;
};

/// The inputs or outputs of one invocation, as 32-bit words: two for a 64-bit component, else one.
/// Outputs end with the last one written, have 0 in the gaps, and are empty after a discard.
struct interpreter_interface {
   struct builtin_value {
      builtin_variable builtin;
      std::vector<uint32_t> words;
      bool operator==(const builtin_value &) const = default;
   };

   /// Four words for each location.
   std::vector<uint32_t> words;
   /// Outputs come in the order of the enumeration.
   std::vector<builtin_value> builtins;
   bool is_discarded = false;
};

/// Thrown for an access out of bounds, a missing resource, an endless loop, or an operation that
/// the interpreter does not model.
struct interpreter_error {
   std::string message;
};

/// Specialization constants have their default values.
void interpret_compute(const ir_shader &shader, const interpreter_resources &resources,
                       std::array<uint32_t, 3> workgroup_count = {1, 1, 1});

/// Runs vertices or fragments together; each four fragments are a quad, in reading order.
std::vector<interpreter_interface>
interpret_invocations(const ir_shader &shader, const interpreter_resources &resources,
                      std::span<const interpreter_interface> inputs);

} // namespace tepui
