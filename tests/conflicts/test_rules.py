"""The exact rules and the screen before the judge, on pairs of claims that stand on one page."""

import random

import pytest

from obsidian_bridge.conflicts.exact.lexicon import LEXICON
from obsidian_bridge.conflicts.exact.numerals import read_number
from obsidian_bridge.conflicts.opinion import Opinion
from obsidian_bridge.conflicts.screening import Side, screen


def outcome(a, b):
    return screen(*(Side("entities/kiln.md", "", "Kiln", ("kiln", "窑炉"), text) for text in (a, b)))


def verdict(a, b):
    found = outcome(a, b)
    return found if isinstance(found, Opinion) else None


def pairs(text):
    return [line.strip().split(" | ") for line in text.strip().splitlines()]


CONTRADICTIONS = pairs("""
    The upload limit is 10 MB. | Uploads are capped at 25 MB. | 10 MB against 25 MB
    Logs are kept for two weeks. | Logs are retained for 30 days. | two weeks against 30 days
    Backups run twice a day. | Backups run weekly. | twice a day against weekly
    The firing starts at half past seven. | The firing starts at 9:00. | half past seven against 9:00
    The launch is on 3 March 2027. | Launches on 2027-03-10. | 3 March 2027 against 2027-03-10
    Runs Python 3.1. | Runs on Python 3.10. | 3.1 against 3.10
    A batch holds at most 20 pots. | A batch holds 35 pots. | at most 20 against 35
    Sign-up is optional. | Sign-up is mandatory. | “optional” against “mandatory”
    The flat is furnished. | The flat is unfurnished. | “furnished” against “unfurnished”
    Supports IPv6. | Doesn't support IPv6. | one denies what the other states (“n't”)
    Helm v4 removed Tiller. | Helm v4 still requires Tiller. | one denies what the other states (“removed”)
    Kiln's email is kiln@a.org. | Kiln's email is kiln@b.org. | kiln@a.org against kiln@b.org
    Supports only TLS 1.2. | Supports only TLS 1.3. | 1.2 against 1.3
    月租一万五千元。 | 月租是 1.2 万元。 | 一万五千元 against 1.2 万元
    排练晚上七点一刻开始。 | 排练晚上 7 点半开始。 | 晚上七点一刻 against 晚上 7 点半
    Helm v4 已移除 Tiller 依赖 | Helm v4 仍然依赖 Tiller | one denies what the other states (“已移除”)
    等十分钟。 | 等二十分钟。 | 十分钟 against 二十分钟
    访客能连打印机。 | 访客连不上打印机。 | one denies what the other states (“不”)
    K-17溶于水。 | K-17不溶于水。 | one denies what the other states (“不”)
    數據對外公開。 | 数据是保密的。 | “对外” against “保密”
    服务监听 8080 端口。 | 服务监听 9090 端口。 | 8080 against 9090
    Exports at 300dpi. | Exports at 600dpi. | 300 against 600
    Sam took the job. | Sam did not take the job. | one denies what the other states (“not”)
    上限是 10 MB。 | The limit is 25 MB. | 10 MB against 25 MB
""")

COMPATIBLE = pairs("""
    Runs 12 workers in production. | Runs 2 workers in staging.
    Unit tests time out after 10 minutes. | Integration tests time out after 40 minutes.
    The fee was $10 in 2021. | The fee was $14 in 2024.
    Used to run on Heroku. | Runs on Render.
    Accepts CSV. | Accepts Parquet.
    A batch holds at most 20 pots. | A batch holds 12 pots.
    Runs Python 3.11. | Runs Python 3.11.4.
    Helm 2 requires Tiller. | Helm 3 does not require Tiller.
    The cluster runs Kubernetes 1.33. | The cluster has 12 worker nodes.
    Kiln weighs 140 kg. | Kiln's lid weighs 9 kg.
    Bakes covered for 20 minutes. | Bakes uncovered for 25 minutes.
    Was born in February 1748. | Was born in the 1700s.
    The user is vegetarian. | The user's husband loves steak.
    Plan A costs $10. | Plan B costs $20.
    方案A需要10万元。 | 方案B需要20万元。
    Supports Python 3.11. | Supports Python 3.12.
    兼容 iOS 17。 | 兼容 iOS 18。
    Ann wants a dog. | Ann has a dog.
    Some tests pass. | All tests pass.
    Ann flew to Paris. | Ann flew from Paris.
    Needs Redis and Postgres. | Needs Redis or Postgres.
    他可能会辞职。 | 他已经辞职。
    Costs 5 dollars. | Costs 4 euros.
    生产环境有 12 个实例。 | 测试环境有 2 个实例。
    支持微信支付。 | 支持支付宝。
    清水箱 70 升。 | 污水箱 45 升。
""")

