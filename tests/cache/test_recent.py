from obsidian_bridge.cache.recent import Recent


def test_only_what_is_missing_or_outdated_is_read_and_the_oldest_gives_way():
    recent, asked = Recent(), []

    def get(version, keys):
        def read(missing):
            asked.append("".join(missing))
            return [(key, f"{key}{version}", 2_500_000) for key in missing if key != "?"]

        return list(recent.get(version, keys, read).values())

    assert get(1, "a?a") == ["a1"]
    assert get(1, "ba") == ["b1", "a1"]
    assert get(1, "abc") == ["a1", "b1", "c1"]  # more than it keeps
    assert get(1, "abc") == ["a1", "b1", "c1"]
    assert get(2, "c") == ["c2"]
    assert asked == ["a?", "b", "c", "a", "c"]
