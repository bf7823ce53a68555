PYTHON ?= python3
# `dev` builds faster and keeps Rust's assertions.
PROFILE ?= release

VENV := $(CURDIR)/.venv
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet

.PHONY: install demo test lint bench bench-overheads

# Always runs: cargo knows best what has changed. Python is compiled as pip would compile it.
install: .venv/build.installed
	VIRTUAL_ENV="$(VENV)" env -u CONDA_PREFIX $(BIN)/maturin develop --locked --profile $(PROFILE)
	$(BIN)/python -m compileall -q python

demo: install
	$(BIN)/flitwise run stashing

test: lint install
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest flitwise._native
	cargo test --locked --workspace --exclude flitwise-python
	$(BIN)/pytest

lint: .venv/checks.installed
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- -D warnings
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# For example: make bench ARGS="--booksim PATH"
bench: install
	$(BIN)/python benches/compare.py $(ARGS)

# Start-up, sweeps, statistics and queries, each beside its target.
bench-overheads: install
	$(BIN)/python benches/overheads.py $(ARGS)

.venv/created:
	$(PYTHON) -m venv .venv
	$(PIP) "pip>=25.1"
	touch $@

.venv/%.installed: pyproject.toml .venv/created
	$(PIP) --group $*
	touch $@

.NOTPARALLEL:
