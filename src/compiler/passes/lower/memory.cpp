// Turns paths into buffers, behind references and into shared variables into byte offsets:
//
//    %0 = load(particles.all[i].speed)   =>   %0 = load(buffer_at(particles, add(multiply(i, 32u),
//    16u)))
//
// The constant comes last in an offset, where it can become the instruction's own.

#include "compiler/passes/lower/steps.h"
#include "util/diagnostics.h"

#include <bit>

namespace tepui::lowering_steps {
namespace {

/// The least that a device may ask of the offset of a buffer binding.
constexpr uint32_t block_alignment = 4;
/// The most that any instruction gains from.
constexpr uint32_t widest_alignment = 16;

/// Where a part of memory starts. Its expressions are cloned wherever they are used.
struct byte_place {
   /// A block or a 64-bit address; null in shared memory.
   ir_expression *base = nullptr;
   ir_expression *varying_offset = nullptr;
   uint32_t offset = 0;
   /// Of all but `offset`.
   uint32_t alignment = widest_alignment;
   const ir_layout *layout = nullptr;
   /// Between the components of a column of a row-major matrix; else 0.
   uint32_t component_stride = 0;
   uint8_t access = 0;
};

uint32_t alignment_after(uint32_t alignment, uint32_t bytes)
{
   return 1U << std::countr_zero(alignment | bytes);
}

bool is_in_bytes(const ir_expression &path)
{
   if (!path.is_path() || path.type->contains_opaque)
      return false;
   const ir_variable *variable = path.root_variable();
   if (!variable)
      return path.root()->op == opcode::pointee;
   switch (variable->mode) {
   case variable_mode::uniform_buffer:
   case variable_mode::push_constant:
   case variable_mode::storage_buffer:
   case variable_mode::shared: return true;
   default: return false;
   }
}

class memory_lowering {
public:
   memory_lowering(ir_shader &shader, const lowering_options &options, diagnostics &log)
      : shader(shader), options(options), log(log), builder(shader),
        shared_offsets(shader.variables.size(), unplaced)
   {
   }

   void run()
   {
      rewrite_statements(builder, shader.entry->body,
                         [&](ir_statement &statement) { return lower_statement(statement); });
   }

private:
   static constexpr uint32_t unplaced = UINT32_MAX;

   bool lower_statement(ir_statement &statement)
   {
      if (auto *assign = statement.as<ir_assign>(); assign && is_in_bytes(*assign->target)) {
         ir_expression *value = rewrite(assign->value);
         store(place_of(*assign->target), value, assign->write_mask);
         return true;
      }
      const auto *effect = statement.as<ir_effect>();
      if (effect && effect->operation->op == opcode::load &&
          is_in_bytes(*effect->operation->operand(0))) {
         ir_expression *value = rewrite(effect->operation->operand(0));
         if (effect->result)
            builder.assign(effect->result, value);
         return true;
      }
      for_each_tree(statement, [&](ir_expression *&tree) { tree = rewrite(tree); });
      return false;
   }

   ir_expression *rewrite(ir_expression *node)
   {
      if (node->has(property::path_step) && is_in_bytes(*node))
         return load(place_of(*node), node->type);
      if (node->op == opcode::array_length)
         return array_length(*node->operand(0));

      for (unsigned i = 0; i < node->operand_count; i++) {
         ir_expression *&operand = node->operands()[i];
         if (i == 0 && node->has(property::takes_path) && is_in_bytes(*operand))
            operand = path_to(place_of(*operand), operand->type, 0);
         else
            operand = rewrite(operand);
      }
      if (node->op == opcode::index && !node->type->contains_opaque)
         node->operands()[1] = clamp_index(node->operand(1), *node->operand(0)->type);
      return node;
   }

   ir_expression *clamp_index(ir_expression *index, const ir_type &whole)
   {
      if (!options.clamps_indices || whole.part_count() == 0)
         return index;
      return builder.operation(opcode::min, {builder.convert(index, base_type::uint32),
                                             builder.uint_constant(whole.part_count() - 1)});
   }

   // Finding places

   byte_place place_of(ir_expression &path)
   {
      byte_place place = find(path);
      place.access = access_at(path);
      return place;
   }

   byte_place find(ir_expression &path)
   {
      if (path.op == opcode::pointee) {
         const ir_layout *layout = path.operand(0)->type->layout;
         return {.base = builder.bitcast(rewrite(path.operand(0)), scalar_type(base_type::uint64)),
                 .alignment = alignment_after(widest_alignment, std::max(layout->alignment, 1U)),
                 .layout = layout};
      }
      const ir_variable *variable = path.root_variable();
      if (path.op == opcode::variable && variable->mode == variable_mode::shared)
         return find_shared(*variable);
      if (is_block_binding(path)) {
         for_each_path_value(path, [&](ir_expression *&index) { index = rewrite(index); });
         return {.base = &path, .alignment = block_alignment, .layout = path.type->layout};
      }

      byte_place place = find(*path.operand(0));
      if (path.op == opcode::index) {
         step_to_element(place, *path.operand(0)->type, rewrite(path.operand(1)));
      } else {
         const ir_layout::member &member = place.layout->members[path.member_index()];
         place.offset += member.offset;
         place.layout = member.layout;
      }
      return place;
   }

   /// A buffer variable, or an element of an array of them.
   static bool is_block_binding(const ir_expression &path)
   {
      const ir_expression *node = &path;
      while (node->op == opcode::index)
         node = node->operand(0);
      return path.type->is_structure() && node->op == opcode::variable &&
             node->variable()->mode != variable_mode::shared;
   }

