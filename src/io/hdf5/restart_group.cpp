#include "io/hdf5/restart_group.hpp"

namespace orrery::hdf5 {
namespace {

Archive::Value read_field(const Dataset& dataset) {
  const std::optional<std::string> type = dataset.text("Type");
  if (type == "text") return dataset.read_texts(1).front();
  if (type == "integer") return read_all<int64_t>(dataset);
  return read_all<double>(dataset);
}

struct FieldWriter {
  Group& group;
  const std::string& name;

  template <class T>
  void write(const std::vector<T>& values, const std::string& type) const {
    group.add(name, values);
    group.dataset(name).set_text("Type", type);
  }

  void operator()(const std::vector<double>& values) const { group.add(name, values); }
  void operator()(const std::vector<int64_t>& values) const { write(values, "integer"); }
  void operator()(const std::string& text) const { write(std::vector{text}, "text"); }
};

}  // namespace

void write_restart_group(Group& own, const Archive& archive) {
  Group restart = own.add_group("Restart");
  for (const auto& [name, section] : archive.sections) {
    Group group = restart.add_group(name);
    group.set("Version", section.version);
    for (const auto& [key, value] : section.fields) std::visit(FieldWriter{group, key}, value);
  }
}

void read_restart_group(const Group& own, Snapshot& snapshot, std::string_view only) {
  const Group restart = own.group("Restart");
  if (own.number("FormatVersion").value_or(0) < 2) {
    Version1Restart lists;
    for (const std::string& name : restart.members()) lists[name] = read_all<double>(restart.dataset(name));
    snapshot.restart = migrate_restart(std::move(lists), snapshot.settings);
    return;
  }
  for (const std::string& name : restart.members()) {
    if (!only.empty() && name != only) continue;
    const Group group = restart.group(name);
    Archive::Section& section = snapshot.restart.sections[name];
    section.version = std::llround(group.number("Version").value_or(0));
    for (const std::string& key : group.members()) section.fields[key] = read_field(group.dataset(key));
  }
}

}  // namespace orrery::hdf5
