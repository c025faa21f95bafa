"""Renames that change only letter case, which Git does not see where the file system ignores case."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from contextlib import suppress

from obsidian_bridge.changes.late_files import advance_mark
from obsidian_bridge.changes.message import commit_message, counted
from obsidian_bridge.git import trees
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.folder_patterns import fold
from obsidian_bridge.vault.spelling import Spellings


def commit_case_renames(ctx: Context, among: Collection[str] | None = None) -> list[str]:
    """Commit the new names alone, so that Git reports any edits under them. Hold the vault's lock."""
    repo = ctx.repo
    if not ctx.vault.ignores_case or repo.unfinished() or not (head := repo.head()):
        return []
    spellings = Spellings(ctx.vault.root)
    if among is not None:  # which spares a write the list of all files
        on_disk = {spellings.of(path) for path in among if ctx.vault.has(path)}
        if repo.committed(on_disk) == on_disk:
            return []
    entries = trees.entries_of(repo, head)
    wanted = None if among is None else set(map(fold, among))
    spelled = {path: spellings.of(path) for path in entries if wanted is None or fold(path) in wanted}
    # Two files from a system that tells them apart are one here, and neither may replace the other.
    moves = {new: old for old, new in spelled.items() if new not in entries and ctx.vault.has(new)}
    if not moves:
        return []
    changes: dict[str, trees.Entry | None] = {repo.prefix + old: None for old in moves.values()}
    changes |= {repo.prefix + new: entries[old] for new, old in moves.items()}
    new, old = min(moves.items())
    what = f"{old} to {new}" if len(moves) == 1 else f"{counted(len(moves), 'file')} in letter case"
    message = commit_message("edit", repo.person.name, [], subject=f"Rename {what}")
    commit = trees.commit_with(repo, [head], changes, message, repo.person)
    trees.stage(repo, changes, head)  # first: after a crash here, the same renames are found again
    repo.set_head(head, commit)
    advance_mark(ctx, head, commit)
    return [commit]


def respelled(ctx: Context, changes: Mapping[str, trees.EntryChange]) -> dict[str, str]:
    """Old path by new, for the changes in which both name one file on this disk."""
    if not ctx.vault.ignores_case:
        return {}
    gone = {fold(path): path for path, change in changes.items() if not change.after}
    return {
        path: gone[fold(path)] for path, change in changes.items() if not change.before and fold(path) in gone
    }


def rename_folders(ctx: Context, paths: Collection[str]) -> None:
    """Writing `notes/a.md` leaves `Notes/` as it is spelled, which the next sync would send back."""
    folders = {path[:end] for path in paths for end, char in enumerate(path) if char == "/"}
    spellings = Spellings(ctx.vault.root)
    for folder in sorted(folders):
        if (on_disk := spellings.of(folder)).rpartition("/")[2] != folder.rpartition("/")[2]:
            with suppress(OSError):  # a file in it is open; nothing is lost but the spelling
                # In two steps, as some file systems pass over a rename that changes only case.
                aside = (ctx.vault.root / on_disk).rename(ctx.vault.root / f"{folder} (renaming)")
                aside.rename(ctx.vault.root / folder)
