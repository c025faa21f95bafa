"""Makes a folder a vault, or adds what an existing vault lacks. No note is ever rewritten."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from obsidian_bridge.changes import held
from obsidian_bridge.changes.gate import Gate
from obsidian_bridge.changes.journal import FileChange, land
from obsidian_bridge.changes.locking import require_no_merge, writing
from obsidian_bridge.changes.message import commit_message
from obsidian_bridge.changes.person import commit_as_person
from obsidian_bridge.config.settings import VaultMode
from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.git.merge_driver import install_merge_driver
from obsidian_bridge.git.remote import clone
from obsidian_bridge.index.claims_file import write_claims_file
from obsidian_bridge.obsidian import setup
from obsidian_bridge.operations.left_out import warn_of_symlinks
from obsidian_bridge.operations.search import vault_engine
from obsidian_bridge.pages.model import FOLDERS, RenderMode
from obsidian_bridge.results.sync import InitResult
from obsidian_bridge.session.context import Context
from obsidian_bridge.session.guards import last_settings
from obsidian_bridge.vault.assets import asset_dir
from obsidian_bridge.vault.atomic import TEMPORARY_SUFFIX
from obsidian_bridge.vault.folder import CONFIG_FILE, DEVICE_FOLDERS, STATE_FOLDER
from obsidian_bridge.vault.settings_files import save_setting, with_setting

_IGNORED = (
    f"{STATE_FOLDER}/cache/",
    f"{STATE_FOLDER}/local/",
    f"{STATE_FOLDER}/log.jsonl",  # OpenClaw's; it holds this machine's paths
    f".*{TEMPORARY_SUFFIX}",
    ".DS_Store",
    *setup.IGNORED,
)


def init(
    ctx: Context,
    *,
    url: str | None = None,
    mode: VaultMode | None = None,
    render_mode: RenderMode | None = None,
) -> InitResult:
    ctx.policy.check_writable()
    vault = ctx.vault
    if vault.root.is_file():
        raise UsageError("not-a-folder", f"{vault.root} is a file.", "Give the vault's folder.")
    if url is not None:
        _clone(ctx, url)
    vault.own_file(STATE_FOLDER).mkdir(parents=True, exist_ok=True)
    if not ctx.repo.exists:
        ctx.repo.create()
    with writing(ctx):
        require_no_merge(ctx)
        created = vault.read(CONFIG_FILE) is None and last_settings(ctx) is None
        if mode:
            save_setting(vault.local_dir / "config.yaml", "vaultMode", mode)
        files, commit = _set_up(ctx, created, render_mode)
        install_merge_driver(ctx.repo)
        ctx.refresh()
        vault_engine(ctx).keywords.start_update()
        ctx.repo.exclude(ctx.catalogue.generated_paths())
        held.keep_out_of_git(ctx)
        gate = Gate(ctx)
        gate.remember()
        if created and gate.passed and _is_new_repository(ctx):
            commit = commit_as_person(ctx, gate.passed, [], subject="Track the existing notes") or commit
        write_claims_file(ctx.index)

    from obsidian_bridge.operations.dashboard import refresh_dashboards

    with ctx.optional("The dashboards were not made"):
        refresh_dashboards(ctx, quick=True)
    with ctx.optional("The search index was not built"):  # a quick recall builds none; this needs no model
        vault_engine(ctx).keywords.update()
    ctx.warn_of_unreadable_pages()
    warn_of_symlinks(ctx)
    return InitResult(
        vault_path=str(vault.root),
        created=created,
        changed=bool(files or commit),
        files=files,
        commit=commit,
        pages=sum(ctx.catalogue.page_counts().values()),
        held=held.report(ctx, gate),
    )


def _clone(ctx: Context, url: str) -> None:
    root, repo = ctx.vault.root, ctx.repo
    if root.is_dir() and any(root.iterdir()):
        origin = repo.attempt("config", "remote.origin.url").output.decode().strip() if repo.exists else None
        if origin in (url, str(Path(url).absolute())):
            return
        raise WikiError("not-empty", f"{root} is not empty.", "Clone into a new folder.")
    clone(url, ctx.vault)
    repo.filters.require_installed(repo.filters.names([CONFIG_FILE]))  # or the settings are ciphertext
    if repo.run("rm", "-r", "--ignore-unmatch", "--", *(f":(icase){folder}" for folder in DEVICE_FOLDERS)):
        subject = "Stop tracking files that belong to one device"
        repo.run("commit", "--quiet", "--message", subject, env=repo.identity_env(repo.person))
    ctx.reload_settings()


def missing_ignore_lines(ctx: Context) -> list[str]:
    text = (ctx.vault.read(".gitignore") or b"").decode("utf-8-sig", errors="replace")
    present = {line.strip().removeprefix("!") for line in text.splitlines()}
    return [line for line in _IGNORED if line not in present]


def _set_up(ctx: Context, created: bool, render_mode: RenderMode | None) -> tuple[list[str], str | None]:
    vault, settings = ctx.vault, ctx.settings
    if render_mode:
        settings = replace(settings, vault=replace(settings.vault, render_mode=render_mode))
    config = vault.read(CONFIG_FILE) or b""
    if not config.strip():  # the template would drop the limits on agents that it had
        config = last_settings(ctx) or (asset_dir("templates") / "config.yaml").read_bytes()
    if render_mode or (created and settings.vault.render_mode != "obsidian"):
        config = with_setting(config, "vault.renderMode", settings.vault.render_mode)
    wanted = {CONFIG_FILE: config, ".gitignore": _gitignore(ctx)}
    if created:  # made once, and then the person's to change or delete
        starters = setup.starter_files(settings).items()
        taken = {path.lower() for path in ctx.catalogue.file_paths()}
        wanted |= {path: text.encode() for path, text in starters if path.lower() not in taken}
    for folder in (*FOLDERS.values(), "_attachments", "_views"):
        if not (vault.root / folder).is_symlink():
            (vault.root / folder).mkdir(exist_ok=True)

    changes = [
        FileChange(path, old, data) for path, data in wanted.items() if (old := vault.read(path)) != data
    ]
    installed = setup.install(vault, settings)
    for warning in setup.warnings(vault, settings):
        ctx.warn(warning)
    if not changes and not installed:
        return [], None
    person = ctx.repo.person
    subject = "Set up the vault" if created else "Update the vault's set-up"
    message = commit_message("init", person.name, [], subject=subject)
    commit = land(ctx, changes, message, person, also=setup.tracked(installed))
    ctx.reload_settings()
    return [*(change.path for change in changes), *installed], commit


def _gitignore(ctx: Context) -> bytes:
    old = ctx.vault.read(".gitignore") or b""
    missing = missing_ignore_lines(ctx)
    if not missing:
        return old
    newline = b"\r\n" if b"\r\n" in old else b"\n"
    gap = b"" if not old else newline if old.endswith(b"\n") else newline * 2
    return old + gap + b"".join(line.encode() + newline for line in ("# obsidian-bridge", *missing))


def _is_new_repository(ctx: Context) -> bool:
    """Where the person already uses Git, what they left uncommitted waits for their first `sync`."""
    return ctx.repo.attempt("rev-parse", "--quiet", "--verify", "HEAD~").status != 0
