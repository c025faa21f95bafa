"""The manual keeps up with the code."""

import re
import tomllib
from pathlib import Path

import pytest

from docs.make_commands import PAGE, reference
from obsidian_bridge.config.layers import setting_defaults

ROOT = Path(__file__).resolve().parents[1]
PAGES = {file: file.read_text("utf-8") for file in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def test_the_command_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "run `python docs/make_commands.py`"


def test_every_setting_is_documented():
    manual = "".join(PAGES.values())
    assert [name for name, _, _ in setting_defaults() if f"`{name}" not in manual] == []


def test_the_map_shows_the_enforced_layers():
    layers = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["contracts"][
        0
    ]
    table = PAGES[ROOT / "docs/architecture.md"].partition("\n## ")[0]
    rows = [re.findall(r"\w+", cell) for cell in re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)]
    assert rows == [re.findall(r"\w+", layer) for layer in layers["layers"] if layer != "__main__"]


@pytest.mark.parametrize("file", PAGES, ids=lambda file: file.name)
def test_links_lead_somewhere(file):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", PAGES[file], flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = (file.parent / path).resolve() if path else file
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", PAGES[target], re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
