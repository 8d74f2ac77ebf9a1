// SMEM, MUBUF, MTBUF, and FLAT's global and scratch forms.

#include "sim/amd/chip.h"
#include "sim/amd/formats.h"
#include "sim/amd/transfers.h"

#include <algorithm>

namespace tepui::sim::navi {
namespace {

constexpr busy_with in_memory = busy_with::vector_memory;

struct buffer_resource {
   buffer_resource(const wave &running, uint32_t first_register)
      : words(running.descriptor<4>(first_register)),
        base(words[0] | uint64_t((*this)[buffer_descriptor::base_address_hi]) << 32),
        stride((*this)[buffer_descriptor::stride]),
        records(words[buffer_descriptor::num_records_word])
   {
   }

   uint32_t operator[](descriptor_field field) const { return field.of(words.data()); }

   std::array<uint32_t, 4> words;
   uint64_t base;
   uint32_t stride;
   uint32_t records;
};

// Scalar loads

namespace smem {
constexpr descriptor_field sbase{0, {0, 6}}, sdata{0, {6, 7}}, offset{1, {0, 21}},
   soffset{1, {25, 7}};
}

struct scalar_load {
   bool is_buffer;
   uint32_t count;
   uint32_t base;
   uint32_t destination;
   int64_t offset;
   uint32_t offset_register;

   void operator()(wave &running) const
   {
      uint64_t start = (offset + running.scalar(offset_register)) & ~uint64_t(3);
      uint64_t readable = 4 * count;
      if (is_buffer) {
         const buffer_resource buffer(running, base);
         const uint64_t size = uint64_t(buffer.records) * std::max(buffer.stride, 1U);
         start = uint32_t(start);
         readable = size > start ? size - start : 0;
         start += buffer.base & ~uint64_t(3);
      } else {
         start += running.scalar_pair(base) & ~uint64_t(3);
      }
      for (uint32_t i = 0; i < count; i++) {
         running.set_scalar(
            destination + i,
            4 * i < readable ? running.memory.as(client::scalar_cache).read<uint32_t>(start + 4 * i)
                             : 0);
         running.in_flight.loading_scalars[destination + i] = destination + i != operand::null;
      }
   }
};

// Buffers

namespace mubuf {
constexpr descriptor_field offset{0, {0, 12}}, offen{0, {12}}, idxen{0, {13}}, glc{0, {14}},
   lds{0, {16}}, format{0, {19, 7}}, vaddr{1, {0, 8}}, vdata{1, {8, 8}}, srsrc{1, {16, 5}},
   tfe{1, {23}}, soffset{1, {24, 8}};
}

struct buffer_operands {
   uint32_t offset;
   bool has_offsets;
   bool has_indices;
   uint32_t address;
   uint32_t resource;
   uint32_t scalar_offset;
   bool is_coherent;
};

class buffer_access {
public:
   buffer_access(const wave &running, const buffer_operands &given, permission use)
      : resource(running, given.resource),
        memory(resource[buffer_descriptor::add_tid_enable] ? running.memory.as(client::unchecked)
                                                           : running.port(given.is_coherent)),
        use(use), scalar_offset(uint32_t(running.scalar_operand(given.scalar_offset, 32)))
   {
      using namespace buffer_descriptor;
      if (given.has_indices)
         indices = running.vector(given.address);
      if (given.has_offsets)
         offsets = running.vector(given.address + given.has_indices);
      for (uint32_t lane = 0; lane < max_lanes; lane++) {
         indices[lane] += resource[add_tid_enable] ? lane : 0;
         offsets[lane] += given.offset;
      }
      const bool is_null = resource.records == 0;
      if (running.exec() && !is_null &&
          (resource[type] != 0 || !resource[resource_level] || !resource[format]))
         fail("s[{}:{}] is not a buffer descriptor", given.resource, given.resource + 3);
   }

