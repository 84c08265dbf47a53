#include "io/hdf5/hdf5_objects.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <array>
#include <cstring>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"

namespace orrery::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, int64_t>);

constexpr uint64_t kMostCompression = 2000;  // deflate reaches 1032
constexpr size_t kMostAttributeValues = 1 << 16;

// The innermost entry of the error stack says most.
std::string last_problem() {
  std::string problem = "HDF5 gave no reason";
  const auto take_first = [](unsigned depth, const H5E_error2_t* entry, void* text) -> herr_t {
    if (depth == 0 && entry->desc) *static_cast<std::string*>(text) = entry->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, take_first, &problem);
  const auto after = [&](std::string_view mark, std::string_view ends) {
    const size_t at = problem.find(mark);
    std::string_view rest = at == std::string::npos ? "" : std::string_view(problem).substr(at + mark.size());
    return std::string(take_until(rest, ends));
  };
  if (std::string from_system = after("error message = '", "'"); !from_system.empty()) return from_system;
  if (const std::string needed = after("stored_eof = ", ","); !needed.empty()) {
    return fmt::format("the file is cut off: it has {} bytes, and needs {}", after("eof = ", ","), needed);
  }
  return problem;
}

template <class T>
T check(T result, std::string_view action, std::string_view name) {
  if (result >= 0) return result;
  if (name.empty()) throw Error(ErrorCode::DamagedFile, last_problem());
  throw Error(ErrorCode::DamagedFile, fmt::format("{} {} failed: {}", action, name, last_problem()));
}

hid_t native_type(Number number) {
  const std::array types{H5T_NATIVE_UINT8,  H5T_NATIVE_UINT16, H5T_NATIVE_INT32, H5T_NATIVE_UINT32,
                         H5T_NATIVE_UINT64, H5T_NATIVE_INT64,  H5T_NATIVE_DOUBLE};
  return types.at(static_cast<size_t>(number));
}

Handle text_type(size_t bytes) {
  Handle type(H5Tcopy(H5T_C_S1), "making", "a text type");
  check(H5Tset_size(type, bytes), "making", "a text type");
  check(H5Tset_cset(type, H5T_CSET_UTF8), "making", "a text type");
  return type;
}

Handle make_space(std::optional<size_t> rows, size_t width = 1) {
  const std::array<hsize_t, 2> shape{rows.value_or(0), width};
  return {rows ? H5Screate_simple(width > 1 ? 2 : 1, shape.data(), nullptr) : H5Screate(H5S_SCALAR), "making",
          "a shape"};
}

Handle file_access() {
  Handle list(H5Pcreate(H5P_FILE_ACCESS), "making", "a property list");
  // Many cluster file systems have no locks, and a file under its final name is never written to.
  check(H5Pset_file_locking(list, false, true), "making", "a property list");
  return list;
}

// HDF5 gives zeros for a virtual dataset whose source is gone.
void require_sources(hid_t dataset, hid_t creation, const std::string& name) {
  const auto get_text = [&](const auto& get) {
    std::string text(check(get(nullptr, 0), "reading", name), '\0');
    check(get(text.data(), text.size() + 1), "reading", name);
    return text;
  };
  const std::filesystem::path own =
      get_text([&](char* text, size_t size) { return H5Fget_name(dataset, text, size); });
  size_t count = 0;
  check(H5Pget_virtual_count(creation, &count), "reading", name);
  for (size_t k = 0; k < count; ++k) {
    const std::string source =
        get_text([&](char* text, size_t size) { return H5Pget_virtual_filename(creation, k, text, size); });
    if (std::error_code ignored;
        source != "." && !std::filesystem::exists(own.parent_path() / source, ignored)) {
      throw Error(ErrorCode::DamagedFile, fmt::format("its part {} is missing", source));
    }
  }
}

