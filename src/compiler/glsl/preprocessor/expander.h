#pragma once

#include "compiler/glsl/preprocessor/macros.h"

#include <vector>

namespace tepui::glsl {

/// The text outside directives, before expansion.
class token_source {
public:
   virtual token read() = 0;
   /// The value of `__FILE__`.
   virtual uint32_t source_string_number() const = 0;

protected:
   ~token_source() = default;
};

/// Expands macros as C++ does.
///
/// An expansion is pushed, last token first, on a stack that is read before the source, so a chain
/// of macros of any length needs no recursion. Under each expansion lies an end_of_macro token;
/// until that is popped the macro's name stands for itself. An end_of_line token is a wall that no
/// macro call reads past: it ends an argument or a directive that is expanded on its own.
class macro_expander {
public:
   macro_expander(token_source &source, macro_table &macros, identifier_table &names,
                  const language &dialect, arena &memory)
      : source(source), macros(macros), names(names), dialect(dialect), memory(memory)
   {
   }

   token next();
   token next_unexpanded();

   /// Whether next() would read from the source.
   bool is_idle() const { return pending.empty(); }

   /// The token will be read next.
   void push_back(const token &unread) { pending.push_back(unread); }

   /// The line will be read next. The caller must read all of it, with its end_of_line.
   void push_line(directive_line line);

private:
   struct token_range {
      uint32_t begin = 0;
      uint32_t end = 0;
   };

   /// In `scratch`.
   struct argument {
      token_range written;
      token_range expanded;
      bool is_expanded = false;
   };

   bool expand(const token &name, const macro &definition);
   bool read_arguments(const token &name, const macro &definition);
   void expand_argument(size_t index, source_location at);
   void substitute(const token &name, const macro &definition, size_t first_argument);
   void paste(size_t right, source_location at);
   void append(token_range range, source_location at);
   void push_reversed(std::span<const token> tokens);
   void charge(size_t tokens, source_location at);

   token_source &source;
   macro_table &macros;
   identifier_table &names;
   const language &dialect;
   arena &memory;

   std::vector<token> pending;
   /// Stacks, since expanding an argument may call another macro.
   std::vector<token> scratch;
   std::vector<argument> arguments;
   uint32_t argument_depth = 0;
   size_t produced = 0;
};

} // namespace tepui::glsl
