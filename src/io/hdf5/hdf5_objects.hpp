#pragma once

// The little of HDF5's C interface that snapshots need. Every call is checked, and failures are Errors.

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/memory.hpp"
#include "core/snapshot.hpp"

namespace orrery::hdf5 {

// Hold it for as long as any object below lives: most builds of HDF5 allow one thread at a time.
[[nodiscard]] std::unique_lock<std::mutex> lock_library();

// False for text that HDF5 might take for a path.
inline bool is_plain_name(const std::string& name) {
  return !name.empty() && name != "." && name.find_first_of(std::string_view("/#\0", 3)) == std::string::npos;
}

enum class Number { Byte, UInt16, Int32, UInt32, UInt64, Int64, Double };

// How one entry of a column is stored.
struct RowType {
  Number number;
  size_t width = 1;
};

constexpr RowType row_type(const Kind* /*tag*/) { return {Number::Byte}; }
constexpr RowType row_type(const uint16_t* /*tag*/) { return {Number::UInt16}; }
constexpr RowType row_type(const int32_t* /*tag*/) { return {Number::Int32}; }
constexpr RowType row_type(const uint32_t* /*tag*/) { return {Number::UInt32}; }
constexpr RowType row_type(const uint64_t* /*tag*/) { return {Number::UInt64}; }
constexpr RowType row_type(const int64_t* /*tag*/) { return {Number::Int64}; }
constexpr RowType row_type(const double* /*tag*/) { return {Number::Double}; }
constexpr RowType row_type(const Vec3d* /*tag*/) { return {Number::Double, 3}; }

class Handle {
 public:
  // Throws if `id` is HDF5's answer for a failure.
  Handle(int64_t id, std::string_view action, std::string_view name);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, -1)) {}
  ~Handle();

  operator int64_t() const { return id_; }

  // Unlike the destructor, throws if what was still to be written cannot be.
  void close();

 private:
  int64_t id_;
};

class Object {
 public:
  Object(Handle handle, std::string name) : handle_(std::move(handle)), name_(std::move(name)) {}

  // Attributes. Empty if there is none of that name and type.
  std::vector<std::string> attributes() const;
  std::vector<double> numbers(const std::string& attribute) const;
  std::optional<double> number(const std::string& attribute) const;
  std::optional<std::string> text(const std::string& attribute) const;

  template <class T>
  void set(const std::string& attribute, const T& value) {
    set_numbers(attribute, row_type(&value).number, &value, {});
  }

  template <class T>
  void set(const std::string& attribute, const std::vector<T>& values) {
    set_numbers(attribute, row_type(values.data()).number, values.data(), values.size());
  }

  void set_text(const std::string& attribute, const std::string& text);

  void close() { handle_.close(); }

 protected:
  std::string name_of(const std::string& member) const { return name_ + "/" + member; }

  Handle handle_;
  std::string name_;

 private:
  std::optional<Handle> find_attribute(const std::string& attribute) const;
  void set_numbers(const std::string& attribute, Number type, const void* values,
                   std::optional<size_t> count);
};

class Dataset : public Object {
 public:
  using Object::Object;

  enum class Holds { Reals, Integers, Texts, Other };

  Holds holds() const;
  uint64_t value_count() const;
  uint64_t row_count() const;

  // Throws unless it holds `rows` rows of `width` values, and the file, or the files it points to, can hold
  // them.
  void require_shape(uint64_t rows, size_t width) const;

  // All of it, converted from whatever type of number it has.
  template <class T>
  void read(T* rows, size_t count) const {
    read_rows(row_type(rows), rows, count);
  }

  template <class T>
  void read(std::vector<T>& rows, size_t count) const {
    require_shape(count, row_type(rows.data()).width);
    rows.resize(count);
    read(rows.data(), count);
  }

  // Rows of `width` numbers, one after another.
  template <class T>
  std::vector<T> read_table(size_t count, size_t width) const {
    require_shape(count, width);
    std::vector<T> values(count * width);
    read_rows({row_type(values.data()).number, width}, values.data(), count);
    return values;
  }

  std::vector<std::string> read_texts(size_t count) const;

  template <class T>
  void write(const T* rows, size_t first, size_t count) {
    write_rows(row_type(rows), rows, first, count);
  }

 private:
  void read_rows(RowType type, void* rows, size_t count) const;
  void write_rows(RowType type, const void* rows, size_t first, size_t count);
};

// A group, or a file's root.
class Group : public Object {
 public:
  using Object::Object;

  static Group open_file(const std::filesystem::path& path);
  static Group create_file(const std::filesystem::path& path);

  bool has(const std::string& member) const;
  std::vector<std::string> members() const;
  // The paths of the datasets in it and in the groups under it.
  std::vector<std::string> datasets() const;
  Group group(const std::string& member) const;
  Dataset dataset(const std::string& member) const;

  Group add_group(const std::string& member);
  Dataset add_dataset(const std::string& member, RowType type, size_t rows);
  void add(const std::string& member, const std::vector<std::string>& texts);

  template <class T>
  void add(const std::string& member, const std::vector<T>& rows) {
    Dataset dataset = add_dataset(member, row_type(rows.data()), rows.size());
    dataset.write(rows.data(), 0, rows.size());
    dataset.close();
  }
};

// For a dataset whose length nothing else states.
template <class T>
std::vector<T> read_all(const Dataset& dataset) {
  const uint64_t count = dataset.value_count();
  require_host_memory(static_cast<double>(count) * sizeof(T), "a list in the file");
  std::vector<T> values;
  dataset.read(values, count);
  return values;
}

}  // namespace orrery::hdf5
