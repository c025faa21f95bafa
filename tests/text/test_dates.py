from datetime import date

import pytest

from obsidian_bridge.errors import UsageError
from obsidian_bridge.text.dates import days_named, days_of, read_date, read_partial_date


@pytest.mark.parametrize(
    ("stored", "spellings"),
    [
        ("2024", [2024, "2024", "2024年", "２０２４"]),
        ("2024-03", ["2024-03", "2024/3", "2024.3", "2024年3月", "2024 年 3 月份", "March 2024", "03/2024"]),
        ("2024-03-05", ["2024-03-05", "2024年3月5日", "5 March 2024", "[[2024-03-05]]", date(2024, 3, 5)]),
        ("0800", ["0800"]),
    ],
)
def test_a_date_is_as_exact_as_it_was_written(stored, spellings):
    assert {read_partial_date(spelling) for spelling in spellings} == {stored}


@pytest.mark.parametrize(
    "text", ["", "March", "2024-13", "2024-00", "2024-02-30", "03/04/2024", "24", "202403"]
)
def test_an_unclear_date_is_refused(text):
    with pytest.raises(UsageError, match="The date"):
        read_partial_date(text)


def test_a_month_is_no_day():
    with pytest.raises(UsageError, match="not a day"):
        read_date("2024-03")


@pytest.mark.parametrize(
    ("stored", "last"), [("2024", "2024-12-31"), ("2024-02", "2024-02-29"), ("2024-02-03", "2024-02-03")]
)
def test_the_days_that_a_date_covers(stored, last):
    assert date.fromordinal(days_of(stored).last).isoformat() == last
    assert days_named(f"what held in {stored}?") == days_of(stored)
