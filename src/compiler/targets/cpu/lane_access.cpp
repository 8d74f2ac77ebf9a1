#include "compiler/targets/cpu/lane_access.h"

#include <algorithm>

namespace tepui::host {
namespace {

/// Each lane that `source` has a number for gets that element of the vectors, laid end to end. The
/// others keep what they have in `result`, which may be absent.
lanes pick_elements(lanes result, const lanes_list &vectors,
                    const std::function<int(unsigned)> &source)
{
   const unsigned width = vectors[0].code->width;
   for (unsigned vector = 0; vector < vectors.size(); vector++) {
      const auto is_here = [&](unsigned lane) { return unsigned(source(lane)) / width == vector; };
      bool is_used = false;
      for (unsigned lane = 0; lane < width; lane++)
         is_used |= is_here(lane);
      if (!is_used)
         continue;
      result = shuffle(vectors[vector], result, [&](unsigned lane) {
         return is_here(lane) ? source(lane) % width : result.exists() ? width + lane : lane;
      });
   }
   return result;
}

} // namespace

lane_access::lane_access(lane_builder &code, const request &what) : code(code), what(what) {}

// Bounds

bool lane_access::needs_guard(unsigned component) const
{
   const std::optional<uint64_t> offset = what.offset.known();
   return region.is_guarded &&
          !(offset && *offset + (component + 1) * bytes <= region.certain_bytes);
}

/// Offsets below this have the component in bounds.
lanes lane_access::limit(unsigned component) const
{
   llvm_value last_byte = code.build.word((component + 1) * bytes - 1);
   return code.wrap(code.build.call("llvm.usub.sat", {region.size.value, last_byte}), uint32);
}

lanes lane_access::in_bounds(unsigned component) const
{
   return needs_guard(component) ? what.mask & (what.offset < limit(component)) : what.mask;
}

lanes lane_access::bounded_offset() const
{
   return region.is_padded ? min(what.offset, region.certain_bytes) : what.offset;
}

/// The start may be below zero if the lanes that are on have places after it.
lanes lane_access::address_at(const lanes &address, const lanes &start) const
{
   if (!region.is_padded)
      return address + start.as(int32).to(uint64);
   const uint32_t before = margin(region.certain_bytes);
   const std::optional<uint64_t> known = start.known();
   if (known && *known <= region.certain_bytes)
      return address + *known;
   return address + min(start + before, before + region.certain_bytes).to(uint64) - before;
}

bool lane_access::can_displace(uint32_t constant) const
{
   return !region.is_guarded && constant <= (region.is_padded ? region.certain_bytes : INT32_MAX);
}

// Windows

std::optional<lane_access::window> lane_access::known_window(bool needs_owners) const
{
   if (!what.pattern || !region.address.is_uniform())
      return std::nullopt;
   const std::span offsets(what.pattern->offsets.data(), code.width);
   const int32_t lowest = int32_t(std::ranges::min(offsets, {}, [](int32_t of) { return of; }));
   window place{region.address, what.pattern->base};
   if (can_displace(lowest))
      place.displacement = lowest;
   else
      place.start = place.start + lowest;
   for (const uint32_t offset : offsets) {
      const uint32_t element = (offset - lowest) / bytes;
      if ((offset - lowest) % bytes != 0 || element > window_vectors * code.width - what.count)
         return std::nullopt;
      place.elements.push_back(element);
   }
   const auto is_owned = [](int owner) { return owner >= 0; };
   if (needs_owners && std::ranges::count_if(owners_of(place), is_owned) != code.width * what.count)
      return std::nullopt;
   return place;
}

std::pair<std::vector<lane_access::window>, lanes> lane_access::guess_windows() const
{
   const unsigned run = what.likely_run;
   const unsigned stride = guessed_stride();
   const lanes steps = code.per_lane(uint32, [&](unsigned i) { return i % run * stride * bytes; });
   const lanes varying_part = region.address.is_uniform() ? what.offset : region.address;
   const lanes starts = shuffle(varying_part, [&](unsigned lane) { return lane / run * run; });
   const lanes is_right = !any(what.mask & (varying_part != starts + steps.to(starts.type)));

   std::vector<window> windows;
   for (unsigned first = 0; first < code.width; first += run) {
      windows.push_back({region.address.at(first), what.offset.at(first), 0, first, {}});
      for (unsigned i = 0; i < run; i++)
         windows.back().elements.push_back(i * stride);
   }
   return {windows, is_right};
}

/// For each element of the window's vectors, `component * width + lane`, or -1.
std::vector<int> lane_access::owners_of(const window &place) const
{
   const unsigned end = std::ranges::max(place.elements) + what.count;
   std::vector<int> owners((end + code.width - 1) / code.width * code.width, -1);
   for (unsigned i = 0; i < place.elements.size(); i++) {
      for (unsigned component = 0; component < what.count; component++)
         owners[place.elements[i] + component] = int(component * code.width + place.first_lane + i);
   }
   return owners;
}

/// Which elements of one of the window's vectors to touch. Reading what no lane wants does no harm
/// within the region, so only without a size does a load need to know whose each element is.
lanes lane_access::window_mask(const window &place, unsigned vector, bool needs_owners) const
{
   const unsigned first = vector * code.width;
   const bool has_all_lanes = code.build.is_all_ones(what.mask.value);
   lanes mask;
   if (needs_owners || (has_all_lanes && !region.is_guarded && !region.is_padded)) {
      const std::vector<int> owners = owners_of(place);
      mask = shuffle(what.mask, false, [&](unsigned element) {
         const int owner = owners[first + element];
         return owner < 0 ? code.width : owner % code.width;
      });
   }
   if (region.is_guarded || (!mask.exists() && !region.is_padded)) {
      const lanes steps = code.per_lane(
         uint32, [&](unsigned element) { return place.displacement + (first + element) * bytes; });
      mask = mask & (place.start + steps < limit(0));
   }
   return mask;
}

// Loads

lanes_list lane_access::load_uniform()
{
   lanes offset = what.offset;
   uint64_t displacement = 0;
   if (what.pattern && can_displace(what.pattern->offsets[0])) {
      offset = what.pattern->base;
      displacement = what.pattern->offsets[0];
   }
   const lanes first = address_at(region.address, offset);
   lanes_list values;
   for (unsigned i = 0; i < what.count; i++) {
      lanes address = first;
      if (needs_guard(i)) {
         // In 64 bits, the limit is a plain difference that can leave a loop.
         const lanes last = region.size.to(int64) - (i + 1) * bytes;
         address = select(offset.to(int64) <= last, first, code.zeros());
      }
      address = address + (displacement + i * bytes);
      llvm_value value = code.build.load(
         code.build.type_of(what.type), code.build.to_pointer(address.value, 0),
         {.alignment = 1, .is_invariant = region.is_constant, .is_volatile = what.is_volatile});
      values.push_back(code.wrap(value, what.type));
   }
   return values;
}

lanes_list lane_access::load_scattered()
{
   lanes_list values;
   for (unsigned i = 0; i < what.count; i++)
      values.push_back(
         code.load(what.type, region.address + i * bytes, bounded_offset(), in_bounds(i)));
   return values;
}

void lane_access::load_window(const window &place, lanes_list &values)
{
   const std::vector<int> owners = owners_of(place);
   const lanes first = address_at(place.address, place.start);
   lanes_list vectors;
   for (unsigned vector = 0; vector < owners.size() / code.width; vector++)
      vectors.push_back(code.load_vector(what.type, first,
                                         place.displacement + vector * code.width * bytes,
                                         window_mask(place, vector, !region.size.exists())));
   for (unsigned component = 0; component < what.count; component++) {
      values[component] = pick_elements(values[component], vectors, [&](unsigned lane) {
         const unsigned index = lane - place.first_lane;
         return index < place.elements.size() ? int(place.elements[index] + component) : -1;
      });
   }
}

lanes_list lane_access::load()
{
   if (region.address.is_uniform() && what.offset.is_uniform())
      return load_uniform();
   lanes_list values(what.count);
   if (const std::optional<window> place = known_window(!region.size.exists())) {
      load_window(*place, values);
      return values;
   }
   if (!can_guess())
      return load_scattered();
   const auto guess = guess_windows();
   const auto load_windows = [&] {
      for (const window &place : guess.first)
         load_window(place, values);
      return values;
   };
   return code.choose(guess.second, load_windows, [&] { return load_scattered(); });
}

// Stores

void lane_access::store_scattered(const lanes_list &values)
{
   for (unsigned i = 0; i < what.count; i++)
      code.store(values[i], region.address + i * bytes, bounded_offset(), in_bounds(i));
}

void lane_access::store_window(const window &place, const lanes_list &values)
{
   const std::vector<int> owners = owners_of(place);
   const lanes first = address_at(place.address, place.start);
   for (unsigned vector = 0; vector < owners.size() / code.width; vector++) {
      const lanes elements = pick_elements(
         {}, values, [&](unsigned element) { return owners[vector * code.width + element]; });
      if (elements.exists())
         code.store_vector(elements, first, place.displacement + vector * code.width * bytes,
                           window_mask(place, vector, true));
   }
}

void lane_access::store(const lanes_list &values)
{
   const bool is_uniform = region.address.is_uniform() && what.offset.is_uniform();
   if (const std::optional<window> place = is_uniform ? std::nullopt : known_window(true))
      return store_window(*place, values);
   if (is_uniform || !can_guess())
      return store_scattered(values);
   const auto guess = guess_windows();
   const auto store_windows = [&] {
      for (const window &place : guess.first)
         store_window(place, values);
   };
   code.when(guess.second, store_windows, [&] { store_scattered(values); });
}

unsigned lane_access::guessed_stride() const
{
   // Three components lie four apart in most layouts.
   return what.likely_stride ? what.likely_stride / bytes : what.count == 3 ? 4 : what.count;
}

bool lane_access::can_guess() const
{
   if (guessed_stride() < what.count || guessed_stride() > window_vectors)
      return false;
   if (what.likely_run == 0 || what.pattern.has_value() != what.offset.is_uniform())
      return false;
   return region.address.is_uniform() || (what.offset.is_uniform() && !region.size.exists());
}

} // namespace tepui::host
