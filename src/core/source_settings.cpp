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
       .help = "Columns of a text file, such as id,mass,x,y,z,vx,vy,vz; - skips one",
       .field = &columns,
       .live = false},
  };
}

}  // namespace orrery
