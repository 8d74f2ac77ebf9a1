#include "compiler/targets/amd/object_reader.h"

#include <elf.h>

#include <cassert>
#include <cstring>

namespace tepui::amd {
namespace {

template <typename T>
T take(std::string_view &bytes)
{
   T value;
   std::memcpy(&value, bytes.data(), sizeof(T));
   bytes.remove_prefix(sizeof(T));
   return value;
}

std::string_view find_section(std::string_view object, std::string_view name)
{
   std::string_view start = object;
   const auto header = take<Elf64_Ehdr>(start);
   const auto section_at = [&](size_t index) {
      std::string_view entry = object.substr(header.e_shoff + index * sizeof(Elf64_Shdr));
      return take<Elf64_Shdr>(entry);
   };
   const char *names = object.data() + section_at(header.e_shstrndx).sh_offset;
   for (size_t i = 1; i < header.e_shnum; i++) {
      const Elf64_Shdr section = section_at(i);
      if (names + section.sh_name == name)
         return object.substr(section.sh_offset, section.sh_size);
   }
   return {};
}

shader_metadata read_note(std::string_view note)
{
   note.remove_prefix((take<Elf64_Nhdr>(note).n_namesz + 3) & ~3U);
   const auto word = [&] { return take<uint32_t>(note); };
   [[maybe_unused]] const uint32_t version = word();
   assert(version == metadata_version);
   shader_metadata metadata{hardware_stage(word()), word(), word(), word(), word(), word() != 0};
   metadata.user_registers.resize(word());
   metadata.varyings.resize(word());
   for (user_data &entry : metadata.user_registers)
      entry = {user_data_kind(word()), word(), word()};
   for (varying &entry : metadata.varyings)
      entry = {varying_kind(word()), word(), word() != 0};
   return metadata;
}

} // namespace

shader_object read_object(std::string_view object)
{
   shader_object read{find_section(object, ".text"),
                      read_note(find_section(object, ".note.tepui"))};
   for (std::string_view pairs = find_section(object, ".AMDGPU.config"); !pairs.empty();)
      read.metadata.registers.push_back(take<register_setting>(pairs));
   return read;
}

} // namespace tepui::amd
