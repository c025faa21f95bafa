"""The rest of the vault as one page's checks see it. A hidden file is treated as absent."""

from __future__ import annotations

from functools import cache

from obsidian_bridge.lint.prose import quotable_words
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.resolve import Resolver, link_name, source_target
from obsidian_bridge.session.context import Context


def lookup_key(name: str) -> str:
    """Equal for a link and for every path, id, title or alias that could answer to it."""
    return " ".join(link_name(name).casefold().split())


class VaultView:
    """Notes in `names` and `reads` what was asked for, so that a page is checked again when that changes."""

    def __init__(self, ctx: Context) -> None:
        self.names: set[str] = set()
        self.reads: set[str] = set()
        self.render_mode = ctx.settings.vault.render_mode
        catalogue, hides = ctx.catalogue, ctx.policy.hides

        def readable(path: str, *, text: bool) -> Page | None:
            """A generated page may quote a hidden one."""
            page = catalogue.page(path, text=text)
            return page if page and page.revision and not (page.generated and ctx.policy.hides_any) else None

        def words(path: str) -> str | None:
            page = readable(path, text=True)
            return quotable_words(page.text) if page else None

        self._files_named = cache(lambda name: [p for p in catalogue.files_named(name) if not hides(p)])
        with_id = cache(lambda page_id: [p for p in catalogue.paths_with_id(page_id) if not hides(p)])
        self._resolver = Resolver(self._files_named, with_id)
        self._outline = cache(lambda path: readable(path, text=False))
        self._words = cache(words)
        self.pages_named = cache(catalogue.paths_named)

    def begin_page(self) -> None:
        self.names, self.reads = set(), set()

    def files_named(self, name: str) -> list[str]:
        self.names.add(lookup_key(f"{name}.md"))
        return self._files_named(name)

    def resolve(self, target: str, from_path: str) -> str | None:
        self.names.add(lookup_key(target))
        return self._resolver.resolve(target, from_path)

    def resolve_source(self, source: str, from_path: str) -> str | None:
        self.names.add(lookup_key(source_target(source)))
        return self._resolver.resolve_source(source, from_path)

    def outline(self, path: str) -> Page | None:
        """The page without its text. None for an attachment, or a page that could not be read."""
        self.reads.add(path)
        return self._outline(path)

    def words(self, path: str) -> str | None:
        """Its `quotable_words`. None for an attachment, or a page that could not be read."""
        self.reads.add(path)
        return self._words(path)
