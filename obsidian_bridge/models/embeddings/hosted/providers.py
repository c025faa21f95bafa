"""One provider for every hosted API: it batches, splits what is too large, and checks the replies."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from obsidian_bridge.config.settings import EmbeddingSettings
from obsidian_bridge.errors import WikiError
from obsidian_bridge.models.embeddings.hosted.apis import APIS, Api
from obsidian_bridge.models.embeddings.provider import Provider, Role

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from obsidian_bridge.network.http import JsonClient, ServiceError

_TEXT_BYTES = 8_000  # under the 8,192 tokens that the services take for one text
_SHORTEST_CUT = 200  # characters; a complaint about less than this is not about size
_TOO_LARGE = re.compile(
    r'"3210"|too (many|large|long)|context length|max(imum)?\b.{0,40}\b(tokens|batch)|at most \d+|batch size',
    re.IGNORECASE,
)


def open_provider(settings: EmbeddingSettings) -> Provider:
    return HostedProvider(settings.provider, APIS[settings.provider](settings))


class HostedProvider:
    hosted = True
    batch_size = 64

    def __init__(self, name: str, api: Api) -> None:
        self._api = api
        self._request_bytes = api.request_bytes
        self._width = api.dimensions
        self.identity = f"{name}:{api.model}"
        if api.dimensions:
            self.identity += f":{api.dimensions}"
        if api.own_url:  # two servers may give one name to different models
            self.identity += f"@{hashlib.sha256(api.own_url.encode()).hexdigest()[:8]}"

    def embed(self, texts: Sequence[str], role: Role, *, patient: bool = False) -> NDArray[np.float32]:
        import numpy as np

        clipped = [text.encode(errors="replace")[:_TEXT_BYTES].decode(errors="ignore") for text in texts]
        if not clipped:
            return np.empty((0, self._width or 0), np.float32)
        return np.concatenate([self._embed_batch(batch, role, patient) for batch in self._batches(clipped)])

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()

    @cached_property
    def _client(self) -> JsonClient:
        from obsidian_bridge.network.http import JsonClient, key_hint

        api = self._api
        if not (api.key or api.own_url):
            raise WikiError("key-missing", f"{api.name} needs a key.", key_hint(api.key_variable))
        return JsonClient(api.name, api.url, api.key_variable, key_header=api.key_header)

    def _batches(self, texts: list[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        size = 0
        for text in texts:
            length = len(text.encode())
            if batch and (len(batch) == self.batch_size or size + length > self._request_bytes):
                yield batch
                batch, size = [], 0
            batch.append(text)
            size += length
        yield batch

    def _embed_batch(self, texts: list[str], role: Role, patient: bool) -> NDArray[np.float32]:
        from obsidian_bridge.network.http import PATIENT, QUICK, ServiceError

        body = self._api.request(texts, role)
        try:
            reply = self._client.post(self._api.path, body, PATIENT if patient else QUICK)
        except ServiceError as error:
            if _is_about_size(error) and len(texts) > 1:
                self._request_bytes = sum(len(text.encode()) for text in texts) // 2
                return self.embed(texts, role, patient=patient)
            if _is_about_size(error) and len(texts[0]) > _SHORTEST_CUT:
                return self._embed_batch([texts[0][: len(texts[0]) // 2]], role, patient)
            raise
        return self._read(reply, len(texts))

    def _read(self, reply: object, count: int) -> NDArray[np.float32]:
        import numpy as np

        try:
            vectors = np.array(self._api.vectors(reply), np.float32)
        except (LookupError, TypeError, ValueError):
            raise self._client.bad_reply("holds no embeddings") from None
        if vectors.ndim != 2 or len(vectors) != count or not vectors.size or not np.isfinite(vectors).all():
            raise self._client.bad_reply("does not hold one vector for each text")
        self._width = self._width or vectors.shape[1]
        if vectors.shape[1] != self._width:
            raise self._client.bad_reply(f"has {vectors.shape[1]} dimensions, not {self._width}")
        return vectors


def _is_about_size(error: ServiceError) -> bool:
    return error.status == 413 or (error.status in (400, 422) and bool(_TOO_LARGE.search(error.reply)))
