"""For `doctor`: what Git holds that the gate would have stopped, and what else carries the vault."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from contextlib import suppress

from obsidian_bridge.git import work_tree
from obsidian_bridge.git.remote import find_upstream
from obsidian_bridge.git.repo import nul_split
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.shells import for_user
from obsidian_bridge.text import limits
from obsidian_bridge.text.credentials import is_credential_file, live_credentials
from obsidian_bridge.text.excerpts import some_of
from obsidian_bridge.vault.cloud_drives import OWN_FILES, drive_of

_BYTES_AT_ONCE = 20_000_000
_ONE_DEVICE = "Run obsidian-bridge on one device only; the others, a phone too, just edit."
_TWO_ROUTES = " Give no other clone the same files through both it and the Git remote."


def committed_by_accident(ctx: Context) -> Iterator[tuple[str, str]]:
    """A message and the way out. Sizes are checked in all history, as hosts do, and secrets in HEAD."""
    repo = ctx.repo
    if secrets := [path for path in _committed_secrets(ctx) if not ctx.policy.hides(path)]:
        yield (
            f"Git holds what looks like a secret in {some_of(secrets, 10)}.",
            "Revoke it first: every clone has it. Take it out of the note, or untrack the file with "
            "`git rm --cached`. To purge the history too, use `git filter-repo` and force a push.",
        )
    limit = ctx.settings.sync.max_file_mb
    large = work_tree.ever_larger_than(repo, int(limit * 1_000_000))
    if large := [path for path in large if not ctx.policy.hides(path)]:
        paths = (word for path in large[:10] for word in ("--path", repo.prefix + path))
        purge = for_user("git", "filter-repo", "--invert-paths", *paths)
        yield (
            f"Git's history holds files over {limit:g} MB, for which a host may refuse every push: "
            f"{some_of(large, 10)}.",
            f"Move them out of the vault, then run `{purge}`; or use "
            "`git lfs migrate import`. Either rewrites history.",
        )
    patterns = (f"--exclude={pattern}" for pattern in OWN_FILES)
    if strays := nul_split(repo.run("ls-files", "-z", "--cached", "--ignored", *patterns)):
        places = sorted({re.sub(r"((?:^|/)\.(?!obsidian/)[^/]+)/.*", r"\1", path) for path in strays})
        yield (
            f"Git tracks files of a sync program: {some_of(places)}.",
            f"Run `{for_user('git', 'rm', '-r', '--cached', *places[:10])}`, and commit.",
        )


def _committed_secrets(ctx: Context) -> Iterator[str]:
    batches: list[list[str]] = [[]]
    room = _BYTES_AT_ONCE
    for path, size in work_tree.committed_sizes(ctx.repo).items():
        if 0 < size <= limits.PAGE_BYTES:
            if size > room:
                batches.append([])
                room = _BYTES_AT_ONCE
            batches[-1].append(path)
            room -= size
    for paths in batches:
        # As stored: what a filter has encrypted is no secret in Git.
        blobs = ctx.repo.read_objects([f"HEAD:./{path}" for path in paths])
        for path, data in zip(paths, blobs, strict=True):
            is_plain = data and not data.startswith(b"\0GITCRYPT\0")
            if data and is_plain and (is_credential_file(path, data) or live_credentials(data)):
                yield path


def drive_advice(ctx: Context) -> Iterator[tuple[bool, str, str]]:
    """Whether the set-up is safe as it is, what it is, and what to do."""
    has_git = ctx.repo.exists
    has_remote = has_git and find_upstream(ctx.repo, ctx.settings.sync.remote) is not None
    advice = _ONE_DEVICE + _TWO_ROUTES * has_remote
    if drive := drive_of(ctx.vault.root):
        if has_git and drive_of(ctx.repo.git_dir) and not _syncthing_ignores_git(ctx):
            move = "Move .git out with `git init --separate-git-dir FOLDER`, and keep the vault downloaded."
            if drive == "Syncthing":
                move = "Add `.git`, `.openclaw-wiki/local` and `.openclaw-wiki/cache` to .stignore."
            message = f"The vault is in {drive}, which copies .git file by file and can damage it."
            yield False, message, f"{move} {advice}"
        else:
            yield not has_remote, f"{drive} carries the notes, and not the Git history.", advice
    if _uses_obsidian_sync(ctx):
        message = "Obsidian Sync is switched on. It carries the notes, and not .git or .openclaw-wiki."
        if drive:
            yield False, message, f"It and {drive} will copy each other's changes. Use one of them."
        else:
            yield not has_remote, message, f"{advice} If you do not use it, turn its core plugin off."


def _syncthing_ignores_git(ctx: Context) -> bool:
    for folder in (ctx.vault.root, *ctx.vault.root.parents):
        with suppress(OSError):
            lines = (folder / ".stignore").read_text(encoding="utf-8-sig", errors="replace").split()
            return any(line[0] != "!" and line.rstrip("/*").endswith(".git") for line in lines)
    return False


def _uses_obsidian_sync(ctx: Context) -> bool:
    """The core plugin is all that the vault shows: whether it is connected is kept in the app."""
    with suppress(OSError, ValueError, TypeError):
        plugins = json.loads(ctx.vault.own_file(".obsidian/core-plugins.json").read_bytes())
        return bool(plugins.get("sync")) if isinstance(plugins, dict) else "sync" in plugins
    return False
