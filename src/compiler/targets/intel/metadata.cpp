#include "compiler/targets/intel/metadata.h"

#include "compiler/targets/elf_file.h"

#include <cassert>

namespace tepui::intel {
namespace {

constexpr uint32_t note_type = 2;
/// EM_INTELGT, which older C libraries do not name.
constexpr uint16_t intel_graphics = 205;
constexpr uint32_t kernel_alignment = 64;

template <class Metadata, class Visit>
void for_each_list(Metadata &metadata, Visit visit)
{
   visit(metadata.surfaces);
   visit(metadata.samplers);
   visit(metadata.pushed);
   visit(metadata.attributes);
}

} // namespace

uint32_t shader_metadata::pushed_registers() const
{
   uint32_t count = 0;
   for (const pushed_range &range : pushed)
      count += range.count;
   return count;
}

std::string write_object(const shader_object &shader)
{
   std::string note(bytes_of(std::span(&metadata_version, 1)));
   note += bytes_of(std::span<const shader_properties>(
      &static_cast<const shader_properties &>(shader.metadata), 1));
   for_each_list(shader.metadata, [&](const auto &list) {
      const uint32_t count[] = {uint32_t(list.size())};
      note.append(bytes_of(count)).append(bytes_of(list));
   });

   object_writer object;
   const uint16_t text = object.add_section(".text",
                                            {.sh_type = SHT_PROGBITS,
                                             .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                                             .sh_addralign = kernel_alignment},
                                            shader.code);
   object.add_section(".note.tepui", {.sh_type = SHT_NOTE, .sh_addralign = 4},
                      tepui_note(note_type, note));
   const Elf64_Sym symbols[] = {{},
                                {object.add_name("main"), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0,
                                 text, 0, shader.metadata.code_bytes}};
   object.add_section(".symtab",
                      {.sh_type = SHT_SYMTAB,
                       .sh_link = object.index_after_next(),
                       .sh_info = 1,
                       .sh_addralign = 8,
                       .sh_entsize = sizeof(Elf64_Sym)},
                      bytes_of(symbols));
   return object.finish(intel_graphics, 0);
}

shader_object read_object(std::string_view object)
{
   std::string_view note = find_tepui_note(object);
   [[maybe_unused]] const auto version = take<uint32_t>(note);
   assert(version == metadata_version);
   shader_object read{find_section(object, ".text"), {take<shader_properties>(note)}};
   for_each_list(read.metadata, [&]<class Entry>(std::vector<Entry> &list) {
      list.resize(take<uint32_t>(note));
      for (Entry &entry : list)
         entry = take<Entry>(note);
   });
   return read;
}

} // namespace tepui::intel
