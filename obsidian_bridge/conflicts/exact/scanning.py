"""Finds the values in a text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from obsidian_bridge.conflicts.exact import amounts, times
from obsidian_bridge.conflicts.exact.lexicon import LEXICON
from obsidian_bridge.conflicts.exact.numerals import any_of
from obsidian_bridge.conflicts.exact.values import Reader, Value, version

_URL = r"https?://[!-~]{1,500}(?<![.,;)])"
_EMAIL = r"[a-z0-9][a-z0-9_.+-]{0,63}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63})+"
_ADDRESSES: list[Reader] = [
    (_URL, lambda m: Value("url", parts=(m[0].rstrip("/"),))),
    (_EMAIL, lambda m: Value("email", parts=(m[0],))),
    (r"\d{1,3}(?:\.\d{1,3}){3}(?:/\d\d?)?", lambda m: Value("address", parts=(m[0],))),
    (  # by its last digits, since the prefix is often left out
        r"(?:\+\d{1,3} ?)?(?:\d{2,4}(?:[ -]\d{3,4}){2,3}|1\d{10})(?!\d)",
        lambda m: Value("phone", parts=(re.sub(r"\D", "", m[0])[-7:],)),
    ),
]
_CODES: list[Reader] = [
    (r"v\d{1,4}(?:\.\d{1,4}){0,2}(?:\.x)?(?!\d)", lambda m: version(m[0])),
    (r"\d{1,4}\.\d{1,4}\.\d{1,3}(?!\d)|\d{1,4}(?:\.\d{1,4})?\.x", lambda m: version(m[0])),
    (r"\d{1,5}(?:[/:x×]\d{1,5}){1,2}(?!\d)", lambda m: Value("ratio", parts=(*re.findall(r"\d+", m[0]),))),
]
# In order of trial.
_READERS = [
    (re.compile(pattern), read) for pattern, read in (*_ADDRESSES, *times.READERS, *_CODES, *amounts.READERS)
]
_IDIOM = re.compile(any_of(LEXICON.numbers["idioms"]))
_FIRST_WORDS = {
    *times.FIRST_WORDS,
    *amounts.FIRST_WORDS,
    *(phrase.split()[0] for phrase in LEXICON.numbers["idioms"]),
    "http",
    "https",
}
_HAN_STARTS = "".join(sorted({word[0] for word in _FIRST_WORDS if not word.isascii()}))
# Where a value may start: a word, an address or a code; a number that is no part of a code; a sign.
_START = re.compile(
    r"(?<![a-z0-9_])(?:(?P<word>[a-z]{1,30})(?![a-z]{0,30}\d|[a-z0-9_.+-]{0,63}@)|[a-z]"
    rf"|(?<![a-z]-)(?<!\d\.)\d|[-−+](?=\d))|[$€£¥₹/{_HAN_STARTS}]"
)


def find_values(text: str) -> Iterator[tuple[int, int, Value]]:
    """Each value with its start and end, in order."""
    lower = text.lower()
    done = 0
    for start in _START.finditer(lower):
        at, word = start.start(), start["word"]
        if at < done or (word and word not in _FIRST_WORDS):
            continue
        if idiom := _IDIOM.match(lower, at):
            done = idiom.end()
        for pattern, read in _READERS:
            # 十分 is an idiom, but not in 十分钟.
            if (match := pattern.match(lower, at)) and match.end() > done and (value := read(match)):
                done = match.end()
                value.text = text[at:done].strip()
                yield at, done, value
                break
