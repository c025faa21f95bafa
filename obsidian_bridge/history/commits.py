"""Commits, as `git log` gives them, and their order."""

from __future__ import annotations

import heapq
import re
from collections.abc import Iterable, Mapping

import msgspec

from obsidian_bridge.git.repo import Repo
from obsidian_bridge.git.sealed_messages import unseal

_FORMAT = ("%H", "%P", "%at", "%aI", "%an", "%ae", "%cn <%ce>", "%B")
_LONGEST_PLAIN_REASON = 500


class Commit(msgspec.Struct, frozen=True, array_like=True, gc=False):
    id: str
    parents: list[str]
    time: int  # the author's, which a rebase keeps
    date: str  # the same in ISO form, with the author's zone
    author: str
    email: str
    committer: str  # `Name <address>`
    message: str

    @property
    def short(self) -> str:
        return self.id[:7]

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()

    @property
    def actor(self) -> str:
        return self._line("Wiki-Actor") or self.author

    @property
    def op(self) -> str:
        return self._line("Wiki-Op") or ("merge" if len(self.parents) > 1 else "git")

    @property
    def reason(self) -> str | None:
        """For a commit by another Git client, its message is all the reason there is."""
        if self._line("Wiki-Op"):
            return self._line("Reason")
        return " ".join(self.message.split())[:_LONGEST_PLAIN_REASON] or None

    @property
    def is_labelled(self) -> bool:
        """Whether its trailers list the pages and claims that it changed."""
        return len(self.parents) == 1 and "\nWiki-Page: " in self.message

    def _line(self, key: str) -> str | None:
        found = re.search(rf"\n{key}: (.+)", self.message)
        return found[1].strip() if found else None


def trailer_pattern(trailer: str, values: Iterable[str]) -> re.Pattern[str]:
    """Finds a message that has the trailer with one of these values."""
    return re.compile(rf"\nWiki-{trailer}: (?:{'|'.join(map(re.escape, values))})\n")


def read_commits(repo: Repo, head: str, known_head: str | None) -> list[Commit]:
    """The ancestors of `head`, but for those of `known_head`."""
    options = (f"--format={'%x00'.join(_FORMAT)}", "-z", "--encoding=UTF-8", "--no-notes", "--ignore-missing")
    output = repo.run("log", *options, head, *([f"^{known_head}"] if known_head else []), "--")
    listed = output.decode(errors="replace").split("\0")[:-1]
    messages = slice(_FORMAT.index("%B"), None, len(_FORMAT))
    listed[messages] = unseal(repo, listed[messages])
    fields = iter(listed)
    return [
        Commit(commit, parents.split(), int(time or 0), *rest)
        for commit, parents, time, *rest in zip(*[fields] * len(_FORMAT), strict=True)
    ]


def newest_first(commits: Mapping[str, Commit], head: str) -> list[Commit]:
    """The ancestors of `head` by date, but never a parent before its child, whatever the clocks said."""
    children = dict.fromkeys(commits, 0)
    unseen = [head]
    while unseen:
        for parent in commits[unseen.pop()].parents:
            children[parent] += 1
            if children[parent] == 1:
                unseen.append(parent)
    ordered = []
    ready = [(0, head)]
    while ready:
        ordered.append(commit := commits[heapq.heappop(ready)[1]])
        for parent in commit.parents:
            children[parent] -= 1
            if not children[parent]:
                heapq.heappush(ready, (-commits[parent].time, parent))
    return ordered
