#include "io/hdf5/other_datasets.hpp"

#include <fmt/format.h>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/gadget/parts.hpp"
#include "io/hdf5/own_group.hpp"
#include "io/other_columns.hpp"

namespace orrery::hdf5 {
namespace {

constexpr std::string_view kUsedDatasets =
    "Coordinates Velocities Velocity ParticleIDs Masses Mass DynamicalMasses Softenings "
    "Softening_KernelRadius";

template <class T>
std::string checksum_of(const std::vector<T>& values) {
  Checksum checksum;
  checksum.add(Checksum::kMass, values.data(), 0, values.size());
  return checksum.text();
}

// Types may hold different things under one name, and a dataset may be named like one of Snapshot's members.
template <class T>
std::vector<T>& column_for(Snapshot& bodies, const std::string& dataset) {
  std::string name = free_column_name(Snapshot(), dataset);
  while (other_column<T>(bodies, name) == nullptr) name += "_";
  return *other_column<T>(bodies, name);
}

// Three real numbers to a row are a vector. Other widths become numbered columns.
template <class T>
void read_numbers(const Dataset& dataset, const std::string& name, size_t width,
                  std::span<const uint32_t> rows, Snapshot& bodies) {
  const std::vector<T> values = dataset.read_table<T>(rows.size(), width);
  if (const auto written = dataset.text("Checksum"); written && *written == checksum_of(values)) return;
  if constexpr (std::is_same_v<T, double>) {
    if (width == 3) {
      std::vector<Vec3d>& column = column_for<Vec3d>(bodies, name);
      for (size_t k = 0; k < rows.size(); ++k)
        column[rows[k]] = {values[3 * k], values[3 * k + 1], values[3 * k + 2]};
      return;
    }
  }
  for (size_t c = 0; c < width; ++c) {
    std::vector<T>& column = column_for<T>(bodies, width == 1 ? name : fmt::format("{}_{}", name, c));
    for (size_t k = 0; k < rows.size(); ++k) column[rows[k]] = values[k * width + c];
  }
}

bool read_dataset(const Dataset& dataset, const std::string& name, std::span<const uint32_t> rows,
                  Snapshot& bodies) {
  using Holds = Dataset::Holds;
  const Holds holds = dataset.holds();
  const uint64_t width = dataset.value_count() / rows.size();
  if (dataset.row_count() != rows.size() || holds == Holds::Other || (holds == Holds::Texts && width != 1) ||
      width == 0 || bodies.extra.size() + width > kMostOtherColumns) {
    return false;
  }
  // With room for the copies that a run makes.
  require_host_memory(static_cast<double>(bodies.size() * width) * sizeof(std::string), name);
  if (holds == Holds::Reals) read_numbers<double>(dataset, name, width, rows, bodies);
  if (holds == Holds::Integers) read_numbers<int64_t>(dataset, name, width, rows, bodies);
  if (holds != Holds::Texts) return true;
  std::vector<std::string> texts = dataset.read_texts(rows.size());
  std::vector<std::string>& column = column_for<std::string>(bodies, name);
  for (size_t k = 0; k < rows.size(); ++k) column[rows[k]] = std::move(texts[k]);
  return true;
}

bool has_value(double value) { return !std::isnan(value); }
bool has_value(Vec3d value) { return !std::isnan(value.x); }
bool has_value(int64_t /*value*/) { return true; }

}  // namespace

void read_other_datasets(const Group& group, std::span<const uint32_t> rows, Snapshot& bodies,
                         std::set<std::string>& left_out) {
  for (const std::string& name : group.datasets()) {
    if (is_one_of(name, kUsedDatasets)) continue;
    try {
      if (!read_dataset(group.dataset(name), name, rows, bodies)) left_out.insert(name);
    } catch (const Error&) {
      // The bodies can run without it.
      left_out.insert(name);
    }
  }
}

void write_other_datasets(Group& group, size_t type, const Snapshot& bodies) {
  // Other programs would take a density, say, to be in this group's units. Codes round those to four figures.
  for (const Dimension dimension : {Dimension::Length, Dimension::Mass, Dimension::Velocity}) {
    if (std::abs(conversion_factor(dimension, bodies.units, public_units(bodies.units)) - 1) > 1e-3) return;
  }
  for (const ExtraColumn& column : bodies.extra) {
    const std::string& name = column.info.name;
    if (!is_plain_name(name) || is_one_of(name, kUsedDatasets)) continue;
    const auto write = [&]<class T>(const std::vector<T>& values) {
      if constexpr (!std::is_same_v<T, std::string>) {
        std::vector<T> rows;
        for (size_t i = 0; i < values.size(); ++i) {
          if (type_of_kind(bodies.kind[i]) == type) rows.push_back(values[i]);
        }
        if (std::ranges::none_of(rows, [](const T& value) { return has_value(value); })) return;
        group.add(name, rows);
        group.dataset(name).set_text("Checksum", checksum_of(rows));
      }
    };
    std::visit(write, column.values);
  }
}

}  // namespace orrery::hdf5
