"""Links that lead nowhere, or not surely to one place, in Obsidian."""

from __future__ import annotations

import difflib
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from obsidian_bridge.lint.facts import Finding
from obsidian_bridge.lint.vault_view import VaultView
from obsidian_bridge.pages import blocks
from obsidian_bridge.pages.model import Link, Page
from obsidian_bridge.pages.names import stem_of, without_extension
from obsidian_bridge.pages.resolve import format_link, has_fragment, link_name, source_target
from obsidian_bridge.text.excerpts import excerpt, some_of

_PLACEHOLDER = re.compile(r"\{\{|<%")  # of Obsidian's templates, and of Templater's
_MOST_COMPARED_HEADINGS = 100


def link_findings(page: Page, around: VaultView) -> Iterator[Finding]:
    sources = {*page.source_ids, *(source for claim in page.claims for source in claim.sources)}
    cited = set(map(source_target, sources))
    # Nobody can mend these: OpenClaw's backlinks, which may name hidden pages, and an imported text's links.
    related, imported = _block_lines(page, blocks.RELATED), _block_lines(page, blocks.SOURCE)
    for link in dict.fromkeys(page.links):
        if link.line in related or link.line in imported or _PLACEHOLDER.search(link.target + link.fragment):
            continue
        path = around.resolve(link.target, page.path)
        if path is None:
            if link.target not in cited or _is_in_prose(link, page):  # else it is a missing source
                mend = offered_mend(link.target, page.path, around, link.fragment)
                yield Finding("broken-wikilink", link.line, f"{_shown(link)} leads to no file.{mend}")
            continue
        if rivals := _rivals(link.target, page.path, path, around):
            message = f"{_shown(link)} opens {path}, but also fits {some_of(rivals)}. Add the folder."
            yield Finding("ambiguous-link", link.line, message)
        if link.fragment and (target := around.outline(path)):
            yield from _fragment_findings(link, target, around)


def offered_mend(target: str, from_path: str, around: VaultView, fragment: str = "") -> str:
    """A sentence with the link that was probably meant; empty where there is no such page."""
    if named := sorted(around.pages_named(target)):
        cause, label = "An alias, title or id is not a file name.", target
    elif named := sorted(around.files_named(link_name(target))):
        cause, label = "A file of that name is in another folder.", None
    else:
        return ""
    path = named[0]
    if around.render_mode == "obsidian" and len(around.files_named(link_name(path))) == 1:
        path = posixpath.basename(path) if around.resolve(stem_of(path), from_path) == path else path
    return f" {cause} Write {format_link(path, from_path, around.render_mode, label, fragment)}."


def _block_lines(page: Page, name: str) -> range:
    with suppress(blocks.DamagedBlockError):
        if name in page.text and (block := blocks.find_block(page.text, name)):
            return range(*(page.text.count("\n", 0, marker.start) + 1 for marker in block))
    return range(0)


def _is_in_prose(link: Link, page: Page) -> bool:
    in_block = any(first <= link.line <= last for first, last in page.machine_lines)
    return link.line >= page.body_line and not in_block


def _shown(link: Link) -> str:
    written = excerpt(link.target + (f"#{link.fragment}" if link.fragment else ""), 200)
    return f"{'!' * link.embed}[[{written}]]"


def _rivals(target: str, from_path: str, chosen: str, around: VaultView) -> list[str]:
    """The other files that fit, unless a whole path or the linking page's own folder decides."""
    named = around.files_named(link_name(target)) if target else []
    wanted = without_extension(target).lower()
    if len(named) < 2 or wanted.startswith(("/", "./", "../")) or wanted == without_extension(chosen).lower():
        return []
    fitting = [path for path in named if f"/{without_extension(path).lower()}".endswith(f"/{wanted}")]
    folder = posixpath.dirname(from_path)
    if posixpath.dirname(chosen) == folder:
        return []
    if folder and chosen.startswith(f"{folder}/"):
        fitting = [path for path in fitting if path.startswith(f"{folder}/")]
    return sorted(path for path in fitting if path != chosen)


def _fragment_findings(link: Link, target: Page, around: VaultView) -> Iterator[Finding]:
    fragment = link.fragment
    if fragment.startswith("[^") or has_fragment(target, fragment):  # `[^` names a footnote
        return
    if fragment.startswith("^"):
        yield Finding("missing-block", link.line, f"{_shown(link)}: {target.path} has no such block.")
        return
    headings = [heading.text for heading in target.headings]
    if around.render_mode == "plain" and fragment.lower() in map(_web_anchor, headings):
        return
    wanted = fragment.rpartition("#")[2][:200]
    close = difflib.get_close_matches(wanted, headings[:_MOST_COMPARED_HEADINGS], n=1, cutoff=0.7)
    mend = f' The nearest is "{excerpt(close[0])}".' if close else ""
    yield Finding("missing-heading", link.line, f"{_shown(link)}: {target.path} has no such heading.{mend}")


def _web_anchor(heading: str) -> str:
    """As GitHub and most other Markdown viewers name a heading."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
