"""Edits to a page's prose: its body, but for markers and the blocks that a program manages."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from obsidian_bridge.errors import NotFoundError, WikiError
from obsidian_bridge.pages import blocks, plugin_files
from obsidian_bridge.pages.claims.block import HEADING, read_rows, without_empty_block
from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.pages.markdown import (
    Lines,
    newline_of,
    splice,
    with_newlines,
    without_code,
    without_fences,
)
from obsidian_bridge.pages.model import Heading, Page
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.resolve import heading_key

# These close a page, each under its own heading. New prose goes above them.
_CLOSING = {blocks.CLAIMS: HEADING, blocks.RELATED: "## Related"}
_INSTEAD = {
    blocks.CLAIMS: "Change a claim with update_claim.",
    blocks.GENERATED: "Replace the summary with create_synthesis.",
    blocks.SOURCE: "Ingest the source again.",
}
_ITEM_OR_ROW = re.compile(r"[ \t]*+(?:([-*+]) |\d+([.)]) |(\|))")
_COMMENT = re.compile(r"%%.*?%%", re.DOTALL)
_OPEN_HTML_COMMENT = re.compile(r"^ {0,3}<!--(?:(?!<!--|-->).)*+(?!-->)", re.MULTILINE | re.DOTALL)
_QUOTED = re.compile(r"\ufeff? *+>")
_MOST_CHOICES = 20
_MOST_COMPARED = 2000


class _Fixed(NamedTuple):
    """Whole lines that no edit may touch: a managed block, or a marker of the person's notes."""

    start: int
    end: int
    name: str


def append_prose(page: Page, addition: str, section: str | None = None) -> str:
    """At the end of the prose or of a section, unless that already ends so: a retry adds nothing."""
    start, end = _section(page, section) if section else (_body_start(page.text), _prose_end(page))
    above = with_newlines(page.text[start:end], "\n").rstrip()
    lines = _as_lines(addition)
    if f"\n{above}".endswith(f"\n{lines.rstrip()}"):
        return page.text
    last, first = _ITEM_OR_ROW.match(above.rpartition("\n")[2]), _ITEM_OR_ROW.match(lines)
    goes_on = bool(last and first and last.groups() == first.groups())
    at = _content(page.text, start, end)[1]
    return _with_lines(page, at, at, lines, apart=not goes_on)


def replace_section(page: Page, section: str, body: str) -> str:
    """All that stands under the heading, subsections too. The heading stays."""
    start, end = _content(page.text, *_section(page, section))
    first, _, rest = body.strip("\r\n").partition("\n")
    if re.match(r"#{1,6} ", first) and heading_key(first) == heading_key(_heading(page, section).text):
        body = rest
    return _with_lines(page, start, end, _as_lines(body), apart=start == end)


def replace_once(page: Page, old: str, new: str) -> str:
    text, fixed, body = page.text, _fixed(page.text), _body_start(page.text)
    pattern = re.compile(r"\r?\n".join(map(re.escape, with_newlines(old, "\n").split("\n"))))
    found: list[re.Match[str]] = []
    starts, ends = [body, *(part.end for part in fixed)], [*(part.start for part in fixed), len(text)]
    for start, end in zip(starts, ends, strict=True):
        while len(found) <= _MOST_CHOICES and (match := pattern.search(text, start, end)):
            found.append(match)
            start = match.start() + 1 + text.startswith("\r\n", match.start())  # two may overlap
    if len(found) > 1:
        places = (f"line {text.count(chr(10), 0, m.start()) + 1}: {_around(m)}" for m in found)
        message = f"`old` occurs more than once in {page.path}: {_listed(places)}."
        raise WikiError("ambiguous", message, "Give more of the text around the one that you mean.")
    if found:
        new = with_newlines(blocks.inert(new), newline_of(text))
        # Where `new` only adds words to `old`, a retry finds `old` again, inside what it wrote.
        before, within, after = new.partition(found[0][0])
        adds_words = within and (before + after).strip()
        is_done = adds_words and text.startswith(new, max(0, found[0].start() - len(before)))
        return text if is_done else _spliced(page, *found[0].span(), new)
    if match := pattern.search(text):
        name = next((part.name for part in fixed if part.start < match.end() <= part.end), "")
        raise _not_prose(page, "`old`", name)
    lines = [line.strip()[:200] for line in text[body:].split("\n", _MOST_COMPARED) if line.strip()]
    close = difflib.get_close_matches(old.strip()[:200], lines, n=1, cutoff=0.4)
    hint = f"The closest line is `{close[0]}`." if close else "Read the page again."
    raise NotFoundError(f"`old` does not occur in {page.path}.", f"Copy it exactly. {hint}")


