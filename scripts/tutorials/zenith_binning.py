"""The thesis's workflow: candidate edges, a search among them, and one model per bin."""

from Orange.widgets.evaluate.owtestandscore import OWTestAndScore

from ..flow import Flow

NUMBER = 5


def build() -> Flow:
    flow = Flow(
        "One Model per Zenith Bin",
        "Shower images drift with the zenith angle. Search for the edges at which a model per "
        "bin does best, and compare it with one model on new events. The showers are simulated "
        "toy events.",
    )
    events = flow.file("simulated-showers.csv", at=(60, 330), title="Simulated showers")
    split = flow.add("Data Sampler", at=(200, 330), sampleSizePercentage=70, stratify=True)
    binning = flow.add(
        "Discretize by Binning", (370, 170), column="zenith", n_bins=10, scale="1/cos² of degrees"
    )
    to_row = flow.add("Discretization to Example Set", at=(560, 170))
    base = flow.add("Naive Bayes", at=(560, 600))
    search = flow.add("Optimize Selection", at=(760, 290))
    from_row = flow.add("Example Set to Discretization", at=(990, 170))
    combined = flow.add("Combined Model on Clusters", (1130, 400), learner_name="One per bin")
    compare = flow.add("Test and Score", at=(1290, 540), resampling=OWTestAndScore.TestOnTest)

    flow.link(events, split)
    for sink in (binning, search, combined, compare):
        flow.link(split, sink, "Data Sample", "Data")
    flow.link(split, compare, "Remaining Data", "Test Data")
    flow.link(binning, to_row, "Discretization")
    flow.link(to_row, search, "Data", "Candidates")
    flow.link(search, from_row, "Selected Candidates", "Data")
    flow.link(from_row, combined, "Discretization")
    for sink in (search, combined, compare):
        flow.link(base, sink, "Learner")
    flow.link(combined, compare, "Learner")

    flow.note("1. Ten bins of equal width in 1/cos²(zenith) give nine candidates.", (270, 60), 190)
    flow.note("2. As a row with a column per edge, they are selected like features.", (500, 60))
    flow.note("3. The edges that help become bins again, each with its own model.", (900, 60))
    flow.note("4. On the events set aside, the bins beat one model.", (1170, 610), height=70)
    return flow
