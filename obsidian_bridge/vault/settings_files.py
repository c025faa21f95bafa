"""Finds the vault, and reads the files and variables that hold its settings."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs

from obsidian_bridge.config.layers import Layer, combine, sets_limits
from obsidian_bridge.config.settings import Settings
from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.pages.yaml.read import load_yaml
from obsidian_bridge.vault.atomic import read_if_present, write_atomic
from obsidian_bridge.vault.folder import CONFIG_FILE, LOCAL_CONFIG_FILE, STATE_FOLDER, Vault
from obsidian_bridge.vault.folder_patterns import understood

_VARIABLES = {"OBSIDIAN_BRIDGE_MODEL": "search.model", "OBSIDIAN_BRIDGE_WORKSPACE": "bridge.workspace"}


def user_config_file() -> Path:
    return platformdirs.user_config_path("obsidian-bridge", appauthor=False) / "config.yaml"


def find_vault(named: Path | None, config: Path | None, agent: str | None) -> Vault:
    if agent is not None and not re.fullmatch(r"\w[\w.-]{0,63}", agent):
        raise UsageError("bad-agent", f"`{agent}` cannot name an agent.", "Use letters, digits and `-`.")
    settings, _ = combine([*_present(user_config_file()), *_named(config)])
    own_folder = (agent or "main") if settings.vault.scope == "agent" else ""
    if chosen := named or os.environ.get("OBSIDIAN_BRIDGE_VAULT"):
        vault = Vault(Path(chosen))
        return vault if vault.exists and not agent else Vault(vault.root / own_folder)
    if not (own_folder and agent):  # an agent's vault does not depend on where it was started
        for folder in (Path.cwd(), *Path.cwd().parents):
            if (folder / STATE_FOLDER).is_dir():
                return Vault(folder)
    if settings.vault.path:
        return Vault(Path(settings.vault.path) / own_folder)
    return Vault(Path("~/.openclaw/wiki") / (own_folder or "main"))


def load_settings(
    vault: Vault, config: Path | None, is_tracked: Callable[[str], bool], *, for_agent: bool = False
) -> tuple[Settings, list[str]]:
    """The vault's file, then the user's, this device's, `--config` and the environment; the last wins."""
    layers = [*_present(vault.own_file(CONFIG_FILE), trusted=False), *_present(user_config_file())]
    local = vault.own_file(LOCAL_CONFIG_FILE)
    if local.is_file():
        # Git can be forced to track it, and then it came with the vault like any other file.
        layers += _present(local, trusted=not is_tracked(LOCAL_CONFIG_FILE))
    layers += _named(config)
    layers += [
        Layer(name, {key: os.environ[name]}) for name, key in _VARIABLES.items() if os.environ.get(name)
    ]
    settings, warnings = combine(layers, for_agent=for_agent)
    _note_limits(vault, layers)
    agents = settings.agents
    hidden = understood(agents.hidden_folders, vault.root)
    writable = agents.writable_folders and understood(agents.writable_folders, vault.root)
    return replace(
        settings, agents=replace(agents, hidden_folders=hidden, writable_folders=writable)
    ), warnings


def lost_limits(vault: Vault) -> list[Path]:
    """The files of this device that set limits on agents when last read, and are now missing or empty."""
    files = (file for file, mark in _limit_marks(vault).items() if mark.exists())
    return [file for file in files if not (read_if_present(file) or b"").strip()]


def _limit_marks(vault: Vault) -> dict[Path, Path]:
    """For each settings file that Git cannot bring back, the file that says that it set limits."""
    files = {"device": vault.root / LOCAL_CONFIG_FILE, "user": user_config_file()}
    return {file: vault.own_file(f"{STATE_FOLDER}/local/{name}-limits") for name, file in files.items()}


def _note_limits(vault: Vault, layers: list[Layer]) -> None:
    by_origin = {layer.origin: layer for layer in layers}
    with suppress(OSError):  # the vault may be read-only, or not made yet
        for file, mark in _limit_marks(vault).items():
            layer = by_origin.get(str(file))
            if layer and sets_limits(layer):
                if not mark.exists():
                    (vault.local_dir / mark.name).touch()
            elif layer and file not in lost_limits(vault):
                mark.unlink(missing_ok=True)


def settings_signature(vault: Vault, config: Path | None) -> list[tuple[int, int] | None]:
    """Changes when any settings file does."""
    files = [vault.root / CONFIG_FILE, vault.root / LOCAL_CONFIG_FILE, user_config_file(), config]
    statuses = [file.stat() if file and file.exists() else None for file in files]
    return [status and (status.st_mtime_ns, status.st_size) for status in statuses]


def save_setting(file: Path, name: str, value: object) -> None:
    write_atomic(file, with_setting(read_if_present(file) or b"", name, value))


def with_setting(settings_file: bytes, name: str, value: object) -> bytes:
    """The file with one dotted `name` set, and its comments and other entries kept."""
    from ruamel.yaml import YAML

    yaml = YAML()
    yaml.preserve_quotes = True
    text = settings_file.decode("utf-8-sig")
    document = yaml.load(text)
    output = io.StringIO()
    if document is None:  # comments alone, which a round trip would drop
        document = {}
        output.write(text.rstrip() + "\n" if text.strip() else "")
    *parents, leaf = name.split(".")
    section = document
    for parent in parents:
        section[parent] = section.get(parent) or {}
        section = section[parent]
    section[leaf] = value
    yaml.dump(document, output)
    return output.getvalue().encode()


def _present(file: Path, *, trusted: bool = True) -> list[Layer]:
    return [Layer(str(file), _read(file), trusted)] if file.is_file() else []


def _named(config: Path | None) -> list[Layer]:
    if config is None:
        return []
    if not config.is_file():
        raise UsageError("config-missing", f"There is no file {config}.", "Check the path after --config.")
    return _present(config)


def _read(file: Path) -> Any:
    try:
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix.lower() not in (".json", ".json5"):
            return load_yaml(text)
        import json5

        values = json5.loads(text)
        is_openclaw = file.stem.lower() == "openclaw" or "entries" in values.get("plugins", {})
        return _from_openclaw(values) if is_openclaw else values
    except (ValueError, AttributeError, WikiError) as error:
        cause = error.message if isinstance(error, WikiError) else error
        raise WikiError(
            "bad-setting", f"{file} cannot be read: {cause}", "Mend it and save it as UTF-8."
        ) from None


def _from_openclaw(values: dict[str, Any]) -> dict[str, Any]:
    """The wiki's part of `openclaw.json`. Its `enabled` is left out: it switches OpenClaw's own plugin."""
    wiki = values.get("plugins", {}).get("entries", {}).get("memory-wiki", {}).get("config", {})
    return {"bridge.workspace": values.get("agents", {}).get("defaults", {}).get("workspace"), **wiki}
