"""Chooses the reader for a file or a download, and checks what it gives against the original."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import PurePath

from obsidian_bridge.errors import WikiError
from obsidian_bridge.imports.comparison import differences
from obsidian_bridge.imports.document import Document, reading, require_page_size
from obsidian_bridge.imports.text import decode, read_markdown

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
# What is taken from a folder. A text file of any other type is read when it is named.
FOLDER_SUFFIXES = (*MARKDOWN_SUFFIXES, *_HTML_SUFFIXES, ".txt", ".text", ".rst", ".org", ".pdf", ".docx")

_HTML_START = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^>]*+>\s*+)?<(?:!doctype html|html)", re.IGNORECASE
)
_SAVE_AS = "Save it as Markdown, text, HTML, PDF or .docx."
_REFUSED = {
    rb"\xd0\xcf\x11\xe0": ("an old or password-protected Office file", "Save it as .docx, with no password."),
    rb"\{\\rtf": ("RTF", _SAVE_AS),
    rb"(?:From: <Saved by|MIME-Version: 1\.0\r?\n)": ("a web archive or an email", _SAVE_AS),
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": ("an image", "Embed it in a Markdown file, and ingest that."),
}


def read_document(
    name: str, data: bytes, *, suffix: str | None = None, url: str | None = None, charset: str | None = None
) -> Document:
    """`name` is for messages. A download has a `url`, and perhaps a `charset` that its server declared."""
    suffix = PurePath(name).suffix.lower() if suffix is None else suffix
    for start, (what, hint) in _REFUSED.items():
        if re.match(start, data):
            raise WikiError("unsupported-format", f"{name} is {what}.", hint)
    if not data:
        document = Document("")
    elif data.startswith(b"%PDF-") or (suffix == ".pdf" and not _HTML_START.match(data)):
        with reading(name, "a PDF"):
            from obsidian_bridge.imports.pdf import read_pdf

            document = read_pdf(name, data)
    elif data.startswith(b"PK\x03\x04") or suffix == ".docx":
        with reading(name, "a Word document"):
            from obsidian_bridge.imports.word import read_word

            document = read_word(name, data)
    elif suffix in _HTML_SUFFIXES or (suffix not in MARKDOWN_SUFFIXES and _HTML_START.match(data)):
        from obsidian_bridge.imports.html import read_html

        document = read_html(name, data, url=url, charset=charset)
    else:
        require_page_size(name, len(data) // 2)  # UTF-16 may yet halve
        document = read_markdown(name, *decode(name, data, charset))
    if not (document.text.strip() or document.properties):
        raise WikiError("empty-source", f"{name} has no text.", "Check that it is the one you meant.")
    found = differences(document.original, document.text) if document.original else ()
    return replace(document, remarks=(*document.remarks, *found), original=None)
