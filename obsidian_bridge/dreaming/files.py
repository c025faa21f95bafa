"""Reads and edits the files that dreaming writes in the workspace."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from obsidian_bridge.errors import WikiError
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import FileChangedError, read_if_present, swap
from obsidian_bridge.vault.lock import locked

MEMORY, DREAMS = "MEMORY.md", "DREAMS.md"

_ATTEMPTS = 8


def require_workspace(ctx: Context) -> None:
    workspace = ctx.part(Workspace)
    if not workspace.exists:
        raise WikiError("workspace-missing", "There is no memory to work on.", workspace.missing_notice())


@contextmanager
def writing_memory(ctx: Context, timeout: float = 300) -> Iterator[None]:
    """One dream or import at a time."""
    ctx.policy.check_writable()
    with locked(ctx.vault.local_dir / "dream.lock", timeout):
        yield


def read_text(ctx: Context, path: str) -> str:
    """With its BOM and line ends; empty if there is no such file."""
    file = _file(ctx, path)
    return _decoded(file, read_if_present(file))


def edit(ctx: Context, path: str, change: Callable[[str], str]) -> None:
    """`change` is called again if OpenClaw or an editor writes meanwhile. An emptied file is removed."""
    file = _file(ctx, path)
    if file.is_relative_to(ctx.vault.root):
        ctx.policy.check_write(file.relative_to(ctx.vault.root).as_posix())
    for _ in range(_ATTEMPTS):
        before = read_if_present(file)
        after = change(_decoded(file, before)).encode()
        with suppress(FileChangedError):
            if after != (before or b""):
                swap(file, before, after or None)
            return
    raise FileChangedError(path)


def _file(ctx: Context, path: str) -> Path:
    workspace = ctx.part(Workspace)
    file = workspace.root / path
    if "/" not in path and not file.exists():  # OpenClaw also takes `dreams.md`
        file = next((f for f in workspace.root.iterdir() if f.name.lower() == path.lower()), file)
    if workspace.hides(path):
        raise WikiError("forbidden", "Agents may not read that.", "Ask the vault's owner to run this.")
    if file.resolve() != file:
        raise WikiError("unsafe-path", f"{file} is reached by a symlink.", "Put the file itself there.")
    return file


def _decoded(file: Path, data: bytes | None) -> str:
    try:
        return (data or b"").decode()
    except UnicodeDecodeError:
        raise WikiError("not-utf8", f"{file} is not UTF-8 text.", "Save it as UTF-8.") from None
