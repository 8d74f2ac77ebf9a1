#include "compiler/targets/intel/stages/stage_target.h"

namespace tepui::intel {
namespace {

constexpr uint32_t color_targets = 8;
constexpr unsigned weight_kinds = unsigned(fragment_input::linear_sample) + 1;
constexpr unsigned payload_parts = unsigned(fragment_input::coverage) + 1;

/// The words of r1.
enum pixel_word : uint32_t { sample_ids_word, primitive_word, pixel_mask_word = 7 };
constexpr descriptor_field is_back_facing{15, 1};
constexpr descriptor_field layer_field{16, 11};
constexpr descriptor_field viewport_field{27, 4};

/// The words of a component's plane.
enum plane_word : uint32_t { along_first, along_second, at_origin = 3 };

class fragment_target final : public interpolating_target<stage_target> {
public:
   fragment_target(llvm_builder &build, diagnostics &log, const shader_setup &setup)
      : interpolating_target(build, log, setup, hardware_stage::fragment),
        // Derivatives after a discard are undefined, but many shaders count on them.
        keeps_discarded(survey.derives_after_discard &&
                        !survey.has_any(opcode::subgroup_elect, opcode::quad_swap) &&
                        !survey.computes_places)
   {
   }

   void begin() override
   {
      if (shader.modes.interlock != interlock_mode::none)
         refuse("fragment shader interlock");
      const auto flag_if = [&](bool holds, shader_flag flag) {
         metadata.flags |= holds ? flag : 0U;
      };
      flag_if(state.has_sample_shading || state.declares_sample_rate, runs_per_sample);
      flag_if(survey.has(opcode::discard) || survey.has(opcode::demote), discards);
      flag_if(shader.modes.has_early_fragment_tests, has_early_tests);
      flag_if(shader.modes.has_post_depth_coverage, has_post_depth_coverage);
      begin_function();
      const size_t targets = std::clamp<size_t>(state.color_formats->size(), 1, color_targets);
      for (uint32_t index = 0; index < targets; index++)
         surface_of({.kind = resource_kind::render_target, .element = index});
      for (llvm_value &first : part_registers)
         first = build.placeholder(build.i32);
      // Here every channel is on, and all blocks can share them. Most are dead code.
      for (unsigned kind = 0; kind < weight_kinds; kind++) {
         for (const uint32_t axis : {0, 1})
            all_weights[kind].push_back(
               call(primitive::weight, build.f32, {part_registers[kind], build.word(axis)}));
      }
      if (!(metadata.flags & discards))
         return;
      for (llvm_value *variable : {&is_demoted, &has_ended}) {
         *variable = build.allocate_variable(build.i1);
         build.store(build.boolean(false), *variable, {});
      }
   }

   void discard(llvm_value condition) override
   {
      raise(is_demoted, condition);
      if (!keeps_discarded)
         return leave_if(condition);
      raise(has_ended, condition);
      may_have_ended = true;
      llvm_value ended = call(primitive::ballot, build.i32, {build.load(build.i1, has_ended, {})},
                              purity::convergent);
      leave_if(build.compare(comparison::equal, ended, build.word((1U << simd_width) - 1)));
   }

   /// An invocation that runs on after its end could stay in a loop for ever.
   void before_outermost_loop() override
   {
      if (may_have_ended)
         leave_if(build.load(build.i1, has_ended, {}));
   }

   llvm_value begin_write() override
   {
      stage_target::begin_write();
      return build.bit_not(is_helper());
   }

   components effect(const ir_expression &operation, std::span<const components> operands) override
   {
      if (operation.op == opcode::demote) {
         raise(is_demoted, build.boolean(true));
         return {};
      }
      if (operation.op == opcode::is_helper_invocation)
         return {is_helper()};
      if (operation.op != opcode::derivative_x && operation.op != opcode::derivative_y)
         return stage_target::effect(operation, operands);
      const bool is_fine =
         derivative_precision(operation.payload.number) == derivative_precision::fine;
      const auto kind = derivative_kind(2 * is_fine + (operation.op == opcode::derivative_y));
      components result;
      for (llvm_value value : operands[0])
         result.push_back(
            build.convert(derivative(build.convert(value, build.f32), kind), build.type_of(value)));
      return result;
   }

   components subpass_coordinate() override
   {
      return {pixel(0), pixel(1),
              state.has_multiview ? driver_constant(offsetof(driver_constants, view_index))
                                  : primitive_field(layer_field)};
   }

