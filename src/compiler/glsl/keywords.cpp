#include "compiler/glsl/keywords.h"

#include "compiler/glsl/features.h"

namespace tepui::glsl {
namespace {

using namespace features;
using enum base_type;
using enum image_dimension;

constexpr gate gpu_shader4{never, never, {EXT_gpu_shader4}};
constexpr gate desktop_integers{130, never, {EXT_gpu_shader4}};
constexpr gate centroids{120, 300, {EXT_gpu_shader4}};
constexpr gate invariance{120, 100};
constexpr gate per_sample{400, 320, {ARB_gpu_shader5, OES_shader_multisample_interpolation}};
constexpr gate precise_results{
   400, 320, {ARB_gpu_shader5, OES_gpu_shader5, OES_tessellation_shader}};
constexpr gate memory_qualifiers{
   420, 310, {ARB_shader_image_load_store, ARB_shader_storage_buffer_object}};
constexpr gate subroutines{400, never, {ARB_shader_subroutine}};
constexpr gate barycentrics{never, never, {EXT_fragment_shader_barycentric}};
constexpr gate nonuniformity{never, never, {EXT_nonuniform_qualifier}};
constexpr gate demotion{never, never, {EXT_demote_to_helper_invocation}};
constexpr gate termination{never, never, {EXT_terminate_invocation}};

constexpr gate any_of(extension first, extension second = extension::none)
{
   return {never, never, {first, second}};
}

/// The words for one base type: the scalar, and the prefix of its vectors and matrices.
struct number_family {
   std::string_view scalar;
   std::string_view prefix;
   base_type base;
   gate available;
};

// clang-format off
constexpr number_family number_families[] = {
   {"bool",      "b",   boolean,            always},
   {"int",       "i",   int32,              always},
   {"uint",      "u",   uint32,             integers},
   {"float",     "",    float32,            always},
   {"double",    "d",   float64,            {400, never, {ARB_gpu_shader_fp64, ARB_vertex_attrib_64bit}}},
   {"int8_t",    "i8",  base_type::int8,    any_of(EXT_shader_explicit_arithmetic_types_int8, EXT_shader_8bit_storage)},
   {"uint8_t",   "u8",  uint8,              any_of(EXT_shader_explicit_arithmetic_types_int8, EXT_shader_8bit_storage)},
   {"int16_t",   "i16", base_type::int16,   any_of(EXT_shader_explicit_arithmetic_types_int16, EXT_shader_16bit_storage)},
   {"uint16_t",  "u16", uint16,             any_of(EXT_shader_explicit_arithmetic_types_int16, EXT_shader_16bit_storage)},
   {"int32_t",   "i32", int32,              any_of(EXT_shader_explicit_arithmetic_types_int32)},
   {"uint32_t",  "u32", uint32,             any_of(EXT_shader_explicit_arithmetic_types_int32)},
   {"int64_t",   "i64", base_type::int64,   features::int64},
   {"uint64_t",  "u64", uint64,             features::int64},
   {"float16_t", "f16", base_type::float16, any_of(EXT_shader_explicit_arithmetic_types_float16, EXT_shader_16bit_storage)},
   {"float32_t", "f32", float32,            any_of(EXT_shader_explicit_arithmetic_types_float32)},
   {"float64_t", "f64", float64,            any_of(EXT_shader_explicit_arithmetic_types_float64)},
};

/// The words for one shape of texture, and what opens each kind of them.
struct texture_family {
   std::string_view suffix;
   image_shape shape;
   gate float_sampler;
   gate integer_sampler;
   gate shadow_sampler;
   gate image;
   /// The first ES version that reserves the sampler of floats.
   uint16_t reserved_es;
};

constexpr gate desktop_images{420, never, {ARB_shader_image_load_store}};
constexpr gate rectangles{140, never, {ARB_texture_rectangle}};
constexpr gate layers_1d{130, never, {EXT_texture_array, EXT_gpu_shader4}};
constexpr gate layers_2d{130, 300, {EXT_texture_array, EXT_gpu_shader4}};
constexpr gate cube_arrays{400, 320, {ARB_texture_cube_map_array, OES_texture_cube_map_array}};
constexpr gate texel_buffers{140, 320, {EXT_gpu_shader4, OES_texture_buffer}};
constexpr gate multisample{150, 310, {ARB_texture_multisample}};
constexpr gate multisample_arrays{150, 320, {ARB_texture_multisample, OES_texture_storage_multisample_2d_array}};

constexpr texture_family texture_families[] = {
   {"1D",        {d1},                      desktop, desktop_integers, desktop, desktop_images, 100},
   {"2D",        {d2},                      always, integers, {110, 300}, images, 100},
   {"3D",        {d3},                      {110, 300, {OES_texture_3D}}, integers, nowhere, images, 100},
   {"Cube",      {cube},                    always, integers, integers, images, 300},
   {"2DRect",    {rectangle},               rectangles, {140, never, {EXT_gpu_shader4}}, rectangles, desktop_images, 100},
   {"1DArray",   {d1, float32, true},       layers_1d, desktop_integers, layers_1d, desktop_images, 300},
   {"2DArray",   {d2, float32, true},       layers_2d, integers, layers_2d, images, 300},
   {"CubeArray", {cube, float32, true},     cube_arrays, cube_arrays, cube_arrays, {420, 320, {ARB_shader_image_load_store, OES_texture_cube_map_array}}, 310},
   {"Buffer",    {buffer},                  texel_buffers, texel_buffers, nowhere, {420, 320, {ARB_shader_image_load_store, OES_texture_buffer}}, 300},
   {"2DMS",      {d2, float32, false, true}, multisample, multisample, nowhere, desktop_images, 300},
   {"2DMSArray", {d2, float32, true, true}, multisample_arrays, multisample_arrays, nowhere, desktop_images, 300},
};

struct reservation {
   std::string_view text;
   uint16_t desktop = 110;
   uint16_t es = 100;
};

constexpr reservation reservations[] = {
   {"asm"}, {"class"}, {"union"}, {"enum"}, {"typedef"}, {"template"}, {"this"}, {"goto"},
   {"inline"}, {"noinline"}, {"public"}, {"static"}, {"extern"}, {"external"}, {"interface"},
   {"long"}, {"short"}, {"half"}, {"fixed"}, {"input"}, {"output"}, {"hvec2"}, {"hvec3"},
   {"hvec4"}, {"fvec2"}, {"fvec3"}, {"fvec4"}, {"sampler3DRect"}, {"sizeof"}, {"cast"},
   {"namespace"}, {"using"}, {"packed"}, {"superp", 130, 100}, {"common", 130, 300},
   {"partition", 130, 300}, {"active", 130, 300}, {"filter", 130, 300}, {"resource", 420, 300},
   {"row_major", 130, never}, {"image1DShadow", 130, never}, {"image2DShadow", 130, never},
   {"image1DArrayShadow", 130, never}, {"image2DArrayShadow", 130, never},
};
// clang-format on

constexpr uint32_t slot_count = 1024;

constexpr uint32_t first_slot(std::string_view text)
{
   uint32_t hash = 0;
   for (const char next : text)
      hash = identifier_table::hash_step(hash, next);
   return hash * 0x9e3779b1U >> 22;
}

/// Every word, in a hash table that the C++ compiler fills.
struct word_table {
   word words[400];
   uint16_t slots[slot_count] = {};
   uint16_t count = 0;

