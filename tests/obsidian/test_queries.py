"""The manual's Dataview queries under Dataview's own parser, and what our Bases assume of null."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DATAVIEW = ROOT / ".venv/dataview/package/lib/index.js"
# The bundle asks for the app's module, which the parser does not use.
PARSE = """
require("module")._load = ((load) => (name, ...rest) => (name === "obsidian" ? {} : load(name, ...rest)))(
  require("module")._load);
const { QUERY_LANGUAGE } = require(process.argv[1]);
console.log(JSON.stringify(JSON.parse(process.argv[2]).map((q) => QUERY_LANGUAGE.query.parse(q).status)));
"""


@pytest.mark.skipif(not (DATAVIEW.exists() and shutil.which("node")), reason=".ci/run fetches Dataview")
def test_the_manuals_queries_parse():
    manual = "".join(file.read_text("utf-8") for file in (ROOT / "docs").glob("*.md"))
    queries = re.findall(r"^```dataview\n(.*?)\n```", manual, re.DOTALL | re.MULTILINE)
    command = ["node", "-e", PARSE, str(DATAVIEW), json.dumps([*queries, "TABLE a WHERE ("])]
    assert queries
    assert json.loads(subprocess.check_output(command)) == [*[True] * len(queries), False]


def test_no_view_negates_a_value_that_may_be_null(vault):
    views = [file.read_text("utf-8") for file in vault.glob("_views/*.base")]
    assert views
    assert not re.findall(r"![^=]", "".join(views))
