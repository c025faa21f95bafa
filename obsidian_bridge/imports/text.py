"""Reads Markdown and plain text."""

from __future__ import annotations

import re

from obsidian_bridge.errors import WikiError
from obsidian_bridge.imports.document import Document, require_page_size
from obsidian_bridge.pages.blocks import CLAIMS, find_block, heading_start
from obsidian_bridge.pages.claims.block import HEADING
from obsidian_bridge.pages.frontmatter import child, find_fence, read_frontmatter, text_of
from obsidian_bridge.pages.parse import parse_page
from obsidian_bridge.pages.yaml.read import YamlError

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")


def decode(
    name: str, data: bytes, charset: str | None = None, *, is_html: bool = False
) -> tuple[str, tuple[str, ...]]:
    """The text, and a remark if its encoding is a guess. `charset` is what a server declared."""
    from bs4 import UnicodeDammit

    # What is labelled Latin-1 is Windows-1252 in practice, and browsers read it so.
    read = UnicodeDammit(
        data, user_encodings=[charset or "utf-8", "utf-8"], exclude_encodings=["iso-8859-1"], is_html=is_html
    )
    text, encoding = read.unicode_markup, read.original_encoding or ""
    if text is None or read.contains_replacement_characters or "\0" in text:
        hint = "Ingest takes Markdown, text, HTML, PDF and .docx. If it is text, save it as UTF-8."
        cause = "holds NUL bytes, so it is" if b"\0" in data else "is"
        raise WikiError("unsupported-format", f"{name} {cause} not text in a known encoding.", hint)
    if encoding in ("utf-8", charset, read.detector.sniffed_encoding, read.declared_html_encoding):
        return text, ()
    return text, (f"is not UTF-8, and was read as {encoding}. If that is wrong, save it as UTF-8.",)


def read_markdown(name: str, text: str, remarks: tuple[str, ...] = ()) -> Document:
    text = _CONTROL.sub("", re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
    require_page_size(name, len(text))
    try:
        head = read_frontmatter(text)
    except YamlError as error:
        remark = (
            f"has frontmatter that cannot be read (line {error.line}), so it is kept as text. {error.message}"
        )
        return Document(text, None, remarks=(*remarks, remark))
    if child(head, "claims"):
        text = _without_claims_block(text)
    body = text[find_fence(text).body :]
    return Document(body, text_of(child(head, "title")) or opening_heading(body), head.value, remarks)


def opening_heading(body: str) -> str | None:
    found = re.match(r"\s*+(?:# (.+)|(\S.*+)\n={3,}+[ \t]*+$)", body, re.MULTILINE)
    return _plain_words((found[1] or found[2])[:1000]) if found else None


def _plain_words(markdown: str) -> str:
    if not re.search(r"[*_`\[\\&<#]", markdown):
        return markdown.strip()
    from markdown_it import MarkdownIt

    tokens = MarkdownIt().parse(f"# {markdown}")[1].children or ()
    words = "".join(token.content for token in tokens if token.type in ("text", "code_inline"))
    return re.sub(r"\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1", words).strip()


def _without_claims_block(text: str) -> str:
    """A page from another vault lists its claims twice. The new page will have a block of its own."""
    if parse_page("page.md", text.encode(errors="replace")).claims_block != "agrees":
        return text
    block = find_block(text, CLAIMS)
    assert block is not None
    lines = text[block.opening.end : block.closing.start].splitlines()
    typed = "".join(f"{line}\n" for line in lines if not re.fullmatch(r"- .* \^[\w-]+\s*", line))
    return text[: heading_start(text, block, HEADING)] + typed + text[block.closing.end :]