// HDF5's own message speaks only of the folder in which it looked for plug-ins.
void require_filters(hid_t dataset, const std::string& name) {
  const Handle creation(H5Dget_create_plist(dataset), "reading", name);
  for (int k = 0; k < H5Pget_nfilters(creation); ++k) {
    std::array<char, 64> title{};
    const H5Z_filter_t filter =
        H5Pget_filter2(creation, k, nullptr, nullptr, nullptr, title.size() - 1, title.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    throw Error(
        ErrorCode::UnsupportedFile,
        fmt::format(
            "reading {} failed: it is compressed with the filter {:?} (number {}), which this HDF5 library "
            "lacks. "
            "Save it again with gzip or no compression, or name the filter's plug-in folder in "
            "HDF5_PLUGIN_PATH",
            name, std::string_view(title.data()), filter));
  }
}

}  // namespace

std::unique_lock<std::mutex> lock_library() {
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  // HDF5's clean-up at exit crashes on a file that could not be closed, as on a full disk.
  [[maybe_unused]] static const herr_t once = H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

Handle::Handle(int64_t id, std::string_view action, std::string_view name) : id_(check(id, action, name)) {}

Handle::~Handle() {
  if (id_ >= 0) H5Idec_ref(id_);
}

void Handle::close() { check(H5Idec_ref(std::exchange(id_, -1)), "closing", ""); }

uint64_t Dataset::value_count() const {
  return check(H5Sget_simple_extent_npoints(Handle(H5Dget_space(handle_), "reading", name_)), "reading",
               name_);
}

Dataset::Holds Dataset::holds() const {
  const H5T_class_t type = H5Tget_class(Handle(H5Dget_type(handle_), "reading", name_));
  if (type == H5T_INTEGER || type == H5T_ENUM) return Holds::Integers;
  return type == H5T_FLOAT ? Holds::Reals : type == H5T_STRING ? Holds::Texts : Holds::Other;
}

uint64_t Dataset::row_count() const {
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  check(H5Sget_simple_extent_dims(Handle(H5Dget_space(handle_), "reading", name_), shape.data(), nullptr),
        "reading", name_);
  return shape[0];
}

void Dataset::require_shape(uint64_t rows, size_t width) const {
  std::array<hsize_t, H5S_MAX_RANK> shape{};
  const Handle space(H5Dget_space(handle_), "reading", name_);
  const int rank = check(H5Sget_simple_extent_dims(space, shape.data(), nullptr), "reading", name_);
  if (value_count() != rows * width || (rank > 1 && shape[0] != rows)) {
    throw Error(ErrorCode::DamagedFile,
                fmt::format("{} has {} rows and {} values, where {} rows of {} are expected", name_, shape[0],
                            value_count(), rows, width));
  }
  const Handle creation(H5Dget_create_plist(handle_), "reading", name_);
  if (H5Pget_layout(creation) == H5D_VIRTUAL) return require_sources(handle_, creation, name_);
  hsize_t file_bytes = 0;
  check(H5Fget_filesize(Handle(H5Iget_file_id(handle_), "reading", name_), &file_bytes), "reading", name_);
  if (rows * width / kMostCompression > file_bytes) {
    throw Error(ErrorCode::DamagedFile, fmt::format("{} counts {} rows, more than a file of {} bytes holds",
                                                    name_, rows, file_bytes));
  }
}

void Dataset::read_rows(RowType type, void* rows, size_t count) const {
  require_shape(count, type.width);
  if (count == 0 || H5Dread(handle_, native_type(type.number), H5S_ALL, H5S_ALL, H5P_DEFAULT, rows) >= 0)
    return;
  const std::string problem = last_problem();
  require_filters(handle_, name_);
  throw Error(ErrorCode::DamagedFile, fmt::format("reading {} failed: {}", name_, problem));
}

std::vector<std::string> Dataset::read_texts(size_t count) const {
  require_shape(count, 1);
  if (const Handle type(H5Dget_type(handle_), "reading", name_);
      H5Tget_class(type) == H5T_STRING && H5Tis_variable_str(type) == 0) {
    const size_t width = H5Tget_size(type);
    require_host_memory(2.0 * static_cast<double>(count) * static_cast<double>(width), name_);
    std::string bytes(count * width, '\0');
    check(H5Dread(handle_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, bytes.data()), "reading", name_);
    std::vector<std::string> texts(count);
    for (size_t k = 0; k < count; ++k) texts[k].assign(&bytes[k * width], strnlen(&bytes[k * width], width));
    return texts;
  }
  std::vector<char*> pointers(count);
  check(H5Dread(handle_, text_type(H5T_VARIABLE), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                static_cast<void*>(pointers.data())),
        "reading", name_);
  std::vector<std::string> texts;
  for (char* pointer : pointers) {
    texts.emplace_back(pointer ? pointer : "");
    H5free_memory(pointer);
  }
  return texts;
}

void Dataset::write_rows(RowType type, const void* rows, size_t first, size_t count) {
  if (count == 0) return;
  const std::array<hsize_t, 2> start{first, 0}, shape{count, type.width};
  const Handle space(H5Dget_space(handle_), "writing", name_);
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, shape.data(), nullptr), "writing",
        name_);
  check(H5Dwrite(handle_, native_type(type.number), make_space(count, type.width), space, H5P_DEFAULT, rows),
        "writing", "");
}

