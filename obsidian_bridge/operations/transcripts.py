"""Imports transcripts into the agent's memory, where search and dreaming find them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

import msgspec

from obsidian_bridge.config.settings import BridgeSettings
from obsidian_bridge.dreaming.files import edit, read_text, require_workspace, writing_memory
from obsidian_bridge.dreaming.session_notes import missing_turns, note_path, with_turns
from obsidian_bridge.dreaming.transcripts.jsonl import Cursor, Reading, read_transcript
from obsidian_bridge.dreaming.transcripts.turns import Message, Turn, new_turn, spoken_text
from obsidian_bridge.errors import NotFoundError, UsageError, WikiError, as_wiki_error
from obsidian_bridge.index import haste
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.results.imports import TranscriptsResult
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import read_if_present, write_atomic

_CURSORS = "transcript-cursors.json"
# OpenClaw's reset renames a transcript to `ID.jsonl.reset.TIME`. One that the user deleted stays out.
_PATTERNS = ("*.jsonl", "*.jsonl.reset.*", "*.jsonl.zst", "conversations.json", "conversations-[0-9]*.json")


def import_transcripts(ctx: Context, paths: Sequence[Path], *, dry_run: bool = False) -> TranscriptsResult:
    if ctx.policy.is_agent:
        raise WikiError("forbidden", "Agents may not import transcripts.", "Ask the vault's owner to.")
    files = _transcripts(paths)
    _prepare_workspace(ctx, dry_run=dry_run)
    result = TranscriptsResult(dry_run=dry_run)
    with nullcontext() if dry_run else writing_memory(ctx):
        cursors, turns = _cursors(ctx), []
        for file in track(files, "Reading transcripts", ctx.progress):
            if reading := _read(ctx, file, cursors, alone=len(files) == 1):
                if reading.key:
                    cursors[reading.key] = reading.cursor
                result.files += 1
                result.left_out += reading.left_out
                turns += reading.turns
            else:
                result.skipped.append(file.as_posix().encode(errors="replace").decode())
        _store(ctx, turns, cursors, result)
    return result


def capture_turn(ctx: Context, transcript: Path | None, prompt: str, reply: str) -> int:
    """Record a turn that just ended, for a hook. Returns how many messages were new.

    The transcript knows who spoke, but may lag behind the event, or be missing.
    """
    _prepare_workspace(ctx, dry_run=False)
    result = TranscriptsResult()
    with writing_memory(ctx, haste.LOCK_SECONDS):
        cursors, turns = _cursors(ctx), []
        told = [Message(False, spoken_text(prompt)), Message(True, spoken_text(reply))]
        if transcript and transcript.is_file():
            reading = read_transcript(transcript, cursors, in_haste=True)
            cursors[reading.key], turns = reading.cursor, reading.turns
            told = [] if reading.cursor.sender == "other" else told
        turns += [new_turn(message, ctx.now()) for message in told if message.text]
        _store(ctx, turns, cursors, result)
    return result.turns


def _prepare_workspace(ctx: Context, *, dry_run: bool) -> None:
    """Without OpenClaw nothing else makes the default one. A named one may be mistyped, or unmounted."""
    if ctx.settings.bridge.workspace != BridgeSettings.workspace:
        require_workspace(ctx)
    elif not dry_run:
        ctx.policy.check_writable()
        ctx.part(Workspace).root.mkdir(parents=True, exist_ok=True)


def _store(ctx: Context, turns: list[Turn], cursors: dict[str, Cursor], result: TranscriptsResult) -> None:
    by_note: dict[str, list[Turn]] = defaultdict(list)
    for turn in turns:
        by_note[note_path(turn)].append(turn)
    for path, of_day in sorted(by_note.items()):
        if new := missing_turns(read_text(ctx, path), of_day):
            result.turns += len(new)
            result.notes.append(path)
            _warn_of_unmarked(ctx, new)
            if not result.dry_run:
                edit(ctx, path, partial(with_turns, turns=new))
    # Last, so that a crash makes the next import read too much, which the turns' ids absorb.
    if not result.dry_run:
        write_atomic(ctx.part(Workspace).record_file(_CURSORS), msgspec.json.encode(cursors))


def _transcripts(paths: Sequence[Path]) -> list[Path]:
    if not paths:
        raise UsageError("bad-argument", "No transcript is named.", "Give a JSONL file, or a folder of them.")
    files = []
    for path in map(Path.expanduser, paths):
        inside = sorted(file for pattern in _PATTERNS for file in path.rglob(pattern))
        if not (found := [file for file in (path, *inside) if file.is_file()]):
            hint = "Sessions are in ~/.openclaw/agents/ID/sessions, ~/.claude/projects and ~/.codex/sessions."
            raise NotFoundError(f"There is no transcript at {path}.", hint)
        files += found
    return list(dict.fromkeys(files))


def _cursors(ctx: Context) -> dict[str, Cursor]:
    """Without them, transcripts are only read again."""
    with suppress(msgspec.DecodeError):
        saved = read_if_present(ctx.part(Workspace).record_file(_CURSORS))
        return msgspec.json.decode(saved or b"", type=dict[str, Cursor])
    return {}


def _read(ctx: Context, file: Path, cursors: dict[str, Cursor], *, alone: bool) -> Reading | None:
    from obsidian_bridge.dreaming.transcripts.claude_export import is_export, read_export

    try:
        if is_export(file):
            return read_export(ctx, file)
        reading = read_transcript(file, cursors)
    except (WikiError, OSError) as error:
        if alone:
            raise
        ctx.warn(f"Skipped: {as_wiki_error(error)}")
        return None
    if bad := reading.bad_lines:
        more = f" and {len(bad) - 1} more" if bad[1:] else ""
        ctx.warn(f"{file}: skipped line {bad[0]}{more}, as not JSON in UTF-8, or with no time or known role.")
    return reading


def _warn_of_unmarked(ctx: Context, turns: Sequence[Turn]) -> None:
    if not ctx.settings.dreaming.trust_unmarked_turns and not all(turn.verified for turn in turns):
        ctx.warn(
            "Some turns do not say whether the owner spoke. Search finds them, but dreaming skips them. "
            "If only you talk to this agent, set `dreaming.trustUnmarkedTurns: true`."
        )
