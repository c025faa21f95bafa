"""What differs between the embedding APIs: defaults, limits, and the shape of requests and replies."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote

from obsidian_bridge.config.settings import EmbeddingSettings
from obsidian_bridge.models.embeddings.provider import Role


class Api:
    """The wire format that OpenAI began and most services follow."""

    name: str
    default_url: str
    default_model: str
    key_variables: tuple[str, ...]
    key_header: str | None = None
    dimensions_field: str
    # Limits are in tokens, and no token is shorter than a byte.
    request_bytes = 100_000

    def __init__(self, settings: EmbeddingSettings) -> None:
        self.model = (settings.model or "").strip() or self.default_model
        self.dimensions = settings.dimensions
        in_use = (variable for variable in self.key_variables if os.environ.get(variable, "").strip())
        self.key_variable = settings.key_variable or next(in_use, self.key_variables[0])
        self.key = os.environ.get(self.key_variable, "").strip()
        self.own_url = settings.url.strip().rstrip("/").removesuffix("/embeddings") if settings.url else None

    @property
    def url(self) -> str:
        return self.own_url or self.default_url

    @property
    def path(self) -> str:
        return "embeddings"

    def request(self, texts: Sequence[str], role: Role) -> dict[str, Any]:
        return {"model": self.model, "input": list(texts), **self._width()}

    def vectors(self, reply: Any) -> list[Any]:
        by_index = {row["index"]: row["embedding"] for row in reply["data"]}
        return [by_index[index] for index in range(len(reply["data"]))]

    def _width(self) -> dict[str, int]:
        return {self.dimensions_field: self.dimensions} if self.dimensions else {}


class OpenAi(Api):
    name = "OpenAI"
    default_url = "https://api.openai.com/v1"
    default_model = "text-embedding-3-small"
    key_variables = ("OPENAI_API_KEY",)
    dimensions_field = "dimensions"

    def __init__(self, settings: EmbeddingSettings) -> None:
        super().__init__(settings)
        # Where this is set, OPENAI_API_KEY belongs to that server and must not go to OpenAI.
        self.own_url = self.own_url or os.environ.get("OPENAI_BASE_URL", "").strip().rstrip("/") or None
        if self.url != self.default_url:
            self.name = "The embedding service"


class Mistral(Api):
    name = "Mistral"
    default_url = "https://api.mistral.ai/v1"
    default_model = "mistral-embed"
    key_variables = ("MISTRAL_API_KEY",)
    dimensions_field = "output_dimension"
    request_bytes = 16_000


class Voyage(Api):
    name = "Voyage"
    default_url = "https://api.voyageai.com/v1"
    default_model = "voyage-4"
    key_variables = ("VOYAGE_API_KEY",)
    dimensions_field = "output_dimension"

    @property
    def url(self) -> str:
        is_atlas_key = self.key.startswith("al-")
        return self.own_url or ("https://ai.mongodb.com/v1" if is_atlas_key else self.default_url)

    def request(self, texts: Sequence[str], role: Role) -> dict[str, Any]:
        return {**super().request(texts, role), "input_type": role, "truncation": True}


class Gemini(Api):
    name = "Gemini"
    default_url = "https://generativelanguage.googleapis.com/v1beta"
    default_model = "gemini-embedding-2"
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    key_header = "x-goog-api-key"
    dimensions_field = "outputDimensionality"

    def __init__(self, settings: EmbeddingSettings) -> None:
        super().__init__(settings)
        self.model = self.model.removeprefix("models/")

    @property
    def path(self) -> str:
        return f"models/{quote(self.model, safe='')}:batchEmbedContents"

    def request(self, texts: Sequence[str], role: Role) -> dict[str, Any]:
        shared: dict[str, Any] = {"model": f"models/{self.model}", **self._width()}
        prefix = ""
        if self.model.endswith(("-001", "-004")):  # later models read the role from the text
            shared["taskType"] = f"RETRIEVAL_{role.upper()}"
        else:
            prefix = "task: search result | query: " if role == "query" else "title: none | text: "
        return {"requests": [{**shared, "content": {"parts": [{"text": prefix + text}]}} for text in texts]}

    def vectors(self, reply: Any) -> list[Any]:
        return [row["values"] for row in reply["embeddings"]]


APIS: dict[str, type[Api]] = {"openai": OpenAi, "gemini": Gemini, "voyage": Voyage, "mistral": Mistral}
