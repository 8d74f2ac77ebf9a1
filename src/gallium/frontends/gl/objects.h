#pragma once

#include "gallium/frontends/gl/api.h"
#include "util/hash_map.h"

#include <memory>
#include <span>

namespace tepui::gl {

/// Its name table, its bindings and the objects that it is attached to share it.
struct object {
   GLuint name = 0;
   std::string label;
};

/// 0 for null.
template <typename Object>
GLuint name_of(const std::shared_ptr<Object> &bound)
{
   return bound ? bound->name : 0;
}

/// The array of a call that takes a count, which must not be negative.
template <typename Element>
std::span<Element> counted(GLsizei count, Element *elements)
{
   check_value(count >= 0, "the count is negative");
   return {elements, size_t(count)};
}

/// A name that glGen* returned has no object until it is first bound.
template <typename Object>
class name_table {
public:
   /// The word is for messages.
   explicit name_table(const char *kind) : kind(kind) {}

   GLuint reserve()
   {
      while (next == 0 || entries.contains(next))
         next++;
      entries[next] = nullptr;
      return next++;
   }

   void reserve(GLsizei count, GLuint *names)
   {
      for (GLuint &name : counted(count, names))
         name = reserve();
   }

   bool is_reserved(GLuint name) const { return entries.contains(name); }

   /// Null if it has no object.
   const std::shared_ptr<Object> &find(GLuint name) const
   {
      const auto found = entries.find(name);
      return found == entries.end() ? null : found->second;
   }

   /// Fails if it has no object.
   const std::shared_ptr<Object> &at(GLuint name, GLenum error = GL_INVALID_OPERATION) const
   {
      const std::shared_ptr<Object> &found = find(name);
      if (!found)
         fail(error, "{} is not the name of a {}", name, kind);
      return found;
   }

   const std::shared_ptr<Object> &insert(GLuint name, std::shared_ptr<Object> made)
   {
      made->name = name;
      return entries[name] = std::move(made);
   }

   /// For glCreate*.
   template <typename... Arguments>
   void create(GLsizei count, GLuint *names, const Arguments &...arguments)
   {
      for (GLuint &name : counted(count, names))
         name = insert(reserve(), std::make_shared<Object>(arguments...))->name;
   }

   /// For glBind*: makes the object if there is none. It is null for the name 0.
   template <typename... Arguments>
   const std::shared_ptr<Object> &realize(GLuint name, bool must_be_reserved,
                                          const Arguments &...arguments)
   {
      const std::shared_ptr<Object> &found = find(name);
      if (found || name == 0)
         return found;
      if (must_be_reserved && !is_reserved(name))
         fail(GL_INVALID_OPERATION, "{} was not generated as the name of a {}", name, kind);
      return insert(name, std::make_shared<Object>(arguments...));
   }

   /// Frees the name, and returns its object if it had one.
   std::shared_ptr<Object> remove(GLuint name)
   {
      std::shared_ptr<Object> removed = find(name);
      entries.erase(name);
      return removed;
   }

private:
   const char *kind;
   hash_map<GLuint, std::shared_ptr<Object>> entries;
   std::shared_ptr<Object> null;
   GLuint next = 1;
};

/// As glGetShaderInfoLog and its like return a string: cut to fit, with a null after it.
void return_string(std::string_view text, GLsizei room, GLsizei *length, GLchar *destination);

} // namespace tepui::gl
