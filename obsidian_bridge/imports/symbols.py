"""Fonts that draw a symbol for a letter's code. Read as letters, Symbol's 5 µg would be 5 mg."""

from __future__ import annotations

import re
from functools import lru_cache

_FONT = re.compile(
    r"(?:[A-Z]{6}\+)?(symbol|wingdings ?[23]?|webdings|zapf ?dingbats)(?:mt)?(?:[-,].*)?", re.IGNORECASE
)
# Unicode has Zapf's dingbats in their order, but for those that it already had.
_ZAPF_ELSEWHERE = dict(zip(map(ord, " %*+Hlnstuw"), " ☎☛☞★●■▲▼◆◗", strict=True))


@lru_cache(maxsize=256)
def symbol_font(name: str) -> str | None:
    """The family of a symbol font, from its name in a Word or PDF file."""
    found = _FONT.fullmatch(name)
    return re.sub(r" ?(\d)", r" \1", found[1].capitalize()) if found else None


def as_symbols(text: str, family: str) -> str:
    """Word moves these codes up to U+F000, and a PDF made from it keeps them there."""
    from mammoth.docx.dingbats import dingbats

    def symbol(character: str) -> str:
        code = ord(character) - 0xF000 * ("\uf000" <= character <= "\uf0ff")
        if family.startswith("Zapf") and 0x20 <= code < 0x7F:
            return _ZAPF_ELSEWHERE.get(code, chr(0x2700 + code - 0x20))
        return chr(dingbats.get((family, code), ord(character)))

    return "".join(map(symbol, text))
