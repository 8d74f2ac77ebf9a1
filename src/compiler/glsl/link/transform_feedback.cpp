// GLSL 4.60, 4.4.2.1 for xfb qualifiers, and OpenGL 4.6, 11.1.2.1 for varyings given by name.

#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/link/steps.h"
#include "compiler/glsl/semantics/stage_layout.h"

#include <algorithm>
#include <charconv>

namespace tepui::glsl {
namespace {

constexpr uint32_t buffer_count = resource_limits::max_transform_feedback_buffers;

/// Takes a decimal number off the front of a text.
std::optional<uint32_t> take_number(std::string_view &text)
{
   uint32_t number = 0;
   const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
   text.remove_prefix(end - text.data());
   return error == std::errc() ? std::optional(number) : std::nullopt;
}

std::string_view take_identifier(std::string_view &text)
{
   const std::string_view identifier = text.substr(0, text.find_first_of(".["));
   text.remove_prefix(identifier.size());
   return identifier;
}

/// Narrows a capture by a path such as `.lights[2].color`. Returns whether the path is right.
bool follow(feedback_capture &capture, std::string_view path)
{
   while (!path.empty()) {
      const ir_type *type = capture.type;
      const char step = path.front();
      path.remove_prefix(1);
      uint32_t index = 0;
      if (step == '.') {
         const std::string_view name = take_identifier(path);
         index = std::ranges::find(type->members, name, &ir_member::name) - type->members.begin();
         if (index == type->members.size())
            return false;
         capture.stream |= type->members[index].qualifiers.stream;
      } else {
         index = take_number(path).value_or(UINT32_MAX);
         if (step != '[' || !type->is_array() || index >= type->length || !path.starts_with(']'))
            return false;
         path.remove_prefix(1);
      }
      capture.first_component += type->part_offset(index);
      capture.type = type->part(index);
   }
   return !capture.type->without_arrays()->is_structure();
}

class feedback_linker {
public:
   feedback_linker(ir_shader &shader, diagnostics &log) : shader(shader), log(log) {}

   void add_qualified(const ir_variable &output)
   {
      const ir_type *block = block_of(output);
      const auto add = [&](const ir_type *type, uint32_t first, const ir_qualifiers &qualifiers,
                           uint32_t element) {
         if (qualifiers.xfb_offset != ir_qualifiers::unset)
            captures.push_back({&output, type, first, qualifiers.xfb_buffer + element,
                                uint32_t(qualifiers.xfb_offset), qualifiers.stream});
      };
      if (!block)
         return add(output.type, 0, output.qualifiers, 0);
      // Each element of an array of blocks goes to the next buffer.
      for (uint32_t element = 0;
           element < std::min(output.type->flattened_length(), buffer_count + 1); element++) {
         for (uint32_t i = 0; i < block->members.size(); i++) {
            add(block->part(i), element * block->components + block->part_offset(i),
                member_qualifiers(output, block->members[i]), element);
         }
      }
   }

   void add_named(std::span<const std::string_view> names, bool has_separate_buffers)
   {
      uint32_t buffer = 0;
      uint32_t offset = 0;
      for (const std::string_view name : names) {
         constexpr std::string_view skip = "gl_SkipComponents";
         const bool is_skip = name.size() == skip.size() + 1 && name.starts_with(skip) &&
                              name.back() >= '1' && name.back() <= '4';
         const bool is_next = name == "gl_NextBuffer";
         if ((is_skip || is_next) && has_separate_buffers)
            return log.error(shader.location, "'{}' needs interleaved transform feedback", name);
         if (buffer >= buffer_count)
            return log.error(shader.location, "transform feedback has only {} buffers",
                             buffer_count);
         if (!is_next)
            offset += is_skip ? 4 * (name.back() - '0') : add_by_name(name, buffer, offset);
         shader.modes.xfb_strides[buffer] = offset;
         if (is_next || has_separate_buffers) {
            buffer++;
            offset = 0;
         }
      }
      shader.modes.has_transform_feedback = true;
   }

