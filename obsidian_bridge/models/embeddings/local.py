"""A model2vec model in a folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING, Any

from obsidian_bridge.errors import WikiError
from obsidian_bridge.models.embeddings.provider import Role, unit
from obsidian_bridge.models.hub import MODEL_FILES, model_folder, user_cache
from obsidian_bridge.models.tensors import mapped_tensors

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# A process that embeds no more than this does without the whole vocabulary.
_FEW_CALLS, _FEW_CHARACTERS = 8, 8_000
_LARGE_TOKENIZER_BYTES = 200_000


def local_model(name: str) -> LocalModel | None:
    """The model, if it is on this machine. It loads on first use, and once for the whole process."""
    folder = None if name.lower() == "none" else model_folder(name)
    if folder is None:
        return None
    statuses = [(folder / file).stat() for file in MODEL_FILES]
    return _shared(folder.absolute(), tuple((s.st_size, s.st_mtime_ns) for s in statuses))


@lru_cache(maxsize=2)
def _shared(folder: Path, signature: object) -> LocalModel:
    """`signature` makes a model that was changed on disk a new one."""
    return LocalModel(folder)


class LocalModel:
    hosted = False
    batch_size = 4096

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._reductions = 0

    @cached_property
    def identity(self) -> str:
        """From samples of the files, so a model that is moved keeps its vectors."""
        digest = blake2b(digest_size=8)
        for name in MODEL_FILES[1:]:
            size = (self.folder / name).stat().st_size
            digest.update(str(size).encode())
            with (self.folder / name).open("rb") as stream:
                for part in range(16):
                    stream.seek(size * part // 16)
                    digest.update(stream.read(4096))
        return f"model2vec:{digest.hexdigest()}"

    def embed(
        self, texts: Sequence[str], role: Role = "document", *, patient: bool = False
    ) -> NDArray[np.float32]:
        """Rows of length 1, or of zeros for a text that has no known word."""
        import numpy as np

        if not self._is_little(texts):
            with self._sound():
                vectors: NDArray[np.float32] = self._encoder.encode(list(texts))
            return vectors
        tokens, ends = self.tokenize(texts)
        return unit(np.array([rows.sum(axis=0) for rows in np.split(self.token_vectors(tokens), ends[:-1])]))

    def tokenize(self, texts: Sequence[str]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """The known tokens of all the texts in a row, and where those of each text end."""
        import model2vec_rs
        import numpy as np

        with self._sound():
            source = self.folder / "tokenizer.json"
            if self._is_little(texts) and source.stat().st_size > _LARGE_TOKENIZER_BYTES:
                from obsidian_bridge.models.embeddings.vocabulary import tokenizer_for

                self._reductions += 1
                cache = user_cache() / "vocabularies" / f"{self.identity[-16:]}.sqlite"
                if reduced := tokenizer_for(texts, source, cache):
                    tokens, offsets = model2vec_rs.Tokenizer.from_str(reduced[0]).tokenize(list(texts))
                    return np.array(reduced[1], np.int32)[tokens], offsets[1:]
            tokens, offsets = self._encoder.tokenizer.tokenize(list(texts))
            return tokens, offsets[1:]

    def token_vectors(self, tokens: NDArray[np.integer[Any]]) -> NDArray[np.float32]:
        """A row a token. Its length is the weight that the model gives the token."""
        with self._sound():
            table, weights, mapping = self._tensors
            places = tokens if mapping is None else mapping[tokens]
            rows: NDArray[np.float32] = table.take(places, axis=0).astype("f4")
            return rows if weights is None else rows * weights[tokens, None].astype("f4")

    def close(self) -> None:
        """The model is shared, and stays loaded."""

    @contextmanager
    def _sound(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, KeyError, TypeError, IndexError, RuntimeError) as error:
            raise WikiError(
                "bad-model",
                f"{self.folder} does not hold a sound model2vec model ({error}).",
                "Run `obsidian-bridge model download`, or name another with `obsidian-bridge model use`.",
            ) from None

    def _is_little(self, texts: Sequence[str]) -> bool:
        if "_encoder" in vars(self) or self._reductions >= _FEW_CALLS:
            return False
        return sum(map(len, texts)) <= _FEW_CHARACTERS

    @cached_property
    def _tensors(self) -> tuple[NDArray[Any], NDArray[Any] | None, NDArray[Any] | None]:
        tensors = mapped_tensors(self.folder / "model.safetensors")
        return tensors["embeddings"], tensors.get("weights"), tensors.get("mapping")

    @cached_property
    def _encoder(self) -> Any:
        import model2vec_rs
        import numpy as np

        table, weights, mapping = self._tensors
        return model2vec_rs.StaticModel.from_arrays(
            (self.folder / "tokenizer.json").read_text(encoding="utf-8"),
            table if table.dtype == np.int8 else np.asarray(table, np.float32),
            normalize=True,
            weights=None if weights is None else np.asarray(weights, np.float32),
            token_mapping=None if mapping is None else np.asarray(mapping, np.int64),
            max_length=None,
        )
