from tests.changes.conftest import device, other, remote  # noqa: F401
