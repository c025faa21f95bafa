"""What Git runs as the merge driver for one page."""

from __future__ import annotations

from datetime import date
from functools import partial
from pathlib import Path

from obsidian_bridge.errors import WikiError
from obsidian_bridge.git.repo import Repo
from obsidian_bridge.git.text_merge import merge_text
from obsidian_bridge.pages.merge.page import merge_page
from obsidian_bridge.vault.folder import STATE_FOLDER, Vault
from obsidian_bridge.vault.settings_files import load_settings


def merge_file(base: Path, ours: Path, theirs: Path, page: Path) -> list[str]:
    """Write the merge over `ours`, as Git expects. Returns what is left for someone to settle."""
    page = page.absolute()
    root = next((folder for folder in page.parents if (folder / STATE_FOLDER).is_dir()), Path.cwd())
    vault = Vault(root)
    repo = Repo(vault)
    versions = [file.read_bytes() for file in (base, ours, theirs)]
    path = page.relative_to(root).as_posix()
    # Git hands over the blobs as they are stored, and stores the result as it is.
    is_filtered = repo.exists and repo.filters.has_filter(path)
    if is_filtered:
        repo.filters.require_installed(repo.filters.names([path]))
        versions = repo.filters.smudged([(data, path) for data in versions])
    if any(b"\0" in data for data in versions):
        raise WikiError("not-text", f"{page.name} is not UTF-8 text.", "Merge it by hand.")
    style = load_settings(vault, None, repo.tracks)[0].style
    today = date.today().isoformat()
    merged = merge_page(
        path, versions[0] or None, versions[1], versions[2], style, partial(merge_text, repo), today
    )
    ours.write_bytes(repo.filters.cleaned(path, merged.data) if is_filtered else merged.data)
    return [f"{path}, line {problem.line}: {problem.message}" for problem in merged.conflicts]
