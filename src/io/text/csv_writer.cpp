#include <fmt/compile.h>
#include <fmt/format.h>

#include <cmath>

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "io/other_columns.hpp"
#include "io/text/table_layout.hpp"
#include "io/text/text_format.hpp"

namespace orrery {
namespace {

constexpr size_t kRowsPerTask = 1024;
constexpr size_t kTasksAtOnce = 16;

class RowWriter {
 public:
  explicit RowWriter(const Snapshot& bodies) : bodies_(bodies) {
    for (const ExtraColumn& column : bodies.extra) {
      if (std::visit([](const auto& values) { return values.empty(); }, column.values)) continue;
      const auto* texts = std::get_if<std::vector<std::string>>(&column.values);
      if (texts != nullptr && column.info.name == kGivenId.name) {
        given_ids_ = texts;
      } else if (texts != nullptr && column.info.name == kGivenKind.name) {
        given_kinds_ = texts;
      } else {
        others_.push_back(&column);
      }
    }
  }

  std::string header(Notes& notes) const {
    std::string row =
        fmt::format("mass,x,y,z,vx,vy,vz,id,kind,{}{}{}{}", bodies_.name.empty() ? "" : "name,",
                    bodies_.radius.empty() ? "" : "radius,", bodies_.softening.empty() ? "" : "softening,",
                    bodies_.component.empty() ? "" : "component,");
    const std::string own = row;
    for (const ExtraColumn* column : others_) {
      std::vector<std::string> titles{column->info.name};
      if (std::holds_alternative<std::vector<Vec3d>>(column->values))
        titles = {titles[0] + "_x", titles[0] + "_y", titles[0] + "_z"};
      for (std::string& title : titles) {
        if (!reopens_as_other(own, title)) {
          notes.push_back(
              fmt::format("The column {} is written with 'other_' before its title, which would "
                          "otherwise have another meaning.",
                          excerpt(title)));
          title.insert(0, "other_");
        }
        row += text_to_cell(title) + ',';
      }
    }
    return row + text_to_cell(properties_title(bodies_)) + '\n';
  }

  // fmt prints the fewest digits that read back to the same bits.
  void append(size_t i, fmt::memory_buffer& text) const {
    const auto put = [&](const auto& value) {
      fmt::format_to(fmt::appender(text), FMT_COMPILE("{},"), value);
    };
    put(bodies_.mass[i]);
    for (int axis = 0; axis < 3; ++axis) put(bodies_.position[i][axis]);
    for (int axis = 0; axis < 3; ++axis) put(bodies_.velocity[i][axis]);
    const bool has_given_id = given_ids_ != nullptr && !(*given_ids_)[i].empty();
    has_given_id ? put(label_to_cell((*given_ids_)[i])) : put(bodies_.id[i]);
    // The body may have been given another kind since it was read.
    const bool has_given_kind = given_kinds_ != nullptr && !(*given_kinds_)[i].empty() &&
                                nearest_kind((*given_kinds_)[i]) == bodies_.kind[i];
    has_given_kind ? put(label_to_cell((*given_kinds_)[i])) : put(kind_name(bodies_.kind[i]));
    if (!bodies_.name.empty()) put(text_to_cell(bodies_.name[i]));
    if (!bodies_.radius.empty()) put(bodies_.radius[i]);
    if (!bodies_.softening.empty()) put(bodies_.softening[i]);
    if (!bodies_.component.empty()) put(bodies_.component[i]);
    for (const ExtraColumn* column : others_)
      std::visit([&](const auto& values) { put(cell_of(values[i])); }, column->values);
    text.push_back('\n');
  }

 private:
  static bool reopens_as_other(std::string_view own_titles, const std::string& title) {
    Row titles = cells_of(own_titles, ',');
    titles.emplace_back(title);
    return columns_from_titles(titles).back().is_other() && !lower_case(title).starts_with("units=");
  }

  // With a point, so that the column reopens as real numbers.
  static std::string cell_of(double value) {
    if (std::isnan(value)) return "";
    const std::string digits = fmt::to_string(value);
    return digits.find_first_of(".ei") == std::string::npos ? digits + ".0" : digits;
  }
  static std::string cell_of(Vec3d value) {
    return cell_of(value.x) + ',' + cell_of(value.y) + ',' + cell_of(value.z);
  }
  static std::string cell_of(int64_t value) { return fmt::to_string(value); }
  static std::string cell_of(const std::string& value) { return label_to_cell(value); }

  const Snapshot& bodies_;
  const std::vector<std::string>* given_ids_ = nullptr;
  const std::vector<std::string>* given_kinds_ = nullptr;
  std::vector<const ExtraColumn*> others_;
};

}  // namespace

Notes write_csv(const Snapshot& snapshot, AtomicFile& file) {
  const RowWriter writer(snapshot);
  Notes notes;
  file.write(writer.header(notes));
  std::array<fmt::memory_buffer, kTasksAtOnce> pieces;
  for (size_t first = 0; first < snapshot.size(); first += kRowsPerTask * kTasksAtOnce) {
    const size_t rows = std::min(snapshot.size() - first, kRowsPerTask * kTasksAtOnce);
    parallel_chunks(rows, kRowsPerTask, [&](size_t begin, size_t end) {
      for (size_t k = begin; k < end; ++k) writer.append(first + k, pieces[begin / kRowsPerTask]);
    });
    for (fmt::memory_buffer& piece : pieces) {
      file.write({piece.data(), piece.size()});
      piece.clear();
    }
  }
  return notes;
}

}  // namespace orrery
