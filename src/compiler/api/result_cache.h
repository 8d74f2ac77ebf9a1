#pragma once

#include "compiler/api/compile.h"
#include "compiler/api/include_search.h"
#include "util/disk_cache.h"

namespace tepui {

/// The disk cache's entry for one compile. Its key is the inputs and the options. What was included
/// is known only afterwards, so the entry lists that, and counts only if each `#include` still
/// gives the same file with the same text.
class result_cache {
public:
   result_cache(const compile_options &options, std::span<const compile_input> inputs);

   std::optional<compile_result> find() const;
   void store(const compile_result &result, std::span<const include_record> includes) const;

private:
   const compile_options &options;
   const disk_cache files;
   std::string key;
};

} // namespace tepui
