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

uint32_t crc_of(std::string_view bytes) {
  uint32_t crc = ~0U;
  for (const char byte : bytes) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) != 0 ? 0xedb88320 : 0);
  }
  return ~crc;
}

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
    if (style.has_elements) {
      records += epoch +
                 (style.is_csv ? ", A.D. 2023-Jan-01, 0.5, 2, 10, 20, 30, 2459000, 0.1, 35, 90, 4, 6, 2900,\n"
                  : style.has_labels
                      ? " = A.D. 2023-Jan-01 TDB\n EC= 0.5 QR= 2 IN= 10\n OM= 20 W = 30 Tp= 2459000\n N = "
                        "0.1 MA= 35 TA= 90\n A = 4 AD= 6 PR= 2900\n"
                      : " = A.D. 2023-Jan-01 TDB\n 0.5 2 10\n 20 30 2459000\n 0.1 35 90\n 4 6 2900\n");
      continue;
    }
    records += fmt::format(fmt::runtime(pattern), epoch, -s, 2 * s, 3 * s, -0.01 * s, 0.02 * s, 0.03 * s);
  }
  return fmt::format(
      "****\n{}****\nTarget body name: {}   {{source: DE441}}\nCenter body name: {}   {{source: DE441}}\n"
      "Center-site name: BODY CENTER\n****\nOutput units    : {}\nOutput type     : GEOMETRIC {}\n"
      "Reference frame : {}\n****\n{}\n****\n$$SOE\n{}$$EOE\n****\n    JDTDB    Julian Day Number, "
      "Barycentric Dynamical Time\n",
      style.properties, style.target, style.centre, style.units,
      style.has_elements ? "osculating elements" : "cartesian states", style.frame,
      style.is_csv && style.has_elements
          ? "JDTDB, Calendar Date (TDB), EC, QR, IN, OM, W, Tp, N, MA, TA, A, AD, PR,"
      : style.is_csv ? "  JDTDB,  Calendar Date (TDB),  X,  Y,  Z,  VX,  VY,  VZ,  LT,  RG,"
                     : "JDTDB\n X Y Z\n VX VY VZ",
      records);
}

std::vector<std::string> two_bodies_from_programs() {
  const std::vector<double> rows{1.5, -1, 2, 3, 4, 5, -6, 0.25, 7, -8, -9, -10, 11, 12.5};
  Bytes by_columns{std::endian::big}, records{std::endian::little};
  for (size_t k = 0; k < rows.size(); ++k) {
    by_columns.put(static_cast<float>(rows[k % 2 * 7 + k / 2]));
    records.put_real(rows[k], k % 7 != 0);
  }
  const std::vector<std::pair<std::string, std::string>> arrays{
      {"pos", npy_file("(2, 3)", {-1, 2, 3, 7, -8, -9})},
      {"vel", npy_file("(2, 3)", {4, 5, -6, -10, 11, 12.5})},
      {"masses", npy_file("(2,)", {1.5, 0.25})}};
  return {
      nemo_file(two_bodies()),
      nemo_file(two_bodies(), std::endian::big, false, 2),
      npy_file("(2, 7)", rows),
      npy_file("'>f4'", "(2, 7)", by_columns.text, true),
      npy_file("[('m', '<f4'), ('pos', '<f8', (3,)), ('vx', '<f8'), ('vy', '<f8'), ('vz', '<f8')]", "(2,)",
               records.text),
      npz_file(arrays),
      npz_file(arrays, true),
      std::string("0 2 0\n1.5 -1 2 3 4 5 -6 0 0 1 0 0 0 0 0 0 0 0 0 0\n") +
          "0.25 7 -8 -9 -10 11 12.5 0 0 2 0 0 0 0 0 0 0 0 0 0\n",
      std::string("3 2 0 1 0 0 0 0 2\n1.5 -2 2 3 4 5 -8 0 0 1 0 0 0 0 0 0 0 0 0 0 0\n") +
          "0.25 6 -8 -9 -10 11 10.5 0 0 2 0 0 0 0 0 0 0 0 0 0 0\n",
      std::string(" ## N_SINGLE  2  Time[NB]  0.5\n 1 1.5 -1 2 3 4 5 -6 1 1 5000 0 0 1\n") +
          " 2 0.25 7 -8 -9 -10 11 12.5 1 1 4000 0 0 0\n",
      "0,1,2,3,4,5,6\n1.5,-1,2,3,4,5,-6\n0.25,7,-8,-9,-10,11,12.5\n",
      ",0,1,2,3,4,5,6\n0,1.5,-1,2,3,4,5,-6\n1,0.25,7,-8,-9,-10,11,12.5\n",
      std::string("# %ECSV 1.0\n# ---\n# datatype:\n# - {name: m, datatype: float64}\n") +
          "m x y z vx vy vz\n1.5 -1 2 3 4 5 -6\n0.25 7 -8 -9 -10 11 12.5\n",
  };
}

