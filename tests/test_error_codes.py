"""The table of error codes agrees with the source, and the manual with the table."""

import ast
import re
from pathlib import Path

import obsidian_bridge
from docs.make_errors import PAGE, reference
from obsidian_bridge.error_codes import ERROR_CODES

DECLARED = [code for codes in ERROR_CODES.values() for code in codes]


def nodes():
    for file in Path(obsidian_bridge.__file__).parent.rglob("*.py"):
        if file.name != "error_codes.py":
            yield from ast.walk(ast.parse(file.read_text("utf-8")))


def test_each_code_is_declared_once_and_is_in_use():
    written = {node.value for node in nodes() if isinstance(node, ast.Constant)}
    assert len(set(DECLARED)) == len(DECLARED)
    assert set(DECLARED) - written == set()


def test_every_code_that_is_raised_is_declared():
    raised = {
        first.value
        for call in nodes()
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith(("Error", "__init__"))
        for first in call.args[:1]
        if isinstance(first, ast.Constant) and re.fullmatch(r"[a-z0-9-]+", str(first.value))
    }
    assert raised - set(DECLARED) == set(), "declare them in obsidian_bridge/error_codes.py"


def test_the_manual_lists_them():
    assert PAGE.read_text("utf-8") == reference(), "run `python docs/make_errors.py`"
