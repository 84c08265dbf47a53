#include <fmt/format.h>

#include <array>

#include "ui/app.hpp"
#include "ui/panel.hpp"
#include "ui/parameter_control.hpp"
#include "ui/plot.hpp"
#include "ui/widgets.hpp"

namespace orrery::ui {
namespace {

Series whole_run(std::string name) { return Series(std::move(name), Series::Keep::Whole); }

std::string describe(const SettingsText& cure) {
  std::string words;
  for (const auto& [key, value] : cure)
    words += fmt::format("{}{} = {}", words.empty() ? "" : ", ", key, value);
  return words;
}

// How well the run keeps what it should, and what to do if it does not.
class TrustPanel final : public Panel {
 public:
  void update(App& app) override {
    if (app.source() == nullptr) return;
    if (std::exchange(openings_, app.openings()) != app.openings()) lines_ = {};
    const std::shared_ptr<const Health>& health = app.status().health;
    if (std::exchange(health_, health) == health || !health) return;
    const double time = health->now.time;
    // So far below rounding, it would only stretch the plot.
    lines_.errors[0].add(time, health->energy_error > 1e-20 ? health->energy_error : 0);
    lines_.errors[1].add(time, health->momentum_error);
    lines_.errors[2].add(time, health->angular_momentum_error);
    lines_.virial_ratio.add(time, health->now.virial_ratio());
    for (size_t k = 0; k < lines_.radii.size(); ++k) lines_.radii[k].add(time, health->lagrangian_radii[k]);
  }

  void draw(App& app) override {
    if (!health_) return paragraph("Measuring…");
    draw_verdict(app);
    plot("Relative errors", lines_.errors, {.logarithmic = true});
    plot("Virial ratio", {&lines_.virial_ratio, 1}, {.height = 48});
    const std::string unit = unit_name(Dimension::Length, app.units());
    plot("Lagrangian radii", lines_.radii, {.unit = unit, .logarithmic = true});
    draw_books();
  }

 private:
  struct Lines {
    std::array<Series, 3> errors{whole_run("energy"), whole_run("momentum"), whole_run("angular")};
    Series virial_ratio = whole_run("virial ratio");
    std::array<Series, 3> radii{whole_run("10%"), whole_run("50%"), whole_run("90%")};
  };

  void draw_verdict(App& app) const {
    const Health& health = *health_;
    const bool is_all_well = health.accurate && health.cure.empty() && !health.inherits_a_fault;
    const bool is_faulty = health.is_judged && !health.accurate;
    if (health.is_judged || health.inherits_a_fault) {
      paragraph(sentence_case(health.verdict),
                is_all_well ? color::kGood
                : is_faulty ? color::kBad
                            : color::kWarning,
                is_all_well ? kLargeText : kBodyText);
    } else {
      paragraph(sentence_case(health.verdict));
    }
    for (const Check& check : health.checks) {
      if (check.holds() && is_faulty) continue;
      paragraph(sentence_case(orrery::describe({&check, 1})));
    }
    if (health.cure.empty()) return;
    if (button("Apply the cure", shared_width(1), Emphasis::Primary)) app.configure(health.cure);
    paragraph(fmt::format("Sets {}. The error made so far stays unless you rewind.", describe(health.cure)));
  }

  void draw_books() const {
    const Health& health = *health_;
    const std::array<std::pair<std::string_view, double>, 3> entries{
        {{"Drag and potentials", -health.work},
         {"Mergers", health.merged_energy},
         {"Your changes", health.edited_energy}}};
    double start = health.now.energy();
    for (const auto& [cause, taken] : entries) start += taken;
    bool has_heading = false;
    for (const auto& [cause, taken] : entries) {
      if (std::abs(taken) <= 1e-12 * std::abs(start)) continue;
      if (!std::exchange(has_heading, true)) heading("Energy booked");
      reading(cause, fmt::format("{:+.3g}%", -100 * taken / std::abs(start != 0 ? start : taken)),
              "Of the energy at the start. It is accounted for, and is not an error");
      landmark(cause);
    }
  }

  Lines lines_;
  std::shared_ptr<const Health> health_;
  uint64_t openings_ = 0;
};

}  // namespace

std::unique_ptr<Panel> make_trust_panel(App& /*app*/) { return std::make_unique<TrustPanel>(); }

}  // namespace orrery::ui