   void end(std::span<const output_value> outputs) override
   {
      for (const output_value &output : outputs)
         collect(output);
      if (exit)
         gather_at_exit();
      write_targets();

      uint32_t next = 2;
      for (unsigned part = 0; part < payload_parts; part++) {
         build.resolve(part_registers[part], build.word(next));
         if (metadata.fragment_inputs >> part & 1)
            next += fragment_input(part) == fragment_input::sample_offsets ? 1
                    : part < weight_kinds                                  ? simd_width / 4
                                                                           : simd_width / 8;
      }
      lay_out_payload(next, 2);
   }

private:
   // Ending early

   void raise(llvm_value variable, llvm_value condition)
   {
      build.store(build.bit_or(build.load(build.i1, variable, {}), condition), variable, {});
   }

   void leave_if(llvm_value condition)
   {
      exit = exit ? exit : build.create_block();
      llvm_block rest = build.create_block();
      early_ends.push_back(build.current_block());
      build.branch(condition, exit, rest);
      build.enter(rest);
   }

   void gather_at_exit()
   {
      llvm_block last = build.current_block();
      build.branch(exit);
      build.enter(exit);
      const auto merge = [&](llvm_value &value) {
         if (!value || build.constant_bits(value))
            return;
         llvm_value phi = build.phi(build.type_of(value));
         for (llvm_block early : early_ends)
            build.add_incoming(phi, build.undefined(build.type_of(value)), early);
         build.add_incoming(phi, std::exchange(value, phi), last);
      };
      for (auto &[index, color] : colors)
         std::ranges::for_each(color, merge);
      for (llvm_value *value : {&depth, &stencil, &sample_mask})
         merge(*value);
   }

   llvm_value is_helper()
   {
      llvm_value own = build.shift_right(header_word(1, pixel_mask_word), channel_index());
      llvm_value is_uncovered =
         build.compare(comparison::equal, build.bit_and(own, build.word(1)), build.word(0));
      return is_demoted ? build.bit_or(is_uncovered, build.load(build.i1, is_demoted, {}))
                        : is_uncovered;
   }

   // Inputs

   static bool is_linear(const ir_variable &input)
   {
      return input.qualifiers.interpolation == interpolation_mode::noperspective;
   }

   static std::optional<attribute> attribute_of(const ir_variable &input, uint32_t component)
   {
      switch (input.qualifiers.builtin) {
      case builtin_variable::none:
         return attribute{attribute_kind::location, uint32_t(input.qualifiers.location),
                          is_flat(input)};
      case builtin_variable::clip_distance:
         return attribute{attribute_kind::distances, component / 4};
      case builtin_variable::primitive_id: return attribute{attribute_kind::primitive_id, 0, true};
      case builtin_variable::point_coord: return attribute{attribute_kind::point_coord};
      default: return std::nullopt;
      }
   }

   bool is_varying(const ir_variable &input, uint32_t component) const override
   {
      return attribute_of(input, component).has_value();
   }

   components weights(const ir_variable &input, pixel_point point) override
   {
      const unsigned kind =
         (is_linear(input) ? unsigned(fragment_input::linear_pixel) : 0) + unsigned(point);
      metadata.fragment_inputs |= 1U << kind;
      return all_weights[kind];
   }

   components ask_interpolator(const ir_variable &input, interpolator_message type,
                               message_call message)
   {
      metadata.flags |= asks_interpolator;
      weights(input, pixel_point::center);
      message.kind = purity::pure;
      message.form = {
         .unit = shared_function::pixel_interpolator,
         .descriptor = interpolator::type(type) | interpolator::is_linear(is_linear(input)),
         .width_bits = {interpolator::is_simd16(1)},
         .header = message.payload.empty() ? header_source::thread_header : header_source::none,
         .leading_operands = 2,
         .results = 2};
      const word_list words = send(message);
      return {build.bitcast(words[0], build.f32), build.bitcast(words[1], build.f32)};
   }

   components weights_at_sample(const ir_variable &input, llvm_value given) override
   {
      llvm_value sample =
         build.field(build.convert(given, build.i32), 0, interpolator::sample.count);
      uniform_region region(*this, {&sample}, true);
      const components found = ask_interpolator(
         input, interpolator_message::sample,
         {.surface = {build.shift_left(sample, build.word(interpolator::sample.low))}});
      region.finish();
      return found;
   }

   /// The interpolator takes sixteenths of a pixel, from -8 to 7.
   components weights_at_offset(const ir_variable &input, const components &offset) override
   {
      word_list steps;
      for (llvm_value axis : offset) {
         llvm_value scaled =
            build.multiply(build.convert(axis, build.f32), build.real(build.f32, 16));
         llvm_value whole = build.convert(build.call("llvm.floor", {scaled}), build.i32, true);
         steps.push_back(build.min(build.max(whole, build.word(-8U), true), build.word(7), true));
      }
      return ask_interpolator(input, interpolator_message::slot_offsets, {.payload = steps});
   }

