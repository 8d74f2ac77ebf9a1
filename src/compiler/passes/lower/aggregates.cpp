// Takes apart every value that is a matrix, an array or a structure:
//
//    mat2 %0 = matrix_multiply(a, b)          vec2 %0 = add(multiply(a[0], b[0].xx), ...)
//    c = %0                             =>    vec2 %1 = add(multiply(a[0], b[1].xx), ...)
//                                             c[0] = %0
//                                             c[1] = %1
//
// While a statement is rewritten, such a value is a *model*: a path, a constant, `undefined`, or a
// `construct` of settled parts. Models share nodes and never enter the IR; their scalars and
// vectors are cloned out of them. A temporary stands for its model, so most cost no variable at
// all.

#include "compiler/passes/lower/matrices.h"
#include "compiler/passes/lower/steps.h"
#include "util/diagnostics.h"
#include "util/hash_map.h"
#include "util/limits.h"

namespace tepui::lowering_steps {
namespace {

/// A larger value lives in a local, and a larger array is copied by a loop.
constexpr uint32_t unrolled_components = 64;

bool is_composite(const ir_type *type)
{
   return (type->is_matrix() || type->is_aggregate()) && !type->contains_opaque;
}

bool is_sparse(const ir_expression &node)
{
   return info(node.op).payload == payload_kind::roles && node.type->is_structure();
}

class aggregate_lowering {
public:
   aggregate_lowering(ir_shader &shader, diagnostics &log)
      : shader(shader), log(log), builder(shader), models(shader.variables.size()),
        bytes_before(shader.memory().reserved_bytes())
   {
   }

   void run()
   {
      rewrite_statements(builder, shader.entry->body,
                         [&](ir_statement &statement) { return lower_statement(statement); });
   }

private:
   bool lower_statement(ir_statement &statement)
   {
      if (auto *effect = statement.as<ir_effect>(); effect && is_sparse(*effect->operation))
         drop_residency(*effect);
      for_each_tree(statement, [&](ir_expression *&tree) { tree = rewrite(tree); });

      if (const auto *assign = statement.as<ir_assign>()) {
         if (!is_composite(assign->value->type))
            return false;
         if (const ir_variable *temporary = defined_temporary(*assign))
            models[temporary->id] = settle(assign->value);
         else
            copy(capture(assign->target), capture(assign->value));
         return true;
      }

      const auto *effect = statement.as<ir_effect>();
      if (!effect || !is_composite(effect->operation->type))
         return false;
      if (effect->result)
         models[effect->result->id] = settle(effect->operation->operand(0));
      return true;
   }

   ir_expression *rewrite(ir_expression *node)
   {
      if (node->op == opcode::variable) {
         ir_expression *model = is_composite(node->type) ? models[node->variable()->id] : nullptr;
         return model ? model : node;
      }
      if ((node->op == opcode::member || node->op == opcode::index) &&
          is_composite(node->operand(0)->type))
         return rewrite_step(node);

      for (ir_expression *&operand : node->operands())
         operand = rewrite(operand);
      if (node->op >= opcode::matrix_multiply && node->op <= opcode::inverse)
         node = rewrite_matrix_operation(*node);
      if (info(node->op).payload == payload_kind::roles)
         check_texture(*node);
      if (is_sparse(*node)) {
         const ir_type *pair = std::exchange(node->type, node->type->part(1));
         return without_residency(pair, settle(node));
      }
      if (!is_composite(node->type) || node->is_path())
         return node;

      if (node->op == opcode::construct) {
         for (ir_expression *&part : node->operands())
            part = settle(part);
      } else if (node->operand_count > 0 && node->op != opcode::load) {
         refuse(info(node->op).name);
      }
      return node;
   }

   /// HLSL makes a sparse lookup of any that is given a status argument, read or not. The code
   /// means something only to `texels_resident`, which targets refuse.
   ir_expression *without_residency(const ir_type *pair, ir_expression *texel)
   {
      return builder.node(opcode::construct, pair, {builder.int_constant(0), texel});
   }

   void drop_residency(ir_effect &lookup)
   {
      const ir_type *pair = lookup.operation->type;
      lookup.operation->type = pair->part(1);
      if (!lookup.result)
         return;
      ir_variable *texel = shader.create_variable(variable_mode::temporary, pair->part(1));
      models[std::exchange(lookup.result, texel)->id] =
         without_residency(pair, builder.variable(texel));
   }

   void check_texture(ir_expression &lookup)
   {
      for (ir_expression *&operand : lookup.operands()) {
         if (!is_composite(operand->type))
            continue;
         if (operand->op == opcode::variable &&
             operand->variable()->mode == variable_mode::constant)
            operand = operand->variable()->initializer;
         operand = builder.fold(builder.clone(operand));
         if (!operand->is_constant())
            refuse("a gather whose four offsets are not constant");
      }
   }

   [[noreturn]] void refuse(std::string_view what) const
   {
      log.fatal(builder.location, "{} is not supported yet for this target", what);
   }

