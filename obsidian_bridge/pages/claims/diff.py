"""Tells which claim of one version of a page is which of another."""

from __future__ import annotations

import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from obsidian_bridge.pages.model import Claim

_SIMILAR_ENOUGH = 0.55
# Past this many comparisons a claim is only compared with those near its place in the list.
_COMPARISONS = 100_000


@dataclass(frozen=True, slots=True)
class ClaimChange:
    """`before` is None for a claim that was added, and `after` for one that was retracted."""

    before: Claim | None
    after: Claim | None


def diff_claims(before: Sequence[Claim], after: Sequence[Claim]) -> list[ClaimChange]:
    """The changes in the order of `after`, then the retractions. Writing an id down is no change."""
    pairs = pair_claims(before, after)
    changes = []
    for index, new in enumerate(after):
        old = before[pairs[index]] if index in pairs else None
        if old is None or old != (new if old.id_written and new.id_written else replace(new, id=old.id)):
            changes.append(ClaimChange(old, new))
    paired = set(pairs.values())
    return changes + [ClaimChange(old, None) for index, old in enumerate(before) if index not in paired]


def pair_claims(before: Sequence[Claim], after: Sequence[Claim]) -> dict[int, int]:
    """For each position in `after`, that of the same claim in `before`: by id, then text, then similarity.

    Two claims that each have their own written id are never paired on similarity alone.
    """
    olds, news = dict(enumerate(before)), dict(enumerate(after))
    pairs = _pair_equal(olds, news, lambda claim: claim.id) | _pair_equal(
        olds, news, lambda claim: claim.text
    )
    for new, old in _most_similar_first(olds, news):
        if new in news and old in olds:
            pairs[new] = old
            del news[new], olds[old]
    return pairs


def _pair_equal(
    olds: dict[int, Claim], news: dict[int, Claim], key: Callable[[Claim], str]
) -> dict[int, int]:
    """Takes the pairs with equal keys out of both."""
    waiting: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, claim in olds.items():
        waiting[key(claim)].append(index)
    pairs = {new: same.popleft() for new, claim in news.items() if (same := waiting.get(key(claim)))}
    for new, old in pairs.items():
        del news[new], olds[old]
    return pairs


def _most_similar_first(olds: dict[int, Claim], news: dict[int, Claim]) -> list[tuple[int, int]]:
    if not olds or not news:
        return []
    candidates = [(index, claim.id_written, _letter_pairs(claim.text)) for index, claim in olds.items()]
    reach = max(2, _COMPARISONS // len(news) // 2)
    scored = []
    for rank, (new, claim) in enumerate(news.items()):
        letters, middle = _letter_pairs(claim.text), rank * len(olds) // len(news)
        for old, id_written, others in candidates[max(0, middle - reach) : middle + reach]:
            score = 2 * len(letters & others) / (len(letters) + len(others))
            if score >= _SIMILAR_ENOUGH and not (id_written and claim.id_written):
                scored.append((-score, new, old))
    return [(new, old) for _, new, old in sorted(scored)]


def _letter_pairs(text: str) -> set[str]:
    """Pairs of neighbouring characters, which serve for Chinese as for English."""
    folded = " " + re.sub(r"\W+", " ", text.lower()).strip() + " "
    return {folded[at : at + 2] for at in range(len(folded) - 1)}
