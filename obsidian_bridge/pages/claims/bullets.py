"""A claim as one line of the claims block, written and read back.

    - Text [confidence:: 0.9] [status:: active] [source:: [[sources/a]]] ^c-7k2m9x      obsidian
    - Text (confidence: 0.9) (status: active) (source: sources/a) <!-- claim:c-7k2m9x -->   plain

A character that would be misread is written as a numeric entity, which Markdown shows as the character.
Backslashes could not serve: people type them in paths and formulas.
"""

from __future__ import annotations

import re
from collections.abc import Container
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import compress, repeat
from typing import Any

from obsidian_bridge.errors import UsageError
from obsidian_bridge.pages.claims.fields import FIELDS, FIRST_FIELDS, fields_led_by
from obsidian_bridge.pages.claims.formatting import only_reformatted
from obsidian_bridge.pages.markdown import Span
from obsidian_bridge.pages.model import Claim, fold_key
from obsidian_bridge.pages.names import claim_anchor
from obsidian_bridge.text import limits

_LABELLED = {name: field for name, field in fields_led_by("confidence").items() if name != "text"}
_FREE_TEXT = [name for name, field in FIELDS.items() if field.read is None]
_KEYS = {key: name for name, field in _LABELLED.items() for key in field.keys}
_NAMES = {fold_key(key): name for key, name in _KEYS.items()}
_LABEL = "(?i:{})".format("|".join(re.sub("(?=[A-Z])", "[_-]?", key) for key in _KEYS))
# One colon will do only for a confidence: `[source: the manual](...)` is a link.
_FIELD = rf"\[ ?({_LABEL}) ?(?:::|：：)|\[ ?((?i:confidence)) ?[:：](?= ?[\d.,]+ ?%? ?\](?!\())"
_PLAIN_FIELD = rf"\(({_LABEL})::?"
_OTHER_FIELD = r"\[[\w -]{1,40}:: "
_OPENINGS = {False: re.compile(_FIELD), True: re.compile(f"{_FIELD}|{_PLAIN_FIELD}")}
_LAST_OTHER_FIELDS = re.compile(rf"(?:{_OTHER_FIELD}(?:[^\[\]]|\[\[[^\[\]]*+\]\])*+\]\s*+){{1,20}}+$")
_FLAT_VALUE = re.compile(r"(?:[^\[\]]++|\[\[[^\[\]]*+\]\])*+(?=\])")  # with no bracket but a link's
_UNESCAPED = re.compile(r"(?<!\\)\[status::|<!-- claim:")
_CARET = re.compile(r"\^(?<![^\s\])]\^)([A-Za-z0-9-]++)(?!\S)")
_COMMENT = re.compile(r"<!-- claim:([a-z0-9-]+) -->")
_SHORTEST_NEW_ANCHOR = 6  # as Obsidian makes them; the `^18` of "needs React ^18" is text

_UNSAFE = r"&(?=#\d+;)|<(?=!--|br>)|%(?=%)|[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]|\A\s|\s\Z"
_BLOCK_START = r"\A(?=\[.\](?: |\Z)|```|~~|>|(?:#{1,6}|[-*+])(?: |\Z))."
_LINK_SEPARATOR = re.compile(r"(?<=\]\])[,，、;；]")
_UNSAFE_VALUE = re.compile(f"{_UNSAFE}|{_LINK_SEPARATOR.pattern}")
_UNSAFE_TEXT = {
    plain: re.compile(rf"{_UNSAFE}|{_BLOCK_START}|(?={opening.pattern}|{_OTHER_FIELD}).")
    for plain, opening in _OPENINGS.items()
}
_STRUCK = re.compile(r"~~((?:(?!~~).)++)~~(?=\s*+(?:\Z|\^|<!--|[\[(]\w++:))")
_CODE_OR_TAG = re.compile(r"`[^`]*+`|<(?=/?[A-Za-z][\w-]*+[\s/>])")
_ESCAPE = re.compile(r"&#(\d{1,4}|1[0-9]{4});|<br>")


