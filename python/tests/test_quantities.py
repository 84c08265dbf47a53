"""Arrays that carry units are converted or refused, never stripped."""

from collections import UserList, deque

import numpy as np
import pytest
from numpy.testing import assert_allclose

import orrery

AU_PER_YEAR = 4.740470463533348  # in km/s
PLACES = np.array([[0.0, 0, 0], [1, 0, 0]])
SPEEDS = np.array([[0.0, 0, 0], [0, 29.78, 0]])


@pytest.fixture(params=["astropy.units", "unyt", "pynbody"])
def with_unit(request):
    library = pytest.importorskip(request.param)
    if request.param == "pynbody":
        return lambda values, unit: library.array.SimArray(values, unit.replace("/s", " s^-1"))
    return lambda values, unit: np.asarray(values) * library.Unit(unit)


def earth(with_unit, **changes):
    arrays = {
        "masses": with_unit(np.array([1.98841e30, 5.972e24], np.float32), "kg"),
        "positions": with_unit(PLACES * 149597870.7, "km"),
        "velocities": with_unit(SPEEDS, "km/s"),
        "units": "solar",
    }
    return orrery.Simulation(**{**arrays, **changes})


def test_arrays_are_converted(with_unit):
    simulation = earth(with_unit)
    assert_allclose(simulation.masses, [1, 3.0034e-6], rtol=1e-4)
    assert_allclose(simulation.positions, PLACES, rtol=1e-12)
    assert_allclose(simulation.velocities, SPEEDS / AU_PER_YEAR, rtol=1e-12)
    simulation.move(velocities=with_unit(SPEEDS * 500, "m/s"))
    assert_allclose(simulation.velocities, SPEEDS / 2 / AU_PER_YEAR, rtol=1e-12)


@pytest.mark.parametrize("sequence", [list, deque, UserList])
def test_a_sequence_of_quantities_is_converted(with_unit, sequence):
    simulation = earth(with_unit, velocities=sequence([[0, 0, 0], with_unit(SPEEDS[1], "km/s")]))
    assert_allclose(simulation.velocities, SPEEDS / AU_PER_YEAR, rtol=1e-12)


def test_forces_convert_too(with_unit):
    potential = orrery.potentials(
        with_unit(PLACES, "km"),
        with_unit([1e3, 0], "g"),
        targets=with_unit([[0, 200.0, 0]], "cm"),
        units="si",
    )
    assert_allclose(potential, [-6.6743e-11 / 2], rtol=1e-12)


def test_single_quantities_are_converted(with_unit):
    simulation = earth(with_unit, softening=with_unit(1495.978707, "km"), time=with_unit(31557600.0, "s"))
    assert (simulation.softening, simulation.time) == pytest.approx((1e-5, 1), rel=1e-12)


def test_astropys_mpc_is_a_milliparsec():
    units = pytest.importorskip("astropy.units")
    simulation = orrery.Simulation(masses=[1, 1], positions=PLACES, units="cluster", softening=5 * units.mpc)
    assert simulation.softening == pytest.approx(0.005)


def test_units_that_cannot_be_converted_are_refused(with_unit):
    with pytest.raises(orrery.UsageError, match="N-body units") as refusal:
        earth(with_unit, units=None)
    assert refusal.value.code == "units-needed"
    with pytest.raises(
        orrery.UsageError, match="velocities is in km, which cannot be converted to a velocity"
    ):
        earth(with_unit, velocities=with_unit(SPEEDS, "km"))


def test_an_array_with_no_unit_is_plain():
    positions = pytest.importorskip("pynbody").array.SimArray(PLACES)
    assert_allclose(orrery.Simulation(masses=[1, 1], positions=positions).positions, PLACES)


@pytest.mark.parametrize("name", ["masses", "ids"])
def test_masked_arrays_are_refused(name):
    arrays = {"masses": [1, 1], "positions": PLACES, name: np.ma.array([1, 2], mask=[False, True])}
    with pytest.raises(orrery.UsageError, match=f"{name} is a masked array"):
        orrery.Simulation(**arrays)


@pytest.mark.parametrize("ids", [np.array([-1, 2]), [1.5, 2], [np.nan, 2], ["HD1", "2"], [2**64, 1]])
def test_ids_are_never_wrapped_or_rounded(ids):
    with pytest.raises(orrery.UsageError, match="ids must be whole numbers"):
        orrery.Simulation(masses=[1, 1], positions=PLACES, ids=ids)
    whole = [2**63 + 1, 2.0]
    assert orrery.Simulation(masses=[1, 1], positions=PLACES, ids=whole).ids.tolist() == whole
