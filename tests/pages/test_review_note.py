import random

import pytest

from obsidian_bridge.pages.review_note import Item, Note, merge_notes, read_note, write_note

ITEMS = [Item(f"c-{n}", f"Claim {n}", ["About it"], {"yes": "Yes", "no": "No"}) for n in range(4)]


def renewed(text, items):
    return write_note(read_note(text), items, "Intro", {}, "Outro")


def typed_in(text, chance, name):
    """The text with words on new lines and anywhere within ours, the marks included, and with lines lost."""
    lines, words = text.split("\n"), [f"Z{name}{n}字" for n in range(4)]
    for _ in range(chance.randrange(3)):
        del lines[chance.randrange(len(lines))]
    places = chance.sample(range(len(lines)), len(words))
    for word, at in zip(words, places, strict=True):
        cut = chance.randint(0, len(lines[at]))
        lines[at] = chance.choice([f"{lines[at]}\n{word}", lines[at][:cut] + word + lines[at][cut:]])
    return "\n".join(lines), words


@pytest.mark.parametrize("seed", range(10))
def test_no_typed_word_is_lost_and_the_note_comes_to_rest(seed):
    chance, base = random.Random(seed), write_note(Note(), ITEMS, "Intro", {}, "Outro")
    for _ in range(30):
        (one, ones), (other, others) = (typed_in(base, chance, name) for name in "ab")
        merged = merge_notes([base, one, other], lambda _, first, second: first + second)
        items = chance.sample(ITEMS, chance.randint(0, 4))
        text = renewed(merged, items)
        assert [word for word in ones + others if word not in text] == []
        assert renewed(text, items) == text and not read_note(text).ticks
