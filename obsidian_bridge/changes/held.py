"""What becomes of the files that the gate holds: they are named, refused to writers, or brought back."""

from __future__ import annotations

import os
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence
from pathlib import Path
from posixpath import commonpath

from obsidian_bridge.changes.gate import Gate, is_within
from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.git import trees
from obsidian_bridge.results.sync import Held, HeldReason
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.shells import for_user
from obsidian_bridge.text.excerpts import some_of
from obsidian_bridge.vault.atomic import read_if_present, swap
from obsidian_bridge.vault.cloud_drives import OWN_FILES, is_evicted

_MOST_NAMED = 3
_RESTORE = "`obsidian-bridge sync --restore`"
_EXPLANATIONS: dict[HeldReason, tuple[str, str]] = {
    "evicted": (
        "a cloud drive has left only a placeholder",
        f"Have the drive download it, or take Git's version with {_RESTORE}.",
    ),
    "mass-deletion": (
        "many files vanished or were emptied at once",
        f"Bring them back with {_RESTORE}. If you meant it, run {{allow}}.",
    ),
    "secret": (
        "it holds what looks like a secret",
        "Take that out, or list the file in .gitignore. If it is harmless, run {allow}.",
    ),
    "too-large": (
        "it is over {limit:g} MB (`sync.maxFileMb`)",
        "Give it to Git LFS, list it in .gitignore, or run {allow}.",
    ),
    "nested-repository": (
        "it is in a Git repository of its own",
        "Make that a submodule, list it in .gitignore, or track its files here too with {allow}.",
    ),
}


def explained(ctx: Context, held: Sequence[Held]) -> list[tuple[str, str]]:
    """A message and a next step for each reason."""
    by_reason: defaultdict[HeldReason, list[str]] = defaultdict(list)
    for entry in held:
        by_reason[entry.reason].append(entry.path)
    notices = []
    for reason, paths in by_reason.items():
        cause, hint = _EXPLANATIONS[reason]
        cause = cause.format(limit=ctx.settings.sync.max_file_mb)
        message = f"Held back from Git, as {cause}: {some_of(paths, _MOST_NAMED)}."
        notices.append((message, hint.format(allow=_allow_command(paths, reason, held))))
    return notices


def report(ctx: Context, gate: Gate | None = None) -> list[Held]:
    """What is held now, with a warning for each reason, and one for conflict copies."""
    if copies := ctx.catalogue.conflict_copies():
        hint = "Their claims do not count. Carry what you need into the originals, and delete them."
        ctx.warn(f"A sync program left conflict copies: {some_of(copies, _MOST_NAMED)}. {hint}")
    held = (gate or Gate(ctx)).listed()
    for message, hint in explained(ctx, held):
        ctx.warn(f"{message} {hint}")
    return held


def require_not_held(ctx: Context, paths: Collection[str]) -> list[str]:
    """Refuse a write that would commit a held file along with it. Returns those with uncommitted edits."""
    gate = Gate(ctx, among=paths)
    if gate.held or gate.lost:  # only the whole vault shows a move or a mass deletion
        gate = Gate(ctx)
    for path in paths:
        reason = gate.reason(path)
        if not reason and path not in gate.passed and is_evicted(ctx.vault.root, path):
            reason = "evicted"
        if not reason:
            continue
        folder = gate.repository_of(path)
        if folder and folder in gate.submodules:
            message, hint = f"{path} belongs to the submodule {folder}.", "Change it in that repository."
        else:
            [(message, hint)] = explained(ctx, [Held(folder or path, reason)])
        if ctx.policy.hides(path):
            message, hint = "A file that this would change is held back from Git.", "Tell the vault's owner."
        raise WikiError("held", f"{message} Nothing was changed.", hint)
    return sorted(gate.passed.intersection(paths))


