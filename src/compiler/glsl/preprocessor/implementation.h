#pragma once

#include "compiler/glsl/preprocessor.h"
#include "compiler/glsl/preprocessor/expander.h"
#include "compiler/glsl/preprocessor/lexer.h"

#include <set>

namespace tepui::glsl {

/// preprocessor.cpp keeps the stack of files and hands out tokens; directives.cpp runs the lines
/// that start with `#`.
class preprocessor::implementation final : token_source {
public:
   implementation(std::string_view file_name, std::string text, const preprocessor_options &options,
                  diagnostics &log);

   token next();
   std::string print();

   language dialect;
   identifier_table names;
   pragma_state pragmas;
   bool has_stage;
   source_location start;
   std::vector<std::string> included_files;

private:
   struct open_file {
      lexer reader;
      std::string name;
      std::string identity;
      /// How many conditionals were open when it was entered.
      size_t outer_conditionals;
      uint32_t source_string_number;
   };

   struct conditional {
      source_location location;
      bool was_taken;
      bool has_else = false;
   };

   /// A directive that the output of `-E` must repeat.
   struct kept_directive {
      source_location location;
      std::string text;
   };

   token read() override;
   uint32_t source_string_number() const override { return files.back().source_string_number; }
   token finish_read(token candidate);
   token next_expanded();
   void report_stray(const token &stray);

   void enter_file(std::string_view name, std::string identity, std::string text,
                   source_location from);
   bool leave_file();
   void settle_version(const token *directive);
   void apply_macro_option(const macro_option &option);

   lexer &reader() { return files.back().reader; }
   directive_line read_line(lexer &from);
   void keep(const token &directive, directive_line rest);
   void run_directive(const token &directive);
   bool test_condition(const token &directive, directive_line rest);
   void run_if(const token &directive, directive_line rest);
   bool enter_next_group(const token &directive, directive_line rest);
   void skip_groups();
   void run_line(directive_line rest);
   std::optional<std::string> read_header_name();
   void run_include(const token &directive);
   void run_extension(const token &directive, directive_line rest);
   void run_pragma(const token &directive, directive_line rest);
   void run_stage_pragma(const token &name);

   const preprocessor_options &options;
   diagnostics &log;
   arena memory;
   macro_table macros;
   macro_expander expander;

   std::vector<open_file> files;
   std::vector<conditional> conditionals;
   std::vector<token> line;
   std::vector<kept_directive> kept;
   std::set<std::string> included_names;
   std::set<std::string> once_only;

   language_version version;
   /// That of `#version`, if there is one.
   source_location version_location;
   size_t source_bytes = 0;
   size_t include_bytes = 0;
   uint32_t include_count = 0;
   int32_t brace_depth = 0;
   bool has_seen_code = false;
   bool has_stage_pragma = false;
   bool stage_is_settled = false;
};

} // namespace tepui::glsl
