"""The Simulation class: argument handling around the C++ one."""

import logging
import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._arguments import Array, DeviceArray, Setting, as_floats, as_optional_floats, as_settings, as_text
from ._picture import Picture, draw
from ._quantities import refuse_masked

_log = logging.getLogger("orrery")

_Name: TypeAlias = str | os.PathLike[str]
_Triple: TypeAlias = tuple[float, float, float]


class Check(NamedTuple):
    """One thing that a verdict rests on."""

    what: str
    error: float
    limit: float


class Event(NamedTuple):
    """A body that has gone: in a "merger", or by "removal" of a tracer whose steps could not advance."""

    time: float
    event: str
    id: int
    name: str
    mass: float
    other_id: int | None
    """What it hit or fell towards, unless that is a potential."""
    other_name: str
    other_mass: float
    speed: float
    """Relative to the other."""


@dataclass(frozen=True)
class Diagnostics:
    """Sums over the bodies, in the simulation's units. Errors are relative, and since the start."""

    time: float
    mass: float
    kinetic_energy: float
    potential_energy: float
    energy: float
    virial_ratio: float
    center_of_mass: _Triple
    momentum: _Triple
    angular_momentum: _Triple
    energy_error: float
    momentum_error: float
    angular_momentum_error: float
    lagrangian_radii: _Triple
    """The radii that hold 10%, 50% and 90% of the mass."""
    accurate: bool
    verdict: str
    cure: dict[str, str]
    """Settings for `Simulation.configure` that would make the run accurate."""
    checks: tuple[Check, ...]


class Choice(NamedTuple):
    value: str
    reason: str


def _tell(notes: list[str]) -> None:
    for note in notes:
        _log.warning("%s", note)


def _kind_numbers(kinds: ArrayLike) -> NDArray[np.uint8]:
    known = _core.kind_names()
    names, positions = np.unique(np.asarray(kinds, dtype=str), return_inverse=True)
    for name in names:
        if name not in known:
            raise _core.UsageError(f"unknown kind '{name}'. Choose from: {', '.join(known)}.")
    return np.array([known.index(name) for name in names], dtype=np.uint8)[positions.ravel()]


def _id_numbers(ids: ArrayLike) -> NDArray[np.uint64]:
    array = np.asarray(ids).ravel()
    if array.dtype.kind in "iu" and array.min(initial=0) >= 0:
        return array.astype(np.uint64)
    # One by one, since NumPy rounds a list of large and small whole numbers to floats.
    numbers = []
    for item in np.asarray(ids, dtype=object).ravel():
        try:
            number = int(item)
        except (TypeError, ValueError, OverflowError):
            number = -1
        if not 0 <= number < 2**64 or (number != item and not isinstance(item, str | bytes)):
            raise _core.UsageError(f"ids must be whole numbers from 0 to 2**64 - 1, not {item}")
        numbers.append(number)
    return np.array(numbers, dtype=np.uint64)


