PYTHON ?= python3
# MDP and the oldest supported NumPy and SciPy need Python 3.10 or 3.11.
OLD_PYTHON ?= $(PYTHON)
OLDEST = numpy==1.23.5 scipy==1.10.1
# The lowest versions that setup.cfg allows for the required packages and the extra "full".
MINIMUMS = $(shell sed -n '/^install_requires/,/^dask/s/^ *\(.*\)>=/\1==/p' setup.cfg)
BIN = .venv/bin
IS_NEW_ENOUGH = -c 'import sys; sys.exit(sys.version_info < (3, 10))'

.PHONY: demo test lint docs record test-oldest bench bench-peers bench-series bench-classifier \
	bench-regressor bench-monitor bench-files bench-growth bench-recordings

demo: .venv/base
	$(BIN)/python demo/class_demo2.py

test: .venv/dev
	$(BIN)/python -m pytest

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: .venv/docs
	$(BIN)/python -m sphinx --quiet --fail-on-warning --conf-dir docs . build/manual
	@echo "Open build/manual/docs/index.html"

record: .venv/dev
	SFA_TK_RECORD=1 $(BIN)/python -m pytest -m recorded

# Two benchmarks at once would slow each other.
.NOTPARALLEL:
bench: bench-peers bench-series bench-classifier bench-regressor bench-monitor bench-files \
	bench-growth $(if $(DATA),bench-recordings)

bench-peers: .venv/peers .venv-mdp/installed
	$(BIN)/python benchmarks/peers.py --mdp-python .venv-mdp/bin/python $(ARGS)

bench-series: .venv/peers
	$(BIN)/python benchmarks/series.py
	$(BIN)/python benchmarks/series.py --scale 10

bench-classifier: .venv/dev
	$(BIN)/python benchmarks/classifier_speed.py $(if $(LETTERS),--letters $(LETTERS))
	$(BIN)/python benchmarks/few_rows.py --only components

bench-regressor: .venv/dev
	$(if $(DATA),$(BIN)/python benchmarks/tables.py regression $(DATA)/regression)
	$(BIN)/python benchmarks/tables.py large 500 2000

bench-monitor: .venv/dev
	$(BIN)/python benchmarks/monitor.py --only speed --rows 20000
	$(BIN)/python benchmarks/monitor.py --only speed

bench-files: .venv/dev
	$(BIN)/python benchmarks/files.py --scale 0.1
	$(BIN)/python benchmarks/files.py

bench-growth: .venv/dev
	$(BIN)/python benchmarks/scaling.py

bench-recordings: .venv/dev .venv-aeon/installed
	$(BIN)/python benchmarks/recordings.py $(DATA) --aeon-python .venv-aeon/bin/python \
		$(if $(PARTS),--parts $(PARTS))

# Old libraries use calls that their own, newer dependencies have deprecated since.
test-oldest: .venv-oldest/installed
	.venv-oldest/bin/python -m pytest -m "not live" --ignore tests/demos \
		-W ignore::DeprecationWarning -W ignore::FutureWarning -W "ignore:Creating an ndarray"

# An environment that a failed try left, with too old a Python or without pip, is made anew.
.venv/base: setup.cfg
	@if ! { $(BIN)/python $(IS_NEW_ENOUGH) && $(BIN)/python -m pip --version; } >/dev/null 2>&1; then \
		$(PYTHON) $(IS_NEW_ENOUGH) || { \
			echo "sfa_tk needs Python 3.10 or later. Name one, as in: make demo PYTHON=python3.12" >&2; \
			exit 1; \
		}; \
		$(PYTHON) -m venv --clear .venv; \
	fi
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: .venv/base
	$(BIN)/python -m pip install --quiet --editable ".[full,dask,dev]"
	touch $@

.venv/docs: .venv/dev
	$(BIN)/python -m pip install --quiet --editable ".[docs]"
	touch $@

.venv/peers: .venv/dev
	$(BIN)/python -m pip install --quiet sklearn-sfa deeptime
	touch $@

.venv-mdp/installed:
	$(OLD_PYTHON) -m venv --clear .venv-mdp
	.venv-mdp/bin/python -m pip install --quiet $(OLDEST) MDP==3.6 threadpoolctl
	touch $@

.venv-aeon/installed:
	$(PYTHON) -m venv .venv-aeon
	.venv-aeon/bin/python -m pip install --quiet aeon==1.7.0
	touch $@

.venv-oldest/installed: setup.cfg
	$(OLD_PYTHON) -m venv --clear .venv-oldest
	.venv-oldest/bin/python -m pip install --quiet $(MINIMUMS) --editable ".[full,dask,dev]"
	touch $@
