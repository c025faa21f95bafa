"""The chat judge against a server on loopback."""

import json

import pytest

from tests.fakes.loopback import KEY, Reply, Server

SEALED, EDITED = "Nobody can alter a sent invoice.", "Agents fix typos by editing the sent invoice."


def completion(content):
    return Reply(200, {"choices": [{"message": {"role": "assistant", "content": content}}]})


class ChatServer(Server):
    """Finds a contradiction wherever a claim says `Nobody`, and wraps its JSON as models do."""

    def answer(self, request):
        verdicts = [
            {
                "pair": pair["pair"],
                "verdict": "Contradiction" if "Nobody" in json.dumps(pair) else "compatible",
                "reason": "sealed\nagainst edited",
            }
            for pair in json.loads(request.body["messages"][1]["content"])
        ]
        return completion(f"<think>[hm]</think>Here:\n```json\n{json.dumps({'verdicts': verdicts})}\n```")


@pytest.fixture
def server():
    with ChatServer() as running:
        yield running


@pytest.fixture
def use_chat(server, write, monkeypatch):
    def configure(path=".openclaw-wiki/local/config.yaml", agents=None, **more):
        monkeypatch.setenv("JUDGE_KEY", KEY)
        lint = {"judge": "chat", "judgeUrl": f"{server.url}/v1", "judgeModel": "m"}
        write(
            path,
            json.dumps({"lint": lint | {"judgeKeyVariable": "JUDGE_KEY"} | more, "agents": agents or {}}),
        )

    return configure


def test_the_chat_judge_adds_a_finding_and_overrules_one(page, found, server, use_chat):
    page("entities/billing.md", "Billing", a=SEALED, b=EDITED)
    page("entities/kiln.md", "Kiln", c="Fires at 900 °C.", d="Fires at 1200 °C.")
    assert list(found()) == ["c d"]
    use_chat()
    assert found() == {"a b": "sealed against edited"}
    (request,) = server.requests
    assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")


def test_a_pair_is_asked_once_even_after_its_page_moves(page, found, server, use_chat):
    use_chat()
    file = page("entities/billing.md", "Billing", a=SEALED, b=EDITED)
    found()
    file.rename(file.with_name("invoices.md"))
    assert (list(found()), len(server.requests)) == (["a b"], 1)
    use_chat(judgeModel="other")
    assert (list(found()), len(server.requests)) == (["a b"], 2)


def test_only_lint_asks(page, wiki, server, use_chat):
    use_chat()
    page("entities/billing.md", "Billing", a=SEALED)
    wiki.apply({"op": "add_claim", "lookup": "Billing", "text": EDITED})
    wiki.sync()
    wiki.dashboard()
    assert server.requests == []


def test_pairs_past_the_limit_wait_for_the_next_lint(page, wiki, found, use_chat):
    use_chat(judgeMaxPairs=1)
    page("entities/billing.md", "Billing", a=SEALED, b=EDITED, c="Invoices are sent by post.")
    assert "wait for the judge: 2" in " ".join(wiki.lint().warnings)
    assert wiki.lint().unjudged == 1
    assert set(found()) == {"a b", "a c"}


@pytest.mark.parametrize(
    "reply", [Reply(401, {"error": {"message": f"bad key {KEY}"}}), completion("No idea."), completion(None)]
)
def test_when_the_endpoint_fails_the_rules_stand_and_lint_says_so(page, wiki, server, use_chat, reply):
    use_chat()
    server.outage = reply
    page("entities/kiln.md", "Kiln", a="Holds 40 pots.", b="Holds 60 pots.")
    result = wiki.lint()
    assert len(result.contradictions) == 1
    assert "stronger judge was skipped" in " ".join(result.warnings)
    assert KEY not in " ".join(result.warnings)


def test_hidden_folders_are_never_sent(page, found, server, use_chat):
    use_chat(agents={"hiddenFolders": ["private"]})
    page("entities/billing.md", "Billing", a=SEALED, b=EDITED)
    page("private/diary.md", "Diary", c="The safe holds 40 coins.", d="The safe holds 60 coins.")
    assert set(found()) == {"a b", "c d"}
    assert "coins" not in server.heard


@pytest.mark.parametrize("limit", ["hiddenFolders: [privat]", "hidenFolders: [private]"])
def test_nothing_is_sent_while_a_limit_is_misspelt(page, wiki, write, server, use_chat, limit):
    use_chat()
    write(".openclaw-wiki/config.yaml", f"formatVersion: 1\nagents:\n  {limit}\n")
    page("private/diary.md", "Diary", c="The safe holds 40 coins.", d="The safe holds 60 coins.")
    assert "No page is sent" in " ".join(wiki.lint().warnings)
    assert server.requests == []


def test_a_vaults_own_settings_cannot_choose_an_endpoint(page, found, server, use_chat):
    use_chat(".openclaw-wiki/config.yaml")
    page("entities/billing.md", "Billing", a=SEALED, b=EDITED)
    assert (found(), server.requests) == ({}, [])
