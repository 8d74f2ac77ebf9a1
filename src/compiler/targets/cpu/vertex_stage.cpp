#include "compiler/targets/cpu/geometry_stages.h"
#include "compiler/targets/cpu/lane_texels.h"
#include "compiler/targets/cpu/vertex_outputs.h"

#include <algorithm>

namespace tepui::host {
namespace {

class vertex_stage final : public pre_raster_stage {
public:
   explicit vertex_stage(const stage_setup &setup) : pre_raster_stage(setup), outputs(*this) {}

   void build_function() override
   {
      const lanes_list parameters =
         begin_stage({uniform(uint64), uniform(uint64), uniform(uint32), uniform(uint64)});
      arguments = parameters[0];
      indices = code.load_vector(uint32, parameters[1]);
      columns = parameters[3];
      described.outputs = outputs.info;

      for (const ir_variable *variable : shader.variables) {
         if (variable->mode == variable_mode::input &&
             variable->qualifiers.builtin == builtin_variable::none)
            fetch_for(*variable);
      }
      run_shader(code.lane_index() < parameters[2]);
   }

   std::string info() const override { return bytes_of(described); }

private:
   struct attribute_value {
      const vertex_attribute *attribute;
      const format_info *format;
      lanes_list channels;

      /// Three or four 64-bit channels take two locations.
      bool has_location(uint32_t wanted) const
      {
         return wanted - attribute->location < (format->bytes > 16 ? 2U : 1U);
      }
   };

   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      using enum builtin_variable;
      switch (input.qualifiers.builtin) {
      case none: return read_attribute(input, component).value;
      case vertex_id:
      case vertex_index: return indices.value;
      case instance_id: return argument(offsetof(vertex_arguments, instance)).value;
      case instance_index:
         return (argument(offsetof(vertex_arguments, instance)) +
                 argument(offsetof(vertex_arguments, base_instance)))
            .value;
      case base_vertex: return argument(offsetof(vertex_arguments, base_vertex)).value;
      case base_instance: return argument(offsetof(vertex_arguments, base_instance)).value;
      case draw_index: return argument(offsetof(vertex_arguments, draw_index)).value;
      case view_index: return argument(offsetof(vertex_arguments, view)).value;
      default: return read_other_input(input, component);
      }
   }

   void write_outputs(std::span<const output_value> values) override
   {
      outputs.write(columns, values);
   }

   const attribute_value *fetched_at(uint32_t wanted) const
   {
      const auto found = std::ranges::find_if(
         fetched, [&](const attribute_value &value) { return value.has_location(wanted); });
      return found == fetched.end() ? nullptr : &*found;
   }

   lanes read_attribute(const ir_variable &input, uint32_t component)
   {
      const base_type wanted = input.type->base;
      const auto at = uint32_t(input.qualifiers.location);
      const attribute_value *value = fetched_at(at);
      uint32_t channel = component + input.qualifiers.component / (bit_size(wanted) == 64 ? 2 : 1);
      if (!value)
         return code.constant(wanted, channel == 3 ? 1 : 0);
      channel += 2 * (at - value->attribute->location);
      const lanes &number = value->channels[std::min(channel, 3U)];
      if (is_float(number.type) == is_float(wanted))
         return number.to(wanted);
      // OpenGL lets an attribute have the wrong kind of number, and programs expect its bits.
      return bit_size(number.type) == bit_size(wanted) ? number.as(wanted) : number.to(wanted);
   }

   // Fetching

   void fetch_for(const ir_variable &input)
   {
      const auto at = uint32_t(input.qualifiers.location);
      if (fetched_at(at))
         return;
      for (const vertex_attribute &attribute : *state.vertex_attributes) {
         const format_info *format = find_format(attribute.format);
         if (!format || !format->is_color() || format->is_compressed())
            refuse(fmt::format("the vertex format {}", attribute.format));
         attribute_value value{&attribute, format, {}};
         if (value.has_location(at)) {
            value.channels = unpack_lanes(*format, fetch_words(attribute, *format));
            fetched.push_back(value);
            return;
         }
      }
   }

   lanes_list fetch_words(const vertex_attribute &attribute, const format_info &format)
   {
      const auto binding =
         std::ranges::find(state.vertex_bindings, attribute.binding, &vertex_binding::binding);
      if (binding == state.vertex_bindings.end() || attribute.binding >= max_vertex_buffers)
         refuse(fmt::format("an attribute in the missing binding {}", attribute.binding));
      if (described.attribute_count == max_vertex_attributes)
         refuse(fmt::format("reading more than {} attributes", max_vertex_attributes));
      const size_t source =
         offsetof(vertex_arguments, sources) + described.attribute_count * sizeof(attribute_source);
      described.attributes[described.attribute_count++] = {attribute.binding, attribute.offset,
                                                           format.bytes, binding->is_per_instance,
                                                           binding->divisor};

      const lanes address = argument(source + offsetof(attribute_source, address), uint64);
      lanes offset = code.constant(uint32, 0);
      lanes is_within;
      if (!binding->is_per_instance) {
         offset = indices * argument(source + offsetof(attribute_source, stride));
         is_within = indices < argument(source + offsetof(attribute_source, count));
      }

      lanes_list words;
      for (uint32_t first = 0; first + 4 <= format.bytes; first += 4)
         words.push_back(code.load(uint32, address + first, offset, is_within));
      if (const uint32_t rest = format.bytes % 4)
         words.push_back(load_bytes(address + (format.bytes - rest), offset, rest, is_within));
      return words;
   }

   /// Fewer than four. There are no gathers of those, and a whole word could reach into a page that
   /// is not there, but the aligned words around the bytes cannot.
   lanes load_bytes(const lanes &address, const lanes &offset, uint32_t count, const lanes &mask)
   {
      const lanes base = address & ~uint64_t(3);
      const lanes first = offset + (address.to(uint32) & 3);
      const lanes shift = (first & 3) * 8;
      const lanes low = code.load(uint32, base, first & ~3U, mask) >> shift;
      if (count == 1)
         return low;
      return low | code.load(uint32, base, (first + (count - 1)) & ~3U, mask) << (32 - shift);
   }

   vertex_outputs outputs;
   vertex_info described;
   std::vector<attribute_value> fetched;
   lanes indices;
   lanes columns;
};

} // namespace

std::unique_ptr<host_stage> create_vertex_stage(const stage_setup &setup)
{
   return std::make_unique<vertex_stage>(setup);
}

} // namespace tepui::host
