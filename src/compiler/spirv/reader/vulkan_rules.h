#pragma once

#include "compiler/ir/stage_masks.h"
#include "compiler/spirv/reader.h"
#include "compiler/spirv/reader/translator.h"

/// What Vulkan asks of a module beyond SPIR-V's own rules (Vulkan 1.3, "Standalone SPIR-V
/// Validation" and "Shader Interfaces"), and where OpenGL differs (GL_ARB_gl_spirv). Later passes
/// and the writer take all of it for granted.
namespace tepui::spirv_reader {

/// Fails unless the stage is among them. `what` is the subject of the message.
void require_stage(shader_stage stage, stage_mask allowed, std::string_view what);

void check_operation(const ir_shader &shader, const ir_expression &operation);
void check_execution_mode(shader_stage stage, uint32_t mode);
void check_modes(const ir_shader &shader, bool is_for_opengl);
void check_interface(module_index &module, const ir_shader &shader,
                     std::span<const declared_variable> variables,
                     const spirv_reader_options &options);

} // namespace tepui::spirv_reader
