"""`recall`."""

from __future__ import annotations

from typing import Annotated

from typer import Option, echo

from obsidian_bridge.cli.session import open_wiki, show


def recall_command(
    question: list[str],
    max_claims: Annotated[int, Option("--max-claims", "-n", min=1, metavar="N")] = 10,
    max_chars: Annotated[int, Option(min=1, metavar="N", help="The budget of the text.")] = 2000,
    at: Annotated[
        str | None, Option(metavar="DATE", help="What was true then: 2022, 2022-03. Default: now.")
    ] = None,
) -> None:
    """Print the claims and passages that bear on a question, with their sources.

    Of claims that answer equally well, the newest is first. If nothing bears on it, nothing is printed.
    """
    found = open_wiki().recall(" ".join(question), max_claims=max_claims, max_chars=max_chars, at=at)
    show(found, lambda out, recalled: echo(recalled.text, nl=False))
