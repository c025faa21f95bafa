"""Search through QMD.

QMD reads copies of the pages and not the vault. That way it never opens a hidden folder, does not
match YAML keys, and finds pages in folders that it would skip, such as `build`.
"""

from __future__ import annotations

import re
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from obsidian_bridge.errors import WikiError
from obsidian_bridge.results.progress import track
from obsidian_bridge.search.backend import Candidate
from obsidian_bridge.search.backends.mirror import (
    Copy,
    Mirror,
    digest,
    disk_errors,
    line_in_page,
    open_mirror,
    rank_score,
)
from obsidian_bridge.search.backends.qmd_program import INDEX_NAME, QmdProgram, has_models
from obsidian_bridge.search.query import is_stop_word
from obsidian_bridge.text.scripts import HAN
from obsidian_bridge.vault.atomic import write_atomic
from obsidian_bridge.vault.walk import is_page, walk

if TYPE_CHECKING:
    from obsidian_bridge.session.context import Context

_SECONDS = 10
_HYBRID_SECONDS = 60  # three models are loaded for each query
# QMD matches words against collection and file names too, so ours begin as no word does.
_PREFIX = "zq"
_PAGES = f"{_PREFIX}0"
_CHINESE = re.compile(f"[{HAN}]+")


class _Hit(msgspec.Struct):
    file: str
    score: float = 0.0
    line: int | None = None
    title: str = ""
    snippet: str = ""


class QmdBackend:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._settings = ctx.settings.qmd
        folders = ((ctx.vault.root / Path(name).expanduser()).resolve() for name in self._settings.folders)
        self._folders = {_name_for(str(folder)): folder for folder in folders}
        self._paths: dict[str, str] = {}

    def update(self, *, patient: bool = False) -> None:
        with disk_errors("QMD"):
            home = self._home()
            qmd = self._program(home)
            with open_mirror(self._ctx, "QMD", home / "ledger.json", patient=patient) as mirror:
                self._copy_pages(mirror, home / _PAGES)
                self._paths = mirror.paths_by_name()
                hybrid = self._is_hybrid()
                state = digest(repr((hybrid, mirror.ledger.copies, self._outside_files())))
                if state != mirror.ledger.indexed or not qmd.has_index:
                    mirror.ledger.indexed = ""
                    mirror.save()
                    qmd.run("update", seconds=None if patient else _SECONDS)
                    if hybrid:
                        qmd.run("embed", seconds=None if patient else _HYBRID_SECONDS)
                    mirror.ledger.indexed = state

    def candidates(self, query: str, limit: int) -> list[Candidate]:
        # Without punctuation a query cannot negate a word, pick a QMD mode, or mean anything to cmd.exe.
        words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in query).split()
        if not words:
            return []
        hybrid = self._is_hybrid()
        if not hybrid:
            words = _keywords(words)
        command, seconds = ("query", _HYBRID_SECONDS) if hybrid else ("search", _SECONDS)
        with disk_errors("QMD"):
            qmd = self._program(self._home())
            output = qmd.run(command, "--json", "-n", str(limit), "--", " ".join(words), seconds=seconds)
        try:
            hits = msgspec.json.decode(output, type=list[_Hit])
        except msgspec.DecodeError:
            raise WikiError(
                "backend-failed",
                "QMD did not print a list of hits.",
                "Check `qmd.command`; QMD 2.8 is known to work.",
            ) from None
        if not (hits or hybrid) and len(words) > 1:
            self._ctx.warn(
                "In keyword mode QMD finds only pages that hold every word. "
                "Use fewer words, or `--backend builtin`."
            )
        best = max((hit.score for hit in hits), default=0.0)
        scores = (rank_score(rank) * max(0.0, 1 - (best - hit.score)) for rank, hit in enumerate(hits))
        return list(filter(None, map(self._candidate, hits, scores)))

    def close(self) -> None:
        """Nothing stays open between calls."""

    def _is_hybrid(self) -> bool:
        return self._settings.mode == "hybrid" or (self._settings.mode == "auto" and has_models())

    def _home(self) -> Path:
        home = self._ctx.index.cache_dir / "qmd"
        if home.is_symlink():  # one that came with the vault would have us write and delete elsewhere
            home.unlink()
        home.mkdir(exist_ok=True)
        for entry in home.iterdir():
            if entry.is_symlink():
                entry.unlink()
        return home

    def _program(self, home: Path) -> QmdProgram:
        root = self._ctx.vault.root
        collections: dict[str, Any] = {_PAGES: {"path": str(home / _PAGES), "pattern": "*.md"}}
        for name, folder in self._folders.items():
            if folder.is_relative_to(root) or not folder.is_dir():
                self._ctx.warn(
                    f"`qmd.folders`: {folder} was left out, as it is not a folder outside the vault."
                )
                continue
            collections[name] = {"path": str(folder), "pattern": "**/*.md"}
            if root.is_relative_to(folder):
                inner = re.sub(r"[^\w/ .-]", r"\\\g<0>", root.relative_to(folder).as_posix())
                collections[name]["ignore"] = [f"{inner}/**"]
        return QmdProgram(self._settings.command, home, collections)

    def _copy_pages(self, mirror: Mirror, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for stray in mirror.check_against({file.name for file in folder.iterdir()}):
            (folder / stray).unlink()
        plan, copies = mirror.plan(), mirror.ledger.copies
        for path in plan.outdated:
            (folder / copies.pop(path).name).unlink()
        for wanted in track(plan.missing, "Copying pages for QMD", self._ctx.progress):
            for path, text in mirror.texts([wanted]):
                name = f"{_name_for(path)}.md"
                write_atomic(folder / name, text.encode(errors="replace"), durable=False)
                copies[path] = Copy(digest(text), name)
        mirror.ledger.stamp = plan.stamp

    def _outside_files(self) -> list[tuple[str, str, int]]:
        return sorted(
            (name, path, signature)
            for name, folder in self._folders.items()
            for path, signature in walk(folder).items()
            if is_page(path)
        )

    def _candidate(self, hit: _Hit, score: float) -> Candidate | None:
        address = hit.file.removeprefix("qmd://").removesuffix(f"?index={INDEX_NAME}")
        collection, _, name = address.partition("/")
        if collection == _PAGES and (path := self._paths.get(name)):
            line = line_in_page(hit.line)
            return Candidate(path, score, line, parts={"qmd": score})
        if collection not in self._folders:
            return None
        file = self._folders[collection] / name
        if file.is_relative_to(self._ctx.vault.root):
            return None
        text = hit.snippet.partition("\n")[2] if hit.snippet.startswith("@@") else hit.snippet
        return Candidate(
            str(file), score, hit.line, text, external=True, title=hit.title, parts={"qmd": score}
        )


def _keywords(words: list[str]) -> list[str]:
    """QMD wants every word, and takes a run of Chinese as one, so a question would find nothing."""
    if _CHINESE.search(text := " ".join(words)):
        import rjieba

        words = _CHINESE.sub(lambda run: f" {' '.join(rjieba.cut(run[0]))} ", text).split()
    return [word for word in words if not is_stop_word(word)] or words


def _name_for(path: str) -> str:
    return f"{_PREFIX}{digest(path)}"
