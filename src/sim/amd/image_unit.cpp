// MIMG.

#include "sim/amd/float_rules.h"
#include "sim/amd/texture.h"
#include "sim/amd/transfers.h"

#include <algorithm>

namespace tepui::sim::navi {
namespace {

namespace mimg {
constexpr descriptor_field extra_words{0, {1, 2}}, dim{0, {3, 3}}, dmask{0, {8, 4}}, unorm{0, {12}},
   glc{0, {13}}, r128_tfe_lwe{0, {15, 3}}, vaddr{1, {0, 8}}, vdata{1, {8, 8}}, srsrc{1, {16, 5}},
   ssamp{1, {21, 5}}, a16{1, {30}}, d16{1, {31}};
}

using lane_texels = std::array<texel_value, max_lanes>;

struct image_operands {
   image_kind kind;
   /// Consecutive, unless the instruction lists them.
   std::array<uint32_t, 13> addresses;
   channel_registers data;
   uint32_t resource;
   uint32_t sampler;
   bool is_unnormalized;
   bool is_coherent;

   uint32_t axes() const
   {
      using enum image_kind;
      return kind == line || kind == line_array ? 1 : kind == volume ? 3 : 2;
   }
   bool has_slice() const { return kind >= image_kind::cube && kind != image_kind::multisampled; }

   /// Empty for a null descriptor, and for a wave with no lanes, whose descriptor may be anything.
   std::optional<texture> view(const wave &running) const
   {
      const std::array<uint32_t, 8> words = running.descriptor<8>(resource);
      if (running.exec() == 0 || (words[0] == 0 && words[1] == 0))
         return std::nullopt;
      return texture(words);
   }
};

/// Takes one lane's address registers in turn.
struct address_reader {
   const wave &running;
   const image_operands &given;
   uint32_t lane;
   uint32_t used = 0;

   uint32_t word() { return running.vector(given.addresses[used++])[lane]; }
   float real() { return std::bit_cast<float>(word()); }
   std::array<float, 3> vector()
   {
      std::array<float, 3> values{};
      for (uint32_t axis = 0; axis < given.axes(); axis++)
         values[axis] = real();
      return values;
   }
};

std::optional<texel_place> find_texel(address_reader address, const texture &view, bool has_level)
{
   const image_operands &given = address.given;
   texel_place place{address.word()};
   place.y = given.axes() > 1 ? address.word() : 0;
   place.slice = given.axes() > 2 || given.has_slice() ? address.word() : 0;
   place.sample = given.kind >= image_kind::multisampled ? address.word() : 0;
   place.level = has_level ? address.word() : 0;
   if (view.kind <= image_kind::plane || view.kind == image_kind::multisampled)
      place.slice = 0;
   return view.find(place);
}

void load_texels(wave &running, const image_operands &given, bool has_level)
{
   const std::optional<texture> view = given.view(running);
   const bool is_integer = view && view->image.format->is_integer();
   lane_texels texels{};
   for_each_lane(view ? running.exec() : 0, [&](uint32_t lane) {
      const std::optional<texel_place> place = find_texel({running, given, lane}, *view, has_level);
      texels[lane] = select_channels(
         place ? view->image.read(running.port(given.is_coherent), *place) : texel_value{},
         view->selections, is_integer);
   });
   given.data.deliver(running, texels, is_integer);
}

void store_texels(wave &running, const image_operands &given, bool has_level)
{
   const std::optional<texture> view = given.view(running);
   for_each_lane(view ? running.exec() : 0, [&](uint32_t lane) {
      const format_info &format = *view->image.format;
      if (format.is_compressed() || format.is_srgb() || format.bits == 24)
         fail("an image of a compressed, sRGB or 24-bit format cannot be stored to");
      if (const auto place = find_texel({running, given, lane}, *view, has_level))
         pack_texel(format,
                    place_channels(given.data.read(running, lane, format), view->selections),
                    view->image.locate(running.port(given.is_coherent), *place, may_write));
   });
}

void query_sizes(wave &running, const image_operands &given)
{
   const std::optional<texture> view = given.view(running);
   lane_texels texels{};
   for_each_lane(view ? running.exec() : 0, [&](uint32_t lane) {
      const uint32_t levels = view->last_level - view->first_level + 1;
      const uint32_t asked = address_reader{running, given, lane}.word();
      const uint32_t level = view->first_level + std::min(asked, levels - 1);
      const uint32_t slices = view->slices_at(level);
      if (asked < levels) {
         const bool has_rows = given.kind != image_kind::line_array;
         texels[lane] = {.uint32 = {view->image.width_at(level),
                                    has_rows ? view->image.height_at(level) : slices, slices}};
      }
      texels[lane].uint32[3] = levels;
   });
   given.data.deliver(running, texels, true);
}

enum class lod_source : uint8_t { quad, gradients, given, zero };

struct sampling_instruction {
   enum class action : uint8_t { sample, gather, query } does;
   image_operands given;
   lod_source lod = lod_source::quad;
   bool has_offset = false;
   bool has_bias = false;
   bool has_reference = false;
   bool has_clamp = false;

   sample_request read_request(const wave &running, const texture_sampler &sampler,
                               uint32_t lane) const
   {
      address_reader address{running, given, lane};
      sample_request request{.is_unnormalized = given.is_unnormalized};
      const uint32_t offsets = has_offset ? address.word() : 0;
      for (unsigned axis = 0; axis < 3; axis++)
         request.offset[axis] = int32_t(sign_extend(offsets >> 8 * axis, 6));
      request.lod = has_bias ? address.real() : 0;
      if (has_reference)
         request.reference = address.real();
      if (lod == lod_source::gradients) {
         const std::array<float, 3> across = address.vector();
         sampler.apply_gradients(request, across, address.vector());
      }
      request.position = address.vector();
      const float slice = given.has_slice() ? address.real() : 0;
      request.layer = to_saturated<uint32_t>(slice);
      // A cube has s and t from 1 to 2, and the face plus eight times the layer.
      if (given.kind == image_kind::cube) {
         request.position = {request.position[0] - 1, request.position[1] - 1};
         request.face = std::min(to_saturated<int32_t>(slice) & 7, 5);
         request.layer /= 8;
      }
      if (lod == lod_source::given)
         request.lod = address.real();
      request.lowest_lod = has_clamp ? address.real() : 0;
      return request;
   }

