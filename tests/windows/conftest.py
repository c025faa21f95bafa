"""What differs from system to system. These tests run on each, and `make test-windows` runs them in Wine."""

from tests.changes.conftest import device, other, remote  # noqa: F401
