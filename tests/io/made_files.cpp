#include "io/made_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace orrery::test {
namespace {

struct Bytes {
  std::endian order;
  std::string text;

  template <class T>
  void put(T value) {
    auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
    if (order != std::endian::native) std::ranges::reverse(bytes);
    text.append(bytes.data(), bytes.size());
  }

  void put_real(double value, bool is_double) { is_double ? put(value) : put(static_cast<float>(value)); }

  void put_vector(Vec3d vector, bool is_double) {
    for (int axis = 0; axis < 3; ++axis) put_real(vector[axis], is_double);
  }

  void put_record(const std::string& contents) {
    put(static_cast<uint32_t>(contents.size()));
    text += contents;
    put(static_cast<uint32_t>(contents.size()));
  }
};

}  // namespace

Snapshot seven_bodies() {
  Snapshot bodies;
  for (const Kind kind : {Kind::Gas, Kind::Gas, Kind::Dark, Kind::Dark, Kind::Dark, Kind::Star, Kind::Star}) {
    const auto k = static_cast<double>(bodies.size() + 1);
    bodies.add(kind == Kind::Dark ? 0.5 : k / 8, {k, -k / 2, k * k}, {-k / 4, 3 - k, k / 16}, kind);
  }
  bodies.time = 2.5;
  return bodies;
}

Snapshot two_bodies() {
  Snapshot bodies;
  bodies.add(1.5, {-1, 2, 3}, {4, 5, -6});
  bodies.add(0.25, {7, -8, -9}, {-10, 11, 12.5});
  return bodies;
}

std::vector<std::string> two_bodies_as_tables() {
  return {
      "1.5 -1 2 3 4 5 -6\n0.25 7 -8 -9 -10 11 12.5",
      "  1.5\t-1  2 3\t\t4 5 -6 \r\n\r\n0.25\t7 -8 -9\t-10 11 12.5\r\n",
      "1.5\t\t-1\t2\t3\t4\t5\t-6\n0.25\t7\t-8\t-9\t-10\t11\t12.5\n",
      "1.5,-1,2,3,4,5,-6\r0.25,7,-8,-9,-10,11,12.5\r",
      "-1 2 3 4 5 -6 1.5\n7 -8 -9 -10 11 12.5 0.25\n",
      "-1 1.5 -1 2 3 4 5 -6\n-1 0.25 7 -8 -9 -10 11 12.5\n",
      "2\n1.5D0 -1 +2 .3E1 4 5 -6 # the first\n! the second\n0.25 7 -8 -9 -10 11 12.5\n",
      "A 1.5 -1 2 3 4 5 -6\n\"B b\" 0.25 7 -8 -9 -10 11 12.5\n",
      std::string("# the mass, then x y z and vx vy vz of each of the stars\n1.5 -1 2 3 4 5 -6\n0.25 7 -8 -9 "
                  "-10 11 12.5\n"),
      "# x y z m vx vy vz\n-1 2 3 1.5 4 5 -6\n7 -8 -9 0.25 -10 11 12.5\n",
      "\xef\xbb\xbfMass,X,Y,Z,VX,VY,VZ\r\n1.5,-1,2,3,4,5,-6\r\n,,,,,,\r\n0.25,7,-8,-9,-10,11,12.5\r\n",
      std::string("My stars,,,\n\nvel_z, vel_y, vel_x, pos_z, pos_y, pos_x, m\n-6, 5, 4, 3, 2, -1, "
                  "1.5\n12.5, 11, -10, -9, -8, 7, 0.25\n"),
      "m;x;y;z;vx;vy;vz\n1,5;-1;2;3;4;5;-6\n0,25;7;-8;-9;-10;11;12,5\n",
      std::string("name\tm\tx\ty\tz\tvx\tvy\tvz\nAlpha "
                  "Cen\t1,5\t-1\t2\t3\t4\t5\t-6\n\t0,25\t7\t-8\t-9\t-10\t11\t12,5\n"),
      std::string("\"m\",\"x\",\"y\",\"z\",\"vx\",\"vy\",\"vz\"\n\"1.5\",\"-1\",\"2\",\"3\",\"4\",\"5\",\"-"
                  "6\"\n0.25,7,-8,-9,-10,11,12.5\n"),
      ",m,x,y,z,vx,vy,vz,colour\n0,1.5,-1,2,3,4,5,-6,red\n1,0.25,7,-8,-9,-10,11,12.5,\n",
      "m,x,y,z,vx,vy,vz\n1.5,-1,2,3,4,5,-6\nm,x,y,z,vx,vy,vz\n0.25,7,-8,-9,-10,11,12.5\n",
  };
}

