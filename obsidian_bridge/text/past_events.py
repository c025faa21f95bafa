"""Tells a statement of a past event, which stays true, from one of a state, which may change.

It goes by words, in English and Chinese, and says no when in doubt: that costs the owner one question,
while a wrong yes would hide an outdated claim.
"""

from __future__ import annotations

import re
from functools import lru_cache

from obsidian_bridge.text.terms import fold_unspaced

_YEAR = r"(?<![\w.$€£#-])(?:1\d|20)\d\d(?![\w%]|[.,]\d)"
_ONCE_EN = (
    "born|died|passed away|buried|founded|co-?founded|invented|discovered|graduated|grew up|took place|"
    "happened|occurred|won|wrote|attended|visited|premiered"
)
_ONCE_ZH = (
    "出生|生于|诞生|去世|逝世|病逝|卒于|成立于|创立|创办|创建于|始建|建于|毕业|"
    "发明了|发生[于在]|举行了|曾经|曾[任在于是]"
)
_DATED_EN = re.compile(
    rf"(?i)\b(?:in|on|during|from|between|at|of)\b[\w ,]{{0,24}}?{_YEAR}|\b\d{{4}}-\d\d-\d\d\b"
    r"|\blast (?:night|week|weekend|month|year|[a-z]+day|spring|summer|autumn|winter)\b"
    rf"|\b(?:ago|yesterday|{_ONCE_EN})\b"
)
_PAST_EN = re.compile(
    "was|were|had|did|became|began|bought|broke|brought|built|came|chose|fell|flew|found|gave|got|grew|held|"
    r"left|lost|made|met|paid|ran|rose|saw|sent|sold|spent|spoke|took|went|won|wrote|[a-z]+[^e]ed|agreed"
)
_PRESENT_EN = re.compile(
    r"(?i)\b(?:is|are|am|has|have|does|do|will|would|shall|can|cannot|must|should|now|currently|still|since|"
    r"as of|today|latest|next|scheduled|planned|expected|due)\b|n['’]t\b|['’](?:re|ll|ve|m)\b"
)
_WORD = re.compile(r"[\w'’-]+")
_LIKE_PRESENT = re.compile(r"[a-z]+[^siu'’]s")
# What follows one of these is no verb.
_BEFORE_NOUN = re.compile(
    r"a|an|the|his|her|its|their|our|my|this|these|those|some|many|several|all|of|in|on|at|to|for|with|by|"
    r"from|two|three|four|five|\d.*|.*['’]s"
)
# Without a date, only a deed with an object counts: "married to Tom" and "hosted on AWS" are states.
_OBJECT_START = re.compile(r"an?|the|his|her|its|their|our|my|some|several|two|three|four|five")
_OF_A_STATE = re.compile(
    r"was|were|had|became|named|called|considered|(?:us|own|lik|lov|hat|want|need|requir|prefer+)ed"
)
_BEFORE_VERB = ("and", "but", "he", "she", "it", "that", "which", "who")
_EVENT_ZH = re.compile(
    rf"{_ONCE_ZH}|(?:\d{{4}} ?年|[去前]年|昨天|上周|上个月)[^。;]{{0,60}}?"
    "(?:了|发布|发表|出版|成立|加入|离开|结婚|获得|收购|举行|举办|召开|上线|上市|完成|签署|搬|参加|发生|发明|发现|当选)"
)
_PRESENT_ZH = re.compile(
    "目前|现在|现[任居为有]|当前|如今|至今|以来|截至|[年月日]起|仍|正在|将|最新|每|"
    "位于|住在|负责|使用|必须|支持|计划|预计|打算|准备|(?<![主重纪摘])要|会[在于去]|"
    "是(?![^,。]*的(?:[,。]|$))"  # but 是…的 tells how something happened
)


def states_past_event(text: str) -> bool:
    if not text.isascii() and _EVENT_ZH.search(simplified := fold_unspaced(text)):
        return not _PRESENT_ZH.search(simplified)
    words = _WORD.findall(text)
    is_past = is_deed = False
    for before, word, after in zip(["", *words], words, [*words[1:], ""], strict=False):
        if not before and word.lower() in _ONCE_EN.split("|"):  # "Born in 1990"
            is_past = True
        elif not (tense := _tense(word)) or _BEFORE_NOUN.fullmatch(before.lower()):
            continue
        elif tense == "past":
            is_deed |= bool(
                not is_past and _OBJECT_START.fullmatch(after) and not _OF_A_STATE.fullmatch(word)
            )
            is_past = True
        # A plural that a past verb follows is its subject.
        elif (not is_past or before in _BEFORE_VERB) and _tense(after) != "past":
            return False
    return (is_deed or (is_past and bool(_DATED_EN.search(text)))) and not _PRESENT_EN.search(text)


@lru_cache(maxsize=20_000)
def _tense(word: str) -> str:
    """What it would be if it were a verb, such as `lived` or `lives`. Empty if neither."""
    return "past" if _PAST_EN.fullmatch(word) else "present" if _LIKE_PRESENT.fullmatch(word) else ""


def asks_about_the_past(question: str) -> bool:
    pattern = (
        r"(?i)\b(?:did|was|were|used to|before|previous(?:ly)?|former(?:ly)?|earlier|ever|history|past)\b"
        "|以前|之前|曾|过去|原来|原先|当时|历史|[住用做去]过"
    )
    return bool(re.search(pattern, question)) and not re.search(r"(?i)\b(?:now|current)|现在|目前", question)
