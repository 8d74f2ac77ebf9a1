// The IR has no pointer parameters, so each pointer argument goes one of two ways.
//
// One into the caller's own variables, which the callee can reach in no other way, is copied: in
// alone if the callee only loads from it, and else in and out.
//
// For any other pointer, and for an image or sampler, the callee is read again with the argument's
// path in place of the parameter, and only the path's indices are passed:
//
//    f(&lights[i].color)   ->   f_1(i), in which the parameter is lights[index].color
//
// Arguments that may overlap within one of the caller's variables go that way too, with the whole
// variable passed once. Calls with paths of the same shape share one copy of the callee.

#include "compiler/spirv/reader/tables.h"

namespace tepui::spirv_reader {
namespace {

using namespace spv;

/// A parameter of the IR function.
struct passed_argument {
   variable_mode mode;
   ir_expression *argument;
   /// The OpFunctionParameter that names it, or 0.
   uint32_t id;
   /// Where the parameter belongs in the callee's paths.
   std::vector<ir_expression **> mentions;
};

class call_reader {
public:
   call_reader(translator &reader, const instruction &code)
      : reader(reader), builder(reader.builder), code(code),
        parameters(reader.module.parameters_of(code[0])), models(parameters.size())
   {
   }

   void run()
   {
      require(code.operands.size() == parameters.size() + 1,
              "the call does not have one argument for each parameter");
      // What is copied out needs its indices as they are now, and no other mention in the call.
      for (const instruction &parameter : parameters) {
         if (is_pointer(parameter) && is_written(parameter))
            reader.evaluate_pending();
      }
      for (size_t i = 0; i < parameters.size(); i++)
         models[i] = take_argument(parameters[i], code[i + 1]);
      reader.evaluate_pending();

      const std::vector<bool> overlaps = find_overlaps();
      note(code[0]);
      for (size_t i = 0; i < models.size(); i++)
         pass(i, overlaps[i]);
      emit_call(find_instance());
   }

private:
   bool is_pointer(const instruction &parameter) const
   {
      return reader.lookup(parameter.type).kind == entity_kind::pointer_type;
   }

   bool is_written(const instruction &parameter) const
   {
      return reader.entities[reader.module.slot(parameter.result)].is_written;
   }

   ir_expression *take_argument(const instruction &parameter, uint32_t id)
   {
      const ir_type *type = is_pointer(parameter) ? reader.lookup(parameter.type).type
                                                  : reader.type_of(parameter.type);
      ir_expression *argument =
         is_pointer(parameter) || type->contains_opaque ? reader.place(id) : reader.value(id);
      // The image of a sampled image is still the sampled image.
      const bool is_image_part =
         type->base == base_type::texture && argument->type->base == base_type::sampled_texture;
      if (argument->type != type && !is_image_part)
         fail("%{} is a {}, but the parameter is a {}", id, type_name(argument->type),
              type_name(type));
      return argument;
   }

   /// The caller's variable that a pointer argument is within, or null.
   ir_variable *own_root(size_t index) const
   {
      ir_variable *root = is_pointer(parameters[index]) ? models[index]->root_variable() : nullptr;
      return root && root->belongs_to_function() ? root : nullptr;
   }

   /// Which arguments share one of the caller's variables, with a write through one of them.
   std::vector<bool> find_overlaps() const
   {
      struct sharing {
         unsigned pointers = 0;
         bool is_written = false;
      };
      hash_map<const ir_variable *, sharing> roots;
      for (size_t i = 0; i < models.size(); i++) {
         if (const ir_variable *root = own_root(i)) {
            sharing &shared = roots[root];
            shared.pointers++;
            shared.is_written |= is_written(parameters[i]);
         }
      }
      std::vector<bool> overlaps(models.size());
      for (size_t i = 0; i < models.size(); i++) {
         const auto found = roots.find(own_root(i));
         overlaps[i] =
            found != roots.end() && found->second.pointers > 1 && found->second.is_written;
      }
      return overlaps;
   }

   void note(uint64_t fact) { key.append(reinterpret_cast<const char *>(&fact), sizeof fact); }

   void pass_whole(variable_mode mode, ir_expression *&model, uint32_t id)
   {
      note(uint64_t{model->type->id} << 16 | unsigned(mode) << 8 | opcode_count);
      passed.push_back({mode, model, id, {&model}});
   }

