"""Python values, in the forms that the C++ takes."""

from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from ._core import UsageError
from ._quantities import Dimension, quantity_as_text, without_units

_DLPACK_HOST_DEVICES = (1, 3)  # plain and pinned memory


class DeviceArray(Protocol):
    """Any array that speaks DLPack: NumPy's, CuPy's, PyTorch's, JAX's or Orrery's own."""

    def __dlpack__(self, *args: Any, **kwargs: Any) -> Any: ...  # noqa: ANN401
    def __dlpack_device__(self) -> tuple[int, int]: ...


Array: TypeAlias = ArrayLike | DeviceArray
Setting: TypeAlias = str | float | bool | None


def as_text(value: Setting) -> str:
    if value is None:
        return "auto"
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if (quantity := quantity_as_text(value)) is not None:
        return quantity
    return repr(float(value)) if isinstance(value, np.floating) else str(value)


def as_settings(values: Mapping[str, Setting]) -> dict[str, str]:
    return {key: as_text(value) for key, value in values.items()}


def is_on_gpu(array: object) -> bool:
    return hasattr(array, "__dlpack_device__") and array.__dlpack_device__()[0] not in _DLPACK_HOST_DEVICES


def as_floats(array: Any, name: str, dimension: Dimension, units: str) -> DeviceArray:  # noqa: ANN401
    """Arrays of floats pass as they are, strides and all. Other numbers on the host become doubles.

    Numbers that carry a unit are converted to `units`.
    """
    result = without_units(array, name, dimension, units)
    if not is_on_gpu(result):
        host = np.asarray(result)
        if host.dtype.kind not in "fiu":
            raise UsageError(f"{name} must hold real numbers, not {host.dtype}")
        is_single = host.dtype.kind == "f" and host.itemsize == 4
        result = np.require(host, np.float32 if is_single else np.float64, "A")
    return cast(DeviceArray, result)


def as_optional_floats(
    array: Array | None, name: str, dimension: Dimension, units: str
) -> DeviceArray | None:
    return None if array is None else as_floats(array, name, dimension, units)
