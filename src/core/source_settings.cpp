#include "core/source_settings.hpp"

#include "core/snapshot.hpp"

namespace orrery {

std::vector<Parameter> SourceSettings::parameters() {
  return {
      {.name = "n",
       .help = "Number of bodies in a scene",
       .field = &n,
       .min = 1,
       .max = kMaxBodies,
       .live = false},
      {.name = "seed", .help = "Seed of a scene's random numbers", .field = &seed, .min = 0, .live = false},
      {.name = "units", .help = "Units of a file that does not state them", .field = &units, .live = false},
      {.name = "columns",
       .help = "Columns of a text file or a NumPy array, such as id,mass,x,y,z,vx,vy,vz; - skips one",
       .field = &columns,
       .live = false},
      {.name = "skip_rows",
       .help = "Lines at the top of a text file to pass over",
       .field = &skip_rows,
       .min = 0,
       .live = false},
      {.name = "other_columns",
       .help = "Keep a file's other columns and datasets with their bodies",
       .field = &other_columns,
       .live = false},
      {.name = "tipsy_softening",
       .help = "What a Tipsy file's eps is: a Plummer length, or half the reach of ChaNGa's spline",
       .field = &tipsy_softening,
       .live = false,
       .choices = {"auto", "plummer", "spline"}},
  };
}

}  // namespace orrery
