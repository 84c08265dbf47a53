"""scikit-build-core, run inside the pinned toolchain that ./run uses.

With ORRERY_SYSTEM_TOOLCHAIN=1, and on other systems than Linux, the compiler and libraries at hand are used.
"""

import os
import subprocess
import sys
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import (
    build_sdist,
    get_requires_for_build_sdist,
    prepare_metadata_for_build_wheel,
)

__all__ = ["build_sdist", "build_wheel", "get_requires_for_build_sdist", "prepare_metadata_for_build_wheel"]

_PRINT_ENVIRONMENT = """
set -e
source scripts/toolchain.sh
generations=${CUDAARCHS:-$(local_gpu_generations || true)}
[[ -z $generations ]] || export CUDAARCHS=$generations
in_environment default env -0
"""


def _enter_toolchain() -> None:
    listing = subprocess.run(["bash", "-c", _PRINT_ENVIRONMENT], stdout=subprocess.PIPE, check=True).stdout
    for entry in filter(None, os.fsdecode(listing).split("\0")):
        name, _, value = entry.partition("=")
        os.environ[name] = value


def build_wheel(
    wheel_directory: str, config_settings: dict[str, Any] | None = None, metadata_directory: str | None = None
) -> str:
    if sys.platform == "linux" and os.environ.get("ORRERY_SYSTEM_TOOLCHAIN") != "1":
        _enter_toolchain()
    return build.build_wheel(wheel_directory, config_settings, metadata_directory)
