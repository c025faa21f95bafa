"""Tells a credential that is probably live from what only looks like one.

`redact` takes out anything doubtful, at no cost. A false alarm here keeps a note from syncing, so only
forms that an issuer gave count, and not the samples that documentation prints.
"""

from __future__ import annotations

import base64
import re
import string
from itertools import pairwise

from obsidian_bridge.text.redact import find_issued_secrets

_CREDENTIAL_FILE = re.compile(
    r"""(?ix) (?:.*/)? (?: [^/]*\.env | \.env[.-] (?!.*(?:example|sample|template|dist|md$)) [^/]+
    | id_(?:rsa|dsa|ecdsa|ed25519)(?:_sk)? | [^/]+\.(?:p12|pfx|jks|keystore|ppk)
    | [._]netrc | \.pgpass | \.git-credentials | \.pypirc | \.htpasswd | \.aws/credentials
    | credentials\.json | client_secret[^/]*\.json )"""
)
_SAMPLE_FILE = re.compile(r"(?i)(?:example|sample|template)\.env$")
_LONGEST_KEY_FILE = 16_000  # a larger `.key` is a Keynote deck

_SAMPLE = re.compile(
    r"""(?ix) example | sample | placeholder | dummy | redacted | changeme | password | (?:\b|_)(?:your|fake)
    | ^[sr]k_test_ | x{6} | 0{8}
    # Printed in the manuals of GitHub and Telegram.
    | 16C7e42F292c6912E7710c8 | 1B4a2e77838347a7E420ce1 | AAHdqTcvCH1vGWJxfSeofSAs"""
)
# What a signed link carries is meant to be handed out, and clipped web pages are full of them.
_SIGNED_LINK = re.compile(r"(?i)(?:Credential|AccessKeyId)=(?:AKI|ASI|LTA)|[?&;]\w+=eyJ")
_SHORTEST_KEY = 20
_SHORTEST_SK_KEY = 32
_SHORTEST_PRIVATE_KEY = 60  # Ed25519's, in base64

_KEY_CHARACTERS = (string.ascii_letters + string.digits + "_-+/").encode()
_AS_X = bytes.maketrans(_KEY_CHARACTERS, b"x" * len(_KEY_CHARACTERS))


def is_credential_file(path: str, data: bytes) -> bool:
    """A file whose whole purpose is to hold keys or passwords."""
    if path.lower().endswith(".pem"):
        return b"PRIVATE KEY" in data
    if path.lower().endswith(".key"):
        return len(data) < _LONGEST_KEY_FILE and not data.startswith(b"PK") and b"PUBLIC KEY" not in data
    return bool(_CREDENTIAL_FILE.fullmatch(path)) and not _SAMPLE_FILE.search(path)


def live_credentials(data: bytes) -> set[str]:
    """Those in a file's bytes. A file that Git takes for binary is not searched."""
    if b"\0" in data[:8000]:
        return set()
    if b"PRIVATE KEY" not in data:  # only that spans lines; few lines have a word as long as a key
        data = b"\n".join(line for line in data.splitlines() if b"x" * _SHORTEST_KEY in line.translate(_AS_X))
    text = data.decode(errors="replace")
    found = set()
    for kind, start, end in find_issued_secrets(text):
        value = text[start:end]
        if kind == "private key":
            body = "".join(re.findall(r"[A-Za-z0-9+/=]{16,}", value))
            is_cut = re.search(r"\.\.\.|…", value) and len(body) < 4 * _SHORTEST_PRIVATE_KEY
            if len(body) >= _SHORTEST_PRIVATE_KEY and len(set(body)) > 16 and not is_cut:
                found.add(body)
        elif not _is_sample(value) and not _SIGNED_LINK.search(text, max(0, start - 30), start + 3):
            found.add(value)
    return found


def _is_sample(value: str) -> bool:
    if value.startswith("eyJ") and value.count(".") == 2:  # a JSON Web Token says whom it is for
        payload = value.split(".")[1]
        claims = base64.urlsafe_b64decode(payload[: len(payload) // 4 * 4])
        is_issued = re.search(rb'"(?:iss|sub|aud|exp|iat|role|scope)"', claims)
        return not is_issued or bool(re.search(rb'(?i)john ?doe|example|1234567890|demo|"anon"', claims))
    has_weak_prefix = value.startswith(("sk-", "pa-"))
    if len(value) < (_SHORTEST_SK_KEY if has_weak_prefix else _SHORTEST_KEY) or _SAMPLE.search(value):
        return True
    words = re.split(r"[-_/]", value)
    is_phrase = all(re.fullmatch(r"[A-Z]?[a-z]{0,15}\d{0,4}|[A-Z]{0,12}", word) for word in words)
    counted = sum(ord(after) - ord(before) in (0, 1) for before, after in pairwise(value))  # abcd, 1234, 1111
    return is_phrase or counted > len(value) / 2
