"""A ruling that the owner takes back with Git binds no agent."""

from obsidian_bridge import ops


def test_a_retraction_is_gone_with_its_commit(wiki, kiln, agent, git):
    text = "The glaze comes from Jingdezhen."
    before = git("rev-parse", "HEAD")
    wiki.apply(ops.AddClaim("Kiln", text))
    wiki.apply(ops.RetractClaim(wiki.get("Kiln").claims[-1].id))
    assert agent.apply(ops.AddClaim("Kiln", text)).pending
    git("reset", "--hard", before)
    assert not agent.apply(ops.AddClaim("Kiln", text)).pending
