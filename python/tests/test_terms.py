"""The force terms against galpy, in its natural units, where G is 1."""

import numpy as np
import pytest
from galpy import potential as galpy
from galpy.orbit import Orbit

import orrery

BAR = "bar(mass=0.4, half_length=1.1, width=0.2, height=0.15, angle=25, pattern_speed=0.9)"
HALO = "logarithmic(speed=1.1, radius=0.2, qy=0.9, qz=0.7)"


def galpy_bar():
    return galpy.SoftenedNeedleBarPotential(amp=0.4, a=1.1, b=0.2, c=0.15, pa=np.radians(25), omegab=0.9)


def galpy_halo():
    return galpy.LogarithmicHaloPotential(amp=1.1**2, core=0.2, b=0.9, q=0.7)


def galpy_orbit(forces, position, velocity, until):
    x, y, z = position
    radius = np.hypot(x, y)
    outward = (x * velocity[0] + y * velocity[1]) / radius
    around = (x * velocity[1] - y * velocity[0]) / radius
    orbit = Orbit([radius, outward, around, z, velocity[2], np.arctan2(y, x)])
    orbit.integrate(np.linspace(0, until, 201), forces, method="dop853")
    return np.array([orbit.x(until), orbit.y(until), orbit.z(until)])


def our_orbit(potential, position, velocity, until, mass=1e-12, **settings):
    simulation = orrery.Simulation(
        masses=[mass], positions=[position], velocities=[velocity], potential=potential, **settings
    )
    simulation.advance(until)
    assert simulation.diagnostics().verdict == "accurate"
    return simulation.positions[0]


METHODS = pytest.mark.parametrize(
    ("settings", "tolerance"),
    [
        ({"integrator": "radau"}, 1e-8),
        ({"integrator": "hermite"}, 1e-5),
        ({"integrator": "leapfrog", "dt": 1e-3}, 1e-4),
    ],
)


@METHODS
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("plummer(mass=2, radius=0.6)", lambda: galpy.PlummerPotential(amp=2, b=0.6)),
        (HALO, galpy_halo),
        (f"{HALO} + {BAR}", lambda: galpy_halo() + galpy_bar()),
    ],
)
def test_orbits_in_potentials(ours, theirs, settings, tolerance):
    start = ([1.0, 0.2, 0.1], [0.1, 0.9, 0.2], 10)
    assert np.abs(our_orbit(ours, *start, **settings) - galpy_orbit(theirs(), *start)).max() < tolerance


@METHODS
def test_a_moving_perturber(settings, tolerance):
    start = ([1.0, 0.0, 0.1], [0.1, 0.9, 0.0], 6)
    path = Orbit([4.0, -1.0, 0.3, 0.5, -0.1, 0.0])
    path.integrate(np.linspace(0, 8, 4001), galpy.NullPotential(), method="dop853")
    perturber = galpy.MovingObjectPotential(path, pot=galpy.PlummerPotential(amp=0.3, b=0.4))
    ours = f"{HALO} + plummer(mass=0.3, radius=0.4, x=4, z=0.5, vx=-1, vy=0.3, vz=-0.1)"
    theirs = galpy_orbit(galpy_halo() + perturber, *start)
    assert np.abs(our_orbit(ours, *start, **settings) - theirs).max() < tolerance


@pytest.mark.parametrize(
    "settings", [{"integrator": "radau"}, {"integrator": "hermite"}, {"integrator": "leapfrog", "dt": 2e-3}]
)
@pytest.mark.parametrize(
    ("keys", "options"),
    [("coulomb_log=4", {"const_lnLambda": 4}), ("radius=0.1", {"rhm": 0.1}), ("", {"rhm": 0.0})],
)
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("nfw(mass=8, radius=2)", lambda: galpy.NFWPotential(amp=8, a=2)),
        ("hernquist(mass=5, radius=1.5)", lambda: galpy.HernquistPotential(amp=10, a=1.5)),
    ],
)
def test_dynamical_friction(ours, theirs, keys, options, settings):
    start = ([2.0, 0.0, 0.3], [0.1, 0.7, 0.1], 15)
    host = theirs()
    friction = galpy.ChandrasekharDynamicalFrictionForce(
        GMs=0.005, dens=host, minr=0.3, maxr=3, nr=101, **options
    )
    expected = galpy_orbit(host + friction, *start)
    effect = np.abs(galpy_orbit(host, *start) - expected).max()
    assert effect > 0.1
    found = our_orbit(f"{ours} + chandrasekhar({keys})", *start, mass=0.005, **settings)
    assert np.abs(found - expected).max() < 2e-4 * effect


def test_an_error_has_a_code_and_a_suggestion():
    with pytest.raises(orrery.UsageError, match='units="galactic"') as caught:
        orrery.Simulation("figure-eight", potential="milky-way")
    assert caught.value.code == "units-needed"
    assert list(caught.value.suggestions) == [("units", "galactic")]