   /// Shared variables get their places as they are first met, so unused ones take none.
   byte_place find_shared(const ir_variable &variable)
   {
      // No language has any initialiser here but zeros.
      shader.modes.zeroes_shared_memory |= variable.initializer != nullptr;
      if (variable.initializer && !options.zeroes_shared_memory)
         log.fatal(variable.declared_at,
                   "an initialiser on a shared variable is not supported yet for this target");
      const ir_layout *layout = shader.types.layout(variable.type, block_packing::std430, false);
      uint32_t &offset = shared_offsets[variable.id];
      if (offset == unplaced) {
         const uint64_t unit = layout->alignment;
         const uint64_t start = (shader.modes.shared_bytes + unit - 1) / unit * unit;
         if (start + layout->size >= unplaced)
            log.fatal(variable.declared_at, "the shared variables take more than 4 GB");
         offset = uint32_t(start);
         shader.modes.shared_bytes = offset + layout->size;
      }
      return {.offset = offset, .layout = layout};
   }

   void step_to_element(byte_place &place, const ir_type &whole, ir_expression *index)
   {
      uint32_t stride = place.layout->stride;
      if (whole.is_array())
         place.layout = place.layout->element;
      else if (whole.is_vector())
         stride = place.component_stride ? place.component_stride : byte_size(whole.base);
      else if (place.layout->is_row_major)
         place.component_stride = std::exchange(stride, byte_size(whole.base));
      if (whole.is_vector())
         place.component_stride = 0;

      if (!place.base)
         index = clamp_index(index, whole);
      // Nothing bounds an array behind a reference to 4 GB.
      const bool is_far = whole.is_unsized_array() && place.base && place.base->type->is_scalar();
      if (index->is_constant() && !(is_far && index->values()[0] > UINT16_MAX)) {
         place.offset += uint32_t(index->integer_value()) * stride;
         return;
      }

      const ir_type *type = scalar_type(is_far ? base_type::uint64 : base_type::uint32);
      ir_expression *bytes =
         builder.operation(opcode::multiply, {builder.convert(index, type->base),
                                              builder.constant_bits(type, stride)});
      ir_expression *&sum = is_far ? place.base : place.varying_offset;
      sum = sum ? builder.operation(opcode::add, {sum, bytes}) : bytes;
      place.alignment = alignment_after(place.alignment, stride);
   }

   /// For a place that several accesses start from.
   void evaluate_once(byte_place &place)
   {
      if (place.varying_offset)
         place.varying_offset = builder.reuse(place.varying_offset);
      if (place.base && place.base->type->is_scalar())
         place.base = builder.reuse(place.base);
      else if (place.base)
         builder.reuse_path(place.base);
   }

   // Accessing them

   ir_expression *path_to(const byte_place &place, const ir_type *type, unsigned first_component)
   {
      const uint32_t stride =
         place.component_stride ? place.component_stride : byte_size(type->base);
      const uint32_t bytes = place.offset + first_component * stride;
      ir_expression *offset = builder.uint_constant(bytes);
      if (place.varying_offset) {
         ir_expression *varying = builder.clone(place.varying_offset);
         offset = bytes ? builder.operation(opcode::add, {varying, offset}) : varying;
      }

      const uint32_t alignment =
         std::max(alignment_after(place.alignment, bytes), byte_size(type->base));
      const ir_payload payload{.access = {uint16_t(alignment), place.access}};
      if (!place.base)
         return builder.node(opcode::shared_at, type, {offset}, payload);
      return builder.node(opcode::buffer_at, type, {builder.clone(place.base), offset}, payload);
   }

   ir_expression *load(byte_place place, const ir_type *type)
   {
      if (type->is_boolean()) {
         ir_expression *words = load(place, with_base(type, base_type::uint32));
         return builder.operation(opcode::not_equal, {words, builder.zero(words->type)});
      }
      if (!place.component_stride)
         return builder.read(path_to(place, type, 0));

      evaluate_once(place);
      ir_expression *components[4];
      for (unsigned i = 0; i < type->rows; i++)
         components[i] = builder.read(path_to(place, type->part(0), i));
      return builder.construct(type, std::span(components, type->rows));
   }

   void store(byte_place place, ir_expression *value, unsigned write_mask)
   {
      if (value->type->is_boolean())
         value = builder.convert(value, base_type::uint32);
      if (!write_mask && !place.component_stride) {
         builder.assign(path_to(place, value->type, 0), value);
         return;
      }

      // One store for each run of components that lie together.
      evaluate_once(place);
      const ir_reusable source = builder.reuse(value);
      const ir_swizzle written =
         ir_swizzle::of_mask(write_mask ? write_mask : all_components(*source.type()));
      for (unsigned first = 0, end = 1; first < written.count; first = end++) {
         while (end < written.count && !place.component_stride &&
                written.components[end] == written.components[end - 1] + 1)
            end++;
         ir_expression *run = builder.swizzle(source, ir_swizzle::range(first, end - first));
         builder.assign(path_to(place, run->type, written.components[first]), run);
      }
   }

   ir_expression *array_length(ir_expression &array)
   {
      if (!is_in_bytes(array) || array.type->without_arrays()->is_block)
         log.fatal(builder.location, "an array of descriptors has no length at run time");
      const byte_place place = place_of(array);
      ir_expression *start = path_to(place, scalar_type(base_type::uint32), 0);
      return builder.operation(opcode::divide, {builder.operation(opcode::array_length, {start}),
                                                builder.uint_constant(place.layout->stride)});
   }

   ir_shader &shader;
   const lowering_options &options;
   diagnostics &log;
   ir_builder builder;
   std::vector<uint32_t> shared_offsets;
};

} // namespace

void lower_memory(ir_shader &shader, const lowering_options &options, diagnostics &log)
{
   memory_lowering(shader, options, log).run();
}

} // namespace tepui::lowering_steps
