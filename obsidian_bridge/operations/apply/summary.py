"""Keeps what a person typed into a synthesis's summary when the summary is written again."""

from __future__ import annotations

from contextlib import suppress

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.git.lineage import dated_versions
from obsidian_bridge.imports.typed_text import typed_text, with_kept_text
from obsidian_bridge.pages.blocks import GENERATED, DamagedBlockError, read_block
from obsidian_bridge.pages.model import Page

# The commits that can write a summary whole.
_WRITING_OPS = ("create_synthesis", "batch", "approve")


def with_typed_text_in_notes(draft: Draft, page: Page, incoming: str) -> str:
    """The page's text, ready for the `incoming` summary."""
    current = read_block(page.text, GENERATED)
    on_disk = (draft.on_disk(page.path) or b"").decode(errors="replace")
    if not current or current != _summary(on_disk):  # else this same batch wrote it
        return page.text
    typed = typed_text(_as_written(draft, page) or current, current, incoming)
    if not typed:
        return page.text
    draft.ctx.warn(f"Text that was typed into the summary of {page.path} is now in its Notes.")
    return with_kept_text(page.text, f"Kept from the summary when it was rewritten on {draft.today}:", typed)


def _as_written(draft: Draft, page: Page) -> str | None:
    """The summary as its last writer left it. For a page that another program made, as first committed."""
    repo = draft.ctx.repo
    summary = commit = None
    for version, old in dated_versions(repo, page):
        earlier = _summary(old.text)
        if earlier is None:
            continue
        if commit and earlier != summary:
            op = repo.run("log", "-1", "--format=%(trailers:key=Wiki-Op,valueonly)", commit, "--")
            if op.decode(errors="replace").strip() in _WRITING_OPS:
                break
        summary, commit = earlier, version.commit
    return summary


def _summary(text: str) -> str | None:
    with suppress(DamagedBlockError):
        return read_block(text, GENERATED)
    return None
