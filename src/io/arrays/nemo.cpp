// NEMO's structured files are a row of items. Each has a magic number, a type, a tag, for an array its sizes
// up to a zero, and its data. Items of the types "(" and ")" open and close a set, such as a SnapShot.
#include <fmt/format.h>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/arrays/array_formats.hpp"
#include "io/arrays/named_arrays.hpp"
#include "io/byte_order.hpp"
#include "io/input_file.hpp"
#include "io/other_columns.hpp"
#include "io/text/lines.hpp"

namespace orrery {
namespace {

constexpr uint64_t kSingle = 0x0992, kPlural = 0x0b92;
constexpr size_t kLongestHeading = 128;
constexpr size_t kRowsAtOnce = 1 << 14;

std::optional<std::endian> find_order(std::string_view head) {
  for (const std::endian order : kByteOrders) {
    if (head.size() < 4 || head[3] != '\0' || head.find_first_of("(acbshifld", 2) != 2) break;
    const uint64_t magic = load_unsigned(head.data(), 2, order);
    if (magic == kSingle || magic == kPlural) return order;
  }
  return {};
}

struct Item {
  char type = 0;
  std::string tag;
  uint64_t rows = 1, values = 1;
  uint64_t offset = 0;  // of its data

  size_t value_bytes() const {
    for (const auto& [letters, bytes] : {std::pair("()", 0), {"acb", 1}, {"sh", 2}, {"if", 4}, {"ld", 8}}) {
      if (std::string_view(letters).find(type) != std::string_view::npos) return bytes;
    }
    throw Error(fmt::format("the file is damaged: {} has a type that NEMO does not have", excerpt(tag)));
  }
  uint64_t end() const { return offset + values * value_bytes(); }
  bool is_real() const { return type == 'f' || type == 'd'; }
  bool is_number() const { return is_real() || type == 'i' || type == 's' || type == 'l'; }
};

Item read_heading(InputFile& file, uint64_t offset, std::endian order) {
  file.require(offset + 4, "an item");
  const std::string_view whole =
      file.read(offset, std::min<uint64_t>(kLongestHeading, file.size() - offset), "an item");
  const uint64_t magic = load_unsigned(whole.data(), 2, order);
  if (magic != kSingle && magic != kPlural)
    throw Error(fmt::format("the file is damaged: no item of NEMO starts at byte {}", offset));
  Item item{.type = whole[2]};
  std::string_view rest = whole.substr(4);
  const auto require = [&](bool holds) {
    if (!holds) throw Error(fmt::format("the file is cut off or damaged in the item at byte {}", offset));
  };
  if (item.type != ')') {
    require(rest.find('\0') != std::string_view::npos);
    item.tag = take_until(rest, std::string_view("\0", 1));
  }
  for (bool is_first = true; magic == kPlural; is_first = false) {
    require(rest.size() >= 4);
    const uint64_t size = load<uint32_t>(rest, order);
    rest.remove_prefix(4);
    if (size == 0) break;
    require(size <= file.size() / item.values);
    item.values *= size;
    if (is_first) item.rows = size;
  }
  item.offset = offset + whole.size() - rest.size();
  file.require(item.end(), excerpt(item.tag));
  return item;
}

NamedArray read_array(InputFile& file, const Item& item, std::endian order) {
  const size_t width = item.values / item.rows, bytes = item.value_bytes();
  require_host_memory(static_cast<double>(item.values) * sizeof(double), item.tag);
  NamedArray array{item.tag == "Key" ? "id" : item.tag, std::vector<ExtraColumn>(width)};
  const auto fill = [&]<class T>(T (*load_one)(const char*, size_t, std::endian)) {
    for (ExtraColumn& column : array.columns) column.values = std::vector<T>(item.rows);
    for (size_t first = 0; first < item.rows; first += kRowsAtOnce) {
      const size_t rows = std::min<size_t>(kRowsAtOnce, item.rows - first);
      const char* data =
          file.read(item.offset + first * width * bytes, rows * width * bytes, item.tag).data();
      for (size_t c = 0; c < width; ++c) {
        auto& values = std::get<std::vector<T>>(array.columns[c].values);
        for (size_t k = 0; k < rows; ++k)
          values[first + k] = load_one(data + (k * width + c) * bytes, bytes, order);
      }
    }
  };
  item.is_real() ? fill(load_real) : fill(load_signed);
  return array;
}

// What one SnapShot holds.
struct Frame {
  double time = 0;
  std::vector<Item> arrays;

