"""Talks to the vault's remote. It never forces, and nothing it runs can ask a question."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from obsidian_bridge.git.leftovers import RunningMarker
from obsidian_bridge.git.repo import Repo, nul_split
from obsidian_bridge.git.rewrites import commit_of, require_not_rewritten
from obsidian_bridge.git.runner import GitError, Outcome, Runner
from obsidian_bridge.vault.folder import Vault

# An empty GIT_ASKPASS also keeps Git from trying `core.askPass` and SSH_ASKPASS.
_NO_PROMPTS = {"GIT_ASKPASS": "", "SSH_ASKPASS": "", "SSH_ASKPASS_REQUIRE": "never"}
_CLONE_SECONDS = 3600
# What Git says when another device pushed between our fetch and our push.
_OVERTAKEN = (
    "fetch first",
    "non-fast-forward",
    "failed to update ref",
    "cannot lock ref",
    "incorrect old value",
)


@dataclass(frozen=True)
class Upstream:
    remote: str  # a name or a URL
    branch: str  # on the remote, as a full ref
    tracking: str  # our ref for it


def find_upstream(repo: Repo, configured: str | None) -> Upstream | None:
    """Only for a vault that is its repository's root: a larger repository is not ours to push."""
    branch = repo.attempt("symbolic-ref", "--quiet", "HEAD").output.decode().strip()
    if repo.prefix or not branch:
        return None
    name = branch.removeprefix("refs/heads/")
    listed = repo.attempt("config", "-z", "--get-regexp", r"^(branch\..*\.(remote|merge)|remote\..*\.url)$")
    config = dict(entry.partition("\n")[::2] for entry in nul_split(listed.output))
    remote = config.get(f"branch.{name}.remote", ".")
    if configured in (None, remote):
        branch = config.get(f"branch.{name}.merge", branch)
    remote = configured or remote
    if remote == ".":
        return None
    label = remote if f"remote.{remote}.url" in config else "obsidian-bridge"
    return Upstream(remote, branch, f"refs/remotes/{label}/{branch.removeprefix('refs/heads/')}")


class Remote:
    """Used under the sync lock alone, so that a slow network keeps no writer waiting."""

    def __init__(self, vault: Vault, repo: Repo, upstream: Upstream, timeout: float) -> None:
        marker = RunningMarker(vault, "git-exchanging")
        marker.clear_leftovers(repo.git_dirs)
        self._runner = Runner(vault.root, marker, detached=True)
        self._repo = repo
        self._timeout = timeout
        self.upstream = upstream

    def fetch(self) -> str | None:
        """The remote branch's commit; None while the remote has no such branch."""
        up = self.upstream
        before = commit_of(self._repo, up.tracking)
        outcome = self._talk("fetch", "--quiet", "--no-tags", "--", up.remote, f"+{up.branch}:{up.tracking}")
        if "couldn't find remote ref" in outcome.errors:
            return None
        if outcome.status != 0:
            raise _failure(
                "remote-unreachable", "Could not fetch", outcome, "Check the network and your access."
            )
        now = self._repo.run("rev-parse", "--verify", up.tracking).decode().strip()
        require_not_rewritten(self._repo, up.tracking, before, now)
        return now

    def push(self, commit: str) -> bool:
        """False when another device got there first."""
        up = self.upstream
        outcome = self._talk("push", "--porcelain", "--", up.remote, f"{commit}:{up.branch}")
        if outcome.status == 0:
            self._talk("update-ref", up.tracking, commit)  # Git does this only for a named remote
            return True
        if any(words in outcome.output.decode(errors="replace") + outcome.errors for words in _OVERTAKEN):
            return False
        raise _failure("push-rejected", "Could not push", outcome, "Check that you may push to this branch.")

    def _talk(self, *arguments: str) -> Outcome:
        return self._runner.attempt(*arguments, env=_NO_PROMPTS, locks=True, timeout=self._timeout)


def clone(url: str, vault: Vault) -> None:
    vault.root.parent.mkdir(parents=True, exist_ok=True)
    runner = Runner(Path.cwd(), RunningMarker(vault), detached=True)
    outcome = runner.attempt(
        "clone", "--quiet", "--", url, str(vault.root), env=_NO_PROMPTS, timeout=_CLONE_SECONDS
    )
    if outcome.status != 0:
        raise _failure("remote-unreachable", "Could not clone", outcome, "Check the URL and your access.")
    repo = Repo(vault)
    if repo.head() is None:  # a bare remote's default branch is often not the one that was pushed
        listing = ("for-each-ref", "--sort=-committerdate", "--format=%(refname)", "refs/remotes")
        if branches := repo.run(*listing).decode().split():
            repo.run("checkout", "--quiet", "--track", branches[0])


def _failure(code: str, what: str, outcome: Outcome, hint: str) -> GitError:
    refused = [line for line in outcome.output.decode(errors="replace").splitlines() if line.startswith("!")]
    lines = [line.rpartition("\t")[2] for line in refused] + outcome.errors.splitlines()
    said = " ".join(" ".join(line for line in lines if not line.startswith("hint:")).split())
    return GitError(code, f"{what}: {re.sub(r'(?<=://)[^/@ ]+@', '', said)[:400]}", hint)
