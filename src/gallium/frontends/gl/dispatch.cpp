#define TEPUI_GL_LINKAGE __attribute__((weak, visibility("hidden")))

#include "gallium/frontends/gl/dispatch.h"

#include <algorithm>
#include <cstring>
#include <span>

namespace tepui::gl {
namespace {

struct named_command {
   uint32_t name;
   uint16_t command;
};

/// A part of `members`.
struct member_run {
   uint16_t first;
   uint16_t count;
};

/// A version, or else an extension.
struct feature {
   api_profile profile;
   uint8_t version;
   extension name;
   member_run commands;
   member_run enumerants;
};

// The model spares each call a trip through the dynamic linker.
[[gnu::tls_model("initial-exec")]] thread_local dispatcher *current_dispatcher = nullptr;

template <typename Result, typename... Parameters>
Result enter(unsigned command, Result (*function)(context &, Parameters...),
             std::type_identity_t<Parameters>... arguments)
{
   dispatcher *const current = current_dispatcher;
   return current ? current->run(command, function, arguments...) : Result();
}

uintptr_t refuse_foreign(unsigned command)
{
   if (current_dispatcher)
      current_dispatcher->refuse_foreign(command);
   return 0;
}

#include "gl_tables.inc"

} // namespace

dispatcher::dispatcher(const api_level &level, context &owner, std::recursive_mutex &mutex)
   : api_level(level), owner(owner), mutex(mutex)
{
   for (const feature &row : features) {
      if (row.profile != profile || !(row.version ? row.version <= version : has(row.name)))
         continue;
      for (const uint16_t command : std::span(members + row.commands.first, row.commands.count))
         calls[command] = true;
      for (const uint16_t value : std::span(members + row.enumerants.first, row.enumerants.count))
         enumerants[value] = true;
   }
   for (const uint16_t command : vertex_commands)
      vertex_calls[command] = calls[command];
}

const char *dispatcher::call_name() const
{
   return name_text + command_names[call];
}

void dispatcher::refuse(bool is_defined) const
{
   check_operation(calls[call], "this context's version and extensions have no such call");
   check_operation(is_defined, "the call is outside Tepui's subset of the compatibility profile");
   fail(GL_INVALID_OPERATION, "the call is not allowed between glBegin and glEnd");
}

void dispatcher::run_guarded(const std::function<void()> &work)
{
   const std::lock_guard lock(mutex);
   try {
      work();
   } catch (...) {
      raise_current_exception();
   }
}

void dispatcher::refuse_foreign(unsigned command)
{
   call = command;
   raise(GL_INVALID_OPERATION, "Tepui has no version or extension with this call");
}

void dispatcher::raise_current_exception()
{
   try {
      throw;
   } catch (const call_error &error) {
      raise(error.code, error.message);
   } catch (const gallium::device_error &error) {
      raise(error.result == VK_ERROR_DEVICE_LOST ? GL_CONTEXT_LOST : GL_OUT_OF_MEMORY,
            error.what());
   } catch (const std::bad_alloc &) {
      raise(GL_OUT_OF_MEMORY, "out of memory");
   } catch (const std::length_error &) {
      raise(GL_OUT_OF_MEMORY, "out of memory");
   }
}

void fail_formatted(GLenum code, fmt::string_view format, fmt::format_args arguments)
{
   throw call_error{code, fmt::vformat(format, arguments)};
}

void fail_enum(const char *what, GLenum value)
{
   fail(GL_INVALID_ENUM, "{:#06x} is not a valid {}", value, what);
}

void set_current_dispatcher(dispatcher *current)
{
   current_dispatcher = current;
}

entry_point find_entry_point(const char *name)
{
   const named_command *found = std::partition_point(
      std::begin(sorted_names), std::end(sorted_names),
      [&](const named_command &row) { return strcmp(name_text + row.name, name) < 0; });
   if (found == std::end(sorted_names) || strcmp(name_text + found->name, name) != 0)
      return nullptr;
   return entry_points[found->command];
}

} // namespace tepui::gl
