"""Inference models for tests: a tiny one that is built on the spot, and the real ones where they are."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from obsidian_bridge.models.hub import model_folder

# Read on import, before each test is given a home of its own.
_HUB_HOME = os.environ.get("HF_HOME") or str(
    Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "huggingface"
)


def real_models(monkeypatch, *names):
    monkeypatch.setenv("HF_HOME", _HUB_HOME)
    folders = list(map(model_folder, names))
    if not all(folders):
        pytest.skip("the judge's models are not downloaded")
    return folders


def build_tiny_judge(folder):
    """A DeBERTa of one layer that finds a contradiction in every pair."""
    random, width = np.random.default_rng(0), 8
    layer = "deberta.encoder.layer.0."
    shapes = {
        "deberta.embeddings.word_embeddings.weight": (1, width),
        "deberta.encoder.rel_embeddings.weight": (512, width),
        "classifier.weight": (3, width),
    }
    dense = [f"attention.self.{part}_proj" for part in ("query", "key", "value")]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    for name in ("pooler.dense", *(layer + name for name in dense)):
        shapes |= {f"{name}.weight": (width, width), f"{name}.bias": (width,)}
    for name in ("deberta.embeddings", "deberta.encoder", f"{layer}attention.output", f"{layer}output"):
        shapes |= {f"{name}.LayerNorm.weight": (width,), f"{name}.LayerNorm.bias": (width,)}
    tensors = {name: random.normal(0, 0.1, shape).astype("f2") for name, shape in shapes.items()}
    folder.mkdir(parents=True)
    save_file(tensors | {"classifier.bias": np.array([0, 0, 9], "f2")}, folder / "model.safetensors")
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {
        "model_type": "deberta-v2",
        "hidden_act": "gelu",
        "norm_rel_ebd": "layer_norm",
        "position_biased_input": False,
        "position_buckets": 256,
        "share_att_key": True,
        "type_vocab_size": 0,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "max_position_embeddings": 512,
        "layer_norm_eps": 1e-7,
        "id2label": {0: "entailment", 1: "neutral", 2: "CONTRADICTION"},
    }
    (folder / "config.json").write_text(json.dumps(config), encoding="utf-8")
    return folder
