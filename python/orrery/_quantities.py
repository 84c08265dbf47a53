"""Arrays and numbers that carry units: those of astropy, unyt, pint and pynbody.

Each library converts its own values to SI units, so none of them is imported here.
"""

import functools
from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np

from . import _core

Dimension: TypeAlias = Literal["length", "mass", "velocity", "time", "rate"]

# As Orrery spells the SI unit, as pynbody does, and as the others do.
_SI: dict[Dimension, tuple[str, str, str]] = {
    "length": ("m", "m", "m"),
    "mass": ("kg", "kg", "kg"),
    "velocity": ("m/s", "m s^-1", "m/s"),
    "time": ("s", "s", "s"),
    "rate": ("/s", "s^-1", "1/s"),
}
_NEWTONS_CONSTANT = 6.67430e-11


def _refusal(message: str, code: str, *suggestions: tuple[str, str]) -> _core.UsageError:
    error = _core.UsageError(message)
    error.code, error.suggestions = code, suggestions
    return error


def _unit_of(value: object) -> str:
    """Empty for plain and dimensionless numbers."""
    unit = getattr(value, "unit", None)
    if unit is None:
        unit = getattr(value, "units", None)
    # A column of a data frame may be called "units".
    text = "" if unit is None or hasattr(unit, "__array__") else str(unit)
    return "" if text in ("NoUnit()", "dimensionless", "1", "1.00e+00") else text


def _in_si(value: Any, dimension: Dimension) -> Any:  # noqa: ANN401
    _, of_pynbody, usual = _SI[dimension]
    if type(value).__module__.startswith("pynbody"):
        # Without its data, since kilograms would overflow single precision.
        context = value.conversion_context() if hasattr(value, "conversion_context") else {}
        return np.asarray(value, np.float64) * value.units.ratio(of_pynbody, **context)
    if getattr(value, "comoving", False):
        value = value.to_physical()
    value = getattr(value, "quantity", value)
    converted = (value.astype(np.float64) if getattr(value, "dtype", None) == np.float32 else value).to(usual)
    return np.asarray(getattr(converted, "magnitude", converted))


@functools.cache
def _sizes(units: str) -> dict[Dimension, float]:
    """In SI units. The library is asked what a metre and a second are, so that it alone knows the names."""
    settings = {"units": units, "softening": "1m", "device": "cpu"}
    one = _core.Source.from_arrays(np.ones(1), np.zeros((1, 3)), None, None, None, None, None, "1s", settings)
    probe = _core.Simulation(one)
    length, time = 1 / probe.softening, 1 / probe.time
    mass = probe.gravitational_constant * length**3 / time**2 / _NEWTONS_CONSTANT
    return {"length": length, "mass": mass, "velocity": length / time}


def refuse_masked(value: object, name: str) -> None:
    if isinstance(value, np.ma.MaskedArray) or hasattr(value, "unmasked"):
        raise _refusal(
            f"{name} is a masked array; remove the masked bodies, or fill in their values", "bad-value"
        )


def _is_plain_sequence(value: object) -> bool:
    """Whether NumPy would go through it item by item, and drop the unit of each."""
    if isinstance(value, str | bytes | memoryview | Mapping) or _unit_of(value):
        return False
    protocols = ("__array__", "__array_interface__", "__cuda_array_interface__", "__dlpack__")
    is_array = any(hasattr(value, protocol) for protocol in protocols)
    return not is_array and hasattr(value, "__len__") and hasattr(value, "__getitem__")


def without_units(value: Any, name: str, dimension: Dimension, units: str) -> Any:  # noqa: ANN401
    """The numbers in `units`. Plain numbers are taken to be in those already."""
    if _is_plain_sequence(value):
        return [
            item if type(item) in (float, int) else without_units(item, name, dimension, units)
            for item in value
        ]
    refuse_masked(value, name)
    unit = _unit_of(value)
    if not unit:
        return value
    if units.strip().lower() in ("auto", "nbody"):
        raise _refusal(
            f"{name} is in {unit}, but the system is in N-body units. Give the units to work in, as in "
            'units="solar", or pass plain numbers',
            "units-needed",
            ("units", ""),
        )
    size = _sizes(units)[dimension]
    try:
        numbers = _in_si(value, dimension) / size
    except Exception as error:  # each library has its own
        raise _refusal(
            f"{name} is in {unit}, which cannot be converted to a {dimension}", "bad-value"
        ) from error
    return (
        numbers.astype(np.float32)
        if getattr(value, "dtype", None) == np.float32 and _fits_single(numbers)
        else numbers
    )


def _fits_single(numbers: Any) -> bool:  # noqa: ANN401
    return bool(1e-30 < np.abs(numbers).max(initial=0) < 1e30)


def quantity_as_text(value: object) -> str | None:
    """In SI units, since a library's own names may mean something else here: its mpc is no megaparsec."""
    refuse_masked(value, "a setting")
    unit = _unit_of(value)
    if not unit:
        return None
    for dimension, (spelling, _, _) in _SI.items():
        try:
            return f"{float(_in_si(value, dimension))!r}{spelling}"
        except Exception:  # each library has its own
            continue
    raise _refusal(f"{value} in {unit} is not one length, mass, velocity, time or rate", "bad-value")
