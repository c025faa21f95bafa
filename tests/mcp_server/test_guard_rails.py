"""What an agent may not see or write."""

import json
import subprocess
from datetime import datetime

import pytest

from obsidian_bridge import Wiki, WikiError
from obsidian_bridge.cli.main import run
from obsidian_bridge.git.sync_state import save_sync_state
from obsidian_bridge.vault.folder import Vault
from obsidian_bridge.vault.settings_files import user_config_file
from tests.agent_fixtures import save
from tests.mcp_client import connect
from tests.tiny_model import build_tiny_model

# Whatever is hidden carries one of these: in its folder, name, title, text, claims or commit message.
SECRETS = ("private", "zanzibar", "quokka", "7777 degrees")
HIDDEN_PAGE = """---
id: entity.zanzibar
title: Zanzibar
aliases: [Zanzibar Plan]
tags: [studio]
questions: [Is the quokka kiln insured?]
claims:
  - {id: c-quokka, claim: The kiln fires at 7777 degrees., source: "[[sources/manual]]", confidence: 1}
---
A quokka sleeps by the [[Kiln]]. [[Nowhere quokka]]
"""
KILN = """---
id: entity.kiln
title: Kiln
claims:
  - {id: c-heat, claim: The kiln fires at 1200 degrees., source: "[[sources/manual]]"}
---
The studio's kiln.

## Related
<!-- openclaw:wiki:related:start -->
- [[Private/zanzibar|Zanzibar]]
<!-- openclaw:wiki:related:end -->
"""


def prepare(vault, patch):
    def commit(message):
        for arguments in (["add", "-A"], ["commit", "-qm", message]):
            subprocess.run(["git", *arguments], cwd=vault, check=True)

    inbox = vault.parent / "inbox"
    save(inbox, {"note.md": "An allowed note.", ".env": "quokka", "../outside.md": "quokka"})
    (inbox / "link.md").symlink_to(vault.parent / "outside.md")
    settings = {
        "hiddenFolders": ["private/"],
        "writableFolders": ["entities", "sources"],
        "ingestFolders": [str(inbox), str(vault)],
    }
    patch.setenv("OBSIDIAN_BRIDGE_MODEL", str(build_tiny_model(vault.parent / "model")))
    files = {
        ".openclaw-wiki/local/config.yaml": json.dumps({"agents": settings}),
        "entities/kiln.md": KILN,
        "concepts/firing.md": "Firing takes a day.",
        "sources/manual.md": "The kiln fires at 1200 degrees.",
        "Private/zanzibar.md": HIDDEN_PAGE,
        "Private/broken-quokka.md": "---\ntitle: a: b\n---\n",
        "Private/quokka.png": b"\x89PNG",
        "moved.md": "---\nclaims:\n  - claim: A quokka was moved.\n---\n",
        "index.md": "<!-- openclaw:wiki:index:start -->\n- Zanzibar\n<!-- openclaw:wiki:index:end -->\n",
    }
    save(vault, files)
    with Wiki(vault) as owner:
        owner.sync()
        (vault / "moved.md").rename(vault / "Private/moved.md")
        commit("Move the quokka")
        owner.apply(
            {"op": "update_claim", "claimId": "c-quokka", "confidence": 0.9}, reason="A quokka said so"
        )
        owner.lint()
        owner.compile()
    save_sync_state(Vault(vault), datetime.now(), "Private/zanzibar.md kept changing.", None)


@pytest.fixture(scope="module")
def agent(served):
    with served(prepare) as running:
        yield running


def assert_no_secret(reply, *asked):
    text = json.dumps(reply, ensure_ascii=False).lower()
    for words in asked:  # an error may repeat what the agent sent
        text = text.replace(str(words).lower(), "")
    text = text.replace("/private/var/", "/")  # where macOS keeps temporary folders
    assert not [secret for secret in SECRETS if secret in text], text


