"""Takes over the pages that OpenClaw's own bridge made for this workspace."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from obsidian_bridge.bridge.artifacts import EVENTS, Artifact, without_credentials, without_dreams
from obsidian_bridge.bridge.pages import OPENCLAW_FOLDER_KEY, Mirrors, mirrors_by
from obsidian_bridge.imports.openclaw_page import openclaw_content
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.pages.blocks import SOURCE, read_block, write_block
from obsidian_bridge.pages.markdown import newline_of, with_newlines
from obsidian_bridge.pages.model import Page
from obsidian_bridge.session.context import Context


def adoptable(ctx: Context, pages: Iterable[Page], artifacts: Mapping[str, Artifact]) -> Mirrors:
    """OpenClaw's pages of this folder, or of another path whose copies mostly equal this folder's files."""
    root = ctx.part(Workspace).root
    found: Mirrors = {}
    for folder, mirrors in mirrors_by(OPENCLAW_FOLDER_KEY, pages).items():
        if "\0" not in folder and Path(folder).resolve() == root:
            found |= mirrors
        elif 2 * sum(_is_copy(ctx, page, artifacts.get(path)) for path, page in mirrors.items()) > len(
            mirrors
        ):
            found = mirrors | found
    return found


def in_our_form(page: Page, artifact: Artifact) -> str:
    """The page with OpenClaw's fenced copy as our block, less what we never mirror.

    Whatever then differs from the file may have been typed by the person, and is moved to their notes.
    """
    if read_block(page.text, SOURCE) is not None:
        return page.text
    old = openclaw_content(page.text)
    if artifact.type == EVENTS:
        kept = "\n".join(line for line in old.text.split("\n") if not line.startswith("{"))
    else:
        kept = without_credentials(without_dreams(old.text))
    block = with_newlines(write_block("", SOURCE, kept, None), newline_of(page.text))
    return page.text[: old.start] + block + page.text[old.end :]


def _is_copy(ctx: Context, page: Page, artifact: Artifact | None) -> bool:
    whole = ctx.catalogue.page(page.path)
    if not (whole and artifact and artifact.text):
        return False
    return without_dreams(openclaw_content(whole.text).text).endswith(artifact.text)
