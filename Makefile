PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
NEWEST_NEO4J := 2026.08.1

.PHONY: demo test check bench neo4j test-newest-neo4j

demo: $(VENV)/.core ## Load the made-up demo into a store of its own, and recommend
	@mkdir -p .demo
	$(BIN)/recgraph load demo --replace --db .demo/demo.duckdb
	$(BIN)/recgraph recommend scifi-fan-1 --db .demo/demo.duckdb

test: $(VENV)/.test ## Tests that need public data or a server skip when those are absent
	$(BIN)/python -m pytest $(PYTEST_FLAGS)

check: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/.bench ## make bench NAME=personal_rank; see docs/performance.md
	$(BIN)/python -m benchmarks.$(or $(NAME),features)

neo4j: ## With Docker where there is an engine, and otherwise from Maven
	@if docker info >/dev/null 2>&1; then docker compose up --detach --wait; \
	else $(PYTHON) scripts/neo4j_server.py; fi

test-newest-neo4j: $(VENV)/.test ## Cypher 25; without Docker, JAVA_HOME must be Java 21 or 25
	RECGRAPH_TEST_NEO4J=$(NEWEST_NEO4J) $(BIN)/python -m pytest -m neo4j $(PYTEST_FLAGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.test $(VENV)/.bench: $(VENV)/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	@touch $@
