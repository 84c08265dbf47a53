// From format version 1's restart state to version 1 of each of today's sections. Both ends are frozen, so
// this file never changes: a section that moves on reads its own older versions.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "core/text.hpp"
#include "io/hdf5/restart_group.hpp"

namespace orrery::hdf5 {
namespace {

using Numbers = std::vector<double>;

Archive::Value real(double value) { return Numbers{value}; }

Archive::Value whole(double value) {
  require_sound_state(value >= 0 && value <= 0x1p53, "clock", "a count of steps is out of range");
  return std::vector{static_cast<int64_t>(value)};
}

// After G, the softening and the damping come four numbers for each term: its shape, GM, radius and height.
void add_force_law(Archive::Section& section, std::span<const double> law) {
  constexpr std::array kShapes{"point(mass={0})", "hernquist(mass={0}, radius={1})",
                               "nfw(mass={0}, radius={1})",
                               "miyamoto-nagai(mass={0}, radius={1}, height={2})"};
  require_sound_state(law.size() % 4 == 3, "force law", "it has the wrong length");
  std::vector<std::string> terms;
  for (size_t k = 3; k < law.size(); k += 4) {
    require_sound_state(law[k] >= 0 && law[k] < kShapes.size(), "force law", "a term has an unknown shape");
    terms.push_back(fmt::format(fmt::runtime(kShapes.at(static_cast<size_t>(law[k]))), law[k + 1] / law[0],
                                law[k + 2], law[k + 3]));
  }
  section.fields["softening"] = real(law[1]);
  section.fields["damping"] = real(law[2]);
  section.fields["potential"] = terms.empty() ? "none" : fmt::to_string(fmt::join(terms, " + "));
}

class Migration {
 public:
  Migration(Version1Restart lists, const SettingsText& settings)
      : lists_(std::move(lists)), settings_(settings) {}

  Archive finish() {
    move_clock();
    move_ledger();
    move_hermite();
    move_radau();
    if (const auto profile = take("profile", 40)) {
      const Numbers& p = *profile;
      put("scales", {{"length", real(p[3])},
                     {"time", real(p[4])},
                     {"speed", real(p[13])},
                     {"center", Numbers{p[16], p[17], p[18]}}});
    }
    if (const auto letters = take("device")) {
      std::string model;
      for (const double letter : *letters)
        model += letter >= ' ' && letter <= '~' ? static_cast<char>(letter) : '?';
      put("device", {{"model", model}});
    }
    if (const auto times = take("run_times", 2)) {
      put("run", {{"start_time", real((*times)[0])},
                  {"every", real((*times)[1])},
                  {"start_sums", take("run_start_sums").value_or(Numbers())}});
    }
    // Whatever is left is kept, so that it is reported and not dropped.
    for (auto& [name, numbers] : lists_) put("version 1 " + name, {{"numbers", std::move(numbers)}});
    return std::move(archive_);
  }

 private:
  std::optional<Numbers> take(const std::string& name, std::optional<size_t> length = {}) {
    auto found = lists_.extract(name);
    if (!found) return {};
    require_sound_state(!length || found.mapped().size() == length, name, "it has the wrong length");
    return std::move(found.mapped());
  }

  Archive::Section& put(const std::string& name, decltype(Archive::Section::fields) fields) {
    return archive_.sections[name] = {1, std::move(fields)};
  }

  void move_clock() {
    if (const auto clock = take("clock", 3))
      put("clock",
          {{"time", real((*clock)[0])}, {"steps", whole((*clock)[1])}, {"work", real(-(*clock)[2])}});
    if (const auto anchor = take("step_anchor", 3))
      put("step_anchor",
          {{"time", real((*anchor)[0])}, {"steps", whole((*anchor)[1])}, {"dt", real((*anchor)[2])}});
    if (auto position = take("position")) {
      Archive::Section& section = put("whole_step", {});
      section.fields["position"] = std::move(*position);
      section.fields["velocity"] = take("velocity").value_or(Numbers());
    }
  }

  void move_ledger() {
    const auto ledger = take("ledger", 17);
    if (!ledger) return;
    const Numbers& n = *ledger;
    Archive::Section& section =
        put("ledger", {{"size", real(n[0])},
                       {"time", real(n[1])},
                       {"work_at_time", real(-n[2])},
                       {"energy", real(n[3])},
                       {"energy_scale", real(n[4])},
                       {"momentum_scale", real(n[5])},
                       {"angular_momentum_scale", real(n[6])},
                       {"work", real(-n[7])},
                       {"merged_energy", real(n[8])},
                       {"edited_energy", real(n[9])},
                       {"inherited_error", real(n[10] * std::max(n[4], std::abs(n[3])))},
                       {"momentum", Numbers{n[11], n[13], n[15]}},
                       {"angular_momentum", Numbers{n[12], n[14], n[16]}},
                       {"method_since_step", std::vector<int64_t>{-1}}});
    add_force_law(section, take("ledger_law").value_or(Numbers()));
    for (const auto& [key, value] : settings_) {
      if (is_one_of(key,
                    "solver precision force_error integrator dt accuracy softening damping potential merge "
                    "merge_radius"))
        section.fields["method." + key] = value;
    }
  }

  // The setup is the force law, and then the accuracy.
  void move_hermite() {
    auto memory = take("hermite_memory");
    const Numbers setup = take("hermite_setup").value_or(Numbers());
    if (!memory) return;
    require_sound_state(!setup.empty(), "hermite_setup", "it is missing");
    Archive::Section& section = put("hermite", {{"accuracy", real(setup.back())}});
    section.fields["memory"] = std::move(*memory);
    add_force_law(section, std::span(setup).first(setup.size() - 1));
    // It is compared as text, and was always that of the settings.
    if (settings_.contains("potential")) section.fields["potential"] = settings_.at("potential");
  }

  // The last step, and then for each coordinate two low parts and eight accelerations.
  void move_radau() {
    const auto memory = take("radau_memory");
    const double time_low = take("radau_time_low", 1).value_or(Numbers{0}).front();
    if (!memory) return;
    require_sound_state(memory->size() % 10 == 1, "radau_memory", "it has the wrong length");
    Numbers position_low, velocity_low, acceleration;
    for (auto number = memory->begin() + 1; number != memory->end(); number += 10) {
      position_low.push_back(number[0]);
      velocity_low.push_back(number[1]);
      acceleration.insert(acceleration.end(), number + 2, number + 10);
    }
    put("radau", {{"last_step", real(memory->front())},
                  {"time_low", real(time_low)},
                  {"position_low", position_low},
                  {"velocity_low", velocity_low},
                  {"acceleration", acceleration}});
  }

  Version1Restart lists_;
  const SettingsText& settings_;
  Archive archive_;
};

}  // namespace

Archive migrate_restart(Version1Restart lists, const SettingsText& settings) {
  return Migration(std::move(lists), settings).finish();
}

}  // namespace orrery::hdf5
