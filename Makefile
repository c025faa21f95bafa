PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-long test-windows check contract

demo: .venv/installed
	$(BIN)/obsidian-bridge demo

test: .venv/dev-installed tests/obsidian/node_modules
	$(BIN)/pytest -n auto

# The same fault, fuzz and sync tests at full length, dealt out one by one so that the cores share the long ones.
test-long: .venv/dev-installed
	LONG_RUN=1 $(BIN)/pytest -n auto --maxschedchunk=1 tests/faults tests/changes tests/pages

# Windows Python and Git under Wine, on Debian. WINDOWS_TESTS=tests runs the whole suite, in under two hours.
WINDOWS_TESTS ?= tests/windows tests/git/test_environment.py
test-windows:
	tests/windows/windows-python setup .
	tests/windows/windows-python -m pytest $(WINDOWS_TESTS)

check: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/lint-imports

# Adds what is new in the public surface to tests/contract.json.
contract: .venv/dev-installed
	$(BIN)/python -m tests.contract

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -e .
	touch $@

.venv/dev-installed: .venv/installed
	$(BIN)/pip install --quiet -e '.[dev]'
	touch $@

# Without npm, the plugin's tests skip and say so.
tests/obsidian/node_modules: tests/obsidian/package-lock.json
	if command -v npm >/dev/null; then npm ci --prefix tests/obsidian --ignore-scripts --no-audit --no-fund; fi
