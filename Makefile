# `make` builds every figure and `make test` runs the tests, each in a pinned environment of its own.
PYTHON ?= python3
RUN := .venv
DEV := .venv-test

.PHONY: all test lint pins

all: $(RUN)/ready
	$(RUN)/bin/python -m dmfp run $(ARGS)

test: $(DEV)/ready
	$(DEV)/bin/python -m pytest -n 2 --dist loadfile $(ARGS)

lint: $(DEV)/ready
	$(DEV)/bin/ruff check .
	$(DEV)/bin/ruff format --check .
	$(DEV)/bin/mypy
	$(DEV)/bin/snakefmt --check Snakefile workflow

$(RUN)/ready: requirements/run.txt pyproject.toml
$(DEV)/ready: requirements/test.txt pyproject.toml
$(RUN)/ready $(DEV)/ready:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "dmfp needs Python 3.11 or newer: try make PYTHON=python3.12")'
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet -r $(filter %.txt,$^) -e .
	touch $@

# Needs uv. Unlike a lock file, these lists hold no download addresses.
# QuantEcon needs Numba, whose old releases claim to work with any NumPy.
COMPILE := uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate --no-header
pins:
	printf 'numba>=0.68\nquantecon>=0.8\n' | $(COMPILE) --constraint - --extra test --extra lint --upgrade -o requirements/test.txt
	$(COMPILE) --constraint requirements/test.txt --upgrade -o requirements/run.txt
