"""Shows, chooses, downloads and makes the model that search uses for meaning."""

from __future__ import annotations

from pathlib import Path

import platformdirs

from obsidian_bridge.conflicts.nli import MODELS as JUDGE_MODELS
from obsidian_bridge.errors import UsageError
from obsidian_bridge.models import hub
from obsidian_bridge.models.embeddings.local import local_model
from obsidian_bridge.operations.indexing import update_search_index
from obsidian_bridge.operations.search import search_status
from obsidian_bridge.results.status import ModelResult
from obsidian_bridge.search.rerank import RERANKER_FILES
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.settings_files import save_setting, user_config_file


def model_status(ctx: Context) -> ModelResult:
    if ctx.vault.exists:
        ctx.refresh()
    status = search_status(ctx)
    return ModelResult(
        provider=status.provider,
        model=status.model,
        present=status.model_present,
        folder=hub.model_folder(status.model) if status.model and status.provider == "local" else None,
        embedded=status.embedded if ctx.vault.exists else None,
        problem=status.problem,
    )


def use_model(ctx: Context, name: str) -> ModelResult:
    """Choose for this vault on this device, or outside a vault for all. A bad model changes nothing."""
    ctx.policy.check_writable()
    name = name.strip()
    if name.lower() == "none":
        name = "none"
    else:
        if not hub.is_hub_name(name):
            name = str(Path(name).expanduser().absolute())
        elif not hub.model_folder(name):
            hub.download(name, ctx.progress)
        _check(name)
    file = ctx.vault.local_dir / "config.yaml" if ctx.vault.exists else user_config_file()
    save_setting(file, "search.model", name)
    ctx.reload_settings()
    if ctx.settings.search.model != name:
        ctx.warn("The choice is saved, but OBSIDIAN_BRIDGE_MODEL or --config overrides it.")
    elif (provider := ctx.settings.embeddings.provider) != "local":
        ctx.warn(f"The choice is saved, but has no effect while `embeddings.provider` is {provider}.")
    elif ctx.vault.exists:
        ctx.refresh()
        update_search_index(ctx)
    return model_status(ctx)


def download_model(ctx: Context, name: str | None = None) -> ModelResult:
    """By default the model of the settings. It tries again after a failure, and replaces damaged files."""
    name = name or ctx.settings.search.model
    if not hub.is_hub_name(name):
        raise UsageError(
            "not-a-hub-model",
            f"`{name}` is not the name of a model on the hub.",
            "Name one, such as minishlab/potion-base-8M.",
        )
    is_reranker = name == ctx.settings.search.reranker
    files = RERANKER_FILES if is_reranker else hub.MODEL_FILES
    folder = hub.download(name, ctx.progress, files, again=hub.model_folder(name) is not None)
    if not is_reranker and name not in (*JUDGE_MODELS, ctx.settings.lint.judge_model):
        _check(name)
    return ModelResult(model=name, folder=folder)


def distill_model(ctx: Context, name: str, output: Path | None = None) -> ModelResult:
    from obsidian_bridge.models.embeddings.distill import distill

    models = platformdirs.user_data_path("obsidian-bridge", appauthor=False) / "models"
    folder = output.expanduser().absolute() if output else models / Path(name).name
    distill(name, folder)
    _check(str(folder))
    return ModelResult(model=name, folder=folder)


def _check(name: str) -> None:
    model = local_model(name)
    if model is None:
        raise hub.absence(name)
    model.embed(["a first try"])
