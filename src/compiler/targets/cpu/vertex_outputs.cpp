#include "compiler/targets/cpu/vertex_outputs.h"

#include <algorithm>

namespace tepui::host {
namespace {

/// Records are moved four words at a time.
uint32_t stride_for(uint32_t words)
{
   return 16 * std::max((words + 3) / 4, 1U);
}

const ir_shader *reader_of_records(const host_stage &stage)
{
   for (const ir_shader *later : stage.request.stages) {
      if (later->stage > stage.shader.stage && later->stage != shader_stage::fragment)
         return later;
   }
   return nullptr;
}

} // namespace

const ir_shader *find_stage(const stage_request &request, shader_stage stage)
{
   const auto found = std::ranges::find(request.stages, stage, &ir_shader::stage);
   return found == request.stages.end() ? nullptr : *found;
}

word_offset offset_of(host_stage &stage, const ir_expression &access,
                      std::span<const components> operands)
{
   if (access.operand(1)->is_constant())
      return {stage.code.constant(uint32, 0), {}};
   const lanes words = stage.code.wrap(operands[1][0], uint32);
   return {words, words.is_uniform() ? lanes() : stage.active_lanes()};
}

input_records::input_records(const ir_shader &reader)
{
   words.add_accessed(reader, opcode::load_input);
}

uint32_t input_records::stride() const
{
   return stride_for(words.count(false));
}

std::optional<uint32_t> input_records::place_of(uint32_t word) const
{
   if (!words.has_any({uint16_t(word), 1, false}))
      return std::nullopt;
   return words.rank(word, false);
}

components input_records::load(host_stage &stage, const ir_expression &access,
                               std::span<const components> operands, const lanes &records,
                               const lanes &offsets) const
{
   const ir_words reached = accessed_words(access);
   if (reached.is_patch)
      stage.refuse("an input of the patch in this stage");
   const uint32_t first = words.rank(reached.first, false);
   const auto [skipped, mask] = offset_of(stage, access, operands);
   const lanes start = offsets + skipped * 4;
   components result;
   for (uint32_t i = 0; i < access.type->rows; i++)
      result.push_back(stage.code.load(uint32, records + 4 * (first + i), start, mask).value);
   return result;
}

vertex_outputs::vertex_outputs(host_stage &stage)
   : stage(stage), places(stage.shader.variables.size())
{
   if (const ir_shader *reader = reader_of_records(stage)) {
      word_count = next.emplace(*reader).stride() / 4;
   } else {
      place_for_rasterizer();
      add_captures();
   }
   if (word_count > max_record_words)
      stage.refuse(fmt::format("a vertex of more than {} components", max_record_words));
   info.layout.stride = stride_for(word_count);
}

uint16_t vertex_outputs::reserve(uint32_t words)
{
   return uint16_t(4 * std::exchange(word_count, word_count + words));
}

uint16_t vertex_outputs::place_location(uint32_t location)
{
   locations.resize(std::max<size_t>(locations.size(), location + 1));
   if (locations[location] == vertex_layout::absent)
      locations[location] = reserve(4);
   if (location < max_varying_locations)
      info.layout.locations[location] = locations[location];
   return locations[location];
}

void vertex_outputs::place_builtin(const ir_variable &output)
{
   vertex_layout &layout = info.layout;
   const uint32_t count = output.type->components;
   const auto place = [&](uint16_t &offset) { places[output.id] = offset = reserve(count); };
   switch (output.qualifiers.builtin) {
   case builtin_variable::position: places[output.id] = 0; break;
   case builtin_variable::point_size: return place(layout.point_size);
   case builtin_variable::layer: return place(layout.layer);
   case builtin_variable::viewport_index: return place(layout.viewport_index);
   case builtin_variable::primitive_id: return place(layout.primitive_id);
   case builtin_variable::clip_distance:
      layout.clip_distance_count = uint8_t(std::min(count, 8U));
      return place(layout.clip_distances);
   case builtin_variable::cull_distance:
      layout.cull_distance_count = uint8_t(std::min(count, 8U));
      return place(layout.cull_distances);
   default: stage.refuse(fmt::format("the output '{}'", name_of(output.qualifiers.builtin)));
   }
}

void vertex_outputs::place_for_rasterizer()
{
   if (const ir_shader *fragment = find_stage(stage.request, shader_stage::fragment)) {
      for (const ir_variable *input : fragment->variables) {
         if (input->mode == variable_mode::input &&
             input->qualifiers.builtin == builtin_variable::none)
            place_location(input->qualifiers.location);
      }
   }

   std::vector<const ir_variable *> builtins;
   for (const ir_variable *output : stage.shader.variables) {
      if (output->mode != variable_mode::output)
         continue;
      const ir_qualifiers &qualifiers = output->qualifiers;
      const auto location = uint32_t(qualifiers.location);
      if (qualifiers.builtin != builtin_variable::none)
         builtins.push_back(output);
      else if (qualifiers.xfb_offset >= 0 || (location < locations.size() && locations[location]))
         places[output->id] = place_location(location) + 4 * qualifiers.component;
   }
   // They come last, so that the locations are aligned.
   for (const ir_variable *output : builtins)
      place_builtin(*output);
}

void vertex_outputs::add_captures()
{
   const ir_modes &modes = stage.shader.modes;
   if (!modes.has_transform_feedback)
      return;
   feedback_layout &feedback = info.feedback;
   std::ranges::copy(modes.xfb_strides, feedback.strides.begin());
   for (const ir_variable *output : stage.shader.variables) {
      const ir_qualifiers &qualifiers = output->qualifiers;
      if (output->mode != variable_mode::output || qualifiers.xfb_offset < 0)
         continue;
      const feedback_capture added{*places[output->id], uint16_t(qualifiers.xfb_offset),
                                   uint16_t(4 * output->type->components), qualifiers.xfb_buffer};
      if (added.destination + added.bytes > feedback.strides[added.buffer])
         stage.refuse("a captured output that goes past its buffer's stride");
      feedback.streams[added.buffer] = qualifiers.stream;

      feedback_capture &last = feedback.captures[std::max(feedback.capture_count, 1U) - 1];
      if (feedback.capture_count > 0 && last.buffer == added.buffer &&
          last.source + last.bytes == added.source &&
          last.destination + last.bytes == added.destination)
         last.bytes += added.bytes;
      else if (feedback.capture_count < max_captures)
         feedback.captures[feedback.capture_count++] = added;
      else
         stage.refuse(fmt::format("capturing more than {} outputs", max_captures));
   }
}

void vertex_outputs::write(const lanes &columns, const ir_variable &output, uint32_t component,
                           llvm_value value) const
{
   std::optional<uint32_t> word;
   if (!next && places[output.id])
      word = *places[output.id] / 4 + component;
   else if (const std::optional<ir_words> own = words_of(output); next && own)
      word = next->place_of(own->first + component);
   if (word && value) {
      const lanes scalars = stage.code.wrap(value, output.type->without_arrays()->base);
      stage.code.store_vector(scalars.spread(), columns, uint32_t(*word * sizeof(column)));
   }
}

void vertex_outputs::write(const lanes &columns, std::span<const output_value> outputs) const
{
   for (const output_value &output : outputs) {
      for (uint32_t i = 0; i < output.scalars.size(); i++)
         write(columns, *output.variable, i, output.scalars[i]);
   }
}

} // namespace tepui::host
