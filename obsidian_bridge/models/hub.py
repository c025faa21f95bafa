"""Finds a model on this machine, or downloads it into the Hugging Face cache."""

from __future__ import annotations

import logging
import math
import os
import re
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from obsidian_bridge.errors import WikiError
from obsidian_bridge.results.progress import Progress, silent

MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")

_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
_SECONDS_TO_ANSWER = 5


def user_cache() -> Path:
    return platformdirs.user_cache_path("obsidian-bridge", appauthor=False)


def is_hub_name(name: str) -> bool:
    return bool(_HUB_NAME.fullmatch(name)) and not Path(name).exists()


def model_folder(name: str, files: Sequence[str] = MODEL_FILES) -> Path | None:
    """Where the model's files are, if all are there. Never asks the network."""
    folder = _snapshot(name) if is_hub_name(name) else Path(name).expanduser()
    return folder if folder and all((folder / file).is_file() for file in files) else None


def fetch_once(
    name: str,
    progress: Progress,
    files: Sequence[str] = MODEL_FILES,
    *,
    wait: bool,
    retry_after: float = math.inf,
    note: str = "",
) -> None:
    """Download a hub model unless that failed lately. Without `wait`, it goes on in the background."""
    with suppress(OSError):
        if time.time() - _failure_file(name).stat().st_mtime > retry_after:
            _failure_file(name).unlink()
    if not is_hub_name(name) or _last_failure(name) is not None or _is_downloading(name):
        return

    def fetch() -> None:
        with suppress(WikiError):  # remembered on disk, and reported by `absence`
            download(name, progress if wait else silent, files, note=note)

    if wait:
        fetch()
    else:
        threading.Thread(target=fetch, name=f"download {name}", daemon=True).start()


def absence(name: str) -> WikiError:
    """Why `model_folder` finds nothing."""
    if not is_hub_name(name):
        hint = f"Name a folder that holds {', '.join(MODEL_FILES)}, or a model on the hub."
        return WikiError("no-model", f"There is no model in {name}.", hint)
    if _is_downloading(name):
        return WikiError("no-model", f"The model {name} is being downloaded.", "It is used once it is here.")
    if (cause := _last_failure(name)) is not None:
        return _download_error(name, cause)
    hint = f"Run `obsidian-bridge model download {name}`."
    return WikiError("no-model", f"The model {name} is not downloaded yet.", hint)


def _last_failure(name: str) -> str | None:
    """Why the model could not be downloaded. It is remembered so that no search waits for it again."""
    with suppress(OSError):
        return _failure_file(name).read_text(encoding="utf-8", errors="replace")
    return None


def download(
    name: str, progress: Progress, files: Sequence[str] = MODEL_FILES, *, again: bool = False, note: str = ""
) -> Path:
    """With `again`, files that are already there are replaced. `note` ends the announcement."""
    import huggingface_hub

    try:
        # The library's own first request can be set to wait without end, and is retried.
        urls = [huggingface_hub.hf_hub_url(name, file) for file in files]
        sizes = [huggingface_hub.get_hf_file_metadata(url, timeout=_SECONDS_TO_ANSWER).size for url in urls]
        megabytes = math.ceil(sum(filter(None, sizes)) / 1e6)
        # Through logging, since it must reach stderr also where no progress bar is drawn.
        logging.getLogger(__name__).warning(
            f"Downloading the model {name} ({megabytes} MB), once. {note}".strip()
        )
        bar = _progress_bar(f"Downloading {name}", progress)
        paths = [
            huggingface_hub.hf_hub_download(name, file, force_download=again, tqdm_class=bar)
            for file in files
        ]
    except Exception as error:  # its errors and those of its HTTP client share no base
        cause = _cause(error)
        with suppress(OSError):
            _failure_file(name).parent.mkdir(parents=True, exist_ok=True)
            _failure_file(name).write_text(cause, encoding="utf-8")
        raise _download_error(name, cause) from None
    _failure_file(name).unlink(missing_ok=True)
    return Path(paths[0]).parent


def _cause(error: Exception) -> str:
    """In a few words. The library's own messages run to several lines."""
    if status := getattr(getattr(error, "response", None), "status_code", None):
        return f"the hub answered {status}"
    if isinstance(error, OSError) and error.filename:
        return f"{error.strerror}: {error.filename}"
    return "HF_HUB_OFFLINE is set" if "Offline" in type(error).__name__ else "the hub cannot be reached"


def _download_error(name: str, cause: str) -> WikiError:
    return WikiError(
        "download-failed",
        f"The model {name} could not be downloaded ({cause}).",
        f"Try again with `obsidian-bridge model download {name}`, or use a model in a folder.",
    )


def _is_downloading(name: str) -> bool:
    return any(thread.name == f"download {name}" for thread in threading.enumerate())


def _snapshot(name: str) -> Path | None:
    """By the cache's documented layout, since importing its library would slow every search."""
    home = os.environ.get("HF_HOME") or Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "huggingface"
    cache = Path(os.environ.get("HF_HUB_CACHE") or Path(home) / "hub").expanduser()
    repository = cache / f"models--{name.replace('/', '--')}"
    with suppress(OSError):
        return repository / "snapshots" / (repository / "refs" / "main").read_text(encoding="utf-8").strip()
    return None


def _failure_file(name: str) -> Path:
    return user_cache() / "failed-downloads" / name.replace("/", "--")


def _progress_bar(label: str, progress: Progress) -> Any:
    """The hub reports through a tqdm class; this one draws nothing and tells `progress`."""
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            self.done = options.get("initial", 0)
            super().__init__(total=options.get("total"), disable=True)

        def update(self, n: float | None = 1) -> None:
            self.done += int(n or 0)
            progress(label, self.done, max(self.done, int(self.total or 0)))

    return Bar
