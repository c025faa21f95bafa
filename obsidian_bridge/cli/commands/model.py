"""`model`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context, Option, Typer

from obsidian_bridge.cli.session import open_wiki, show

if TYPE_CHECKING:
    from rich.console import Console

    from obsidian_bridge.results.status import ModelResult


model_command = Typer(invoke_without_command=True)


@model_command.callback()
def _model(context: Context) -> None:
    """Show, choose, download or make the model that searches by meaning."""
    if context.invoked_subcommand is None:
        _show()


@model_command.command("show")
def _show() -> None:
    """Show the model in use, and how much of the vault it has embedded."""
    show(open_wiki().model(), _render)


@model_command.command("use")
def _use(name: str) -> None:
    """Choose a model: a name on the Hugging Face hub, a folder, or `none`.

    For search across languages, use minishlab/potion-multilingual-128M.
    """
    show(open_wiki().use_model(name), _render)


@model_command.command("download")
def _download(name: Annotated[str | None, Argument()] = None) -> None:
    """Download a model; by default, the one in use."""
    show(open_wiki().download_model(name), _render)


@model_command.command("distill")
def _distill(
    name: str, output: Annotated[Path | None, Option(metavar="DIR", help="Where to put it.")] = None
) -> None:
    """Make a model from a sentence-transformers model. Needs the `distill` extra."""
    show(open_wiki().distill_model(name, output), _render_distilled)


def _render(out: Console, result: ModelResult) -> None:
    from obsidian_bridge.cli.terminal import facts

    rows = {
        "Model": result.model or "none; search is by keyword",
        "Provider": result.provider,
        "Folder": result.folder and str(result.folder),
        "Embedded": f"{result.embedded:.0%} of the pages"
        if result.present and result.embedded is not None
        else "",
        "Problem": result.problem,
    }
    out.print(facts((label, value) for label, value in rows.items() if value))


def _render_distilled(out: Console, result: ModelResult) -> None:
    out.print(f"Distilled {result.model}. To search with it:", soft_wrap=True)
    out.print(f'  obsidian-bridge model use "{result.folder}"', soft_wrap=True)
