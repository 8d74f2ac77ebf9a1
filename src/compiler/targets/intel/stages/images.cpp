#include "compiler/targets/intel/stages/stage_target.h"

namespace tepui::intel {
namespace {

using role = texture_role;

constexpr size_t longest_sampler_message = 11;
constexpr uint32_t cube_faces = 6;

message_form sampler_form(sampler_message type, size_t operands)
{
   return {.unit = shared_function::sampler,
           .descriptor = sampler_descriptor::type(type),
           .width_bits = {sampler_descriptor::simd_mode(2), sampler_descriptor::simd_mode(1),
                          sampler_descriptor::simd_mode(1)},
           .is_simd8_only = 2 * operands > longest_sampler_message ||
                            type == sampler_message::sample_gradients ||
                            type == sampler_message::sample_gradients_compare,
           .results = 4,
           .spare = spare_results::masked};
}

/// The width, the height, the depth or layers, and the levels.
word_list query_sizes(stage_target &target, const bound_surface &surface)
{
   return target.send({.form = sampler_form(sampler_message::query_size, 1),
                       .kind = purity::pure,
                       .surface = surface,
                       .payload = {target.build.word(0)}});
}

/// One texture or image operation.
class image_emitter {
public:
   image_emitter(stage_target &target, const texture_call &given)
      : target(target), build(target.build), call(given), zero(build.word(0))
   {
      if (bit_size(call.shape.texel) == 64)
         target.refuse("an image of 64-bit texels");
      for (unsigned which = 0; which < texture_role_count; which++) {
         const bool has_sign = role(which) != role::value || is_signed(call.shape.texel);
         for (llvm_value &scalar : call.operands[which])
            scalar =
               build.convert(scalar, build.is_float(scalar) ? build.f32 : build.i32, has_sign);
      }
      const bool is_combined =
         !call.sampler.variable ||
         (call.sampler.variable == call.image.variable && call.sampler.index == call.image.index);
      const bool may_differ = call.image.is_divergent || call.sampler.is_divergent;
      if (is_combined) {
         region.emplace(target, std::initializer_list<llvm_value *>{&call.image.index}, may_differ);
         call.sampler = call.image;
      } else {
         region.emplace(target,
                        std::initializer_list<llvm_value *>{&call.image.index, &call.sampler.index},
                        may_differ);
      }
      surface = target.surface_of(call.image);
   }

   components emit()
   {
      const word_list words = perform();
      region->finish();
      components result;
      for (unsigned i = 0; i < call.result->rows && !words.empty(); i++) {
         const base_type base = call.result->base;
         result.push_back(build.convert(
            build.bitcast(words[i], is_float(base) ? build.f32 : build.i32), build.type_of(base)));
      }
      return result;
   }

   llvm_value atomic(const atomic_call &operation)
   {
      message_call message = typed_message(data_cache1_message::typed_atomic);
      message.form.width_bits = {0, 0, data_port::typed_atomic_is_high(1)};
      if (operation.op != opcode::atomic_load)
         message.predicate = target.begin_write();
      llvm_value before = target.send_atomic(std::move(message), operation);
      region->finish();
      return before;
   }

private:
   word_list perform()
   {
      switch (call.op) {
      case opcode::sample:
      case opcode::sample_lod: return sample();
      case opcode::gather: return gather();
      case opcode::query_lod: return query_lod();
      case opcode::fetch: return fetch();
      case opcode::image_load:
         return call.shape.dimension == image_dimension::subpass ? fetch() : load();
      case opcode::image_store: return store();
      case opcode::texture_samples:
         return send_to_sampler(sampler_message::query_samples, {}, {zero}, 0, true);
      case opcode::texture_levels: return {query_sizes(target, surface)[3]};
      default: return size();
      }
   }

   llvm_value scalar(role which) const { return call[which][0]; }
   bool is_zero(role which) const
   {
      return !call.has(which) || build.constant_bits(scalar(which)) == 0;
   }
   bool is_cube() const { return call.shape.dimension == image_dimension::cube; }
   llvm_value magnitude(llvm_value value) { return build.call("llvm.fabs", {value}); }

