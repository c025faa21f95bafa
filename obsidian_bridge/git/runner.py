"""Runs one Git command: no prompts, no inherited input, a time limit, and patience with locks."""

from __future__ import annotations

import os
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from obsidian_bridge.errors import WikiError
from obsidian_bridge.git.leftovers import HEARTBEAT_SECONDS, RunningMarker

if TYPE_CHECKING:
    from git import Git

LOCK_WAIT_SECONDS = 5.0

_ENVIRONMENT = {
    "GIT_TERMINAL_PROMPT": "0",
    "GCM_INTERACTIVE": "never",
    "GIT_EDITOR": ":",
    "GIT_OPTIONAL_LOCKS": "0",  # a read never takes a lock that a crash could leave behind
}
# Set when we are run from a Git hook or alias; they would point Git at that other repository.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_OPTIONS = (
    *("-c", "core.quotePath=false"),
    *("-c", "core.precomposeUnicode=true"),  # on macOS, also in a repository that was made elsewhere
    *("-c", "core.longPaths=true"),  # on Windows
    *("-c", "i18n.commitEncoding=UTF-8"),
    *("-c", "log.showSignature=false"),
    *("-c", "color.ui=false"),
)


class GitError(WikiError):
    """Git could not be run, or refused."""


@dataclass(frozen=True)
class Outcome:
    status: int
    output: bytes
    errors: str


class Runner:
    def __init__(self, folder: Path, marker: RunningMarker, *, detached: bool = False) -> None:
        """`detached` leaves Git without a terminal, on which ssh would ask its questions."""
        self._detached = detached
        self._folder = folder
        self._marker = marker

    def in_folder(self, folder: Path) -> Runner:
        return Runner(folder, self._marker)

    def run(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        locks: bool = False,
        timeout: float = 300,
    ) -> bytes:
        """Its output. Pass `locks` for a command that takes Git's locks, and hold the vault's."""
        outcome = self.attempt(*arguments, stdin=stdin, env=env, locks=locks, timeout=timeout)
        if outcome.status == 0:
            return outcome.output
        said = " ".join((outcome.errors or outcome.output.decode(errors="replace")).split())[:500]
        if _met_lock(outcome):
            lock = said.partition(".lock'")[0].rpartition("'")[2]
            raise GitError(
                "git-locked",
                f"Another program holds Git's lock {lock}.lock.",
                "Let it finish. If no Git program is running, delete that file.",
            )
        full = shutil.disk_usage(self._folder).free < 1_000_000  # Git does not always say so
        mend = "Make room on the disk" if full else "Mend what Git, or one of its hooks, reports"
        if "invalid path '" in said:
            mend = "This system does not allow that name. Rename it on another device, sync there,"
        raise GitError(
            "git-failed",
            f"`git {arguments[0]}` failed: {said or f'exit status {outcome.status}'}",
            f"{mend} and try again.",
        )

    def attempt(
        self,
        *arguments: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        locks: bool = False,
        timeout: float = 300,
    ) -> Outcome:
        """Like `run`, where failure is an answer."""
        deadline = time.monotonic() + LOCK_WAIT_SECONDS
        while True:
            with self._marker.running() if locks else nullcontext(lambda pid: None) as heartbeat:
                outcome = self._execute(arguments, stdin, env or {}, timeout, heartbeat)
            if not _met_lock(outcome) or time.monotonic() > deadline:
                return outcome
            time.sleep(0.1)

    def _execute(
        self,
        arguments: tuple[str, ...],
        stdin: bytes,
        env: Mapping[str, str],
        timeout: float,
        heartbeat: Callable[[int], None],
    ) -> Outcome:
        from concurrent.futures import ThreadPoolExecutor

        git = self._git()
        command = [git.GIT_PYTHON_GIT_EXECUTABLE or "git", *_OPTIONS, *arguments]
        env = {**_ENVIRONMENT, **env}
        if any(name in os.environ for name in _INHERITED):
            process = self._start_without_inherited(command, env)
        else:
            handle = git.execute(
                command, istream=subprocess.PIPE, as_process=True, start_new_session=self._detached, env=env
            )
            assert handle.proc is not None  # `handle` ends the process when it is dropped
            process = handle.proc
        heartbeat(process.pid)
        deadline = time.monotonic() + timeout
        with ThreadPoolExecutor(1) as pool:
            talk = pool.submit(process.communicate, stdin)
            try:
                while time.monotonic() < deadline:
                    try:
                        output, errors = talk.result(HEARTBEAT_SECONDS)
                    except TimeoutError:
                        heartbeat(process.pid)
                    else:
                        return Outcome(process.returncode, output, errors.decode(errors="replace"))
            finally:
                if not talk.done():
                    _stop(process.pid)
        raise GitError(
            "git-timeout",
            f"`git {arguments[0]}` did not finish within {timeout:.0f} s.",
            "Check for a hook, a signing prompt or a remote that hangs.",
        )

    def _start_without_inherited(self, command: list[str], env: Mapping[str, str]) -> subprocess.Popen[bytes]:
        """`Git.execute` can add variables but not withhold one, and `os.environ` is the host program's."""
        from git.cmd import safer_popen  # on Windows, it never runs a `git.exe` of the current folder

        kept = {name: value for name, value in os.environ.items() if name not in _INHERITED}
        return safer_popen(
            command,
            cwd=self._folder,
            env={**kept, "LANGUAGE": "C", "LC_ALL": "C", **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=self._detached,
        )

    def _git(self) -> Git:
        try:
            from git import Git
        except ImportError:  # GitPython looks for the program as it loads
            raise GitError("git-missing", "Git was not found.", "Install Git and put it on PATH.") from None
        return Git(self._folder)


def _met_lock(outcome: Outcome) -> bool:
    return outcome.status != 0 and ".lock': File exists" in outcome.errors


def _stop(pid: int) -> None:
    """End Git with its hooks and ssh, which hold its pipes. Asked politely, it removes its own locks."""
    import psutil

    with suppress(psutil.Error):
        git = psutil.Process(pid)
        children = git.children(recursive=True)
        git.terminate()
        for child in children:
            with suppress(psutil.Error):
                child.kill()
