import json


def test_recall_keeps_the_reply_small_and_cuts_no_claim(write, serve):
    texts = [f"青瓷釉的第 {n} 号配方" + "要加长石和草木灰。" * 100 for n in range(12)]
    write(
        "entities/釉.md",
        f"---\nclaims: {json.dumps([{'claim': t} for t in texts], ensure_ascii=False)}\n---\n",
    )
    agent = serve()
    for options in ({}, {"maxChars": 10**6, "maxClaims": 10**6}):
        reply = agent("wiki_recall", query="青瓷釉的配方", **options)
        assert reply["truncated"] and reply["claims"]
        assert all(claim["text"] in texts for claim in reply["claims"])
        assert sum(text in reply["text"] for text in texts) == len(reply["shown"]) > 0


def test_list_pages_through_everything_once(write, serve):
    paths = sorted(write(f"sources/记录 {n}.md", "Words.\n").name for n in range(130))
    agent, seen, more = serve(), [], {}
    while more is not None:
        reply = agent("wiki_list", uncited=True, **more)
        seen += [page["path"].removeprefix("sources/") for page in reply["pages"]]
        more = {"cursor": reply["nextCursor"]} if "nextCursor" in reply else None
    assert seen == paths
