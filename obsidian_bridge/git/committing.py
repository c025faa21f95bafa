"""Commits some files of the work tree, as `git commit` would."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Mapping

from obsidian_bridge.git.repo import Identity, OwnCommit, Repo, literal, nul_joined, nul_split
from obsidian_bridge.vault.atomic import read_if_present
from obsidian_bridge.vault.spelling import Spellings

# What only `git commit` heeds.
_HOOKS = ("pre-commit", "prepare-commit-msg", "commit-msg", "post-commit")
_SETTINGS = r"^(core\.hookspath|hook\..*|commit\.gpgsign|maintenance\.auto)$"
_FEW_FILES, _MANY_FILES = 100, 5000


def commit_paths(
    repo: Repo,
    paths: Collection[str],
    message: str,
    author: Identity,
    written: Mapping[str, bytes | None],
    *,
    refresh: bool,
) -> str | None:
    """Commit just these paths, with the user's hooks, filters and signing.

    `written` has the author's version of those that were just written; the rest are as on disk.
    None when they already match the last commit. What the user staged elsewhere stays staged.
    `refresh` also has the index note anew the times and inode of every other file.
    """
    if not paths:
        return None
    # Asked first: what the user stages between the listing below and the commit would be taken along.
    settings = None if refresh else _plain_settings(repo)
    parent = repo.head()
    _stage(repo, paths, written)
    staged = set(
        nul_split(repo.run("diff", "--cached", "--name-only", "--no-renames", "--no-relative", "-z"))
    )
    ours = [path for path in paths if repo.prefix + path in staged]
    if not ours:
        return None
    text, env = message.encode(errors="replace"), repo.identity_env(author)
    others_staged = len(ours) < len(staged)
    if parent and settings is not None and not (others_staged or len(ours) > _FEW_FILES or repo.unfinished()):
        if not (commit := _commit_by_plumbing(repo, parent, text, env)):
            # Another program's commit may hold our files by now, so what is staged is listed again.
            return commit_paths(repo, paths, message, author, written, refresh=True)
        if "maintenance.auto" not in settings and commit.startswith("0"):  # one commit in 16 is enough
            repo.attempt("gc", "--auto", "--quiet", locks=True)
        committer = Identity(env["GIT_COMMITTER_NAME"], env["GIT_COMMITTER_EMAIL"])
        repo.own_commit = OwnCommit(commit, parent, author, committer, message, repo.index_stamp())
        return commit
    message_file = repo.git_dir / "WIKI_COMMIT_MSG"
    message_file.write_bytes(text)
    command = ["commit", "--quiet", "--cleanup=whitespace", f"--file={message_file}"]
    selection = b""
    if others_staged:  # `--only` is slower, and only then needed
        command += ["--only", "--pathspec-from-file=-", "--pathspec-file-nul"]
        selection = nul_joined(literal(ours))
    if len(ours) > _MANY_FILES and repo.attempt("rev-parse", "--quiet", "--verify", "HEAD~").status != 0:
        # Git will pack them, and would spend most of that time seeking earlier versions where none are.
        env = {
            "GIT_CONFIG_PARAMETERS": f"{os.environ.get('GIT_CONFIG_PARAMETERS', '')} 'pack.window=0'".strip(),
            **env,
        }
    repo.run(*command, stdin=selection, env=env, locks=True)
    return repo.head()


def _stage(repo: Repo, paths: Collection[str], written: Mapping[str, bytes | None]) -> None:
    # A folder may have become a symlink. Git refuses its old files by name; `--replace` drops them.
    links = tuple(f"{path}/" for path in paths if (repo.folder / path).is_symlink())
    # Where case is ignored, the old name of a renamed file still opens it.
    spellings = Spellings(repo.folder)
    if removed := {p for p in paths if written.get(p, b"") is None and spellings.of(p) != p}:
        repo.run("update-index", "--force-remove", "-z", "--stdin", stdin=nul_joined(removed), locks=True)
    present = nul_joined(path for path in paths if not path.startswith(links) and path not in removed)
    repo.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=present, locks=True)
    for path in paths:
        # What an editor has saved since is the person's, and waits for a commit of its own.
        if (data := written.get(path)) and read_if_present(repo.folder / path) != data:
            blob = repo.run("hash-object", "-w", "--stdin", f"--path={path}", stdin=data).decode().strip()
            repo.run("update-index", "--add", "--cacheinfo", "100644", blob, repo.prefix + path, locks=True)


def _plain_settings(repo: Repo) -> dict[str, str] | None:
    """Those of `_SETTINGS` that are turned off. None where hooks or signing need `git commit`."""
    listed = repo.attempt("config", "-z", "--get-regexp", _SETTINGS).output
    settings = dict(entry.partition("\n")[::2] for entry in nul_split(listed))
    hooks = (repo.common_dir / "hooks" / f"{name}{suffix}" for name in _HOOKS for suffix in ("", ".exe"))
    return None if set(settings.values()) - {"false"} or any(map(os.path.lexists, hooks)) else settings


def _commit_by_plumbing(repo: Repo, parent: str, message: bytes, env: Mapping[str, str]) -> str | None:
    """Commit the index without `git commit`, which looks at every file of the work tree.

    None where a step is refused, as when another program has just moved the branch.
    """
    # A large folder's tree is mostly hashes, which are slow to compress and hardly shrink. Nor need Git
    # look up the blob of each entry: all but ours are the last commit's.
    written = repo.attempt("-c", "core.looseCompression=0", "write-tree", "--missing-ok", locks=True)
    if written.status != 0:
        return None
    tree, message = written.output.decode().strip(), _tidied(message)
    commit = repo.run("commit-tree", tree, "-p", parent, stdin=message, env=env).decode().strip()
    entry = "commit: " + os.fsdecode(message.partition(b"\n")[0])
    if repo.attempt("update-ref", "-m", entry, "HEAD", commit, parent, env=env, locks=True).status != 0:
        return None
    return commit


def _tidied(message: bytes) -> bytes:
    """As `--cleanup=whitespace` leaves it."""
    text = b"\n".join(line.rstrip(b" \t\r") for line in message.split(b"\n"))
    return re.sub(rb"\n{3,}", b"\n\n", text).strip(b"\n") + b"\n"
