import _thread
import gc
import threading
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import orrery


def cluster(**settings):
    return orrery.Simulation("plummer", **{"n": 200, "integrator": "leapfrog", "dt": 0.01, **settings})


def test_a_circular_orbit_ends_exactly_at_the_time_asked(device):
    orbit = orrery.Simulation(
        masses=[1, 0], positions=[[0, 0, 0], [1, 0, 0]], velocities=[[0, 0, 0], [0, 1, 0]], device=device
    )
    orbit.advance(until=2.5)
    assert orbit.time == 2.5
    assert_allclose(orbit.positions[1], [np.cos(2.5), np.sin(2.5), 0], atol=1e-9)
    assert_allclose(orbit.velocities[1], [-np.sin(2.5), np.cos(2.5), 0], atol=1e-9)
    with pytest.raises(orrery.UsageError, match="already past"):
        orbit.advance(1)


def test_labels_survive_a_file():
    made = orrery.Simulation(
        masses=[1, 2], positions=np.eye(3)[:2], ids=[7, 2**63], kinds=["planet", "dark"], names=["Žofie", ""],
        units="solar", time="30day",
    )  # fmt: skip
    made.save("two.hdf5")
    read = orrery.Simulation("two.hdf5")
    assert (read.ids.tolist(), read.kinds.tolist()) == ([7, 2**63], ["planet", "dark"])
    assert (read.names, read.units, len(read)) == (["Žofie", ""], "solar", 2)
    assert read.time == pytest.approx(30 / 365.25)
    with pytest.raises(orrery.Error, match="overwrite=True"):
        made.save("two.hdf5")


def test_stops_and_restarts_do_not_change_the_orbits(device):
    unbroken, broken = cluster(device=device), cluster(device=device)
    unbroken.step(20)
    broken.advance(0.055)
    broken.diagnostics()
    broken.save("middle.hdf5")
    resumed = orrery.Simulation("middle.hdf5", device=device)
    assert resumed.time == 0.055
    assert_array_equal(resumed.positions, broken.positions)
    resumed.step(15)
    assert resumed.steps == 20
    assert_array_equal(resumed.positions, unbroken.positions)


def test_diagnostics_match_numpy_and_count_from_the_start(exact_field):
    simulation = cluster(precision="double", softening=0.05)

    def energy():
        masses = simulation.masses
        potential = exact_field(simulation.positions, masses, 0.05)[1]
        return (masses * ((simulation.velocities**2).sum(1) + potential)).sum() / 2

    start = energy()
    simulation.advance(0.505)
    now = simulation.diagnostics()
    assert now.time == 0.505
    assert now.energy == pytest.approx(energy(), rel=1e-12)
    assert abs(now.energy_error) == pytest.approx(abs(energy() / start - 1), rel=1e-3)


def test_moving_bodies_is_like_starting_with_them(device):
    simulation = cluster(device=device, softening=0.05, precision="double")
    simulation.advance(0.055)
    positions, velocities = simulation.positions, -simulation.velocities
    simulation.move(velocities=velocities)
    assert simulation.time == 0.055
    assert_array_equal(simulation.positions, positions)
    fresh = orrery.Simulation(
        masses=simulation.masses, positions=positions, velocities=velocities,
        integrator="leapfrog", dt=0.01, softening=0.05, precision="double", device=device,
    )  # fmt: skip
    simulation.step(5)
    fresh.step(5)
    assert_allclose(simulation.positions, fresh.positions, rtol=1e-12)
    assert simulation.time == pytest.approx(0.105)
    with pytest.raises(ValueError, match=r"positions\[0\] is not finite"):
        simulation.move(positions=positions * np.nan, velocities=velocities)
    assert_allclose(simulation.velocities, fresh.velocities, rtol=1e-11)


