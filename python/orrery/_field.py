"""The force solvers as single calls."""

import sys
from typing import Any

from . import _core
from ._arguments import Array, Setting, as_floats, as_optional_floats, as_settings, as_text, is_on_gpu


def accelerations(
    positions: Array, masses: Array, *, targets: Array | None = None, **settings: Setting
) -> Any:  # noqa: ANN401
    """The pull of the bodies on each other, or on the points `targets`, with shape (N, 3).

    The result has the precision and the device of `positions`; on a GPU it is of the same library too.
    By default G = 1, there is no softening, and the arithmetic has that precision. Settings such as
    `softening`, `units`, `solver`, `precision` and `device` change that.
    """
    return _field(positions, masses, targets, settings, wants_potential=False)


def potentials(positions: Array, masses: Array, *, targets: Array | None = None, **settings: Setting) -> Any:  # noqa: ANN401
    """Like `accelerations`, but the potential, with shape (N,). A body's own mass is left out of its own."""
    return _field(positions, masses, targets, settings, wants_potential=True)


def _field(
    positions: Array,
    masses: Array,
    targets: Array | None,
    settings: dict[str, Setting],
    wants_potential: bool,
) -> object:
    units = as_text(settings.get("units"))
    result = _core.field(
        as_floats(positions, "positions", "length", units),
        as_floats(masses, "masses", "mass", units),
        as_optional_floats(targets, "targets", "length", units),
        as_settings(settings),
        wants_potential,
    )
    if not is_on_gpu(positions):
        return result
    if hasattr(positions, "__array_namespace__"):
        library = positions.__array_namespace__()
    else:
        library = sys.modules.get(type(positions).__module__.partition(".")[0])
    return library.from_dlpack(result) if hasattr(library, "from_dlpack") else result
