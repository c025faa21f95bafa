from tests.fakes.fixtures import configure, honcho, no_real_services, pauses, qmd  # noqa: F401
