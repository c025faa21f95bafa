"""Cuts English and Chinese text into words and phrases, and looks each one up."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from obsidian_bridge.conflicts.exact.lexicon import LEXICON, Sense
from obsidian_bridge.conflicts.exact.scanning import find_values
from obsidian_bridge.conflicts.exact.values import Value
from obsidian_bridge.text.scripts import HAN
from obsidian_bridge.text.terms import fold_unspaced

_HAN_RUN = re.compile(f"[{HAN}]+")
# A hyphen or a dot holds a code together (`us-east-1`, `node.js`) and parts plain words.
_WORD = re.compile(
    rf"[{HAN}]+|“[^“”]{{1,40}}”|n't|'(?:s|re|m|ll|ve|d)\b|(?:[a-z]{{1,20}}-){{1,4}}\d[a-z0-9]*"
    rf"|(?:(?!n't)[^\W{HAN}])+(?:(?-i:\.[a-z]\w*|\.[A-Z]\b)|\+\+|#)*|[;.!?:,—。、&~+]",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"\[\[(?:[^\[\]|]{0,200}[|/])?([^\[\]|]{1,200})\]\]|\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)"
)
_SHORTENED = re.compile(r"\b(?:(can)|won)'t")
_GLUED_UNIT = re.compile(r"(?<![\w.#/-])(\d{1,9}(?:\.\d{1,9})?)([a-z]{3})\b", re.IGNORECASE)  # 300dpi
_QUOTED = re.compile(r'["`「《]([^"`「」《》]{1,40})["`」》]')
_MARKS = str.maketrans({"’": "'", "‘": "'", "*": None})
_NAME_TAGS = ("nr", "ns", "nt", "nz")  # jieba's people, places, organisations and other names


class Token(NamedTuple):
    text: str
    sense: Sense
    name: bool = False  # written like a proper name
    value: Value | None = None


def normalise(text: str) -> str:
    """One spelling for what differs only in width, script, markup or spacing."""
    text = unicodedata.normalize("NFKC", text).translate(_MARKS)
    if not text.isascii():
        text = _HAN_RUN.sub(lambda run: fold_unspaced(run[0]), text).replace("İ", "I")
    if "[" in text:
        text = _LINK.sub(lambda link: link[1] or link[2], text)
    text = _QUOTED.sub(r"“\1”", text)
    text = _GLUED_UNIT.sub(r"\1 \2", text)
    text = _SHORTENED.sub(lambda found: "cannot" if found[1] else "will not", text)
    return " ".join(text.split())


def tokenise(text: str) -> list[Token]:
    """The tokens of a normalised text."""
    tokens: list[Token] = []
    done = 0
    for start, end, value in find_values(text):
        tokens += _words(text[done:start])
        last = tokens[-1].value if tokens else None
        if (
            last
            and last.dimension == value.dimension != "clock"
            and last.size > value.size
            and not text[done:start].strip()
        ):
            # 1 hour 30 minutes
            last.low, last.high, last.size = last.low + value.low, last.high + value.high, value.size
            last.text += text[done:end]
        else:
            tokens.append(Token(value.text, Sense(role="value"), value=value))
        done = end
    return tokens + _words(text[done:])


def _words(text: str) -> list[Token]:
    """The tokens of a text that holds no values."""
    pieces: list[Token] = []
    for word in _WORD.findall(text):
        if word[0] == "“":
            pieces += map(_as_name, _words(word[1:-1]))
        elif word >= "\u3400" and _HAN_RUN.match(word):
            pieces += _chinese_words(word)
        else:
            pieces.append(_token(word))
    return _join_phrases(pieces)


def _as_name(token: Token) -> Token:
    return token._replace(sense=Sense(key=token.sense.key or token.text.lower()), name=True)


@lru_cache(maxsize=100_000)
def _token(word: str) -> Token:
    lower = word.lower().removesuffix(".js")
    if word in ("US", "IT", "WHO"):  # not the pronouns
        return Token(word, Sense(key=lower), name=True)
    sense = LEXICON.sense(lower)
    return Token(
        word, sense, name=sense.key != "user" and (word != word.lower() or any(map(str.isdigit, word)))
    )


def _join_phrases(pieces: list[Token]) -> list[Token]:
    """Replaces the longest runs that the lexicon lists as one entry."""
    tokens = []
    at = 0
    while at < len(pieces):
        token, phrase, end = pieces[at], pieces[at].text.lower(), at + 1
        gap = " " if phrase.isascii() else ""
        first, at = at, end
        while end < len(pieces) and phrase in LEXICON.phrase_starts:
            phrase += gap + pieces[end].text.lower()
            end += 1
            if sense := LEXICON.exact.get(phrase) or LEXICON.exact.get(phrase.removesuffix("s")):
                written = gap.join(piece.text for piece in pieces[first:end])
                token, at = Token(written, sense, name=token.name and pieces[end - 1].name), end
        tokens.append(token)
    return tokens


def is_chinese_verb(word: str) -> bool:
    import rjieba

    return rjieba.tag(word, hmm=False)[0][1] in ("v", "vn")


def _chinese_words(run: str) -> list[Token]:
    import rjieba

    # jieba's guesses at unknown words swallow their neighbours, and differ from sentence to sentence.
    return [token for word, tag in rjieba.tag(run, hmm=False) for token in _chinese_word(word, tag)]


@lru_cache(maxsize=100_000)
def _chinese_word(word: str, tag: str) -> tuple[Token, ...]:
    """A word, or its parts when jieba has joined a listed word or a negation to another."""
    known = LEXICON.exact
    if word in known:
        return (Token(word, known[word]),)
    if len(word) == 2 and word[0] in "这那该" and word[1] in LEXICON.units:
        return (Token(word, Sense(role="filler")),)  # 这份, 那台
    name = tag.startswith(_NAME_TAGS) and len(word) > 1
    if word not in LEXICON.affixes["whole"]:
        if len(word) == 3 and word[1] == "不" and word[2] in LEXICON.affixes["results"]:
            return _chinese_word("不", "") + _chinese_word(word[0], "")  # 连不上 is 不能连上
        for cut in range(len(word) - 1, 0, -1):
            head, tail = word[:cut], word[cut:]
            listed = [part for part in (head, tail) if part in known]
            if len(listed) == 2:
                divides = len(word) > 2 or (not name and any(known[part].role for part in listed))
            else:
                divides = not name and (
                    head in LEXICON.affixes["negating"] or any(len(p) > 1 for p in listed)
                )
            if divides:
                return _chinese_word(head, "") + _chinese_word(tail, "")
    return (Token(word, Sense(key=word), name=name),)
