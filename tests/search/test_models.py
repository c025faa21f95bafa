"""Choosing, loading and downloading a model. The hub is a loopback server."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec

import numpy as np
import pytest
from model2vec import StaticModel
from safetensors.numpy import load_file, save_file

from obsidian_bridge.models.embeddings import local
from obsidian_bridge.models.hub import MODEL_FILES
from tests.deleting import release_models
from tests.tiny_model import build_tiny_model


@pytest.fixture
def chosen(home, monkeypatch):
    """The settings decide, not the environment."""
    monkeypatch.delenv("OBSIDIAN_BRIDGE_MODEL")


def test_without_a_model_search_says_so(pages, wiki):
    pages(a="A car")
    reply = wiki.search("car")
    assert reply.results and not reply.semantic
    assert "keyword only" in reply.warnings[0] and "model use" in reply.warnings[0]


def test_models_are_chosen_and_their_vectors_never_mix(chosen, pages, cli, tiny_model, tmp_path, git):
    pages(a="A car", b="A kitten")
    for model in (tiny_model, build_tiny_model(tmp_path / "other", seed=1), tiny_model):
        assert cli("model", "use", model, "--json").json["embedded"] == 1
        assert [hit["path"] for hit in cli("search", "truck", "--json").json["results"]] == ["a.md"]
    pages(c="A puppy")
    assert "67% of the pages" in cli("model").out
    assert cli("model", "use", tmp_path / "absent", "--json").json["error"]["code"] == "no-model"
    assert cli("model", "--json").json["model"] == str(tiny_model)
    assert cli("model", "use", "None", "--json").json["model"] is None
    assert ".openclaw-wiki" not in git("status", "--short")


@pytest.mark.parametrize(
    ("name", "keep"), [(name, keep) for name in MODEL_FILES[1:] for keep in (None, 0, 0.5)]
)
def test_a_damaged_model_leaves_keyword_search(
    home, tmp_path, tiny_model, monkeypatch, pages, cli, name, keep
):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    monkeypatch.setenv("OBSIDIAN_BRIDGE_MODEL", str(folder))
    pages(a="A pottery car")
    assert cli("search", "car", "--json").json["semantic"]
    file = folder / name
    release_models()
    file.unlink() if keep is None else os.truncate(file, int(file.stat().st_size * keep))
    reply = cli("search", "potery car", "--json").json
    assert reply["results"] and not reply["semantic"] and str(folder) in reply["warnings"][0]
    assert cli("sync").status == 0
    assert cli("model", "use", folder).status == 1
    shutil.copy(tiny_model / name, folder)
    assert cli("search", "truck", "--json").json["results"]


TEXTS = [
    "The car and the KITTEN",
    "",
    "unheard-of",
    "Café 缓存雪崩 ｶﾞ 🧪 [CLS] <s> antidisestablishmentarianism v3.14",
]


def assert_like_the_library(folder):
    expected = StaticModel.from_pretrained(folder).encode(TEXTS)
    for texts in (TEXTS, TEXTS * 200):  # a few are embedded without the whole vocabulary
        assert np.allclose(local.LocalModel(folder).embed(texts)[: len(TEXTS)], expected, atol=0.002)


@pytest.mark.parametrize("stored", ["float32", "float16", "int8", "clustered"])
def test_vectors_are_those_of_model2vec(tmp_path, monkeypatch, home, stored):
    monkeypatch.setattr(local, "_LARGE_TOKENIZER_BYTES", 0)
    file = build_tiny_model(tmp_path / "model") / "model.safetensors"
    table = load_file(file)["embeddings"] * 20
    if stored == "clustered":
        places = np.arange(len(table))
        save_file({"embeddings": table[:20], "mapping": places % 20, "weights": 1.0 + places}, file)
    else:
        save_file({"embeddings": table.astype(stored)}, file)
    assert_like_the_library(file.parent)
    (vocabulary,) = home.rglob("vocabularies/*.sqlite")
    os.truncate(vocabulary, 5000)
    assert_like_the_library(file.parent)


@pytest.mark.parametrize("name", ["en", "en-zh"])
def test_real_models_embed_as_in_model2vec(shared, name):
    assert_like_the_library(shared / "models" / name)


@pytest.fixture
def hub(chosen, tiny_model, monkeypatch):
    """Serves the tiny model under any name."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests += 1
            data = (tiny_model / self.path.rpartition("/")[2]).read_bytes()
            self.send_response(server.status)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha1(data).hexdigest())
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return data

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status = 0, 200
        for name in [name for name in os.environ if name.startswith("HF_")]:
            monkeypatch.delenv(name)
        if os.name == "nt":  # as for most users there; Wine would make none without saying so
            monkeypatch.setenv("HF_HUB_DISABLE_SYMLINKS", "1")
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def command(vault):
    """In a new process, since the hub's library reads its settings once."""

    def run(*arguments):
        line = [sys.executable, "-m", "obsidian_bridge", "--vault", str(vault), *arguments, "--json"]
        return json.loads(subprocess.run(line, capture_output=True).stdout)

    return run


def test_the_default_model_is_downloaded_once(hub, pages, command):
    pages(a="A car")
    assert command("search", "truck")["results"]
    asked = hub.requests
    assert command("search", "truck")["semantic"] and hub.requests == asked > 0


def test_a_failed_download_is_not_retried_until_asked(hub, pages, command):
    pages(a="A car")
    hub.status = 404
    for _ in range(2):
        reply = command("search", "car")
        assert reply["results"] and "404" in reply["warnings"][0] and hub.requests == 1
    hub.status = 200
    assert command("model", "download")["model"] == "minishlab/potion-base-8M"
    assert command("search", "truck")["results"]


def test_a_thorough_lint_tries_the_judges_download_again_and_says_its_whole_size(hub, write, vault, command):
    claims = [{"id": "a", "claim": "Ann runs the studio."}, {"id": "b", "claim": "Bob is in charge here."}]
    write("entities/studio.md", f"---\nclaims: {json.dumps(claims)}\n---\n")
    hub.status = 404
    assert "404" in command("lint")["warnings"][0] and hub.requests == 1
    hub.status = 200
    line = [sys.executable, "-m", "obsidian_bridge", "--vault", str(vault), "lint", "--thorough"]
    said = subprocess.run(line, capture_output=True, encoding="utf-8").stderr
    assert "lacks 1,257 MB in all" in said and "404" not in said


@pytest.mark.skipif(bool(find_spec("torch")), reason="torch is installed")
def test_a_missing_extra_is_named(pages, cli):
    pages(a="A car")
    reply = cli("search", "car", "--rerank", "--json").json
    assert reply["results"] and any("[nli]" in warning for warning in reply["warnings"])
    assert "[distill]" in cli("model", "distill", "a/b", "--json").json["error"]["hint"]
