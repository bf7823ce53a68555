PYTHON ?= python3
# `dev` builds faster and keeps Rust's assertions.
PROFILE ?= release
# Processes for the Python tests.
WORKERS ?= 2

VENV := $(CURDIR)/.venv
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet
# Cargo counts the cores itself, and would otherwise look for make's job server.
ALONE := env -u MAKEFLAGS -u MFLAGS
CARGO_TEST := $(ALONE) cargo test --locked --workspace --exclude flitwise-python

.PHONY: install demo test test-rust test-python bench bench-scaling bench-estimates bench-instructions
.PHONY: bench-overheads bench-features bench-programs bench-slingshot bench-curves fuzz-python

# Always runs: cargo knows best what has changed. Python is compiled as pip would compile it.
install: .venv/build.installed
	VIRTUAL_ENV="$(VENV)" $(ALONE) -u CONDA_PREFIX $(BIN)/maturin develop --locked --profile $(PROFILE)
	$(BIN)/python -m compileall -q python

demo: install
	$(BIN)/flitwise run stashing

# Side by side, since each leaves a core idle for minutes.
test:
	$(MAKE) --jobs=2 test-rust test-python

# Unit tests simulate no network, so optimising their copy of the models would only cost time.
test-rust:
	cargo fmt --all --check
	rustfmt --check --edition 2024 examples/plugin/src/lib.rs fuzz/rust/main.rs
	$(ALONE) cargo clippy --locked --workspace --all-targets -- -D warnings
	$(CARGO_TEST) --lib --exclude flitwise-formats --config profile.dev.package.flitwise.opt-level=0
	$(CARGO_TEST) --test '*'
	$(CARGO_TEST) --doc

# A file's tests share fixtures. Left in order, the plug-in's long build does not come last.
test-python: install .venv/checks.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/python -m mypy.stubtest flitwise._native
	$(BIN)/pytest --numprocesses=$(WORKERS) --dist=loadfile --no-loadscope-reorder

# For example: make bench ARGS="--booksim PATH --cnsim PATH --supersim PATH --fogsim PATH"
bench: install
	$(BIN)/python benches/compare.py $(ARGS)

# Threads, size, load and length, each beside its target.
bench-scaling: install
	$(BIN)/python benches/scaling.py $(ARGS)

# The memory and the time that `check` expects, beside those of the runs.
bench-estimates: install
	$(BIN)/python benches/estimates.py

# Instructions per flit-hop, beside those on record. ARGS=--record renews that.
bench-instructions: install
	$(BIN)/python benches/instructions.py $(ARGS)

# Start-up, sweeps, statistics and queries, each beside its target.
bench-overheads: install
	$(BIN)/python benches/overheads.py $(ARGS)

# Retransmission, ECN and absorption, each beside the network without them.
bench-features: install
	$(BIN)/python benches/features.py $(ARGS)

# Programs beside synthetic traffic, and their time and memory at size and at length.
bench-programs: install
	$(BIN)/python benches/programs.py $(ARGS)

# Rosetta beside the tiled switch, and the memory of the largest Slingshot network.
bench-slingshot: install
	$(BIN)/python benches/slingshot.py $(ARGS)

# Latency and throughput beside BookSim's on record. ARGS="--booksim PATH" renews that.
bench-curves: install
	$(BIN)/python benches/curves.py $(ARGS)

# For example: make fuzz-python ARGS="values 600". The targets are in fuzz/python/grammars.
fuzz-python: install
	$(PIP) --group fuzz
	$(BIN)/python fuzz/python/run_target.py $(ARGS)

.venv/created:
	$(PYTHON) -m venv .venv
	$(PIP) "pip>=25.1"
	touch $@

.venv/build.installed: pyproject.toml .venv/created
	$(PIP) --group build
	touch $@

# One installer at a time.
.venv/checks.installed: pyproject.toml | install
	$(PIP) --group checks
	touch $@
