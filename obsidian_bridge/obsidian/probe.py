"""What this device has of Obsidian, read from files alone: any call to the CLI may launch the app."""

from __future__ import annotations

import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

from obsidian_bridge.config.settings import ObsidianSettings
from obsidian_bridge.results.obsidian import ObsidianStatus
from obsidian_bridge.vault.folder import Vault

PLUGIN_ID = "obsidian-bridge"
PLUGIN_FOLDER = f".obsidian/plugins/{PLUGIN_ID}"


def probe(vault: Vault, settings: ObsidianSettings) -> ObsidianStatus:
    app = _app_settings()
    command = _find_cli(settings)
    return ObsidianStatus(
        enabled=settings.enabled,
        requested=settings.use_official_cli,
        available=command is not None,
        command=command,
        cli_switched_on=None if app is None else app.get("cli") is True,
        vault_id=_vault_id(vault, app or {}),
        vault_name=settings.vault_name or vault.root.name,
        plugin_installed=(vault.root / PLUGIN_FOLDER / "main.js").is_file(),
    )


def is_vault_folder(vault: Vault, path: str) -> bool:
    try:
        return Path(path).is_absolute() and vault.root.samefile(path)
    except (OSError, ValueError):
        return False


def _find_cli(settings: ObsidianSettings) -> str | None:
    if settings.command:
        return shutil.which(os.path.expanduser(settings.command))  # noqa: PTH111 - Path raises on `~nobody`
    # Where a Linux package has both names, `obsidian` starts the window. The app registers the CLI in
    # the two folders below, which a program started from the desktop often lacks on its PATH.
    folders = os.pathsep.join([*os.get_exec_path(), str(Path.home() / ".local/bin"), "/usr/local/bin"])
    return shutil.which("obsidian-cli", path=folders) or shutil.which("obsidian", path=folders)


def _app_settings() -> dict[str, Any] | None:
    if sys.platform == "darwin":
        folder = Path.home() / "Library/Application Support"
    elif sys.platform == "win32":
        folder = Path(os.environ.get("APPDATA") or Path.home() / "AppData/Roaming")
    else:
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    try:
        settings = json.loads((folder / "obsidian/obsidian.json").read_bytes())
    except (OSError, ValueError):
        return None
    return settings if isinstance(settings, dict) else None


def _vault_id(vault: Vault, app: dict[str, Any]) -> str | None:
    known = app.get("vaults")
    for vault_id, entry in known.items() if isinstance(known, dict) else ():
        if isinstance(entry, dict) and is_vault_folder(vault, str(entry.get("path"))):
            return str(vault_id)
    return None
