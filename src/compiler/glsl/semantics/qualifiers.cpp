#include "compiler/glsl/semantics/qualifiers.h"

#include "compiler/glsl/semantics/constants.h"

#include <algorithm>
#include <bit>

namespace tepui::glsl {
namespace {

using namespace features;

struct layout_name {
   std::string_view text;
   layout_id id;
   gate available;
   int32_t value = 1;
};

template <typename Enum>
constexpr layout_name choice(std::string_view text, layout_id id, const gate &available, Enum value)
{
   return {text, id, available, int32_t(value)};
}

constexpr gate blend_equations{never, 320, {KHR_blend_equation_advanced}};

constexpr layout_name blend(std::string_view text, unsigned equation)
{
   return {text, layout_id::blend_support, blend_equations, 1 << equation};
}

constexpr gate bindings{420,
                        310,
                        {ARB_shading_language_420pack, ARB_shader_atomic_counters,
                         ARB_shader_storage_buffer_object, KHR_vulkan_glsl}};
constexpr gate depth_layouts{420, never, {ARB_conservative_depth}};
constexpr gate coordinate_conventions{150, never, {ARB_fragment_coord_conventions}};
constexpr gate interlocks{never, never, {ARB_fragment_shader_interlock}};
constexpr gate workgroups{430, 310, {ARB_compute_shader}};

// Where a location, index or offset may stand has gates of its own.
// clang-format off
constexpr layout_name layout_names[] = {
   {"location",               layout_id::location,               always},
   {"binding",                layout_id::binding,                bindings},
   {"set",                    layout_id::set,                    vulkan_only},
   {"component",              layout_id::component,              enhanced_layouts},
   {"index",                  layout_id::index,                  always},
   {"offset",                 layout_id::offset,                 always},
   {"align",                  layout_id::align,                  {440, never, {ARB_enhanced_layouts, KHR_vulkan_glsl}}},
   {"xfb_buffer",             layout_id::xfb_buffer,             enhanced_layouts},
   {"xfb_offset",             layout_id::xfb_offset,             enhanced_layouts},
   {"xfb_stride",             layout_id::xfb_stride,             enhanced_layouts},
   {"stream",                 layout_id::stream,                 {400, never, {ARB_gpu_shader5, KHR_vulkan_glsl}}},
   {"constant_id",            layout_id::constant_id,            spirv_only},
   {"input_attachment_index", layout_id::input_attachment_index, vulkan_only},
   {"local_size_x",           layout_id::local_size_x,           workgroups},
   {"local_size_y",           layout_id::local_size_y,           workgroups},
   {"local_size_z",           layout_id::local_size_z,           workgroups},
   {"local_size_x_id",        layout_id::local_size_x_id,        spirv_only},
   {"local_size_y_id",        layout_id::local_size_y_id,        spirv_only},
   {"local_size_z_id",        layout_id::local_size_z_id,        spirv_only},
   {"vertices",               layout_id::vertices,               tessellation},
   {"max_vertices",           layout_id::max_vertices,           geometry},
   {"max_primitives",         layout_id::max_primitives,         mesh},
   {"invocations",            layout_id::invocations,            {400, 320, {ARB_gpu_shader5, OES_geometry_shader}}},
   {"buffer_reference_align", layout_id::buffer_reference_align, references},
   {"buffer_reference",       layout_id::buffer_reference,       references},
   {"push_constant",          layout_id::push_constant,          vulkan_only},
   {"shaderRecordEXT",        layout_id::shader_record,          ray_tracing},
   {"row_major",              layout_id::row_major,              uniform_blocks},
   {"column_major",           layout_id::row_major,              uniform_blocks, 0},
   {"point_mode",             layout_id::point_mode,             tessellation},
   {"origin_upper_left",      layout_id::origin_upper_left,      coordinate_conventions},
   {"pixel_center_integer",   layout_id::pixel_center_integer,   coordinate_conventions},
   {"early_fragment_tests",   layout_id::early_fragment_tests,   images},
   {"post_depth_coverage",    layout_id::post_depth_coverage,    {never, never, {ARB_post_depth_coverage, EXT_post_depth_coverage}}},
   {"noncoherent",            layout_id::noncoherent,            {never, never, {EXT_shader_framebuffer_fetch_non_coherent}}},
   {"primitive_culling",      layout_id::primitive_culling,      {never, never, {EXT_ray_flags_primitive_culling}}},
   choice("std140",                  layout_id::packing,   uniform_blocks, block_packing::std140),
   choice("std430",                  layout_id::packing,   {430, 310, {ARB_shader_storage_buffer_object, KHR_vulkan_glsl}}, block_packing::std430),
   choice("scalar",                  layout_id::packing,   {never, never, {EXT_scalar_block_layout}}, block_packing::scalar),
   choice("shared",                  layout_id::packing,   uniform_blocks, block_packing::shared),
   choice("packed",                  layout_id::packing,   uniform_blocks, block_packing::packed),
   choice("points",                  layout_id::primitive, always, primitive_kind::points),
   choice("lines",                   layout_id::primitive, always, primitive_kind::lines),
   choice("lines_adjacency",         layout_id::primitive, always, primitive_kind::lines_adjacency),
   choice("line_strip",              layout_id::primitive, always, primitive_kind::line_strip),
   choice("triangles",               layout_id::primitive, always, primitive_kind::triangles),
   choice("triangles_adjacency",     layout_id::primitive, always, primitive_kind::triangles_adjacency),
   choice("triangle_strip",          layout_id::primitive, always, primitive_kind::triangle_strip),
   choice("quads",                   layout_id::primitive, always, primitive_kind::quads),
   choice("isolines",                layout_id::primitive, always, primitive_kind::isolines),
   choice("equal_spacing",           layout_id::spacing,   always, tessellation_spacing::equal),
   choice("fractional_even_spacing", layout_id::spacing,   always, tessellation_spacing::fractional_even),
   choice("fractional_odd_spacing",  layout_id::spacing,   always, tessellation_spacing::fractional_odd),
   choice("cw",                      layout_id::order,     always, vertex_order::cw),
   choice("ccw",                     layout_id::order,     always, vertex_order::ccw),
   choice("depth_any",               layout_id::depth,     depth_layouts, depth_layout::any),
   choice("depth_greater",           layout_id::depth,     depth_layouts, depth_layout::greater),
   choice("depth_less",              layout_id::depth,     depth_layouts, depth_layout::less),
   choice("depth_unchanged",         layout_id::depth,     depth_layouts, depth_layout::unchanged),
   choice("pixel_interlock_ordered",    layout_id::interlock, interlocks, interlock_mode::pixel_ordered),
   choice("pixel_interlock_unordered",  layout_id::interlock, interlocks, interlock_mode::pixel_unordered),
   choice("sample_interlock_ordered",   layout_id::interlock, interlocks, interlock_mode::sample_ordered),
   choice("sample_interlock_unordered", layout_id::interlock, interlocks, interlock_mode::sample_unordered),
   blend("blend_support_multiply", 0),        blend("blend_support_screen", 1),
   blend("blend_support_overlay", 2),         blend("blend_support_darken", 3),
   blend("blend_support_lighten", 4),         blend("blend_support_colordodge", 5),
   blend("blend_support_colorburn", 6),       blend("blend_support_hardlight", 7),
   blend("blend_support_softlight", 8),       blend("blend_support_difference", 9),
   blend("blend_support_exclusion", 10),      blend("blend_support_hsl_hue", 11),
   blend("blend_support_hsl_saturation", 12), blend("blend_support_hsl_color", 13),
   blend("blend_support_hsl_luminosity", 14),
   {"blend_support_all_equations", layout_id::blend_support, blend_equations, (1 << 15) - 1},
};
// clang-format on

bool takes_number(layout_id id)
{
   return id < layout_id::packing;
}

bool equal_ignoring_case(std::string_view left, std::string_view right)
{
   return std::ranges::equal(left, right, [](char a, char b) { return (a | ' ') == (b | ' '); });
}

const gate &gate_of(image_format format)
{
   using enum image_format;
   static constexpr gate extended{420, never, {ARB_shader_image_load_store, NV_image_formats}};
   constexpr uint64_t basic =
      set_between(rgba32f, rgba8_snorm) | set_between(rgba32i, r32i) | set_between(rgba32ui, r32ui);
   if (format >= r64ui)
      return nowhere;
   return (basic & set_of(format)) != 0 ? images : extended;
}

std::optional<layout_name> find_layout(std::string_view text, bool ignores_case)
{
   for (const layout_name &entry : layout_names) {
      if (ignores_case ? equal_ignoring_case(entry.text, text) : entry.text == text)
         return entry;
   }
   std::string lowered(text);
   for (char &letter : lowered)
      letter = letter >= 'A' && letter <= 'Z' && ignores_case ? char(letter | ' ') : letter;
   const image_format format = from_name<image_format>(lowered).value_or(image_format::unknown);
   if (format == image_format::unknown)
      return {};
   return choice(name_of(format), layout_id::format, gate_of(format), format);
}

std::string_view spelling_of(layout_id id, int32_t value)
{
   if (id == layout_id::format)
      return name_of(image_format(value));
   const auto matches = [&](const layout_name &entry) {
      return entry.id == id &&
             (takes_number(id) ||
              (id == layout_id::blend_support ? (entry.value & value) != 0 : entry.value == value));
   };
   return std::ranges::find_if(layout_names, matches)->text;
}

/// Before GLSL 4.20 and ES 3.10: precise, invariant, interpolation or layout, auxiliary storage,
/// storage, precision. These are the keywords that may not come before this one.
keyword_set must_follow(keyword which)
{
   const keyword_set bit = set_of(which);
   const keyword_set directions = set_between(keyword::in, keyword::inout);
   if (which == keyword::constant)
      return directions | precision_keywords;
   if ((bit & storage_keywords) != 0)
      return precision_keywords;
   keyword_set later = storage_keywords | precision_keywords;
   if ((bit & auxiliary_keywords) != 0)
      return later;
   later |= auxiliary_keywords;
   if ((bit & interpolation_keywords) != 0 || which == keyword::layout)
      return later;
   later |= interpolation_keywords;
   if (which == keyword::invariant)
      return later;
   return which == keyword::precise ? later | set_of(keyword::invariant) : 0;
}

/// Whether a layout qualifier may be given again in one declaration, where the last one counts.
bool may_override(const context &state, layout_id id, bool is_same)
{
   const language &dialect = state.dialect;
   if (state.is_lenient())
      return true;
   if (!is_same && id >= layout_id::format && id <= layout_id::order)
      return false;
   const bool is_counted =
      takes_number(id) || (id == layout_id::primitive && state.stage() == shader_stage::geometry);
   return !is_counted || dialect.es || dialect.allows(free_qualifier_order) ||
          dialect.allows(enhanced_layouts);
}

keyword first_of(keyword_set keywords)
{
   return keyword(std::countr_zero(keywords));
}

/// The keywords that may not be in one declaration with this one.
keyword_set rivals_of(keyword which)
{
   const keyword_set bit = set_of(which);
   if (which == keyword::per_primitive)
      return bit;
   for (const keyword_set group : {auxiliary_keywords & ~set_of(keyword::per_primitive),
                                   interpolation_keywords, precision_keywords}) {
      if ((bit & group) != 0)
         return group;
   }
   return bit & ~memory_keywords;
}

variable_mode deprecated_storage(context &state, const qualifier_list &list, keyword which)
{
   const source_location at = list.at;
   const language &dialect = state.dialect;
   const shader_stage stage = state.stage();
   const bool is_output =
      which == keyword::varying &&
      (stage == shader_stage::vertex || (stage == shader_stage::geometry && dialect.compatibility));
   if (dialect.at_least(420, 300) && !dialect.compatibility)
      state.log.error(at, "this version has 'in' and 'out' instead of '{}'", spelling_of(which));
   else if (stage != shader_stage::vertex && !is_output &&
            (which == keyword::attribute || stage != shader_stage::fragment))
      state.log.error(at, "a {} shader cannot use '{}'", info(stage).name, spelling_of(which));
   else if (list.layouts != 0 && !dialect.es && !state.is_lenient() &&
            !dialect.has(ARB_fragment_coord_conventions))
      state.log.error(at, "a layout needs 'in' or 'out', not '{}'", spelling_of(which));
   return is_output ? variable_mode::output : variable_mode::input;
}

struct staged_storage {
   keyword which;
   variable_mode mode;
   stage_mask stages;
};

template <typename... Stages>
constexpr stage_mask stages(Stages... members)
{
   return stage_mask(set_of(members...));
}

using enum shader_stage;

constexpr stage_mask classic_stages =
   stages(vertex, tessellation_control, tessellation_evaluation, shader_stage::geometry, fragment);

constexpr staged_storage staged_storages[] = {
   {keyword::in, variable_mode::input, UINT16_MAX},
   {keyword::out, variable_mode::output, classic_stages | stages(shader_stage::mesh)},
   {keyword::uniform, variable_mode::uniform, UINT16_MAX},
   {keyword::constant, variable_mode::constant, UINT16_MAX},
   {keyword::buffer, variable_mode::storage_buffer, UINT16_MAX},
   {keyword::shared, variable_mode::shared,
    stages(shader_stage::compute, task, shader_stage::mesh)},
   {keyword::task_payload, variable_mode::task_payload, stages(task, shader_stage::mesh)},
   {keyword::ray_payload, variable_mode::ray_payload, stages(ray_generation, closest_hit, miss)},
   {keyword::incoming_ray_payload, variable_mode::incoming_ray_payload,
    stages(any_hit, closest_hit, miss)},
   {keyword::hit_attribute, variable_mode::hit_attribute,
    stages(intersection, any_hit, closest_hit)},
   {keyword::callable_data, variable_mode::callable_data,
    stages(ray_generation, closest_hit, miss, callable)},
   {keyword::incoming_callable_data, variable_mode::incoming_callable_data, stages(callable)},
};

/// The type whose default precision applies, or null if the type takes none.
const ir_type *precision_key(const ir_type *type)
{
   if (type->base == base_type::float32)
      return scalar_type(base_type::float32);
   if (type->base == base_type::int32 || type->base == base_type::uint32)
      return scalar_type(base_type::int32);
   return type->base >= base_type::sampler && type->base <= base_type::atomic_counter ? type
                                                                                      : nullptr;
}

/// What GLSL ES declares before the shader starts.
precision_level initial_precision(const context &state, const ir_type *key)
{
   const bool is_fragment = state.stage() == fragment;
   if (key->is_float())
      return is_fragment ? precision_level::none : precision_level::highp;
   if (key->is_integer())
      return is_fragment ? precision_level::mediump : precision_level::highp;
   if (key->base == base_type::atomic_counter)
      return precision_level::highp;
   const bool is_plain = key->shape == image_shape{image_dimension::d2} ||
                         key->shape == image_shape{image_dimension::cube} ||
                         key->shape.dimension == image_dimension::external;
   return is_plain && key->base != base_type::image ? precision_level::lowp : precision_level::none;
}

void check_counter_precision(context &state, const ir_type *type, precision_level level,
                             source_location at)
{
   if (type->base == base_type::atomic_counter && level != precision_level::highp &&
       state.dialect.es)
      state.log.error(at, "an atomic counter can only be 'highp'");
}

} // namespace

precision_level qualifier_list::precision() const
{
   if (has(keyword::highp))
      return precision_level::highp;
   if (has(keyword::mediump))
      return precision_level::mediump;
   return has(keyword::lowp) ? precision_level::lowp : precision_level::none;
}

ir_qualifiers qualifier_list::to_ir() const
{
   ir_qualifiers result;
   if ((keywords & ~storage_keywords) != 0) {
      // Both enumerations list the interpolation and memory qualifiers in the same order.
      if (const keyword_set interpolation = keywords & interpolation_keywords)
         result.interpolation =
            interpolation_mode(1 + unsigned(first_of(interpolation)) - unsigned(keyword::smooth));
      result.access = (keywords & memory_keywords) >> unsigned(keyword::coherent);
      result.is_centroid = has(keyword::centroid);
      result.is_sample = has(keyword::sample);
      result.is_patch = has(keyword::patch);
      result.is_per_primitive = has(keyword::per_primitive);
      result.is_invariant = has(keyword::invariant);
      result.is_precise = has(keyword::precise);
   }
   if (layouts != 0) {
      result.location = get(layout_id::location);
      result.format = image_format(get(layout_id::format, 0));
      result.component = get(layout_id::component, 0);
      result.has_component = has(layout_id::component);
      result.blend_index = get(layout_id::index, 0);
      result.has_blend_index = has(layout_id::index);
      result.is_noncoherent = has(layout_id::noncoherent);
   }
   return result;
}

void add_keyword(context &state, qualifier_list &list, keyword which, source_location at)
{
   if (!list.is_empty()) {
      const bool has_free_order =
         state.dialect.allows(free_qualifier_order) ||
         (state.dialect.has(EXT_gpu_shader4) && list.keywords == set_of(keyword::centroid));
      if (which == keyword::layout && list.layouts != 0)
         state.dialect.require(free_qualifier_order, at, "a second 'layout'");
      else if (const keyword_set rivals = list.keywords & rivals_of(which))
         state.log.error(at, "'{}' cannot be added to '{}'", spelling_of(which),
                         spelling_of(first_of(rivals)));
      else if (const keyword_set later = list.keywords & must_follow(which);
               later != 0 && !has_free_order)
         state.log.error(at, "in this version '{}' must come before '{}'", spelling_of(which),
                         spelling_of(first_of(later)));
   }
   if (which != keyword::layout)
      list.keywords |= set_of(which);
}

void add_layout(context &state, qualifier_list &list, located_name name, const value *number)
{
   const language &dialect = state.dialect;
   // Desktop GLSL ignores case here, and GLSL ES does not (GLSL 4.60 and ES 3.20, 4.4).
   const std::optional<layout_name> entry =
      find_layout(name.text(), !dialect.es || state.is_lenient());
   if (!entry) {
      suggestion nearest(name.text(), state.log);
      for (const layout_name &known : layout_names)
         nearest.consider(known.text);
      return state.log.error(name.at, "'{}' is not a layout qualifier{}", name.text(),
                             nearest.text());
   }
   if (!dialect.require(entry->available, name.at, entry->text))
      return;
   if (takes_number(entry->id) != (number != nullptr))
      return state.log.error(name.at, "'{}' {} value", entry->text,
                             number ? "takes no" : "needs a");

   int32_t given = entry->value;
   if (number) {
      const int64_t written = constant_integer(state, *number, entry->text).value_or(1);
      given = written < 0 || written > INT32_MAX ? 1 : int32_t(written);
      if (given != written)
         state.log.error(number->at, "{} is out of range for '{}'", written, entry->text);
   }
   if (entry->id == layout_id::blend_support)
      given |= list.get(entry->id, 0);
   if (list.has(entry->id) && !may_override(state, entry->id, list.get(entry->id) == given))
      state.log.error(name.at, "'{}' conflicts with the '{}' before it", entry->text,
                      spelling_of(entry->id, list.get(entry->id)));
   if (entry->id == layout_id::packing && given >= int32_t(block_packing::shared) &&
       dialect.targets_spirv())
      state.log.error(name.at, "SPIR-V has no '{}' layout", entry->text);
   list.layouts |= set_of(entry->id);
   list.values[unsigned(entry->id)] = given;
}

bool allow_only(context &state, const qualifier_list &list, keyword_set keywords,
                layout_set layouts, std::string_view what)
{
   if (const keyword_set extra = list.keywords & ~keywords) {
      state.log.error(list.at, "'{}' is not allowed on {}", spelling_of(first_of(extra)), what);
      return false;
   }
   if (const layout_set extra = list.layouts & ~layouts) {
      const auto id = layout_id(std::countr_zero(extra));
      state.log.error(list.at, "the layout '{}' is not allowed on {}",
                      spelling_of(id, list.get(id)), what);
      return false;
   }
   return true;
}

variable_mode storage_of(context &state, const qualifier_list &list)
{
   const language &dialect = state.dialect;
   const keyword_set storage = list.keywords & storage_keywords;
   if (storage == 0)
      return variable_mode::global;
   const bool is_fragment = state.stage() == fragment;
   if (storage == set_of(keyword::varying, keyword::out) && is_fragment &&
       dialect.has(EXT_gpu_shader4))
      return variable_mode::output;
   const keyword which = first_of(storage);
   if (!std::has_single_bit(storage))
      state.log.error(list.at, "'{}' cannot be added to '{}'",
                      spelling_of(first_of(storage & (storage - 1))), spelling_of(which));
   if (which == keyword::attribute || which == keyword::varying)
      return deprecated_storage(state, list, which);
   if (which == keyword::inout) {
      if (!is_fragment || !dialect.allows(framebuffer_fetch) || !dialect.at_least(130, 300))
         state.log.error(list.at, "only a parameter can be 'inout'");
      return variable_mode::output;
   }
   if (which == keyword::in || which == keyword::out) {
      constexpr gate directions{130,
                                300,
                                {ARB_explicit_attrib_location, ARB_separate_shader_objects,
                                 ARB_fragment_coord_conventions, ARB_conservative_depth,
                                 ARB_compute_shader, EXT_gpu_shader4}};
      dialect.require(directions, list.at, "'in' or 'out' outside a parameter list");
   }
   const staged_storage &entry = *std::ranges::find(staged_storages, which, &staged_storage::which);
   if ((entry.stages & stage_bit(state.stage())) == 0)
      state.log.error(list.at, "a {} shader cannot use '{}'", info(state.stage()).name,
                      spelling_of(which));
   return entry.mode;
}

void check_fetch_coherence(context &state, const qualifier_list &list)
{
   if (!list.has(layout_id::noncoherent) &&
       state.dialect.has(extension::EXT_shader_framebuffer_fetch_non_coherent))
      state.dialect.require({never, never, {extension::EXT_shader_framebuffer_fetch}}, list.at,
                            "a fetch without layout(noncoherent)");
}

precision_level declared_precision(context &state, const qualifier_list &list, const ir_type *type,
                                   source_location at)
{
   const language &dialect = state.dialect;
   precision_level level = list.precision();
   type = type->without_arrays();
   const ir_type *key = precision_key(type);
   if (!key) {
      if (level != precision_level::none && !type->is_error())
         state.log.error(list.at, "'{}' cannot have a precision", type_name(type));
      return precision_level::none;
   }
   if (!dialect.es && !dialect.is_vulkan())
      return precision_level::none;
   if (level == precision_level::none)
      level = state.symbols.default_precision(key);
   if (level != precision_level::none || !dialect.es) {
      check_counter_precision(state, type, level, at);
      return level;
   }
   level = initial_precision(state, key);
   if (level == precision_level::none && key->base != base_type::sampler) {
      state.log.error(at, "'{}' needs a precision: it has no default here", type_name(type));
      state.symbols.set_default_precision(key, precision_level::highp);
   }
   return level;
}

void declare_default_precision(context &state, precision_level level, const ir_type *type,
                               source_location at)
{
   if (type->is_error())
      return;
   if (precision_key(type) != type)
      return state.log.error(
         at, "only 'float', 'int' and opaque types have a default precision, not '{}'",
         type_name(type));
   check_counter_precision(state, type, level, at);
   state.symbols.set_default_precision(type, level);
}

} // namespace tepui::glsl
