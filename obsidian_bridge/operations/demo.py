"""Makes a scratch copy of the sample vault, and plays the parts of the demo that are not commands."""

from __future__ import annotations

import re
import tempfile
from datetime import date
from pathlib import Path

from obsidian_bridge.errors import UsageError
from obsidian_bridge.git.repo import Repo
from obsidian_bridge.pages import review_note
from obsidian_bridge.vault.assets import asset_dir
from obsidian_bridge.vault.atomic import write_atomic
from obsidian_bridge.vault.folder import LOCAL_CONFIG_FILE, Vault

EDITED_PAGE = "entities/helm.md"
EDITED_CLAIM = "c-xebg8ds0w6"
LOG_FORMAT = "%an: %s"
EDIT = ("[confidence:: 0.7]", "[confidence:: 0.9]")

# The day on which the sample is set. The copy's dates keep their distance from today.
_SAMPLE_DAY = date(2026, 12, 18)
_DATE = re.compile(r"(?<=updated: )\d{4}-\d\d-\d\d|(?<=updated:: )\d{4}-\d\d-\d\d")
_OWN_SETTINGS = b"""\
# These outrank your own configuration, which may name a remote, an agent's memory or a paid service.
vaultMode: isolated
sync: {remote: ""}
search: {backend: builtin, corpus: wiki}
embeddings: {provider: local}
lint: {judge: rules}
obsidian: {openAfterWrite: false}
agents: {approval: corrections}
"""


def copy_sample(folder: Path | None, today: date) -> Vault:
    """The copy gets a repository of its own, wherever it lies."""
    vault = Vault(folder or Path(tempfile.mkdtemp(prefix="obsidian-bridge-demo-")))
    if vault.root.exists() and (not vault.root.is_dir() or any(vault.root.iterdir())):
        raise UsageError("not-empty", f"{vault.root} is in use.", "Name a new folder, or none at all.")
    sample, shift = asset_dir("sample-vault"), today - _SAMPLE_DAY
    for file in sample.rglob("*.md"):
        text = _DATE.sub(lambda day: str(date.fromisoformat(day[0]) + shift), file.read_text("utf-8"))
        write_atomic(vault.root / file.relative_to(sample), text.encode(), durable=False)
    write_atomic(vault.own_file(LOCAL_CONFIG_FILE), _OWN_SETTINGS)
    Repo(vault).create()
    return vault


def edit_as_in_obsidian(vault: Vault) -> None:
    file = vault.file(EDITED_PAGE)
    file.write_bytes(file.read_text("utf-8").replace(*EDIT).encode())


def tick_as_in_obsidian(vault: Vault, answer: str) -> None:
    file = vault.file(review_note.PATH)
    file.write_bytes(file.read_text("utf-8").replace(f"- [ ] {answer}", f"- [x] {answer}", 1).encode())


def authors_and_subjects(vault: Vault, number: int) -> str:
    log = Repo(vault).run("log", "--no-color", f"-{number}", f"--format={LOG_FORMAT}")
    return log.decode(errors="replace").rstrip()


def recent_commits(vault: Vault, number: int) -> str:
    return Repo(vault).run("log", "--no-color", f"-{number}").decode(errors="replace").rstrip()
