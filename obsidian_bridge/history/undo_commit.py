"""Works out what each file must become for one commit to be undone, and its later changes to stay."""

from __future__ import annotations

from dataclasses import dataclass

from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import WikiError
from obsidian_bridge.git.lineage import last_commits
from obsidian_bridge.git.trees import checked_out
from obsidian_bridge.history.claim_moves import is_same_claim
from obsidian_bridge.history.commits import Commit
from obsidian_bridge.history.edits import changed_fields
from obsidian_bridge.history.file_changes import File, FileChange
from obsidian_bridge.history.find_commit import find_commit
from obsidian_bridge.history.locate import locate
from obsidian_bridge.history.reader import HistoryReader, ask
from obsidian_bridge.history.timelines import page_changes
from obsidian_bridge.history.undo_page import ChangedSinceError, says_the_same, undo_page
from obsidian_bridge.history.undo_text import undo_text
from obsidian_bridge.pages.claims.diff import diff_claims
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.resolve import link_name
from obsidian_bridge.vault.folder import CONFIG_FILE, is_device_file
from obsidian_bridge.vault.walk import is_listed_page

_FIELD_OF = {"claim": "text", "source": "sources", "evidence": "sources", "updatedAt": "updated"}


@dataclass(frozen=True)
class Undo:
    """The file at `path` goes to `new_path` with `data`. None stands for no file."""

    path: str
    new_path: str
    data: bytes | None
    exact: bool = True  # nothing had changed since, so it is as it was before the commit


def plan_undo(draft: Draft, name: str) -> tuple[Commit, list[Undo], Target]:
    """Stages nothing. It refuses if any part of the commit cannot be undone."""
    return ask(draft.ctx, lambda reader: _Reverting(draft, reader, name).plan())


