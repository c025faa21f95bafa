"""Turns parsed settings files into one `Settings`."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import MISSING, Field, dataclass, fields, replace
from functools import cache
from typing import Any

from obsidian_bridge.config.settings import FORMAT_VERSION, Settings
from obsidian_bridge.errors import WikiError
from obsidian_bridge.results.base import camel_case

# OpenClaw's spellings of our settings and values, and its settings that mean nothing here.
_RENAMED = {
    "obsidian.openafterwrites": "obsidian.openafterwrite",
    "ingest.autocompile": "ingest.autoindex",
    "render.createdashboards": "dashboard.enabled",
}
_SAME_VALUE = {
    "search.backend": {"shared": "builtin", "local": "builtin"},
    "vault.renderMode": {"native": "plain"},
}
_UNUSED = (
    "unsafelocal.",
    "context.",
    "ingest.maxconcurrentjobs",
    "ingest.allowurlingest",
    "render.preservehumanblocks",
    "render.createbacklinks",
)


@dataclass(frozen=True)
class Layer:
    origin: str  # the file or variable, for messages
    values: Any
    trusted: bool = True  # False for what arrives with a vault


@dataclass(frozen=True)
class _Key:
    name: str  # as files spell it: `search.freshnessWeight`
    attributes: tuple[str, ...]
    field: Field[Any]


def combine(layers: Sequence[Layer], *, for_agent: bool = False) -> tuple[Settings, list[str]]:
    """The settings, later layers winning, and a warning for each entry that was passed over.

    `for_agent` passes over none that may be meant to limit agents.
    """
    settings = Settings()
    warnings: list[str] = []
    for layer in layers:
        for name, raw in _entries(layer):
            key = _find_key(name, layer, warnings, for_agent)
            if key is None:
                continue
            value = _validate(key, raw, layer.origin)
            if not layer.trusted and not _vault_may_set(key, value):
                warnings.append(
                    f"{layer.origin}: `{key.name}` was ignored, because only this device may set it. "
                    "Move it to an untracked .openclaw-wiki/local/config.yaml."
                )
                continue
            if key.name == "agents.hiddenFolders":  # no layer can uncover what another hides
                value = (*settings.agents.hidden_folders, *value)
            settings = _with(settings, key.attributes, value)
    if settings.format_version > FORMAT_VERSION:
        raise WikiError(
            "newer-format",
            f"This vault has format {settings.format_version}; this release reads up to {FORMAT_VERSION}.",
            "Upgrade obsidian-bridge.",
        )
    return settings, warnings


def setting_defaults() -> Iterator[tuple[str, Any, bool]]:
    """Each setting's name, its default, and whether a vault's tracked file may change it."""
    for key in _keys().values():
        metadata = key.field.metadata
        yield key.name, key.field.default, bool(metadata.get("shared") and not metadata["only"])


def _entries(layer: Layer) -> Iterator[tuple[str, Any]]:
    if layer.values is None:
        return
    if not isinstance(layer.values, Mapping):
        raise WikiError("bad-setting", f"{layer.origin} does not hold settings.", "Write `key: value` lines.")
    for name, value in _flatten(layer.values):
        for wrapper in ("plugins.", "entries.", "memory-wiki.", "config."):
            if name.lower().startswith(wrapper):
                name = name[len(wrapper) :]
        yield name, value


def _flatten(values: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}.")
        elif value is not None:
            yield f"{prefix}{name}", value


def _fold(name: str) -> str:
    return name.lower().replace("_", "").replace("-", "")


@cache
def _keys() -> dict[str, _Key]:
    def walk(section: Any, parents: tuple[str, ...]) -> Iterator[_Key]:
        for entry in fields(section):
            attributes = (*parents, entry.name)
            if entry.default_factory is MISSING:
                yield _Key(".".join(map(camel_case, attributes)), attributes, entry)
            else:
                yield from walk(entry.default_factory, attributes)

    return {_fold(key.name): key for key in walk(Settings, ())}


def _find_key(name: str, layer: Layer, warnings: list[str], for_agent: bool) -> _Key | None:
    folded = _RENAMED.get(_fold(name), _fold(name))
    if folded in _keys() or folded.startswith(_UNUSED):
        return _keys().get(folded)
    same_leaf = [known for known in _keys() if known.rpartition(".")[2] == folded.rpartition(".")[2]]
    nearest = difflib.get_close_matches(folded, same_leaf or list(_keys()), n=1, cutoff=0)[0]
    message = f"{layer.origin}: there is no setting `{name}`."
    hint = f"The nearest is `{_keys()[nearest].name}`."
    if layer.trusted or (for_agent and _may_be_limit(folded)):
        raise WikiError("unknown-setting", message, hint)
    # A newer release on another device may have written it, and that must not stop `sync`.
    warnings.append(f"{message} {hint}")
    return None


def _may_be_limit(folded: str) -> bool:
    """Whether any part of a key is much like `agents`, or like one of its settings."""
    words = {word for key in _keys() if key.startswith("agents.") for word in key.split(".")}
    return any(difflib.get_close_matches(part, words, n=1, cutoff=0.65) for part in folded.split("."))


def sets_limits(layer: Layer) -> bool:
    return any(_fold(name).startswith("agents.") for name, _ in _entries(layer))


def _validate(key: _Key, value: Any, origin: str) -> Any:
    declared = str(key.field.type)
    if isinstance(value, str):
        if declared.startswith("tuple"):
            value = [value]
        elif declared.startswith("str"):
            return value
        else:  # one of a fixed set of words
            value = _SAME_VALUE.get(key.name, {}).get(value.strip().lower(), value.strip().lower())
    if isinstance(value, list):
        value = [item for item in value if item not in (None, "")]
    if type(value) is type(key.field.default) and value == key.field.default:
        return value  # spares most commands the import of pydantic

    from typing import Annotated, get_type_hints

    import pydantic

    section: Any = Settings()
    for attribute in key.attributes[:-1]:
        section = getattr(section, attribute)
    bounds = {name: bound for name, bound in key.field.metadata.items() if name in ("ge", "gt", "le")}
    hint: Any = Annotated[get_type_hints(type(section))[key.field.name], pydantic.Field(**bounds)]
    adapter = pydantic.TypeAdapter(hint, config={"coerce_numbers_to_str": True, "allow_inf_nan": False})
    try:
        return adapter.validate_python(value)
    except pydantic.ValidationError as error:
        raise WikiError(
            "bad-setting", f"{origin}: `{key.name}` cannot be {value!r}.", f"{error.errors()[0]['msg']}."
        ) from None


def _vault_may_set(key: _Key, value: Any) -> bool:
    metadata = key.field.metadata
    return bool(metadata.get("shared")) and (not metadata["only"] or value in metadata["only"])


def _with(section: Any, attributes: tuple[str, ...], value: Any) -> Any:
    first, rest = attributes[0], attributes[1:]
    return replace(section, **{first: _with(getattr(section, first), rest, value) if rest else value})
