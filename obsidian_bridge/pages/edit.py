"""Changes to a page's frontmatter, other than to its claims."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from obsidian_bridge.errors import WikiError
from obsidian_bridge.pages.frontmatter import read_frontmatter, written_key
from obsidian_bridge.pages.model import Page, Style
from obsidian_bridge.pages.yaml.edit import rewrite_frontmatter


def require_writable(page: Page) -> None:
    for problem in page.problems:
        if problem.blocks_writes:
            message = f"{page.path}:{problem.line}: {problem.message}"
            raise WikiError(problem.code, message, "The page is left as it is until that is mended.")


def set_fields(text: str, changes: Mapping[str, Any]) -> str:
    """Sets each key, in the spelling that the page has for it. None removes a key."""
    fields = dict(read_frontmatter(text).value)
    for name, value in changes.items():
        key = written_key(fields, name) or name
        if value is None:
            fields.pop(key, None)
        else:
            fields[key] = value
    return rewrite_frontmatter(text, fields)


def new_page(fields: Mapping[str, Any], body: str) -> str:
    """Fields that are None are left out."""
    head = rewrite_frontmatter("", {key: value for key, value in fields.items() if value is not None})
    body = body.replace("\r\n", "\n").lstrip("\n")
    if body and not body.endswith("\n"):
        body += "\n"
    if not head and body.lstrip("\ufeff \t\n").startswith("---"):
        head = "---\n---\n"  # or the body would be read as frontmatter
    return f"{head}\n{body}" if head and body else head + body


def touch(page_text: str, now: datetime, style: Style) -> str:
    """Stamps the date key that the page has: a day in `updated`, or an instant in OpenClaw's `updatedAt`."""
    stamps = {
        "updated": now.date().isoformat(),
        "updatedAt": now.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
    }
    fields = read_frontmatter(page_text).value
    keys = [key for key in stamps if written_key(fields, key)]
    default = "updatedAt" if style.claim_shape == "openclaw" else "updated"
    return set_fields(page_text, {key: stamps[key] for key in keys or [default]})
