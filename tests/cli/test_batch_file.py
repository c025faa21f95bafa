import pytest

from obsidian_bridge.cli.batch_file import read_batch
from obsidian_bridge.errors import WikiError


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("ops.jsonl", '[\n{"a": 1},\n{"a": 2}\n]'),
        ("<stdin>", '{"a": 1} \r\n\r\n{"a": 2}\r\n'),
        ("ops.json", '{"ops": [{"a": 1}, null, {"a": 2}]}'),
        ("ops.yaml", "- a: 1 #first\n- a: 2 # second\n"),
    ],
)
def test_forms_of_one_batch(name, text):
    assert read_batch(name, text) == [{"a": 1}, {"a": 2}]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("ops.json", '{"source": "a", "source": "b"}', "`source` is given twice"),
        ("ops.yaml", "- op: add_claim\n  text: Fixed in PR #42\n", "line 2: `#42`"),
        ("ops.jsonl", '{"a": 1}\n{"a": }\n', "line 2"),
        ("ops.jsonl", "\n", "empty"),
    ],
)
def test_what_would_be_lost_is_named(name, text, cause):
    with pytest.raises(WikiError, match=cause):
        read_batch(name, text)
