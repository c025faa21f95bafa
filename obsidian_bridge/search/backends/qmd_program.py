"""Runs the `qmd` program on an index of our own, which the user's QMD index never sees."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any

from obsidian_bridge.errors import WikiError
from obsidian_bridge.search.backends.mirror import FINISH_HINT
from obsidian_bridge.vault.atomic import write_atomic

INDEX_NAME = "obsidian-bridge"

_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "malformed", "not a database")
# The variable that replaces each of QMD's three models, and the default's file name.
_MODELS = {
    "QMD_EMBED_MODEL": "embeddinggemma-300M-Q8_0.gguf",
    "QMD_RERANK_MODEL": "qwen3-reranker-0.6b-q8_0.gguf",
    "QMD_GENERATE_MODEL": "qmd-query-expansion-1.7B-q4_k_m.gguf",
}


class QmdProgram:
    def __init__(self, command: str, folder: Path, collections: dict[str, Any]) -> None:
        found = shutil.which(str(Path(command).expanduser()))  # Windows takes no Path before 3.12
        if found is None:
            raise WikiError(
                "backend-missing",
                f"QMD is not installed: `{command}` was not found.",
                "Run `npm install -g @tobilu/qmd`, or set `qmd.command`.",
            )
        self._program = Path(found).absolute()
        self._folder = folder
        self._collections = collections
        self._index = folder / "index.sqlite"

    @property
    def has_index(self) -> bool:
        return self._index.is_file() and self._index.stat().st_size > 0

    def run(self, *arguments: str, seconds: float | None) -> str:
        # Written each time: this file can name shell commands, so one that we find is never trusted.
        settings = json.dumps({"collections": self._collections}, ensure_ascii=False)
        write_atomic(self._folder / f"{INDEX_NAME}.yml", settings.encode(), durable=False)
        own = {"QMD_CONFIG_DIR": str(self._folder), "INDEX_PATH": str(self._index), "NO_COLOR": "1"}
        with subprocess.Popen(
            [self._program, "--index", INDEX_NAME, *arguments],
            env={**os.environ, **own},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
        ) as process:
            try:
                output, complaint = process.communicate(timeout=seconds)
            except subprocess.TimeoutExpired:
                message = f"`qmd {arguments[0]}` did not finish in {seconds:.0f} s."
                raise WikiError("backend-behind", message, FINISH_HINT) from None
            finally:
                if process.poll() is None:
                    _kill_with_children(process.pid)
        if process.returncode:
            raise self._failure(arguments[0], complaint)
        return output

    def _failure(self, command: str, complaint: str) -> WikiError:
        if any(sign in complaint for sign in _DAMAGE):
            for file in self._folder.glob(f"{self._index.name}*"):
                file.unlink()
            return WikiError("backend-failed", "QMD's index was damaged.", "The next search rebuilds it.")
        lines = [line.strip() for line in complaint.splitlines() if line.strip()] or ["no reason given"]
        # Node prints source code before an error and a stack after it.
        reason = next((line for line in lines if "Error:" in line), lines[-1])[:300].rstrip(".")
        return WikiError("backend-failed", f"`qmd {command}` failed: {reason}.", "Run `qmd doctor`.")


def has_models() -> bool:
    """Whether a hybrid search could run without downloading 2 GB."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "qmd" / "models"
    downloaded = [file.name for file in cache.glob("*.gguf")]
    models = (os.environ.get(variable) or default for variable, default in _MODELS.items())
    return all(
        Path(model).is_file() or any(name.endswith(Path(model).name) for name in downloaded)
        for model in models
    )


def _kill_with_children(pid: int) -> None:
    """`qmd` is a launcher; the work is done by its child."""
    import psutil

    with suppress(psutil.Error):
        launcher = psutil.Process(pid)
        for process in (*launcher.children(recursive=True), launcher):
            with suppress(psutil.Error):
                process.kill()
