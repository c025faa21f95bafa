import pytest

from obsidian_bridge import Wiki, WikiError
from obsidian_bridge.vault.folder import Vault
from obsidian_bridge.vault.settings_files import load_settings, user_config_file

FULL = """\
plugins:
  memory-wiki:
    enabled: true
    vaultMode: "bridge"
    vault: {path: "~/wiki", renderMode: "plain"}
    obsidian: {enabled: true, useOfficialCli: true, vaultName: "openclaw-wiki", openAfterWrite: false}
    ingest: {autoIndex: false}
    search: {backend: "qmd", freshnessWeight: 0.5}
    lint: {contradictionClustering: true, stalenessThresholdDays: 45}
    dashboard: {enabled: true}
"""


def load(tmp_path, text, name="settings.yaml"):
    (tmp_path / name).write_bytes(text.encode())
    return load_settings(Vault(tmp_path), tmp_path / name, lambda path: False)[0]


def test_every_documented_key_is_read(tmp_path):
    settings = load(tmp_path, "\ufeff" + FULL.replace("\n", "\r\n"))
    assert (settings.vault_mode, settings.vault.render_mode, settings.search.backend) == (
        "bridge",
        "plain",
        "qmd",
    )
    assert (settings.search.freshness_weight, settings.lint.staleness_threshold_days) == (0.5, 45)
    assert not settings.ingest.auto_index


def test_case_and_spelling_do_not_matter(tmp_path):
    settings = load(
        tmp_path, "Memory-Wiki:\n  Vault:\n    render_mode: Plain\n  ingest.autoIndex: no\n  lint:\n"
    )
    assert (settings.vault.render_mode, settings.ingest.auto_index) == ("plain", False)


def test_openclaws_own_file_is_read(tmp_path):
    text = """{agents: {defaults: {workspace: "/ws"}}, // JSON5
      plugins: {entries: {"memory-wiki": {enabled: false, config: {vault: {renderMode: "native"},
      search: {backend: "shared"}, obsidian: {openAfterWrites: true}, render: {createBacklinks: true}}}}}}"""
    settings = load(tmp_path, text, "openclaw.json")
    assert (settings.vault.render_mode, settings.search.backend, settings.bridge.workspace) == (
        "plain",
        "builtin",
        "/ws",
    )
    assert settings.obsidian.open_after_write and settings.enabled


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("search: {freshnesWeight: 0.1}", "search.freshnessWeight"),
        ("search: {freshnessWeight: 3}", "less than or equal to 1"),
        ("vault: {renderMode: fancy}", "'obsidian' or 'plain'"),
        ("formatVersion: 2", "Upgrade"),
        ("search: [", "cannot be read"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, said):
    with pytest.raises(WikiError, match=said):
        load(tmp_path, text)


@pytest.mark.parametrize("path", [".openclaw-wiki/config.yaml", ".openclaw-wiki/local/config.yaml"])
def test_a_vault_cannot_bring_what_belongs_to_a_device(vault, write, git, path):
    forbidden = {
        "vaultMode": "bridge",
        "search.backend": "honcho",
        "search.model": "someone/model",
        "search.corpus": "all",
        "embeddings.provider": "openai",
        "honcho.url": "http://127.0.0.1:1",
        "qmd.command": "sh",
        "obsidian.command": "sh",
        "bridge.workspace": "/",
        "dreaming.enabled": "true",
        "sync.remote": "elsewhere",
        "agents.ingestFolders": "/",
    }
    write(
        path,
        "".join(f"{key}: {value}\n" for key, value in forbidden.items()) + "lint.stalenessThresholdDays: 9\n",
    )
    git("add", "--force", path)
    with Wiki(vault) as wiki:
        status = wiki.status()
        assert not wiki.doctor().healthy
    assert (status.vault_mode, status.search.backend) == ("isolated", "builtin")
    assert all(any(f"`{key}` was ignored" in warning for warning in status.warnings) for key in forbidden)
    assert not any("staleness" in warning for warning in status.warnings)


def test_how_the_vault_is_found(vault, home, monkeypatch):
    assert Wiki().path == home / ".openclaw/wiki/main"
    user_config_file().parent.mkdir(parents=True)
    user_config_file().write_text("vault:\n  path: ~/notes\n", encoding="utf-8")
    assert Wiki().path == home / "notes"
    monkeypatch.chdir(vault / "entities")
    assert Wiki().path == vault
    monkeypatch.setenv("OBSIDIAN_BRIDGE_VAULT", str(home / "other"))
    assert Wiki().path == home / "other"
    assert Wiki(vault).path == vault
