"""Installs Carom into .venv beside this file, and runs the gallery or the tests there.

python run.py [arguments of carom]
python run.py tests [arguments of pytest]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE / ".venv"
SCRIPTS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")


def install(extras: str) -> int:
    """Install the project, unless that has been done since pyproject.toml last changed."""
    stamp, wanted = ENVIRONMENT / f"installed{extras}", (HERE / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return 0
    from compiler import tools

    tools.check_headers()
    print(f"Setting Carom up in {ENVIRONMENT}. The first time takes a few minutes.", flush=True)
    if not any(SCRIPTS.glob("pip*")):
        venv.create(ENVIRONMENT, clear=True, with_pip=True, symlinks=os.name != "nt")
    # In isolation pip would fetch the tools a second time, and hide the compiler's progress.
    stages = {
        "Installing the compiler's tools": ["pip", "install", *tools.requirements()],
        "Compiling the physics": ["compiler"],
        "Installing Arcade and the rest": ["pip", "install", "--no-build-isolation", "-e", f".{extras}"],
    }
    for number, (label, command) in enumerate(stages.items(), 1):
        print(f"\n[{number}/{len(stages)}] {label}", flush=True)
        if status := subprocess.call([SCRIPTS / "python", "-m", *command], cwd=HERE):
            return status
    stamp.write_bytes(wanted)
    return 0


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"Carom needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] == ["tests"]:
        command = [
            SCRIPTS / "pytest",
            "--numprocesses=auto",
            "--maxprocesses=4",
            "--dist=worksteal",
            *arguments[1:],
        ]
        return install("[test]") or subprocess.call(command, cwd=HERE)
    return install("") or subprocess.call([SCRIPTS / "carom", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
