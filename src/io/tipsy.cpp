// A header (time; counts of all bodies, dimensions, gas, dark and star bodies; perhaps four bytes of
// padding), then the three families. Each record starts with mass, position and velocity.
#include "io/tipsy.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "core/settings.hpp"
#include "io/atomic_file.hpp"
#include "io/byte_order.hpp"
#include "io/input_file.hpp"
#include "io/notes.hpp"

namespace orrery {
namespace {

constexpr size_t kShortHeader = 28;
constexpr size_t kPaddedHeader = 32;
constexpr size_t kRecordsAtOnce = 1 << 15;

// Counted in floats after the velocity.
struct Family {
  Kind kind;
  size_t extra_floats;
  size_t softening_slot;
};

constexpr std::array<Family, 3> kFamilies{{{Kind::Gas, 5, 2}, {Kind::Dark, 2, 0}, {Kind::Star, 4, 2}}};
// Gasoline and ChaNGa mark a black hole as a star that formed at a negative time.
constexpr size_t kFormationTimeSlot = 1;

// ChaNGa can store positions and velocities in double.
struct Widths {
  size_t position = 4;
  size_t velocity = 4;

  size_t extras_offset() const { return 4 + 3 * (position + velocity); }
  size_t record(const Family& family) const { return extras_offset() + 4 * family.extra_floats; }
};

struct Header {
  std::endian order;
  double time;
  std::array<uint64_t, 3> counts;

