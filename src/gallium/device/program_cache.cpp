#include "gallium/device/program_cache.h"

#include "compiler/ir/text.h"
#include "util/byte_stream.h"
#include "util/disk_cache.h"

namespace tepui::gallium {

std::unique_ptr<program> compile_cached(device &driver, program_description description,
                                        diagnostics &log)
{
   const disk_cache cache;
   // Statistics and listings are not stored.
   if (!cache.is_on() || description.is_inspected)
      return driver.compile(std::move(description), log);

   // The IR is what both front ends have, and its text holds all that it means.
   byte_writer key;
   key(std::span(driver.abilities.properties.pipelineCacheUUID), description.state,
       description.optimizes);
   for (const ir_shader *stage : description.stages)
      key(print_ir(*stage));
   if (const std::optional<std::string> stored = cache.find(key.bytes))
      return driver.load_program(*stored);

   std::unique_ptr<program> compiled = driver.compile(std::move(description), log);
   cache.store(key.bytes, compiled->serialize());
   return compiled;
}

} // namespace tepui::gallium
