#include "compiler/ir/shader.h"

namespace tepui {

ir_variable *ir_shader::create_variable(variable_mode mode, const ir_type *type,
                                        std::optional<std::string_view> name)
{
   ir_variable *variable = storage->create<ir_variable>();
   variable->id = variables.size();
   variable->mode = mode;
   variable->type = type;
   if (name && (mode != variable_mode::temporary || keeps_names))
      variable->name = storage->copy_string(*name);
   variable->is_shared_output =
      mode == variable_mode::output &&
      (stage == shader_stage::tessellation_control || stage == shader_stage::mesh);
   return variables.emplace_back(variable);
}

ir_function *ir_shader::create_function(std::string_view name, const ir_type *return_type,
                                        std::span<ir_variable *const> parameters)
{
   ir_function *function = storage->create<ir_function>();
   function->id = functions.size();
   function->name = storage->copy_string(name);
   function->return_type = return_type;
   function->parameters = storage->copy_array(parameters);
   return functions.emplace_back(function);
}

} // namespace tepui
