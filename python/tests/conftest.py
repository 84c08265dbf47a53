import signal

import numpy as np
import pytest

import orrery


@pytest.fixture(autouse=True)
def ctrl_c_raises():
    """A shell starts background jobs with Ctrl-C ignored, and Python then leaves it so."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["cpu", "gpu"])
def device(request):
    if request.param == "gpu" and len(orrery.devices()) == 1:
        pytest.skip("there is no GPU")
    return request.param


@pytest.fixture
def cloud():
    """Positions and masses of 257 bodies."""
    random = np.random.default_rng(1)
    return random.normal(size=(257, 3)), random.uniform(0.1, 1, 257)


@pytest.fixture
def exact_field():
    def field(positions, masses, softening=0.0, targets=None):
        apart = positions[None] - (positions if targets is None else targets)[:, None]
        distance2 = (apart**2).sum(-1) + softening**2
        if targets is None:
            np.fill_diagonal(distance2, np.inf)
        return (apart * (masses * distance2**-1.5)[..., None]).sum(1), -(masses * distance2**-0.5).sum(1)

    return field
