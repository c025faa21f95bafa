"""Which lines of prose a change would lose, and whether the person wrote them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

from obsidian_bridge.approval.resemblance import unlinked
from obsidian_bridge.approval.rulings import BY_HAND, is_persons
from obsidian_bridge.history.file_changes import File
from obsidian_bridge.history.reader import HistoryReader
from obsidian_bridge.history.timelines import Place, page_file_changes
from obsidian_bridge.pages import blocks
from obsidian_bridge.pages.claims.block import HEADING
from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.pages.model import Page
from obsidian_bridge.vault.walk import is_listed_page

_HEADING_LEVEL = re.compile(r"^#+ ")
_MARKER = re.compile(r"<!--\s*openclaw:\S+\s*-->", re.IGNORECASE)
_REFRESHED = (blocks.GENERATED, blocks.SOURCE)  # what a synthesis or an import writes anew


def prose_lines(page: Page | None, without: Iterable[str] = ()) -> Counter[str]:
    """What the body says. The title, a heading's level and spacing are left out: moves change those."""
    if page is None or page.generated:
        return Counter()
    text = blocks.strip_blocks(page.text, [blocks.CLAIMS, blocks.RELATED, *without])
    lines = (" ".join(line.split()) for line in text[find_fence(text).body :].lstrip("\ufeff").split("\n"))
    return Counter(
        _HEADING_LEVEL.sub("# ", line)
        for line in lines
        if line not in ("", HEADING, f"# {page.title}") and not _MARKER.fullmatch(line)
    )


def newly_written(before: Page | None, after: Page, *, by_hand: bool) -> Counter[str]:
    """The lines that the person's change made theirs. In a managed block that takes an edit by hand."""
    return prose_lines(after, () if by_hand and before else _REFRESHED) - prose_lines(before)


def persons_line(reader: HistoryReader, page: Page, lines: Iterable[str]) -> tuple[str, str] | None:
    """One of these lines of the last commit that the person wrote, and the day. It follows moved text."""
    head = reader.log.commits[0].id
    file = reader.file_at(head, page.path)
    trails = [
        (
            Place(head, page.path, file.blob if file else None, page.id),
            {unlinked(line): line for line in lines},
        )
    ]
    while trails:
        place, sought = trails.pop()
        own = (each for each in page_file_changes(reader, place) if len(each.parents) == 1 and each.after)
        for file_change in reader.fetched(own):
            commit = reader.log[file_change.commit]
            before, after = (_version(reader, file) for file in (file_change.before, file_change.after))
            assert after is not None
            added = sought.keys() & (_unlinked(prose_lines(after)) - _unlinked(prose_lines(before)))
            if not added:
                continue
            if is_persons(commit):
                written = _unlinked(newly_written(before, after, by_hand=commit.op in BY_HAND))
                if theirs := added & written.keys():
                    return sought[min(theirs)], commit.date[:10]
            for other in reader.log.file_changes(commit):
                if other.before and other.path != file_change.path and is_listed_page(other.path):
                    old, new = _version(reader, other.before), _version(reader, other.after)
                    if old and (
                        moved := added & (_unlinked(prose_lines(old)) - _unlinked(prose_lines(new))).keys()
                    ):
                        origin = Place(commit.parents[0], old.path, other.before.blob, old.id)
                        trails.append((origin, {line: sought[line] for line in moved}))
            # A line that stood there already may be the person's, and one that a revert brought back too.
            for line in added - _unlinked(prose_lines(before)).keys() if commit.op != "revert" else ():
                del sought[line]
            if not sought:
                break
    return None


def _unlinked(lines: Counter[str]) -> Counter[str]:
    return Counter(map(unlinked, lines.elements()))


def _version(reader: HistoryReader, file: File | None) -> Page | None:
    return reader.versions.written(file) if file else None
