// The built-in functions on textures and images. texture_functions.cpp defines the words.
//
// The parameters follow from the name (Proj, Lod, Grad, Offset, Clamp, sparse) and the sampler.

// clang-format off

sample("texture",               (mipmapped & ~cube_array) | rectangles | external | shadows | shadow_2d_array | shadow_cube, modern),
sample("texture",               cube_array | shadow_cube_array, cube_arrays),
sample("textureProj",           projectable | rectangles | external, modern),
sample("textureOffset",         offsettable | rectangles, modern),
sample("textureOffset",         shadow_2d_array, from(130, never, EXT_texture_shadow_lod)),
sample("textureProjOffset",     projectable | rectangles, modern),
sample("textureLod",            (mipmapped & ~cube_array) | shadows, modern),
sample("textureLod",            cube_array, cube_arrays),
sample("textureLod",            shadow_2d_array | shadow_cube | shadow_cube_array, shadow_lod),
sample("textureLodOffset",      offsettable, modern),
sample("textureLodOffset",      shadow_2d_array, shadow_lod),
sample("textureProjLod",        projectable, modern),
sample("textureProjLodOffset",  projectable, modern),
sample("textureGrad",           mipmapped | rectangles | shadows | shadow_2d_array | shadow_cube, modern),
sample("textureGradOffset",     offsettable | rectangles | shadow_2d_array, modern),
sample("textureProjGrad",       projectable | rectangles, modern),
sample("textureProjGradOffset", projectable | rectangles, modern),

define("texelFetch",            op::fetch, fetchable | buffer | multisampled | external, modern),
define("texelFetchOffset",      op::fetch, fetchable, modern),
define("textureSize",           op::texture_size, with_levels | rectangles | buffer | multisampled | external, modern),
define("textureQueryLod",       op::query_lod, with_levels, from(400, never, ARB_texture_query_lod).in(stages::fragment)),
define("textureQueryLOD",       op::query_lod, with_levels, by(ARB_texture_query_lod).in(stages::fragment)),
define("textureQueryLevels",    op::texture_levels, with_levels, from(430, never, ARB_texture_query_levels)),
define("textureSamples",        op::texture_samples, multisampled, sample_counts),
define("textureGather",         op::gather, d2 | d2_array | cube | cube_array, gather),
define("textureGather",         op::gather, rectangles | shadow_2d | shadow_2d_array | shadow_cube | shadow_cube_array, full_gather),
define("textureGatherOffset",   op::gather, d2 | d2_array, gather),
define("textureGatherOffset",   op::gather, rectangles | shadow_2d | shadow_2d_array, full_gather),
define("textureGatherOffsets",  op::gather, planar, from(400, 320, ARB_gpu_shader5, OES_gpu_shader5)),
define("texture4",              op::gather, d2, by(AMD_texture_texture4), trait_legacy),

// Sparse textures, which are never one-dimensional, and clamped levels
sample("sparseTextureARB",                 (with_levels | rectangles) & ~linear, sparse),
sample("sparseTextureLodARB",              (mipmapped | shadows) & ~linear, sparse),
sample("sparseTextureOffsetARB",           planar | d3, sparse),
sample("sparseTextureLodOffsetARB",        offsettable & ~linear, sparse),
sample("sparseTextureGradARB",             (with_levels | rectangles) & ~(linear | shadow_cube_array), sparse),
sample("sparseTextureGradOffsetARB",       planar | d3, sparse),
define("sparseTexelFetchARB",              op::fetch, (fetchable | multisampled) & ~linear, sparse),
define("sparseTexelFetchOffsetARB",        op::fetch, fetchable & ~linear, sparse),
define("sparseTextureGatherARB",           op::gather, planar | cubes, sparse),
define("sparseTextureGatherOffsetARB",     op::gather, planar, sparse),
define("sparseTextureGatherOffsetsARB",    op::gather, planar, sparse),
define("sparseImageLoadARB",               op::image_load, all_images & ~(linear | buffer), sparse),
sample("textureClampARB",                  with_levels, clamp),
sample("textureOffsetClampARB",            with_levels & ~cubes, clamp),
sample("textureGradClampARB",              with_levels & ~shadow_cube_array, clamp),
sample("textureGradOffsetClampARB",        with_levels & ~cubes, clamp),
sample("sparseTextureClampARB",            with_levels & ~linear, clamp),
sample("sparseTextureOffsetClampARB",      with_levels & ~(linear | cubes), clamp),
sample("sparseTextureGradClampARB",        with_levels & ~(linear | shadow_cube_array), clamp),
sample("sparseTextureGradOffsetClampARB",  with_levels & ~(linear | cubes), clamp),

