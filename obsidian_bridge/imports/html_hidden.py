"""Tells the hidden parts of a page that a reader gets to see from those that nobody does."""

from __future__ import annotations

import re

from bs4 import BeautifulSoup, Comment, Tag
from bs4.element import NavigableString, PageElement, TemplateString

_STREAMED = re.compile(r"S:[0-9a-f]+$")
_PANEL = re.compile(
    r"(?<![a-z])tabs?(?![a-z])|tabpane|tabitem|pane|accordion|collaps|slide|spoiler|answer|until-found"
)
_LONG = 200  # characters; "Please enable JavaScript" is shorter


def reveal(soup: BeautifulSoup) -> None:
    """What is still `hidden` or in a `noscript` afterwards is not part of the text."""
    _place_streamed(soup)
    for shadow in soup.find_all("template", shadowrootmode=True):
        for text in [text for text in shadow.descendants if isinstance(text, TemplateString)]:
            text.replace_with(NavigableString(str(text)))
        shadow.name = "div"
    opened = {
        name.removeprefix("#")
        for control in soup.find_all(True)
        for key in ("aria-controls", "href", "data-target", "data-bs-target", "data-tab")
        for name in str(control.get(key, "")).split()
    }
    whole = len(soup.get_text(strip=True))
    for tag in soup.select("[hidden], noscript"):
        says = " ".join(str(tag.get(key, "")) for key in ("role", "class", "id", "hidden")).lower()
        is_content = len(tag.get_text(strip=True)) > max(_LONG, whole / 2)
        is_panel = tag.get("id") in opened or _PANEL.search(says) or tag.has_attr("aria-labelledby")
        if is_content or (is_panel and tag.name != "noscript") or _is_one_of_a_set(tag):
            del tag["hidden"]
            tag.name = "div" if tag.name == "noscript" else tag.name


def _is_one_of_a_set(tag: Tag) -> bool:
    if tag.name not in ("section", "article", "tr", "li") and not (tag.name == "div" and tag.get("class")):
        return False
    beside = (tag.find_previous_sibling(True), tag.find_next_sibling(True))
    return any(other and (other.name, other.get("class")) == (tag.name, tag.get("class")) for other in beside)


def _place_streamed(soup: BeautifulSoup) -> None:
    """React sends a slow part last, as `S:1`, with a script that moves it to `B:1` or `P:1`."""
    places = {str(tag["id"])[2:]: tag for tag in soup.find_all("template", id=re.compile("^[BP]:"))}
    for part in soup.find_all(id=_STREAMED):
        del part["hidden"]
        place = places.pop(str(part["id"])[2:], None)
        if place is None or any(parent is part for parent in place.parents):
            continue
        for stand_in in _stand_ins(place):
            stand_in.extract()
        place.insert_before(*part.contents[:])


def _stand_ins(place: Tag) -> list[PageElement]:
    """What is shown until the part arrives: from a `B:` up to a closing comment."""
    found: list[PageElement] = []
    for node in place.next_siblings if str(place["id"]).startswith("B") else ():
        if isinstance(node, Comment) and node == "/$":
            return found
        if isinstance(node, Tag) and node.name == "template":
            break
        found.append(node)
    return []
