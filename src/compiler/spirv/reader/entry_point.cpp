#include "compiler/spirv/reader.h"

#include "compiler/spirv/reader/vulkan_rules.h"
#include "util/diagnostics.h"
#include "util/source_map.h"

namespace tepui {
namespace spirv_reader {
namespace {

using namespace spv;

std::string_view name_of_entry(const instruction &entry)
{
   return entry.operands.from(2).string();
}

std::string list_entry_points(const module_index &module)
{
   constexpr size_t longest_list = 400;
   std::string list;
   for (const uint32_t offset : module.entry_points) {
      const instruction entry = module.at(offset);
      const spirv_grammar_entry *model = find_spirv_enumerant("ExecutionModel", entry[0]);
      if (list.size() > longest_list)
         return list + ", ...";
      list += fmt::format("{}'{}' ({})", list.empty() ? "" : ", ", name_of_entry(entry),
                          model ? model->name() : "unknown");
   }
   return list;
}

instruction choose_entry_point(module_index &module, const spirv_reader_options &options)
{
   module.position = module.memory_model;
   require(!module.entry_points.empty(), "the module has no entry point");
   uint32_t chosen = 0;
   for (const uint32_t offset : module.entry_points) {
      module.position = offset;
      const instruction entry = module.at(offset);
      if ((!options.entry_point.empty() && name_of_entry(entry) != options.entry_point) ||
          (options.stage && from_spirv(spirv_execution_models, entry[0]) != options.stage))
         continue;
      if (chosen)
         fail("choose an entry point by its name or stage, from {}", list_entry_points(module));
      chosen = offset;
   }
   if (!chosen)
      fail("there is no {}{}entry point{}{}; the module has {}",
           options.stage ? info(*options.stage).name : "", options.stage ? " " : "",
           options.entry_point.empty() ? "" : " named ", options.entry_point,
           list_entry_points(module));
   module.position = chosen;
   return module.at(chosen);
}

void read_memory_model(module_index &module, ir_modes &modes)
{
   module.position = module.memory_model;
   const instruction model = module.at(module.memory_model);
   if (model[0] != AddressingModelLogical && model[0] != AddressingModelPhysicalStorageBuffer64)
      module.refuse("AddressingModel", model[0]);
   if (model[1] != MemoryModelSimple && model[1] != MemoryModelGLSL450 &&
       model[1] != MemoryModelVulkan)
      module.refuse("MemoryModel", model[1]);
   modes.uses_vulkan_memory_model = model[1] == MemoryModelVulkan;
   modes.culls_ray_primitives = module.culls_ray_primitives;
}

void read_workgroup_size(translator &reader, operand_words ids)
{
   ir_modes &modes = reader.shader.modes;
   for (size_t i = 0; i < 3; i++) {
      const ir_expression *size = reader.value(ids[i]);
      require(size->type->is_integer() && size->type->is_scalar() &&
                 bit_size(size->type->base) == 32,
              "a workgroup's size must be 32-bit integers");
      modes.workgroup_size[i] = reader.default_value(size)->values()[0];
      modes.workgroup_size_constants[i] = size->is_constant() ? nullptr : size->variable();
   }
}

/// The built-in overrides the execution mode.
void read_workgroup_size_builtin(translator &reader)
{
   const instruction size = reader.module.definition(reader.module.workgroup_size);
   reader.module.position = size.offset;
   require(size.op == OpConstantComposite || size.op == OpSpecConstantComposite,
           "the WorkgroupSize built-in must be a composite constant");
   read_workgroup_size(reader, size.operands);
}

template <typename Ours, size_t Count>
bool set_from(const spirv_pair<Ours, ExecutionMode> (&table)[Count], uint32_t mode, Ours &field)
{
   const std::optional<Ours> found = from_spirv(table, mode);
   field = found.value_or(field);
   return found.has_value();
}

int32_t read_count(const instruction &declaration)
{
   require(declaration[2] <= INT16_MAX, "the count is larger than any device allows");
   return int32_t(declaration[2]);
}

void read_execution_mode(translator &reader, const instruction &declaration)
{
   ir_modes &modes = reader.shader.modes;
   const uint32_t mode = declaration[1];
   switch (mode) {
   case ExecutionModeLocalSize:
      for (size_t i = 0; i < 3; i++)
         modes.workgroup_size[i] = declaration[2 + i];
      return;
   case ExecutionModeLocalSizeId: read_workgroup_size(reader, declaration.operands.from(2)); return;
   case ExecutionModeInvocations: modes.invocations = read_count(declaration); return;
   case ExecutionModeOutputVertices: modes.output_vertices = read_count(declaration); return;
   case ExecutionModeOutputPrimitivesEXT: modes.output_primitives = read_count(declaration); return;
   case ExecutionModeSignedZeroInfNanPreserve: reader.is_all_precise = true; return;
   // These say what the code shows, or ask for what the IR always does.
   case ExecutionModeOriginLowerLeft:
   case ExecutionModeDepthReplacing:
   case ExecutionModeStencilRefReplacingEXT:
   case ExecutionModeRoundingModeRTE: return;
   default: break;
   }
   if (const auto flag = from_spirv(spirv_mode_flags, mode))
      modes.**flag = true;
   else if (!set_from(spirv_input_primitives, mode, modes.input_primitive) &&
            !set_from(spirv_output_primitives, mode, modes.output_primitive) &&
            !set_from(spirv_spacings, mode, modes.spacing) &&
            !set_from(spirv_vertex_orders, mode, modes.order) &&
            !set_from(spirv_depth_layouts, mode, modes.depth) &&
            !set_from(spirv_interlocks, mode, modes.interlock) &&
            !set_from(spirv_derivative_groups, mode, modes.derivatives))
      reader.module.refuse("ExecutionMode", mode);
}

void read_execution_modes(translator &reader, const instruction &entry)
{
   module_index &module = reader.module;
   for (const uint32_t offset : module.execution_modes) {
      module.position = offset;
      const instruction declaration = module.at(offset);
      if (declaration[0] != entry[1])
         continue;
      read_execution_mode(reader, declaration);
      check_execution_mode(reader.shader.stage, declaration[1]);
   }
   if (module.workgroup_size && (stage_bit(reader.shader.stage) & stages::with_workgroups))
      read_workgroup_size_builtin(reader);
}

/// Before SPIR-V 1.4 an entry point lists only its inputs and outputs. If it is the module's only
/// one, the module's descriptors and specialization constants are its own, used or not.
void declare_interface(translator &reader, const instruction &entry)
{
   module_index &module = reader.module;
   module.position = entry.offset;
   for (const uint32_t id : entry.operands.from(2).after_string()) {
      module.definition(id, OpVariable);
      reader.lookup(id);
   }
   if (module.entry_points.size() > 1)
      return;
   for (const uint32_t id : module.global_variables) {
      if (module.find_decoration(id, DecorationBinding) ||
          module.definition(id)[0] == StorageClassUniformConstant)
         reader.lookup(id);
   }
   for (const uint32_t id : module.specialization_constants)
      reader.lookup(id);
}

spirv_input read_module(module_index &module, const spirv_reader_options &options,
                        source_location file, source_map &sources)
{
   const instruction entry = choose_entry_point(module, options);
   const std::optional<shader_stage> stage = from_spirv(spirv_execution_models, entry[0]);
   if (!stage)
      module.refuse("ExecutionModel", entry[0]);
   // SPV_NV_ray_tracing is older than the KHR extension that it is read as.
   const bool traces_rays = *stage >= shader_stage::ray_generation;
   spirv_input input{ir_shader(*stage),
                     std::max(module.version, traces_rays ? spirv_version(1, 4) : 0)};
   ir_shader &shader = input.shader;
   shader.location = file;
   shader.keeps_names = options.keeps_names;

   read_memory_model(module, shader.modes);
   translator reader(module, shader, sources);
   reader.is_for_opengl = options.is_for_opengl;
   read_execution_modes(reader, entry);
   module.position = entry.offset;
   check_modes(shader, options.is_for_opengl);
   declare_interface(reader, entry);
   module.position = entry.offset;
   shader.entry = reader.read_entry_function(entry[1], name_of_entry(entry));
   check_interface(module, shader, reader.variables, options);
   return input;
}

} // namespace
} // namespace spirv_reader

spirv_input read_spirv(std::string_view file_name, std::string_view bytes,
                       const spirv_reader_options &options, diagnostics &log)
{
   const source_location file = log.sources().add_position(file_name, 0, 0);
   spirv_reader::module_index module;
   try {
      module.read(bytes);
      return spirv_reader::read_module(module, options, file, log.sources());
   } catch (const spirv_reader::read_error &error) {
      log.fatal(file, "{}: {}", module.describe_position(), error.message);
   }
}

} // namespace tepui