Group Group::open_file(const std::filesystem::path& path) {
  return {Handle(H5Fopen(path.string().c_str(), H5F_ACC_RDONLY, file_access()), "opening", ""), ""};
}

Group Group::create_file(const std::filesystem::path& path) {
  const Handle access = file_access();
  // The layout of HDF5 1.8 has checksums on its metadata, and attributes of any length.
  check(H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_V18), "making", "a property list");
  // With no buffer, a full disk shows in the write that meets it, not in a destructor.
  check(H5Pset_sieve_buf_size(access, 0), "making", "a property list");
  const Handle creation(H5Pcreate(H5P_FILE_CREATE), "making", "a property list");
  check(H5Pset_obj_track_times(creation, false), "making", "a property list");
  return {Handle(H5Fcreate(path.string().c_str(), H5F_ACC_TRUNC, creation, access), "creating", ""), ""};
}

bool Group::has(const std::string& member) const {
  return check(H5Lexists(handle_, member.c_str(), H5P_DEFAULT), "reading", name_of(member)) > 0;
}

std::vector<std::string> Group::members() const {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names), "reading", name_);
  return names;
}

std::vector<std::string> Group::datasets() const {
  std::vector<std::string> paths;
  const auto add = [](hid_t group, const char* path, const H5L_info_t*, void* list) -> herr_t {
    const hid_t object = H5Oopen(group, path, H5P_DEFAULT);
    if (object < 0) return 0;
    if (H5Iget_type(object) == H5I_DATASET) static_cast<std::vector<std::string>*>(list)->emplace_back(path);
    return H5Oclose(object);
  };
  check(H5Lvisit(handle_, H5_INDEX_NAME, H5_ITER_INC, add, &paths), "reading", name_);
  return paths;
}

Group Group::group(const std::string& member) const {
  if (!has(member)) throw Error(ErrorCode::DamagedFile, fmt::format("it has no group {}", name_of(member)));
  return {Handle(H5Gopen2(handle_, member.c_str(), H5P_DEFAULT), "opening", name_of(member)),
          name_of(member)};
}

Dataset Group::dataset(const std::string& member) const {
  if (!has(member)) throw Error(ErrorCode::DamagedFile, fmt::format("it has no dataset {}", name_of(member)));
  return {Handle(H5Dopen2(handle_, member.c_str(), H5P_DEFAULT), "opening", name_of(member)),
          name_of(member)};
}

std::vector<std::string> Object::attributes() const {
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5A_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Aiterate2(handle_, H5_INDEX_NAME, H5_ITER_INC, nullptr, add, &names), "reading", name_);
  return names;
}

std::optional<Handle> Object::find_attribute(const std::string& attribute) const {
  if (check(H5Aexists(handle_, attribute.c_str()), "reading", name_of(attribute)) == 0) return {};
  return Handle(H5Aopen(handle_, attribute.c_str(), H5P_DEFAULT), "reading", name_of(attribute));
}

