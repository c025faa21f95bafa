"""The structure of a page's body: which parts are code, and its headings, tags and block ids."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

Span = tuple[int, int]
BLANK = "\x00"  # stands for each character of code, so that offsets and line numbers hold

# From the line end before it, since a pattern that starts with one character is found ten times as fast.
_MAY_START_CODE = re.compile(r"\n[ >]{0,8}(?: {4}|\t|<[A-Za-z]|<!--(?!.*-->)|\$\$)")
# The parser takes some 30 µs a line, and a page within the size limit can have millions.
_MOST_PARSED_LINES = 30_000
_FENCE_LINE = re.compile(r"^\ufeff? {0,3}(`{3,}+|~{3,}+)(.*\n?)", re.MULTILINE)
_INLINE_TOKEN = re.compile(r"\\[\\`]|`+|\n(?=[ \t>]*+(?:\r?\n|[-*+#|] |#+ |\d+[.)] ))")
# Prices are not math: the inner sides of `$…$` touch the formula, and no digit follows. Links are skipped.
_MATH = re.compile(
    r"""
    \\. | \[\[ [^\[\]\n]++ \]\] | \]\( [^()\s]++ \)
  | (?P<math>
        (?<![^\n]) [ \t>]*+ \$\$ [ \t]*+ \r?\n (?: [^$]++ | \$(?!\$) )*+ \$\$
      | \$\$ (?: [^$\n]++ | \$(?!\$) | \n(?![ \t]*+\r?\n) )++ \$\$
      | \$(?!\s) (?: [^$\\\n]++ | \\. )++ (?<!\s)\$(?!\d)
    )""",
    re.VERBOSE,
)
_HEADING = re.compile(
    r"\n\ufeff?[ >]*+(?:(#{1,6})[ \t]++(\S.*)|(?![-*+] |[|<\x00])(\S.*+)\n {0,3}(=++|-{2,}+)[ \t]*+\r?$)",
    re.MULTILINE,
)
_TAG = re.compile(r"#(?<![^\s\ufeff]#)([^\s\x00-,.:-@\[-^`{-\x7f\u2000-\u206f\u2e00-\u2e7f]+)")
_WIKILINK = re.compile(r"\[\[[^\[\]\n]++\]\]")
_BLOCK_ID = re.compile(r"\^(?<![^\s\]]\^)([A-Za-z0-9-]++)[ \t]*+\r?$", re.MULTILINE)


class Verbatim(NamedTuple):
    """Whole lines that are not read as Markdown: code, or raw HTML."""

    start: int
    end: int
    fence: str  # the run of backticks or tildes that opened it, if any
    closed: bool
    nested: bool  # in a list or a quote, whose end also ends it


class Lines:
    """Turns offsets into line numbers."""

    def __init__(self, text: str) -> None:
        self.starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def number(self, offset: int) -> int:
        return bisect_right(self.starts, offset)


def newline_of(text: str) -> str:
    """The line end that the text uses, going by its first line."""
    return "\r\n" if text[: text.find("\n") + 1].endswith("\r\n") else "\n"


def with_newlines(text: str, newline: str) -> str:
    return text.replace("\r\n", "\n").replace("\n", newline)


def splice(text: str, edits: Iterable[tuple[int, int, str]]) -> str:
    """Replaces spans that do not overlap, each given as start, end and new text."""
    parts, position = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        parts += [text[position:start], new]
        position = end
    return "".join([*parts, text[position:]])


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Neither rule bears on what is code, and both rescan the lines ahead.
    return MarkdownIt("commonmark").disable(["reference", "lheading"])


class _VerbatimTokens(list["Token"]):
    """Drops the parser's other tokens as they come: a long list would make millions."""

    def append(self, token: Token) -> None:
        if token.type in ("fence", "code_block", "html_block"):
            super().append(token)


