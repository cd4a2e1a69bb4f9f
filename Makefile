# Each target sets up .venv by itself.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test properties lint generated bench

demo: .venv/installed  ## Optimize a 3GPP network with sleep and adaptation
	$(BIN)/greenctl optimize examples/nes-macro.yaml --algo ppo

test: lint  ## Lint, run the tests, and run the examples' own tests
	$(BIN)/pytest --quiet --numprocesses auto --dist loadfile
	$(BIN)/greenctl test examples --require-tests

properties: .venv/installed-dev  ## Run the property tests on fresh seeds
	HYPOTHESIS_PROFILE=fresh $(BIN)/pytest --quiet --numprocesses auto -m hypothesis

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

generated: .venv/installed  ## Write the JSON Schema and the language reference from the models
	$(BIN)/greenctl schema > schemas/scenario.schema.json
	$(BIN)/python -X utf8 -m greenctl.scenario.reference > docs/reference.md
	$(BIN)/python -X utf8 -m greenctl.api.reference > docs/environment-reference.md

bench: .venv/installed-bench  ## Time everything, beside the peers
	$(BIN)/python -m benchmarks

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	$(BIN)/python -m compileall -q greenctl
	touch $@

.venv/installed-%: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[$*]'
	$(BIN)/python -m compileall -q greenctl
	touch $@ .venv/installed
