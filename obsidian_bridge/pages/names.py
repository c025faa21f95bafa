"""Slugs, file names and ids."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections.abc import Container

from obsidian_bridge.pages.model import FOLDERS, Kind

# File systems allow 255 bytes. The rest is room for a suffix, and for Windows' limit on whole paths.
_STEM_BYTES = 120
_KINDS = {folder: kind for kind, folder in FOLDERS.items()}
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[1-9¹²³]|lpt[1-9¹²³]) *(\.|$)", re.IGNORECASE)
_PLAIN_ID = re.compile(r"[a-z0-9][a-z0-9.-]*")
_ID_ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz"
_ID_LENGTH = 10  # 50 bits: among 500,000 claims, one chance in 9,000 that any two collide


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).digest()


def _words(title: str) -> str:
    text = unicodedata.normalize("NFC", title.lower())
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in text)
    # The variation selector of an emoji is a mark too, but alone it is no word.
    return "-".join(word for word in kept.split() if any(c.isalnum() for c in word))


def slug(title: str) -> str:
    """Lower-case words of any script joined by `-`; a hash stands in for a title with no word."""
    return _words(title) or f"page-{_digest(title.strip()).hex()[:8]}"


def file_stem(title: str) -> str:
    """The slug as a file name that every system and every wikilink accepts."""
    stem = slug(title)
    if len(stem.encode()) > _STEM_BYTES:
        head = stem.encode()[: _STEM_BYTES - 9].decode(errors="ignore").rstrip("-")
        return f"{head}-{_digest(stem).hex()[:8]}"
    # OpenClaw overwrites any `index.md` with its own listing.
    return f"{stem}-page" if stem == "index" or _WINDOWS_DEVICE.match(stem) else stem


def stem_of(path: str) -> str:
    """The last segment of a path, without `.md`."""
    return without_extension(path.rpartition("/")[2])


def without_extension(path: str) -> str:
    return path[:-3] if path[-3:].lower() == ".md" else path


def kind_of(path: str) -> Kind:
    folder, slash, _ = path.partition("/")
    return _KINDS.get(folder.lower(), "note") if slash else "note"


def derived_page_id(path: str) -> str:
    """The id of a page that has none written: `entities/db/Redis.md` gives `entity.db.redis`."""
    kind = kind_of(path)
    segments = without_extension(path).split("/")
    return ".".join([kind, *map(slug, segments if kind == "note" else segments[1:])])


def revision_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def new_claim_id(page_id: str, text: str, taken: Container[str] = ()) -> str:
    """An id that every device derives alike, and that is not in `taken`."""
    seed = f"{page_id}\n{text}"
    while True:
        claim_id = "c-" + "".join(_ID_ALPHABET[byte % 32] for byte in _digest(seed)[:_ID_LENGTH])
        if claim_id not in taken:
            return claim_id
        seed = claim_id


def claim_anchor(claim_id: str) -> str:
    """The id as an Obsidian block id, which allows only Latin letters, digits and `-`."""
    if _PLAIN_ID.fullmatch(claim_id):
        return claim_id.replace(".", "-")
    readable = re.findall(r"[a-z0-9]+", claim_id.lower())
    return "-".join([*readable, _digest(claim_id).hex()[:6]])


def portability_problem(path: str) -> str | None:
    """Why the path would fail on another system or in a wikilink, if it would."""
    for name in path.split("/"):
        if found := re.search(r'[\\:*"<>|?\x00-\x1f]', name):
            return f"Windows does not allow {found[0]!r} in a file name"
        if found := re.search(r"[#^\[\]]|%%", name):
            return f"a wikilink cannot hold {found[0]!r}"
        if _WINDOWS_DEVICE.match(name):
            return f"Windows reserves the name {name!r}"
        if name.endswith((".", " ")):
            return "Windows does not allow a name that ends with a dot or a space"
        if len(name.encode(errors="replace")) > 255:
            return "the name is longer than 255 bytes"
        if not unicodedata.is_normalized("NFC", name):
            return "the name is not in Unicode form NFC, so systems disagree on its spelling"
    return None