// Images
define("imageLoad",    op::image_load, all_images, images),
define("imageStore",   op::image_store, all_images, images),
define("imageSize",    op::texture_size, all_images, from(430, 310, ARB_shader_image_size)),
define("imageSamples", op::texture_samples, multisampled, sample_counts),
define("subpassLoad",  op::image_load, subpass | subpass_multisampled, vulkan.in(stages::fragment), trait_image),
#define ATOMIC(name, which, when, traits) \
define(name, op::which, all_images, when, traits), \
define(name, op::which, all_images, when.with(memory_scopes), traits | trait_scoped),
ATOMIC("imageAtomicAdd",      atomic_add, image_atomics, 0)
ATOMIC("imageAtomicAdd",      atomic_add, by(EXT_shader_atomic_float, NV_shader_atomic_float), trait_float_atomic)
ATOMIC("imageAtomicMin",      atomic_min, image_atomics, 0)
ATOMIC("imageAtomicMax",      atomic_max, image_atomics, 0)
ATOMIC("imageAtomicAnd",      atomic_and, image_atomics, 0)
ATOMIC("imageAtomicOr",       atomic_or, image_atomics, 0)
ATOMIC("imageAtomicXor",      atomic_xor, image_atomics, 0)
ATOMIC("imageAtomicExchange", atomic_exchange, image_atomics, 0)
ATOMIC("imageAtomicExchange", atomic_exchange, float_exchange, trait_float_atomic)
ATOMIC("imageAtomicCompSwap", atomic_compare_exchange, image_atomics, 0)
#undef ATOMIC
define("imageAtomicLoad",  op::atomic_load, all_images, memory_scopes, trait_scoped),
define("imageAtomicLoad",  op::atomic_load, all_images, memory_scopes.with(by(EXT_shader_atomic_float)), trait_scoped | trait_float_atomic),
define("imageAtomicStore", op::atomic_store, all_images, memory_scopes, trait_scoped),
define("imageAtomicStore", op::atomic_store, all_images, memory_scopes.with(by(EXT_shader_atomic_float)), trait_scoped | trait_float_atomic),

// Before GLSL 1.30 each shape had names of its own, and EXT_gpu_shader4 added to them.
#define LOOKUPS(name, shape, when) \
legacy(name,           shape, when), \
legacy(name "Grad",    shape, gpu_shader4),
#define LEVELS(name, shape, when) \
LOOKUPS(name, shape, when) \
legacy(name "Lod",     shape, when.with(explicit_lod, stages::vertex)),
#define OFFSETS(name, shape) \
legacy(name "Offset",     shape, gpu_shader4), \
legacy(name "GradOffset", shape, gpu_shader4),
#define PLAIN(name, shape, more) \
LEVELS(name, shape | more, deprecated) \
OFFSETS(name, shape) \
legacy(name "LodOffset", shape, gpu_shader4), \
legacy(name "GradARB",   shape, by(ARB_shader_texture_lod)),
#define RECTANGLE(name, shape) \
LOOKUPS(name, shape, desktop.only(lifetime::not_in_vulkan)) \
OFFSETS(name, shape) \
legacy(name "GradARB", shape, by(ARB_shader_texture_lod)),
#define ARRAY(name, shape) \
LEVELS(name, shape, texture_array) \
OFFSETS(name, shape) \
legacy(name "LodOffset", shape, gpu_shader4),
PLAIN("texture1D", d1, 0)
PLAIN("texture1DProj", d1, 0)
PLAIN("texture2D", d2, external)
PLAIN("texture2DProj", d2, external)
PLAIN("texture3D", d3, 0)
PLAIN("texture3DProj", d3, 0)
PLAIN("shadow1D", shadow_1d, 0)
PLAIN("shadow1DProj", shadow_1d, 0)
PLAIN("shadow2D", shadow_2d, 0)
PLAIN("shadow2DProj", shadow_2d, 0)
RECTANGLE("texture2DRect", rectangle)
RECTANGLE("texture2DRectProj", rectangle)
RECTANGLE("shadow2DRect", shadow_rectangle)
RECTANGLE("shadow2DRectProj", shadow_rectangle)
ARRAY("texture1DArray", d1_array)
ARRAY("texture2DArray", d2_array)
ARRAY("shadow1DArray", shadow_1d_array)
LOOKUPS("shadow2DArray", shadow_2d_array, texture_array)
OFFSETS("shadow2DArray", shadow_2d_array)
LEVELS("textureCube", cube, deprecated)
LOOKUPS("shadowCube", shadow_cube, gpu_shader4)
#undef ARRAY
#undef RECTANGLE
#undef PLAIN
#undef OFFSETS
#undef LEVELS
#undef LOOKUPS
legacy("textureCubeGradARB",   cube, by(ARB_shader_texture_lod)),
legacy("texture2DLodEXT",      d2, es_lod),
legacy("texture2DProjLodEXT",  d2, es_lod),
legacy("textureCubeLodEXT",    cube, es_lod),
legacy("texture2DGradEXT",     d2, es_lod),
legacy("texture2DProjGradEXT", d2, es_lod),
legacy("textureCubeGradEXT",   cube, es_lod),

#define SIZE(name, shape) define("textureSize" name, op::texture_size, shape, gpu_shader4, trait_legacy),
#define FETCH(name, shape) define("texelFetch" name, op::fetch, shape, gpu_shader4, trait_legacy),
#define TEXELS(name, shape) SIZE(name, shape) FETCH(name, shape) FETCH(name "Offset", shape)
TEXELS("1D", d1)
TEXELS("2D", d2)
TEXELS("3D", d3)
TEXELS("2DRect", rectangle)
TEXELS("1DArray", d1_array)
TEXELS("2DArray", d2_array)
SIZE("Cube", cube)
SIZE("Buffer", buffer)
FETCH("Buffer", buffer)
#undef TEXELS
#undef FETCH
#undef SIZE

// clang-format on
