"""An open vault: the parts that every operation is handed."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from obsidian_bridge.config.settings import Settings
from obsidian_bridge.errors import as_wiki_error
from obsidian_bridge.index.catalogue import Catalogue
from obsidian_bridge.index.index import Index
from obsidian_bridge.obsidian.exclusions import Exclusions, exclusions_signature
from obsidian_bridge.pages import review_note
from obsidian_bridge.pages.model import Page
from obsidian_bridge.results.progress import Progress, silent
from obsidian_bridge.text.excerpts import some_of
from obsidian_bridge.vault.folder import Vault
from obsidian_bridge.vault.policy import Policy
from obsidian_bridge.vault.settings_files import load_settings, settings_signature

if TYPE_CHECKING:
    from obsidian_bridge.git.repo import Repo
    from obsidian_bridge.vault.watcher import Watcher

T = TypeVar("T")


class Context:
    """Used by one thread at a time; `Wiki` sees to that."""

    settings: Settings
    policy: Policy

    def __init__(
        self,
        vault: Vault,
        complete: Callable[[Context, list[Page]], list[Page]],
        *,
        config: Path | None = None,
        actor: str | None = None,
        as_agent: bool = False,
        read_only: bool = False,
        watch: bool = False,
        progress: Progress = silent,
    ) -> None:
        """`complete` turns freshly parsed pages into those that the catalogue keeps."""
        self.vault = vault
        self.config = config
        self.actor = actor  # None: the person, by their Git identity
        self.progress = progress
        self.long_running = watch
        self.holds_lock = False
        self.warnings: list[str] = []
        self._as_agent = as_agent
        self._read_only = read_only
        self._parts: dict[Any, Any] = {}
        self._exclusions: tuple[object, Exclusions] | None = None
        self._load_settings()
        self.index = Index(
            vault.root,
            lambda: vault.cache_dir,
            complete=lambda pages: complete(self, self._with_aside(pages)),
            hides=lambda path: self.policy.hides(path),
            hides_any=lambda: self.policy.hides_any,
            progress=progress,
        )

    @property
    def catalogue(self) -> Catalogue:
        return self.index.catalogue

    @cached_property
    def repo(self) -> Repo:
        from obsidian_bridge.git.repo import Repo

        return Repo(self.vault)

    def part(self, build: Callable[[Context], T]) -> T:
        """`build(self)`, made once and kept warm until the settings change; then its `close` is called."""
        if build not in self._parts:
            self._parts[build] = build(self)
        part: T = self._parts[build]
        return part

    def warn(self, message: str) -> None:
        """Add to the `warnings` of the reply that is being made."""
        if message not in self.warnings:
            self.warnings.append(message)

    @contextmanager
    def optional(self, consequence: str) -> Iterator[None]:
        """For a step that the job can do without: its failure becomes a warning."""
        try:
            yield
        except Exception as error:
            if os.environ.get("OBSIDIAN_BRIDGE_DEBUG") and as_wiki_error(error).code == "internal-error":
                raise
            self.warn(f"{consequence}. {as_wiki_error(error)}")

    def warn_of_unreadable_pages(self) -> None:
        if paths := self.catalogue.unreadable_paths():
            self.warn(f"Skipped, wholly or in part, as unreadable: {some_of(paths)}. `lint` gives the cause.")

    def has_review_note(self) -> bool:
        file = self.vault.root / review_note.PATH
        data = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
        return review_note.is_review_note(review_note.PATH, data.decode(errors="replace"))

    def now(self) -> datetime:
        return datetime.now().astimezone()

    def today(self) -> date:
        return self.now().date()

    def refresh(self) -> None:
        """Catch up with the disk."""
        self.index.refresh(self._watcher.changed_paths() if self._watcher else None)
        if (rules := self.exclusions()).key != self.catalogue.recall("exclusions"):
            self.index.refresh(self._mark_set_aside(rules))

    def exclusions(self) -> Exclusions:
        """As Obsidian's settings are now. The watcher does not report them."""
        wanted = self.settings.obsidian.use_excluded_files
        signature = wanted, exclusions_signature(self.vault.root)
        if self._exclusions is None or self._exclusions[0] != signature:
            self._exclusions = signature, Exclusions(self.vault, excluded_files=wanted)
        return self._exclusions[1]

    def reload_settings(self) -> None:
        if settings_signature(self.vault, self.config) != self._settings_signature:
            self._load_settings()
            self._close_parts()

    def close(self) -> None:
        self._close_parts()
        if watcher := self.__dict__.pop("_watcher", None):
            watcher.close()
        self.index.close()

    @cached_property
    def _watcher(self) -> Watcher | None:
        if not self.long_running:
            return None
        from obsidian_bridge.vault.watcher import Watcher

        return Watcher(self.vault)

    def _with_aside(self, pages: list[Page]) -> list[Page]:
        rules = self.exclusions()
        return [replace(page, aside=why) if (why := rules.of(page.path)) else page for page in pages]

    def _mark_set_aside(self, rules: Exclusions) -> list[str]:
        """The pages that new settings take out of the knowledge, or bring back."""
        catalogue = self.catalogue
        with catalogue.impatient() if self.index.hurried else nullcontext(), catalogue.transaction():
            known = catalogue.set_aside()
            paths = [p for p in catalogue.column("SELECT path FROM pages") if rules.of(p) != known.get(p, "")]
            catalogue.mark_for_reading(paths)
            catalogue.remember("exclusions", rules.key)
        return paths

    def _load_settings(self) -> None:
        signature = settings_signature(self.vault, self.config)
        self.settings, self.settings_warnings = load_settings(
            self.vault, self.config, lambda path: self.repo.tracks(path), for_agent=self._as_agent
        )
        limits = self.settings.agents if self._as_agent else None
        self.policy = Policy(limits, read_only=self._read_only, has_review_note=self.has_review_note)
        self._settings_signature = signature

    def _close_parts(self) -> None:
        while self._parts:
            if close := getattr(self._parts.popitem()[1], "close", None):
                close()
