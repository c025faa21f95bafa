import json
import os
import shutil
import time
from types import SimpleNamespace

import pytest

from obsidian_bridge.network import http
from tests.fakes.honcho_server import Honcho
from tests.fakes.loopback import KEY


@pytest.fixture(autouse=True)
def no_real_services(monkeypatch):
    """Keys are already gone; see `isolate`."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "QMD_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The seconds that the HTTP client would have slept between attempts. Its clock skips them."""
    pauses, skipped = [], [0.0]

    def sleep(seconds):
        pauses.append(seconds)
        skipped[0] += seconds

    clock = SimpleNamespace(sleep=sleep, time=time.time, monotonic=lambda: time.monotonic() + skipped[0])
    monkeypatch.setattr(http, "time", clock)
    return pauses


@pytest.fixture
def configure(write):
    """`configure(qmd={"mode": "keyword"})` adds to this device's settings."""
    settings = {}

    def add(**sections):
        for name, values in sections.items():
            settings.setdefault(name, {}).update(values)
        write(".openclaw-wiki/local/config.yaml", json.dumps(settings))

    return add


@pytest.fixture
def honcho(configure, monkeypatch):
    """A loopback Honcho, chosen as the vault's backend."""
    with Honcho() as server:
        monkeypatch.setenv("HONCHO_API_KEY", KEY)
        configure(search={"backend": "honcho"}, honcho={"url": server.url})
        yield server


@pytest.fixture
def qmd(configure, monkeypatch):
    """The real QMD in keyword mode, chosen as the vault's backend."""
    if not shutil.which("qmd"):
        pytest.skip("qmd is not on PATH: npm install -g @tobilu/qmd (Node 22 or later)")
    monkeypatch.setattr("obsidian_bridge.search.backends.qmd._SECONDS", 120)  # a busy machine is no failure
    configure(search={"backend": "qmd"}, qmd={"mode": "keyword"})
