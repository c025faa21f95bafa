import json
import zipfile

import pytest

PAGE = "sources/chatgpt-2026-03-01-kiln-help.md"
KEY = "sk-" + "proj-Ab3dEf6hIj9kLm2nOp5qRs8t"
MARCH = 1772366400.25


def said(role, *parts, kind="text", **more):
    return {"author": {"role": role}, "content": {"content_type": kind, "parts": list(parts)}, **more}


def conversation(*messages, name="c-1", updated=MARCH):
    mapping = {"0": {"message": None, "parent": None}}
    mapping |= {str(n): {"message": message, "parent": str(n - 1)} for n, message in enumerate(messages, 1)}
    times = {"create_time": MARCH, "update_time": updated}
    return {"id": name, "title": "Kiln help", "mapping": mapping, "current_node": str(len(messages)), **times}


@pytest.fixture
def export(save):
    return lambda *conversations: save("conversations.json", json.dumps(conversations))


def test_a_page_holds_what_the_app_showed_redacted(wiki, export, imported, git):
    talk = conversation(
        said("system", "You are ChatGPT"),
        said("user", "About me", kind="user_editable_context"),
        said("user", {"content_type": "image_asset_pointer"}, f"Use {KEY}", kind="multimodal_text"),
        said("assistant", "search(kiln)", recipient="web"),
        said("tool", "Results"),
        said("assistant", "Thinking", kind="thoughts"),
        said("assistant", "Ask mei@example.com.\ue200cite\ue202turn0search1\ue201 \\( x^2 \\) `\\(a\\)`"),
        said("assistant", "\\[\ny = 1\n\\]\n```py\nleft_open()"),
        said("user", {"content_type": "audio_transcription", "text": "谢谢 \ud83d"}, kind="multimodal_text"),
    )
    talk["mapping"]["retry"] = {"message": said("assistant", "Abandoned", create_time=9e9), "parent": "3"}
    wiki.import_chatgpt(export(talk))
    assert imported(PAGE).split("\n\n") == [
        *("# Kiln help", "## User", "(image)", "Use [REDACTED key]", "## ChatGPT"),
        "Ask [REDACTED email]. $x^2$ `\\(a\\)`",
        "$$\ny = 1\n$$\n```py\nleft_open()\n```",
        *("## User", "谢谢 ?"),
    ]
    assert KEY not in git("log", "-p")


def test_zip_folder_and_file_are_the_same_export(wiki, cli, inbox, save, git):
    talks = [conversation(said("user", "Hello"), name=name) for name in ("c-1", "c-2")]
    with zipfile.ZipFile(inbox / "export.zip", "w") as archive:
        for number, talk in enumerate(talks):
            archive.write(
                save(f"out/conversations-00{number}.json", json.dumps([talk])),
                f"a/conversations-00{number}.json",
            )
        archive.writestr("shared_conversations.json", '[{"id": "c-9"}]')
    head = git("rev-parse", "HEAD")
    assert "2 created. Dry run" in cli("chatgpt", "import", "--export", inbox / "export.zip", "--dry-run").out
    commit = wiki.import_chatgpt(inbox / "export.zip").commit
    for other in (inbox / "out", save("all.json", json.dumps(talks).encode("utf-8-sig"))):
        assert [page.status for page in wiki.import_chatgpt(other).pages] == ["unchanged"] * 2
    assert git("rev-parse", "HEAD~") == head
    assert cli("apply", "revert", commit).status == 0
    assert git("diff", head) == ""


def test_a_later_export_updates_and_an_earlier_one_does_not(wiki, export, imported):
    early = conversation(said("user", "Hello"))
    wiki.import_chatgpt(export(early))
    wiki.import_chatgpt(
        export(conversation(said("user", "Hello"), said("assistant", "Hi"), updated=MARCH + 9))
    )
    assert not wiki.import_chatgpt(export(early)).changed
    assert imported(PAGE).endswith("Hi")


def test_milliseconds_and_unknown_speakers_lose_nothing(wiki, export, imported):
    talk = conversation(said("User", "Hello"), said("critic", "No"))
    wiki.import_chatgpt(export({**talk, "create_time": MARCH * 1000}))
    assert imported(PAGE).split("\n\n")[1:] == ["## User", "Hello", "## critic", "No"]


def test_a_bad_conversation_stops_nothing(wiki, export):
    result = wiki.import_chatgpt(
        export({"id": "x", "mapping": 3}, conversation(), conversation(said("user", "Hi")))
    )
    assert (len(result.pages), [entry.code for entry in result.skipped]) == (1, ["bad-file", "empty-source"])


@pytest.mark.parametrize(
    ("name", "content", "code"),
    [
        ("a.json", '[{"chat_messages": []}]', "bad-export"),
        ("a.json", "[{", "bad-file"),
        ("a.zip", "PK", "bad-file"),
    ],
)
def test_what_is_no_export_is_refused(wiki, save, refusal, name, content, code):
    assert refusal(wiki.import_chatgpt, save(name, content)).code == code


@pytest.mark.parametrize("is_unpacked", [False, True])
def test_the_privacy_portal_packs_the_export_again(wiki, save, inbox, imported, is_unpacked):
    name = "User Online Activity/Conversations_1-chatgpt-0001.zip"
    with zipfile.ZipFile(inner := save(name, b""), "w") as archive:
        archive.writestr("conversations-000.json", json.dumps([conversation(said("user", "Forty tiles?"))]))
    with zipfile.ZipFile(outer := save("portal.zip", b""), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(inner, name)
        archive.writestr("User Online Activity/Files_1-files-0001.zip", "not opened")
    wiki.import_chatgpt(inner.parent if is_unpacked else outer)
    assert imported(PAGE).endswith("Forty tiles?")


def test_a_canvas_is_read_and_an_unknown_kind_of_message_is_named(wiki, export, imported):
    canvas = json.dumps({"name": "Plan", "type": "document", "content": "Fire on Monday."})
    novel = {
        "content_type": "card",
        "body": {"lines": ["Glaze needs a whole day to dry before it is fired."]},
    }
    talk = conversation(
        said("assistant", canvas, recipient="canmore.create_textdoc"), said("assistant") | {"content": novel}
    )
    assert "missing from the page" in wiki.import_chatgpt(export(talk)).warnings[0]
    assert imported(PAGE).endswith("(canvas: Plan)\n\nFire on Monday.")
