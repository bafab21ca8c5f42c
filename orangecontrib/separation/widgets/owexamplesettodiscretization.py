"""The Example Set to Discretization widget."""

from collections.abc import Callable

from Orange.data import Table
from Orange.widgets import gui
from Orange.widgets.settings import Setting
from Orange.widgets.widget import Input, Output

from ..learners.binning.discretization import Discretization
from .base import icon
from .controls.column_choice import KEEP_FEATURE
from .edges_base import EdgesWidget
from .tasks.job import Job


class OWExampleSetToDiscretization(EdgesWidget):
    name = "Example Set to Discretization"
    description = "Turn a table of one row of edges back into bins, and apply them to data."
    icon = icon("example-set-to-discretization")
    priority = 120
    keywords = "example set 2 discretization model, exampleset2discretizationmodel, edges, merge"

    class Inputs:
        edges = Input("Data", Table, default=True)
        data = Input("Data to bin", Table)

    class Outputs:
        discretization = Output("Discretization", Discretization, default=True)
        data = Output("Data", Table)

    settings_version = 1
    hint = "Connect a table with one row of edges."

    keep_feature = Setting(False)

    def __init__(self) -> None:
        super().__init__()
        self.edges: Table | None = None
        self.data: Table | None = None
        gui.checkBox(
            self.controlArea, self, "keep_feature", KEEP_FEATURE, callback=self.handleNewSignals
        )

    @Inputs.edges
    def set_edges(self, edges: Table | None) -> None:
        self.edges = edges

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    def conversion(self) -> Callable[[Job], object] | None:
        edges, data, keep_feature = self.edges, self.data, self.keep_feature

        def task(job: Job) -> tuple[Discretization, Table | None]:
            discretization = Discretization.from_table(edges)
            job(0.1)
            binned = None if data is None else discretization(data, keep_feature=keep_feature)
            return discretization, binned

        return None if edges is None else task

    def on_done(self, result: tuple[Discretization, Table | None]) -> None:
        self.show_edges(result[0])
        self.Outputs.discretization.send(result[0])
        self.Outputs.data.send(result[1])
