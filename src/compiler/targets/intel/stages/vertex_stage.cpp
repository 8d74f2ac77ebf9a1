#include "compiler/targets/intel/stages/stage_target.h"

namespace tepui::intel {
namespace {

constexpr uint32_t handles_register = 1;
constexpr uint32_t output_locations = 32;
constexpr size_t most_distances = 8;

enum vertex_id_channel : uint32_t { first_vertex, first_instance, vertex_number, instance_number };
enum header_channel : uint32_t { layer_channel = 1, viewport_channel, point_size_channel };

class vertex_target final : public stage_target {
public:
   vertex_target(llvm_builder &build, diagnostics &log, const shader_setup &setup)
      : stage_target(build, log, setup, hardware_stage::vertex)
   {
   }

   void begin() override
   {
      if (shader.modes.has_transform_feedback)
         refuse("transform feedback");
      begin_function();
   }

   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      const auto id = [&](vertex_id_channel which) {
         return channel({attribute_kind::vertex_ids}, which);
      };
      switch (input.qualifiers.builtin) {
      case builtin_variable::none: return read_attribute(input, component);
      case builtin_variable::vertex_index:
      case builtin_variable::vertex_id: return build.add(id(vertex_number), id(first_vertex));
      case builtin_variable::instance_index:
         return build.add(id(instance_number), id(first_instance));
      case builtin_variable::instance_id: return id(instance_number);
      case builtin_variable::base_vertex: return id(first_vertex);
      case builtin_variable::base_instance: return id(first_instance);
      case builtin_variable::draw_index: return channel({attribute_kind::draw_index}, 0);
      default: return read_common_input(input, component);
      }
   }

   void end(std::span<const output_value> outputs) override
   {
      for (unsigned i = 0; i < 4; i++)
         slots[position_slot][i] = build.real(build.f32, i == 3);
      for (const output_value &output : outputs)
         collect(output);
      if (state.has_multiview)
         set_header(layer_channel, writes_layer,
                    driver_constant(offsetof(driver_constants, view_index)));
      place_distances();
      write_slots();
      lay_out_payload(handles_register + 1, 4);
   }

private:
   llvm_value channel(const attribute &source, uint32_t index)
   {
      return call(primitive::payload, build.i32,
                  {attribute_register(source), build.word(index * register_bytes), build.word(4)});
   }

   llvm_value read_attribute(const ir_variable &input, uint32_t component)
   {
      const auto place = uint32_t(input.qualifiers.location);
      const base_type base = input.type->base;
      if (bit_size(base) == 64)
         refuse("a vertex attribute of 64 bits");
      if (!std::ranges::count(*state.vertex_attributes, place, &vertex_attribute::location))
         log.fatal(input.declared_at.is_known() ? input.declared_at : location,
                   "the pipeline has no vertex attribute at location {}", place);
      llvm_value word = channel({attribute_kind::location, place},
                                std::min(input.qualifiers.component + component, 3U));
      return build.convert(is_float(base) ? build.bitcast(word, build.f32) : word,
                           build.type_of(base));
   }

   void set_header(header_channel which, shader_flag flag, llvm_value value)
   {
      if (!value)
         return;
      llvm_value zero = build.word(0);
      slots.try_emplace(header_slot, slot_values{zero, zero, zero, zero}).first->second[which] =
         value;
      metadata.flags |= flag;
   }

   void collect(const output_value &output)
   {
      const ir_qualifiers &qualifiers = output.variable->qualifiers;
      llvm_value first = output.scalars[0];
      switch (qualifiers.builtin) {
      case builtin_variable::none:
         if (uint32_t(qualifiers.location) >= output_locations)
            refuse(fmt::format("an output past location {}", output_locations - 1));
         if (first)
            slots[first_location_slot + qualifiers.location][qualifiers.component] = first;
         break;
      case builtin_variable::position:
         for (unsigned i = 0; i < 4; i++) {
            if (output.scalars[i])
               slots[position_slot][i] = output.scalars[i];
         }
         break;
      case builtin_variable::point_size:
         return set_header(point_size_channel, writes_point_size, first);
      case builtin_variable::layer: return set_header(layer_channel, writes_layer, first);
      case builtin_variable::viewport_index:
         return set_header(viewport_channel, writes_viewport, first);
      case builtin_variable::clip_distance: clip = output.scalars; break;
      case builtin_variable::cull_distance: cull = output.scalars; break;
      default: refuse_builtin(*this, shader.stage, *output.variable);
      }
   }

   void place_distances()
   {
      if (clip.size() + cull.size() > most_distances)
         refuse(fmt::format("having more than {} clip and cull distances", most_distances));
      metadata.clip_distances = uint32_t(clip.size());
      metadata.cull_distances = uint32_t(cull.size());
      clip.insert(clip.end(), cull.begin(), cull.end());
      for (uint32_t i = 0; i < clip.size(); i++)
         slots[distance_slot + i / 4][i % 4] = clip[i] ? clip[i] : build.word(0);
   }

   /// A message writes one slot, or two that are neighbours.
   void write_slots()
   {
      metadata.vertex_slots = slots.rbegin()->first + 1;
      llvm_value handles = call(primitive::payload, build.i32,
                                {build.word(handles_register), build.word(0), build.word(4)});
      for (auto next = slots.begin(); next != slots.end();) {
         const uint32_t first = next->first;
         message_call message{.form = {.unit = shared_function::urb,
                                       .descriptor = urb::type(urb::simd8_write) |
                                                     urb::offset(first) | message::has_header(1)},
                              .payload = {handles}};
         for (; next != slots.end() && next->first < first + 2; ++next)
            message.payload.insert(message.payload.end(), next->second.begin(), next->second.end());
         message.form.ends_thread = next == slots.end();
         send(message);
      }
   }

   using slot_values = std::array<llvm_value, 4>;
   std::map<uint32_t, slot_values> slots;
   word_list clip;
   word_list cull;
};

} // namespace

std::unique_ptr<stage_target> create_vertex_target(llvm_builder &build, diagnostics &log,
                                                   const shader_setup &setup)
{
   return std::make_unique<vertex_target>(build, log, setup);
}

} // namespace tepui::intel
