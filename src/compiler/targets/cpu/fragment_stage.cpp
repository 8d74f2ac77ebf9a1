// A fragment shader reads and writes one fragment_group. The rasteriser does all that depends on
// the draw's state, so there is one version of the code, and little of it beside the shader's own.

#include "compiler/ir/visit.h"
#include "compiler/targets/cpu/fragment_group.h"
#include "compiler/targets/cpu/host_stage.h"

namespace tepui::host {
namespace {

using group_layout = fragment_group;

constexpr uint32_t row_bytes = sizeof(group_layout::quad_words);
constexpr uint32_t color_outputs = std::extent_v<decltype(group_layout::colors)>;

class fragment_stage final : public host_stage {
public:
   explicit fragment_stage(const stage_setup &setup) : host_stage(setup)
   {
      described.has_early_tests =
         shader.modes.has_early_fragment_tests || shader.modes.has_post_depth_coverage;
      described.runs_per_sample = state.has_sample_shading || state.declares_sample_rate;
      walk_statements(shader.entry->body, [&](ir_statement &statement) { note(statement); });
   }

   void build_function() override
   {
      group = begin_stage({uniform(uint64)})[0];
      word = code.load_vector(uint32, group, offsetof(group_layout, fragments));
      const lanes is_live = live_samples() != 0;
      is_not_helper = lane_variable(code, varying(boolean), is_live);
      if (described.discards)
         write(offsetof(group_layout, kept_samples), code.constant(uint32, 0));
      run_shader(running_lanes(is_live));
   }

   std::string info() const override { return bytes_of(described); }

   lanes writing_lanes() override { return active_lanes() & is_not_helper.get(); }

   lanes_list subpass_coordinate() override
   {
      return {pixel(0), pixel(1), code.load_constant(int32, group, offsetof(group_layout, layer))};
   }

   llvm_value read_input(const ir_variable &input, uint32_t component) override
   {
      const as_written exact(build);
      const ir_qualifiers &qualifiers = input.qualifiers;
      const base_type base = input.type->without_arrays()->base;
      if (qualifiers.is_fetched)
         return fetched(input).as(base).value;
      if (const std::optional<input_place> place = place_of(input, component)) {
         if (is_flat(input))
            return flat(*place).as(base).value;
         const point where = described.runs_per_sample ? own_sample()
                             : qualifiers.is_centroid  ? centroid()
                                                       : center();
         return interpolated(input, *place, where).value;
      }
      if (llvm_value common = read_common_input(input, component))
         return common;
      return read_builtin(input, component).to(base).value;
   }

protected:
   llvm_value interpolate(opcode op, const ir_variable &input, uint32_t component,
                          const components &where) override
   {
      const std::optional<input_place> place = place_of(input, component);
      if (!place || is_flat(input))
         return read_input(input, component);
      const as_written exact(build);
      const point at = op == opcode::interpolate_at_centroid ? centroid()
                       : op == opcode::interpolate_at_sample
                          ? sample_position(code.wrap(build.convert(where[0], build.i32), uint32))
                          : point{offset_from_center(where[0]), offset_from_center(where[1])};
      return interpolated(input, *place, at).value;
   }

   /// The emitter turns the lanes off, and write_outputs keeps no samples for them.
   void discard(llvm_value) override {}

   components stage_effect(const ir_expression &operation,
                           std::span<const components> operands) override
   {
      switch (operation.op) {
      case opcode::demote: is_not_helper.set(is_not_helper.get() & !active_lanes()); return {};
      case opcode::is_helper_invocation: return {(!is_not_helper.get()).value};
      default: return host_stage::stage_effect(operation, operands);
      }
   }

