#include "compiler/spirv/writer/code.h"

#include "compiler/spirv/writer/sources.h"
#include "util/source_map.h"

namespace tepui::spirv_output {

using namespace spv;

code_builder::value_facts &code_builder::facts_of(spirv_id id)
{
   if (id >= facts.size())
      facts.resize(2 * size_t{id} + 128);
   return facts[id];
}

void code_builder::decorate(spirv_id id, uint8_t flags)
{
   if (flags & result_precise)
      module.decorate(id, DecorationNoContraction);
   if (flags & result_relaxed)
      module.decorate(id, DecorationRelaxedPrecision);
   if (flags & result_nonuniform)
      mark_nonuniform(id);
}

void code_builder::mark_nonuniform(spirv_id value)
{
   if (!std::exchange(facts_of(value).is_nonuniform, true))
      module.decorate(value, DecorationNonUniform);
}

spirv_id code_builder::perform(Op op, spirv_id type, words operands, uint8_t flags)
{
   const spirv_id id = module.new_id();
   module.add(section::body, op, {type, id}, operands);
   if (flags)
      decorate(id, flags);
   return id;
}

spirv_id code_builder::compute(Op op, spirv_id type, words operands, uint8_t flags)
{
   if (is_specializing)
      return specialize(op, type, operands);
   // A module this large is on its way to SPIR-V's limit, and each search would miss the cache.
   constexpr uint32_t most_shared_ids = 1 << 20;
   if (!module.options.optimizes || module.id_bound() > most_shared_ids)
      return perform(op, type, operands, flags);

   spirv_id &id = module.known.find({op, type, flags}, operands);
   if (id == 0 || !open_scopes[facts_of(id).scope]) {
      id = perform(op, type, operands, flags);
      facts_of(id).scope = current_scope;
   }
   return id;
}

spirv_id code_builder::specialize(Op op, spirv_id type, words operands)
{
   if (op == OpCompositeConstruct)
      return module.declare_once(OpSpecConstantComposite, type, operands);
   word_list all(module.memory, operands.size() + 1);
   all.add(op);
   all.add(operands);
   return module.declare_once(OpSpecConstantOp, type, all);
}

spirv_id code_builder::extended(uint32_t instruction, spirv_id type, words operands, uint8_t flags)
{
   word_list all(module.memory, operands.size() + 2);
   all.add({module.glsl_instructions(), instruction});
   all.add(operands);
   return compute(OpExtInst, type, all, flags);
}

spirv_id code_builder::add_local(spirv_id type)
{
   module.check_limit(++local_count, universal_limit::local_variables, "variables in a function");
   const spirv_id pointer = types.pointer(StorageClassFunction, type);
   const spirv_id id = module.new_id();
   module.add(section::functions, OpVariable, {pointer, id, StorageClassFunction});
   return id;
}

void code_builder::set_location(source_location location)
{
   if (!location.is_known())
      return;
   module.location = location;
   if (!module.options.has_lines)
      return;
   const source_position position = module.log.sources().resolve(location);
   if (position.line == 0)
      return;
   const spirv_id file = declare_source(module, location, position.file);
   if (file != line_file || position.line != line)
      add(OpLine, {file, position.line, position.column});
   line_file = file;
   line = position.line;
}

void code_builder::start_function()
{
   current_block = module.new_id();
   module.add(section::functions, OpLabel, {current_block});
   local_count = 0;
   line_file = 0;
}

void code_builder::start_block(spirv_id label)
{
   assert(current_block == 0);
   add(OpLabel, {label});
   current_block = label;
   line_file = 0;
}

void code_builder::start_loop(spirv_id merge, spirv_id continue_target, control_hint hint)
{
   const LoopControlMask control = hint == control_hint::expand ? LoopControlUnrollMask
                                   : hint == control_hint::keep ? LoopControlDontUnrollMask
                                                                : LoopControlMaskNone;
   pending_loop = {merge, continue_target, control};
}

void code_builder::write_loop_merge()
{
   if (pending_loop.merge != 0)
      add(OpLoopMerge, {pending_loop.merge, pending_loop.continue_target, pending_loop.control});
   pending_loop = {};
}

void code_builder::leave_loop_header()
{
   if (pending_loop.merge == 0)
      return;
   const spirv_id body = module.new_id();
   branch(body);
   start_block(body);
}

void code_builder::start_selection(spirv_id merge, control_hint hint)
{
   const SelectionControlMask control = hint == control_hint::expand ? SelectionControlFlattenMask
                                        : hint == control_hint::keep
                                           ? SelectionControlDontFlattenMask
                                           : SelectionControlMaskNone;
   leave_loop_header();
   add(OpSelectionMerge, {merge, control});
}

void code_builder::branch(spirv_id target)
{
   write_loop_merge();
   end_block(OpBranch, {target});
}

void code_builder::branch_if(spirv_id condition, spirv_id if_true, spirv_id if_false)
{
   write_loop_merge();
   end_block(OpBranchConditional, {condition, if_true, if_false});
}

void code_builder::end_block(Op op, words operands)
{
   leave_loop_header();
   add(op, operands);
   current_block = 0;
}

uint32_t code_builder::open_scope()
{
   open_scopes.push_back(true);
   return std::exchange(current_scope, uint32_t(open_scopes.size() - 1));
}

void code_builder::close_scope(uint32_t outer)
{
   open_scopes[current_scope] = false;
   current_scope = outer;
}

} // namespace tepui::spirv_output
