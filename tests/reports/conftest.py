from tests.lint.conftest import ago, dispute, found, page, report, settings  # noqa: F401