   void write_outputs(std::span<const output_value> outputs) override
   {
      lanes kept = code.constant(uint32, ~0U);
      std::array<std::array<lanes, 4>, color_outputs> colors;
      for (const output_value &output : outputs) {
         const ir_qualifiers &qualifiers = output.variable->qualifiers;
         if (qualifiers.builtin == builtin_variable::none) {
            collect_color(output, colors);
            continue;
         }
         if (!output.scalars[0])
            continue;
         const lanes value =
            code.wrap(output.scalars[0], output.variable->type->without_arrays()->base);
         if (qualifiers.builtin == builtin_variable::sample_mask) {
            described.writes_sample_mask = true;
            kept = value.as(uint32);
         } else if (qualifiers.builtin == builtin_variable::frag_depth) {
            described.writes_depth = true;
            write(offsetof(group_layout, depth), value);
         } else if (qualifiers.builtin == builtin_variable::frag_stencil_ref) {
            described.writes_stencil = true;
            write(offsetof(group_layout, stencil), value);
         } else {
            refuse(fmt::format("the output '{}'", name_of(qualifiers.builtin)));
         }
      }
      write_colors(colors);
      if (described.discards || described.writes_sample_mask)
         write(offsetof(group_layout, kept_samples), select(writing_lanes(), kept, 0));
   }

private:
   /// Within a pixel.
   using point = std::array<lanes, 2>;

   struct input_place {
      uint32_t group;
      uint32_t component;
   };

   /// Inputs are computed one way, whatever expression happens to read them.
   struct as_written {
      explicit as_written(llvm_builder &build) : build(build), was_precise(build.is_precise())
      {
         build.set_precise(true);
      }
      ~as_written() { build.set_precise(was_precise); }

      llvm_builder &build;
      bool was_precise;
   };

   void note(ir_statement &statement)
   {
      if (const auto *assign = statement.as<ir_assign>())
         described.writes_memory |= assign->target->op == opcode::buffer_at;
      if (const auto *effect = statement.as<ir_effect>()) {
         const opcode op = effect->operation->op;
         described.discards |= op == opcode::discard || op == opcode::demote;
         described.writes_memory |=
            op == opcode::image_store ||
            (op >= opcode::atomic_store && op <= opcode::atomic_compare_exchange);
      }
   }

   /// The quads that have a fragment.
   lanes running_lanes(const lanes &is_live)
   {
      const lanes pair = is_live | shuffle(is_live, [](unsigned lane) { return lane ^ 1; });
      return pair | shuffle(pair, [](unsigned lane) { return lane ^ 2; });
   }

   // The group

   lanes field(int shift, int bits) const { return word >> shift & ((1U << bits) - 1); }

   lanes of_quad(base_type type, size_t offset, uint32_t component)
   {
      return shuffle(code.load_vector(type, group, uint32_t(offset)),
                     [=](unsigned lane) { return lane / 4 * 4 + component; });
   }

   void write(size_t offset, const lanes &value)
   {
      code.store_vector(value.spread(), group, uint32_t(offset));
   }

   static size_t color_offset(uint32_t index, uint32_t channel)
   {
      return offsetof(group_layout, colors) + (4 * index + channel) * row_bytes;
   }

   // Positions

   lanes in_tile(uint32_t axis) const
   {
      return field(axis ? fragment_word::y_shift : fragment_word::x_shift,
                   fragment_word::position_bits)
         .as(int32);
   }

   lanes pixel(uint32_t axis)
   {
      const uint32_t offset = axis ? offsetof(group_layout, y) : offsetof(group_layout, x);
      return in_tile(axis) + code.load_constant(int32, group, offset);
   }

   lanes sample_index() const
   {
      return field(fragment_word::sample_shift, fragment_word::sample_bits);
   }

   lanes coverage() const { return field(fragment_word::covered_shift, fragment_word::mask_bits); }

   lanes live_samples() const { return field(fragment_word::live_shift, fragment_word::mask_bits); }

   static point center() { return {0.5F, 0.5F}; }

