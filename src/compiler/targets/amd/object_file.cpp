#include "compiler/targets/amd/object_file.h"

#include "compiler/targets/elf_file.h"

#include <cassert>
#include <cstring>
#include <span>

namespace tepui::amd {
namespace {

constexpr uint32_t s_code_end = 0xbf9f0000;
constexpr uint32_t cache_line_bytes = 64;
constexpr uint32_t code_alignment = 256;

constexpr uint32_t r_amdgpu_rel32_lo = 10;
constexpr uint32_t r_amdgpu_rel32_hi = 11;

constexpr uint32_t metadata_note_type = 1;

template <typename Record>
Record read_at(std::string_view bytes, size_t offset)
{
   assert(offset + sizeof(Record) <= bytes.size());
   Record record;
   std::memcpy(&record, bytes.data() + offset, sizeof(record));
   return record;
}

template <typename Record>
std::vector<Record> read_all(std::string_view bytes)
{
   std::vector<Record> records;
   for (size_t offset = 0; offset < bytes.size(); offset += sizeof(Record))
      records.push_back(read_at<Record>(bytes, offset));
   return records;
}

/// An object that LLVM has just written, so nothing in it is checked.
class object_reader {
public:
   explicit object_reader(std::string_view bytes)
      : bytes(bytes), header(read_at<Elf64_Ehdr>(bytes, 0)),
        sections(
           read_all<Elf64_Shdr>(bytes.substr(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr))))
   {
   }

   std::string_view contents(const Elf64_Shdr &section) const
   {
      return bytes.substr(section.sh_offset, section.sh_size);
   }

   /// Empty if there is none.
   std::string_view contents(std::string_view name) const
   {
      for (const Elf64_Shdr &section : sections) {
         if (contents(sections[header.e_shstrndx]).data() + section.sh_name == name)
            return contents(section);
      }
      return {};
   }

   std::string_view bytes;
   Elf64_Ehdr header;
   std::vector<Elf64_Shdr> sections;
};

/// `starts` has the offset in the code of each of the object's sections.
void relocate(std::string &code, const object_reader &object, std::span<const size_t> starts)
{
   std::vector<Elf64_Rela> relocations = read_all<Elf64_Rela>(object.contents(".rela.text"));
   for (const Elf64_Rel &short_form : read_all<Elf64_Rel>(object.contents(".rel.text")))
      relocations.push_back(
         {short_form.r_offset, short_form.r_info, read_at<int32_t>(code, short_form.r_offset)});

   const std::vector<Elf64_Sym> symbols = read_all<Elf64_Sym>(object.contents(".symtab"));
   for (const Elf64_Rela &relocation : relocations) {
      const Elf64_Sym &symbol = symbols[ELF64_R_SYM(relocation.r_info)];
      const uint32_t type = ELF64_R_TYPE(relocation.r_info);
      assert(type == r_amdgpu_rel32_lo || type == r_amdgpu_rel32_hi);
      const uint64_t distance =
         starts[symbol.st_shndx] + symbol.st_value + relocation.r_addend - relocation.r_offset;
      const auto half = uint32_t(type == r_amdgpu_rel32_lo ? distance : distance >> 32);
      std::memcpy(&code[relocation.r_offset], &half, sizeof(half));
   }
}

/// The compiler names registers by their addresses in RDNA2. These are elsewhere in RDNA4.
constexpr register_setting rdna4_addresses[] = {
   {DB_SHADER_CONTROL, 0x2806c},     {SPI_PS_IN_CONTROL, 0x28640},
   {SPI_SHADER_IDX_FORMAT, 0x28648}, {SPI_SHADER_POS_FORMAT, 0x2864c},
   {SPI_SHADER_Z_FORMAT, 0x28650},   {SPI_SHADER_COL_FORMAT, 0x28654},
   {SPI_BARYC_CNTL, 0x28658},        {SPI_PS_INPUT_ENA, 0x2865c},
   {SPI_PS_INPUT_ADDR, 0x28660},     {PA_CL_VS_OUT_CNTL, 0x28818},
   {CB_SHADER_MASK, 0x28854},
};

std::vector<register_setting> at_real_addresses(std::vector<register_setting> settings,
                                                const generation &hardware)
{
   for (register_setting &setting : settings) {
      const auto moved =
         std::ranges::find(rdna4_addresses, setting.address, &register_setting::address);
      if (hardware.level == architecture::rdna4 && moved != std::end(rdna4_addresses))
         setting.address = register_address(moved->value);
   }
   return settings;
}

std::string metadata_note(const shader_metadata &metadata)
{
   std::vector<uint32_t> words = {metadata_version,
                                  uint32_t(metadata.stage),
                                  metadata.wave_size,
                                  metadata.code_bytes,
                                  metadata.scratch_bytes_per_wave,
                                  metadata.shared_bytes,
                                  metadata.runs_per_sample,
                                  uint32_t(metadata.user_registers.size()),
                                  uint32_t(metadata.varyings.size())};
   for (const user_data &entry : metadata.user_registers)
      words.insert(words.end(), {uint32_t(entry.kind), entry.index, entry.first_register});
   for (const varying &entry : metadata.varyings)
      words.insert(words.end(), {uint32_t(entry.kind), entry.index, entry.is_flat});

   return tepui_note(metadata_note_type, bytes_of(words));
}

} // namespace

