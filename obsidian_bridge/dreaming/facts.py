"""Cuts a note into single facts: a list item, a table's row, or a sentence of a paragraph."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from obsidian_bridge.dreaming.chatter import OPEN_TASK, flaw_of, is_metadata, lists_open_items, qualifies
from obsidian_bridge.dreaming.words import content_words, word_count
from obsidian_bridge.memory.dream_blocks import strip_dream_blocks
from obsidian_bridge.pages.frontmatter import find_fence
from obsidian_bridge.pages.markdown import Lines
from obsidian_bridge.text.sentences import sentence_spans, sentences

_WHOLE_ITEM_BYTES = 240  # a list item up to this size is one fact, as its writer meant
_WRAPPED_BYTES = 60  # a line this long that ends mid-sentence goes on in the next
_LONGEST_TOPIC = 80
_LONGEST_COMMAND = 200

_LINE_END = re.compile(r"\r\n?|\n")
_CODE = r"(?P<code>`[^`\n]+`)"  # matched first, so that markup inside it is left as it is
_COMMENT = re.compile(rf"{_CODE}|<!--(?:(?!<!--).)*?-->|%%.*?%%", re.DOTALL)
_NOISE = re.compile(
    rf"""{_CODE} | ~~[^~]*~~ | \s\^[\w-]+$ | </?(?:br|b|i|u|p|div|span|details|summary)\ ?/?> | \\$
    | ^\[!\w+\][+-]? | ^(?:[•·]|\d+、(?!\ ?\d))""",
    re.VERBOSE,
)
_BOLD = re.compile(rf"{_CODE}|(?<![\x21-\x27/*0-9A-Za-z`])\*\*(?=[^\s/])(?P<words>[^*]+)\*\*")
_CLOCK = r"[\[(]?(?:\d{4}-\d\d-\d\d[ T])?\d\d?:\d\d(?::\d\d)?(?:\ ?[ap]m)?(?:\ ?(?:UTC|Z))?[\])]?"
_PREAMBLE = re.compile(
    rf"""^(?: {_CLOCK} (?: (?:\s[-–—]|[:：]|(?<=[\])]))\s++(?![-–—\d]) | \s+(?=(?-i:[A-Z][a-z])) )
    | (?:(?:please\ )?(?:remember|note)(?:\ that\ |[:,])|(?:noted|fyi|btw|reminder|got\ it)[:,])\s*
    | (?:好的，)?(?:请记住[:：，]?|(?:记住了?|记一下|已记录|提醒|备注)[:：，])\s* )+""",
    re.IGNORECASE | re.VERBOSE,
)
_TICKED = re.compile(r"^\[[xX]\] ")
# A sentence that opens like this makes no sense without the one before it.
_LEANS_BACK = re.compile(
    r"(?:It|Its|This|That|These|They|Their|He|His|She|Her|Otherwise|But|So|Because)\b|[它他她这這该其]|否则|但|所以|因[此为]"
)
_WHEN = re.compile(rf"{_CLOCK} | \d{{4}}[-/.年]\ ?\d\d?[-/.月]\ ?\d\d?日?", re.IGNORECASE | re.VERBOSE)
_OCCASION = re.compile(r"^Session\b(?! [a-z])|\b(?:chat|call|sync|conversation)$|(?:对话|聊天|例会)$")
# Headings that sort a day's notes, and say nothing of what a fact is about.
_NO_TOPIC = re.compile(
    r"""(?:星期|周)[一二三四五六日天]
    | \b(?: (?:mon|tues|wednes|thurs|fri|satur|sun)day | daily | today | morning | afternoon | evening
    | notes? | logs? | journal | misc | other | general | summary | memory | session | conversations?
    | context | updates? | decisions? | facts? | key | things | to | remember | learned | learnings
    | lessons | tasks? | todo | stand-?up | meeting | and )\b | 今[日天] | 每日 | [上下]午 | [早晚]上
    | 笔记 | 日[志记] | 记录 | 其他 | 杂[项记] | 总结 | 备忘 | 决定 | 待办 | 会议 | 工作""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Fact:
    body: str  # as written, on one line
    path: str
    first_line: int
    last_line: int
    day: str  # the note's date, or empty
    topics: tuple[str, ...] = ()  # the headings and list items above it, outermost first
    speaker: str = ""  # in a conversation
    flaw: str | None = None  # why it is never promoted

    @cached_property
    def topic(self) -> str:
        """What the body needs before it to stand alone."""
        own = content_words(self.body).keys()
        topics = (*filter(qualifies, self.topics[:-2]), *self.topics[-2:])
        return ": ".join(topic for topic in topics if not _is_named(topic, set(own)))

    @property
    def statement(self) -> str:
        return f"{self.topic}: {self.body}" if self.topic else self.body

    @property
    def text(self) -> str:
        return f"{self.speaker}: {self.statement}" if self.speaker else self.statement

    @property
    def source(self) -> str:
        return f"{self.path}:{self.first_line}-{self.last_line}"


