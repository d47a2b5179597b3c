PYTHON ?= python3
CORPORA ?= ../shared/data
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup demo test lint benchmark gpu

setup: $(READY)

$(READY): setup.cfg constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[dev,bench,documents,int8,ray,word]"
	touch $@

demo: setup
	$(BIN)/phrasealign text \
		"Relying on teamwork, the scientists developed antivirus vaccines." \
		"The scientific team created vaccines against the virus through teamwork."

# Most of the time goes to Python itself, so two processes are quicker than two threads.
test: setup
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadfile

benchmark: setup
	$(BIN)/python benchmarks/speed.py $(CORPORA)/multimwa/mtref-test.tsv

# The tests that need a GPU, then the benchmark on it. Without one, both are skipped.
gpu: setup
	$(BIN)/python -m pytest -m gpu
	if $(BIN)/python -c "import spacy, sys; sys.exit(not spacy.prefer_gpu())"; then \
		$(BIN)/python benchmarks/speed.py $(CORPORA)/multimwa/mtref-test.tsv --gpu-id 0; fi

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