   constexpr word &add(std::initializer_list<std::string_view> parts, keyword kind,
                       const gate &available, uint16_t reserved_desktop, uint16_t reserved_es)
   {
      word &added = words[count++];
      for (const std::string_view part : parts) {
         for (const char next : part)
            added.text[added.length++] = next;
      }
      added.kind = kind;
      added.available = available;
      added.reserved_desktop = reserved_desktop;
      added.reserved_es = reserved_es;
      uint32_t slot = first_slot(added.spelling());
      while (slots[slot] != 0)
         slot = (slot + 1) % slot_count;
      slots[slot] = count;
      return added;
   }

   constexpr word &add_type(std::initializer_list<std::string_view> parts, base_type base,
                            const gate &available, image_shape shape = {},
                            uint16_t reserved_desktop = never, uint16_t reserved_es = never)
   {
      word &added = add(parts, keyword::type, available, reserved_desktop, reserved_es);
      added.base = base;
      added.shape = shape;
      return added;
   }

   constexpr void add_numbers(const number_family &family)
   {
      constexpr std::string_view digits[] = {"0", "1", "2", "3", "4"};
      const auto &[scalar, prefix, base, available] = family;
      const uint16_t desktop_since = prefix == "d" ? 110 : never;
      const uint16_t es_since = prefix == "d" ? 100 : never;
      add_type({scalar}, base, available, {}, desktop_since, es_since);
      const gate &matrices = base == base_type::float16 ? features::float16 : available;
      for (uint8_t rows = 2; rows <= 4; rows++) {
         add_type({prefix, "vec", digits[rows]}, base, available, {}, desktop_since, es_since)
            .rows = rows;
         if (!is_float(base))
            continue;
         const uint16_t matrices_since = prefix == "d" ? 310 : never;
         word &square =
            add_type({prefix, "mat", digits[rows]}, base, matrices, {}, never, matrices_since);
         square.rows = square.columns = rows;
         for (uint8_t columns = 2; columns <= 4; columns++) {
            word &matrix =
               add_type({prefix, "mat", digits[columns], "x", digits[rows]}, base,
                        prefix.empty() ? glsl_120 : matrices, {}, never, matrices_since);
            matrix.rows = rows;
            matrix.columns = columns;
         }
      }
   }

