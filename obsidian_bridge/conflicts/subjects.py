"""What a claim is about: its page, or a page that it names by title or alias."""

from __future__ import annotations

import re
from functools import lru_cache

from obsidian_bridge.pages.model import Page
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.scripts import HAN

_ATOM = re.compile(rf"[^\W{HAN}]+|[{HAN}]")
_QUALIFIER = re.compile(r" ?[(（][^()]*[)）]$")
_DATED = re.compile(r"\d{4}-\d\d-\d\d")
_LONGEST_NAME = 12  # in words or Chinese characters


def is_subject(page: Page) -> bool:
    """Whether claims that name nothing are about the page. A source or a daily note only holds them."""
    if page.kind == "note":
        return bool(page.claims) and not _DATED.search(page.path)
    return page.kind in ("entity", "concept")


def names_of(page: Page) -> tuple[str, ...]:
    """In lower case, the longest first. None for a page that is no subject."""
    names = (page.title, _QUALIFIER.sub("", page.title), *page.aliases) if is_subject(page) else ()
    return tuple(sorted({name.lower() for name in names if name.strip()}, key=lambda n: (-len(n), n)))


def mention(text: str, names: tuple[str, ...]) -> re.Match[str] | None:
    lower = text.lower()
    return _pattern(names).search(text) if any(name in lower for name in names) else None


def opens_with(text: str, names: tuple[str, ...]) -> bool:
    found = mention(text, names)
    return bool(found and text[: found.start()].strip(" [*").lower() in ("", "the"))


def without_name(text: str, names: tuple[str, ...]) -> str:
    """`Kiln's lid is red` and `The lid is red` say the same on Kiln's page."""
    return _pattern(names).sub(" ", text) if mention(text, names) else text


def pages_named_in(ctx: Context, text: str) -> list[Page]:
    """The pages whose title or alias is some run of the text's words."""
    atoms = list(_ATOM.finditer(text))
    runs = {
        text[first.start() : last.end()]
        for at, first in enumerate(atoms)
        for last in atoms[at : at + _LONGEST_NAME]
    }
    paths = {path for run in runs for path in ctx.catalogue.paths_named(run)}
    return list(ctx.catalogue.pages(sorted(paths)))


@lru_cache(maxsize=2000)
def _pattern(names: tuple[str, ...]) -> re.Pattern[str]:
    """Whole words only, and no part of an address."""
    choices = "|".join(map(re.escape, names))
    return re.compile(rf"(?<![a-z0-9@/])(?:{choices})(?:['’]s)?(?![a-z0-9@]|\.[a-z0-9])", re.IGNORECASE)
