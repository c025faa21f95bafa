"""The hosted providers' wire formats, limits and failures."""

import numpy as np
import pytest

from obsidian_bridge.config.settings import EmbeddingSettings
from obsidian_bridge.errors import WikiError
from obsidian_bridge.models.embeddings.hosted.apis import APIS
from obsidian_bridge.models.embeddings.hosted.providers import open_provider
from tests.fakes.embedding_servers import SERVERS, vector
from tests.fakes.loopback import KEY, Reply


@pytest.fixture(params=SERVERS)
def server(request, monkeypatch):
    with SERVERS[request.param]() as server:
        monkeypatch.setenv(server.key_variable, KEY)
        yield server


def only(*names):
    return pytest.mark.parametrize("server", names, indirect=True)


def provider_for(server, **settings):
    return open_provider(EmbeddingSettings(server.provider, **{"url": server.url + server.base, **settings}))


def test_batches_stay_within_the_documented_limits(server):
    texts = [f"短 {n}" for n in range(150)] + [f"{n} {'窑' * 1500}" for n in range(64)]
    vectors = provider_for(server).embed(texts, "document")
    assert vectors.tolist() == [vector(text, server.width) for text in texts]
    assert len(server.requests) < 30


def test_a_smaller_limit_is_learnt_by_halving(server):
    server.most_inputs = 10
    texts = [f"note {n:03}" for n in range(128)]
    assert provider_for(server).embed(texts, "document").tolist() == [vector(t, server.width) for t in texts]
    assert len(server.requests) <= 128 // 8 + 4


def test_a_text_too_long_for_the_model_is_cut(server):
    server.input_tokens = 512
    assert provider_for(server).embed(["kiln " * 800, "car"], "document").shape == (2, server.width)


@pytest.mark.parametrize(
    ("server", "model"),
    [("voyage", None), ("gemini", None), ("gemini", "models/gemini-embedding-001")],
    indirect=["server"],
)
def test_queries_and_documents_are_told_apart(server, model):
    provider = provider_for(server, model=model)
    provider.embed(["asked"], "query")
    provider.embed(["stored"], "document")
    assert server.embedded == [("asked", "query"), ("stored", "document")]


def test_dimensions_are_asked_for(server):
    assert provider_for(server, dimensions=32).embed(["kiln"], "query").shape == (1, 32)


def test_whatever_changes_the_vectors_changes_the_identity(server):
    variants = [{}, {"model": server.models[1]}, {"dimensions": 32}, {"url": f"{server.url}/other"}]
    identities = {provider_for(server, **settings).identity for settings in variants}
    assert len(identities) == 4 and not server.requests


def test_a_build_sits_out_a_rate_limit_and_a_search_does_not(server, pauses):
    server.script = [server.rate_limit(20), server.rate_limit(20)]
    with pytest.raises(WikiError, match="429"):
        provider_for(server).embed(["kiln"], "query")
    assert pauses == []
    assert len(provider_for(server).embed(["kiln"], "document", patient=True)) == 1
    assert pauses == [20]


def test_a_wrong_key_names_its_variable(server):
    server.key = "another"
    with pytest.raises(WikiError, match=f"Set {server.key_variable}") as caught:
        provider_for(server).embed(["kiln"], "query")
    assert KEY not in str(caught.value) and len(server.requests) == 1


def test_without_a_key_the_hosted_service_is_not_called(server, monkeypatch):
    monkeypatch.delenv(server.key_variable)
    monkeypatch.setattr(APIS[server.provider], "default_url", server.url)
    with pytest.raises(WikiError, match=f"needs a key. Set {server.key_variable}"):
        provider_for(server, url=None).embed(["kiln"], "query")
    with pytest.raises(WikiError, match="needs a key") as caught:
        provider_for(server, url=None, key_variable=KEY).embed(["kiln"], "query")
    assert KEY not in str(caught.value) and not server.requests


def test_an_unknown_model_is_named(server):
    with pytest.raises(WikiError, match="HTTP 404: The model"):
        provider_for(server, model="nonesuch").embed(["kiln"], "query")


@only("openai")
@pytest.mark.parametrize(
    "rows",
    [
        [],
        [(0, [1.0])],
        [(0, [1.0]), (0, [1.0])],
        [(0, [1.0]), (1, [1.0, 2.0])],
        [(0, [1.0]), (1, [None])],
        [(0, []), (1, [])],
        [(0, "AACAPw=="), (1, "AACAPw==")],
    ],
)
def test_a_reply_without_one_sound_vector_a_text_is_refused(server, rows):
    server.script = [Reply(200, {"data": [{"index": index, "embedding": values} for index, values in rows]})]
    with pytest.raises(WikiError, match="sent a reply that"):
        provider_for(server).embed(["kiln", "car"], "document")


@only("openai")
def test_a_change_of_width_is_refused(server):
    provider = provider_for(server)
    provider.embed(["kiln"], "document")
    server.width = 8
    with pytest.raises(WikiError, match="8 dimensions, not 256"):
        provider.embed(["kiln"], "query")


@only("openai")
@pytest.mark.parametrize("ending", ["/v1", "/v1/", "/v1/embeddings"])
def test_a_compatible_server_needs_no_key(server, monkeypatch, ending):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.key = None
    assert np.any(provider_for(server, url=server.url + ending).embed(["kiln"], "query"))


@only("openai")
def test_the_url_and_the_key_may_come_from_other_variables(server, monkeypatch):
    server.key = "gateway-key"
    monkeypatch.setenv("GATEWAY_KEY", server.key)
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    assert np.any(provider_for(server, url=None, key_variable="GATEWAY_KEY").embed(["kiln"], "query"))


@only("gemini")
def test_gemini_takes_googles_variable_too(server, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    monkeypatch.setenv("GOOGLE_API_KEY", KEY)
    assert np.any(provider_for(server).embed(["kiln"], "query"))


@pytest.mark.parametrize(
    ("key", "url"), [("al-1", "https://ai.mongodb.com/v1"), ("pa-1", "https://api.voyageai.com/v1")]
)
def test_a_voyage_key_picks_its_host(monkeypatch, key, url):
    monkeypatch.setenv("VOYAGE_API_KEY", key)
    assert APIS["voyage"](EmbeddingSettings("voyage")).url == url
