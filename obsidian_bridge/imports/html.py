"""Reads HTML: a page's main text as Markdown."""

from __future__ import annotations

import re
import warnings
from contextlib import suppress
from urllib.parse import urljoin

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString, RubyTextString

from obsidian_bridge.imports.comparison import Original
from obsidian_bridge.imports.document import Document, reading, require_markup_size, require_page_size
from obsidian_bridge.imports.formulas import formula_of
from obsidian_bridge.imports.html_formulas import place_formulas
from obsidian_bridge.imports.html_hidden import reveal
from obsidian_bridge.imports.html_lists import number_items
from obsidian_bridge.imports.html_markdown import to_markdown
from obsidian_bridge.imports.html_styles import apply_styles
from obsidian_bridge.imports.html_tree import parse_html
from obsidian_bridge.imports.text import decode, opening_heading

_NEVER_TEXT = "script, style, template, iframe, title, option:not([selected])"
_SURROUNDINGS = """nav, [role=navigation], [role=banner], [role=contentinfo], [role=search],
    body > header:not(:has(h1)), body > :is(footer, aside:has(a)):not([role^=doc-], [class*=note]),
    a.headerlink, [hidden], noscript, object, dialog, svg,
    button:not([aria-expanded], [aria-controls], [role=tab], [class^=tab], [class*=accordion])"""
_BARE = ("span", "font", "u", "wbr")
_MOVED = re.compile(r"padding|position|float|vertical-align\s*+:\s*+(?!baseline)", re.IGNORECASE)
_OWN_ADDRESS = {"link[rel~=canonical i][href]": "href", "meta[property='og:url'][content]": "content"}
# Browsers read on past these; the libxml2 in lxml's Windows wheel stops.
_END = re.compile(r"</(?:body|html)\s*+>", re.IGNORECASE)
_SAVED_FROM = re.compile(r"<!--\s*saved from url=\(\d+\)(\S+)|<!--\s*Page saved with SingleFile\s+url: (\S+)")

# Advice for programmers, which XHTML and the import of trafilatura would print for users.
warnings.filterwarnings("ignore", category=UnusualUsageWarning, module=parse_html.__module__)
warnings.filterwarnings("ignore", message="SOCKS support in urllib3")


def read_html(name: str, data: bytes, *, url: str | None = None, charset: str | None = None) -> Document:
    require_markup_size(name, data)
    markup, remarks = decode(name, data, charset, is_html=True)
    with reading(name, "HTML"):
        soup = parse_html(_END.sub("", markup))
        title = tag.get_text().strip() if (tag := soup.select_one("title:not(svg *)")) else None
        base = _base(soup, url or _own_address(soup, markup))
        reveal(soup)
        remarks += place_formulas(soup)
        apply_styles(soup)
        for unwanted in soup.select(_NEVER_TEXT):
            unwanted.extract()
        left_out = [unwanted.extract() for unwanted in soup.select(_SURROUNDINGS)]
        require_page_size(name, len(soup.get_text(strip=True)))
        is_one_of_several = title and len(soup.find_all("h1", limit=2)) > 1
        main = _marked_main(soup) or (_guessed_main(soup) if url else None) or soup
        if main is not soup:
            main.extract()
            left_out.append(soup)
        # Menus are made of links, and are not missed.
        prose = [text for part in left_out for text in part.strings if not text.find_parent(["a", "button"])]
        number_items(main)
        original = _plain_text(main)
        text = to_markdown(main, base, keeps_saved_files=not url)
    title = title if is_one_of_several else opening_heading(text) or title
    whole = Original(" ".join([original, *prose]), has_surroundings=True)
    return Document(text, title, remarks=remarks, original=whole)


def _own_address(soup: BeautifulSoup, markup: str) -> str | None:
    """Where a saved page says that it came from."""
    saved = _SAVED_FROM.search(markup[:2000])
    named = [
        str(tag[key]).strip() for selector, key in _OWN_ADDRESS.items() if (tag := soup.select_one(selector))
    ]
    addresses = [*(filter(None, saved.groups()) if saved else ()), *named]
    return next(filter(None, (_on_the_web("https:", address) for address in addresses)), None)


def _base(soup: BeautifulSoup, url: str | None) -> str | None:
    tag = soup.select_one("base[href]")
    return (_on_the_web(url or "", str(tag["href"])) if tag else None) or url


def _on_the_web(base: str, written: str) -> str | None:
    with suppress(ValueError):
        if re.match(r"https?://[^/]", address := urljoin(base, written), re.IGNORECASE):
            return address
    return None


def _plain_text(element: Tag) -> str:
    """A tag parts words, unless it is bare: what a class does is not known, and may be to set them apart."""
    pieces, last = [], None
    for node in element.descendants:
        if isinstance(node, Tag):
            if node.name == "math":
                pieces.append(f" {formula_of(node)} ")
            elif not _is_bare(node):
                pieces.append(f" {node.get('value', '') if node.name == 'input' else ''} ")
        elif type(node) in (NavigableString, RubyTextString) and not node.find_parent("math"):
            holder = next((p for p in node.parents if not _is_bare(p)), None)
            pieces += [" " * (holder is not last), str(node)]
            last = holder
    return "".join(pieces)


def _is_bare(tag: Tag) -> bool:
    is_plain = tag.name in _BARE and tag.attrs.keys() <= {"style", "lang", "dir", "face", "color"}
    return is_plain and not (_MOVED.search(str(tag.get("style", ""))) or tag.find_parent("pre"))


def _marked_main(soup: BeautifulSoup) -> Tag | None:
    """The part that the page itself calls its content, if that holds a fair share of the words."""
    words = len(soup.get_text(strip=True))
    for selector, share in (("main, [role=main]", 0.2), ("article", 0.5)):
        found = soup.select(selector, limit=2)
        if len(found) == 1 and len(found[0].get_text(strip=True)) > share * words:
            return found[0]
    return None


def _guessed_main(soup: BeautifulSoup) -> Tag | None:
    """The smallest element around what trafilatura takes for the text.

    Its own output would do, but that drops parts of lists, tables and code.
    """
    import trafilatura

    kept = _squeezed(trafilatura.extract(str(soup), include_comments=False) or "")
    passages = [text for text in soup.strings if len(words := _squeezed(text)) > 20 and words in kept]
    if not passages:
        return None
    around_last = {id(parent) for parent in passages[-1].parents}
    shared = (parent for parent in passages[0].parents if id(parent) in around_last)
    return next((parent for parent in shared if parent.name in ("div", "section", "article", "body")), None)


def _squeezed(text: str) -> str:
    return "".join(text.split())
