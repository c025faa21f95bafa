"""Mistakes that a user makes, and the code that a script can tell each by."""

import shlex

import pytest

CONFIG = ".openclaw-wiki/config.yaml"
DEVICE = ".openclaw-wiki/local/config.yaml"
MEMORY = "../workspace/MEMORY.md"

# The code, the command, and the files that are saved first. Paths are relative to the vault.
MISTAKES = [
    ("bad-agent", "status --agent ../x", {DEVICE: "vault: {scope: agent}"}),
    ("bad-batch", "apply batch ../ops.json", {"../ops.json": "[{"}),
    ("bad-filter", "search kiln --kind pot", {}),
    ("bad-kind", "apply batch ../ops.json", {"../ops.json": '{"op":"create_page","kind":"pot","title":"A"}'}),
    ("no-model", "model use ../model", {"../model/config.json": "{}"}),
    ("bad-text", "apply page entity Pot --body-file ../body.md", {"../body.md": b"\xff\xc3\x28"}),
    ("bad-title", "apply page entity ' '", {}),
    ("bad-url", "ingest http://", {}),
    ("bridge-off", "bridge import", {}),
    ("claim-too-long", f"apply claim Kiln {'a' * 4001}", {}),
    ("config-missing", "status --config ../none.yaml", {}),
    ("empty-body", "apply synthesis Firing --body ' ' --source-id source.manual", {}),
    ("empty-claim", "apply claim Kiln ' '", {}),
    ("generated-page", "apply claim reports/staleness.md Hot", {}),
    ("git-busy", "apply claim Kiln Hot", {".git/MERGE_HEAD": "0" * 40}),
    ("io-error", "dashboard --html ../file/page.html", {"../file": ""}),
    ("newer-format", "status", {CONFIG: "formatVersion: 99"}),
    ("not-a-folder", "init ../file", {"../file": ""}),
    ("not-a-hub-model", "model download ./folder", {}),
    ("not-a-transcript", "transcripts import ../talk.jsonl", {"../talk.jsonl": "{}\n", MEMORY: ""}),
    ("not-html", "dashboard --html ../page.txt", {}),
    ("remote-unreachable", "init ../clone --from ../none.git", {}),
    ("unknown-setting", "status --agent bot", {DEVICE: "agents: {hidenFolders: [Journal]}"}),
    ("unsupported-format", "ingest ../pot.png", {"../pot.png": b"\x89PNG\r\n\x1a\n\0\0\0"}),
    ("vault-missing", "status --vault ../nowhere", {}),
]


@pytest.mark.parametrize(("code", "command", "files"), MISTAKES, ids=[row[0] for row in MISTAKES])
def test_a_mistake_has_its_code_and_a_next_step(cli, kiln, vault, write, monkeypatch, code, command, files):
    monkeypatch.chdir(vault)
    monkeypatch.setenv("OBSIDIAN_BRIDGE_WORKSPACE", str(vault.parent / "workspace"))
    for path, content in files.items():
        write(path, content)
    before = kiln.read_bytes()
    run = cli(*shlex.split(command), "--json")
    assert run.status in (1, 2)
    assert (run.json["error"]["code"], bool(run.json["error"]["hint"])) == (code, True)
    assert kiln.read_bytes() == before
