"""The tools over HTTP, through the SDK's client."""

import time
from concurrent.futures import ThreadPoolExecutor

import anyio
import filelock
import httpx
import pytest

from obsidian_bridge import Wiki, ops
from obsidian_bridge.mcp_server.server import TOOLS
from tests.agent_fixtures import save
from tests.http_server import running

both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])


@both_protocols
def test_the_same_tools_write_in_the_tokens_name(server, token, name, git, mode):
    with server.agent(token, mode=mode) as agent:
        assert [tool.name for tool in agent.ask("list_tools").tools] == [*TOOLS, "search", "fetch"]
        agent("wiki_apply", op="create_page", kind="entity", title=f"窑 {mode}", actor="Vault Owner")
        agent("wiki_ingest", title=f"Log {mode}", text=f"Fired, {mode}.", Actor="Vault Owner")
        assert "1200" in agent.ask("read_resource", "wiki://digest").contents[0].text
        assert agent.ask("list_prompts").prompts
    assert git("log", "-2", "--format=%an", cwd=server.vault).split("\n") == [name, name]


def test_a_read_only_token(server, git):
    head = git("rev-parse", "HEAD", cwd=server.vault)
    with server.agent(server.token("reader", read_only=True)) as agent:
        assert all(tool.annotations.read_only_hint for tool in agent.ask("list_tools").tools)
        assert agent("wiki_get", lookup="kiln")["claims"] and "issues" in agent("wiki_lint")
        assert agent.error("wiki_apply", op="add_claim", lookup="kiln", text="No.")["code"] == "read-only"
        assert agent.error("wiki_ingest", title="No", text="No.")["code"] == "read-only"
    assert git("rev-parse", "HEAD", cwd=server.vault) == head


def test_a_caller_is_an_agent(server, token):
    with Wiki(server.vault) as owner:
        owner.apply(ops.UpdateClaim("c-door", text="The door opens to the right."))
    with server.agent(token) as agent:
        (proposal,) = agent("wiki_apply", op="retract_claim", claimId="c-door")["pending"]
        assert agent.error("wiki_apply", op="approve", proposalId=proposal)["code"] == "forbidden"
        assert agent.error("fetch", id="Journal/Monday.md")["code"] == "not-found"
        assert agent("search", query="bores")["results"] == []
        allowed_to_local_agents = server.vault.parent / "inbox/note.md"
        for path in (str(allowed_to_local_agents), allowed_to_local_agents.as_uri(), server.base):
            assert agent.error("wiki_ingest", file=path)["code"] == "forbidden"


def test_a_token_reaches_no_commit_or_reply(server, token):
    with server.agent(token) as agent:
        claim = {"op": "add_claim", "lookup": "kiln", "text": "It is hot."}
        for reply in (
            agent.reply("wiki_apply", ops=[claim | {"text": f"My key is {token}"}]),
            agent.reply("wiki_apply", **claim, reason=token),
            agent.reply("wiki_search", query=token),
        ):
            assert reply["error"]["code"] == "secret-found" and token not in str(reply)
    assert server.http.post("/mcp", params={"access_token": token}).status_code == 401


def test_search_and_fetch_for_deep_research(server, token):
    text = "".join(f"第{number}行，釉料配方。\n" for number in range(1500))
    claims = "---\nclaims:\n  - claim: Ash makes it green.\n---\n"
    save(server.vault, {"notes/釉 & ash.md": claims + text})
    with server.agent(token) as agent:
        hit = agent("search", query="釉料")["results"][0]
        assert hit["url"] == "obsidian://open?vault=my%20vault&file=notes%2F%E9%87%89%20%26%20ash.md"
        parts = [agent("fetch", id=hit["id"])]
        assert {key: parts[0][key] for key in hit} == hit
        while rest := parts[-1]["metadata"].get("next"):
            assert agent.size <= 20_000 and rest in parts[-1]["text"]
            parts.append(agent("fetch", id=rest))
    whole = "".join(part["text"].split("\n\n[The page goes on")[0] for part in parts)
    assert len(parts) > 1 and whole == text + "\nClaims:\n- Ash makes it green. (active)"


def test_sixteen_clients_at_once_lose_no_write(server, git):
    tokens = [server.token(f"client {number}") for number in range(16)]

    def write(number):
        with server.agent(tokens[number], mode=("auto", "legacy")[number % 2]) as agent:
            texts = [f"Shelf {number} holds {thing}." for thing in ("cups", "plates")]
            commits = [
                agent("wiki_apply", op="add_claim", lookup="kiln", text=text)["commit"] for text in texts
            ]
            return [(text, commit, f"client {number}") for text, commit in zip(texts, commits, strict=True)]

    with ThreadPoolExecutor(16) as pool:
        written = [each for some in pool.map(write, range(16)) for each in some]
    page = git("show", "HEAD:entities/kiln.md", cwd=server.vault)
    authors = dict(line.split(" ", 1) for line in git("log", "--format=%H %an", cwd=server.vault).split("\n"))
    assert len({commit for _, commit, _ in written}) == 32
    assert all(page.count(f"- {text}") == 1 and authors[commit] == name for text, commit, name in written)


@both_protocols
def test_a_write_that_its_client_gave_up_does_not_land(server, token, git, mode):
    with server.agent(token, mode=mode) as agent:

        async def give_up():
            with anyio.move_on_after(1):
                await agent.client.call_tool(
                    "wiki_apply", {"op": "add_claim", "lookup": "kiln", "text": "Late."}
                )

        with filelock.FileLock(server.vault / ".openclaw-wiki/local/write.lock"):
            agent._portal.call(give_up)
            agent("wiki_get", lookup="kiln")  # it no longer waits behind the write
    assert "Late." not in git("log", "-p", cwd=server.vault)


def test_nor_does_one_whose_client_hung_up(server, token, git):
    arguments = {"op": "add_claim", "lookup": "kiln", "text": "Gone."}
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    call["params"] = {"name": "wiki_apply", "arguments": arguments}
    with filelock.FileLock(server.vault / ".openclaw-wiki/local/write.lock"), server.agent(token) as agent:
        with pytest.raises(httpx.ReadTimeout):
            server.http.post("/mcp", json=call, headers={"Authorization": f"Bearer {token}"}, timeout=1)
        agent("wiki_get", lookup="kiln")
    assert "Gone." not in git("log", "-p", cwd=server.vault)


def test_sync_carries_both_sides_edits_to_the_remote(vault, kiln, write, git, tmp_path):
    remote = tmp_path / "remote"
    git("init", "--bare", remote)
    git("remote", "add", "origin", remote)
    git("push", "--set-upstream", "origin", "HEAD")
    write(".openclaw-wiki/local/config.yaml", "sync: {quietSeconds: 1}\nagents: {hiddenFolders: [Journal]}")
    write("Journal/Monday.md", "Rain.\n")
    with running(vault, "--sync") as server, server.agent(server.token("phone")) as agent:
        agent("wiki_apply", op="add_claim", lookup="kiln", text="It is new.")
        write("Journal/Tuesday.md", "Hail.\n")
        deadline = time.monotonic() + 90
        while not all(word in git("log", "--all", "-p", cwd=remote) for word in ("It is new.", "Hail.")):
            assert time.monotonic() < deadline
            time.sleep(0.2)
    assert git("log", "--format=%an", "--", "Journal/Tuesday.md") == "Vault Owner"
    assert "tokens.json" not in git("log", "--all", "--name-only", cwd=remote)
