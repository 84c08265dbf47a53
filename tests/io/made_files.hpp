#pragma once

// Files in other programs' formats, laid out from their documentation. They seed the fuzzer too.

#include <bit>
#include <string>
#include <utility>

#include "core/snapshot.hpp"

namespace orrery::test {

// Two gas, three dark and two star bodies at time 2.5, with values that are exact in single precision.
// The dark ones have equal masses.
Snapshot seven_bodies();

Snapshot two_bodies();
// The two bodies as people and programs save them.
std::vector<std::string> two_bodies_as_tables();

struct GadgetStyle {
  std::endian order = std::endian::little;
  bool has_labels = false;
  bool is_double = false;
  bool has_long_ids = false;
  bool has_gadget4_header = false;
  double redshift = 0;
};

// Part `part` of `parts` holds every such body of each type. Dark masses are in the header's table.
std::string gadget_file(const Snapshot& bodies, GadgetStyle style = {}, size_t part = 0, size_t parts = 1);

struct TipsyStyle {
  std::endian order = std::endian::big;
  bool is_padded = true;
  bool is_double = false;
  float softening = 0.25F;
};

std::string tipsy_file(const Snapshot& bodies, TipsyStyle style = {});

struct HorizonsStyle {
  std::string target = "Earth (399)";
  std::string properties =
      "  Vol. Mean Radius (km) = 6371.01+-0.02   GM 1-sigma, km^3/s^2 = 0.0014\n"
      "  GM, km^3/s^2          = 398600.435436   Inner core rad  = 1215 km\n";
  std::string centre = "Solar System Barycenter (0)";
  std::string frame = "Ecliptic of J2000.0";
  std::string units = "AU-D";
  std::string epoch = "2459945.500000000";
  bool is_csv = false;
  bool has_labels = true;
  bool has_elements = false;
};

// The first record is at (-1, 2, 3), with velocity (-0.01, 0.02, 0.03).
// Its elements are q = 2, e = 0.5, i = 10, node = 20, argument = 30 and a true anomaly of 90.
std::string horizons_file(const HorizonsStyle& style = {});

// The two bodies, in the files of other programs.
std::vector<std::string> two_bodies_from_programs();

// With ids, and as often as asked, each a unit of time later.
std::string nemo_file(const Snapshot& bodies, std::endian order = std::endian::little, bool is_double = true,
                      int frames = 1);

// The header's three values as Python writes them, and the values' bytes.
std::string npy_file(std::string_view descr, std::string_view shape, std::string_view data,
                     bool is_fortran = false);
std::string npy_file(std::string_view shape, const std::vector<double>& values);
std::string npz_file(const std::vector<std::pair<std::string, std::string>>& members,
                     bool is_deflated = false);

// An orbit with a = 2.5, e = 0.2, i = 10, node = 20, argument = 30 and a mean anomaly of 40.
std::string mpcorb_row(std::string_view name, std::string_view packed_epoch = "K232P");

}  // namespace orrery::test
