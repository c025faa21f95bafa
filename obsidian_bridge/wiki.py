"""The public Python API. It only wires and delegates, and imports each operation when it is first used."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from obsidian_bridge.changes.believed import as_believed
from obsidian_bridge.changes.locking import recover_if_crashed
from obsidian_bridge.results.progress import Progress, silent
from obsidian_bridge.session.calls import Calls
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.settings_files import find_vault

if TYPE_CHECKING:
    import threading

    from obsidian_bridge.config.settings import Corpus, VaultMode
    from obsidian_bridge.errors import WikiError
    from obsidian_bridge.operations.dream import DreamResult, ExplainResult, UndoResult
    from obsidian_bridge.operations.idle_judging import IdleJudging
    from obsidian_bridge.ops import Op
    from obsidian_bridge.pages.model import RenderMode
    from obsidian_bridge.results.apply import ApplyResult
    from obsidian_bridge.results.history import BeliefChanges, HistoryResult
    from obsidian_bridge.results.hosts import HookResult, Registrations
    from obsidian_bridge.results.imports import BridgeResult, ImportResult, TranscriptsResult
    from obsidian_bridge.results.lint import (
        CompileResult,
        DashboardResult,
        LintResult,
        ReviewQueue,
        UnjudgedPairs,
    )
    from obsidian_bridge.results.listing import PageList
    from obsidian_bridge.results.obsidian import ObsidianReport, OpenResult, RunResult
    from obsidian_bridge.results.pages import DigestResult, MemoryText, PageResult
    from obsidian_bridge.results.recall import RecallResult
    from obsidian_bridge.results.remote import NewToken, RevokedToken, TokenList
    from obsidian_bridge.results.search import SearchFilters, SearchResults
    from obsidian_bridge.results.status import DoctorResult, ModelResult, StatusResult
    from obsidian_bridge.results.sync import InitResult, SyncResult

StrPath = str | os.PathLike[str]


class Wiki:
    """A vault. Safe to share between threads, and with other processes.

    Every method raises `WikiError` on failure, and returns an object with `warnings` and `to_json()`.
    """

    def __init__(
        self,
        vault: StrPath | None = None,
        *,
        config: StrPath | None = None,
        actor: str | None = None,
        agent: str | None = None,
        as_agent: bool = False,
        read_only: bool = False,
        watch: bool = False,
        progress: Progress = silent,
    ) -> None:
        """Without `vault`, it is found as the command line finds it.

        `as_agent` applies the `agents` settings; naming an `agent` implies it. `watch` suits a process
        that makes many calls: it follows file events instead of walking the vault before each one.
        """
        config_file = Path(config).expanduser().resolve() if config else None
        self._ctx = Context(
            find_vault(Path(vault) if vault else None, config_file, agent),
            as_believed,
            config=config_file,
            actor=actor or os.environ.get("OBSIDIAN_BRIDGE_ACTOR") or agent,
            as_agent=as_agent or agent is not None,
            read_only=read_only,
            watch=watch,
            progress=progress,
        )
        self._agent = agent
        self._calls = Calls(self._ctx, recover_if_crashed)

    @property
    def path(self) -> Path:
        return self._ctx.vault.root

    def close(self) -> None:
        if judging := self.__dict__.pop("_idle_judging", None):
            judging.close()
        self._calls.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    # Reading

    def search(
        self,
        query: str,
        *,
        max_results: int = 10,
        offset: int = 0,
        corpus: Corpus | None = None,
        mode: str = "auto",
        backend: str | None = None,
        filters: SearchFilters | None = None,
        explain: bool = False,
        rerank: bool | None = None,
        at: str | None = None,
    ) -> SearchResults:
        """The best pages for the query, one result a page. `at` keeps to the claims that were true then."""
        from obsidian_bridge.operations.search import search

        return self._calls.read(
            search,
            query,
            max_results=max_results,
            offset=offset,
            corpus=corpus,
            mode=mode,
            backend=backend,
            filters=filters,
            explain=explain,
            rerank=rerank,
            at=at,
        )

    def recall(
        self,
        query: str,
        *,
        max_claims: int = 10,
        max_chars: int = 2000,
        exclude: Collection[str] = (),
        quick: bool = False,
        at: str | None = None,
    ) -> RecallResult:
        """The claims and passages that bear on a question or a whole prompt; nothing if none does.

        They are those that hold now, or `at` a day, a month or a year.
        `exclude` takes the `shown` of earlier replies. `quick` is for a hook: it takes a prompt of any
        length, and gives less or nothing, with a warning, rather than download, build an index or wait.
        """
        from obsidian_bridge.operations.recall.answer import recall, recall_quickly

        call, work = (self._calls.run, recall_quickly) if quick else (self._calls.read, recall)
        return call(work, query, max_claims=max_claims, max_chars=max_chars, exclude=exclude, at=at)

    def list(
        self,
        *,
        kinds: Sequence[str] = (),
        tags: Sequence[str] = (),
        folders: Sequence[str] = (),
        uncited: bool = False,
        orphans: bool = False,
        cursor: str | None = None,
        limit: int = 100,
    ) -> PageList:
        """Pages by path. `uncited`: sources that no claim cites. `orphans`: pages that none links to."""
        from obsidian_bridge.operations.listing import list_pages

        return self._calls.read(
            list_pages, kinds, tags, folders, uncited=uncited, orphans=orphans, cursor=cursor, limit=limit
        )

    def related(self, lookup: str, *, max_results: int = 10) -> SearchResults:
        """The pages most like this one."""
        from obsidian_bridge.operations.search import related

        return self._calls.read(related, lookup, max_results=max_results)

    def get(
        self,
        lookup: str,
        *,
        from_line: int = 1,
        lines: int | None = None,
        as_of: str | None = None,
        corpus: Corpus | None = None,
    ) -> PageResult:
        """A page by its id, path, title or alias, or by a claim's id; with `as_of`, at a date or commit."""
        from obsidian_bridge.operations.get import get

        return self._calls.read(get, lookup, from_line=from_line, lines=lines, as_of=as_of, corpus=corpus)

    def history(
        self,
        lookup: str | None = None,
        *,
        since: str | None = None,
        actor: str | None = None,
        limit: int = 50,
        offset: int = 0,
    ) -> HistoryResult:
        """Who changed what, when and why, newest first: in the vault, on a page, or of a claim."""
        from obsidian_bridge.operations.history import history

        return self._calls.read(history, lookup, since=since, actor=actor, limit=limit, offset=offset)

    def belief_changes(
        self, since: str, until: str | None = None, *, lookup: str | None = None, actor: str | None = None
    ) -> BeliefChanges:
        """The net difference in claims between two dates or commits, or an `actor`'s part of it."""
        from obsidian_bridge.operations.history import belief_changes

        return self._calls.read(belief_changes, since, until, lookup=lookup, actor=actor)

    def digest(self, *, max_chars: int = 2800) -> DigestResult:
        """The most important claims, disputes and open questions, for an agent's prompt."""
        from obsidian_bridge.operations.digest import digest

        return self._calls.read(digest, max_chars=max_chars)

    # Writing

    def init(
        self, *, url: str | None = None, mode: VaultMode | None = None, render_mode: RenderMode | None = None
    ) -> InitResult:
        """Make the folder a vault, cloning `url` first if it is given. Safe to repeat."""
        from obsidian_bridge.operations.init import init

        return self._calls.bare(init, url=url, mode=mode, render_mode=render_mode)

    def apply(
        self,
        *operations: Op | Mapping[str, Any],
        reason: str | None = None,
        actor: str | None = None,
        dry_run: bool = False,
        expect: str | None = None,
    ) -> ApplyResult:
        """Land the operations as one commit, or none of them. A mapping is `wiki_apply`'s form of one.

        `expect` is the revision that the first operation's page must still have.
        """
        from obsidian_bridge.operations.apply.batch import apply

        call = self._calls.read if dry_run else self._calls.run
        return call(apply, operations, reason=reason, actor=actor, dry_run=dry_run, expect=expect)

    def ingest(
        self,
        *sources: StrPath,
        title: str | None = None,
        actor: str | None = None,
        dry_run: bool = False,
        allow_secrets: bool = False,
    ) -> ImportResult:
        """Bring files, folders or URLs into `sources/`.

        What looks like a secret stops the import with `secret-found`, unless `allow_secrets` is set.
        """
        from obsidian_bridge.operations.ingest import ingest

        names = [os.fspath(source) for source in sources]
        return self._calls.read(
            ingest, names, title=title, actor=actor, dry_run=dry_run, allow_secrets=allow_secrets
        )

    def ingest_text(
        self,
        text: str,
        title: str,
        *,
        actor: str | None = None,
        dry_run: bool = False,
        allow_secrets: bool = False,
    ) -> ImportResult:
        """Store Markdown or plain text as a source."""
        from obsidian_bridge.operations.ingest import ingest_text

        return self._calls.read(
            ingest_text, text, title, actor=actor, dry_run=dry_run, allow_secrets=allow_secrets
        )

    def import_chatgpt(self, export: StrPath, *, dry_run: bool = False) -> ImportResult:
        """Import a ChatGPT data export, one redacted page a conversation."""
        from obsidian_bridge.operations.ingest import import_chatgpt

        return self._calls.read(import_chatgpt, Path(export), dry_run=dry_run)

    def import_okf(
        self,
        bundle: StrPath,
        *,
        dry_run: bool = False,
        allow_secrets: bool = False,
    ) -> ImportResult:
        """Import an Open Knowledge Format bundle. `allow_secrets` is as for `ingest`."""
        from obsidian_bridge.operations.ingest import import_okf

        return self._calls.read(import_okf, Path(bundle), dry_run=dry_run, allow_secrets=allow_secrets)

    def sync(self, *, allow: Sequence[StrPath] = (), restore: bool = False) -> SyncResult:
        """Commit the person's edits, exchange commits with the remote if there is one, and compile.

        What looks like an accident is `held`. `allow` lets those files or folders through, and `restore`
        brings held deletions back from Git.
        """
        from obsidian_bridge.operations.sync import sync

        paths = [os.fspath(path) for path in ([allow] if isinstance(allow, str | os.PathLike) else allow)]
        return self._calls.run(sync, allow=paths, restore=restore)

    def watch(self, report: Callable[[SyncResult | WikiError], None], stop: threading.Event) -> None:
        """Sync after edits and at an interval, reporting each outcome, until `stop` is set."""
        from obsidian_bridge.operations.watch import watch

        self.judge_when_idle()
        watch(self._ctx, self._calls, report, stop)

    # Health

    def status(self) -> StatusResult:
        from obsidian_bridge.operations.status import status

        return self._calls.read(status)

    def doctor(self, *, fix: bool = False) -> DoctorResult:
        """Check the set-up, naming the mend for each fault; with `fix`, make the mends that are safe."""
        from obsidian_bridge.operations.doctor import doctor

        return self._calls.bare(doctor, fix=fix)

    def compile(self) -> CompileResult:
        """Update the search index, `claims.jsonl` and the dashboards."""
        from obsidian_bridge.operations.compile import compile_vault

        return self._calls.read(compile_vault, quick=False)

    def lint(
        self, *, codes: str | Sequence[str] = (), thorough: bool = False, wait: bool = True
    ) -> LintResult:
        """Faults, gaps and contradictions; with `codes`, only those findings. It changes no claim.

        The judge reads for `lint.judgeSeconds`, or with `thorough` until no pair waits. Without `wait`,
        it reads in the background instead, until `close`.
        """
        from obsidian_bridge.operations.lint import lint

        result = self._calls.read(lint, codes=codes, thorough=thorough, wait=wait)
        if result.unjudged and not wait:
            self._idle_judging.request()
        return result

    def warm_up(self) -> None:
        """Load what the first search needs, and build what a hook would have no time for."""
        from obsidian_bridge.operations.digest import prepare_digest

        self.search("warm", max_results=1, corpus="wiki", backend="builtin")
        self._calls.read(prepare_digest)

    def judge_when_idle(self) -> None:
        """From now until `close`, let the local judge read waiting pairs in the background."""
        _ = self._idle_judging

    @cached_property
    def _idle_judging(self) -> IdleJudging:
        from obsidian_bridge.operations.idle_judging import IdleJudging

        return IdleJudging(self._calls)

    def unjudged_pairs(self, limit: int = 20, *, cursor: str | None = None) -> UnjudgedPairs:
        """The likeliest pairs of claims that nobody has ruled on. Answer with `Dispute` or `Dismiss`."""
        from obsidian_bridge.operations.unjudged import unjudged_pairs

        return self._calls.read(unjudged_pairs, limit=limit, cursor=cursor)

    def review_queue(self) -> ReviewQueue:
        """The proposals, disputes and stale claims that wait for a person."""
        from obsidian_bridge.operations.review import review_queue

        return self._calls.read(review_queue)

    def review_note(self) -> ReviewQueue:
        """Start or renew `Review.md`, which lists what waits. `sync` carries out what is ticked there."""
        from obsidian_bridge.operations.review_note import start_note

        return self._calls.run(start_note)

    def dashboard(self, *, html: StrPath | None = None) -> DashboardResult:
        """The vault's health in figures; with `html`, also written there as one page."""
        from obsidian_bridge.operations.dashboard import dashboard

        return self._calls.read(dashboard, html=Path(html) if html else None)

    # The agent's own memory

    def memory_get(self, path: str, *, from_line: int = 1, lines: int | None = None) -> MemoryText:
        """A file of the agent's memory folder. `search(corpus="memory")` searches it."""
        from obsidian_bridge.operations.memory import memory_get

        return self._calls.run(memory_get, path, from_line=from_line, lines=lines)

    def bridge_import(self, *, prune: bool = False, dry_run: bool = False) -> BridgeResult:
        """Mirror the agent's memory into `sources/`. Only `prune` removes pages whose file is gone."""
        from obsidian_bridge.bridge.mirror import bridge_import

        return self._calls.read(bridge_import, prune=prune, dry_run=dry_run)

    def dream(self, *, apply: bool = False) -> DreamResult:
        """Find the facts that deserve long-term memory; with `apply`, promote them."""
        from obsidian_bridge.operations.dream import dream

        return self._calls.read(dream, apply=apply)

    def dream_explain(self, candidate: str) -> ExplainResult:
        """One candidate's signals against the gates."""
        from obsidian_bridge.operations.dream import explain

        return self._calls.read(explain, candidate)

    def dream_undo(self, run: str | None = None) -> UndoResult:
        """Take a run back; by default, the last."""
        from obsidian_bridge.operations.dream import undo

        return self._calls.read(undo, run)

    def import_transcripts(self, *paths: StrPath, dry_run: bool = False) -> TranscriptsResult:
        """Turn hosts' transcripts into redacted notes that dreaming reads."""
        from obsidian_bridge.operations.transcripts import import_transcripts

        return self._calls.read(import_transcripts, list(map(Path, paths)), dry_run=dry_run)

    # Remote callers

    def create_token(self, name: str, *, read_only: bool = False) -> NewToken:
        """A token for `serve`, whose writes are recorded under `name`. Only its hash is kept."""
        from obsidian_bridge.operations.tokens import create_token

        return self._calls.run(create_token, name, read_only=read_only)

    def list_tokens(self) -> TokenList:
        from obsidian_bridge.operations.tokens import list_tokens

        return self._calls.run(list_tokens)

    def revoke_token(self, name: str) -> RevokedToken:
        """End a token and the OAuth grants made with it, from the next request on."""
        from obsidian_bridge.operations.tokens import revoke_token

        return self._calls.run(revoke_token, name)

    # The agent's host

    def connect(
        self,
        host: str | None = None,
        *,
        write: bool = False,
        remove: bool = False,
        capture: bool = False,
        read_only: bool = False,
    ) -> Registrations:
        """The steps that register this vault with a host. `write` takes them, and `remove` undoes that."""
        from obsidian_bridge.operations.connect import connect

        return self._calls.bare(
            connect, host, self._agent, write=write, remove=remove, capture=capture, read_only=read_only
        )

    def hook(self, event: Mapping[str, Any], *, capture: bool = False) -> HookResult:
        """The context to add for a host's event. Unlike the command, it has no time limit, and raises."""
        from obsidian_bridge.operations.hook import hook

        return self._calls.run(hook, event, capture=capture)

    # The embedding model

    def model(self) -> ModelResult:
        from obsidian_bridge.operations.model import model_status

        return self._calls.bare(model_status)

    def use_model(self, name: str) -> ModelResult:
        """Choose a hub name, a folder, or `none`."""
        from obsidian_bridge.operations.model import use_model

        return self._calls.bare(use_model, name)

    def download_model(self, name: str | None = None) -> ModelResult:
        from obsidian_bridge.operations.model import download_model

        return self._calls.bare(download_model, name)

    def distill_model(self, name: str, output: StrPath | None = None) -> ModelResult:
        """Make a model from a sentence-transformers one. Needs the `distill` extra."""
        from obsidian_bridge.operations.model import distill_model

        return self._calls.bare(distill_model, name, Path(output) if output else None)

    # The Obsidian app

    def obsidian_status(self) -> ObsidianReport:
        from obsidian_bridge.operations.obsidian import obsidian_status

        return self._calls.run(obsidian_status)

    def obsidian_open(self, lookup: str) -> OpenResult:
        from obsidian_bridge.operations.obsidian import obsidian_open

        return self._calls.read(obsidian_open, lookup)

    def obsidian_run(self, arguments: Sequence[str]) -> RunResult:
        """Run a command of Obsidian's own CLI on this vault."""
        from obsidian_bridge.operations.obsidian import obsidian_run

        return self._calls.run(obsidian_run, arguments)
