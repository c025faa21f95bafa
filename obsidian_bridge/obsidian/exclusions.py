"""Which notes Obsidian's own settings say are not knowledge: excluded files, and templates.

The settings arrive by `git pull`, so a filter gets only so much time and memory.
"""

from __future__ import annotations

import json
import math
import re
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.model import FOLDERS, Aside
from obsidian_bridge.text import limits
from obsidian_bridge.vault.folder import Vault
from obsidian_bridge.vault.folder_patterns import fold

_APP = "app.json"
# By file, the keys that name a template or a folder of them, at any depth.
_TEMPLATE_KEYS = {
    "templates.json": ("folder",),
    "daily-notes.json": ("template",),
    "zk-prefixer.json": ("template",),
    "note-composer.json": ("template",),
    "plugins/templater-obsidian/data.json": ("templates_folder", "template"),
    "plugins/periodic-notes/data.json": ("template", "templatePath"),
    "plugins/quickadd/data.json": ("templateFolderPath", "templatePath"),
}
_FILES = (_APP, *_TEMPLATE_KEYS)
_MOST_PATTERNS = 200
_LONGEST_PATTERN = 1000
_MOST_REPEATS = 10_000  # `regex` writes out each counted repeat when it compiles
_SLOW_SECONDS = 0.001  # for one path; a sound pattern takes microseconds
_SPARE_SECONDS = 0.5  # for all slow matches together


def exclusions_signature(root: Path) -> list[tuple[str, int, int, int]]:
    """Changes when the exclusions may have."""
    found = []
    for name in _FILES:
        with suppress(OSError):
            status = Path(f"{root}/.obsidian/{name}").lstat()
            found.append((name, status.st_mtime_ns, status.st_ctime_ns, status.st_size))
    return found


class Exclusions:
    def __init__(self, vault: Vault, *, excluded_files: bool = True) -> None:
        self.faults: list[str] = []
        self._vault = vault
        self._spare_seconds = _SPARE_SECONDS
        filters = self._filters() if excluded_files else []
        self._expressions = [f for f in filters if len(f) > 2 and f[0] == f[-1] == "/"]
        self._prefixes = tuple(sorted(map(fold, set(filters).difference(self._expressions))))
        self._templates = tuple(sorted(set(self._template_places())))

    @property
    def key(self) -> str:
        """Equal for settings that set the same notes aside."""
        return json.dumps([self._prefixes, self._expressions, self._templates])

    def of(self, path: str) -> Aside:
        folded = fold(path)
        if f"{folded}/".startswith(self._templates):
            return "template"
        return "excluded" if folded.startswith(self._prefixes) or self._matches(folded) else ""

    def _matches(self, path: str) -> bool:
        for written, pattern in list(self._patterns.items()):
            started, found = time.thread_time(), None
            with suppress(TimeoutError):
                found = pattern.search(path, timeout=max(self._spare_seconds, _SLOW_SECONDS))
            if (spent := time.thread_time() - started) > _SLOW_SECONDS:
                self._spare_seconds -= spent
                if self._spare_seconds < _SPARE_SECONDS / 2 and not found:
                    self._pass_over(written, "it takes too long")
                    del self._patterns[written]
            if found:
                return True
        return False

    @cached_property
    def _patterns(self) -> dict[str, Any]:
        if not self._expressions:
            return {}
        # Unlike `re`, it has a time limit, and reads JavaScript's `(?<name>` and `\p{…}`.
        import regex  # type: ignore[import-untyped]

        patterns = {}
        for place, written in enumerate(self._expressions):
            counts = re.findall(r"(\))?\{\s*(\d+)", written[:_LONGEST_PATTERN])
            of_groups = math.prod(max(int(count), 1) for group, count in counts if group)
            repeats = of_groups * (1 + sum(int(count) for group, count in counts if not group))
            if place >= _MOST_PATTERNS or len(written) > _LONGEST_PATTERN or repeats > _MOST_REPEATS:
                self._pass_over(written, "it is past the limit on number or size")
            elif re.search(r"\(\?[a-zA-Z0-9&+-]", written):  # flags and recursion
                self._pass_over(written, "it is not JavaScript's syntax")
            else:
                try:
                    patterns[written] = regex.compile(written[1:-1], regex.IGNORECASE)
                except (regex.error, RecursionError, OverflowError) as error:
                    self._pass_over(written, str(error))
        return patterns

    def _pass_over(self, written: str, cause: str) -> None:
        self.faults.append(f"Obsidian's excluded-files filter `{written[:80]}` is not applied: {cause}.")

    def _filters(self) -> list[str]:
        filters = self._load(_APP).get("userIgnoreFilters") or []
        if not isinstance(filters, list):
            self.faults.append(
                f"`userIgnoreFilters` in .obsidian/{_APP} is not a list, so it is not applied."
            )
            return []
        return [entry.strip() for entry in filters if isinstance(entry, str) and entry.strip()]

    def _template_places(self) -> Iterator[str]:
        """Each with a final `/`. A setting does not say whether it names a folder or a note."""
        for name, keys in _TEMPLATE_KEYS.items():
            for written in _values(self._load(name), keys):
                parts = fold(written).strip().replace("\\", "/").split("/")
                place = "/".join(part for part in parts if part not in ("", "."))
                if place in FOLDERS.values():
                    self.faults.append(f".obsidian/{name} takes {place}/ for templates; it stays knowledge.")
                elif place:
                    yield from (f"{place}/", f"{place}.md/")[: 1 if "folder" in keys else 2]

    def _load(self, name: str) -> dict[str, Any]:
        path = f".obsidian/{name}"
        try:
            if not (self._vault.root / path).exists():
                return {}
            file = self._vault.own_file(path)
            status = file.stat()
            if not stat.S_ISREG(status.st_mode) or status.st_size > limits.PAGE_BYTES:
                raise ValueError("it is too large, or no file")
            data = file.read_bytes()
            if isinstance(settings := json.loads(data) if data.strip() else {}, dict):
                return settings
            cause = "it holds no JSON object"
        except WikiError:
            cause = "it lies behind a symlink"
        except (OSError, ValueError, RecursionError) as error:
            cause = str(error)
        self.faults.append(f"{path} is not read ({cause}), so what it sets aside counts as knowledge.")
        return {}


def _values(settings: dict[str, Any], keys: tuple[str, ...]) -> Iterator[str]:
    waiting: list[Any] = [settings]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            yield from (value[key] for key in keys if isinstance(value.get(key), str))
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value
