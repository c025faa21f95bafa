"""Commits the person's edits, exchanges commits with the remote, then indexes and compiles."""

from __future__ import annotations

import random
import time
from collections.abc import Sequence

from obsidian_bridge.changes import held
from obsidian_bridge.changes.locking import writing
from obsidian_bridge.changes.recording import record_edits
from obsidian_bridge.errors import WikiError, as_wiki_error
from obsidian_bridge.git.remote import Remote, Upstream, find_upstream
from obsidian_bridge.git.repo import DETACHED, DETACHED_HINT
from obsidian_bridge.git.sync_state import save_sync_state
from obsidian_bridge.lint.dispute_records import record_paths
from obsidian_bridge.lint.news import new_contradictions
from obsidian_bridge.operations.compile import compile_vault
from obsidian_bridge.operations.dashboard import refresh_dashboards
from obsidian_bridge.results.sync import Commit, SyncResult
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import FileChangedError
from obsidian_bridge.vault.lock import locked

_ROUNDS = 6


def sync(ctx: Context, *, allow: Sequence[str] = (), restore: bool = False) -> SyncResult:
    ctx.policy.check_writable()
    ctx.repo.require()
    if ctx.policy.is_agent and (allow or restore):
        raise WikiError("forbidden", "Agents may not decide about held files.", "Ask the vault's owner.")
    if allowed := held.vault_paths(ctx, allow):
        held.warn_of_needless_allows(ctx, allowed)
    upstream = find_upstream(ctx.repo, ctx.settings.sync.remote)
    result = SyncResult(has_remote=upstream is not None)
    failure = None
    try:
        commits, gate = record_edits(ctx, allowed)
        _note(ctx, result, commits)
        if restore:
            with writing(ctx):
                result.restored = held.restore(ctx)
        with ctx.optional("Disputes that have lost a side were not settled"):
            _settle_disputes(ctx, result)
        if ctx.settings.vault_mode == "bridge":
            _mirror_memory(ctx, result)
        if upstream:
            _exchange(ctx, upstream, result)
        elif not ctx.repo.prefix and (remotes := ctx.repo.run("remote").decode().split()):
            unpushed = f"With no upstream branch, nothing was pushed. Run `git push -u {remotes[0]} HEAD`."
            ctx.warn(f"{DETACHED} {DETACHED_HINT}" if ctx.repo.is_detached else unpushed)
        if _settle_ticks(ctx, result) and upstream:  # after the pull, to go by every device's ticks
            _exchange(ctx, upstream, result)
        _commit_tracked_reports(ctx, upstream, result)
    except (WikiError, OSError) as error:
        failure = as_wiki_error(error)
        ctx.refresh()
        _settle_ticks(ctx, result)  # the owner's answers do not wait for the network
    compiled = compile_vault(ctx)  # also after a failure: search must not wait for the network
    save_sync_state(ctx.vault, ctx.now(), failure.message if failure else None, upstream)
    if failure:
        raise failure
    result.pages, result.claims = compiled.pages, compiled.claims
    # A second look at every file could only find what was saved meanwhile, which is the next sync's.
    result.held = held.report(ctx, None if gate.held or result.pulled else gate)
    with ctx.optional("New contradictions are not listed"):
        result.contradictions = new_contradictions(ctx)
    return result


def _settle_disputes(ctx: Context, result: SyncResult) -> None:
    if record_paths(ctx.vault) or ctx.catalogue.paths_with_status("contested"):  # or spare loading the ops
        from obsidian_bridge.operations.apply.settling import settle_after_edits

        if commit := settle_after_edits(ctx, edited=result.committed):
            _note(ctx, result, [commit])


def _mirror_memory(ctx: Context, result: SyncResult) -> None:
    from obsidian_bridge.bridge.mirror import bridge_import

    with ctx.optional("The agent's memory was not mirrored"):
        mirrored = bridge_import(ctx, prune=False, dry_run=False)
        _note(ctx, result, [mirrored.commit] if mirrored.commit else [])


def _settle_ticks(ctx: Context, result: SyncResult) -> bool:
    """Whether anything was committed."""
    commits = []
    with ctx.optional("Review.md was not renewed"):
        if not ctx.policy.is_agent and ctx.has_review_note():
            from obsidian_bridge.operations.review_note import settle_ticks

            _note(ctx, result, commits := settle_ticks(ctx))
    return bool(commits)


def _commit_tracked_reports(ctx: Context, upstream: Upstream | None, result: SyncResult) -> None:
    """Reports are normally ignored by Git. Where they are tracked, only a sync may change them."""
    commit = None
    with ctx.optional("The dashboards were not refreshed"):
        commit = refresh_dashboards(ctx, quick=True, commit=True)
    if commit:
        _note(ctx, result, [commit])
        if upstream:
            _exchange(ctx, upstream, result)


def _exchange(ctx: Context, upstream: Upstream, result: SyncResult) -> None:
    with locked(ctx.vault.local_dir / "sync.lock"):
        remote = Remote(ctx.vault, ctx.repo, upstream, ctx.settings.sync.timeout_seconds)
        for round_number in range(_ROUNDS):
            time.sleep(random.uniform(0, 0.2 * round_number))  # or two devices could collide for ever
            try:
                if _one_round(ctx, remote, result):
                    return
            except FileChangedError:  # the person is typing in a page that the remote changed too
                _note(ctx, result, record_edits(ctx).commits)
            except WikiError as error:
                error.hint = f"Your work is safe on this device. {error.hint}"
                raise
    raise WikiError("sync-overtaken", "The remote or a page kept changing during the sync.", "Sync again.")


def _one_round(ctx: Context, remote: Remote, result: SyncResult) -> bool:
    """Whether this device and the remote ended level."""
    theirs = remote.fetch()
    if theirs and ctx.repo.attempt("merge-base", "--is-ancestor", theirs, "HEAD").status != 0:
        from obsidian_bridge.changes.pull import pull

        with writing(ctx):
            _note(ctx, result, record_edits(ctx).commits)
            pulled = pull(ctx, theirs, remote.upstream.tracking.removeprefix("refs/remotes/"))
            result.pulled |= pulled.changed
            result.conflicts += pulled.conflicts
            ctx.reload_settings()
            ctx.refresh()
            _note(
                ctx, result, record_edits(ctx).commits
            )  # a block that plain Git committed is reconciled here
    ours = ctx.repo.head()
    if ours is None or ours == theirs:
        return True
    result.pushed = remote.push(ours)
    return result.pushed


def _note(ctx: Context, result: SyncResult, commits: list[str]) -> None:
    for commit in commits:
        subject = ctx.repo.run("log", "-1", "--format=%s", commit).decode(errors="replace").strip()
        result.commits.append(Commit(commit, subject))
        result.committed = True
