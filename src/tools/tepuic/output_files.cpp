#include "tools/tepuic/output_files.h"

#include "tools/tepuic/failure.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstring>
#include <deque>
#include <vector>

namespace tepui::tool {
namespace {

[[noreturn]] void fail_to_write(const std::string &path)
{
   const char *reason = std::strerror(errno);
   if (is_standard_output(path))
      throw failure("cannot write to standard output: {}", reason);
   throw failure("cannot write '{}': {}", path, reason);
}

bool write_all(int descriptor, std::string_view bytes)
{
   while (!bytes.empty()) {
      const ssize_t count = write(descriptor, bytes.data(), bytes.size());
      if (count >= 0)
         bytes.remove_prefix(count);
      else if (errno != EINTR)
         return false;
   }
   return true;
}

void write_and_close(int descriptor, const output_file &file)
{
   if (descriptor < 0)
      fail_to_write(file.path);
   const bool is_written = write_all(descriptor, file.bytes);
   // Some file systems report a full disk only here.
   if (close(descriptor) != 0 || !is_written)
      fail_to_write(file.path);
}

void write_in_place(const output_file &file)
{
   if (!is_standard_output(file.path))
      write_and_close(open(file.path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC), file);
   else if (!write_all(STDOUT_FILENO, file.bytes))
      fail_to_write(file.path);
}

std::string directory_prefix(const std::string &path)
{
   return path.substr(0, path.rfind('/') + 1);
}

struct replacement {
   std::string path;
   /// Of the file that is there now, if any.
   std::optional<mode_t> permissions;
};

/// The regular file, present or not, that `path` leads to. realpath() would fail on a link to a
/// file that is yet to be made.
std::optional<replacement> find_replacement(std::string path)
{
   constexpr int most_links = 40;
   for (int links = 0; links < most_links && !is_standard_output(path); links++) {
      struct stat status;
      if (lstat(path.c_str(), &status) != 0)
         return replacement{path};
      if (S_ISREG(status.st_mode))
         return replacement{path, status.st_mode & ACCESSPERMS};

      // The link of an open descriptor is no name for its file: whoever holds it would miss a new
      // file put in that place.
      const bool is_descriptor = path.starts_with("/proc/") || path.starts_with("/dev/fd/");
      char target[PATH_MAX];
      const ssize_t length = readlink(path.c_str(), target, sizeof target);
      if (length <= 0 || is_descriptor)
         break;
      path = (target[0] == '/' ? "" : directory_prefix(path)) + std::string(target, length);
   }
   return std::nullopt;
}

/// A temporary file beside the destination, removed unless it takes the destination's place.
class staged_file {
public:
   staged_file(const output_file &file, replacement destination)
      : file(file), destination(std::move(destination))
   {
   }
   staged_file(const staged_file &) = delete;

   ~staged_file()
   {
      if (!temporary.empty())
         unlink(temporary.c_str());
   }

   void write()
   {
      if (destination.permissions && access(destination.path.c_str(), W_OK) != 0)
         fail_to_write(file.path);
      const int descriptor = create_temporary();
      if (destination.permissions)
         fchmod(descriptor, *destination.permissions);
      write_and_close(descriptor, file);
   }

   void commit()
   {
      if (rename(temporary.c_str(), destination.path.c_str()) != 0)
         fail_to_write(file.path);
      temporary.clear();
   }

private:
   /// mkstemp() would ignore the umask.
   int create_temporary()
   {
      for (unsigned attempt = 0;; attempt++) {
         std::string name =
            fmt::format("{}.tepuic-{}-{}", directory_prefix(destination.path), getpid(), attempt);
         const int descriptor =
            open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
         if (descriptor >= 0) {
            temporary = std::move(name);
            return descriptor;
         }
         if (errno != EEXIST)
            fail_to_write(file.path);
      }
   }

   const output_file &file;
   replacement destination;
   std::string temporary;
};

} // namespace

std::optional<file_identity> identify_file(const std::string &path)
{
   struct stat status;
   if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
      return std::nullopt;
   return file_identity{status.st_dev, status.st_ino};
}

bool is_directory(const std::string &path)
{
   struct stat status;
   return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

bool is_standard_output(std::string_view path)
{
   return path == "-" || path == "/dev/stdout";
}

void write_files(std::span<const output_file> files)
{
   std::deque<staged_file> staged;
   std::vector<const output_file *> in_place;
   for (const output_file &file : files) {
      if (std::optional<replacement> destination = find_replacement(file.path))
         staged.emplace_back(file, std::move(*destination)).write();
      else
         in_place.push_back(&file);
   }
   for (const output_file *file : in_place)
      write_in_place(*file);
   for (staged_file &file : staged)
      file.commit();
}

void write_standard_error(std::string_view text)
{
   write_all(STDERR_FILENO, text);
}

} // namespace tepui::tool
