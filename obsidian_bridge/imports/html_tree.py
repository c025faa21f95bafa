"""Parses HTML into a tree that is quick to edit."""

from __future__ import annotations

from bs4 import BeautifulSoup, Tag
from bs4.element import PageElement


def parse_html(markup: str) -> BeautifulSoup:
    return BeautifulSoup(markup, "lxml", element_classes={Tag: _Tag})


class _Tag(Tag):
    _last_found = 0

    def index(self, element: PageElement) -> int:
        """Each edit looks for a child's place. Edits come in order, so look around the last one first."""
        children = self.contents
        start = min(self._last_found, len(children))
        for distance in range(len(children) + 1):
            for place in (start + distance, start - distance):
                if 0 <= place < len(children) and children[place] is element:
                    self._last_found = place
                    return place
        return super().index(element)
