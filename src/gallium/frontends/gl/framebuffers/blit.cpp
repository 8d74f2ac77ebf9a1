#include "gallium/frontends/gl/framebuffers/blit.h"

#include "gallium/frontends/gl/framebuffers/framebuffer.h"
#include "gallium/frontends/gl/textures/conversion.h"

namespace tepui::gl {
namespace {

/// Maps the destination's coordinates to the source's.
struct blit_axis {
   double origin;
   double scale;

   double source_of(double destination) const { return origin + destination * scale; }
   bool is_shift() const { return scale == 1; }
};

struct blit_operation {
   slice source;
   slice destination;
   VkImageAspectFlags aspect;
   /// Every pixel of it has its centre in the source.
   rectangle written;
   std::array<blit_axis, 2> axes;
   bool is_linear = false;
   bool converts_srgb = false;

   /// Not compressed.
   const format_info &format_of(slice side) const
   {
      const format_info &format = info_of(side->format->info().plane(aspect).decoded);
      return converts_srgb ? format : info_of(format.linear);
   }

   /// Whole texels, if the corners of what is written fall on their corners.
   std::optional<std::array<VkOffset3D, 2>> source_corners() const
   {
      const double exact[] = {axes[0].source_of(written.x), axes[1].source_of(written.y),
                              axes[0].source_of(written.x + written.width),
                              axes[1].source_of(written.y + written.height)};
      int32_t whole[4];
      for (unsigned index = 0; index < 4; index++) {
         whole[index] = round_to<int32_t>(exact[index]);
         if (std::abs(exact[index] - whole[index]) > 1e-6 || whole[index] < 0 ||
             whole[index] > (index % 2 ? source->height : source->width))
            return {};
      }
      std::array corners{source.offset(whole[0], whole[1]), source.offset(whole[2], whole[3])};
      corners[1].z++;
      return corners;
   }
};

/// Whether the source's storage has values in channels that are not its own, and that are needed.
bool has_stray_channels(const internal_format &from, const internal_format &to)
{
   for (unsigned channel = 0; channel < from.info().channels; channel++) {
      if (reading_swizzle(from.base)[channel] <= GL_ONE &&
          reading_swizzle(to.base)[channel] > GL_ONE)
         return true;
   }
   return false;
}

bool blit_on_device(context &gl, const blit_operation &blit)
{
   const internal_format &from = *blit.source->format;
   const internal_format &to = *blit.destination->format;
   const auto corners = blit.source_corners();
   const rectangle &area = blit.written;
   if (!corners || blit.source->samples != blit.destination->samples ||
       (from.is_color() && has_stray_channels(from, to)))
      return false;
   if (from.storage == to.storage && blit.axes[0].is_shift() && blit.axes[1].is_shift()) {
      copy_slice(gl, blit.source, {(*corners)[0].x, (*corners)[0].y, area.width, area.height},
                 blit.destination, area.x, area.y, blit.aspect);
      return true;
   }
   if (blit.source->samples || !from.is_color() ||
       !(gl.display->adapter->supported(to.storage).image & VK_FORMAT_FEATURE_2_BLIT_DST_BIT) ||
       (from.is_integer() && from.info().number != to.info().number))
      return false;

   gallium::image source = blit.source.image();
   gallium::image destination = blit.destination.image();
   source.format = blit.format_of(blit.source).format;
   destination.format = blit.format_of(blit.destination).format;
   VkImageBlit region{blit.source.layers(blit.aspect),
                      {(*corners)[0], (*corners)[1]},
                      blit.destination.layers(blit.aspect),
                      {blit.destination.offset(area.x, area.y),
                       blit.destination.offset(area.x + area.width, area.y + area.height)}};
   region.dstOffsets[1].z++;
   gl.commands.use(blit.source->storage);
   gl.commands.use(blit.destination->storage, access::write);
   gl.commands.outside_scope().blit(source, destination, region,
                                    blit.is_linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST);
   return true;
}

texel_value sample_source(const blit_operation &blit, const texel_rows &rows, double x, double y)
{
   const auto fetch = [&](double column, double row) {
      return unpack_texel(*rows.format,
                          rows.at(int32_t(std::clamp<double>(column, 0, blit.source->width - 1)),
                                  int32_t(std::clamp<double>(row, 0, blit.source->height - 1))));
   };
   if (!blit.is_linear)
      return fetch(x, y);

   const double left = std::floor(x - 0.5);
   const double below = std::floor(y - 0.5);
   texel_value sum{};
   for (const double column : {left, left + 1}) {
      for (const double row : {below, below + 1}) {
         const double weight = (1 - std::abs(x - 0.5 - column)) * (1 - std::abs(y - 0.5 - row));
         const texel_value texel = fetch(column, row);
         for (unsigned channel = 0; channel < 4; channel++)
            sum.float32[channel] += float(weight) * texel.float32[channel];
      }
   }
   return sum;
}

void blit_rows(const blit_operation &blit, texel_rows source, texel_rows destination)
{
   source.format = &blit.format_of(blit.source);
   destination.format = &blit.format_of(blit.destination);
   const rectangle &area = blit.written;
   const format_info values = array_format(
      source.format->is_integer() ? source.format->number : number_format::floating, 4, 4);
   std::vector<texel_value> row(area.width);
   for (int32_t y = 0; y < area.height; y++) {
      for (int32_t x = 0; x < area.width; x++)
         row[x] = sample_source(blit, source, blit.axes[0].source_of(area.x + x + 0.5),
                                blit.axes[1].source_of(area.y + y + 0.5));
      convert_rows({reinterpret_cast<std::byte *>(row.data()), 0, &values}, destination.from(0, y),
                   area.width, 1, {reading_swizzle(blit.source->format->base)});
   }
}

/// For what the device's transfers cannot express. Depth and stencil resolve to their first sample.
void blit_on_host(context &gl, const blit_operation &blit)
{
   const uint32_t samples = blit.source->samples ? blit.destination->samples : 0;
   for (uint32_t sample = 0; sample < samples; sample++) {
      // The source comes first, since reaching it may flush.
      const texel_rows source = host_rows(gl, blit.source, blit.aspect, access::read, sample);
      blit_rows(blit, source,
                host_rows(gl, blit.destination, blit.aspect, access::write, sample)
                   .from(blit.written.x, blit.written.y));
   }
   if (samples > 0)
      return;
   const texel_rows source = host_rows(gl, blit.source, blit.aspect, access::read);
   write_texels(gl, blit.destination, blit.aspect, blit.written,
                [&](const texel_rows &rows) { blit_rows(blit, source, rows); });
}

void run_blit(context &gl, blit_operation blit)
{
   picture resolved;
   if (blit.source->samples && !blit.destination->samples &&
       blit.aspect == VK_IMAGE_ASPECT_COLOR_BIT) {
      resolved = resolve_slice(gl, blit.source, blit.source->whole(), blit.converts_srgb);
      blit.source = {&resolved};
   }
   if (!blit_on_device(gl, blit))
      blit_on_host(gl, blit);
}

/// The two ends of glBlitFramebuffer's rectangles along one axis.
struct blit_edges {
   int64_t source[2];
   int64_t destination[2];

