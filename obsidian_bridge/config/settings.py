"""Every setting with its default. Files spell the names in camelCase.

A setting is the device's unless it is `shared`, as the vault's own file arrives by `git pull`.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from obsidian_bridge.config.fields import bounded, shared
from obsidian_bridge.pages.model import ClaimShape, RenderMode, Style

FORMAT_VERSION = 1

VaultMode = Literal["isolated", "bridge"]
Backend = Literal["builtin", "qmd", "honcho"]
Corpus = Literal["wiki", "memory", "all"]


@dataclass(frozen=True)
class VaultSettings:
    path: str | None = None
    scope: Literal["global", "agent"] = "global"
    render_mode: RenderMode = shared("obsidian")
    claim_shape: ClaimShape = shared("brief")


@dataclass(frozen=True)
class ObsidianSettings:
    enabled: bool = shared(True)
    use_official_cli: bool = shared(True)
    vault_name: str | None = shared(None)
    open_after_write: bool = shared(False)
    use_excluded_files: bool = shared(True)
    command: str | None = None  # the official CLI, where it is not on PATH


@dataclass(frozen=True)
class IngestSettings:
    auto_index: bool = shared(True)


@dataclass(frozen=True)
class RenderSettings:
    claims_block: bool = shared(True)


@dataclass(frozen=True)
class DashboardSettings:
    enabled: bool = shared(True)


@dataclass(frozen=True)
class AgentSettings:
    """What an agent may do. The owner's own commands are not bound by these."""

    read_only: bool = shared(False)
    writable_folders: tuple[str, ...] | None = shared(None)  # unset: every folder
    hidden_folders: tuple[str, ...] = shared(())
    approval: Literal["corrections", "all", "none"] = shared("corrections")
    ingest_folders: tuple[str, ...] = ()
    ingest_urls: bool = False


@dataclass(frozen=True)
class SearchSettings:
    backend: Backend = shared("builtin", only=("builtin",))
    corpus: Corpus = shared("wiki", only=("wiki",))
    freshness_weight: float = shared(0.3, ge=0, le=1)
    model: str = "minishlab/potion-base-8M"  # a hub name, a folder, or `none`
    rerank: bool = False
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"  # a hub name or a folder


@dataclass(frozen=True)
class EmbeddingSettings:
    """With a hosted provider, what is unset takes that provider's default."""

    provider: Literal["local", "openai", "gemini", "voyage", "mistral"] = "local"
    model: str | None = None
    url: str | None = None
    dimensions: int | None = bounded(None, ge=1)
    key_variable: str | None = None  # the name of the environment variable, never the key


@dataclass(frozen=True)
class QmdSettings:
    command: str = "qmd"
    mode: Literal["auto", "keyword", "hybrid"] = "auto"  # auto: hybrid once QMD has its models
    folders: tuple[str, ...] = ()  # outside the vault, searched along with it


@dataclass(frozen=True)
class HonchoSettings:
    url: str | None = None  # else HONCHO_URL, else the hosted service
    workspace: str | None = None  # else HONCHO_WORKSPACE_ID, else `obsidian-bridge`
    reasoning: bool = False  # let Honcho's language models draw conclusions from the pages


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


@dataclass(frozen=True)
class BridgeSettings:
    workspace: str = "~/.openclaw/workspace"
    name: str | None = None  # what its pages are named after; by default, the folder and this device
    enabled: bool = True  # `vaultMode: bridge` is the switch; OpenClaw's files can veto it here
    read_memory_artifacts: bool = True
    index_memory_root: bool = True
    index_daily_notes: bool = True
    index_dream_reports: bool = True
    follow_memory_events: bool = True


@dataclass(frozen=True)
class DreamingSettings:
    enabled: bool = False  # the daily run of `sync --watch`; `dream` itself needs no setting
    min_score: float = bounded(0.55, ge=0, le=1)
    min_recall_count: int = bounded(3, ge=1)
    min_unique_queries: int = bounded(3, ge=1)
    min_recall_days: int = bounded(1, ge=1)
    recency_half_life_days: float = bounded(14.0, gt=0)
    max_age_days: int = bounded(90, ge=1, le=36_500)  # older recalls are forgotten
    max_memory_chars: int = bounded(10_000, ge=1)
    write_claims: bool = False
    trust_unmarked_turns: bool = False  # older transcripts do not say whether the owner is speaking


@dataclass(frozen=True)
class SyncSettings:
    remote: str | None = None  # a remote's name or URL; unset, the branch's upstream is used
    timeout_seconds: float = bounded(120.0, gt=0)  # for one fetch or push
    quiet_seconds: float = shared(10.0, gt=0)  # `--watch` waits this long after the last edit
    interval_seconds: float = shared(60.0, ge=1)  # and pulls this often
    max_file_mb: float = shared(50.0, gt=0)  # a larger file is held back, unless Git LFS takes it


@dataclass(frozen=True)
class Settings:
    format_version: int = shared(FORMAT_VERSION, ge=1)
    enabled: bool = shared(True)
    vault_mode: VaultMode = shared("isolated", only=("isolated",))
    vault: VaultSettings = field(default_factory=VaultSettings)
    obsidian: ObsidianSettings = field(default_factory=ObsidianSettings)
    ingest: IngestSettings = field(default_factory=IngestSettings)
    render: RenderSettings = field(default_factory=RenderSettings)
    search: SearchSettings = field(default_factory=SearchSettings)
    embeddings: EmbeddingSettings = field(default_factory=EmbeddingSettings)
    qmd: QmdSettings = field(default_factory=QmdSettings)
    honcho: HonchoSettings = field(default_factory=HonchoSettings)
    lint: LintSettings = field(default_factory=LintSettings)
    dashboard: DashboardSettings = field(default_factory=DashboardSettings)
    agents: AgentSettings = field(default_factory=AgentSettings)
    bridge: BridgeSettings = field(default_factory=BridgeSettings)
    dreaming: DreamingSettings = field(default_factory=DreamingSettings)
    sync: SyncSettings = field(default_factory=SyncSettings)

    @property
    def style(self) -> Style:
        return Style(self.vault.render_mode, self.vault.claim_shape, self.render.claims_block)
