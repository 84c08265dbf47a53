// NumPy's .npz is a ZIP archive of .npy files, stored or deflated. The directory at its end lists them.
#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>

#include <utility>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/arrays/array_formats.hpp"
#include "io/arrays/npy.hpp"
#include "io/byte_order.hpp"
#include "io/input_file.hpp"
#include "io/other_columns.hpp"
#include "io/text/lines.hpp"

namespace orrery {
namespace {

constexpr size_t kLocalHeader = 30, kDirectoryEntry = 46, kEndRecord = 22, kLocator = 20;
constexpr uint64_t kInZip64 = 0xffffffff;
constexpr uint64_t kMostCompression = 1032;  // that deflate can reach
constexpr uint64_t kStored = 0, kDeflated = 8;

[[noreturn]] void fail_archive() { throw Error("the archive is cut off or damaged"); }

uint64_t number_at(std::string_view bytes, size_t offset, size_t width) {
  if (offset + width > bytes.size()) fail_archive();
  return load_unsigned(&bytes[offset], width, std::endian::little);
}

std::string_view read_piece(InputFile& file, uint64_t offset, uint64_t bytes) {
  if (offset > file.size() || bytes > file.size()) fail_archive();
  return file.read(offset, bytes, "the archive");
}

struct Entry {
  std::string name;
  uint64_t method, checksum, bytes, packed_bytes, offset;
};

uint64_t find_directory(InputFile& file) {
  const size_t length = std::min<uint64_t>(file.size(), (1 << 16) + kEndRecord);
  const std::string_view tail = read_piece(file, file.size() - length, length);
  const size_t end = tail.rfind("PK\5\6");
  if (end == std::string_view::npos) fail_archive();
  if (end < kLocator || !tail.substr(end - kLocator).starts_with("PK\6\7"))
    return number_at(tail, end + 16, 4);
  return number_at(read_piece(file, number_at(tail, end - kLocator + 8, 8), 56), 48, 8);
}

std::vector<Entry> read_directory(InputFile& file) {
  std::vector<Entry> entries;
  for (uint64_t at = find_directory(file); read_piece(file, at, 4) == "PK\1\2";) {
    if (entries.size() == kMostOtherColumns)
      throw Error(fmt::format("it has more than {} arrays", kMostOtherColumns));
    const std::string fixed(read_piece(file, at, kDirectoryEntry));
    const size_t name_bytes = number_at(fixed, 28, 2), extra_bytes = number_at(fixed, 30, 2);
    const std::string_view rest = read_piece(file, at + kDirectoryEntry, name_bytes + extra_bytes);
    Entry entry{std::string(rest.substr(0, name_bytes)),
                number_at(fixed, 10, 2),
                number_at(fixed, 16, 4),
                number_at(fixed, 24, 4),
                number_at(fixed, 20, 4),
                number_at(fixed, 42, 4)};
    // Sizes that do not fit 32 bits stand in the extra field with the number 1.
    size_t next = name_bytes;
    while (next < rest.size() && number_at(rest, next, 2) != 1) next += 4 + number_at(rest, next + 2, 2);
    for (uint64_t* size : {&entry.bytes, &entry.packed_bytes, &entry.offset}) {
      if (*size == kInZip64) *size = number_at(rest, std::exchange(next, next + 8) + 4, 8);
    }
    entries.push_back(std::move(entry));
    at += kDirectoryEntry + name_bytes + extra_bytes + number_at(fixed, 32, 2);
  }
  // Entries that overlap could unpack to any size.
  uint64_t unclaimed = file.size();
  for (const Entry& entry : entries) {
    if (entry.packed_bytes > unclaimed || entry.bytes / kMostCompression > entry.packed_bytes) fail_archive();
    unclaimed -= entry.packed_bytes;
  }
  return entries;
}

// zlib counts its input and output in 32 bits.
std::string inflated(std::string_view packed, uint64_t bytes) {
  std::string plain(bytes, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.next_out = reinterpret_cast<Bytef*>(plain.data());
  int status = inflateInit2(&stream, -MAX_WBITS);
  while (status == Z_OK) {
    stream.avail_in = static_cast<uInt>(std::min<uint64_t>(packed.size() - stream.total_in, 1 << 30));
    stream.avail_out = static_cast<uInt>(std::min<uint64_t>(bytes - stream.total_out, 1 << 30));
    status = inflate(&stream, Z_NO_FLUSH);
  }
  inflateEnd(&stream);
  if (status != Z_STREAM_END) fail_archive();
  return plain;
}

std::string unpack(InputFile& file, const Entry& entry) {
  if (entry.method != kStored && entry.method != kDeflated)
    throw Error("it is compressed in a way that NumPy does not use; save it with numpy.savez");
  require_host_memory(static_cast<double>(entry.bytes + entry.packed_bytes), excerpt(entry.name));
  const std::string_view local = read_piece(file, entry.offset, kLocalHeader);
  const uint64_t start = entry.offset + kLocalHeader + number_at(local, 26, 2) + number_at(local, 28, 2);
  const std::string_view packed = read_piece(file, start, entry.packed_bytes);
  std::string plain = entry.method == kStored ? std::string(packed) : inflated(packed, entry.bytes);
  if (crc32_z(0, reinterpret_cast<const Bytef*>(plain.data()), plain.size()) != entry.checksum)
    fail_archive();
  return plain;
}

// A single value may be the time or the units.
bool take_property(const NamedArray& array, FileContents& contents) {
  if (row_count(array) != 1 || array.columns.size() != 1) return false;
  const auto& values = array.columns.front().values;
  const auto* reals = std::get_if<std::vector<double>>(&values);
  const auto* integers = std::get_if<std::vector<int64_t>>(&values);
  const auto* texts = std::get_if<std::vector<std::string>>(&values);
  if (is_one_of(lower_case(array.name), "t time") && texts == nullptr) {
    contents.snapshot.time = reals != nullptr ? reals->front() : static_cast<double>(integers->front());
    return true;
  }
  if (array.name != "units" || texts == nullptr) return false;
  contents.state_units(parse_units(texts->front()));
  return true;
}

}  // namespace

bool is_npz(const InputFile& file) {
  const std::string_view head = file.head();
  return head.starts_with("PK\3\4") && head.size() > kLocalHeader &&
         head.substr(kLocalHeader, number_at(head, 26, 2)).ends_with(".npy");
}

void read_npz(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  std::vector<NamedArray> arrays;
  std::vector<std::string> left_out;
  for (const Entry& entry : read_directory(file)) {
    const std::string name = entry.name.substr(0, entry.name.rfind('.'));
    std::vector<NamedArray> found;
    if (entry.name.ends_with(".npy")) found = parse_npy(unpack(file, entry), name);
    if (found.empty()) left_out.push_back(name);
    for (NamedArray& array : found) {
      if (!take_property(array, contents)) arrays.push_back(std::move(array));
    }
  }
  // The bodies are as many as the masses or, with none by name, as the longest array's rows.
  size_t count = 0;
  for (const NamedArray& array : arrays) count = std::max(count, row_count(array));
  for (const NamedArray& array : arrays) {
    if (is_one_of(lower_case(array.name), "m mass masses") && row_count(array) > 1) count = row_count(array);
  }
  std::string on_its_side;
  std::erase_if(arrays, [&](const NamedArray& array) {
    if (row_count(array) != count) left_out.push_back(array.name);
    if (row_count(array) != count && array.columns.size() == count && on_its_side.empty())
      on_its_side = array.name;
    return row_count(array) != count;
  });
  const std::string about_rest =
      fmt::format("left out, which have no row for each of the {} bodies: {}", count, listed(left_out));
  try {
    bodies_from_arrays(std::move(arrays), settings, contents);
  } catch (const Error& error) {
    if (left_out.empty()) throw;
    if (!on_its_side.empty() && error.code() == ErrorCode::ColumnsNeeded) {
      throw Error(
          error.code(),
          fmt::format("{} has a column for each of the {} bodies, where a row is needed. Save its transpose",
                      excerpt(on_its_side), count));
    }
    throw Error(error.code(), fmt::format("{}. Arrays were {}", error.cause(), about_rest),
                error.suggestions());
  }
  if (!left_out.empty()) contents.notes.push_back(fmt::format("Arrays {}.", about_rest));
}

}  // namespace orrery
