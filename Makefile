PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv-lowest

.PHONY: demo test quick lint lowest constraints

demo: .venv/base-installed
	$(BIN)/resolvent hydro schedule

test: .venv/dev-installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile

quick: .venv/dev-installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python .ci/check-imports

# The tests again, with every dependency at its lower bound.
lowest: $(LOWEST)/installed
	$(LOWEST)/bin/pytest --numprocesses 2 --dist loadfile

# Pins whatever is installed in .venv now.
constraints: .venv/dev-installed
	$(BIN)/pip list --format=freeze --exclude-editable --exclude pip --exclude setuptools \
		| sed "s/+cpu//" > constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e .
	touch $@

.venv/dev-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	touch $@

$(LOWEST)/installed: pyproject.toml .ci/lower_bounds.py
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/python .ci/lower_bounds.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/pip install --quiet -c $(LOWEST)/constraints.txt -e ".[dev]"
	touch $@
