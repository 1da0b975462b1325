PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: chat test lint parser

chat: .venv/installed
	@$(BIN)/meguri chat

test: .venv/installed-for-tests
	$(BIN)/pytest -q -n 2

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Run it after changing a phrasing or a cue in the locale files.
parser: .venv/installed
	$(BIN)/python -m bot.understand.training

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info[:2] <= (3, 13) else "meguri needs Python 3.11 to 3.13. Try: make chat PYTHON=python3.12")'
	$(PYTHON) -m venv .venv </dev/null
	$(INSTALL) -e . </dev/null
	@touch $@

.venv/installed-for-tests: .venv/installed
	$(INSTALL) -e '.[test,lint]' </dev/null
	@touch $@
