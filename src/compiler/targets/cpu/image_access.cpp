#include "compiler/targets/cpu/image_access.h"

#include "compiler/targets/cpu/images/texel_access.h"
#include "compiler/targets/cpu/lane_texels.h"

#include <algorithm>
#include <bit>

namespace tepui::host {
namespace {

/// One texture or image operation of a shader.
class texture_emitter {
public:
   texture_emitter(host_stage &stage, const texture_call &call)
      : stage(stage), code(stage.code), call(call), operation(describe_operation())
   {
      if (bit_size(call.shape.texel) == 64)
         stage.refuse("an image of 64-bit texels");
      if (call.has(texture_role::projector))
         stage.refuse("a projective lookup that was not expanded");
      for (unsigned i = 1; i < texture_role_count; i++) {
         for (llvm_value operand : call.operands[i])
            arguments.operands[i].push_back(widened(operand, texture_role(i)));
      }
      if (call.shape.dimension == image_dimension::subpass)
         arguments[texture_role::coordinate] = stage.subpass_coordinate();
      lanes_list &coordinate = arguments[texture_role::coordinate];
      const lanes_list &offset = arguments[texture_role::offset];
      for (size_t i = 0; i < offset.size() && !operation.has_sampler(); i++)
         coordinate[i] = coordinate[i] + offset[i];
   }

   components emit()
   {
      const bool writes = call.op == opcode::image_store;
      arguments.mask = writes ? stage.writing_lanes() : stage.active_lanes();
      const lanes_list bits = for_each_descriptor(writes ? 0 : call.result->rows, [&] {
         switch (call.op) {
         case opcode::texture_size: return sizes();
         case opcode::texture_levels: return lanes_list{image().levels()};
         case opcode::texture_samples: return lanes_list{image().samples()};
         case opcode::gather: return gather();
         case opcode::image_load: return load();
         case opcode::image_store: return store();
         default: return call_routine(code, operation, arguments);
         }
      });
      components result;
      for (const lanes &component : bits) {
         const base_type base = call.result->base;
         result.push_back(component.as(is_float(base) ? float32 : int32).to(base).value);
      }
      return result;
   }

   llvm_value atomic(const atomic_call &atomic)
   {
      if (bit_size(atomic.base) != 32)
         stage.refuse(fmt::format("an image atomic on {}", name_of(atomic.base)));
      const bool only_reads = atomic.op == opcode::atomic_load;
      arguments.mask = only_reads ? stage.active_lanes() : stage.writing_lanes();
      const auto operand = [&](llvm_value value) {
         return value ? code.wrap(value, atomic.base) : lanes();
      };
      const lanes_list before = for_each_descriptor(1, [&] {
         const texel_access texels(code, operation, info_of(VK_FORMAT_R32_UINT), arguments);
         const lanes mask =
            arguments.mask & texels.is_inside() & (image().state({.texel_bytes = 255}) == 4);
         if (only_reads)
            return lanes_list{code.atomic(atomic_operation::bit_or, texels.addresses(),
                                          code.constant(uint32, 0), {}, mask)};
         const atomic_operation kind =
            atomic.op == opcode::atomic_store ? atomic_operation::exchange : atomic.operation();
         return lanes_list{code.atomic(kind, texels.addresses(), operand(atomic.value),
                                       operand(atomic.expected), mask)};
      });
      return before[0].as(atomic.base).value;
   }

private:
   bool is_zero(texture_role role) const
   {
      return std::ranges::all_of(
         call[role], [](llvm_value value) { return llvm_builder::constant_bits(value) == 0; });
   }

   image_verb verb() const
   {
      switch (call.op) {
      case opcode::sample:
      case opcode::sample_lod: return image_verb::sample;
      case opcode::gather: return image_verb::gather;
      case opcode::query_lod: return image_verb::query_lod;
      case opcode::image_store: return image_verb::store;
      default: return image_verb::load;
      }
   }

