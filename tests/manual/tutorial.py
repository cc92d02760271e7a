"""Follows docs/tutorial.md: writes each file that it shows, and runs each of its sessions.

Usage: tutorial.py DOCS GAME EVECS, where GAME is built from DOCS/examples/tutorial/game.c.
"""
import filecmp
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

BLOCK = re.compile(r"^```(\w+) ?(\S*)\n(.*?)^```", re.M | re.S)
COMMAND = re.compile(r"^\$ (.*)\n((?:[^$].*\n)*)", re.M)


def append(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(file.read_text() + "\n" + text if file.exists() else text)


def run_session(session: str) -> None:
    for command, shown in COMMAND.findall(session):
        ran = subprocess.run(command, shell=True, check=False, capture_output=True, text=True)
        if ran.returncode or ran.stderr or ran.stdout != shown:
            sys.exit(f"$ {command}\nended with {ran.returncode}, and printed:\n"
                     f"{ran.stdout}{ran.stderr}where the tutorial has:\n{shown}")


def main() -> None:
    docs, game, evecs = (Path(argument).resolve() for argument in sys.argv[1:])
    os.environ["PATH"] = f"{evecs.parent}{os.pathsep}{os.environ['PATH']}"
    blocks = BLOCK.findall((docs / "tutorial.md").read_text())
    sessions = 0
    with tempfile.TemporaryDirectory() as work, tempfile.TemporaryDirectory() as shown:
        os.chdir(work)
        shutil.copy(game, "game")
        for language, name, text in blocks:
            if name:
                append(Path(name), text)
                append(Path(shown, name), text)
            elif language == "console":
                run_session(text)
                sessions += 1
        names = {name for _, name, _ in blocks if name}
        _, different, absent = filecmp.cmpfiles(shown, docs / "examples/tutorial", names, False)
    if different or absent or not sessions:
        sys.exit(f"{sessions} sessions; not as in examples/tutorial: {different + absent}")


main()
