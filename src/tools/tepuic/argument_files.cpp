#include "tools/tepuic/argument_files.h"

#include "tools/tepuic/failure.h"
#include "util/file.h"
#include "util/limits.h"

#include <unistd.h>

#include <algorithm>

namespace tepui::tool {
namespace {

constexpr std::string_view blanks = " \t";

bool is_quote(char letter)
{
   return letter == '"' || letter == '\'';
}

/// Removes one word from the front of `rest`.
std::string take_word(std::string_view &rest)
{
   std::string word;
   char quote = 0;
   size_t at = 0;
   for (; at < rest.size() && (quote || blanks.find(rest[at]) == blanks.npos); at++) {
      const char letter = rest[at];
      const char next = at + 1 < rest.size() ? rest[at + 1] : 0;
      const bool is_escape =
         letter == '\\' && (quote ? quote == '"' && next == '"' : next == ' ' || is_quote(next));
      if (is_escape)
         word += rest[++at];
      else if (quote ? letter == quote : is_quote(letter))
         quote = quote ? 0 : letter;
      else
         word += letter;
   }
   if (quote)
      throw failure("the quote {} is not closed", quote);
   rest.remove_prefix(at);
   return word;
}

void expand(std::string argument, uint32_t &files_read, std::vector<std::string> &expanded)
{
   // A shader's own name may start with '@', as some package folders do.
   if (!argument.starts_with('@') || access(argument.c_str(), F_OK) == 0) {
      expanded.push_back(std::move(argument));
      return;
   }
   if (++files_read > limits::response_files)
      throw failure("more than {} response files; does '{}' name itself?", limits::response_files,
                    argument.substr(1));
   for (const std::string &line : read_lines(argument.substr(1))) {
      for (std::string &word : split_arguments(line))
         expand(std::move(word), files_read, expanded);
   }
}

} // namespace

std::string read_input(const std::string &path, size_t limit)
{
   std::string contents;
   const std::error_code error = path == "-" ? read_descriptor(STDIN_FILENO, limit, contents)
                                             : read_file(path, limit, contents);
   if (error)
      throw failure("cannot read '{}': {}", path, error.message());
   return contents;
}

std::vector<std::string> read_lines(const std::string &path)
{
   const std::string contents = read_input(path, limits::source_bytes);
   std::string_view rest = contents;
   if (rest.size() > limits::source_bytes)
      throw failure("'{}' is larger than the limit of {} bytes", path, limits::source_bytes);
   if (rest.starts_with("\xff\xfe") || rest.starts_with("\xfe\xff") || rest.find('\0') != rest.npos)
      throw failure("'{}' is UTF-16, or not text; save it as UTF-8", path);
   if (rest.starts_with("\xef\xbb\xbf"))
      rest.remove_prefix(3);

   std::vector<std::string> lines;
   while (!rest.empty()) {
      const size_t length = std::min(rest.find_first_of("\r\n"), rest.size());
      lines.emplace_back(rest.substr(0, length));
      rest.remove_prefix(length);
      rest.remove_prefix(rest.starts_with("\r\n") ? 2 : !rest.empty());
   }
   return lines;
}

std::vector<std::string> split_arguments(std::string_view line)
{
   std::vector<std::string> words;
   for (;;) {
      line.remove_prefix(std::min(line.find_first_not_of(blanks), line.size()));
      if (line.empty() || line.front() == '#')
         return words;
      words.push_back(take_word(line));
   }
}

std::vector<std::string> expand_response_files(std::vector<std::string> arguments)
{
   std::vector<std::string> expanded;
   uint32_t files_read = 0;
   for (std::string &argument : arguments)
      expand(std::move(argument), files_read, expanded);
   return expanded;
}

} // namespace tepui::tool
