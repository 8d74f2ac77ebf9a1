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
      const lanes_list parameters = begin_stage(
         {uniform(uint64), uniform(uint64), uniform(uint32), uniform(uint64), uniform(uint64)});
      arguments = parameters[0];
      indices = code.load_vector(uint32, parameters[1]);
      attributes = parameters[3];
      columns = parameters[4];
      described.outputs = outputs.info;

      for (const ir_variable *variable : shader.variables) {
         if (variable->mode == variable_mode::input &&
             variable->qualifiers.builtin == builtin_variable::none)
            unpack_for(*variable);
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

   void unpack_for(const ir_variable &input)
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
            value.channels = unpack_lanes(*format, request_words(attribute, *format));
            fetched.push_back(value);
            return;
         }
      }
   }

   /// Has the device fetch them.
   lanes_list request_words(const vertex_attribute &attribute, const format_info &format)
   {
      const auto binding =
         std::ranges::find(state.vertex_bindings, attribute.binding, &vertex_binding::binding);
      if (binding == state.vertex_bindings.end() || attribute.binding >= max_vertex_buffers)
         refuse(fmt::format("an attribute in the missing binding {}", attribute.binding));
      if (described.attribute_count == max_vertex_attributes)
         refuse(fmt::format("reading more than {} attributes", max_vertex_attributes));
      const uint32_t first = next_column;
      next_column += format.bytes > 16 ? 8 : 4;
      described.attributes[described.attribute_count++] = {
         first,        attribute.binding,        attribute.offset,
         format.bytes, binding->is_per_instance, binding->divisor};

      const auto start = uint32_t(first * sizeof(column));
      lanes_list words;
      for (uint32_t i = 0; i < words_of(format); i++) {
         words.push_back(
            binding->is_per_instance
               ? code.load_constant(uint32, attributes, start + 4 * i)
               : code.load_vector(uint32, attributes, uint32_t(start + i * sizeof(column))));
      }
      return words;
   }

   vertex_outputs outputs;
   vertex_info described;
   std::vector<attribute_value> fetched;
   uint32_t next_column = 0;
   lanes indices;
   lanes attributes;
   lanes columns;
};

} // namespace

std::unique_ptr<host_stage> create_vertex_stage(const stage_setup &setup)
{
   return std::make_unique<vertex_stage>(setup);
}

} // namespace tepui::host
