#include "compiler/spirv/writer.h"

#include "compiler/spirv/writer/exits.h"
#include "compiler/spirv/writer/finishing.h"
#include "compiler/spirv/writer/functions.h"
#include "compiler/spirv/writer/sources.h"

namespace tepui {

std::vector<uint32_t> write_spirv(ir_shader &shader, const spirv_writer_options &options,
                                  diagnostics &log)
{
   using namespace spirv_output;
   assert(!shader.is_lowered);
   limit_exits(shader);
   const survey uses(shader, options.optimizes);

   module_builder module(options, log);
   const std::span<binding> bindings = module.memory.create_array<binding>(shader.variables.size());
   type_table types(module, shader, bindings);
   interface_writer interface(module, shader, uses, types, bindings);
   code_builder code(module, types);
   expression_writer expressions(module, shader, uses, types, interface, code, bindings);
   function_writer functions(module, shader, uses, types, interface, code, expressions, bindings);

   module.location = shader.location;
   interface.begin();
   declare_language(module, shader.entry->declared_at);
   expressions.declare_specialization_constants();
   interface.declare_interface();
   const spirv_id entry = functions.write_all();
   module.location = shader.location;
   interface.write_entry_point(entry);
   if (log.has_errors())
      return {};

   std::vector<uint32_t> instructions = module.instructions();
   if (options.optimizes)
      remove_unused(instructions, module.id_bound(), expressions.effects);
   if (types.has_narrow_types())
      require_for_narrow_types(module, instructions);
   return module.finish(instructions);
}

} // namespace tepui
