"""Times each feature of the Python module, as a Markdown table. Usage: timings.py [N ...]"""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import orrery


def seconds(work: Callable[[], object], budget: float = 0.05) -> float:
    """The mean over as many calls as fit the budget, in the best of the doubling batches."""
    best, calls = float("inf"), 1
    while True:
        start = time.perf_counter()
        for _ in range(calls):
            work()
        taken = time.perf_counter() - start
        best, calls = min(best, taken / calls), 2 * calls
        if taken > budget:
            return best


def time_features(count: int, path: Path) -> dict[str, float]:
    simulation = orrery.Simulation("plummer", n=count, integrator="leapfrog")
    simulation.step()
    batch = max(1, 3000 // count)
    positions, masses = simulation.positions.astype("f4"), simulation.masses
    return {
        "make a scene": seconds(lambda: orrery.Simulation("plummer", n=count, integrator="leapfrog")),
        "`step()`": seconds(simulation.step),
        "one of many steps": seconds(lambda: simulation.step(batch)) / batch,
        "`positions`": seconds(lambda: simulation.positions),
        "`device_positions`": seconds(lambda: simulation.device_positions),
        "`diagnostics()`": seconds(simulation.diagnostics),
        "`accelerations`, NumPy": seconds(lambda: orrery.accelerations(positions, masses)),
        "`save`, HDF5": seconds(lambda: simulation.save(path, overwrite=True)),
        "open it": seconds(lambda: orrery.Simulation(path)),
    }


with tempfile.TemporaryDirectory() as folder:
    for row, count in enumerate([int(word) for word in sys.argv[1:]] or [3, 1000, 100_000]):
        times = time_features(count, Path(folder) / "bodies.hdf5")
        if row == 0:
            print(f"| N | {' | '.join(times)} |\n|{' --- |' * (1 + len(times))}")
        print(
            f"| {count:,} | {' | '.join(f'{1e3 * value:.3g} ms' for value in times.values())} |", flush=True
        )
