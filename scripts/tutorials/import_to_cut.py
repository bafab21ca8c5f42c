"""Event files into a store, boosting on draws from it, a cut, and the final figure."""

from ..flow import Flow

NUMBER = 4


def build() -> Flow:
    flow = Flow(
        "From Import to Cut",
        "Import a file of gammas and a file of hadrons into an event store, boost on working sets "
        "drawn from it, choose the cut on the validation events and check it on the test events. "
        "The events are simulated by a toy model; the same workflow takes millions of yours.",
    )
    classes = [
        {"name": label, "paths": [f"simulated-{label}.parquet"], "table": ""}
        for label in ("gamma", "hadron")
    ]
    files = flow.add("Import Events", at=(70, 260), classes=classes)
    source = flow.add(
        "Event Source", at=(270, 260), roles={"zenith": "meta"}, row_filter="size > 100"
    )
    boosting = flow.add("Bayesian Boosting (SQL)", at=(490, 140))
    chooser = flow.add("Recall Chooser", at=(690, 220))
    apply = flow.add("Apply Threshold", at=(900, 300))
    figure = flow.add("Separation Performance", at=(690, 470))

    flow.link(files, source, "Event Source")
    flow.link(source, boosting, "Event Source")
    flow.link(boosting, chooser, "Model")
    flow.link(source, chooser, "Validation Data", "Data")
    flow.link(chooser, apply, "Threshold")
    flow.link(chooser, apply, "Model")
    flow.link(source, apply, "Test Data", "Data")
    flow.link(source, figure, "Test Data", "Data")
    flow.link(boosting, figure, "Model", "Models")

    flow.note(
        "1. One list of files per class. Put in your ROOT, HDF5, Parquet or CSV files.",
        (0, 110),
        170,
    )
    flow.note(
        "2. Choose features and a filter. A tenth each is held out for validation and test.",
        (130, 370),
    )
    flow.note("3. Trains on draws, so the events need not fit in memory.", (400, 30), 220, 60)
    flow.note("4. The cut that keeps 70 % of the validation gammas.", (660, 100), 200, 60)
    flow.note("5. The final figure, on events that no choice has seen.", (770, 450), 220, 60)
    return flow
