#include "compiler/glsl/preprocessor/macros.h"

#include "util/diagnostics.h"
#include "util/limits.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

/// glslang defines these, and shaders that hold several stages in one file test them.
constexpr std::string_view stage_macros[] = {
   "GL_VERTEX_SHADER",
   "GL_TESSELLATION_CONTROL_SHADER",
   "GL_TESSELLATION_EVALUATION_SHADER",
   "GL_GEOMETRY_SHADER",
   "GL_TASK_SHADER_NV",
   "GL_MESH_SHADER_NV",
   "GL_FRAGMENT_SHADER",
   "GL_COMPUTE_SHADER",
   "GL_RAY_GENERATION_SHADER_EXT",
   "GL_INTERSECTION_SHADER_EXT",
   "GL_ANY_HIT_SHADER_EXT",
   "GL_CLOSEST_HIT_SHADER_EXT",
   "GL_MISS_SHADER_EXT",
   "GL_CALLABLE_SHADER_EXT",
};
static_assert(std::size(stage_macros) == std::size(stage_table));

/// 0 if the name is not predefined in this dialect.
uint32_t predefined_value(std::string_view name, const language &dialect)
{
   constexpr uint32_t spirv_extension_version = 100;
   if (name == "__VERSION__")
      return dialect.version;
   if (name == "VULKAN")
      return dialect.is_vulkan() ? spirv_extension_version : 0;
   if (name == "GL_SPIRV")
      return dialect.target == target_environment::opengl_spirv ? spirv_extension_version : 0;
   if (name == "GL_ES")
      return dialect.es;
   if (name == "GL_es_profile")
      return dialect.at_least(never, 300);
   if (name == "GL_core_profile")
      return dialect.at_least(150, never);
   if (name == "GL_compatibility_profile")
      return dialect.at_least(150, never) && dialect.compatibility;
   if (name == "GL_FRAGMENT_PRECISION_HIGH")
      return dialect.at_least(130, 100);
   if (name == stage_macros[unsigned(dialect.stage)])
      return dialect.targets_spirv() && !dialect.es;
   return dialect.offers(find_extension(name));
}

bool same_token(const token &a, const token &b)
{
   return a.kind == b.kind && a.follows_space == b.follows_space && a.length == b.length &&
          a.spelling() == b.spelling();
}

bool same_definition(const macro &a, const macro &b)
{
   return a.kind == b.kind && std::ranges::equal(a.parameters, b.parameters) &&
          std::ranges::equal(a.body, b.body, same_token);
}

} // namespace

std::string describe(const token &found)
{
   if (found.is(token_kind::end_of_line) || found.is(token_kind::end_of_file))
      return std::string(found.spelling());
   if (found.is(token_kind::string_literal))
      return fmt::format("\"{}\"", found.spelling());
   const auto first = uint8_t(found.spelling()[0]);
   if (first >= 0x80)
      return "non-ASCII text";
   if (first < ' ' || first == 0x7f)
      return fmt::format("byte 0x{:02x}", first);
   return fmt::format("'{}'", found.spelling());
}

void expect_end(directive_line rest, std::string_view directive, diagnostics &log)
{
   if (!rest[0].is(token_kind::end_of_line))
      log.error(rest[0].location, "unexpected {} at the end of #{}", describe(rest[0]), directive);
}

token macro_table::make_integer(uint32_t value, source_location at)
{
   const std::string digits = std::to_string(value);
   token result{.kind = token_kind::integer_literal, .location = at};
   result.length = uint16_t(digits.size());
   result.characters = memory.copy_string(digits);
   return result;
}

void macro_table::predefine(identifier &name)
{
   name.may_be_predefined = false;
   macro result;
   if (name.text == "__LINE__") {
      result.kind = macro_kind::current_line;
   } else if (name.text == "__FILE__") {
      result.kind = macro_kind::current_file;
   } else if (const uint32_t value = predefined_value(name.text, dialect)) {
      result.body = {memory.create<token>(make_integer(value, {})), 1};
   } else {
      return;
   }
   name.definition = memory.create<macro>(result);
}

