"""The order in which those who wait are served. Each is seen to be in line before the next comes."""

import os
import threading
import time
from contextlib import ExitStack, contextmanager

import filelock
import pytest

from obsidian_bridge import Wiki, WikiError
from obsidian_bridge.results.base import Result
from obsidian_bridge.vault.lock import BusyError, locked
from tests.windows.test_main_job import python

SIGN = """
import pathlib, sys
from obsidian_bridge.vault.lock import locked
with locked(pathlib.Path(sys.argv[1])), open(sys.argv[1] + ".log", "a") as log:
    print(sys.argv[2], file=log)
"""


@pytest.fixture
def lock(tmp_path):
    return tmp_path / "write.lock"


def tickets(lock):
    return set(lock.parent.glob("*.ticket"))


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def joining_the_line(lock):
    before = tickets(lock)
    yield
    until(lambda: tickets(lock) - before)


def sign(lock, name):
    with locked(lock), lock.with_name("write.lock.log").open("a") as log:
        print(name, file=log)


def served(lock):
    return lock.with_name("write.lock.log").read_text().split()


def test_processes_and_threads_are_served_in_order_and_the_holder_goes_last(lock):
    names = [f"{'thread' if number % 4 else 'process'}-{number}" for number in range(16)]
    with ExitStack() as waiters:
        with locked(lock):
            for name in names:
                with joining_the_line(lock):
                    if name.startswith("process"):
                        waiters.enter_context(python(SIGN, lock, name))
                    else:
                        threading.Thread(target=sign, args=(lock, name)).start()
        sign(lock, "holder")
    assert served(lock) == [*names, "holder"]
    assert not tickets(lock)


def test_a_killed_waiter_is_passed_over(lock):
    with ExitStack() as stack:
        with locked(lock):
            waiters = []
            for name in ("first", "killed", "third"):
                with joining_the_line(lock):
                    waiters.append(stack.enter_context(python(SIGN, lock, name)))
            waiters[1].kill()
            waiters[1].wait()
        sign(lock, "last")
    assert served(lock) == ["first", "third", "last"]
    assert not tickets(lock)


def test_a_ticket_alone_makes_nothing_busy(lock):
    with locked(lock):
        with joining_the_line(lock):
            waiter = python(SIGN, lock, "killed")
        with waiter:
            waiter.kill()
    with locked(lock, timeout=0):
        pass
    (left,) = tickets(lock)
    os.utime(left, (time.time() + 3600,) * 2)  # the clock was set back since
    sign(lock, "next")
    assert served(lock) == ["next"] and not tickets(lock)


def test_the_first_release_which_takes_no_ticket_is_excluded_both_ways(lock):
    with filelock.FileLock(lock), pytest.raises(BusyError, match=r"0\.05 s"), locked(lock, timeout=0.05):
        pass
    assert not tickets(lock)
    with locked(lock):
        assert not tickets(lock)  # nobody had to wait
        with pytest.raises(filelock.Timeout):
            filelock.FileLock(lock).acquire(blocking=False)


def test_threads_that_share_a_wiki_are_served_in_order(vault):
    order = []

    def note(ctx, name):
        order.append(name)
        if name == 3:
            raise WikiError("busy", "A call that fails gives up its turn too.", "")
        return Result()

    def call(name):
        with pytest.raises(WikiError) if name == 3 else ExitStack():
            calls.bare(note, name)

    def hold(ctx):
        for name in range(16):
            threading.Thread(target=call, args=(name,)).start()
            until(lambda name=name: len(calls._line) == name + 2)
        return calls.bare(note, "nested")

    with Wiki(vault) as wiki:
        calls = wiki._calls
        calls.bare(hold)
        call("holder")
    assert order == ["nested", *range(16), "holder"]