class _Reverting:
    def __init__(self, draft: Draft, reader: HistoryReader, name: str) -> None:
        self._draft = draft
        self._ctx = draft.ctx
        self._reader = reader
        self._commit = find_commit(reader, name)
        self._uncommitted_moves: dict[str, str] | None = None
        self._edited_in_block: set[tuple[str, str]] = set()  # by commit and path

    def plan(self) -> tuple[Commit, list[Undo], Target]:
        commit, file_changes = self._commit, self._file_changes()
        olds = self._contents(commit.parents[0], [each.before for each in file_changes])
        news = self._contents(commit.id, [each.after for each in file_changes])
        undos = []
        for file_change in file_changes:
            path = self._path_now(file_change, news.get(file_change.path))
            try:
                before, after = (
                    olds[file_change.before.path] if file_change.before else None,
                    news.get(file_change.path),
                )
                if before and after and self._only_carries_an_edit_over(file_change, before, after):
                    before = after  # or the new words would stay, with the date of the old
                undos.append(self._undo(file_change, path, before, after))
            except ChangedSinceError as error:
                raise self._refusal(path, error) from None
        return commit, undos, self._target(file_changes, undos)

    def _file_changes(self) -> list[FileChange]:
        commit = self._commit
        if len(commit.parents) != 1 or commit.op == "init":
            what = "is a merge" if len(commit.parents) > 1 else "is where the vault begins"
            hint = "Revert the commit that made the change; `history` names it."
            raise WikiError("not-revertible", f"{commit.short} {what}, and cannot be undone.", hint)
        file_changes = []
        for file_change in self._reader.log.file_changes(commit):
            made_the_vault = file_change.before is None and file_change.path in (CONFIG_FILE, ".gitignore")
            if (
                made_the_vault
                or file_change.path.lower().startswith(".obsidian/")
                or is_device_file(file_change.path)
            ):
                self._ctx.warn("The settings that the commit changed were left as they are.")
            elif self._reader.privacy.hides_part(file_change):
                hint = "Ask the vault's owner to make the change."
                raise WikiError("forbidden", f"Agents may not undo {commit.short}.", hint)
            else:
                file_changes.append(file_change)
        return file_changes

    def _contents(self, commit: str, files: list[File | None]) -> dict[str, bytes]:
        """As a checkout would write them, so through the user's filters. Pages come reconciled."""
        present = list(filter(None, files))
        contents = checked_out(self._ctx.repo, commit, [file.path for file in present]) if present else {}
        for file in present:
            if is_listed_page(file.path) and b"wiki:claims" in contents[file.path]:
                page = parse_page(file.path, contents[file.path])
                if (settled := self._reader.versions.reconciled(commit, file, page)) is not page:
                    contents[file.path] = settled.text.encode()
                    if diff_claims(page.claims, settled.claims):
                        self._edited_in_block.add((commit, file.path))
        return contents

    def _only_carries_an_edit_over(self, file_change: FileChange, before: bytes, after: bytes) -> bool:
        """A sync's message names the edits that it took from the block, though another commit made them."""
        commit = self._commit
        if commit.op != "edit" or (commit.parents[0], file_change.path) not in self._edited_in_block:
            return False
        self._ctx.warn(
            f"{commit.short} recorded claim edits that an earlier commit made in {file_change.path}. "
            "Those stay; `history` names the commit to revert."
        )
        return says_the_same(
            parse_page(file_change.path, before), parse_page(file_change.path, after), self._draft.style
        )

    def _path_now(self, file_change: FileChange, after: bytes | None) -> str:
        if after is None or not is_listed_page(file_change.path):
            return file_change.path
        now = self._draft.read(file_change.path)
        if now == after:
            return file_change.path
        path = self._reader.log.path_at_head(self._commit, file_change.path)
        return path if self._draft.read(path) is not None else self._moved_in_editor().get(path, path)

    def _moved_in_editor(self) -> dict[str, str]:
        """The new path by the old, for moves that are not committed yet."""
        if self._uncommitted_moves is None:
            pages = list(self._ctx.catalogue.pages(self._ctx.repo.dirty_paths()))
            committed = last_commits(self._ctx.repo, pages)
            self._uncommitted_moves = {old.path: path for path, old in committed.items()}
        return self._uncommitted_moves

    def _undo(self, file_change: FileChange, path: str, before: bytes | None, after: bytes | None) -> Undo:
        now, old_path = self._draft.read(path), file_change.before.path if file_change.before else path
        new_path = old_path if old_path != file_change.path else path
        if path not in (file_change.path, old_path) and new_path != path:
            raise ChangedSinceError("it has been renamed again")
        if now is not None and is_listed_page(path) and parse_page(path, now).generated:
            return Undo(path, path, now)
        if before is not None and (now is None or new_path != path):
            self._require_free(new_path, path)
        if now in (after, before):
            return Undo(path, new_path, before)
        if now is None:
            raise ChangedSinceError("it has been deleted")
        if before is None or after is None:
            then = after or before or b""
            pages = [parse_page(path, data) for data in (then, now)] if is_listed_page(path) else []
            if pages and says_the_same(pages[0], pages[1], self._draft.style):
                return Undo(path, path, None if before is None else now)
            raise ChangedSinceError(
                "it has been edited, and undoing would delete it"
                if before is None
                else "it has been made anew",
                anywhere=True,
            )
        if not is_listed_page(path):
            return Undo(path, path, self._undo_lines(before, after, now), exact=False)
        pages = [parse_page(old_path, before), parse_page(file_change.path, after), self._draft.page(path)]
        if not all(page.writable for page in pages):
            return Undo(path, new_path, self._undo_lines(before, after, now), exact=False)
        self._require_claims_in_place(*pages)
        text = undo_page(self._ctx.repo, pages[0], pages[1], pages[2], self._draft.style)
        return Undo(path, new_path, text.encode(), exact=False)

    def _undo_lines(self, before: bytes, after: bytes, now: bytes) -> bytes:
        old, new, current = (data.decode(errors="surrogateescape") for data in (before, after, now))
        text = None if "\0" in old + new + current else undo_text(self._ctx.repo, old, new, current)
        if text is None:
            raise ChangedSinceError("the same part of it has changed")
        return text.encode(errors="surrogateescape")

    def _require_free(self, wanted: str, path: str) -> None:
        """In any letter case, as on macOS and Windows."""
        for other in self._ctx.catalogue.files_named(link_name(wanted)):
            if other.lower() == wanted.lower() and other != path and not self._goes(other):
                raise ChangedSinceError(f"another file has taken the name {other}")

    def _goes(self, path: str) -> bool:
        """Whether the undoing itself frees the path."""
        file_changes = self._reader.log.file_changes(self._commit)
        return any(
            each.path == path and each.blob and (each.left or not each.before) for each in file_changes
        )

    def _require_claims_in_place(self, before: Page, after: Page, now: Page) -> None:
        """A claim that the commit added may be gone from the page only because it is on another."""
        here = {claim.id for claim in now.claims}
        catalogue = self._ctx.catalogue
        for change in diff_claims(before.claims, after.claims):
            if (claim := change.after) and claim.id not in here:
                for page in catalogue.pages(catalogue.paths_with_claim(claim.id)):
                    if any(other.id == claim.id and is_same_claim(claim, other) for other in page.claims):
                        raise ChangedSinceError(f"the claim {claim.id} has moved to {page.path}", claim.id)

    def _refusal(self, path: str, error: ChangedSinceError) -> WikiError:
        later = self._last_to_change(path, error)
        by = f" That was {later.actor} in {later.short}, on {later.date[:10]}." if later else ""
        return WikiError(
            "revert-conflict",
            f"{self._commit.short} cannot be undone. {path} has changed since: {error.what}.{by}",
            f"Revert {later.short} first, or edit the page." if later else "Make the change by hand.",
        )

    def _last_to_change(self, path: str, error: ChangedSinceError) -> Commit | None:
        reader, claim_id, key = self._reader, error.claim_id, error.key
        if not is_listed_page(path) or self._ctx.repo.dirty_paths([path]):
            return None
        earlier = reader.log.ancestors(self._commit)
        for change in page_changes(reader, locate(reader, path), lambda commit: commit.id not in earlier):
            claim = change.claim and (change.claim.after or change.claim.before)
            fields = changed_fields(change.claim) if change.claim else change.edit.fields
            on_key = key is None or not fields or _FIELD_OF.get(key, key) in [field.name for field in fields]
            is_about = claim.id == claim_id if claim else claim_id is None
            if error.anywhere or (is_about and on_key):
                return reader.log[change.file_change.commit]
        return None

    def _target(self, file_changes: list[FileChange], undos: list[Undo]) -> Target:
        """The page that moves, else the first; and the claim, where the commit changed just one."""
        pages = [pair for pair in zip(file_changes, undos, strict=True) if is_listed_page(pair[0].path)]
        if not pages:
            return Target()
        file_change, undo = next((pair for pair in pages if pair[1].path != pair[1].new_path), pages[0])
        changes = self._reader.edit(file_change).claims if len(pages) == 1 else []
        claim = changes[0].after or changes[0].before if len(changes) == 1 else None
        return Target(
            undo.new_path, claim.id if claim else None, undo.path if undo.path != undo.new_path else None
        )
