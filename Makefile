PYTHON ?= python3
BIN := .venv/bin
# On Linux, a plain `torch` brings several GB of GPU libraries. The tests need none.
TORCH ?= torch==2.13.0

.PHONY: demo test test-bounds

demo: .venv/installed
	$(BIN)/python -c "from pydoc_data.topics import topics; print(*topics.values())" \
		| grep -v '[-=*~^]\{4\}' \
		| $(BIN)/brownclust cluster - --tokenize --lowercase --min-count 5 -c 40 -o demo
	$(BIN)/brownclust show demo

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --dist loadfile

# The tests again, with every array index in every kernel checked.
test-bounds: .venv/installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -n auto --dist loadfile

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet '$(TORCH)' --editable '.[dask,neural,pandas,parquet,subwords,tasks,dev]'
	touch $@
