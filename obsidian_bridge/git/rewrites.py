"""Notices that the remote's history was rewritten, so that what was purged is not pushed back."""

from __future__ import annotations

from obsidian_bridge.git.repo import Repo
from obsidian_bridge.git.runner import GitError

# Outlives the reflog, which forgets a dropped commit after 30 days.
_DROPPED = "refs/obsidian-bridge/dropped"


def commit_of(repo: Repo, ref: str) -> str | None:
    return repo.attempt("rev-parse", "--quiet", "--verify", ref).output.decode().strip() or None


def require_not_rewritten(repo: Repo, tracking: str, before: str | None, now: str) -> None:
    """Stop if our branch has a commit that the remote once had and has no more.

    `before` and `now` are the remote's commit around our fetch. The reflog covers another client's fetch.
    """
    dropped = commit_of(repo, _DROPPED)
    forked = repo.attempt("merge-base", "--fork-point", tracking, "HEAD").output.decode().strip()
    if earlier := {before, dropped, forked} - {now, None, ""}:
        shared = repo.attempt("merge-base", "HEAD", *filter(None, earlier)).output.decode().strip()
        if shared and repo.attempt("merge-base", "--is-ancestor", shared, now).status != 0:
            repo.run("update-ref", _DROPPED, shared)
            name = tracking.removeprefix("refs/remotes/")
            raise GitError(
                "remote-rewritten",
                f"The history of {name} was rewritten by a force push, perhaps to purge a secret. "
                "Nothing was pulled or pushed, as that would put the dropped commits back.",
                f"To follow it and keep this device's own commits, run `git rebase --autostash --onto {name} "
                f"{shared[:12]}`, then sync. To put the dropped commits back, merge and push with Git.",
            )
    if dropped:
        repo.run("update-ref", "-d", _DROPPED)
