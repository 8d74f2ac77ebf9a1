#pragma once

#include "compiler/glsl/language.h"
#include "compiler/glsl/token.h"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tepui::glsl {

enum class include_kind : uint8_t { quoted, angled };

struct include_result {
   bool found = false;
   /// For messages and depfiles, and the `requester` of the file's own includes.
   std::string name;
   /// What `#pragma once` knows the file by, such as its canonical path. If empty, the name.
   std::string identity;
   /// The contents; if the file was not found, why, or nothing.
   std::string text;
};

class include_resolver {
public:
   virtual ~include_resolver() = default;

   /// `depth` is 1 for an `#include` in the main file.
   virtual include_result resolve(std::string_view requested, include_kind kind,
                                  std::string_view requester, uint32_t depth) = 0;
};

enum class profile : uint8_t { unspecified, core, compatibility, es };

struct language_version {
   /// 0 for none.
   uint16_t number = 0;
   glsl::profile profile = profile::unspecified;
};

/// Reads what `-std=` takes: "450", "450core", "310es". Nothing if there is no such version.
std::optional<language_version> parse_language_version(std::string_view text);

/// `-Dname=value`, where the name may have a parameter list; with no value, `-Uname`.
struct macro_option {
   std::string name;
   std::optional<std::string> value;
};

struct preprocessor_options {
   target_environment target = target_environment::vulkan;
   /// `#pragma shader_stage` overrides this, unless it is forced.
   std::optional<shader_stage> stage;
   bool stage_is_forced = false;
   /// For a shader with no `#version`; if forced, for any shader.
   language_version version;
   bool version_is_forced = false;
   /// Applied in order.
   std::vector<macro_option> macros;
   /// With none, `#include` is an error.
   include_resolver *includes = nullptr;
   std::optional<driver_profile> driver;
};

/// What `#pragma` lines have asked for so far. They hold for the whole shader, so read them last.
struct pragma_state {
   bool invariant_all = false;
   bool optimize = true;
   bool debug = false;
};

/// Turns a file into the tokens that the parser reads. Errors go to the diagnostics, and it carries
/// on after them; past a limit, any function here throws compile_abandoned.
class preprocessor {
public:
   /// Adds the text to the log's source_map, and runs the directives before the first token: on
   /// return the version and the stage are settled. The options must outlive the preprocessor.
   preprocessor(std::string_view file_name, std::string text, const preprocessor_options &options,
                diagnostics &log);
   ~preprocessor();

   /// After the last token, end_of_file for ever. An `#extension` line changes dialect() during
   /// the call that returns the token after it.
   token next();

   /// Instead of next(): all the tokens as text that compiles to the same shader, for `-E`.
   std::string print();

   language &dialect();
   identifier_table &identifiers();
   const pragma_state &pragmas() const;

   /// False if neither the options nor a pragma gave dialect().stage.
   bool has_stage() const;

   /// The start of the main file, for messages about the shader as a whole.
   source_location start() const;

   /// The names of the files included so far, each once, in order.
   const std::vector<std::string> &included_files() const;

private:
   class implementation;
   std::unique_ptr<implementation> self;
};

} // namespace tepui::glsl