   std::byte *operator()(uint32_t lane, uint32_t further, uint32_t bytes) const
   {
      using namespace buffer_descriptor;
      const uint64_t index = indices[lane], offset = uint32_t(offsets[lane] + further);
      const bool is_swizzled = resource[swizzle_enable];
      bool is_inside = index < resource.records;
      switch (resource[oob_select]) {
      case index_and_offset: is_inside &= offset + bytes <= resource.stride; break;
      case only_if_empty: is_inside = resource.records != 0; break;
      case raw:
         is_inside = is_swizzled ? is_inside : offset + scalar_offset + bytes <= resource.records;
         break;
      default: break;
      }
      if (!is_inside)
         return nullptr;
      uint64_t place = index * resource.stride + offset;
      if (is_swizzled) {
         const uint32_t group = 8 << resource[index_stride];
         place = (index / group * resource.stride + offset / 4 * 4) * group + index % group * 4 +
                 offset % 4;
      }
      return memory.at(resource.base + scalar_offset + place, bytes, use);
   }

   const buffer_resource resource;

private:
   memory_port memory;
   permission use;
   uint32_t scalar_offset;
   lane_words indices{};
   lane_words offsets{};
};

struct formatted_transfer {
   buffer_operands operands;
   channel_registers data;
   bool is_store;
   /// MTBUF's own, which it reads with no swizzle.
   std::optional<uint32_t> own_format;