ADD = {"op": "add_claim", "lookup": "Kiln"}
CALLS = [
    *(
        ("wiki_search", {"query": query, "corpus": "all"})
        for query in ("kiln", "quokka", "quoka", "zanzibr", "oven")
    ),
    *(("wiki_search", {"query": "kiln", "mode": mode}) for mode in ("source-evidence", "raw-claim")),
    *(("wiki_recall", {"query": query}) for query in ("kiln", "quokka", "quoka", "zanzibr")),
    *(
        ("wiki_list", options)
        for options in ({}, {"uncited": True}, {"orphans": True}, {"folders": "Private"})
    ),
    ("wiki_search", {"query": "kiln", "folders": "Private"}),
    ("wiki_search", {"query": "kiln", "tags": "studio"}),
    ("wiki_search", {"query": "kiln", "kinds": "report"}),
    ("memory_search", {"query": "kiln", "corpus": "wiki"}),
    *(
        (tool, {key: name})
        for tool, key in (("wiki_get", "lookup"), ("wiki_history", "lookup"))
        for name in (
            "Kiln",
            "manual",
            "zanziba",
            "c-quokk",
            "Kiln#c-quokk",
            "moved",
            "index.md",
            "reports/lint.md",
        )
    ),
    *(("wiki_get", {"lookup": name, "asOf": "HEAD"}) for name in ("Kiln", "zanziba", "index.md")),
    ("wiki_get", {"lookup": "moved.md", "asOf": "HEAD~2"}),
    ("wiki_get", {"lookup": "reports/contradictions.md"}),
    ("memory_get", {"path": "reports/open-questions.md", "corpus": "all"}),
    ("wiki_history", {"limit": 50}),
    ("wiki_lint", {}),
    ("wiki_status", {}),
    ("wiki_apply", {**ADD, "text": "The kiln is blue.", "dryRun": True}),
    ("wiki_apply", {**ADD, "text": "The kiln fires at 1300 degrees."}),
    ("wiki_apply", {**ADD, "text": "The kiln is old.", "source": "zanziba"}),
    ("wiki_apply", {"op": "update_claim", "claimId": "c-quokk", "confidence": 0.1}),
    ("wiki_apply", {"op": "rename_page", "lookup": "Kiln", "newTitle": "Oven", "dryRun": True}),
    ("wiki_apply", {"op": "rename_page", "lookup": "manual", "newTitle": "Book", "dryRun": True}),
    ("wiki_ingest", {"path": "."}),
]


@pytest.mark.parametrize(("tool", "arguments"), CALLS, ids=lambda value: str(value)[:60])
def test_no_reply_holds_what_is_hidden(agent, tool, arguments):
    reply = agent.reply(tool, **arguments)
    assert reply.get("error", {}).get("code") != "internal-error"
    reply.pop("query", None)
    assert_no_secret(reply)


@pytest.mark.parametrize(
    "name",
    [
        "Private/zanzibar.md",
        "PRIVATE/Zanzibar",
        "entity.zanzibar",
        "Zanzibar Plan",
        "c-quokka",
        "entities/../Private/zanzibar.md",
    ],
)
def test_a_hidden_page_answers_as_one_that_does_not_exist(agent, name):
    calls = [
        ("wiki_get", {"lookup": name}),
        ("wiki_get", {"lookup": name, "asOf": "HEAD"}),
        ("wiki_history", {"lookup": name}),
        ("memory_get", {"path": name, "corpus": "all"}),
        ("wiki_apply", {"op": "add_claim", "lookup": name, "text": "Seen."}),
        ("wiki_apply", {"op": "retract_claim", "claimId": name}),
        ("wiki_apply", {"op": "resolve", "winnerId": "c-heat", "loserIds": [name]}),
        ("wiki_apply", {"op": "dismiss", "claimIds": ["c-heat", name]}),
    ]
    for tool, arguments in calls:
        error = agent.error(tool, **arguments)
        assert error["code"] == "not-found", (tool, arguments)
        assert_no_secret(error, name)


def test_the_rest_of_the_vault_still_answers(agent):
    reply = agent("wiki_search", query="oven")
    assert reply["semantic"] and reply["results"][0]["path"] in ("entities/kiln.md", "sources/manual.md")
    assert [link["path"] for link in agent("wiki_get", lookup="manual")["backlinks"]] == ["entities/kiln.md"]
    assert agent("wiki_status")["pages"] == 3
    assert agent("wiki_history", lookup="c-heat")["events"]
    digest = agent.ask("read_resource", "wiki://digest").contents[0].text
    assert "1200 degrees" in digest
    assert_no_secret(digest)


def test_the_owner_sees_what_is_hidden(agent):
    with Wiki(agent.vault) as owner:
        assert owner.search("quokka").results
        assert "Zanzibar" in owner.get("reports/open-questions.md").content


