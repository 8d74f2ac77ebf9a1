#include "compiler/targets/amd/cube_coordinates.h"
#include "compiler/targets/amd/memory_order.h"
#include "compiler/targets/amd/waterfall.h"

namespace tepui::amd {
namespace {

using role = texture_role;
using values = std::vector<llvm_value>;

constexpr uint32_t all_channels = 0xf;
constexpr uint32_t faces = 6;

bool is_buffer(const texture_call &call)
{
   return call.shape.dimension == image_dimension::buffer;
}

/// How LLVM's intrinsics end. Without a sampler, a cube is an array of faces.
std::string_view dimension_suffix(const image_shape &shape, bool is_sampled)
{
   switch (shape.dimension) {
   case image_dimension::d1: return shape.is_arrayed ? ".1darray" : ".1d";
   case image_dimension::d3: return ".3d";
   case image_dimension::cube: return is_sampled ? ".cube" : ".2darray";
   default: break;
   }
   const bool has_layer = shape.is_arrayed || shape.dimension == image_dimension::subpass;
   if (shape.is_multisampled)
      return has_layer ? ".2darraymsaa" : ".2dmsaa";
   return has_layer ? ".2darray" : ".2d";
}

/// One texture or image operation.
class image_emitter {
public:
   image_emitter(stage_target &target, const texture_call &given)
      : target(target), build(target.build), call(given), zero(build.word(0))
   {
      for (unsigned which = 0; which < texture_role_count; which++) {
         if (role(which) == role::value)
            continue;
         for (llvm_value &scalar : call.operands[which])
            scalar = build.convert(scalar, build.is_float(scalar) ? build.f32 : build.i32, true);
      }
   }

   components emit()
   {
      if (bit_size(call.shape.texel) == 64 && is_float(call.shape.texel))
         target.refuse("an image of doubles");
      switch (call.op) {
      case opcode::sample:
      case opcode::sample_lod: return sample();
      case opcode::gather: return gather();
      case opcode::query_lod: return query_lod();
      case opcode::fetch:
      case opcode::image_load: return load();
      case opcode::image_store: return store();
      default: return query();
      }
   }

   llvm_value atomic(atomic_call operation)
   {
      const unsigned bits = bit_size(operation.base);
      if (bits < 32 || operation.base == base_type::float64)
         target.refuse(fmt::format("an image atomic on {}", name_of(operation.base)));
      const base_type base = operation.base;
      if (operation.op == opcode::atomic_load)
         operation = {opcode::atomic_or, integer_base(bits, false), operation.order,
                      build.constant(build.integer_type(bits), 0)};

      values address = texel_coordinates();
      release(build, operation.order);
      waterfall loop(build, {&call.image});
      resource_atomic where{"llvm.amdgcn.struct.buffer.atomic.", "", {}};
      if (!is_buffer(call))
         where = {"llvm.amdgcn.image.atomic.", dimension_suffix(call.shape, false), {}};
      append_texel_address(where.address, address, atomic_cache_policy(target));
      llvm_value before = loop.finish({emit_resource_atomic(target, where, operation)})[0];
      acquire(build, operation.order);
      return build.bitcast(before, build.type_of(base));
   }

private:
   llvm_value scalar(role which) const { return call[which][0]; }

   bool is_zero(role which) const
   {
      return !call.has(which) || build.constant_bits(scalar(which)) == 0;
   }

   llvm_value image_descriptor()
   {
      return target.load_descriptor(call.image, is_buffer(call) ? descriptor_part::buffer
                                                                : descriptor_part::image);
   }

   /// From the 32-bit channels that the hardware returns.
   components to_result(llvm_value channels, unsigned count)
   {
      const base_type base = call.result->base;
      components result = split_vector(build, channels, count);
      if (bit_size(base) == 64) {
         llvm_value none = build.constant(build.i64, 0);
         return {build.bitcast(build.gather({result[0], result[1]}), build.i64), none, none,
                 build.constant(build.i64, 1)};
      }
      for (llvm_value &channel : result)
         channel = build.convert(is_float(base) ? channel : build.bitcast(channel, build.i32),
                                 build.type_of(base));
      return result;
   }

   // With a sampler

   llvm_value pack_offset(const components &offset)
   {
      llvm_value packed = zero;
      for (unsigned i = 0; i < offset.size(); i++)
         packed =
            build.bit_or(build.shift_left(build.field(offset[i], 0, 6), build.word(8 * i)), packed);
      return packed;
   }

