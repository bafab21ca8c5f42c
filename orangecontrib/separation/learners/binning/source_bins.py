"""The bins of an event source."""

from itertools import pairwise, product
from typing import Any

import numpy as np
from Orange.data import Table

from ...core.edges import check_varies, value_range
from ...core.errors import InputError
from ...core.progress import Progress, part_of
from .routing import By, Routing


def source_routing(by: By, source: Any, progress: Progress) -> Routing:
    """The routing for a source, with the range of each binned column over all of its events."""
    routing = Routing(by, Table.from_domain(source.domain))
    for variable, edges in zip(routing.variables, routing.edges, strict=True):
        if variable not in source.domain:
            raise InputError(
                f"'{variable.name}' is computed, but an event source is binned by a stored column."
            )
        if edges:
            low, high = np.inf, -np.inf
            for batch in source.batches([variable.name]):
                progress(0)
                values = batch.column(variable.name).to_numpy(zero_copy_only=False).astype(float)
                least, most = value_range(values[~np.isin(values, source.settings.missing)])
                low, high = min(low, least), max(high, most)
            check_varies(low, high, variable.name)
            routing.ranges[variable] = low, high
    return routing


def bin_sources(routing: Routing, source: Any, progress: Progress) -> tuple[list[Any], np.ndarray]:
    """A source for each bin, and the training events per bin and class, then those of no bin."""
    conditions = [
        [{"column": variable.name, "value": value} for value in variable.values]
        if edges is None
        else [
            {"column": variable.name, "low": low, "high": high}
            for low, high in pairwise([None, *edges, None])
        ]
        for variable, edges in zip(routing.variables, routing.edges, strict=True)
    ]
    sources, counts = [], []
    for cell in product(*conditions):
        part = source
        for condition in cell:
            part = part.restricted(**condition)
        sources.append(part.prepare(part_of(progress, 0, 0)))
        counts.append(part.class_counts)
    if routing.edges == [None]:
        check_varies(*value_range(np.flatnonzero(np.sum(counts, axis=1))), routing.name)
    return sources, np.array([*counts, source.class_counts - np.sum(counts, axis=0)], np.int64)
