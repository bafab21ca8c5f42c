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
    boosting = flow.add("Bayesian Boosting (SQL)", at=(480, 260))
    chooser = flow.add("Recall Chooser", at=(680, 170))
    apply = flow.add("Apply Threshold", at=(880, 10))
    figure = flow.add("Separation Performance", at=(660, 450))

    flow.link(files, source, "Event Source")
    flow.link(source, boosting, "Event Source")
    flow.link(boosting, chooser, "Model")
    flow.link(source, chooser, "Validation Data", "Data")
    flow.link(chooser, apply, "Threshold")
    flow.link(source, apply, "Test Data", "Data")
    flow.link(source, figure, "Test Data", "Data")
    flow.link(boosting, figure, "Model", "Models")

    flow.note(
        "1. One list of files per class. Put in your ROOT, HDF5, Parquet or CSV files.",
        (0, 130),
        170,
    )
    flow.note(
        "2. Choose features and a filter. A tenth each is held out for validation and test.",
        (130, 340),
    )
    flow.note("3. Trains on draws, so the events need not fit in memory.", (610, 270), 220, 60)
    flow.note("4. The cut that keeps 70 % of the validation gammas.", (750, 185), 200, 60)
    flow.note("5. The final figure, on events that no choice has seen.", (730, 430), 220, 60)
    return flow
