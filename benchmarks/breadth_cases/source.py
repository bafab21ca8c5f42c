"""Samples and held-out sets from a file, and row filters."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.model_selection import train_test_split

from orangecontrib.separation import EventSource
from orangecontrib.separation.events.filters import passes_filter

from ..ways import Events, Ways, Wired

FILTER = "size > 100 and zenith < 45"


def case_event_source(events: Events) -> Ways:
    path, size = events.parquet, min(10_000, events.rows // 2)

    def obvious() -> object:
        frame = pd.read_parquet(path).query(FILTER)
        training, held_out = train_test_split(frame, test_size=0.2, stratify=frame["class"])
        return training.sample(size), train_test_split(held_out, test_size=0.5)

    def python() -> object:
        path.touch()  # so that an earlier run's converted copy doesn't count
        source = EventSource(path, target="class", row_filter=FILTER)
        return source.sample(size, 0), source.validation_set(), source.test_set()

    def open_file(widget: Any) -> None:
        path.touch()
        widget.set_location(str(path))

    settings = {"row_filter": FILTER, "sample_size": size}
    return Ways(
        obvious, "pandas", python, Wired("Event Source", settings=settings, start=open_file)
    )


def case_row_filter(events: Events) -> Ways:
    frame, batch = events.frame, pa.record_batch(events.frame)
    return Ways(
        lambda: np.asarray(frame.eval(FILTER)), "pandas", lambda: passes_filter(FILTER, batch)
    )
