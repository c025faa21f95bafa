"""Merges two commits file by file. It always reaches a result, and no version of anything is dropped."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from functools import cache, partial
from pathlib import PurePosixPath

from obsidian_bridge.changes.carried import Carried
from obsidian_bridge.changes.moved_claims import Versions, follow_moves
from obsidian_bridge.errors import WikiError
from obsidian_bridge.git import trees
from obsidian_bridge.git.filters import Filters
from obsidian_bridge.git.lineage import pair_moves
from obsidian_bridge.git.text_merge import merge_text
from obsidian_bridge.git.trees import Entry, EntryChange
from obsidian_bridge.pages import review_note
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.merge.page import merge_page
from obsidian_bridge.pages.model import Page, is_canvas
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.plugin_files import merges_safely
from obsidian_bridge.results.sync import MergeConflict
from obsidian_bridge.session.context import Context
from obsidian_bridge.text import limits
from obsidian_bridge.vault.conflict_copies import conflict_copy_name
from obsidian_bridge.vault.walk import is_listed_page


def _page(filters: Filters, path: str, entry: Entry | None) -> Page | None:
    if entry is None or not entry.is_file:
        return None
    return parse_page(path, filters.read([(entry.blob, path)])[0] or b"")


class _Side:
    """What one side did since the base."""

    def __init__(self, ctx: Context, base: str, commit: str, filters: Filters) -> None:
        self.filters = filters
        self._repo = ctx.repo
        self._range = (base, commit)
        self.changes = trees.differences(ctx.repo, base, commit)
        self._moves: dict[str, str] | None = None

    def follow(self, path: str) -> tuple[str, Entry | None]:
        """Where a file of the base is now, and what it holds."""
        if self.changes[path].after is None:
            if self._moves is None:
                self._moves = self._find_moves()
            path = self._moves.get(path, path)
        return path, self.changes[path].after

    def versions(self) -> Versions:
        return Versions(
            list(filter(is_listed_page, self.changes)),
            cache(lambda path: _page(self.filters, path, self.changes[path].before)),
            cache(
                lambda path: (
                    _page(self.filters, path, self.changes[path].after) if path in self.changes else None
                )
            ),
        )

    def _find_moves(self) -> dict[str, str]:
        gone = self._pages({path: c.before for path, c in self.changes.items() if c.before and not c.after})
        new = self._pages({path: c.after for path, c in self.changes.items() if c.after and not c.before})
        moves = {old.path: path for path, old in pair_moves(gone.values(), new.values()).items()}
        for old, path in trees.similar_moves(self._repo, *self._range).items():
            # Short pages look alike to Git. One with a written id would have kept it.
            if path not in moves.values() and not (old in gone and gone[old].value("id")):
                moves.setdefault(old, path)
        return moves

    def _pages(self, entries: dict[str, Entry]) -> dict[str, Page]:
        paths = [path for path, entry in entries.items() if entry.is_file and is_listed_page(path)]
        blobs = self.filters.read([(entries[path].blob, path) for path in paths])
        return {path: parse_page(path, blob or b"") for path, blob in zip(paths, blobs, strict=True)}


class TreeMerge:
    def __init__(self, ctx: Context, base: str, ours: str, theirs: str, their_filters: Filters) -> None:
        self._their_filters = their_filters
        self._ctx = ctx
        self._merge_text = partial(merge_text, ctx.repo)
        self.entries: dict[str, Entry | None] = {}  # what to set in, or remove from, our tree
        self.conflicts: list[MergeConflict] = []
        self.merged_pages: list[tuple[Page, Page]] = []  # our version and the result, where both sides wrote
        self._undeleted: set[str] = set()
        self._carried = Carried(ctx.repo, ours, theirs)
        sides = _Side(ctx, base, ours, ctx.repo.filters), _Side(ctx, base, theirs, their_filters)
        for path in self._carried.paths:
            self._start_from_shared(path, sides)
        self._merge(*sides)
        self._follow_moved_claims(*sides)
        for path in sorted(self._undeleted):
            ctx.warn(f"{path} was deleted on one device and changed on another, so it stays.")

    def _start_from_shared(self, path: str, sides: tuple[_Side, _Side]) -> None:
        """A version that both sides committed is a later base for that file."""
        changed = next((side.changes[path] for side in sides if path in side.changes), None)
        if changed and (blob := self._carried.shared_blob(path)):
            for side in sides:
                now = side.changes[path].after if path in side.changes else changed.before
                side.changes[path] = EntryChange(Entry("100644", blob, path), now)

    def _merge(self, ours: _Side, theirs: _Side) -> None:
        placed: dict[str, list[Entry]] = defaultdict(list)
        spent: tuple[set[str], set[str]] = (set(), set())  # each side's paths that are accounted for
        for path in sorted(ours.changes.keys() & theirs.changes.keys()):
            if (base := ours.changes[path].before) is None:
                continue
            (our_path, our_entry), (their_path, their_entry) = ours.follow(path), theirs.follow(path)
            spent[0].update((path, our_path))
            spent[1].update((path, their_path))
            # Where both moved it, the name that other devices may already have wins.
            home = their_path if their_path != path else our_path
            if path != our_path != home:
                self._ctx.warn(f"{path} was renamed on two devices. It is now {home}, not {our_path}.")
            if our_entry and their_entry:
                placed[home].append(self._merge_file(home, base, our_entry, their_entry))
            elif (survivor := our_entry or their_entry) and (survivor.blob, home) != (base.blob, path):
                placed[home].append(survivor)
                self._undeleted.add(home)
        for side, accounted in zip((ours, theirs), spent, strict=True):
            for path, change in side.changes.items():
                self.entries.setdefault(path, None)
                if change.after and path not in accounted:
                    placed[path].append(change.after)

        folders = {str(folder) for path in placed for folder in PurePosixPath(path).parents}
        for path, (entry, *others) in placed.items():
            for other in others:
                entry = self._merge_file(path, None, entry, other)
            if path in folders:  # a file on one side, a folder on the other
                self._keep_copy(path, entry)
            else:
                self.entries[path] = entry
        for path in filter(is_listed_page, self._carried.paths):
            self._keep_retracted(path, ours, theirs)

    def _follow_moved_claims(self, ours: _Side, theirs: _Side) -> None:
        def merged(path: str) -> Page | None:
            return _page(self._filters_for(path), path, self.entries.get(path))

        style, versions = self._ctx.settings.style, (ours.versions(), theirs.versions())
        for path, page in follow_moves(*versions, merged, style).items():
            entry = self.entries[path]
            if page is None:
                self.entries[path] = None
                self._undeleted.discard(path)
            elif entry and page != merged(path):
                blob = self._filters_for(path).store(path, page.text.encode())
                self.entries[path] = Entry(entry.mode, blob, path)
                self.merged_pages.append((versions[0].after(path) or versions[1].after(path) or page, page))

    def _keep_retracted(self, path: str, *sides: _Side) -> None:
        """Take from the result what one side got by file sync, and the other has since retracted."""
        result = self.entries.get(path)
        if result is None or not result.is_file:
            return
        base = next((side.changes[path].before for side in sides if path in side.changes), None)
        entries = [base, *(side.changes[path].after if path in side.changes else base for side in sides)]
        if entries[1] is None or entries[2] is None or entries[1] == entries[2]:
            return
        filters = self._filters_for(path)
        blobs = filters.read([(entry.blob if entry else "none", path) for entry in (*entries, result)])
        old, ours, theirs, merged = (parse_page(path, blob or b"") for blob in blobs)
        retracted = self._carried.retracted(old, ours, theirs)
        kept = [claim for claim in merged.claims if claim not in retracted]
        if len(kept) < len(merged.claims) and merged.claims_block != "differs":
            with suppress(WikiError):  # a page that cannot be edited keeps the claim
                data = set_claims(merged, kept, self._ctx.settings.style).encode()
                self.entries[path] = Entry(result.mode, filters.store(path, data), path)
                self.merged_pages.append((ours, parse_page(path, data)))

    def _filters_for(self, path: str) -> Filters:
        """What either side encrypts stays encrypted."""
        return self._their_filters if self._their_filters.has_filter(path) else self._ctx.repo.filters

    def _merge_file(self, path: str, base: Entry | None, ours: Entry, theirs: Entry) -> Entry:
        if base is not None and ours.blob == base.blob:
            return theirs
        if theirs.blob in (ours.blob, base and base.blob):
            return ours
        our_filters = self._ctx.repo.filters
        blobs = self._their_filters.read([(theirs.blob, theirs.path)])
        blobs += our_filters.read([(entry.blob, entry.path) for entry in (ours, base) if entry])
        their_data, our_data, base_data, *_ = (*(blob or b"" for blob in blobs), b"")
        is_text = all(
            b"\0" not in d and len(d) <= limits.PAGE_BYTES for d in (our_data, their_data, base_data)
        )
        if ours.is_file and theirs.is_file and is_text:
            merge = self._merge_page if path.lower().endswith(".md") else self._merge_lines
            data = merge(path, base_data, our_data, their_data)
            if data is not None:
                return Entry(theirs.mode, self._filters_for(path).store(path, data), path)
        self._keep_copy(path, ours)
        return theirs

    def _merge_page(self, path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
        our_page = parse_page(path, ours)
        if our_page.generated and parse_page(path, theirs).generated and path != review_note.PATH:
            return theirs  # it is made again from the merged pages
        style, today = self._ctx.settings.style, self._ctx.today().isoformat()
        merged = merge_page(path, base or None, ours, theirs, style, self._merge_text, today)
        if our_page.plugin and not merges_safely(
            *(parse_page(path, data) for data in (merged.data, base, ours, theirs))
        ):
            return None
        self.conflicts += [MergeConflict(path, problem.line, problem.message) for problem in merged.conflicts]
        self.merged_pages.append((our_page, parse_page(path, merged.data)))
        return merged.data

    def _merge_lines(self, path: str, base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
        runs = self._merge_text(*(data.decode(errors="surrogateescape") for data in (base, ours, theirs)))
        if PurePosixPath(path).name != ".gitignore" and not all(isinstance(run, str) for run in runs):
            return None
        # The lines of an ignore file stand alone, so both sides' are simply kept.
        data = "".join("".join(run) for run in runs).encode(errors="surrogateescape")
        return None if is_canvas(path) and not parse_page(path, data).readable else data

    def _keep_copy(self, path: str, entry: Entry) -> None:
        copy = conflict_copy_name(path, entry.blob[:7])
        self.entries[copy] = entry
        message = (
            f"{path} was changed in two ways. This is the other version: keep one, and delete this file."
        )
        self.conflicts.append(MergeConflict(copy, 1, message))
