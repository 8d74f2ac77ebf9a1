#pragma once

#include "compiler/targets/amd/metadata.h"

#include <string_view>

namespace tepui::amd {

struct shader_object {
   /// Part of the object's bytes.
   std::string_view code;
   shader_metadata metadata;
};

/// Takes what this build's write_object() gave, and trusts it.
shader_object read_object(std::string_view object);

} // namespace tepui::amd
