#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "io/formats.hpp"
#include "scenes/scene_table.hpp"
#include "sim/planning/plan.hpp"

namespace orrery::cli {
namespace {

// The names whose flag is set.
Json those_of(std::initializer_list<std::pair<const char*, bool>> names) {
  Json chosen = Json::array();
  for (const auto& [name, is_set] : names) {
    if (is_set) chosen.push_back(name);
  }
  return chosen;
}

Json details(const SolverInfo& solver) {
  return {{"devices", those_of({{"cpu", solver.on_cpu != nullptr}, {"gpu", solver.on_gpu != nullptr}})},
          {"precisions", those_of({{"single", solver.has_single}, {"double", solver.has_double}})},
          {"all_pairs", solver.all_pairs}};
}

Json details(const IntegratorInfo& integrator) {
  return {{"order", integrator.order}, {"adapts", integrator.is_for_point_masses}};
}

Json details(const TermEntry& term) { return {{"keys", term.keys}}; }

Json details(const SceneInfo& scene) {
  return {{"title", scene.title}, {"reference", scene.reference}, {"takes_n", scene.default_n > 0}};
}

Json details(const Format& format) { return {{"written_as", format.extensions}}; }

template <class Row>
Json rows_of(std::span<const Row> table) {
  Json rows = Json::array();
  for (const Row& row : table) {
    rows.push_back({{"name", row.name}, {"description", row.description}});
    rows.back().update(details(row));
  }
  return rows;
}

}  // namespace

void list_command(const Invocation& invocation) {
  const Json tables{{"solvers", rows_of(solver_table())},
                    {"integrators", rows_of(integrator_table())},
                    {"potentials", rows_of(term_table())},
                    {"scenes", rows_of(scene_table())},
                    {"formats", rows_of(format_table())}};
  if (invocation.json) return print_json(tables);
  for (const auto& [heading, rows] : tables.items()) {
    Json lines;
    for (const Json& row : rows) {
      const std::string extensions = row.value("written_as", "");
      lines[row["name"].get<std::string>()] = row["description"].get<std::string>() +
                                              (extensions.empty() ? "" : " (written as " + extensions + ")");
    }
    fmt::print("{}:\n", heading);
    print_members(lines, "  ");
  }
}

}  // namespace orrery::cli
