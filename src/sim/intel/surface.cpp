#include "sim/intel/surface.h"

#include <algorithm>

namespace tepui::sim::xe {
namespace {

constexpr uint32_t state_bytes = 4 * surface_state::words;

uint64_t state_address(const request &asked)
{
   const kernel &code = asked.sender.code;
   const state_heaps &heaps = code.heaps;
   const uint32_t index = asked[message::surface];
   if (index == bindless_surface) {
      const uint64_t slot = extended_message::bindless_surface.of(asked.sent.extended_descriptor);
      return heaps.bindless_surfaces.address_of(slot * state_bytes, state_bytes);
   }
   if (index > bindless_surface)
      fail("this message needs a surface state, which index {} does not have", index);
   const state_heap &tables = heaps.binding_tables.base ? heaps.binding_tables : heaps.surfaces;
   const auto entry = code.read_state<uint32_t>(tables, code.binding_table + 4 * index);
   if (entry % state_bytes)
      fail("entry {} of the binding table, {:#x}, is not aligned", index, entry);
   return heaps.surfaces.address_of(entry, state_bytes);
}

/// Red, repeated in green and blue.
constexpr uint32_t srgb_luminance_format = 0x14c;
/// These have room for an alpha, and read it as 1.
constexpr surface_format opaque_formats[] = {
   {VK_FORMAT_R32G32B32A32_SFLOAT, 0x006}, {VK_FORMAT_R16G16B16A16_UNORM, 0x08e},
   {VK_FORMAT_R16G16B16A16_SFLOAT, 0x08f}, {VK_FORMAT_B8G8R8A8_UNORM, 0x0e9},
   {VK_FORMAT_B8G8R8A8_SRGB, 0x0ea},       {VK_FORMAT_R8G8B8A8_UNORM, 0x0eb},
   {VK_FORMAT_R8G8B8A8_SRGB, 0x0ec}};

const format_info *find_code(std::span<const surface_format> table, uint32_t code)
{
   const auto found = std::ranges::find(table, code, &surface_format::code);
   return found == table.end() ? nullptr : &info_of(found->format);
}

const format_info *format_with_code(uint32_t code)
{
   if (const format_info *found = find_code(surface_formats, code))
      return found;
   if (const format_info *found = find_code(opaque_formats, code))
      return found;
   if (code == srgb_luminance_format)
      return &info_of(VK_FORMAT_R8_SRGB);
   // ASTC's codes have three bits for each side of the block, and one that says it is not sRGB.
   constexpr uint8_t sides[] = {4, 5, 6, 0, 8, 0, 10, 12};
   for (const format_info &format : all_formats()) {
      if (format.encoding == format_encoding::astc && code >> 6 == 8U + !format.is_srgb() &&
          format.block_width == sides[code >> 3 & 7] && format.block_height == sides[code & 7])
         return &format;
   }
   return nullptr;
}

/// A tile has 4 KiB. One of Y is eight columns that are 16 bytes wide, and one of X eight rows.
uint64_t tiled_offset(tiling tiles, uint64_t pitch, uint64_t byte, uint64_t row)
{
   switch (tiles) {
   case tiling::linear: return row * pitch + byte;
   case tiling::x_major:
      return row / 8 * 8 * pitch + byte / 512 * 4096 + row % 8 * 512 + byte % 512;
   case tiling::y_major: return row / 32 * 32 * pitch + byte / 16 * 512 + row % 32 * 16 + byte % 16;
   default: fail("tile mode {} does not exist", unsigned(tiles));
   }
}

} // namespace

surface::surface(const request &asked, client who)
   : memory(asked.sender.code.memory), who(who),
     words(memory.read<decltype(words)>(state_address(asked), client::state_cache))
{
   namespace fields = surface_state;
   const surface &field = *this;
   kind = surface_kind(field[fields::kind]);
   base = words[fields::address] | uint64_t(words[fields::address + 1]) << 32;
   first_level = field[fields::first_level];
   levels = field[fields::levels] + 1;
   if (kind == surface_kind::null)
      return;
   if (kind == surface_kind::buffer) {
      unsigned shift = 0;
      for (const state_field piece : fields::elements) {
         elements |= uint64_t(field[piece]) << shift;
         shift += piece.count;
      }
      elements++;
   } else if (kind > surface_kind::buffer || !field[fields::column_alignment] ||
              !field[fields::row_alignment]) {
      fail("the surface state is malformed: it starts with {:#x}", words[0]);
   }
   known_format = format_with_code(field[fields::format]);
}

const format_info &surface::format() const
{
   if (kind == surface_kind::null)
      return info_of(VK_FORMAT_R32G32B32A32_UINT);
   if (!known_format)
      fail("surface format {:#x} is not simulated", (*this)[surface_state::format]);
   return *known_format;
}

std::array<uint32_t, 3> surface::extent(uint32_t level) const
{
   using namespace surface_state;
   if (kind >= surface_kind::buffer)
      return {uint32_t(elements), elements != 0, elements != 0};
   const auto shrunk = [&](state_field size) {
      return std::max(((*this)[size] + 1) >> (first_level + level), 1U);
   };
   const uint32_t layers = ((*this)[depth] + 1) * (kind == surface_kind::cube ? 6 : 1);
   return {shrunk(width), shrunk(height), kind == surface_kind::volume ? shrunk(depth) : layers};
}

texel_place surface::place_of(const std::array<uint32_t, 3> &coordinates) const
{
   const auto [u, v, r] = coordinates;
   const bool is_array = (*this)[surface_state::is_array];
   switch (kind) {
   case surface_kind::line: return {u, 0, is_array ? v : 0};
   case surface_kind::plane: return {u, v, is_array ? r : 0};
   case surface_kind::buffer: return {u};
   default: return {u, v, r};
   }
}

// Level 1 is below level 0, level 2 to the right of level 1, and the others below level 2. The
// levels and slices of a linear line are all in one row.
uint64_t surface::offset_of(const texel_place &place) const
{
   namespace fields = surface_state;
   const surface &field = *this;
   if (field[fields::auxiliary_mode] || field[fields::interleaves_samples])
      fail("auxiliary surfaces and interleaved samples are not simulated");
   const format_info &texels = format();
   const auto tiles = tiling(field[fields::tiles]);
   const bool is_one_row = kind == surface_kind::line && tiles == tiling::linear;
   const auto padded = [&](state_field size, uint32_t level, uint32_t block, uint32_t alignment) {
      const uint32_t blocks = (std::max((field[size] + 1) >> level, 1U) + block - 1) / block;
      return (blocks + alignment - 1) / alignment * alignment;
   };
   uint64_t x = place.x / texels.block_width + 4 * field[fields::x_offset];
   uint64_t y = place.y / texels.block_height + 4 * field[fields::y_offset];
   for (uint32_t level = 0; level < first_level + place.level; level++) {
      if (is_one_row || level == 1)
         x += padded(fields::width, level, texels.block_width,
                     is_one_row ? 64 : 2 << field[fields::column_alignment]);
      else
         y += padded(fields::height, level, texels.block_height, 2 << field[fields::row_alignment]);
   }
   const uint64_t picture =
      (uint64_t(field[fields::first_slice] + place.slice) << field[fields::samples]) + place.sample;
   (is_one_row ? x : y) += picture * 4 * field[fields::slice_pitch];
   return tiled_offset(tiles, field[fields::pitch] + 1, x * texels.bytes, y);
}

std::byte *surface::locate(const texel_place &place, permission use) const
{
   if (place.level >= levels || place.sample >> (*this)[surface_state::samples])
      return nullptr;
   const auto [width, height, slices] = extent(place.level);
   if (place.x >= width || place.y >= height || place.slice >= slices)
      return nullptr;
   const uint64_t offset = kind == surface_kind::buffer
                              ? uint64_t(place.x) * ((*this)[surface_state::pitch] + 1)
                              : offset_of(place);
   return memory.at(base + offset, format().bytes, use, who);
}

texel_value surface::read(const texel_place &place) const
{
   const format_info &texels = format();
   if (kind == surface_kind::null)
      return {};
   const packed_texel zeros{};
   const std::byte *bytes = locate(place, may_read);
   texel_value texel =
      bytes ? texel_at(texels, bytes, place) : unpack_texel(info_of(texels.decoded), zeros.data());
   if ((*this)[surface_state::format] == srgb_luminance_format)
      texel.uint32[1] = texel.uint32[2] = texel.uint32[0];
   if (find_code(opaque_formats, (*this)[surface_state::format]))
      texel.float32[3] = 1;
   return texel;
}

texel_value surface::select_channels(const texel_value &texel, bool is_integer) const
{
   using namespace surface_state;
   const uint32_t unit = is_integer ? 1 : std::bit_cast<uint32_t>(1.0F);
   texel_value selected{};
   for (unsigned i = 0; i < 4; i++) {
      const uint32_t choice = (*this)[selections[i]];
      selected.uint32[i] = choice >= red ? texel.uint32[choice - red] : choice == one ? unit : 0;
   }
   return selected;
}

} // namespace tepui::sim::xe
