"""Deletions that Windows refuses when they are done plainly."""

import os
import shutil


def delete_cache(wiki, part="cache"):
    """While the vault is open, but on Windows, which deletes no open file."""
    if os.name == "nt":
        wiki.close()
    shutil.rmtree(wiki.path / ".openclaw-wiki" / part)


def delete_git_folder(vault):
    for file in (vault / ".git/objects").rglob("*"):
        file.chmod(0o755)  # Git makes them read-only
    shutil.rmtree(vault / ".git")
