import json
import os
import re
import shutil
from pathlib import Path

import pytest

from obsidian_bridge import Wiki
from obsidian_bridge.obsidian.setup import HOME_PAGE
from obsidian_bridge.pages.yaml.read import load_yaml

PLUGIN = ".obsidian/plugins/obsidian-bridge"


@pytest.fixture
def adopt(tmp_path):
    """Runs `init` on a folder that holds these files."""

    def init(files, **options):
        root = tmp_path / "mine"
        for path, content in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        with Wiki(root) as wiki:
            wiki.init(**options)
        return root

    return init


def setting(root, name):
    return json.loads((root / ".obsidian" / name).read_bytes())


def test_the_plugin_and_its_path_stay_out_of_git(vault, git):
    executable = Path(setting(vault, "plugins/obsidian-bridge/data.json")["executable"])
    assert executable.is_absolute() and os.access(executable, os.X_OK)
    tracked = git("ls-files").splitlines()
    assert ".obsidian/hotkeys.json" in tracked and HOME_PAGE in tracked
    assert not [path for path in tracked if "plugins/" in path or "graph" in path]
    assert git("status", "--porcelain") == ""


def test_an_existing_vault_keeps_its_choices(adopt):
    mine = {"editor:fold": [{"modifiers": ["shift", "Ctrl"], "key": "s"}], "obsidian-bridge:lint": []}
    root = adopt(
        {
            ".obsidian/app.json": {"attachmentFolderPath": "图片", "vimMode": True},
            ".obsidian/hotkeys.json": mine,
            ".obsidian/community-plugins.json": ["dataview"],
            ".obsidian/types.json": {"types": {"updated": "datetime"}},
            ".obsidian/graph.json": {"colorGroups": [{"query": "tag:a"}]},
            ".obsidian/templates.json": b'{"folder":   "Mine"}',
        }
    )
    assert setting(root, "app.json") == {
        "attachmentFolderPath": "图片",
        "vimMode": True,
        "alwaysUpdateLinks": True,
    }
    hotkeys = setting(root, "hotkeys.json")
    assert hotkeys.items() >= mine.items()
    assert "obsidian-bridge:search" in hotkeys and "obsidian-bridge:sync" not in hotkeys
    assert setting(root, "community-plugins.json") == ["dataview", "obsidian-bridge"]
    assert setting(root, "types.json")["types"].items() >= {("updated", "datetime"), ("confidence", "number")}
    assert setting(root, "graph.json") == {"colorGroups": [{"query": "tag:a"}]}
    assert (root / ".obsidian/templates.json").read_bytes() == b'{"folder":   "Mine"}'


def test_settings_with_a_bom_and_crlf_are_merged(adopt):
    root = adopt({".obsidian/app.json": b'\xef\xbb\xbf{\r\n  "vimMode": true\r\n}'})
    assert setting(root, "app.json").keys() >= {"vimMode", "alwaysUpdateLinks"}
    data = (root / ".obsidian/app.json").read_bytes()
    assert data.startswith(b"\xef\xbb\xbf") and data.count(b"\n") == data.count(b"\r\n")


@pytest.mark.parametrize("content", [b'{"vimMode": tru', b"", b"null", b"[1]", b"\xff\xfe\xfd"])
def test_unreadable_settings_are_left_alone(adopt, content):
    root = adopt({".obsidian/app.json": content, ".obsidian/hotkeys.json": content})
    assert (root / ".obsidian/app.json").read_bytes() == content
    assert (root / ".obsidian/hotkeys.json").read_bytes() == content
    assert (root / PLUGIN / "main.js").is_file()


def test_init_names_settings_that_are_not_json(wiki, write):
    write(".obsidian/hotkeys.json", '{"editor:fold": [],}')
    assert any(".obsidian/hotkeys.json is not valid JSON" in text for text in wiki.init().warnings)


def test_nothing_is_written_through_a_linked_configuration(adopt, tmp_path):
    (tmp_path / "common").mkdir()
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/.obsidian").symlink_to(tmp_path / "common")
    adopt({})
    assert list((tmp_path / "common").iterdir()) == []


def test_what_the_person_removed_stays_removed(wiki, vault, write):
    write(".obsidian/community-plugins.json", "[]")
    write(".obsidian/hotkeys.json", "{}")
    shutil.rmtree(vault / PLUGIN)
    (vault / HOME_PAGE).unlink()
    assert not wiki.init().changed
    assert not (vault / PLUGIN).exists() and not (vault / HOME_PAGE).exists()


def test_doctor_restores_the_plugin(wiki, vault, write):
    code = (vault / PLUGIN / "main.js").read_bytes()
    write(f"{PLUGIN}/main.js", "// older")
    write(f"{PLUGIN}/data.json", '{"executable": "/moved/away/obsidian-bridge"}')
    assert "main.js" in json.dumps(wiki.doctor().to_json())
    wiki.doctor(fix=True)
    assert (vault / PLUGIN / "main.js").read_bytes() == code
    assert Path(setting(vault, "plugins/obsidian-bridge/data.json")["executable"]).exists()


def test_a_clone_gets_the_plugin_and_no_new_commit(vault, git, tmp_path):
    git("clone", vault, tmp_path / "clone")
    with Wiki(tmp_path / "clone") as clone:
        assert clone.init().commit is None
    assert (tmp_path / "clone" / PLUGIN / "main.js").is_file()


def test_a_disabled_obsidian_gets_no_folder(adopt):
    root = adopt({".openclaw-wiki/config.yaml": b"obsidian:\n  enabled: false\n"})
    assert not (root / ".obsidian").exists()


def test_starter_files_are_not_knowledge(wiki):
    assert wiki.status().pages == 0
    assert wiki.search("summary claims home").results == []
    assert wiki.lint().issues == []


def test_the_home_page_links_every_view_and_only_real_files(vault):
    targets = re.findall(r"\[\[(.+?)\|", (vault / HOME_PAGE).read_text("utf-8"))
    assert all((vault / target).exists() or (vault / f"{target}.md").exists() for target in targets)
    assert {f"_views/{file.name}" for file in vault.glob("_views/*.base")} < set(targets)


def test_views_define_the_formulas_that_they_use(vault):
    views = [file.read_text("utf-8") for file in vault.glob("_views/*.base")]
    assert len(views) == 4
    for text in views:
        assert set(re.findall(r"formula\.(\w+)", text)) == load_yaml(text)["formulas"].keys()
    assert '"30d"' in (vault / "_views/needs-review.base").read_text("utf-8")


def test_plain_mode_has_no_obsidian_syntax(adopt):
    root = adopt({}, render_mode="plain")
    assert list(root.glob("_views/**/*")) == [root / HOME_PAGE]
    home = (root / HOME_PAGE).read_text("utf-8")
    assert "[[" not in home and "(../reports/lint.md)" in home
    assert setting(root, "app.json")["useMarkdownLinks"]


def test_a_bullet_in_a_note_from_a_template_becomes_a_claim(wiki, vault, write):
    text = (vault / "_views/templates/Wiki entity.md").read_text("utf-8")
    text = text.replace("{{title}}", "Kiln").replace("{{date:YYYY-MM-DD}}", "2026-04-01")
    write("entities/Empty.md", text)
    write("entities/Kiln.md", text.replace("start -->\n", "start -->\n- The kiln is electric\n"))
    wiki.sync()
    assert [claim.text for claim in wiki.get("entities/Kiln.md").claims] == ["The kiln is electric"]
    assert (vault / "entities/Empty.md").read_text("utf-8") == text
