#include "io/output_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cerrno>

#include "core/error.hpp"
#include "io/atomic_file.hpp"

#ifdef _WIN32
#include <io.h>
#include <share.h>
#include <windows.h>
#else
#include <sys/file.h>
#include <unistd.h>
#endif

namespace orrery {

OutputLock::OutputLock(const std::filesystem::path& out)
    : path_(hidden_beside(out, ".lock").replace_extension()) {
  if (try_to_take()) return;
  throw Error(ErrorCode::OutputInUse,
              fmt::format("another run is writing {}, or that name in another format", out.string()),
              {{"Wait for it, stop it, or choose another", "out"}});
}

#ifdef _WIN32

// A file that is open with no sharing is the lock, and Windows deletes it when it is closed.
bool OutputLock::try_to_take() {
  return _wsopen_s(&descriptor_, path_.c_str(), _O_RDWR | _O_CREAT | _O_TEMPORARY | _O_NOINHERIT, _SH_DENYRW,
                   _S_IREAD | _S_IWRITE) == 0 ||
         _doserrno != ERROR_SHARING_VIOLATION;
}

OutputLock::~OutputLock() {
  if (descriptor_ >= 0) _close(descriptor_);
}

#else

bool OutputLock::try_to_take() {
  for (;;) {
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);  // another user's
    if (descriptor_ < 0) return true;  // writing the output will say what is wrong with the folder
    const bool is_held = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    // The last holder may have removed the file since it was opened.
    struct stat status{};
    if (!is_held && (fstat(descriptor_, &status) != 0 || status.st_nlink > 0)) return true;
    close(descriptor_);
    if (is_held) return false;
  }
}

OutputLock::~OutputLock() {
  if (descriptor_ < 0) return;
  unlink(path_.c_str());
  close(descriptor_);
}

#endif

}  // namespace orrery
