"""A limit on agents is understood, or their calls are refused with the cause."""

import pytest

from obsidian_bridge import Wiki, WikiError
from tests.changes.test_gate import KEY, claim, refusal

SHARED, LOCAL = ".openclaw-wiki/config.yaml", ".openclaw-wiki/local/config.yaml"


@pytest.fixture
def seen(vault, write):
    for path in ("Journal/day.md", "Me/Health/knee.md", "日记本/一.md", "open.md"):
        write(path, "A quokka.\n")

    def search():
        with Wiki(vault, as_agent=True) as agent:
            return {hit.path for hit in agent.search("quokka").results}

    return search


@pytest.mark.parametrize(
    "value",
    [
        "Journal, Me/Health，日记本",
        "['{vault}/Journal', '/me/', 日记本]",
        "['Jour*', '**/Health', '*/一.md']",
    ],
)
def test_other_ways_to_name_folders_are_understood(wiki, write, seen, value):
    write(SHARED, f"agents:\n  hiddenFolders: {value.format(vault=wiki.path)}\n")
    assert seen() == {"open.md"} and not wiki.status().warnings


@pytest.mark.parametrize(
    "text",
    [
        "agents: {hiddenFolders: [Jornal]}",
        "agents: {hiddenFolders: [Health]}",
        "agents: {hiddenFolders: [日纪本]}",
        "agents: {hiddenFolders: [/on/another/device/Journal]}",
        "agents: {hidenFolder: [Journal]}",
        "agent: {private: [Journal]}",
        "agents:\nhiddenFolders: [Journal]",
        "agents: {hiddenFolders: [Journal]}\nagents: {readOnly: false}",
        "",
    ],
)
def test_a_slip_refuses_agents(write, seen, text):
    write(SHARED, text)
    assert refusal(seen).code in ("bad-setting", "unknown-setting")


def test_a_folder_yet_to_be_made_is_only_named(wiki, write, seen):
    write(SHARED, "agents: {hiddenFolders: [Taxes]}\nfromALaterRelease: 1")
    assert len(seen()) == 4
    assert "Taxes" in str(wiki.status().warnings) and "Taxes" in str(wiki.doctor().checks)


def test_renaming_a_hidden_folder_refuses_agents(wiki, write, seen):
    write(SHARED, "agents: {hiddenFolders: [Journal]}")
    wiki.sync()
    (wiki.path / "Journal").rename(wiki.path / "Diary")
    assert "moved" in refusal(seen).message


def test_lost_settings_refuse_agents_until_they_are_back(wiki, write, seen):
    file = write(SHARED, "agents: {hiddenFolders: [Journal]}")
    wiki.sync()
    file.unlink()
    wiki.sync()
    assert "missing" in refusal(seen).message
    wiki.doctor(fix=True)
    assert len(seen()) == 3

    file = write(LOCAL, "agents: {hiddenFolders: [Me]}")
    with Wiki(wiki.path, as_agent=True) as agent:
        for lose in (lambda: file.write_bytes(b""), file.unlink):
            lose()
            with pytest.raises(WikiError, match="missing or empty"):
                agent.search("quokka")
    write(LOCAL, "agents: {}")
    assert len(seen()) == 3


def test_a_huge_reason_and_a_live_key_are_refused(vault, kiln):
    with Wiki(vault, as_agent=True) as agent:
        assert refusal(lambda: agent.apply(claim("kiln"), reason="x" * 10_000_000)).code == "too-large"
        assert refusal(agent.apply, claim("kiln", f"Its token is {KEY}.")).code == "secret-found"
