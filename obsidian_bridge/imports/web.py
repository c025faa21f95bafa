"""Downloads a URL, within bounds on size, time and redirects."""

from __future__ import annotations

import re
import threading
import time
from dataclasses import dataclass
from pathlib import PurePosixPath

import httpx

from obsidian_bridge.errors import UsageError, WikiError
from obsidian_bridge.imports.addresses import public_address
from obsidian_bridge.imports.document import require_import_size
from obsidian_bridge.pages.markdown import splice
from obsidian_bridge.text.redact import find_secrets

SECONDS = 60.0
REDIRECTS = 5
_SILENCE_SECONDS = 15.0
_HEADERS = {
    "User-Agent": "obsidian-bridge",
    "Accept": "text/html, text/markdown, text/plain, application/pdf, */*;q=0.5",
    "Accept-Encoding": "gzip",  # others can unpack one chunk to gigabytes
}
_SUFFIXES = {"text/html": ".html", "application/xhtml+xml": ".html", "text/markdown": ".md"}


@dataclass(frozen=True)
class Download:
    url: str  # after redirects, as `shown_url` gives it
    data: bytes
    file_name: str
    suffix: str  # by the type that the server declared, else by the URL
    charset: str | None


def shown_url(url: str) -> str:
    """The URL as pages and messages have it: without its fragment, and without credentials."""
    url = re.sub(r"^(\w+://)[^/?#]*@", r"\1", url.strip()).partition("#")[0]
    secrets = [(start, start + len(url[start:end].partition("&")[0])) for _, start, end in find_secrets(url)]
    return splice(url, ((start, end, "REDACTED") for start, end in secrets))


def download(url: str, *, public_only: bool) -> Download:
    name, deadline = shown_url(url), time.monotonic() + SECONDS
    try:
        place = httpx.URL(url.strip())
        for _ in range(REDIRECTS + 1):
            if place.scheme not in ("http", "https") or not place.host:
                message = f"{shown_url(str(place))} is not an http or https address."
                raise UsageError("bad-url", message, "Give a web address, or the path of a file.")
            response, data = _get(name, place, deadline, public_only)
            if not response.has_redirect_location:
                return _download(place, response, data)
            place = place.join(response.headers["location"])
    except (httpx.InvalidURL, UnicodeError) as error:
        raise UsageError("bad-url", f"{name} is not a valid URL: {error}.", "Check the address.") from None
    except (httpx.HTTPError, OSError) as error:
        is_late = isinstance(error, httpx.TimeoutException) or time.monotonic() >= deadline
        raise _failure(name, "the server took too long" if is_late else str(error).rstrip(".")) from None
    raise _failure(name, f"it redirects more than {REDIRECTS} times")


def _get(name: str, place: httpx.URL, deadline: float, public_only: bool) -> tuple[httpx.Response, bytes]:
    host = place.raw_host.decode()
    target = place.copy_with(host=public_address(host)) if public_only else place
    headers = {**_HEADERS, "Host": place.netloc.decode()}
    left = max(deadline - time.monotonic(), 0.01)
    # A proxy would look the name up again, and none reaches this machine.
    may_use_proxy = not public_only and host not in ("localhost", "127.0.0.1", "::1")
    transport = None if may_use_proxy else httpx.HTTPTransport()
    with httpx.Client(timeout=min(left, _SILENCE_SECONDS), transport=transport) as client:
        cutoff = threading.Timer(left, client.close)  # for a server that drips its headers
        cutoff.start()
        try:
            with client.stream("GET", target, headers=headers, extensions={"sni_hostname": host}) as response:
                return response, b"" if response.has_redirect_location else _body(name, response, deadline)
        finally:
            cutoff.cancel()


def _body(name: str, response: httpx.Response, deadline: float) -> bytes:
    if response.status_code != httpx.codes.OK:
        raise _failure(name, f"the server answered HTTP {response.status_code}")
    if response.headers.get("content-encoding", "gzip").lower() not in ("gzip", "deflate", "identity"):
        raise _failure(name, "the server used a compression that was not asked for")
    require_import_size(name, int(response.headers.get("content-length", 0)))
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        require_import_size(name, len(data))
        if time.monotonic() >= deadline:
            raise httpx.ReadTimeout("")
    return bytes(data)


def _download(place: httpx.URL, response: httpx.Response, data: bytes) -> Download:
    path = PurePosixPath(place.path)
    media_type = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    suffix = _SUFFIXES.get(media_type, path.suffix.lower())
    return Download(shown_url(str(place)), data, path.stem or place.host, suffix, response.charset_encoding)


def _failure(name: str, cause: str) -> WikiError:
    hint = "Check the address, or save the page from a browser and ingest the file."
    return WikiError("download-failed", f"{name} could not be downloaded: {cause}.", hint)
