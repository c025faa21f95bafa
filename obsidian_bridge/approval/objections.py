"""What a staged change would do to the owner's claims and prose, whatever op staged it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice

from obsidian_bridge.approval.effects import Effects, quoted
from obsidian_bridge.approval.ledger import Ledger, Withdrawn, current_ledger, withdrawals
from obsidian_bridge.approval.prose import newly_written, persons_line, prose_lines
from obsidian_bridge.approval.resemblance import are_synonyms, nearness, says_the_same, unlinked
from obsidian_bridge.approval.rulings import Ruling, ask_in_full, is_judged, last_ruling
from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.changes.stale_edits import arrived_whole
from obsidian_bridge.git.lineage import committed_pages, last_commits
from obsidian_bridge.history.reader import HistoryReader
from obsidian_bridge.models.embeddings.local import local_model
from obsidian_bridge.pages.claims.diff import ClaimChange, diff_claims, pair_claims
from obsidian_bridge.pages.claims.fields import differing
from obsidian_bridge.pages.merge.conflict_labels import RIVAL_KEY
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.vault.policy import Policy

_MOST_OBJECTIONS = 5
_MOST_UNSYNCED_PAGES = 200


def objections(effects: Effects, *, disputing: bool) -> list[str]:
    """Why the owner must be asked, in words for the agent. With `disputing`, a claim may become contested."""
    check = _Check(effects, disputing)
    found = list(islice(chain(check.overruled(), check.brought_back()), _MOST_OBJECTIONS))
    return found or list(islice(check.overwritten(), _MOST_OBJECTIONS))


class _Check:
    def __init__(self, effects: Effects, disputing: bool) -> None:
        self._effects = effects
        self._draft: Draft = effects.draft
        self._ctx = effects.draft.ctx
        self._disputing = disputing

    # Claims that the owner ruled on

    def overruled(self) -> Iterator[str]:
        rulings: list[tuple[Page, ClaimChange, Ruling | None]] = []
        doubtful: list[tuple[Page, ClaimChange, Page, Claim]] = []
        for page, change in self._effects.claims:
            if change.before is None or not self._alters(change):
                continue
            last = self._committed.get(page.path)
            was = _same_claim(last, page, change.before)
            if self._is_unsynced_ruling(last, was, page, change.before):
                rulings.append((page, change, Ruling(change.before, self._draft.today)))
            elif last and was and self._may_have_ruling(was):
                doubtful.append((page, change, last, was))

        def from_history(reader: HistoryReader) -> list[tuple[Page, ClaimChange, Ruling | None]]:
            found = ((page, change, last_ruling(reader, last, was)) for page, change, last, was in doubtful)
            return list(islice((each for each in found if self._goes_against(*each[1:])), _MOST_OBJECTIONS))

        for page, change, ruling in rulings + (ask_in_full(self._ctx, from_history) if doubtful else []):
            if ruling and change.before and self._goes_against(change, ruling):
                yield (
                    f"It would {'change' if change.after else 'remove'} {change.before.id} in {page.path}, "
                    f"{quoted(change.before.text)}, which the owner ruled on ({ruling.day})."
                )

    def _may_have_ruling(self, claim: Claim) -> bool:
        """A derived id may have changed, and a merge gives a new one to the second version that it keeps."""
        return not claim.id_written or RIVAL_KEY in claim.extra or self._ledger.may_have_ruling(claim.id)

    def _alters(self, change: ClaimChange) -> set[str]:
        """The fields that it overwrites. To confirm a claim or add to its evidence takes nothing away."""
        old, new = change.before, change.after
        assert old is not None
        if new is None:
            return {"text"}
        names = set(differing(old, new)) - {"updated"}
        if self._effects.moves_pages and unlinked(old.text) == unlinked(new.text):
            names.discard("text")
        if all(source in new.sources or self._effects.has_moved(source) for source in old.sources):
            names.discard("sources")
        if old.quote is None:
            names.discard("quote")
        if self._disputing and new.status == "contested":
            names -= {"status", "superseded_by"}
        if self._effects.moves_pages and old.status == new.status and new.superseded_by:
            names.discard("superseded_by")  # it names the page of its successor
        return names

    def _goes_against(self, change: ClaimChange, ruling: Ruling | None) -> bool:
        """A claim that the owner believes may win a dispute, or come out of one."""
        if ruling is None or change.after is None:
            return ruling is not None
        is_upheld = {ruling.claim.status, change.after.status} <= {"active", "resolved"}
        return bool(self._alters(change) - ({"status"} if is_upheld else set()))

    def _is_unsynced_ruling(self, last: Page | None, was: Claim | None, page: Page, claim: Claim) -> bool:
        if was:
            return is_judged(ClaimChange(was, claim), pages_moved=False)
        on_disk = parse_page(page.path, self._draft.on_disk(page.path) or b"")
        if claim.id in arrived_whole(self._ctx, on_disk):
            return False
        had_block = last is not None and last.claims_block != "none"
        return had_block or all(claim.text != written.text for written in on_disk.claims)

    # Claims that the owner withdrew

    def brought_back(self) -> Iterator[str]:
        for page, change in self._effects.claims:
            old, new = change.before, change.after
            if new is None or not _ever_holds(new):
                continue
            if old and _ever_holds(old) and "text" not in self._alters(change):
                continue
            for gone in (*self._unsynced_withdrawals, *self._ledger.withdrawn_like(new.text)):
                if self._returns(gone, new, page):
                    # The page that it was on may be hidden by now, so an agent with limits is not told more.
                    what = "a claim" if self._agents.hides_any else f"{quoted(gone.text)} in {gone.path}"
                    when = f"which the owner {gone.how} on {gone.day}"
                    yield f"{quoted(new.text)} would bring back {what}, {when}."
                    break

    def _returns(self, gone: Withdrawn, new: Claim, page: Page) -> bool:
        """Not if it is as near to a claim that stands: the owner's own wording, or one that was moved."""
        if self._agents.hides(gone.path) or not says_the_same(gone.text, new.text, self._synonyms):
            return False
        catalogue, near = self._ctx.catalogue, nearness(gone.text, new.text)
        pages = catalogue.pages({gone.path, page.path, *catalogue.paths_with_claim(gone.claim_id)})
        standing = (claim.text for other in pages for claim in other.claims if claim.status != "stale")
        return not any(
            says_the_same(text, new.text, self._synonyms) and nearness(text, new.text) >= near
            for text in standing
        )

    def _synonyms(self, one: str, other: str) -> bool:
        with self._ctx.optional("Claims that the owner removed were compared by their words only"):
            model = local_model(self._ctx.settings.search.model)
            return model is not None and are_synonyms(model, one, other)
        return False

    @cached_property
    def _unsynced_withdrawals(self) -> list[Withdrawn]:
        """On the pages that the change touches, and on any whose claims block was edited."""
        ctx, effects = self._ctx, self._effects
        edited = ctx.catalogue.pages(ctx.catalogue.latest_unsettled_paths(_MOST_UNSYNCED_PAGES))
        others = {p.path: p for p in edited if p.claims_block == "differs" and p.path not in effects.paths}
        now = others | effects.before
        found: list[Withdrawn] = []
        for path, last in (committed_pages(ctx.repo, list(others)) | self._committed).items():
            page = now.get(path)
            if page is None or page.writable:
                changes = diff_claims(last.claims, page.claims if page else ())
                found += withdrawals(changes, path, self._draft.today)
        return found

    # Prose that the owner wrote

    def overwritten(self) -> Iterator[str]:
        effects = self._effects
        same = unlinked if effects.moves_pages else str
        lost: Counter[str] = Counter()
        for page in effects.before.values():
            lost.update(map(same, prose_lines(page).elements()))
        for page in effects.after.values():
            lost.subtract(map(same, prose_lines(page).elements()))
        for path, page in effects.before.items() if +lost else ():
            leaving = prose_lines(page) - prose_lines(effects.after.get(path))
            if found := self._persons_line(page, [line for line in leaving if lost[same(line)] > 0]):
                line, day = found
                yield f"It would delete or overwrite what the owner wrote in {path} ({day}): {quoted(line)}"

    def _persons_line(self, page: Page, lines: list[str]) -> tuple[str, str] | None:
        last = self._committed.get(page.path)
        unsynced = newly_written(last, page, by_hand=True)
        if line := next((line for line in lines if line in unsynced), None):
            return line, self._draft.today
        if not lines or last is None:
            return None
        return ask_in_full(self._ctx, lambda reader: persons_line(reader, last, lines))

    # What all three go by

    @cached_property
    def _committed(self) -> dict[str, Page]:
        """The pages that the change touches, as last committed. What differs since is the person's doing."""
        repo, effects = self._ctx.repo, self._effects
        pages = {}
        for path, data in zip(effects.paths, repo.read_files("HEAD", effects.paths), strict=True):
            if data is not None:
                page = effects.before.get(path)
                pages[path] = page if page and page.text.encode() == data else parse_page(path, data)
        if moved := [page for path, page in effects.before.items() if path not in pages]:
            pages |= last_commits(repo, moved)
        return pages

    @cached_property
    def _ledger(self) -> Ledger:
        return current_ledger(self._ctx)

    @cached_property
    def _agents(self) -> Policy:
        return Policy(self._ctx.settings.agents)


def _ever_holds(claim: Claim) -> bool:
    """A stale claim that has an end still answers for its time."""
    return claim.status != "stale" or bool(claim.valid_until)


def _same_claim(last: Page | None, page: Page, claim: Claim) -> Claim | None:
    """The version that `last` has of a claim of `page`."""
    if last is None or last is page:
        return claim if last else None
    at = pair_claims(last.claims, page.claims).get(page.claims.index(claim))
    return None if at is None else last.claims[at]
