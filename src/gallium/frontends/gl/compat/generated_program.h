#pragma once

#include "gallium/frontends/gl/compat/compatibility.h"
#include "gallium/frontends/gl/programs/program_objects.h"

namespace tepui::gl {

/// A fixed-function stage is written as GLSL, whose built-in uniforms are the state that it needs.
/// The key is all that the text depends on.
template <typename Key>
const std::shared_ptr<linked_program> &generated_program(context &gl, shader_stage stage,
                                                         const Key &key,
                                                         std::string (*write)(const Key &))
{
   auto &generated = gl.compatibility->generated;
   if (const auto found = generated.find(bytes_of(key)); found != generated.end())
      return found->second;

   const auto made = std::make_shared<linked_program>();
   made->request = {.shaders = {std::make_shared<shader_source>(
                       shader_source{stage, "#version 420 compatibility\n" + write(key)})},
                    .is_separable = true};
   std::string log;
   if (!link_executable(*made, {.is_compatibility = true}, log))
      fail(GL_INVALID_OPERATION, "a fixed-function stage does not link: {}", log);
   return generated[std::string(bytes_of(key))] = made;
}

/// Whether the fragment stage adds the secondary colour.
inline bool sums_colors(const compatibility_state &fixed)
{
   return fixed.sums_colors ||
          (fixed.lighting.is_on && fixed.lighting.color_control == GL_SEPARATE_SPECULAR_COLOR);
}

} // namespace tepui::gl
