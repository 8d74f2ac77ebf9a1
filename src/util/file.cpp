#include "util/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

namespace tepui {

owned_descriptor::~owned_descriptor()
{
   if (number >= 0)
      close(number);
}

std::error_code read_descriptor(int descriptor, size_t limit, std::string &contents)
{
   contents.clear();
   if (struct stat status; fstat(descriptor, &status) == 0)
      contents.reserve(std::min<size_t>(status.st_size, limit));
   char block[16384];
   while (contents.size() <= limit) {
      const ssize_t count = read(descriptor, block, sizeof block);
      if (count == 0)
         break;
      if (count > 0)
         contents.append(block, count);
      else if (errno != EINTR)
         return {errno, std::generic_category()};
   }
   return {};
}

std::error_code read_file(const std::string &path, size_t limit, std::string &contents)
{
   const owned_descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
   if (file.number < 0)
      return {errno, std::generic_category()};
   return read_descriptor(file.number, limit, contents);
}

} // namespace tepui
