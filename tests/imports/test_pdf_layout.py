import pytest

from obsidian_bridge.imports.formats import read_document
from obsidian_bridge.lint.prose import holds_quote, quotable_words
from tests.imports.pdf_files import pdf_of

LONG = "The heat of the kiln is measured at the back wall with a"
ROWS = [["Clay", "Cone", "Heat"], ["Stone", "", "1222"], ["", "10", "1285"], ["Earth", "4", ""]]
TABLE = "| Clay | Cone | Heat |\n| --- | --- | --- |\n| Stone |  | 1222 |\n|  | 10 | 1285 |\n| Earth | 4 |  |"
CELLS = [(20 + 80 * c, 300 - 20 * r, text) for r, row in enumerate(ROWS) for c, text in enumerate(row)]
RULES = "".join(f"{15 + 80 * c} {295 - 20 * r} 80 20 re S " for r in range(4) for c in range(3))


def at(x, y, text, size=10):
    return f"BT /F {size} Tf {x} {y} Td ({text}) Tj ET "


def lines(*texts, x=20):
    return "".join(at(x, 300 - 12 * number, text) for number, text in enumerate(texts))


def run(commands):
    return f"BT /F 10 Tf 20 300 Td {commands} ET "


CASES = {
    "raised": (run("(450) Tj /F 6 Tf 4 Ts (2) Tj /F 10 Tf 0 Ts ( C) Tj"), "450<sup>2</sup> C"),
    "raised last": (lines("10", "Next") + at(31.2, 304, "6", 6), "10<sup>6</sup>\n\nNext"),
    "lowered": (run("(H) Tj /F 6 Tf -2 Ts (2) Tj /F 10 Tf 0 Ts (O) Tj"), "H<sub>2</sub>O"),
    "sign drawn last": (at(20, 300, "Min") + at(43.4, 300, "40") + at(40, 300, "-"), "Min -40"),
    "sign drawn apart": (at(20, 300, "-") + at(23.9, 300, "40 C"), "-40 C"),
    "dash before a number": (at(20, 300, "-") + at(26.2, 300, "40 C"), "\\- 40 C"),
    "smaller": (run("(19) Tj /F 6 Tf (99) Tj"), "19 99"),
    "struck": (at(20, 300, "40 50") + "20 303 m 31 303 l S 20 298 m 50 298 l S", "~~40~~ 50"),
    "overprinted": (at(20, 300, "4511") + at(20.3, 300, "4511"), "4511"),
    "symbols": (run("(5 ) Tj /S 10 Tf (m) Tj /F 10 Tf (g ) Tj /Z 10 Tf (4) Tj"), "5 μg ✔"),
    "unnamed": (run("(It is 5 \1 5 wide) Tj"), "It is 5 \ufffd 5 wide"),
    "broken word": (lines(f"{LONG} thermo-", "couple."), f"{LONG} thermocouple."),
    "compound": (lines(f"{LONG} K-", "type probe."), f"{LONG} K-type probe."),
    "known compound": (lines(f"{LONG} gas-", "tight, gas-tight."), f"{LONG} gas-tight, gas-tight."),
    "range": (lines(f"{LONG} 10-", "20 probe."), f"{LONG} 10-20 probe."),
    "numbers": (lines("1. Load", "5. Fire"), "1. Load\n\n5\\. Fire"),
    "table by rows": ("".join(at(*cell) for cell in CELLS), TABLE),
    "table by columns": ("".join(at(*cell) for cell in sorted(CELLS, key=lambda cell: cell[0])), TABLE),
    "ruled table": (RULES + "".join(at(*cell) for cell in reversed(CELLS)), TABLE),
    "wrapped cell": (
        "".join(at(*cell) for cell in [*CELLS[:4], (100, 280, "Six or"), (100, 268, "more"), CELLS[5]]),
        "| Clay | Cone | Heat |\n| --- | --- | --- |\n| Stone | Six or more | 1222 |",
    ),
    "figures at the middle of a wrapped cell": (
        "".join(at(*cell) for cell in CELLS[:6])
        + at(20, 260, "Red or")
        + at(20, 240, "white")
        + at(100, 250, "4")
        + at(180, 250, "1100"),
        TABLE.partition("\n|  | 10")[0] + "\n| Red or white | 4 | 1100 |",
    ),
    "turned table": ("0 1 -1 0 400 0 cm " + RULES + "".join(at(*cell) for cell in CELLS), TABLE),
    "columns": (lines(LONG, LONG.lower()) + lines("probe.", x=300), f"{LONG} {LONG.lower()} probe."),
}


@pytest.mark.parametrize("case", CASES)
def test_the_page_says_what_is_drawn(case):
    commands, expected = CASES[case]
    document = read_document("a.pdf", pdf_of(commands.encode()))
    assert document.text == expected
    assert len(document.remarks) == (case == "unnamed")


def test_a_word_broken_across_pages_is_whole():
    pages = (lines(f"{LONG} pyro-") + at(200, 20, "1"), at(20, 380, "iv") + lines("meter of steel."))
    document = read_document("a.pdf", pdf_of(*(page.encode() for page in pages)))
    assert document.text == f"## Page 1\n\n{LONG} pyrometer\n\n1\n\n## Page 2\n\niv\n\nof steel."
    assert document.remarks == ()


@pytest.mark.parametrize("quote", ["with a thermocouple", "with a thermo-couple", "a thermo-\ncouple"])
def test_a_broken_word_is_quotable_in_each_spelling(quote):
    text = read_document("a.pdf", pdf_of(CASES["broken word"][0].encode())).text
    assert holds_quote(quotable_words(text), quote)
    assert not holds_quote(quotable_words(text), quote.replace("couple", "coup"))
