#include "compiler/spirv/disassembler.h"

#include "compiler/ir/scalar.h"
#include "compiler/spirv/instruction.h"
#include "util/hash_map.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace tepui {
namespace {

using word_span = std::span<const uint32_t>;

std::string_view text_at(word_span words)
{
   return reinterpret_cast<const char *>(words.data());
}

/// The assembler takes an infinity or a NaN only as a hexadecimal float, one exponent too large.
std::string spell_float(ir_scalar bits, base_type base)
{
   const double value = to_double(bits, base);
   if (std::isfinite(value) && base == base_type::float16)
      return fmt::format("{:a}", value);
   if (std::isfinite(value))
      return base == base_type::float64 ? fmt::to_string(value) : fmt::to_string(float(value));

   const unsigned width = bit_size(base);
   const unsigned fraction_bits = width == 16 ? 10 : width == 32 ? 23 : 52;
   const unsigned digits = (fraction_bits + 3) / 4;
   const uint64_t fraction = bits & ((uint64_t{1} << fraction_bits) - 1);
   return fmt::format("{}0x1.{:0{}x}p+{}", bits >> (width - 1) ? "-" : "",
                      fraction << (4 * digits - fraction_bits), digits,
                      1U << (width - fraction_bits - 2));
}

std::string spell_number(word_span words, base_type base)
{
   const ir_scalar bits =
      (words[0] | (words.size() > 1 ? uint64_t{words[1]} << 32 : 0)) & scalar_mask(base);
   if (is_float(base))
      return spell_float(bits, base);
   return is_signed(base) ? fmt::to_string(to_integer(bits, base)) : fmt::to_string(bits);
}

class disassembler {
public:
   explicit disassembler(word_span module) : module(module), ids(module[3]) {}

   std::string run()
   {
      text =
         fmt::format("; SPIR-V\n; Version: {}.{}\n; Generator: Tepui\n; Bound: {}\n; Schema: 0\n",
                     module[1] >> 16, module[1] >> 8 & 0xff, module[3]);
      const word_span instructions = module.subspan(spirv_header_words);
      for_each_spirv_instruction(instructions, [&](spirv_instruction next) { learn(next); });
      for_each_spirv_instruction(instructions, [&](spirv_instruction next) { print(next); });
      return std::move(text);
   }

private:
   struct id_facts {
      std::string name;
      /// Of a scalar type, or of a value that has one.
      base_type base = base_type::uint32;
      bool is_glsl_import = false;
   };

   std::string name_of(uint32_t id) const
   {
      return ids[id].name.empty() ? fmt::to_string(id) : ids[id].name;
   }

   void give_name(uint32_t id, std::string name)
   {
      // Names of types are built from names of types, and must not grow with their depth.
      constexpr size_t longest_name = 100;
      if (name.empty() || name.size() > longest_name || !ids[id].name.empty())
         return;
      const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
      for (char &c : name) {
         const bool is_letter = (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
         c = is_letter || is_digit(c) ? c : '_';
      }
      if (is_digit(name[0]))
         name.insert(0, "_");
      while (!taken.insert(name).second)
         name += fmt::format("_{}", id);
      ids[id].name = std::move(name);
   }

   std::string describe(spirv_instruction instruction) const
   {
      const word_span words = instruction.words;
      switch (instruction.op()) {
      case spv::OpTypeVoid: return "void";
      case spv::OpTypeBool: return "bool";
      case spv::OpTypeInt:
      case spv::OpTypeFloat: return type_name(scalar_type(ids[words[1]].base));
      case spv::OpTypeVector: return fmt::format("v{}{}", words[3], name_of(words[2]));
      case spv::OpTypeMatrix: return fmt::format("mat{}{}", words[3], name_of(words[2]));
      case spv::OpTypeArray: return "_arr_" + name_of(words[2]) + "_" + name_of(words[3]);
      case spv::OpTypeRuntimeArray: return "_runtimearr_" + name_of(words[2]);
      case spv::OpTypePointer:
         return fmt::format("_ptr_{}_{}", find_spirv_enumerant("StorageClass", words[2])->name(),
                            name_of(words[3]));
      case spv::OpConstantTrue: return "true";
      case spv::OpConstantFalse: return "false";
      case spv::OpConstant: {
         std::string number = spell_number(words.subspan(3), ids[words[1]].base);
         std::ranges::replace(number, '-', 'n');
         return name_of(words[1]) + "_" + number;
      }
      default: return {};
      }
   }

   void learn(spirv_instruction instruction)
   {
      const word_span words = instruction.words;
      const spv::Op op = instruction.op();
      id_facts &result = ids[instruction.result()];
      if (op == spv::OpName)
         give_name(words[1], std::string(text_at(words.subspan(2))));
      else if (op == spv::OpExtInstImport)
         result.is_glsl_import = text_at(words.subspan(2)) == "GLSL.std.450";
      else if (op == spv::OpTypeInt)
         result.base = integer_base(words[2], words[3]);
      else if (op == spv::OpTypeFloat)
         result.base = base_type(unsigned(base_type::float16) + std::countr_zero(words[2] / 16));
      else
         result.base = ids[instruction.result_type()].base;
      give_name(instruction.result(), describe(instruction));
   }

   void print_string(std::string_view contents)
   {
      text += '"';
      for (char c : contents) {
         if (c == '"' || c == '\\')
            text += '\\';
         text += c;
      }
      text += '"';
   }

   void print_mask(spirv_enumeration enumeration, uint32_t mask)
   {
      if (mask == 0)
         text += "None";
      for (uint32_t bits = mask; bits != 0; bits &= bits - 1) {
         text += bits == mask ? "" : "|";
         text += find_spirv_enumerant(enumeration, bits & -bits)->name();
      }
   }

   void print_operand(spirv_instruction instruction, spirv_operand operand, word_span words)
   {
      using enum spirv_operand_kind;
      switch (operand.kind) {
      case result_type:
      case id: text += '%' + name_of(words[0]); break;
      case string: print_string(text_at(words)); break;
      case typed_number: text += spell_number(words, ids[instruction.words[1]].base); break;
      case specialization_opcode: text += find_spirv_instruction(words[0])->name().substr(2); break;
      case bit_enumeration: print_mask(operand.enumeration, words[0]); break;
      case value_enumeration:
         text += find_spirv_enumerant(operand.enumeration, words[0])->name();
         break;
      default:
         if (operand.kind == extended_opcode && ids[instruction.words[3]].is_glsl_import)
            text += find_glsl_std_450_instruction(words[0])->name();
         else
            text += fmt::to_string(words[0]);
      }
   }

   void print(spirv_instruction instruction)
   {
      const uint32_t result = instruction.result();
      fmt::format_to(std::back_inserter(text), "{:>15}{}",
                     result ? '%' + name_of(result) + " = " : "", instruction.grammar().name());
      const bool is_wide_switch =
         instruction.op() == spv::OpSwitch && bit_size(ids[instruction.words[1]].base) == 64;
      instruction.for_each_operand(
         [&](spirv_operand operand, word_span words) {
            if (operand.kind == spirv_operand_kind::result)
               return;
            text += ' ';
            print_operand(instruction, operand, words);
         },
         is_wide_switch ? 2 : 1);
      text += '\n';
   }

   word_span module;
   std::vector<id_facts> ids;
   hash_set<std::string> taken;
   std::string text;
};

} // namespace

std::string disassemble_spirv(std::span<const uint32_t> module)
{
   return disassembler(module).run();
}

} // namespace tepui
