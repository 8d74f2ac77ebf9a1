#include "sim/amd/decoder.h"

#include "compiler/targets/amd/hardware.h"
#include "sim/drm/fault.h"

#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <algorithm>
#include <unordered_map>

namespace tepui::sim::navi {
namespace {

struct encoding_row {
   /// The first word's highest bits.
   uint32_t prefix;
   uint8_t bits;
   encoding form;
   executor (*decode)(const encoded_instruction &);
};

/// A longer prefix comes before one that it starts with.
constexpr encoding_row encodings[] = {
   {0b101111101, 9, encoding::sop1, decode_scalar},
   {0b101111110, 9, encoding::sopc, decode_scalar},
   {0b101111111, 9, encoding::sopp, decode_control},
   {0b1011, 4, encoding::sopk, decode_scalar},
   {0b10, 2, encoding::sop2, decode_scalar},
   {0b0111111, 7, encoding::vop1, decode_vector},
   {0b0111110, 7, encoding::vopc, decode_vector},
   {0b0, 1, encoding::vop2, decode_vector},
   {0b110010, 6, encoding::vintrp, decode_interpolation},
   {0b110011, 6, encoding::vop3p, decode_vector},
   {0b110101, 6, encoding::vop3, decode_vector},
   {0b110110, 6, encoding::ds, decode_shared_memory},
   {0b110111, 6, encoding::flat, decode_flat},
   {0b111000, 6, encoding::mubuf, decode_buffer},
   {0b111010, 6, encoding::mtbuf, decode_buffer},
   {0b111100, 6, encoding::mimg, decode_image},
   {0b111101, 6, encoding::smem, decode_scalar_memory},
   {0b111110, 6, encoding::exp, decode_export},
};

constexpr size_t longest_instruction_bytes = 20;
/// A jump further than this from a shader's start has gone astray.
constexpr uint64_t longest_shader_bytes = 64 << 20;

LLVMDisasmContextRef create_disassembler(const char *features)
{
   LLVMInitializeAMDGPUTargetInfo();
   LLVMInitializeAMDGPUTargetMC();
   LLVMInitializeAMDGPUDisassembler();
   return LLVMCreateDisasmCPUFeatures(triple, "gfx1030", features, nullptr, 0, nullptr, nullptr);
}

instruction decode(std::span<std::byte> bytes, uint32_t wave_size)
{
   static const LLVMDisasmContextRef narrow = create_disassembler("+wavefrontsize32");
   static const LLVMDisasmContextRef wide = create_disassembler("+wavefrontsize64");
   char text[256];
   const size_t size =
      LLVMDisasmInstruction(wave_size == 32 ? narrow : wide,
                            reinterpret_cast<uint8_t *>(bytes.data()), bytes.size(), 0, text, 256);
   instruction result{std::vector<uint32_t>(std::max<size_t>(size / 4, 1))};
   std::memcpy(result.words.data(), bytes.data(), result.words.size() * 4);
   const uint32_t first = result.words[0];
   const auto row = std::ranges::find_if(
      encodings, [&](const encoding_row &row) { return first >> (32 - row.bits) == row.prefix; });
   if (size == 0 || row == std::end(encodings))
      fail("unknown instruction {:#010x}", first);

   result.text = text + std::strspn(text, " \t");
   result.text.erase(result.text.find_last_not_of(' ') + 1);
   std::string_view name = std::string_view(result.text).substr(0, result.text.find(' '));
   for (const char *suffix : {"_e32", "_e64", "_sdwa", "_dpp"})
      take_suffix(name, suffix);
   result.execute = row->decode({name, row->form, result.words});
   if (!result.execute)
      fail("unknown instruction '{}'", result.text);
   return result;
}

} // namespace

const instruction &shader_code::fetch(uint64_t address)
{
   // Only the device's thread comes here, and it may outlive the destructors of statics.
   static auto &decoded = *new std::unordered_map<uint64_t, instruction>;

   if (address - start >= longest_shader_bytes || address % 4 != 0)
      fail("a jump to {:#x} leaves the shader", address);
   // The prefetcher faults as a real fetch does.
   std::byte *bytes = memory.at(address, rdna2.prefetch_bytes, may_execute);
   instruction &known = decoded[address | (wave_size == 32)];
   if (known.words.empty() || std::memcmp(known.words.data(), bytes, 4 * known.words.size()) != 0)
      known = decode({bytes, longest_instruction_bytes}, wave_size);
   const size_t index = (address - start) / 4;
   reached.resize(std::max(reached.size(), index + 1));
   reached[index] = &known;
   return known;
}

} // namespace tepui::sim::navi
