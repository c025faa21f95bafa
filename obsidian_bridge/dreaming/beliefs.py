"""Holds a fact against the wiki's claims, and adds promoted facts to them."""

from __future__ import annotations

from functools import partial

from obsidian_bridge.approval.writes import apply_or_propose
from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.changes.link_capture import sparing_links
from obsidian_bridge.conflicts.detect import conflicts_with_text
from obsidian_bridge.conflicts.subjects import is_subject, pages_named_in
from obsidian_bridge.dreaming.facts import Fact
from obsidian_bridge.dreaming.memory_file import as_text
from obsidian_bridge.dreaming.runs import Run
from obsidian_bridge.memory.workspace import Workspace
from obsidian_bridge.pages.claims.edit import set_claims
from obsidian_bridge.pages.edit import new_page
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.pages.names import new_claim_id, without_extension
from obsidian_bridge.results.dreaming import CandidateInfo
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.runnable import disarm
from obsidian_bridge.vault.policy import Policy

_NO_SUBJECT = Page("memory", "note.memory", "note", "", "")


def objection(ctx: Context, fact: Fact) -> str | None:
    """Words the believed claim that the fact contradicts, if there is one."""
    for text in dict.fromkeys((fact.statement, fact.body)):
        for conflict in conflicts_with_text(ctx, _subject(ctx, fact.statement) or _NO_SUBJECT, text):
            if conflict.kind != "contradiction":
                continue
            held = conflict.b
            if _agents(ctx).hides(held.path):  # agents read the diary
                return "It contradicts a claim in a folder that is hidden from agents."
            return f"It contradicts {held.claim.id} in {held.path}, “{held.claim.text}”: {conflict.reason}."
    return None


def write_claims(ctx: Context, run: Run) -> str | None:
    """One commit: a source page that quotes the facts, and a claim for each that the wiki lacks."""
    root, vault = ctx.part(Workspace).root, ctx.vault.root
    if root.is_relative_to(vault) and _agents(ctx).hides(root.relative_to(vault).as_posix()):
        ctx.warn("No claims were written, since the workspace is in a folder that is hidden from agents.")
        return None
    reason = "The agent kept recalling these facts."
    actor = ctx.actor or "dream"
    plan = partial(_stage, run=run)
    return apply_or_propose(ctx, "dream", plan, by_agent=True, actor=actor, reason=reason).commit


def _stage(draft: Draft, run: Run) -> None:
    ctx = draft.ctx
    new = [(each, page) for each in run.promoted if _is_new(ctx, each, page := _subject(ctx, each.text))]
    if not new:
        return
    title = f"Promoted memory {run.id}"
    path, page_id = draft.free_place("source", title)
    path = sparing_links(draft, path, "source", ctx.catalogue.files_named)
    quoted = [f"- {as_text(each.text)} ({as_text(each.sources[0])})" for each, _ in new]
    fields = {
        "pageType": "source",
        "id": page_id,
        "title": title,
        "sourceType": "dream",
        "updated": draft.today,
    }
    draft.write(path, new_page(fields, disarm("\n".join([f"# {title}", "", *quoted]))))
    source = f"[[{without_extension(path)}]]" if draft.style.render_mode == "obsidian" else path
    for each, subject in new:
        is_open = subject and subject.writable and ctx.policy.may_write(subject.path)
        page = draft.page(
            subject.path if subject and is_open and not _agents(ctx).hides(subject.path) else path
        )
        claim_id = new_claim_id(page.id, each.text, {claim.id for claim in page.claims})
        claim = Claim(claim_id, disarm(each.text), sources=(source,), updated=draft.today)
        draft.write(page.path, set_claims(page, [*page.claims, claim], draft.style))
    draft.subject = f"Promote {len(new)} fact{'s' * (len(new) > 1)} from the agent's memory"


def _is_new(ctx: Context, fact: CandidateInfo, subject: Page | None) -> bool:
    return not conflicts_with_text(ctx, subject or _NO_SUBJECT, fact.text)


def _subject(ctx: Context, text: str) -> Page | None:
    """The entity or concept that the text names first."""
    pages = [page for page in pages_named_in(ctx, text) if is_subject(page)]
    return min(pages, key=lambda page: _mention(page, text.lower()), default=None)


def _mention(page: Page, text: str) -> tuple[int, int]:
    names = [name.lower() for name in (page.title, *page.aliases)]
    return min(((text.find(name), -len(name)) for name in names if name in text), default=(len(text), 0))


def _agents(ctx: Context) -> Policy:
    return Policy(ctx.settings.agents)
