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
_OPENING = re.compile(rf"<({_TAGS})(?: [^<>\n]{{0,200}})?>")
_ANY_TAG = re.compile(rf"<(?=\s{{0,9}}/?\s{{0,9}}(?:{_TAGS}))", re.IGNORECASE)
_ATTACHED_FILES = "--- Content from referenced files ---"  # Gemini CLI, after a prompt with `@file`


def without_injected(text: str) -> str:
    """A tag that is never closed takes the rest if it starts a line. Within a line it is only talked of."""
    kept, position, unclosed = [], 0, set[str]()
    for tag in _OPENING.finditer(text):
        if tag.start() < position:
            continue
        closing = f"</{tag[1]}>"
        end = -1 if closing in unclosed else text.find(closing, tag.end())
        if end < 0:
            unclosed.add(closing)
            if tag.start() and text[tag.start() - 1] != "\n":
                continue
        kept.append(text[position : tag.start()])
        position = len(text) if end < 0 else end + len(closing)
    return "".join([*kept, text[position:]]).partition(_ATTACHED_FILES)[0].strip()


def without_tags(text: str) -> str:
    """So that a note can neither close the frame around it nor pass for the host's own words."""
    return _ANY_TAG.sub("&lt;", text)
