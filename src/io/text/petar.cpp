// PeTar's text snapshots. The first line has the file's number, the count and the time, and with an external
// potential the position and velocity of the origin. A row has the mass, position and velocity, the state of
// a binary, perhaps stellar evolution, and then the integrator's own values, with the id among them.
#include <fmt/format.h>

#include <cmath>

#include "io/other_columns.hpp"
#include "io/text/other_programs.hpp"
#include "io/text/table_reader.hpp"

namespace orrery {
namespace {

constexpr size_t kPlainHeader = 3;
constexpr size_t kHeaderWithOrigin = 9;
constexpr size_t kPlainWidth = 20;
constexpr size_t kFewestColumns = 14;
constexpr size_t kOwnValues = 12;  // from the search radius, which the id follows, to the end

}  // namespace

bool is_petar(const InputFile& file) {
  const std::vector<Line> lines = first_lines(file);
  if (lines.size() < 2) return false;
  const std::vector<double> header = numbers_of(lines[0].text);
  const Row cells = cells_of(lines[0].text);
  return (header.size() == kPlainHeader || header.size() == kHeaderWithOrigin) && parse_whole(cells[0]) &&
         parse_whole(cells[1]) > 0U && numbers_of(lines[1].text).size() >= kFewestColumns;
}

void read_petar(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  const std::vector<Line> lines = first_lines(file);
  const std::vector<double> header = numbers_of(lines[0].text);
  const bool has_origin = header.size() == kHeaderWithOrigin;
  const size_t full_width = cells_of(lines[1].text).size();
  const size_t width = full_width - (has_origin ? 1 : 0);  // without the external potential
  // A build with long positions puts three more numbers after them, in each of its layouts.
  const bool has_long_positions = std::ranges::count(std::array<size_t, 5>{23, 27, 33, 37, 39}, width) > 0;

  TableLayout layout{
      .columns = columns_from_setting(has_long_positions ? "m,x,y,z,-,-,-,vx,vy,vz,-" : "m,x,y,z,vx,vy,vz,-"),
      .first_row = 2,
      .stated_count = parse_whole(cells_of(lines[0].text)[1])};
  if (width >= kPlainWidth) {
    while (layout.columns.size() < width - kOwnValues)
      layout.columns.push_back({.title = fmt::format("column_{}", layout.columns.size() + 1)});
    layout.columns.push_back({.title = "-"});
    layout.columns.push_back({.field = Field::Id, .title = "id"});
  }
  layout.columns.resize(full_width, {.title = "-"});
  read_table(file, layout, settings, contents);

  Snapshot& bodies = contents.snapshot;
  bodies.time = header[2];
  contents.likely_units = {"nbody", "pc,Msun,pc/Myr"};
  contents.notes.emplace_back(
      "PeTar's working values, such as search radii and accelerations, are left out.");
  note_other_columns(contents);
  if (!has_origin) return;
  for (Vec3d& position : bodies.position) position += {header[3], header[4], header[5]};
  for (Vec3d& velocity : bodies.velocity) velocity += {header[6], header[7], header[8]};
  contents.notes.emplace_back(
      "The first line's offsets are added to the bodies. The run's external potential is not in the file.");
}

}  // namespace orrery
