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
    print(f"Installing Carom into {ENVIRONMENT} ...", flush=True)
    venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    status = subprocess.call(
        [SCRIPTS / "python", "-m", "pip", "install", "--editable", f".{extras}"], cwd=HERE
    )
    if status == 0:
        stamp.write_bytes(wanted)
    return status


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["tests"]:
        return install("[test]") or subprocess.call([SCRIPTS / "pytest", *arguments[1:]], cwd=HERE)
    return install("") or subprocess.call([SCRIPTS / "carom", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
