#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/snapshot.hpp"

namespace orrery {

enum class Field { Mass, X, Y, Z, Vx, Vy, Vz, Radius, Softening, Time, Id, Component, Kind, Name, Unused };

struct Column {
  Field field = Field::Unused;
  std::string title;
  std::optional<double> unit_in_si;  // from a title such as "x [kpc]"
  std::string unknown_unit;
  double scale = 1;  // into the snapshot's units

  bool must_be_number = false;  // an unused column that the caller of the table reader wants
  std::optional<double> (*parse_text)(std::string_view) = nullptr;  // for its cells that are no plain number

  void set_unit(std::string_view unit);
  // An unused column stays with its bodies, unless it has no title or is to be skipped.
  bool is_other() const { return field == Field::Unused && !title.empty() && title != "-"; }
};

using Columns = std::vector<Column>;
using Row = std::vector<std::string_view>;

Error columns_needed(std::string cause);

std::string_view field_name(Field field);
bool has_field(const Columns& columns, Field field);

// A kind's name, or GADGET's number for it. Empty for anything else, such as a spectral type.
std::optional<Kind> parse_kind(std::string_view cell, bool decimal_comma = false);

// What stands in for such a kind.
Kind nearest_kind(std::string_view cell);

// The size in SI units of "km/s", "km s-1", "km_s" and the like.
std::optional<double> parse_title_unit(std::string_view text, Dimension dimension);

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

// Asks for the units, if the titles state some but do not give a known length, mass and velocity.
std::optional<Error> doubt_about_titles(const Columns& columns);

// For example "id,mass,x,y,z,vx,vy,vz".
std::string columns_text(const Columns& columns);

}  // namespace orrery
