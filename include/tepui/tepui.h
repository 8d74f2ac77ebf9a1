/* Tepui's C API: GLSL or SPIR-V in; SPIR-V or GPU machine code out.
 *
 *    tepui_input input = {sizeof input, "blur.comp", text, strlen(text)};
 *    tepui_options options = {sizeof options};
 *    options.outputs = TEPUI_OUTPUT_SPIRV;
 *
 *    tepui_result *result = tepui_compile(&options, &input, 1);
 *    size_t size;
 *    const void *spirv = tepui_result_output(result, 0, TEPUI_OUTPUT_SPIRV, &size);
 *    if (!spirv)
 *       fputs(tepui_result_log(result), stderr);
 *    tepui_result_destroy(result);
 *
 * There is nothing to initialise. Any number of threads may compile at once, and may read one
 * result at once. No function prints, ends the process or throws.
 *
 * Zero is the default of every field. A struct that starts with `struct_size` may gain fields at
 * its end: zero it, and set `struct_size` to its `sizeof`. A newer library takes the fields that
 * an older program lacks as zero; an older library refuses a field or a flag that it does not
 * know, unless it is zero. The other structs never change. Enumerations may gain values, and are
 * stored as uint32_t.
 */
#ifndef TEPUI_TEPUI_H
#define TEPUI_TEPUI_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define TEPUI_API __attribute__((visibility("default")))
#else
#define TEPUI_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Inputs ---- */

typedef enum tepui_stage {
   /* For GLSL, the stage of `#pragma shader_stage`, or else of the name's extension. For SPIR-V,
    * the stage of the entry point. */
   TEPUI_STAGE_UNSPECIFIED = 0,
   TEPUI_STAGE_VERTEX = 1,
   TEPUI_STAGE_TESSELLATION_CONTROL = 2,
   TEPUI_STAGE_TESSELLATION_EVALUATION = 3,
   TEPUI_STAGE_GEOMETRY = 4,
   TEPUI_STAGE_TASK = 5,
   TEPUI_STAGE_MESH = 6,
   TEPUI_STAGE_FRAGMENT = 7,
   TEPUI_STAGE_COMPUTE = 8,
   TEPUI_STAGE_RAY_GENERATION = 9,
   TEPUI_STAGE_INTERSECTION = 10,
   TEPUI_STAGE_ANY_HIT = 11,
   TEPUI_STAGE_CLOSEST_HIT = 12,
   TEPUI_STAGE_MISS = 13,
   TEPUI_STAGE_CALLABLE = 14
} tepui_stage;

/* One GLSL file or SPIR-V module; its content tells which. */
typedef struct tepui_input {
   /* The same in every element of an array. */
   size_t struct_size;
   /* For messages, and the path from which `#include "..."` starts. It is never opened. */
   const char *name;
   /* Needs no alignment and no terminator. */
   const void *data;
   size_t size;
   /* Chooses among a SPIR-V module's entry points. GLSL's is always `main`. */
   const char *entry_point;
   uint32_t stage; /* tepui_stage */
   uint32_t reserved;
} tepui_input;

typedef struct tepui_include_request {
   size_t struct_size;
   /* What stands between the quotes or the angle brackets. */
   const char *name;
   /* The name of the input, or of the reply, that holds the directive. */
   const char *includer;
   uint32_t has_angle_brackets;
   uint32_t reserved;
} tepui_include_request;

/* Arrives zeroed but for its size. What it points to must last until the callback is next called
 * for this compile, or tepui_compile returns. */
typedef struct tepui_include_reply {
   size_t struct_size;
   /* Identifies the file in messages, in dependencies and for `#pragma once`. By default, the name
    * in the request. */
   const char *name;
   const void *data;
   size_t size;
} tepui_include_reply;

/* Returns non-zero if it has the file. It runs on the thread that called tepui_compile. */
typedef int (*tepui_include_callback)(void *user_data, const tepui_include_request *request,
                                      tepui_include_reply *reply);

/* ---- Pipeline state: what machine code depends on, besides the shaders ---- */

typedef struct tepui_descriptor_binding {
   uint32_t set;
   uint32_t binding;
   uint32_t type; /* VkDescriptorType */
   uint32_t count;
} tepui_descriptor_binding;