   constexpr void add_textures(std::string_view prefix, base_type texel)
   {
      for (const texture_family &family : texture_families) {
         image_shape shape = family.shape;
         shape.texel = texel;
         const bool is_real = texel == float32;
         const uint16_t es_since = is_real || family.reserved_es > 300 ? family.reserved_es : 300;
         const uint16_t desktop_since = !is_real                       ? never
                                        : shape.dimension == buffer    ? 130
                                        : shape.dimension == rectangle ? 110
                                                                       : never;
         add_type({prefix, "sampler", family.suffix}, sampled_texture,
                  is_real ? family.float_sampler : family.integer_sampler, shape, desktop_since,
                  es_since);
         add_type({prefix, "texture", family.suffix}, texture, vulkan_only, shape);
         add_type({prefix, "image", family.suffix}, image, family.image, shape, 130, 300);
         shape.is_shadow = true;
         if (is_real && family.shadow_sampler.desktop != never)
            add_type({"sampler", family.suffix, "Shadow"}, sampled_texture, family.shadow_sampler,
                     shape, desktop_since, es_since);
      }
      add_type({prefix, "subpassInput"}, image, vulkan_only, {subpass, texel});
      add_type({prefix, "subpassInputMS"}, image, vulkan_only, {subpass, texel, false, true});
   }

   /// The keywords come first, so that each is at its own number.
   constexpr word_table()
   {
#define KEYWORD(name, spelling, available, desktop, es)                                            \
   add({spelling}, keyword::name, available, desktop, es);
#include "compiler/glsl/keywords.inc"
      for (const number_family &family : number_families)
         add_numbers(family);
      add_textures("", float32);
      add_textures("i", int32);
      add_textures("u", uint32);
      add_type({"void"}, base_type::none, always);
      add_type({"sampler"}, sampler, vulkan_only);
      add_type({"samplerShadow"}, sampler, vulkan_only, {.is_shadow = true});
      add_type({"samplerExternalOES"}, sampled_texture,
               any_of(OES_EGL_image_external, OES_EGL_image_external_essl3), {external});
      add_type({"atomic_uint"}, atomic_counter, atomic_counters, {}, never, 300);
      add_type({"accelerationStructureEXT"}, acceleration_structure,
               any_of(EXT_ray_tracing, EXT_ray_query));
      add_type({"rayQueryEXT"}, ray_query, any_of(EXT_ray_query));
      // Coherence across the device covers every narrower scope.
      for (const std::string_view scope :
           {"devicecoherent", "queuefamilycoherent", "shadercallcoherent", "workgroupcoherent",
            "subgroupcoherent", "nonprivate"})
         add({scope}, keyword::coherent, any_of(KHR_memory_scope_semantics), never, never);
      for (const reservation &entry : reservations)
         add({entry.text}, keyword::reserved, nowhere, entry.desktop, entry.es);
   }
};

constexpr word_table table;

/// One more than the word's index, or 0.
uint16_t look_up(std::string_view text)
{
   uint32_t slot = first_slot(text);
   while (table.slots[slot] != 0 && text != table.words[table.slots[slot] - 1].spelling())
      slot = (slot + 1) % slot_count;
   return table.slots[slot];
}

} // namespace

std::string_view spelling_of(keyword kind)
{
   return table.words[unsigned(kind)].spelling();
}

const ir_type *word::type(ir_types &types) const
{
   if (base <= float64)
      return matrix_type(base, columns, rows);
   return base == base_type::none ? &void_type : types.opaque(base, shape);
}

std::vector<std::string_view> type_names(const language &dialect)
{
   std::vector<std::string_view> names;
   for (const word &entry : table.words) {
      if (entry.kind == keyword::type && dialect.allows(entry.available))
         names.push_back(entry.spelling());
   }
   return names;
}

const word *find_word(identifier &name)
{
   if (name.keyword == 0)
      name.keyword = look_up(name.text) + 1;
   return name.keyword == 1 ? nullptr : &table.words[name.keyword - 2];
}

} // namespace tepui::glsl
