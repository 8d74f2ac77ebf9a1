#include "random/program.h"

#include "random/buffers.h"

#include <fmt/core.h>

#include <cctype>

namespace tepui::test {
namespace {

void append_text(const node &part, std::string &out)
{
   if (part.kind == node_kind::list) {
      for (const node &statement : part.children) {
         append_text(statement, out);
         out += '\n';
      }
   }
   for (size_t i = 0; i < part.text.size(); i++) {
      if (part.text[i] == '$')
         append_text(part.children[part.text[++i] - '0'], out);
      else
         out += part.text[i];
   }
}

std::string indent(std::string_view text)
{
   std::string out;
   size_t depth = 0;
   while (!text.empty()) {
      const std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), line.size() + 1));
      depth -= line.starts_with('}');
      out.append(3 * depth, ' ').append(line) += '\n';
      depth += line.ends_with('{');
   }
   return out;
}

/// `clamp` takes no matrices.
std::string matrix_clamp(unsigned columns, unsigned rows)
{
   std::string clamped;
   for (unsigned i = 0; i < columns; i++)
      clamped += fmt::format("{}clamp(m[{}], -b, b)", i == 0 ? "" : ", ", i);
   return fmt::format("mat{0}x{1} clamp_mat{0}x{1}(mat{0}x{1} m, float b) {{\n"
                      "return mat{0}x{1}({2});\n}}\n",
                      columns, rows, clamped);
}

} // namespace

size_t node::size() const
{
   size_t total = 1;
   for (const node &child : children)
      total += child.size();
   return total;
}

bool mentions(const std::string &text, const std::string &name)
{
   const auto is_in_word = [](char c) { return std::isalnum(c) || c == '_'; };
   for (size_t at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
      if ((at == 0 || !is_in_word(text[at - 1])) && !is_in_word(text[at + name.size()]))
         return true;
   }
   return false;
}

std::string render(const node &root)
{
   std::string text;
   append_text(root, text);
   return text;
}

std::string render_shader(const node &root)
{
   std::string text = render(root);
   for (unsigned columns = 2; columns <= 4; columns++) {
      for (unsigned rows = 2; rows <= 4; rows++) {
         if (mentions(text, fmt::format("clamp_mat{}x{}", columns, rows)))
            text.insert(0, matrix_clamp(columns, rows));
      }
   }
   for (const fixed_declaration &entry : fixed_declarations()) {
      if (mentions(text, entry.name))
         text.insert(0, entry.text + std::string("\n"));
   }
   return fmt::format("#version 450\n{}", indent(text));
}

} // namespace tepui::test
