"""Settings for sync between devices."""

from __future__ import annotations

from dataclasses import dataclass

from obsidian_bridge.config.fields import bounded, shared


@dataclass(frozen=True)
class SyncSettings:
    remote: str | None = None  # a remote's name or URL; unset, the branch's upstream is used
    timeout_seconds: float = bounded(120.0, gt=0)  # for one fetch or push
    quiet_seconds: float = shared(10.0, gt=0)  # `--watch` waits this long after the last edit
    interval_seconds: float = shared(60.0, ge=1)  # and pulls this often
    max_file_mb: float = shared(50.0, gt=0)  # a larger file is held back, unless Git LFS takes it