   bool is_empty() const { return source[0] == source[1] || destination[0] == destination[1]; }
   bool is_scaled() const
   {
      return std::abs(source[1] - source[0]) != std::abs(destination[1] - destination[0]);
   }
   bool is_same() const { return source[0] == destination[0] && source[1] == destination[1]; }

   blit_axis axis() const
   {
      const double scale = double(source[1] - source[0]) / double(destination[1] - destination[0]);
      return {double(source[0]) - double(destination[0]) * scale, scale};
   }

   /// The first pixel to write and their number, for a source and a destination of these sizes.
   std::pair<int32_t, int32_t> clip(int32_t source_size, int32_t size) const
   {
      const blit_axis mapping = axis();
      const double ends[] = {-mapping.origin / mapping.scale,
                             (source_size - mapping.origin) / mapping.scale};
      const double first = std::max(
         {0.0, double(std::ranges::min(destination)), std::ceil(std::ranges::min(ends) - 0.5)});
      const double end = std::min({double(size), double(std::ranges::max(destination)),
                                   std::ceil(std::ranges::max(ends) - 0.5)});
      return first < end ? std::pair(int32_t(first), int32_t(end - first)) : std::pair(0, 0);
   }
};

void check_formats(const context &gl, const blit_operation &blit)
{
   const internal_format &from = *blit.source->format;
   const internal_format &to = *blit.destination->format;
   check_operation(!gl.is_es() || blit.source.source != blit.destination.source ||
                      blit.source.z != blit.destination.z,
                   "the source is the destination");
   if (blit.aspect != VK_IMAGE_ASPECT_COLOR_BIT) {
      const bool compares_depth = from.has_depth() && to.has_depth();
      check_operation(!compares_depth || from.info().depth_plane == to.info().depth_plane,
                      "the depth formats differ");
      return;
   }
   check_operation(!(from.is_integer() || to.is_integer()) ||
                      from.component_type() == to.component_type(),
                   "the colour buffers' kinds of number differ");
   check_operation(!from.is_integer() || !blit.is_linear, "integers cannot be filtered");
   const auto is_rgba8 = [](const internal_format &format) {
      return is_any_of(format.name, GL_RGBA8, GL_BGRA8_EXT);
   };
   check_operation(!gl.is_es() || !blit.source->samples || from.info().linear == to.info().linear ||
                      (is_rgba8(from) && is_rgba8(to)),
                   "a resolve needs equal formats");
}

/// One for each buffer that both have.
std::vector<blit_operation> list_blits(const context &gl, const framebuffer &source,
                                       const framebuffer &destination, GLbitfield mask,
                                       bool is_linear)
{
   std::vector<blit_operation> blits;
   const auto add = [&](VkImageAspectFlags aspect, slice written) {
      const slice read = read_slice(source, aspect);
      if (read && written) {
         blits.push_back({read, written, aspect, {}, {}, is_linear, gl.color.encodes_srgb});
         check_formats(gl, blits.back());
      }
   };
   for (unsigned index = 0; (mask & GL_COLOR_BUFFER_BIT) && index < limits::max_draw_buffers;
        index++)
      add(VK_IMAGE_ASPECT_COLOR_BIT, draw_slice(destination, index));
   if (mask & GL_DEPTH_BUFFER_BIT)
      add(VK_IMAGE_ASPECT_DEPTH_BIT, read_slice(destination, VK_IMAGE_ASPECT_DEPTH_BIT));
   if (mask & GL_STENCIL_BUFFER_BIT)
      add(VK_IMAGE_ASPECT_STENCIL_BIT, read_slice(destination, VK_IMAGE_ASPECT_STENCIL_BIT));
   return blits;
}

void blit_framebuffer(context &gl, const framebuffer &source, const framebuffer &destination,
                      const blit_edges &x, const blit_edges &y, GLbitfield mask, GLenum filter)
{
   if (!is_any_of(filter, GL_NEAREST, GL_LINEAR))
      fail_enum("filter", filter);
   check_value(!(mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT)),
               "the mask has unknown bits");
   check_operation(filter == GL_NEAREST || !(mask & ~GL_COLOR_BUFFER_BIT),
                   "depth and stencil cannot be filtered");
   const framebuffer_layout from = check_complete(gl, source);
   const framebuffer_layout to = check_complete(gl, destination);
   check_operation(!to.samples || (!gl.is_es() && (!from.samples || from.samples == to.samples)),
                   "the numbers of samples do not suit a blit");
   if (from.samples || to.samples)
      check_operation(gl.is_es() ? x.is_same() && y.is_same() : !x.is_scaled() && !y.is_scaled(),
                      "a multisample blit cannot move or scale");

