#pragma once

#include "compiler/spirv/reader.h"

#include <string>
#include <vector>

namespace tepui::test::reader {

using module_words = std::vector<uint32_t>;

struct assembled_case {
   module_words words;
   /// Of the instruction whose line says `; error:`, if there is one.
   uint32_t marked_offset = 0;
};

/// Adds the text to prelude.spvasm. Each line holds one instruction, and is moved to its section of
/// the module. The entry point lists every global variable.
assembled_case assemble_case(const std::string &text);
module_words assemble(const std::string &text);

/// What spirv-val says for Vulkan 1.2; empty if the module is valid.
std::string validation_error(const module_words &words);

std::string_view bytes_of(const module_words &words);

/// Throws the messages if reading fails, or what is wrong with the IR.
ir_shader read_module(const module_words &words, const spirv_reader_options &options = {});
/// Empty if the module is read.
std::string reading_error(std::string_view bytes, const spirv_reader_options &options = {});
module_words write_back(const module_words &words, bool optimizes);

/// Interprets the prelude's `main`, which gives `%test(a, b)`.
uint32_t run_test_function(const ir_shader &shader, uint32_t a, uint32_t b);

} // namespace tepui::test::reader
