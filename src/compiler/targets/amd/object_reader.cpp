#include "compiler/targets/amd/object_reader.h"

#include "compiler/targets/elf_file.h"

#include <cassert>

namespace tepui::amd {
namespace {

shader_metadata read_note(std::string_view note)
{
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
   shader_object read{find_section(object, ".text"), read_note(find_tepui_note(object))};
   for (std::string_view pairs = find_section(object, ".AMDGPU.config"); !pairs.empty();)
      read.metadata.registers.push_back(take<register_setting>(pairs));
   return read;
}

} // namespace tepui::amd
