#include "io/unsupported.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/byte_order.hpp"

namespace orrery {
namespace {

struct Unsupported {
  std::string_view start;
  std::string_view name;
  std::string_view way_out;
};

constexpr std::string_view kThroughAstropy =
    "Export its table with astropy: Table.read(path).write('bodies.ecsv')";

constexpr auto kKnown = std::to_array<Unsupported>({
    {"REBOUND Binary File", "a binary file of REBOUND",
     "Open it with rebound.Simulation(path), and export each particle's m, x, y, z, vx, vy and vz to CSV, "
     "with "
     "numpy.savetxt or pandas"},
    {"(Particle", "a snapshot of Starlab",
     "Export it with Starlab's dumbp, or with AMUSE's read_set_from_file(path, 'starlab') and a CSV file"},
    {")O+_06", "an input file of Mercury6",
     "Export each body's line of elements or coordinates to a table with a header, such as "
     "name,mass,a,e,i,peri,node,M,epoch"},
    {"## N_MERGER", "NBODY6++'s list of triples",
     "Export the three stars of each to a table, from the centre of mass and the relative motions"},
    {"SIMPLE  =", "a FITS file", kThroughAstropy},
    {"PAR1", "a Parquet file", "Export it with pandas: read_parquet(path).to_csv('bodies.csv')"},
    {"DAF/SPK", "a SPICE kernel", "Ask JPL Horizons for vector tables of its bodies"},
});

// Its first Fortran record has three or four counts: of bodies, of the output, of the run, and of parameters.
bool is_conf3(std::string_view head) {
  for (const std::endian order : kByteOrders) {
    const size_t length = head.size() < 32 ? 0 : load<uint32_t>(head, order);
    if ((length == 12 || length == 16) && load<uint32_t>(&head[4 + length], order) == length) return true;
  }
  return false;
}

}  // namespace

void refuse_unsupported(const InputFile& file) {
  const auto refuse = [](std::string_view name, std::string_view way_out) {
    throw Error(ErrorCode::UnsupportedFile,
                fmt::format("it is {}, which Orrery does not read. {}", name, way_out));
  };
  for (const Unsupported& known : kKnown) {
    if (trim(file.head()).starts_with(known.start)) refuse(known.name, known.way_out);
  }
  if (trim(file.head()).starts_with('<') && file.head().find("<VOTABLE") != std::string_view::npos)
    refuse("a VOTable", kThroughAstropy);
  if (is_conf3(file.head())) {
    refuse("NBODY6's conf.3 or OUT3",
           "Export its masses, positions and velocities to a table, for example with NEMO's u3tos or with "
           "scipy.io.FortranFile and numpy.savetxt");
  }
}

}  // namespace orrery
