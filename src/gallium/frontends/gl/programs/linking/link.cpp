#include "gallium/frontends/gl/programs/linking/link.h"

#include "compiler/glsl/link/steps.h"
#include "compiler/passes/compact.h"
#include "compiler/passes/inline_functions.h"
#include "compiler/passes/localize_globals.h"
#include "compiler/passes/remove_dead_code.h"
#include "compiler/passes/rewrite.h"
#include "compiler/passes/tag_precise.h"
#include "compiler/spirv/reader.h"
#include "gallium/frontends/gl/programs/linking/steps.h"
#include "util/float_environment.h"
#include "util/source_map.h"

#include <algorithm>
#include <atomic>

namespace tepui::gl {
namespace {

/// What messages call a shader's own text, as `__FILE__` does.
constexpr std::string_view source_name = "0";

template <typename Work>
bool with_diagnostics(std::string &text, Work &&work)
{
   const default_float_environment float_environment;
   source_map sources;
   diagnostics log(sources);
   try {
      work(log);
   } catch (const compile_abandoned &) {
      assert(log.has_errors());
   }
   text = log.render();
   return !log.has_errors();
}

glsl::preprocessor_options options_for(shader_stage stage, const glsl::driver_profile &profile,
                                       glsl::include_resolver *includes = nullptr)
{
   return {.target = glsl::target_environment::opengl,
           .stage = stage,
           .stage_is_forced = true,
           .version = {uint16_t(profile.is_es ? 100 : 0)},
           .includes = includes,
           .driver = profile};
}

ir_shader read_module(const shader_source &source, diagnostics &log)
{
   return read_spirv(
             "SPIR-V", source.text,
             {.entry_point = source.entry_point, .stage = source.stage, .is_for_opengl = true}, log)
      .shader;
}

void break_at_returns(ir_builder &builder, ir_list &list, ir_block *&whole)
{
   for (ir_statement &statement : list) {
      for_each_list(statement, [&](ir_list &inner) { break_at_returns(builder, inner, whole); });
      if (!statement.as<ir_return>())
         continue;
      if (!whole)
         whole = builder.shader.memory().create<ir_block>();
      builder.move_before(list, statement);
      builder.emit_break(whole);
      list.remove(&statement);
   }
}

/// GLSL leaves it open, but GPUs give the operand that is not a NaN, and programs rely on that.
/// The devices do so anyway where one is a constant.
void prefer_numbers(ir_shader &shader)
{
   walk_expressions(shader.entry->body, [](ir_expression *node) {
      if ((node->op == opcode::min || node->op == opcode::max) && node->type->is_float() &&
          std::ranges::none_of(node->operands(), &ir_expression::is_constant))
         node->op = node->op == opcode::min ? opcode::min_number : opcode::max_number;
   });
}

/// Afterwards an opaque value always names its uniform, what is mentioned is what is active, and
/// code at the end of the entry point always runs.
void flatten(ir_shader &shader, diagnostics &log)
{
   tag_precise(shader);
   inline_functions(shader, {}, log);
   localize_globals(shader);

   ir_builder builder(shader);
   ir_list &body = shader.entry->body;
   ir_block *whole = nullptr;
   break_at_returns(builder, body, whole);
   if (whole) {
      whole->body.splice_before(nullptr, body);
      body.push_back(whole);
   }
   remove_dead_code(shader);
}

void note_color_output(const variable_part &part, executable_stage &stage)
{
   const ir_variable &output = *part.variable;
   const builtin_variable builtin = output.qualifiers.builtin;
   const int32_t location = builtin == builtin_variable::frag_data ? 0 : output.qualifiers.location;
   if (builtin == builtin_variable::frag_color)
      stage.color_outputs = UINT8_MAX;
   if (location < 0)
      return;
   const ir_type *element = output.type->without_arrays();
   const uint32_t end = part.offset + part.type->components;
   for (uint32_t i = part.offset / element->components; i * element->components < end; i++)
      stage.color_outputs |= location + i < 8 ? 1U << (location + i) : 0;
   stage.has_integer_color |= location == 0 && element->is_integer();
}

void note_uses(ir_expression &node, executable_stage &stage)
{
   const variable_part part = node.has(property::path_step) ? locate(node) : variable_part{};
   const auto visit = [&](ir_expression *operand) { note_uses(*operand, stage); };
   if (!part.variable) {
      std::ranges::for_each(node.operands(), visit);
      return;
   }
   for_each_path_value(node, visit);
   const bool is_input = part.variable->mode == variable_mode::input;
   const builtin_variable builtin = part.variable->qualifiers.builtin;
   builtin_set &used = is_input ? stage.inputs : stage.outputs;
   used.add(builtin);
   for (const ir_expression *step = &node; step->operand_count > 0; step = step->operand(0)) {
      if (step->op == opcode::member)
         used.add(step->operand(0)->type->members[step->member_index()].qualifiers.builtin);
   }
   if (part.variable->mode == variable_mode::output && stage.shader.stage == shader_stage::fragment)
      note_color_output(part, stage);
   if (is_input && builtin == builtin_variable::tex_coord) {
      const bool is_one =
         stage.shader.stage == shader_stage::fragment && part.type->components <= 4;
      stage.coordinates_read |= is_one ? 1U << part.offset / 4 : UINT8_MAX;
   }
}

/// The GLSL front end has checked this already, but nothing has for SPIR-V.
void check_bindings(const stage_in_link &stage, diagnostics &log)
{
   using namespace glsl::resource_limits;
   for (const ir_variable *variable : stage.shader.variables) {
      const base_type base = variable->type->without_arrays()->base;
      const bool is_counter = base == base_type::atomic_counter;
      const int64_t limit =
         variable->mode == variable_mode::uniform_buffer   ? max_uniform_buffer_bindings
         : variable->mode == variable_mode::storage_buffer ? max_storage_buffer_bindings
         : is_counter                                      ? max_atomic_counter_bindings
         : base == base_type::image                        ? max_image_units
                                                           : max_combined_texture_image_units;
      if (variable->mode == variable_mode::uniform &&
          variable->qualifiers.location == glsl::unset &&
          !variable->type->without_arrays()->is_opaque() && variable->state_slots().empty())
         log.fatal(variable->declared_at, "a uniform outside blocks has no location");
      const int64_t count = is_counter ? 1 : variable->type->flattened_length();
      if (variable->binding != glsl::unset && (count == 0 || variable->binding + count > limit))
         log.fatal(variable->declared_at, "binding {} goes past the limit of {}", variable->binding,
                   limit);
   }
}

class program_linker {
public:
   program_linker(executable &linked, const glsl::driver_profile &profile, diagnostics &log)
      : linked(linked), request(linked.request), profile(profile), log(log)
   {
   }

