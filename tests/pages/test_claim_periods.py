import pytest

from obsidian_bridge.pages.claims.bullets import read_line
from obsidian_bridge.pages.model import Claim
from obsidian_bridge.text.past_events import states_past_event


@pytest.mark.parametrize(
    ("typed", "end"),
    [("", "2024"), ("[validUntil:: ]", None), ("[valid_until:: 2025年3月]", "2025-03")],
    ids=["as the first release rebuilds it", "cleared", "changed"],
)
def test_only_an_empty_field_in_a_bullet_clears_an_end(typed, end):
    line = read_line(f"It is hot [status:: active] {typed} ^c-heat", {"c-heat"})
    assert line.applied_to(Claim("c-heat", "It is hot", valid_until="2024")).valid_until == end


@pytest.mark.parametrize(
    ("text", "is_event"),
    [
        ("Mei moved to Berlin in March 2020.", True),
        ("梅出生于苏州", True),
        ("梅於2011年畢業", True),
        ("Mei organized a charity run.", True),
        ("Mei finished it last Friday.", True),
        ("Mei found a trail that she walks daily.", False),
        ("Mei preferred the dark theme.", False),
        ("Hosted on a server in Bern.", False),
        ("毕业于清华的梅是工程师", False),
        ("Mei was born in 1990 and lives in Paris.", False),
        ("Mei uses a kiln built in 2019.", False),
        ("As of May 2024 the price was $5.", False),
        ("公司成立于2010年，目前有50名员工", False),
    ],
)
def test_a_past_event_is_told_from_a_state(text, is_event):
    assert states_past_event(text) is is_event
