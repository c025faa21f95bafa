"""Reads a file's bytes into a Page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from obsidian_bridge.errors import UsageError
from obsidian_bridge.pages import blocks, markdown, plugin_files
from obsidian_bridge.pages.canvas import canvas_words
from obsidian_bridge.pages.claims.block import HEADING, agrees, by_anchor, read_rows
from obsidian_bridge.pages.claims.entries import KEYS, claim_nodes, read_claims, read_value
from obsidian_bridge.pages.drive_copies import as_copy, is_labelled_copy
from obsidian_bridge.pages.frontmatter import (
    FIRST_LINE,
    child,
    find_fence,
    items_of,
    read_frontmatter,
    text_of,
    texts_of,
    written_key,
)
from obsidian_bridge.pages.links import find_links, whole_link
from obsidian_bridge.pages.merge.conflict_labels import find_conflicts
from obsidian_bridge.pages.model import BlockState, Claim, Heading, Link, Note, Page, Problem, is_canvas
from obsidian_bridge.pages.names import derived_page_id, kind_of, revision_of, stem_of
from obsidian_bridge.pages.review_note import is_review_note
from obsidian_bridge.pages.values import read_confidence
from obsidian_bridge.pages.yaml.read import Node, YamlError
from obsidian_bridge.text import limits
from obsidian_bridge.text.dates import read_date

_DATED_NAME = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)")
_CLAIMS_KEY = re.compile(r"^claims:[ \t]*+\r?\n[ \t]*+- ", re.MULTILINE | re.IGNORECASE)
_MAY_LINK = re.compile(r"[\[\\]")  # an escape in quotes can spell a bracket
_HASH_IN_TEXT = re.compile(r" (#[^\s#]{1,30})")
_TEMPLATE_FOLDER = re.compile(r"(?i)(?:^|/)[^a-z/]*+(?:templates?|templater|模板|模版)[^a-z/]*+/")
_PLACEHOLDER = re.compile(r"\{\{ ?(?:date|time|title|VALUE|DATE)\b|<%[-_*+ ]*+(?:tp\.|\n)|<%[-_]?\*")
_GIT_CONFLICT = re.compile(r"^<{7} .*\n", re.MULTILINE)


def parse_page(path: str, data: bytes) -> Page:
    """Never raises: whatever cannot be read is among the page's `problems`."""
    return _parse_once(path, data) if len(data) <= limits.PAGE_BYTES else _parse(path, data)


@lru_cache(maxsize=2)  # one write reads the page's two versions several times each
def _parse_once(path: str, data: bytes) -> Page:
    return _parse(path, data)


def _parse(path: str, data: bytes) -> Page:
    if is_canvas(path):
        return _parse_canvas(path, data)
    problems: list[Problem] = []
    text = _decode(data, problems)
    root, body_start = _frontmatter(text, problems)
    page_id = (text_of(child(root, "id")) or "").strip() or derived_page_id(path)
    claims = tuple(read_claims(root, page_id, problems).values())
    body = _Body(text, body_start, problems)
    state = body.claims_block(claims) if claim_nodes(root) is not None else "damaged"
    if state in ("differs", "damaged") and child(root, "claims") is None:
        body.find_stranded_claims()
    problems += _cut_texts(root, text) if " #" in text[: body_start + 1] else ()
    headings = body.headings()
    plugin = plugin_files.plugin_of(path, root.value, text)
    named_by = (h.text for h in headings if h.level == 1 and plugin in ("", "mindmap-plugin"))
    title = text_of(child(root, "title")) or next(named_by, stem_of(path))
    tags = [tag.lstrip("#") for item in texts_of(child(root, "tags", "tag")) for tag in _split_tags(item)]
    confidence = read_value(child(root, "confidence"), read_confidence, problems)
    updated = _page_date(root, path, problems)
    problems += find_conflicts(text, body.lines, root, claims)
    claims_key = written_key(root.value, "claims")
    page = Page(
        path=path,
        id=page_id,
        kind=kind_of(path),
        title=title.strip(),
        revision=revision_of(data),
        text=text,
        body_line=body.lines.number(body_start) + (body_start == len(text) and text.endswith("---")),
        fields={key: value for key, value in root.value.items() if key != claims_key},
        aliases=tuple(texts_of(child(root, "aliases", "alias"))),
        tags=tuple(dict.fromkeys(filter(None, [*tags, *markdown.find_tags(body.prose)]))),
        source_ids=tuple(texts_of(child(root, "sourceIds"))),
        confidence=confidence,
        updated=updated,
        claims=claims,
        questions=_notes(root, "questions", text),
        contradictions=_notes(root, "contradictions", text),
        links=body.links(list(_property_links(root)) if _MAY_LINK.search(text, 0, body_start) else []),
        headings=headings,
        block_ids=tuple(markdown.find_block_ids(body.prose)),
        machine_lines=body.machine_lines(plugin_files.data_spans(text, plugin)),
        claims_block=state,
        generated=_is_generated(path, body.markers) or is_review_note(path, text),
        problems=tuple(sorted(problems, key=lambda problem: problem.line)),
        plugin=plugin,
        # A plugin's settings, which name its templates, stay on one device.
        aside="template" if _TEMPLATE_FOLDER.search(path) and _PLACEHOLDER.search(body.unfenced) else "",
    )
    return as_copy(page) if is_labelled_copy(path) else page


