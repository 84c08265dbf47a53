// Every code softens with a kernel of finite reach. Its Plummer equivalent is the length that gives the same
// potential at distance zero.
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/text.hpp"
#include "io/gadget/parts.hpp"
#include "io/hdf5/run_facts.hpp"
#include "io/other_columns.hpp"

namespace orrery::hdf5 {
namespace {

using Length = std::optional<double>;

constexpr double kSplinePerPlummer = 2.8;

// A cosmological run holds its softening fixed in comoving units until that reaches a physical limit.
Length limited(Length comoving, Length most_physical, double a) {
  if (!most_physical || !(*most_physical > 0)) return comoving;
  return comoving && *comoving > 0 ? std::min(*comoving, *most_physical / a) : *most_physical / a;
}

// In SWIFT's internal unit of length.
Length of_swift(const Group& file, size_t type, double a) {
  const Group scheme = file.group("GravityScheme");
  const auto stated = [&](const std::string& prefix) -> Length {
    // Older versions write "Softening".
    for (const std::string& name : scheme.attributes()) {
      if (lower_case(name).starts_with(lower_case(prefix) + "softening length (plummer equivalent)"))
        return scheme.number(name);
    }
    return {};
  };
  const std::string family = type == 1 || type == 2 ? "DM " : type == 6 ? "neutrino " : "baryon ";
  for (const std::string& word : {family, std::string()}) {
    if (const Length length = limited(stated("Comoving " + word), stated("Maximal physical " + word), a))
      return length;
  }
  return {};
}

// GADGET-4 and AREPO give each type a class; GADGET-2's descendants, such as EAGLE, name the types.
Length of_parameters(const Group& parameters, size_t type, double a, bool is_cosmological) {
  const auto pair = [&](const std::string& comoving, const std::string& most_physical) {
    return limited(parameters.number(comoving), is_cosmological ? parameters.number(most_physical) : Length(),
                   a);
  };
  for (const char* word : {"Class", "Type"}) {
    if (const auto slot = parameters.number(fmt::format("Softening{}OfPartType{}", word, type))) {
      return pair(fmt::format("SofteningComoving{}{}", word, *slot),
                  fmt::format("SofteningMaxPhys{}{}", word, *slot));
    }
  }
  constexpr std::array kTypeNames{"Gas", "Halo", "Disk", "Bulge", "Stars", "Bndry"};
  if (type >= kTypeNames.size()) return {};
  const std::string name = fmt::format("Softening{}", kTypeNames[type]);
  return pair(name, name + "MaxPhys");
}

// GIZMO states where its kernel ends. These are the central potentials of its kernels 1 to 9.
double gizmo_reach_per_plummer(const Group& header) {
  constexpr std::array kRatios{2.0, 2.5,       kSplinePerPlummer, 8393.0 / 2688, 956.0 / 280,
                               3.0, 55.0 / 16, 3.1 / 1.248,       245.0 / 64};
  const double kernel = header.number("Kernel_Function_ID").value_or(3);
  if (!(kernel >= 1 && kernel <= kRatios.size()))
    throw Error(ErrorCode::UnsupportedFile,
                fmt::format("its Kernel_Function_ID, {}, is none of GIZMO's kernels", kernel));
  return kRatios.at(static_cast<size_t>(kernel) - 1);
}

}  // namespace

StatedSoftenings::StatedSoftenings(const Group& file, const PartHeader& run) : by_type_(kMostTypes) {
  const double scale_factor = run.scale_factor();
  const Group header = file.group("Header");
  const std::vector<double> reaches = header.numbers("Fixed_ForceSoftening_Keplerian_Kernel_Extent");
  if (!reaches.empty()) {
    stored_per_plummer_ = gizmo_reach_per_plummer(header);
    for (size_t type = 0; type < std::min(reaches.size(), kMostTypes); ++type)
      by_type_[type] = reaches[type] / stored_per_plummer_;
  } else if (file.has("GravityScheme")) {
    const auto internal = find_number(file, {"InternalCodeUnits"}, {"Unit length in cgs (U_L)"});
    const auto written = find_number(file, {"Units"}, {"Unit length in cgs (U_L)"});
    for (size_t type = 0; type <= kStandardTypes; ++type) {
      if (const Length length = of_swift(file, type, scale_factor))
        by_type_[type] = *length * (internal && written ? *internal / *written : 1);
    }
  }
  for (const char* name : {"Parameters", "RuntimePars"}) {
    if (!file.has(name)) continue;
    const Group parameters = file.group(name);
    for (size_t type = 0; type < kMostTypes; ++type) {
      if (!by_type_[type])
        by_type_[type] = of_parameters(parameters, type, scale_factor, run.is_cosmological);
      if (parameters.number(fmt::format("SofteningTypeOfPartType{}", type)))
        stored_per_plummer_ = kSplinePerPlummer;
    }
  }
}

void StatedSoftenings::read(const Group& group, size_t type, size_t first, size_t count, StatedUnits& units,
                            Snapshot& bodies) const {
  const char* name = group.has("Softenings") ? "Softenings" : "Softening_KernelRadius";
  if (!group.has(name) && !by_type_[type]) return;
  bodies.softening.resize(bodies.size(), kNoValue);
  const std::span lengths = std::span(bodies.softening).subspan(first, count);
  if (!group.has(name)) {
    std::ranges::fill(lengths, *by_type_[type]);
    return;
  }
  const Dataset dataset = group.dataset(name);
  dataset.read(lengths.data(), count);
  // Of the codes that write this dataset, only AREPO gives it this attribute.
  const double ratio =
      dataset.number("to_cgs") && stored_per_plummer_ == 1 ? kSplinePerPlummer : stored_per_plummer_;
  const double factor = units.factor_for(dataset, Dimension::Length);
  for (double& length : lengths) length = length * factor / ratio;
}

void StatedSoftenings::fill_gaps(FileContents& contents) {
  Snapshot& bodies = contents.snapshot;
  double sum = 0;
  size_t gaps = 0;
  for (const double length : bodies.softening) {
    gaps += std::isnan(length);
    sum += std::isnan(length) ? 0 : length;
  }
  if (sum == 0) bodies.softening.clear();
  if (sum == 0 || gaps == 0) return;
  const double mean = sum / static_cast<double>(bodies.size() - gaps);
  std::ranges::replace_if(bodies.softening, [](double length) { return std::isnan(length); }, mean);
  contents.notes.push_back(fmt::format(
      "The file states no softening for {} bodies, which get the mean of the others, {:.4g}.", gaps, mean));
}

}  // namespace orrery::hdf5
