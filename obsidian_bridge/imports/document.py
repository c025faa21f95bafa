"""What the reader of a format makes of a file, and the refusals that all readers share."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from obsidian_bridge.errors import MissingExtraError, WikiError
from obsidian_bridge.imports.comparison import Original
from obsidian_bridge.text import limits

# Where plain words would be read as a link, a tag, HTML, a comment, emphasis or code.
_SYNTAX = re.compile(
    r"\[(?=\[)|(?<=\[)\[|\](?=\()|<(?=[A-Za-z/!?])|(?<!\S)#(?=[^\s\d])|%(?=%)|[*`]|~(?=~)"
    r"|(?<!\w)_|_(?!\w)|\\(?=[!-/:-@\[-`{-~])|\$(?=[^\s\d])|&(?=#?\w+;)|=(?==\w)"
)
# Where a line's first characters would be read as a heading, a quotation, an item of a list or a rule.
_LINE_START = re.compile(r"\s*+(?:(?=#{1,6}\s|>|[-+]\s|(?:-{3,}|=+)\s*$)|\d{1,9}(?=[.)]\s))")
_MOST_TAGS = 1_000_000  # a parsed tag takes about a kilobyte


@dataclass(frozen=True)
class Document:
    text: str  # Markdown, without frontmatter
    title: str | None = None
    properties: Mapping[str, Any] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()  # what was guessed or left out; each follows the file's name in a warning
    original_suffix: str | None = None  # of a binary format, whose original is kept as an attachment
    original: Original | None = None  # to compare `text` with, unless it is the file's own text


def escaped(words: str) -> str:
    """Text from a format that has no Markdown, written so that it shows as it was."""
    return _SYNTAX.sub(r"\\\g<0>", words)


def escaped_line_start(words: str) -> str:
    """For `escaped` words that begin a line."""
    found = _LINE_START.match(words)
    return f"{found[0]}\\{words[found.end() :]}" if found else words


def fenced(code: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}"


def require_page_size(name: str, size: int) -> None:
    if size > limits.PAGE_BYTES:
        message = f"{name} has more text than the limit of {limits.PAGE_BYTES // 10**6} MB for a page."
        raise WikiError("page-too-large", message, "Split it into several files.")


def require_markup_size(name: str, markup: bytes) -> None:
    if markup.count(b"<") > _MOST_TAGS:
        message = f"{name} has more markup than the limit of {_MOST_TAGS:,} tags."
        raise WikiError("page-too-large", message, "Split it into several files.")


def require_import_size(name: str, size: int) -> None:
    if size > limits.IMPORT_BYTES:
        message = f"{name} is larger than the limit of {limits.IMPORT_BYTES // 10**6} MB for an import."
        raise WikiError("import-too-large", message, "Import it in smaller parts.")


def require_unpacked_size(name: str, members: Iterable[zipfile.ZipInfo]) -> None:
    """`zipfile` gives no more than the size that a member declares."""
    require_import_size(f"{name}, unpacked,", sum(member.file_size for member in members))


@contextmanager
def reading(name: str, format_name: str) -> Iterator[None]:
    """Around a converter, which may fail in any way on a damaged file."""
    try:
        yield
    except WikiError:
        raise
    except ModuleNotFoundError as error:
        message = f"Reading {name} needs {str(error.name).partition('.')[0]}, which is not installed."
        raise MissingExtraError(message, "documents") from None
    except Exception as error:
        cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        message = f"{name} cannot be read as {format_name}: {cause}."
        raise WikiError("bad-file", message, "Check that it opens, and save or export it again.") from error
