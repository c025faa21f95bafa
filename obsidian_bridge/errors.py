"""The errors that callers can act on."""

from __future__ import annotations

import os


class WikiError(Exception):
    """A failure with a stable kebab-case `code`, a one-line `message` and a next step in `hint`.

    Every code is declared in `error_codes.py`.
    """

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(code, message, hint)
        self.code = code
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}"


class UsageError(WikiError):
    """The call itself is wrong, whatever the vault holds. The command exits with 2."""


class NotFoundError(WikiError):
    """No page, claim or commit answers to the name."""

    def __init__(self, message: str, hint: str) -> None:
        super().__init__("not-found", message, hint)


class MissingExtraError(WikiError):
    """An optional dependency is not installed."""

    def __init__(self, message: str, extra: str) -> None:
        # By folder, as a registry's package of our name would be someone else's.
        commands = f'`pip install ".[{extra}]"` or `pipx install --force ".[{extra}]"`'
        super().__init__("missing-extra", message, f"In your clone of obsidian-bridge, run {commands}.")


def as_wiki_error(error: Exception) -> WikiError:
    """Any failure in the form that users see."""
    if isinstance(error, WikiError):
        return error
    if isinstance(error, OSError):
        place = f": {error.filename}" if error.filename else ""
        hint = "Check that the disk has room, and that you may read and write there."
        if isinstance(error, PermissionError) and os.name == "nt":
            hint = "Close it in any program that has it open, and check that you may read and write there."
        return WikiError("io-error", f"{error.strerror or error}{place}.", hint)
    if type(error).__module__ == "sqlite3":
        hint = "Check that the disk has room, then run `obsidian-bridge doctor --fix`."
        return WikiError("index-error", f"The index failed: {error}.", hint)
    return WikiError(
        "internal-error",
        f"Unexpected {type(error).__name__}: {error}.",
        "This is a bug. Set OBSIDIAN_BRIDGE_DEBUG=1 for the traceback, and please report it.",
    )
