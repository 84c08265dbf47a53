#include "core/archive.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/error.hpp"

namespace orrery {
namespace {

struct DeviceModel {
  std::string model;

  static constexpr int64_t kVersion = 1;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("model", self.model);
  }
};

}  // namespace

void store_device_model(Archive& archive, std::string model) {
  archive.put("device", DeviceModel{std::move(model)});
}

std::string stored_device_model(const Archive& archive) {
  return archive.get<DeviceModel>("device").value_or(DeviceModel{}).model;
}

void require_sound_state(bool holds, std::string_view section, std::string_view problem) {
  if (holds) return;
  throw Error(ErrorCode::DamagedState,
              fmt::format("the restart state's {} is damaged: {}", section, problem));
}

size_t Archive::bytes() const {
  size_t total = 0;
  for (const auto& [name, section] : sections) {
    for (const auto& [key, value] : section.fields)
      total += key.size() + std::visit([](const auto& all) { return all.size() * sizeof all[0]; }, value);
  }
  return total;
}

void Archive::Writer::operator()(const std::string& name, const std::vector<Vec3d>& values) {
  std::vector<double> numbers(3 * values.size());
  if (!values.empty()) std::memcpy(numbers.data(), values.data(), values.size() * sizeof(Vec3d));
  section.fields[name] = std::move(numbers);
}

void Archive::Writer::operator()(const std::string& name, const SettingsText& settings) {
  for (const auto& [key, value] : settings) section.fields[fmt::format("{}.{}", name, key)] = value;
}

Archive::Reader::Reader(std::string_view name, const Section& section, int64_t newest_version)
    : name_(name), section_(section) {
  if (section.version <= newest_version) return;
  throw Error(
      ErrorCode::DamagedState,
      fmt::format("the restart state's {} has version {}, and this Orrery reads up to {}; update Orrery",
                  name, section.version, newest_version));
}

template <class T>
const T& Archive::Reader::field(const std::string& name, std::optional<size_t> length) {
  const auto found = section_.fields.find(name);
  require_sound_state(found != section_.fields.end(), name_, "it lacks " + name);
  const T* value = std::get_if<T>(&found->second);
  require_sound_state(value != nullptr && value->size() == length.value_or(value->size()), name_,
                      name + " has the wrong type or length");
  read_.push_back(name);
  return *value;
}

void Archive::Reader::operator()(const std::string& name, double& value) {
  value = field<std::vector<double>>(name, 1).front();
}

void Archive::Reader::operator()(const std::string& name, int64_t& value) {
  value = field<std::vector<int64_t>>(name, 1).front();
}

void Archive::Reader::operator()(const std::string& name, std::string& text) {
  text = field<std::string>(name);
}

void Archive::Reader::operator()(const std::string& name, std::vector<double>& values) {
  values = field<std::vector<double>>(name);
}

void Archive::Reader::operator()(const std::string& name, Vec3d& value) {
  const auto& numbers = field<std::vector<double>>(name, 3);
  value = {numbers[0], numbers[1], numbers[2]};
}

void Archive::Reader::operator()(const std::string& name, std::vector<Vec3d>& values) {
  const auto& numbers = field<std::vector<double>>(name);
  require_sound_state(numbers.size() % 3 == 0, name_, name + " is not a list of vectors");
  values.resize(numbers.size() / 3);
  if (!values.empty()) std::memcpy(values.data(), numbers.data(), values.size() * sizeof(Vec3d));
}

void Archive::Reader::operator()(const std::string& name, SettingsText& settings) {
  for (const auto& [key, value] : section_.fields) {
    if (key.starts_with(name + ".")) settings[key.substr(name.size() + 1)] = field<std::string>(key);
  }
}

void Archive::Reader::require_all_read() const {
  for (const auto& [key, value] : section_.fields)
    require_sound_state(std::ranges::count(read_, key) > 0, name_, "it has an unknown field, " + key);
}

}  // namespace orrery
