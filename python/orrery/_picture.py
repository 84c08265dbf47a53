"""Pictures, drawn by the program orrery-view in a process of its own."""

import os
import shutil
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from ._core import Error, UsageError

_BAD_USAGE = 2


@dataclass(frozen=True)
class Picture:
    """A PNG image. A notebook shows it inline."""

    png: bytes = field(repr=False)

    def _repr_png_(self) -> bytes:
        return self.png

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        with open(path, "wb" if overwrite else "xb") as file:
            file.write(self.png)


def draw(snapshot: Path, size: tuple[int, int], settings: dict[str, str]) -> Picture:
    program = shutil.which("orrery-view", path=Path(__file__).parent / "bin") or shutil.which("orrery-view")
    if program is None:
        raise Error("pictures need the program orrery-view, and this Orrery was built without it")
    out = snapshot.with_suffix(".png")
    width, height = size
    command = [program, "render", str(snapshot), "--out", str(out), f"--size={width}x{height}"]
    command += [f"--set={key}={value}" for key, value in settings.items()]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode != 0:
        message = done.stderr.rpartition("orrery: ")[2].strip()
        raise (UsageError if done.returncode == _BAD_USAGE else Error)(message or "orrery-view failed")
    return Picture(out.read_bytes())
