// Fortran records, each between two copies of its length: the header, positions, velocities, ids, and the
// masses that the header's table leaves at zero. Format 2 puts a record with a four-letter label before each.
#include "io/gadget/gadget_binary.hpp"

#include <fmt/format.h>

#include <set>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/byte_order.hpp"
#include "io/gadget/parts.hpp"
#include "io/input_file.hpp"
#include "io/other_columns.hpp"

namespace orrery {
namespace {

constexpr size_t kMarkerBytes = 4;
constexpr size_t kLabelBytes = 16;  // a whole record: the label and the next record's size
constexpr size_t kClassicHeader = 256;
constexpr size_t kValuesAtOnce = 1 << 15;

// GADGET-4's header has 24 bytes for each type, then 32 or 48 more. Zero if no number of types fits.
size_t gadget4_types(size_t header_bytes) {
  for (const size_t rest : {32, 48}) {
    if (header_bytes > rest && header_bytes <= 24 * kMostTypes && (header_bytes - rest) % 24 == 0) {
      return (header_bytes - rest) / 24;
    }
  }
  return 0;
}

struct Encoding {
  std::endian order;
  bool has_labels;
};

std::optional<Encoding> find_encoding(std::string_view head) {
  if (head.size() < 2 * kMarkerBytes) return {};
  for (const std::endian order : kByteOrders) {
    const size_t length = load<uint32_t>(head, order);
    if (length == 8 && head.substr(kMarkerBytes, 4) == "HEAD") return Encoding{order, true};
    if (length != kClassicHeader && gadget4_types(length) == 0) continue;
    const bool is_cut_off = head.size() < length + 2 * kMarkerBytes;
    if (is_cut_off ? length == kClassicHeader
                   : load<uint32_t>(&head[kMarkerBytes + length], order) == length) {
      return Encoding{order, false};
    }
  }
  return {};
}

PartHeader parse_classic_header(const char* bytes, std::endian order) {
  PartHeader header{.types = std::vector<PartHeader::Type>(kStandardTypes),
                    .time = load<double>(bytes + 72, order),
                    .redshift = load<double>(bytes + 80, order),
                    .box_size = load<double>(bytes + 128, order),
                    .omega_matter = load<double>(bytes + 136, order),
                    .part_count = load<int32_t>(bytes + 124, order)};
  // The totals' high words are left out: they are zero below the limit on bodies, or junk in old files.
  for (size_t t = 0; t < kStandardTypes; ++t) {
    header.types[t] = {load<uint32_t>(bytes + 4 * t, order), load<uint32_t>(bytes + 96 + 4 * t, order),
                       load<double>(bytes + 24 + 8 * t, order)};
  }
  header.is_cosmological = looks_cosmological(header, load<double>(bytes + 144, order));
  return header;
}

PartHeader parse_gadget4_header(const char* bytes, size_t types, std::endian order) {
  const char* rest = bytes + 24 * types;
  PartHeader header{.time = load<double>(rest, order),
                    .redshift = load<double>(rest + 8, order),
                    .box_size = load<double>(rest + 16, order),
                    .part_count = load<int32_t>(rest + 24, order)};
  for (size_t t = 0; t < types; ++t) {
    header.types.push_back({load<uint64_t>(bytes + 8 * t, order),
                            load<uint64_t>(bytes + 8 * (types + t), order),
                            load<double>(bytes + 8 * (2 * types + t), order)});
  }
  header.is_cosmological = looks_cosmological(header, 0);
  return header;
}

struct Block {
  std::string_view label;
  std::string_view what;
  uint64_t values = 0;
  bool is_needed = true;
  uint64_t offset = 0;
  size_t width = 0;  // of a value: 4 or 8; zero until the block is found
};

// One file, with its records checked and its blocks found.
class GadgetFile {
 public:
  explicit GadgetFile(const std::filesystem::path& path) : file_(path) {
    const auto encoding = find_encoding(file_.head());
    if (!encoding) throw Error("it is not a GADGET file");
    encoding_ = *encoding;
    read_header();
    find_blocks();
  }

