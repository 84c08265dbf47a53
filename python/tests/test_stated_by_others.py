"""The units, softenings and other datasets of other codes' snapshots, and edits of Orrery's own."""

import csv
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import orrery

h5py = pytest.importorskip("h5py")

KPC, MASS, G = 3.0856775814913673e21, 1.98841e43, 43009.17
GADGET = {"UnitLength_in_cm": KPC, "UnitMass_in_g": MASS, "UnitVelocity_in_cm_per_s": 1e5}
POSITIONS, VELOCITIES = np.random.default_rng(3).normal(size=(2, 4, 3))


def swift_units(length):
    return {
        "Unit length in cgs (U_L)": length,
        "Unit mass in cgs (U_M)": MASS,
        "Unit time in cgs (U_t)": length / 1e5,
    }


def write(types, attributes):
    """Four bodies of each type, with its further datasets; then the attributes of any group or dataset."""
    with h5py.File("snap.hdf5", "w") as file:
        counts = [4 * (number in types) for number in range(6)]
        file.create_group("Header").attrs.update({"NumPart_ThisFile": counts, "NumPart_Total": counts})
        for number, more in types.items():
            state = {"Coordinates": POSITIONS + number, "Velocities": VELOCITIES, "Masses": np.ones(4)}
            for name, values in {**state, **more}.items():
                file[f"PartType{number}/{name}"] = values
        for name, values in attributes.items():
            (file[name] if name in file else file.create_group(name)).attrs.update(values)
    return "snap.hdf5"


def rows_of(simulation):
    simulation.save("out.csv", overwrite=True)
    with open("out.csv", newline="") as file:
        return list(csv.DictReader(file))


def softenings_of(path):
    return sorted({round(float(row["softening"]), 9) for row in rows_of(orrery.Simulation(path))})


@pytest.mark.parametrize(
    "names",
    [
        ("CGSConversionFactor", "aexp-scale-exponent", "h-scale-exponent"),
        ("to_cgs", "a_scaling", "h_scaling"),
        (
            "Conversion factor to CGS (not including cosmological corrections)",
            "a-scale exponent",
            "h-scale exponent",
        ),
    ],
)
def test_units_in_datasets_with_their_factors(names):
    stated = {"Coordinates": (1e3 * KPC, 1, -1), "Velocities": (1e5, 0.5, 0), "Masses": (MASS, 0, -1)}
    attributes = {f"PartType1/{name}": dict(zip(names, unit, strict=True)) for name, unit in stated.items()}
    attributes["Header"] = {"Time": 0.5, "Redshift": 1.0, "HubbleParam": 0.7}
    attributes["PartType4/Coordinates"] = dict(zip(names, (KPC, 1, -1), strict=True))
    simulation = orrery.Simulation(write({1: {}, 4: {}}, attributes), softening="1Mpc")
    assert simulation.softening == pytest.approx(0.7 / 0.5)
    assert simulation.gravitational_constant == pytest.approx(G / 1e3 / 0.5**2, rel=1e-5)
    assert_allclose(simulation.positions, np.vstack([POSITIONS + 1, (POSITIONS + 4) / 1e3]))


@pytest.mark.parametrize("attribute", ["unit", "units"])
def test_units_in_words(attribute):
    def snapshot(length):
        stated = {"Coordinates": length, "Velocities": "km s-1", "Masses": "2e10*Msun/h"}
        attributes = {f"PartType1/{name}": {attribute: unit} for name, unit in stated.items()}
        return write({1: {}}, {"Header": {"HubbleParam": 0.5}, **attributes})

    assert orrery.Simulation(snapshot("cMpc/h")).gravitational_constant == pytest.approx(G / 500, rel=1e-5)
    with pytest.raises(orrery.Error, match="'furlong', is not understood"):
        orrery.Simulation(snapshot("furlong"))
    assert orrery.Simulation("snap.hdf5", units="nbody").gravitational_constant == 1