RESTATEMENTS = pairs("""
    Snapshots are kept for two weeks. | Snapshots are retained for 14 days.
    Fires at 100 °C. | Fires at 212 °F.
    Opens on 3 May 2027. | Opens on 2027-05-03.
    The dog is friendly. | The dog is not unfriendly.
    The meeting is at 3pm. | The meeting is at 15:00.
    用户喜欢乌龙茶，不加糖 | 用户喜欢不加糖的乌龙茶
    消息保留 72 小时。 | 消息保留三天。
    The limit is **１０ MB**. | the limit is 10mb
""")


APART = pairs("""
    Record 17: the pump is blue. | Record 18: the pump is red.
    Observation 2041 says that the pump is blue. | Observation 2042 says that the pump is blue.
    The pump is blue (ref 17). | The pump is blue (ref 18).
    测试节点 3 宕机。 | 测试节点 4 宕机。
    性能测试 3：通过。 | 性能测试 4：通过。
    记录 17：水泵是蓝色的。 | 记录 18：水泵是红色的。
    Added the proxy option in 0.23. | Removed the proxy option in 0.28.
    Staging sleeps at night. | Production never sleeps.
    During 2021 the founders carried the pager. | Nine engineers share the pager.
    Used to run on Heroku. | Runs on Render.
    Was relined in 2018. | Was relined in 2024.
    2020 年那会儿都是手工部署的。 | 全部服务自动部署。
""")

FOR_THE_JUDGE = pairs("""
    Ann is the CEO. | Bob is the CEO.
    Used to run on Heroku, but now runs on Fly. | Runs on Render.
    Since 2021 the founders have carried the pager. | Nine engineers share the pager.
    Has never had an operation. | In 2015 half of the gland was taken out.
    API v1 is still live. | Version 1 of the API has been shut down.
    The office is on the 3rd floor. | The office is on the 5th floor.
""")


@pytest.mark.parametrize(("a", "b"), APART)
def test_other_things_places_and_times_are_kept_from_the_judge(a, b):
    assert outcome(a, b) == outcome(b, a) == "apart"


@pytest.mark.parametrize(("a", "b"), FOR_THE_JUDGE)
def test_what_takes_reading_is_left_to_the_judge(a, b):
    assert outcome(a, b) == outcome(b, a) == "judge"


@pytest.mark.parametrize(("a", "b", "reason"), CONTRADICTIONS)
def test_a_contradiction_is_found_either_way_round_with_its_reason(a, b, reason):
    assert (verdict(a, b).verdict, verdict(a, b).reason) == ("contradiction", reason)
    assert verdict(b, a).verdict == "contradiction"


@pytest.mark.parametrize(("a", "b"), COMPATIBLE)
def test_look_alikes_pass(a, b):
    assert (verdict(a, b), verdict(b, a)) == (None, None)


@pytest.mark.parametrize(("a", "b"), RESTATEMENTS)
def test_a_restatement_is_a_duplicate(a, b):
    assert verdict(a, b).verdict == verdict(b, a).verdict == "duplicate"


@pytest.mark.parametrize(
    ("text", "number"),
    [("1,450", 1450), ("50k", 5e4), ("two hundred and five", 205), ("一万五", 15_000), ("三点五", 3.5)],
)
def test_numbers_are_read_as_people_write_them(text, number):
    assert read_number(text) == number


def test_a_pasted_table_is_compared_only_with_its_copy():
    table = "1 kg, " * 600
    assert verdict(table, table).verdict == "duplicate"
    assert verdict(table, table + "2 kg") is None


def test_no_jumble_of_words_fails_or_contradicts_itself():
    rng = random.Random(0)
    pools = [
        sorted(LEXICON.exact),
        [*LEXICON.units, *LEXICON.amounts],
        [*'0123456789.,-/:%$~"`“”点半第年月号个一十万', "2026", "Kiln", "窑炉", "İ", "٣", "½", "[[", "]]"],
    ]
    for _ in range(2000):
        text = rng.choice(["", " "]).join(rng.choice(rng.choice(pools)) for _ in range(rng.randint(0, 8)))
        found = verdict(text, text)
        assert not found or found.verdict == "duplicate", text
