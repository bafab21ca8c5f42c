"""The last commit installs into an empty environment, and works from another directory."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

pytestmark = [pytest.mark.slow, pytest.mark.timeout(1800)]

ROOT = Path(__file__).parents[2]
NAME = "Orange3-Separation"
TUTORIALS = sorted(path.name for path in (ROOT / "tutorials").glob("*.ows"))
SCRIPT = """
from orangecontrib.separation import Ada2BoostLearner, simulate_showers
print(Ada2BoostLearner(iterations=5)(simulate_showers(500, 0))(simulate_showers(7, 1)).shape)
"""
CANVAS = """
from pathlib import Path
from orangecontrib.separation.cli.discovery import all_widgets
from orangecanvas.application.examples import workflows
from orangecanvas.help import HelpManager

manager = HelpManager()
manager.set_registry(all_widgets())
widgets = all_widgets().widgets("Separation")
assert len(widgets) == 15
for widget in widgets:
    page = Path(manager.search({"id": widget.qualified_name}).toLocalFile())
    assert Path(widget.icon).is_file() and page.is_file()
    assert (page.parent.parent / "images" / f"{page.stem}.png").is_file()
print(*(example.abspath() for example in workflows()), sep="\\n")
"""


class Environment:
    """A new virtual environment, used from a folder with a space and an accent in its name."""

    def __init__(self, folder):
        self.folder = folder
        venv.create(folder / "env", with_pip=True)
        self.scripts = folder / "env" / ("Scripts" if os.name == "nt" else "bin")

    def call(self, program, *arguments, status=0):
        finished = subprocess.run(
            [self.scripts / program, *arguments], cwd=self.folder, capture_output=True, text=True
        )
        assert finished.returncode == status, finished.stdout + finished.stderr
        return finished.stderr if status else finished.stdout

    def pip(self, *arguments):
        self.call("python", "-m", "pip", *arguments)

    def tutorials(self):
        """Check the widgets, icons and help, and return the installed tutorials by name."""
        listed = [Path(line) for line in self.call("python", "-c", CANVAS).splitlines()]
        assert all(path.is_relative_to(self.folder) for path in listed)
        return {path.name: path for path in listed if "orangecontrib" in path.parts}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """What pip can be given."""
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    clone = tmp_path_factory.mktemp("clone")
    subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
    subprocess.run([sys.executable, "-m", "build", clone], check=True, cwd=clone.parent)
    return {
        "wheel": str(next(clone.glob("dist/*.whl"))),
        "sdist": str(next(clone.glob("dist/*.tar.gz"))),
        "git": f"git+{clone.as_uri()}",
    }


@pytest.fixture(scope="module")
def plain(sources, tmp_path_factory):
    """The wheel without extras."""
    environment = Environment(tmp_path_factory.mktemp("install").resolve() / "données de nuit")
    environment.pip("install", sources["wheel"])
    return environment


@pytest.fixture(scope="module")
def with_gui(plain, sources):
    """The same environment, with Qt added."""
    plain.pip("install", f"{sources['wheel']}[gui]")
    return plain


def test_a_plain_install_fits_and_names_the_extra_for_qt(plain):
    assert plain.call("python", "-c", SCRIPT).strip() == "(7,)"
    assert "[gui]" in plain.call("orange-separation", "run", "any.ows", status=1)


def test_every_tutorial_runs_from_the_wheel(with_gui):
    tutorials = with_gui.tutorials()
    assert sorted(tutorials) == TUTORIALS
    for path in tutorials.values():
        assert with_gui.call("orange-separation", "run", path).strip()


@pytest.mark.parametrize("source", ["sdist", "git"])
def test_other_sources_install_the_same(source, sources, with_gui):
    with_gui.pip("uninstall", "--yes", NAME)
    with_gui.pip("install", sources[source])
    tutorials = with_gui.tutorials()
    assert sorted(tutorials) == TUTORIALS
    assert "AUC" in with_gui.call("orange-separation", "run", tutorials[TUTORIALS[0]])
