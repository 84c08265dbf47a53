import gc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import orrery


@pytest.fixture(params=["torch", "cupy"])
def library(request):
    if len(orrery.devices()) == 1:
        pytest.skip("there is no GPU")
    return pytest.importorskip(request.param)


def to_gpu(library, array):
    return library.asarray(array, device="cuda") if library.__name__ == "torch" else library.asarray(array)


def to_host(array):
    return array.get() if hasattr(array, "get") else array.cpu().numpy()


@pytest.mark.parametrize(("dtype", "tolerance"), [("f4", 1e-3), ("f8", 1e-11)])
def test_accelerations_stay_on_the_gpu(library, cloud, exact_field, dtype, tolerance):
    positions, masses = (array.astype(dtype) for array in cloud)
    by_columns = to_gpu(library, positions.T.copy()).T
    found = orrery.accelerations(by_columns, to_gpu(library, masses), softening=0.01)
    assert type(found) is type(by_columns)
    assert found.__dlpack_device__() == by_columns.__dlpack_device__()
    assert found.dtype == by_columns.dtype
    assert_allclose(to_host(found), exact_field(positions.astype("f8"), masses, 0.01)[0], atol=tolerance)


def test_bad_gpu_arrays_raise(library, cloud):
    positions, masses = (to_gpu(library, array) for array in cloud)
    with pytest.raises(ValueError, match="float32 or float64"):
        orrery.accelerations(positions, to_gpu(library, np.ones(257, "i4")))
    positions[200, 1] = np.inf
    with pytest.raises(ValueError, match=r"positions\[200\] is not finite"):
        orrery.accelerations(positions, masses)


@pytest.mark.parametrize("place", ["gpu", "cpu"])
def test_a_simulation_takes_and_gives_gpu_arrays(library, cloud, place):
    positions, masses = (to_gpu(library, array) for array in cloud)
    simulation = orrery.Simulation(masses=masses, positions=positions, softening=0.1, device=place)
    simulation.step(3)
    simulation.move(positions=positions * 2)
    assert_array_equal(simulation.positions, cloud[0] * 2)
    simulation.configure(device="gpu")
    kept = library.from_dlpack(simulation.device_positions)
    del simulation
    gc.collect()
    assert kept.__dlpack_device__() == positions.__dlpack_device__()
    assert_array_equal(to_host(kept), cloud[0] * 2)
