#include "sim/intel/surface.h"

#include <algorithm>

namespace tepui::sim::xe {
namespace {

constexpr unsigned longest_sampler_message = 11;

enum class sampler_action : uint8_t { sample, gather, query_lod, load, query_size, query_samples };

/// What a message can give for each lane. Gradients are of U, V and R in turn.
enum sampler_parameter : uint8_t {
   at_u,
   at_v,
   at_r,
   cube_index,
   given_lod,
   given_bias,
   least_lod,
   reference,
   du_dx,
   dv_dx,
   dr_dx,
   du_dy,
   dv_dy,
   dr_dy,
   u_offset,
   v_offset,
   sample_index,
   sample_map,
   parameter_kinds,
};

struct sampler_form {
   sampler_message type;
   sampler_action action;
   /// Those that a message leaves off the end are 0.
   std::vector<sampler_parameter> parameters;
   bool uses_quad = false;

   bool has(sampler_parameter which) const { return std::ranges::count(parameters, which) != 0; }
};

const sampler_form &form_of(uint32_t type)
{
   using enum sampler_message;
   using does = sampler_action;
   static const auto &forms = *new std::vector<sampler_form>{
      {sample, does::sample, {at_u, at_v, at_r, cube_index, least_lod}, true},
      {sample_bias, does::sample, {given_bias, at_u, at_v, at_r, cube_index, least_lod}, true},
      {sample_compare, does::sample, {reference, at_u, at_v, at_r, cube_index, least_lod}, true},
      {sample_bias_compare,
       does::sample,
       {reference, given_bias, at_u, at_v, at_r, cube_index},
       true},
      {sample_lod, does::sample, {given_lod, at_u, at_v, at_r, cube_index}},
      {sample_lod_compare, does::sample, {reference, given_lod, at_u, at_v, at_r, cube_index}},
      {sample_level0, does::sample, {at_u, at_v, at_r, cube_index}},
      {sample_level0_compare, does::sample, {reference, at_u, at_v, at_r, cube_index}},
      {sample_gradients,
       does::sample,
       {at_u, du_dx, du_dy, at_v, dv_dx, dv_dy, at_r, dr_dx, dr_dy, cube_index, least_lod}},
      {sample_gradients_compare,
       does::sample,
       {reference, at_u, du_dx, du_dy, at_v, dv_dx, dv_dy, at_r, dr_dx, dr_dy, cube_index}},
      {gather, does::gather, {at_u, at_v, at_r, cube_index}},
      {gather_compare, does::gather, {reference, at_u, at_v, at_r, cube_index}},
      {gather_offset, does::gather, {at_u, at_v, u_offset, v_offset, at_r}},
      {gather_offset_compare, does::gather, {reference, at_u, at_v, u_offset, v_offset, at_r}},
      {query_lod, does::query_lod, {at_u, at_v, at_r, cube_index}, true},
      {load, does::load, {at_u, at_v, given_lod, at_r}},
      {load_level0, does::load, {at_u, at_v, at_r}},
      {load_multisample, does::load, {sample_index, sample_map, at_u, at_v, at_r, given_lod}},
      {load_multisample_wide,
       does::load,
       {sample_index, sample_map, sample_map, at_u, at_v, at_r, given_lod}},
      {query_size, does::query_size, {given_lod}},
      {query_samples, does::query_samples, {}},
   };
   const auto found = std::ranges::find(forms, sampler_message(type), &sampler_form::type);
   if (found == forms.end())
      fail("sampler message {} is not simulated", type);
   return *found;
}

int32_t with_sign(uint32_t value, unsigned bits)
{
   return int32_t(value << (32 - bits)) >> (32 - bits);
}

VkSamplerAddressMode address_mode_of(uint32_t mode)
{
   switch (mode) {
   case sampler_state::repeat: return VK_SAMPLER_ADDRESS_MODE_REPEAT;
   case sampler_state::mirror: return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
   case sampler_state::cube:
   case sampler_state::clamp: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
   case sampler_state::border: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
   case sampler_state::mirror_once: return VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
   default: fail("sampler address mode {} is not simulated", mode);
   }
}

using sampler_words = std::array<uint32_t, sampler_state::words>;

filter_settings settings_of(const surface &view, const sampler_words &words)
{
   using namespace sampler_state;
   if (view.kind == surface_kind::buffer || view[surface_state::samples])
      fail("a buffer or a multisampled surface cannot be filtered");
   if (mipmap.of(words) != no_mips &&
       (lod_clamping.of(words) != clamps_as_opengl || mipmap.of(words) == nearest_mip + 1))
      fail("the sampler state that starts with {:#x} is not simulated", words[0]);
   const float view_min_lod = float(view[surface_state::min_lod]) / lod_steps;
   filter_settings settings{
      .format = &view.format(),
      .axes = view.kind == surface_kind::cube ? 2 : unsigned(view.kind) + 1,
      .is_cube = view.kind == surface_kind::cube,
      .last_level = view.levels - 1,
      .is_seamless = overrides_cube_wrapping.of(words) || wrap[0].of(words) == cube,
      .is_unnormalized = is_unnormalized.of(words) != 0,
      .magnifies_linearly = magnification.of(words) != nearest,
      .minifies_linearly = minification.of(words) != nearest,
      .lod_bias = float(with_sign(lod_bias.of(words), lod_bias.count)) / lod_steps,
      .min_lod =
         std::max(float(min_lod.of(words)) / lod_steps, view_min_lod - float(view.first_level)),
      .max_lod = float(max_lod.of(words)) / lod_steps,
      .anisotropy = minification.of(words) == anisotropic ? 2 * anisotropy.of(words) + 2 : 1,
      .comparison = failing_comparisons[comparison.of(words)]};
   if (mipmap.of(words) != no_mips)
      settings.mipmapping = VkSamplerMipmapMode(mipmap.of(words) == linear_mips);
   if (has_reduction.of(words) && reduction.of(words) >= minimum)
      settings.reduction = reduction.of(words) == minimum ? VK_SAMPLER_REDUCTION_MODE_MIN
                                                          : VK_SAMPLER_REDUCTION_MODE_MAX;
   for (uint32_t axis = 0; axis < settings.axes; axis++)
      settings.wrapping[axis] = address_mode_of(wrap[axis].of(words));
   return settings;
}

class surface_sampler final : public texture_filter {
public:
   surface_sampler(const kernel &code, const surface &view, const sampler_words &words)
      : texture_filter(settings_of(view, words)), code(code), view(view),
        border_offset(sampler_state::border_color.in_place(words))
   {
   }

private:
   std::array<uint32_t, 3> extent(uint32_t level) const override { return view.extent(level); }
   texel_value read(const texel_place &place) const override { return view.read(place); }
   texel_value select(const texel_value &texel, bool is_integer) const override
   {
      return view.select_channels(texel, is_integer);
   }

