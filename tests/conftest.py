import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("PYTHON_KEYRING_BACKEND", "keyring.backends.null.Keyring")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference():
    """The folder of reference data. Tests that need it skip where it is not set."""
    folder = os.environ.get("SEPARATION_REFERENCE_DATA")
    if not folder:
        pytest.skip("SEPARATION_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def magic():
    """The MAGIC table that ships with the tutorials."""
    from Orange.data import Table

    return Table(str(Path(__file__).parents[1] / "tutorials" / "magic.csv"))


@pytest.fixture
def run_python(tmp_path):
    """Runs Python source in a new process in ``tmp_path``, and returns what it printed."""

    def run(source):
        script = tmp_path / "script.py"
        script.write_text(dedent(source), "utf-8")
        finished = subprocess.run(
            [sys.executable, str(script)], cwd=tmp_path, capture_output=True, text=True
        )
        assert finished.returncode == 0, finished.stderr
        return finished.stdout

    return run
