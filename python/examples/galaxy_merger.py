"""Two galaxies collide, and pynbody measures how far their discs spread. Usage: galaxy_merger.py [N]"""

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
    time = snapshot.properties["time"].in_units("Myr")
    mass = float(discs["mass"].sum())
    half, most = np.quantile(np.asarray(discs["r"]), [0.5, 0.99])
    print(f"{time:4.0f} Myr: {mass:.3g} Msun in discs, half within {half:.0f} kpc, 99% within {most:.0f} kpc")