std::string gadget_file(const Snapshot& bodies, GadgetStyle style, size_t part, size_t parts) {
  std::array<uint32_t, 6> counts{}, totals{};
  std::array<double, 6> mass_table{};
  Bytes positions{style.order}, velocities{style.order}, ids{style.order}, masses{style.order},
      heat{style.order};
  for (size_t i = 0; i < bodies.size(); ++i) {
    const auto type = static_cast<size_t>(bodies.kind[i]);
    if (bodies.kind[i] == Kind::Dark) mass_table[type] = bodies.mass[i];
    if (totals[type]++ % parts != part) continue;
    ++counts[type];
    positions.put_vector(bodies.position[i], style.is_double);
    velocities.put_vector(bodies.velocity[i], style.is_double);
    style.has_long_ids ? ids.put(bodies.id[i]) : ids.put(static_cast<uint32_t>(bodies.id[i]));
    if (bodies.kind[i] != Kind::Dark) masses.put_real(bodies.mass[i], style.is_double);
    if (bodies.kind[i] == Kind::Gas) heat.put_real(7, style.is_double);
  }

  Bytes header{style.order};
  if (style.has_gadget4_header) {
    for (const uint64_t count : counts) header.put(count);
    for (const uint64_t total : totals) header.put(total);
    for (const double mass : mass_table) header.put(mass);
    for (const double value : {bodies.time, style.redshift, 0.0}) header.put(value);
    header.put(static_cast<int32_t>(parts));
    header.text.resize(192);
  } else {
    for (const uint32_t count : counts) header.put(count);
    for (const double mass : mass_table) header.put(mass);
    for (const double value : {bodies.time, style.redshift}) header.put(value);
    header.put(uint64_t{0});
    for (const uint32_t total : totals) header.put(total);
    header.put(int32_t{0});
    header.put(static_cast<int32_t>(parts));
    header.text.resize(256);
  }

  Bytes file{style.order};
  const auto put_block = [&](const char* label, const Bytes& block) {
    if (block.text.empty()) return;
    Bytes title{style.order, label};
    title.put(static_cast<uint32_t>(block.text.size() + 8));
    if (style.has_labels) file.put_record(title.text);
    file.put_record(block.text);
  };
  put_block("HEAD", header);
  put_block("POS ", positions);
  put_block("VEL ", velocities);
  put_block("ID  ", ids);
  put_block("MASS", masses);
  put_block("U   ", heat);
  return file.text;
}

std::string tipsy_file(const Snapshot& bodies, TipsyStyle style) {
  Bytes file{style.order};
  file.put(bodies.time);
  file.put(static_cast<int32_t>(bodies.size()));
  file.put(int32_t{3});
  for (const Kind kind : {Kind::Gas, Kind::Dark, Kind::Star}) {
    file.put(static_cast<int32_t>(std::ranges::count(bodies.kind, kind)));
  }
  if (style.is_padded) file.put(int32_t{-1});
  for (size_t i = 0; i < bodies.size(); ++i) {
    file.put_real(bodies.mass[i], false);
    file.put_vector(bodies.position[i], style.is_double);
    file.put_vector(bodies.velocity[i], style.is_double);
    // Gas: density, temperature, softening, metals, potential. Stars: metals, birth, softening, potential.
    std::vector<float> extras{style.softening, -9};
    if (bodies.kind[i] == Kind::Gas) extras = {5, 1e4, style.softening, 0.02F, -9};
    if (bodies.kind[i] == Kind::Star) extras = {0.02F, 1, style.softening, -9};
    for (const float value : extras) file.put(value);
  }
  return file.text;
}

std::string horizons_file(const HorizonsStyle& style) {
  std::string records;
  for (const std::string& epoch : {style.epoch, std::string("2470000.500000000")}) {
    const double s = records.empty() ? 1 : 7;
    const std::string_view pattern =
        style.is_csv ? "{}, A.D. 2023-Jan-01 00:00:00.0000, {: E}, {: E}, {: E}, {: E}, {: E}, {: E}, "
                       "1.0E+00, 2.0E+00,\n"
        : style.has_labels
            ? "{} = A.D. 2023-Jan-01 00:00:00.0000 TDB \n X ={: E} Y ={: E} Z ={: E}\n VX={: E} VY={: E} "
              "VZ={: E}\n LT= 1.0E+00 RG= 2.0E+00\n"
            : "{} = A.D. 2023-Jan-01 00:00:00.0000 TDB \n  {: E} {: E} {: E}\n  {: E} {: E} {: E}\n";
    records += fmt::format(fmt::runtime(pattern), epoch, -s, 2 * s, 3 * s, -0.01 * s, 0.02 * s, 0.03 * s);
  }
  return fmt::format(
      "****\n{}****\nTarget body name: {}   {{source: DE441}}\nCenter body name: {}   {{source: DE441}}\n"
      "Center-site name: BODY CENTER\n****\nOutput units    : {}\nOutput type     : GEOMETRIC cartesian "
      "states\n"
      "Reference frame : {}\n****\n{}\n****\n$$SOE\n{}$$EOE\n****\n    JDTDB    Julian Day Number, "
      "Barycentric Dynamical Time\n",
      style.properties, style.target, style.centre, style.units, style.frame,
      style.is_csv ? "  JDTDB,  Calendar Date (TDB),  X,  Y,  Z,  VX,  VY,  VZ,  LT,  RG,"
                   : "JDTDB\n X Y Z\n VX VY VZ",
      records);
}

}  // namespace orrery::test