   point sample_position(const lanes &sample)
   {
      const lanes sixteenths =
         code.load_constant(uint32, group, offsetof(group_layout, sample_positions)) >> sample * 8;
      return {(sixteenths & 15).as(int32).to(float32) * 0.0625F,
              (sixteenths >> 4 & 15).as(int32).to(float32) * 0.0625F};
   }

   point own_sample()
   {
      return described.runs_per_sample ? sample_position(sample_index()) : center();
   }

   /// The centre if all samples are covered or none is, and otherwise the first that is.
   point centroid()
   {
      constexpr uint32_t first_set_bits = 0x12131210;
      const lanes covered = coverage();
      const point sample =
         sample_position(code.constant(uint32, first_set_bits) >> covered * 2 & 3);
      const lanes is_partial = covered - 1 < 14;
      return {select(is_partial, sample[0], 0.5F), select(is_partial, sample[1], 0.5F)};
   }

   lanes offset_from_center(llvm_value offset) { return code.wrap(offset, float32) + 0.5F; }

   lanes plane(group_layout::plane_value value, const point &where)
   {
      described.reads_planes = true;
      const auto position = [&](uint32_t axis) {
         return in_tile(axis).to(float32) +
                of_quad(float32, offsetof(group_layout, placement), axis) + where[axis];
      };
      const auto row = [&](uint32_t index) {
         return of_quad(float32, offsetof(group_layout, planes) + index * row_bytes, value);
      };
      if (value == group_layout::plane_depth)
         return (row(0) + row(2) * position(1)) + row(1) * position(0);
      return multiply_add(row(1), position(0), multiply_add(row(2), position(1), row(0)));
   }

   // Inputs

   static bool is_flat(const ir_variable &input)
   {
      return input.qualifiers.interpolation == interpolation_mode::flat ||
             !input.type->without_arrays()->is_float();
   }

   std::optional<input_place> place_of(const ir_variable &input, uint32_t component) const
   {
      const auto in_groups = [&](uint32_t first, uint32_t end, uint32_t word_index) {
         if (first + word_index / 4 >= end)
            refuse(fmt::format("an input as far on as '{}'", input.name ? input.name : ""));
         return input_place{first + word_index / 4, word_index % 4};
      };
      switch (input.qualifiers.builtin) {
      case builtin_variable::none:
         return in_groups(input.qualifiers.location, fragment_info::clip_distance_group,
                          input.qualifiers.component + component);
      case builtin_variable::clip_distance:
         return in_groups(fragment_info::clip_distance_group, fragment_info::cull_distance_group,
                          component);
      case builtin_variable::cull_distance:
         return in_groups(fragment_info::cull_distance_group, fragment_info::point_coord_group,
                          component);
      case builtin_variable::point_coord:
         return input_place{fragment_info::point_coord_group, component};
      default: return std::nullopt;
      }
   }

   lanes flat(input_place place)
   {
      described.flat_inputs |= uint64_t(1) << place.group;
      return of_quad(uint32, offsetof(group_layout, flat) + place.group * row_bytes,
                     place.component);
   }

   lanes interpolated(const ir_variable &input, input_place place, const point &where)
   {
      lanes i = plane(group_layout::i_over_w, where);
      lanes j = plane(group_layout::j_over_w, where);
      if (input.qualifiers.interpolation == interpolation_mode::noperspective) {
         i = i * flat({fragment_info::vertex_w_group, 1}).as(float32);
         j = j * flat({fragment_info::vertex_w_group, 2}).as(float32);
      } else {
         const lanes w = 1.0F / plane(group_layout::inverse_w, where);
         i = i * w;
         j = j * w;
      }
      described.interpolated_inputs |= uint64_t(1) << place.group;
      const auto row = [&](uint32_t index) {
         return of_quad(
            float32, offsetof(group_layout, interpolated) + (3 * place.group + index) * row_bytes,
            place.component);
      };
      return multiply_add(j, row(2), multiply_add(i, row(1), row(0)));
   }

