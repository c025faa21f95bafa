"""Python code that stands in for a program."""

import tempfile
from pathlib import Path

from distlib.scripts import ScriptMaker


def install_program(file, code):
    """As pip installs a command: with a #! line, and on Windows as an .exe. Returns its path."""
    with tempfile.TemporaryDirectory() as source:
        Path(source, file.name).write_text(f"#!python -S\n{code}\n", encoding="utf-8")
        maker = ScriptMaker(source, str(file.parent))
        maker.force = maker.clobber = True
        return Path(maker.make(file.name)[0])
