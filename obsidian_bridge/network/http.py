"""A JSON client for outside services. It retries as the server asks, and no error of it holds a key."""

from __future__ import annotations

import json
import os
import random
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from obsidian_bridge.errors import WikiError

_FIRST_PAUSE = 0.5
_CONNECT_SECONDS = 5.0
_REST_AFTER_TIMEOUT = 30.0
_REPLY_BYTES = 100_000_000
_PASSING = (408, 429, 500, 502, 503, 504, 529)
_GEMINI_DELAY = re.compile(r'"retryDelay"\s*:\s*"(\d+(?:\.\d+)?)s"')


@dataclass(frozen=True)
class Patience:
    attempts: int
    seconds: float  # for all attempts and the pauses between them


QUICK = Patience(attempts=2, seconds=5)  # someone waits for an answer, and there is a fallback
PATIENT = Patience(attempts=5, seconds=180)  # a build that was asked for


class ServiceError(WikiError):
    """`status` is 0 where no HTTP error came. `reply` is the body of one, without the key."""

    def __init__(self, message: str, hint: str, status: int = 0, reply: str = "") -> None:
        super().__init__("service-failed", message, hint)
        self.status = status
        self.reply = reply


@dataclass(frozen=True)
class _Setback:
    """A failure that may pass."""

    error: ServiceError
    wait: float | None = None  # what the server asked for


class JsonClient:
    def __init__(self, service: str, url: str, key_variable: str, *, key_header: str | None = None) -> None:
        """The key in `key_variable`, if any, is sent in `key_header`, or else as a bearer token."""
        self.service = service
        self._key_hint = key_hint(key_variable)
        self._key = _read_key(key_variable)
        base = _checked_url(service, url)
        self._host = base.netloc.decode()
        header = {key_header: self._key} if key_header else {"Authorization": f"Bearer {self._key}"}
        self._client = httpx.Client(
            base_url=base,
            headers=header if self._key else None,
            trust_env=base.host not in ("localhost", "127.0.0.1", "::1"),  # no proxy reaches these
        )
        self._resting: tuple[float, ServiceError] | None = None

    def close(self) -> None:
        self._client.close()

    def post(self, path: str, body: Any, patience: Patience = PATIENT) -> Any:
        return self.request("POST", path, body, patience)

    def request(self, method: str, path: str, body: Any = None, patience: Patience = PATIENT) -> Any:
        """The decoded reply, None for an empty one. `path` follows the base URL."""
        deadline = time.monotonic() + patience.seconds
        self._sit_out_rest(deadline)
        attempt = 1
        while isinstance(outcome := self._attempt(method, path, body, deadline), _Setback):
            pause = outcome.wait
            if pause is None:
                pause = _FIRST_PAUSE * 2 ** (attempt - 1) * random.uniform(0.75, 1)
            resume = time.monotonic() + pause
            if attempt >= patience.attempts or resume >= deadline:
                if outcome.wait:
                    self._resting = (resume, outcome.error)
                raise outcome.error
            time.sleep(pause)
            attempt += 1
        return outcome

    def bad_reply(self, problem: str) -> ServiceError:
        return ServiceError(
            f"{self.service} at {self._host} sent a reply that {problem}.",
            "Check the service's URL and model.",
        )

    def _sit_out_rest(self, deadline: float) -> None:
        """A server's request to wait holds for later calls too, and a silent one is not awaited by each."""
        if self._resting:
            resume, error = self._resting
            if resume >= deadline:
                raise error.with_traceback(None)
            time.sleep(max(0, resume - time.monotonic()))
            self._resting = None

    def _attempt(self, method: str, path: str, body: Any, deadline: float) -> Any:
        began = time.monotonic()
        try:
            response, data = self._exchange(method, path, body, deadline)
        except httpx.TimeoutException:
            message = f"{self.service} at {self._host} did not answer in {time.monotonic() - began:.0f} s."
            return _Setback(ServiceError(message, "Check that it is running."), _REST_AFTER_TIMEOUT)
        except httpx.HTTPError as error:
            message = f"{self.service} at {self._host} cannot be reached: {self._quote(str(error))}."
            return _Setback(ServiceError(message, "Check the network and the service's URL."))
        if response.is_success:
            try:
                return json.loads(data) if data else None
            except (ValueError, RecursionError):
                raise self.bad_reply("is not JSON") from None
        refusal = self._refusal(response.status_code, data.decode(errors="replace"))
        if not _may_pass(response, refusal.reply):
            raise refusal
        return _Setback(refusal, _asked_wait(response.headers, refusal.reply))

    def _exchange(self, method: str, path: str, body: Any, deadline: float) -> tuple[httpx.Response, bytes]:
        left = max(deadline - time.monotonic(), 0.01)
        timeout = httpx.Timeout(left, connect=min(left, _CONNECT_SECONDS))
        data = bytearray()
        with self._client.stream(method, path, json=body, timeout=timeout) as response:
            for piece in response.iter_bytes():
                data += piece
                if time.monotonic() > deadline:  # httpx times each read, which a trickle never trips
                    raise httpx.ReadTimeout("too slow")
                if len(data) > _REPLY_BYTES:
                    raise self.bad_reply(f"is over {_REPLY_BYTES // 1_000_000} MB")
        return response, bytes(data)

    def _refusal(self, status: int, reply: str) -> ServiceError:
        message = f"{self.service} at {self._host} answered HTTP {status}"
        if status in (401, 403) or "API_KEY_INVALID" in reply:
            # Not quoted: these replies repeat parts of the key.
            return ServiceError(f"{message}.", self._key_hint, status)
        if status == 429:
            hint = "Try again later, or raise the account's quota."
        else:
            hint = "Try again later." if status >= 500 else "Check the service's URL and model."
        reason = self._quote(_reason(reply))
        return ServiceError(
            f"{message}: {reason}." if reason else f"{message}.", hint, status, self._hide(reply)
        )

    def _hide(self, text: str) -> str:
        return text.replace(self._key, "[key]") if self._key else text

    def _quote(self, text: str) -> str:
        printable = "".join(c if c.isprintable() else " " for c in self._hide(text)[:300])
        return " ".join(printable.split()).rstrip(".")


