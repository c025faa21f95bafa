import pytest

from obsidian_bridge import Wiki, WikiError, ops

pytestmark = pytest.mark.usefixtures("dispute")


def pairs(wiki):
    return sorted("".join(sorted((pair.a, pair.b))) for pair in wiki.lint().contradictions)


def test_related_conflicts_form_one_cluster_and_change_nothing(wiki, git, settings):
    result = wiki.lint()
    (cluster,) = result.clusters
    assert sorted(claim.id for claim in cluster.claims) == ["a", "b", "c"]
    assert {(claim.status, claim.age_days) for claim in cluster.claims} == {("active", 0)}
    assert (result.counts.errors, result.counts.warnings) == (0, 3)
    assert git("status", "--porcelain") == ""
    settings("lint: {contradictionClustering: false}")
    assert wiki.lint().clusters == [] and pairs(wiki) == ["ab", "ac", "bc"]


def test_resolving_supersedes_the_losers_in_one_commit(cli, wiki, git, found):
    before = git("rev-parse", "HEAD")
    assert cli("apply", "resolve", "b", "a", "c").status == 0
    assert git("rev-parse", "HEAD~") == before
    claims = [wiki.get(name).claims[0] for name in "abc"]
    assert [(c.status, c.superseded_by) for c in claims] == [
        ("stale", "b"),
        ("resolved", None),
        ("stale", "b"),
    ]
    assert found() == []
    assert wiki.search("upload limit").results[0].path == "concepts/b.md"
    assert not wiki.apply(ops.Resolve("b", ["a", "c"])).changed


def test_a_decision_can_be_turned_round(wiki):
    wiki.apply(ops.Resolve("b", ["a"]))
    wiki.apply(ops.Resolve("a", ["b"]))
    assert pairs(wiki) == ["ac"]


@pytest.mark.parametrize(
    ("op", "code"),
    [
        (ops.Resolve("a", ["b", "a"]), "same-claim"),
        (ops.Resolve("a", ["b", "gone"]), "not-found"),
        (ops.Resolve("a", []), "nothing-to-change"),
        (ops.Dismiss(["a", "a"]), "same-claim"),
        (ops.Dismiss(["a"]), "two-claims"),
    ],
)
def test_a_bad_decision_changes_nothing(wiki, git, op, code):
    before = git("rev-parse", "HEAD")
    with pytest.raises(WikiError) as raised:
        wiki.apply(op)
    assert (raised.value.code, git("status", "--porcelain"), git("rev-parse", "HEAD")) == (code, "", before)


def test_a_dismissal_travels_and_lapses_with_the_text(cli, wiki, vault, git, tmp_path):
    assert cli("apply", "dismiss", "a", "b").status == 0
    assert not wiki.apply(ops.Dismiss(["b", "a"])).changed
    git("clone", vault, tmp_path / "clone")
    with Wiki(tmp_path / "clone") as clone:
        assert pairs(clone) == ["ac", "bc"]
    wiki.apply(ops.UpdateClaim("a", confidence=0.9))
    assert pairs(wiki) == ["ac", "bc"]
    wiki.apply(ops.UpdateClaim("a", text="The upload limit is 12 MB."))
    assert pairs(wiki) == ["ab", "ac", "bc"]


def test_one_id_on_two_pages_is_settled_by_page(page, wiki):
    page("entities/Kiln.md", {"id": "a", "claim": "It is round."})
    assert "aa" in pairs(wiki)
    wiki.apply(ops.Resolve("Kiln#a", ["concepts/a.md#a"]))
    assert wiki.get("concepts/a.md").claims[0].superseded_by == "entities/Kiln.md#a"
    assert pairs(wiki) == ["bc"]
