// A phi is a local that each predecessor writes at its end, whichever way it then branches: nothing
// else reads the local, and every other way in writes it again. The phi's users read the local
// itself, since it cannot change between the phi and a use that the phi dominates. The exception is
// a loop whose back edge is conditional, where the way out follows the write; that takes a copy.

#include "compiler/ir/visit.h"
#include "compiler/spirv/reader/structure.h"
#include "compiler/spirv/reader/tables.h"
#include "util/limits.h"
#include "util/source_map.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include <algorithm>

namespace tepui::spirv_reader {
namespace {

using namespace spv;

bool is_non_semantic(const module_index &module, const instruction &code)
{
   return code.op == OpLine || code.op == OpNoLine ||
          (code.op == OpExtInst && module.facts(code[0]).set >= instruction_set::debug_info);
}

bool derives_pointer(Op op)
{
   return op == OpAccessChain || op == OpInBoundsAccessChain || op == OpPtrAccessChain ||
          op == OpCopyObject;
}

/// Counts the uses of every value in the functions that the entry point reaches, and finds the
/// variables and parameters that are only loaded from.
class surveyor {
public:
   explicit surveyor(translator &reader)
      : reader(reader), module(reader.module), states(module.functions.size())
   {
   }

   void run(uint32_t entry)
   {
      work.push_back({entry, module.position, false});
      while (!work.empty()) {
         const visit next = work.back();
         module.position = next.caller;
         module.definition(next.function, OpFunction);
         const uint32_t index = module.facts(next.function).index;
         if (next.is_finished || states[index] == state::finished) {
            states[index] = state::finished;
            work.pop_back();
            continue;
         }
         if (states[index] == state::open)
            fail("%{} is called recursively, which shaders cannot do", next.function);
         states[index] = state::open;
         work.back().is_finished = true;
         survey(module.functions[index]);
      }
   }

private:
   enum class state : uint8_t { unseen, open, finished };

   struct visit {
      uint32_t function;
      uint32_t caller;
      bool is_finished;
   };

   entity &entity_of(uint32_t id) { return reader.entities[module.slot(id)]; }

   void count_use(uint32_t id, uint32_t label, bool may_write)
   {
      entity &used = entity_of(id);
      used.uses++;
      used.last_use = label;
      if (may_write && used.root)
         reader.entities[used.root].is_written = true;
   }

   void survey(const function_extent &function)
   {
      uint32_t label = 0;
      for (instruction code = module.at(function.offset); code.op != OpFunctionEnd;
           code = module.at(code.end)) {
         module.position = code.offset;
         if (code.op == OpLabel) {
            label = code.offset;
         } else if (code.op == OpPhi) {
            for (size_t i = 0; i < code.operands.size(); i += 2)
               count_use(code[i], module.facts(code[i + 1]).definition, true);
         } else if (!is_non_semantic(module, code)) {
            survey(code, label);
         }
      }
   }

   void survey(const instruction &code, uint32_t label)
   {
      const bool only_reads = code.op == OpLoad || derives_pointer(code.op);
      for_each_id_operand(code, [&](uint32_t id) { count_use(id, label, !only_reads); });
      if (code.op == OpVariable || code.op == OpFunctionParameter)
         entity_of(code.result).root = module.slot(code.result);
      else if (derives_pointer(code.op))
         entity_of(code.result).root = entity_of(code[0]).root;
      else if (code.op == OpFunctionCall)
         work.push_back({code[0], code.offset, false});
   }

   translator &reader;
   module_index &module;
   std::vector<state> states;
   std::vector<visit> work;
};

class function_reader {
public:
   explicit function_reader(translator &reader)
      : reader(reader), module(reader.module), graph(reader.graph), builder(reader.builder)
   {
   }

