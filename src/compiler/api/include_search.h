#pragma once

#include "compiler/api/options.h"

#include <array>
#include <set>

namespace tepui {

/// One `#include`, and what it gave.
struct include_record {
   std::string requested;
   glsl::include_kind kind;
   std::string requester;
   uint32_t depth;
   /// Of the file's names and text.
   std::array<uint64_t, 2> digest;
};

/// Finds included files as the options say: by the callback, beside the includer, then in the
/// directories. It adds each file that it finds to `dependencies`, once.
class include_search final : public glsl::include_resolver {
public:
   include_search(const compile_options &options, std::vector<std::string> &dependencies)
      : options(options), dependencies(dependencies)
   {
   }

   glsl::include_result resolve(std::string_view requested, glsl::include_kind kind,
                                std::string_view requester, uint32_t depth) override;
   /// Empty without TEPUI_FLAG_CACHE.
   std::span<const include_record> records() const { return recorded; }

private:
   glsl::include_result search_files(std::string_view requested, glsl::include_kind kind,
                                     std::string_view requester) const;

   const compile_options &options;
   std::vector<std::string> &dependencies;
   std::set<std::string> seen;
   std::vector<include_record> recorded;
};

} // namespace tepui
