"""Names what lies in the vault's folder but is not searched, so that nothing is missed in silence."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from obsidian_bridge.session.context import Context
from obsidian_bridge.text.excerpts import some_of

SYMLINK_HINT = "Nothing is read through a symlink: move the notes into the vault, or `ingest` them."


def set_aside(ctx: Context) -> str:
    """A sentence that counts templates and excluded files by folder; empty if there are none."""
    shown = (item for item in ctx.catalogue.set_aside().items() if not ctx.policy.hides(item[0]))
    counts = Counter((why, path.partition("/")[0]) for path, why in shown)
    parts = [
        f"{noun} in {some_of(places)}"
        for why, noun in (("template", "templates"), ("excluded", "Obsidian's excluded files"))
        if (
            places := [
                f"{place} ({count})" for (reason, place), count in counts.most_common() if reason == why
            ]
        )
    ]
    return f"Left out of search and lint: {'; '.join(parts)}." if parts else ""


def symlinks(ctx: Context) -> str:
    """A sentence that names the linked folders and notes; empty if there are none."""
    paths = sorted(path for path in _symlinks(str(ctx.vault.root)) if not ctx.policy.hides(path))
    return f"Left out as symlinks: {some_of(paths)}." if paths else ""


def setting_faults(ctx: Context) -> list[str]:
    """A slow filter shows only on a path that trips it, so all are tried."""
    exclusions = ctx.exclusions()
    for row in ctx.catalogue.rows():
        exclusions.of(row.path)
    return exclusions.faults


def warn_of_symlinks(ctx: Context) -> None:
    if message := symlinks(ctx):
        ctx.warn(f"{message} {SYMLINK_HINT}")


def _symlinks(root: str) -> Iterator[str]:
    folders = [""]
    while folders:
        folder = folders.pop()
        with suppress(OSError), os.scandir(f"{root}/{folder}") as entries:
            for entry in entries:
                if entry.name[0] == "." or entry.is_file(follow_symlinks=False):
                    continue
                if not entry.is_symlink():
                    folders.append(f"{folder}{entry.name}/")
                elif entry.name.lower().endswith((".md", ".canvas")) or not Path(entry).is_file():
                    yield (folder + entry.name).encode(errors="replace").decode()
