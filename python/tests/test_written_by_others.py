"""Files that h5py, pynbody and NumPy write, in the layouts of other codes."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import orrery

h5py = pytest.importorskip("h5py")

KPC, MASS = 3.085678e21, 1.989e43
RANDOM = np.random.default_rng(2)
POSITIONS, VELOCITIES = RANDOM.normal(size=(2, 12, 3)).astype("f4")
MASSES = RANDOM.uniform(1, 2, 12).astype("f4")


def write(path, rows=slice(None), *, kind=1, groups=None, mass_name="Masses", user_block=0, **storage):
    counts, totals = np.zeros((2, 7), "i8")
    counts[kind], totals[kind] = len(MASSES[rows]), len(MASSES)
    header = {"NumPart_ThisFile": counts, "NumPart_Total": totals, "MassTable": np.zeros(7), "Time": 1.5}
    with h5py.File(path, "w", userblock_size=user_block) as file:
        file.create_group("Header").attrs.update(header)
        for name, attributes in (groups or {}).items():
            file.require_group(name).attrs.update(attributes)
        columns = {"Coordinates": POSITIONS, "Velocities": VELOCITIES, mass_name: MASSES}
        for name, column in {**columns, "ParticleIDs": np.arange(12, dtype="i4")}.items():
            if counts[kind] > 0:
                file.create_dataset(f"PartType{kind}/{name}", data=column[rows], **storage)
    return path


def read(path, **settings):
    simulation = orrery.Simulation(path, **settings)
    assert_array_equal(simulation.positions, POSITIONS)
    assert_array_equal(simulation.velocities, VELOCITIES)
    assert_array_equal(simulation.masses, MASSES)
    return simulation


@pytest.mark.parametrize(
    "storage",
    [{"compression": "gzip", "shuffle": True, "fletcher32": True}, {"dtype": ">f8"}, {"user_block": 1024}],
)
def test_any_storage(storage):
    assert read(write("any", **storage), units="nbody").ids.tolist() == list(range(12))


def test_a_missing_filter_is_named():
    with pytest.raises(orrery.Error, match="Coordinates failed"):
        write("lzf")
        with h5py.File("lzf", "r+") as file:
            del file["PartType1/Coordinates"]
            file.create_dataset("PartType1/Coordinates", data=np.ones((12, 3)), compression="lzf")
        orrery.Simulation("lzf")


def test_swift():
    groups = {
        "Header": {"Time": [0.01], "Redshift": [1.0], "BoxSize": [9.0, 9, 9], "NumFilesPerSnapshot": [1]},
        "Cosmology": {"Cosmological run": [1]},
        "Units": {
            "Unit length in cgs (U_L)": [1e3 * KPC],
            "Unit mass in cgs (U_M)": [MASS],
            "Unit time in cgs (U_t)": [1e3 * KPC / 1e5],
        },
        "PhysicalConstants/InternalUnits": {"newton_G": [43.0091]},
    }
    simulation = read(write("swift", kind=5, groups=groups, mass_name="DynamicalMasses"))
    assert simulation.gravitational_constant == pytest.approx(43.01, rel=1e-3)
    assert "cosmological snapshot (a = 0.5)" in simulation.notes[1]
    assert (simulation.time, simulation.kinds[0]) == (0, "black-hole")


def test_gizmo():
    header = {
        "UnitLength_In_CGS": KPC / 1e3,
        "UnitMass_In_CGS": MASS / 1e10,
        "UnitVelocity_In_CGS": 100.0,
        "Gravitational_Constant_In_Code_Inits": 4300.71,
        "ComovingIntegrationOn": 0,
    }
    simulation = read(write("gizmo", kind=0, groups={"Header": header}))
    assert simulation.gravitational_constant == pytest.approx(4300.71, rel=1e-3)
    assert "collisionless" in simulation.notes[1]


@pytest.mark.parametrize("own_g", [1.0, 2.5])
def test_a_run_with_its_own_g(own_g):
    units = {"UnitLength_in_cm": 1.0, "UnitMass_in_g": 1.0, "UnitVelocity_in_cm_per_s": 1.0}
    simulation = read(write("own", groups={"Parameters": {**units, "GravityConstantInternal": own_g}}))
    assert simulation.gravitational_constant == pytest.approx(own_g, rel=1e-14)


def test_arepos_tracers_are_no_bodies():
    with h5py.File(write("arepo"), "r+") as file:
        file["Header"].attrs["NumPart_ThisFile"] = file["Header"].attrs["NumPart_Total"] = [0, 12, 0, 5, 0, 0]
        file["PartType3/TracerID"] = np.arange(5)
    read("arepo", units="nbody")


def test_parts_and_a_virtual_file_over_them():
    parts = [slice(0, 5), slice(5, 12), slice(0, 0)]
    for number, rows in enumerate(parts):
        write(f"snap.{number}.hdf5", rows, groups={"Header": {"NumFilesPerSnapshot": 3}})
    with h5py.File(write("virtual.hdf5"), "r+") as file:
        layout = h5py.VirtualLayout((12, 3), "f4")
        for number, rows in enumerate(parts[:2]):
            layout[rows] = h5py.VirtualSource(
                f"snap.{number}.hdf5", "PartType1/Coordinates", POSITIONS[rows].shape
            )
        del file["PartType1/Coordinates"]
        file.create_virtual_dataset("PartType1/Coordinates", layout)
    for name in ("snap.2.hdf5", "virtual.hdf5"):
        read(name, units="nbody")
    Path("snap.1.hdf5").unlink()
    for name in ("snap.2.hdf5", "virtual.hdf5"):
        with pytest.raises(orrery.Error, match=r"snap\.1\.hdf5.*missing"):
            orrery.Simulation(name)


@pytest.mark.parametrize(
    ("name", "replacement", "message"),
    [
        ("PartType1/Velocities", None, "no dataset /PartType1/Velocities"),
        ("PartType1/Masses", None, "no dataset /PartType1/Masses"),
        ("PartType1/Masses", np.ones(11), "Masses has 11 rows"),
        ("PartType1/Coordinates", POSITIONS.T, "Coordinates has 3 rows"),
        ("PartType1/Masses", np.array([b"x"] * 12), "Masses failed"),
        ("Header", None, "no /Header"),
    ],
)
def test_an_inconsistent_file_is_refused(name, replacement, message):
    with h5py.File(write("bad"), "r+") as file:
        del file[name]
        if replacement is not None:
            file[name] = replacement
    with pytest.raises(orrery.Error, match=f"bad: .*{message}"):
        orrery.Simulation("./bad")


def test_a_count_that_the_file_cannot_hold_is_refused():
    with h5py.File(write("huge"), "r+") as file:
        file["Header"].attrs["NumPart_ThisFile"] = [0, 10**9, 0, 0, 0, 0]
        del file["PartType1/Coordinates"]
        file.create_dataset("PartType1/Coordinates", (10**9, 3), "f4", chunks=True)
    with pytest.raises(orrery.Error, match="more than a file of"):
        orrery.Simulation("huge")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["tipsy", "gadget"])
def test_pynbodys_files(name):
    pynbody = pytest.importorskip("pynbody")
    snapshot = pynbody.new(gas=2, dm=6, star=4, order="gas,dm,star")
    snapshot["pos"], snapshot["vel"], snapshot["mass"] = POSITIONS, VELOCITIES, MASSES
    snapshot["eps"], snapshot["tform"] = 0.25, 1.0
    snapshot["iord"] = np.arange(12, dtype="i4")
    snapshot.properties.update(time=0.0, a=1.0, boxsize=pynbody.units.Unit("0 kpc"))
    snapshot["pos"].units = "kpc"
    writer = {"tipsy": pynbody.snapshot.tipsy.TipsySnap, "gadget": pynbody.snapshot.gadget.GadgetSnap}[name]
    snapshot.write(fmt=writer, filename=name)
    # In GADGET files, pynbody gives stars the type of a disc.
    stars = "star" if name == "tipsy" else "disc"
    assert read(name, units="nbody").kinds.tolist() == ["gas"] * 2 + ["dark"] * 6 + [stars] * 4


@pytest.mark.parametrize(
    "options", [{}, {"header": "id m x y z vx vy vz"}, {"delimiter": ", ", "newline": "\r\n"}]
)
def test_numpys_text(options):
    np.savetxt("table", np.column_stack([np.arange(12), MASSES, POSITIONS, VELOCITIES]), **options)
    assert_allclose(read("table", units="nbody").ids, np.arange(12))