   llvm_value read_varying(const ir_variable &input, uint32_t component,
                           const components &weights) override
   {
      if (input.qualifiers.interpolation == interpolation_mode::per_vertex)
         refuse("a per-vertex input of a fragment shader");
      llvm_value first = attribute_register(*attribute_of(input, component));
      const uint32_t plane = (input.qualifiers.component + component) % 4 * 16;
      llvm_type type = build.type_of(input.type->without_arrays()->base);
      const auto coefficient = [&](plane_word word) {
         return call(primitive::payload, type,
                     {first, build.word(plane + 4 * word), build.word(0)});
      };
      if (weights.empty())
         return coefficient(at_origin);
      llvm_value partial =
         build.call("llvm.fma", {weights[1], coefficient(along_second), coefficient(at_origin)});
      return build.call("llvm.fma", {weights[0], coefficient(along_first), partial});
   }

   llvm_value read_part(fragment_input part, llvm_type type, uint32_t bytes = 4)
   {
      metadata.fragment_inputs |= 1U << unsigned(part);
      return call(primitive::payload, type,
                  {part_registers[unsigned(part)], build.word(0), build.word(bytes)});
   }

   llvm_value primitive_field(descriptor_field which)
   {
      return build.field(header_word(1, primitive_word), which.low, which.count);
   }

   llvm_value pixel(uint32_t axis) { return call(primitive::pixel, build.i32, {build.word(axis)}); }

   /// Four bits for each quad.
   llvm_value sample_id()
   {
      if (!(metadata.flags & runs_per_sample))
         return build.word(0);
      llvm_value shift = build.bit_and(channel_index(), build.word(~3U));
      return build.field(build.shift_right(header_word(1, sample_ids_word), shift), 0, 4);
   }

   /// In sixteenths of a pixel, a byte for each axis.
   llvm_value sample_position(uint32_t axis)
   {
      if (!(metadata.flags & runs_per_sample))
         return build.real(build.f32, 0.5);
      llvm_value steps =
         build.field(read_part(fragment_input::sample_offsets, build.i32, 2), 8 * axis, 8);
      return build.multiply(build.convert(steps, build.f32), build.real(build.f32, 1.0 / 16));
   }

   llvm_value read_coordinate(uint32_t axis)
   {
      if (axis == 2)
         return read_part(fragment_input::depth, build.f32);
      if (axis == 3)
         return math(math_function::inverse, read_part(fragment_input::w, build.f32));
      llvm_value within = sample_position(axis);
      if (shader.modes.is_pixel_center_integer)
         within = build.subtract(within, build.real(build.f32, 0.5));
      return build.add(build.convert(pixel(axis), build.f32), within);
   }

   llvm_value read_builtin(const ir_variable &input, uint32_t component) override
   {
      switch (input.qualifiers.builtin) {
      case builtin_variable::frag_coord: return read_coordinate(component);
      case builtin_variable::front_facing:
         return build.compare(
            comparison::equal,
            build.bit_and(header_word(1, primitive_word), build.word(is_back_facing(1))),
            build.word(0));
      case builtin_variable::layer: return primitive_field(layer_field);
      case builtin_variable::viewport_index: return primitive_field(viewport_field);
      case builtin_variable::sample_id: return sample_id();
      case builtin_variable::sample_position: return sample_position(component);
      case builtin_variable::sample_mask: {
         llvm_value covered =
            component ? build.word(0) : read_part(fragment_input::coverage, build.i32);
         if (!(metadata.flags & runs_per_sample))
            return covered;
         return build.bit_and(covered, build.shift_left(build.word(1), sample_id()));
      }
      case builtin_variable::helper_invocation: return is_helper();
      // Fragments are never coarser than pixels here.
      case builtin_variable::shading_rate: return build.word(0);
      default: return read_common_input(input, component);
      }
   }

   llvm_value derivative(llvm_value value, derivative_kind kind)
   {
      return call(primitive::derivative, build.f32, {value, build.word(uint32_t(kind))},
                  purity::convergent);
   }

   // Outputs

   void set_color(uint32_t index, unsigned first, value_list values, base_type base)
   {
      if (index >= color_targets)
         refuse(fmt::format("a colour output past location {}", color_targets - 1));
      if (bit_size(base) == 64)
         refuse("a colour output of 64 bits");
      for (unsigned i = 0; i < values.size() && first + i < 4; i++) {
         if (values[i])
            colors[index][first + i] =
               build.convert(values[i], is_float(base) ? build.f32 : build.i32, is_signed(base));
      }
   }