  const PartHeader& header() const { return header_; }

  void read_bodies(Snapshot& bodies, size_t first) {
    read_vectors(blocks_[0], bodies.position.data() + first);
    read_vectors(blocks_[1], bodies.velocity.data() + first);
    const size_t id_width = blocks_[2].width;
    if (id_width != 0) {
      for_each_item(blocks_[2].offset, header_.count(), id_width, [&](size_t k, const char* bytes) {
        bodies.id[first + k] =
            id_width == 4 ? load<uint32_t>(bytes, order()) : load<uint64_t>(bytes, order());
      });
    }
    const size_t mass_width = blocks_[3].width;
    uint64_t offset = blocks_[3].offset;
    for (const PartHeader::Type& type : header_.types) {
      if (type.mass == 0) {
        for_each_item(offset, type.count, mass_width, [&](size_t k, const char* bytes) {
          bodies.mass[first + k] = load_real(bytes, mass_width, order());
        });
        offset += type.count * mass_width;
      }
      first += type.count;
    }
  }

  // Blocks of one number for each gas particle or for each body. The names of the rest go to `left_out`.
  void read_other_blocks(Snapshot& bodies, size_t first, std::set<std::string>& left_out) {
    for (const OtherBlock& block : others_) {
      const bool is_of_gas = is_one_of(block.name, "U RHO NE NH NHP NHE NHEP NHEQ TEMP HSML SFR ENDT");
      const uint64_t count = is_of_gas ? header_.types[0].count : header_.count();
      if (block.bytes == 0) continue;
      if (!(is_of_gas || is_one_of(block.name, "POT TSTP")) ||
          (block.bytes != 4 * count && block.bytes != 8 * count)) {
        left_out.insert(block.name);
        continue;
      }
      require_host_memory(static_cast<double>(bodies.size()) * sizeof(double), "the block " + block.name);
      std::vector<double>& values = *other_column<double>(bodies, block.name);
      const size_t width = block.bytes / count;
      for_each_item(block.offset, count, width, [&](size_t k, const char* bytes) {
        values[first + k] = load_real(bytes, width, order());
      });
    }
  }

 private:
  struct OtherBlock {
    std::string name;
    uint64_t offset, bytes;
  };

  // Without labels, only the gas's first two blocks are the same in every version of GADGET.
  void pass_other_block(std::string name) {
    if (!encoding_.has_labels) {
      const bool is_known = header_.types[0].count > 0 && others_.size() < 2;
      name = !is_known ? "a block with no label" : others_.empty() ? "U" : "RHO";
    }
    const uint64_t bytes = marker(next_, "a further block");
    const uint64_t offset = pass_record(bytes, "a further block");
    if (others_.size() < kMostOtherColumns) others_.push_back({std::move(name), offset, bytes});
  }

  std::endian order() const { return encoding_.order; }

  uint32_t marker(uint64_t offset, std::string_view what) {
    return load<uint32_t>(file_.read(offset, kMarkerBytes, what), order());
  }

  // Moves past the record at next_, and returns where its contents start.
  uint64_t pass_record(uint64_t bytes, std::string_view what) {
    const uint64_t start = next_ + kMarkerBytes;
    if (marker(start + bytes, what) != static_cast<uint32_t>(bytes)) {
      throw Error(fmt::format("the file is damaged: the lengths before and after {} differ", what));
    }
    next_ = start + bytes + kMarkerBytes;
    return start;
  }

  void read_header() {
    next_ = encoding_.has_labels ? kLabelBytes : 0;
    const size_t bytes = marker(next_, "the header");
    const size_t types = gadget4_types(bytes);
    if (bytes != kClassicHeader && types == 0)
      throw Error(fmt::format("its header has {} bytes, not 256", bytes));
    const char* data = file_.read(pass_record(bytes, "the header"), bytes, "the header").data();
    header_ = types == 0 ? parse_classic_header(data, order()) : parse_gadget4_header(data, types, order());
  }