@dataclass(slots=True)
class ClaimLine:
    """What a line says. `values` holds only the fields of a Claim that it gives."""

    plain: bool
    values: dict[str, Any] = field(default_factory=dict)
    unreadable: dict[str, UsageError] = field(default_factory=dict)
    remark: str = ""  # whatever else was typed, unreadable fields included
    anchor: str | None = None
    struck: bool = False  # which is how a person says "no longer true"
    is_tidy: bool = False  # not struck through, and the anchor is last, where Obsidian sees it

    @property
    def has_fields(self) -> bool:
        return any(name != "text" for name in self.values)

    def shows(self, claim: Claim) -> bool:
        """Whether the line is a complete and current rendering of the claim."""
        values = self.values_for(claim)
        return self.is_tidy and all(
            values.get(name) == _shown(claim, name, self.plain)
            or (name in self.unreadable and name not in values)
            for name in FIELDS
        )

    def values_for(self, claim: Claim) -> dict[str, Any]:
        """The values, each in the claim's own spelling where a formatter has changed only that."""
        pairs: list[tuple[str, str, str]] = []
        for name in _FREE_TEXT:
            ours, typed = _shown(claim, name, self.plain), self.values.get(name)
            if ours and typed and ours != typed:
                ours, typed = (ours, typed) if name == "sources" else ((ours,), (typed,))
                pairs += zip(repeat(name), ours, typed, strict=False)
        if not pairs:
            return self.values
        same = only_reformatted([pair[1:] for pair in pairs])
        spelling = {(name, typed): ours for name, ours, typed in compress(pairs, same)}
        values = {name: spelling.get((name, value), value) for name, value in self.values.items()}
        if "sources" in values:
            values["sources"] = tuple(spelling.get(("sources", each), each) for each in values["sources"])
        return values

    def applied_to(self, claim: Claim) -> Claim:
        """The claim as this line has it. Deleting a field clears it, if it is `clearable`."""
        changes: dict[str, Any] = {}
        if self.has_fields:
            cleared = (field for field in FIELDS.values() if field.clearable)
            changes = {field.name: field.default for field in cleared if field.name not in self.unreadable}
        changes |= self.values_for(claim)
        if self.struck:
            changes["status"] = "stale"
        if self.plain and changes.get("sources"):
            written = {_plain_source(source): source for source in claim.sources}
            changes["sources"] = tuple(written.get(source, source) for source in changes["sources"])
        return replace(claim, **changes)


def _plain_source(source: str) -> str:
    inner = source[2:-2].strip() if source.startswith("[[") and source.endswith("]]") else ""
    return inner or source


def _shown(claim: Claim, name: str, plain: bool) -> Any:
    if name != "sources":
        return getattr(claim, name)
    return (tuple(dict.fromkeys(map(_plain_source, claim.sources))) if plain else claim.sources) or None


def render_line(claim: Claim, plain: bool, remark: str = "") -> str:
    """The line, without its bullet."""
    parts = [_escape(claim.text, _UNSAFE_TEXT[plain])]
    for name, declared in _LABELLED.items():
        label, shown = declared.keys[0], _shown(claim, name, plain)
        for value in () if shown is None else shown if name == "sources" else (shown,):
            text = _balanced(_escape(str(value), _UNSAFE_VALUE), "()" if plain else "[]")
            parts.append(f"({label}: {text})" if plain else f"[{label}:: {text}]")
    anchor = claim_anchor(claim.id)
    ending = f"<!-- claim:{anchor} -->" if plain else f"^{anchor}"
    text = " ".join(filter(None, [*parts, remark, ending]))
    # A remark is kept as typed, unless in its new place it would be read as part of the claim.
    if remark and not (
        (line := read_line(text, ())).shows(claim) and (line.anchor, line.plain) == (anchor, plain)
    ):
        return " ".join([*parts, inert_remark(remark), ending])
    return text


def inert_remark(remark: str) -> str:
    """The same words, with nothing in them that reads as a field or an anchor."""
    return re.sub(rf"(?={_OPENINGS[True].pattern}|<!--|\^).", lambda found: _entity(found[0]), remark)


def _entity(character: str) -> str:
    return f"&#{ord(character)};"


def _escape(text: str, unsafe: re.Pattern[str]) -> str:
    text = unsafe.sub(lambda found: _entity(found[0]), text)
    if "<" in text:
        text = _CODE_OR_TAG.sub(lambda found: _entity("<") if found[0] == "<" else found[0], text)
    return text.replace("\n", "<br>")


def _unescape(text: str) -> str:
    if "&#" not in text and "<br>" not in text:
        return text.strip()
    return _ESCAPE.sub(lambda found: chr(int(found[1])) if found[1] else "\n", text.strip())


def _partners(text: str, pair: str) -> dict[int, int]:
    """The offset of the closing bracket for each opening one that has a partner."""
    partners, waiting = {}, []
    for found in re.finditer(r"[\[\]]" if pair == "[]" else r"[()]", text):
        if found[0] == pair[0]:
            waiting.append(found.start())
        elif waiting:
            partners[waiting.pop()] = found.start()
    return partners


def _balanced(text: str, pair: str) -> str:
    if pair[0] not in text and pair[1] not in text:
        return text
    partners = _partners(text, pair)
    paired = {*partners, *partners.values()}
    return "".join(_entity(c) if c in pair and at not in paired else c for at, c in enumerate(text))


