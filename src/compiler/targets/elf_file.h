#pragma once

#include <elf.h>

#include <cstring>
#include <span>
#include <string>
#include <vector>

// What the targets' ELF objects have in common.

namespace tepui {

template <typename Records>
std::string_view bytes_of(const Records &records)
{
   const auto bytes = std::as_bytes(std::span(records));
   return {reinterpret_cast<const char *>(bytes.data()), bytes.size()};
}

inline void align(std::string &bytes, size_t alignment)
{
   bytes.resize((bytes.size() + alignment - 1) / alignment * alignment);
}

template <typename T>
T take(std::string_view &bytes)
{
   T value;
   std::memcpy(&value, bytes.data(), sizeof(T));
   bytes.remove_prefix(sizeof(T));
   return value;
}

inline std::string_view find_section(std::string_view object, std::string_view name)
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

/// The contents of the section `.note.tepui`.
inline std::string tepui_note(uint32_t type, std::string_view payload)
{
   constexpr char owner[] = "Tepui";
   const Elf64_Nhdr header[] = {{sizeof(owner), uint32_t(payload.size()), type}};
   std::string note(bytes_of(header));
   note += bytes_of(owner);
   align(note, 4);
   return note += payload;
}

/// The payload alone.
inline std::string_view find_tepui_note(std::string_view object)
{
   std::string_view note = find_section(object, ".note.tepui");
   const uint32_t owner_bytes = take<Elf64_Nhdr>(note).n_namesz;
   return note.substr((owner_bytes + 3) & ~3U);
}

class object_writer {
public:
   uint32_t add_name(std::string_view name)
   {
      const auto offset = uint32_t(names.size());
      names.append(name).push_back('\0');
      return offset;
   }

   /// Returns its index.
   uint16_t add_section(std::string_view name, Elf64_Shdr section, std::string_view contents)
   {
      section.sh_name = add_name(name);
      place(section, contents);
      return uint16_t(sections.size() - 1);
   }

   /// The strings come last, and serve the symbols too.
   uint16_t index_after_next() const { return uint16_t(sections.size() + 1); }

   std::string finish(uint16_t processor, uint32_t flags)
   {
      const uint32_t own_name = add_name(".strtab");
      place({.sh_name = own_name, .sh_type = SHT_STRTAB, .sh_addralign = 1}, names);
      align(file, 8);
      const Elf64_Ehdr header{
         .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
         .e_type = ET_REL,
         .e_machine = processor,
         .e_version = EV_CURRENT,
         .e_shoff = file.size(),
         .e_flags = flags,
         .e_ehsize = sizeof(Elf64_Ehdr),
         .e_shentsize = sizeof(Elf64_Shdr),
         .e_shnum = uint16_t(sections.size()),
         .e_shstrndx = uint16_t(sections.size() - 1),
      };
      std::memcpy(file.data(), &header, sizeof(header));
      return std::move(file += bytes_of(sections));
   }

private:
   void place(Elf64_Shdr section, std::string_view contents)
   {
      align(file, section.sh_addralign);
      section.sh_offset = file.size();
      section.sh_size = contents.size();
      file += contents;
      sections.push_back(section);
   }

   std::string file = std::string(sizeof(Elf64_Ehdr), '\0');
   std::string names = std::string(1, '\0');
   std::vector<Elf64_Shdr> sections = {{}};
};

} // namespace tepui
