#pragma once

#include "compiler/spirv/writer/module.h"

namespace tepui::spirv_output {

/// The OpString of a file's name. On first meeting a GLSL file, this adds its text as an OpSource.
spirv_id declare_source(module_builder &module, source_location location, std::string_view name);

/// The language and its version and, under -g, the text of the main file.
void declare_language(module_builder &module, source_location main_file);

} // namespace tepui::spirv_output
