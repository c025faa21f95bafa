"""Which pages of the vault mirror this device's workspace."""

from __future__ import annotations

import hashlib
import platform
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.names import slug
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import read_if_present, write_atomic

WORKSPACE_KEY, PATH_KEY = "bridgeWorkspace", "bridgeRelativePath"
OPENCLAW_FOLDER_KEY = "bridgeWorkspaceDir"
PAGE_PREFIX = "bridge-"

Mirrors = dict[str, Page]  # by the path of the file in the workspace


def mirrors_by(key: str, pages: Iterable[Page]) -> dict[str, Mirrors]:
    """Bridge pages by workspace, as `key` names it. A copy that the person made has the longer path."""
    found: dict[str, Mirrors] = defaultdict(dict)
    for page in sorted(pages, key=lambda page: len(page.path)):
        workspace, path = page.fields.get(key), page.fields.get(PATH_KEY)
        if isinstance(workspace, str) and isinstance(path, str):
            found[workspace].setdefault(path.replace("\\", "/"), page)
    return found


def bridge_pages(ctx: Context, origins: Iterable[str] = ()) -> list[Page]:
    """Without reading every page: those that are named as bridge pages are, or have one of these origins."""
    catalogue = ctx.catalogue
    paths = {path for path in catalogue.file_paths() if f"/{PAGE_PREFIX}" in f"/{path}"}
    paths.update(path for origin in origins for path in catalogue.paths_imported_from(origin))
    return list(catalogue.pages(sorted(paths)))


def known_name(ctx: Context) -> str | None:
    """The workspace's name, if it is set or this device has mirrored it before."""
    if chosen := ctx.settings.bridge.name:
        return slug(chosen)
    return _remembered(ctx).get(str(ctx.part(Workspace).root))


def choose_name(ctx: Context, mirrors: Mapping[str, Mirrors], hashes: Mapping[str, str]) -> str:
    """A workspace that was moved keeps its name; any other gets one that no other device would choose."""
    root, names = ctx.part(Workspace).root, _remembered(ctx)
    for folder, name in names.items():
        pages = mirrors.get(name, {})
        alike = sum(page.value("contentHash") == hashes.get(path) for path, page in pages.items())
        if 2 * alike > len(pages) and not Path(folder).exists():
            del names[folder]
            break
    else:
        name = f"{slug(root.name)[:30]}-{_device_mark(root)}"
    # Remembered, since a laptop's host name can change with the network that it is on.
    write_atomic(_names_file(ctx), msgspec.json.encode({**names, str(root): name}))
    return name


def _device_mark(root: Path) -> str:
    import uuid

    address = uuid.getnode()
    is_random = address >> 40 & 1  # what `getnode` gives on a machine with no network card
    identity = f"{platform.node()}\n{0 if is_random else address}\n{root}"
    return hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:8]


def _remembered(ctx: Context) -> dict[str, str]:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(read_if_present(_names_file(ctx)) or b"{}", type=dict[str, str])
    return {}


def _names_file(ctx: Context) -> Path:
    return ctx.vault.local_dir / "workspaces.json"
