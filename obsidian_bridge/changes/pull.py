"""Brings a fetched commit into the vault.

The merge is made among Git's objects and then written through the journal, so the work tree never
holds a half-finished merge, whatever stops us.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial

from obsidian_bridge.changes.case_renames import rename_folders, respelled
from obsidian_bridge.changes.gate import Gate
from obsidian_bridge.changes.journal import FileChange, land_commit
from obsidian_bridge.changes.message import commit_message, counted, page_changes
from obsidian_bridge.changes.tree_merge import TreeMerge
from obsidian_bridge.git import trees
from obsidian_bridge.git.filters import filters_at
from obsidian_bridge.git.repo import nul_joined
from obsidian_bridge.git.sealed_messages import seal
from obsidian_bridge.git.text_merge import merge_text
from obsidian_bridge.git.trees import EntryChange
from obsidian_bridge.pages.merge.page import merge_page
from obsidian_bridge.pages.names import revision_of
from obsidian_bridge.results.sync import MergeConflict
from obsidian_bridge.session.context import Context
from obsidian_bridge.text import limits
from obsidian_bridge.vault.atomic import FileChangedError
from obsidian_bridge.vault.conflict_copies import conflict_copy_name
from obsidian_bridge.vault.folder import is_device_file
from obsidian_bridge.vault.walk import is_listed_page


@dataclass
class Pulled:
    changed: bool = False
    conflicts: list[MergeConflict] = field(default_factory=list)


def pull(ctx: Context, theirs: str, label: str) -> Pulled:
    """Hold the vault's lock, with the person's edits committed. A newer edit raises `FileChangedError`."""
    repo = ctx.repo
    ours = repo.head()
    base = repo.attempt("merge-base", ours, theirs).output.decode().strip() if ours else None
    if base == theirs:
        return Pulled()
    _warn_of_wrong_clock(ctx, base, theirs)
    pulled, target = Pulled(changed=True), theirs
    if ours and base != ours:
        base = base or trees.empty_tree(repo)
        with filters_at(repo, theirs, trees.differences(repo, base, theirs)) as their_filters:
            merge = TreeMerge(ctx, base, ours, theirs, their_filters)
            merged = [page.path for page, _ in merge.merged_pages]
            message = seal(their_filters, seal(repo.filters, _message(ctx, merge, label), merged), merged)
        pulled.conflicts = merge.conflicts
        target = trees.commit_with(repo, [ours, theirs], merge.entries, message, repo.person)

    changes = trees.differences(repo, ours or trees.empty_tree(repo), target)
    if private := [path for path, change in changes.items() if change.after and is_device_file(path)]:
        ctx.warn(f"Left out of the pull, as they belong to one device: {', '.join(private[:5])}.")
        subject = "Stop tracking files that belong to one device"
        message = commit_message("untrack", repo.person.name, [], subject=subject)
        target = trees.commit_with(repo, [target], dict.fromkeys(private), message, repo.person)
    _check_out(ctx, target, {path: change for path, change in changes.items() if not is_device_file(path)})
    repo.attempt("hook", "run", "--ignore-missing", "post-merge", "--", "0")
    return pulled


def _warn_of_wrong_clock(ctx: Context, base: str | None, theirs: str) -> None:
    """No commit can have been made before the one that it follows, or after now."""
    listed = ctx.repo.run("log", "--no-walk=unsorted", "--format=%ct", theirs, *filter(None, [base]), "--")
    made, *earlier = map(int, listed.split())
    if max(made - ctx.now().timestamp(), max(earlier, default=made) - made) > limits.CLOCK_SKEW_SECONDS:
        ctx.warn(f"The pulled commit {theirs[:7]} has an impossible date. Check each device's clock.")


def _message(ctx: Context, merge: TreeMerge, label: str) -> str:
    subject = f"Merge {label}"
    if merge.conflicts:
        subject += f", keeping both sides of {counted(len(merge.conflicts), 'conflict')}"
    before = {old.path: old for old, _ in merge.merged_pages}
    changes = page_changes(before, {new.path: new for _, new in merge.merged_pages})
    return commit_message("merge", ctx.repo.person.name, changes, subject=subject)


def _check_out(ctx: Context, target: str, changes: dict[str, EntryChange]) -> None:
    incoming = [path for path, change in changes.items() if change.after and change.after.is_file]
    with filters_at(ctx.repo, target, changes) as filters:
        contents = trees.checked_out(ctx.repo, target, incoming, filters)
    was_link = [path for path, change in changes.items() if change.before and not change.before.is_file]
    for path in was_link:
        folder, _, name = path.rpartition("/")
        link = (ctx.vault.tracked_file(folder) if folder else ctx.vault.root) / name
        if link.is_symlink():
            link.unlink()  # it holds nobody's words, and nothing may be written through it

    gate = Gate(ctx)
    held = {path for path in changes if gate.reason(path)}
    renamed = respelled(ctx, changes)
    files, over_held = [], []
    for path, change in changes.items():
        if path in contents or (change.before and change.before.is_file):
            if path in held:
                over_held += _over_held(ctx, path, contents.get(path))
                continue
            file = ctx.vault.tracked_file(path)
            is_there = file.is_file() and path not in renamed
            files.append(FileChange(path, file.read_bytes() if is_there else None, contents.get(path)))
    # Checked after reading, so that an edit is seen either here or when its file is replaced.
    if files and (edited := ctx.repo.dirty_paths([file.path for file in files if file.path not in was_link])):
        raise FileChangedError(edited[0])
    files += [copy for file in files if changes[file.path].before is None and (copy := _set_aside(ctx, file))]
    land_commit(ctx, files + over_held, target)
    rename_folders(ctx, renamed)

    # Symlinks, submodules and the executable bit are left to Git.
    special = [
        path
        for path, change in changes.items()
        if change.after and change.after.mode != (change.before.mode if change.before else "100644")
    ]
    special += [path for path in was_link if changes[path].after and path not in contents]
    if special := [path for path in special if path not in held]:
        ctx.repo.run(
            "checkout-index", "--force", "--index", "-z", "--stdin", stdin=nul_joined(special), locks=True
        )


def _over_held(ctx: Context, path: str, theirs: bytes | None) -> list[FileChange]:
    """Bring the remote's change to a held file. What is held stays on disk, and out of the merge commit."""
    file = ctx.vault.tracked_file(path)
    size = file.stat().st_size if file.is_file() else None
    if not size:
        return [FileChange(path, None if size is None else b"", theirs)]
    if size <= limits.PAGE_BYTES:
        ours, [base] = file.read_bytes(), ctx.repo.read_files("HEAD", [path])
        if ours in (base, theirs):
            return [FileChange(path, ours, theirs)]
        if theirs is not None and is_listed_page(path):
            style, today = ctx.settings.style, ctx.today().isoformat()
            merged = merge_page(path, base, ours, theirs, style, partial(merge_text, ctx.repo), today)
            for conflict in merged.conflicts:
                ctx.warn(f"{path}, line {conflict.line}: {conflict.message}")
            return [FileChange(path, ours, merged.data)]
    what = "deleted or moved it" if theirs is None else "has another version, which is in Git"
    ctx.warn(f"{path} is held, and was left as it is. The remote {what}.")
    return []


def _set_aside(ctx: Context, file: FileChange) -> FileChange | None:
    """A copy of the ignored file that stands where a tracked one arrives."""
    row = ctx.catalogue.row(file.path)
    if file.before in (None, file.after) or file.path.startswith(".obsidian/") or (row and row.generated):
        return None
    assert file.before is not None
    # Kept on this device alone: the person told Git to ignore it.
    name = conflict_copy_name(file.path, revision_of(file.before)[:7]).rpartition("/")[2]
    ctx.warn(f"The remote has its own {file.path}. Yours, which Git ignores, is now .trash/{name}.")
    return FileChange(f".trash/{name}", None, file.before)
