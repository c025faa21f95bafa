"""Claude Code's and Codex's sessions, and claude.ai's export. The lines follow what the hosts write."""

import json
import re
import zipfile

import pytest

from obsidian_bridge import WikiError
from obsidian_bridge.text.injected import without_injected
from tests.fakes.transcripts import AT, claude_line, codex_line, jsonl, recorded

KEY = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


def text(words):
    return [{"type": "text", "text": words}]


def test_only_what_the_two_said_is_taken_from_claude_code(wiki, home, tmp_path):
    queued = {"type": "queued_command", "commandMode": "prompt", "prompt": "我也用 tmux。"}
    file = jsonl(
        tmp_path / "projects/-home-ada/one.jsonl",
        {"type": "queue-operation", "content": "NO"},
        {"type": "attachment", "attachment": {"type": "hook_additional_context", "content": ["NO"]}},
        claude_line("user", [*text("<ide_selection>NO</ide_selection>"), *text(f"I use vim. {KEY}")]),
        claude_line("assistant", [{"type": "thinking", "thinking": "NO"}, *text("Noted.")]),
        claude_line("user", [{"type": "tool_result", "content": "NO"}, *text("NO")]),
        {"type": "attachment", "timestamp": AT, "attachment": queued},
        *(
            claude_line("user", "NO", **{flag: True})
            for flag in ("isMeta", "isCompactSummary", "isSidechain")
        ),
        claude_line("assistant", text("NO"), isSidechain=True),
        claude_line("assistant", text("NO"), isApiErrorMessage=True),
        claude_line("user", "<command-name>/compact</command-name>\n <command-args>NO</command-args>"),
        claude_line("user", text("[Request interrupted by user]")),
        claude_line("user", "NO", origin={"kind": "task-notification"}),
        claude_line("assistant", text("NO")),
        claude_line("user", "Yes<system-reminder>NO</system-reminder>\n<wiki-notes>\nNO\n</wiki-notes>"),
        claude_line("user", "Yes", uuid="again"),
    )
    jsonl(file.with_name("empty.jsonl"), {"type": "summary", "summary": "NO"})
    assert wiki.import_transcripts(tmp_path / "projects", dry_run=True).turns == 5
    assert not (home / ".openclaw").exists()

    result = wiki.import_transcripts(tmp_path / "projects")
    assert (result.files, result.warnings) == (2, [])
    first, *rest = recorded(home)
    assert first.startswith("User: I use vim.") and KEY not in first
    assert rest == ["Assistant: Noted.", "User: 我也用 tmux。", "User: Yes", "User: Yes"]
    assert wiki.search("vim", corpus="memory").results

    resumed = file.with_name("fork.jsonl")
    resumed.write_bytes(b'{"type": "summary"}\n' + file.read_bytes())
    assert wiki.import_transcripts(resumed).turns == 0


def test_codex_sessions_of_both_ages(wiki, home, tmp_path):
    def event(**payload):
        return {"type": "event_msg", "timestamp": AT, "payload": payload}

    injected = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": "NO"}]}
    in_editor = "# Context from my IDE setup:\n\n## Open tabs:\n- NO\n\n## My request for Codex:\nI use zsh."
    jsonl(
        tmp_path / "s/a.jsonl",
        {"type": "session_meta", "payload": {"source": "cli"}},
        {"type": "response_item", "payload": injected},
        codex_line("UserMessage", "I use vim."),
        codex_line("Reasoning", "NO"),
        codex_line("AgentMessage", "Noted."),
        {"type": "compacted", "payload": {"message": "NO"}},
    )
    jsonl(
        tmp_path / "s/b.jsonl",
        event(type="user_message", message=in_editor),
        event(type="agent_message", message="Good."),
    )
    spawned = [{"type": "session_meta", "payload": {"source": {"subagent": "review"}}}]
    for more in ([], [codex_line("UserMessage", "NO")]):  # also when it is read in two goes
        jsonl(tmp_path / "s/c.jsonl", *spawned, *more)
        wiki.import_transcripts(tmp_path / "s")
    assert recorded(home) == ["User: I use vim.", "Assistant: Noted.", "User: I use zsh.", "Assistant: Good."]


@pytest.mark.parametrize("form", ["file", "folder", "zip", "utf-16"])
def test_the_export_of_claude_ai(wiki, home, tmp_path, form):
    blocks = [{"type": "tool_result", "content": text("NO")}, *text("Noted.")]
    messages = [
        {"sender": "human", "text": "I use vim.", "attachments": [{"extracted_content": "NO"}]},
        {"sender": "assistant", "text": "NO Noted.", "content": blocks},
        {"sender": "human", "text": "NO", "created_at": "one day"},
    ]
    file = tmp_path / "export/conversations.json"
    file.parent.mkdir()
    chats = [{"uuid": "c", "created_at": AT, "chat_messages": messages}, None]
    file.write_text(json.dumps(chats, indent=1), encoding="utf-16" if form == "utf-16" else "utf-8-sig")
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.write(file, file.name)
    result = wiki.import_transcripts({"folder": file.parent, "zip": tmp_path / "data.zip"}.get(form, file))
    assert recorded(home) == ["User: I use vim.", "Assistant: Noted."]
    assert re.search("skipped.*: 1", result.warnings[0])
    assert wiki.import_transcripts(file).turns == 0


def test_chatgpts_export_is_sent_to_its_own_command(wiki, tmp_path):
    (tmp_path / "conversations.json").write_text('[{"mapping": {}}]', encoding="utf-8")
    with pytest.raises(WikiError, match="chatgpt import"):
        wiki.import_transcripts(tmp_path / "conversations.json")


def test_a_tag_that_is_only_talked_of_stays():
    asked = "What is <system-reminder> for? " * 3
    assert without_injected(f"{asked}\n<hook_context>cut short") == asked.strip()


@pytest.mark.parametrize(
    "inside", ["<{0}>NO</{0}> NO", "NO </{0}> NO", "<{0}>NO</{0}> NO <{0}>NO</{0}> NO </{0}> NO"]
)
@pytest.mark.parametrize("tag", ["system-reminder", "bash-stdout"])
def test_output_that_quotes_its_own_tag_is_left_out_whole(tag, inside):
    block = f"<{tag}>{inside.format(tag)}</{tag}>"
    assert without_injected(f"{block}I use vim.{block}") == "I use vim."


def test_capture_works_off_a_long_backlog_over_several_turns(wiki, home, tmp_path):
    """Read in one go, it would outlast the hook on every turn."""
    output = claude_line("user", [{"type": "tool_result", "content": "NO " * 2_000_000}])
    file = jsonl(tmp_path / "long.jsonl", claude_line("user", "One."), output, claude_line("user", "Two."))
    event = {"hook_event_name": "Stop", "transcript_path": str(file)}
    assert [wiki.hook(event, capture=True).captured for _ in range(3)] == [1, 1, 0]
    assert recorded(home) == ["User: One.", "User: Two."]