def _parse_canvas(path: str, data: bytes) -> Page:
    """Named with its extension, as links name it, so it never answers for the note beside it."""
    page = Page(path, derived_page_id(path), "note", stem_of(path), revision_of(data))
    try:
        text = canvas_words(data)
    except ValueError as error:
        problem = Problem("unreadable-page", 1, f"The canvas is not valid JSON: {error}.", blocks_writes=True)
        return replace(page, problems=(problem,))
    body = _Body(text, 0, [])
    tags = tuple(dict.fromkeys(markdown.find_tags(body.prose)))
    return replace(page, text=text, tags=tags, links=body.links([]), headings=body.headings())


def _decode(data: bytes, problems: list[Problem]) -> str:
    if len(data) > limits.PAGE_BYTES:
        message = f"The page is larger than the limit of {limits.PAGE_BYTES // 10**6} MB. Split it."
        problems.append(Problem("page-too-large", 1, message, blocks_writes=True))
        return ""
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        problems.append(Problem("not-utf8", line, "The file is not UTF-8. Save it again as UTF-8.", True))
        return data.decode(errors="replace")


def _frontmatter(text: str, problems: list[Problem]) -> tuple[Node, int]:
    """The mapping, and where the body starts. Unreadable frontmatter is body, so that search finds it."""
    try:
        return read_frontmatter(text), find_fence(text).body
    except YamlError as error:
        problems.append(Problem("invalid-frontmatter", error.line, str(error), blocks_writes=True))
        return read_frontmatter(""), 0


def _cut_texts(root: Node, text: str) -> Iterator[Problem]:
    """Unquoted, `Fixed in PR #42` ends before the `#`. A comment that is meant has a space after it."""
    start = find_fence(text).start
    for entry in claim_nodes(root) or ():
        node = entry if entry.pairs is None else child(entry, *KEYS["text"])
        if node and node.text and not node.style and (cut := _HASH_IN_TEXT.match(text, start + node.end)):
            message = f"YAML reads `{cut[1]}` and what follows as a comment. Put the claim's text in quotes."
            yield Problem("invalid-claim", node.line + FIRST_LINE, message)


def _split_tags(item: str) -> list[str]:
    return item.replace(",", " ").replace("，", " ").split()


def _page_date(root: Node, path: str, problems: list[Problem]) -> str | None:
    written = [read_value(child(root, key), read_date, problems) for key in ("updated", "updatedAt")]
    if any(written):
        return max(filter(None, written))
    for guess in filter(None, [text_of(child(root, "date")), *_DATED_NAME.findall(stem_of(path))]):
        with suppress(UsageError):  # neither was promised to be a date
            return read_date(guess)
    return None


def _notes(root: Node, key: str, text: str) -> tuple[Note, ...]:
    """An item like `- Retention: 7 days?` is a mapping to YAML, and is taken as it was typed."""
    items = [item for item in items_of(child(root, key)) if item.value not in (None, "", [], {})]
    start = find_fence(text).start if items else 0
    typed = ((text_of(item) or text[start + item.start : start + item.end], item) for item in items)
    return tuple(Note(words.strip(), item.line + FIRST_LINE) for words, item in typed)


def _property_links(node: Node) -> Iterator[Link]:
    if node.pairs is None and (text := text_of(node)):
        # Unquoted, `[[1, 2]]` is more likely a table of numbers than a link.
        if (node.text or isinstance(node.value[0][0], str)) and (link := whole_link(text.strip())):
            yield Link(link.target, node.line + FIRST_LINE, link.fragment, link.embed)
        return
    for item in node.items or (value for _, value in (node.pairs or {}).values()):
        yield from _property_links(item)


def _is_generated(path: str, markers: Sequence[blocks.Marker]) -> bool:
    """The marker must name the file, so a copy of a report that someone keeps is their own note."""
    stem = stem_of(path).lower()
    if stem == "index":
        return any(re.fullmatch(r"openclaw:wiki:(.+:)?index:start", marker.label) for marker in markers)
    name = f"openclaw:wiki:{stem}"
    if kind_of(path) != "report" or name in (blocks.CLAIMS, blocks.RELATED, blocks.GENERATED, blocks.SOURCE):
        return False
    return any(marker.label == f"{name}:start" for marker in markers)


