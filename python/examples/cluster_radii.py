"""The radii that hold 10%, 50% and 90% of a star cluster's mass, as it evolves."""

import orrery

simulation = orrery.Simulation("plummer", n=512, integrator="hermite", softening=0)

print("time    r10    r50    r90   energy error")
for time in range(6):
    simulation.advance(until=time)
    now = simulation.diagnostics()
    radii = "".join(f"{radius:7.3f}" for radius in now.lagrangian_radii)
    print(f"{now.time:4.0f}{radii}   {now.energy_error:.1e}")
print(now.verdict)
