"""Gives work to the other cores. Whatever a worker does not get to, or fails at, is left to the caller.

A worker runs this module as a program: `multiprocessing` would import the caller's main script again.
Work is a module's function of one argument. Its annotations say how the argument and the result travel.
"""

from __future__ import annotations

import atexit
import gc
import os
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, suppress
from importlib import import_module
from typing import IO, Any, Generic, TypeVar, get_type_hints

import msgspec

Given = TypeVar("Given")
Made = TypeVar("Made")

_MOST_WORKERS = 3  # more would outrun SQLite
_IDLE_SECONDS = 1  # long enough to serve the next step of a first index
_AHEAD = 8  # jobs; with fewer, the caller would have nothing to do while a worker starts
_GREETING = b"wiki"  # tells a message from what a `sitecustomize` may print


class Job(Generic[Given, Made]):
    """Waits for a worker from the moment that it is made."""

    def __init__(self, work: Callable[[Given], Made], given: Given) -> None:
        self.work, self.given = work, given
        self.future: Future[Made] = Future()  # the worker's; cancelled if the job is taken back
        self._made_here: list[Made] = []
        _workers.add(self)

    def take_back(self) -> None:
        """Do it here, unless a worker has started on it."""
        if not self._made_here and self.future.cancel():
            self._made_here.append(self.work(self.given))

    def result(self) -> Made:
        self.take_back()
        if self._made_here:
            return self._made_here[0]
        return self.work(self.given) if self.future.exception() else self.future.result()


def spread(work: Callable[[Given], Made], batches: Iterable[Given]) -> Iterator[Made]:
    """`map`, on every core."""
    jobs: deque[Job[Given, Made]] = deque()

    def first() -> Made:
        for job in jobs:
            if not jobs[0].future.done():
                job.take_back()
        return jobs.popleft().result()

    try:
        for batch in batches:
            jobs.append(Job(work, batch))
            if len(jobs) >= _AHEAD:
                yield first()
        while jobs:
            yield first()
    finally:
        for job in jobs:
            job.future.cancel()


def worker_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores - 1, _MOST_WORKERS)


class _Workers:
    """Each is a process and the thread that feeds it. Both end when no job has come for a moment."""

    def __init__(self) -> None:
        self._waiting: deque[Job[Any, Any]] = deque()
        self._arrival = threading.Condition()
        self._count = self._idle = 0

    def add(self, job: Job[Any, Any]) -> None:
        with self._arrival:
            if self._count < worker_count() and self._idle <= len(self._waiting):
                threading.Thread(target=self._feed, daemon=True).start()
                self._count += 1
            if self._count:
                self._waiting.append(job)
                self._arrival.notify()

    def _next(self) -> Job[Any, Any] | None:
        with self._arrival:
            self._idle += 1
            self._arrival.wait_for(lambda: self._waiting, _IDLE_SECONDS)
            self._idle -= 1
            if self._waiting:
                return self._waiting.popleft()
            self._count -= 1
            return None

    def _feed(self) -> None:
        with suppress(OSError), ExitStack() as stack:
            process = None
            with suppress(OSError):
                process = _start(stack)
            while job := self._next():
                if job.future.set_running_or_notify_cancel():
                    try:
                        job.future.set_result(_ask(process, job))
                    except Exception as error:
                        process = None
                        job.future.set_exception(error)


_workers = _Workers()


def _start(stack: ExitStack) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", __name__]  # -P: we may be in a vault, whose files are not code
    pipe = subprocess.PIPE
    # In a wide pipe a message passes at once. For each piece, the feeding thread has to wait its turn.
    process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, pipesize=1 << 20)
    stack.enter_context(process)
    stack.callback(atexit.unregister, atexit.register(process.kill))
    stack.callback(process.kill)
    return process


def _ask(process: subprocess.Popen[bytes] | None, job: Job[Given, Made]) -> Any:
    if not (process and process.stdin and process.stdout):
        raise ChildProcessError
    _send(process.stdin, (job.work.__module__, job.work.__name__, job.given))
    return _receive(process.stdout, get_type_hints(job.work)["return"])


def _send(stream: IO[bytes], value: object) -> None:
    data = msgspec.msgpack.encode(value)
    stream.write(_GREETING + len(data).to_bytes(8) + data)
    stream.flush()


def _receive(stream: IO[bytes], type_: Any) -> Any:
    if stream.read(len(_GREETING)) != _GREETING:
        raise EOFError
    return msgspec.msgpack.decode(stream.read(int.from_bytes(stream.read(8))), type=type_)


if __name__ == "__main__":
    gc.set_threshold(100_000)
    while True:  # until its input ends
        module, name, raw = _receive(sys.stdin.buffer, tuple[str, str, msgspec.Raw])
        function = getattr(import_module(module), name)
        given_type = next(iter(get_type_hints(function).values()))
        _send(sys.stdout.buffer, function(msgspec.msgpack.decode(raw, type=given_type)))
