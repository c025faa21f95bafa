"""The catalogue of the agent's memory, which search reads just as it reads the vault's."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from pathlib import Path

from obsidian_bridge.index.index import Index
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.pages.model import Page
from obsidian_bridge.session.context import Context


def memory_index(ctx: Context) -> Index:
    """Level with the disk. The same object for as long as the settings stay the same."""
    workspace = ctx.part(Workspace)
    if not workspace.exists:
        ctx.warn(workspace.missing_notice())
    index = ctx.part(_open_index)
    index.refresh()
    return index


def memory_page(ctx: Context, path: str) -> Page | None:
    """A memory file by its path, in any letter case, with or without `.md` or a citation's `#L1-L8`."""
    index = memory_index(ctx)
    name = path.strip().replace("\\", "/").removeprefix(f"{index.root.as_posix()}/").removeprefix("./")
    for candidate in (name, name.rpartition("#")[0]):
        if page := index.catalogue.page(candidate):
            return page
        found = index.catalogue.paths_named(candidate)
        # A name without a folder means the file at the top, before any namesake further down.
        found = [
            other for other in found if "/" not in other and other.lower().startswith(candidate.lower())
        ] or found
        if len(found) == 1:
            return index.catalogue.page(found[0])
    return None


def _open_index(ctx: Context) -> Index:
    workspace = ctx.part(Workspace)
    # An agent from whom some of the files may be hidden has an index that never held them.
    view = ctx.settings.agents.hidden_folders if workspace.lies_in_vault and ctx.policy.hides_any else ()
    name = f"memory-{hashlib.sha256(ascii((str(workspace.root), view)).encode()).hexdigest()[:12]}"

    def cache_dir() -> Path:
        folder = ctx.vault.cache_dir / name
        if folder.is_symlink():  # one that came with the vault would lead our writes out of it
            folder.unlink()
        folder.mkdir(exist_ok=True)
        return folder

    return Index(
        workspace.root,
        cache_dir,
        list_files=lambda root: workspace.files(),
        complete=lambda pages: list(map(_without_echoes, pages)),
        progress=ctx.progress,
    )


def _without_echoes(page: Page) -> Page:
    """Keep search out of a note's dream blocks. The diary is nothing else, so it stays searchable."""
    if page.path.lower() == "dreams.md":
        return page
    from obsidian_bridge.memory.dream_blocks import dream_block_lines

    blocks = dream_block_lines(page.text)
    if not blocks:
        return page
    inside = {line for first, last in blocks for line in range(first, last + 1)}
    return replace(
        page,
        machine_lines=tuple(
            sorted([*blocks, *(span for span in page.machine_lines if span[0] not in inside)])
        ),
        headings=tuple(heading for heading in page.headings if heading.line not in inside),
    )
