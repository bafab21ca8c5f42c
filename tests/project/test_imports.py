"""Imports point one way, name only declared dependencies, and happen no sooner than needed."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = "orangecontrib.separation"
QT = {"AnyQt", "PyQt5", "PyQt6", "pyqtgraph", "orangewidget", "orangecanvas", "Orange.widgets"}
FORBIDDEN = {
    "core": {"events", "learners", "widgets", "cli", "Orange", *QT},
    "events": {"learners", "widgets", "cli", *QT},
    "learners": {"widgets", "cli", *QT},
    "widgets": {"cli"},
}
HEAVY = ["numba", "duckdb", "uproot", "h5py", "tables", "pyarrow", "sqlalchemy", "dask", "loky"]
EXTRAS = ["PyQt5", "PyQt6", "psycopg", "pymysql", "dask", "distributed", "dask_jobqueue"]


def imports_of(layer):
    """(file, imported name) for every import in a layer, also inside functions."""
    for path in (ROOT / "orangecontrib" / "separation" / layer).rglob("*.py"):
        package = ".".join(path.relative_to(ROOT).parent.parts)
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path.name, f"{module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_imports_point_one_way(layer):
    forbidden = tuple(f"{name}." for name in FORBIDDEN[layer])
    imports = list(imports_of(layer))
    assert imports
    assert not [
        (file, name)
        for file, name in imports
        if f"{name}.".removeprefix(f"{PACKAGE}.").startswith(forbidden)
    ]


def test_every_imported_library_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    for_users = [extras[extra] for extra in extras.keys() - {"test", "dev"}]
    declared = {
        re.match(r"[\w-]+", requirement)[0].lower()
        for requirements in (project["dependencies"], *for_users)
        for requirement in requirements
    }
    providers = packages_distributions()
    libraries = {name.partition(".")[0] for _, name in imports_of("")}
    assert not {
        library
        for library in libraries - sys.stdlib_module_names - {"orangecontrib"}
        if not declared & {name.lower().replace("_", "-") for name in providers[library]}
    }


def test_discovering_the_widgets_loads_no_heavy_library(run_python):
    loaded = run_python(f"""
        import importlib, pkgutil, sys
        import Orange.widgets.widget
        before = set(sys.modules)
        from {PACKAGE} import widgets
        for module in pkgutil.iter_modules(widgets.__path__, "{PACKAGE}.widgets."):
            importlib.import_module(module.name)
        print(*(set(sys.modules) - before))
    """).split()
    assert f"{PACKAGE}.widgets.owrecallchooser" in loaded
    assert not set(HEAVY) & set(loaded)


def test_scripts_need_no_extra_and_a_missing_one_is_named(run_python, tmp_path):
    printed = run_python(f"""
        import sys
        from importlib.machinery import PathFinder

        find = PathFinder.find_spec
        PathFinder.find_spec = lambda name, *rest: None if name in {EXTRAS} else find(name, *rest)

        import orangecontrib.separation as separation
        from orangecontrib.separation.cli.main import main

        for name in separation.__all__:
            getattr(separation, name)
        showers = separation.simulate_showers(500, 0)
        learner = separation.RecallLearner(separation.Ada2BoostLearner(iterations=5), "gamma")
        assert 0 < learner(showers).threshold < 1
        assert len(separation.sweep(showers, [(separation.StumpLearner, {{}})], folds=2)) == 2

        for url in ("postgresql:///events?host=", "mysql:///events?unix_socket="):
            try:
                separation.EventSource(url + {tmp_path.as_posix()!r}, "events").sample(1, 0)
            except separation.InputError as error:
                print(error)
        sys.stderr = sys.stdout
        assert main(["run", "any.ows"]) == 1
    """)
    for extra in ("postgres", "mysql", "gui"):
        assert f"[{extra}]" in printed
