#include "compiler/targets/amd/listing.h"

#include <fmt/core.h>
#include <llvm-c/Disassembler.h>

#include <cstring>
#include <map>
#include <memory>

namespace tepui::amd {
namespace {

uint32_t word_at(const linked_code &code, size_t offset)
{
   uint32_t word;
   std::memcpy(&word, &code.bytes[offset], sizeof(word));
   return word;
}

/// A branch counts words from the instruction after it, in its low 16 bits.
std::optional<uint32_t> branch_target(const linked_code &code,
                                      const decoded_instruction &instruction)
{
   if (!instruction.text.starts_with("s_branch") && !instruction.text.starts_with("s_cbranch"))
      return std::nullopt;
   return instruction.offset + 4 + 4 * int16_t(word_at(code, instruction.offset));
}

std::string print_metadata(const processor &chip, const shader_metadata &metadata)
{
   std::string text =
      fmt::format("; {} shader for {}, wave{}{}\n", tepui::name_of(metadata.stage), chip.name,
                  metadata.wave_size, metadata.runs_per_sample ? ", for each sample" : "");
   for (const user_data &entry : metadata.user_registers) {
      const uint32_t first = entry.first_register;
      const bool has_index = entry.kind == user_data_kind::descriptor_set ||
                             entry.kind == user_data_kind::push_constant_word ||
                             entry.kind == user_data_kind::workgroup_count;
      text += entry.register_count() == 1 ? fmt::format("; s{}", first)
                                          : fmt::format("; s[{}:{}]", first, first + 1);
      text += fmt::format(" = {}", tepui::name_of(entry.kind));
      text += has_index ? fmt::format(" {}\n", entry.index) : "\n";
   }
   for (size_t slot = 0; slot < metadata.varyings.size(); slot++) {
      const varying &entry = metadata.varyings[slot];
      text += fmt::format("; {}{} = {} {}{}\n",
                          metadata.stage == hardware_stage::vertex ? "param" : "attr", slot,
                          tepui::name_of(entry.kind), entry.index, entry.is_flat ? ", flat" : "");
   }
   for (const register_setting &setting : metadata.registers)
      text += fmt::format("; {} = {:#010x}\n", name_of(setting.address), setting.value);
   return text;
}

} // namespace

std::vector<decoded_instruction> decode(const linked_code &code, const processor &chip,
                                        uint32_t wave_size)
{
   const char *features = wave_size == 32 ? "+wavefrontsize32" : "+wavefrontsize64";
   const std::unique_ptr<void, decltype(&LLVMDisasmDispose)> disassembler(
      LLVMCreateDisasmCPUFeatures(triple, chip.name.data(), features, nullptr, 0, nullptr, nullptr),
      LLVMDisasmDispose);
   auto *bytes = reinterpret_cast<uint8_t *>(const_cast<char *>(code.bytes.data()));

   std::vector<decoded_instruction> instructions;
   for (uint32_t offset = 0; offset < code.instruction_bytes;) {
      char text[256];
      const size_t size =
         LLVMDisasmInstruction(disassembler.get(), bytes + offset, code.instruction_bytes - offset,
                               offset, text, sizeof(text));
      instructions.push_back({offset, size ? text + std::strspn(text, " \t") : ""});
      offset += size ? uint32_t(size) : 4;
   }
   return instructions;
}

std::vector<listed_instruction> make_listing(const linked_code &code,
                                             std::span<const decoded_instruction> instructions,
                                             const std::map<uint64_t, source_location> &locations)
{
   std::map<uint32_t, unsigned> labels;
   for (const decoded_instruction &instruction : instructions) {
      if (const std::optional<uint32_t> target = branch_target(code, instruction))
         labels[*target];
   }
   for (unsigned next = 0; auto &[offset, number] : labels)
      number = next++;

   std::vector<listed_instruction> listing;
   for (const decoded_instruction &instruction : instructions) {
      listed_instruction &listed = listing.emplace_back();
      if (const auto label = labels.find(instruction.offset); label != labels.end())
         listed.label = fmt::format(".L{}", label->second);
      if (const auto after = locations.upper_bound(instruction.offset); after != locations.begin())
         listed.location = std::prev(after)->second;
      const std::string_view line = instruction.text;
      if (const std::optional<uint32_t> target = branch_target(code, instruction))
         listed.text = fmt::format("{} .L{}", line.substr(0, line.find(' ')), labels[*target]);
      else if (line.empty())
         listed.text = fmt::format(".long {:#010x}", word_at(code, instruction.offset));
      else
         listed.text = line.substr(0, line.find_last_not_of(' ') + 1);
   }
   return listing;
}

std::string print_listing(const linked_code &code, std::span<const listed_instruction> listing,
                          const processor &chip, const shader_metadata &metadata,
                          const source_map &sources)
{
   std::string text =
      print_metadata(chip, metadata) + "main:\n" + print_instructions(listing, sources, ";");
   if (code.tables_offset == code.bytes.size())
      return text;

   text += fmt::format(
      "\t.fill {}, 4, {:#x}\ntables:", (code.tables_offset - code.instruction_bytes) / 4,
      word_at(code, code.instruction_bytes));
   for (size_t offset = code.tables_offset; offset < code.bytes.size(); offset += 4)
      text += fmt::format("{}{:#010x}", offset % 16 ? ", " : "\n\t.long ", word_at(code, offset));
   return text + "\n";
}

} // namespace tepui::amd
