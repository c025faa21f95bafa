"""Writes a command so that a shell passes each word on unchanged."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

Shell = Literal["posix", "cmd", "powershell"]

_PLAIN = re.compile(r"[\w\\/:.+-]+", re.ASCII)


def users_shell() -> Shell:
    if os.name != "nt":
        return "posix"
    import shellingham

    with suppress(OSError):
        name = shellingham.detect_shell()[0]
        return "cmd" if name == "cmd" else "powershell" if name in ("powershell", "pwsh") else "posix"
    return "cmd"


def for_user(*words: str) -> str:
    """A command for the user to paste into their shell."""
    return command_line(words, users_shell())


def command_line(words: Sequence[str], shell: Shell) -> str:
    line = " ".join(quoted(word, shell) for word in words)
    return f"& {line}" if shell == "powershell" and line.startswith("'") else line


def quoted(word: str, shell: Shell) -> str:
    if shell == "posix":
        return shlex.quote(word)
    # PowerShell takes a bare `--` for itself, when the program is a script as npm's are.
    if _PLAIN.fullmatch(word) and (shell, word) != ("powershell", "--"):
        return word
    if shell == "powershell":
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    # cmd expands `%NAME%` inside quotes too. Backslashes count double before a quote.
    parts = word.split("%") if word.count("%") > 1 else [word]
    return "^%".join('"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", part) + '"' for part in parts)
