# Each target does its own set-up in .venv.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test slow manual docs gallery lint bench generate

demo: .venv/has-base
	$(BIN)/femrigid demo --output output --overwrite

test: .venv/has-dev
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist loadfile

slow: .venv/has-dev .venv/has-hydro
	$(BIN)/python -m pytest -n auto --maxprocesses 4 -m slow

manual: .venv/has-dev .venv/has-tables .venv/has-hydro
	$(BIN)/python -m pytest -n auto --maxprocesses 4 -m manual tests/test_manual.py

docs: .venv/has-docs
	$(BIN)/mkdocs build --strict
	@echo "Open site/index.html"

gallery: .venv/has-tables .venv/has-hydro
	$(BIN)/python docs/make_gallery.py $(EXAMPLES)

lint: .venv/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: .venv/has-bench
	$(BIN)/python -m benchmarks

generate: .venv/has-base
	$(BIN)/python -m femrigid._generate
	$(BIN)/python docs/make_reference.py

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/has-base: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/has-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
