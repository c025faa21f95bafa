"""Takes the vault for writing."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from obsidian_bridge.errors import WikiError
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.folder import STATE_FOLDER
from obsidian_bridge.vault.lock import BusyError, locked


@contextmanager
def writing(ctx: Context, *, timeout: float = 300) -> Iterator[None]:
    """Hold the vault's lock, with any crashed change recovered and the catalogue current. Re-entrant."""
    if ctx.holds_lock:
        yield
        return
    from obsidian_bridge.changes.journal import recover

    ctx.policy.check_writable()
    ctx.repo.require()
    with locked(ctx.vault.local_dir / "write.lock", timeout):
        ctx.holds_lock = True
        try:
            recover(ctx)
            ctx.refresh()
            yield
        finally:
            ctx.holds_lock = False


def require_no_merge(ctx: Context) -> None:
    if name := ctx.repo.unfinished():
        raise WikiError(
            "git-busy",
            f"A Git {name} is under way in this vault, so nothing was changed.",
            f"Finish it, or run `git {name} --abort`, then try again.",
        )


def recover_if_crashed(ctx: Context) -> None:
    """Before a read, so that it never shows half of a dead process's change."""
    if ctx.policy.read_only or not any((ctx.vault.root / STATE_FOLDER / "local").glob("journal*")):
        return
    try:
        with suppress(BusyError), writing(ctx, timeout=0):  # busy: its writer is alive
            pass
    except (OSError, WikiError) as error:
        ctx.warn(f"An interrupted change could not be recovered yet: {error}")
