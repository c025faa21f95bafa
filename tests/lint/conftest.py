import json
from datetime import date, timedelta

import pytest


@pytest.fixture
def ago():
    """`ago(40)` is the date of 40 days ago."""
    return lambda days: (date.today() - timedelta(days=days)).isoformat()


@pytest.fixture
def page(write, ago):
    """`page("entities/Kiln.md", {"id": "c1", "claim": "..."}, tags=[...])`. Claim N is on line N + 2.

    A claim is fresh and has a source unless it says otherwise.
    """

    def save(path, *claims, body="", **fields):
        usual = {"source": "https://example.com/a", "updated": ago(0)}
        entries = [
            {key: value for key, value in (usual | claim).items() if value is not None} for claim in claims
        ]
        lines = ["claims:"] * bool(claims) + [
            f"  - {json.dumps(entry, ensure_ascii=False)}" for entry in entries
        ]
        lines += [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items()]
        return write(path, "\n".join(["---", *lines, "---", body]))

    return save


@pytest.fixture
def dispute(page, wiki):
    """Three claims of which any two contradict."""
    for name, size in (("a", 10), ("b", 25), ("c", 40)):
        page(f"concepts/{name}.md", {"id": name, "claim": f"The upload limit is {size} MB."}, title="Uploads")
    wiki.sync()


@pytest.fixture
def found(wiki):
    """Lint's findings as (code, path, line)."""
    return lambda: [(issue.code, issue.path, issue.line) for issue in wiki.lint().issues]


@pytest.fixture
def report(vault):
    return lambda stem: (vault / f"reports/{stem}.md").read_text("utf-8")


@pytest.fixture
def settings(write):
    return lambda text: write(".openclaw-wiki/config.yaml", f"formatVersion: 1\n{text}\n")