typedef struct tepui_vertex_binding {
   uint32_t binding;
   uint32_t stride;
   uint32_t input_rate; /* VkVertexInputRate */
} tepui_vertex_binding;

typedef struct tepui_vertex_attribute {
   uint32_t location;
   uint32_t binding;
   uint32_t format; /* VkFormat */
   uint32_t offset;
} tepui_vertex_attribute;

typedef enum tepui_value_kind {
   /* `bits` holds the constant's own bytes, zero-extended, as VkSpecializationInfo gives them. */
   TEPUI_VALUE_BITS = 0,
   /* These are converted to the constant's type; a value that does not fit is an error. */
   TEPUI_VALUE_SIGNED = 1,   /* `integer` */
   TEPUI_VALUE_UNSIGNED = 2, /* `bits` */
   TEPUI_VALUE_REAL = 3      /* `real` */
} tepui_value_kind;

typedef struct tepui_specialization {
   uint32_t constant_id;
   uint32_t kind; /* tepui_value_kind */
   union {
      uint64_t bits;
      int64_t integer;
      double real;
   } value;
} tepui_specialization;

typedef enum tepui_pipeline_flags {
   /* Buffer accesses out of bounds are harmless, as under Vulkan's robustBufferAccess. */
   TEPUI_PIPELINE_ROBUST_BUFFER_ACCESS = 1 << 0
} tepui_pipeline_flags;

/* An array that is NULL is derived from the shaders: their own bindings; 32-bit RGBA attributes,
 * 16 bytes a location, in vertex binding 0; 32-bit RGBA colour targets. */
typedef struct tepui_pipeline_state {
   size_t struct_size;
   uint32_t flags; /* tepui_pipeline_flags */
   /* 32 or 64 on AMD, 8 or 16 on tgl; 0 lets the target choose. */
   uint32_t wave_size;
   /* Every binding of every descriptor set layout, in any order. */
   const tepui_descriptor_binding *descriptor_bindings;
   size_t descriptor_binding_count;
   const tepui_vertex_binding *vertex_bindings;
   size_t vertex_binding_count;
   const tepui_vertex_attribute *vertex_attributes;
   size_t vertex_attribute_count;
   /* A VkFormat for each location; VK_FORMAT_UNDEFINED where there is no target. */
   const uint32_t *color_formats;
   size_t color_format_count;
   /* The only part that also applies to the SPIR-V target. */
   const tepui_specialization *specializations;
   size_t specialization_count;
} tepui_pipeline_state;

/* ---- Options ---- */

typedef enum tepui_output {
   /* Text, for each input. Asked for alone, it stops the compile after the preprocessor. */
   TEPUI_OUTPUT_PREPROCESSED = 1 << 0,
   /* Text: the tree IR, as the target receives it. */
   TEPUI_OUTPUT_IR = 1 << 1,
   /* For the SPIR-V target. */
   TEPUI_OUTPUT_SPIRV = 1 << 2,
   /* Text: the assembly language of any target. */
   TEPUI_OUTPUT_ASSEMBLY = 1 << 3,
   /* For a GPU: LLVM IR as text, an ELF object, bare machine code. */
   TEPUI_OUTPUT_LLVM_IR = 1 << 4,
   TEPUI_OUTPUT_ELF = 1 << 5,
   TEPUI_OUTPUT_CODE = 1 << 6,
   /* Text: the declared interface, as JSON. */
   TEPUI_OUTPUT_REFLECTION = 1 << 7,
   /* Read with tepui_result_statistic. */
   TEPUI_OUTPUT_STATISTICS = 1 << 8,
   /* For a GPU. Text: JSON with each instruction's source line and live registers, and what limits
    * occupancy. */
   TEPUI_OUTPUT_ANALYSIS = 1 << 9
} tepui_output;

