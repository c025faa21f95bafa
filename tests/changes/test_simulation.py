"""Three devices write, edit, rename and delete at random, and sync in random order."""

import os
import random
import re
from itertools import count

import pytest

from obsidian_bridge import WikiError, ops

LONG = bool(os.environ.get("LONG_RUN"))
TOKEN = re.compile(r"tok\d+x")


class Simulation:
    """Each claim and sentence holds a unique token, which must survive unless a device removed it."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.numbers = count()
        self.written, self.removed = set(), set()

    def token(self):
        token = f"tok{next(self.numbers)}x"
        self.written.add(token)
        return token

    def act(self, wiki):
        files = sorted((wiki.path / "entities").glob("*.md"))
        actions = [self.add_claim] * 4 + [self.add_sentence, self.add_bullet, self.edit_line] * 2
        actions += [self.update_claim] * 3 + [self.create, self.retract, self.rename, self.move, self.delete]
        action = self.random.choice(actions) if len(files) > 1 else self.create
        before = self.tokens(wiki)
        action(wiki, self.random.choice(files) if files else None)
        if action in (self.retract, self.delete, self.update_claim, self.edit_line):
            self.removed |= before - self.tokens(wiki)

    def tokens(self, wiki):
        """What the pages say. An edited block overrides the frontmatter's copy, so that is not read."""
        pages = [wiki.get(f"entities/{file.name}") for file in (wiki.path / "entities").glob("*.md")]
        return set(TOKEN.findall(" ".join(p.content + " ".join(c.text for c in p.claims) for p in pages)))

    def claim_on(self, wiki, file):
        claims = wiki.get(f"entities/{file.name}").claims
        return f"entities/{file.name}#{self.random.choice(claims).id}" if claims else None

    def create(self, wiki, _):
        # Few titles, so that two devices sometimes create the same page.
        title = f"Topic {self.random.randrange(12)}"
        try:
            wiki.apply(ops.CreatePage("entity", title, f"First {(token := self.token())}."))
        except WikiError as error:
            assert error.code == "exists"
            self.written.remove(token)

    def add_claim(self, wiki, file):
        wiki.apply(ops.AddClaim(f"entities/{file.name}", f"事实 {self.token()} holds.", confidence=0.5))

    def update_claim(self, wiki, file):
        if claim := self.claim_on(wiki, file):
            if self.random.random() < 0.5:
                wiki.apply(ops.UpdateClaim(claim, text=f"Reworded {self.token()}."))
            else:
                wiki.apply(ops.UpdateClaim(claim, confidence=self.random.randrange(10) / 10))

    def retract(self, wiki, file):
        if claim := self.claim_on(wiki, file):
            wiki.apply(ops.RetractClaim(claim))

    def rename(self, wiki, file):
        wiki.apply(ops.RenamePage(f"entities/{file.name}", f"Renamed {next(self.numbers)}"))

    def move(self, _, file):
        file.rename(file.with_name(f"moved-{next(self.numbers)}.md"))

    def delete(self, _, file):
        file.unlink()

    def add_sentence(self, _, file):
        file.write_text(f"{file.read_text()}\nTyped {self.token()}.\n")

    def add_bullet(self, _, file):
        before, end, after = file.read_text().partition("<!-- openclaw:wiki:claims:end -->")
        file.write_text(f"{before}- Bullet {self.token()}\n{end}{after}")

    def edit_line(self, _, file):
        head, fence, body = file.read_text().partition("\n---\n")
        if found := TOKEN.findall(body):
            file.write_text(head + fence + body.replace(self.random.choice(found), self.token()))


@pytest.mark.parametrize("seed", range(3) if LONG else [0])
def test_three_devices_converge_and_lose_nothing(wiki, device, git, seed):
    devices = [wiki, device("second"), device("third")]
    simulation = Simulation(seed)
    for _ in range(200 if LONG else 12):
        for acting in simulation.random.sample(devices, 3):
            simulation.act(acting)
            if simulation.random.random() < 0.4:
                acting.sync()
    for last in devices * 2:
        last.sync()

    assert len({git("rev-parse", "HEAD", cwd=each.path) for each in devices}) == 1
    for each in devices:
        assert git("status", "--porcelain", cwd=each.path) == ""
        assert each.status().skipped == []
        for file in (each.path / "entities").glob("*.md"):
            assert not re.search(r"(?m)^(<{7}|={7}|>{7})", file.read_text())
        assert simulation.written - simulation.removed - simulation.tokens(each) == set()
