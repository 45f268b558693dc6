PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt

OCR_DATA := .venv/share/tessdata-for-tests

.PHONY: run test endure lint browser

run: .venv/.installed
	$(BIN)/tagger serve

# Three processes on two cores, since many tests wait. More threads than one each make torch crawl.
# All are as nice as a training run, or one test's training would wait for the others.
# Without bytecode, each new interpreter would compile Tagger anew.
test: .venv/.installed-dev .venv-label-studio/.installed browser \
      $(OCR_DATA)/rus.traineddata $(OCR_DATA)/deu.traineddata $(OCR_DATA)/heb.traineddata
	OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE= nice -n 17 $(BIN)/pytest --numprocesses 3 --dist loadfile

# The kills and the load at full size, of which `test` runs a little.
endure: .venv/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -s tests/faults/test_kills.py tests/faults/test_load.py \
	  --kills 200 --load-seconds 600
	OMP_NUM_THREADS=1 $(BIN)/pytest -s tests/faults/test_load.py -k twenty --postgresql \
	  --load-seconds 600

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# An environment of another Python would keep its links to that one.
.venv/.created: .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' \
	  || { echo 'Tagger needs Python 3.14. Install it, or name it: make PYTHON=PROGRAM'; exit 1; }
	rm -f $(BIN)/python*
	$(PYTHON) -m venv .venv
	touch $@

.venv/.installed: .venv/.created pyproject.toml constraints.txt
	$(INSTALL) --editable .
	touch $@

# uv takes a fraction of pip's time, but does not read a user's settings for pip.
.venv/.installed-dev: .venv/.created pyproject.toml constraints.txt
	$(INSTALL) --quiet uv
	$(BIN)/uv pip install --quiet --python .venv --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.installed

# The Label Studio server pins another release of its SDK, so it needs its own environment, and a
# NumPy that has no build for Python 3.14. uv finds an older Python, or downloads one.
# Its first start builds a database, of which each test run then takes a copy.
.venv-label-studio/.installed: | .venv/.installed-dev
	$(BIN)/uv venv --quiet --clear --python '>=3.11,<3.14' .venv-label-studio
	$(BIN)/uv pip install --quiet --python .venv-label-studio label-studio==1.23.2
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m tests.support.label_studio
	touch $@

# Unpacked where Tagger does not look, so that tests can meet a language before and after it is
# installed. Debian's package if there is one, else the same file from its makers.
$(OCR_DATA)/%.traineddata: | .venv/.created
	mkdir -p $(OCR_DATA)
	cd $(OCR_DATA) && if command -v apt-get; then \
	  { apt-get download -qq tesseract-ocr-$* \
	    || { apt-get update -qq && apt-get download -qq tesseract-ocr-$*; }; } \
	  && dpkg --extract tesseract-ocr-$*_*.deb $* && find $* -name $*.traineddata -exec mv {} . ';' \
	  && rm -r $* tesseract-ocr-$*_*.deb; \
	else curl -fLO https://github.com/tesseract-ocr/tessdata_fast/raw/main/$*.traineddata; fi

# The system's Chromium if there is one, else Debian's, else Playwright's. The tests prefer its
# headless shell, which opens a page in less time.
browser: .venv/.installed-dev
	command -v chromium || command -v chromium-browser || command -v google-chrome \
	  || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium; } \
	  || $(BIN)/playwright install chromium
	-command -v chromium-headless-shell \
	  || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium-headless-shell; }
