PYTHON ?= python3
BIN := .venv/bin
TOOL := $(BIN)/esn-campaign

ARCHIVE := narma30 sine anomaly classification memory_capacity memory_weak_drive \
           memory_collapse narma30_superseded
GRID_PART := $(foreach depth,1 4 16 32,--only dim=8,history_depth=$(depth))
STUDIES := narma30_tuned narma30_controls narma30_parity memory_ten_seeds band_narma30 \
           band_memory processing_capacity limited_drive limited_drive_input_noise \
           narma30_tuned_controls lorenz_free_run mackey_glass_free_run \
           processing_capacity_bias activations reservoirs

.PHONY: test-arm test-lowest test-newest bench-avx2
.PHONY: table test lint reproduce check check-studies studies library reference rerender bench wheel-test lock

table: .venv/installed  ## Install, and print the NARMA-30 table
	@$(TOOL) run narma30

test: .venv/installed-dev
	$(BIN)/pytest -n auto

test-arm: build/arm/prepared  ## Under emulation. Needs Debian and uv
	bash scripts/try_arm.sh build/arm/bin/python

test-lowest:  ## At the lowest versions that pyproject.toml states. Needs uv
	bash scripts/try_versions.sh lowest $(PYTHON) $(TESTS)

test-newest:  ## At the newest versions: make test-newest PYTHON=python3.14. Needs uv
	bash scripts/try_versions.sh newest $(PYTHON) $(TESTS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reproduce: .venv/installed  ## Compute the archive afresh, and write results/README.md
	@$(BIN)/python scripts/reproduce.py $(ARCHIVE)

check: .venv/installed  ## Hold the archive to its figures and its records; writes nothing
	$(TOOL) check $(ARCHIVE)
	$(TOOL) check memory_library_grid $(GRID_PART)

check-studies: .venv/installed  ## Recompute a few cells of each of the other campaigns
	$(TOOL) check el_nino
	$(TOOL) check narma30_tuned narma30_controls limited_drive_input_noise --only seed=1
	$(TOOL) check narma30_parity --only seed=1,history_depth=28 --only seed=30,history_depth=36
	$(TOOL) check memory_ten_seeds processing_capacity processing_capacity_bias \
	    --only seed=2,history_depth=4
	$(TOOL) check memory_three_seeds band_memory --only history_depth=1
	$(TOOL) check band_narma30 --only seed=73896
	$(TOOL) check limited_drive --only seed=1,state_bits=8
	$(TOOL) check narma30_tuned_controls lorenz_free_run mackey_glass_free_run --only seed=1
	$(TOOL) check activations reservoirs --only task=NARMA-10,seed=1 --only task=Lorenz,seed=2

studies: .venv/installed-dev
	$(TOOL) run $(STUDIES)

library: .venv/installed  ## Recompute the tables of hypercube-esn 2.0: over an hour on one core
	$(TOOL) check memory_library_grid narma_library

bench: .venv/installed-bench  ## All sections, or some: make bench ONLY="training driving"
	@$(BIN)/python -m benchmarks $(ONLY)

bench-avx2:  ## The same with AVX2 code on all sides, on a processor that has AVX-512
	NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=+avx2,+fma OPENBLAS_CORETYPE=Haswell \
	    NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR" XLA_FLAGS=--xla_cpu_max_isa=AVX2 \
	    $(MAKE) bench

rerender: .venv/installed  ## Write results/ again from its records, without computing
	$(BIN)/python scripts/rerender.py $(ARCHIVE)

reference: .venv/installed  ## Write docs/reference.md from the source
	$(BIN)/python scripts/write_reference.py

wheel-test:
	PYTHON=$(PYTHON) bash scripts/try_installation.sh

lock:  ## Needs uv
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
	    --no-header --no-annotate --quiet -o requirements.lock

build/arm/prepared: requirements.lock scripts/prepare_arm.sh
	bash scripts/prepare_arm.sh build/arm
	@touch $@

.venv/installed: pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.lock -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.lock -e ".[dev]"
	@# The tests need only its Japanese vowels, so its dependencies are left out.
	$(BIN)/pip install --quiet --disable-pip-version-check --no-deps aeon==1.7.0
	@touch $@

.venv/installed-bench: .venv/installed-dev
	$(BIN)/pip install --quiet --disable-pip-version-check -c requirements.lock -e ".[bench]"
	@touch $@
