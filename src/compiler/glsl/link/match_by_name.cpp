// OpenGL 4.6, 7.4.1: an input matches the output of its name, or that of its location if it has
// one.

#include "compiler/glsl/link/steps.h"
#include "util/hash_map.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

const ir_variable *find_builtin(const ir_shader &shader, variable_mode mode, builtin_variable which)
{
   const auto found = std::ranges::find_if(shader.variables, [&](const ir_variable *variable) {
      return variable->qualifiers.builtin == which && variable->mode == mode;
   });
   return found == shader.variables.end() ? nullptr : *found;
}

class name_matcher {
public:
   name_matcher(const linked_stage &producer, const linked_stage &consumer, diagnostics &log)
      : producer(producer.shader), consumer(consumer.shader), dialect(consumer.dialect), log(log)
   {
      dialect.version = std::max(producer.dialect.version, consumer.dialect.version);
   }

   std::vector<varying_pair> run()
   {
      for (ir_variable *output : producer.variables) {
         if (output->mode != variable_mode::output || is_builtin(*output))
            continue;
         (block_of(*output) ? blocks : variables).emplace(linking_name(*output), output);
         if (output->qualifiers.location != unset)
            located.emplace(place_of(*output), output);
      }
      std::vector<varying_pair> pairs;
      for (ir_variable *input : consumer.variables) {
         if (input->mode != variable_mode::input || is_builtin(*input))
            continue;
         if (ir_variable *output = match(*input))
            pairs.push_back({output, input});
      }
      if (consumer.stage == shader_stage::fragment)
         check_builtins();
      return pairs;
   }

private:
   static uint64_t place_of(const ir_variable &variable)
   {
      const ir_qualifiers &qualifiers = variable.qualifiers;
      return uint64_t(qualifiers.location) << 3 | qualifiers.component << 1 | qualifiers.is_patch;
   }

   template <typename Map, typename Key>
   static ir_variable *find_in(const Map &map, const Key &key)
   {
      const auto found = map.find(key);
      return found == map.end() ? nullptr : found->second;
   }

   ir_variable *match(const ir_variable &input)
   {
      const bool has_location = input.qualifiers.location != unset;
      ir_variable *output = has_location ? find_in(located, place_of(input)) : nullptr;
      if (!output && (!has_location || block_of(input)))
         output = find_in(block_of(input) ? blocks : variables, linking_name(input));
      if (!output) {
         // A member of a block may be at that location, which the check by location will see.
         if (input.is_statically_used && !has_location && !has_member_locations(input)) {
            log.error(input.declared_at, "the {} shader has no output '{}' for this input",
                      stage_name(producer.stage), linking_name(input));
         }
         return nullptr;
      }
      if (!block_of(input) != !block_of(*output))
         return nullptr;

      const std::string fault = difference(*output, input);
      if (!fault.empty()) {
         log.error(input.declared_at, "the input '{}' and the {} shader's output differ in {}",
                   linking_name(input), stage_name(producer.stage), fault);
         log.note(output->declared_at, "the output is here");
      } else if (consumer.stage == shader_stage::fragment && output->qualifiers.stream != 0) {
         log.error(input.declared_at, "'{}' is on stream {}, and only stream 0 is rasterised",
                   linking_name(input), unsigned{output->qualifiers.stream});
      } else if (!dialect.at_least(130, 100) && input.is_statically_used &&
                 !output->is_statically_written) {
         log.error(input.declared_at, "the varying '{}' is read, but the {} shader never writes it",
                   linking_name(input), stage_name(producer.stage));
      }
      return output;
   }

   static bool has_member_locations(const ir_variable &variable)
   {
      const ir_type *block = block_of(variable);
      return block && !block->members.empty() && block->members[0].qualifiers.location != unset;
   }

   /// Later versions ask less. No driver holds shaders to the old rule that `centroid` must match.
   const char *qualifier_difference(const ir_qualifiers &output, const ir_qualifiers &input) const
   {
      const auto interpolation = [&](const ir_qualifiers &qualifiers) {
         const bool is_default = dialect.es && qualifiers.interpolation == interpolation_mode::none;
         return is_default ? interpolation_mode::smooth : qualifiers.interpolation;
      };
      if (output.is_patch != input.is_patch)
         return "'patch'";
      if (!dialect.at_least(440, never) && interpolation(output) != interpolation(input))
         return "interpolation";
      if (!dialect.at_least(430, 100) && output.is_sample != input.is_sample)
         return "'sample'";
      return nullptr;
   }

