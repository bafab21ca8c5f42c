"""ROOT files: TTree and RNTuple."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import awkward as ak
import numpy as np
import uproot

from .raw import VECTOR, Array, Chunk, RawTable, Tables

_UNREADABLE = "is an object that only ROOT can read"


@contextmanager
def open_tables(path: Path) -> Iterator[Tables]:
    # Given a name, uproot would take what follows a colon for an object, or the whole for a URL.
    with path.open("rb") as handle, uproot.open(handle, array_cache=None) as file:
        if file.file.fEND > path.stat().st_size:
            raise EOFError(f"its header announces {file.file.fEND:,} bytes")
        tables: Tables = {}
        for name, kind in file.classnames(cycle=False).items():
            if kind in ("TTree", "TNtuple", "TNtupleD"):
                tables[name] = partial(_tree, file, name)
            elif kind.endswith("::RNTuple"):
                tables[name] = partial(_ntuple, file, name)
        yield tables


def _tree(file: Any, name: str) -> RawTable:
    tree = file[name]
    leaves = {path: branch for path, branch in tree.iteritems() if not branch.branches}
    uses = Counter(branch.name for branch in leaves.values())
    branches = {
        branch.name if uses[branch.name] == 1 else path.replace("/", "."): branch
        for path, branch in leaves.items()
    }

    def read(names: Sequence[str], rows: int) -> Iterator[Chunk]:
        wanted = {id(branches[name]) for name in names}
        ends = tree.common_entry_offsets(filter_branch=lambda branch: id(branch) in wanted)
        for start, stop in _ranges(ends, tree.num_entries, rows):
            yield {
                name: branches[name].array(entry_start=start, entry_stop=stop, library="np")
                for name in names
            }

    fields = {name: _probe(branch, tree.num_entries) for name, branch in branches.items()}
    return RawTable(fields, tree.num_entries, read)


def _probe(branch: Any, n_rows: int) -> Array | str:
    interpretation = branch.interpretation
    if isinstance(interpretation, uproot.AsJagged) or "vector" in branch.typename:
        return VECTOR
    if branch.num_entries != n_rows:
        return f"has {branch.num_entries:,} entries, and the tree {n_rows:,}"
    if isinstance(interpretation, uproot.AsStrings):
        return np.empty(0, object)
    if isinstance(interpretation, uproot.AsStridedObjects):
        return _UNREADABLE
    if isinstance(interpretation, uproot.interpretation.numerical.Numerical):
        return np.empty(0, interpretation.to_dtype)
    return _UNREADABLE


def _ntuple(file: Any, name: str) -> RawTable:
    ntuple = file[name]
    numbers = {field.name: field.field_id for field in ntuple.fields}

    def only(names: Sequence[str]) -> Callable[[Any], bool]:
        wanted = {numbers[name] for name in names}  # uproot reads a dot or * in a name as syntax
        return lambda field: field.field_id in wanted

    def columns(records: ak.Array, names: Sequence[str]) -> dict[str, Array | str]:
        return {name: ak.to_arrow(records[name], extensionarray=False) for name in names}

    def probe(names: list[str]) -> dict[str, Array | str]:
        try:
            form = ntuple.to_akform(filter_field=only(names))[0]
            return columns(ak.Array(form.length_zero_array()), names)
        except (NotImplementedError, LookupError, TypeError, ValueError):
            if len(names) < 2:
                return dict.fromkeys(names, _UNREADABLE)
            return probe(names[: len(names) // 2]) | probe(names[len(names) // 2 :])

    def read(names: Sequence[str], rows: int) -> Iterator[Chunk]:
        ends = [cluster.num_first_entry for cluster in ntuple.cluster_summaries]
        for start, stop in _ranges(ends, ntuple.num_entries, rows):
            records = ntuple.arrays(filter_field=only(names), entry_start=start, entry_stop=stop)
            yield columns(records, names)

    return RawTable(probe(list(numbers)), ntuple.num_entries, read)


def _ranges(ends: Sequence[int], n_rows: int, rows: int) -> Iterator[tuple[int, int]]:
    """Ranges of about ``rows`` entries that end where compressed blocks do, if any is near.

    A block that a range only touches is unpacked whole, so it would be unpacked many times.
    """
    blocks = np.unique([*ends, n_rows])
    bounds = [0]
    while bounds[-1] < n_rows:
        target = min(bounds[-1] + rows, n_rows)
        bounds.append(min(int(blocks[np.searchsorted(blocks, target)]), bounds[-1] + 8 * rows))
    return pairwise(bounds)