   lod_source source_of_lod() const
   {
      const bool has_quads = stage.shader.stage == shader_stage::fragment ||
                             stage.shader.modes.derivatives != derivative_group::none;
      if (has_quads && (call.op == opcode::sample || call.op == opcode::query_lod))
         return lod_source::derivatives;
      if (call.has(texture_role::gradient_x))
         return lod_source::gradients;
      const bool has_levels =
         !call.shape.is_multisampled && call.shape.dimension != image_dimension::buffer;
      return has_levels && !is_zero(texture_role::lod) ? lod_source::operand : lod_source::zero;
   }

   /// The invocations of a row of a workgroup tend to name a row of texels.
   unsigned likely_run() const
   {
      if (stage.shader.stage != shader_stage::compute || call.shape.is_multisampled)
         return 0;
      const unsigned run =
         1U << std::countr_zero(stage.shader.modes.workgroup_size[0] | code.width);
      return run >= 4 ? run : 0;
   }

   image_operation describe_operation() const
   {
      const image_shape &shape = call.shape;
      image_operation described{.verb = verb(),
                                .dimension = uint32_t(shape.dimension),
                                .is_arrayed = shape.is_arrayed && call.op != opcode::query_lod,
                                .is_multisampled = shape.is_multisampled,
                                .lod = source_of_lod()};
      if (!described.has_sampler()) {
         if (described.is(image_dimension::cube) || described.is(image_dimension::subpass)) {
            described.dimension = uint32_t(image_dimension::d2);
            described.is_arrayed = true;
         }
         described.run = likely_run();
         return described;
      }
      if (shape.is_multisampled || described.is(image_dimension::buffer) ||
          described.is(image_dimension::subpass))
         stage.refuse("sampling a buffer, a subpass input or a multisampled texture");
      described.has_bias = !is_zero(texture_role::bias);
      described.has_min_lod = call.has(texture_role::min_lod);
      described.has_offset = !is_zero(texture_role::offset) && !described.is(image_dimension::cube);
      described.compares = call.has(texture_role::compare);
      return described;
   }

   lanes widened(llvm_value operand, texture_role role) const
   {
      const bool is_value = role == texture_role::value;
      const unsigned bits = llvm_builder::bits_of(operand);
      const lanes wide =
         llvm_builder::is_float(operand)
            ? code.wrap(operand, bits == 16   ? float16
                                 : bits == 32 ? float32
                                              : float64)
                 .to(float32)
            : code.wrap(operand, integer_base(bits, !is_value || is_signed(call.shape.texel)))
                 .to(int32);
      return is_value ? wide.as(uint32) : wide;
   }

   lanes sampler_address() const
   {
      const lanes address = stage.descriptor_address(call.sampler);
      const bool follows_image =
         stage.binding_of(*call.sampler.variable).type == descriptor_combined_image_sampler;
      return follows_image ? address + sizeof(image_descriptor) : address;
   }

   /// Runs `access` once for each descriptor that lanes name in `place`, with those lanes.
   lanes_list for_each_in(lanes &place, unsigned count, const std::function<lanes_list()> &access)
   {
      if (place.is_uniform()) {
         lanes_list results = access();
         results.resize(count);
         return results;
      }
      std::vector<lane_variable> merged;
      while (merged.size() < count)
         merged.emplace_back(code, varying(uint32), code.constant(uint32, 0));
      code.for_each_value(lanes(place), lanes(arguments.mask),
                          [&](const lanes &one, const lanes &mask) {
                             place = one;
                             arguments.mask = mask;
                             const lanes_list results = access();
                             for (unsigned i = 0; i < count; i++)
                                merged[i].set(select(mask, results[i].as(uint32), merged[i].get()));
                          });
      lanes_list results;
      for (const lane_variable &variable : merged)
         results.push_back(variable.get());
      return results;
   }

