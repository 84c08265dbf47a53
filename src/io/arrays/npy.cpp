// NumPy's .npy: a magic word, a version, the length of a header, the header as a Python dictionary with
// "descr", "fortran_order" and "shape", and the values.
#include "io/arrays/npy.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/arrays/array_formats.hpp"
#include "io/byte_order.hpp"
#include "io/input_file.hpp"
#include "io/other_columns.hpp"
#include "io/text/cells.hpp"

namespace orrery {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr uint64_t kMostValues = uint64_t{1} << 40;

[[noreturn]] void fail_header() { throw Error("the header of a NumPy array in it is cut off or damaged"); }

// A type such as '<f8', and its place in a record.
struct Member {
  std::string name;
  char kind = 0;
  std::endian order = std::endian::little;
  uint64_t bytes = 0, count = 1, offset = 0;

  bool is_readable() const {
    if (kind == 'f') return bytes == 4 || bytes == 8;
    return kind == 'S' || kind == 'U' || (std::string_view("iub").find(kind) != kNone && bytes <= 8);
  }
};

std::string_view take_quoted(std::string_view& text) {
  if (std::ranges::count(text, '\'') < 2) fail_header();
  take_until(text, "'");
  return take_until(text, "'");
}

// "(4061, 8)", "(3,)" or "()".
std::vector<uint64_t> take_shape(std::string_view& text) {
  take_until(text, "(");
  std::vector<uint64_t> shape;
  uint64_t product = 1;
  for (const std::string_view cell : cells_of(take_until(text, ")"), ',')) {
    const auto size = parse_whole(cell.ends_with('L') ? cell.substr(0, cell.size() - 1) : cell);
    if (!size || *size > kMostValues / product) fail_header();
    product *= std::max<uint64_t>(1, *size);
    shape.push_back(*size);
  }
  return shape;
}

Member member_of(std::string_view name, std::string_view type) {
  if (type.size() < 2) fail_header();
  if (type[1] == 'O') return {.kind = 'O'};
  const uint64_t size = parse_whole(type.substr(2, type.find('[', 2) - 2)).value_or(0);
  if (size == 0 || size > (1 << 20)) fail_header();
  return {std::string(name), type[1], type[0] == '>' ? std::endian::big : std::endian::little,
          type[1] == 'U' ? 4 * size : size};
}

// "'<f8'", or "[('mass', '<f8'), ('pos', '<f4', (3,))]".
std::vector<Member> members_of(std::string_view text, const std::string& name) {
  if (!text.starts_with('[')) return {member_of(name, take_quoted(text))};
  std::vector<Member> members;
  for (uint64_t offset = 0; text.find('(') < text.find(']');) {
    const std::string_view title = take_quoted(text);
    if (text.find_first_of("[(") < text.find('\'') || members.size() == kMostOtherColumns)
      throw Error("its records are nested or have too many fields");
    Member& member = members.emplace_back(member_of(title, take_quoted(text)));
    if (text.starts_with(',')) {
      for (const uint64_t size : take_shape(text)) member.count *= size;
    }
    if (member.count > (1 << 20)) fail_header();
    member.offset = std::exchange(offset, offset + member.bytes * member.count);
  }
  if (members.empty()) fail_header();
  return members;
}

// NumPy's text is UTF-32, or bytes, padded with zeros.
std::string text_of(const char* bytes, const Member& member) {
  if (member.kind == 'S') return {bytes, std::find(bytes, bytes + member.bytes, '\0')};
  std::string text;
  for (size_t at = 0; at < member.bytes; at += 4) {
    const uint32_t code = load<uint32_t>(bytes + at, member.order) & 0x1fffff;
    if (code == 0) break;
    const int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    text += static_cast<char>(more == 0 ? code : (0xff80 >> more) | (code >> (6 * more)));
    for (int k = more - 1; k >= 0; --k) text += static_cast<char>(0x80 | ((code >> (6 * k)) & 0x3f));
  }
  return text;
}

ExtraColumn read_column(const char* first, uint64_t stride, uint64_t rows, const Member& member) {
  const auto gather = [&](const auto& load_one) {
    std::vector<decltype(load_one(first))> values(rows);
    for (size_t i = 0; i < rows; ++i) values[i] = load_one(first + i * stride);
    return values;
  };
  const auto whole = [&](const char* at) { return load_unsigned(at, member.bytes, member.order); };
  if (member.kind == 'f')
    return {{}, gather([&](const char* at) { return load_real(at, member.bytes, member.order); })};
  if (member.kind == 'i')
    return {{}, gather([&](const char* at) { return load_signed(at, member.bytes, member.order); })};
  if (member.kind == 'S' || member.kind == 'U')
    return {{}, gather([&](const char* at) { return text_of(at, member); })};
  std::vector<int64_t> values = gather([&](const char* at) { return static_cast<int64_t>(whole(at)); });
  if (std::ranges::min(values) >= 0) return {{}, std::move(values)};
  return {{}, gather([&](const char* at) { return fmt::to_string(whole(at)); })};
}

}  // namespace

