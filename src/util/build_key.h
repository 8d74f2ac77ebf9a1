#pragma once

#include <string_view>

namespace tepui {

/// A digest, in hexadecimal, of all the sources and of LLVM's version. What one build has compiled
/// and stored is good for another only if their keys are equal.
std::string_view build_key();

} // namespace tepui
