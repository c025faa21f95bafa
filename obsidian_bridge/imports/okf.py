"""Reads an Open Knowledge Format bundle: a tree of Markdown concepts, each with a `type`."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.imports.batch import Batch, Item
from obsidian_bridge.imports.files import Files, read_file
from obsidian_bridge.imports.formats import read_document
from obsidian_bridge.imports.gather import files_in, require_total_size, source_of
from obsidian_bridge.imports.source import hash_of
from obsidian_bridge.pages.frontmatter import written_key
from obsidian_bridge.pages.model import fold_key
from obsidian_bridge.pages.names import slug
from obsidian_bridge.results.progress import track
from obsidian_bridge.session.context import Context
from obsidian_bridge.text.dates import read_date

_RESERVED = ("index.md", "log.md")


def gather_okf(ctx: Context, bundle: Path) -> Batch:
    batch, files = Batch(), Files(ctx)
    folder = files.locate(bundle)
    if not folder.is_dir():
        raise WikiError("bad-bundle", f"{bundle} is not a folder.", "Unpack the bundle, and name its folder.")
    found, _ = files_in(files, folder, batch, (".md",))
    concepts = [file for file in found if file.name.lower() not in _RESERVED]
    if not concepts:
        hint = "A bundle has Markdown files besides index.md and log.md."
        raise WikiError("bad-bundle", f"{bundle} holds no concepts.", hint)
    require_total_size(concepts)
    bundle_id = _declared_id(folder / "index.md") if folder / "index.md" in found else None
    for file in track(concepts, "Reading concepts", ctx.progress):
        with batch.skipping(str(file)):
            batch.items.append(_concept(file, folder, bundle_id, ctx.today()))
    return batch


def _declared_id(index: Path) -> str | None:
    """With one, a bundle is the same bundle wherever it is unpacked."""
    try:
        properties = read_document(str(index), read_file(index)).properties
    except (WikiError, OSError):  # the index is optional, and is not imported
        return None
    return str(properties.get("id") or properties.get("okf_id") or "").strip() or None


def _concept(file: Path, folder: Path, bundle_id: str | None, today: date) -> Item:
    data = read_file(file)
    document = read_document(str(file), data)
    concept_type = str(document.properties.get(written_key(document.properties, "type") or "") or "").strip()
    if not concept_type:
        cause = document.remarks[-1] if document.remarks else "has no `type` in its frontmatter."
        raise WikiError(
            "missing-type", f"{file} {cause}", "Every concept needs a line such as `type: Table`."
        )
    # A concept's headings are those of its sections, such as `# Schema`.
    document = replace(document, title=str(document.properties.get("title") or file.stem))
    description = document.properties.get("description")
    if isinstance(description, str) and description.strip() not in document.text:
        document = replace(document, text=f"{description.strip()}\n\n{document.text.lstrip()}")
    concept_id = file.relative_to(folder).with_suffix("").as_posix()
    source = replace(
        source_of(document, "okf", str(file), hash_of(data), file.stem),
        kind="concept",
        name=concept_id,
        page_id=_page_id(bundle_id, concept_id) if bundle_id else None,
        fields={"okfConceptId": concept_id, "okfType": concept_type},
    )
    remarks = (*document.remarks, *_lifecycle(document.properties, today))
    return Item(source, file, folder, remarks=remarks, relationship="okf-link")


def _lifecycle(properties: Mapping[str, Any], today: date) -> Iterator[str]:
    """Both keys also stay on the page, where search and lint read them."""
    values = {fold_key(key): value for key, value in properties.items()}
    if str(values.get("status")).strip().lower() == "deprecated":
        yield "is deprecated, by its `status`."
    try:
        if values.get("staleafter") and (day := read_date(values["staleafter"])) <= today.isoformat():
            yield f"has been stale since {day}, by its `stale_after`."
    except UsageError as error:
        yield f"has a `stale_after` that cannot be read. {error.message}"


def _page_id(bundle_id: str, concept_id: str) -> str:
    """The id that OpenClaw gives the same concept."""
    digest = hashlib.sha1(concept_id.encode(), usedforsecurity=False).hexdigest()[:8]
    return f"concept.okf-{slug(bundle_id)}-{slug(concept_id)}-{digest}"
