"""Settings for lint."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from obsidian_bridge.config.fields import bounded, shared


@dataclass(frozen=True)
class LintSettings:
    contradiction_clustering: bool = shared(True)
    staleness_threshold_days: int = shared(30, ge=1)
    # A judge loads a model or calls an endpoint, so only the device can choose one.
    judge: Literal["auto", "rules", "nli", "chat"] = "auto"
    judge_model: str | None = None
    judge_url: str | None = None
    judge_key_variable: str | None = None  # the name of the environment variable, never the key
    judge_seconds: float = bounded(20.0, ge=0)  # in one lint; the rest wait in the queue
    judge_when_idle: bool = True  # in a server and `sync --watch`
    judge_max_pairs: int = bounded(1000, ge=1)  # asked in one run; the rest wait for the next
