#pragma once

// Saved state, as named sections of named and typed fields. A type lists its fields once, for both
// directions:
//
//   struct Clock {
//     static constexpr int64_t kVersion = 1;
//     template <class Self, class Field>
//     static void visit(Self& self, Field& field) {
//       field("time", self.time);
//       field("steps", self.steps);
//     }
//   };
//
// A field that is missing, left over or of another type is an error. To add one, raise kVersion and visit it
// only if field.version() is that high.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/vec3.hpp"

namespace orrery {

// Parameters as the user would type them, by key.
using SettingsText = std::map<std::string, std::string, std::less<>>;

class Archive {
 public:
  using Value = std::variant<std::vector<double>, std::vector<int64_t>, std::string>;

  struct Section {
    int64_t version = 1;
    std::map<std::string, Value, std::less<>> fields;

    bool operator==(const Section&) const = default;
  };

  template <class T>
  void put(const std::string& name, const T& object) {
    Writer writer(T::kVersion);
    T::visit(object, writer);
    sections[name] = std::move(writer.section);
  }

  // Empty if there is no such section. Throws an Error if it does not fit the type.
  template <class T>
  std::optional<T> get(std::string_view name) const {
    const auto found = sections.find(name);
    if (found == sections.end()) return {};
    Reader reader(found->first, found->second, T::kVersion);
    T object{};
    T::visit(object, reader);
    reader.require_all_read();
    return object;
  }

  // Also removes the section, so that what nobody took can be reported.
  template <class T>
  std::optional<T> take(const std::string& name) {
    std::optional<T> object = get<T>(name);
    sections.erase(name);
    return object;
  }

  void clear() { sections.clear(); }
  size_t bytes() const;
  bool operator==(const Archive&) const = default;

  // For a file format to store.
  std::map<std::string, Section, std::less<>> sections;

 private:
  struct Writer {
    explicit Writer(int64_t version) : section{version} {}
    int64_t version() const { return section.version; }

    void operator()(const std::string& name, double value) { section.fields[name] = std::vector{value}; }
    void operator()(const std::string& name, int64_t value) { section.fields[name] = std::vector{value}; }
    void operator()(const std::string& name, const std::string& text) { section.fields[name] = text; }
    void operator()(const std::string& name, const std::vector<double>& values) {
      section.fields[name] = values;
    }
    void operator()(const std::string& name, Vec3d value) { (*this)(name, std::vector{value}); }
    void operator()(const std::string& name, const std::vector<Vec3d>& values);
    void operator()(const std::string& name, const SettingsText& settings);

    Section section;
  };

  class Reader {
   public:
    Reader(std::string_view name, const Section& section, int64_t newest_version);
    int64_t version() const { return section_.version; }

    void operator()(const std::string& name, double& value);
    void operator()(const std::string& name, int64_t& value);
    void operator()(const std::string& name, std::string& text);
    void operator()(const std::string& name, std::vector<double>& values);
    void operator()(const std::string& name, Vec3d& value);
    void operator()(const std::string& name, std::vector<Vec3d>& values);
    void operator()(const std::string& name, SettingsText& settings);
    void require_all_read() const;

   private:
    template <class T>
    const T& field(const std::string& name, std::optional<size_t> length = {});

    std::string_view name_;
    const Section& section_;
    std::vector<std::string> read_;
  };
};

// The model of CPU or GPU that a state was computed on. Empty if there is none.
void store_device_model(Archive& archive, std::string model);
std::string stored_device_model(const Archive& archive);

// Throws an Error that names the section and the problem, unless `holds`.
void require_sound_state(bool holds, std::string_view section, std::string_view problem);

}  // namespace orrery