   word_list send_to_sampler(sampler_message type, word_list operands, const bound_sampler &sampler,
                             uint32_t header_bits, bool needs_header)
   {
      message_call message{sampler_form(type, operands.size()),
                           purity::pure,
                           {build.bit_or(surface.descriptor, sampler.descriptor), surface.handle},
                           std::move(operands)};
      if (needs_header || header_bits || sampler.states) {
         message.form.header = header_source::thread_header;
         message.form.header_words = {2, 3};
         message.header = {build.word(header_bits),
                           sampler.states ? sampler.states : target.own_sampler_states()};
      }
      if (call.op == opcode::gather)
         message.form.spare = spare_results::returned;
      if (call.op == opcode::sample || call.op == opcode::query_lod)
         message.kind = purity::convergent;
      return target.send(message);
   }

   // With a sampler

   /// Nothing unless it is constant and fits.
   std::optional<uint32_t> pack_offset(const components &offset) const
   {
      uint32_t bits = 0;
      for (unsigned axis = 0; axis < offset.size(); axis++) {
         const std::optional<uint64_t> known = build.constant_bits(offset[axis]);
         if (!known || uint32_t(*known + 8) > 15)
            return std::nullopt;
         bits |= sampler_header::offsets[axis](*known);
      }
      return bits;
   }

   llvm_value major_axis(const components &direction)
   {
      return build.max(build.max(magnitude(direction[0]), magnitude(direction[1])),
                       magnitude(direction[2]));
   }

   /// The sampler wants a direction that ends on the cube.
   components coordinates()
   {
      if (call.shape.is_multisampled || call.shape.dimension == image_dimension::buffer)
         target.refuse("sampling a buffer or a multisampled texture");
      components coordinate = call[role::coordinate];
      if (is_cube()) {
         llvm_value scale = target.math(math_function::inverse, major_axis(coordinate));
         for (unsigned axis = 0; axis < 3; axis++)
            coordinate[axis] = build.multiply(coordinate[axis], scale);
      }
      return coordinate;
   }

   /// The sampler does not project gradients onto a cube's face. With the direction P on the cube
   /// and m its major axis, the change on the face is (dP - P * dP[m] * P[m]) / |m|, which is 0
   /// along m.
   llvm_value level_on_cube(const components &on_cube)
   {
      const components &given = call[role::coordinate];
      llvm_value major = major_axis(given);
      llvm_value steepest = nullptr;
      for (const role which : {role::gradient_x, role::gradient_y}) {
         const components &gradient = call[which];
         llvm_value outward = build.multiply(gradient[0], on_cube[0]);
         for (const unsigned axis : {1, 2}) {
            outward = build.select(build.compare(comparison::equal, magnitude(given[axis]), major),
                                   build.multiply(gradient[axis], on_cube[axis]), outward);
         }
         llvm_value squared = build.real(build.f32, 0);
         for (unsigned axis = 0; axis < 3; axis++) {
            llvm_value change =
               build.subtract(gradient[axis], build.multiply(on_cube[axis], outward));
            squared = build.add(squared, build.multiply(change, change));
         }
         steepest = steepest ? build.max(steepest, squared) : squared;
      }
      llvm_value texels = build.multiply(build.convert(query_sizes(target, surface)[0], build.f32),
                                         target.math(math_function::inverse, major));
      llvm_value level =
         build.call("llvm.log2", {build.multiply(steepest, build.multiply(texels, texels))});
      return build.call("llvm.fma", {level, build.real(build.f32, 0.5), build.real(build.f32, -1)});
   }

   llvm_value level_of_gradients()
   {
      const word_list sizes = query_sizes(target, surface);
      llvm_value steepest = nullptr;
      for (const role which : {role::gradient_x, role::gradient_y}) {
         llvm_value squared = build.real(build.f32, 0);
         for (unsigned axis = 0; llvm_value change : call[which]) {
            llvm_value texels = build.multiply(change, build.convert(sizes[axis++], build.f32));
            squared = build.add(squared, build.multiply(texels, texels));
         }
         steepest = steepest ? build.max(steepest, squared) : squared;
      }
      return build.multiply(build.call("llvm.log2", {steepest}), build.real(build.f32, 0.5));
   }

