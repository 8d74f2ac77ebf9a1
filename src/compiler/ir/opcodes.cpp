#include "compiler/ir/opcodes.h"

namespace tepui {

using enum type_rule;
using namespace domain;
using namespace property;

#define UNPACK(...) {__VA_ARGS__}

constinit const opcode_info opcode_table[opcode_count] = {
#define OP(name, types, domain, properties, payload, evaluation)                                   \
   {#name, UNPACK types, domain, properties, payload_kind::payload},
#include "compiler/ir/opcodes.inc"
};

std::optional<opcode> find_opcode(std::string_view name)
{
   for (unsigned i = 0; i < opcode_count; i++) {
      if (opcode_table[i].name == name)
         return opcode(i);
   }
   return std::nullopt;
}

} // namespace tepui
