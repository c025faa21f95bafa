"""Obsidian's help notes, and a vault that OpenClaw wrote."""

from collections import defaultdict
from dataclasses import replace

import pytest

from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.claims.reconcile import needs_reconcile
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.resolve import Resolver, has_fragment, link_name
from tests.pages.kit import STYLE, parse


def read_vault(root):
    paths = [file.relative_to(root).as_posix() for file in root.rglob("*") if file.is_file()]
    return paths, {
        path: parse_page(path, (root / path).read_bytes()) for path in paths if path.endswith(".md")
    }


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_link_in_the_help_fails_only_where_no_such_file_or_heading_exists(shared, language):
    paths, pages = read_vault(shared / "data/obsidian-help" / language)
    named = defaultdict(list)
    for path in paths:
        named[link_name(path)].append(path)
    resolver = Resolver(named.__getitem__, lambda _: [])
    links = [(page, link) for page in pages.values() for link in page.links]
    assert len(links) > 1500 and not any(
        page.problems or needs_reconcile(page, STYLE) for page in pages.values()
    )
    for page, link in links:
        found = resolver.resolve(link.target, page.path)
        if found is None:
            endings = (f"/{link.target.lower()}", f"/{link.target.lower()}.md")
            assert not any(f"/{path.lower()}".endswith(endings) for path in paths), link
        elif found in pages and not has_fragment(pages[found], link.fragment):
            text = pages[found].text.lower()
            lines = [
                f"{part}\n" if part[0] == "^" else f"# {part}\n" for part in link.fragment.lower().split("#")
            ]
            assert not all(line in text for line in lines), link


def test_claims_of_both_shapes_are_read_and_updated(shared):
    _, pages = read_vault(shared / "data/openclaw-vault")
    assert not any(page.problems for page in pages.values())
    assert sum(len(page.claims) for page in pages.values()) == 9
    for path, page in pages.items():
        assert page.generated == (path.startswith("reports/") or path.rpartition("/")[2] == "index.md"), path
        claims = tuple(replace(claim, confidence=0.123) for claim in page.claims)
        updated = parse(set_claims(page, claims, STYLE), path)
        assert updated.claims == claims and not needs_reconcile(updated, STYLE)
        assert all(
            "confidence" in line for line in set(page.text.split("\n")) - set(updated.text.split("\n"))
        )
