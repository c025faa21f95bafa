"""A change while it is being worked out: files staged in memory over the vault."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass
from itertools import count

from obsidian_bridge.changes.journal import FileChange
from obsidian_bridge.changes.preview import unified_diff
from obsidian_bridge.errors import NotFoundError, UsageError, WikiError
from obsidian_bridge.git.lineage import agreed_bases
from obsidian_bridge.pages.blocks import RELATED, strip_blocks
from obsidian_bridge.pages.claims.reconcile import needs_reconcile, reconcile
from obsidian_bridge.pages.model import FOLDERS, Claim, Kind, Page, is_canvas
from obsidian_bridge.pages.names import file_stem, slug
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.resolve import link_name
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.lookup import find_claim, find_page
from obsidian_bridge.text import limits
from obsidian_bridge.vault.spelling import Spellings
from obsidian_bridge.vault.walk import is_listed_page


@dataclass(frozen=True)
class Target:
    """What an operation acted on, for its reply."""

    path: str | None = None
    claim_id: str | None = None
    moved_from: str | None = None


@dataclass
class _File:
    on_disk: bytes | None
    start: bytes | None  # `on_disk` with the person's edits to the claims block reconciled
    now: bytes | None


class Draft:
    def __init__(self, ctx: Context) -> None:
        self.ctx = ctx
        self.style = ctx.settings.style
        self.today = ctx.today().isoformat()
        self.subject: str | None = None  # the commit's; worded from the changes unless set
        self.reasons: list[str] = []  # for the commit, after the caller's own
        self.trailers: list[tuple[str, str]] = []
        self.staged_pages: dict[str, Page | None] = {}
        self._files: dict[str, _File] = {}
        self._moved_from: dict[str, str] = {}
        self._taken: set[str] = set()  # staged paths in lower case, and staged ids

    # Reading

    def read(self, path: str) -> bytes | None:
        return self._file(path).now

    def page(self, path: str) -> Page:
        """The page as it would be now, to be edited. One that an edit could harm is refused."""
        page = self.staged_pages.get(path) or self.ctx.catalogue.page(path)
        if page is None or page.writable:  # else it may be too large to read
            data = None if self.ctx.policy.hides(path) else self.read(path)
            if data is None:
                raise NotFoundError(f"There is no page {path}.", "Search for it first.")
            page = self.staged_pages.get(path) or parse_page(path, data)
        if is_canvas(path):
            raise WikiError("not-prose", f"{path} is a canvas, which is only read.", "Change it in Obsidian.")
        for problem in page.problems:
            if problem.blocks_writes:
                message = f"{path}, line {problem.line}: {problem.message} Nothing was changed."
                raise WikiError(problem.code, message, "Mend the page in an editor, then try again.")
        return page

    def find(self, lookup: str) -> Page:
        page = find_page(self.ctx, lookup, self.staged_pages)
        if page.generated:
            raise WikiError("generated-page", f"{page.path} is generated.", "Write to a page of your own.")
        return self.page(page.path)

    def find_claim(self, reference: str) -> tuple[Page, Claim]:
        found, claim = find_claim(self.ctx, reference, self.staged_pages)
        page = self.page(found.path)
        # As written on the page: the catalogue's copy may carry a date that came from Git.
        for written in page.claims:
            if written.id == claim.id:
                return page, written
        raise NotFoundError(f"The claim `{claim.id}` has just left {page.path}.", "Read the page again.")

    def free_place(self, kind: Kind, title: str, *, ignoring: Container[str] = ()) -> tuple[str, str]:
        """A path and an id for a new page, which no other page has in any letter case."""
        catalogue = self.ctx.catalogue
        folder = Spellings(self.ctx.vault.root).of(FOLDERS[kind])
        for number in count(1):
            suffix = f"-{number}" if number > 1 else ""
            path, page_id = f"{folder}/{file_stem(title)}{suffix}.md", f"{kind}.{slug(title)}{suffix}"
            rivals = [
                other for other in catalogue.files_named(link_name(path)) if other.lower() == path.lower()
            ]
            rivals += catalogue.paths_with_id(page_id)
            if all(rival in ignoring for rival in rivals) and self._taken.isdisjoint((path.lower(), page_id)):
                break
        return path, page_id

    # Writing

    def write(self, path: str, content: str | bytes) -> None:
        self.ctx.policy.check_write(path)
        self.write_unchecked(path, content)

    def write_unchecked(self, path: str, content: str | bytes) -> None:
        """Past an agent's folder limits: for the program's own records, such as dismissals."""
        try:
            data = content.encode() if isinstance(content, str) else content
        except UnicodeEncodeError:
            raise UsageError("bad-text", "The text is not valid Unicode.", "Send it as UTF-8.") from None
        if is_listed_page(path):
            if len(data) > limits.PAGE_BYTES:
                message = f"{path} would pass the limit of {limits.PAGE_BYTES // 10**6} MB for a page."
                raise WikiError("page-too-large", message, "Split it into several pages.")
            page = self.staged_pages[path] = parse_page(path, data)
            self._taken |= {path.lower(), page.id}
        self._file(path).now = data

    def delete(self, path: str) -> None:
        self.ctx.policy.check_write(path)
        self.delete_unchecked(path)

    def delete_unchecked(self, path: str) -> None:
        self._file(path).now = None
        if is_listed_page(path):
            self.staged_pages[path] = None

    def move(self, path: str, new_path: str, content: str | bytes) -> None:
        self.delete(path)
        old, new = self.ctx.vault.file(path), self.ctx.vault.file(new_path)
        if path != new_path and old.exists() and new.exists() and old.samefile(new):
            self._files[new_path] = _File(None, None, None)  # the names differ only in case
        elif self.read(new_path) is not None:
            raise WikiError("exists", f"{new_path} already exists.", "Choose another title.")
        self.write(new_path, content)
        self._moved_from[new_path] = self._moved_from.pop(path, path)

    # The outcome

    def changes(self) -> list[FileChange]:
        return [FileChange(path, f.start, f.now) for path, f in self._files.items() if f.now != f.start]

    def reconciling(self) -> list[FileChange]:
        """What must land first, as the person's, on the files that this draft changes."""
        changed = ((path, file) for path, file in self._files.items() if file.now != file.start)
        return [FileChange(path, f.on_disk, f.start) for path, f in changed if f.start != f.on_disk]

    def on_disk(self, path: str) -> bytes | None:
        return self._file(path).on_disk

    def render_missing_blocks(self) -> None:
        for change in self.changes():
            page = self.staged_pages.get(change.path)
            if page and page.claims_block == "none" and needs_reconcile(page, self.style):
                if self.ctx.exclusions().of(page.path) == "template":
                    continue
                self.write_unchecked(page.path, reconcile(page, None, self.today, self.style))

    def diff(self) -> str:
        changes = self.changes()
        if self.ctx.policy.hides_any:  # OpenClaw's list of backlinks may name hidden pages
            changes = [FileChange(c.path, _unrelated(c.before), _unrelated(c.after)) for c in changes]
        return unified_diff(changes, self._moved_from)

    def _file(self, path: str) -> _File:
        if path not in self._files:
            start = on_disk = self.ctx.vault.read(path)
            if on_disk and is_listed_page(path) and len(on_disk) <= limits.PAGE_BYTES:
                page = parse_page(path, on_disk)
                if page.claims_block == "differs" and needs_reconcile(page, self.style):
                    base = agreed_bases(self.ctx.repo, [page]).get(path)
                    start = reconcile(page, base, self.today, self.style).encode()
            self._files[path] = _File(on_disk, start, start)
        return self._files[path]


def _unrelated(data: bytes | None) -> bytes | None:
    return data and strip_blocks(data.decode(errors="replace"), [RELATED], keep_lines=True).encode()
