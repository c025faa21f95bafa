"""On a random history with branches, every shortcut gives what replaying all commits gives."""

import random

import pytest

from obsidian_bridge import Wiki
from obsidian_bridge.pages.parse import parse_page

PAGES, CLAIMS = 3, 3


def text_of(page, confidences):
    entries = (
        f"  - id: c-{page}-{n}\n    claim: Fact {page} {n}\n    confidence: {c}\n"
        for n, c in confidences.items()
    )
    return f"---\nid: note.p{page}\nclaims:\n{''.join(entries)}---\n"


def edit_at_random(vault, chance, page, stamp):
    """Returns the claim that changed, if one did, and its new confidence."""
    (file,) = vault.glob(f"p{page}-*.md")
    confidences = {int(c.id[-1]): c.confidence for c in parse_page(file.name, file.read_bytes()).claims}
    number, kind = chance.randrange(CLAIMS), chance.random()
    if kind < 0.2:
        file.rename(vault / f"p{page}-{stamp}.md")
        return None, None
    if kind < 0.35 and number in confidences:
        del confidences[number]
    else:
        confidences[number] = stamp / 100
    file.write_text(text_of(page, dict(sorted(confidences.items()))), encoding="utf-8")
    return f"c-{page}-{number}", confidences.get(number)


@pytest.mark.parametrize("seed", range(3))
def test_each_change_is_told_once_and_in_order(vault, write, git, commit, seed):
    chance = random.Random(seed)
    for page in range(PAGES):
        write(f"p{page}-0.md", text_of(page, dict.fromkeys(range(CLAIMS), 1.0)))
    first = commit()
    truth = {f"c-{page}-{n}": [(first, 1.0)] for page in range(PAGES) for n in range(CLAIMS)}
    stamps = iter(range(1, 99))

    def work_on(pages):
        for page in chance.choices(pages, k=4):
            claim, confidence = edit_at_random(vault, chance, page, next(stamps))
            # True trailers, none, and now and then false ones; clocks that agree on nothing.
            named = page if chance.random() < 0.95 else "other"
            trailers = f"\n\nWiki-Op: edit\nWiki-Page: note.p{named}\nWiki-Claim: {claim}"
            made = commit(
                "Edit" + trailers * (chance.random() < 0.7), f"2020-01-{chance.randint(10, 28)}T12:00:00"
            )
            if claim:
                truth[claim].append((made, confidence))

    with Wiki(vault) as wiki:
        for round_ in range(4):
            apart = chance.randrange(PAGES)
            git("checkout", "-qb", f"side{round_}")
            work_on([apart])
            git("checkout", "-q", "-")
            work_on([page for page in range(PAGES) if page != apart])
            git("merge", "-q", "--no-edit", f"side{round_}")
            wiki.history(limit=1)  # so that the cache grows in pieces
        for claim, changes in [*truth.items()] * 2:
            for file in vault.glob(".openclaw-wiki/cache/history-*") if chance.random() < 0.5 else ():
                file.unlink()
            events = reversed(wiki.history(claim).events)
            assert [(event.commit, event.after and event.after.confidence) for event in events] == changes
        told = [(event.claim_id, event.commit) for event in wiki.history(limit=500).events if event.claim_id]
        assert sorted(told) == sorted(
            (claim, made) for claim, changes in truth.items() for made, _ in changes
        )
