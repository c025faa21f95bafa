"""How this device's last sync went, and what it has yet to push."""

from __future__ import annotations

import json
from contextlib import suppress
from datetime import datetime

from obsidian_bridge.git.remote import Upstream
from obsidian_bridge.git.repo import Repo
from obsidian_bridge.results.sync import SyncState
from obsidian_bridge.vault.atomic import write_atomic
from obsidian_bridge.vault.folder import STATE_FOLDER, Vault

_FILE = f"{STATE_FOLDER}/local/sync.json"


def read_sync_state(vault: Vault, repo: Repo, *, only_if_failed: bool = False) -> SyncState:
    """`only_if_failed` spares the call to Git while all is well."""
    stored = _stored(vault)
    unpushed = 0
    if (stored.get("lastError") or not only_if_failed) and repo.exists and not repo.prefix:
        upstream = stored.get("upstream") or "@{upstream}"
        outcome = repo.attempt("rev-list", "--count", "--end-of-options", f"{upstream}..HEAD")
        if outcome.status != 0 and stored.get("upstream"):  # the remote has never been reached
            outcome = repo.attempt("rev-list", "--count", "HEAD")
        unpushed = int(outcome.output or 0)
    return SyncState(stored.get("lastSync"), stored.get("lastError"), unpushed)


def save_sync_state(vault: Vault, now: datetime, error: str | None, upstream: Upstream | None) -> None:
    last_sync = _stored(vault).get("lastSync") if error else now.isoformat(timespec="seconds")
    data = json.dumps({"lastSync": last_sync, "lastError": error, "upstream": upstream and upstream.tracking})
    write_atomic(vault.own_file(_FILE), data.encode(), durable=False)


def _stored(vault: Vault) -> dict[str, str]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads(vault.own_file(_FILE).read_bytes()))
    return {}