def read_facts(text: str, path: str, day: str = "") -> list[Fact]:
    """In order, with the flawed ones: a search that was after one of those must not credit its neighbour."""
    # A lone CR ends a line too. Search and `memory get` do not count it, so neither do a fact's sources.
    numbers = [0, *accumulate((end != "\r" for end in _LINE_END.findall(text)), initial=1)]
    text = strip_dream_blocks(_LINE_END.sub("\n", text))
    start = find_fence(text).body
    body = "\n" * text.count("\n", 0, start) + re.sub("[\xa0\u3000]", " ", text[start:])
    body = _COMMENT.sub(lambda found: found["code"] or "\n" * found[0].count("\n"), body)
    tree = SyntaxTreeNode(_parser().parse(body))
    return [
        replace(
            fact,
            first_line=numbers[fact.first_line],
            last_line=numbers[fact.last_line],
            flaw=fact.flaw or flaw_of(fact.body, fact.topic),
        )
        for fact in _blocks(tree, Fact("", path, 0, 0, day))
        if fact.body
    ]


def first_sentence(body: str) -> str:
    return next(iter(sentences(body)), "").rstrip()


@cache
def _parser() -> MarkdownIt:
    # In a note, `---` under a line is a rule, and indented text is seldom code.
    unused = ["lheading", "code", "reference", "html_block", "inline"]
    return MarkdownIt("commonmark").enable("table").disable(unused)


def _is_named(topic: str, words: set[str]) -> bool:
    terms = content_words(topic)
    return 2 * len(terms.keys() & words) > len(terms)


def _blocks(parent: SyntaxTreeNode, outer: Fact) -> Iterator[Fact]:
    """`outer` carries what the facts inherit."""
    headings: dict[str, str] = {}
    lead: Fact | None = None  # the last fact of the paragraph just above
    for node in parent.children:
        # Prose that follows a list has usually left the heading's subject, unless it announces something.
        above = node.previous_sibling
        follows_list = above and above.type.endswith("list") and node.type in ("paragraph", "blockquote")
        if follows_list and headings and not _announces(node) and not qualifies(headings[max(headings)]):
            headings.popitem()
        here = _under(outer, *headings.values())
        previous, lead = lead, None
        if node.type == "fence":
            yield from _code(node, here, previous)
            continue
        if previous and node.type.endswith("list") and _is_label(previous, parent):
            here = _under(here, previous.body)
            previous = replace(previous, flaw="only a lead-in") if word_count(previous.body) < 4 else previous
        if previous:
            yield previous
        if node.type == "heading":
            headings = {tag: title for tag, title in headings.items() if tag < node.tag}
            title = _WHEN.sub("", _clean(node.children[0].content))
            headings[node.tag] = "" if _OCCASION.search(title) else title
        elif node.type == "paragraph":
            *facts, lead = _paragraph(node, here, in_item=parent.type == "list_item")
            yield from facts
        elif node.type == "table":
            yield from _rows(node, here)
        else:
            yield from _blocks(node, here)
    if lead:
        yield lead


def _announces(node: SyntaxTreeNode) -> bool:
    return node.type == "paragraph" and node.children[0].content.rstrip("* ").endswith((":", "："))


def _is_label(fact: Fact, parent: SyntaxTreeNode) -> bool:
    """Whether the list below is about it."""
    is_title = word_count(fact.body) < 4 and not fact.body.endswith((".", "。", "!", "！"))
    return parent.type == "list_item" or fact.body.endswith((":", "：")) or is_title


