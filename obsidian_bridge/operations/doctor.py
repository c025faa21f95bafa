"""Checks the set-up, and names the mend for each fault. `lint` is the one that judges content."""

from __future__ import annotations

import shutil
import time
from collections.abc import Callable, Iterator
from typing import Literal

from obsidian_bridge.bridge.status import bridge_faults
from obsidian_bridge.changes import held
from obsidian_bridge.changes.gate import Gate
from obsidian_bridge.changes.locking import recover_if_crashed, require_no_merge
from obsidian_bridge.errors import WikiError, as_wiki_error
from obsidian_bridge.git.repo import DETACHED, DETACHED_HINT
from obsidian_bridge.git.runner import LOCK_WAIT_SECONDS
from obsidian_bridge.git.sync_state import read_sync_state
from obsidian_bridge.hosts.faults import hook_findings, host_findings
from obsidian_bridge.hosts.hook_runner import failure_file
from obsidian_bridge.obsidian import setup
from obsidian_bridge.obsidian.probe import probe
from obsidian_bridge.operations import left_out
from obsidian_bridge.operations.compile import compile_vault
from obsidian_bridge.operations.exposure import committed_by_accident, drive_advice
from obsidian_bridge.operations.init import init, missing_ignore_lines
from obsidian_bridge.operations.search import search_status
from obsidian_bridge.operations.status import skipped_pages
from obsidian_bridge.results.status import Check, DoctorResult
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.guards import guard_faults
from obsidian_bridge.vault.folder import CONFIG_FILE

_FIX = "Run `obsidian-bridge doctor --fix`."
_LOW_DISK_BYTES = 50_000_000


def doctor(ctx: Context, *, fix: bool) -> DoctorResult:
    checks = _run(ctx, "vault", _vault)
    fixed: list[str] = []
    if ctx.vault.exists:
        if fix:
            with ctx.optional("Not everything could be mended"):
                fixed += init(ctx).files
                if not ctx.catalogue.is_sound():
                    ctx.index.discard()
                    ctx.refresh()
                    fixed.append("the index")
                compile_vault(ctx)
                failure_file(ctx.vault).unlink(missing_ok=True)
            checks = _run(ctx, "vault", _vault)
        for name, check in _CHECKS.items():
            checks += _run(ctx, name, check)
    return DoctorResult(healthy=all(check.level != "error" for check in checks), checks=checks, fixed=fixed)


_Finding = tuple[Literal["ok", "warning", "error"], str, str]


def _run(ctx: Context, name: str, check: Callable[[Context], Iterator[_Finding]]) -> list[Check]:
    try:
        found = [Check(name, *finding) for finding in check(ctx)]
    except (WikiError, OSError) as failure:
        error = as_wiki_error(failure)
        return [Check(name, "error", error.message, error.hint)]
    return [check for check in found if check.level != "ok"] or found


def _vault(ctx: Context) -> Iterator[_Finding]:
    ctx.vault.require()
    yield "ok", str(ctx.vault.root), ""
    if ctx.vault.read(CONFIG_FILE) is None:
        yield "error", f"{CONFIG_FILE} is missing.", _FIX
    if shutil.disk_usage(ctx.vault.root).free < _LOW_DISK_BYTES:
        yield "error", "The disk is nearly full.", "Free some space."


def _settings(ctx: Context) -> Iterator[_Finding]:
    yield "ok", "valid", ""
    for warning in ctx.settings_warnings:
        yield "error", warning, ""
    if not ctx.settings.enabled:
        yield "error", "This vault is switched off.", "Remove `enabled: false` from its settings."
    for fault in guard_faults(ctx):
        refusal = " Agents are refused meanwhile." if fault.refuses else ""
        yield "error" if fault.refuses else "warning", fault.message + refusal, fault.hint