   void collect(const output_value &output)
   {
      const ir_qualifiers &qualifiers = output.variable->qualifiers;
      const base_type base = output.variable->type->without_arrays()->base;
      const value_list scalars = output.scalars;
      if (qualifiers.is_fetched)
         refuse("fetching from the framebuffer");
      switch (qualifiers.builtin) {
      case builtin_variable::none:
         metadata.flags |= qualifiers.blend_index ? has_second_source : 0U;
         set_color(qualifiers.location + qualifiers.blend_index, qualifiers.component, scalars,
                   base);
         break;
      case builtin_variable::frag_color:
      case builtin_variable::frag_data: {
         const bool is_for_all = qualifiers.builtin == builtin_variable::frag_color;
         for (uint32_t index = 0; index < (is_for_all ? color_targets : scalars.size() / 4);
              index++)
            set_color(index, 0, scalars.subspan(is_for_all ? 0 : 4 * index), base);
         break;
      }
      case builtin_variable::frag_depth:
         depth = shader.modes.has_early_fragment_tests ? nullptr : scalars[0];
         break;
      case builtin_variable::frag_stencil_ref: stencil = scalars[0]; break;
      case builtin_variable::sample_mask: sample_mask = scalars[0]; break;
      default: refuse_builtin(*this, shader.stage, *output.variable);
      }
   }

   bool has_attachment(uint32_t index) const
   {
      return index < state.color_formats->size() && (*state.color_formats)[index];
   }

   void write_target(uint32_t index, bool is_last)
   {
      using enum render_target_layout;
      const bool is_dual = metadata.flags & has_second_source;
      message_call message{
         .form = {.unit = shared_function::render_cache,
                  .descriptor = render_target::type(render_target::write) |
                                render_target::is_last(is_last) | message::surface(index),
                  .extended_descriptor =
                     extended_message::render_target(index) |
                     extended_message::is_null_render_target(!has_attachment(index)),
                  .width_bits = {render_target::layout(simd16),
                                 render_target::layout(is_dual ? dual_source_low : simd8)},
                  .leading_operands = UINT8_MAX,
                  .first_operand_bytes = uint8_t(sample_mask ? 2 : 0),
                  .last_operand_bytes = uint8_t(stencil ? 1 : 0),
                  .is_in_pixel_order = true,
                  .ends_thread = is_last},
         .predicate = is_demoted ? build.bit_not(build.load(build.i1, is_demoted, {})) : nullptr};
      word_list &payload = message.payload;
      if (sample_mask)
         payload.push_back(sample_mask);
      for (uint32_t source = index; source <= index + is_dual; source++)
         payload.insert(payload.end(), colors[source].begin(), colors[source].end());
      for (llvm_value value : {depth, stencil}) {
         if (value)
            payload.push_back(value);
      }
      send(message);
   }

   void write_targets()
   {
      metadata.flags |= (depth ? writes_depth : 0U) | (stencil ? writes_stencil : 0U) |
                        (sample_mask ? writes_sample_mask : 0U);
      std::vector<uint32_t> written;
      for (const auto &[index, color] : colors) {
         if (has_attachment(index) && (index == 0 || !(metadata.flags & has_second_source)))
            written.push_back(index);
      }
      // Something must end the thread. An attachment that gets no colour is undefined anyway.
      if (written.empty())
         written.push_back(0);
      for (const uint32_t index : written)
         write_target(index, index == written.back());
   }

   /// A discarded invocation runs on as a helper, up to the next loop or until none is left.
   const bool keeps_discarded;
   /// Variables, if the shader discards.
   llvm_value is_demoted = nullptr;
   llvm_value has_ended = nullptr;
   bool may_have_ended = false;
   llvm_block exit = nullptr;
   std::vector<llvm_block> early_ends;

   /// By fragment_input. They are placeholders until the stage ends.
   std::array<llvm_value, payload_parts> part_registers{};
   std::array<components, weight_kinds> all_weights;

   std::map<uint32_t, std::array<llvm_value, 4>> colors;
   llvm_value depth = nullptr;
   llvm_value stencil = nullptr;
   llvm_value sample_mask = nullptr;
};

} // namespace

std::unique_ptr<stage_target> create_fragment_target(llvm_builder &build, diagnostics &log,
                                                     const shader_setup &setup)
{
   return std::make_unique<fragment_target>(build, log, setup);
}

} // namespace tepui::intel
