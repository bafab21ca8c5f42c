"""Forward selection, judged fairly."""

from ..flow import Flow

NUMBER = 6


def build() -> Flow:
    flow = Flow(
        "Select Features",
        "Naive Bayes counts correlated features twice, so it does better with fewer. Find them by "
        "forward selection, and judge the whole procedure by cross-validation. "
        "Data: R. Bock, MAGIC Gamma Telescope, UCI Machine Learning Repository, CC BY 4.0.",
    )
    events = flow.file("magic.csv", at=(60, 200), title="MAGIC events")
    sample = flow.add("Data Sampler", at=(210, 200), sampleSizePercentage=25, stratify=True)
    base = flow.add("Naive Bayes", at=(210, 380))
    search = flow.add("Optimize Selection", at=(430, 200), method="Forward")
    reduced = flow.add("Data Table", at=(660, 80), title="Selected features")
    trace = flow.add("Data Table", at=(660, 200), title="Subsets tried")
    compare = flow.add("Test and Score", at=(660, 380), n_folds=1)

    flow.link(events, sample)
    for sink in (search, compare):
        flow.link(sample, sink, "Data Sample", "Data")
        flow.link(base, sink, "Learner")
    flow.link(search, reduced)
    flow.link(search, trace, "Trace", "Data")
    flow.link(search, compare, "Learner")

    flow.note(
        "1. The search adds the feature that helps most, until none does. Its best score is "
        "optimistic, so it also shows one from rows that it never saw.",
        (270, 40),
        260,
        110,
    )
    flow.note(
        "2. The Learner repeats the search in each fold. Testing on the reduced data instead "
        "would flatter it.",
        (740, 340),
        220,
    )
    return flow
