"""Checks that every dependency has a wheel for each system and Python that the README names.

.venv/bin/python scripts/check_wheels.py
"""

import subprocess
import sys
import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import Requirement

PYTHONS = ("3.11", "3.12", "3.13", "3.14")
# For each: the markers' platform and machine, and the wheels that it takes.
SYSTEMS = {
    "Windows": ("win32", "AMD64", ["win_amd64"]),
    "Intel Mac": ("darwin", "x86_64", ["macosx_14_0_x86_64"]),
    "ARM Mac": ("darwin", "arm64", ["macosx_14_0_arm64"]),
    "ARM Linux": ("linux", "aarch64", [f"manylinux_2_{n}_aarch64" for n in range(17, 40)]),
}
SHOWN = ("numba", "numpy", "onnxruntime", "pyside6_essentials")


def download(python, platform, machine, tags, folder):
    """pip reads markers for the system that it runs on, so they are settled here."""
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text("utf-8"))
    markers = {"sys_platform": platform, "platform_machine": machine, "python_version": python}
    wanted = [
        f"{needed.name}{needed.specifier}"
        for needed in map(Requirement, project["project"]["dependencies"])
        if not needed.marker or needed.marker.evaluate(markers)
    ]
    command = [sys.executable, "-m", "pip", "download", "--only-binary=:all:", f"--dest={folder}"]
    command += [f"--python-version={python}", *(f"--platform={tag}" for tag in tags), *wanted]
    return subprocess.run(command, capture_output=True, text=True)


def main():
    failed = False
    for name, system in SYSTEMS.items():
        for python in PYTHONS[:3] if name == "Intel Mac" else PYTHONS:  # Numba left it at 3.13
            with TemporaryDirectory() as folder:
                done = download(python, *system, folder)
                wheels = sorted(path.name.lower().split("-")[:2] for path in Path(folder).iterdir())
            found = ", ".join(" ".join(wheel) for wheel in wheels if wheel[0] in SHOWN)
            errors = [line for line in done.stderr.splitlines() if line.startswith("ERROR")]
            print(
                f"{name}, Python {python}: {errors[-1] if done.returncode else found}", flush=True
            )
            failed |= bool(done.returncode)
    sys.exit(failed)


if __name__ == "__main__":
    main()
