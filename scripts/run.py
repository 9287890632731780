"""Make a virtual environment in .venv if need be, and run something in it.

python scripts/run.py app [FILE] [--port N]    start the dashboard
python scripts/run.py test [PYTEST ARGS]       run the tests
python scripts/run.py lint                     ruff, mypy and import-linter
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
OLDEST_PYTHON = (3, 11)

TASKS = {
    "app": ("requirements.txt", [["dimred", "app"]]),
    "test": (
        "requirements-dev.txt",
        [["pytest", "-n", "logical", "--maxprocesses", "4", "--dist", "loadfile"]],
    ),
    "lint": (
        "requirements-dev.txt",
        [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    ),
}


def install(requirements: str) -> None:
    """Install the pinned set and Dimred itself, unless neither has changed since last time."""
    content = (ROOT / requirements).read_bytes() + (ROOT / "pyproject.toml").read_bytes()
    stamp = VENV / f"installed-{hashlib.sha256(content + bytes(ROOT)).hexdigest()[:16]}"
    if stamp.exists():
        return
    print(f"Installing into {VENV}. The first time takes a few minutes.", flush=True)
    if not any(PROGRAMS.glob("pip*")):
        venv.create(VENV, with_pip=True)
    pip = [str(PROGRAMS / "python"), "-m", "pip", "install", "--quiet"]
    subprocess.run([*pip, "-r", requirements], cwd=ROOT, check=True)
    subprocess.run([*pip, "--no-deps", "--editable", "."], cwd=ROOT, check=True)
    stamp.touch()


def main(task: str = "", *arguments: str) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Dimred needs Python 3.11 or later.")
    if task not in TASKS:
        sys.exit(__doc__)
    requirements, commands = TASKS[task]
    install(requirements)
    for program, *options in commands:
        command = [str(PROGRAMS / program), *options, *arguments]
        if task == "app" and os.name != "nt":
            os.execv(command[0], command)  # so that stopping this process stops the app
        subprocess.run(command, cwd=None if task == "app" else ROOT, check=True)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except subprocess.CalledProcessError as failure:
        sys.exit(failure.returncode)
    except KeyboardInterrupt:
        sys.exit(130)