/// GLSL 4.60 and GLSL ES 3.20, "Preprocessor": the reserved names.
bool macro_table::may_change(const token &name, std::string_view directive)
{
   diagnostics &log = *dialect.log;
   if (!name.is(token_kind::identifier)) {
      log.error(name.location, "expected a macro name after #{}, found {}", directive,
                describe(name));
      return false;
   }
   const std::string_view text = name.name->text;
   const macro *const existing = find(*name.name);
   const bool has_underscores = text.find("__") != text.npos;
   const bool is_predefined = has_underscores && existing && !existing->location.is_known();
   if (text == "defined") {
      log.error(name.location, "'defined' cannot be the name of a macro");
   } else if (text.starts_with("GL_")) {
      log.error(name.location, "cannot #{} '{}': names that start with GL_ are reserved", directive,
                text);
   } else if (is_predefined && (dialect.es || directive == "define")) {
      log.error(name.location, "cannot #{} the predefined macro '{}'", directive, text);
   } else {
      if (has_underscores)
         log.warning(name.location, "macro names that contain '__' are reserved");
      return true;
   }
   return false;
}

/// Moves `line` from the opening parenthesis to past the closing one.
bool macro_table::read_parameters(directive_line &line, macro &result)
{
   diagnostics &log = *dialect.log;
   std::vector<identifier *> names;
   size_t at = 1;
   while (!line[at].is(token_kind::right_paren)) {
      if (!names.empty() && !line[at++].is(token_kind::comma)) {
         log.error(line[at - 1].location, "expected ',' or ')' after a macro parameter, found {}",
                   describe(line[at - 1]));
         return false;
      }
      const token &name = line[at++];
      if (!name.is(token_kind::identifier)) {
         if (name.is(token_kind::dot))
            log.error(name.location, "GLSL has no variadic macros");
         else
            log.error(name.location, "expected a macro parameter, found {}", describe(name));
         return false;
      }
      if (std::ranges::find(names, name.name) != names.end()) {
         log.error(name.location, "duplicate macro parameter '{}'", name.name->text);
         return false;
      }
      if (names.size() == limits::macro_parameters)
         log.fatal(name.location, "a macro has more than the limit of {} parameters",
                   limits::macro_parameters);
      names.push_back(name.name);
   }
   result.kind = macro_kind::function;
   result.parameters = memory.copy_array(names);
   line = line.subspan(at + 1);
   return true;
}

bool macro_table::read_body(directive_line line, macro &result)
{
   diagnostics &log = *dialect.log;
   // Drivers refuse these operators on sight. glslang waits for a use, and headers rely on that.
   const bool is_strict = !dialect.targets_spirv();
   result.body = memory.copy_array(line.first(line.size() - 1));
   for (token &part : result.body) {
      if (part.is(token_kind::identifier)) {
         const auto found = std::ranges::find(result.parameters, part.name);
         if (found != result.parameters.end()) {
            part.kind = token_kind::parameter;
            part.length = uint16_t(found - result.parameters.begin());
         }
      } else if (part.is(token_kind::hash) && is_strict) {
         log.error(part.location, "GLSL has no '#' operator");
         return false;
      } else if (part.is(token_kind::hash_hash)) {
         if (dialect.es && is_strict) {
            log.error(part.location, "GLSL ES has no '##' operator");
            return false;
         }
         if (&part == &result.body.front() || &part == &result.body.back() ||
             (&part)[1].is(token_kind::hash_hash)) {
            log.error(part.location, "'##' needs a token on each side");
            return false;
         }
         result.has_paste = true;
      }
   }
   if (!result.body.empty())
      result.body[0].follows_space = false;
   return true;
}

void macro_table::define(directive_line line)
{
   const token &name = line[0];
   if (!may_change(name, "define"))
      return;
   macro result{.location = name.location};
   line = line.subspan(1);
   const bool has_parameters = line[0].is(token_kind::left_paren) && !line[0].follows_space;
   if ((has_parameters && !read_parameters(line, result)) || !read_body(line, result))
      return;

   const macro *const previous = name.name->definition;
   if (previous && !same_definition(*previous, result)) {
      dialect.log->error(name.location, "macro '{}' is redefined differently", name.name->text);
      if (previous->location.is_known())
         dialect.log->note(previous->location, "it was defined here");
   }
   name.name->definition = memory.create<macro>(result);
}

void macro_table::undefine(directive_line line)
{
   if (!may_change(line[0], "undef"))
      return;
   line[0].name->definition = nullptr;
   expect_end(line.subspan(1), "undef", *dialect.log);
}

} // namespace tepui::glsl