   void read(const function_instance &instance)
   {
      function = instance.function;
      const function_extent &extent = module.function(instance.id);
      module.position = extent.offset;
      words_read += extent.word_count;
      require(words_read <= limits::spirv_code_words,
              "the module grows too large as functions are copied for their pointer arguments");
      const uint32_t first_variable = reader.shader.variables.size();
      reader.instance++;
      reader.has_distant_use = false;
      graph.build(extent);
      bind_parameters(module.parameters_of(instance.id), instance.parameters);
      find_phis();
      for (reader.block = 0; reader.block < graph.blocks.size(); reader.block++)
         read_block(graph.blocks[reader.block]);

      builder.is_precise = false;
      builder.move_to_end(function->body);
      build_structure(module, graph, builder);
      if (ir_statement *last = function->body.last();
          last && last->as<ir_return>() && function->return_type->is_void())
         function->body.remove(last);
      if (reader.has_distant_use)
         widen_scopes(reader.shader, *function, first_variable);
      function->is_defined = true;
   }

private:
   struct phi_copy {
      uint32_t source_block;
      uint32_t phi_offset;
      uint32_t value;
      ir_variable *variable;
      ir_expression *expression = nullptr;
   };

   void bind_parameters(std::span<const instruction> parameters,
                        std::span<ir_expression *const> models)
   {
      for (size_t i = 0; i < models.size(); i++) {
         const instruction &code = parameters[i];
         const entity &type = reader.lookup(code.type);
         const bool is_place = type.kind == entity_kind::pointer_type || type.type->contains_opaque;
         entity &parameter = reader.entities[module.slot(code.result)];
         parameter.kind = is_place ? entity_kind::place : entity_kind::value;
         parameter.expression = models[i];
         parameter.type = parameter.expression->type;
         parameter.instance = reader.instance;
         parameter.depth = depth_of(*parameter.expression);
      }
   }

   void find_phis()
   {
      copies.clear();
      phi_variables.clear();
      for (flow_block &block : graph.blocks) {
         for (instruction code = module.at(module.at(block.extent.label).end);
              code.op == OpPhi || is_non_semantic(module, code); code = module.at(code.end)) {
            if (code.op == OpPhi)
               add_phi(block, code);
         }
      }
      std::ranges::stable_sort(copies, {}, &phi_copy::source_block);
      next_copy = 0;
      next_phi = 0;
   }

   void add_phi(flow_block &block, const instruction &phi)
   {
      reader.start_instruction(phi);
      ir_variable *variable = reader.shader.create_variable(
         variable_mode::local, reader.value_type(phi.type), module.name(phi.result));
      phi_variables.emplace_back(phi.offset, variable);
      block.has_phis = true;
      const bool is_used = reader.entities[module.slot(phi.result)].uses > 0;
      uint32_t sources = 0;
      for (size_t i = 0; i < phi.operands.size(); i += 2) {
         const uint32_t source = graph.block_of(phi[i + 1]);
         sources += source != no_block;
         if (source != no_block && is_used)
            copies.push_back({source, phi.offset, phi[i], variable});
      }
      require(sources == block.predecessor_count && sources > 0,
              "the phi does not have one value for each predecessor");
   }

   void read_phi(const flow_block &block, const instruction &phi)
   {
      require(next_phi < phi_variables.size() && phi_variables[next_phi].first == phi.offset,
              "a phi must be at the start of its block");
      reader.operands_used.reads_mutable = block.has_conditional_back_edge;
      reader.define_value(phi, builder.variable(phi_variables[next_phi++].second));
   }

   /// All the values are read before any phi is written.
   void write_phis()
   {
      const size_t first = next_copy;
      for (; next_copy < copies.size() && copies[next_copy].source_block == reader.block;
           next_copy++) {
         phi_copy &copy = copies[next_copy];
         module.position = copy.phi_offset;
         copy.expression = reader.value(copy.value);
         bool reads_earlier_phi = false;
         walk_tree(copy.expression, [&](const ir_expression *node) {
            reads_earlier_phi |= node->op == opcode::variable &&
                                 node->variable()->id >= copies[first].variable->id &&
                                 node->variable()->id < copy.variable->id &&
                                 node->variable()->mode == variable_mode::local;
         });
         if (reads_earlier_phi)
            copy.expression = builder.variable(builder.store_temporary(copy.expression));
      }
      for (const phi_copy &copy : std::span(copies).subspan(first, next_copy - first)) {
         module.position = copy.phi_offset;
         if (copy.expression->op != opcode::undefined)
            reader.write(builder.variable(copy.variable), copy.expression);
      }
   }

