"""Runs the official Obsidian CLI against this vault and no other."""

from __future__ import annotations

import re
import subprocess
import tempfile
import time
from collections.abc import Container, Sequence

from obsidian_bridge.config.settings import ObsidianSettings
from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.obsidian.probe import is_vault_folder, probe
from obsidian_bridge.vault.folder import Vault

TIMEOUT_SECONDS = 10.0
STARTUP_PAUSE_SECONDS = 1.0
_STARTUP_TRIES = 3
# A command line of 20,000 characters is known to hang the app until it is restarted.
MAX_COMMAND_CHARACTERS = 8_000

# Given no file, these change whichever note happens to be in front.
_CHANGES_A_FILE = {"append", "prepend", "move", "rename", "delete", "property:set", "property:remove"}
_CHANGES_A_FILE |= {"sync:restore", "history:restore", "publish:add", "publish:remove", "base:create"}
_CHANGES_A_TASK = r"status=.*|toggle|done|todo"

_SWITCH_ON = "Turn it on in Obsidian under Settings > General > Command line interface."
_OPEN_ONCE = "In Obsidian, choose Open folder as vault and pick this vault's folder."
# How a failure starts, its code and its mend. The CLI exits with 0 on all but the first.
_FAILURES = (
    ("The CLI is unable to find Obsidian", "obsidian-not-running", "Start Obsidian, and try again."),
    ("Command line interface is not enabled", "obsidian-cli-off", _SWITCH_ON),
    ("Vault not found.", "obsidian-vault-unknown", _OPEN_ONCE),
    ("Error: ", "obsidian-error", "`obsidian-bridge obsidian help` lists the commands and their arguments."),
)


def require_enabled(settings: ObsidianSettings) -> None:
    if not settings.enabled:
        raise WikiError("obsidian-disabled", "Obsidian is turned off here.", "Set obsidian.enabled to true.")


def run(vault: Vault, settings: ObsidianSettings, arguments: Sequence[str]) -> str:
    """What the command printed. The app is first asked which folder the vault's id or name stands for."""
    _check(arguments)
    require_enabled(settings)
    if not settings.use_official_cli:
        raise WikiError(
            "obsidian-cli-disabled", "The Obsidian CLI is not in use.", "Set obsidian.useOfficialCli to true."
        )
    status = probe(vault, settings)
    if status.command is None:
        raise WikiError(
            "obsidian-cli-missing",
            f"The Obsidian CLI was not found{f' at {settings.command}' if settings.command else ''}.",
            f"{_SWITCH_ON} It needs the installer 1.12.7 or later; obsidian.command names its path.",
        )
    prefix = [status.command, f"vault={status.vault_id or status.vault_name}"]
    answer = _ask_for_path(vault, prefix)
    # An old installer adds a warning to every answer, and this answer shows what that warning is.
    noise = [line for line in answer if not is_vault_folder(vault, line.strip())]
    if noise == answer:
        message = f"Obsidian's vault `{status.vault_name}` is not {vault.root}. It says: {' '.join(answer)}"
        raise WikiError("obsidian-wrong-vault", message, _OPEN_ONCE)
    return _call(vault, [*prefix, *arguments], set(filter(None, noise)))


def _ask_for_path(vault: Vault, prefix: list[str]) -> list[str]:
    """An app that is still starting knows no commands yet. This one only reads, so it can be repeated."""
    command = [*prefix, "vault", "info=path"]
    for _ in range(_STARTUP_TRIES):
        try:
            return _call(vault, command).splitlines()
        except WikiError as error:
            if error.code != "obsidian-error":
                raise
            time.sleep(STARTUP_PAUSE_SECONDS)
    return _call(vault, command).splitlines()


def _check(arguments: Sequence[str]) -> None:
    example = "For example: obsidian-bridge obsidian tasks todo"
    # With no command the CLI opens its interactive screen.
    if not arguments or not arguments[0][:1].isalpha() or "=" in arguments[0]:
        raise UsageError("usage", "Start with the name of an Obsidian command.", example)
    for argument in arguments:
        if argument.lower().startswith("vault="):
            raise UsageError("usage", "The command always runs on this vault.", "Use --vault DIR instead.")
        if argument.startswith("--") and argument not in ("--copy", "--help"):
            hint = "Write its flags as bare words and its options as key=value."
            raise UsageError("usage", f"Obsidian would silently drop `{argument}`.", hint)
        if "\0" in argument:
            raise UsageError("usage", "An argument holds a NUL character.", "Remove it.")
    _require_named_file(arguments[0].lower(), arguments[1:])
    if sum(map(len, arguments)) > MAX_COMMAND_CHARACTERS:
        raise UsageError(
            "too-large",
            f"The arguments are longer than {MAX_COMMAND_CHARACTERS:,} characters, which can hang Obsidian.",
            "Write long content with `obsidian-bridge apply` or `ingest`.",
        )


def _require_named_file(command: str, arguments: Sequence[str]) -> None:
    def given(pattern: str) -> bool:
        return any(re.fullmatch(pattern, argument, re.DOTALL) for argument in arguments)

    if command == "template:insert":
        hint = "Use `create path=NOTE.md template=NAME`, or `template:read` and `append path=NOTE.md`."
        raise UsageError("usage", "`template:insert` can act only on the open note.", hint)
    if command == "task":
        unnamed = given(_CHANGES_A_TASK) and not given(r"ref=.+:\d+|daily")
    else:
        unnamed = command in _CHANGES_A_FILE and not (command == "publish:add" and given("changed"))
    if unnamed and not given(r"""(path|file)=(?![\s"']*$).+"""):
        raise UsageError("usage", f"`{command}` would act on the open note.", "Name one: path=NOTE.md")


def _call(vault: Vault, command: list[str], noise: Container[str] = ()) -> str:
    # Files, not pipes: an app that the CLI launches would inherit a pipe and hold it open.
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            code = subprocess.run(
                command,
                cwd=vault.root,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                timeout=TIMEOUT_SECONDS,
            ).returncode
        except subprocess.TimeoutExpired:
            raise WikiError(
                "obsidian-timeout",
                f"Obsidian did not answer within {TIMEOUT_SECONDS:g} seconds.",
                "Close any dialog that it shows, or restart it.",
            ) from None
        except OSError as error:
            raise WikiError(
                "obsidian-cli-missing", f"{command[0]} cannot be run: {error.strerror}.", _SWITCH_ON
            ) from error
        out.seek(0)
        err.seek(0)
        output, errors = (file.read().decode(errors="replace").replace("\r\n", "\n") for file in (out, err))
    output = "\n".join(line for line in output.split("\n") if line not in noise).strip("\n")
    _raise_failure(code, output, errors.strip())
    return output


def _raise_failure(exit_code: int, output: str, errors: str) -> None:
    said = (errors or output if exit_code else output).partition("\n")[0]
    for start, code, hint in _FAILURES:
        if said.startswith(start):
            raise WikiError(code, f"Obsidian says: {said.removeprefix('Error: ')}", hint)
    if exit_code:
        message = f"The Obsidian CLI stopped with exit code {exit_code}. {said}".strip()
        raise WikiError("obsidian-crashed", message, "Restart Obsidian, and try again.")
