"""Reads a prompt as the questions in it.

A prompt to an agent is often a page of requests, code and logs, of which one sentence touches the wiki. No
claim holds a fair share of all that, so each sentence is asked on its own.
"""

from __future__ import annotations

import re
from dataclasses import replace

from obsidian_bridge.search.query import Query, Word, is_stop_word, parse_query
from obsidian_bridge.text.sentences import sentence_spans
from obsidian_bridge.text.terms import fold, stem

_MOST_SENTENCES = 24
_LONGEST_SENTENCE = 400
_FENCED = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)")
_CODE_MARKS = re.compile(r"[=(){}\[\]<>|\\$_^*/:]")
_FAILURE = re.compile(r"error|exception|fail|fatal|panic|denied|refused|错误|失败|异常", re.IGNORECASE)

# Words of talking to someone, which name no subject. Search keeps them, as a query is chosen word by word.
_CHATTER = frozenset(
    """actually after again ahead all already also am anything anyway before better bit both can't cannot
    could couldn't didn't doesn't don't else even ever everything few get give go going good got great hello
    here hey hi hmm idea instead isn't just kind know let let's like likely little look looks lot many may
    maybe might more much must need needs no nope not nothing now off oh ok okay one only other out please
    pls quick quickly rather really remember remind right same see seems something still sure take tell thank
    thanks then thing things think too try up very want wasn't way well whether while won't yeah yep yes yet
    awesome between carry continue cool correct done far fine nice perfect proceed retry sorry wait
    """.split()  # noqa: SIM905
)
_CHINESE_CHATTER = re.compile(
    "(成都|首都|都市|太原|太阳|太太|申请|邀请|请假|请求|还款|归还|就诊|就业|吉他|酒吧|目的)|"  # these stay
    "为什么|什么样|怎么样|怎么办|是不是|有没有|能不能|要不要|会不会|可不可以|告诉我|"
    "什么|怎么|怎样|如何|哪个|哪些|哪里|哪儿|多少|请问|帮我|帮忙|给我|麻烦|一下|一个|一些|一点|一遍|"
    "这个|那个|这些|那些|这样|这么|那么|这里|那里|我们|你们|他们|咱们|可以|应该|需要|还是|或者|但是|不过|"
    "然后|顺便|现在|已经|刚才|时候|看看|试试|谢谢|你好|好的|继续|不要|没有|是否|"
    "没问题|关于|目前|多久|多大|不行|不对|不错|等等|"
    "[的了吗呢吧啊呀嘛把我你您他她它请这那是谁也就都还再又很太]"
)
# Words of almost any request about code. That a claim shares them says little.
_EVERYDAY = frozenset(
    map(
        stem,
        """add app argument array branch bug build call case change check class clean code command comment
        commit component config convert create data debug default delete dependency diff directory doc edit
        empty error example exception explain fail fast feature field file find first fix flag folder format
        function handle help implement import input install issue keep last line list load log loop main make
        merge message method miss module move name new next number object old open option output package page
        parameter pass path plan print problem project push read refactor remove rename replace result return
        review run script set show simple size slow small sort split start step stop string table task test
        time two type update use user value variable version work write wrong
        approach describe difference finish improve redo revert simplify suggest summarize translate undo
        代码 函数 方法 文件 目录 脚本 测试 运行 执行 修改 改成 删除 删掉 添加 加上 增加 新增 更新 提交 合并
        分支 问题 错误 报错 异常 失败 检查 解释 说明 实现 功能 项目 模块 组件 配置 参数 变量 类型 返回 列表
        数组 字符 数据 输入 输出 打印 日志 注释 文档 安装 依赖 版本 命令 启动 时间 使用 用户 页面 重新 简单
        处理 结果 原因 办法 地方 东西 名字 两个 第一 所有 全部 每个 优化 重构 整理 计划 步骤 支持 生成
        确定 确认 撤销 回退 总结 分析 翻译 区别 意思 简化 完成 开始 内容 建议
        """.split(),  # noqa: SIM905
    )
)
_EVERYDAY_CHARACTERS = frozenset("在上下里中能让用有给和与被要会改写加删跑做看查说个不没成到从对为来去一好多")


def questions_in(prompt: str) -> list[Query]:
    """Its prose as a whole if that is short, each sentence, and the failures that a pasted log reports."""
    parse_query(prompt)  # refuses what search refuses
    prose: list[str] = []
    pasted = [line for block in _FENCED.finditer(prompt) for line in block[0].splitlines()[1:]]
    for line in _FENCED.sub("", prompt).splitlines():
        (pasted if _is_pasted(line) else prose).append(line.strip())
    sentences = [line[a:b].strip() for line in prose for a, b in sentence_spans(line, "stop")]
    texts = [whole] if len(whole := " ".join(sentences)) <= _LONGEST_SENTENCE else []
    if len(sentences) > _MOST_SENTENCES:  # the request is at the start or at the end
        del sentences[_MOST_SENTENCES // 2 : -_MOST_SENTENCES // 2]
    failures = list(filter(_FAILURE.search, pasted))
    texts += [*sentences, *(failures if failures or sentences else pasted)[:3]]
    distinct = dict.fromkeys(text.strip()[:_LONGEST_SENTENCE] for text in texts if text.strip())
    return [question for question in map(_question, distinct) if question.words]


def is_everyday(word: Word) -> bool:
    first = word.terms[0]
    if word.exact and _EVERYDAY_CHARACTERS.issuperset(first):
        return True
    return len(word.terms) == 1 and (first in _EVERYDAY or (first.isdigit() and len(first) < 3))


def _is_pasted(line: str) -> bool:
    return len(marks := _CODE_MARKS.findall(line)) >= 3 and 16 * len(marks) > len(
        line.encode(errors="replace")
    )


def _question(text: str) -> Query:
    """Quotes in a prompt cite a message or a name, and do not ask for those very words."""
    query = parse_query(text)
    words = (
        query.words
        if text.isascii()
        else parse_query(_CHINESE_CHATTER.sub(lambda found: found[1] or " ", text) + " .").words
    )
    return replace(query, words=[word for word in words if not _is_chatter(word.typed)], phrases=[])


def _is_chatter(typed: str) -> bool:
    return is_stop_word(typed) or fold(typed) in _CHATTER
