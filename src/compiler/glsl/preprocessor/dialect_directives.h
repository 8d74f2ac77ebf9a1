#pragma once

#include "compiler/glsl/preprocessor.h"
#include "compiler/glsl/preprocessor/macros.h"

/// `#version` and `#extension`: the directives that choose the language.
namespace tepui::glsl {

/// What follows `#version`. If it is wrong, the nearest version that exists, to carry on with.
language_version read_version(directive_line line, diagnostics &log);

/// Such as "310 es".
std::string spell_version(language_version version);

/// Also turns on the extensions that need no `#extension`. The target must be set already.
void set_version(language &dialect, language_version version);

/// Abandons the compile if the target cannot be reached from this version.
void check_version_for_target(const language &dialect, language_version version,
                              source_location at);

void run_extension_directive(directive_line line, language &dialect);

} // namespace tepui::glsl