   void operator()(wave &running) const
   {
      const buffer_access access(running, operands, is_store ? may_write : may_read);
      const uint32_t number = own_format.value_or(access.resource[buffer_descriptor::format]);
      const format_info *format = describe_hardware_format(number);
      const uint32_t selections = own_format ? 07654 : access.resource[buffer_descriptor::dst_sel];
      std::array<texel_value, max_lanes> texels{};
      for_each_lane(access.resource.records || format ? running.exec() : 0, [&](uint32_t lane) {
         if (!format)
            fail("buffer format {} is unknown", number);
         std::byte *place = access(lane, 0, format->bytes);
         if (reinterpret_cast<uintptr_t>(place) % std::min<uint32_t>(format->bytes, 4) != 0)
            fail("a typed access of {} bytes is not aligned", format->bytes);
         if (!is_store)
            texels[lane] = select_channels(place ? unpack_texel(*format, place) : texel_value{},
                                           selections, format->is_integer());
         else if (place)
            pack_texel(*format, place_channels(data.read(running, lane, *format), selections),
                       place);
      });
      if (!is_store)
         data.deliver(running, texels, format && format->is_integer());
   }
};

/// Loads, stores and atomics, for any way to make a lane_locator from a wave and a permission.
template <typename Locate>
executor decode_unformatted(std::string_view name, uint32_t data, uint32_t result, bool returns,
                            Locate locate)
{
   if (take(name, "atomic_")) {
      const std::optional<atomic_transfer> atomic = find_atomic(name);
      if (!atomic)
         return {};
      return [=](wave &running) {
         const auto locator = locate(running, may_write);
         atomic->apply(running, in_memory, data, data + atomic->words,
                       returns ? std::optional(result) : std::nullopt, std::cref(locator));
      };
   }
   const bool is_store = take(name, "store_");
   const std::optional<plain_transfer> transfer =
      is_store || take(name, "load_") ? find_transfer(name) : std::nullopt;
   if (!transfer)
      return {};
   return [=](wave &running) {
      const auto locator = locate(running, is_store ? may_write : may_read);
      if (is_store)
         transfer->store(running, data, std::cref(locator));
      else
         transfer->load(running, in_memory, result, std::cref(locator));
   };
}

// Global memory and scratch

namespace flat {
constexpr descriptor_field offset{0, {0, 12}}, lds{0, {13}}, glc{0, {16}}, vaddr{1, {0, 8}},
   vdata{1, {8, 8}}, saddr{1, {16, 7}}, vdst{1, {24, 8}};
/// For scratch, this `saddr` turns the VGPR off as well.
constexpr uint32_t no_address = 0x7f;
} // namespace flat

struct flat_operands {
   int64_t offset;
   uint32_t vector_address;
   uint32_t scalar_address;
   bool is_coherent;
};

auto locate_global(const wave &running, const flat_operands &given, permission use)
{
   const bool has_base = given.scalar_address != operand::null;
   const uint64_t base = running.scalar_pair(given.scalar_address) + given.offset;
   const lane_words *low = &running.vector(given.vector_address);
   const lane_words *high = has_base ? nullptr : &running.vector(given.vector_address + 1);
   return [=, &running](uint32_t lane, uint32_t further, uint32_t bytes) {
      const uint64_t own = (*low)[lane] | (high ? uint64_t((*high)[lane]) << 32 : 0);
      return running.port(given.is_coherent).at(base + own + further, bytes, use);
   };
}

auto locate_scratch(const wave &running, const flat_operands &given, permission use)
{
   if (!running.flat_scratch)
      fail("FLAT_SCRATCH has not been set");
   lane_words offsets{};
   if (given.scalar_address == operand::null)
      offsets = running.vector(given.vector_address);
   else if (given.scalar_address != flat::no_address)
      offsets.fill(running.scalar(given.scalar_address));
   return [=, &running](uint32_t lane, uint32_t further, uint32_t bytes) {
      // The lanes' words are interleaved.
      const uint64_t offset = uint32_t(offsets[lane] + given.offset + further);
      if (offset + bytes > running.scratch_bytes_per_lane())
         fail("scratch offset {} is beyond the {} bytes that each lane has", offset,
              running.scratch_bytes_per_lane());
      return running.memory.as(client::unchecked)
         .at(*running.flat_scratch + (offset / 4 * running.size + lane) * 4 + offset % 4, bytes,
             use);
   };
}

} // namespace

executor decode_scalar_memory(const encoded_instruction &encoded)
{
   std::string_view name = encoded.name;
   if (name == "s_dcache_inv" || name == "s_gl1_inv" || name == "s_dcache_wb")
      return [](wave &) {};
   if (name == "s_memtime" || name == "s_memrealtime") {
      return [destination = encoded[smem::sdata]](wave &running) {
         running.set_scalar(destination, clock_ticks(), 64);
         running.in_flight.loading_scalars.set(destination).set(destination + 1);
      };
   }
   const bool is_buffer = take(name, "s_buffer_load_dword");
   if (!is_buffer && !take(name, "s_load_dword"))
      return {};
   return scalar_load{is_buffer,
                      name.empty() ? 1 : uint32_t(std::stoul(std::string(name.substr(1)))),
                      2 * encoded[smem::sbase],
                      encoded[smem::sdata],
                      sign_extend(encoded[smem::offset], smem::offset.bits.count),
                      encoded[smem::soffset]};
}

executor decode_buffer(const encoded_instruction &encoded)
{
   std::string_view name = encoded.name;
   const bool is_typed = take(name, "tbuffer_");
   take(name, "buffer_");
   if (name == "gl0_inv" || name == "gl1_inv")
      return [](wave &) {};
   if (encoded[mubuf::tfe] || (!is_typed && encoded[mubuf::lds]))
      return {};
   const buffer_operands operands{encoded[mubuf::offset],
                                  encoded[mubuf::offen] != 0,
                                  encoded[mubuf::idxen] != 0,
                                  encoded[mubuf::vaddr],
                                  4 * encoded[mubuf::srsrc],
                                  encoded[mubuf::soffset],
                                  encoded[mubuf::glc] || name.starts_with("atomic")};
   const uint32_t data = encoded[mubuf::vdata];
   const bool is_store = take(name, "store_format_");
   if (is_store || take(name, "load_format_")) {
      const bool is_d16 = take(name, "d16_");
      if (!name.starts_with('x'))
         return {};
      return formatted_transfer{operands,
                                {data, uint32_t(low_bits(name.size())), is_d16},
                                is_store,
                                is_typed ? std::optional(encoded[mubuf::format]) : std::nullopt};
   }
   return decode_unformatted(
      name, data, data, encoded[mubuf::glc],
      [=](const wave &running, permission use) { return buffer_access(running, operands, use); });
}

executor decode_flat(const encoded_instruction &encoded)
{
   const flat_operands operands{sign_extend(encoded[flat::offset], flat::offset.bits.count),
                                encoded[flat::vaddr], encoded[flat::saddr],
                                encoded[flat::glc] || encoded.name.starts_with("global_atomic")};
   std::string_view name = encoded.name;
   const auto decode_with = [&](auto locate) {
      return decode_unformatted(
         name, encoded[flat::vdata], encoded[flat::vdst], encoded[flat::glc],
         [=](const wave &running, permission use) { return locate(running, operands, use); });
   };
   if (encoded[flat::lds])
      return {};
   if (take(name, "global_"))
      return decode_with(locate_global);
   return take(name, "scratch_") ? decode_with(locate_scratch) : executor();
}

} // namespace tepui::sim::navi