   texel_value border() const override
   {
      const format_info &format = view.format();
      auto color = code.read_state<texel_value>(code.heaps.dynamic, border_offset);
      const texel_value lacking = view.read({.level = view.levels});
      for (unsigned i = 0; i < 4; i++) {
         if (i >= format.channels)
            color.uint32[i] = lacking.uint32[i];
         else if (format.is_normalized())
            color.float32[i] =
               std::clamp(color.float32[i], format.is_signed_number() ? -1.0F : 0.0F, 1.0F);
      }
      return color;
   }

   const kernel &code;
   const surface &view;
   uint32_t border_offset;
};

class sampler_unit {
public:
   explicit sampler_unit(const request &asked)
      : asked(asked), form(form_of(asked[sampler_descriptor::type])), view(asked, client::sampler),
        lanes(8 * asked[sampler_descriptor::simd_mode]),
        controls(asked.header_words() ? asked.header(2) : 0)
   {
      if ((lanes != 8 && lanes != 16) || asked.sent.descriptor >> 29)
         fail("the sampler is simulated only for SIMD8 and SIMD16 messages of 32-bit values");
      asked.expect_lanes(lanes);
      const unsigned given = asked.body_words() / lanes;
      if (asked.body_words() % lanes || given > form.parameters.size() ||
          asked.sent.payload.size() > size_t(longest_sampler_message) * register_words)
         fail("the sampler message cannot have {} registers of parameters",
              asked.body_words() / register_words);
      if (lanes == 16 && form.has(du_dx))
         fail("a message with gradients must be SIMD8");
      for (unsigned i = 0; i < given; i++) {
         for (unsigned lane = 0; lane < lanes; lane++)
            parameters[form.parameters[i]][lane] = asked.word(i * lanes + lane);
      }
   }

   void run()
   {
      // With no header, the length of the response says how many channels there are.
      const unsigned channels = asked.response.size() / lanes;
      const uint32_t enabled = ~sampler_header::disabled_channels.of(controls) & 15;
      if (asked.response.size() % lanes || channels == 0 || channels > 4 ||
          (asked.header_words() && enabled != low_bits(channels)))
         fail("a response of {} registers is not that of the first channels, or of the header's",
              asked.response.size() / register_words);
      std::array<texel_value, 16> texels{};
      if (view.kind != surface_kind::null && form.action >= sampler_action::load)
         for_each_channel(asked.sent.channels, [&](unsigned lane) { texels[lane] = fetch(lane); });
      else if (view.kind != surface_kind::null)
         filter(texels);
      for_each_channel(asked.sent.channels, [&](unsigned lane) {
         for (unsigned channel = 0; channel < channels; channel++)
            asked.response[channel * lanes + lane] = texels[lane].uint32[channel];
      });
   }

private:
   float real(unsigned which, unsigned lane) const
   {
      return std::bit_cast<float>(parameters[which][lane]);
   }
   vector3 vector(sampler_parameter first, unsigned lane) const
   {
      return {real(first, lane), real(first + 1, lane), real(first + 2, lane)};
   }
   int32_t offset(unsigned axis) const
   {
      return with_sign(sampler_header::offsets[axis].of(controls), 4);
   }

