PYTHON ?= python3
VENV = .venv
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable
NEW_ENOUGH = -c 'import sys; sys.exit(sys.version_info < (3, 11))'
# The tests start Boline thousands of times, and would compile it afresh each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-browser lint docs fixture bench site test-site

demo: $(VENV)/.playable
	$(BIN)/boline demo --serve

test: $(VENV)/.testable
	$(BIN)/pytest --numprocesses auto $(TESTS)

test-browser: $(VENV)/.testable
	$(BIN)/pytest --numprocesses auto -m browser $(TESTS)

lint: $(VENV)/.testable
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/.playable
	$(BIN)/python docs/generate.py

fixture: $(VENV)/.testable
	PYTHONPATH=tests $(BIN)/python -m storage.keepsake

site: $(VENV)/.playable
	$(BIN)/python browser/build.py site

test-site: $(VENV)/.testable site
	$(BIN)/pytest --numprocesses auto browser/tests $(TESTS)

bench: $(VENV)/.testable site
	for name in commands odds web importing exporting history crowds orders site; do $(BIN)/python benchmarks/$$name.py || exit 1; done

# An environment is made again if it has no pip, or if its Python is too old or has gone.
ifneq ($(shell test -x $(BIN)/pip && $(BIN)/python $(NEW_ENOUGH) 2>/dev/null && echo sound),sound)
.PHONY: $(VENV)/pyvenv.cfg
endif

$(VENV)/pyvenv.cfg:
	@$(PYTHON) $(NEW_ENOUGH) 2>/dev/null || { \
	    echo "Boline needs Python 3.11 or later, and $(PYTHON) is $$($(PYTHON) --version 2>/dev/null || echo missing)."; \
	    echo "Name a newer one, as in 'make demo PYTHON=python3.14', or let uv fetch one: 'uv run boline demo --serve'."; \
	    exit 1; } >&2
	$(PYTHON) -m venv --clear $(VENV)

$(VENV)/.playable: pyproject.toml constraints.txt $(VENV)/pyvenv.cfg
	$(INSTALL) .
	touch $@

$(VENV)/.testable: pyproject.toml constraints.txt $(VENV)/pyvenv.cfg
	$(INSTALL) '.[dev]'
	touch $@ $(VENV)/.playable
