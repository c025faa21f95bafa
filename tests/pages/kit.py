"""What the tests of pages share: short ways to build a page, and random ones."""

import os
import random
import tempfile
from pathlib import Path

from obsidian_bridge.git.leftovers import RunningMarker
from obsidian_bridge.git.runner import Runner
from obsidian_bridge.git.text_merge import merge_text
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.model import Claim, Style
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.vault.folder import Vault

PATH = "entities/kiln.md"
TODAY = "2026-06-01"
STYLE = Style()
STYLES = [STYLE, Style(render_mode="plain"), Style(claim_shape="openclaw")]
START, END = "<!-- openclaw:wiki:claims:start -->\n", "<!-- openclaw:wiki:claims:end -->\n"

HEAT = Claim(
    "c-heat", "The kiln fires at 1200 degrees", "active", 0.9, ("[[sources/manual]]",), None, "2026-01-05"
)
FUEL = Claim("c-fuel", "窑炉使用天然气", "active", 0.7, ("sources/log",), None, "2026-02-06")
BARE = "---\nid: entity.kiln\n---\n\n# Kiln\n\nFirst.\n\nSecond.\n\nThird.\n"


def parse(text, path=PATH):
    return parse_page(path, text.encode())


def with_claims(*claims, text=BARE, style=STYLE):
    return set_claims(parse(text), claims, style)


def codes(page):
    return [(problem.code, problem.line) for problem in page.problems]


def line_of(text, anchor):
    return next(line for line in text.splitlines(keepends=True) if line.rstrip().endswith(f"^{anchor}"))


def git_merge_text(base, ours, theirs):
    with tempfile.TemporaryDirectory() as folder:
        return merge_text(Runner(Path(folder), RunningMarker(Vault(Path(folder)))), base, ours, theirs)


def seeded(count):
    """Random generators, each named by its seed in a failure's output. LONG_RUN=1 makes 25 times as many."""
    for seed in range(count * (25 if os.environ.get("LONG_RUN") == "1" else 1)):
        rng = random.Random(seed)
        rng.name = seed
        yield rng


PIECES = [
    *"[]()^:#|>-*&!%@`'\"\\{},?<~= \t\n\r",
    *[
        "[[",
        "]]",
        "::",
        ": ",
        " #",
        " ^c-heat",
        " ^abc123",
        "```",
        "~~~",
        "---",
        "%%",
        "\r\n",
        "\n\n",
        "- ",
        "[ ] ",
    ],
    *[
        "[status:: stale]",
        "(status: stale)",
        "[source:: ",
        "[owner:: me]",
        "[[a|b]]",
        "[x](y.md)",
        "<br>",
        "&#10;",
    ],
    *[
        START,
        END,
        "<!-- claim:c-fuel -->",
        "<b>",
        "{{date}}",
        "null",
        "no",
        "0123",
        "1e3",
        "12:30",
        "2026-02-30",
    ],
    *[
        "kiln",
        "fires",
        "hot",
        "温度",
        "🧪",
        "é",
        "\xa0",
        "\x85",
        "\u2028",
        "\ufeff",
        "\x00",
        "\x1b",
        "\u3000",
    ],
]


def nasty(rng, most=6):
    return "".join(rng.choices(PIECES, k=rng.randint(0, most)))


def nasty_words(rng):
    text = nasty(rng)
    return text if text.strip() else text + "x"


def nasty_claim(rng, claim_id):
    def maybe(value):
        return value if rng.random() < 0.6 else None

    return Claim(
        id=claim_id,
        text=nasty_words(rng),
        status=rng.choice(["active", "contested", "resolved", "stale"]),
        confidence=maybe(rng.choice([0.0, 1.0, 0.85, 1e-7, rng.random()])),
        sources=tuple(dict.fromkeys(nasty_words(rng).strip() for _ in range(rng.randint(0, 3)))),
        quote=maybe(nasty_words(rng)),
        updated=maybe(f"2026-0{rng.randint(1, 9)}-1{rng.randint(0, 9)}"),
        superseded_by=maybe("c-other"),
    )


def nasty_value(rng, depth=0):
    kind = rng.randrange(8 if depth < 3 else 6)
    if kind == 6:
        return [nasty_value(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    if kind == 7:
        return {nasty(rng, 2): nasty_value(rng, depth + 1) for _ in range(rng.randint(0, 3))}
    return rng.choice([True, False, 7, -0.5, 1e22]) if kind == 5 else nasty(rng)


# Each is one key of the frontmatter, as someone might write it.
HAND_WRITTEN = {
    "due": "due: 2027-01-05\n",
    "code": "code:   0123   # the shelf\n",
    "country": "country: NO\n",
    "at": "at: 12:30\n",
    "made": "made: {{time}}\n",
    "empty": "empty:\n",
    "tags": "tags: [one,  'two' , \"三\"]\n",
    "wrapped": "wrapped: [\n  a, # first\n  b\n  ]\n",
    "steps": "steps:\n- mix   # slowly\n# then\n- fire\n-\n",
    "deep": "deep:\n      a: 1\n\n      # why b\n      b:\n          -   x: 'it''s'\n              y: ~\n",
    "poem": "poem: |  # by me\n  line one\n\n  # not a comment\n",
    "folded": "folded: >-\n    some\n    words\n",
    "long": "long: a plain value\n  over two lines\n",
    "a: key": '"a: key": "温度 🧪"\n',
    "card": "card: {name: Ann, likes: [tea]}\n",
    "tagged": "tagged: !!str 12\n",
}


def hand_written(rng):
    """A page in an odd but valid style, and the text of each of its keys."""
    keys = rng.sample(sorted(HAND_WRITTEN), rng.randint(1, 8))
    source = "".join(
        rng.choice(["", "", "", "\n", f"# above {n}\n"]) + HAND_WRITTEN[k] for n, k in enumerate(keys)
    )
    text = f"{rng.choice(['', chr(0xFEFF)])}---\n{source}---\nBody  \n\n\ttext"
    newline = rng.choice(["\n", "\r\n"])
    return text.replace("\n", newline), {key: HAND_WRITTEN[key].replace("\n", newline) for key in keys}


def mangled(rng, text):
    """The text after a few careless keystrokes."""
    for _ in range(rng.randint(1, 4)):
        lines = text.split("\n")
        at, row = rng.randint(0, len(text)), rng.randrange(len(lines))
        match rng.randrange(6):
            case 0 | 1:
                text = text[:at] + nasty(rng, 2) + text[at:]
            case 2:
                text = text[:at] + text[at + rng.randint(1, 12) :]
            case 3:
                text = "\n".join(lines[:row] + lines[row + 1 :])
            case 4:
                text = "\n".join([*lines[:row], rng.choice(lines), *lines[row:]])
            case 5:
                text = "\n".join([*lines[:row], "  " + lines[row], *lines[row + 1 :]])
    return text