   /// For the lookups that no message takes as they are. Null for level 0.
   llvm_value explicit_level(const components &coordinate, bool is_implicit)
   {
      if (call.has(role::gradient_x))
         return is_cube() ? level_on_cube(coordinate) : level_of_gradients();
      if (is_implicit)
         return build.add(build.bitcast(query_lod()[1], build.f32), scalar(role::bias));
      return is_zero(role::lod) ? nullptr : scalar(role::lod);
   }

   /// Appends the operands that follow the reference value.
   sampler_message describe_sample(word_list &operands, bool has_header)
   {
      using enum sampler_message;
      const bool compares = call.has(role::compare);
      const components coordinate = coordinates();
      const size_t start = operands.size();
      const bool is_clamped = call.has(role::min_lod);
      const bool is_implicit =
         call.op == opcode::sample && target.metadata.stage == hardware_stage::fragment;
      const bool has_bias = !is_zero(role::bias);
      if (call.has(role::gradient_x) && !is_cube() && !(is_clamped && (compares || has_header))) {
         for (unsigned axis = 0; axis < coordinate.size(); axis++) {
            operands.push_back(coordinate[axis]);
            if (axis < call[role::gradient_x].size())
               operands.insert(operands.end(),
                               {call[role::gradient_x][axis], call[role::gradient_y][axis]});
         }
         append_least_level(operands, start + 10);
         return compares ? sample_gradients_compare : sample_gradients;
      }
      if (is_implicit && !(is_clamped && compares && has_bias)) {
         if (has_bias)
            operands.push_back(scalar(role::bias));
         operands.insert(operands.end(), coordinate.begin(), coordinate.end());
         append_least_level(operands, start + has_bias + 4);
         if (has_bias)
            return compares ? sample_bias_compare : sample_bias;
         return compares ? sample_compare : sampler_message::sample;
      }
      llvm_value level = explicit_level(coordinate, is_implicit);
      if (is_clamped)
         level = level ? build.max(level, scalar(role::min_lod)) : scalar(role::min_lod);
      if (level)
         operands.push_back(level);
      operands.insert(operands.end(), coordinate.begin(), coordinate.end());
      if (level)
         return compares ? sample_lod_compare : sample_lod;
      return compares ? sample_level0_compare : sample_level0;
   }

   void append_least_level(word_list &operands, size_t position)
   {
      if (!call.has(role::min_lod))
         return;
      operands.resize(position, zero);
      operands.push_back(scalar(role::min_lod));
   }

   word_list sample()
   {
      if (call.op == opcode::sample && target.shader.modes.derivatives != derivative_group::none)
         target.refuse("an implicit level of detail in a compute shader");
      const std::optional<uint32_t> offset = pack_offset(call[role::offset]);
      if (!offset)
         target.refuse("a texture offset that is not a constant from -8 to 7");
      word_list operands(call[role::compare].begin(), call[role::compare].end());
      const bound_sampler sampler = target.sampler_of(call.sampler);
      const sampler_message type = describe_sample(operands, *offset || sampler.states);
      return send_to_sampler(type, std::move(operands), sampler, *offset, false);
   }

   word_list gather_at(const components &offset, uint32_t channel)
   {
      using enum sampler_message;
      const bool compares = call.has(role::compare);
      word_list operands(call[role::compare].begin(), call[role::compare].end());
      for (llvm_value axis : coordinates())
         operands.push_back(axis);
      const std::optional<uint32_t> packed = pack_offset(offset);
      if (!packed)
         operands.insert(operands.begin() + compares + 2, offset.begin(), offset.end());
      const sampler_message type = packed     ? compares ? gather_compare : sampler_message::gather
                                   : compares ? gather_offset_compare
                                              : gather_offset;
      return send_to_sampler(type, std::move(operands), target.sampler_of(call.sampler),
                             packed.value_or(0) | sampler_header::gather_channel(channel), true);
   }

   word_list gather()
   {
      const std::optional<uint64_t> channel =
         call.has(role::component) ? build.constant_bits(scalar(role::component)) : 0;
      if (!channel || call.has(role::bias) || !is_zero(role::lod))
         target.refuse("a gather with a level, or of a component that is not constant,");
      if (call.gather_offsets[0].empty())
         return gather_at(call[role::offset], uint32_t(*channel));
      // Each offset names the corner i0, j0 of its own footprint, which a gather returns last.
      word_list corners;
      for (const components &offset : call.gather_offsets)
         corners.push_back(gather_at(offset, uint32_t(*channel))[3]);
      return corners;
   }

