"""Whatever came before, a widget ends as a new one with the same inputs would."""

import random
from pkgutil import resolve_name

import numpy as np
import pyarrow.parquet
import pytest
from AnyQt.QtCore import QEvent
from AnyQt.QtWidgets import QApplication, QLabel, QTableView
from Orange.base import Learner, Model
from Orange.classification import NaiveBayesLearner
from Orange.data import ContinuousVariable, Domain, Table
from Orange.evaluation import CrossValidation, Results
from Orange.preprocess import Discretize, Normalize
from Orange.preprocess.preprocess import Preprocess
from orangewidget.tests.base import DummySignalManager
from orangewidget.utils.signals import MultiInput, notify_input_helper, summarize
from pyqtgraph import PlotWidget

import orangecontrib.separation as sep
from orangecontrib.separation.cli.discovery import all_widgets
from orangecontrib.separation.cli.workflow import process_events
from orangecontrib.separation.events.conversion import to_arrow

pytestmark = pytest.mark.filterwarnings("ignore::orangecontrib.separation.SeparationWarning")

WIDGETS = {w.name: w.qualified_name for w in all_widgets().widgets("Separation") if w.inputs}
QUICK = {"iterations": 3, "folds": 2, "sample_size": 100, "speculative_rounds": 0}
NEW = sep.simulate_showers(300, 1)


@pytest.fixture(scope="module")
def values(tmp_path_factory):
    """Per type of signal: values that work, and others that don't, or not with each other."""
    few = Domain(NEW.domain.attributes[:3], NEW.domain.class_var, NEW.domain.metas)
    train, new, iris = (
        sep.simulate_showers(300, 0).transform(few),
        NEW.transform(few),
        Table("iris"),
    )
    bayes, bins = NaiveBayesLearner(), sep.Discretization("zenith", [20, 35])
    model, path = bayes(train), tmp_path_factory.mktemp("events") / "showers.parquet"
    scored = bins(new).add_column(ContinuousVariable("gammaness"), model(new, 1)[:, 0], True)
    pyarrow.parquet.write_table(to_arrow(new), path)
    unlabelled = new.transform(Domain(few.attributes))
    return {
        Table: [scored, bins(train), iris, unlabelled, new[:0], Discretize()(iris)],
        "edges": [bins.to_table(), sep.Discretization("zenith", [30]).to_table(), iris],
        Learner: [bayes, sep.StumpLearner()],
        Model: [model, bayes(iris), sep.RecallLearner(bayes, "gamma")(train)],
        Preprocess: [Normalize()],
        Results: [CrossValidation(k=2, store_data=True)(data, [bayes]) for data in (train, iris)],
        sep.Discretization: [bins, sep.Discretization("petal width", [1])],
        sep.Threshold: [sep.choose_cut(sep.Scored.from_model(model, new)).threshold],
        sep.EventSource: [
            sep.EventSource(path, target="class", metas=["zenith"]).prepare(),
            sep.EventSource(path.with_name("gone.parquet")),
        ],
    }


class Wiring:
    """A widget whose inputs can be set one at a time, as the canvas does."""

    def __init__(self, name):
        widget_class = resolve_name(WIDGETS[name])
        self.signals, self.given = DummySignalManager(), {}
        settings = {key: value for key, value in QUICK.items() if hasattr(widget_class, key)}
        self.widget = widget_class.__new__(
            widget_class, signal_manager=self.signals, stored_settings=settings
        )
        self.widget.__init__()
        self.inputs = self.widget.get_signals("inputs")

    def give(self, signal, value):
        if value is not None or signal.name in self.given:
            closing = value is None and isinstance(signal, MultiInput)
            sent = signal.closing_sentinel if closing else value
            notify_input_helper(signal, self.widget, sent, key=0, index=0)
            self.widget.handleNewSignals()
        self.given = {k: v for k, v in (self.given | {signal.name: value}).items() if v is not None}

    def state(self):
        """What the user and the next widgets get to see, once the work is done."""
        widget = self.widget
        while widget.task is not None:
            process_events(2)
        sent = {
            output.name: self.signals.outputs.get((widget, output.name))
            for output in widget.get_signals("outputs")
        }
        widget.create_report_html()
        return {
            "outputs": {name: content(value) for name, value in sent.items()},
            "messages": sorted(
                str(m).split() for group in widget.message_groups for m in group.active
            ),
            "result": widget.result_text(),
            "labels": [label.text() for label in area(widget).findChildren(QLabel)],
            "rows": [view.model().rowCount() for view in widget.findChildren(QTableView)],
            "curves": [len(plot.listDataItems()) for plot in widget.findChildren(PlotWidget)],
        }

    def close(self):
        self.widget.onDeleteWidget()
        self.widget.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.DeferredDelete)


def area(widget):
    return widget.mainArea if widget.want_main_area else widget.controlArea


def content(value):
    if value is None:
        return None
    assert summarize(value).summary is not None
    if isinstance(value, Table):
        untimed = [i for i, v in enumerate(value.domain.attributes) if "time" not in v.name]
        return str(value.domain), np.nan_to_num(value.X[:, untimed]).round(9).tolist()
    if isinstance(value, Model):
        return value.name, str(value.domain)
    return value.name if isinstance(value, Learner) else str(value)


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 6))]
)
@pytest.mark.parametrize("name", WIDGETS)
def test_no_order_of_inputs_leaves_anything_stale(name, seed, values):
    chance, used, filled = random.Random(seed), Wiring(name), False

    def choices(signal):
        takes_edges = signal.name == "Candidates" or signal.handler == "set_edges"
        return values["edges" if takes_edges else signal.type]

    def check():
        new = Wiring(name)
        for signal in new.inputs:
            new.give(signal, used.given.get(signal.name))
        expected = new.state()
        new.close()
        assert used.state() == expected, used.given
        assert not any(words[0].endswith("Error:") for words in expected["messages"]), used.given
        return any(expected["outputs"].values())

    for signal in chance.sample(used.inputs, len(used.inputs)):
        used.give(signal, choices(signal)[0])
        filled |= check()
    for step in range(24):
        signal = chance.choice(used.inputs)
        used.give(signal, None if chance.random() < 0.35 else chance.choice(choices(signal)))
        if chance.random() < 0.5:
            process_events(chance.randrange(10))
        if step % 4 == 3:
            check()
    for signal in chance.sample(used.inputs, len(used.inputs)):
        used.give(signal, None)
    check()
    used.close()
    assert filled