def test_configure_changes_all_or_nothing():
    simulation = cluster()
    simulation.configure(dt=0.5, softening=None)
    assert simulation.dt == 0.5
    assert simulation.plan["dt"].reason == "set"
    with pytest.raises(ValueError, match="Did you mean 'softening'"):
        simulation.configure(dt=0.25, softning=1)
    with pytest.raises(ValueError, match="when the simulation is made"):
        simulation.configure(n=5)
    assert simulation.dt == 0.5


def test_errors_carry_the_message(tmp_path):
    with pytest.raises(orrery.UsageError, match="Did you mean 'plummer'"):
        orrery.Simulation("plumer")
    with pytest.raises(orrery.UsageError, match="either a source"):
        orrery.Simulation("plummer", masses=[1])
    with pytest.raises(orrery.Error, match=r"body 1 and body 2"):
        orrery.Simulation(masses=[1, 1], positions=np.zeros((2, 3)))
    path = tmp_path / "earth.csv"
    path.write_bytes(b"name,m,x,y,z,vx,vy,vz\nSun,2e30,0,0,0,0,0,0\n\xe9,6e24,1,0,0,0,0.0172,0\n")
    with pytest.raises(orrery.Error, match='units="au,kg,au/day"'):
        orrery.Simulation(path)
    assert orrery.Simulation(path, units="au,kg,au/day").names == ["Sun", "\ufffd"]


def test_arrays_outlive_their_simulation():
    simulation = cluster(device="cpu")
    kept, shared = simulation.positions, simulation.device_positions
    expected = kept.copy()
    simulation.step()
    del simulation
    gc.collect()
    cluster(seed=2).step()
    assert_array_equal(kept, expected)
    assert_array_equal(np.from_dlpack(shared), expected)
    with pytest.raises(ValueError, match="read-only"):
        kept[0] = 0


def meanwhile(action):
    timer = threading.Timer(0.2, action)
    timer.start()
    return timer


@pytest.mark.parametrize("integrator", ["leapfrog", "hermite", "radau"])
def test_a_long_call_frees_other_threads_and_answers_ctrl_c(integrator, device):
    simulation = orrery.Simulation("plummer", n=64, integrator=integrator, softening=0.05, device=device)
    seen = []

    def look_then_interrupt():
        try:
            simulation.step()
        except orrery.Error as error:
            seen.append(str(error))
        _thread.interrupt_main()

    meanwhile(look_then_interrupt)
    with pytest.raises(KeyboardInterrupt):
        simulation.advance(1e9)
    assert "busy" in seen[0]
    stopped = simulation.time
    simulation.step()
    assert simulation.time > stopped > 0


def test_one_long_force_evaluation_answers_ctrl_c(cloud):
    positions = np.random.default_rng(1).normal(size=(1_000_000, 3))
    meanwhile(_thread.interrupt_main)
    start = time.monotonic()
    with pytest.raises(KeyboardInterrupt):
        orrery.accelerations(positions, np.ones(len(positions)), solver="direct", device="cpu", threads=1)
    # The whole sum takes minutes.
    assert time.monotonic() - start < 60
    assert np.isfinite(orrery.accelerations(*cloud, solver="direct", device="cpu", threads=1)).all()


def test_events_name_what_hit_and_the_verdict_lists_its_checks():
    fall = orrery.Simulation(
        masses=[1, 0],
        positions=[[0, 0, 0], [1, 0, 0]],
        velocities=np.zeros((2, 3)),
        radii=[0.1, 0],
        names=["Star", "stone"],
        merge=True,
    )
    assert fall.events == []
    assert not fall.diagnostics().accurate
    fall.advance(until=2)
    (hit,) = fall.events
    assert (hit.event, hit.name, hit.other_name) == ("merger", "stone", "Star")
    assert hit.time == pytest.approx((np.arccos(np.sqrt(0.1)) + np.sqrt(0.09)) / np.sqrt(2), rel=1e-4)
    assert hit.speed == pytest.approx(np.sqrt(18), rel=1e-3)
    checks = fall.diagnostics().checks
    assert checks
    assert all(check.error <= check.limit for check in checks)
