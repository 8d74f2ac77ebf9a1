#include "assembly.h"

#include "../support/compilation.h"
#include "../support/files.h"
#include "compiler/ir/interpreter.h"
#include "compiler/ir/validate.h"
#include "compiler/passes/passes.h"
#include "compiler/spirv/writer.h"

#include <spirv-tools/libspirv.hpp>

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace tepui::test::reader {
namespace {

constexpr spv_target_env environment = SPV_ENV_VULKAN_1_2;

/// The word that starts with "Op"; empty for a comment.
std::string_view opcode_of(std::string_view line)
{
   line = line.substr(0, line.find(';'));
   line.remove_prefix(std::min(line.find("Op"), line.size()));
   return line.substr(0, line.find(' '));
}

int section_of(std::string_view opcode)
{
   constexpr std::string_view starts[] = {"OpCapability",  "OpExtension",  "OpExtInstImport",
                                          "OpMemoryModel", "OpEntryPoint", "OpExecutionMode",
                                          "OpString",      "OpName"};
   const int place = int(std::ranges::find(starts, opcode) - starts);
   const bool is_annotation = opcode.find("Decorat") != std::string_view::npos;
   return place + (place == std::ssize(starts) && !is_annotation);
}

template <typename Use>
std::string messages_of(Use &&use)
{
   std::string messages;
   spvtools::SpirvTools tools(environment);
   tools.SetMessageConsumer([&](spv_message_level_t, const char *, const spv_position_t &,
                                const char *message) { messages += message; });
   use(tools);
   return messages;
}

ir_shader read_valid(std::string_view bytes, const spirv_reader_options &options,
                     compilation &context)
{
   ir_shader shader =
      context.run([&] { return read_spirv("test.spv", bytes, options, context.log).shader; });
   if (const std::string fault = validate(shader); !fault.empty())
      throw std::logic_error(fault);
   return shader;
}

} // namespace

module_words assemble(const std::string &text)
{
   module_words words;
   const std::string messages =
      messages_of([&](const spvtools::SpirvTools &tools) { tools.Assemble(text, &words); });
   if (words.empty())
      throw std::logic_error(messages);
   return words;
}

assembled_case assemble_case(const std::string &text)
{
   static const std::string prelude = read_file(source_path("tests/spirv_reader/prelude.spvasm"));
   const size_t main_start = prelude.find("%main = OpFunction");
   std::istringstream stream(prelude.substr(0, main_start) + text + prelude.substr(main_start));

   std::vector<std::pair<int, std::string>> lines;
   std::string variables;
   for (std::string line; std::getline(stream, line);) {
      const std::string_view opcode = opcode_of(line);
      if (opcode == "OpVariable" && line.find(" Function") == std::string::npos)
         variables += " " + line.substr(0, line.find('='));
      if (!opcode.empty())
         lines.emplace_back(section_of(opcode), line);
   }
   std::ranges::stable_sort(lines, {}, &std::pair<int, std::string>::first);

   std::string whole;
   size_t marked = 0;
   for (size_t i = 0; i < lines.size(); i++) {
      const std::string &line = lines[i].second;
      whole += line + (opcode_of(line) == "OpEntryPoint" ? variables + "\n" : "\n");
      if (line.find("; error:") != std::string::npos)
         marked = i;
   }
   assembled_case result{assemble(whole), 5};
   for (size_t i = 0; i < marked; i++)
      result.marked_offset += result.words[result.marked_offset] >> 16;
   return result;
}

std::string validation_error(const module_words &words)
{
   spvtools::ValidatorOptions options;
   options.SetScalarBlockLayout(true);
   return messages_of([&](const spvtools::SpirvTools &tools) {
      tools.Validate(words.data(), words.size(), options);
   });
}

std::string_view bytes_of(const module_words &words)
{
   return {reinterpret_cast<const char *>(words.data()), words.size() * 4};
}

ir_shader read_module(const module_words &words, const spirv_reader_options &options)
{
   compilation context;
   return read_valid(bytes_of(words), options, context);
}

std::string reading_error(std::string_view bytes, const spirv_reader_options &options)
{
   try {
      compilation context;
      read_valid(bytes, options, context);
   } catch (const std::runtime_error &error) {
      return error.what();
   }
   return "";
}

module_words write_back(const module_words &words, bool optimizes)
{
   compilation context;
   ir_shader shader = read_valid(bytes_of(words), {}, context);
   if (optimizes)
      context.optimize(shader);
   else
      prepare_for_spirv(shader);
   return context.run([&] { return write_spirv(shader, {.version = words[1]}, context.log); });
}

uint32_t run_test_function(const ir_shader &shader, uint32_t a, uint32_t b)
{
   std::array<uint32_t, 3> data = {a, b, 0xdeadbeef};
   std::array<uint32_t, 64> memory{};
   for (uint32_t i = 0; i < memory.size(); i++)
      memory[i] = 10 * i;
   interpreter_resources resources;
   resources.buffers = {
      {.binding = 0, .bytes = std::as_writable_bytes(std::span(data))},
      {.binding = 1, .bytes = std::as_writable_bytes(std::span(memory)), .address = 0x100000},
   };
   try {
      interpret_compute(shader, resources);
   } catch (const interpreter_error &error) {
      throw std::runtime_error(error.message);
   }
   return data[2];
}

} // namespace tepui::test::reader