def test_swifts_two_systems_of_units_and_its_types():
    scheme = "Maximal physical {} softening length (Plummer equivalent) [internal units]"
    path = write(
        {1: {"Softenings": np.full(4, 0.75)}, 2: {}, 3: {}, 4: {}},
        {
            "Units": swift_units(KPC),
            "InternalCodeUnits": swift_units(1e3 * KPC),
            "PhysicalConstants/InternalUnits": {"newton_G": G / 1e3},
            "GravityScheme": {scheme.format("DM"): 5e-4, scheme.format("baryon"): 2e-4},
        },
    )
    simulation = orrery.Simulation(path)
    assert simulation.gravitational_constant == pytest.approx(G, rel=1e-5)
    assert [row["kind"] for row in rows_of(simulation)[::4]] == ["dark", "dark", "sink", "star"]
    assert softenings_of(path) == [0.2, 0.5, 0.75]


@pytest.mark.parametrize(
    ("datasets", "attributes"),
    [
        ({"Softenings": np.full(4, 1.4)}, {"Parameters": {"SofteningTypeOfPartType1": 1}}),
        (
            {},
            {
                "Header": {
                    "Fixed_ForceSoftening_Keplerian_Kernel_Extent": [0.5 * 956 / 280] * 6,
                    "Kernel_Function_ID": 5,
                }
            },
        ),
        (
            {},
            {
                "Header": {
                    "Fixed_ForceSoftening_Keplerian_Kernel_Extent": [0.5 * 245 / 64] * 6,
                    "Kernel_Function_ID": 9,
                }
            },
        ),
        ({}, {"GravityScheme": {"Comoving Softening length (Plummer equivalent)  [internal units]": 0.5}}),
        ({}, {"RuntimePars": {"SofteningHalo": 0.5, "SofteningHaloMaxPhys": 0.1}}),
        (
            {},
            {
                "Header": {"Time": 0.5, "Redshift": 1.0},
                "Parameters": {
                    "SofteningClassOfPartType1": 0,
                    "SofteningComovingClass0": 2,
                    "SofteningMaxPhysClass0": 0.25,
                },
            },
        ),
    ],
    ids=["arepo", "gizmo", "gizmo-wendland", "older-swift", "eagle", "gadget4"],
)
def test_each_codes_softening_is_a_plummer_length(datasets, attributes):
    assert softenings_of(write({1: datasets, 4: {}}, {"Units": GADGET, **attributes})) == [0.5]


def test_a_cut_out_with_a_stale_header():
    counts = [9, 1000, 0, 0, 500, 0]
    header = {
        "NumPart_ThisFile": counts,
        "NumPart_Total": counts,
        "MassTable": [7.0] * 6,
        "NumFilesPerSnapshot": 64,
    }
    simulation = orrery.Simulation(write({0: {}, 4: {}}, {"Header": {**header, **GADGET}}))
    assert simulation.masses.tolist() == [1] * 8
    assert "1000 bodies of type 1" in " ".join(simulation.notes)


def test_a_cut_out_whose_name_looks_like_a_parts():
    def cut_out(name, in_file):
        header = {"NumPart_ThisFile": [0, in_file], "NumPart_Total": [0, 900], "NumFilesPerSnapshot": 8}
        return Path(write({1: {}}, {"Header": {**header, **GADGET}})).replace(name)

    for name, in_file in [("a_z0.5.hdf5", 100), ("b_z0.25.hdf5", 4), ("c_z0.05.hdf5", 4)]:
        assert "read alone" in " ".join(orrery.Simulation(cut_out(name, in_file)).notes)
    with pytest.raises(orrery.Error, match="To read it alone"):
        orrery.Simulation(cut_out("d.5.hdf5", 4))


def test_a_filter_and_amuse_are_named():
    with h5py.File(write({1: {}}, {}), "r+") as file:
        del file["PartType1/Velocities"]
        file.create_dataset("PartType1/Velocities", data=np.ones((4, 3)), compression="lzf")
    with pytest.raises(orrery.Error, match='filter "lzf"'):
        orrery.Simulation("snap.hdf5")
    with h5py.File("amuse.hdf5", "w") as file:
        file.create_group("AMUSE_INF")
    with pytest.raises(orrery.Error, match=r"AMUSE.*write_set_to_file"):
        orrery.Simulation("amuse.hdf5")