def _under(outer: Fact, *titles: str) -> Fact:
    names = (re.sub(r"^\[.\] |^Done: |\(\W*\)", "", title).strip(" :：.。,-–—|/&") for title in titles)
    kept = [
        name
        for name in names
        if len(name) <= _LONGEST_TOPIC and re.search(r"[^\W\d]", _NO_TOPIC.sub("", name))
    ]
    flaw = OPEN_TASK if any(map(lists_open_items, titles)) else outer.flaw
    return replace(outer, topics=(*outer.topics, *kept), flaw=flaw)


def _clean(text: str) -> str:
    text = _NOISE.sub(lambda found: found["code"] or " ", text.strip())
    return " ".join(_BOLD.sub(lambda found: found["code"] or found["words"], text).split())


def _span(node: SyntaxTreeNode) -> tuple[int, int]:
    first, end = node.map or (0, 0)
    return first + 1, end


def _paragraph(node: SyntaxTreeNode, here: Fact, *, in_item: bool) -> list[Fact]:
    """Never empty."""
    facts = []
    for line, text in _unwrapped(node.children[0].content, _span(node)[0]):
        lines = Lines(text)
        whole = text.startswith("[ ]") or (in_item and len(text.encode()) <= _WHOLE_ITEM_BYTES)
        for start, end in [(0, len(text))] if whole else _sentences(text):
            sentence = re.sub(r"(?<=[^\x00-\x7f])\n(?=[^\x00-\x7f])", "", text[start:end])
            body = _TICKED.sub("Done: ", _PREAMBLE.sub("", " ".join(sentence.split())))
            last = start + max(0, len(text[start:end].rstrip()) - 1)
            first_line, last_line = (line + lines.number(offset) - 1 for offset in (start, last))
            flaw = None if _TICKED.match(text) else here.flaw
            facts.append(replace(here, body=body, first_line=first_line, last_line=last_line, flaw=flaw))
    return facts or [here]


def _unwrapped(paragraph: str, first_line: int) -> Iterator[tuple[int, str]]:
    """Runs of lines that belong together. People wrap prose, but also put one fact on each line."""
    run: list[str] = []
    for line in map(_clean, paragraph.split("\n")):
        if run and not _goes_on(run[-1], line):
            yield first_line, "\n".join(run)
            first_line, run = first_line + len(run), []
        run.append(line)
    yield first_line, "\n".join(run)


def _goes_on(above: str, line: str) -> bool:
    if (
        not above
        or not line
        or is_metadata(above)
        or is_metadata(line)
        or re.match(r"[\w -]{1,24}(: |：)", line)
    ):
        return False
    if above.endswith((",", "，", "、", ":", "：", ";", "；")) or _LEANS_BACK.match(line):
        return True
    return above[-1] not in ".!?。！？" and (line[0].islower() or len(above.encode()) >= _WRAPPED_BYTES)


def _sentences(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for _, end in sentence_spans(text):
        is_short = end - start < _WHOLE_ITEM_BYTES
        if not is_short or not (_LEANS_BACK.match(text, end) or text.count("`", start, end) % 2):
            yield start, end
            start = end
    if start < len(text):
        yield start, len(text)


def _code(node: SyntaxTreeNode, here: Fact, lead: Fact | None) -> Iterator[Fact]:
    """One line of code completes the sentence that announces it."""
    code, (first, last) = node.content.strip(), _span(node)
    if lead and lead.body.endswith((":", "：")) and 0 < len(code) <= _LONGEST_COMMAND and "\n" not in code:
        yield replace(
            lead, body=f"{lead.body} " + (f"`` {code} ``" if "`" in code else f"`{code}`"), last_line=last
        )
        return
    if lead:
        yield lead
    yield replace(here, body=" ".join(code.split()), first_line=first, last_line=last, flaw="a block of code")


def _rows(table: SyntaxTreeNode, here: Fact) -> Iterator[Fact]:
    head, *rows = (row for part in table.children for row in part.children)
    names = [_clean(cell.children[0].content) for cell in head.children]
    for row in rows:
        cells = [_clean(cell.children[0].content) for cell in row.children]
        body = "; ".join(
            f"{name}: {cell}" if name else cell for name, cell in zip(names, cells, strict=False) if cell
        )
        yield replace(here, body=body, first_line=_span(row)[0], last_line=_span(row)[1])