   void pass(size_t index, bool overlaps)
   {
      ir_expression *&model = models[index];
      const instruction &parameter = parameters[index];
      if (model->type->contains_opaque || (is_pointer(parameter) && (overlaps || !own_root(index))))
         pass_path(model);
      else if (is_pointer(parameter) && is_written(parameter))
         pass_whole(variable_mode::parameter_inout, model, parameter.result);
      else
         pass_whole(variable_mode::parameter_in, model, parameter.result);
   }

   void pass_own_root(ir_expression *&model)
   {
      for (size_t i = 0; i < passed.size(); i++) {
         const ir_expression &earlier = *passed[i].argument;
         const bool is_place =
            passed[i].mode == variable_mode::parameter_inout || earlier.type->contains_opaque;
         if (is_place && earlier.op == opcode::variable &&
             earlier.variable() == model->variable()) {
            note(i << 8 | (opcode_count + 1));
            passed[i].mentions.push_back(&model);
            return;
         }
      }
      pass_whole(model->type->contains_opaque ? variable_mode::parameter_in
                                              : variable_mode::parameter_inout,
                 model, 0);
   }

   void pass_path(ir_expression *&model)
   {
      if (model->op == opcode::variable && model->variable()->belongs_to_function()) {
         pass_own_root(model);
         return;
      }
      note(uint64_t{model->type->id} << 16 | model->is_nonuniform << 8 | unsigned(model->op));
      if (model->op == opcode::variable)
         note(model->variable()->id);
      else if (model->op == opcode::member)
         note(model->member_index());
      else if (model->op == opcode::swizzle)
         note(model->swizzle().components[0]);

      for (unsigned i = 0; i < model->operand_count; i++) {
         ir_expression *&operand = model->operands()[i];
         if (model->op == opcode::combine ||
             (i == 0 && model->op != opcode::acceleration_structure_at)) {
            pass_path(operand);
         } else if (operand->is_constant() && operand->type->is_scalar()) {
            note(unsigned(opcode::constant));
            note(operand->values()[0]);
         } else {
            pass_whole(variable_mode::parameter_in, operand, 0);
         }
      }
   }

   ir_function *find_instance()
   {
      if (const auto found = reader.known->instances.find(key);
          found != reader.known->instances.end())
         return found->second;

      std::vector<ir_variable *> variables;
      for (const passed_argument &each : passed) {
         const auto name = each.id ? reader.module.name(each.id) : std::nullopt;
         variables.push_back(reader.shader.create_variable(each.mode, each.argument->type, name));
         for (ir_expression **mention : each.mentions)
            *mention = builder.variable(variables.back());
      }
      const uint32_t result = reader.module.definition(code[0]).type;
      const bool is_void = reader.type_of(result, true)->is_void();
      // glslang appends the parameter types, as in `shade(vf3;`.
      const std::string_view name = reader.module.name(code[0]).value_or("function");
      ir_function *function =
         reader.shader.create_function(name.substr(0, name.find('(')),
                                       is_void ? &void_type : reader.value_type(result), variables);
      function->declared_at = reader.shader.location;
      reader.known->instances.emplace(key, function);
      reader.known->unread_instances.push_back({code[0], function, models});
      return function;
   }

   void emit_call(ir_function *callee)
   {
      std::vector<ir_expression *> arguments;
      std::vector<std::pair<ir_expression *, ir_variable *>> copies;
      for (const passed_argument &each : passed) {
         ir_expression *argument = each.argument;
         const bool is_whole_local =
            argument->op == opcode::variable && argument->variable()->mode == variable_mode::local;
         if (each.mode == variable_mode::parameter_inout && !is_whole_local) {
            ir_variable *copy = reader.shader.create_variable(variable_mode::local, argument->type);
            builder.assign(copy, builder.clone(argument));
            copies.emplace_back(argument, copy);
            argument = builder.variable(copy);
         }
         arguments.push_back(argument);
      }
      ir_expression *result =
         reader.operation(opcode::call, nullptr, std::span(arguments), {.function = callee});
      if (result)
         reader.define_value(code, result);
      else
         require(reader.type_of(code.type, true)->is_void(), "the function returns nothing");
      for (const auto &[target, copy] : copies)
         builder.assign(target, builder.variable(copy));
   }

   translator &reader;
   ir_builder &builder;
   const instruction &code;
   const std::vector<instruction> parameters;
   /// The arguments, which become what the callee's parameters stand for.
   std::vector<ir_expression *> models;
   std::vector<passed_argument> passed;
   std::string key;
};

} // namespace

void read_call(translator &reader, const instruction &code)
{
   call_reader(reader, code).run();
}

} // namespace tepui::spirv_reader