  bool has(std::string_view tag) const { return std::ranges::count(arrays, tag, &Item::tag) > 0; }
  bool has_bodies() const { return has("PhaseSpace") || has("Position"); }
};

// Later frames often leave out the masses, and some hold only diagnostics.
std::pair<Frame, size_t> find_first_frame(InputFile& file, std::endian order) {
  Frame first, frame;
  size_t count = 0;
  std::vector<std::string> sets;
  for (uint64_t offset = 0; offset < file.size() || !sets.empty();) {
    Item item = read_heading(file, offset, order);
    offset = item.end();
    const auto is_in = [&](std::string_view set) {
      return sets.size() == 2 && sets[0] == "SnapShot" && sets[1] == set;
    };
    if (item.type == '(') {
      if (sets.size() == 16) throw Error("the file is damaged: its sets do not close");
      sets.push_back(item.tag);
    } else if (item.type == ')') {
      if (sets.empty()) throw Error("the file is damaged: it closes a set that is not open");
      sets.pop_back();
      if (sets.empty() && frame.has_bodies() && count++ == 0) first = frame;
      if (sets.empty()) frame = {};
    } else if (is_in("Parameters") && item.tag == "Time" && item.is_real()) {
      frame.time =
          load_real(file.read(item.offset, item.value_bytes(), "the time").data(), item.value_bytes(), order);
    } else if (is_in("Particles") && item.tag != "CoordSystem" && frame.arrays.size() < kMostOtherColumns) {
      frame.arrays.push_back(std::move(item));
    }
  }
  return {first, count};
}

}  // namespace

bool is_nemo(const InputFile& file) { return find_order(file.head()).has_value(); }

void read_nemo(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  const std::endian order = *find_order(file.head());
  const auto [frame, count] = find_first_frame(file, order);
  if (count == 0) throw Error("it is a file of NEMO, but has no SnapShot with positions");
  if (!frame.has("Mass")) throw Error("its first SnapShot has no masses; NEMO's snapmass adds them");
  const uint64_t bodies = std::ranges::find(frame.arrays, "Mass", &Item::tag)->rows;
  std::vector<NamedArray> arrays;
  std::vector<std::string> left_out;
  for (const Item& item : frame.arrays) {
    if (!item.is_number() || item.rows != bodies || item.values / item.rows > 6) {
      left_out.push_back(item.tag);
      continue;
    }
    arrays.push_back(read_array(file, item, order));
    if (item.tag != "PhaseSpace") continue;
    std::vector<ExtraColumn> both = std::move(arrays.back().columns);
    const auto start = std::make_move_iterator(both.begin()), end = std::make_move_iterator(both.end());
    arrays.back() = {"Position", {start, start + std::ssize(both) / 2}};
    arrays.push_back({"Velocity", {start + std::ssize(both) / 2, end}});
  }
  if (arrays.size() < 3)
    throw Error("its first SnapShot does not have a mass, a position and a velocity for each body");
  bodies_from_arrays(std::move(arrays), {.other_columns = settings.other_columns}, contents);
  contents.snapshot.time = frame.time;
  if (!left_out.empty()) contents.notes.push_back(fmt::format("Items left out: {}.", listed(left_out)));
  if (count > 1)
    contents.notes.push_back(
        fmt::format("The first of its {} snapshots is taken; NEMO's snaptrim picks another.", count));
}

}  // namespace orrery
