// Completeness, and what a framebuffer is to the device.

#include "gallium/frontends/gl/framebuffers/framebuffer.h"

namespace tepui::gl {
namespace {

bool is_attachment_complete(const context &gl, const attachment &attached, unsigned index)
{
   if (const texture *source = attached.texture_source.get()) {
      const bool has_level =
         source->immutable_levels || attached.level == source->first_level() ||
         (attached.level > source->first_level() && source->has_complete_mipmaps());
      if ((gl.is_es() && !has_level) ||
          (attached.is_layered && !source->is_cube_complete(attached.level)))
         return false;
   }
   const slice first = attached.first_slice();
   if (!first->storage || first.z >= first->depth || !is_renderable(gl, *first->format))
      return false;
   return index == depth_attachment     ? first->format->has_depth()
          : index == stencil_attachment ? first->format->has_stencil()
                                        : first->format->is_color();
}

GLenum compare_attachments(const context &gl, const attachment &first, const attachment &other)
{
   const slice left = first.first_slice();
   const slice right = other.first_slice();
   if (left->samples != right->samples || left->has_fixed_samples != right->has_fixed_samples)
      return GL_FRAMEBUFFER_INCOMPLETE_MULTISAMPLE;
   if (first.is_layered != other.is_layered ||
       (first.is_layered && right->format->is_color() &&
        first.texture_source->target != other.texture_source->target))
      return GL_FRAMEBUFFER_INCOMPLETE_LAYER_TARGETS;
   if (gl.is_es() && gl.version < 30 &&
       (left->width != right->width || left->height != right->height))
      return GL_FRAMEBUFFER_INCOMPLETE_DIMENSIONS;
   return GL_FRAMEBUFFER_COMPLETE;
}

framebuffer_layout default_layout(const context &gl, const framebuffer_defaults &defaults)
{
   if (defaults.width == 0 || defaults.height == 0)
      return {GL_FRAMEBUFFER_INCOMPLETE_MISSING_ATTACHMENT};
   return {GL_FRAMEBUFFER_COMPLETE, defaults.width, defaults.height, std::max(defaults.layers, 1),
           defaults.samples ? choose_samples(gl, sized_format(GL_RGBA8), defaults.samples) : 0};
}

gallium::attachment use_attachment(context &gl, const attachment *attached,
                                   VkImageAspectFlags aspect)
{
   if (!attached || !attached->source())
      return {};
   const slice first = attached->first_slice();
   gl.commands.use(first->storage, access::write);
   return {.view = {
              .source = &first->storage->image,
              .type = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
              .format = rendered_format(gl, *first.source).format,
              .range = {aspect, first->level, 1, first->first_layer + first.z,
                        uint32_t(attached->layers())},
           }};
}

GLint first_bits(slice target, GLenum channel)
{
   return target && target->format ? GLint(target->format->bits(channel)) : 0;
}

state_value query_read_format(const context &gl, const framebuffer &source, GLenum name)
{
   const slice read = read_slice(source, VK_IMAGE_ASPECT_COLOR_BIT);
   check_operation(examine(gl, source).status == GL_FRAMEBUFFER_COMPLETE && read,
                   "there is no colour buffer to read");
   return name == GL_IMPLEMENTATION_COLOR_READ_TYPE ? read->format->pixel_types[0]
                                                    : read->format->pixel_format();
}

} // namespace

const object *attachment::source() const
{
   return texture_source ? static_cast<const object *>(texture_source.get())
                         : renderbuffer_source.get();
}

slice attachment::first_slice() const
{
   if (texture_source)
      return texture_source->slice_at(level, layer);
   return {renderbuffer_source ? &renderbuffer_source->contents : nullptr};
}

const attachment *framebuffer::color_attachment(GLenum selected) const
{
   if (selected == GL_NONE)
      return nullptr;
   if (!is_window())
      return &attachments[selected - GL_COLOR_ATTACHMENT0];
   const bool is_front =
      is_any_of(selected, GL_FRONT, GL_FRONT_LEFT) || !attachments[back_attachment].source();
   return &attachments[is_front ? front_attachment : back_attachment];
}

framebuffer_layout examine(const context &gl, const framebuffer &target)
{
   if (target.is_window() && !target.window)
      return {GL_FRAMEBUFFER_UNDEFINED};

   framebuffer_layout layout{GL_FRAMEBUFFER_COMPLETE, INT32_MAX, INT32_MAX, INT32_MAX};
   const attachment *first = nullptr;
   for (unsigned index = 0; index < attachment_count; index++) {
      const attachment &attached = target.attachments[index];
      if (!attached.source())
         continue;
      if (!is_attachment_complete(gl, attached, index))
         return {GL_FRAMEBUFFER_INCOMPLETE_ATTACHMENT};
      first = first ? first : &attached;
      if (const GLenum status = compare_attachments(gl, *first, attached); status != layout.status)
         return {status};
      const slice place = attached.first_slice();
      layout.width = std::min(layout.width, place->width);
      layout.height = std::min(layout.height, place->height);
      layout.layers = std::min(layout.layers, attached.layers());
      layout.samples = place->samples;
   }

   const object *depth = target.attachments[depth_attachment].source();
   const object *stencil = target.attachments[stencil_attachment].source();
   if (gl.is_es() && gl.version >= 30 && depth && stencil && depth != stencil)
      return {GL_FRAMEBUFFER_UNSUPPORTED};
   return first ? layout : default_layout(gl, target.defaults);
}

framebuffer_layout check_complete(const context &gl, const framebuffer &target)
{
   const framebuffer_layout layout = examine(gl, target);
   if (layout.status != GL_FRAMEBUFFER_COMPLETE)
      fail(GL_INVALID_FRAMEBUFFER_OPERATION, "the framebuffer's status is {:#06x}", layout.status);
   return layout;
}

framebuffer_layout check_readable(const context &gl, const framebuffer &source)
{
   const framebuffer_layout layout = check_complete(gl, source);
   check_operation(source.is_window() || layout.samples == 0,
                   "the read framebuffer is multisample");
   return layout;
}

slice draw_slice(const framebuffer &target, unsigned draw_buffer)
{
   const attachment *attached = target.color_attachment(target.draw_buffers[draw_buffer]);
   return attached ? attached->first_slice() : slice();
}

slice read_slice(const framebuffer &source, VkImageAspectFlags aspect)
{
   if (aspect != VK_IMAGE_ASPECT_COLOR_BIT)
      return source
         .attachments[aspect == VK_IMAGE_ASPECT_DEPTH_BIT ? depth_attachment : stencil_attachment]
         .first_slice();
   const attachment *attached = source.color_attachment(source.read_buffer);
   return attached ? attached->first_slice() : slice();
}

const format_info &rendered_format(const context &gl, const picture &target)
{
   const format_info &format = target.format->info();
   return gl.color.encodes_srgb ? format : info_of(format.linear);
}

void framebuffer_changed(context &gl)
{
   gl.commands.end_scope();
   gl.invalidate(dirty_framebuffer);
}

void detach_everywhere(context &gl, const object &deleted)
{
   for (framebuffer *bound : {gl.draw_framebuffer.get(), gl.read_framebuffer.get()}) {
      for (attachment &attached : bound->attachments) {
         if (attached.source() == &deleted) {
            attached = {};
            framebuffer_changed(gl);
         }
      }
   }
}

void begin_rendering(context &gl, const framebuffer_layout &layout)
{
   if (gl.commands.is_rendering())
      return;
   const framebuffer &target = *gl.draw_framebuffer;
   gallium::render_scope scope{.area = {{}, {uint32_t(layout.width), uint32_t(layout.height)}},
                               .layers = uint32_t(layout.layers)};
   for (unsigned index = 0; index < limits::max_draw_buffers; index++)
      scope.colors[index] = use_attachment(gl, target.color_attachment(target.draw_buffers[index]),
                                           VK_IMAGE_ASPECT_COLOR_BIT);
   scope.depth =
      use_attachment(gl, &target.attachments[depth_attachment], VK_IMAGE_ASPECT_DEPTH_BIT);
   scope.stencil =
      use_attachment(gl, &target.attachments[stencil_attachment], VK_IMAGE_ASPECT_STENCIL_BIT);
   gl.commands.begin_scope(scope);
}

state_value query_framebuffer_state(context &gl, const framebuffer &drawn, const framebuffer &read,
                                    GLenum name)
{
   if (name >= GL_DRAW_BUFFER0 && name <= GL_DRAW_BUFFER15) {
      check_operation(name - GL_DRAW_BUFFER0 < limits::max_draw_buffers,
                      "there is no such draw buffer");
      return drawn.draw_buffers[name - GL_DRAW_BUFFER0];
   }
   const slice color = draw_slice(drawn, 0);
   switch (name) {
   case GL_DRAW_BUFFER: return drawn.draw_buffers[0];
   case GL_READ_BUFFER: return read.read_buffer;
   case GL_SAMPLES: return examine(gl, drawn).samples;
   case GL_SAMPLE_BUFFERS: return examine(gl, drawn).samples > 0;
   case GL_DOUBLEBUFFER: return drawn.window && drawn.window->config.is_double_buffered;
   case GL_STEREO: return false;
   case GL_RED_BITS: return first_bits(color, GL_RED);
   case GL_GREEN_BITS: return first_bits(color, GL_GREEN);
   case GL_BLUE_BITS: return first_bits(color, GL_BLUE);
   case GL_ALPHA_BITS: return first_bits(color, GL_ALPHA);
   case GL_DEPTH_BITS: return first_bits(read_slice(drawn, VK_IMAGE_ASPECT_DEPTH_BIT), GL_DEPTH);
   case GL_STENCIL_BITS:
      return first_bits(read_slice(drawn, VK_IMAGE_ASPECT_STENCIL_BIT), GL_STENCIL);
   case GL_FRAMEBUFFER_SRGB_CAPABLE_EXT:
      return color && color->format && color->format->info().is_srgb();
   case GL_RGBA_FLOAT_MODE_ARB:
      return color && color->format && color->format->info().number == number_format::floating;
   case GL_RGBA_INTEGER_MODE_EXT: return color && color->format && color->format->is_integer();
   case GL_RGBA_SIGNED_COMPONENTS_EXT: {
      const auto is_signed = [&](GLenum channel) {
         return color && color->format && color->format->name != GL_R11F_G11F_B10F &&
                sampling_swizzle(color->format->base)[channel - GL_RED] > GL_ONE &&
                is_any_of(color->format->component_type(), GL_FLOAT, GL_INT, GL_SIGNED_NORMALIZED);
      };
      return state_value::of(is_signed(GL_RED), is_signed(GL_GREEN), is_signed(GL_BLUE),
                             is_signed(GL_ALPHA));
   }
   case GL_IMPLEMENTATION_COLOR_READ_FORMAT:
   case GL_IMPLEMENTATION_COLOR_READ_TYPE: return query_read_format(gl, read, name);
   default: return {};
   }
}

state_value query_color(const context &gl, std::array<float, 4> color)
{
   bool clamps = gl.color.clamps_fragments != GL_FALSE;
   for (unsigned index = 0; index < limits::max_draw_buffers; index++) {
      const slice target = draw_slice(*gl.draw_framebuffer, index);
      if (gl.color.clamps_fragments == GL_FIXED_ONLY && target && target->format)
         clamps &= target->format->info().is_normalized();
   }
   for (float &value : color)
      value = clamps ? std::clamp(value, 0.0F, 1.0F) : value;
   return state_value(color).normalized();
}

void api::GetMultisamplefv(context &gl, GLenum name, GLuint index, GLfloat *position)
{
   if (name != GL_SAMPLE_POSITION)
      fail_enum("parameter name", name);
   const uint32_t samples = examine(gl, *gl.draw_framebuffer).samples;
   check_value(index < samples, "there is no such sample");
   // Vulkan's standard locations for 2 samples and for 4, in eighths.
   constexpr uint8_t eighths[][2] = {{6, 6}, {2, 2}, {3, 1}, {7, 3}, {1, 5}, {5, 7}};
   for (unsigned axis = 0; axis < 2; axis++)
      position[axis] = float(eighths[samples - 2 + index][axis]) / 8;
}

} // namespace tepui::gl
