#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

class diagnostics;

/// The text form of docs/ir.md. It does not depend on ids, and leaves out locals that nothing
/// mentions, so two shaders that mean the same by the same statements print the same.
std::string print_ir(const ir_shader &shader);

/// One statement without those within it, for messages.
std::string print_ir(const ir_shader &shader, const ir_statement &statement);

/// Reads what print_ir writes. A syntax error is fatal; the result is not validated.
ir_shader parse_ir(std::string_view file_name, std::string text, diagnostics &log);

} // namespace tepui
