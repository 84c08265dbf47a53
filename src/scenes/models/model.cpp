#include "scenes/models/model.hpp"

#include <fmt/format.h>

#include <array>

#include "core/names.hpp"

namespace orrery {

std::unique_ptr<Model> make_plummer();
std::unique_ptr<Model> make_king();
std::unique_ptr<Model> make_hernquist();
std::unique_ptr<Model> make_galaxy();
std::unique_ptr<Model> make_cloud();
std::unique_ptr<Model> make_belt();
std::unique_ptr<Model> make_trojans();
std::unique_ptr<Model> make_body();
std::unique_ptr<Model> make_file();

std::span<const ModelInfo> model_table() {
  static constexpr auto kTable = std::to_array<ModelInfo>({
      {"plummer", make_plummer},
      {"king", make_king},
      {"hernquist", make_hernquist},
      {"galaxy", make_galaxy},
      {"cloud", make_cloud},
      {"belt", make_belt},
      {"trojans", make_trojans},
      {"body", make_body},
      {"file", make_file},
  });
  return kTable;
}

PointMass Slot::host(std::string_view name) const {
  PointMass host;
  if (name.empty()) {
    for (const Placed& component : earlier) host = combine(host, component.centre);
  } else {
    host = find_by_name(earlier, name, "earlier component").centre;
  }
  if (host.mass > 0) return host;
  throw Error(name.empty() ? "no earlier component has mass to orbit"
                           : fmt::format("'{}' has no mass to orbit", name));
}

Parameter mass_key(std::string_view name, double& field, double least) {
  return {.name = name, .field = &field, .dimension = Dimension::Mass, .min = least};
}

Parameter length_key(std::string_view name, double& field, double least) {
  return {.name = name, .field = &field, .dimension = Dimension::Length, .min = least};
}

}  // namespace orrery
