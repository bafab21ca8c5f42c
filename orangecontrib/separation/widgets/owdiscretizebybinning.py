"""The Discretize by Binning widget."""

from collections.abc import Callable
from functools import partial
from html import escape

from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..core.edges import MAX_BINS, parse_edges
from ..core.errors import InputError
from ..learners.binning.discretization import Discretization
from ..learners.binning.guesses import numeric_columns
from ..learners.binning.histogram import ClassHistogram, class_histogram
from .base import SeparationWidget, icon
from .controls.column_choice import KEEP_FEATURE, ColumnChoice
from .controls.form import Form
from .plots.bins import BinsPlot
from .summaries import described
from .tasks.job import Job
from .views.text import text_label

WIDTH, FREQUENCY, TYPED = METHODS = ("Equal width", "Equal frequency", "Typed edges")
SCALES = {"The column": None, "1/cos² of degrees": "degrees", "1/cos² of radians": "radians"}


class OWDiscretizeByBinning(SeparationWidget):
    name = "Discretize by Binning"
    description = "Divide a feature or a meta, such as the zenith angle, into bins."
    icon = icon("discretize-by-binning")
    priority = 100
    keywords = "discretize by binning, discretize by frequency, bins, edges, zenith, histogram"

    class Inputs:
        data = Input("Data", Table)

    class Outputs:
        data = Output("Data", Table, default=True)
        discretization = Output("Discretization", Discretization)

    graph_name = "plot.plotItem"
    settings_version = 1

    column = Setting("", schema_only=True)
    method = Setting(WIDTH)
    n_bins = Setting(4)
    scale = Setting("The column", schema_only=True)
    typed_edges = Setting("", schema_only=True)
    keep_feature = Setting(False)
    auto_apply = Setting(True)

    def __init__(self) -> None:
        super().__init__()
        self.data: Table | None = None
        self.histogram: ClassHistogram | None = None
        changed = self.settings_changed
        box = gui.vBox(self.controlArea, "Column")
        self.choice = ColumnChoice(box, self, changed)
        gui.checkBox(box, self, "keep_feature", KEEP_FEATURE, callback=changed)
        form = Form(self, "Bins", changed)
        form.choice("Method", "method", METHODS)
        form.number("Bins", "n_bins", 1, MAX_BINS)
        form.choice("Linear in", "scale", SCALES)
        form.text("Inner edges", "typed_edges", "20, 30, 42.5")
        gui.rubber(self.controlArea)
        gui.auto_apply(self.buttonsArea, self, "auto_apply", commit=self.commit)
        self.plot = BinsPlot()
        self.mainArea.layout().addWidget(self.plot, 1)
        self.summary = text_label(self.mainArea)
        self._enable_controls()
        self.clear_view()

    def _enable_controls(self) -> None:
        self.controls.n_bins.setEnabled(self.method != TYPED)
        self.controls.scale.setEnabled(self.method == WIDTH)
        self.controls.typed_edges.setEnabled(self.method == TYPED)

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data
        self.choice.offer([] if data is None else numeric_columns(data.domain))
        self.commit.now()

    def settings_changed(self) -> None:
        self._enable_controls()
        self.commit.deferred()

    def _placing(self, data: Table) -> Callable[[], Discretization]:
        """What finds the edges that the settings describe."""
        column = data.domain[self.choice.name("The data has no numeric feature or meta to bin.")]
        if self.method == FREQUENCY:
            return partial(Discretization.equal_frequency, data, column, self.n_bins)
        if self.method == WIDTH:
            angle = SCALES[self.scale]
            return partial(Discretization.equal_width, data, column, self.n_bins, angle=angle)
        if not (edges := parse_edges(self.typed_edges)):
            raise InputError("Type the inner edges, such as 20, 30, 42.5.")
        return partial(Discretization, column, edges)

    @gui.deferred
    def commit(self) -> None:
        self.reset()
        self.clear_outputs()
        data, keep_feature = self.data, self.keep_feature
        if data is None:
            return
        try:
            place = self._placing(data)
        except InputError as error:
            self.fail(error)
            return

        def task(job: Job) -> tuple[ClassHistogram, Table]:
            discretization = place()
            job(0.3)
            binned = discretization(data, keep_feature=keep_feature)
            job(0.7)
            return class_histogram(binned, discretization), binned

        self.run(task)

    def clear_view(self) -> None:
        self.histogram = None
        self.plot.show_histogram(None)
        self.summary.setText("Connect data to bin." if self.data is None else "")

    def on_done(self, result: tuple[ClassHistogram, Table]) -> None:
        histogram, binned = result
        self.histogram, per_bin = histogram, histogram.events_per_bin
        self.plot.show_histogram(histogram)
        self.summary.setText(self.result_text())
        notes = []
        if self.method == FREQUENCY and len(per_bin) < self.n_bins:
            notes.append(f"Tied values allow only {len(per_bin):,} bins.")
        if not per_bin.all():
            notes.append(f"{(per_bin == 0).sum():,} of {len(per_bin):,} bins are empty.")
        if histogram.missing:
            notes.append(f"{histogram.missing:,} rows have no value, and so no bin.")
        self.show_notes(notes)
        self.Outputs.data.send(binned)
        self.Outputs.discretization.send(histogram.discretization)

    def result_text(self) -> str:
        """The edges, and how full the bins are."""
        if self.histogram is None:
            return ""
        per_bin = self.histogram.events_per_bin
        sizes = " to ".join(f"{size:,}" for size in sorted({per_bin.min(), per_bin.max()}))
        return (
            f"Edges of {described(self.histogram.discretization)}\n"
            f"{len(per_bin):,} bins of {sizes} events"
        )

    def send_report(self) -> None:
        scale = self.method == WIDTH and SCALES[self.scale] and self.scale
        self.report_items([("Method", self.method), ("Linear in", scale or False)])
        if self.histogram is not None:
            self.report_paragraph(escape(self.result_text()).replace("\n", "<br/>"))
            self.report_plot()
