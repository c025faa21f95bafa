"""Points at the secrets that an import would bring into Git."""

from __future__ import annotations

from collections.abc import Sequence

from obsidian_bridge.changes.draft import Draft
from obsidian_bridge.errors import WikiError
from obsidian_bridge.results.imports import ImportedPage
from obsidian_bridge.text.redact import Secret, find_secrets

_MOST_NAMED = 10
_LEAD_CHARS = 30


def secret_notices(draft: Draft, pages: Sequence[ImportedPage]) -> list[str]:
    """One for each page that gains a secret. They say where it is, and never repeat it."""
    notices = []
    for page in pages:
        text = draft.page(page.path).text if page.status != "unchanged" else ""
        if not (secrets := find_secrets(text)):
            continue
        before = (draft.on_disk(page.path) or b"").decode(errors="replace")
        known = {before[start:end] for _, start, end in find_secrets(before)}
        if new := [secret for secret in secrets if text[secret.start : secret.end] not in known]:
            name = "The text" if page.origin.startswith("text:") else page.origin
            more = f", and {len(new) - 1} more" if new[1:] else ""
            place = _place(text, new[0], secrets)
            notices.append(f"{name} holds what looks like a secret: a {new[0].kind} {place}{more}.")
    return notices


def refusal(notices: Sequence[str]) -> WikiError:
    more = f" So do {len(notices) - _MOST_NAMED} more." if notices[_MOST_NAMED:] else ""
    return WikiError(
        "secret-found",
        f"{' '.join(notices[:_MOST_NAMED])}{more} Nothing was imported, since Git remembers what it commits.",
        "Take them out. If they are harmless, repeat with --allow-secrets (in a tool, `allowSecrets`).",
    )


def _place(text: str, secret: Secret, secrets: Sequence[Secret]) -> str:
    """By the words before it, which the original has too; the page's line numbers are not the original's."""
    earlier = [other.end for other in secrets if other.end <= secret.start]
    start = max([text.rfind("\n", 0, secret.start) + 1, secret.start - _LEAD_CHARS, *earlier])
    lead = text[start : secret.start].strip()
    return f"after “{lead}”" if lead else "at the start of a line"
