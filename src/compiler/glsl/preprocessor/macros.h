#pragma once

#include "compiler/glsl/language.h"
#include "compiler/glsl/token.h"

#include <string>

namespace tepui::glsl {

/// The tokens of a directive after its name. The last is end_of_line.
using directive_line = std::span<const token>;

/// A token as messages name it: in quotes, or such as "end of line".
std::string describe(const token &found);

/// Reports an error unless `rest` is only the end of the line.
void expect_end(directive_line rest, std::string_view directive, diagnostics &log);

enum class macro_kind : uint8_t { object, function, current_line, current_file };

struct macro {
   macro_kind kind = macro_kind::object;
   bool has_paste = false;
   /// Unknown for a predefined macro.
   source_location location;
   std::span<identifier *> parameters;
   std::span<token> body;
};

/// `#define`, `#undef` and the predefined macros. Definitions hang from their identifiers.
class macro_table {
public:
   macro_table(const language &dialect, arena &memory) : dialect(dialect), memory(memory) {}

   /// The predefined macros, one for every extension among them, come into being when named.
   const macro *find(identifier &name)
   {
      if (name.may_be_predefined) [[unlikely]]
         predefine(name);
      return name.definition;
   }

   void define(directive_line line);
   void undefine(directive_line line);

   token make_integer(uint32_t value, source_location at);

private:
   void predefine(identifier &name);
   bool may_change(const token &name, std::string_view directive);
   bool read_parameters(directive_line &line, macro &result);
   bool read_body(directive_line line, macro &result);

   const language &dialect;
   arena &memory;
};

} // namespace tepui::glsl