typedef enum tepui_flags {
   /* The inputs are one whole pipeline: match their interfaces and optimise across stages. More
    * than one input needs it. */
   TEPUI_FLAG_LINK = 1 << 0,
   TEPUI_FLAG_DEBUG_INFO = 1 << 1,
   TEPUI_FLAG_NO_WARNINGS = 1 << 2,
   TEPUI_FLAG_WARNINGS_AS_ERRORS = 1 << 3,
   /* Number the resources, or the inputs and outputs, whose declarations do not. */
   TEPUI_FLAG_AUTO_BINDINGS = 1 << 4,
   TEPUI_FLAG_AUTO_LOCATIONS = 1 << 5,
   /* `#include` may read files: beside the includer, then in `include_directories`. Without this
    * flag, a shader cannot make the library open any. */
   TEPUI_FLAG_INCLUDE_FILES = 1 << 6,
   /* Record what tepui_result_phase reads. */
   TEPUI_FLAG_TIME_PHASES = 1 << 7,
   /* Keep results on disk, and reuse them. Includes are still looked up, to see if they changed. */
   TEPUI_FLAG_CACHE = 1 << 8
} tepui_flags;

typedef enum tepui_environment {
   /* Vulkan 1.0 for the SPIR-V target, and 1.3 for a GPU. */
   TEPUI_ENVIRONMENT_DEFAULT = 0,
   TEPUI_ENVIRONMENT_VULKAN_1_0 = 1,
   TEPUI_ENVIRONMENT_VULKAN_1_1 = 2,
   TEPUI_ENVIRONMENT_VULKAN_1_2 = 3,
   TEPUI_ENVIRONMENT_VULKAN_1_3 = 4,
   /* GLSL as an OpenGL or OpenGL ES driver takes it. It has no SPIR-V form. */
   TEPUI_ENVIRONMENT_OPENGL = 5,
   /* GLSL under the rules of GL_ARB_gl_spirv. */
   TEPUI_ENVIRONMENT_OPENGL_SPIRV = 6
} tepui_environment;

typedef enum tepui_optimization {
   TEPUI_OPTIMIZE_NONE = 0,
   TEPUI_OPTIMIZE_SPEED = 1,
   /* Gives the same code as TEPUI_OPTIMIZE_SPEED in this version. */
   TEPUI_OPTIMIZE_SIZE = 2
} tepui_optimization;

typedef enum tepui_profile {
   TEPUI_PROFILE_UNSPECIFIED = 0,
   TEPUI_PROFILE_CORE = 1,
   TEPUI_PROFILE_COMPATIBILITY = 2,
   TEPUI_PROFILE_ES = 3
} tepui_profile;

typedef enum tepui_resource {
   TEPUI_RESOURCE_UNIFORM_BUFFER = 0,
   TEPUI_RESOURCE_STORAGE_BUFFER = 1,
   /* With or without a sampler. */
   TEPUI_RESOURCE_TEXTURE = 2,
   TEPUI_RESOURCE_SAMPLER = 3,
   TEPUI_RESOURCE_IMAGE = 4
} tepui_resource;

/* The lowest binding for one kind of resource. Of two that apply, the later counts. */
typedef struct tepui_binding_base {
   uint32_t resource; /* tepui_resource */
   uint32_t stage;    /* tepui_stage; unspecified means every stage */
   uint32_t base;
} tepui_binding_base;

typedef struct tepui_macro {
   const char *name;
   /* NULL defines the macro as empty. */
   const char *value;
} tepui_macro;

typedef struct tepui_options {
   size_t struct_size;
   /* "spirv", which is the default, or a processor such as "gfx1030". */
   const char *target;
   /* A sum of tepui_output. With none, the inputs are only checked. */
   uint32_t outputs;
   uint32_t flags;        /* tepui_flags */
   uint32_t optimization; /* tepui_optimization */
   uint32_t environment;  /* tepui_environment */
   /* As in a module's header: 0x00010300 is 1.3. By default the newest that the environment must
    * take, or that of a SPIR-V input if it is newer and no environment is given. */
   uint32_t spirv_version;
   /* Such as 450. With the profile, it overrides `#version`. */
   uint32_t glsl_version;
   uint32_t glsl_profile; /* tepui_profile */
   uint32_t reserved;
   const tepui_macro *macros;
   size_t macro_count;
   /* Asked first, with or without TEPUI_FLAG_INCLUDE_FILES. */
   tepui_include_callback include_callback;
   void *include_user_data;
   const char *const *include_directories;
   size_t include_directory_count;
   const tepui_binding_base *binding_bases;
   size_t binding_base_count;
   const tepui_pipeline_state *pipeline_state;
   /* For TEPUI_FLAG_CACHE. NULL is the user's folder, which the drivers use too. */
   const char *cache_directory;
} tepui_options;

