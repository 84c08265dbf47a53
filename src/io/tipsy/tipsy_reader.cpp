#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/memory.hpp"
#include "io/byte_order.hpp"
#include "io/input_file.hpp"
#include "io/notes.hpp"
#include "io/other_columns.hpp"
#include "io/tipsy/files_beside.hpp"
#include "io/tipsy/tipsy_format.hpp"
#include "io/tipsy/tipsy_layout.hpp"

namespace orrery {
namespace {

using namespace tipsy;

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
    if (word(1) == 3) return Header{order, load<double>(head, order), {word(2), word(3), word(4)}};
  }
  return {};
}

// Only the file's size tells the header's length and the widths.
std::pair<uint64_t, Widths> find_layout(const InputFile& file, const Header& header) {
  // Without this, a padded file that lost its last word would pass for an unpadded one.
  const bool has_zero_pad = file.head().substr(kShortHeader, 4) == std::string(4, '\0');
  for (const Widths widths : {Widths{4, 4}, Widths{8, 4}, Widths{8, 8}}) {
    for (const size_t start : {kPaddedHeader, kShortHeader}) {
      if (start == kShortHeader && has_zero_pad) continue;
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

// A slot becomes a column once a body has a value in it. Orrery marks its black holes with -1.
void read_other_slots(const char* records, size_t count, const Family& family, Widths widths,
                      std::endian order, Snapshot& bodies, size_t first_of_family, size_t first) {
  for (size_t slot = 0; slot < family.others.size(); ++slot) {
    const std::string name(family.others[slot]);
    if (name.empty()) continue;
    const auto value = [&](size_t k) {
      return load<float>(records + k * widths.record(family) + widths.extras_offset() + 4 * slot, order);
    };
    bool is_wanted =
        std::ranges::any_of(bodies.extra, [&](const ExtraColumn& one) { return one.info.name == name; });
    const bool is_new = !is_wanted;
    for (size_t k = 0; k < count && !is_wanted; ++k) is_wanted = value(k) != 0 && value(k) != -1;
    if (!is_wanted) continue;
    if (is_new)
      require_host_memory(static_cast<double>(bodies.size()) * sizeof(double), "the column " + name);
    std::vector<double>& column = *other_column<double>(bodies, name);
    if (is_new) std::fill(&column[first_of_family], &column[first], 0);
    for (size_t k = 0; k < count; ++k) column[first + k] = value(k);
  }
}

// ChaNGa's spline is Newtonian from 2 eps, and as deep as a Plummer law of 1 / 2.8 of that reach.
void convert_softening(const std::optional<ParameterFile>& parameters, const SourceSettings& settings,
                       bool is_own, FileContents& contents) {
  constexpr double kEpsPerPlummer = 1.4;
  Snapshot& bodies = contents.snapshot;
  if (const auto everywhere = parameters ? parameters->number("dSoft") : std::nullopt; everywhere > 0)
    bodies.softening.assign(bodies.size(), *everywhere);
  const bool is_open = settings.tipsy_softening == "auto";
  if (is_open ? parameters.has_value() : settings.tipsy_softening == "spline") {
    for (double& length : bodies.softening) length /= kEpsPerPlummer;
    if (!bodies.softening.empty()) bodies.settings["softening_kernel"] = "spline";
  }
  if (!is_open || is_own || bodies.softening.empty()) return;
  contents.notes.push_back(
      parameters
          ? fmt::format(
                "With {} beside it, eps is taken as ChaNGa's spline, whose Plummer length is eps / 1.4; "
                "tipsy_softening=plummer changes that.",
                parameters->name)
          : "The file's eps is taken as a Plummer length, as Bonsai means it. For the spline of ChaNGa, "
            "Gasoline and PKDGRAV, set tipsy_softening=spline.");
}

// G is 1, so the units of length and mass give that of velocity.
void follow_parameters(const ParameterFile& parameters, const SourceSettings& settings,
                       FileContents& contents) {
  const auto kpc = parameters.number("dKpcUnit"), msun = parameters.number("dMsolUnit");
  if (kpc && msun && settings.units == "auto") {
    const double length = *kpc * 1e3 * kParsec, mass = *msun * kSolarMass;
    contents.state_units(make_units(length, mass, std::sqrt(kNewtonsConstant * mass / length)));
    contents.notes.push_back(fmt::format("The units are those of {}.", parameters.name));
  }
  if (parameters.number("bComove").value_or(0) != 0) note_cosmology(contents, contents.snapshot.time);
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

bool ends_as_own(InputFile& file, uint64_t end, const Header& header) {
  return load<uint32_t>(file.read(end - 4, 4, "the bodies"), header.order) ==
         std::bit_cast<uint32_t>(kOwnPotential);
}

}  // namespace

bool is_tipsy(const InputFile& file) { return find_header(file.head()).has_value(); }

std::optional<double> time_of_own_tipsy(InputFile& file) {
  const std::optional<Header> header = find_header(file.head());
  return header && ends_as_own(file, file.size(), *header) ? std::optional(header->time) : std::nullopt;
}

void read_tipsy(InputFile& file, const SourceSettings& settings, FileContents& contents) {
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
    for (const size_t start = next, end = next + header.counts[f]; next < end;) {
      const size_t count = std::min(kRecordsAtOnce, end - next);
      const char* records = file.read(offset, count * record_bytes, "the bodies").data();
      if (settings.other_columns)
        read_other_slots(records, count, kFamilies[f], widths, header.order, bodies, start, next);
      for (size_t k = 0; k < count; ++k) {
        read_record(records + k * record_bytes, kFamilies[f], widths, header.order, bodies, next++);
      }
      offset += count * record_bytes;
    }
  }
  const bool is_own = ends_as_own(file, offset, header);
  if (is_own && settings.units == "auto") contents.state_units({});
  const std::optional<ParameterFile> parameters = is_own ? std::nullopt : find_parameter_file(file.path());
  if (parameters) follow_parameters(*parameters, settings, contents);
  settle_softening(contents);
  convert_softening(parameters, settings, is_own, contents);
  read_forces(file.path(), file.head(), contents);
  note_gas(contents, header.counts[0]);
  note_other_columns(contents);
}

}  // namespace orrery