   texel_value look_up(const texture_sampler &sampler, const sample_request &request) const
   {
      if (does == action::sample)
         return sampler.sample(request);
      if (does == action::gather)
         return sampler.gather(request, std::countr_zero(given.data.mask) % 4);
      const std::array<float, 2> levels = sampler.query_lod(request);
      return {{levels[0], levels[1]}};
   }

   void operator()(wave &running) const
   {
      const std::optional<texture> view = given.view(running);
      const std::array<uint32_t, 4> words = running.descriptor<4>(given.sampler);
      lane_texels texels{};
      for (uint32_t first = 0; view && first < running.size; first += 4) {
         const lane_mask active = running.exec() >> first & 0xf;
         const texture_sampler sampler(running.port(given.is_coherent), *view, words,
                                       running.stage.border_colors);
         sample_request quad[4];
         // A quad's lanes are read whether they are on or not.
         const bool uses_quad = active && lod == lod_source::quad;
         for_each_lane(uses_quad ? 0xf : active,
                       [&](uint32_t i) { quad[i] = read_request(running, sampler, first + i); });
         if (uses_quad)
            sampler.apply_quad(quad);
         for_each_lane(active, [&](uint32_t i) { texels[first + i] = look_up(sampler, quad[i]); });
      }
      channel_registers results = given.data;
      results.mask = does == action::gather ? 0xf : results.mask;
      results.deliver(running, texels, view && view->image.format->is_integer());
   }
};

/// Takes what follows "sample" or "gather4", such as "_c_b_o".
executor decode_sampling(std::string_view name, sampling_instruction result)
{
   result.has_offset = take_suffix(name, "_o");
   result.has_clamp = take_suffix(name, "_cl");
   result.has_bias = take_suffix(name, "_b");
   result.lod = take_suffix(name, "_lz")  ? lod_source::zero
                : take_suffix(name, "_l") ? lod_source::given
                : take_suffix(name, "_d") ? lod_source::gradients
                                          : lod_source::quad;
   result.has_reference = take_suffix(name, "_c");
   return name.empty() ? executor(result) : executor();
}

executor decode_image_atomic(std::string_view name, const image_operands &given, bool returns)
{
   std::optional<atomic_transfer> atomic = find_atomic(name);
   if (!atomic)
      return {};
   atomic->words = std::popcount(given.data.mask) / (atomic->compares ? 2 : 1);
   return [=](wave &running) {
      const std::optional<texture> view = given.view(running);
      const uint32_t data = given.data.first;
      atomic->apply(running, busy_with::vector_memory, data, data + atomic->words,
                    returns ? std::optional(data) : std::nullopt,
                    [&](uint32_t lane, uint32_t, uint32_t bytes) -> std::byte * {
                       if (view && view->image.format->bytes != bytes)
                          fail("an atomic of {} bytes is on texels of another size", bytes);
                       const std::optional<texel_place> place =
                          view ? find_texel({running, given, lane}, *view, false) : std::nullopt;
                       return place ? view->image.locate(running.port(given.is_coherent), *place,
                                                         may_write)
                                    : nullptr;
                    });
   };
}

} // namespace

executor decode_image(const encoded_instruction &encoded)
{
   using action = sampling_instruction::action;
   image_operands given{image_kind(encoded[mimg::dim]),
                        {encoded[mimg::vaddr]},
                        {encoded[mimg::vdata], encoded[mimg::dmask], encoded[mimg::d16] != 0},
                        4 * encoded[mimg::srsrc],
                        4 * encoded[mimg::ssamp],
                        encoded[mimg::unorm] != 0,
                        encoded[mimg::glc] || encoded.name.starts_with("image_atomic")};
   for (uint32_t i = 1; i < given.addresses.size(); i++) {
      const bool is_listed = i <= 4 * encoded[mimg::extra_words];
      given.addresses[i] = is_listed ? encoded.words[2 + (i - 1) / 4] >> (i - 1) % 4 * 8 & 0xff
                                     : given.addresses[0] + i;
   }
   std::string_view name = encoded.name;
   if (encoded[mimg::r128_tfe_lwe] || encoded[mimg::a16] || !take(name, "image_"))
      return {};
   if (take(name, "sample"))
      return decode_sampling(name, {action::sample, given});
   if (take(name, "gather4"))
      return decode_sampling(name, {action::gather, given});
   if (take(name, "atomic_"))
      return decode_image_atomic(name, given, encoded[mimg::glc]);
   if (name == "get_lod") {
      // It takes no layer.
      if (given.kind == image_kind::line_array || given.kind == image_kind::plane_array)
         given.kind = image_kind(uint8_t(given.kind) - uint8_t(image_kind::line_array));
      return sampling_instruction{action::query, given};
   }
   if (name == "get_resinfo")
      return [=](wave &running) { query_sizes(running, given); };
   const bool has_level = take_suffix(name, "_mip");
   if (name == "load")
      return [=](wave &running) { load_texels(running, given, has_level); };
   if (name == "store")
      return [=](wave &running) { store_texels(running, given, has_level); };
   return {};
}

} // namespace tepui::sim::navi