/* ---- Compiling ---- */

typedef struct tepui_result tepui_result;

/* Keeps no pointer to its arguments. `options` may be NULL. Returns NULL only when memory runs
 * out; the functions below take NULL as a result with that status. */
TEPUI_API tepui_result *tepui_compile(const tepui_options *options, const tepui_input *inputs,
                                      size_t input_count);

/* Frees the result, and everything that the functions below returned for it. */
TEPUI_API void tepui_result_destroy(tepui_result *result);

typedef enum tepui_status {
   TEPUI_SUCCESS = 0,
   /* A shader has errors, is past a limit, or needs something that the target lacks. */
   TEPUI_ERROR_INPUT = 1,
   /* The call is wrong: an unknown target, or options that contradict each other. */
   TEPUI_ERROR_USAGE = 2,
   TEPUI_ERROR_OUT_OF_MEMORY = 3,
   /* The code-generation module cannot be loaded. */
   TEPUI_ERROR_SYSTEM = 4,
   /* A fault in Tepui. */
   TEPUI_ERROR_INTERNAL = 5
} tepui_status;

TEPUI_API tepui_status tepui_result_status(const tepui_result *result);

/* Every diagnostic as `file:line:column: error: ...`, with its source line. Never NULL. */
TEPUI_API const char *tepui_result_log(const tepui_result *result);

/* The functions that take an index return NULL past the last item. */

typedef enum tepui_severity {
   /* Adds to the diagnostic before it. */
   TEPUI_SEVERITY_NOTE = 0,
   TEPUI_SEVERITY_WARNING = 1,
   TEPUI_SEVERITY_ERROR = 2
} tepui_severity;

typedef struct tepui_diagnostic {
   size_t struct_size;
   const char *message;
   /* Empty if the message is about no file. */
   const char *file;
   /* Both count from 1, and columns count bytes. 0 means unknown. */
   uint32_t line;
   uint32_t column;
   uint32_t severity; /* tepui_severity */
   uint32_t reserved;
} tepui_diagnostic;

TEPUI_API const tepui_diagnostic *tepui_result_diagnostic(const tepui_result *result, size_t index);

/* One for each stage, in the order of the inputs; when only preprocessing, one for each input. A
 * compile that fails has none. */
typedef struct tepui_shader {
   size_t struct_size;
   /* The index of the first input that went into it. */
   size_t input;
   const char *entry_point;
   uint32_t stage; /* tepui_stage */
   uint32_t reserved;
} tepui_shader;

TEPUI_API const tepui_shader *tepui_result_shader(const tepui_result *result, size_t index);

/* NULL unless the options asked for that output. It is aligned for 32-bit words, and followed by a
 * null character that `*size` does not count. `size` may be NULL. */
TEPUI_API const void *tepui_result_output(const tepui_result *result, size_t shader,
                                          tepui_output output, size_t *size);

/* Every target gives "instructions" and "code_bytes"; the rest are its own. */
typedef struct tepui_statistic {
   const char *name;
   uint64_t value;
} tepui_statistic;

TEPUI_API const tepui_statistic *tepui_result_statistic(const tepui_result *result, size_t shader,
                                                        size_t index);

/* Each included file once, in the order in which they were first read, even if the compile failed.
 */
TEPUI_API const char *tepui_result_dependency(const tepui_result *result, size_t index);

typedef struct tepui_phase {
   /* For people: phases differ between releases. */
   const char *name;
   uint64_t nanoseconds;
} tepui_phase;

TEPUI_API const tepui_phase *tepui_result_phase(const tepui_result *result, size_t index);

/* ---- Names ---- */

/* Such as "0.1.0". */
TEPUI_API const char *tepui_version(void);

/* "vertex", "tessellation_control", ...; and "vert", "tesc", .... NULL for no stage. */
TEPUI_API const char *tepui_stage_name(uint32_t stage);
TEPUI_API const char *tepui_stage_extension(uint32_t stage);

/* The stage that a name such as "a.frag" or "a.frag.glsl" implies, if any. */
TEPUI_API tepui_stage tepui_stage_of_file(const char *name);

#ifdef __cplusplus
}
#endif

#endif