std::string nemo_file(const Snapshot& bodies, std::endian order, bool is_double, int frames) {
  Bytes file{order};
  const auto item = [&](char type, const std::string& tag, const std::vector<uint32_t>& sizes = {}) {
    file.put<uint16_t>(sizes.empty() ? 0x0992 : 0x0b92);
    file.text += {type, '\0'};
    if (type != ')') file.text += tag + '\0';
    for (const uint32_t size : sizes) file.put(size);
    if (!sizes.empty()) file.put(uint32_t{0});
  };
  const char real = is_double ? 'd' : 'f';
  const auto count = static_cast<uint32_t>(bodies.size());
  item('c', "History", {4});
  file.text += "made";
  for (int frame = 0; frame < frames; ++frame) {
    item('(', "SnapShot");
    item('(', "Parameters");
    item('i', "Nobj");
    file.put(count);
    item(real, "Time");
    file.put_real(bodies.time + frame, is_double);
    item(')', "");
    item('(', "Particles");
    item(real, "Mass", {count});
    for (const double mass : bodies.mass) file.put_real(mass, is_double);
    item(real, "PhaseSpace", {count, 2, 3});
    for (size_t i = 0; i < count; ++i) {
      file.put_vector(bodies.position[i], is_double);
      file.put_vector(bodies.velocity[i], is_double);
    }
    item('i', "Key", {count});
    for (const uint64_t id : bodies.id) file.put(static_cast<int32_t>(id));
    item(')', "");
    item(')', "");
  }
  return file.text;
}

std::string npy_file(std::string_view descr, std::string_view shape, std::string_view data, bool is_fortran) {
  const std::string header = fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", descr,
                                         is_fortran ? "True" : "False", shape);
  Bytes file{std::endian::little, "\x93NUMPY"};
  file.put(uint16_t{1});
  file.put(static_cast<uint16_t>(header.size()));
  return file.text + header + std::string(data);
}

std::string npy_file(std::string_view shape, const std::vector<double>& values) {
  Bytes data{std::endian::little};
  for (const double value : values) data.put(value);
  return npy_file("'<f8'", shape, data.text);
}

std::string npz_file(const std::vector<std::pair<std::string, std::string>>& members, bool is_deflated) {
  Bytes file{std::endian::little}, directory{std::endian::little};
  for (const auto& [name, plain] : members) {
    // Deflate allows one last block of plain bytes, after their number and its complement.
    Bytes packed{std::endian::little, is_deflated ? "\1" : ""};
    if (is_deflated) packed.put(static_cast<uint32_t>(plain.size() | ~plain.size() << 16));
    packed.text += plain;
    Bytes facts{std::endian::little};
    for (const int half : {20, 0, is_deflated ? 8 : 0, 0, 0}) facts.put(static_cast<uint16_t>(half));
    for (const size_t word : {size_t{crc_of(plain)}, packed.text.size(), plain.size(), name.size() + 4})
      facts.put(static_cast<uint32_t>(word));
    directory.text += std::string("PK\1\2\0\0", 6) + facts.text + std::string(10, '\0');
    directory.put(static_cast<uint32_t>(file.text.size()));
    directory.text += name + ".npy";
    file.text += "PK\3\4" + facts.text + name + ".npy" + packed.text;
  }
  Bytes end{std::endian::little, "PK\5\6"};
  for (const size_t word : {size_t{0}, members.size() * 0x10001, directory.text.size(), file.text.size()})
    end.put(static_cast<uint32_t>(word));
  end.put(uint16_t{0});
  return file.text + directory.text + end.text;
}

std::string mpcorb_row(std::string_view name, std::string_view packed_epoch) {
  return fmt::format(
      "00001    3.33  0.15 {}  40.00000   30.00000   20.00000   10.00000  0.2000000  0.24934000   "
      "2.5000000{:63}{:28}20220916\n",
      packed_epoch, "", name);
}

}  // namespace orrery::test