def name_held_deletions(ctx: Context, gate: Gate, error: WikiError) -> None:
    """For a page that was not found, as it may be one of them."""
    if held := [entry for entry in gate.listed() if entry.reason in ("evicted", "mass-deletion")]:
        error.hint += "".join(f" {message} {hint}" for message, hint in explained(ctx, held))


def warn_of_needless_allows(ctx: Context, allow: Collection[str]) -> None:
    """A misspelt path would otherwise seem to have been let through."""
    gate = Gate(ctx)
    for path in allow:
        if not any(is_within(changed, [path]) for changed in (*gate.held, *gate.passed)):
            ctx.warn(f"Nothing is held at {path or '.'}.")


def restore(ctx: Context) -> list[str]:
    """Bring the held deletions back from the last commit. Hold the vault's lock.

    A placeholder stays: deleting one deletes the drive's own copy, which may be newer.
    """
    gate = Gate(ctx)
    paths = sorted(path for path in gate.lost if gate.held.get(path) in ("evicted", "mass-deletion"))
    if not paths:
        return []
    entries = trees.differences(ctx.repo, trees.empty_tree(ctx.repo), "HEAD")
    links = [path for path in paths if (entry := entries[ctx.repo.prefix + path].after) and not entry.is_file]
    for path, data in trees.checked_out(ctx.repo, "HEAD", sorted({*paths} - {*links})).items():
        file = ctx.vault.tracked_file(path)
        swap(file, b"" if file.is_file() else None, data)
    ctx.repo.unstage(paths)
    for path in links:
        ctx.repo.run("checkout-index", "--", path, locks=True)
    Gate(ctx).remember()
    ctx.refresh()
    return paths


def keep_out_of_git(ctx: Context) -> None:
    """Have this clone ignore the files of sync programs, and all that a lost .gitignore did."""
    repo = ctx.repo
    patterns = [f"/{repo.prefix}**/{pattern}" for pattern in OWN_FILES]
    if not repo.prefix and not read_if_present(ctx.vault.root / ".gitignore"):
        patterns += os.fsdecode(repo.read_files("HEAD", [".gitignore"])[0] or b"").splitlines()
    repo.set_info_section("exclude", "other programs' files", patterns)


def vault_paths(ctx: Context, names: Collection[str]) -> list[str]:
    """Each name as a path in the vault. It may be given from the vault's root, from here, or in full."""
    root = ctx.vault.root
    paths: list[str] = []
    for name in names:
        if not name.strip():
            raise UsageError("unsafe-path", "An empty path names nothing.", "Name a held file or folder.")
        given = Path(name).expanduser()
        is_from_here = Path.cwd().is_relative_to(root) and os.path.lexists(given)
        place = Path(os.path.normpath(Path.cwd() / given if is_from_here else root / given))
        place = place if place.is_relative_to(root) else place.resolve()
        if not place.is_relative_to(root):
            raise UsageError("unsafe-path", f"`{name}` is outside the vault.", "Name a held file or folder.")
        path = "/".join(place.relative_to(root).parts)
        # macOS completes a name decomposed, and its Git reports it composed.
        paths.append(unicodedata.normalize("NFC", path) if sys.platform == "darwin" else path)
    return paths


def _allow_command(paths: list[str], reason: HeldReason, held: Sequence[Held]) -> str:
    if reason == "mass-deletion":
        common = commonpath(paths)
        folders = {path: common or path.partition("/")[0] for path in paths}
        # A folder would also let through a secret that lies in it.
        others = [entry.path for entry in held if entry.reason != reason]
        mixed = {folder for folder in {*folders.values()} if any(is_within(p, [folder]) for p in others)}
        paths = sorted({path if folder in mixed else folder for path, folder in folders.items()})
    if len(paths) > 10:
        return "`obsidian-bridge sync --allow PATH...`, with the paths that `status` lists"
    paths = [f"./{path}" if path.startswith("-") else path for path in paths]
    return f"`{for_user('obsidian-bridge', 'sync', '--allow', *paths)}`"
