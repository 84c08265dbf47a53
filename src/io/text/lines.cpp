#include "io/text/lines.hpp"

#include <fmt/format.h>

#include "core/error.hpp"

namespace orrery {
namespace {

constexpr size_t kBlockBytes = 1 << 20;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

char line_ending(std::string_view head) { return head.find('\n') == std::string_view::npos ? '\r' : '\n'; }

// Returns the length of the whole lines.
size_t split_lines(std::string_view text, char ending, bool ends_file, uint64_t& count,
                   std::vector<Line>& lines) {
  size_t start = 0;
  while (start < text.size()) {
    const size_t end = text.find(ending, start);
    if (end == std::string_view::npos && !ends_file) break;
    std::string_view line = text.substr(start, end - start);
    start = std::min(text.size(), start + line.size() + 1);
    while (line.ends_with('\r') || line.ends_with('\x1a')) line.remove_suffix(1);
    if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    lines.push_back({line, ++count});
  }
  return start;
}

}  // namespace

std::vector<Line> first_lines(const InputFile& file) {
  std::vector<Line> lines;
  uint64_t count = 0;
  split_lines(file.head(), line_ending(file.head()), file.head().size() == file.size(), count, lines);
  return lines;
}

void for_each_line_block(InputFile& file, const std::function<void(std::span<const Line>)>& visit) {
  const char ending = line_ending(file.head());
  std::vector<Line> lines;
  uint64_t count = 0;
  for (uint64_t offset = 0; offset < file.size();) {
    const std::string_view block =
        file.read(offset, std::min<uint64_t>(kBlockBytes, file.size() - offset), "a line");
    lines.clear();
    offset += split_lines(block, ending, offset + block.size() == file.size(), count, lines);
    if (lines.empty()) throw Error(fmt::format("line {} is longer than 1 MiB", count + 1));
    visit(lines);
  }
}

std::string excerpt(std::string_view text) {
  constexpr size_t kLongest = 60;
  // The debug format escapes control characters and broken UTF-8, and adds double quotes.
  const std::string escaped = fmt::format("{:?}", text.substr(0, kLongest));
  return fmt::format("'{}{}'", escaped.substr(1, escaped.size() - 2), text.size() > kLongest ? "..." : "");
}

}  // namespace orrery
