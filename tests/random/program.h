#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tepui::test {

enum class node_kind : uint8_t {
   /// May give way to any expression of its type whose bound is no greater.
   value,
   /// Something assigned to.
   place,
   statement,
   /// Has no text: its children are statements, in order.
   list,
};

/// A piece of a random shader. All that keeps it well defined (the mask on an index, the counter of
/// a loop) is in `text`, so the children can be shrunk freely.
struct node {
   node_kind kind = node_kind::list;
   /// `$0` to `$9` stand for the children.
   std::string text;
   std::vector<node> children;
   /// Of a value, as GLSL spells it.
   std::string type;
   /// No float in the value is larger than this, and all are whole numbers.
   uint32_t bound = 1;
   /// A statement that gives this name its first value, and so stays while the name is used.
   std::string declares;
   /// A statement that must stay as long as its list does.
   bool is_pinned = false;

   size_t size() const;
};

/// The text of the nodes alone.
std::string render(const node &root);

/// A whole compute shader: the nodes, after those fixed declarations that they mention.
std::string render_shader(const node &root);

bool mentions(const std::string &text, const std::string &name);

} // namespace tepui::test
