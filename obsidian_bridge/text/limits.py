"""Sizes past which input is refused. `docs/vault.md` lists them for users."""

PAGE_BYTES = 5_000_000
IMPORT_BYTES = 100_000_000
YAML_DEPTH = 64
YAML_NODES = 100_000
CLAIM_CHARS = 4_000
CLAIMS_BLOCK_LINES = 30_000
PAGE_HEADINGS = 50_000
REASON_CHARS = 10_000
QUERY_CHARS = 4_000
REPLY_BYTES = 20_000
CLOCK_SKEW_SECONDS = 2 * 86_400  # time zones and drift explain no more; past it, a date is doubted
