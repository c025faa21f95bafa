"""What two devices had in common after their histories parted.

When a file-sync program carries the pages, each device commits the same change in its own `.git`. Merged
from the last common commit, a claim that both added and one then retracted would come back.
"""

from __future__ import annotations

from obsidian_bridge.git.file_log import steps_by_path
from obsidian_bridge.git.repo import Repo
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.parse import parse_page

_VERSIONS_AT_ONCE = 16


class Carried:
    def __init__(self, repo: Repo, ours: str, theirs: str) -> None:
        self._repo = repo
        # A merge repeats versions from before the two parted.
        logs = [
            steps_by_path(repo, "--no-merges", span) for span in (f"{theirs}..{ours}", f"{ours}..{theirs}")
        ]
        # For each file that both sides changed, the blobs that each gave it, newest first.
        self._blobs = {
            path: [list(dict.fromkeys(step.after for step in log[path] if step.after)) for log in logs]
            for path in logs[0].keys() & logs[1].keys()
        }

    @property
    def paths(self) -> list[str]:
        return sorted(self._blobs)

    def shared_blob(self, path: str) -> str | None:
        """The last version that both sides committed."""
        ours, theirs = ({blob: age for age, blob in enumerate(blobs)} for blobs in self._blobs[path])
        return min(ours.keys() & theirs.keys(), key=lambda b: (ours[b] + theirs[b], b), default=None)

    def retracted(self, base: Page, ours: Page, theirs: Page) -> list[Claim]:
        """Claims that are new on one side, and that the other side had too and gave up."""
        found: list[Claim] = []
        for blobs, page, other in zip(
            self._blobs.get(ours.path, ()), (ours, theirs), (theirs, ours), strict=False
        ):
            known = {claim.id for claim in (*base.claims, *page.claims)}
            new = {claim.id: claim for claim in other.claims if claim.id_written and claim.id not in known}
            marks = [claim_id.encode() for claim_id in new] if page.writable else []
            for start in range(0, len(blobs) if marks else 0, _VERSIONS_AT_ONCE):
                batch = [(blob, page.path) for blob in blobs[start : start + _VERSIONS_AT_ONCE]]
                for data in self._repo.filters.read(batch):
                    if data and any(mark in data for mark in marks):
                        found += [c for c in parse_page(page.path, data).claims if new.get(c.id) == c]
        return found