   std::string member_difference(const ir_variable &output, const ir_variable &input) const
   {
      const std::span<const ir_member> given = block_of(output)->members;
      const std::span<const ir_member> taken = block_of(input)->members;
      if (given.size() != taken.size())
         return "their number of members";
      for (size_t i = 0; i < given.size(); i++) {
         const ir_qualifiers out = member_qualifiers(output, given[i]);
         const ir_qualifiers in = member_qualifiers(input, taken[i]);
         const char *fault = qualifier_difference(out, in);
         if (std::string_view(given[i].name) != taken[i].name)
            fault = "name";
         else if (!types_match(given[i].type, taken[i].type, true))
            fault = "type";
         else if (out.location != in.location || out.component != in.component)
            fault = "location";
         else if (!dialect.at_least(430, 310) && out.is_centroid != in.is_centroid)
            fault = "'centroid'";
         if (fault)
            return fmt::format("the {} of the member '{}'", fault, taken[i].name);
      }
      return {};
   }

   /// The names of members count, but not that of a structure.
   static bool is_same_type(const ir_type *given, const ir_type *taken)
   {
      return types_match(given, taken, false) &&
             std::ranges::equal(given->without_arrays()->members, taken->without_arrays()->members,
                                [](const ir_member &left, const ir_member &right) {
                                   return std::string_view(left.name) == right.name;
                                });
   }

   std::string difference(const ir_variable &output, const ir_variable &input) const
   {
      if (block_of(input)) {
         if (std::string fault = member_difference(output, input); !fault.empty())
            return fault;
      }
      const ir_type *given = interface_type(output, producer.stage);
      const ir_type *taken = interface_type(input, consumer.stage);
      if (!is_same_type(given, taken))
         return fmt::format("type: '{}' and '{}'", type_name(taken), type_name(given));
      if (block_of(input))
         return {};
      if (const char *fault = qualifier_difference(output.qualifiers, input.qualifiers))
         return fault;
      if (!dialect.at_least(420, 300) &&
          output.qualifiers.is_invariant != input.qualifiers.is_invariant)
         return "'invariant'";
      return {};
   }

   void check_builtins() const
   {
      using enum builtin_variable;
      constexpr std::pair<builtin_variable, builtin_variable> colors[] = {
         {front_color, color},
         {back_color, color},
         {front_secondary_color, secondary_color},
         {back_secondary_color, secondary_color}};
      for (const auto &[written, read] : std::span(colors, dialect.compatibility ? 4 : 0)) {
         const ir_variable *output = find_builtin(producer, variable_mode::output, written);
         const ir_variable *input = find_builtin(consumer, variable_mode::input, read);
         if (output && input && output->is_statically_written && input->is_statically_used &&
             qualifier_difference(output->qualifiers, input->qualifiers)) {
            log.error(consumer.location, "'{}' and '{}' must have the same interpolation",
                      output->name, input->name);
         }
      }

      // GLSL ES 1.00, 4.6.4.
      constexpr std::pair<builtin_variable, builtin_variable> invariants[] = {
         {position, frag_coord}, {point_size, point_coord}};
      for (const auto &[written, read] : std::span(invariants, dialect.version == 100 ? 2 : 0)) {
         const ir_variable *output = find_builtin(producer, variable_mode::output, written);
         const ir_variable *input = find_builtin(consumer, variable_mode::input, read);
         if (input && input->qualifiers.is_invariant &&
             !(output && output->qualifiers.is_invariant)) {
            log.error(consumer.location, "'{}' can be invariant only if '{}' is", input->name,
                      written == position ? "gl_Position" : "gl_PointSize");
         }
      }
   }

   const ir_shader &producer;
   const ir_shader &consumer;
   language dialect;
   diagnostics &log;
   hash_map<std::string_view, ir_variable *> variables;
   hash_map<std::string_view, ir_variable *> blocks;
   hash_map<uint64_t, ir_variable *> located;
};

} // namespace

std::vector<varying_pair> match_by_name(const linked_stage &producer, const linked_stage &consumer,
                                        diagnostics &log)
{
   return name_matcher(producer, consumer, log).run();
}

} // namespace tepui::glsl
