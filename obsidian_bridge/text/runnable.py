"""Finds what Dataview or Templater would run in a note, and makes it plain text.

Both plugins run JavaScript with the person's rights, and a plain Dataview query can print some. They read
the rendered page too, where an entity or a backslash hides nothing, so a mark is broken by a character of
no width. Markdown parsers disagree on what is code, so these patterns do not ask.
"""

from __future__ import annotations

import html
import re
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar

T = TypeVar("T")

BREAK = "\u200b"  # unlike a space, JavaScript's `trim` leaves it

_LESS = r"(?:<|&lt;?|&\#0*+60;?|&\#x0*+3c;?)"
_PERCENT = r"(?:\\?%|&percnt;|&\#0*+37(?!\d)|&\#x0*+25)"
_GAP = r"(?:(?<=\n)[ \t>]++|[\s\ufeff])*+"  # a quote's `>` is no part of the code
# An expression that can do more than show a property. `==` and `=>` are none.
_QUERY = r"""=(?![=>])(?=[^`(.\[+"]{0,2000}+[(.\[+"])"""
_FENCE = r"(?<![`~])(?:`{3,}+|~{3,}+)"

# Each match ends where the break goes.
_MARKS = re.compile(
    rf"""(?ix) {_LESS} (?={_PERCENT})
    | (?<![a-z0-9]) \$ (?==)
    | (?: `{_GAP} | {_FENCE}[^\n`~]{{0,200}}+\n{_GAP}
      | \n[ \t>]*+\r?\n[ >]{{0,20}}?(?:\ {{4}}|\t)[ \t]*+ ) (?={_QUERY})
    | < (?=code[\s/>]) (?!code(?:\ class="(?![^"]{{0,99}}dataview)[\w -]{{0,99}}")?>(?:[^\W_]|[-./'"(]))"""
)
_LANGUAGE = re.compile(rf"({_FENCE}[^\S\r\n]*+)([^\s`]++)(?![^\n`]*+`)")
_RUN_LANGUAGE = re.compile(r"(?i)[\s\ufeff]*(?:dataview|datacore|js-engine)")
_SNIPPET = re.compile(
    rf"""(?isx) {_LESS}{_PERCENT} .*? (?:%>|%&gt;|(?P<open>\Z))
    | `{_GAP} (?:\$=|{_QUERY}) [^`]*+ (?:(?=`)|(?P<unpaired>\Z))
    | (?m:^)[ \t>]*+ \$= [^\n]*+
    | <code[^<>]*+>\s*+ [$=&<] [^\n]*+"""
)


def disarm(text: str) -> str:
    """The text as a reader saw it, with nothing that runs. Doing it twice changes no more."""
    text = _LANGUAGE.sub(_shown_only, text) if "```" in text or "~~~" in text else text
    return _MARKS.sub(rf"\g<0>{BREAK}", text)


def disarm_all(value: T, *, but: tuple[str, ...] = ()) -> T:
    """`disarm` every text in lists, mappings and data classes. `but` names fields to leave."""
    result: Any = value
    if isinstance(value, str):
        result = disarm(value)
    elif isinstance(value, list | tuple):
        result = (list if isinstance(value, list) else tuple)(map(disarm_all, value))
    elif isinstance(value, dict):
        result = {disarm_all(key): disarm_all(item) for key, item in value.items()}
    elif is_dataclass(value) and not isinstance(value, type):
        names = (field.name for field in fields(value) if field.init and field.name not in but)
        result = replace(value, **{name: disarm_all(getattr(value, name)) for name in names})
    return result  # type: ignore[no-any-return]


def runnable(text: str) -> set[str]:
    """Each whole piece of code that would run, so that a change inside one shows too."""
    found = {match[0] for match in _SNIPPET.finditer(text) if match.lastgroup is None}
    end = 0
    for opening in _LANGUAGE.finditer(text):
        if opening.start() >= end and _is_run(opening[2]):
            closing = re.compile(rf"\n[ \t>]*+{opening[1].strip()}|\Z").search(text, opening.end())
            end = closing.start() if closing else len(text)
            found.add(text[opening.start() : end])
    return {" ".join(code.split()) for code in found}


def _is_run(language: str) -> bool:
    return bool(_RUN_LANGUAGE.match(html.unescape(language[:2000])))


def _shown_only(opening: re.Match[str]) -> str:
    if not _is_run(opening[2]):
        return opening[0]
    return opening[1] + ("js" if "js" in opening[2].lower() else "text")
