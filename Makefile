PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses auto --dist loadfile
SAMPLE := examples/myths.csv --vocabulary examples/myths-vocabulary.csv
CORPUS ?= examples/myths.csv

.PHONY: demo check test lint docs benchmark browser nginx wheels

demo: .venv/base
	$(BIN)/entitag evaluate $(SAMPLE) --method learned --method kmeans --report out/report.html
	$(BIN)/entitag suggest $(SAMPLE) -o out/suggestions.csv
	@echo "Now open out/report.html in a browser, and out/suggestions.csv in a spreadsheet."

check: lint
	$(PYTEST) --quick --durations 5

test: browser nginx
	$(PYTEST)

lint: .venv/check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/dev
	$(BIN)/mkdocs build --strict

wheels: .venv/dev
	$(BIN)/python .ci/check_wheels.py

benchmark: .venv/dev .venv-annif/ready
	$(BIN)/python benchmarks/compare.py $(CORPUS) --annif .venv-annif/bin/python $(OPTIONS)

# The tests of the pages use the chromium on PATH, or else Playwright's own. They also use Firefox and
# axe-core, where those can be installed.
browser: .venv/dev
	@if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
	    command -v chromium >/dev/null || { apt-get update -qq && apt-get install -y -qq chromium >/dev/null; }; \
	    command -v firefox-esr >/dev/null || { apt-get update -qq && apt-get install -y -qq firefox-esr >/dev/null; } || true; \
	else command -v chromium >/dev/null || $(BIN)/playwright install chromium; fi
	@[ -d .venv/node_modules/axe-core ] || ! command -v npm >/dev/null || npm install --silent --no-save --prefix .venv axe-core

# The tests of the server behind a proxy are skipped where nginx cannot be installed.
nginx:
	@if [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
	    command -v nginx >/dev/null || { apt-get update -qq && apt-get install -y -qq nginx >/dev/null; }; fi

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/check: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[check]"
	touch $@ .venv/base

.venv/dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/check .venv/base

# Annif also needs NLTK's sentence splitter. A copy named by NLTK_DATA is used in place of a download.
.venv-annif/ready:
	$(PYTHON) -m venv .venv-annif
	.venv-annif/bin/python -m pip install --quiet "annif==1.5.*" omikuji
	[ -n "$$NLTK_DATA" ] || .venv-annif/bin/python -m nltk.downloader -e -d .venv-annif/nltk_data punkt_tab
	touch $@
