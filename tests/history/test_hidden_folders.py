"""The past of a hidden folder is as hidden as its present."""

import pytest

from obsidian_bridge import WikiError, ops

DIARY = "---\ntitle: Diary\nclaims:\n  - {id: c-pay, claim: The salary is ninety}\n---\nA salary note.\n"


def assert_unseen(agent, commits):
    told = [
        agent.history(),
        agent.belief_changes("2001"),
        *(agent.belief_changes("2001", at) for at in commits),
    ]
    told += [agent.belief_changes(at) for at in commits]
    for name in ("Diary", "diary.md", "private/diary.md", "c-pay", "Diary#c-pay"):
        with pytest.raises(WikiError, match="ever was") as raised:
            agent.history(name)
        told.append(raised.value.hint)
        with pytest.raises(WikiError, match="ever was"):
            agent.get(name, as_of=commits[0])
    for commit in commits:
        with pytest.raises(WikiError, match="Agents may not") as raised:
            agent.apply(ops.Revert(commit), dry_run=True)
        told.append(raised.value)
    assert not any(word in str(told).lower() for word in ("salary", "diary", "c-pay"))


def test_a_hidden_page_and_the_message_of_a_commit_that_touched_it(wiki, agent, kiln, write, commit):
    write("private/diary.md", DIARY)
    made = commit("Start the diary")
    both = wiki.apply(
        ops.UpdateClaim("c-pay", confidence=1), ops.UpdateClaim("c-heat", confidence=1), reason="New salary"
    )
    dismissed = wiki.apply(ops.Dismiss(["c-pay", "c-heat"]))
    assert "salary" in str(wiki.history())  # which fills the cache that the agent shares
    assert_unseen(agent, [made, both.commit, dismissed.commit])
    assert agent.history("c-heat").events[0].commit == both.commit


@pytest.mark.parametrize("move", ["committed", "uncommitted", "ignored", "renamed twice", "then deleted"])
def test_the_time_before_a_page_was_hidden(agent, write, commit, vault, move):
    file = write("diary.md", DIARY)
    commits = [commit("Start the diary")]
    assert "salary" in str(agent.history())
    if move == "renamed twice":
        file = file.rename(vault / "journal.md")
        commits.append(commit())
    if move == "ignored":
        write(".gitignore", (vault / ".gitignore").read_text(encoding="utf-8") + "private/\n")
    (vault / "private").mkdir()
    file = file.rename(vault / "private/diary.md")
    if move != "uncommitted":
        commits.append(commit("Hide the diary"))
    if move == "then deleted":
        file.unlink()
        commits.append(commit())
    assert_unseen(agent, commits)


def test_a_page_that_comes_out_of_hiding_begins_there(wiki, agent, write, commit, vault):
    file = write("private/diary.md", DIARY)
    made = commit("The salary")
    file.unlink()
    write("notes.md", DIARY.replace("salary", "rent").replace("Diary", "Notes"))
    commit("Drop the salary")
    assert "salary" in str(wiki.history("notes"))
    assert [event.change for event in agent.history("notes").events] == ["created", "added"]
    assert not any(
        word in str([agent.history("c-pay"), agent.belief_changes(made)]) for word in ("salary", "private")
    )
    with pytest.raises(WikiError, match="was not in the vault"):
        agent.get("notes", as_of=made)


def test_an_agent_undoes_what_it_may_write(agent, kiln):
    change = agent.apply(ops.UpdateClaim("c-heat", confidence=1), reason="A guess")
    agent.apply(ops.Revert(change.commit))
    assert [(event.after.confidence, event.reason) for event in agent.history(limit=2).events] == [
        (0.8, None),
        (1, "A guess"),
    ]
