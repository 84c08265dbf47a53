"""N-body gravity on the GPU or the CPU, from three bodies to a galaxy."""

from ._arguments import DeviceArray
from ._core import Error, UsageError, __version__, devices, scenes
from ._field import accelerations, potentials
from ._picture import Picture
from ._simulation import Check, Choice, Diagnostics, Event, Simulation

__all__ = [
    "Check",
    "Choice",
    "DeviceArray",
    "Diagnostics",
    "Error",
    "Event",
    "Picture",
    "Simulation",
    "UsageError",
    "__version__",
    "accelerations",
    "devices",
    "potentials",
    "scenes",
]