def loose_prose(text: str) -> str:
    """The body without markers, backlinks and empty blocks, fit to stand in another page."""
    markers = blocks.find_markers(text)
    for name, heading in {**_CLOSING, blocks.HUMAN: "## Notes"}.items():
        block = blocks.find_block(text, name, markers)
        if block and (name == blocks.RELATED or not text[block.opening.end : block.closing.start].strip()):
            text = text[: blocks.heading_start(text, block, heading)] + text[block.closing.end :]
            markers = blocks.find_markers(text)
    for marker in reversed(markers):
        text = text[: marker.start] + text[marker.end :]
    return with_newlines(text[_body_start(text) :], "\n").strip("\n")


def without_claim_lines(body: str, texts: Mapping[str, str]) -> str:
    """Without the lines of the claims block that only repeat one of these claims, given by id."""
    try:
        block = blocks.find_block(body, blocks.CLAIMS)
    except blocks.DamagedBlockError:
        return body
    said = {claim_anchor(claim_id): text.split() for claim_id, text in texts.items()}
    repeats = [
        (row.start, body.index("\n", row.end) + 1, "")
        for row in (read_rows(body, block, said) if block else ())
        if not row.line.remark and said.get(row.line.anchor or "") == row.line.values.get("text", "").split()
    ]
    body = splice(body, repeats)
    block = blocks.find_block(body, blocks.CLAIMS)
    return without_empty_block(body, block) if block else body


def _body_start(text: str) -> int:
    return max(find_fence(text).body, int(text.startswith("\ufeff")))


def _fixed(text: str) -> list[_Fixed]:
    """In order. Raises DamagedBlockError, since a block with one marker has no known extent."""
    markers = blocks.find_markers(text)
    parts: list[_Fixed] = []
    for marker in markers:
        name, _, side = marker.label.rpartition(":")
        if parts and marker.start < parts[-1].end:
            continue
        is_managed = name != blocks.HUMAN and side in ("start", "end")
        if is_managed and (block := blocks.find_block(text, name, markers)):
            start = blocks.heading_start(text, block, _CLOSING[name]) if name in _CLOSING else marker.start
            parts.append(_Fixed(start, block.closing.end, name))
        else:
            parts.append(_Fixed(marker.start, marker.end, marker.label))
    return parts


def _prose_end(page: Page) -> int:
    text, end = page.text, plugin_files.prose_end(page.text, page.plugin)
    for part in reversed([part for part in _fixed(text) if part.start < end]):
        if part.name not in _CLOSING or text[part.end : end].strip():
            break
        end = part.start
    return end


def _outline(page: Page) -> list[Heading]:
    """The headings that divide the page. One in a quote, a callout or a comment is part of its section."""
    lines, body = Lines(page.text), _body_start(page.text)
    comments = _COMMENT.finditer(without_code(page.text[body:])) if "%%" in page.text else ()
    hidden = {
        line
        for comment in comments
        for line in range(lines.number(body + comment.start()) + 1, lines.number(body + comment.end()) + 1)
    }
    return [
        heading
        for heading in page.headings
        if heading.line not in hidden and not _QUOTED.match(page.text, lines.starts[heading.line - 1])
    ]


def _trails(page: Page) -> dict[Heading, list[Heading]]:
    """Each heading, with those that it stands under and itself."""
    trails: dict[Heading, list[Heading]] = {}
    trail: list[Heading] = []
    for heading in _outline(page):
        trail = trails[heading] = [*(above for above in trail if above.level < heading.level), heading]
    return trails


def _heading(page: Page, name: str) -> Heading:
    """By its text, with or without its `#`s, or as `Parent#Child`."""
    level, wanted = len(name.strip()) - len(name.strip().lstrip("#")), name.strip().lstrip("#").strip()
    trails = _trails(page)
    *parents, last = map(heading_key, wanted.split("#"))
    found = (
        [heading for heading in trails if heading.text == wanted]
        or [heading for heading in trails if heading_key(heading.text) == heading_key(wanted)]
        or [
            heading
            for heading, trail in trails.items()
            if heading_key(heading.text) == last and set(parents) <= {heading_key(h.text) for h in trail[:-1]}
        ]
    )
    found = [heading for heading in found if heading.level == level] or found
    if len(found) == 1:
        return found[0]
    if found:
        places = (f"`{'#'.join(above.text for above in trails[h])}` (line {h.line})" for h in found)
        message = f"{len(found)} headings of {page.path} are `{wanted[:200]}`: {_listed(places)}."
        raise WikiError(
            "ambiguous", message, "Name one as Parent#Child or with its `#`s, or use `old` and `new`."
        )
    has = f"It has: {_listed(f'`{heading.text}`' for heading in trails)}." if trails else "It has none."
    message = f"{page.path} has no heading `{wanted[:200]}`. {has}"
    raise NotFoundError(message, "To start a section, `append` it with its heading.")


