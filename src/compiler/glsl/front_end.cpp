#include "compiler/glsl/front_end.h"

#include "compiler/glsl/parser/statement_parser.h"

namespace tepui::glsl {

unit parse(preprocessor &tokens, const parser_options &options, diagnostics &log)
{
   unit result{ir_shader(tokens.dialect().stage), tokens.dialect()};
   result.shader.keeps_names = options.keeps_names;
   result.shader.location = tokens.start();

   checker checks(result, tokens, options, log);
   token_stream stream(tokens, log);
   statement_parser(stream, checks).parse_file();
   checks.finish(tokens.pragmas());
   result.dialect = tokens.dialect();
   return result;
}

} // namespace tepui::glsl
