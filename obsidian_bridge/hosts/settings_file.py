"""A host's settings, in JSON or TOML. An edit keeps all that is not ours."""

from __future__ import annotations

import json
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from obsidian_bridge.errors import WikiError
from obsidian_bridge.hosts.json_text import Key, with_value, without_comments, without_value
from obsidian_bridge.vault.atomic import read_if_present, swap

Syntax = Literal["json", "json with comments", "json5", "toml"]

_BOM = "\ufeff"


class SettingsFile:
    """Read when it is made, and written by `save`."""

    def __init__(self, path: Path, syntax: Syntax) -> None:
        self.path, self._syntax = path, syntax
        self._saved = read_if_present(path)
        try:
            text = (self._saved or b"").decode()
            self._bom, self._text = _BOM * text.startswith(_BOM), text.removeprefix(_BOM)
            self._values = self._parsed()
        except (ValueError, RecursionError) as error:
            raise self._unreadable(str(error)) from None
        self._is_edited = False

    def get(self, path: Sequence[Key], kind: type = object) -> Any:
        """None where there is nothing. Another `kind` of value is refused, as an edit would destroy it."""
        value: Any = self._values
        for depth, key in enumerate(path):
            if isinstance(value, dict):
                value = value.get(key)
            elif isinstance(value, list) and isinstance(key, int):
                value = value[key]
            else:
                raise self._wrong_kind(path[:depth])
            if value is None:
                return None
        if not isinstance(value, kind):
            raise self._wrong_kind(path)
        return value

    def set(self, path: Sequence[Key], value: Any) -> None:
        if self._syntax == "toml":
            self._edited(_toml_with(self._text, path, value))
        else:
            self._edited(with_value(self._plain_json(), path, value))

    def remove(self, path: Sequence[Key]) -> None:
        """Also each object or list that held nothing else."""
        while path[1:] and len(self.get(path[:-1])) == 1:
            path = path[:-1]
        if self._syntax == "toml":
            self._edited(_toml_with(self._text, path, None))
        else:
            self._edited(without_value(self._plain_json(), path))

    def save(self) -> None:
        """A symlink, as into a dotfiles repository, stays one. A file that held only our entries goes."""
        if self._is_edited:
            is_empty = self._text.strip() in ("", "{}") and not self.path.is_symlink()
            data = None if is_empty else (self._bom + self._text).encode()
            swap(self.path.resolve(), self._saved, data)
            self._saved, self._is_edited = data, False

    def _edited(self, text: str) -> None:
        self._text, self._is_edited = text, True
        self._values = self._parsed()

    def _parsed(self) -> Any:
        if self._syntax == "toml":
            return tomllib.loads(self._text)
        text = self._text if self._syntax == "json" else without_comments(self._text)
        if text.strip() and self._syntax == "json5":
            import json5

            return json5.loads(self._text)
        return json.loads(text) if text.strip() else {}

    def _plain_json(self) -> str:
        if not (bare := without_comments(self._text)).strip():
            return f"{self._text.rstrip()}\n{{}}\n".lstrip()
        try:
            json.loads(bare)
        except ValueError:
            message = f"{self.path} is JSON5, which only its host can edit, and the host is not on the PATH."
            raise WikiError("host-settings", message, "Run this where the host's command works.") from None
        return self._text

    def _wrong_kind(self, path: Sequence[Key]) -> WikiError:
        name = f"`{'.'.join(map(str, path))}`" if path else "its top level"
        return self._unreadable(f"{name} is not the kind of value that the host expects")

    def _unreadable(self, cause: str) -> WikiError:
        message = f"{self.path} cannot be read, so it was left alone: {cause.rstrip('.')}."
        return WikiError("host-settings", message, "Mend it, save it as UTF-8, and try again.")


def _toml_with(text: str, path: Sequence[Key], value: Any) -> str:
    """None removes the entry."""
    import tomlkit

    document = tomlkit.parse(text)
    table: Any = document
    for key in path[:-1]:
        table = table.setdefault(key, tomlkit.table(is_super_table=True))
    if value is None:
        del table[path[-1]]
    else:
        table[path[-1]] = value
    edited = tomlkit.dumps(document)
    if text.count("\r\n") == text.count("\n") > 0:
        edited = edited.replace("\r\n", "\n").replace("\n", "\r\n")
    # The file ends as it did, so that removing our table gives back the same bytes.
    return edited.rstrip() + text[len(text.rstrip()) :] if text.strip() else edited