   texel_value size_at(uint32_t level) const
   {
      // Erratum 14012320009.
      if (level != 0)
         fail("only the size of a view's first level can be asked for");
      auto [width, height, slices] = view.extent(0);
      if (view.kind != surface_kind::volume && !view[surface_state::is_array])
         slices = 0;
      if (view.kind == surface_kind::cube)
         slices /= 6;
      if (view.kind == surface_kind::buffer)
         return {.uint32 = {width}};
      if (view.kind == surface_kind::line)
         return {.uint32 = {width, slices, 0, view.levels}};
      return {.uint32 = {width, height, slices, view.levels}};
   }

   texel_value fetch(unsigned lane) const
   {
      if (form.action == sampler_action::query_samples)
         return {.uint32 = {1U << view[surface_state::samples]}};
      if (form.action == sampler_action::query_size)
         return size_at(parameters[given_lod][lane]);
      texel_place place =
         view.place_of({parameters[at_u][lane] + offset(0), parameters[at_v][lane] + offset(1),
                        parameters[at_r][lane] + offset(2)});
      place.level = parameters[given_lod][lane];
      place.sample = parameters[sample_index][lane];
      return view.select_channels(view.read(place), view.format().is_integer());
   }

   sample_request request_of(const surface_sampler &sampler, unsigned lane) const
   {
      sample_request wanted{.position = vector(at_u, lane),
                            .offset = {offset(0) + with_sign(parameters[u_offset][lane], 6),
                                       offset(1) + with_sign(parameters[v_offset][lane], 6),
                                       offset(2)},
                            .lod = real(given_lod, lane) + real(given_bias, lane),
                            .lowest_lod = real(least_lod, lane)};
      // The layer follows the coordinates that the kind of surface has.
      const float layer =
         view[surface_state::is_array]
            ? real(at_v + unsigned(view.kind) - (view.kind == surface_kind::cube), lane)
            : 0;
      wanted.layer = uint32_t(std::fmin(std::fmax(std::nearbyint(layer), 0.0F), 65536.0F));
      if (view.kind == surface_kind::cube) {
         wanted.face = cube_face_of(wanted.position);
         wanted.position = onto_cube_face(wanted.face, wanted.position);
      }
      if (form.has(reference))
         wanted.reference = real(reference, lane);
      if (form.has(du_dx))
         sampler.apply_gradients(wanted, vector(du_dx, lane), vector(du_dy, lane));
      return wanted;
   }

   sampler_words read_sampler() const
   {
      const uint32_t table = asked.header(3);
      if (asked.header_words() && table % 32)
         fail("the header's sampler states, {:#x}, are not aligned", table);
      const kernel &code = asked.sender.code;
      return code.read_state<sampler_words>(code.heaps.dynamic,
                                            (table & ~31U) + asked[sampler_descriptor::sampler] *
                                                                sizeof(sampler_words));
   }

   texel_value look_up(const surface_sampler &sampler, const sample_request &wanted) const
   {
      if (form.action == sampler_action::sample)
         return sampler.sample(wanted);
      if (form.action == sampler_action::gather)
         return sampler.gather(wanted, sampler_header::gather_channel.of(controls));
      const std::array<float, 2> levels = sampler.query_lod(wanted);
      return {{levels[0], levels[1]}};
   }

   void filter(std::span<texel_value> texels) const
   {
      if (view.kind == surface_kind::cube && form.has(du_dx))
         fail("the sampler does not apply gradients to a cube");
      const surface_sampler sampler(asked.sender.code, view, read_sampler());
      for (unsigned first = 0; first < lanes; first += 4) {
         const uint32_t active = asked.sent.channels >> first & 15;
         // A quad's lanes are read whether they are on or not.
         const bool uses_quad = active && form.uses_quad;
         sample_request quad[4];
         for_each_channel(uses_quad ? 15 : active,
                          [&](unsigned i) { quad[i] = request_of(sampler, first + i); });
         if (uses_quad)
            sampler.apply_quad(quad);
         for_each_channel(active,
                          [&](unsigned i) { texels[first + i] = look_up(sampler, quad[i]); });
      }
   }

   const request &asked;
   const sampler_form &form;
   const surface view;
   const unsigned lanes;
   /// Word 2 of the header.
   const uint32_t controls;
   std::array<std::array<uint32_t, 16>, parameter_kinds> parameters{};
};

} // namespace

void serve_sampler(const request &asked)
{
   sampler_unit(asked).run();
}

} // namespace tepui::sim::xe
