PYTHON ?= python$(shell cat .python-version)
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint wheel-check platform-check

run: $(VENV)/.installed
	@echo "Starting Outsift. Press Ctrl+C to stop it."
	$(BIN)/outsift serve $(ARGS)

test: $(VENV)/.installed-dev
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

wheel-check: $(VENV)/.installed-dev
	$(BIN)/python .ci/check_wheel.py

platform-check: $(VENV)/.installed-dev
	$(BIN)/python .ci/check_platforms.py

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || { echo "Outsift needs Python 3.14. Name one with PYTHON=..."; exit 1; }
	@echo "Making a Python environment in $(VENV)."
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Outsift and its libraries. The first time, this takes a minute or two."
	$(BIN)/python -m pip install --constraint constraints.txt --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing Outsift with its test tools. The first time, this takes a minute or two."
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@ $(VENV)/.installed
