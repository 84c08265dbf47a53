#include "io/atomic_file.hpp"

#include "io/reading.hpp"
#include "support/shapes.hpp"

#ifndef _WIN32
#include <sys/resource.h>

#include <csignal>
#endif

using namespace orrery;
using namespace orrery::test;
namespace fs = std::filesystem;

namespace {

ptrdiff_t count_files(const ScratchFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

}  // namespace

TEST_CASE("a file appears at its commit, and not without one", "[sanitize]") {
  const ScratchFolder folder;
  folder.write("kept", "old");
  {
    AtomicFile abandoned(folder / "kept", true), finished(folder / "new.png", false);
    abandoned.write("half");
    finished.write("whole");
    CHECK(finished.temporary_path().extension() == ".png");
    CHECK_FALSE(fs::exists(folder / "new.png"));
    finished.commit();
  }
  CHECK(read_text(folder / "kept") == "old");
  CHECK(read_text(folder / "new.png") == "whole");
  CHECK(count_files(folder) == 2);
}

TEST_CASE("a file is replaced only when asked, even if it appears during the write") {
  const ScratchFolder folder;
  AtomicFile late(folder / "out", false);
  folder.write("out", "first");
  CHECK_THROWS_WITH(late.commit(), ContainsSubstring("overwrite=true"));
  CHECK_THROWS_WITH(write_file(folder / "out", "second", false), ContainsSubstring("overwrite=true"));
  CHECK(read_text(folder / "out") == "first");
  write_file(folder / "out", "third", true);
  CHECK(read_text(folder / "out") == "third");
}

TEST_CASE("an unwritable place is found beforehand") {
  const ScratchFolder folder;
  CHECK_THROWS_WITH(require_writable(folder / "absent/out.csv", true),
                    ContainsSubstring("folder does not exist"));
  CHECK_THROWS_WITH(require_writable(folder.path(), true), ContainsSubstring("it is a folder"));
  require_writable(folder / (std::string(250, 'n') + ".csv"), false);
  CHECK(count_files(folder) == 0);
}

TEST_CASE("only the partial files of the named output are removed") {
  const ScratchFolder folder;
  const AtomicFile ours(folder / "run_0003.hdf5", false), theirs(folder / "other.hdf5", false);
  folder.write("run_0002.hdf5", "whole");
  remove_partial_files(folder.path(),
                       [](const fs::path& path) { return path.filename() == "run_0003.hdf5"; });
  CHECK_FALSE(fs::exists(ours.temporary_path()));
  CHECK(count_files(folder) == 2);
}

#ifndef _WIN32
TEST_CASE("writing through a link replaces the file, not the link") {
  const ScratchFolder folder;
  fs::create_symlink(folder.write("real", "old"), folder / "link");
  write_file(folder / "link", "new", true);
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(read_text(folder / "real") == "new");
  fs::remove(folder / "real");
  write_file(folder / "link", "again", false);
  CHECK(read_text(folder / "real") == "again");
}

TEST_CASE("running out of space keeps the old file, in every format") {
  const fs::path name = std::string("out") + GENERATE(".hdf5", ".tipsy", ".csv");
  const Snapshot bodies = plummer_sphere(1000);
  const ScratchFolder folder;
  write_snapshot(folder / name, bodies, false);
  const std::string whole = read_text(folder / name);

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const size_t room : {size_t{0}, size_t{100}, whole.size() / 2, whole.size() - 1}) {
    const rlimit tight{room, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &tight);
    std::string message;
    try {
      write_snapshot(folder / name, bodies, true);
    } catch (const std::exception& error) {
      message = error.what();
    }
    setrlimit(RLIMIT_FSIZE, &usual);
    CHECK_THAT(message, ContainsSubstring("cannot write") && ContainsSubstring(name.string()));
    CHECK((read_text(folder / name) == whole));
    CHECK(count_files(folder) == 1);
  }
  std::signal(SIGXFSZ, handler);
  write_snapshot(folder / name, bodies, true);
  CHECK(read_snapshot(folder / name).snapshot.size() == 1000);
}
#endif