   lanes fetched(const ir_variable &input)
   {
      const uint32_t index = color_index(input.qualifiers);
      described.fetched_colors |= 1U << index;
      return code.load_vector(uint32, group,
                              uint32_t(color_offset(index, input.qualifiers.component)));
   }

   lanes read_coordinate(uint32_t component)
   {
      const point where = own_sample();
      if (component >= 2)
         return plane(component == 2 ? group_layout::plane_depth : group_layout::inverse_w, where);
      const lanes value = pixel(component).to(float32) + where[component];
      return shader.modes.is_pixel_center_integer ? value - 0.5F : value;
   }

   lanes read_builtin(const ir_variable &input, uint32_t component)
   {
      const auto of_primitive = [&](group_layout::primitive_value value) {
         return flat({fragment_info::primitive_group, value});
      };
      switch (input.qualifiers.builtin) {
      case builtin_variable::frag_coord: return read_coordinate(component);
      case builtin_variable::front_facing: return of_primitive(group_layout::is_front_facing) != 0;
      case builtin_variable::primitive_id: return of_primitive(group_layout::primitive_id);
      case builtin_variable::layer: return of_primitive(group_layout::layer_value);
      case builtin_variable::viewport_index: return of_primitive(group_layout::viewport_index);
      case builtin_variable::view_index:
         return code.load_constant(int32, group, offsetof(group_layout, view));
      case builtin_variable::sample_id: return sample_index();
      case builtin_variable::sample_position: return sample_position(sample_index())[component];
      case builtin_variable::sample_mask:
         if (component > 0)
            return code.constant(uint32, 0);
         return shader.modes.has_post_depth_coverage ? live_samples() : coverage();
      case builtin_variable::helper_invocation: return !is_not_helper.get();
      default: refuse(fmt::format("the input '{}'", name_of(input.qualifiers.builtin)));
      }
   }

   // Colours

   uint32_t color_index(const ir_qualifiers &qualifiers) const
   {
      const uint32_t index = qualifiers.location + qualifiers.blend_index;
      if (index >= color_outputs)
         refuse(fmt::format("a colour output past location {}", color_outputs - 1));
      return index;
   }

   void collect_color(const output_value &output,
                      std::array<std::array<lanes, 4>, color_outputs> &colors)
   {
      const ir_qualifiers &qualifiers = output.variable->qualifiers;
      const base_type base = output.variable->type->base;
      const base_type wide = is_float(base) ? float32 : integer_base(32, is_signed(base));
      const uint32_t index = color_index(qualifiers);
      for (uint32_t i = 0; i < output.scalars.size() && qualifiers.component + i < 4; i++) {
         if (!output.scalars[i])
            continue;
         colors[index][qualifiers.component + i] = code.wrap(output.scalars[i], base).to(wide);
         described.writes_second_source |= qualifiers.blend_index;
         described.written_colors |= !qualifiers.blend_index << index;
         described.integer_colors |= !is_float(base) << index;
      }
   }

   /// Channels that the shader leaves alone are those of (0, 0, 0, 1).
   void write_colors(const std::array<std::array<lanes, 4>, color_outputs> &colors)
   {
      for (uint32_t index = 0; index < color_outputs; index++) {
         if (std::ranges::none_of(colors[index], &lanes::exists))
            continue;
         const base_type type = described.integer_colors >> index & 1 ? int32 : float32;
         for (uint32_t channel = 0; channel < 4; channel++) {
            const lanes &value = colors[index][channel];
            write(color_offset(index, channel),
                  value.exists() ? value : code.constant(type, int(channel == 3)));
         }
      }
   }

   fragment_info described;
   lanes group;
   lanes word;
   lane_variable is_not_helper;
};

} // namespace

std::unique_ptr<host_stage> create_fragment_stage(const stage_setup &setup)
{
   return std::make_unique<fragment_stage>(setup);
}

} // namespace tepui::host
