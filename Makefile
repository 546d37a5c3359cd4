PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
READY := .venv/.installed
export ORT_DISABLE_TELEMETRY := 1

.PHONY: run test lint chaos bench test-parts

# Set memlora up in PROJECT and print the next session's block; without PROJECT, on an example.
run: $(READY)
ifdef PROJECT
	@$(BIN)/python examples/first_run.py "$$PROJECT"
else
	@$(BIN)/python examples/first_run.py
endif

test: $(READY) test-parts
	$(BIN)/python -m pytest -n 2 -q

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: $(READY) test-parts
	MEMLORA_CHAOS=full $(BIN)/python -m pytest -q chaos

bench: $(READY) test-parts
	$(BIN)/python -m benchmarks.speed

# The real encoder and the real clients. Tests that lack one are skipped, and say so.
test-parts: $(READY) .cache/clients/package.json
	-MEMLORA_MODELS=.cache/models $(BIN)/memlora install-heads

.cache/clients/package.json: tests/real_clients/package.json
	mkdir -p $(@D) && cp $< $@
	npm install --silent --prefix $(@D) || rm $@

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
