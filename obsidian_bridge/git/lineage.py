"""What a page's earlier versions say about it now: the base for reconciling, and undated claims' ages."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from obsidian_bridge.git.repo import Repo, literal, nul_split
from obsidian_bridge.pages.model import Page
from obsidian_bridge.pages.names import revision_of
from obsidian_bridge.vault.walk import is_page

# Up to this many pages are followed one by one; more share one pass over the whole log.
_MOST_FOLLOWED = 10
_VERSIONS_AT_ONCE = 16
_BYTES_READ_AHEAD = 4_000_000


@dataclass(frozen=True)
class Version:
    date: str
    blob: str
    path: str
    commit: str


_History = Iterable[tuple[Version, Page]]  # newest first


def agreed_bases(repo: Repo, pages: Sequence[Page]) -> dict[str, Page]:
    """By path, each page's last commit in which its claims block and its frontmatter agreed."""
    if not pages or not repo.exists:
        return {}
    committed = last_commits(repo, pages)
    bases = {path: page for path, page in committed.items() if page.claims_block == "agrees"}
    # The rest were committed by another Git client before we saw the edit.
    rest = {path: page for path, page in committed.items() if path not in bases}
    for path, history in zip(rest, _histories(repo, list(rest.values())), strict=True):
        if base := next((page for _, page in history if page.claims_block == "agrees"), None):
            bases[path] = base
    return bases


def with_git_dates(repo: Repo, pages: Sequence[Page], today: str) -> list[Page]:
    """Date each undated claim by the commit that gave it its wording; `today` if none has yet."""
    undated = [page for page in pages if _undated_texts(page)]
    if not undated or not repo.exists:
        return list(pages)
    histories = zip(undated, _histories(repo, undated), strict=True)
    dated = {page.path: _dated(page, history, today) for page, history in histories}
    return [dated.get(page.path, page) for page in pages]


def earlier_versions(repo: Repo, page: Page) -> Iterable[Page]:
    """The page at each commit that changed it, newest first, through renames."""
    return (old for _, old in dated_versions(repo, page))


def dated_versions(repo: Repo, page: Page) -> Iterable[tuple[Version, Page]]:
    """`earlier_versions`, each with its commit."""
    if repo.exists:
        last = last_commits(repo, [page]).get(page.path, page)
        yield from _parsed(repo, last, page_versions(repo, [last.path])[last.path], {})


def pair_moves(
    gone: Collection[Page], new: Iterable[Page], alike: Mapping[str, str] | None = None
) -> dict[str, Page]:
    """By new path, the page that was moved there: it has the same bytes, the same id, or its claims.

    `alike` gives the new path by the old for files that Git takes to be moved, and settles the rest.
    """

    def marks(page: Page) -> list[str]:
        return [page.revision, page.id, *(claim.id for claim in page.claims if claim.id_written)]

    by_mark = {mark: page for page in gone for mark in marks(page)}
    moves: dict[str, Page] = {}
    taken: set[str] = set()
    for page in new:
        old = next((by_mark[m] for m in marks(page) if m in by_mark and by_mark[m].path not in taken), None)
        if old is not None:
            moves[page.path] = old
            taken.add(old.path)
    for old in gone:
        # Short pages look alike to Git. One with a written id would have kept it.
        if alike and old.path in alike and old.path not in taken and not old.value("id"):
            moves.setdefault(alike[old.path], old)
    return moves


def committed_pages(repo: Repo, paths: Sequence[str]) -> dict[str, Page]:
    from obsidian_bridge.pages.parse import parse_page

    blobs = zip(paths, repo.read_files("HEAD", paths), strict=True)
    return {path: parse_page(path, blob) for path, blob in blobs if blob is not None}


def last_commits(repo: Repo, pages: Sequence[Page]) -> dict[str, Page]:
    """Each page as last committed, under its old path if it has been moved since."""
    committed = committed_pages(repo, [page.path for page in pages])
    if new := [page for page in pages if page.path not in committed]:
        committed |= pair_moves(committed_pages(repo, uncommitted_deletions(repo)).values(), new)
    return committed


def uncommitted_deletions(repo: Repo) -> list[str]:
    """The pages of the last commit that are no longer on disk."""
    listing = ("diff-index", "--name-only", "--diff-filter=D", "--relative", "-z", "HEAD", "--", ".")
    return [path for path in nul_split(repo.attempt(*listing).output) if is_page(path)]


