"""Builds a tokenizer that knows only the pieces of a few texts.

Loading an English vocabulary takes a tenth of a second, and a multilingual one seconds. Only pieces that
occur in a text can take part in cutting it, so a tokenizer with just those gives the same tokens, and is
ready in milliseconds.
"""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

_Piece = tuple[str, int, float]  # its text, its id and its score


def tokenizer_for(texts: Sequence[str], source: Path, cache: Path) -> tuple[str, list[int]] | None:
    """A `tokenizer.json` for `texts`, and each token's id in `source`. None if it cannot be reduced."""
    with suppress(sqlite3.Error):  # not made yet, or damaged
        return _reduce(texts, cache)
    try:
        from obsidian_bridge.vault.atomic import write_atomic

        write_atomic(cache, _table_of(source), durable=False)
    except OSError:
        return None
    return _reduce(texts, cache)


def _table_of(source: Path) -> bytes:
    tokenizer = json.loads(source.read_bytes())
    model = tokenizer["model"]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE outline (tokenizer TEXT, longest INTEGER)")
        db.execute("CREATE TABLE pieces (piece TEXT PRIMARY KEY, id INTEGER, score REAL) WITHOUT ROWID")
        if pieces := _pieces_of(model):
            db.executemany("INSERT OR REPLACE INTO pieces VALUES (?, ?, ?)", sorted(pieces))
            # Always kept: special tokens, and the rarest piece, which sets the cost of an unknown one.
            kept = {token["id"] for token in tokenizer["added_tokens"]} | {model.get("unk_id") or 0}
            kept.add(min(pieces, key=lambda piece: piece[2])[1])
            model["vocab"] = [p for p in pieces if p[1] in kept or p[0] == model.get("unk_token")]
            longest = max(len(piece[0]) for piece in pieces)
            db.execute("INSERT INTO outline VALUES (?, ?)", (json.dumps(tokenizer), longest))
        db.commit()
        return db.serialize()


def _pieces_of(model: dict[str, Any]) -> list[_Piece]:
    """None for the kinds of tokenizer that cannot be reduced."""
    if model.get("type") == "WordPiece":
        return [(piece, id_, 0.0) for piece, id_ in model["vocab"].items()]
    if model.get("type") == "Unigram" and not model.get("byte_fallback"):
        return [(piece, id_, score) for id_, (piece, score) in enumerate(model["vocab"])]
    return []


def _reduce(texts: Sequence[str], cache: Path) -> tuple[str, list[int]] | None:
    from tokenizers import Tokenizer

    with closing(sqlite3.connect(f"{cache.absolute().as_uri()}?immutable=1&mode=ro", uri=True)) as db:
        row = db.execute("SELECT tokenizer, longest FROM outline").fetchone()
        if row is None:
            return None
        outline, longest = json.loads(row[0]), row[1]
        always = [tuple(piece) for piece in outline["model"]["vocab"]]
        splitter = Tokenizer.from_str(_with_pieces(outline, always))
        inside = outline["model"].get("continuing_subword_prefix") or ""
        candidates = {
            (inside if start else "") + word[start : start + length]
            for word in {word for text in texts for word in _words(splitter, text)}
            for start in range(len(word))
            for length in range(1, min(longest, len(word) - start) + 1)
        }
        found = db.execute(
            "SELECT * FROM pieces WHERE piece IN (SELECT value FROM json_each(?))",
            (json.dumps(list(candidates), ensure_ascii=False),),
        ).fetchall()
    pieces = sorted({*always, *found}, key=lambda piece: piece[1])
    return _with_pieces(outline, pieces), [piece[1] for piece in pieces]


def _words(splitter: Any, text: str) -> list[str]:
    if splitter.normalizer:
        text = splitter.normalizer.normalize_str(text)
    if not splitter.pre_tokenizer:
        return [text]
    return [word for word, _ in splitter.pre_tokenizer.pre_tokenize_str(text)]


def _with_pieces(outline: dict[str, Any], pieces: list[_Piece]) -> str:
    new_id = {piece[1]: index for index, piece in enumerate(pieces)}
    model = dict(outline["model"])
    if model["type"] == "WordPiece":
        model["vocab"] = {piece: new_id[id_] for piece, id_, _ in pieces}
    else:
        model["vocab"] = [[piece, score] for piece, _, score in pieces]
        model["unk_id"] = new_id.get(model["unk_id"])
    added = [{**token, "id": new_id[token["id"]]} for token in outline["added_tokens"]]
    return json.dumps({**outline, "model": model, "added_tokens": added, "post_processor": None})