   std::vector<feedback_capture> finish(bool is_qualified)
   {
      std::ranges::stable_sort(captures, {}, [](const feedback_capture &capture) {
         return std::pair(capture.buffer, capture.offset);
      });
      for (auto first = captures.begin(); first != captures.end();) {
         const auto end = std::find_if(first, captures.end(), [&](const feedback_capture &capture) {
            return capture.buffer != first->buffer;
         });
         check_buffer({first, end}, is_qualified);
         first = end;
      }
      for (const uint32_t stride : shader.modes.xfb_strides) {
         constexpr uint32_t limit =
            resource_limits::max_transform_feedback_interleaved_components * 4;
         if (stride > limit)
            log.error(shader.location,
                      "a transform feedback stride is {} bytes, and the limit is {}", stride,
                      limit);
      }
      return std::move(captures);
   }

private:
   /// Returns the bytes that it takes.
   uint32_t add_by_name(std::string_view name, uint32_t buffer, uint32_t offset)
   {
      for (ir_variable *output : shader.variables) {
         if (output->mode != variable_mode::output)
            continue;
         std::string path(name);
         const bool is_anonymous = block_of(*output) && !has_instance_name(*output);
         std::string_view rest = name;
         if (!is_anonymous && take_identifier(rest) != linking_name(*output))
            continue;
         path = is_anonymous ? '.' + path : std::string(rest);
         feedback_capture capture{output, output->type, 0,
                                  buffer, offset,       output->qualifiers.stream};
         if (!follow(capture, path))
            continue;
         if (std::ranges::any_of(captures, [&](const feedback_capture &other) {
                return share_components(capture, other);
             }))
            log.error(shader.location, "transform feedback captures '{}' twice", name);
         // Passes keep an output that has an offset.
         if (output->qualifiers.xfb_offset == ir_qualifiers::unset) {
            output->qualifiers.xfb_offset = int16_t(std::min<uint32_t>(offset, INT16_MAX));
            output->qualifiers.xfb_buffer = buffer;
         }
         captures.push_back(capture);
         return uint32_t(captured_extent(types, capture.type).size);
      }
      log.error(shader.location,
                "transform feedback names '{}', which is no output of the {} shader", name,
                stage_name(shader.stage));
      return 0;
   }

   static bool share_components(const feedback_capture &left, const feedback_capture &right)
   {
      return left.variable == right.variable &&
             left.first_component < right.first_component + right.type->components &&
             right.first_component < left.first_component + left.type->components;
   }

   /// The captures are in order of their offsets.
   void check_buffer(std::span<const feedback_capture> contents, bool is_qualified)
   {
      const feedback_capture &first = contents.front();
      if (first.buffer >= buffer_count) {
         return log.error(first.variable->declared_at,
                          "'{}' needs more than the {} transform feedback buffers",
                          linking_name(*first.variable), buffer_count);
      }
      uint32_t &stride = shader.modes.xfb_strides[first.buffer];
      uint32_t end = 0;
      uint32_t alignment = 1;
      for (const feedback_capture &capture : contents) {
         const auto fail = [&](std::string_view fault) {
            log.error(capture.variable->declared_at, "in transform feedback buffer {}, '{}' {}",
                      capture.buffer, linking_name(*capture.variable), fault);
         };
         const capture_extent extent = captured_extent(types, capture.type);
         if (capture.offset < end)
            fail("overlaps another output");
         if (capture.stream != first.stream)
            fail("is of another stream than the rest");
         if (is_qualified && capture.offset % extent.alignment != 0)
            fail("is not aligned to its components");
         end = capture.offset + uint32_t(extent.size);
         alignment = std::max(alignment, extent.alignment);
         if (stride != 0 && end > stride)
            fail("goes past the stride");
      }
      if (is_qualified && stride % alignment != 0)
         log.error(shader.location,
                   "the stride of transform feedback buffer {} must be a multiple of {}",
                   first.buffer, alignment);
      if (stride == 0)
         stride = (end + alignment - 1) / alignment * alignment;
   }

   ir_shader &shader;
   diagnostics &log;
   type_contents types;
   std::vector<feedback_capture> captures;
};

} // namespace

std::vector<feedback_capture> link_transform_feedback(ir_shader &shader,
                                                      const link_options &options, diagnostics &log)
{
   feedback_linker linker(shader, log);
   const bool is_qualified = shader.modes.has_transform_feedback;
   if (is_qualified) {
      for (const ir_variable *variable : shader.variables) {
         if (variable->mode == variable_mode::output)
            linker.add_qualified(*variable);
      }
   } else if (!options.feedback_varyings.empty()) {
      linker.add_named(options.feedback_varyings, options.has_separate_feedback_buffers);
   }
   return linker.finish(is_qualified);
}

} // namespace tepui::glsl
