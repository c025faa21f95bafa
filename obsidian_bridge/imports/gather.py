"""Reads what `ingest` was given: files, folders, URLs and text."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from obsidian_bridge.errors import UsageError, WikiError, as_wiki_error
from obsidian_bridge.imports.attachments import MEDIA_SUFFIXES
from obsidian_bridge.imports.batch import Batch, Item
from obsidian_bridge.imports.document import Document, require_import_size
from obsidian_bridge.imports.files import Files, read_file
from obsidian_bridge.imports.formats import FOLDER_SUFFIXES, read_document
from obsidian_bridge.imports.links import with_web_links
from obsidian_bridge.imports.revisions import text_item
from obsidian_bridge.imports.source import Source, hash_of, short_title
from obsidian_bridge.imports.text import read_markdown
from obsidian_bridge.pages.frontmatter import written_key
from obsidian_bridge.pages.model import FOLDERS, fold_key
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context
from obsidian_bridge.text import limits
from obsidian_bridge.text.dates import read_date

_URL = re.compile(r"\s*[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_DATE_KEYS = ("generated", "updated", "updatedat", "timestamp", "date")


def gather(ctx: Context, names: Sequence[str], title: str | None) -> Batch:
    batch, files = Batch(), Files(ctx)
    found: dict[Path, Path | None] = {}  # each file, and the folder through which it came
    named: list[Path] = []
    for name in names:
        if not _URL.match(name):
            with batch.skipping(name):
                named.append(files.locate(name))
    for path in named:
        with batch.skipping(str(path)):
            found |= _files_at(ctx, files, path, batch, named)
    urls = list(dict.fromkeys(name for name in names if _URL.match(name)))
    if title and len(found) + len(urls) > 1:
        raise UsageError("bad-argument", "A title can name only one page.", "Leave it out, or give one file.")
    require_total_size(list(found))
    for file in track(found, "Reading files", ctx.progress):
        with batch.skipping(str(file)):
            batch.items.append(_file_item(file, found[file]))
    for url in track(urls, "Downloading", ctx.progress) if urls else ():
        _add_url(ctx, url, batch)
    if title:
        batch.items = [
            replace(item, source=replace(item.source, title=title, name=title, retitle=True))
            for item in batch.items
        ]
    return batch


def gather_text(ctx: Context, text: str, title: str) -> Batch:
    document = read_markdown("The text", text)
    if not text.strip():
        raise UsageError("empty-source", "The text is empty.", "Give the Markdown or plain text to store.")
    origin = "text:" + hash_of(f"{title}\n{text}")[-16:]
    source = replace(source_of(document, "text", origin, hash_of(text), title), title=title)
    return Batch([text_item(ctx.catalogue, source, document.remarks)])


def source_of(document: Document, source_type: str, origin: str, content_hash: str, name: str) -> Source:
    return Source(
        type=source_type,
        origin=origin,
        content_hash=content_hash,
        title=short_title(document.title or "") or short_title(name.replace("_", " ")) or "Untitled",
        text=document.text,
        name=name,
        updated=_own_date(document),
        properties=document.properties,
        adds_claims=source_type != "url",
    )


def files_in(
    files: Files, folder: Path, batch: Batch, suffixes: Sequence[str]
) -> tuple[list[Path], list[Path]]:
    """The folder's files of these types, with symlinks resolved, and its other files."""
    wanted, others = [], []
    for file in files.walk(folder, lambda error: batch.skip(str(error.filename), as_wiki_error(error))):
        if file.suffix.lower() not in suffixes:
            others.append(file)
            continue
        with batch.skipping(str(file)):
            real = files.locate(file)
            if not real.is_relative_to(folder):
                message = f"{file} is a symlink that leads out of the folder."
                raise WikiError("unsafe-path", message, "To import that file, name it.")
            wanted.append(real)
    return list(dict.fromkeys(wanted)), others


def require_total_size(files: Sequence[Path]) -> None:
    """A file that alone is past the limit does not count: it is refused by name."""
    sizes = (file.stat().st_size for file in files)
    require_import_size(
        f"The sum of these {len(files)} files", sum(s for s in sizes if s <= limits.IMPORT_BYTES)
    )


def _files_at(
    ctx: Context, files: Files, path: Path, batch: Batch, named: Sequence[Path]
) -> dict[Path, Path | None]:
    is_source = path.is_relative_to(ctx.vault.root / FOLDERS["source"])
    if path == ctx.vault.root or (is_source and (path.is_dir() or path.suffix.lower() == ".md")):
        hint = "Run `obsidian-bridge sync` to commit what was added there."
        raise WikiError("already-in-vault", f"{path} is already part of the vault.", hint)
    if not path.is_dir():
        return {path: None}
    wanted, others = files_in(files, path, batch, FOLDER_SUFFIXES)
    if left := [
        file.name for file in others if file.suffix.lower() not in MEDIA_SUFFIXES and file not in named
    ]:
        listed = ", ".join(left[:5]).encode(errors="replace").decode() + (", …" if left[5:] else "")
        ctx.warn(f"Left out of {path} for their type ({len(left)}): {listed}. Name a text file to ingest it.")
    if not wanted:
        message = f"{path} holds no Markdown, text, HTML, PDF or Word file."
        raise WikiError("empty-source", message, "Check the path, or name the files.")
    return dict.fromkeys(wanted, path)


def _file_item(file: Path, folder: Path | None) -> Item:
    data = read_file(file)
    document = read_document(str(file), data)
    # In a tree of documents, these names say nothing without their folder's.
    is_generic = folder and file.parent != folder and file.stem.lower() in ("index", "_index", "readme")
    name = f"{file.parent.name} {file.stem}" if is_generic else file.stem
    source = source_of(document, "local-file", str(file), hash_of(data), name)
    return Item(source, file, folder, _original(document, file.stem, data), document.remarks)


def _add_url(ctx: Context, url: str, batch: Batch) -> None:
    from obsidian_bridge.imports.web import download, shown_url

    origin = shown_url(url)
    with batch.skipping(origin):
        if ctx.policy.is_agent and not ctx.settings.agents.ingest_urls:
            hint = "The vault's owner can allow it with `agents.ingestUrls: true` in this device's settings."
            raise WikiError("forbidden", "Agents may not ingest URLs.", hint)
        got = download(url, public_only=ctx.policy.is_agent)
        document = read_document(origin, got.data, suffix=got.suffix, url=got.url, charset=got.charset)
        document = replace(document, text=with_web_links(document.text, got.url))
        # The markup around a page's text differs from one visit to the next.
        content_hash = hash_of(got.data if document.original_suffix else document.text)
        source = source_of(
            document, "url", origin, content_hash, short_title(document.title or got.file_name)
        )
        original = _original(document, got.file_name, got.data)
        batch.items.append(Item(source, original=original, remarks=document.remarks))


def _original(document: Document, stem: str, data: bytes) -> tuple[str, bytes] | None:
    return (stem + document.original_suffix, data) if document.original_suffix else None


def _own_date(document: Document) -> datetime | None:
    values = {fold_key(key): value for key, value in document.properties.items()}
    generated = values.pop("generated", None)  # OKF's `generated: {by, at}`
    if isinstance(generated, dict):
        values["generated"] = generated.get(written_key(generated, "at"))
    for key in _DATE_KEYS:
        with suppress(KeyError, UsageError):
            return datetime.fromisoformat(f"{read_date(values[key])}T12:00Z")
    return None
