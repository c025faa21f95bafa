"""Works on a vault and its clone until it is killed, printing each token once it is acknowledged.

python worker.py VAULT CLONE SEED
"""

import itertools
import random
import sys

from obsidian_bridge import Wiki, ops


def apply(wiki, token):
    wiki.apply(*(ops.AddClaim(page, f"Note {token} was taken.") for page in ("Left", "Right")))
    return token


def rename(wiki, token):
    wiki.apply(ops.RenamePage("entity.wanderer", f"Wanderer {token}"))
    return token


def edit_and_sync(wiki, token):
    typed = wiki.path / ".trash" / "typed"
    typed.parent.mkdir(exist_ok=True)
    typed.write_text(
        f"---\nclaims:\n  - claim: Diary {token} is kept.\n---\nThe end.\n", encoding="utf-8", newline="\n"
    )
    typed.replace(wiki.path / "concepts" / f"{token}.md")
    wiki.sync()
    return token


def merge(wiki, token):
    apply(clone, f"{token}c")
    clone.sync()
    apply(wiki, token)
    wiki.sync()
    return token


def index(wiki, token):
    (wiki.path / ".openclaw-wiki/cache/claims.jsonl").unlink(missing_ok=True)
    wiki.compile()
    wiki.search("kiln note")
    wiki.lint()


own, clone, seed = Wiki(sys.argv[1]), Wiki(sys.argv[2]), sys.argv[3]
chance = random.Random(seed)
own.search("kiln")  # so that the kill falls on work, not on imports
print("ready", flush=True)
for number in itertools.count():
    if done := chance.choice([apply, rename, edit_and_sync, merge, merge, index])(own, f"t{seed}n{number}x"):
        print(done, flush=True)
