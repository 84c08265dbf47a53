import re
import runpy
import struct
import sys
from pathlib import Path

import pytest

import orrery

PYTHON = Path(__file__).parents[1]


def run_example(name, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    return runpy.run_path(str(PYTHON / "examples" / name))


def test_planet_orbit(monkeypatch, capsys):
    run_example("planet_orbit.py", monkeypatch)
    assert "perihelion 0.40000 au, aphelion 1.60000 au" in capsys.readouterr().out


def test_cluster_radii(monkeypatch):
    last = run_example("cluster_radii.py", monkeypatch)["now"]
    # A Plummer sphere's half-mass radius is 0.77 in N-body units.
    assert last.lagrangian_radii[1] == pytest.approx(0.77, rel=0.2)
    assert abs(last.energy_error) < 1e-4


def test_galaxy_merger(monkeypatch, capsys):
    pytest.importorskip("pynbody")
    run_example("galaxy_merger.py", monkeypatch, "1500")
    rows = re.findall(r"(\d+) Myr: (\S+) Msun", capsys.readouterr().out)
    assert [time for time, _ in rows] == ["0", "300", "600"]
    assert len({mass for _, mass in rows}) == 1
    assert 1e10 < float(rows[0][1]) < 1e12


def test_the_manual():
    """Blocks marked "python" run in turn; those marked "py" need a GPU."""
    blocks = re.findall(r"```python\n(.*?)```", (PYTHON.parent / "docs/python.md").read_text(), re.DOTALL)
    assert len(blocks) >= 3
    exec("\n".join(blocks), {})


def test_a_picture_is_a_png_of_the_size_asked():
    simulation = orrery.Simulation("collision", n=2000)
    picture = simulation.render((321, 200))
    assert picture._repr_png_().startswith(b"\x89PNG")
    assert struct.unpack(">II", picture.png[16:24]) == (321, 200)
    with pytest.raises(orrery.UsageError, match="Did you mean 'exposure'"):
        simulation.render(exposur=1)
    picture.save("picture.png")
    with pytest.raises(FileExistsError):
        picture.save("picture.png")
