"""Writes the simulated event files of the tutorial "From Import to Cut".

Run as ``python -m scripts.make_example_events``.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from orangecontrib.separation import simulate_showers

FOLDER = Path(__file__).parents[1] / "tutorials"
EVENTS = 16_000


def main() -> None:
    """One file per class. As in real data, only the gammas have simulation truth."""
    data = simulate_showers(EVENTS, 4)
    for number, label in enumerate(data.domain.class_var.values):
        rows = data[number == data.Y]
        columns = {
            v.name: rows.get_column(v) for v in (*rows.domain.attributes, *rows.domain.metas)
        }
        if label == "gamma":
            columns["true_energy"] = columns["size"] / np.cos(np.radians(columns["zenith"])) ** 2
        table = pa.table({name: values.astype(np.float32) for name, values in columns.items()})
        table = table.replace_schema_metadata({"description": data.attributes["Description"]})
        path = FOLDER / f"simulated-{label}.parquet"
        pq.write_table(table, path, compression="zstd", use_dictionary=False)


if __name__ == "__main__":
    main()