   void run()
   {
      read_stages();
      if (joined.empty())
         return;
      match_stages();
      const std::vector<declared_uniform> uniforms = declared_uniforms();
      for (stage_in_link &stage : stages) {
         check_bindings(stage, log);
         glsl::split_opaque_structures(stage.shader, log);
         flatten(stage.shader, log);
         prefer_numbers(stage.shader);
         stage.is_live = glsl::find_live_variables(stage.shader);
         stage.first_slot.resize(stage.shader.variables.size());
      }

      list_uniforms(stages, uniforms, linked);
      list_blocks(stages, linked, log);
      list_interface(stages.front(), variable_mode::input, linked);
      list_interface(stages.back(), variable_mode::output, linked);
      for (stage_in_link &stage : stages)
         finish_stage(stage);
   }

private:
   void stop_on_error() const
   {
      if (log.has_errors())
         throw compile_abandoned{};
   }

   glsl::linked_stage join_modules(std::span<const shader_source *const> files)
   {
      if (files.size() > 1)
         log.fatal({}, "a stage can have only one SPIR-V module");
      glsl::language dialect(log);
      dialect.version = 460;
      dialect.target = glsl::target_environment::opengl_spirv;
      dialect.stage = files[0]->stage;
      ir_shader shader = read_module(*files[0], log);
      specialize(shader, files[0]->specializations, log);
      glsl::check_opengl_limits(shader, log);
      return {std::move(shader), dialect};
   }

   glsl::linked_stage join_files(std::span<const shader_source *const> files)
   {
      const glsl::preprocessor_options options = options_for(files[0]->stage, profile);
      std::vector<glsl::unit> units;
      for (const shader_source *file : files) {
         glsl::preprocessor tokens(source_name, file->text, options, log);
         units.push_back(glsl::parse(tokens, {}, log));
      }
      stop_on_error();
      return glsl::link_stage(std::move(units), log);
   }

   void read_stages()
   {
      if (request.shaders.empty() && !profile.is_compatibility)
         log.fatal({}, "the program has no shaders");
      linked.is_spirv = !request.shaders.empty() && request.shaders[0]->is_spirv;
      joined.reserve(stage_count);
      for (const shader_stage stage : program_stages) {
         std::vector<const shader_source *> files;
         for (const std::shared_ptr<const shader_source> &file : request.shaders) {
            if (file->is_spirv != linked.is_spirv)
               log.fatal({}, "OpenGL cannot link SPIR-V with GLSL");
            if (file->stage == stage)
               files.push_back(file.get());
         }
         if (files.empty())
            continue;
         joined.push_back(linked.is_spirv ? join_modules(files) : join_files(files));
         stages.push_back({joined.back(), joined.back().shader, index_of(stage)});
         linked.is_es = joined.back().dialect.es;
      }
      stop_on_error();
   }

   /// The varyings at the program's two ends that only their names can match.
   std::vector<ir_variable *> open_varyings() const
   {
      std::vector<ir_variable *> result;
      const auto add = [&](const stage_in_link &stage, variable_mode mode, stage_index closed) {
         for (ir_variable *variable : stage.shader.variables) {
            if (stage.index != closed && variable->mode == mode &&
                variable->qualifiers.location == glsl::unset)
               result.push_back(variable);
         }
      };
      add(stages.front(), variable_mode::input, vertex_stage);
      add(stages.back(), variable_mode::output, fragment_stage);
      return result;
   }