def read_line(text: str, anchors: Container[str]) -> ClaimLine:
    """Reads a line, without its bullet. `anchors` are those of the page's claims."""
    text = text.strip()
    if "\\[status::" in text and not _UNESCAPED.search(text):  # some formatters escape every bracket
        text = re.sub(r"\\(?=[\[\]])", "", text)
    if struck := _STRUCK.match(text):
        text = (struck[1] + text[struck.end() :]).strip()
    comment = _COMMENT.match(text, max(0, text.rfind("<!-- claim:")))
    plain = bool(comment) or not (_OPENINGS[False].search(text) or _CARET.search(text))
    line = _read_line(text, anchors, comment, plain)
    if plain and not comment and line.remark and len({*line.values, *line.unreadable} - {"text"}) == 1:
        line = _read_line(text, anchors, None, plain=False)  # "It ended (status: failed) at noon" is prose
    if struck:
        line.struck, line.is_tidy = True, False
    return line


def _read_line(text: str, anchors: Container[str], comment: re.Match[str] | None, plain: bool) -> ClaimLine:
    line = ClaimLine(plain)
    used, tail = _read_fields(text, line)
    if found := comment or _find_caret(text, tail, anchors):
        line.anchor, line.is_tidy = found[1].lower(), found.end() == len(text)
        if not any(start <= found.start() < end for start, end in used):
            used.append(found.span())
        tail = min(tail, found.start())
    head = text[:tail]
    if "::" in head and (others := _LAST_OTHER_FIELDS.search(head)):
        tail = others.start()
    words = [text[:tail].strip()]
    for start, end in [*sorted(used), (len(text), 0)]:
        if text[tail:start] not in ("", " "):
            words += filter(None, map(str.strip, text[tail:start].split("\n")))
        tail = end
    if not words[0] and len(words) > 1 and not line.unreadable and "::" not in words[1]:
        del words[0]  # the text was typed after a field
    claim_text = _unescape(words[0])
    if len(claim_text) > limits.CLAIM_CHARS:
        message = f"This claim is longer than the limit of {limits.CLAIM_CHARS:,} characters."
        line.unreadable["text"] = UsageError("invalid-claim", message, "Split it.")
    elif claim_text.strip():
        line.values["text"] = claim_text
        del words[0]
    line.remark = " ".join(filter(None, words))
    return line


def _read_fields(text: str, line: ClaimLine) -> tuple[list[Span], int]:
    """Fills in the line's fields. Returns the spans of those that were read, and where the first starts."""
    used, first, position = [], len(text), 0
    partners: dict[int, int] | None = None
    while found := _OPENINGS[line.plain].search(text, position):
        label = found[found.lastindex or 1]
        name = _NAMES.get(fold_key(label.casefold()))
        if partners is None and (rest := _FLAT_VALUE.match(text, found.end())) and found[0][0] == "[":
            end: int | None = rest.end()
        else:
            if partners is None:
                partners = _partners(text, "[]") | (_partners(text, "()") if line.plain else {})
            end = partners.get(found.start())
        position = found.end() if end is None else end + 1
        if name is None:
            continue
        first = min(first, found.start())
        try:
            if end is None:
                raise UsageError("invalid-claim", f"The field `{label}` is not closed.", "Add its bracket.")
            _take(line, name, text[found.end() : end])
            used.append((found.start(), position))
        except UsageError as error:
            line.unreadable[name] = error
    if "sources" in line.values:
        line.values["sources"] = tuple(dict.fromkeys(line.values["sources"]))
    return used, first


def _take(line: ClaimLine, name: str, written: str) -> None:
    if not _unescape(written).strip():
        if name not in FIRST_FIELDS:
            line.values.setdefault(name, None)
    elif name == "sources":
        line.values.setdefault(name, []).extend(_value(name, written))
    elif name in line.values:
        raise UsageError(
            "invalid-claim", f"The field `{FIELDS[name].keys[0]}` is given twice.", "Delete one."
        )
    else:
        line.values[name] = _value(name, written)


@lru_cache(maxsize=1024)  # claims share their statuses, confidences, days and sources
def _value(name: str, written: str) -> Any:
    if name == "sources":  # perhaps `[[a]], [[b]]`
        return tuple(filter(None, (_unescape(part).strip() for part in _LINK_SEPARATOR.split(written))))
    return (FIELDS[name].read or str)(_unescape(written))


def _find_caret(text: str, tail: int, anchors: Container[str]) -> re.Match[str] | None:
    """The block id of the line, also where the person went on typing after it."""
    for found in reversed(list(_CARET.finditer(text))):
        after_fields, last = found.start() > tail, found.end() == len(text)
        long = len(found[1]) >= _SHORTEST_NEW_ANCHOR
        if found[1][0] != "-" and (found[1].lower() in anchors or after_fields + last + long >= 2):
            return found
    return None
