"""A real model2vec model, small enough to build in a test. Words of one group mean nearly the same."""

import json
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

GROUPS = (
    "car automobile vehicle truck 车",
    "cache caching redis memcached 缓 存",
    "database postgres postgresql mysql sqlite",
    "deploy deployment release rollout ship",
    "doctor physician clinic hospital 医",
    "cat kitten feline 猫",
    "dog puppy hound 狗",
    "kiln oven furnace stove 窑",
    "coffee espresso latte 咖 啡",
    "invoice bill billing payment",
    "kubernetes k8s cluster helm",
    "holiday vacation leave",
)


def build_tiny_model(folder: Path, seed: int = 0) -> Path:
    """Another `seed` gives another model. Every other word is unknown to it."""
    random = np.random.default_rng(seed)
    words, rows = ["[PAD]", "[UNK]"], [np.zeros(256), np.zeros(256)]
    for group in GROUPS:
        centre = random.normal(size=256)
        for word in group.split():
            words.append(word)
            rows.append(centre + 0.3 * random.normal(size=256))
    tokenizer = Tokenizer(models.WordPiece({word: n for n, word in enumerate(words)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer.save(str(folder / "tokenizer.json"))
    save_file({"embeddings": np.array(rows, np.float32)}, folder / "model.safetensors")
    (folder / "config.json").write_text(
        json.dumps({"model_type": "model2vec", "normalize": True}), encoding="utf-8"
    )
    return folder
