"""Every feature through Python, its widget and the command line, beside the obvious way.

python -m benchmarks.breadth [CASE_OR_MODULE...] [--rows N...] [--ways python widget command]
"""

import argparse
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Collection
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

from orangecontrib.separation import SeparationWarning
from scripts.flow import Flow

from . import breadth_cases, report
from .ways import Events, Ways
from .widget_timing import time_widget

WAYS = ("python", "widget", "command")
HEADER = ("Feature", "Rows", "Obvious way", "Python", "Widget", "Longest stall", "Command line")
#: A widget that takes longer than this many seconds is timed only once.
QUICK = 1.0


def find_cases(wanted: Collection[str]) -> dict[str, Callable[[Events], Ways]]:
    """The cases with these names or in these modules; all of them if none is named."""
    cases = {}
    for area in iter_modules(breadth_cases.__path__):
        for name, case in vars(import_module(f"{breadth_cases.__name__}.{area.name}")).items():
            short = name.removeprefix("case_")
            if short != name and (not wanted or short in wanted or area.name in wanted):
                cases[short] = case
    return cases


def _process_seconds(*arguments: object) -> float:
    command = [sys.executable, *map(str, arguments)]
    finished, seconds = report.timed(lambda: subprocess.run(command, capture_output=True))
    if finished.returncode:
        raise RuntimeError(finished.stderr.decode())
    return seconds


@cache
def _script_start(parquet: Path) -> float:
    """What an obvious script spends before its job: importing and reading."""
    source = f"import pandas, sklearn.ensemble; pandas.read_parquet({str(parquet)!r})"
    return _process_seconds("-c", source)


def _beside(seconds: float, obvious: float) -> str:
    return f"{report.duration(seconds)} ({seconds / obvious:.2f}×)"


def _command_cell(ways: Ways, events: Events, obvious: float) -> str:
    ours = ("-m", "orangecontrib.separation.cli")
    if ways.command:
        return _beside(_process_seconds(*ours, *ways.command), _process_seconds("-c", ways.script))
    wired = ways.widget
    if not wired or wired.start or len(wired.inputs) != 1 or wired.inputs[0][1] is not events.table:
        return ""
    flow = Flow()
    file, widget = flow.file(events.pickled.name), flow.add(wired.name, **wired.settings)
    flow.link(file, widget, "Data", wired.inputs[0][0])
    seconds = _process_seconds(*ours, "run", flow.save(events.folder / "command.ows"))
    return _beside(seconds, _script_start(events.parquet) + obvious)


def measure(ways: Ways, events: Events, chosen: Collection[str]) -> list[str]:
    """The cells of one row of the table."""
    obvious = report.best_timed(ways.obvious)[1]
    python = widget = stall = command = ""
    if ways.python and "python" in chosen:
        python = _beside(report.best_timed(ways.python)[1], obvious)
    if ways.widget and "widget" in chosen:
        time = time_widget(ways.widget, events.folder)
        if time.seconds < QUICK:
            time = time_widget(ways.widget, events.folder)
        widget, stall = _beside(time.seconds, obvious), report.duration(time.longest_stall)
    if "command" in chosen:
        command = _command_cell(ways, events, obvious)
    return [f"{ways.obvious_name}: {report.duration(obvious)}", python, widget, stall, command]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--rows", type=int, nargs="+", default=[1000, 1_000_000])
    parser.add_argument("--ways", choices=WAYS, nargs="+", default=WAYS)
    parser.add_argument("--save", action="store_true", help="put the table into the docs")
    args = parser.parse_args()
    cases = find_cases(args.cases)
    if not cases:
        parser.error(f"The cases are: {', '.join(find_cases(()))}")
    warnings.simplefilter("ignore", SeparationWarning)
    lines = []
    for rows in args.rows:
        with tempfile.TemporaryDirectory() as folder:
            events = Events(rows, Path(folder))
            for name, case in cases.items():
                cells = measure(case(events), events, args.ways)
                lines.append([name.replace("_", " "), f"{rows:,}", *cells])
                print(*lines[-1], sep=" | ", file=sys.stderr)
    report.publish("breadth", report.table(HEADER, sorted(lines, key=lambda line: line[0])))


if __name__ == "__main__":
    main()
