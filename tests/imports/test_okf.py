import shutil

import pytest

from obsidian_bridge.pages.frontmatter import read_frontmatter

ORDERS = """---
type: BigQuery Table
title: Orders
description: One row an order.
resource: https://example.com/orders
tags: [sales]
timestamp: 2026-05-28T14:30:00Z
owner: {team: data}
---
# Schema

Joins [customers](/tables/customers.md#Keys), counts for [revenue](../metrics/revenue.md); [gone](/gone.md).
"""


@pytest.fixture
def bundle(inbox, save):
    save("index.md", "---\nid: shop\n---\n# Shop")
    save("tables/log.md", "# Log")
    save("tables/orders.md", ORDERS)
    save("tables/customers.md", "\ufeff---\r\nType: Table\r\n---\r\n# Keys\r\n")
    save("metrics/revenue.md", "---\ntype: Anything\n---\n")
    save("untyped.md", "# No type")
    return inbox


def test_concepts_keep_their_frontmatter_and_links(wiki, vault, bundle, imported):
    result = wiki.import_okf(bundle)
    assert {page.path: page.title for page in result.pages} == {
        "concepts/metrics-revenue.md": "revenue",
        "concepts/tables-customers.md": "customers",
        "concepts/tables-orders.md": "Orders",
    }
    assert [(entry.origin, entry.code) for entry in result.skipped] == [
        (str(bundle / "untyped.md"), "missing-type")
    ]
    assert imported("concepts/tables-orders.md") == (
        "One row an order.\n\n# Schema\n\nJoins [customers](tables-customers.md#Keys), "
        "counts for [revenue](metrics-revenue.md); [gone](/gone.md)."
    )
    fields = read_frontmatter((vault / "concepts/tables-orders.md").read_text(encoding="utf-8")).value
    expected = {"okfConceptId": "tables/orders", "okfType": "BigQuery Table", "updated": "2026-05-28"}
    assert fields.items() >= {**expected, "tags": ["sales"], "owner": {"team": "data"}}.items()
    assert [(link["targetPath"], link["kind"]) for link in fields["relationships"]] == [
        ("concepts/tables-customers.md", "okf-link"),
        ("concepts/metrics-revenue.md", "okf-link"),
    ]
    assert not [issue for issue in wiki.lint().issues if issue.category == "links"]


def test_it_previews_repeats_and_reverts(wiki, cli, bundle, git):
    head = git("rev-parse", "HEAD")
    assert "3 created, 1 skipped. Dry run" in cli("okf", "import", bundle, "--dry-run").out
    commit = wiki.import_okf(bundle).commit
    assert not wiki.import_okf(bundle).changed
    assert git("rev-parse", "HEAD~") == head
    assert cli("apply", "revert", commit).status == 0
    assert git("diff", head) == ""


def test_a_bundle_with_an_id_is_the_same_wherever_it_is_unpacked(wiki, bundle, tmp_path):
    first = wiki.import_okf(bundle)
    second = wiki.import_okf(shutil.copytree(bundle, tmp_path / "newer"))
    assert [page.path for page in second.pages] == [page.path for page in first.pages]


def test_what_is_no_bundle_is_refused(wiki, save, refusal):
    index = save("index.md", "# Empty")
    assert {refusal(wiki.import_okf, path).code for path in (index, index.parent)} == {"bad-bundle"}


def test_the_date_and_lifecycle_of_version_0_2_are_read(wiki, vault, save):
    head = "type: Table\ntimestamp: 2020-01-01\ngenerated: {by: human:mei, at: 2021-07-26T04:12:00Z}"
    file = save("old.md", f"---\n{head}\nstatus: deprecated\nstale_after: 2022-01-01T00:00:00Z\n---\nText")
    deprecated, stale = wiki.import_okf(file.parent).warnings[:2]
    assert "is deprecated" in deprecated and "stale since 2022-01-01" in stale
    fields = read_frontmatter((vault / "concepts/old.md").read_text(encoding="utf-8")).value
    assert (fields["updated"], fields["status"]) == ("2021-07-26", "deprecated")
    assert "stale-page" in [issue.code for issue in wiki.lint().issues]
    save("up-to-date.md", "---\ntype: Table\nstatus: stable\n---\nText, and more")
    wiki.import_okf(file.parent)
    assert [found.path for found in wiki.search("Text").results] == [
        "concepts/up-to-date.md",
        "concepts/old.md",
    ]
