"""What an agent's host, or our own hook, adds to a message. It is nobody's speech."""

from __future__ import annotations

import re

NOTES_TAG = "wiki-notes"

_TAGS = (
    rf"{NOTES_TAG}|hook_context|session_context|system-reminder|task-notification|teammate-message"
    r"|user-prompt-submit-hook|(?:local-)?command-(?:name|message|args|stdout|stderr|caveat)"
    r"|bash-(?:input|stdout|stderr)|ide_(?:opened_file|selection|diagnostics)"
    r"|environment_context|user_instructions|user_shell_command|turn_aborted"
)
_ATTRIBUTES = r"(?: [^<>\n]{0,200})?"
_OPENING = re.compile(rf"<({_TAGS}){_ATTRIBUTES}>")
_ANY_TAG = re.compile(rf"<(?=\s{{0,9}}/?\s{{0,9}}(?:{_TAGS}))", re.IGNORECASE)
_ATTACHED_FILES = "--- Content from referenced files ---"  # Gemini CLI, after a prompt with `@file`


def without_injected(text: str) -> str:
    """A tag that is never closed takes the rest if it starts a line. Within a line it is only talked of."""
    kept, position, unclosed = [], 0, set[str]()
    for tag in _OPENING.finditer(text):
        if tag.start() < position:
            continue
        end = None if tag[1] in unclosed else _end_of(tag)
        if end is None:
            unclosed.add(tag[1])
            if tag.start() and text[tag.start() - 1] != "\n":
                continue
        kept.append(text[position : tag.start()])
        position = end or len(text)
    return "".join([*kept, text[position:]]).partition(_ATTACHED_FILES)[0].strip()


def _end_of(opening: re.Match[str]) -> int | None:
    """After the last closing tag that can be its own: a file or an output inside may quote that tag."""
    depth, end = 1, None
    for tag in re.compile(f"<(/?){opening[1]}{_ATTRIBUTES}>").finditer(opening.string, opening.end()):
        if tag[1]:
            depth, end = depth - 1, tag.end()
        elif depth > 0:
            depth += 1
        else:
            break
    return end


def without_tags(text: str) -> str:
    """So that a note can neither close the frame around it nor pass for the host's own words."""
    return _ANY_TAG.sub("&lt;", text)
