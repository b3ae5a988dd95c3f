"""The package as a newcomer installs it."""

import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_a_wheel_works_outside_the_checkout(tmp_path):
    build = [
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target",
        "wheel",
        "--directory",
        tmp_path,
    ]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")

    def run(*words):
        command = [sys.executable, *words]
        return subprocess.check_output(command, cwd=tmp_path / "site", text=True)

    assert run("-c", "import recgraph; print(recgraph.__file__)").startswith(str(tmp_path))
    run("-m", "recgraph", "load", "demo")
    shown = run("-m", "recgraph", "recommend", "scifi-fan-1", "--html", "page.html", "--format=csv")
    assert len(shown.splitlines()) == 11 and "Blade Runner" in shown
    assert "hidden-gems" in run("-m", "recgraph", "cypher")
