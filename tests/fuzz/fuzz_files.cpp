// Any bytes, read as a file, give bodies or an Error; and bodies that were read survive being written as CSV.
// ORRERY_FUZZ_FOLDER names a scratch folder, whose "corpus" is filled with the tests' own files at the start.
// What follows kBeside in an input goes into each file that a reader looks for beside the one it is given.
#include <fmt/format.h>

#include <cstdlib>
#include <fstream>

#include "core/error.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/made_files.hpp"
#include "io/other_columns.hpp"

namespace {

using namespace orrery;
namespace fs = std::filesystem;

constexpr std::string_view kBeside = "\n--beside--\n";
constexpr const char* kInput = "single.40_1.0";
constexpr std::array kNamesBeside{"binary.40_1.0", "single.40_1.param", "single.40_1.0-orrery.txt"};

fs::path scratch_folder() {
  const char* folder = std::getenv("ORRERY_FUZZ_FOLDER");
  return folder != nullptr ? folder : ".";
}

fs::path save(const fs::path& name, std::string_view bytes) {
  const fs::path path = scratch_folder() / name;
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

std::string with_file_beside(const std::string& input, std::string_view beside) {
  return fmt::format("{}{}{}", input, kBeside, beside);
}

std::string tipsy_with_forces(Snapshot bodies) {
  bodies.settings["potential"] = "point(mass=2)";
  write_snapshot(scratch_folder() / "seed.tipsy", bodies, true);
  return with_file_beside(std::string(InputFile(scratch_folder() / "seed.tipsy").head()),
                          InputFile(scratch_folder() / "seed.tipsy-orrery.txt").head());
}

void write_seeds() {
  using namespace test;
  const Snapshot bodies = seven_bodies();
  const std::string pair = " ## N_BINARY 1 Time[NB] 2.0\n 7 8 107 3 1 10 0 0 0 5 0 4 0 0 0 1 0 4 0 1\n";
  std::vector<std::string> seeds{
      gadget_file(bodies),
      gadget_file(bodies, {}, 0, 2),
      gadget_file(bodies, {.order = std::endian::big, .has_labels = true, .is_double = true, .redshift = 1}),
      gadget_file(bodies, {.has_long_ids = true, .has_gadget4_header = true}),
      tipsy_file(bodies),
      tipsy_file(bodies, {.order = std::endian::little, .is_padded = false, .is_double = true}),
      horizons_file({.has_labels = false}),
      pair,
      with_file_beside(" ## N_SINGLE 1 Time[NB] 2.0\n 1 2 -20 0 0 0 -1 0\n", pair),
      with_file_beside(
          tipsy_file(bodies),
          "achOutName = \"single.40_1\"\ndSoft = 0.1 # a\ndKpcUnit = 2\ndMsolUnit = 1e5\nbComove = 1\n"),
      tipsy_with_forces(bodies),
      "a,e,i,node,peri,M,f,epoch_cal\n2,0,10,20,30,40,40,2023-02-25T12:00\n3,0,10,20,30,0,0,20230225.5\n",
      horizons_file() + horizons_file({.target = "Sun (10)", .units = "KM-S", .is_csv = true}),
      horizons_file({.centre = "Sun (10)", .has_elements = true}),
      horizons_file(
          {.properties = " Mass (10^20 kg) = 1.08 (10^-4)\n", .is_csv = true, .has_elements = true}),
      "-----------\n" + mpcorb_row("(1) Ceres") + mpcorb_row("", "J9611"),
      std::string("full_name,spkid,a [km],e,i,om,w,ma,tp,q,epoch,neo\n") +
          "A,7,2,0.5,10,20,30,40,2460000,,,Y\nB,8,,1,9,8,7,,60000,1,60001,\n",
      "2\n4e11\n1e11 0 0 3e4 6e24 earth.gif\n0 0 0 0 2e30 sun.gif\nProse.\n",
      "0.5 3 50 80 1 2\n1.5 1 2 3 4 5 -6\n1.5 2 2 3 4 5 -6\n1.5 3 2 3 4 5 -6\nTotal 4.5 6 6 9 12 15 -18\n",
      "id,type,m,x,y,z,vx,vy,vz,n,Z,note\nHD1,G2V,1,2,3,4,5,6,7,8,0.5,a\n-3,moon,1,2,3,4,5,6,7,9,,007\n",
      "m,x,y,z,vx,vy,vz,id,kind,name,units=3au 2kg km/s | time=2 | a=%7c\n1,2,3,4,5,6,7,8,dark,\"'=A\",\n",
      "# units: cluster\nt m (kg) x [au] y z vx_km_s vy vz radius\n0 1 2 3 4 5 6 7 8\n"};
  for (const std::string& table : two_bodies_as_tables()) seeds.push_back(table);
  for (const std::string& file : two_bodies_from_programs()) seeds.push_back(file);
  fs::create_directories(scratch_folder() / "corpus");
  for (size_t k = 0; k < seeds.size(); ++k) save(fmt::format("corpus/seed-{}", k), seeds[k]);
}

void require_round_trip(const Snapshot& bodies) {
  const fs::path path = scratch_folder() / "again.csv";
  write_snapshot(path, bodies, true);
  const Snapshot again = read_snapshot(path).snapshot;
  // The number that stands in for a text id is chosen afresh.
  const bool has_given_ids =
      std::ranges::any_of(bodies.extra, [](const auto& one) { return one.info == kGivenId; });
  const bool is_same = again.mass == bodies.mass && again.position == bodies.position &&
                       again.velocity == bodies.velocity && (again.id == bodies.id || has_given_ids) &&
                       again.kind == bodies.kind && again.time == bodies.time &&
                       (again.units == bodies.units || bodies.units_are_doubtful);
  if (!is_same) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  write_seeds();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const size_t end = bytes.find(kBeside);
  const fs::path path = save(kInput, bytes.substr(0, end));
  for (const char* name : kNamesBeside) {
    if (end == std::string_view::npos) {
      fs::remove(scratch_folder() / name);
    } else {
      save(name, bytes.substr(end + kBeside.size()));
    }
  }
  FileContents contents;
  try {
    contents = read_snapshot(path);
  } catch (const Error&) {
    return 0;
  }
  require_round_trip(contents.snapshot);
  return 0;
}