def test_other_datasets_travel():
    gas = {
        "Density": [1.0, 2, 3, 4],
        "Metals/Iron": np.arange(8.0).reshape(4, 2),
        "Tag": np.array([b"a", b"bc"] * 2),
    }
    simulation = orrery.Simulation(write({0: {**gas, "Bins": [1, 2]}, 1: {}}, {"Units": GADGET}))
    assert "'Bins'" in simulation.notes[-1]
    simulation.step()
    simulation.save("out.hdf5")
    with h5py.File("out.hdf5", "r+") as file:
        assert "Density" not in file["PartType1"]
        file["PartType0/Density"][1] *= 10
    rows = rows_of(orrery.Simulation("out.hdf5"))
    assert [row["Density"] for row in rows] == ["1.0", "20.0", "3.0", "4.0", "", "", "", ""]
    assert (rows[1]["Metals/Iron_1"], rows[1]["Tag"]) == ("3.0", "bc")


def save_planets(units, ids, *, is_old):
    with open("in.csv", "w") as file:
        file.write(f"# units: {units}\nid,name,kind,radius,albedo,m,x,y,vx,vy\n")
        for k, (number, kind) in enumerate(zip(ids, ["star", "planet", "asteroid", "planet"], strict=True)):
            file.write(f"{number},{'ABCD'[k]},{kind},{k + 1}e-3,{k}.5,{10.0**-k},{k},0,0,{k}\n")
    simulation = orrery.Simulation("in.csv")
    simulation.save("edited.hdf5")
    if is_old:
        with h5py.File("edited.hdf5", "r+") as file:
            del file["Orrery/Ids"]
    return {row["id"]: row for row in rows_of(simulation)}


def keep_rows(rows):
    with h5py.File("edited.hdf5", "r+") as file:
        for name in ("Coordinates", "Velocities", "Masses", "ParticleIDs"):
            values = file["PartType4"].pop(name)[:]
            file["PartType4"][name] = values[rows]


@pytest.mark.parametrize("rows", [[3, 2, 1, 0], [0, 2, 3]], ids=["reordered", "removed"])
@pytest.mark.parametrize(
    ("units", "ids", "is_old"),
    [
        ("solar", [7, 3, 9, 1], False),
        ("nbody", [7, 3, 9, 1], False),
        ("solar", [7, 3, 9, 1], True),
        ("nbody", [1, 2, 3, 4], True),
    ],
)
def test_labels_follow_ids_through_an_edit(units, ids, is_old, rows):
    before = save_planets(units, ids, is_old=is_old)
    keep_rows(rows)
    after = rows_of(orrery.Simulation("edited.hdf5"))
    assert [int(row["id"]) for row in after] == [ids[k] for k in sorted(rows)]
    for row in after:
        assert float(row["mass"]) == pytest.approx(float(before[row["id"]]["mass"]))
        assert all(row[key] == before[row["id"]][key] for key in ("name", "kind", "radius", "albedo"))


def test_an_added_body_has_no_labels():
    save_planets("solar", [7, 3, 9, 1], is_old=False)
    keep_rows([1, 0, 1, 2, 3])
    with h5py.File("edited.hdf5", "r+") as file:
        file["PartType4/ParticleIDs"][0] = 50
        file["PartType4/Coordinates"][0] *= 9
    assert orrery.Simulation("edited.hdf5").names == ["A", "B", "C", "D", ""]


def test_labels_that_an_old_file_cannot_match_are_named_and_dropped():
    save_planets("nbody", [7, 3, 9, 1], is_old=True)
    keep_rows([1, 0, 2, 3])
    simulation = orrery.Simulation("edited.hdf5")
    assert not any(simulation.names)
    assert "'name'" in simulation.notes[-1]


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_numpys_own_files(save):
    save(
        "bodies.npz",
        mass=np.ones(4, "f4"),
        pos=np.asfortranarray(POSITIONS),
        vel=VELOCITIES,
        ids=[4, 3, 2, 1],
        time=2,
    )
    records = np.zeros(
        4, np.dtype([("name", "U5"), ("m", ">f8"), ("pos", "f8", 3), ("vel", "f8", 3)], align=True)
    )
    records["name"], records["m"], records["pos"], records["vel"] = "Žofie", 1, POSITIONS, VELOCITIES
    np.save("bodies.npy", records)
    archive, array = (orrery.Simulation(name, units="nbody") for name in ("bodies.npz", "bodies.npy"))
    assert (archive.time, archive.ids.tolist(), array.names[0]) == (2, [4, 3, 2, 1], "Žofie")
    for simulation in (archive, array):
        assert_array_equal(simulation.positions, POSITIONS)
        assert_array_equal(simulation.velocities, VELOCITIES)
