"""What other programs do to a simulated device. None of them means to remove anything."""

import re
import shutil
from collections import defaultdict

from obsidian_bridge import Wiki
from tests.deleting import delete_git_folder

NOTES = 12  # enough for a mass deletion


def pages_of(wiki):
    return sorted((wiki.path / "entities").glob("*.md"))


class Accidents:
    def __init__(self, simulation, devices, git):
        self.simulation, self.random, self.devices, self.git = simulation, simulation.random, devices, git
        self.windows = {}  # by file, the text in an editor that never reloads
        self.versions = defaultdict(set)  # by file, all that it has held

    def happen(self, wiki: Wiki):
        self.watch()
        if files := pages_of(wiki):
            actors = [self.evict, self.empty_folder, self.reformat, self.carry_git]
            actors += [self.carry_pages] * 2 + [self.use_window] * 4
            self.random.choice(actors)(wiki, self.random.choice(files))

    def watch(self):
        for file in (file for wiki in self.devices for file in pages_of(wiki)):
            self.versions[file].add(file.read_bytes())

    def evict(self, wiki, file):
        """The drive never gives it back, so only what Git holds can be asked for."""
        wiki.sync()
        if file.exists():
            file.unlink()
            file.with_name(f".{file.name}.icloud").write_bytes(b"bplist00")
            self.windows.pop(file, None)

    def empty_folder(self, wiki, _):
        for file in (wiki.path / "notes").glob("*.md"):
            file.unlink() if self.random.random() < 0.5 else file.write_bytes(b"")

    def restore(self, wiki):
        wiki.sync(restore=True)
        for placeholder in (wiki.path / "entities").glob(".*.icloud"):
            placeholder.unlink()

    def use_window(self, wiki, file):
        """Saves the window that is open on this device, with one more sentence, or opens one."""
        opened = [each for each in pages_of(wiki) if each in self.windows]
        for each in opened:
            self.windows[each] += f"\n{self.simulation.sentence()}\n"
            each.write_text(self.windows[each], encoding="utf-8")
        if not opened:
            self.windows[file] = file.read_text(encoding="utf-8")
            self.simulation.add_claim(wiki, file)
        elif self.random.random() < 0.5:
            del self.windows[opened[0]]

    def reformat(self, wiki, file):
        """As Prettier does, which is too slow to run this often."""
        before = wiki.get(f"entities/{file.name}").claims
        head, fence, body = file.read_text(encoding="utf-8").partition("\n---\n")
        body = re.sub(r"(?m)^- ", "* ", body.replace("__", "**"))
        body = re.sub(r"(?<!\n)\n(?=<!-- openclaw)", "\n\n", body)
        file.write_text(head + fence + body, encoding="utf-8")
        assert [c.text for c in wiki.get(f"entities/{file.name}").claims] == [c.text for c in before]

    def carry_pages(self, wiki, _):
        """As Syncthing does: a file is replaced only by one that was made from it."""
        target = self.other_than(wiki)
        for file in pages_of(wiki):
            there = target.path / "entities" / file.name
            if there.read_bytes() in self.versions[file] if there.exists() else not self.versions[there]:
                there.parent.mkdir(exist_ok=True)
                if there not in self.windows:
                    shutil.copy2(file, there)

    def carry_git(self, wiki, _):
        """`.git` arrives, and the pages never do."""
        target = self.other_than(wiki)
        for each in (target, wiki):
            self.restore(each)
        delete_git_folder(target.path)
        shutil.copytree(wiki.path / ".git", target.path / ".git")
        target.sync()

    def other_than(self, wiki):
        return self.random.choice([each for each in self.devices if each is not wiki])