std::vector<double> Object::numbers(const std::string& attribute) const {
  const std::string name = name_of(attribute);
  const auto found = find_attribute(attribute);
  if (!found) return {};
  const H5T_class_t type = H5Tget_class(Handle(H5Aget_type(*found), "reading", name));
  const size_t count =
      check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(*found), "reading", name)), "reading", name);
  if ((type != H5T_INTEGER && type != H5T_FLOAT) || count == 0 || count > kMostAttributeValues) return {};
  std::vector<double> values(count);
  check(H5Aread(*found, H5T_NATIVE_DOUBLE, values.data()), "reading", name);
  return values;
}

std::optional<double> Object::number(const std::string& attribute) const {
  const std::vector<double> values = numbers(attribute);
  return values.empty() ? std::nullopt : std::optional(values.front());
}

std::optional<std::string> Object::text(const std::string& attribute) const {
  const std::string name = name_of(attribute);
  const auto found = find_attribute(attribute);
  if (!found) return {};
  const Handle type(H5Aget_type(*found), "reading", name);
  const Handle space(H5Aget_space(*found), "reading", name);
  if (H5Tget_class(type) != H5T_STRING || H5Sget_simple_extent_npoints(space) != 1) return {};
  if (H5Tis_variable_str(type) > 0) {
    char* pointer = nullptr;
    check(H5Aread(*found, type, static_cast<void*>(&pointer)), "reading", name);
    std::string text = pointer ? pointer : "";
    H5free_memory(pointer);
    return text;
  }
  std::string text(H5Tget_size(type), '\0');
  check(H5Aread(*found, type, text.data()), "reading", name);
  return text.substr(0, text.find('\0'));
}

Group Group::add_group(const std::string& member) {
  // Without times, the same snapshot gives the same bytes.
  const Handle creation(H5Pcreate(H5P_GROUP_CREATE), "making", "a property list");
  check(H5Pset_obj_track_times(creation, false), "making", "a property list");
  return {Handle(H5Gcreate2(handle_, member.c_str(), H5P_DEFAULT, creation, H5P_DEFAULT), "creating",
                 name_of(member)),
          name_of(member)};
}

namespace {

Handle create_dataset(hid_t group, const std::string& member, hid_t type, hid_t space) {
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE), "making", "a property list");
  check(H5Pset_obj_track_times(creation, false), "making", "a property list");
  return {H5Dcreate2(group, member.c_str(), type, space, H5P_DEFAULT, creation, H5P_DEFAULT), "creating",
          member};
}

void write_attribute(hid_t group, const std::string& name, hid_t type, hid_t space, const void* values) {
  const Handle attribute(H5Acreate2(group, name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT), "creating",
                         name);
  check(H5Awrite(attribute, type, values), "writing", name);
}

}  // namespace

Dataset Group::add_dataset(const std::string& member, RowType type, size_t rows) {
  return {create_dataset(handle_, member, native_type(type.number), make_space(rows, type.width)),
          name_of(member)};
}

void Group::add(const std::string& member, const std::vector<std::string>& texts) {
  std::vector<const char*> starts(texts.size());
  std::ranges::transform(texts, starts.begin(), &std::string::c_str);
  const Handle type = text_type(H5T_VARIABLE);
  Handle dataset = create_dataset(handle_, member, type, make_space(texts.size()));
  check(H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, static_cast<const void*>(starts.data())),
        "writing", "");
  dataset.close();
}

void Object::set_numbers(const std::string& attribute, Number type, const void* values,
                         std::optional<size_t> count) {
  write_attribute(handle_, attribute, native_type(type), make_space(count), values);
}

void Object::set_text(const std::string& attribute, const std::string& text) {
  write_attribute(handle_, attribute, text_type(text.size() + 1), make_space({}), text.c_str());
}

}  // namespace orrery::hdf5
