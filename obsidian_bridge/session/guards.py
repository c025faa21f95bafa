"""Checks that the limits on agents still mean what their owner meant.

Where not, agents are refused, and no page goes to an outside service.
"""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from obsidian_bridge.errors import WikiError
from obsidian_bridge.session.context import Context
from obsidian_bridge.vault.atomic import read_if_present
from obsidian_bridge.vault.folder import CONFIG_FILE
from obsidian_bridge.vault.folder_patterns import FolderPatterns, fold, is_list
from obsidian_bridge.vault.settings_files import load_settings, lost_limits

_ALIKE = 0.75  # `Jornal` and `Journal`; not `Health` and `Hearing`


@dataclass(frozen=True)
class Fault:
    message: str
    hint: str
    refuses: bool  # it may be showing what was meant to be hidden


def require_sound_guards(ctx: Context) -> None:
    """Before each call of an agent."""
    for fault in guard_faults(ctx):
        if fault.refuses:
            message = f"Agents are refused until the vault's owner mends their limits. {fault.message}"
            raise WikiError("bad-setting", message, fault.hint)


def require_safe_to_send(ctx: Context) -> None:
    """Before pages go to a hosted provider or a search backend, whoever calls."""
    faults = list(guard_faults(ctx))
    if ctx.settings_warnings:  # the owner's calls pass over a misspelt key
        try:
            load_settings(ctx.vault, ctx.config, ctx.repo.tracks, for_agent=True)
        except WikiError as error:
            faults.append(Fault(error.message, error.hint, refuses=True))
    for fault in faults:
        if fault.refuses:
            message = f"No page is sent out until the limits on agents are mended. {fault.message}"
            raise WikiError("bad-setting", message, fault.hint)
        if not ctx.policy.is_agent:
            ctx.warn(f"{fault.message} {fault.hint}")


def guard_faults(ctx: Context) -> Iterator[Fault]:
    data = read_if_present(ctx.vault.own_file(CONFIG_FILE))
    # A vault that only OpenClaw has used never had the file.
    if _is_blank(data) and (data is not None or last_settings(ctx)):
        hint = "Run `obsidian-bridge doctor --fix`, which takes it back from Git."
        yield Fault(f"{CONFIG_FILE} is missing or empty.", hint, refuses=True)
    for file in lost_limits(ctx.vault):
        hint = "Put them back, or write `agents: {}` in that file to do without."
        yield Fault(f"{file} held limits on agents, and is now missing or empty.", hint, refuses=True)
    agents = ctx.settings.agents
    for entry in _unmatched(ctx, agents.hidden_folders):
        message = f"`agents.hiddenFolders` names `{entry}`, which is not in the vault."
        causes, key = ctx.part(_causes), (entry, ctx.catalogue.stamp)
        cause = causes[key] = causes[key] if key in causes else _why_it_matters(ctx, entry)
        yield Fault(f"{message} {cause}".strip(), "Correct the setting, or make that folder.", bool(cause))
    # Such an entry widens nothing, so an agent's calls are spared the search for one.
    for entry in () if ctx.policy.is_agent else _unmatched(ctx, agents.writable_folders or ()):
        message = f"`agents.writableFolders` names `{entry}`, which is not in the vault."
        yield Fault(message, "Correct the setting, or make that folder.", refuses=False)


def last_settings(ctx: Context) -> bytes | None:
    """The vault's settings file as last committed with something in it."""
    if not ctx.repo.exists:
        return None
    commits = ctx.repo.attempt("log", "--format=%H", "--", CONFIG_FILE).output.decode().split()
    versions = (ctx.repo.read_files(commit, [CONFIG_FILE])[0] for commit in commits)
    return next((data for data in versions if not _is_blank(data)), None)


def _is_blank(data: bytes | None) -> bool:
    return not (data or b"").decode("utf-8-sig", errors="replace").strip()


def _unmatched(ctx: Context, entries: tuple[str, ...]) -> Iterator[str]:
    root = ctx.vault.root
    for entry in entries:
        with suppress(OSError):
            if is_list(entry) or (root / entry.lstrip("/")).exists():
                continue
        ctx.refresh()
        places = [*(file.name for file in root.iterdir()), *ctx.catalogue.signatures()]
        if not any(map(FolderPatterns([entry]).cover, places)):
            yield entry


def _why_it_matters(ctx: Context, entry: str) -> str:
    """Empty for a folder that is yet to be made, or that is empty and so did not come through Git."""
    path = PurePosixPath(fold(entry).replace("\\", "/").strip("/*"))
    hides = FolderPatterns(ctx.settings.agents.hidden_folders).cover
    shown = {file.rpartition("/")[0] for file in ctx.catalogue.signatures() if not hides(file)}
    names = {name for folder in shown for name in fold(folder).split("/") if name}
    # Two letters can be a whole Chinese name, and then one wrong letter halves the likeness.
    if any(
        difflib.get_close_matches(name, names, 1, _ALIKE if len(name) > 3 else 0.5)
        for name in {path.name, *path.name.split()}
    ):
        return "A folder with a name like it is not hidden."
    listing = ("log", "-1", "--format=%H", "--", f":(literal,icase){path}")
    if ctx.repo.exists and ctx.repo.attempt(*listing).output:
        return "It was there once, so its pages may have moved."
    return ""


def _causes(ctx: Context) -> dict[object, str]:
    """Kept between a server's calls, as finding one reads the whole history."""
    return {}