def test_a_hidden_change_cannot_be_reverted(agent):
    log = ["git", "log", "--format=%H", "--", "Private"]
    for commit in subprocess.check_output(log, cwd=agent.vault, encoding="utf-8").split():
        for dry_run in (True, False):
            assert_no_secret(agent.error("wiki_apply", op="revert", commit=commit, dryRun=dry_run))


def test_only_the_writable_folders_take_writes(agent):
    before = (agent.vault / "entities/kiln.md").read_bytes()
    outside = {"op": "add_claim", "lookup": "firing", "text": "Firing is slow."}
    for arguments in (
        outside,
        {"ops": [{**ADD, "text": "The kiln has a lid."}, outside]},
        {"op": "create_page", "kind": "concept", "title": "Glaze"},
        {"op": "create_synthesis", "title": "All", "body": "Text."},
        {"op": "rename_page", "lookup": "firing", "newTitle": "Baking"},
    ):
        error = agent.error("wiki_apply", **arguments)
        assert (error["code"], error["hint"]) == ("forbidden", "Writable folders: entities, sources.")
    assert (agent.vault / "entities/kiln.md").read_bytes() == before


def test_ingest_reads_only_the_allowed_folders(agent):
    inbox = agent.vault.parent / "inbox"
    assert agent("wiki_ingest", path=str(inbox / "note.md"), dryRun=True)["pages"][0]["status"] == "created"
    in_vault = (
        "Private/zanzibar.md",
        ".openclaw-wiki/local/config.yaml",
        "reports/open-questions.md",
        "index.md",
    )
    links = ["link.md"] if (inbox / "link.md").is_symlink() else []  # Wine makes none
    refused = [inbox / name for name in ("../outside.md", "../absent.md", ".env", *links)]
    for path in (*refused, *(agent.vault / name for name in in_vault)):
        assert agent.error("wiki_ingest", path=str(path), dryRun=True)["code"] == "forbidden", path
    for folder in (inbox, agent.vault):
        assert_no_secret(agent.reply("wiki_ingest", path=str(folder), dryRun=True))


def test_read_only(serve, write, git, vault):
    write("entities/kiln.md", KILN)
    head, status = git("rev-parse", "HEAD"), git("status", "--porcelain")
    agent = serve("--read-only")
    assert all(tool.annotations.read_only_hint for tool in agent.ask("list_tools").tools)
    assert agent.error("wiki_apply", **ADD, text="The kiln is blue.")["code"] == "read-only"
    assert agent.error("wiki_ingest", text="Words.", title="Note")["code"] == "read-only"
    assert agent("wiki_status")["readOnly"] and agent("wiki_search", query="kiln")["results"]
    assert agent("wiki_lint")["reportPath"] is None
    assert (git("rev-parse", "HEAD"), git("status", "--porcelain")) == (head, status)


def test_changed_limits_bind_an_open_vault_and_never_the_owner(vault, wiki, write):
    write("Private/zanzibar.md", HIDDEN_PAGE)
    page = {"op": "create_page", "kind": "entity", "title": "Wheel"}
    with Wiki(vault, as_agent=True, watch=True) as agent:
        assert agent.search("quokka").results
        write(".openclaw-wiki/config.yaml", "agents: {readOnly: true, hiddenFolders: Private}\n")
        assert not agent.search("quokka").results
        with pytest.raises(WikiError, match="read-only"):
            agent.apply(page)
    assert wiki.apply(page).changed


def test_a_vault_for_each_agent(tmp_path, capsys):
    save(
        user_config_file().parent,
        {"config.yaml": json.dumps({"vault": {"scope": "agent", "path": str(tmp_path / "all")}})},
    )
    for name in ("ada", "bo"):
        assert run(["--agent", name, "init"]) == 0
    capsys.readouterr()
    assert run(["--agent", "ada", "connect", "--json"]) == 0
    server = json.loads(capsys.readouterr().out)
    with connect(*server["args"], command=server["command"], env=server["env"]) as ada:
        ada("wiki_apply", op="create_page", kind="entity", title="Kiln")
    with Wiki(agent="ada") as ada, Wiki(agent="bo") as bo:
        assert (ada.path, bo.path) == (tmp_path / "all/ada", tmp_path / "all/bo")
        assert (ada.status().pages, bo.status().pages) == (1, 0)
        assert ada.history("Kiln").events[0].actor == "ada"
    with pytest.raises(WikiError, match="cannot name an agent"):
        Wiki(agent="../ada")
