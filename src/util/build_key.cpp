#include "util/build_key.h"

namespace tepui {

std::string_view build_key()
{
   return
#include "util/build_key.inc"
      ;
}

} // namespace tepui
