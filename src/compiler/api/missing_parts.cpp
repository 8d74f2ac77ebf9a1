// Weak stand-ins for the parts of the compiler that are not written yet. A real definition anywhere
// in the core replaces its stand-in with no further change; its line here can then be deleted.
#include "compiler/api/options.h"

#define MISSING_PART(name, symbol)                                                                 \
   __attribute__((weak)) void name() __asm__(symbol);                                              \
   void name()                                                                                     \
   {                                                                                               \
      throw tepui::compile_failure(TEPUI_ERROR_INTERNAL, #name " is not supported yet");           \
   }

// clang-format off
MISSING_PART(read_spirv, "_ZN5tepui10read_spirvESt17basic_string_viewIcSt11char_traitsIcEES3_RKNS_20spirv_reader_optionsERNS_11diagnosticsE")
MISSING_PART(specialize, "_ZN5tepui10specializeERNS_9ir_shaderESt4spanIKNS_20specialization_valueELm18446744073709551615EERNS_11diagnosticsE")
MISSING_PART(from_double, "_ZN5tepui11from_doubleEdNS_9base_typeE")
MISSING_PART(assert_valid, "_ZN5tepui12assert_validERKNS_9ir_shaderESt17basic_string_viewIcSt11char_traitsIcEE")
MISSING_PART(prepare_for_spirv, "_ZN5tepui17prepare_for_spirvERNS_9ir_shaderE")
MISSING_PART(optimize_for_spirv, "_ZN5tepui18optimize_for_spirvERNS_9ir_shaderERNS_11diagnosticsE")
MISSING_PART(prepare_for_target, "_ZN5tepui18prepare_for_targetESt4spanIKPNS_9ir_shaderELm18446744073709551615EERKNS_16lowering_optionsEbRNS_11diagnosticsE")
MISSING_PART(complete_pipeline_state, "_ZN5tepui23complete_pipeline_stateERNS_14pipeline_stateESt4spanIKPKNS_9ir_shaderELm18446744073709551615EE")
MISSING_PART(glsl_link_stage, "_ZN5tepui4glsl10link_stageESt6vectorINS0_4unitESaIS2_EERNS_11diagnosticsE")
MISSING_PART(glsl_link_program, "_ZN5tepui4glsl12link_programESt4spanINS0_12linked_stageELm18446744073709551615EERKNS0_12link_optionsERNS_11diagnosticsE")
MISSING_PART(glsl_preprocessor_print, "_ZN5tepui4glsl12preprocessor5printB5cxx11Ev")
MISSING_PART(glsl_preprocessor_dialect, "_ZN5tepui4glsl12preprocessor7dialectEv")
MISSING_PART(glsl_preprocessor_preprocessor, "_ZN5tepui4glsl12preprocessorC1ESt17basic_string_viewIcSt11char_traitsIcEENSt7__cxx1112basic_stringIcS4_SaIcEEERKNS0_20preprocessor_optionsERNS_11diagnosticsE")
MISSING_PART(glsl_preprocessor_destroy_preprocessor, "_ZN5tepui4glsl12preprocessorD1Ev")
MISSING_PART(glsl_parse, "_ZN5tepui4glsl5parseERNS0_12preprocessorERKNS0_14parser_optionsERNS_11diagnosticsE")
MISSING_PART(reflect, "_ZN5tepui7reflectB5cxx11ERKNS_9ir_shaderESt17basic_string_viewIcSt11char_traitsIcEE")
MISSING_PART(ir_types_ir_types, "_ZN5tepui8ir_typesC1EOS0_")
MISSING_PART(ir_types_destroy_ir_types, "_ZN5tepui8ir_typesD1Ev")
MISSING_PART(print_ir, "_ZN5tepui8print_irB5cxx11ERKNS_9ir_shaderE")
MISSING_PART(type_name, "_ZN5tepui9type_nameB5cxx11EPKNS_7ir_typeE")
MISSING_PART(glsl_preprocessor_has_stage, "_ZNK5tepui4glsl12preprocessor9has_stageEv")
MISSING_PART(glsl_parse_language_version, "_ZN5tepui4glsl22parse_language_versionESt17basic_string_viewIcSt11char_traitsIcEE")
// clang-format on

namespace tepui {

__attribute__((weak)) bool is_spirv(std::string_view bytes)
{
   return bytes.starts_with("\x03\x02\x23\x07");
}

} // namespace tepui
