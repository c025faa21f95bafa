"""The vector side of search. Whatever goes wrong here, search goes on by keyword and says why."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING, TypeVar

from obsidian_bridge.errors import WikiError
from obsidian_bridge.index import haste
from obsidian_bridge.index.index import Index
from obsidian_bridge.index.vector_file import VectorFile
from obsidian_bridge.models import hub
from obsidian_bridge.models.embeddings.local import LocalModel, local_model
from obsidian_bridge.models.embeddings.provider import Provider
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.policy import Policy

if TYPE_CHECKING:
    from obsidian_bridge.index.vectors import VectorSearch

T = TypeVar("T")

_SECONDS_TO_EMBED_IN_A_SEARCH = 3
_SECONDS_TO_REST_AFTER_FAILURE = 30
_PAGES_LEFT_TO_A_SEARCH, _SHARE_LEFT_TO_A_SEARCH = 20, 0.01  # at most


class Embedder:
    """The provider that the settings name. One for each `Context`."""

    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._hosted: Provider | None = None
        self._failure: tuple[float, WikiError] | None = None

    def present(self) -> Provider | None:
        """The provider, if it can be had without a download."""
        settings = self._ctx.settings
        if settings.embeddings.provider == "local":
            return local_model(settings.search.model)
        if self._hosted is None:
            from obsidian_bridge.models.embeddings.hosted.providers import open_provider

            self._hosted = open_provider(settings.embeddings)
        return self._hosted

    def obtain(self) -> Provider:
        """Downloads the model the first time. A server does so in the background."""
        if self._failure and time.monotonic() < self._failure[0]:
            raise self._failure[1]
        if provider := self.present():
            return provider
        hub.fetch_once(self._ctx.settings.search.model, self._ctx.progress, wait=not self._ctx.long_running)
        if provider := self.present():
            return provider
        raise self.absence()

    def at_hand(self) -> Provider:
        """A model on this machine. It neither downloads one nor asks a service."""
        if self._ctx.settings.embeddings.provider != "local":
            raise WikiError("no-model", "A quick recall asks no service.", "Recall without `quick` does.")
        if provider := self.present():
            return provider
        raise self.absence()

    def knows(self, word: str) -> bool:
        """Whether a local model has the word whole in its vocabulary."""
        with suppress(WikiError, OSError):  # reported when the vectors are read
            model = self.present()
            return isinstance(model, LocalModel) and len(model.tokenize([word])[0]) == 1
        return False

    def absence(self) -> WikiError:
        """Why there is no provider."""
        name = self._ctx.settings.search.model
        if name.lower() == "none":
            hint = "Choose one with `obsidian-bridge model use NAME` to search by meaning too."
            return WikiError("no-model", "The model is set to `none`.", hint)
        return hub.absence(name)

    def failed(self, error: WikiError) -> None:
        """A service that is down is left alone for a while, so that not every search waits for it."""
        if self._hosted and not (self._failure and self._failure[1] is error):
            self._failure = time.monotonic() + _SECONDS_TO_REST_AFTER_FAILURE, error

    def forget_failure(self) -> None:
        self._failure = None

    def close(self) -> None:
        if self._hosted:
            self._hosted.close()


class Semantic:
    """The vectors of one corpus."""

    def __init__(self, ctx: Context, index: Index) -> None:
        self._ctx = ctx
        self._index = index
        self._embedder = ctx.part(Embedder)
        self._identity = ""
        self._file: VectorFile | None = None
        self._search: VectorSearch | None = None

    def update(self, *, quick: bool = False) -> None:
        """Embed every page that changed, however long it takes.

        `quick` leaves a few to the next search: loading a local model takes far longer than embedding them,
        and a search loads it anyway.
        """

        def catch_up(provider: Provider, file: VectorFile) -> None:
            if provider.hosted or not (quick and self._few_wait(file)):
                self._catch_up(provider, file, patient=True)

        self._embedder.forget_failure()
        self._guarded(catch_up)

    def update_if_local(self) -> None:
        """`update`, where that needs no download and no service."""
        with suppress(WikiError, OSError):  # reported when the vectors are read
            self._embedder.at_hand()
            self.update()

    def read(self, use: Callable[[Provider, VectorSearch], T]) -> T | None:
        """Catch up and call `use`. None, and a warning, if vectors cannot take part."""

        def caught_up(provider: Provider, file: VectorFile) -> T:
            from obsidian_bridge.index.vectors import VectorSearch

            self._catch_up(provider, file, patient=not provider.hosted)
            self._search = self._search or VectorSearch(file)
            return use(provider, self._search)

        return self._guarded(caught_up)

    def embedded_share(self, provider: Provider) -> float:
        def share(file: VectorFile) -> float:
            file.note_changes()
            pages = sum(self._index.catalogue.page_counts().values())
            pending = [path for path in file.pending() if not self._ctx.policy.hides(path)]
            return max(0.0, 1 - len(pending) / pages) if pages else 1.0

        return self._with_file(provider, share)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _few_wait(self, file: VectorFile) -> bool:
        file.note_changes()
        pages = sum(self._index.catalogue.page_counts().values())
        return len(file.pending()) <= min(_PAGES_LEFT_TO_A_SEARCH, pages * _SHARE_LEFT_TO_A_SEARCH)

    def _guarded(self, work: Callable[[Provider, VectorFile], T]) -> T | None:
        try:
            provider = self._embedder.at_hand() if self._index.hurried else self._embedder.obtain()
            return self._with_file(provider, lambda file: work(provider, file))
        except WikiError as error:
            if error.code not in ("vectors-incomplete", "bad-setting") and not self._index.hurried:
                self._embedder.failed(error)
            self._ctx.warn(f"Search is by keyword only. {error}")
        except (sqlite3.Error, OSError) as error:
            self._ctx.warn(f"Search is by keyword only. The vectors cannot be kept: {error}.")
        return None

    def _with_file(self, provider: Provider, work: Callable[[VectorFile], T]) -> T:
        if self._file is None or provider.identity != self._identity:
            self.close()
            scope = repr(self._ctx.settings.agents.hidden_folders) if provider.hosted else ""
            self._file, self._search = VectorFile(self._index, provider.identity, scope), None
            self._identity = provider.identity
        file = self._file
        file.close_if_replaced()
        return file.healing(lambda: work(file))

    def _catch_up(self, provider: Provider, file: VectorFile, *, patient: bool) -> None:
        hurried = self._index.hurried
        with haste.impatient(file.db) if hurried else nullcontext():
            file.note_changes()
        if not file.has_pending():
            return
        is_first = not file.recall("unrelated")  # which is embedded with the first page
        if hurried and (is_first or len(file.pending()) > haste.MOST_PAGES):
            raise haste.behind()
        from obsidian_bridge.index.embedding import embed_pending
        from obsidian_bridge.session.guards import require_safe_to_send
        from obsidian_bridge.vault.lock import BusyError, locked

        is_vault = self._index is self._ctx.index
        if provider.hosted and is_vault:
            require_safe_to_send(self._ctx)
        withheld = Policy(self._ctx.settings.agents if provider.hosted and is_vault else None).hides
        seconds = haste.LOCK_SECONDS if hurried else 900 if patient else _SECONDS_TO_EMBED_IN_A_SEARCH
        try:
            with locked(self._index.cache_dir / "vectors.lock", seconds):
                deadline = None if patient else time.monotonic() + seconds
                catalogue, progress = self._index.catalogue, self._ctx.progress
                embed_pending(
                    file, catalogue, provider, withheld=withheld, progress=progress, deadline=deadline
                )
        except (TimeoutError, BusyError):
            raise WikiError(
                "vectors-incomplete",
                f"Only {self.embedded_share(provider):.0%} of the pages are embedded.",
                "Run `obsidian-bridge compile` to embed the rest.",
            ) from None
