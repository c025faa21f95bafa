"""An agent as the judge, through a real client."""

from obsidian_bridge import ops
from obsidian_bridge.text import limits


def names(pair):
    return frozenset((pair["a"]["id"], pair["b"]["id"]))


def test_pairs_come_once_each_while_verdicts_arrive(wiki, serve, cli):
    words = ["oak", "ash", "elm", "fir", "yew", "box", "teak", "pine", "lime", "plum"]
    entries = [
        ops.ClaimEntry(f"{word} was once tried in the {words[n - 1]} rack.") for n, word in enumerate(words)
    ]
    wiki.apply(ops.CreatePage("entity", "Shed", claims=entries))
    everything = list(map(names, cli("lint", "--pairs", 100, "--json").json["pairs"]))
    agent, asked, skipped, cursor = serve(), [], [], None
    while cursor or not asked:
        reply = agent("wiki_lint", pairs=7, cursor=cursor)
        first, *rest = map(names, reply["pairs"])
        asked += [first, *rest]
        skipped += rest[-1:]
        verdicts = [("dispute", first), *(("dismiss", pair) for pair in rest[:-1])]
        agent("wiki_apply", ops=[{"op": op, "claimIds": sorted(pair)} for op, pair in verdicts])
        cursor = reply.get("nextCursor")
    assert asked == everything and len(asked) > 21
    assert list(map(names, agent("wiki_lint", pairs=50)["pairs"])) == skipped
    assert agent.error("wiki_lint", pairs=5, cursor="0.0.0.0")["code"] == "bad-argument"


def test_related_claims_and_pairs_keep_to_the_limit_and_to_what_is_visible(wiki, write, serve):
    write("private/safe.md", "---\nclaims: [{id: safe, claim: 窑炉 zanzibar}]\n---\n")
    write(".openclaw-wiki/local/config.yaml", "agents: {hiddenFolders: [private]}\n")
    entries = [ops.ClaimEntry(f"窑炉{chr(0x4E00 + n) * 3000}") for n in range(12)]
    wiki.apply(ops.CreatePage("entity", "Kiln", claims=entries))
    agent = serve()
    add = {"op": "add_claim", "lookup": "Kiln"}
    replies = [agent("wiki_apply", **add, text="窑炉")]
    assert len(replies[0]["related"]) == 8 and agent.size <= limits.REPLY_BYTES
    replies += [agent("wiki_apply", ops=[add | {"text": f"窑炉{chr(0x5E00 + n)}"} for n in range(30)])]
    assert replies[1]["related"] and len(replies[1]["steps"]) == 30 and agent.size <= limits.REPLY_BYTES
    replies += [agent("wiki_lint", pairs=60)]
    assert replies[2]["nextCursor"] and agent.size <= limits.REPLY_BYTES
    assert "zanzibar" not in str([*replies, agent.pages("wiki_lint", pairs=60)])


def test_lint_counts_first_and_filters_by_code(write, serve):
    write("notes.md", "".join(f"[[Nowhere {n}]]\n" for n in range(200)))
    write("entities/Kiln.md", "---\nquestions: [How hot?]\n---\n")
    agent = serve()
    first = agent("wiki_lint")
    assert list(first)[:3] == ["issueCount", "counts", "byCode"] and first["byCode"]["broken-wikilink"] == 200
    assert {issue["code"] for issue in first["issues"]} == set(first["byCode"])
    chosen = agent("wiki_lint", code="open-question")
    assert (len(chosen["issues"]), chosen["byCode"], chosen["truncated"]) == (1, first["byCode"], False)
    assert "open-question" in agent.error("wiki_lint", codes=["open-questions"])["hint"]
