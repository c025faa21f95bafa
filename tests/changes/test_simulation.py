"""Three devices write, edit, rename and delete at random, among other programs, and sync in random order."""

import os
import random
import re
from itertools import count

import pytest

from obsidian_bridge import WikiError, ops
from obsidian_bridge.changes import gate, person, stale_edits
from tests.changes.accidents import NOTES, Accidents, pages_of

LONG = bool(os.environ.get("LONG_RUN"))
TOKEN = re.compile(r"tok\d+x")


class Simulation:
    """Each claim and sentence holds a unique token, which must survive unless a device removed it."""

    def __init__(self, seed, devices, git):
        self.random = random.Random(seed)
        self.numbers = count()
        self.written, self.removed = set(), set()
        self.devices, self.git = devices, git
        self.accidents = Accidents(self, devices, git)

    def run(self, rounds):
        """Returns the tokens that some device lacks at the end."""
        (notes := self.devices[0].path / "notes").mkdir()
        for number in range(NOTES):
            (notes / f"{number}.md").write_text(self.sentence(), encoding="utf-8")
        for wiki in self.devices:
            wiki.sync()
        for _ in range(rounds):
            for wiki in self.random.sample(self.devices, 3):
                try:
                    self.accidents.happen(wiki) if self.random.random() < 0.35 else self.act(wiki)
                except WikiError as error:
                    assert error.code == "held"
                if self.random.random() < 0.4:
                    self.accidents.restore(wiki) if self.random.random() < 0.2 else wiki.sync()
        for wiki in self.devices * 2:
            self.accidents.restore(wiki)
        kept = [self.tokens(wiki, *pages_of(wiki), *wiki.path.glob("notes/*.md")) for wiki in self.devices]
        return self.written - self.removed - set.intersection(*kept)

    def token(self):
        token = f"tok{next(self.numbers)}x"
        self.written.add(token)
        return token

    def sentence(self):
        return f"Typed {self.token()} w{next(self.numbers)} w{next(self.numbers)}."

    def act(self, wiki):
        files = pages_of(wiki)
        by_hand = [self.add_sentence, self.add_bullet, self.edit_line] * 2 + [self.move, self.delete]
        actions = [self.add_claim] * 4 + [self.update_claim] * 3 + [self.create, self.retract, self.rename]
        if len(files) < 2:
            return self.create(wiki, None)
        action, file = self.random.choice(actions + by_hand), self.random.choice(files)
        if action in by_hand:
            self.accidents.windows.pop(file, None)  # the window was reloaded or closed
        removes = action in (self.retract, self.delete, self.update_claim, self.edit_line)
        before = self.tokens(wiki, file) if removes else set()
        action(wiki, file)
        self.removed |= before - self.tokens(wiki, file) if removes else set()
        return None

    def tokens(self, wiki, *files):
        """What the pages say. An edited block overrides the frontmatter's copy, so that is not read."""
        pages = [wiki.get(file.relative_to(wiki.path).as_posix()) for file in files if file.exists()]
        return set(TOKEN.findall(" ".join(p.content + " ".join(c.text for c in p.claims) for p in pages)))

    def claim_on(self, wiki, file):
        claims = wiki.get(f"entities/{file.name}").claims
        return f"entities/{file.name}#{self.random.choice(claims).id}" if claims else None

    def write(self, wiki, operation, token=None, refusals=("held",)):
        try:
            wiki.apply(operation)
        except WikiError as error:
            assert error.code in refusals, error
            self.written.discard(token)

    def create(self, wiki, _):
        # Few titles, so that two devices sometimes create the same page.
        title, token = f"Topic {self.random.randrange(12)}", self.token()
        self.write(wiki, ops.CreatePage("entity", title, f"First {token}."), token, ("exists", "held"))

    def add_claim(self, wiki, file):
        text = f"事实 {(token := self.token())} __holds__."
        self.write(wiki, ops.AddClaim(f"entities/{file.name}", text, confidence=0.5), token)

    def update_claim(self, wiki, file):
        if claim := self.claim_on(wiki, file):
            refusals = ("held", "not-found")  # a stale window had put back a claim that is gone
            if self.random.random() < 0.5:
                token = self.token()
                self.write(wiki, ops.UpdateClaim(claim, text=f"Reworded {token}."), token, refusals)
            else:
                self.write(
                    wiki, ops.UpdateClaim(claim, confidence=self.random.randrange(10) / 10), None, refusals
                )

    def retract(self, wiki, file):
        if claim := self.claim_on(wiki, file):
            self.write(wiki, ops.RetractClaim(claim), None, ("held", "not-found"))

    def rename(self, wiki, file):
        self.write(wiki, ops.RenamePage(f"entities/{file.name}", f"Renamed {next(self.numbers)}"))

    def move(self, _, file):
        file.rename(file.with_name(f"moved-{next(self.numbers)}.md"))

    def delete(self, wiki, file):
        """That gives up the whole page, also what a stale window has just saved over."""
        path = f"entities/{file.name}"
        if self.git("ls-files", path, cwd=wiki.path):
            self.removed |= set(TOKEN.findall(self.git("show", f"HEAD:{path}", cwd=wiki.path)))
        file.unlink()

    def add_sentence(self, _, file):
        file.write_text(f"{file.read_text('utf-8')}\n{self.sentence()}\n", "utf-8")

    def add_bullet(self, _, file):
        before, end, after = file.read_text("utf-8").partition("<!-- openclaw:wiki:claims:end -->")
        file.write_text(f"{before}- Bullet {self.token()}\n{end}{after}", "utf-8")

    def edit_line(self, _, file):
        head, fence, body = file.read_text("utf-8").partition("\n---\n")
        if found := TOKEN.findall(body):
            file.write_text(head + fence + body.replace(self.random.choice(found), self.token()), "utf-8")


@pytest.fixture
def devices(wiki, device):
    return [wiki, device("second"), device("third")]


@pytest.mark.parametrize("seed", range(3) if LONG else [0])
def test_three_devices_converge_and_lose_nothing(devices, git, seed):
    assert Simulation(seed, devices, git).run(200 if LONG else 12) == set()

    assert len({git("rev-parse", "HEAD", cwd=each.path) for each in devices}) == 1
    for each in devices:
        assert git("status", "--porcelain", cwd=each.path) == ""
        assert each.status().skipped == []
        for file in pages_of(each):
            assert not re.search(r"(?m)^(<{7}|={7}|>{7})", file.read_text("utf-8"))


@pytest.mark.skipif(not LONG, reason="part of `make test-long`")
@pytest.mark.parametrize(
    ("owners", "defence"),
    [([gate.Gate], "_hold"), ([person, stale_edits], "merge_stale_edits")],
    ids=["gate", "stale-edits"],
)
def test_words_are_lost_without_each_defence(devices, git, monkeypatch, owners, defence):
    for owner in owners:
        monkeypatch.setattr(owner, defence, lambda *_, **__: False)
    assert Simulation(0, devices, git).run(30)
