"""Writing systems, as the insides of a regular expression's character class."""

from __future__ import annotations

from functools import cache
from typing import Any

HAN = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
KANA = "\u3005\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\uff66-\uff9f"
HANGUL = "\u1100-\u11ff\uac00-\ud7a3"
THAI_AND_KIN = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3"
UNSPACED = THAI_AND_KIN + KANA + HAN + HANGUL  # where spaces do not tell the words apart


@cache
def _simplifier() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


def simplified(character: str) -> str:
    """The simplified form of a traditional Han character; any other as it is."""
    return str(_simplifier().convert(character)) if "\u3400" <= character <= "\u9fff" else character
