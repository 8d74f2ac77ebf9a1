#include "compiler/passes/forward_reads.h"

#include "compiler/passes/simplify.h"

#include <algorithm>

namespace tepui {
namespace {

/// The largest array that is recognised as a table when its elements were stored one by one.
constexpr uint32_t table_limit = 256;

uint32_t part_containing(const ir_type &type, uint32_t offset)
{
   if (!type.is_structure())
      return offset / type.part(0)->components;
   const auto after =
      std::ranges::upper_bound(type.members, offset, {}, &ir_member::first_component);
   return uint32_t(after - type.members.begin()) - 1;
}

/// The scalar or vector that holds a component.
variable_part leaf_containing(ir_variable &variable, uint32_t component)
{
   variable_part leaf{&variable, variable.type, 0, true};
   while (!leaf.type->is_scalar_or_vector()) {
      const uint32_t index = part_containing(*leaf.type, component - leaf.offset);
      leaf.offset += leaf.type->part_offset(index);
      leaf.type = leaf.type->part(index);
   }
   return leaf;
}

bool is_temporary(const ir_variable &variable)
{
   return variable.mode == variable_mode::temporary;
}

bool is_itself(const known_value &value, const ir_variable *variable, uint32_t offset)
{
   return !value.constants && value.source == variable && value.offset == offset;
}

} // namespace

void read_forwarder::rewrite_value(ir_expression *&tree)
{
   rewrite(tree, 1);
   if (std::exchange(is_too_deep, false))
      cut_deep_tree(builder, *tree);
}

void read_forwarder::rewrite_place(ir_expression &path)
{
   rewrite_indices(path, 1);
   if (std::exchange(is_too_deep, false))
      cut_deep_tree(builder, path);
}

void read_forwarder::replace(ir_expression *&node, ir_expression *replacement)
{
   if (replacement && replacement != node) {
      node = replacement;
      progress = true;
   }
}

void read_forwarder::rewrite(ir_expression *&node, unsigned depth)
{
   is_too_deep |= depth > rewriting_depth;
   switch (node->op) {
   case opcode::constant:
   case opcode::undefined: return;
   case opcode::variable:
   case opcode::member:
   case opcode::index:
      if (const variable_part part = rewrite_access(node, depth); part.is_exact)
         replace(node, forward(part));
      break;
   case opcode::swizzle:
      if (const variable_part part = rewrite_access(node->operands()[0], depth + 1); part.is_exact)
         replace(node, forward_vector(part, node->swizzle()));
      break;
   default:
      for (unsigned i = 0; i < node->operand_count; i++) {
         if (names_place(*node, i))
            rewrite_indices(*node->operand(i), depth + 1);
         else
            rewrite(node->operands()[i], depth + 1);
      }
   }
   if (node->operand_count > 0)
      replace(node, simplify(builder, node));
}

void read_forwarder::rewrite_indices(ir_expression &path, unsigned depth)
{
   for_each_path_value(path, [&](ir_expression *&value) { rewrite(value, depth + 1); });
   progress |= keep_path_in_bounds(builder, path);
}

/// Rewrites what is not a path with constant indices. What is, it locates and leaves to its caller,
/// which knows how much of it is read.
variable_part read_forwarder::rewrite_access(ir_expression *&node, unsigned depth)
{
   if (node->op == opcode::variable)
      return {node->variable(), node->type, 0, traces.can_trace(*node->variable())};
   if (node->op != opcode::member && node->op != opcode::index) {
      rewrite(node, depth);
      return {};
   }

   if (node->op == opcode::index) {
      rewrite(node->operands()[1], depth + 1);
      progress |= keep_in_bounds(builder, *node);
   }
   ir_expression *&base = node->operands()[0];
   const variable_part whole = rewrite_access(base, depth + 1);
   const variable_part part = whole.step(*node);
   if (whole.is_exact && !part.is_exact)
      replace(base, whole.type->is_vector() ? forward(whole) : forward_table(whole));
   if (!part.is_exact)
      replace(node, simplify(builder, node));
   return part;
}

ir_expression *read_forwarder::forward(const variable_part &part)
{
   if (part.type->is_scalar_or_vector())
      return forward_vector(part, ir_swizzle::range(0, part.type->rows));
   return forward_aggregate(part);
}

ir_expression *read_forwarder::forward_vector(const variable_part &part, ir_swizzle swizzle)
{
   const known_value whole = traces.read(*part.variable, part.offset, part.type->rows);
   const bool is_forwarded = !is_itself(whole, part.variable, part.offset);
   if (!is_forwarded && !whole.is_fragmented)
      return nullptr;

   known_value storage[4];
   const std::span components(storage, swizzle.count);
   if (whole.is_fragmented) {
      bool is_all_known = true;
      for (unsigned i = 0; i < swizzle.count; i++) {
         const uint32_t offset = part.offset + swizzle.components[i];
         components[i] = traces.read(*part.variable, offset, 1);
         is_all_known &= !is_itself(components[i], part.variable, offset);
      }
      // Rebuilding a vector is a gain only if it frees a variable: a temporary has it already.
      ir_expression *gathered = is_all_known ? gather(part, components) : nullptr;
      if (gathered && (gathered->op != opcode::construct || !is_temporary(*whole.source)))
         return gathered;
      if (!is_forwarded)
         return nullptr;
   }
   for (unsigned i = 0; i < swizzle.count; i++)
      components[i] = whole.advanced(swizzle.components[i]);
   return gather(part, components);
}

/// The shortest tree for a vector with these components.
ir_expression *read_forwarder::gather(const variable_part &part,
                                      std::span<const known_value> components)
{
   const base_type base = part.type->base;
   const size_t count = components.size();
   const ir_type *type = count == part.type->rows ? part.type : vector_type(base, count);
   if (std::ranges::all_of(components, [](const known_value &value) { return value.constants; })) {
      const auto values = builder.shader.memory().create_array<ir_scalar>(count);
      for (size_t i = 0; i < count; i++)
         values[i] = *components[i].constants;
      return builder.node(opcode::constant, type, {}, {.values = values.data()});
   }

   ir_expression *runs[4];
   unsigned run_count = 0;
   for (size_t i = 0; i < count;) {
      if (components[i].constants) {
         runs[run_count++] = builder.constant_bits(scalar_type(base), *components[i++].constants);
         continue;
      }
      const variable_part leaf = leaf_containing(*components[i].source, components[i].offset);
      ir_swizzle swizzle{};
      for (; i < count && !components[i].constants && components[i].source == leaf.variable &&
             components[i].offset - leaf.offset < leaf.type->rows;
           i++)
         swizzle.components[swizzle.count++] = uint8_t(components[i].offset - leaf.offset);
      runs[run_count++] = builder.swizzle(path_to(*leaf.variable, leaf.offset, leaf.type), swizzle);
   }
   return run_count == 1 ? runs[0]
                         : builder.node(opcode::construct, type, std::span(runs, run_count));
}

ir_expression *read_forwarder::forward_aggregate(const variable_part &part)
{
   const uint32_t count = part.type->components;
   const known_value whole = traces.read(*part.variable, part.offset, count);
   // The name of a table says more than its values: it needs no copy to be indexed.
   const bool is_table = whole.source->mode == variable_mode::constant && part.type->is_array();
   if (whole.constants && !is_table)
      return builder.node(opcode::constant, part.type, {}, {.values = whole.constants});

   ir_expression *moved = path_to_source(part, whole);
   const bool is_in_pieces =
      moved ? whole.is_fragmented && !is_temporary(*whole.source) : !is_temporary(*part.variable);
   bool is_all_known = is_in_pieces && count <= value_traces::component_limit;
   for (uint32_t i = part.offset; is_all_known && i < part.offset + count; i++)
      is_all_known = !is_itself(traces.read(*part.variable, i, 1), part.variable, i);
   if (!is_all_known)
      return moved;

   ir_expression *parts[value_traces::component_limit];
   for (uint32_t i = 0; i < part.type->part_count(); i++) {
      const variable_part inner{part.variable, part.type->part(i),
                                part.offset + part.type->part_offset(i), true};
      parts[i] = forward(inner);
      if (!parts[i])
         parts[i] = path_to(*inner.variable, inner.offset, inner.type);
   }
   return builder.node(opcode::construct, part.type, std::span(parts, part.type->part_count()));
}

/// For an array or matrix that is indexed dynamically, which only a variable can be without a copy.
ir_expression *read_forwarder::forward_table(const variable_part &part)
{
   const uint32_t count = part.type->components;
   const known_value whole = traces.read(*part.variable, part.offset, count);
   if (whole.constants && whole.source->mode != variable_mode::constant)
      return builder.variable(table_of(part.type, whole.constants));

   if (whole.is_fragmented && count <= table_limit) {
      std::vector<ir_scalar> values;
      for (uint32_t i = part.offset; i < part.offset + count; i++) {
         const ir_scalar *value = traces.read(*part.variable, i, 1).constants;
         if (!value)
            break;
         values.push_back(*value);
      }
      if (values.size() == count)
         return builder.variable(table_of(part.type, values.data()));
   }
   return is_temporary(*whole.source) ? nullptr : path_to_source(part, whole);
}

ir_variable *read_forwarder::table_of(const ir_type *type, const ir_scalar *values)
{
   const std::span wanted(values, type->components);
   uint64_t hash = type->id;
   for (const ir_scalar value : wanted.first(std::min(type->components, table_limit)))
      hash = hash_combine(hash, value);

   ir_variable *&table = tables[hash];
   if (table && table->type == type &&
       (table->initializer->payload.values == values ||
        std::ranges::equal(table->initializer->values(), wanted)))
      return table;
   table = builder.shader.create_variable(variable_mode::constant, type, "table");
   // Only a small table can have been gathered; the values of a node never change.
   table->initializer = type->components <= table_limit
                           ? builder.constant(type, wanted)
                           : builder.node(opcode::constant, type, {}, {.values = values});
   return table;
}

/// Null if the part is its own source.
ir_expression *read_forwarder::path_to_source(const variable_part &part, const known_value &value)
{
   const bool is_moved = value.source != part.variable || value.offset != part.offset;
   return is_moved ? path_to(*value.source, value.offset, part.type) : nullptr;
}

/// Null if no part there has the type: a structure of one member is a copy of that member alone.
ir_expression *read_forwarder::path_to(ir_variable &variable, uint32_t offset, const ir_type *type)
{
   ir_expression *path = builder.variable(&variable);
   while (path->type != type) {
      if (path->type->is_scalar_or_vector())
         return nullptr;
      const uint32_t index = part_containing(*path->type, offset);
      offset -= path->type->part_offset(index);
      path = builder.part(path, index);
   }
   return path;
}

} // namespace tepui
