# Each target sets up what it needs, in .venv. Choose another Python with `make PYTHON=python3.12`.

PYTHON ?= python3
VENV_PYTHON := .venv/bin/python
PYTEST := $(VENV_PYTHON) -m pytest -q -n auto --maxprocesses 4 --dist loadfile
FIRST_TUTORIAL := tutorials/01-gammas-and-hadrons.ows
HAS_DISPLAY := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter Darwin,$(shell uname))

# Qt's web engine does not start its sandbox as root.
ifeq ($(shell id -u),0)
export QTWEBENGINE_DISABLE_SANDBOX := 1
endif

.PHONY: run test test-slow lint tutorials pictures
.PRECIOUS: .venv/has-%

run: .venv/has-gui
ifeq ($(HAS_DISPLAY),)
	@$(PYTHON) scripts/system_packages.py qt
	@echo "There is no display, so this runs $(FIRST_TUTORIAL) and prints its results."
	@$(VENV_PYTHON) -m orangecontrib.separation.cli run $(FIRST_TUTORIAL)
else
	@$(PYTHON) scripts/system_packages.py qt-window
	$(VENV_PYTHON) -m Orange.canvas --no-welcome $(FIRST_TUTORIAL)
endif

test: .venv/has-test
	@$(PYTHON) scripts/system_packages.py qt
	$(PYTEST)

test-slow: .venv/has-test
	@$(PYTHON) scripts/system_packages.py qt
	$(PYTEST) -m slow -rs

lint: .venv/has-dev
	$(VENV_PYTHON) -m ruff check
	$(VENV_PYTHON) -m ruff format --check
	$(VENV_PYTHON) -m mypy

tutorials pictures: .venv/has-gui
	@$(PYTHON) scripts/system_packages.py qt
	$(VENV_PYTHON) -m scripts.make_$@

.venv/has-%: pyproject.toml setup.py | .venv/bin/pip
	$(VENV_PYTHON) -m pip install --editable ".[$*]"
	@touch $@

.venv/bin/pip:
	@$(PYTHON) scripts/system_packages.py venv
	$(PYTHON) -m venv .venv