   static std::vector<glsl::named_location> named(std::span<const bound_location> bound)
   {
      std::vector<glsl::named_location> result;
      for (const bound_location &each : bound)
         result.push_back({each.name, each.location, each.blend_index});
      return result;
   }

   void match_stages()
   {
      const std::vector<glsl::named_location> attributes = named(request.attributes);
      const std::vector<glsl::named_location> outputs = named(request.fragment_outputs);
      std::vector<std::string_view> varyings;
      if (!linked.is_spirv)
         varyings.assign(request.feedback_varyings.begin(), request.feedback_varyings.end());
      const std::vector<ir_variable *> open = open_varyings();
      for (const stage_in_link &stage : stages) {
         if (stage.index < fragment_stage && stage.index != control_stage)
            captured = &stage.shader;
         for (const ir_variable *variable : stage.shader.variables) {
            if (variable->mode == variable_mode::uniform &&
                variable->qualifiers.location != glsl::unset)
               declared_locations.insert(variable->qualifiers.location);
         }
      }
      is_captured_by_name = captured && !captured->modes.has_transform_feedback;

      captures =
         glsl::link_program(joined,
                            {.is_separable = request.is_separable,
                             .attribute_locations = attributes,
                             .fragment_output_locations = outputs,
                             .feedback_varyings = varyings,
                             .has_separate_feedback_buffers = request.has_separate_feedback_buffers,
                             .leaves_resources = true},
                            log)
            .captures;
      stop_on_error();
      for (ir_variable *variable : open)
         variable->qualifiers.location = glsl::unset;
   }

   std::vector<declared_uniform> declared_uniforms() const
   {
      std::vector<declared_uniform> result;
      for (const stage_in_link &stage : stages) {
         for (const ir_variable *variable : stage.shader.variables) {
            if (variable->mode == variable_mode::uniform &&
                std::ranges::count(stage.linked.subroutine_uniforms, variable,
                                   &glsl::subroutine_uniform::variable) == 0)
               result.push_back(
                  {*variable, declared_locations.contains(variable->qualifiers.location)});
         }
      }
      return result;
   }

   void finish_stage(stage_in_link &stage)
   {
      static std::atomic<uint64_t> last_serial;
      if (&stage.shader == captured) {
         list_feedback(stage.shader, captures, is_captured_by_name, linked);
         if (is_captured_by_name)
            qualify_captures(stage.shader, captures);
      }
      if (stage.index == vertex_stage)
         linked.attributes = place_attributes(stage, log);
      std::vector<subroutine_location> subroutines = list_subroutines(stage, linked);
      std::vector<stage_binding> bindings = bind_resources(stage, linked);
      split_legacy_members(stage.shader);
      compact(stage.shader, kept_variables::stage_interface);

      executable_stage &made = linked.stages[stage.index].emplace(
         executable_stage{.shader = std::move(stage.shader),
                          .serial = ++last_serial,
                          .bindings = std::move(bindings),
                          .subroutine_locations = std::move(subroutines)});
      walk_statements(made.shader.entry->body, [&](ir_statement &statement) {
         for_each_tree(statement, [&](ir_expression *tree) { note_uses(*tree, made); });
      });
   }

   executable &linked;
   const link_request &request;
   const glsl::driver_profile &profile;
   diagnostics &log;
   std::vector<glsl::linked_stage> joined;
   std::vector<stage_in_link> stages;
   hash_set<int32_t> declared_locations;
   /// The last stage before rasterisation, if there is one.
   const ir_shader *captured = nullptr;
   bool is_captured_by_name = false;
   std::vector<glsl::feedback_capture> captures;
};

} // namespace

bool compile_shader(shader_source &source, const glsl::driver_profile &profile,
                    glsl::include_resolver *includes, std::string &text)
{
   return with_diagnostics(text, [&](diagnostics &log) {
      if (source.is_spirv) {
         ir_shader shader = read_module(source, log);
         return specialize(shader, source.specializations, log);
      }
      const glsl::preprocessor_options options = options_for(source.stage, profile, includes);
      glsl::preprocessor tokens(source_name, source.text, options, log);
      glsl::parse(tokens, {}, log);
      if (!log.has_errors() && !tokens.included_files().empty()) {
         diagnostics unreported(log.sources());
         source.text = glsl::preprocessor(source_name, source.text, options, unreported).print();
      }
   });
}

std::optional<std::vector<uint32_t>> specialization_ids(const shader_source &source,
                                                        std::string &text)
{
   std::vector<uint32_t> ids;
   const bool is_read = with_diagnostics(text, [&](diagnostics &log) {
      const ir_shader shader = read_module(source, log);
      for (const ir_variable *variable : shader.variables) {
         if (variable->mode == variable_mode::specialization_constant && variable->number >= 0)
            ids.push_back(variable->number);
      }
   });
   return is_read ? std::optional(ids) : std::nullopt;
}

bool link_executable(executable &linked, const glsl::driver_profile &profile, std::string &text)
{
   return with_diagnostics(text,
                           [&](diagnostics &log) { program_linker(linked, profile, log).run(); });
}

} // namespace tepui::gl