   std::vector<blit_operation> blits =
      list_blits(gl, source, destination, mask, filter == GL_LINEAR);
   if (x.is_empty() || y.is_empty() || !gl.condition_passed)
      return;
   const auto [left, width] = x.clip(from.width, to.width);
   const auto [bottom, height] = y.clip(from.height, to.height);
   const rectangle written = apply_scissor(gl, {left, bottom, width, height});
   for (blit_operation &blit : blits) {
      blit.written = written;
      blit.axes = {x.axis(), y.axis()};
      blit.is_linear &= x.is_scaled() || y.is_scaled();
      if (!written.is_empty())
         run_blit(gl, blit);
   }
}

} // namespace

void copy_converting(context &gl, slice source, const rectangle &read, slice destination,
                     const rectangle &written, VkImageAspectFlags aspect)
{
   run_blit(gl, {source,
                 destination,
                 aspect,
                 written,
                 {{{double(read.x - written.x), 1}, {double(read.y - written.y), 1}}}});
}

void api::BlitFramebuffer(context &gl, GLint read_x0, GLint read_y0, GLint read_x1, GLint read_y1,
                          GLint x0, GLint y0, GLint x1, GLint y1, GLbitfield mask, GLenum filter)
{
   blit_framebuffer(gl, *gl.read_framebuffer, *gl.draw_framebuffer, {{read_x0, read_x1}, {x0, x1}},
                    {{read_y0, read_y1}, {y0, y1}}, mask, filter);
}

void api::BlitNamedFramebuffer(context &gl, GLuint source, GLuint destination, GLint read_x0,
                               GLint read_y0, GLint read_x1, GLint read_y1, GLint x0, GLint y0,
                               GLint x1, GLint y1, GLbitfield mask, GLenum filter)
{
   blit_framebuffer(gl, named_framebuffer(gl, source, GL_READ_FRAMEBUFFER),
                    named_framebuffer(gl, destination), {{read_x0, read_x1}, {x0, x1}},
                    {{read_y0, read_y1}, {y0, y1}}, mask, filter);
}

} // namespace tepui::gl