   /// The gradients, if there are any, then the coordinates.
   void append_sampling_address(values &address, bool has_layer)
   {
      components coordinate = call[role::coordinate];
      components gradients[] = {call[role::gradient_x], call[role::gradient_y]};
      const unsigned layer = call.shape.spatial_components();
      if (has_layer)
         coordinate[layer] = build.call("llvm.roundeven", {coordinate[layer]});
      if (call.shape.dimension == image_dimension::cube)
         coordinate = project_onto_cube(build, coordinate, gradients);
      for (const components &part : {gradients[0], gradients[1], coordinate})
         address.insert(address.end(), part.begin(), part.end());
   }

   components call_sampler(const std::string &name, values arguments, unsigned count,
                           bool takes_derivatives)
   {
      const bool is_combined = call.sampler.variable == call.image.variable;
      waterfall loop = is_combined ? waterfall(build, {&call.image})
                                   : waterfall(build, {&call.image, &call.sampler});
      arguments.insert(
         arguments.end(),
         {image_descriptor(),
          target.load_descriptor(is_combined ? call.image : call.sampler, descriptor_part::sampler),
          build.boolean(false), zero, zero});
      llvm_value channels = build.call(name, build.vector_type(build.f32, count), arguments);
      if (takes_derivatives)
         build.make_convergent(channels);
      else
         build.make_invariant(channels);
      return loop.finish(to_result(channels, count));
   }

   components look_up(std::string name, uint32_t channels, unsigned count, const components &offset)
   {
      if (call.has(role::projector))
         target.refuse("a projective lookup that was not expanded");
      const bool has_bias = !is_zero(role::bias);
      const bool is_implicit = target.metadata.stage == hardware_stage::fragment &&
                               (call.op == opcode::sample || call.has(role::bias));
      const bool has_gradients = call.has(role::gradient_x);
      const bool has_level = !is_zero(role::lod);
      const bool is_clamped = call.has(role::min_lod) && (is_implicit || has_gradients);

      values arguments = {build.word(channels)};
      if (!offset.empty())
         arguments.push_back(pack_offset(offset));
      if (is_implicit && has_bias)
         arguments.push_back(scalar(role::bias));
      if (call.has(role::compare))
         arguments.push_back(scalar(role::compare));
      append_sampling_address(arguments, call.shape.is_arrayed);
      if (has_level || is_clamped)
         arguments.push_back(scalar(has_level ? role::lod : role::min_lod));

      name += call.has(role::compare) ? ".c" : "";
      name += is_implicit ? has_bias ? ".b" : "" : has_gradients ? ".d" : has_level ? ".l" : ".lz";
      name += is_clamped ? ".cl" : "";
      name += offset.empty() ? "" : ".o";
      name += dimension_suffix(call.shape, true);
      return call_sampler(name, std::move(arguments), count, is_implicit);
   }

   void check_sampled_shape()
   {
      if (call.shape.is_multisampled || is_buffer(call) || bit_size(call.result->base) == 64 ||
          call.shape.dimension == image_dimension::subpass)
         target.refuse("sampling a buffer, a multisampled texture or one of 64-bit texels");
      if (call.op != opcode::gather && call.op != opcode::sample_lod &&
          target.shader.modes.derivatives != derivative_group::none)
         target.refuse("an implicit level of detail in a compute shader");
   }

   components sample()
   {
      check_sampled_shape();
      const bool compares = call.has(role::compare);
      return look_up("llvm.amdgcn.image.sample", compares ? 1 : all_channels, compares ? 1 : 4,
                     call[role::offset]);
   }

   components gather()
   {
      check_sampled_shape();
      const std::optional<uint64_t> channel =
         call.has(role::component) ? build.constant_bits(scalar(role::component)) : 0;
      if (!channel || call.shape.size_components() - call.shape.is_arrayed != 2)
         target.refuse(
            "a gather of a component that is not constant, or in one or three dimensions,");
      const auto at = [&](const components &offset) {
         return look_up("llvm.amdgcn.image.gather4", 1 << *channel % 4, 4, offset);
      };
      if (call.gather_offsets[0].empty())
         return at(call[role::offset]);

      // Each offset names the corner i0, j0 of its own footprint, which a gather returns last.
      components result;
      for (const components &offset : call.gather_offsets)
         result.push_back(at(offset)[3]);
      return result;
   }

   components query_lod()
   {
      check_sampled_shape();
      if (target.metadata.stage != hardware_stage::fragment)
         target.refuse("a query for the level of detail outside a fragment shader");
      components spatial;
      for (unsigned i = 0; i < call.shape.spatial_components(); i++)
         spatial.push_back(call[role::coordinate][i]);
      call.operands[unsigned(role::coordinate)] = spatial;
      call.shape.is_arrayed = false;
      values arguments = {build.word(0x3)};
      append_sampling_address(arguments, false);
      return call_sampler(
         fmt::format("llvm.amdgcn.image.getlod{}", dimension_suffix(call.shape, true)),
         std::move(arguments), 2, true);
   }