  // The record's length gives the precision. Past 4 GiB it wraps round.
  void take_block(Block& block) {
    const uint32_t stated = marker(next_, block.what);
    for (const size_t width : {4, 8}) {
      if (static_cast<uint32_t>(block.values * width) != stated) continue;
      block.offset = pass_record(block.values * width, block.what);
      block.width = width;
      return;
    }
    throw Error(fmt::format("{} take {} bytes, but its header's counts call for {} or {}", block.what, stated,
                            4 * block.values, 8 * block.values));
  }

  void find_blocks() {
    const uint64_t count = header_.count();
    if (count == 0) return;
    uint64_t own_masses = 0;
    for (const PartHeader::Type& type : header_.types) own_masses += type.mass == 0 ? type.count : 0;
    blocks_ = {{{"POS ", "the positions", 3 * count},
                {"VEL ", "the velocities", 3 * count},
                {"ID  ", "the ids", count, !encoding_.has_labels},
                {"MASS", "the masses", own_masses, own_masses > 0}}};
    const auto is_missing = [](const Block& block) { return block.is_needed && block.width == 0; };
    // The blocks that are not used are walked too, so that a cut-off file is noticed.
    while (next_ < file_.size()) {
      auto block = std::ranges::find_if(blocks_, is_missing);
      if (block == blocks_.end() && 24 * count > UINT32_MAX) break;
      std::string_view label;
      if (encoding_.has_labels) {
        label = file_.read(pass_record(8, "a block's label"), 4, "a block's label");
        block = std::ranges::find(blocks_, label, &Block::label);
      }
      if (block != blocks_.end() && block->values > 0) {
        take_block(*block);
      } else {
        pass_other_block(std::string(trim(label)));
      }
    }
    if (const auto block = std::ranges::find_if(blocks_, is_missing); block != blocks_.end()) {
      throw Error(fmt::format("the file is cut off: {} are missing", block->what));
    }
  }

  template <class Visit>
  void for_each_item(uint64_t offset, size_t count, size_t item_bytes, const Visit& visit) {
    for (size_t done = 0; done < count; done += kValuesAtOnce) {
      const size_t items = std::min(kValuesAtOnce, count - done);
      const char* bytes = file_.read(offset + done * item_bytes, items * item_bytes, "the bodies").data();
      for (size_t k = 0; k < items; ++k) visit(done + k, bytes + k * item_bytes);
    }
  }

  void read_vectors(const Block& block, Vec3d* vectors) {
    const size_t width = block.width;
    for_each_item(block.offset, block.values / 3, 3 * width, [&](size_t k, const char* bytes) {
      for (int axis = 0; axis < 3; ++axis) vectors[k][axis] = load_real(bytes + axis * width, width, order());
    });
  }

  InputFile file_;
  Encoding encoding_{.order = std::endian::native};
  PartHeader header_;
  std::array<Block, 4> blocks_;
  std::vector<OtherBlock> others_;
  uint64_t next_ = 0;
};

}  // namespace

bool is_gadget1(const InputFile& file) {
  const auto encoding = find_encoding(file.head());
  return encoding && !encoding->has_labels;
}

bool is_gadget2(const InputFile& file) {
  const auto encoding = find_encoding(file.head());
  return encoding && encoding->has_labels;
}

void read_gadget(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  std::set<std::string> left_out;
  const auto read_header = [](const auto& path) { return GadgetFile(path).header(); };
  const auto read_bodies = [&](const auto& path, const PartHeader& header, Snapshot& bodies, size_t first) {
    GadgetFile part(path);
    if (part.header().count() != header.count()) throw Error("the file changed while it was read");
    part.read_bodies(bodies, first);
    if (settings.other_columns) part.read_other_blocks(bodies, first, left_out);
  };
  describe_run(read_parts(file.path(), {read_header, read_bodies}, contents), contents);
  note_other_columns(contents);
  if (!left_out.empty())
    contents.notes.push_back(fmt::format("Blocks left out: {}.", listed({left_out.begin(), left_out.end()})));
}

}  // namespace orrery