class Simulation(_core.Simulation):
    """Bodies moving under gravity, on the CPU or a GPU.

    They come from `source`, which is a scene's name, a scene file, a particle file or a list of Horizons
    tables; or from `masses` (N,), `positions` (N, 3) and, unless they are at rest, `velocities`. Any other
    keyword is a setting, as on the command line: `n=100_000`, `softening="50pc"`, `units="solar"`.
    """

    def __init__(
        self,
        source: _Name | Sequence[_Name] | None = None,
        *,
        masses: Array | None = None,
        positions: Array | None = None,
        velocities: Array | None = None,
        radii: Array | None = None,
        ids: ArrayLike | None = None,
        kinds: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        time: float | str | None = None,
        **settings: Setting,
    ) -> None:
        of_bodies = (masses, positions, velocities, radii, ids, kinds, names, time)
        if source is not None and all(value is None for value in of_bodies):
            paths = [source] if isinstance(source, str | os.PathLike) else source
            bodies = _core.Source.load([os.fspath(path) for path in paths], as_settings(settings))
        elif source is None and masses is not None and positions is not None:
            units = as_text(settings.get("units"))
            for name, labels in (("ids", ids), ("kinds", kinds), ("names", names)):
                refuse_masked(labels, name)
            bodies = _core.Source.from_arrays(
                as_floats(masses, "masses", "mass", units),
                as_floats(positions, "positions", "length", units),
                as_optional_floats(velocities, "velocities", "velocity", units),
                as_optional_floats(radii, "radii", "length", units),
                None if ids is None else _id_numbers(ids),
                None if kinds is None else _kind_numbers(kinds),
                None if names is None else [str(name) for name in names],
                as_text(0 if time is None else time),
                as_settings(settings),
            )
        else:
            raise _core.UsageError("give either a source, or masses and positions")
        super().__init__(bodies)
        _tell(self.notes)

    def __repr__(self) -> str:
        plan = ", ".join(f"{key} {choice.value}" for key, choice in self.plan.items())
        return f"<Simulation of {len(self)} bodies at time {self.time:g}, units {self.units}: {plan}>"

    def advance(self, until: float | str) -> None:
        """Goes to exactly the absolute time `until`, such as 10 or "2Gyr". Stops never change the orbits."""
        self._advance(as_text(until))

    def configure(self, **settings: Setting) -> None:
        """Changes settings, the device included, and keeps the bodies. None stands for "auto"."""
        self._configure(as_settings(settings))

    @property
    def plan(self) -> dict[str, Choice]:
        """The integrator, step, softening, device, precision and solver in use, each with its reason."""
        return {key: Choice(value, reason) for key, value, reason in self._choices()}

    def diagnostics(self) -> Diagnostics:
        """Costs one force evaluation."""
        fields = self._health()
        fields["checks"] = tuple(Check(*row) for row in fields["checks"])
        return Diagnostics(**fields)

    @property
    def events(self) -> list[Event]:
        """The mergers and removals so far."""
        return [Event(*row) for row in self._events()]

    def _read_only(self, quantity: str) -> NDArray[np.float64]:
        # Writing into a copy would do nothing, so it is an error instead.
        array = self._copy(quantity)
        array.flags.writeable = False
        return array

    @property
    def masses(self) -> NDArray[np.float64]:
        return self._read_only("mass")

    @property
    def positions(self) -> NDArray[np.float64]:
        """A read-only copy on the host, with shape (N, 3)."""
        return self._read_only("position")

    @property
    def velocities(self) -> NDArray[np.float64]:
        return self._read_only("velocity")

    @property
    def kinds(self) -> NDArray[np.str_]:
        """'gas', 'dark', 'disc', 'bulge', 'star', 'black-hole', 'planet' or 'asteroid', for each body."""
        names: NDArray[np.str_] = np.array(_core.kind_names())[self._kinds()]
        return names

    @property
    def device_masses(self) -> DeviceArray:
        return self._copy_on_device("mass")

    @property
    def device_positions(self) -> DeviceArray:
        """A copy made on the simulation's own device, for `torch.from_dlpack` or `cupy.from_dlpack`."""
        return self._copy_on_device("position")

    @property
    def device_velocities(self) -> DeviceArray:
        return self._copy_on_device("velocity")

    def move(self, *, positions: Array | None = None, velocities: Array | None = None) -> None:
        """Replaces the bodies' positions, velocities or both. The errors in `diagnostics` start afresh."""
        self._move(
            as_optional_floats(positions, "positions", "length", self.units),
            as_optional_floats(velocities, "velocities", "velocity", self.units),
        )

    def save(self, path: _Name, *, overwrite: bool = False) -> None:
        """Writes .hdf5, which is a checkpoint too, .csv or .tipsy."""
        _tell(self._save(os.fspath(path), overwrite, True))

    def render(self, size: tuple[int, int] = (960, 540), **settings: Setting) -> Picture:
        """Draws the bodies, with no display. Keywords are view settings: `color="speed"`, `exposure=1`."""
        with tempfile.TemporaryDirectory(prefix="orrery-") as folder:
            snapshot = Path(folder) / "bodies.hdf5"
            self._save(str(snapshot), False, False)
            return draw(snapshot, size, as_settings(settings))