   void move_to(uint32_t file, uint32_t line, uint32_t column)
   {
      const std::array<uint32_t, 3> position = {file, line, column};
      if (position != last_position) {
         // Each position may copy the name.
         constexpr size_t longest_name = 256;
         const std::string_view name =
            module.definition(file, OpString).operands.bytes().substr(0, longest_name);
         last_location = reader.sources.add_position(name.substr(0, name.find('\0')), line, column);
         last_position = position;
      }
      builder.location = last_location;
   }

   void read_debug_instruction(const instruction &code)
   {
      if (code.op == OpLine) {
         move_to(code[0], code[1], code[2]);
      } else if (code.op == OpNoLine) {
         builder.location = reader.shader.location;
      } else if (module.facts(code[0]).set == instruction_set::debug_info &&
                 code[1] == NonSemanticShaderDebugInfo100DebugLine) {
         move_to(module.definition(code[2], OpExtInst)[2], reader.constant_number(code[3]),
                 reader.constant_number(code[5]));
      }
   }

   void read_block(flow_block &block)
   {
      builder.move_to_end(block.code);
      builder.location = reader.shader.location;
      instruction code = module.at(module.at(block.extent.label).end);
      for (; code.offset != block.extent.terminator; code = module.at(code.end)) {
         reader.start_instruction(code);
         if (code.op == OpPhi)
            read_phi(block, code);
         else if (is_non_semantic(module, code))
            read_debug_instruction(code);
         else if (code.offset != block.extent.merge)
            read_instruction(reader, code);
      }
      write_phis();
      reader.start_instruction(code);
      read_terminator(block, code);
      reader.evaluate_pending();
      block.exit_location = builder.location;
   }

   void read_terminator(flow_block &block, const instruction &exit)
   {
      switch (exit.op) {
      case OpBranch: break;
      case OpBranchConditional:
         block.choice = reader.as_type(reader.value(exit[0]), scalar_type(base_type::boolean));
         break;
      case OpSwitch: block.choice = reader.value(exit[0]); break;
      case OpReturn:
         require(function->return_type->is_void(), "the function must return a value");
         builder.emit_return();
         break;
      case OpReturnValue: {
         ir_expression *result = reader.value(exit[0]);
         require(result->type == function->return_type, "the function returns another type");
         builder.emit_return(result);
         break;
      }
      default: read_instruction(reader, exit);
      }
   }

   translator &reader;
   module_index &module;
   flow_graph &graph;
   ir_builder &builder;
   ir_function *function = nullptr;
   /// In the order in which blocks are read: the offsets of phis, and what their sources write.
   std::vector<std::pair<uint32_t, ir_variable *>> phi_variables;
   std::vector<phi_copy> copies;
   size_t next_phi = 0;
   size_t next_copy = 0;
   std::array<uint32_t, 3> last_position = {0, 0, UINT32_MAX};
   source_location last_location;
   uint64_t words_read = 0;
};

void initialize_globals(translator &reader, ir_function &entry)
{
   ir_builder &builder = reader.builder;
   builder.cursor = {&entry.body, entry.body.first()};
   builder.location = reader.shader.location;
   for (const auto &[variable, initial] : reader.known->initializers)
      builder.assign(variable, initial);
}

} // namespace

ir_function *translator::read_entry_function(uint32_t id, std::string_view name)
{
   surveyor(*this).run(id);
   const instruction start = module.definition(id);
   module.position = start.offset;
   require(type_of(start.type, true)->is_void() && module.parameters_of(id).empty(),
           "an entry point has no parameters and returns nothing");

   ir_function *entry = shader.create_function(name, &void_type);
   entry->declared_at = shader.location;
   function_reader functions(*this);
   functions.read({id, entry, {}});
   for (auto &unread = known->unread_instances; !unread.empty(); unread.pop_front())
      functions.read(unread.front());
   initialize_globals(*this, *entry);
   return entry;
}

} // namespace tepui::spirv_reader
