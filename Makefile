PYTHON ?= python3
BIN := .venv/bin


.PHONY: install demo test e2e gpu-check lint stubs

install: .venv/installed

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade pip
	$(BIN)/python -m pip install --editable ".[dev]"
	touch $@

demo: install
	$(BIN)/afs demo

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	$(BIN)/pytest

# Takes a cluster with KubeRay from KUBECONFIG. tests/e2e/conftest.py explains these variables.
E2E_IMAGE ?= afs:0.1.0
E2E_NEXT_IMAGE ?= afs:next
e2e: install
	E2E_IMAGE=$(E2E_IMAGE) E2E_NEXT_IMAGE=$(E2E_NEXT_IMAGE) $(BIN)/pytest tests/e2e --confcutdir tests/e2e -v -s

# Installs and downloads nothing. It takes the Python of .venv, or else PYTHON, which needs the local extra.
gpu-check:
	PYTHONPATH=services $(firstword $(wildcard $(BIN)/python) $(PYTHON)) -m tests.gpu.check

stubs: install
	$(BIN)/python -m grpc_tools.protoc -Iprotos --python_out=services --pyi_out=services \
		--grpc_python_out=services protos/afs/v1/face_swap.proto
