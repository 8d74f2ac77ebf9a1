#include "compiler/spirv/reader/module.h"

#include "compiler/spirv/reader.h"
#include "util/limits.h"

#include <cstring>

namespace tepui {
namespace {

uint32_t first_word(std::string_view bytes)
{
   uint32_t word = 0;
   bytes.copy(reinterpret_cast<char *>(&word), sizeof word);
   return word;
}

} // namespace

bool is_spirv(std::string_view bytes)
{
   const uint32_t word = first_word(bytes);
   return word == spv::MagicNumber || __builtin_bswap32(word) == spv::MagicNumber;
}

namespace spirv_reader {
namespace {

using namespace spv;

constexpr uint32_t header_words = 5;
/// SPIR-V 1.6, 2.17.
constexpr uint32_t highest_id_bound = 4'194'303;
constexpr uint32_t parameter_limit = 255;
/// OpExtInstWithForwardRefsKHR, which is newer than some grammars and only ever non-semantic.
constexpr uint32_t forward_debug_opcode = 4433;

bool is_terminator(Op op)
{
   return (op >= OpBranch && op <= OpUnreachable) || op == OpTerminateInvocation ||
          op == OpIgnoreIntersectionKHR || op == OpTerminateRayKHR || op == OpEmitMeshTasksEXT;
}

instruction_set set_named(std::string_view name)
{
   if (name == "GLSL.std.450")
      return instruction_set::glsl;
   if (name == "NonSemantic.DebugPrintf")
      return instruction_set::debug_printf;
   if (name == "NonSemantic.Shader.DebugInfo.100")
      return instruction_set::debug_info;
   return name.starts_with("NonSemantic.") || name == "OpenCL.DebugInfo.100"
             ? instruction_set::non_semantic
             : instruction_set::unknown;
}

} // namespace

void throw_error(fmt::string_view text, fmt::format_args arguments)
{
   throw read_error{fmt::vformat(text, arguments)};
}

std::string_view operand_words::string() const
{
   const size_t length = bytes().find('\0');
   require(length != std::string_view::npos, "a string does not end within its instruction");
   return bytes().substr(0, length);
}

void module_index::read_header(std::string_view bytes)
{
   require(is_spirv(bytes), "this is not SPIR-V: the magic number is wrong");
   if (bytes.size() > limits::source_bytes)
      fail("the module is larger than {} bytes", limits::source_bytes);
   position = bytes.size() / 4;
   require(bytes.size() % 4 == 0, "the module is truncated: it ends within a word");
   require(position >= header_words, "the module is truncated: it ends within its header");

   words.resize(bytes.size() / 4);
   std::memcpy(words.data(), bytes.data(), bytes.size());
   if (words[0] != MagicNumber) {
      for (uint32_t &word : words)
         word = __builtin_bswap32(word);
   }

   position = 1;
   version = words[1];
   if (version < spirv_version(1, 0) || version > spirv_version(1, 6) || (version & 0xff))
      fail("SPIR-V version {}.{} is not supported", version >> 16, version >> 8 & 0xff);
   position = 3;
   if (words[3] > highest_id_bound)
      fail("the id bound {} is above SPIR-V's limit of {}", words[3], highest_id_bound);
   slots.resize(words[3]);
   facts_by_slot.reserve(std::min(slots.size(), words.size()));
   facts_by_slot.emplace_back();
   decorations.reserve(words.size() / 16);
}

instruction module_index::at(uint32_t offset) const
{
   const uint32_t *word = &words[offset];
   instruction decoded{.op = Op(*word & OpCodeMask), .offset = offset};
   decoded.end = offset + (*word++ >> WordCountShift);
   const spirv_grammar_entry &grammar = *find_spirv_instruction(decoded.op);
   if (grammar.has_result_type)
      decoded.type = *word++;
   if (grammar.has_result)
      decoded.result = *word++;
   decoded.operands.words = {word, words.data() + decoded.end};
   return decoded;
}

instruction module_index::checked_instruction()
{
   uint32_t &first = words[position];
   const uint32_t count = first >> WordCountShift;
   require(count > 0, "the instruction's word count is 0");
   if (count > words.size() - position)
      fail("the module is truncated: the instruction has {} words, and {} remain", count,
           words.size() - position);
   if ((first & OpCodeMask) == forward_debug_opcode)
      first = count << WordCountShift | OpExtInst;
   const spirv_grammar_entry *grammar = find_spirv_instruction(first & OpCodeMask);
   if (!grammar)
      refuse_opcode(first & OpCodeMask);
   require(count > grammar->required_operands, "an operand is missing");

   const instruction decoded = at(position);
   if (grammar->has_result) {
      id_facts &defined = mention(decoded.result);
      if (defined.definition)
         fail("%{} is defined twice, first at word {}", decoded.result, defined.definition);
      defined.definition = position;
   }
   return decoded;
}

id_facts &module_index::mention(uint32_t id)
{
   if (id == 0 || id >= slots.size())
      fail("%{} is outside the header's id bound of {}", id, slots.size());
   if (!slots[id]) {
      slots[id] = facts_by_slot.size();
      facts_by_slot.emplace_back();
   }
   return facts_by_slot[slots[id]];
}

void module_index::read(std::string_view bytes)
{
   read_header(bytes);
   for (position = header_words; position < words.size();) {
      const instruction next = checked_instruction();
      if (current_section == section::globals && next.op != OpFunction)
         index_global(next);
      else
         index_code(next);
      position = next.end;
   }
   require(current_section != section::globals, "the module is truncated, or has no function");
   require(current_section == section::between_functions,
           "the module is truncated: it ends within a function");
   require(memory_model, "the module has no OpMemoryModel");
}

void module_index::index_global(const instruction &global)
{
   switch (global.op) {
   case OpCapability:
      culls_ray_primitives |= global[0] == CapabilityRayTraversalPrimitiveCullingKHR;
      break;
   case OpExtension: extensions.push_back(global.operands.string()); break;
   case OpExtInstImport: mention(global.result).set = set_named(global.operands.string()); break;
   case OpMemoryModel: memory_model = position; break;
   case OpEntryPoint: entry_points.push_back(position); break;
   case OpExecutionMode:
   case OpExecutionModeId: execution_modes.push_back(position); break;
   case OpName: mention(global[0]).name = position; break;
   case OpMemberName:
      decorate(global[0], {decoration::member_name, global[1], global.operands.from(2), position});
      break;
   case OpDecorate:
   case OpDecorateId:
   case OpDecorateString:
      decorate(global[0], {global[1], decoration::whole, global.operands.from(2), position});
      break;
   case OpMemberDecorate:
   case OpMemberDecorateString:
      decorate(global[0], {global[2], global[1], global.operands.from(3), position});
      break;
   case OpGroupDecorate:
      for (const uint32_t target : global.operands.from(1))
         apply_group(global[0], target, decoration::whole);
      break;
   case OpGroupMemberDecorate:
      for (size_t i = 1; i < global.operands.size(); i += 2)
         apply_group(global[0], global[i], global[i + 1]);
      break;
   case OpTypePointer: note_pointer_type(global); break;
   case OpVariable: global_variables.push_back(global.result); break;
   case OpSpecConstant:
   case OpSpecConstantTrue:
   case OpSpecConstantFalse: specialization_constants.push_back(global.result); break;
   case OpLabel:
   case OpFunctionParameter:
   case OpFunctionEnd: fail("this instruction must be inside a function");
   default: break;
   }
}

void module_index::decorate(uint32_t target, decoration added)
{
   id_facts &decorated = mention(target);
   const bool is_whole = added.member == decoration::whole;
   if (is_whole) {
      // Far more than there are kinds that one id can have. Each look-up goes through them all.
      require(++decorated.decoration_count < UINT8_MAX, "the id has too many decorations");
      decorated.is_precise |= added.kind == DecorationNoContraction;
      decorated.is_nonuniform |= added.kind == DecorationNonUniform;
      decorated.is_relaxed |= added.kind == DecorationRelaxedPrecision;
      if (added.kind == DecorationBuiltIn && added.operands[0] == BuiltInWorkgroupSize)
         workgroup_size = target;
      if (added.kind == DecorationFPRoundingMode && added.operands[0] > FPRoundingModeRTZ)
         refuse("FPRoundingMode", added.operands[0]);
   }
   uint32_t &first = is_whole ? decorated.first_decoration : decorated.first_member_decoration;
   added.next = std::exchange(first, decorations.size() + 1);
   decorations.push_back(added);
}

void module_index::apply_group(uint32_t group, uint32_t target, uint32_t member)
{
   definition(group, OpDecorationGroup);
   for (uint32_t link = facts(group).first_decoration; link; link = decorations[link - 1].next) {
      require(decorations.size() < words.size() * 2 + 1024,
              "decoration groups multiply into too many decorations");
      decoration copy = decorations[link - 1];
      copy.member = member;
      decorate(target, copy);
   }
}

void module_index::note_pointer_type(const instruction &pointer)
{
   const uint32_t storage = pointer[0];
   if (storage != StorageClassUniform && storage != StorageClassStorageBuffer &&
       storage != StorageClassPushConstant && storage != StorageClassShaderRecordBufferKHR &&
       storage != StorageClassPhysicalStorageBuffer && storage != StorageClassWorkgroup)
      return;
   for (uint32_t type = pointer[1]; mention(type).definition && !facts(type).is_in_buffer;) {
      mention(type).is_in_buffer = true;
      const instruction target = definition(type);
      if (target.op == OpTypeArray || target.op == OpTypeRuntimeArray)
         type = target[0];
   }
}

void module_index::index_code(const instruction &code)
{
   const bool is_debug = code.op == OpLine || code.op == OpNoLine || code.op == OpExtInst;
   if (current_section == section::block) {
      index_block_instruction(code);
   } else if (code.op == OpFunction) {
      require(current_section == section::globals || current_section == section::between_functions,
              "the function before has no OpFunctionEnd");
      code_start = std::min(code_start, position);
      mention(code.result).index = functions.size();
      functions.push_back({position, uint32_t(blocks.size()), uint32_t(parameter_offsets.size())});
      current_section = section::parameters;
   } else if (current_section == section::between_functions) {
      require(is_debug, "this instruction cannot stand between functions");
   } else if (code.op == OpLabel) {
      mention(code.result).index = blocks.size();
      blocks.push_back({position});
      functions.back().block_count++;
      current_section = section::block;
   } else if (code.op == OpFunctionEnd) {
      functions.back().word_count = code.end - functions.back().offset;
      current_section = section::between_functions;
   } else if (code.op == OpFunctionParameter && current_section == section::parameters) {
      require(functions.back().parameter_count++ < parameter_limit,
              "the function has more than 255 parameters");
      parameter_offsets.push_back(position);
   } else {
      require(is_debug, "this instruction must be inside a block");
   }
}

void module_index::index_block_instruction(const instruction &code)
{
   block_extent &block = blocks.back();
   if (block.merge && code.op != OpLine && code.op != OpNoLine) {
      const Op other_branch = at(block.merge).op == OpLoopMerge ? OpBranch : OpSwitch;
      require(code.op == OpBranchConditional || code.op == other_branch,
              "this instruction cannot follow the merge instruction before it");
   }
   if (is_terminator(code.op)) {
      block.terminator = position;
      current_section = section::between_blocks;
   } else if (code.op == OpLoopMerge || code.op == OpSelectionMerge) {
      block.merge = position;
   } else {
      require(code.op != OpLabel && code.op != OpFunctionEnd && code.op != OpFunction,
              "the block before has no terminator");
   }
}

instruction module_index::definition(uint32_t id, Op expected) const
{
   const instruction found = definition(id);
   if (found.op != expected)
      fail("%{} is an {}, not an {}", id, find_spirv_instruction(found.op)->name(),
           find_spirv_instruction(expected)->name());
   return found;
}

std::optional<std::string_view> module_index::name(uint32_t id) const
{
   const uint32_t offset = facts(id).name;
   return offset ? std::optional(at(offset).operands.from(1).string()) : std::nullopt;
}

const decoration *module_index::find_decoration(uint32_t id, Decoration kind) const
{
   const decoration *found = nullptr;
   for_each_decoration(id, [&](const decoration &candidate) {
      if (candidate.kind == kind)
         found = &candidate;
   });
   return found;
}

const function_extent &module_index::function(uint32_t id) const
{
   definition(id, OpFunction);
   return functions[facts(id).index];
}

std::vector<instruction> module_index::parameters_of(uint32_t id) const
{
   const function_extent &extent = function(id);
   std::vector<instruction> parameters;
   parameters.reserve(extent.parameter_count);
   for (uint32_t i = 0; i < extent.parameter_count; i++)
      parameters.push_back(at(parameter_offsets[extent.first_parameter + i]));
   return parameters;
}

unsigned module_index::case_literal_words(const instruction &choice) const
{
   const uint32_t type = definition(choice[0]).type;
   require(type != 0, "the selector is not a value");
   return definition(type, OpTypeInt)[0] == 64 ? 2 : 1;
}

void module_index::refuse(const spirv_grammar_entry *known, std::string_view what,
                          uint32_t value) const
{
   if (known)
      fail("{} {} is not supported", what, known->name());
   // What is newer than the grammar can still be named by its extension.
   std::string hint;
   for (const std::string_view extension : extensions)
      hint.append(hint.empty() ? "; the module declares " : ", ").append(extension);
   fail("{} {} is unknown{}", what, value, hint);
}

void module_index::refuse_opcode(uint32_t opcode) const
{
   refuse(find_spirv_instruction(opcode), "instruction", opcode);
}

void module_index::refuse(std::string_view enumeration, uint32_t value) const
{
   refuse(find_spirv_enumerant(enumeration, value), enumeration, value);
}

std::string module_index::describe_position() const
{
   const bool is_instruction = position >= header_words && position < words.size();
   const spirv_grammar_entry *grammar =
      is_instruction ? find_spirv_instruction(words[position] & OpCodeMask) : nullptr;
   return grammar ? fmt::format("word {} ({})", position, grammar->name())
                  : fmt::format("word {}", position);
}

} // namespace spirv_reader
} // namespace tepui
