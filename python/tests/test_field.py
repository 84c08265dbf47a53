import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import orrery


def worst_error(found, expected):
    return (np.linalg.norm(found - expected, axis=1) / np.linalg.norm(expected, axis=1)).max()


@pytest.mark.parametrize("softening", [0, 0.1])
def test_field_matches_a_plain_sum(cloud, exact_field, device, softening):
    acceleration, potential = exact_field(*cloud, softening)
    assert worst_error(orrery.accelerations(*cloud, softening=softening, device=device), acceleration) < 1e-12
    assert_allclose(orrery.potentials(*cloud, softening=softening, device=device), potential, rtol=1e-12)


def test_precision_follows_the_positions(cloud, exact_field, device):
    positions, masses = cloud[0].astype("f4"), cloud[1]
    found = orrery.accelerations(positions, masses, device=device)
    assert found.dtype == np.float32
    assert worst_error(found, exact_field(positions.astype("f8"), masses)[0]) < 1e-4


def test_separate_targets(cloud, exact_field, device):
    targets = cloud[0][:40] + 0.5
    found = orrery.accelerations(*cloud, targets=targets, device=device)
    assert worst_error(found, exact_field(*cloud, targets=targets)[0]) < 1e-12


def test_lists_and_units():
    found = orrery.accelerations([[0, 0, 0], [1, 0, 0]], [1, 0], units="solar")
    assert_allclose(found, [[0, 0, 0], [-4 * np.pi**2, 0, 0]], rtol=1e-4)


@pytest.mark.parametrize(
    "layout",
    [
        np.asfortranarray,
        lambda a: a[::-1].copy()[::-1],
        lambda a: np.repeat(a, 2, axis=0)[::2],
        lambda a: a.astype(">f8"),
        lambda a: np.frombuffer(b"\0" + a.tobytes(), offset=1).reshape(a.shape),
        lambda a: np.rec.fromarrays([np.zeros(a.shape, "i4"), a])["f1"],
    ],
    ids=["by columns", "reversed", "strided", "big-endian", "unaligned and read-only", "in records"],
)
def test_any_layout_gives_the_same_bits(cloud, layout):
    assert_array_equal(orrery.accelerations(*map(layout, cloud)), orrery.accelerations(*cloud))


def test_a_broadcast_mass(cloud):
    positions = cloud[0]
    expected = orrery.accelerations(positions, np.ones(257))
    assert_array_equal(orrery.accelerations(positions, np.broadcast_to(1.0, 257)), expected)


@pytest.mark.parametrize(
    ("positions", "masses", "message"),
    [
        (np.ones((3, 2)), np.ones(3), r"positions must have shape \(N, 3\), not \(3, 2\)"),
        (np.eye(3), np.ones(4), r"masses must have shape \(3,\), not \(4,\)"),
        (np.eye(3), 1.0, r"masses must have shape"),
        (np.ones((0, 3)), np.ones(0), "between 1 and"),
        ([[0, 0, 0], [1, np.nan, 0]], [1, 1], r"positions\[1\] is not finite"),
        (np.eye(3), [1, 1, -1], r"masses\[2\] is negative"),
        (np.eye(3) * 1j, np.ones(3), "real numbers"),
        ("text", np.ones(3), "real numbers"),
    ],
)
def test_bad_arrays_raise(positions, masses, message):
    with pytest.raises(orrery.UsageError, match=message):
        orrery.accelerations(positions, masses)
    with pytest.raises(orrery.Error, match=r"negative|" + message):
        orrery.Simulation(positions=positions, masses=masses)
