"""A write that its client has given up on does not land later."""

import anyio
import filelock

from tests.mcp_client import connect


def test_a_write_cancelled_while_it_waits_for_the_lock(vault, kiln, git):
    with connect("--vault", vault, "mcp") as agent:
        agent("wiki_status")

        async def give_up():
            with anyio.move_on_after(1):
                await agent.client.call_tool(
                    "wiki_apply", {"op": "add_claim", "lookup": "kiln", "text": "Late."}
                )

        with filelock.FileLock(vault / ".openclaw-wiki/local/write.lock"):
            agent._portal.call(give_up)
            agent("wiki_get", lookup="kiln")  # it no longer waits behind the write
        agent("wiki_apply", op="add_claim", lookup="kiln", text="Wanted.")
    assert "Wanted." in git("log", "-p") and "Late." not in git("log", "-p")
