"""Files that Orrery writes, really opened in the tools that its users have."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import orrery

h5py = pytest.importorskip("h5py")

# In kpc, solar masses, km/s and Myr. The tools' constants differ from ours in the fourth figure.
SIZES = {"galactic": (1, 1e10, 1, 977.792), "cluster": (1e-3, 1, 1, 0.977792)}
CONSTANTS = 1e-3


@pytest.fixture(params=SIZES)
def saved(request, cloud):
    positions, masses = cloud
    simulation = orrery.Simulation(
        masses=masses,
        positions=positions,
        velocities=positions[::-1] * 3,
        kinds=np.resize(["star", "dark", "disc", "bulge", "black-hole", "planet"], len(masses)),
        units=request.param,
        time=2.5,
        softening=0.1,
    )
    simulation.save("saved.hdf5")
    return simulation


def check_physical(simulation, order, positions, masses, velocities, time):
    length, mass, speed, duration = SIZES[simulation.units]
    assert_allclose(np.asarray(positions)[order], simulation.positions * length, rtol=CONSTANTS)
    assert_allclose(np.asarray(masses)[order], simulation.masses * mass, rtol=CONSTANTS)
    assert_allclose(np.asarray(velocities)[order], simulation.velocities * speed, rtol=CONSTANTS)
    assert float(time) == pytest.approx(2.5 * duration, rel=CONSTANTS)


def test_h5py(saved):
    with h5py.File("saved.hdf5") as file:
        header = file["Header"].attrs
        groups = [file[name] for name in file if name.startswith("PartType")]
        assert [len(group["Masses"]) for group in groups] == header["NumPart_Total"][1:].tolist()
        assert file["Orrery"].attrs["FormatVersion"] == 2
        ids, x, m, v = (
            np.concatenate([group[name][:] for group in groups])
            for name in ("ParticleIDs", "Coordinates", "Masses", "Velocities")
        )
        check_physical(saved, np.argsort(ids), x, m * 1e10, v, header["Time"] * 977.792)


@pytest.mark.filterwarnings("ignore")
def test_yt(saved):
    yt = pytest.importorskip("yt")
    dataset = yt.load("saved.hdf5")
    data = dataset.all_data()
    check_physical(
        saved,
        np.argsort(data["all", "particle_index"].d),
        data["all", "particle_position"].to("kpc"),
        data["all", "particle_mass"].to("Msun"),
        data["all", "particle_velocity"].to("km/s"),
        dataset.current_time.to("Myr"),
    )


@pytest.mark.filterwarnings("error:Unable to infer")
def test_pynbody(saved):
    data = pytest.importorskip("pynbody").load("saved.hdf5")
    check_physical(
        saved,
        np.argsort(data["iord"]),
        data["pos"].in_units("kpc"),
        data["mass"].in_units("Msol"),
        data["vel"].in_units("km s^-1"),
        data.properties["time"].in_units("Myr"),
    )


def tipsy_order(simulation):
    return np.argsort(np.argsort(simulation.kinds != "dark", kind="stable"))


@pytest.mark.filterwarnings("ignore")
def test_tipsy_in_pynbody_with_the_printed_scale(saved, caplog):
    saved.save("saved.tipsy")
    scale = re.findall(r"d\w+Unit = [\d.e+-]+", caplog.text)
    Path("saved.param").write_text("\n".join([*scale, "bComove = 0", ""]))
    data = pytest.importorskip("pynbody").load("saved.tipsy")
    assert_allclose(data["eps"], 0.1)
    check_physical(
        saved,
        tipsy_order(saved),
        data["pos"].in_units("kpc"),
        data["mass"].in_units("Msol"),
        data["vel"].in_units("km s^-1"),
        data.properties["time"].in_units("Myr"),
    )


@pytest.mark.filterwarnings("ignore")
def test_tipsy_in_yt(saved):
    saved.save("saved.tipsy")
    dataset = pytest.importorskip("yt").load("saved.tipsy")
    data = dataset.all_data()
    masses = np.sort(data["all", "particle_mass"].to("code_mass").d)
    assert_allclose(masses, np.sort(saved.masses) * saved.gravitational_constant, rtol=1e-6)
    x = np.sort(data["all", "particle_position_x"].to("code_length").d)
    assert_allclose(x, np.sort(saved.positions[:, 0]), rtol=1e-6)
    assert dataset.parameters["time"] == 2.5


def test_csv_needs_no_options(saved):
    saved.save("saved.csv")
    with open("saved.csv", newline="") as file:
        assert [float(row["vz"]) for row in csv.DictReader(file)] == saved.velocities[:, 2].tolist()
    assert_array_equal(np.genfromtxt("saved.csv", delimiter=",", names=True)["mass"], saved.masses)


def test_an_edit_with_h5py_wins_over_the_restart_state(saved):
    with h5py.File("saved.hdf5", "r+") as file:
        file["PartType1/Velocities"][...] = 0
    edited = orrery.Simulation("saved.hdf5")
    assert "changed after Orrery wrote" in edited.notes[1]
    assert (edited.units, edited.softening) == (saved.units, 0.1)
    assert_allclose(edited.positions, saved.positions, rtol=1e-14)
    assert_allclose(edited.velocities, saved.velocities * (saved.kinds != "dark")[:, None], rtol=1e-14)


def test_a_later_format_is_refused(saved):
    with h5py.File("saved.hdf5", "r+") as file:
        file["Orrery"].attrs["FormatVersion"] = 3
    with pytest.raises(orrery.Error, match="format version 3"):
        orrery.Simulation("saved.hdf5")
