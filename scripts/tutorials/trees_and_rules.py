"""Models that one can read: a C4.5 tree, a stump, 1R and PRISM."""

from ..flow import Flow

NUMBER = 3


def build() -> Flow:
    flow = Flow(
        "Trees and Rules",
        "Learn a C4.5 tree and PRISM's rules from events of the MAGIC telescope, read them, and "
        "compare them with a decision stump and 1R. Data: R. Bock, MAGIC Gamma Telescope, UCI "
        "Machine Learning Repository, CC BY 4.0.",
    )
    events = flow.file("magic.csv", at=(70, 330), title="MAGIC events")
    tree = flow.add("C4.5 Tree", at=(290, 130), min_leaf_weight=100)
    viewer = flow.add("Tree Viewer", at=(520, 130), max_tree_depth=3)
    selected = flow.add("Data Table", at=(700, 130), title="Events in the node")
    prism = flow.add(
        "Simple Rules", (290, 440), "PRISM", learner_name="PRISM", method=1, max_rules=20
    )
    stump = flow.add("C4.5 Tree", (290, 240), "Stump", learner_name="Stump", method=1)
    one_r = flow.add("Simple Rules", (290, 550), "1R", learner_name="1R", min_bucket=100)
    compare = flow.add("Test and Score", at=(520, 330), n_folds=2)

    for learner in (tree, stump, prism, one_r):
        flow.link(events, learner)
        flow.link(learner, compare, "Learner")
    flow.link(events, compare)
    flow.link(tree, viewer, "Tree")
    flow.link(viewer, selected, "Selected Data", "Data")

    flow.note("1. Leaves of at least 100 events keep the tree small.", (190, 20), height=60)
    flow.note("2. Click a node in Tree Viewer to list its events.", (500, 20), 220, 60)
    flow.note(
        "3. Open PRISM to read its rules. The first that holds decides.", (460, 480), height=70
    )
    flow.note("4. One feature is not enough: the stump and 1R fall far behind.", (600, 290))
    return flow
