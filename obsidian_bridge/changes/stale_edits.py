"""Merges an edit from the version that it was made on, which need not be the last commit.

An editor that never reloaded saves its old text over what an agent or a pull has written since. Such a
page is mended on disk before it is committed, so the person's commit holds only what they typed.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from obsidian_bridge.git.file_log import Step, steps_by_path
from obsidian_bridge.git.lineage import last_commits
from obsidian_bridge.git.text_merge import merge_text
from obsidian_bridge.pages.claims.diff import ClaimChange, diff_claims
from obsidian_bridge.pages.merge.descent import Wording, distance, lines_of, may_descend
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.names import claim_anchor, revision_of
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.plugin_files import mixes_data
from obsidian_bridge.session.context import Context
from obsidian_bridge.text import limits
from obsidian_bridge.vault.atomic import read_if_present, swap, write_atomic
from obsidian_bridge.vault.cloud_drives import drive_of
from obsidian_bridge.vault.folder import STATE_FOLDER
from obsidian_bridge.vault.walk import is_listed_page

# Nearly every edit changes a line, so for prose only this many commits are searched. For claims, all are.
_RECENT_COMMITS = 300
_BYTES_A_PAGE = 30_000_000  # of earlier versions
_BYTES_AT_ONCE = 20_000_000
_PAGES_AT_ONCE = 500
_ANCHOR = re.compile(r"(?: \^|<!-- claim:)([a-z0-9-]+)")


@dataclass
class _Edit:
    """A page that differs from its last commit, and the likeliest version that it was made on."""

    path: str
    saved: bytes
    last: bytes
    last_path: str  # another, if it has been moved since
    base: bytes | None = None  # None: the last commit
    unseen: list[Step] = field(default_factory=list)  # from `base` on; empty if no commit has it

    def __post_init__(self) -> None:
        self.saved_words, self.last_words = Wording(self.saved), Wording(self.last)

    @cached_property
    def claim_changes(self) -> list[ClaimChange]:
        """In the frontmatter, which an edit to the claims block leaves alone."""
        if self.saved_words.head == self.last_words.head:
            return []
        return diff_claims(*(parse_page(self.path, data).claims for data in (self.last, self.saved)))

    @property
    def claims_differ(self) -> bool:
        return bool(self.claim_changes)

    @property
    def could_lose_something(self) -> bool:
        return self.claims_differ or not self.last_words.lines <= self.saved_words.lines

    @cached_property
    def _distance(self) -> tuple[int, int]:
        return distance(self.saved_words, self.last_words, claims_differ=self.claims_differ)

    def consider(self, version: bytes, unseen: list[Step]) -> None:
        """Of two that are as near, the first to be considered stays."""
        words = Wording(version)
        if may_descend(self.saved_words, words, self.last_words, claims_differ=self.claims_differ) and (
            (far := distance(self.saved_words, words, claims_differ=self.claims_differ)) < self._distance
        ):
            self.base, self.unseen, self._distance = version, unseen, far


def merge_stale_edits(ctx: Context, dirty: Collection[str], *, own_history: bool = True) -> bool:
    """Whether any of these pages was rewritten. Hold the vault's lock.

    `own_history` is False when `.git` has come from another device.
    """
    paths = sorted(filter(is_listed_page, dirty))
    history = _History(ctx, own_history)
    merged = []
    for start in range(0, len(paths), _PAGES_AT_ONCE):
        edits = [e for e in _read(ctx, paths[start : start + _PAGES_AT_ONCE]) if e.could_lose_something]
        history.find_bases(edits)
        for edit in edits:
            if not history.is_stale(edit):
                _last_stale_save(ctx, edit.path).unlink(missing_ok=True)
            elif _merge(ctx, edit, history.seen_lines(edit)):
                merged.append(edit.path)
    if merged:
        ctx.index.refresh(merged)
    return bool(merged)


def arrived_whole(ctx: Context, on_disk: Page) -> set[str]:
    """The ids of the claims that have both their entry and their bullet before any reconciling.

    A person types one of the two. So one that is new was written on another device and carried here,
    unless it was typed into an old window, which `merge_stale_edits` has reconciled.
    """
    bullets = set(_ANCHOR.findall(on_disk.text))
    window = (read_if_present(_last_stale_save(ctx, on_disk.path)) or b"").decode(errors="replace")
    return {
        claim.id
        for claim in on_disk.claims
        if claim.id_written and claim_anchor(claim.id) in bullets and claim.text not in window
    }


def _read(ctx: Context, paths: list[str]) -> Iterator[_Edit]:
    pages = list(ctx.catalogue.pages(paths, everything=True))
    for path, last in last_commits(ctx.repo, pages).items():
        if last.text and last.writable and (file := ctx.vault.root / path).is_file():
            saved = ctx.vault.read(path) if file.stat().st_size <= limits.PAGE_BYTES else None
            if saved and saved.strip():
                yield _Edit(path, saved, last.text.encode(), last.path)


class _History:
    def __init__(self, ctx: Context, is_own: bool) -> None:
        self._ctx, self._repo, self._is_own = ctx, ctx.repo, is_own

    def find_bases(self, edits: list[_Edit]) -> None:
        for edit in edits:
            if earlier_save := read_if_present(_last_stale_save(self._ctx, edit.path)):
                edit.consider(earlier_save, [])
        batch: list[tuple[_Edit, str, list[Step]]] = []
        size = 0
        for edit, blob, unseen in self._candidates(edits):
            batch.append((edit, blob, unseen))
            if (size := size + len(edit.last)) > _BYTES_AT_ONCE:
                self._consider(batch)
                batch, size = [], 0
        self._consider(batch)

    def is_stale(self, edit: _Edit) -> bool:
        """The text alone cannot tell an old window from an undo; who made the later commits often can."""
        if edit.base is None:
            return False
        base = Wording(edit.base)
        typed_more = bool(edit.saved_words.words - base.words)
        if edit.unseen and self._typed_here(edit.unseen):
            # Another window may have missed a bullet. One that is still being typed has no entry yet.
            # Only to bring a claim back is an undo.
            return (
                edit.claims_differ
                and typed_more
                and any(change.before for change in edit.claim_changes)
                and parse_page(edit.path, edit.saved).claims_block == "agrees"
            )
        if typed_more or self._predates(edit):
            return True
        # A file-sync program brings another device's retraction as just the page that was there before.
        return edit.claims_differ and not drive_of(self._ctx.vault.root)

    def seen_lines(self, edit: _Edit) -> set[str]:
        """Those that the person knew when they saved: the base's, and what they have typed here since."""
        seen = Wording(edit.base or b"").body
        for step in edit.unseen:
            if step.before and step.after and self._typed_here([step]):
                versions = self._repo.filters.read([(b, edit.last_path) for b in (step.before, step.after)])
                before, after = (Wording(version or b"") for version in versions)
                seen |= after.body - before.body
        return seen

    def _candidates(self, edits: list[_Edit]) -> Iterator[tuple[_Edit, str, list[Step]]]:
        for claims_differ, reach in ((True, []), (False, [f"--max-count={_RECENT_COMMITS}"])):
            by_path = {edit.last_path: edit for edit in edits if edit.claims_differ == claims_differ}
            logs = steps_by_path(self._repo, *reach, "HEAD", paths=by_path) if by_path else {}
            for path, steps in logs.items():
                edit, seen = by_path[path], set()
                for count, step in enumerate(steps[: min(1000, _BYTES_A_PAGE // len(edit.last))], 1):
                    if step.before and step.before not in seen:
                        seen.add(step.before)
                        yield edit, step.before, steps[:count]

    def _consider(self, batch: list[tuple[_Edit, str, list[Step]]]) -> None:
        versions = self._repo.filters.read([(blob, edit.last_path) for edit, blob, _ in batch])
        for (edit, _, unseen), version in zip(batch, versions, strict=True):
            if version is not None and len(version) <= limits.PAGE_BYTES:
                edit.consider(version, unseen)

    def _typed_here(self, steps: list[Step]) -> bool:
        return self._is_own and all(step.commit in self._own_commits for step in steps)

    @cached_property
    def _own_commits(self) -> set[str]:
        """Those that took their text from this device's disk, rather than putting it there."""
        form = "--format=%H%x01%gs%x01%(trailers:key=Wiki-Op,valueonly)"
        output = self._repo.attempt("log", "--walk-reflogs", "-z", "--max-count=2000", form).output
        entries = (entry.split("\x01") for entry in output.decode(errors="replace").split("\0") if entry)
        return {
            commit
            for commit, how, *_, op in entries
            if how.startswith("commit") and op.strip() in ("", "edit", "render")
        }

    def _predates(self, edit: _Edit) -> bool:
        """Whether the file was saved before the commit that it lacks was made."""
        if not edit.unseen:
            return False
        made = int(self._repo.run("log", "-1", "--format=%ct", edit.unseen[-1].commit, "--"))
        return (self._ctx.vault.root / edit.path).stat().st_mtime < made <= self._ctx.now().timestamp()


def _merge(ctx: Context, edit: _Edit, seen: set[str]) -> bool:
    from obsidian_bridge.pages.merge.page import merge_page

    def merge_prose(base: str, first: str, second: str) -> list[str | tuple[str, str]]:
        runs = merge_text(ctx.repo, base, first, second)
        return [run if isinstance(run, str) else _written_over(run, edit.saved_words, seen) for run in runs]

    style, today = ctx.settings.style, ctx.today().isoformat()
    merged = merge_page(edit.path, edit.base, edit.saved, edit.last, style, merge_prose, today)
    if merged.data == edit.saved:
        return False
    if mixes_data(*(parse_page(edit.path, data or b"") for data in (edit.base, edit.saved, edit.last))):
        if not ctx.policy.hides(edit.path):
            ctx.warn(
                f"{edit.path} seems to have been saved from an older version. `history` has the later one."
            )
        return False
    write_atomic(_last_stale_save(ctx, edit.path), edit.saved)
    swap(ctx.vault.tracked_file(edit.path), edit.saved, merged.data)
    if not ctx.policy.hides(edit.path):
        kept = any(change.after is None for change in edit.claim_changes)
        how = (
            "To retract a claim, delete only its bullet" if kept else "If you meant to undo them, do so again"
        )
        ctx.warn(
            f"{edit.path} seems to have been saved from an older version, so the later changes"
            f"{' and claims' if kept else ''} were kept too. Reload it in your editor. {how}."
        )
    return True


def _written_over(clash: tuple[str, str], saved: Wording, seen: set[str]) -> str | tuple[str, str]:
    """The saved side alone, if the other has only lines that the person knew and chose to replace."""
    for new, old in (clash, clash[::-1]):
        replaced = lines_of(old) - saved.body
        if replaced and replaced <= seen and lines_of(new) <= saved.body:
            return new
    return clash


def _last_stale_save(ctx: Context, path: str) -> Path:
    """The window is likely to save again, and no commit has the text that it will start from."""
    name = revision_of(path.encode(errors="replace"))
    return ctx.vault.own_file(f"{STATE_FOLDER}/local/stale-saves/{name}")
