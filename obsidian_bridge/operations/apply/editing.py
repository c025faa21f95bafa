"""Edits a page's prose, and deletes a page."""

from __future__ import annotations

from obsidian_bridge.changes.draft import Draft, Target
from obsidian_bridge.errors import UsageError
from obsidian_bridge.ops import DeletePage, EditPage
from obsidian_bridge.pages.prose import append_prose, replace_once, replace_section
from obsidian_bridge.text import limits

_FORMS = "Give `append`, or `section` and `body`, or `old` and `new`."


def edit_page(draft: Draft, op: EditPage) -> Target:
    """The page's date stays, as an edit does not reach the frontmatter."""
    # An empty `body` or `new` deletes. Alone, it is a field that a model filled in for nothing.
    given = {name for name in ("append", "section", "body", "old", "new") if getattr(op, name)}
    if not given:
        raise UsageError("nothing-to-change", "The edit names nothing to change.", _FORMS)
    page = draft.find(op.lookup)
    if op.section and len(page.headings) >= limits.PAGE_HEADINGS:  # the section's end may be unknown
        message = f"{page.path} has {limits.PAGE_HEADINGS:,} headings or more, too many to edit by section."
        raise UsageError("bad-argument", message, "Give `old` and `new`, or split the page.")
    if op.append and given <= {"append", "section"}:
        text = append_prose(page, op.append, op.section) if op.append.strip() else page.text
    elif op.section and op.body is not None and given <= {"section", "body"}:
        text = replace_section(page, op.section, op.body)
    elif op.old and op.new is not None and given <= {"old", "new"}:
        text = replace_once(page, op.old, op.new)
    else:
        raise UsageError("bad-argument", f"An edit cannot be made of {' and '.join(sorted(given))}.", _FORMS)
    draft.write(page.path, text)
    kept = {heading.text for heading in draft.page(page.path).headings}
    if op.section and (gone := [heading.text for heading in page.headings if heading.text not in kept]):
        draft.ctx.warn(f"The section's subsections were replaced with it: {', '.join(gone[:10])}.")
    return Target(page.path)


def delete_page(draft: Draft, op: DeletePage) -> Target:
    page = draft.find(op.lookup)
    draft.delete(page.path)
    return Target(page.path)