def key_hint(variable: str) -> str:
    # Someone who put the key itself in a `keyVariable` setting must not see it repeated.
    is_name = variable in os.environ or re.fullmatch(r"[A-Z_][A-Z0-9_]*", variable)
    return (
        f"Set {variable if is_name else 'the environment variable that `keyVariable` names'} to a valid key."
    )


def _read_key(variable: str) -> str:
    key = os.environ.get(variable, "").strip()
    if not re.fullmatch(r"[!-~]*", key):  # httpx would quote the header in its complaint
        raise ServiceError(f"{variable} holds a character that no key has.", "Copy the key again.")
    return key


def _checked_url(service: str, url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL):
        base = httpx.URL(url.strip())
        # httpx logs whole URLs, so one may hold no secret.
        if base.scheme in ("http", "https") and base.host and not (base.userinfo or base.query):
            return base
    raise ServiceError(
        f"The URL of {service} must start with http:// or https:// and hold no password or query.",
        "Mend it in this device's settings; keys belong in the environment.",
    )


def _may_pass(response: httpx.Response, reply: str) -> bool:
    if (verdict := response.headers.get("x-should-retry")) in ("true", "false"):
        return bool(verdict == "true")
    return response.status_code in _PASSING and "insufficient_quota" not in reply


def _asked_wait(headers: httpx.Headers, reply: str) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    delay = _GEMINI_DELAY.search(reply)
    return float(delay[1]) if delay else None


def _reason(reply: str) -> str:
    """The sentence in an error's JSON body, wherever the service puts it."""
    try:
        value = json.loads(reply)
    except (ValueError, RecursionError):
        return ""
    while isinstance(value, dict | list) and value:
        if isinstance(value, list):
            value = value[0]
        else:
            value = next((value[key] for key in ("error", "message", "detail", "msg") if key in value), "")
    return value if isinstance(value, str) else ""