def _undated_texts(page: Page) -> set[str]:
    return {claim.text for claim in page.claims if claim.updated is None and not claim.date_unreadable}


def _dated(page: Page, history: _History, today: str) -> Page:
    standing = _undated_texts(page)
    dates = dict.fromkeys(standing, today)
    for version, old in history:
        if old.writable:  # a commit with broken frontmatter says nothing about its claims
            standing &= {claim.text for claim in old.claims}
            dates |= dict.fromkeys(standing, version.date)
        if not standing:
            break
    claims = (
        claim if claim.updated or claim.date_unreadable else replace(claim, updated=dates[claim.text])
        for claim in page.claims
    )
    return replace(page, claims=tuple(claims))


def _histories(repo: Repo, pages: Sequence[Page]) -> Iterator[_History]:
    """One for each page. The latest versions of many are read together, or Git would start for each."""
    versions = page_versions(repo, [page.path for page in pages])
    latest = {page.path: _latest_others(page, versions[page.path]) for page in pages}
    ids = [version.blob for found in latest.values() for version in found] if len(pages) > 1 else []
    sizes = dict(zip(ids, repo.object_sizes(ids), strict=True))
    group: list[Page] = []
    size = 0
    for count, page in enumerate(pages, 1):
        group.append(page)
        size += sum(sizes.get(version.blob, 0) for version in latest[page.path])
        if size > _BYTES_READ_AHEAD or count == len(pages):
            blobs = _read(repo, [version for each in group for version in latest[each.path]])
            yield from (_parsed(repo, each, versions[each.path], blobs) for each in group)
            group, size = [], 0


def _latest_others(page: Page, versions: list[Version]) -> list[Version]:
    """Those that `_parsed` reads first."""
    latest = versions[:_VERSIONS_AT_ONCE]
    return latest[1:] if latest and latest[0].blob == _blob_id(page) else latest


def _read(repo: Repo, versions: list[Version]) -> dict[Version, bytes | None]:
    return dict(zip(versions, repo.filters.read([(v.blob, v.path) for v in versions]), strict=True))


def _parsed(repo: Repo, page: Page, versions: list[Version], known: dict[Version, bytes | None]) -> _History:
    from obsidian_bridge.pages.parse import parse_page

    for start in range(0, len(versions), _VERSIONS_AT_ONCE):
        batch = versions[start : start + _VERSIONS_AT_ONCE]
        if start == 0 and batch[0].blob == _blob_id(page):  # the usual case needs no call to Git
            yield batch.pop(0), page
        blobs = known if all(version in known for version in batch) else _read(repo, batch)
        for version in batch:
            if (blob := blobs[version]) is not None:
                yield version, page if revision_of(blob) == page.revision else parse_page(page.path, blob)


def _blob_id(page: Page) -> str:
    import hashlib

    data = page.text.encode(errors="replace")
    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def page_versions(repo: Repo, paths: Sequence[str]) -> dict[str, list[Version]]:
    """Each path's versions, newest first, through renames."""
    log = (
        "log",
        "--format=%x01%as %H",
        "--raw",
        "--no-abbrev",
        "--find-renames",
        "--topo-order",
        "--root",
        "-z",
    )
    if len(paths) > _MOST_FOLLOWED:
        return _read_log(repo.attempt(*log, "--no-relative", "--", ".").output, paths, repo.prefix)
    versions: dict[str, list[Version]] = {}
    for path in paths:
        output = repo.attempt(*log, "--no-relative", "--follow", "--", *literal([path])).output
        versions |= _read_log(output, [path], repo.prefix)
    return versions


def _read_log(output: bytes, paths: Sequence[str], prefix: str) -> dict[str, list[Version]]:
    versions: dict[str, list[Version]] = {path: [] for path in paths}
    following = {prefix + path: found for path, found in versions.items()}
    entries = iter(nul_split(output))
    date = commit = ""
    for entry in entries:
        entry = entry.lstrip("\n")
        if entry.startswith("\x01"):
            date, _, commit = entry[1:].partition(" ")
        elif entry.startswith(":"):
            *_, blob, change = entry.split()
            old_name = next(entries)
            name = next(entries) if change[0] in "RC" else old_name
            if name in following and change[0] != "D":
                found = following.pop(name)
                found.append(Version(date, blob, name.removeprefix(prefix), commit))
                if change[0] not in "AC":
                    following[old_name] = found
    return versions
