#pragma once

#include "compiler/spirv/mapping.h"
#include "compiler/spirv/writer.h"
#include "compiler/spirv/writer/words.h"
#include "util/diagnostics.h"

namespace tepui::spirv_output {

/// SPIR-V 2.17, "Universal Limits".
namespace universal_limit {
constexpr uint32_t id_bound = 4'194'303;
constexpr uint32_t instruction_words = 65'535;
constexpr uint32_t control_flow_depth = 1023;
constexpr uint32_t global_variables = 65'535;
constexpr uint32_t local_variables = 524'287;
constexpr uint32_t indices = 255;
constexpr uint32_t parameters = 255;
constexpr uint32_t switch_cases = 16'383;
constexpr uint32_t members = 16'383;
constexpr uint32_t structure_depth = 255;
} // namespace universal_limit

/// The parts of a module after its capabilities and extensions, in order (SPIR-V 2.4).
enum class section : uint8_t {
   imports,
   /// The memory model, the entry point and its modes.
   entry_point,
   sources,
   names,
   annotations,
   /// Types, constants and global variables.
   declarations,
   /// The finished functions, then the start and the variables of the current one.
   functions,
   /// The rest of the current function.
   body,
};

inline bool is_utf8_continuation(char byte)
{
   return (byte & 0xc0) == 0x80;
}

/// A literal string is UTF-8 without null characters, so any other byte becomes a question mark.
std::string as_literal_string(std::string_view text);

/// The module as it grows: its instructions, its ids, and what it requires.
class module_builder {
public:
   module_builder(const spirv_writer_options &options, diagnostics &log);

   spirv_id new_id()
   {
      if (next_id == universal_limit::id_bound)
         check_limit(next_id + 1, universal_limit::id_bound, "ids in a module");
      return next_id++;
   }
   uint32_t id_bound() const { return next_id; }

   void add(section where, spv::Op op, words head, words tail = {});
   void add_with_text(section where, spv::Op op, words head, std::string_view text,
                      words tail = {});
   /// An instruction among the declarations that needs no second copy; `type` may be 0.
   spirv_id declare_once(spv::Op op, spirv_id type, words operands);
   void decorate(spirv_id target, spv::Decoration decoration, words arguments = {});
   /// Does nothing if the options ask for no names.
   void name(spirv_id target, const char *text);
   spirv_id string(std::string_view text);
   spirv_id glsl_instructions();
   spirv_id debug_printf_instructions();

   /// What a section holds so far, for reading back and for filling in.
   std::span<uint32_t> contents(section where);
   /// Moves the body behind its function's variables.
   void end_function();

   /// Declares the capability and the extension that it takes in this version.
   void require(spv::Capability capability);
   bool has(spv::Capability capability) const;
   void require_extension(std::string_view extension);
   void require_version(uint32_t version, std::string_view feature);
   bool is_at_least(unsigned major, unsigned minor) const
   {
      return options.version >= spirv_version(major, minor);
   }
   bool is_for_vulkan() const { return !options.is_for_opengl; }

   void check_limit(size_t count, uint32_t limit, std::string_view what);
   template <typename... Arguments>
   [[noreturn]] void refuse(fmt::format_string<Arguments...> text, Arguments &&...arguments)
   {
      log.fatal(location, text, std::forward<Arguments>(arguments)...);
   }

   /// All the sections, joined.
   std::vector<uint32_t> instructions() const;
   /// Puts the header, the capabilities and the extensions in front.
   std::vector<uint32_t> finish(std::span<const uint32_t> instructions);

   const spirv_writer_options &options;
   diagnostics &log;
   /// Of what is being written, for errors.
   source_location location;
   arena memory;
   /// Keys start with an opcode, so that the table's users keep apart.
   word_table known{memory};

private:
   struct buffer {
      uint32_t *data = nullptr;
      size_t size = 0;
      size_t capacity = 0;
   };

   uint32_t *extend(section where, size_t count);
   uint32_t *start_instruction(section where, spv::Op op, size_t operand_words);
   spirv_id import(spirv_id &imported, std::string_view name);

   buffer sections[unsigned(section::body) + 1];
   spirv_id next_id = 1;
   spirv_id glsl_import = 0;
   spirv_id printf_import = 0;
   std::vector<spv::Capability> capabilities;
   std::vector<std::string_view> extensions;
};

} // namespace tepui::spirv_output