def _git(ctx: Context) -> Iterator[_Finding]:
    ctx.repo.require()
    recover_if_crashed(ctx)
    require_no_merge(ctx)
    yield "ok", f"commits as {ctx.repo.person.name}", ""
    if ctx.repo.is_detached:
        yield "warning", DETACHED, DETACHED_HINT
    lock = ctx.repo.git_dir / "index.lock"
    if lock.exists() and time.time() - lock.stat().st_mtime > LOCK_WAIT_SECONDS:
        yield "error", f"{lock} blocks every commit.", "If no Git program is running, delete that file."
    if missing := missing_ignore_lines(ctx):
        yield "warning", f".gitignore lacks {', '.join(missing)}.", _FIX
    if ctx.repo.tracks(".openclaw-wiki/local") or ctx.repo.tracks(".openclaw-wiki/cache"):
        hint = (
            "Run `git rm -r --cached --ignore-unmatch .openclaw-wiki/local .openclaw-wiki/cache`, and commit."
        )
        yield "error", "Git tracks files that belong to one device.", hint
    gate = Gate(ctx)
    if gate.passed:
        yield "warning", f"Files with uncommitted edits: {len(gate.passed)}.", "Run `obsidian-bridge sync`."
    for message, hint in (*held.explained(ctx, gate.listed()), *committed_by_accident(ctx)):
        yield "warning", message, hint
    if error := read_sync_state(ctx.vault, ctx.repo, only_if_failed=True).last_error:
        yield "error", f"The last sync failed: {error}", "Run `obsidian-bridge sync` again."


def _drives(ctx: Context) -> Iterator[_Finding]:
    for is_safe, message, hint in drive_advice(ctx):
        yield "ok" if is_safe else "warning", message, hint


def _pages(ctx: Context) -> Iterator[_Finding]:
    ctx.refresh()
    if not ctx.catalogue.is_sound():
        yield "error", "The index is damaged.", _FIX
        return
    yield "ok", f"{sum(ctx.catalogue.page_counts().values())} indexed", ""
    for path in ctx.catalogue.conflict_copies():
        yield "warning", f"{path} is a sync program's conflict copy.", "Merge it by hand, and delete it."
    for page in skipped_pages(ctx):
        yield "error", f"{page.path}, line {page.line}: {page.reason}", "Mend the page in an editor."


def _set_aside(ctx: Context) -> Iterator[_Finding]:
    if message := left_out.set_aside(ctx):
        yield "ok", message, ""


def _left_out(ctx: Context) -> Iterator[_Finding]:
    if message := left_out.symlinks(ctx):
        yield "warning", message, left_out.SYMLINK_HINT
    for fault in left_out.setting_faults(ctx):
        yield "warning", fault, "Mend it in Obsidian's settings."


def _search(ctx: Context) -> Iterator[_Finding]:
    status = search_status(ctx)
    if status.problem:
        yield "warning", status.problem, "See `obsidian-bridge model`."
    yield "ok", f"{status.backend}, {f'model {status.model}' if status.model else 'by keyword only'}", ""


def _bridge(ctx: Context) -> Iterator[_Finding]:
    if ctx.settings.vault_mode == "bridge":
        yield "ok", f"mirrors {ctx.settings.bridge.workspace}", ""
        yield from bridge_faults(ctx)


def _obsidian(ctx: Context) -> Iterator[_Finding]:
    status = probe(ctx.vault, ctx.settings.obsidian)
    yield "ok", "set up" if status.enabled else "switched off", ""
    if missing := setup.missing(ctx.vault, ctx.settings):
        yield "warning", f"Missing or out of date: {', '.join(missing)}.", _FIX
    if status.enabled and status.requested and not status.available:
        hint = "Only the `obsidian` commands need it: turn on Settings > General > Command line interface."
        yield "warning", "Obsidian's own CLI was not found.", hint


_CHECKS = {
    "settings": _settings,
    "git": _git,
    "drives": _drives,
    "pages": _pages,
    "aside": _set_aside,
    "left out": _left_out,
    "search": _search,
    "bridge": _bridge,
    "obsidian": _obsidian,
    "hosts": host_findings,
    "hook": hook_findings,
}
