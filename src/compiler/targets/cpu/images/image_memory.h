#pragma once

#include "compiler/targets/cpu/images/routines.h"

namespace tepui::host {

/// In uint32. Those that an image lacks do not exist.
struct texel_place {
   lanes x;
   lanes y;
   /// The layer, face or depth slice.
   lanes slice;
   lanes sample;
};

/// What a descriptor says, as code. It loads each number where it is asked for.
class image_fields {
public:
   image_fields(lane_builder &code, const lanes &descriptor) : code(code), descriptor(descriptor) {}

   lanes word(size_t offset) const { return code.load_constant(uint32, descriptor, offset); }
   lanes number(size_t offset) const { return code.load_constant(float32, descriptor, offset); }
   lanes address() const;
   /// One field of the view_state, which `field` has all the bits of, in its place.
   lanes state(const view_state &field) const;
   lanes layers() const { return word(offsetof(image_descriptor, layers)); }
   lanes levels() const { return word(offsetof(image_descriptor, levels)); }
   lanes samples() const { return word(offsetof(image_descriptor, samples)); }
   /// A level that does not exist is the first.
   lanes size(unsigned axis, const lanes &level = {}) const;
   /// The same, as a float.
   lanes extent(unsigned axis, const lanes &level = {}) const;

   lane_builder &code;
   const lanes descriptor;
};

/// Where the texels of each lane's level are. Each offset is in bytes from the image's address.
class image_level {
public:
   /// A level that does not exist is the first. Past the view's last, offsets mean nothing.
   image_level(const image_fields &image, const format_info &format, const lanes &level)
      : image(image), code(image.code), format(format), level(level)
   {
   }

   /// Of the texel, or of its block.
   lanes offset_of(const texel_place &place) const;

   /// The words of each texel, as the decoded format has them. Every lane's must be inside.
   std::vector<lanes_list> read(std::span<const texel_place> places) const;
   /// The same, where each second texel is nearly always the right neighbour of the one before, so
   /// that one load gives both. Where it is not, only the lanes of `needs_second` get it right.
   std::vector<lanes_list> read_pairs(std::span<const texel_place> places,
                                      const lanes &needs_second) const;

private:
   lanes from_table(size_t table) const;
   lanes index_in_block(const texel_place &place) const;
   std::vector<lanes_list> read_blocks(std::span<const texel_place> places) const;

   const image_fields &image;
   lane_builder &code;
   const format_info &format;
   const lanes level;
};

/// From vectors that hold texels one after another to a vector for each word.
lanes_list separate_words(lanes_list vectors);

/// `count` words from each lane's offset.
lanes_list gather_words(const lanes &address, const lanes &offsets, unsigned count,
                        const lanes &mask = {});

/// Fills in what the format lacks, and applies the view's swizzle.
lanes_list swizzled(lane_builder &code, const view_state &view, const lanes_list &channels);

} // namespace tepui::host
