"""The training and test events of each fold, from a table or from an event source."""

from collections.abc import Iterable, Mapping
from copy import copy
from typing import Any

import numpy as np
from Orange.base import Learner
from Orange.data import Domain, Table
from Orange.data.util import get_unique_names_duplicates

from ...core.errors import InputError, check_count
from ...core.splits import fold_numbers
from ...events.groups import group_numbers
from ..cuts.signal import default_signal, signal_index
from ..tables import target_problem, weights_of, with_known_target
from .parameters import parameters_of, with_parameters

#: A number of training events, or None for all of them.
Size = int | None

#: The most values (events times columns) that a job loads from a source without being told a size.
MOST_LOADED = 500_000_000


class DataSet:
    """Events to sweep over. It goes to each worker once."""

    #: The number of training events that the size None stands for.
    full_size: int

    def __init__(
        self, name: str, domain: Domain, sizes: list[Size], signal: str | None, seed: int
    ) -> None:
        if problem := target_problem(domain):
            raise InputError(problem)
        self.name, self.domain, self.sizes, self.seed = name, domain, sizes, seed
        target = domain.class_var
        self.signal = signal_index(target, default_signal(target) if signal is None else signal)
        self.notes: list[str] = []

    def _check_sizes(self, available: int, where: str) -> None:
        if (largest := max(size or 0 for size in self.sizes)) > available:
            raise InputError(
                f"The training size {largest:,} is more than the {available:,} training events "
                f"{where} '{self.name}'. Use a smaller size."
            )

    def for_local_workers(self) -> "DataSet":
        """What goes to the processes that are started on this computer."""
        return self

    def identity(self) -> tuple[Any, ...]:
        """All that decides which events a fold has and how they are scored."""
        raise NotImplementedError

    def check_learner(self, learner: Learner) -> None:
        """Refuse a learner that can't be given these events."""

    def training(self, learner: Learner, size: Size, fold: int) -> tuple[Learner, Any, int]:
        """The learner for this fold, what it is fitted on, and how many events that is."""
        raise NotImplementedError

    def test(self, fold: int) -> Table:
        """The events on which the fold's model is scored."""
        raise NotImplementedError


def _arrival_order(y: np.ndarray, groups: np.ndarray | None, seed: int) -> np.ndarray:
    """A number per row, equal within a group, such that the lowest keep the class shares."""
    units = len(y) if groups is None else len(np.unique(groups))
    # With a fold for each row or group, the folds are a shuffle that is sorted by class.
    places = fold_numbers(y, groups, units, seed)
    classes = np.empty(units, np.intp)
    classes[places] = y
    counts = np.bincount(classes[by_class := np.argsort(classes, kind="stable")])
    due = np.concatenate([np.arange(count) / count for count in counts if count])
    turns = np.empty(units, np.int32)
    turns[by_class[np.argsort(due, kind="stable")]] = np.arange(units)
    return turns[places]


class TableFolds(DataSet):
    """Stratified cross-validation. The rows of a group stay together, in every size too."""

    def __init__(
        self, name: str, data: Table, sizes: list[Size], folds: int, signal: str | None, seed: int
    ) -> None:
        super().__init__(name, data.domain, sizes, signal, seed)
        self.data, self.notes = with_known_target(data)
        y, groups = self.data.Y.astype(np.int16), group_numbers(self.data)
        self.folds = fold_numbers(y, groups, folds, seed)
        self._check_classes(y == self.signal, folds)
        self.full_size = round(len(y) * (folds - 1) / folds)
        self._check_sizes(len(y) - int(np.bincount(self.folds).max()), "in a fold of")
        self.subsets: dict[tuple[Size, int], np.ndarray] = {}
        for fold in range(folds) if any(sizes) else ():
            rows = np.flatnonzero(self.folds != fold)
            turns = _arrival_order(y[rows], groups if groups is None else groups[rows], seed + fold)
            totals = np.cumsum(np.bincount(turns))
            for size in filter(None, sizes):
                whole = max(1, int(np.searchsorted(totals, size, "right")))
                self.subsets[size, fold] = np.packbits(turns < whole)

    def _check_classes(self, is_signal: np.ndarray, folds: int) -> None:
        weights = weights_of(self.data)
        totals = np.bincount(2 * self.folds + is_signal, weights, 2 * folds)
        if not totals.all():
            signal = self.domain.class_var.values[self.signal]
            raise InputError(
                f"'{self.name}' has too few events of '{signal}', or of the other classes, for "
                f"{folds} folds: each needs both. Use fewer folds or more data."
            )

    def identity(self) -> tuple[Any, ...]:
        return self.data, self.folds, self.signal, self.seed

    def training(self, learner: Learner, size: Size, fold: int) -> tuple[Learner, Table, int]:
        rows = np.flatnonzero(self.folds != fold)
        if size:
            rows = rows[np.unpackbits(self.subsets[size, fold], count=len(rows)).view(bool)]
        return learner, self.data[rows], len(rows)

    def test(self, fold: int) -> Table:
        return self.data[np.flatnonzero(self.folds == fold)]


