import os
from pathlib import Path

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
