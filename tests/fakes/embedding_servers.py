"""Stand-ins for the four embedding APIs, each with its documented format, limits and errors."""

import re
import zlib

from tests.fakes.loopback import KEY, Reply, Server, require

SAME_MEANING = {"automobile": "car", "furnace": "kiln"}
ROLE_PREFIXES = {"task: search result | query: ": "query", "title: none | text: ": "document"}


def tokens(text):
    """As many as any tokenizer could make."""
    return len(text.encode())


def vector(text, width):
    """A bag of words that knows two synonyms. Not of unit length, as some services' are not."""
    values = [0.0] * width
    for word in re.findall(r"\w+", text.lower()):
        values[zlib.crc32(SAME_MEANING.get(word, word).encode()) % width] += 3.0
    return values


class EmbeddingServer(Server):
    provider: str
    key_variable: str
    base = "/v1"
    models: tuple
    most_inputs: int
    request_tokens: int
    input_tokens = 8192
    width_field: str
    other_fields = ()
    width = 256

    def __init__(self):
        super().__init__()
        self.key = KEY
        self.embedded = []  # (text, role) of each text that was answered

    def answer(self, request):
        body = request.body
        require(request.path == "/v1/embeddings", 404, self.error("Not found"))
        sent = request.headers.get("authorization")
        require(sent == (self.key and f"Bearer {self.key}"), 401, self.error(f"Incorrect API key: {sent}"))
        known = {"model", "input", self.width_field, *self.other_fields}
        require(body.keys() <= known, 400, self.error("Unknown argument"))
        require(body["model"] in self.models, 404, self.error(f"The model `{body['model']}` does not exist"))
        vectors = self.embed(body["input"], self.role(body), body.get(self.width_field))
        rows = [{"index": index, "embedding": values} for index, values in enumerate(vectors)]
        return Reply(200, {"data": rows[::-1], "model": body["model"], "usage": {"total_tokens": 1}})

    def embed(self, texts, role, width):
        require(texts and all(texts), 400, self.error("Input cannot be empty"))
        require(len(texts) <= self.most_inputs, 400, self.too_large())
        require(sum(map(tokens, texts)) <= self.request_tokens, 400, self.too_large())
        require(max(map(tokens, texts)) <= self.input_tokens, 400, self.too_large())
        self.embedded += [(text, role) for text in texts]
        return [vector(text, width or self.width) for text in texts]

    def role(self, body):
        return None

    def error(self, message):
        return {"error": {"message": message, "type": "invalid_request_error", "code": None}}

    def too_large(self):
        return self.error(f"This model's maximum context length is {self.input_tokens} tokens")

    def rate_limit(self, seconds):
        return Reply(429, self.error("Rate limit reached"), {"Retry-After": seconds})


class OpenAi(EmbeddingServer):
    provider, key_variable = "openai", "OPENAI_API_KEY"
    models = ("text-embedding-3-small", "text-embedding-3-large")
    most_inputs, request_tokens = 2048, 300_000
    width_field = "dimensions"


class Voyage(EmbeddingServer):
    provider, key_variable = "voyage", "VOYAGE_API_KEY"
    models = ("voyage-4", "voyage-4-large")
    most_inputs, request_tokens, input_tokens = 1000, 120_000, 32_000
    width_field, other_fields = "output_dimension", ("input_type", "truncation")

    def role(self, body):
        require(body["input_type"] in ("query", "document"), 400, self.error("Bad input_type"))
        return body["input_type"]

    def error(self, message):
        return {"detail": message}

    def too_large(self):
        return self.error(f"The max allowed tokens per submitted batch is {self.request_tokens}.")


class Mistral(EmbeddingServer):
    provider, key_variable = "mistral", "MISTRAL_API_KEY"
    models = ("mistral-embed", "codestral-embed")
    most_inputs, request_tokens = 512, 16_000
    width_field = "output_dimension"

    def error(self, message):
        return {"object": "error", "message": message}

    def too_large(self):
        return {**self.error("Split the request."), "code": "3210"}


class Gemini(EmbeddingServer):
    provider, key_variable = "gemini", "GEMINI_API_KEY"
    base = "/v1beta"
    models = ("gemini-embedding-2", "gemini-embedding-001")
    most_inputs, request_tokens = 100, 10**6

    def answer(self, request):
        route = re.fullmatch(r"/v1beta/models/(.+):batchEmbedContents", request.path)
        require(route and route[1] in self.models, 404, self.error("The model does not exist"))
        invalid_key = self.error("API key not valid.", reason="API_KEY_INVALID")
        require(request.headers.get("x-goog-api-key") == self.key, 400, invalid_key)
        entries = request.body["requests"]
        roles, texts = zip(*(self.read(entry, route[1]) for entry in entries), strict=True)
        vectors = self.embed(texts, roles[0], entries[0].get("outputDimensionality"))
        return Reply(200, {"embeddings": [{"values": values} for values in vectors]})

    def read(self, entry, model):
        require(entry["model"] == f"models/{model}", 400, self.error("The models differ"))
        (part,) = entry["content"]["parts"]
        if model == "gemini-embedding-001":
            return {"RETRIEVAL_QUERY": "query", "RETRIEVAL_DOCUMENT": "document"}[entry["taskType"]], part[
                "text"
            ]
        require("taskType" not in entry, 400, self.error("taskType is not supported"))
        (prefix,) = filter(part["text"].startswith, ROLE_PREFIXES)
        return ROLE_PREFIXES[prefix], part["text"].removeprefix(prefix)

    def error(self, message, **detail):
        return {"error": {"message": message, "details": [detail]}}

    def too_large(self):
        return self.error(f"at most {self.most_inputs} requests can be in one batch")

    def rate_limit(self, seconds):
        return Reply(429, self.error("Quota exceeded", retryDelay=f"{seconds}s"))


SERVERS = {server.provider: server for server in (OpenAi, Gemini, Voyage, Mistral)}
