"""The manual's examples run and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest

import orangecontrib.separation as separation
from orangecontrib.separation.cli.main import COMMANDS, main

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("tutorials/*.md"), *ROOT.glob("docs/**/*.md")])


def examples_in(page):
    if page.name == "real-data.md":  # Its examples need files; test_real_data.py runs them.
        return []
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(examples_in, PAGES)), ids=lambda page: page.stem)
def test_examples_run(page, run_python, tmp_path):
    shutil.copy(ROOT / "tutorials" / "magic.csv", tmp_path)
    printed = run_python("\n".join([*examples_in(page), "print('finished')"]))
    assert printed.endswith("finished\n")


def test_every_public_name_is_described():
    page = (ROOT / "docs" / "scripting.md").read_text("utf-8")
    assert set(separation.__all__) <= set(re.findall(r"`(\w+)", page))


def test_links_and_pictures_exist():
    links = [
        (page, target)
        for page in PAGES
        for target in re.findall(r"\]\(([^):#]+)[)#]", page.read_text("utf-8"))
    ]
    assert links
    assert not [(page.name, to) for page, to in links if not (page.parent / to).exists()]


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_of_a_command_is_described(command, capsys):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    page = (ROOT / "docs" / "command-line.md").read_text("utf-8")
    section = page.partition(f"\n## {command}\n")[2].partition("\n## ")[0]
    option = re.compile(r"--\w[\w-]*")
    options = set(option.findall(capsys.readouterr().out)) - {"--help"}
    assert options == set(option.findall(section))
