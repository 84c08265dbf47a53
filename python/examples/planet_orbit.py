"""A planet on an eccentric orbit, checked against Kepler's laws."""

import numpy as np

import orrery

eccentricity = 0.6
sun_mass, planet_mass = 1.0, 1e-3
gravitational_constant = 4 * np.pi**2 / 1.0000378  # in au, solar masses and Julian years
mu = gravitational_constant * (sun_mass + planet_mass)

# At perihelion, with a semi-major axis of 1 au.
simulation = orrery.Simulation(
    masses=[sun_mass, planet_mass],
    positions=np.array([[0, 0, 0], [1 - eccentricity, 0, 0]]),
    velocities=np.array([[0, 0, 0], [0, np.sqrt(mu * (1 + eccentricity) / (1 - eccentricity)), 0]]),
    names=["Sun", "Planet"],
    units="solar",
)
period = 2 * np.pi / np.sqrt(mu)

distances = []
for time in np.linspace(0, period, 101):
    simulation.advance(until=time)
    sun, planet = simulation.positions
    distances.append(np.linalg.norm(planet - sun))

print(f"perihelion {min(distances):.5f} au, aphelion {max(distances):.5f} au")
print(f"energy error {simulation.diagnostics().energy_error:.1e}")
