"""Two galaxies collide, and pynbody measures how far their discs spread. The argument is the number of bodies."""

import sys

import numpy as np
import pynbody

import orrery

simulation = orrery.Simulation("collision", n=int(sys.argv[1]) if len(sys.argv) > 1 else 100_000)
disc_ids = simulation.ids[simulation.kinds == "disc"]

for megayears in (0, 300, 600):
    simulation.advance(until=f"{megayears}Myr")
    path = f"merger_{megayears:04d}.hdf5"
    simulation.save(path, overwrite=True)

    snapshot = pynbody.load(path)
    snapshot.physical_units()
    discs = snapshot[np.isin(snapshot["iord"], disc_ids)]
    print(
        f"{snapshot.properties['time'].in_units('Myr'):4.0f} Myr: {float(discs['mass'].sum()):.3g} Msun of disc stars, "
        f"half within {float(np.median(discs['r'])):.0f} kpc and 99% within {float(np.quantile(discs['r'], 0.99)):.0f} kpc"
    )
