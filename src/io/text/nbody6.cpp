// The file single.40 of NBODY6++: "## N_SINGLE count Time[NB] time", then each star's name, mass, position
// and velocity, and perhaps its state of evolution. NBODY6's input, dat.10, is a plain table.
#include <fmt/format.h>

#include "io/other_columns.hpp"
#include "io/text/other_programs.hpp"
#include "io/text/table_reader.hpp"

namespace orrery {

bool is_nbody6(const InputFile& file) {
  const Row words =
      cells_of(file.head().substr(std::min(file.head().size(), file.head().find_first_not_of("# ")), 10));
  return !words.empty() && words.front() == "N_SINGLE";
}

void read_nbody6(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  const std::vector<Line> lines = first_lines(file);
  const Row words = lines.empty() ? Row() : cells_of(lines[0].text.substr(lines[0].text.find('N')));
  if (lines.size() < 2 || words.size() < 4 || !parse_whole(words[1]))
    throw Error("the file is cut off: NBODY6's first line, with its count and time, or the rows are missing");
  TableLayout layout{.columns = columns_from_setting("id,m,x,y,z,vx,vy,vz"),
                     .first_row = 2,
                     .stated_count = parse_whole(words[1])};
  if (cells_of(lines[1].text).size() > layout.columns.size()) {
    for (const char* title : {"RS", "L", "TE", "MC", "RC", "KW"}) layout.columns.push_back({.title = title});
  }
  read_table(file, layout, settings, contents);
  contents.likely_units = {"nbody", "cluster"};
  contents.notes.push_back(
      fmt::format("This file of NBODY6 holds only the single stars; those of binary.40 and merger.40 are "
                  "missing. Its time, "
                  "{} in N-body units, becomes time 0.",
                  excerpt(words[3])));
  note_other_columns(contents);
}

}  // namespace orrery
