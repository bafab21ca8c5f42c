"""Write tutorials/NN-name.ows from scripts/tutorials/name.py.

python -m scripts.make_tutorials [NAME...]
"""

import sys
from collections.abc import Iterator, Sequence
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from . import tutorials
from .flow import Flow

FOLDER = Path(__file__).parents[1] / "tutorials"


def described(names: Sequence[str] = ()) -> Iterator[tuple[Path, Flow]]:
    """The file and the workflow of the named tutorials, by default of all."""
    for name in names or [module.name for module in iter_modules(tutorials.__path__)]:
        module = import_module(f"{tutorials.__name__}.{name}")
        yield FOLDER / f"{module.NUMBER:02}-{name.replace('_', '-')}.ows", module.build()


if __name__ == "__main__":
    for path, flow in described(sys.argv[1:]):
        print(flow.save(path))
