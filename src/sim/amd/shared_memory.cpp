// DS: the workgroup's shared memory, and the shuffles that go through its crossbar.

#include "sim/amd/transfers.h"

#include <algorithm>

namespace tepui::sim::navi {
namespace {

constexpr busy_with in_lds = busy_with::shared_memory;

namespace ds {
constexpr descriptor_field offset{0, {0, 16}}, gds{0, {17}}, addr{1, {0, 8}}, data0{1, {8, 8}},
   data1{1, {16, 8}}, vdst{1, {24, 8}};
}

struct shared_operands {
   uint32_t offset;
   uint32_t address;
   std::array<uint32_t, 2> data;
   uint32_t result;
};

/// Hardware would read zeros outside the allocation, but no right shader goes there.
std::byte *shared_bytes(const wave &running, uint32_t address, uint32_t bytes)
{
   if (uint64_t(address) + bytes > running.shared_memory.size())
      fail("LDS address {} is beyond the {} bytes that the shader declares", address,
           running.shared_memory.size());
   return &running.shared_memory[address];
}

lane_locator locate_shared(const wave &running, uint32_t address, uint32_t offset)
{
   return [&running, &addresses = running.vector(address), offset](uint32_t lane, uint32_t further,
                                                                   uint32_t bytes) {
      return shared_bytes(running, addresses[lane] + offset + further, bytes);
   };
}

/// A store has no result, but takes a place in the count.
void count_store(wave &running)
{
   running.in_flight.begin(in_lds, 0, 0, 0);
}

executor decode_shared_transfer(std::string_view name, bool is_store, const shared_operands &given)
{
   const bool is_pair = take(name, "2");
   const uint32_t spread = take(name, "st64") ? 64 : 1;
   const std::optional<plain_transfer> part = take(name, "_") ? find_transfer(name) : std::nullopt;
   if (!part)
      return {};
   // Each of a pair has a byte of the offset, in units of its size.
   const uint32_t unit = part->bytes * spread;
   const uint32_t first = is_pair ? given.offset % 256 * unit : given.offset;
   const uint32_t second = given.offset / 256 * unit;
   if (is_store) {
      return [=](wave &running) {
         part->store(running, given.data[0], locate_shared(running, given.address, first));
         if (is_pair)
            part->store(running, given.data[1], locate_shared(running, given.address, second));
         count_store(running);
      };
   }
   plain_transfer whole = *part;
   whole.bytes *= is_pair ? 2 : 1;
   return [=](wave &running) {
      const lane_words &addresses = running.vector(given.address);
      whole.load(running, in_lds, given.result,
                 [&](uint32_t lane, uint32_t further, uint32_t bytes) {
                    const uint32_t offset =
                       further < part->bytes ? first + further : second + further - part->bytes;
                    return shared_bytes(running, addresses[lane] + offset, bytes);
                 });
   };
}

/// Takes a name such as "min_rtn_i32".
executor decode_shared_atomic(std::string_view name, const shared_operands &given)
{
   const std::string_view type = name.substr(name.rfind('_') + 1);
   name = name.substr(0, name.rfind('_'));
   const bool returns = take_suffix(name, "_rtn");
   std::string buffer_name(name == "wrxchg" ? "swap" : name == "cmpst" ? "cmpswap" : name);
   if (type.starts_with('f') || name == "min" || name == "max")
      buffer_name.insert(0, 1, type.starts_with('i') ? 's' : type.front());
   const std::optional<atomic_transfer> atomic =
      find_atomic(buffer_name + (type.ends_with("64") ? "_x2" : ""));
   if (!atomic)
      return {};
   return [=](wave &running) {
      // Here the value to compare with comes first.
      atomic->apply(running, in_lds, given.data[atomic->compares], given.data[0],
                    returns ? std::optional(given.result) : std::nullopt,
                    locate_shared(running, given.address, given.offset));
      if (!returns)
         count_store(running);
   };
}

/// Each half of a wave of 64 shuffles by itself, and a lane that is off gives 0.
template <typename Source>
void gather_lanes(wave &running, uint32_t from, uint32_t result, Source source_of)
{
   const lane_words &values = running.vector(from);
   lane_words gathered{};
   for_each_lane(running.exec(), [&](uint32_t lane) {
      const uint32_t source = lane / 32 * 32 + source_of(lane) % 32;
      gathered[lane] = running.exec() >> source & 1 ? values[source] : 0;
   });
   running.deliver(in_lds, result, {&gathered, 1});
}

executor decode_swizzle(const shared_operands &given)
{
   constexpr bit_field and_mask{0, 5}, or_mask{5, 5}, xor_mask{10, 5}, by_quad{15};
   constexpr uint32_t first_rotation = 0xc000;
   const uint32_t pattern = given.offset;
   if (pattern >= first_rotation)
      return {};
   return [=](wave &running) {
      gather_lanes(running, given.address, given.result, [&](uint32_t lane) {
         if (by_quad.of(pattern))
            return lane / 4 * 4 + (pattern >> lane % 4 * 2) % 4;
         return ((lane & and_mask.of(pattern)) | or_mask.of(pattern)) ^ xor_mask.of(pattern);
      });
   };
}

} // namespace

executor decode_shared_memory(const encoded_instruction &encoded)
{
   const shared_operands given{encoded[ds::offset],
                               encoded[ds::addr],
                               {encoded[ds::data0], encoded[ds::data1]},
                               encoded[ds::vdst]};
   std::string_view name = encoded.name;
   if (encoded[ds::gds])
      return {};
   if (name == "ds_swizzle_b32")
      return decode_swizzle(given);
   if (name == "ds_bpermute_b32") {
      return [=](wave &running) {
         const lane_words &addresses = running.vector(given.address);
         gather_lanes(running, given.data[0], given.result,
                      [&](uint32_t lane) { return (addresses[lane] + given.offset) / 4; });
      };
   }
   const bool is_store = take(name, "ds_write");
   if (is_store || take(name, "ds_read"))
      return decode_shared_transfer(name, is_store, given);
   return take(name, "ds_") ? decode_shared_atomic(name, given) : executor();
}

} // namespace tepui::sim::navi
