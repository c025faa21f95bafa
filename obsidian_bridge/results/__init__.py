"""The types of what `Wiki` returns. Import them from here: the modules inside are internal."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from obsidian_bridge.results.apply import *  # noqa: F403
    from obsidian_bridge.results.base import *  # noqa: F403
    from obsidian_bridge.results.claims import *  # noqa: F403
    from obsidian_bridge.results.dreaming import *  # noqa: F403
    from obsidian_bridge.results.history import *  # noqa: F403
    from obsidian_bridge.results.hosts import *  # noqa: F403
    from obsidian_bridge.results.imports import *  # noqa: F403
    from obsidian_bridge.results.lint import *  # noqa: F403
    from obsidian_bridge.results.listing import *  # noqa: F403
    from obsidian_bridge.results.obsidian import *  # noqa: F403
    from obsidian_bridge.results.pages import *  # noqa: F403
    from obsidian_bridge.results.recall import *  # noqa: F403
    from obsidian_bridge.results.review import *  # noqa: F403
    from obsidian_bridge.results.search import *  # noqa: F403
    from obsidian_bridge.results.status import *  # noqa: F403
    from obsidian_bridge.results.sync import *  # noqa: F403


def __getattr__(name: str) -> type:
    # On demand, as building every data class would slow each command's start.
    if name[0].isupper():
        from pkgutil import iter_modules

        for module in iter_modules(__path__):  # noqa: F405
            found = getattr(import_module(f"{__name__}.{module.name}"), name, None)
            if isinstance(found, type) and found.__module__.startswith(__name__):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