def _section(page: Page, name: str) -> tuple[int, int]:
    """From below the heading to the next of its rank, or to the first marker or managed block."""
    text, heading, outline = page.text, _heading(page, name), _outline(page)
    starts = [min(start, len(text)) for start in Lines(text).starts]
    is_underlined = not re.match(r"\ufeff?[ >]*+#{1,6}[ \t]", text[starts[heading.line - 1] :])
    start = starts[heading.line + is_underlined]
    after = (h for h in outline if h.line > heading.line and h.level <= heading.level)
    end = next((starts[h.line - 1] for h in after), len(text))
    stops = (plugin_files.prose_end(text, page.plugin), plugin_files.data_start(text, page.plugin))
    end = min([end, *(stop for stop in stops if stop >= start)])
    for part in _fixed(text):
        if part.end < start or part.start >= end:
            continue
        is_first = not text[start : part.start].strip()
        if is_first and part.name == f"{blocks.HUMAN}:start":
            start = part.end
        elif part.start < start or (is_first and part.name in (blocks.GENERATED, blocks.SOURCE)):
            raise _not_prose(page, f"The section `{heading.text}`", part.name)
        else:
            # The heading of the block that follows is not this section's to replace.
            above = [h for h in outline if start <= starts[h.line - 1] < part.start][-1:]
            if above and not text[starts[above[0].line] : part.start].strip():
                return start, starts[above[0].line - 1]
            return start, part.start
    return start, end


def _content(text: str, start: int, end: int) -> tuple[int, int]:
    """The span without the blank lines at its ends."""
    part = text[start:end]
    if not part.strip():
        return start, start
    line_end = part.find("\n", len(part.rstrip()))
    first = part.rfind("\n", 0, len(part) - len(part.lstrip())) + 1
    return start + first, end if line_end < 0 else start + line_end + 1


def _as_lines(text: str) -> str:
    return blocks.self_contained(with_newlines(text, "\n").strip("\n")) if text.strip() else ""


def _with_lines(page: Page, start: int, end: int, lines: str, *, apart: bool) -> str:
    """`apart` asks for a blank line above. Nothing that follows runs into an insertion."""
    above, below = page.text[:start].removeprefix("\ufeff"), page.text[end:]
    if lines and above:
        lines = ("" if above.endswith("\n") else "\n") + ("\n" if apart else "") + lines
    if lines and start == end and below.partition("\n")[0].strip():
        lines += "\n"
    if start < end and not page.text[:end].endswith("\n"):
        lines = lines.removesuffix("\n")
    return _spliced(page, start, end, lines)


def _spliced(page: Page, start: int, end: int, new: str) -> str:
    """Harmless pieces can join into a marker, a fence or frontmatter, so the result is what is checked."""

    def frame(text: str) -> list[str]:
        return [text[: _body_start(text)].rstrip(), *(text[p.start : p.end].rstrip() for p in _fixed(text))]

    text = page.text[:start] + with_newlines(new, newline_of(page.text)) + page.text[end:]
    try:
        problems = parse_page(page.path, text.encode(errors="replace")).problems
        is_safe = frame(text) == frame(page.text)
    except blocks.DamagedBlockError:
        is_safe = False
    if not is_safe or any(p.blocks_writes and p.code != "page-too-large" for p in problems):
        message = f"The edit would disturb the frontmatter or a managed block of {page.path}."
        raise WikiError("not-prose", message, "Leave out `---` at the top, markers and open code fences.")
    if _leaves_comment_open(text) and not _leaves_comment_open(page.text):
        message = f"The edit would leave a comment open, which hides the rest of {page.path}."
        raise WikiError("not-prose", message, "Close the `%%` or `<!--`, or put it in backticks.")
    return text


def _leaves_comment_open(text: str) -> bool:
    body = text[_body_start(text) :]
    return bool(without_code(body).count("%%") % 2 or _OPEN_HTML_COMMENT.search(without_fences(body)))


def _not_prose(page: Page, what: str, block: str) -> WikiError:
    where = "a managed block" if block else "the frontmatter or a marker"
    hint = _INSTEAD.get(block, "Change properties with update_metadata, and claims with update_claim.")
    return WikiError("not-prose", f"{what} is in {where} of {page.path}, which an edit cannot reach.", hint)


def _around(match: re.Match[str]) -> str:
    start = max(match.start() - 30, match.string.rfind("\n", 0, match.start()) + 1)
    return f"`{' '.join(match.string[start : min(match.end() + 30, start + 120)].split())}`"


def _listed(choices: Iterable[str]) -> str:
    listed = list(choices)
    return ", ".join(listed[:_MOST_CHOICES]) + (" and more" if listed[_MOST_CHOICES:] else "")
