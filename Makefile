PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST_VENV ?= .venv-lowest
# On Linux, a plain `torch` brings several GB of GPU libraries. The tests need none.
TORCH ?= torch==2.13.0

.PHONY: demo test test-bounds test-lowest

demo: $(VENV)/installed
	$(BIN)/python -c "from pydoc_data.topics import topics; print(*topics.values())" \
		| grep -v '[-=*~^]\{4\}' \
		| $(BIN)/brownclust cluster - --tokenize --lowercase --min-count 5 -c 40 -o demo
	$(BIN)/brownclust show demo

test: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --dist loadfile

# The tests again, with every array index in every kernel checked.
test-bounds: $(VENV)/installed-dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -n auto --dist loadfile

# The tests again, with each core dependency at the lowest version that pyproject.toml allows.
test-lowest: $(LOWEST_VENV)/pins.txt
	$(MAKE) $(LOWEST_VENV)/installed-dev VENV=$(LOWEST_VENV) PINS='--constraint $<'
	$(LOWEST_VENV)/bin/pytest -n auto --dist loadfile

$(LOWEST_VENV)/pins.txt: pyproject.toml
	mkdir -p $(@D)
	sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\([0-9.]*\).*/\1==\2/p' $< > $@

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet $(PINS) --editable .
	touch $@

$(VENV)/installed-dev: $(VENV)/installed
	$(BIN)/pip install --quiet $(PINS) '$(TORCH)' --editable '.[dask,neural,pandas,parquet,subwords,tasks,dev]'
	touch $@