class _Body:
    """The text below the frontmatter. Offsets and lines are those of the file."""

    def __init__(self, text: str, start: int, problems: list[Problem]) -> None:
        self.lines = markdown.Lines(text)
        self.markers = blocks.find_markers(text)
        self.prose = markdown.without_code(text[start:])
        self._text = text
        self._start = start
        self._problems = problems
        self._machine = [(marker.start, marker.end) for marker in self.markers]
        self._claim_lines: set[int] = set()
        if related := self._block(blocks.RELATED):
            self._machine.append((blocks.heading_start(text, related, "## Related"), related.closing.end))
        for name in (blocks.HUMAN, blocks.GENERATED, blocks.SOURCE):
            self._block(name)
        found = _GIT_CONFLICT.search(self.prose) if "<<<<<<< " in text else None
        if found and "\n>>>>>>> " in text[start + found.end() :]:
            message = "Git left conflict markers here. Keep one version and delete the markers."
            problems.append(Problem("git-conflict", self.lines.number(start + found.start()), message, True))

    @property
    def unfenced(self) -> str:
        """The whole file but for code, in which a note may well speak of a placeholder."""
        return self._text[: self._start] + self.prose

    def _block(self, name: str) -> blocks.Block | None:
        try:
            return blocks.find_block(self._text, name, self.markers)
        except blocks.DamagedBlockError as error:
            self._problems.append(Problem(error.code, error.line, str(error)))
            return None

    def claims_block(self, claims: Sequence[Claim]) -> BlockState:
        block = self._block(blocks.CLAIMS)
        if block is None:
            marked = any(m.label in (f"{blocks.CLAIMS}:start", f"{blocks.CLAIMS}:end") for m in self.markers)
            return "damaged" if marked else "none"
        if self._text.count("\n", block.opening.end, block.closing.start) > limits.CLAIMS_BLOCK_LINES:
            message = f"The claims block is over the limit of {limits.CLAIMS_BLOCK_LINES:,} lines. Split it."
            self._problems.append(Problem("damaged-block", self.lines.number(block.opening.start), message))
            return "damaged"
        self._machine.append((blocks.heading_start(self._text, block, HEADING), block.opening.end))
        anchored = by_anchor(claims)
        rows = read_rows(self._text, block, anchored)
        for row in rows:
            number = self.lines.number(row.start)
            self._claim_lines.add(number)
            self._problems += [Problem(e.code, number, str(e)) for e in row.line.unreadable.values()]
            claim = anchored.get(row.line.anchor or "")
            if claim and claim.text == row.line.values_for(claim).get("text") and not row.line.remark:
                self._machine.append((row.start, row.end))
        return "agrees" if agrees(rows, claims) else "differs"

    def find_stranded_claims(self) -> None:
        """Text typed or a template put above the frontmatter makes it body. That retracts nothing."""
        if found := _CLAIMS_KEY.search(self.prose):
            message = "`claims` is outside the frontmatter, whose `---` must be the first line of the file."
            line = self.lines.number(self._start + found.start())
            self._problems.append(Problem("invalid-frontmatter", line, message, blocks_writes=True))

    def headings(self) -> tuple[Heading, ...]:
        found = islice(markdown.find_headings(self._text[self._start :], self.prose), limits.PAGE_HEADINGS)
        return tuple(Heading(level, text, self.lines.number(self._start + at)) for level, text, at in found)

    def links(self, in_properties: list[Link]) -> tuple[Link, ...]:
        """All links of the page. A source counts once, though the claims block repeats it."""
        repeated = {(link.target, link.fragment) for link in in_properties}
        links = list(in_properties)
        for link in find_links(self.prose):
            line = self.lines.number(self._start + link.start)
            if markdown.BLANK in link.fragment:  # a heading with code in it
                written = self._text[self._start + link.end : self._start + link.end + 2 + len(link.fragment)]
                link = link._replace(fragment=written.partition("#")[2].strip()[: len(link.fragment)])
            repeat = line in self._claim_lines and (link.target, link.fragment) in repeated
            if not repeat and markdown.BLANK not in link.target:
                links.append(Link(link.target, line, link.fragment, link.embed))
        return tuple(links)

    def machine_lines(self, plugin_data: Iterable[markdown.Span]) -> tuple[tuple[int, int], ...]:
        ranges: list[tuple[int, int]] = []
        for start, end in sorted([*self._machine, *plugin_data]):
            first, last = self.lines.number(start), self.lines.number(end - 1)
            if ranges and first <= ranges[-1][1] + 1:
                first, last = ranges[-1][0], max(last, ranges.pop()[1])
            ranges.append((first, last))
        return tuple(ranges)
