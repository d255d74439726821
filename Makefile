PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint

run: .venv/product
	$(BIN)/minisched scheduler --web

test: .venv/tools .venv/stack
	$(BIN)/pytest -n 3 --dist worksteal $(ARGS)

lint: .venv/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

.venv/product: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[web]'
	touch $@

.venv/tools: .venv/product
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	$(BIN)/python -m pip install --quiet --editable '.[web,celery,metrics,providers,holidays,alerts,frames,storage]' --group dev
	echo apache-airflow | $(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python \
		--excludes /dev/stdin --group test-providers
	touch $@

.venv/stack: .venv/tools
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $@
	echo apache-airflow | $(BIN)/uv pip install --quiet --compile-bytecode --python $@/bin/python \
		--excludes /dev/stdin --group test-stack '.[celery,providers,frames,storage]'
	touch $@
