"""Every setting with its default. Files spell the names in camelCase."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from obsidian_bridge.config.dreaming import DreamingSettings
from obsidian_bridge.config.fields import shared
from obsidian_bridge.config.lint import LintSettings
from obsidian_bridge.config.memory import BridgeSettings
from obsidian_bridge.config.search import SearchSettings
from obsidian_bridge.config.services import EmbeddingSettings, HonchoSettings, QmdSettings
from obsidian_bridge.config.sync import SyncSettings
from obsidian_bridge.pages.model import ClaimShape, RenderMode, Style

FORMAT_VERSION = 1

VaultMode = Literal["isolated", "bridge"]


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
