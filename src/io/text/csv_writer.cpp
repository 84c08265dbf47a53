#include <fmt/compile.h>
#include <fmt/format.h>

#include "core/parallel.hpp"
#include "io/atomic_file.hpp"
#include "io/text/table_layout.hpp"
#include "io/text/text_format.hpp"

namespace orrery {
namespace {

constexpr size_t kRowsPerTask = 1024;
constexpr size_t kTasksAtOnce = 16;

std::string header_row(const Snapshot& bodies) {
  return fmt::format("mass,x,y,z,vx,vy,vz,id,kind,{}{}{}{}{}\n", bodies.name.empty() ? "" : "name,",
                     bodies.radius.empty() ? "" : "radius,", bodies.softening.empty() ? "" : "softening,",
                     bodies.component.empty() ? "" : "component,", text_to_cell(properties_title(bodies)));
}

// fmt prints the fewest digits that read back to the same bits.
void append_row(const Snapshot& bodies, size_t i, fmt::memory_buffer& text) {
  const auto put = [&](const auto& value) { fmt::format_to(fmt::appender(text), FMT_COMPILE("{},"), value); };
  put(bodies.mass[i]);
  for (int axis = 0; axis < 3; ++axis) put(bodies.position[i][axis]);
  for (int axis = 0; axis < 3; ++axis) put(bodies.velocity[i][axis]);
  put(bodies.id[i]);
  put(kind_name(bodies.kind[i]));
  if (!bodies.name.empty()) put(text_to_cell(bodies.name[i]));
  if (!bodies.radius.empty()) put(bodies.radius[i]);
  if (!bodies.softening.empty()) put(bodies.softening[i]);
  if (!bodies.component.empty()) put(bodies.component[i]);
  text.push_back('\n');
}

}  // namespace

Notes write_csv(const Snapshot& snapshot, AtomicFile& file) {
  file.write(header_row(snapshot));
  std::array<fmt::memory_buffer, kTasksAtOnce> pieces;
  for (size_t first = 0; first < snapshot.size(); first += kRowsPerTask * kTasksAtOnce) {
    const size_t rows = std::min(snapshot.size() - first, kRowsPerTask * kTasksAtOnce);
    parallel_chunks(rows, kRowsPerTask, [&](size_t begin, size_t end) {
      for (size_t k = begin; k < end; ++k) append_row(snapshot, first + k, pieces[begin / kRowsPerTask]);
    });
    for (fmt::memory_buffer& piece : pieces) {
      file.write({piece.data(), piece.size()});
      piece.clear();
    }
  }
  return {};
}

}  // namespace orrery
