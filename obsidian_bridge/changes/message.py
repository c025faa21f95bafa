"""Words a change as a commit message: what changed, why, and trailers to search by."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from obsidian_bridge.git.lineage import pair_moves
from obsidian_bridge.pages.claims.diff import ClaimChange, diff_claims
from obsidian_bridge.pages.claims.fields import differing
from obsidian_bridge.pages.model import Claim, Page
from obsidian_bridge.results.base import camel_case

_SUBJECT_CHARS = 100
_MOST_DETAILS = 50


@dataclass(frozen=True)
class PageChange:
    """None stands for no page."""

    before: Page | None
    after: Page | None
    claims: list[ClaimChange]

    @property
    def page(self) -> Page:
        page = self.after or self.before
        assert page is not None
        return page


@dataclass(frozen=True)
class OtherPath:
    """A changed file that is not a page."""

    path: str
    existed: bool
    exists: bool

    @property
    def verb(self) -> str:
        return "Delete" if not self.exists else "Update" if self.existed else "Add"


def page_changes(before: Mapping[str, Page], after: Mapping[str, Page]) -> list[PageChange]:
    """Pair the old and new versions of pages, given by path, following those that moved."""
    gone = {path: page for path, page in before.items() if path not in after}
    moves = pair_moves(gone.values(), (page for path, page in after.items() if path not in before))
    for old in moves.values():
        del gone[old.path]
    pairs: list[tuple[Page | None, Page | None]] = [
        (before.get(path) or moves.get(path), page) for path, page in after.items()
    ]
    pairs += [(page, None) for page in gone.values()]
    return [PageChange(old, new, _claim_changes(old, new)) for old, new in pairs]


def commit_message(
    op: str,
    actor: str,
    changes: list[PageChange],
    *,
    other_paths: Sequence[OtherPath] = (),
    subject: str | None = None,
    reason: str | None = None,
    trailers: Sequence[tuple[str, str]] = (),
) -> str:
    details = [line for change in changes for line in _describe(change)]
    details += [f"{other.verb} {other.path}" for other in other_paths]
    listed = [f"- {one_line(line)}" for line in details[:_MOST_DETAILS]]
    if len(details) > _MOST_DETAILS:
        listed.append(f"- and {len(details) - _MOST_DETAILS} more")
    subject = _shorten(one_line(subject or _subject(changes, details, other_paths)), _SUBJECT_CHARS)

    claims = [claim for change in changes for claim in map(_newest, change.claims)]
    trailers = [
        ("Op", op),
        *(("Page", change.page.id) for change in changes),
        *(("Claim", claim.id) for claim in claims),
        *(("Source", source) for claim in claims for source in claim.sources),
        *trailers,
        ("Actor", actor),
    ]
    paragraphs = [
        subject,
        f"Reason: {one_line(reason)}" if reason and reason.strip() else "",
        "" if listed == [f"- {subject}"] else "\n".join(listed),
        "\n".join(dict.fromkeys(f"Wiki-{name}: {one_line(value)}" for name, value in trailers)),
    ]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def one_line(text: str) -> str:
    """Someone's text, unable to start a line of its own or to pass for a trailer in `git log --grep`."""
    text = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())
    return re.sub(
        r"(?i)(wiki)-(?=(?:op|page|claim|source|actor|typed|carried|propos\w+|approver) ?:)",
        "\\1\N{NON-BREAKING HYPHEN}",
        text,
    )


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _claim_changes(old: Page | None, new: Page | None) -> list[ClaimChange]:
    if (old and not old.writable) or (new and not new.writable):
        return []  # claims that cannot be read have not been retracted
    return diff_claims(old.claims if old else (), new.claims if new else ())


def _newest(change: ClaimChange) -> Claim:
    claim = change.after or change.before
    assert claim is not None
    return claim


def _subject(changes: list[PageChange], details: list[str], other_paths: Sequence[OtherPath]) -> str:
    claims = [claim for change in changes for claim in change.claims]
    if len(details) == 1 or (len(changes) == 1 and not (changes[0].before and changes[0].after and claims)):
        return details[0]
    if not changes:
        verbs = {other.verb for other in other_paths}
        return f"{verbs.pop() if len(verbs) == 1 else 'Update'} {counted(len(other_paths), 'file')}"
    moves = [change for change in changes if change.before and change.before.path != change.page.path]
    if len(moves) == 1 and all(map(_is_new_source, claims)):  # its links and citations were mended, as a rule
        others = f", and edit {counted(len(changes) - 1, 'page')}" if len(changes) > 1 else ""
        return _describe(moves[0])[0] + others
    if not claims:
        verbs = {_verb(change) for change in changes}
        titles = ", ".join(change.page.title for change in changes[:5])
        return f"{verbs.pop() if len(verbs) == 1 else 'Edit'} {counted(len(changes), 'page')}: {titles}"
    bearers = [change.page.title for change in changes if change.claims]
    where = bearers[0] if len(bearers) == 1 else counted(len(bearers), "page")
    if len(bearers) < len(changes):
        where += f", and edit {counted(len(changes) - len(bearers), 'other page')}"
    tally = {
        "add": sum(claim.before is None for claim in claims),
        "update": sum(bool(claim.before and claim.after) for claim in claims),
        "retract": sum(claim.after is None for claim in claims),
    }
    done = ", ".join(f"{verb} {counted(number, 'claim')}" for verb, number in tally.items() if number)
    return f"{done.capitalize()} on {where}"


def _is_new_source(change: ClaimChange) -> bool:
    old, new = change.before, change.after
    return old is not None and new is not None and replace(old, id=new.id, sources=new.sources) == new


def _verb(change: PageChange) -> str:
    if change.before is None or change.after is None:
        return "Create" if change.after else "Delete"
    return "Edit" if change.before.path == change.after.path else "Move"


def _describe(change: PageChange) -> list[str]:
    old, new, title = change.before, change.after, _shorten(change.page.title, 40)
    lines = [_describe_claim(claim, title) for claim in change.claims]
    if old is None or new is None:
        return [f"{_verb(change)} {change.page.kind} {title}", *lines]
    if old.path != new.path:
        return [f"Move {old.path} to {new.path}", *lines]
    keys = [key for key in {**old.fields, **new.fields} if old.fields.get(key) != new.fields.get(key)]
    keys = [key for key in keys if key not in ("updated", "updatedAt")]
    if keys:
        lines.append(f"Edit {title}: {', '.join(keys)}")
    return lines or [f"Edit {title}"]


def _describe_claim(change: ClaimChange, title: str) -> str:
    old, new = change.before, change.after
    text = _shorten(_newest(change).text, 200)
    if old is None or new is None:
        return f"Add claim to {title}: {text}" if new else f"Retract claim from {title}: {text}"
    names = differing(old, new)
    if "text" in names:
        return f"Reword claim on {title}: {text}"
    if new.superseded_by and "superseded_by" in names:
        why = f"true until {new.valid_until}" if new.valid_until else "wrong"
        return f"Supersede claim on {title} by {new.superseded_by}, as {why}: {text}"
    changed = (name for name in names if name != "updated")
    shifts = [f"{camel_case(n)} {_shown(getattr(old, n))} → {_shown(getattr(new, n))}" for n in changed]
    return (
        f"Update claim on {title}, {', '.join(shifts)}: {text}"
        if shifts
        else f"Confirm claim on {title}: {text}"
    )


def _shown(value: object) -> str:
    return (
        _shorten(", ".join(value) if isinstance(value, tuple) else str(value), 60)
        if value or value == 0
        else "none"
    )


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
