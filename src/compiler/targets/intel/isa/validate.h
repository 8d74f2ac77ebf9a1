#pragma once

#include "compiler/targets/intel/isa/instruction.h"

namespace tepui::intel {

struct register_span {
   unsigned first = 0;
   unsigned count = 0;

   bool overlaps(register_span other) const
   {
      return count && other.count && first < other.first + other.count &&
             other.first < first + count;
   }
};

/// General registers only. The descriptors must be filled in even if they are indirect, and an
/// indirect source is taken to stay within two registers from its `number`.
register_span registers_read(const instruction &in, unsigned source);
register_span registers_written(const instruction &in);

/// The first restriction of Xe-LP that the instruction breaks, or nothing.
std::string_view broken_restriction(const instruction &in);

} // namespace tepui::intel
