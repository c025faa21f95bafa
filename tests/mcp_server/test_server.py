"""A real server process, driven as an agent's program drives it."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import MCPError

from tests.mcp_client import connect

WRITERS = {"wiki_apply", "wiki_ingest"}
READERS = {
    "wiki_status",
    "wiki_search",
    "wiki_recall",
    "wiki_list",
    "wiki_get",
    "wiki_lint",
    "wiki_history",
    "memory_search",
    "memory_get",
}


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_every_tool_on_both_protocol_versions(workspace, serve, git, mode, version):
    agent = serve(mode=mode)
    assert agent.client.protocol_version == version
    tools = {tool.name: tool for tool in agent.ask("list_tools").tools}
    assert set(tools) == READERS | WRITERS
    assert {name for name, tool in tools.items() if tool.annotations.read_only_hint} == READERS
    assert [name for name, tool in tools.items() if tool.annotations.destructive_hint] == ["wiki_apply"]

    source = agent("wiki_ingest", text="The kiln fires at 1200 degrees.", title="Manual")["pages"][0]["id"]
    agent("wiki_apply", op="create_page", kind="entity", title="Kiln")
    fact = {"op": "add_claim", "lookup": "Kiln", "source": source, "reason": "Read the manual"}
    first = agent("wiki_apply", **fact, text="The kiln fires at 1200 degrees.", confidence=0.9)
    assert git("log", "-1", "--format=%an %H") == f"test-agent {first['commit']}"
    second = agent("wiki_apply", **fact, text="The kiln fires at 900 degrees.", actor="night-shift")
    ids = {first["claimId"], second["claimId"]}
    assert [conflict["b"] for conflict in second["conflicts"]] == [first["claimId"]]
    assert [{pair["a"], pair["b"]} for pair in agent("wiki_lint")["contradictions"]] == [ids]
    assert "In dispute" in agent.ask("read_resource", "wiki://digest").contents[0].text

    hit = agent("wiki_search", query="kiln 1200", mode="raw-claim")["results"][0]
    assert (hit["id"], hit["matchedClaimId"]) == ("entity.kiln", first["claimId"])
    assert agent("wiki_get", lookup=first["claimId"])["claim"]["confidence"] == 0.9
    assert [link["id"] for link in agent("wiki_get", lookup=source)["backlinks"]] == ["entity.kiln"]
    assert len(agent("wiki_get", lookup="Kiln", asOf=first["commit"])["claims"]) == 1
    assert agent("wiki_status")["claims"] == 2
    [event] = agent("wiki_history", lookup=second["claimId"])["events"]
    assert (event["actor"], event["reason"], event["before"]) == ("night-shift", "Read the manual", None)

    hit = agent("memory_search", query="glaze order")["results"][0]
    assert (hit["corpus"], hit["citation"].partition("#")[0]) == ("memory", "memory/2026-04-01.md")
    assert (
        agent("memory_get", path=hit["path"], lines=1, **{"from": 3})["text"]
        == "- The glaze order ships in May."
    )
    assert [str(resource.uri) for resource in agent.ask("list_resources").resources] == ["wiki://digest"]
    with pytest.raises(MCPError, match="wiki://digest"):
        agent.ask("read_resource", "wiki://other")


def test_every_operation_and_its_retry(serve, git):
    agent = serve()

    def twice(tool="wiki_apply", **arguments):
        reply, head = agent(tool, **arguments), git("rev-parse", "HEAD")
        assert reply["commit"] == head
        again = agent.reply(tool, **arguments)
        assert git("rev-parse", "HEAD") == head, again
        assert again.get("error", {}).get("code") != "internal-error"
        return reply

    twice("wiki_ingest", text="Words.", title="Manual")
    twice(op="create_page", kind="entity", title="Kiln")
    texts = [f"The kiln holds {count} shelves." for count in (3, 4, 5)]
    steps = twice(ops=[{"op": "add_claim", "lookup": "Kiln", "text": text} for text in texts])["steps"]
    a, b, c = (step["claimId"] for step in steps)
    twice(op="update_claim", claimId=a, confidence="85%")
    twice(op="dismiss", claimIds=[a, c])
    twice(op="resolve", winnerId=a, loserIds=[b])
    retracted = twice(op="retract_claim", claimId=c)
    twice(op="revert", commit=retracted["commit"])
    twice(op="rename_page", lookup="entity.kiln", newTitle="Oven")
    twice(op="create_synthesis", title="Summary", body="Hot.", sourceIds=["source.manual"])
    twice(op="update_metadata", lookup="Oven", tags=["studio"])

    page = agent("wiki_get", lookup="Oven")
    assert {claim["id"]: claim["status"] for claim in page["claims"]} == {
        a: "resolved",
        b: "stale",
        c: "active",
    }
    change = {"op": "update_claim", "claimId": a, "confidence": 0.5}
    assert "+" in agent("wiki_apply", **change, dryRun=True, expect=page["revision"])["diff"]
    assert agent.error("wiki_apply", **change, expect="0" * 16)["code"] == "revision-mismatch"
    assert agent("wiki_get", lookup="Oven")["revision"] == page["revision"]

    whole = agent("wiki_history", limit=50)["events"]
    paged = [event for reply in agent.pages("wiki_history", limit=3) for event in reply["events"]]
    assert len(whole) > 9 and paged[: len(whole)] == whole


def test_outside_edits_show_at_once(serve, write, vault, git, tmp_path):
    def found():
        return {hit["path"] for hit in agent("wiki_search", query="porcelain")["results"]}

    edited, deleted = write("a.md", "Stoneware."), write("b.md", "Porcelain cups.")
    agent = serve()
    assert found() == {"b.md"}
    git("clone", "-q", vault, tmp_path / "other")
    (tmp_path / "other/c.md").write_text("Porcelain plates.", encoding="utf-8")
    git("add", "c.md", cwd=tmp_path / "other")
    git("commit", "-qm", "Plates", cwd=tmp_path / "other")

    edited.write_text("Porcelain!", encoding="utf-8")
    deleted.unlink()
    git("pull", "-q", tmp_path / "other")
    assert found() == {"a.md", "c.md"}
    assert agent("wiki_get", lookup="a")["content"] == "Porcelain!"
    if os.name != "nt":  # which deletes no open file
        shutil.rmtree(vault / ".openclaw-wiki/cache")
    assert found() == {"a.md", "c.md"}
    edited.unlink()
    (vault / "c.md").unlink()
    assert found() == set()


def test_two_servers_and_the_api_share_a_vault(serve, wiki, git):
    wiki.apply({"op": "create_page", "kind": "entity", "title": "Kiln"})
    agents = [serve(), serve(env={"OBSIDIAN_BRIDGE_ACTOR": "second"})]

    def add(number):
        op = {"op": "add_claim", "lookup": "Kiln", "text": f"Fact {number} stands."}
        return wiki.apply(op) if number % 3 == 2 else agents[number % 3]("wiki_apply", **op)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(12)))
    assert [len(agent("wiki_get", lookup="Kiln")["claims"]) for agent in agents] == [12, 12]
    authors = git("log", "-12", "--format=%an").split("\n")
    assert sorted(authors) == ["Vault Owner"] * 4 + ["second"] * 4 + ["test-agent"] * 4


def test_a_missing_vault_and_broken_settings_are_errors_until_mended(tmp_path, vault):
    later = tmp_path / "later"
    with connect("--vault", later, "mcp") as agent:
        assert agent.reply("wiki_status")["vaultExists"] is False
        assert "init" in agent.error("wiki_search", query="kiln")["hint"]
        assert not later.exists()
        shutil.copytree(vault, later)
        assert agent("wiki_status")["pages"] == 0
        settings = later / ".openclaw-wiki/config.yaml"
        settings.write_text("agents: [", encoding="utf-8")
        assert agent.error("wiki_status")["code"] == "bad-setting"
        settings.write_text("formatVersion: 1\n", encoding="utf-8")
        assert agent("wiki_status")["pages"] == 0


@pytest.mark.skipif(os.name == "nt", reason="the mock Git is a shell script")
def test_stdout_is_only_utf8_json_rpc_with_a_noisy_git_and_an_ascii_locale(vault, git, tmp_path):
    mock, read = tmp_path / "bin/git", tmp_path / "read-by-git"
    mock.parent.mkdir()
    mock.write_text(
        f'#!/bin/sh\ncase " $* " in *" commit "*) echo "a stray line"; echo ran >> "{read}.ran";; esac\n'
        f'"{shutil.which("git")}" "$@"\nstatus=$?\ncat >> "{read}"\nexit $status\n',
        encoding="utf-8",
    )
    mock.chmod(0o755)
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    server = subprocess.Popen(
        [sys.executable, "-m", "obsidian_bridge", "--vault", vault, "mcp"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **locale, "PATH": f"{mock.parent}{os.pathsep}{os.environ['PATH']}"},
    )

    def send(**message):
        server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False).encode() + b"\n")
        server.stdin.flush()

    def call(number, tool, **arguments):
        send(id=number, method="tools/call", params={"name": tool, "arguments": arguments})

    with server:
        hello = {
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "raw", "version": "1"},
        }
        send(id=0, method="initialize", params=hello)
        server.stdout.readline()
        send(method="notifications/initialized")
        call(1, "wiki_apply", op="create_page", kind="entity", title="窑炉", claims=[{"text": "温度 → 40°C"}])
        send(id=2, method="ping")  # waits in the pipe, where a child that shared it would eat it
        replies = {reply["id"]: reply for reply in (json.loads(server.stdout.readline()) for _ in range(2))}
        assert replies[1]["result"]["structuredContent"].get("changed"), replies[1]
        call(3, "wiki_get", lookup="窑炉")
        assert "温度 → 40°C".encode() in server.stdout.readline()
        server.stdin.close()
        assert server.stdout.read() == b""
    assert server.returncode == 0
    assert (tmp_path / "read-by-git.ran").exists() and b"jsonrpc" not in read.read_bytes()
    assert "温度 → 40°C" in (vault / "entities/窑炉.md").read_text(encoding="utf-8")
    assert "温度 → 40°C" in git("log", "-1", "--format=%B")
