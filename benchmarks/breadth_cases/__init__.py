"""The cases of the breadth benchmark: one module per area, one function per feature.

    def case_apply_threshold(events: Events) -> Ways:
        model = ...  # what is prepared here is not timed
        return Ways(
            obvious=lambda: np.asarray(scores) >= 0.5,
            obvious_name="NumPy",
            python=lambda: threshold(events.table),
            widget=Wired("Apply Threshold", [("Data", events.table), ("Model", model)]),
            command=["apply", model_file, events.parquet, "-o", events.folder / "out.parquet"],
            script=f"import pandas; pandas.read_parquet({str(events.parquet)!r})...",
        )

``Events``, ``Ways`` and ``Wired`` are in ``benchmarks.ways``. Each way is called several times.
"""