   // By texel

   values texel_coordinates()
   {
      components coordinate = call[role::coordinate];
      if (call.shape.dimension == image_dimension::subpass)
         coordinate = target.subpass_coordinate();
      for (unsigned i = 0; i < call[role::offset].size(); i++)
         coordinate[i] = build.add(coordinate[i], call[role::offset][i]);
      values address(coordinate.begin(), coordinate.end());
      if (call.shape.is_multisampled)
         address.push_back(call.has(role::sample) ? scalar(role::sample) : zero);
      else if (has_level())
         address.push_back(scalar(role::lod));
      return address;
   }

   bool has_level() const
   {
      return !is_zero(role::lod) && !call.shape.is_multisampled && !is_buffer(call);
   }

   void append_texel_address(values &arguments, const values &coordinates, uint32_t policy)
   {
      if (is_buffer(call)) {
         arguments.insert(arguments.end(), {image_descriptor(), coordinates[0], zero});
      } else {
         arguments.insert(arguments.end(), coordinates.begin(), coordinates.end());
         arguments.push_back(image_descriptor());
      }
      arguments.insert(arguments.end(), {zero, build.word(policy)});
   }

   /// Calls the intrinsic that loads or stores, with `arguments` before the address.
   llvm_value access_texel(std::string_view verb, llvm_type type, values arguments,
                           const values &coordinates)
   {
      if (!is_buffer(call))
         arguments.push_back(build.word(all_channels));
      append_texel_address(
         arguments, coordinates,
         cache_policy_of(target, call.image.variable->qualifiers.access, verb == "store"));
      const std::string name =
         is_buffer(call) ? fmt::format("llvm.amdgcn.struct.buffer.{}.format", verb)
                         : fmt::format("llvm.amdgcn.image.{}{}{}", verb, has_level() ? ".mip" : "",
                                       dimension_suffix(call.shape, false));
      return build.call(name, type, arguments);
   }

   components load()
   {
      const values coordinates = texel_coordinates();
      waterfall loop(build, {&call.image});
      llvm_value channels = access_texel("load", build.vector_type(build.f32, 4), {}, coordinates);
      if (call.op == opcode::fetch)
         build.make_invariant(channels);
      return loop.finish(to_result(channels, 4));
   }

   components store()
   {
      components channels = call[role::value];
      if (build.bits_of(channels[0]) == 64) {
         llvm_value halves = build.bitcast(channels[0], build.vector_type(build.i32, 2));
         channels = {build.element(halves, 0), build.element(halves, 1), zero, zero};
      }
      for (llvm_value &channel : channels) {
         llvm_type wide = build.is_float(channel) ? build.f32 : build.i32;
         channel =
            build.bitcast(build.convert(channel, wide, is_signed(call.shape.texel)), build.f32);
      }
      const values coordinates = texel_coordinates();
      llvm_value data = build.gather(channels);
      waterfall loop(build, {&call.image});
      access_texel("store", build.void_type, {data}, coordinates);
      return loop.finish();
   }

   components query()
   {
      if (is_buffer(call))
         return {build.element(image_descriptor(), buffer_descriptor::num_records_word)};
      if (call.op == opcode::texture_samples) {
         const descriptor_field bits = target.is_at_least(architecture::rdna4)
                                          ? image_descriptor::rdna4_last_level
                                          : image_descriptor::last_level;
         llvm_value word = build.element(image_descriptor(), bits.word);
         return {build.shift_left(build.word(1), target.field(word, bits.bits))};
      }

      waterfall loop(build, {&call.image});
      const bool is_sampled = call.image.variable->type->without_arrays()->base != base_type::image;
      llvm_value sizes = build.call(
         fmt::format("llvm.amdgcn.image.getresinfo{}", dimension_suffix(call.shape, is_sampled)),
         build.vector_type(build.f32, 4),
         {build.word(all_channels), has_level() ? scalar(role::lod) : zero, image_descriptor(),
          zero, zero});
      components result = to_result(sizes, 4);
      if (call.op == opcode::texture_levels)
         return loop.finish({result[3]});
      if (call.shape.dimension == image_dimension::cube)
         result[2] = build.divide(result[2], build.constant(build.type_of(result[2]), faces));
      components used;
      while (used.size() < call.result->rows)
         used.push_back(result[used.size()]);
      return loop.finish(used);
   }

   stage_target &target;
   llvm_builder &build;
   texture_call call;
   llvm_value zero;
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

} // namespace tepui::amd