class SourceRepeats(DataSet):
    """Each repeat draws with another seed, and all are scored on the source's test set."""

    def __init__(
        self, name: str, source: Any, sizes: list[Size], signal: str | None, seed: int
    ) -> None:
        super().__init__(name, source.domain, sizes, signal, seed)
        self.source, self.notes = source, list(source.notes)
        self.full_size = int(source.class_counts.sum())
        self._check_sizes(self.full_size, "of")
        if not len(source.test_set(limit=2)):
            raise InputError(f"'{name}' has no test set. Hold out a share of its events.")
        self._test: Table | None = None
        self._password: str | None = None

    def for_local_workers(self) -> "SourceRepeats":
        """This process's own children are also told a password that was given in the address."""
        local = copy(self)
        local._password = self.source._password
        return local

    def __getstate__(self) -> dict[str, Any]:
        """A worker gets the source's address and fetches the events itself."""
        return vars(self) | {"_test": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if self._password:
            for source in filter(None, (self.source, self.source._whole)):
                source._password = self._password

    def identity(self) -> tuple[Any, ...]:
        return self.source, self.signal, self.seed

    def check_learner(self, learner: Learner) -> None:
        loads_all = None in self.sizes and not getattr(learner, "accepts_sources", False)
        if loads_all and self.full_size * len(self.domain) > MOST_LOADED:
            raise InputError(
                f"{learner.name} would load all {self.full_size:,} training events of "
                f"'{self.name}'. Give training sizes."
            )

    def training(self, learner: Learner, size: Size, fold: int) -> tuple[Learner, Any, int]:
        own_seed = parameters_of(learner).get("random_state")
        if fold and isinstance(own_seed, int):
            learner = with_parameters(learner, {"random_state": own_seed + fold})
        if size is None and getattr(learner, "accepts_sources", False):
            return learner, self.source, self.full_size
        sample = self.source.sample(size or self.full_size, self.seed + fold)
        return learner, sample, len(sample)

    def test(self, fold: int) -> Table:
        if self._test is None:
            self._test = self.source.test_set()
        return self._test


def _checked_sizes(sizes: Any) -> list[Size]:
    if sizes is None:
        return [None]
    if isinstance(sizes, str) or not isinstance(sizes, Iterable) or not (listed := list(sizes)):
        raise InputError(f"Give the sizes as a list, such as [1000, 10000], not {sizes!r}.")
    for size in listed:
        if size is not None:
            check_count("A training size", size, 2)
    return [size and int(size) for size in listed]


def _name_of(data: Any) -> str:
    if hasattr(data, "settings"):
        return data.settings.name
    return getattr(data, "name", None) or "events"


def data_sets_of(data: Any, sizes: Any, folds: int, signal: str | None, seed: int) -> list[DataSet]:
    """The checked data sets for a table or a source, or for a list or dict of them."""
    if isinstance(data, Mapping):
        names, parts = [str(name) for name in data], list(data.values())
    else:
        parts = list(data) if isinstance(data, list | tuple) else [data]
        names = [_name_of(part) for part in parts]
    if not parts:
        raise InputError("There is no data to sweep over.")
    sizes = _checked_sizes(sizes)
    check_count("The number of folds", folds, 1)
    check_count("The seed", seed, 0)
    data_sets: list[DataSet] = []
    for name, part in zip(get_unique_names_duplicates(names), parts, strict=True):
        if isinstance(part, Table):
            data_sets.append(TableFolds(name, part, sizes, folds, signal, int(seed)))
        elif hasattr(part, "test_set"):
            data_sets.append(SourceRepeats(name, part, sizes, signal, int(seed)))
        else:
            raise InputError(f"Give a Table or an EventSource, not a {type(part).__name__}.")
    return data_sets