linked_code link_code(std::string_view bytes, const generation &hardware)
{
   const object_reader object(bytes);
   linked_code code{.bytes = std::string(object.contents(".text")),
                    .reported_registers =
                       read_all<register_setting>(object.contents(".AMDGPU.config")),
                    .elf_flags = object.header.e_flags};
   code.instruction_bytes = uint32_t(code.bytes.size());
   const uint32_t filler[] = {s_code_end};
   while (code.bytes.size() < code.instruction_bytes + hardware.prefetch_bytes ||
          code.bytes.size() % cache_line_bytes)
      code.bytes += bytes_of(filler);
   code.tables_offset = uint32_t(code.bytes.size());

   std::vector<size_t> starts;
   for (const Elf64_Shdr &section : object.sections) {
      const bool is_table = (section.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC &&
                            section.sh_type == SHT_PROGBITS;
      if (is_table)
         align(code.bytes, section.sh_addralign);
      starts.push_back(is_table ? code.bytes.size() : 0);
      if (is_table)
         code.bytes += object.contents(section);
   }
   relocate(code.bytes, object, starts);
   return code;
}

std::string write_object(const linked_code &code, const shader_metadata &metadata,
                         const generation &hardware)
{
   object_writer object;
   const uint16_t text = object.add_section(".text",
                                            {.sh_type = SHT_PROGBITS,
                                             .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                             .sh_addralign = code_alignment},
                                            code.bytes);
   object.add_section(".AMDGPU.config", {.sh_type = SHT_PROGBITS, .sh_addralign = 4},
                      bytes_of(at_real_addresses(metadata.registers, hardware)));
   object.add_section(".note.tepui", {.sh_type = SHT_NOTE, .sh_addralign = 4},
                      metadata_note(metadata));

   // The symbol for the tables tells a disassembler that they are data.
   std::vector<Elf64_Sym> symbols = {{}};
   if (const size_t size = code.bytes.size() - code.tables_offset)
      symbols.push_back({object.add_name("tables"), ELF64_ST_INFO(STB_LOCAL, STT_OBJECT), 0, text,
                         code.tables_offset, size});
   symbols.push_back({object.add_name("main"), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, text, 0,
                      code.instruction_bytes});
   object.add_section(".symtab",
                      {.sh_type = SHT_SYMTAB,
                       .sh_link = object.index_after_next(),
                       .sh_info = uint32_t(symbols.size() - 1),
                       .sh_addralign = 8,
                       .sh_entsize = sizeof(Elf64_Sym)},
                      bytes_of(symbols));
   return object.finish(EM_AMDGPU, code.elf_flags);
}

} // namespace tepui::amd
