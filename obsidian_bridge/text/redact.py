"""Finds credentials and personal identifiers in text, and takes them out.

Word boundaries are ASCII ones, since Chinese text sets no space around a key or a number. Every pattern
starts only at the beginning of a run, and is possessive or bounded, so a scan is linear.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple


class Secret(NamedTuple):
    kind: str
    start: int
    end: int


class _Rule(NamedTuple):
    kind: str
    pattern: str  # the last group that matched, if there is one, is the part to take out
    confirms: Callable[[str], bool] = bool


# As a Chinese or Japanese keyboard may type them. Each stays one character, so positions hold.
_FULL_WIDTH = str.maketrans("０１２３４５６７８９＠－＋", "0123456789@-+")


def redact(text: str) -> str:
    """The text with `[REDACTED kind]` for each credential and identifier. Line numbers stay as they were."""
    parts, position = [], 0
    for kind, start, end in _find(text, (*_CREDENTIALS, *_IDENTIFIERS)):
        parts += [text[position:start], f"[REDACTED {kind}]", "\n" * text.count("\n", start, end)]
        position = end
    return "".join([*parts, text[position:]])


def find_secrets(text: str) -> list[Secret]:
    """The keys, tokens, passwords and private keys, in order. Personal identifiers are not among them."""
    return _find(text, _CREDENTIALS)


def find_issued_secrets(text: str) -> list[Secret]:
    """Only the credentials of a well-known form."""
    return _find(text, _ISSUED)


def _find(text: str, rules: Iterable[_Rule]) -> list[Secret]:
    text = text.translate(_FULL_WIDTH) if _compiled("[０-９＠]").search(text) else text
    found = [
        Secret(rule.kind, *match.span(match.lastindex or 0))
        for rule in rules
        for match in _compiled(rule.pattern).finditer(text)
        if rule.confirms(match[match.lastindex or 0])
    ]
    apart: list[Secret] = []
    for secret in sorted(found, key=lambda secret: secret.start):
        if apart and secret.start < apart[-1].end:
            apart[-1] = apart[-1]._replace(end=max(secret.end, apart[-1].end))
        else:
            apart.append(secret)
    return apart


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII | re.VERBOSE)


# Credentials

# What documents and code put where a secret would go: a variable, a call, a type, a mask, an example.
_STAND_IN = r"""(?ix) \[?REDACTED.* | \$\{.* | \$\(.* | (?-i:\$[A-Z_]+) | \{.*\} | \{\{.* | <.* | %\w+% | \W+
    | .*(?:\*{3}|x{6}|\.{3}).* | your[-_ ].* | (?:os|process|self|env|config|settings|args)\.\w.*
    | [a-z_.]+[(\[].* | (?-i:[A-Z]+(?:_[A-Z]+)+) | https?://.* | .*\]\(.*
    | .*(?:replace[-_]?me|example[-_]|placeholder).* | (?:[a-z]+\.)+[a-z]*(?:password|secret|token|key)
    | (?:~|/(?:home|users|usr|var|tmp|etc|opt|mnt|srv|root|run))/.*
    | true|false|null|none|nil|yes|no|str|string|required|optional|password|secret|token|unset|empty"""


def _is_real(value: str) -> bool:
    return not _compiled(_STAND_IN).fullmatch(value[:200])


def _is_not_a_word(value: str) -> bool:
    """After a label in prose, a plain word is more likely the sentence going on."""
    return _is_real(value) and not re.fullmatch(r"[A-Z]?[a-z]++(?:[-'/][a-z]++)*+|[A-Z]++", value)


def _looks_random(value: str) -> bool:
    has_digit, has_letter = re.search(r"\d", value), re.search(r"[A-Za-z]", value)
    is_long = len(value) >= 20 and value.isalnum()
    is_dated = re.match(r"\d{4}-\d\d-\d\d|v?\d+\.\d+\.\d", value[:20])
    return (
        len(value) >= 8 and _is_real(value) and not is_dated and bool(has_letter and (has_digit or is_long))
    )


def _is_long_and_random(value: str) -> bool:
    """Where the label is weak, the value must speak for itself."""
    return _looks_random(value) and any(map(_looks_random, re.findall(r"[A-Za-z0-9]{16,}", value)))


def _is_mixed(value: str) -> bool:
    """Letters with digits, or digits alone: no word of the sentence, and no name such as `sha-256`."""
    return _is_real(value) and bool(re.fullmatch(r"\d{6,}|(?=.*\d)(?=.*[A-Za-z])[^-/]{7,}", value))


def _is_no_state(word: str) -> bool:
    """In `the password is sunflower.`, as against `the password is incorrect.`"""
    states = r""".*(?:ed|ing|ive|ble|ory|ary|ent|ant|al|ly|ous|less|ful|correct|valid|secure|safe|known)
        | private|public|strong|simple|unique|hidden|stolen|broken|forgotten|written|enough|random|absent"""
    return _is_real(word) and not _compiled(states).fullmatch(word)


_PASSWORD = r"(?i:pass(?:word|wd|phrase|code)|(?<![a-z])pwd?|_pass|密码|密碼|口令|パスワード)"
_KEY = r"""(?i:(?:api|access|secret|private|auth|app|account|license|signing|encryption|master)[-_ ]?key
    |(?<!primary)(?<!foreign)(?<!sort)(?<!cache)(?<!partition)(?<!public)_key
    |secret|token|credentials?|密钥|秘钥|密鑰|金鑰|令牌)"""
_GAP = r"""["'*`\\]{0,3}+[ \t]{0,20}+"""
_SIGN = rf"{_GAP} (?:=>|:=|[:=：]) (?:\*\*)?+ [ \t]{{0,20}}+"
_VERB = rf"""{_GAP} (?:(?:for|of|to|on)(?:\ [\w.-]{{1,30}}){{1,4}}?\ )?
    (?:(?:is\ now|is|was|to|(?<=')s)\b|は|是|为|為|改成了?|改为|设为|设置为) [:：]?+ [ \t]{{0,20}}+"""
_QUOTED = r"""(?: ["'`“「]([^"'`”」\n]{3,200}+)["'`”」] | \\"([^"\\\n]{3,200}+)\\" )"""
# Up to the next space or Chinese character, without the punctuation that ends a sentence.
_BARE = r"""([!#-&(-_a-~]{2,2000}[!#-&*+\-/-9=@-Z^_a-z~])"""
_VALUE = rf"(?:{_QUOTED}|{_BARE})"

# Forms that their issuer gave them, which need no label to be known.
_ISSUED = (
    _Rule(
        "private key",
        r"""-----BEGIN[ A-Z0-9]{0,30}PRIVATE\ KEY(?:\ BLOCK)?-----
        (?: (?:[^-]|-(?!----))*+ -----END[ A-Z0-9]{0,40}-----
          | (?:(?:[\s>]|\\n)*+[A-Za-z0-9+/=]{16,}+)++ )  # pasted without its last line""",
    ),
    _Rule(
        "key",
        r"""(?<![A-Za-z0-9_-]) (?: sk-[\w-]{16,}+ | pa-[\w-]{40,}+ )""",
        lambda value: _is_real(value) and bool(re.search(r"[0-9A-Z]|[a-z]{20}", value)),
    ),
    _Rule(
        "key",
        r"""(?<![A-Za-z0-9]) (?: [sr]k_(?:live|test)_\w{10,}+ | (?:AKIA|ASIA)[A-Z0-9]{16}\b | AIza[\w-]{30,}+
        | (?:LTAI|AKID)[A-Za-z0-9]{12,}+ | (?:gsk_|xai-|pplx-|whsec_)[A-Za-z0-9]{24,}+
        | SG\.[\w-]{16,64}+\.[\w-]{16,}+ | AGE-SECRET-KEY-1[A-Z0-9]{40,}+ )""",
        _is_real,
    ),
    _Rule(
        "token",
        r"""(?<![\w-]) (?: gh[pousr]_\w{20,}+ | github_pat_\w{20,}+ | (?:glpat-|ya29\.|pypi-Ag)[\w-]{20,}+
        | (?:xox[a-z]|xapp)-[\w-]{10,}+ | (?:hf|npm|ntn|shpat|dop_v1)_[A-Za-z0-9]{30,}+
        | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+ | (?:bot)?\d{8,10}:AA[\w-]{30,}+ | obwiki_[0-9a-f]{64} )""",
        _is_real,
    ),
    _Rule(
        "token",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks|/bot/v2/hook)/([\w/-]{20,}+)",
        _is_real,
    ),
    _Rule("key", rf"(?i:aws_?secret_?(?:access_?)?key) {_SIGN} [\"']? ([A-Za-z0-9/+]{{40,}}+)", _is_real),
    _Rule("password", r"://[^\s:/@]{0,100}+:([A-Za-z0-9_-]{20,200}+)@(?=[\w\[])", _looks_random),
)

_CREDENTIALS = (
    *_ISSUED,
    _Rule(
        "token", r"(?i:\bbearer|authorization:\ ?(?:basic|token))\ ([\w.~+/=-]{7,4000}[\w=])", _is_not_a_word
    ),
    _Rule("token", r"[?&](?i:key|sig|signature|x-amz-signature|auth)=([\w%.~+/=-]{16,}+)", _looks_random),
    _Rule("password", r"://[^\s:/@]{0,100}+:([^\s/]{1,200})@(?=[\w\[])", _is_real),
    _Rule("password", rf"{_PASSWORD} (?:{_SIGN}|{_VERB}) {_QUOTED}", _is_real),
    _Rule("password", rf"{_PASSWORD} (?:{_SIGN}|{_VERB}) {_BARE}", _is_not_a_word),
    # A plain word counts where nothing follows it on the line, or where it is assigned.
    _Rule(
        "password", rf"{_PASSWORD} (?: {_SIGN} (\w{{4,64}}+) [.,;]? (?![ \t]*+[!-~]) | =(\w++)\s )", _is_real
    ),
    _Rule(
        "password",
        rf"""{_PASSWORD} {_VERB} (?<!to\ ) ([A-Za-z][a-z-]{{5,63}}+)
        (?=[.!](?!\S)|[，。！]|[ \t]*+(?:[\r\n]|\Z))""",
        _is_no_state,
    ),
    # After a space or a dash, in the next cell of a table, or on the next line.
    _Rule(
        "password",
        rf"(?: {_PASSWORD} {_GAP} (?:[-–|]\ ++|[:：]\r?\n[ \t]*+)? | \b(?i:pass) {_SIGN} ) {_VALUE}",
        _is_mixed,
    ),
    _Rule("password", r"<(?i:password)>([^<>\n]{3,200}+)</", _is_real),
    _Rule(
        "password",
        rf"""\b(?: (?:mysql\w{{0,5}}|mariadb)\ [^\n]{{0,200}}?(?<=\ )-p | sshpass\ -p\ ?
        | redis-cli\ [^\n]{{0,200}}?(?<=\ )-a[ ]
        | curl\ [^\n]{{0,200}}?(?<=\ )(?:-u|--user)\ [\w.@-]{{1,64}}: ) {_VALUE}""",
        _is_real,
    ),
    _Rule(
        "password",
        rf"(?:\b(?:PIN|(?i:cvv|cvc))|验证码|驗證碼) (?:{_SIGN}|{_VERB}|\ ?) (\d{{3,8}}) (?![\w.-]\w|\w)",
    ),
    _Rule("key", rf"{_KEY} (?:{_SIGN}|{_VERB}) {_VALUE}", _looks_random),
    _Rule(
        "key",
        rf"(?: {_KEY}\  | \b(?i:key|sessionid|phpsessid|jsessionid) (?:{_SIGN}|{_VERB}) ) {_VALUE}",
        _is_long_and_random,
    ),
)


# Personal identifiers


def _digits(value: str) -> list[int]:
    return [int(character) for character in value if character.isdigit()]


def _is_card(value: str) -> bool:
    """By the lengths that the networks issue, and Luhn's check digit."""
    digits = _digits(value)[::-1]
    total = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    lengths = {"3": (14, 15, 16), "6": (16, 17, 18, 19)}.get(value[0], (16,))
    return len(digits) in lengths and total % 10 == 0


def _is_mailbox(value: str) -> bool:
    """Not `git@host`, and not a file such as `logo@2x.png`."""
    return not re.search(r"^git@|\.(?:png|jpe?g|gif|svg|webp|service)$", value)


# A number that stands alone: no part of a word, a hash, a decimal, a version or a longer id.
_START = r"(?: (?<![\w.+/-])(?<!\d,) | (?<=\d{4}[,/]) | (?<=[Tt]el\.) )"
_END = r"(?![\w]|[.-]\w)"
_NO_UNIT = r"(?!\ ?(?:bytes|rows|ms|ns|字节|元|条|次|行))"
_PHONE_LABEL = (
    r"(?i:\b(?:phone|tel|mobile|cell|whatsapp|fax)(?:\ number)?|\bmy\ number"
    r"|\b(?:call|ring|text|reach)\ (?:me|us|him|her)\ (?:at|on)|电话|電話|手机|手機)"
)

_IDENTIFIERS = (
    _Rule(
        "email",
        r"(?<![\w.%+À-ɏ-])[\w.%+À-ɏ-]{1,64}(?:@|%40)(?:[A-Za-z0-9À-ɏ-]{1,63}+\.){1,8}[A-Za-z]{2,24}\b",
        _is_mailbox,
    ),
    _Rule(
        "ID number",
        rf"""{_START} [1-8]\d{{5}} [ -]? (?:19|20)\d\d (?:0[1-9]|1[0-2]) (?:0[1-9]|[12]\d|3[01])
        [ -]? \d{{3}}[\dXx] {_END}""",
    ),
    _Rule(
        "ID number",
        rf"身[份分][证證]字?(?:号码?|號碼?)? (?:{_SIGN}|{_VERB}|\ ?) ([A-Z]?\d{{9,17}}[\dXx]?) {_END}",
    ),
    _Rule("ID number", rf"\bSSN (?:{_SIGN}|{_VERB}|\ ) (\d{{3}}-?\d\d-?\d{{4}}) {_END}"),
    _Rule(
        "card",
        rf"""{_START} (?:[3-6]\d{{3}}|2[2-7]\d\d)
        (?: \d{{10,15}} | (?:[ -]\d{{4}}){{3}} | [ -]\d{{6}}[ -]\d{{4,5}} ) {_END}""",
        _is_card,
    ),
    _Rule("card", rf"{_START} 6\d{{3}} (?:[ -]\d{{4}}){{3}} [ -]\d{{3}} {_END}", _is_card),
    _Rule(
        "phone",
        rf"""{_START} (?: (?<!":\ )(?<!":) (?:\+?86[ -]?)? 1[3-9]\d (?!0{{8}}) [ -]?\d{{4}}[ -]?\d{{4}}
        | (?:1[ .-])? (?:\([2-9]\d\d\)\ ?\d{{3}}[ .-] | [2-9]\d\d-\d{{3}}- | [2-9]\d\d\.\d{{3}}\.) \d{{4}}
        | 09\d\d[ -]\d{{3}}[ -]\d{{3}} | 07\d{{3}}\ \d{{6}}
        | (?:0[1-9]\d\d?-|\(0[1-9]\d\d?\)\ ?) \d{{3,4}}[ -]?\d{{4}} ) {_END} {_NO_UNIT}""",
    ),
    _Rule(
        "phone",
        rf"""{_START} \+[1-9]\d{{0,14}}+ (?:[ -]?\(\d{{1,4}}\)\d{{0,4}})? (?:[ -]\d{{1,10}}){{0,5}}
        {_END} {_NO_UNIT}""",
        lambda value: 10 <= len(_digits(value)) <= 15,
    ),
    _Rule(
        "phone",
        rf"""{_PHONE_LABEL} (?:号码?|號碼?)? (?:{_SIGN}|{_VERB}|\ ?)
        (?!\d{{4}}-\d\d-\d\d) ([+(]?\d[\d ()-]{{5,18}}\d) {_END}""",
        lambda value: len(_digits(value)) >= 7,
    ),
)
