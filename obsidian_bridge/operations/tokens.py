"""`token create`, `token list` and `token revoke`."""

from __future__ import annotations

import re
import unicodedata

from obsidian_bridge.errors import NotFoundError, UsageError, WikiError
from obsidian_bridge.results.remote import NewToken, RevokedToken, TokenInfo, TokenList
from obsidian_bridge.session.access_files import AccessFile, Token, Tokens, hashed, new_secret, token_file
from obsidian_bridge.session.context import Context

# It becomes a commit's author as it is. Being shorter than a token, it cannot be one pasted by mistake.
_NAME = re.compile(r"\w(?:[\w .@-]{0,62}\w)?")


def create_token(ctx: Context, name: str, *, read_only: bool) -> NewToken:
    ctx.policy.check_writable()
    file, name, secret = _owners_file(ctx), _checked(name), new_secret()
    token = Token(name, read_only, ctx.now().isoformat(timespec="seconds"))
    with file.editing() as tokens:
        if _hash_named(tokens, name):
            raise WikiError("exists", f"There is a token named {name}.", "Revoke it, or choose another name.")
        tokens.by_hash[hashed(secret)] = token
    return NewToken(**vars(token), token=secret)


def list_tokens(ctx: Context) -> TokenList:
    return TokenList(tokens=[TokenInfo(**vars(token)) for token in _owners_file(ctx).read().by_hash.values()])


def revoke_token(ctx: Context, name: str) -> RevokedToken:
    ctx.policy.check_writable()
    file, name = _owners_file(ctx), _checked(name)
    with file.editing() as tokens:
        if not (found := _hash_named(tokens, name)):
            raise NotFoundError(f"There is no token named {name}.", "`obsidian-bridge token list` has them.")
        return RevokedToken(**vars(tokens.by_hash.pop(found)))


def _owners_file(ctx: Context) -> AccessFile[Tokens]:
    if ctx.policy.is_agent:
        raise WikiError("forbidden", "Agents may not manage tokens.", "Ask the vault's owner.")
    return token_file(ctx.vault)


def _checked(name: str) -> str:
    name = unicodedata.normalize("NFC", name.strip())
    if not _NAME.fullmatch(name):
        hint = "Use up to 64 letters and digits, with spaces or any of . @ - _ between them."
        raise UsageError("bad-argument", "That cannot be a token's name.", hint)
    return name


def _hash_named(tokens: Tokens, name: str) -> str | None:
    return next(
        (key for key, each in tokens.by_hash.items() if each.name.casefold() == name.casefold()), None
    )