   lanes_list for_each_descriptor(unsigned count, const std::function<lanes_list()> &access)
   {
      arguments.image = stage.descriptor_address(call.image);
      return for_each_in(arguments.image, count, [&] {
         if (operation.has_sampler())
            arguments.sampler = call.sampler.variable == call.image.variable
                                   ? arguments.image + sizeof(image_descriptor)
                                   : sampler_address();
         return for_each_in(arguments.sampler, count, access);
      });
   }

   image_fields image() const { return {code, arguments.image}; }

   lanes_list sizes() const
   {
      const lanes level = operation.lod == lod_source::operand
                             ? arguments[texture_role::lod][0].as(uint32)
                             : lanes();
      lanes_list result;
      // A null descriptor's are zeros at every level.
      for (unsigned axis = 0; axis + call.shape.is_arrayed < call.shape.size_components(); axis++)
         result.push_back(min(image().size(axis, level), image().size(axis)));
      if (call.shape.is_arrayed)
         result.push_back(image().layers() /
                          (call.shape.dimension == image_dimension::cube ? 6 : 1));
      return result;
   }

   lanes_list gather()
   {
      const std::optional<uint64_t> component =
         call.has(texture_role::component) ? arguments[texture_role::component][0].known() : 0;
      if (!component || operation.axes() != 2 || operation.has_bias ||
          operation.lod != lod_source::zero)
         stage.refuse("a gather of a component that is not constant, with a level, or not in 2D,");
      operation.component = *component & 3;
      if (call.gather_offsets[0].empty())
         return call_routine(code, operation, arguments);

      // Each offset names the corner i0, j0 of its own footprint, which a gather returns last.
      operation.has_offset = true;
      lanes_list result;
      for (const components &offset : call.gather_offsets) {
         arguments[texture_role::offset] = {code.wrap(offset[0], int32),
                                            code.wrap(offset[1], int32)};
         result.push_back(call_routine(code, operation, arguments)[3]);
      }
      return result;
   }

   /// The format that the shader declares, if code for whole runs of it is worth having in place.
   const format_info *inlined_format() const
   {
      return operation.run ? find_format(format_of(call.image.variable->qualifiers.format))
                           : nullptr;
   }

   /// A view may have another format than the shader declares, and then the view's counts.
   lanes takes_runs(const texel_access &texels, const format_info &format, const lanes &mask) const
   {
      return (image().state({.format = 255}) == view_state::number_of(format)) &
             all(mask & texels.is_inside() & texels.is_in_runs());
   }

   lanes_list load() const
   {
      const auto by_routine = [&] { return call_routine(code, operation, arguments); };
      const format_info *format = inlined_format();
      if (!format)
         return by_routine();
      const texel_access texels(code, operation, *format, arguments);
      const auto in_place = [&] {
         lanes_list channels = unpack_lanes(*format, texels.load_runs());
         for (lanes &channel : channels)
            channel = channel.as(uint32).spread();
         return channels;
      };
      return code.choose(takes_runs(texels, *format, true), in_place, by_routine);
   }

   lanes_list store() const
   {
      const auto by_routine = [&] { call_routine(code, operation, arguments); };
      const format_info *format = inlined_format();
      if (!format) {
         by_routine();
         return {};
      }
      const texel_access texels(code, operation, *format, arguments);
      const auto in_place = [&] {
         texels.store_runs(pack_lanes(*format, arguments[texture_role::value]));
      };
      code.when(takes_runs(texels, *format, arguments.mask), in_place, by_routine);
      return {};
   }

   host_stage &stage;
   lane_builder &code;
   const texture_call &call;
   image_operation operation;
   routine_arguments arguments;
};

} // namespace

components emit_texture(host_stage &stage, const texture_call &call)
{
   return texture_emitter(stage, call).emit();
}

llvm_value emit_texel_atomic(host_stage &stage, const texture_call &texel, const atomic_call &call)
{
   return texture_emitter(stage, texel).atomic(call);
}

} // namespace tepui::host
