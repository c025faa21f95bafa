"""Whether the bridge can reach what it mirrors. It reads no memory file."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from obsidian_bridge.bridge.pages import WORKSPACE_KEY, Mirrors, bridge_pages, known_name, mirrors_by
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.results.status import BridgeStatus
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.excerpts import some_of

_PRUNE = "The pages are kept; `bridge import --prune --dry-run` lists those that pruning would remove."


def bridge_status(ctx: Context) -> BridgeStatus:
    """Adds a warning for what is unreachable."""
    if not _is_on(ctx):
        return BridgeStatus(enabled=False)
    workspace, mirrors = ctx.part(Workspace), _own_mirrors(ctx)
    orphans = orphaned(ctx, mirrors)
    if cause := obstacle(ctx):
        ctx.warn(cause)
    else:
        warn_of_unreachable(ctx, list(orphans))
    folder = str(workspace.root)
    return BridgeStatus(True, folder, known_name(ctx), workspace.exists, len(mirrors), len(orphans))


def bridge_faults(ctx: Context) -> Iterator[tuple[Literal["warning", "error"], str, str]]:
    """The level, message and hint of each, for a vault in bridge mode."""
    if cause := obstacle(ctx):
        yield "error" if _is_on(ctx) and not ctx.part(Workspace).exists else "warning", cause, ""
    elif orphans := orphaned(ctx, _own_mirrors(ctx)):
        yield "warning", _unreachable(list(orphans)), _PRUNE


def obstacle(ctx: Context) -> str | None:
    """Why a vault in bridge mode cannot mirror anything."""
    if not _is_on(ctx):
        return "`bridge.enabled` or `bridge.readMemoryArtifacts` is false."
    workspace = ctx.part(Workspace)
    if not workspace.exists:  # perhaps an unmounted disk, so not even pruning may go ahead
        return workspace.missing_notice()
    if workspace.lies_in_vault:
        return "The workspace lies inside the vault, so its files need no copies there."
    return None


def orphaned(ctx: Context, mirrors: Mirrors) -> Mirrors:
    """Those whose file is gone. A page arrives by `git pull`, so its path may lead anywhere."""
    root = ctx.part(Workspace).root
    return {path: page for path, page in mirrors.items() if not _is_file_in(root, path)}


def warn_of_unreachable(ctx: Context, paths: list[str]) -> None:
    if paths:
        ctx.warn(f"{_unreachable(paths)} {_PRUNE}")


def _is_on(ctx: Context) -> bool:
    bridge = ctx.settings.bridge
    return ctx.settings.vault_mode == "bridge" and bridge.enabled and bridge.read_memory_artifacts


def _own_mirrors(ctx: Context) -> Mirrors:
    return mirrors_by(WORKSPACE_KEY, bridge_pages(ctx)).get(known_name(ctx) or "", {})


def _is_file_in(root: Path, path: str) -> bool:
    return ".." not in path.split("/") and (root / path).is_relative_to(root) and os.path.isfile(root / path)  # noqa: PTH113


def _unreachable(paths: list[str]) -> str:
    return f"Mirrored memory is unreachable: {some_of(paths)}."