   word_list query_lod()
   {
      if (target.metadata.stage != hardware_stage::fragment)
         target.refuse("a query for the level of detail outside a fragment shader");
      const components coordinate = coordinates();
      return send_to_sampler(sampler_message::query_lod, {coordinate.begin(), coordinate.end()},
                             target.sampler_of(call.sampler), 0, false);
   }

   // By texel

   word_list fetch()
   {
      const components coordinate = call.shape.dimension == image_dimension::subpass
                                       ? target.subpass_coordinate()
                                       : call[role::coordinate];
      word_list operands(coordinate.begin(), coordinate.end());
      for (unsigned axis = 0; axis < call[role::offset].size(); axis++)
         operands[axis] = build.add(operands[axis], call[role::offset][axis]);
      sampler_message type = sampler_message::load_level0;
      if (call.shape.is_multisampled) {
         // Two words of the MCS follow the sample.
         operands.insert(operands.begin(),
                         {call.has(role::sample) ? scalar(role::sample) : zero, zero, zero});
         type = sampler_message::load_multisample_wide;
      } else if (!is_zero(role::lod)) {
         operands.resize(std::max<size_t>(operands.size(), 2), zero);
         operands.insert(operands.begin() + 2, scalar(role::lod));
         type = sampler_message::load;
      }
      return send_to_sampler(type, std::move(operands), {zero}, 0, false);
   }

   message_call typed_message(data_cache1_message type)
   {
      if (call.shape.is_multisampled)
         target.refuse("a multisampled storage image");
      const components &coordinate = call[role::coordinate];
      return {.form = {.unit = shared_function::data_cache1,
                       .descriptor = data_port::type(type),
                       .width_bits = {0, data_port::slot_group(1), data_port::slot_group(2)},
                       .is_simd8_only = true,
                       .leading_operands = uint8_t(coordinate.size())},
              .surface = surface,
              .payload = {coordinate.begin(), coordinate.end()}};
   }

   word_list load()
   {
      message_call message = typed_message(data_cache1_message::typed_read);
      message.form.results = 4;
      message.form.spare = spare_results::masked;
      if (!(call.image.variable->qualifiers.access & (access_coherent | access_volatile)))
         message.kind = purity::reads_memory;
      return target.send(message);
   }

   word_list store()
   {
      message_call message = typed_message(data_cache1_message::typed_write);
      for (llvm_value channel : call[role::value])
         message.payload.push_back(channel);
      message.predicate = target.begin_write();
      return target.send(message);
   }

   /// Wa_14012320009: the sampler's own sizes for a level other than the first may be wrong.
   word_list size()
   {
      word_list sizes = query_sizes(target, surface);
      const unsigned axes = call.shape.size_components() - call.shape.is_arrayed;
      llvm_value least = build.min(sizes[0], build.word(1));
      for (unsigned axis = 0; axis < axes && !is_zero(role::lod); axis++)
         sizes[axis] = build.max(build.shift_right(sizes[axis], scalar(role::lod)), least);
      if (is_cube() && call.image.variable->type->without_arrays()->base == base_type::image)
         sizes[2] = build.divide(sizes[2], build.word(cube_faces));
      return sizes;
   }

   stage_target &target;
   llvm_builder &build;
   texture_call call;
   llvm_value zero;
   std::optional<uniform_region> region;
   bound_surface surface;
};

} // namespace

components stage_target::texture(const texture_call &call)
{
   return image_emitter(*this, call).emit();
}

llvm_value stage_target::texel_atomic(const texture_call &texel, const atomic_call &call)
{
   return image_emitter(*this, texel).atomic(call);
}

/// The low two bits of the surface's size say how much was added to round it up.
llvm_value stage_target::block_size(const descriptor_reference &given)
{
   descriptor_reference block = given;
   uniform_region region(*this, {&block.index}, block.is_divergent);
   llvm_value size = query_sizes(*this, surface_of(block))[0];
   region.finish();
   return build.subtract(build.bit_and(size, build.word(~3U)), build.bit_and(size, build.word(3)));
}

} // namespace tepui::intel