  uint64_t total() const { return counts[0] + counts[1] + counts[2]; }
  uint64_t data_bytes(Widths widths) const {
    uint64_t bytes = 0;
    for (size_t f = 0; f < kFamilies.size(); ++f) bytes += counts[f] * widths.record(kFamilies[f]);
    return bytes;
  }
};

std::optional<Header> find_header(std::string_view head) {
  if (head.size() < kShortHeader) return {};
  for (const std::endian order : kByteOrders) {
    const auto word = [&](size_t k) { return load<uint32_t>(head.data() + 8 + 4 * k, order); };
    if (word(1) == 3) return Header{order, load<double>(head.data(), order), {word(2), word(3), word(4)}};
  }
  return {};
}

// Only the file's size tells the header's length and the widths.
std::pair<uint64_t, Widths> find_layout(const InputFile& file, const Header& header) {
  for (const Widths widths : {Widths{4, 4}, Widths{8, 4}, Widths{8, 8}}) {
    for (const size_t start : {kPaddedHeader, kShortHeader}) {
      if (start + header.data_bytes(widths) == file.size()) return {start, widths};
    }
  }
  const uint64_t expected = kPaddedHeader + header.data_bytes({});
  const std::string what = fmt::format("the {} bodies that its Tipsy header counts", header.total());
  file.require(expected, what);
  throw Error(fmt::format("it has {} bytes, but {} take {}", file.size(), what, expected));
}

void read_record(const char* record, const Family& family, Widths widths, std::endian order, Snapshot& bodies,
                 size_t i) {
  const char* velocity = record + 4 + 3 * widths.position;
  const char* extras = record + widths.extras_offset();
  bodies.mass[i] = load<float>(record, order);
  for (int axis = 0; axis < 3; ++axis) {
    bodies.position[i][axis] = load_real(record + 4 + axis * widths.position, widths.position, order);
    bodies.velocity[i][axis] = load_real(velocity + axis * widths.velocity, widths.velocity, order);
  }
  bodies.softening[i] = load<float>(extras + 4 * family.softening_slot, order);
  const bool is_hole = family.kind == Kind::Star && load<float>(extras + 4 * kFormationTimeSlot, order) < 0;
  bodies.kind[i] = is_hole ? Kind::BlackHole : family.kind;
}

// Other programs write 0 when the softening is set elsewhere. Orrery writes -0 for point masses.
void settle_softening(FileContents& contents) {
  std::vector<double>& softening = contents.snapshot.softening;
  const bool is_usable = std::ranges::all_of(softening, [](double e) { return e >= 0 && std::isfinite(e); });
  if (is_usable && std::ranges::any_of(softening, [](double e) { return e > 0; })) return;
  if (!is_usable) contents.notes.emplace_back("The file's softenings are not used: some are not lengths.");
  if (is_usable && std::signbit(softening.front())) contents.snapshot.settings["softening"] = "0";
  softening = std::vector<double>();
}

size_t family_of(Kind kind) { return kind == Kind::Gas ? 0 : kind == Kind::Dark ? 1 : 2; }

std::optional<double> chosen_softening(const Snapshot& snapshot) {
  const auto found = snapshot.settings.find("softening");
  if (found == snapshot.settings.end() || found->second == "auto") return {};
  const double softening = parse_quantity(found->second, Dimension::Length, snapshot.units);
  return softening == 0 ? -0.0 : softening;
}

// Masses are multiplied by G, so lengths, velocities and times keep their numbers.
void write_family(const Snapshot& snapshot, size_t f, AtomicFile& file) {
  const Family& family = kFamilies[f];
  const size_t record_bytes = Widths{}.record(family);
  const double g = snapshot.units.gravitational_constant();
  const std::optional<double> softening = chosen_softening(snapshot);
  std::string records(kRecordsAtOnce * record_bytes, '\0');
  size_t used = 0;
  for (size_t i = 0; i < snapshot.size(); ++i) {
    if (family_of(snapshot.kind[i]) != f) continue;
    const auto put = [&](size_t slot, double value) {
      const auto rounded = static_cast<float>(value);
      if (!std::isfinite(rounded) || (slot == 0 && value != 0 && !std::isnormal(rounded))) {
        file.fail(fmt::format("{} is beyond the range of Tipsy's single precision; write .hdf5 or .csv",
                              snapshot.describe(i)));
      }
      store(&records[used + 4 * slot], rounded, std::endian::big);
    };
    put(0, g * snapshot.mass[i]);
    for (int axis = 0; axis < 3; ++axis) {
      put(1 + axis, snapshot.position[i][axis]);
      put(4 + axis, snapshot.velocity[i][axis]);
    }
    put(7 + family.softening_slot,
        softening.value_or(snapshot.softening.empty() ? 0 : snapshot.softening[i]));
    if (family.kind == Kind::Star) put(7 + kFormationTimeSlot, snapshot.kind[i] == Kind::BlackHole ? -1 : 0);
    used += record_bytes;
    if (used == records.size()) file.write({records.data(), std::exchange(used, 0)});
  }
  file.write({records.data(), used});
}

Notes notes_on_writing(const Snapshot& snapshot) {
  Notes notes;
  if (const Units& units = snapshot.units; units.is_physical()) {
    const double mass_unit = 1 / units.gravitational_constant();
    notes.push_back(fmt::format(
        "Tipsy is written with G = 1, in units of {}, {} and {} (dKpcUnit = {:.9g}, dMsolUnit = {:.9g}).",
        unit_name(Dimension::Length, units), format_quantity(mass_unit, Dimension::Mass, units),
        unit_name(Dimension::Velocity, units), units.length_in_m / (1e3 * kParsec),
        mass_unit * units.mass_in_kg / kSolarMass));
  }
  std::vector<std::string_view> lost;
  for (const Parameter& parameter : SimulationSettings().parameters()) {
    if (parameter.name != "softening" && snapshot.settings.contains(parameter.name))
      lost.push_back(parameter.name);
  }
  if (!lost.empty()) {
    notes.push_back(fmt::format("Tipsy has no place for these settings, which .hdf5 and .csv keep: {}.",
                                fmt::join(lost, ", ")));
  }
  if (!std::ranges::is_sorted(snapshot.kind, {}, family_of)) {
    notes.emplace_back(
        "Tipsy lists gas, dark and star bodies in that order, so the order of bodies changes.");
  }
  return notes;
}

}  // namespace

bool is_tipsy(const InputFile& file) { return find_header(file.head()).has_value(); }

void read_tipsy(InputFile& file, const SourceSettings& /*settings*/, FileContents& contents) {
  const Header header = *find_header(file.head());
  if (const auto total = load<uint32_t>(file.head().data() + 8, header.order); total != header.total()) {
    throw Error(
        fmt::format("its Tipsy header counts {} bodies in all, but {} gas, {} dark and {} star bodies", total,
                    header.counts[0], header.counts[1], header.counts[2]));
  }
  auto [offset, widths] = find_layout(file, header);
  Snapshot& bodies = contents.snapshot;
  allocate_bodies(bodies, header.total(), sizeof(double));
  bodies.softening.resize(bodies.size());
  bodies.time = header.time;
  size_t next = 0;
  for (size_t f = 0; f < kFamilies.size(); ++f) {
    const size_t record_bytes = widths.record(kFamilies[f]);
    for (const size_t end = next + header.counts[f]; next < end;) {
      const size_t count = std::min(kRecordsAtOnce, end - next);
      const char* records = file.read(offset, count * record_bytes, "the bodies").data();
      for (size_t k = 0; k < count; ++k) {
        read_record(records + k * record_bytes, kFamilies[f], widths, header.order, bodies, next++);
      }
      offset += count * record_bytes;
    }
  }
  settle_softening(contents);
  note_gas(contents, header.counts[0]);
}

Notes write_tipsy(const Snapshot& snapshot, AtomicFile& file) {
  std::array<uint32_t, 5> counts{static_cast<uint32_t>(snapshot.size()), 3};
  for (const Kind kind : snapshot.kind) ++counts[2 + family_of(kind)];
  std::array<char, kPaddedHeader> header{};
  store(header.data(), snapshot.time, std::endian::big);
  for (size_t k = 0; k < counts.size(); ++k) store(&header[8 + 4 * k], counts[k], std::endian::big);
  file.write({header.data(), header.size()});
  for (size_t f = 0; f < kFamilies.size(); ++f) write_family(snapshot, f, file);
  return notes_on_writing(snapshot);
}

}  // namespace orrery
