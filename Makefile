PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin

.PHONY: demo test

# Segments generated photos, or yours with PHOTOS=dir.
demo: .venv/.demo
ifdef PHOTOS
	$(BIN)/csda segment "$(PHOTOS)" -o "$(or $(OUT),demo/$(notdir $(patsubst %/,%,$(subst $() ,_,$(PHOTOS)))))"
else
	$(BIN)/csda demo -o "$(or $(OUT),demo/generated)"
endif

test: .venv/.test
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.demo: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/.test: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e '.[train,ray,dev]'
	touch $@
