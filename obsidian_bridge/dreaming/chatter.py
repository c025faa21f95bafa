"""Tells a lasting fact from the other things that notes and conversations hold."""

from __future__ import annotations

import re

from obsidian_bridge.dreaming.words import word_count
from obsidian_bridge.text.scripts import HAN

_LONGEST_FACT = 640  # characters; OpenClaw's limit for an entry
OPEN_TASK = "an open task or question"

_METADATA = re.compile(
    r"""[*`"']* (?: (?:[\w-]*[_ -])?(?:id|uuid|guid|ts|timestamp)(?<!\baccount\ id)(?<!\bproject\ id)
    | (?-i:[a-z]+I[dD]) | session(?:[ _]?key)?
    | (?:msg|chat|conversation|sender)_\w+ | (?:latency|elapsed|duration)_\w+
    | (?:created|updated|sent)(?:[ _]?at)? | date | time
    | tags? | sender | from | to | channel | source | tokens? | confidence | evidence | recalls | status
    | candidate | mood | weather | (?:消息|会话|请求)\ ?(?:id|编号) | 时间戳? | 日期 | 标签 | 来源 | 状态
    | 发送者 | 天气 | 心情 ) [*`"']* \s* (?:::?|[：=]) (?P<value>.*)""",
    re.IGNORECASE | re.VERBOSE,
)
_DETAIL = re.compile(r"Date|Time\b|Status|日期|时间(?!戳)|状态")  # a fact when it stands under a subject
_MACHINE_OUTPUT = re.compile(
    r"""^ (?: [{\[]\s*["{] | "\w+": | \[?(?:DEBUG|INFO|WARN|WARNING|ERROR|TRACE)\b[\]: ] | Traceback\ \(
    | \$\  ) | \b(?:HEARTBEAT_OK|NO_REPLY)\b | \(untrusted\ metadata\)""",
    re.VERBOSE,
)
_DREAM_OUTPUT = re.compile(r"\[(?:score|confidence)=\d|^Candidate: |kept surfacing across \d")
_TASK = re.compile(r"(?:\[[^xX\]]\]\s|(?i:to-?do)\b|FIXME\b|待办|待辦)")
_OPEN_ITEMS = re.compile(
    r"""\W* (?: (?:today['’]s\ |my\ |open\ )? (?:to[- ]?dos?(?:\ list)? | action\ items? | follow[- ]?ups?)
    | (?:open|pending|unresolved)\ (?:tasks|questions|items) | next\ steps? | backlog | 下一步 | 行动项
    | (?:今日|明日|本周)?待[办辦](?:事[项項]|清单)? | 待(?:确认|解决|处理|跟进|定)的?(?:问题|事项)? ) \W*""",
    re.IGNORECASE | re.VERBOSE,
)
_QUALIFIER = re.compile(
    r"""\b(?: rejected | abandoned | cancell?ed | deprecated | obsolete | outdated | superseded | former
    | ideas? | propos(?:ed|als?) | drafts? | options | alternatives | hypothes[ei]s | rumou?rs? | myths?
    | unconfirmed | unverified | never | avoid | not | don['’]?ts? )\b
    | 否决 | 放弃 | 取消 | 弃用 | 废弃 | 过时 | 旧版 | 想法 | 提[案议] | 草[案稿] | 备选 | 假设 | 传闻
    | 未[确证] | 不要 | 禁止 | 避免""",
    re.IGNORECASE | re.VERBOSE,
)
_QUESTION = re.compile(r"(?:[?？]|[吗嗎呢][。]?)[\"'”)）*]*$")
# What is said to keep a conversation going. Whatever is left without it must still say something.
_SMALL_TALK = re.compile(
    r"""\b(?: ok(?:ay)? | yes | yeah | yep | nope | sure | hi | hey | hello | bye | lol | ha(?:ha)+ | hm+
    | wow | cool | thanks?(?:\ you)?(?:\ (?:so|very)\ much|\ a\ lot)?(?:\ for\ [^.,;!]*)? | great | nice
    | awesome | perfect | sorry | good\ (?:morning|afternoon|evening|night) | (?:sounds|looks|all)\ good
    | got\ it | will\ do | no\ problem | done | (?:see|talk\ to)\ you\b[^.,;!]* | you['’]re\ welcome
    | (?:happy|glad)\ to\ help | everyone | again | today
    | nothing\ (?:much|new|special|to\ report)\b[^.,;!]* | (?:quiet|slow|busy|long)\ (?:day|morning)
    | (?:said|says)(?=\ (?:hi|hello|thanks|good)) | let\ me\ (?:know|check|look|see|take|try)\b.* )\b
    | \bheartbeat(?:\ check)?: | \ball\ (?:systems\ )?(?:normal|clear|quiet)\b | 心跳(?:检查)?：
    | 好的 | 好嘞 | 好吧 | 收到 | 明白了? | 知道了 | 没问题 | 不客气 | (?:谢谢|多谢|感谢|辛苦)[^，。！]*
    | 哈哈+ | 嗯+ | [你您]好 | 大家好? | (?:早上|上午|下午|晚上)好 | 早安 | 晚安 | 再见
    | (?:明天|回头)[见聊] | 稍等 | 今天 | 没什么[^，。！]* | 一切正常 | (?:我来|让我)[看查][^，。！]*
    | 天气[^，。！]{0,4}""",
    re.IGNORECASE | re.VERBOSE,
)
_NOT_WORDS = re.compile(r"\[REDACTED [\w ]+\]|!\[\[?[^\]]*\]\]?(?:\([^)]*\))?|(?<!\S)#[^\s#]+")


def is_metadata(line: str) -> bool:
    """A record's field, such as `msg_id: 12`. `Status: the launch moved to May, as legal asked` is prose."""
    found = _METADATA.match(line)
    return found is not None and len(re.findall(rf"[^\s{HAN}]+|[{HAN}]{{2}}", found["value"])) <= 5


def lists_open_items(heading: str) -> bool:
    """Whether what stands under it is yet to be done or answered, with or without a checkbox."""
    return _OPEN_ITEMS.fullmatch(heading) is not None


def qualifies(heading: str) -> bool:
    """Whether what stands under it would mislead without it, as under `Rejected ideas`."""
    return _QUALIFIER.search(heading) is not None


def flaw_of(text: str, topic: str) -> str | None:
    """Why the text is never promoted, as what it is; None for a fact."""
    if len(text) > _LONGEST_FACT:
        return "too long for one fact"
    if _DREAM_OUTPUT.search(text):
        return "the output of an earlier dream"
    if (is_metadata(text) and not (topic and _DETAIL.match(text))) or _MACHINE_OUTPUT.search(text):
        return "metadata or a program's output"
    if _TASK.match(text):
        return OPEN_TASK
    if _QUESTION.search(text):
        return "a question"
    if text.rstrip("*").endswith((":", "：")):
        return "only a lead-in"
    said = _SMALL_TALK.sub(" ", _NOT_WORDS.sub(" ", text))
    if word_count(said) < (2 if said == text and (topic or len(text.split()) > 2) else 2.5):
        return "chatter, or too short to stand alone"
    return None
