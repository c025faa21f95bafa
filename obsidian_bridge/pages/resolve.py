"""Finds the file that a link or a claim's source names, by Obsidian's rules, and writes links."""

from __future__ import annotations

import posixpath
import re
import unicodedata
from collections.abc import Callable, Sequence

from obsidian_bridge.pages.links import whole_link, write_target
from obsidian_bridge.pages.model import Page, RenderMode
from obsidian_bridge.pages.names import claim_anchor, stem_of, without_extension

_URL = re.compile(r"[a-z][a-z0-9+.-]+://|(?:mailto|doi|urn|arxiv|isbn):\S|www\.", re.IGNORECASE)
_MARKDOWN_URL = re.compile(r"\[[^\[\]]*\]\(<?(.*)\)")
_HEADING_PUNCTUATION = re.compile(r"""[!"#$%&()*+,./:;<=>?@\[\\\]^`{|}~]""")


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", text).lower()


def link_name(target: str) -> str:
    """The key under which a file is looked up. A link's target and a file's path give the same one."""
    return _fold(stem_of(target))


def is_url(source: str) -> bool:
    """Whether the source lies outside the vault: a URL, bare or as a Markdown link."""
    source = source.strip()
    linked = _MARKDOWN_URL.fullmatch(source)
    return bool(_URL.match(linked[1] if linked else source.lstrip("<")))


def source_target(source: str) -> str:
    """The bare path or id in a source: `[[a/b#Part|B]]` gives `a/b`."""
    source = source.strip()
    if is_url(source):
        return source
    link = whole_link(source)
    return link.target if link else unicodedata.normalize("NFC", source.partition("#")[0].strip())


class Resolver:
    """`files_named` gives the paths of all files with a `link_name`; `paths_with_id`, of pages with an id."""

    def __init__(
        self, files_named: Callable[[str], Sequence[str]], paths_with_id: Callable[[str], Sequence[str]]
    ) -> None:
        self._files_named = files_named
        self._paths_with_id = paths_with_id

    def resolve(self, target: str, from_path: str) -> str | None:
        """The file that Obsidian would open. Aliases, titles and ids never resolve a link."""
        if not target:
            return from_path
        named = [(_fold(path), path) for path in sorted(self._files_named(link_name(target)))]
        wanted = _fold(target)
        for link in (wanted, f"{wanted}.md"):
            name = link.rpartition("/")[2]
            candidates = [pair for pair in named if pair[0].rpartition("/")[2] == name]
            if candidates and "." in name:
                return _choose(link, candidates, _fold(posixpath.dirname(from_path)))
        return None

    def resolve_source(self, source: str, from_path: str) -> str | None:
        """The file that a link, a path or a page id names; None for a URL."""
        target = source_target(source)
        if is_url(source) or not target:
            return None
        if whole_link(source.strip()):
            return self.resolve(target, from_path)
        return min(self._paths_with_id(target), default=None) or self.resolve(target, from_path)


def _choose(link: str, candidates: list[tuple[str, str]], folder: str) -> str | None:
    """Picks among files of one name, each given as its folded path and its real one."""
    if "/" not in link and len(candidates) == 1:
        return candidates[0][1]
    if link.startswith(("./", "../")):
        link = posixpath.normpath(posixpath.join("/", folder, link))
    if exact := [path for folded, path in candidates if folded == link.removeprefix("/")]:
        return exact[0]
    if link.startswith("/"):
        return None
    # Like Obsidian's, both tests are blind to `/` boundaries.
    ranked = [(not f.startswith(folder), len(f), path) for f, path in candidates if f.endswith(link)]
    return min(ranked)[2] if ranked else None


def heading_key(text: str) -> str:
    return " ".join(_HEADING_PUNCTUATION.sub(" ", _fold(text)).split())


def has_fragment(page: Page, fragment: str) -> bool:
    """Whether the page has this `^block`, or this chain of headings, each deeper than the last."""
    if fragment.startswith("^"):
        block = fragment[1:].lower()
        return block in page.block_ids or any(claim_anchor(claim.id) == block for claim in page.claims)
    wanted = [heading_key(part) for part in fragment.split("#") if part.strip()]
    level = 0
    for heading in page.headings:
        if wanted and heading.level > level and heading_key(heading.text) == wanted[0]:
            level = heading.level
            del wanted[0]
    return not wanted


def format_link(
    to_path: str, from_path: str, render_mode: RenderMode, label: str | None = None, fragment: str = ""
) -> str:
    """A link to a file. A name that no wikilink can hold gets a Markdown link in either mode."""
    label = " ".join((label or "").split()).replace("<", "&lt;").replace("%%", "%")
    if render_mode == "obsidian" and not re.search(r"[#^|\[\]\n]|%%", to_path):
        part = " ".join(re.sub(r"[|\[\]]", " ", fragment).split())
        shown = label.translate(str.maketrans("[]|`", "()/'")).rstrip("\\")
        return f"[[{without_extension(to_path)}{'#' if part else ''}{part}{'|' if shown else ''}{shown}]]"
    relative = posixpath.relpath(f"/{to_path}", f"/{posixpath.dirname(from_path)}")
    if fragment and not (render_mode == "plain" and fragment.startswith("^")):
        suffix = "#" + "#".join(write_target(part, wiki=False) for part in fragment.split("#"))
    else:
        suffix = ""
    shown = re.sub(r"[\\\[\]`|]", r"\\\g<0>", label or stem_of(to_path))
    return f"[{shown}]({write_target(relative, wiki=False)}{suffix})"


def link_target(to_path: str, from_path: str, render_mode: RenderMode) -> str:
    """What a link on the page at `from_path` must say to lead to the file."""
    if render_mode == "obsidian":
        return without_extension(to_path)
    return posixpath.relpath(f"/{to_path}", f"/{posixpath.dirname(from_path)}")
