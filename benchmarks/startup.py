"""What the add-on adds to Orange's start, and to the first fit in a process.

python -m benchmarks.startup
"""

import os
import subprocess
import sys
import tempfile

from . import report

# The canvas caches widget descriptions, but imports our widgets whenever that cache is stale.
DISCOVERY = """
import time
import AnyQt.QtWebEngineWidgets
from AnyQt.QtWidgets import QApplication
from Orange.canvas.config import Config
from orangecanvas.registry import WidgetRegistry

application, registry = QApplication(["startup", "-platform", "offscreen"]), WidgetRegistry()
for name in ("Orange3", "Orange3-Separation"):
    points = [point for point in Config.widgets_entry_points() if point.dist.name == name]
    start = time.perf_counter()
    Config.widget_discovery(registry).run(points)
    print(time.perf_counter() - start)
"""
FIRST_FIT = """
import time
from orangecontrib.separation import Ada2BoostLearner, simulate_showers

showers, times = simulate_showers(2000, 0), []
for _ in range(2):
    start = time.perf_counter()
    Ada2BoostLearner(iterations=10)(showers)(showers)
    times.append(time.perf_counter() - start)
print(times[0] - times[1])
"""


def seconds_of(source: str, **environment: str) -> list[float]:
    """The times that a new process prints."""
    printed = subprocess.check_output([sys.executable, "-c", source], env=os.environ | environment)
    return [float(line) for line in printed.split()]


def main() -> None:
    stock, ours = map(min, zip(*(seconds_of(DISCOVERY) for _ in range(3)), strict=True))
    with tempfile.TemporaryDirectory() as cache:
        (compiling,), (loading,) = (seconds_of(FIRST_FIT, NUMBA_CACHE_DIR=cache) for _ in range(2))
    times = {
        "Discovering Orange's own widgets": stock,
        "Discovering the add-on's widgets": ours,
        "Wait in the first fit after installing": compiling,
        "Wait in the first fit of a later process": loading,
    }
    rows = [(step, f"{seconds:.2f} s") for step, seconds in times.items()]
    report.publish("startup", report.table(("Step", "Time"), rows))


if __name__ == "__main__":
    main()
