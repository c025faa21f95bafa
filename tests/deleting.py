"""Deletions that Windows refuses when they are done plainly."""

import gc
import os
import shutil

from obsidian_bridge.models.embeddings import local


def delete_cache(wiki, part="cache"):
    """While the vault is open, but on Windows, which deletes no open file."""
    if os.name == "nt":
        wiki.close()
    shutil.rmtree(wiki.path / ".openclaw-wiki" / part)


def delete_git_folder(vault):
    for file in (vault / ".git/objects").rglob("*"):
        file.chmod(0o755)  # Git makes them read-only
    shutil.rmtree(vault / ".git")


def release_models():
    """Before a model is changed or deleted: Windows keeps a file that this process has mapped."""
    if os.name == "nt":
        local._shared.cache_clear()
        gc.collect()
