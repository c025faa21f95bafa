"""The one place that sorts a pair of neighbours: settled by the exact rules, for a judge, or neither."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from obsidian_bridge.conflicts.exact.compare import compare
from obsidian_bridge.conflicts.exact.frames import differ_in_frame
from obsidian_bridge.conflicts.exact.reading import WEAK, read_claim
from obsidian_bridge.conflicts.opinion import Opinion
from obsidian_bridge.conflicts.subjects import mention, names_of, opens_with, without_name
from obsidian_bridge.pages.claims.validity import overlap
from obsidian_bridge.pages.model import Claim, Page

Outcome = Opinion | Literal["judge", "apart"]


class Side(NamedTuple):
    """All that `screen` may look at, since its outcome is cached by this."""

    path: str
    id: str
    title: str
    names: tuple[str, ...]  # of its page, if that is its subject
    text: str
    valid_from: str | None = None
    valid_until: str | None = None
    superseded_by: str | None = None

    @classmethod
    def of(cls, page: Page, claim: Claim) -> Side:
        period = claim.valid_from, claim.valid_until, claim.superseded_by
        return cls(page.path, claim.id, page.title, names_of(page), claim.text, *period)


def screen(a: Side, b: Side) -> Outcome:
    if not overlap(a, b):
        return "apart"
    for names in _shared_subjects(a, b):
        if opinion := compare(*(read_claim(without_name(side.text, names)) for side in (a, b))):
            return opinion
    return "judge" if worth_judging(a, b) else "apart"


def worth_judging(a: Side, b: Side) -> bool:
    """An inference model takes any two sentences for one scene, so it is spared those that are not."""
    own_subjects = all(
        opens_with(x.text, x.names) and not mention(y.text, x.names) for x, y in ((a, b), (b, a))
    )
    return not own_subjects and not differ_in_frame(read_claim(a.text), read_claim(b.text))


def _shared_subjects(a: Side, b: Side) -> Iterator[tuple[str, ...]]:
    """The names of each page that both claims are about. None where their own words must tell the subject."""
    if a.title == b.title:
        yield a.names or b.names
        return
    for owner, other in ((a, b), (b, a)):
        found = mention(other.text, owner.names)
        if found and (
            not other.names or mention(owner.text, owner.names) or opens_with(other.text, owner.names)
        ):
            yield owner.names
    if a.names and b.names:
        if (_tells_its_subject(a.text) and _tells_its_subject(b.text)) or _touches(a, b) or _touches(b, a):
            yield ()
    elif not (a.names or b.names) or len(read_claim(a.text).keys - WEAK) > 1:
        yield ()


def _touches(claim: Side, other: Side) -> bool:
    """Whether it has a word of the other page's title: `The order cache…` on Redis, and Cache stampede."""
    own, titled = (read_claim(side.title).keys for side in (claim, other))
    return bool(read_claim(claim.text).keys & (titled - own - WEAK))


def _tells_its_subject(text: str) -> bool:
    return any(t.position == 0 and (t.name or t.key == "user") for t in read_claim(text).terms[:1])
