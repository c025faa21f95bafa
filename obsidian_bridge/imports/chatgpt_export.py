"""Finds the conversations in ChatGPT's or claude.ai's export: its zip, its folder, or one JSON file."""

from __future__ import annotations

import json
import re
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from obsidian_bridge.errors import WikiError
from obsidian_bridge.imports.document import reading, require_import_size, require_unpacked_size
from obsidian_bridge.imports.files import Files, read_file

# A large export is split into conversations-000.json and so on.
_FILE = re.compile(r"(?:^|/)conversations(?:-\d+)?\.json$", re.IGNORECASE)
# The privacy portal packs that export again, beside zips of uploaded files.
_INNER_ZIP = re.compile(r"(?:^|/)(?!files[_\W]|\._)[^/]*\.zip$", re.IGNORECASE)
_MOST_GROWTH = 3  # a zip hardly shrinks in another
_HINT = "Name the zip from ChatGPT's data export or privacy portal, its folder, or its conversations.json."


def read_export(files: Files, export: Path) -> list[Any]:
    conversations = exported_conversations(files, export, "a ChatGPT export")
    if not any(isinstance(entry, dict) and "mapping" in entry for entry in conversations):
        raise WikiError("bad-export", f"{export} holds no ChatGPT conversations.", _HINT)
    return conversations


def exported_conversations(files: Files, export: Path, format_name: str) -> list[Any]:
    path = files.locate(export)
    conversations: list[Any] = []
    with reading(str(export), format_name):
        for data in _json_files(files, path):
            value = json.loads(data)
            listed = value.get("conversations", [value]) if isinstance(value, dict) else value
            conversations += listed if isinstance(listed, list) else []
    return conversations


def _json_files(files: Files, path: Path) -> Iterator[bytes]:
    """Only these count toward the size limit; most of an export is pictures and sound."""
    if path.is_dir():
        found = [files.locate(file) for file in files.walk(path) if _FILE.search(file.name)]
        require_import_size(str(path), sum(file.stat().st_size for file in found))
        yield from map(read_file, found)
        taken: list[zipfile.ZipInfo] = []
        for file in () if found else files.walk(path):
            if _INNER_ZIP.search(file.name) and (packed := files.locate(file)).is_file():
                yield from _unpacked(str(path), packed, taken)
    elif path.is_file() and (path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)):
        yield from _unpacked(str(path), path, [])
    else:
        yield read_file(path)


def _unpacked(name: str, file: Path | IO[bytes], taken: list[zipfile.ZipInfo]) -> Iterator[bytes]:
    """`taken` gathers what counts toward the limit. Zips are opened one level down, and no further."""
    with zipfile.ZipFile(file) as archive:
        members = [member for member in archive.infolist() if _FILE.search(member.filename)]
        taken += members
        require_unpacked_size(name, taken)
        for member in members:
            with archive.open(member) as packed:
                yield packed.read(member.file_size)
        zips = [member for member in archive.infolist() if _INNER_ZIP.search(member.filename)]
        if members or not isinstance(file, Path):
            return
        if sum(member.file_size for member in zips) > _MOST_GROWTH * file.stat().st_size:
            require_unpacked_size(name, zips)
        for member in zips:
            # On disk, since it holds the pictures too, and seeking in a packed member unpacks it anew.
            with archive.open(member) as packed, TemporaryFile() as inner:
                shutil.copyfileobj(packed, inner)
                yield from _unpacked(name, inner, taken)