   ir_expression *rewrite_step(ir_expression *step)
   {
      ir_expression *whole = rewrite(step->operand(0));
      if (step->op == opcode::index)
         step->operands()[1] = rewrite(step->operand(1));
      if (whole == step->operand(0) && whole->is_path())
         return step;

      ir_expression *result = nullptr;
      if (step->op == opcode::member)
         result = part_of(whole, step->member_index());
      else
         result = element_of(whole, step->operand(1));
      return is_composite(result->type) ? result : builder.clone(result);
   }

   ir_expression *rewrite_matrix_operation(const ir_expression &operation)
   {
      matrix_columns operands[2];
      for (unsigned i = 0; i < operation.operand_count; i++) {
         ir_expression *operand = operation.operand(i);
         operands[i].type = operand->type;
         if (!operand->type->is_matrix()) {
            operands[i].columns[0] = builder.reuse(operand);
            continue;
         }
         capture(operand);
         for (unsigned column = 0; column < operand->type->columns; column++)
            operands[i].columns[column] = builder.reuse(builder.clone(part_of(operand, column)));
      }
      builder.is_precise = operation.is_precise;
      ir_expression *result = expand_matrix_operation(builder, operation, operands[0], operands[1]);
      builder.is_precise = false;
      return result;
   }

   // Models

   ir_expression *part_of(ir_expression *model, uint32_t index)
   {
      if (model->op == opcode::construct)
         return model->operand(index);
      if (model->op == opcode::undefined)
         return builder.undefined(model->type->part(index));
      return builder.part(model, index);
   }

   ir_expression *element_of(ir_expression *model, ir_expression *index)
   {
      if (model->is_path())
         return builder.index(model, index);
      if (index->is_constant() || model->op == opcode::undefined) {
         const bool is_within =
            index->is_constant() && index->values()[0] < model->type->part_count();
         return part_of(model, is_within ? uint32_t(index->values()[0]) : 0);
      }
      return builder.index(model->is_constant() ? table_of(*model) : store_in_local(model), index);
   }

   ir_expression *table_of(const ir_expression &constant)
   {
      ir_variable *&table = tables[constant.payload.values];
      if (!table || table->type != constant.type) {
         table = shader.create_variable(variable_mode::constant, constant.type, "table");
         table->initializer = builder.clone(&constant);
      }
      return builder.variable(table);
   }

   ir_expression *store_in_local(ir_expression *model)
   {
      ir_expression *local =
         builder.variable(shader.create_variable(variable_mode::local, model->type, "copy"));
      copy(local, model);
      return local;
   }

   /// Evaluates a path's indices, so that taking its parts does not repeat them.
   ir_expression *capture(ir_expression *model)
   {
      if (model->is_path())
         builder.reuse_path(model);
      return model;
   }

   /// The value as it is here, whatever is written later.
   ir_expression *settle(ir_expression *value)
   {
      if (!is_composite(value->type))
         return builder.reuse(builder.read(builder.clone(value)));
      const ir_variable *variable = capture(value)->root_variable();
      if (!value->is_path() || (variable && variable->is_immutable()))
         return value;
      if (value->type->components > unrolled_components)
         return store_in_local(value);

      std::vector<ir_expression *> parts(value->type->part_count());
      for (uint32_t i = 0; i < parts.size(); i++)
         parts[i] = settle(part_of(value, i));
      return builder.node(opcode::construct, value->type, parts);
   }

   /// Two paths of one type are the same place or do not overlap, so the order is free.
   void copy(ir_expression *target, ir_expression *model)
   {
      const ir_type *type = model->type;
      if (!is_composite(type)) {
         ir_expression *value = builder.read(builder.clone(model));
         builder.assign(builder.clone(target), value);
      } else if (model->op == opcode::undefined) {
         return;
      } else if (type->is_array() && type->components > unrolled_components && type->length > 4 &&
                 model->op != opcode::construct) {
         copy_in_loop(target, model);
      } else {
         check_growth();
         for (uint32_t i = 0; i < type->part_count(); i++)
            copy(builder.part(target, i), part_of(model, i));
      }
   }

   /// No loop can copy a structure, and a few lines of source can declare one of any size.
   void check_growth() const
   {
      if (shader.memory().reserved_bytes() - bytes_before > limits::aggregate_bytes)
         log.fatal(builder.location,
                   "copying structures member by member takes more than the limit of {} MiB",
                   limits::aggregate_bytes >> 20);
   }

   void copy_in_loop(ir_expression *target, ir_expression *model)
   {
      builder.emit_counted_loop(builder.uint_constant(model->type->length), [&](ir_reusable index) {
         ir_expression *element = element_of(model, index);
         copy(builder.index(target, index), element);
      });
   }

   ir_shader &shader;
   diagnostics &log;
   ir_builder builder;
   /// By the id of a temporary.
   std::vector<ir_expression *> models;
   hash_map<const ir_scalar *, ir_variable *> tables;
   const size_t bytes_before;
};

} // namespace

void lower_aggregates(ir_shader &shader, diagnostics &log)
{
   aggregate_lowering(shader, log).run();
}

} // namespace tepui::lowering_steps