std::vector<NamedArray> parse_npy(std::string_view bytes, const std::string& name) {
  if (bytes.size() < 12 || !bytes.starts_with(kNpyMagic)) fail_header();
  const size_t length_bytes = bytes[6] == 1 ? 2 : 4, start = 8 + length_bytes;
  const uint64_t length = load_unsigned(&bytes[8], length_bytes, std::endian::little);
  if (length > bytes.size() - start || length > (1 << 16)) fail_header();
  const std::string_view header = bytes.substr(start, length), data = bytes.substr(start + length);
  const auto after = [&](std::string_view key) {
    if (header.find(key) == kNone) fail_header();
    return trim(header.substr(header.find(key) + key.size()));
  };
  const std::vector<Member> members = members_of(after("'descr':"), name);
  std::string_view shape_text = after("'shape':");
  const std::vector<uint64_t> shape = take_shape(shape_text);
  const bool has_records = after("'descr':").starts_with('['),
             is_by_columns = after("'fortran_order':").starts_with('T');
  const uint64_t rows = shape.empty() ? 1 : shape[0], width = shape.size() == 2 ? shape[1] : 1;
  if (shape.size() > (has_records ? 1 : 2) || rows * width == 0 ||
      std::ranges::count(members, 'O', &Member::kind) > 0)
    return {};
  if (width > kMostOtherColumns) {
    throw Error(
        fmt::format("an array in it has {} rows of {} values; each body needs a row, so save it transposed",
                    rows, width));
  }
  const uint64_t record = members.back().offset + members.back().bytes * members.back().count;
  if (record == 0 || rows * width > data.size() / record)
    throw Error(
        fmt::format("the file is cut off: {} bytes do not hold an array of {} rows", data.size(), rows));

  std::vector<NamedArray> arrays;
  for (const Member& member : members) {
    const uint64_t columns = member.count * width;
    // Padding between fields has no name.
    if (has_records && member.name.empty()) continue;
    if (!member.is_readable() || columns == 0 || columns > kMostOtherColumns) return {};
    const size_t each =
        member.kind == 'S' || member.kind == 'U' ? sizeof(std::string) + member.bytes : sizeof(double);
    require_host_memory(static_cast<double>(rows * columns * each), fmt::format("an array of {} rows", rows));
    NamedArray& array = arrays.emplace_back(member.name);
    const bool is_strided = is_by_columns && width > 1;
    for (uint64_t c = 0; c < columns; ++c) {
      array.columns.push_back(
          read_column(data.data() + member.offset + c * member.bytes * (is_strided ? rows : 1),
                      is_strided ? record : record * width, rows, member));
    }
  }
  return arrays;
}

bool is_npy(const InputFile& file) { return file.head().starts_with(kNpyMagic); }

void read_npy(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  require_host_memory(static_cast<double>(file.size()), "the array");
  std::vector<NamedArray> arrays = parse_npy(file.read(0, file.size(), "the array"), "");
  if (arrays.empty()) {
    throw Error(
        "its array is empty, has over two dimensions, or holds objects or unusual numbers; save one row of "
        "float32 or float64 for each body");
  }
  bodies_from_arrays(std::move(arrays), settings, contents);
}

}  // namespace orrery
