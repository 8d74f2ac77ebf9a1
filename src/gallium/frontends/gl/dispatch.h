#pragma once

#include "gallium/frontends/gl/api.h"
#include "gallium/frontends/gl/driver.h"

#include <mutex>

namespace tepui::gl {

/// What the entry points need of a context.
class dispatcher : public api_level {
public:
   dispatcher(const api_level &level, context &owner, std::recursive_mutex &mutex);

   /// Whether any enumerant of the version or its extensions has this value.
   bool knows(GLenum value) const { return value < enumerants.size() && enumerants[value]; }
   /// The value if it is known, and otherwise one that matches no `case`.
   GLenum known(GLenum value) const { return knows(value) ? value : GL_INVALID_INDEX; }

   /// Leaves only the calls that are legal between glBegin and glEnd, or brings the rest back.
   void set_inside_begin(bool is_inside) { allowed = is_inside ? &vertex_calls : &calls; }
   bool is_inside_begin() const { return allowed == &vertex_calls; }

   /// The name of the call that is being made.
   const char *call_name() const;
   /// Records an error and sends its debug message. Most callers want fail().
   void raise(GLenum code, std::string_view message);

   template <typename Result, typename... Parameters>
   Result run(unsigned command, Result (*function)(context &, Parameters...),
              Parameters... arguments)
   {
      const std::lock_guard lock(mutex);
      call = command;
      try {
         if (!function || !(*allowed)[command]) [[unlikely]]
            refuse(function != nullptr);
         return function(owner, arguments...);
      } catch (...) {
         raise_current_exception();
      }
      // The calls that return a GLint look up a location or an index.
      if constexpr (std::is_same_v<Result, GLint>)
         return -1;
      else
         return Result();
   }

   /// Runs work for the window system as if it were a call.
   void run_guarded(const std::function<void()> &work);

   /// For a call of an extension that no context has.
   void refuse_foreign(unsigned command);

private:
   [[noreturn]] void refuse(bool is_defined) const;
   void raise_current_exception();

   context &owner;
   /// That of the share group. Every call holds it.
   std::recursive_mutex &mutex;
   unsigned call = 0;
   const std::bitset<command_count> *allowed = &calls;
   std::bitset<command_count> calls;
   std::bitset<command_count> vertex_calls;
   std::bitset<0x10000> enumerants;
};

/// Null for none.
void set_current_dispatcher(dispatcher *current);

} // namespace tepui::gl
