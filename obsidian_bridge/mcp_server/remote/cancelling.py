"""Stops a call whose client has given up, so that its write does not land later.

Without sessions, the SDK ties neither a hang-up nor an older client's notice to the call.
"""

from __future__ import annotations

import anyio
import msgspec
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_CANCELLED = {"code": -32800, "message": "The call was cancelled."}
_Id = str | int | None


class _Params(msgspec.Struct, rename="camel"):
    request_id: _Id = None


class _Envelope(msgspec.Struct):
    id: _Id = None
    method: str = ""
    params: _Params | None = None


class Cancelling:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._running: dict[anyio.CancelScope, tuple[str, _Id]] = {}  # each call's token and id

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            body = await Request(scope, receive).body()
        except ClientDisconnect:
            return
        token, envelope = scope["user"].access_token.token, _envelope(body)
        if envelope.method == "notifications/cancelled" and envelope.params:
            meant = [
                call for call, key in self._running.items() if key == (token, envelope.params.request_id)
            ]
            if len(meant) == 1:  # clients that share a token may use the same id
                meant[0].cancel()
        unread: list[Message] = [{"type": "http.request", "body": body}]
        answered = False

        async def replay() -> Message:
            if not unread:
                await anyio.sleep_forever()
            return unread.pop()

        async def answer(message: Message) -> None:
            nonlocal answered
            answered = True
            self._running.pop(call, None)
            await send(message)

        async def cancel_on_hang_up() -> None:
            await receive()  # after the body, only the disconnect can come
            if not answered:
                call.cancel()

        async with anyio.create_task_group() as tasks:
            call = tasks.cancel_scope
            if envelope.id is not None:
                self._running[call] = token, envelope.id
            tasks.start_soon(cancel_on_hang_up)
            try:
                await self._app(scope, replay, answer)
            finally:
                self._running.pop(call, None)
                call.cancel()
        if not answered:
            await JSONResponse({"jsonrpc": "2.0", "id": envelope.id, "error": _CANCELLED})(
                scope, receive, send
            )


def _envelope(body: bytes) -> _Envelope:
    try:
        return msgspec.json.decode(body, type=_Envelope)
    except (ValueError, RecursionError):  # the SDK says what is wrong
        return _Envelope()
