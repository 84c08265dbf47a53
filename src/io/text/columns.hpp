#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace orrery {

enum class Field { Mass, X, Y, Z, Vx, Vy, Vz, Radius, Softening, Time, Id, Component, Kind, Name, Unused };

struct Column {
  Field field = Field::Unused;
  std::string title;
  std::optional<double> unit_in_si;  // from a title such as "x [kpc]"
  std::string unknown_unit;
  double scale = 1;  // into the snapshot's units

  void set_unit(std::string_view unit);
};

using Columns = std::vector<Column>;
using Row = std::vector<std::string_view>;

std::string_view field_name(Field field);
bool has_field(const Columns& columns, Field field);

// Reads titles in their usual spellings: "Mass", "pos_x", "v_y (km/s)". Unknown ones are unused.
Columns columns_from_titles(const Row& titles);

// Reads the `columns` setting.
Columns columns_from_setting(std::string_view setting);

// For a file with no header. Throws an Error unless just one of the usual orders fits the rows.
Columns columns_from_values(std::span<const Row> rows, bool decimal_comma);

// Throws an Error if a needed column is missing, or one stands twice.
void require_complete(const Columns& columns);

// The units that the titles state, if they do. Sets each column's scale.
std::optional<Units> units_from_titles(Columns& columns);

// For example "id,mass,x,y,z,vx,vy,vz".
std::string columns_text(const Columns& columns);

}  // namespace orrery
