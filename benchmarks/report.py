"""Timing, and the tables that benchmarks print and save."""

import re
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, TypeVar

Result = TypeVar("Result")

PAGE = Path(__file__).parents[1] / "docs" / "benchmarks.md"


def timed(job: Callable[[], Result], repeats: int = 1) -> tuple[Result, float]:
    """The job's result, and the shortest of its run times in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - start)
    return result, min(times)


def best_timed(job: Callable[[], Result]) -> tuple[Result, float]:
    """Like ``timed``: the best of three runs, or a single run that takes over a second."""
    result, first = timed(job)
    return result, first if first > 1 else min(first, timed(job, repeats=2)[1])


def _with_peak(job: Callable[..., Result], *arguments: Any) -> tuple[Result, str]:
    result, status = job(*arguments), Path("/proc/self/status")
    peak = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return result, f"{int(peak[1]) // 1024} MB" if peak else "not measured"


def in_own_process(job: Callable[..., Result], *arguments: Any) -> tuple[Result, str]:
    """The job's result in a new process, and its peak memory where the system tells it."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_with_peak, job, *arguments).result()


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A Markdown table."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def publish(name: str, *parts: str) -> None:
    """Print a benchmark's figures and, with ``--save``, put them into their place in the docs."""
    text = "\n\n".join(parts)
    print(text, flush=True)
    if "--save" in sys.argv:
        block = f"<!-- {name} -->\n{text}\n<!-- /{name} -->"
        marked = re.compile(f"<!-- {re.escape(name)} -->.*?<!-- /{re.escape(name)} -->", re.DOTALL)
        page = PAGE.read_text("utf-8")
        page = marked.sub(lambda _: block, page) if marked.search(page) else f"{page}\n{block}\n"
        PAGE.write_text(page, "utf-8")