@lru_cache(maxsize=2)  # one edit asks about the same body several times
def verbatim_blocks(body: str) -> tuple[Verbatim, ...]:
    if not ("```" in body or "~~~" in body or _MAY_START_CODE.search(f"\n{body}")):
        return ()
    if body.count("\n") > _MOST_PARSED_LINES:
        return tuple(_outer_fences(body))
    starts = Lines(body).starts
    source = body.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", " ")
    tokens, blocks = _VerbatimTokens(), []
    _parser().block.parse(source if source.endswith("\n") else source + "\n", _parser(), {}, tokens)
    for token in tokens:
        first, last = token.map or (0, 0)
        closed = token.type != "fence" or token.content.count("\n") == last - first - 2
        blocks.append(
            Verbatim(starts[first], min(starts[last], len(body)), token.markup, closed, token.level > 0)
        )
    return tuple(blocks)


def _outer_fences(body: str) -> Iterator[Verbatim]:
    """Fenced code outside lists and quotes, which one scan can find."""
    start, fence = 0, ""
    for found in _FENCE_LINE.finditer(body):
        run, rest = found[1], found[2]
        if not fence and not (run[0] == "`" and "`" in rest):
            start, fence = found.start(), run
        elif fence and run.startswith(fence) and not rest.strip():
            yield Verbatim(start, found.end(), fence, True, False)
            fence = ""
    if fence:
        yield Verbatim(start, len(body), fence, False, False)


def _blank(text: str, spans: Iterable[Span]) -> str:
    def blanked(part: str) -> str:
        return "\n".join(BLANK * len(line) for line in part.split("\n"))

    return splice(text, ((start, end, blanked(text[start:end])) for start, end in spans))


def without_fences(body: str) -> str:
    """The body with fenced code blanked out. A fence left open hides nothing: it is a slip, or half typed."""
    if "```" not in body and "~~~" not in body:
        return body
    return _blank(body, (block[:2] for block in verbatim_blocks(body) if block.fence and block.closed))


def without_code(body: str) -> str:
    """The body with all code, math and raw HTML blanked out."""
    text = _blank(body, (block[:2] for block in verbatim_blocks(body)))
    text = _blank(text, _code_spans(text)) if "`" in text else text
    return _blank(text, (m.span() for m in _MATH.finditer(text) if m["math"])) if "$" in text else text


def _code_spans(text: str) -> Iterator[Span]:
    runs: list[Span] = []
    for token in _INLINE_TOKEN.finditer(text):
        if token[0] == "\n":  # the paragraph ends
            yield from _pair_runs(text, runs)
            runs = []
        elif token[0][-1] == "`":
            runs.append((token.start() + (token[0][0] == "\\"), token.end()))
    yield from _pair_runs(text, runs)


def _pair_runs(text: str, runs: list[Span]) -> Iterator[Span]:
    """Pairs each run of backticks with the next of its length. An escaped one can close but not open."""
    closers: dict[int, int] = {}
    upcoming: dict[int, int] = {}
    for index in reversed(range(len(runs))):
        start, end = runs[index]
        if end - start in upcoming and text[start - 1 : start] != "\\":
            closers[index] = upcoming[end - start]
        upcoming[end - start] = index
    index = 0
    while index < len(runs):
        if index in closers:
            yield runs[index][0], runs[closers[index]][1]
        index = closers.get(index, index) + 1


def find_headings(body: str, prose: str) -> Iterator[tuple[int, str, int]]:
    """Level, text and offset of each heading. `prose` is `without_code(body)`."""
    body = f"\n{body}"
    for found in _HEADING.finditer(f"\n{prose}"):
        text = body[slice(*found.span(2 if found[1] else 3))].strip()
        if not found[1]:
            yield (1 if found[4][0] == "=" else 2), text, found.start()
            continue
        unclosed = text.rstrip("#")
        yield len(found[1]), (unclosed.rstrip() if unclosed.endswith(" ") else text), found.start()


def find_tags(prose: str) -> list[str]:
    """A wikilink's target and label are not Markdown, so a `#` there starts no tag."""
    return [tag for tag in _TAG.findall(_WIKILINK.sub(BLANK, prose)) if not tag.isdigit()]


def find_block_ids(prose: str) -> list[str]:
    return [block_id.lower() for block_id in _BLOCK_ID.findall(prose)]
