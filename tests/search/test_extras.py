"""The reranker and distilling, on a tiny BERT with random weights. They need torch and transformers."""

import pytest

from obsidian_bridge import Wiki

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "kiln", "hot", "cold", "old"]


@pytest.fixture(scope="module")
def bert(tmp_path_factory):
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    folder = tmp_path_factory.mktemp("bert")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.BertConfig(vocab_size=len(WORDS), num_labels=1, initializer_range=0.5, **sizes)
    transformers.BertForSequenceClassification(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(WORDS), encoding="utf-8")
    transformers.AutoTokenizer.from_pretrained(folder).save_pretrained(folder)
    return folder


def test_the_reranker_orders_equal_matches(bert, pages, write, wiki):
    write(".openclaw-wiki/local/config.yaml", f"search: {{rerank: true, reranker: '{bert}'}}")
    pages(x="A hot kiln", y="A cold kiln", z="A old kiln")
    assert len({hit.score for hit in wiki.search("kiln", rerank=False).results}) == 1
    opinions = [hit.explain["reranker"] for hit in wiki.search("kiln", explain=True).results]
    assert len(set(opinions)) > 1 and opinions == sorted(opinions, reverse=True)


def test_a_distilled_model_can_be_used(bert, vault, pages, tmp_path, monkeypatch):
    monkeypatch.delenv("OBSIDIAN_BRIDGE_MODEL")
    pages(x="A hot kiln")
    with Wiki(vault) as wiki:
        folder = wiki.distill_model(str(bert), tmp_path / "made").folder
        assert wiki.use_model(str(folder)).embedded == 1
        assert wiki.search("kiln", explain=True).results[0].explain["meaning"] > 0
