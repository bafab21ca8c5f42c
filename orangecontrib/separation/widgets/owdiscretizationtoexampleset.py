"""The Discretization to Example Set widget."""

from collections.abc import Callable

from Orange.data import Table
from Orange.widgets.widget import Input, Msg, Output

from ..learners.binning.discretization import Discretization
from .base import icon
from .edges_base import EdgesWidget
from .tasks.job import Job


class OWDiscretizationToExampleSet(EdgesWidget):
    name = "Discretization to Example Set"
    description = "Turn the edges of bins into a table of one row, to edit, save or select from."
    icon = icon("discretization-to-example-set")
    priority = 110
    keywords = (
        "discretization model 2 example set, discretizationmodel2exampleset, edges, candidates"
    )

    class Inputs:
        discretization = Input("Discretization", Discretization, default=True)
        data = Input("Data", Table)

    class Outputs:
        data = Output("Data", Table)

    class Information(EdgesWidget.Information):
        data_ignored = Msg("Data is ignored while a Discretization is connected.")

    settings_version = 1
    hint = "Connect a Discretization, or Data from Discretize."

    def __init__(self) -> None:
        super().__init__()
        self.given: Discretization | None = None
        self.data: Table | None = None

    @Inputs.discretization
    def set_discretization(self, discretization: Discretization | None) -> None:
        self.given = discretization

    @Inputs.data
    def set_data(self, data: Table | None) -> None:
        self.data = data

    def conversion(self) -> Callable[[Job], object] | None:
        given, data = self.given, self.data
        self.Information.data_ignored(shown=given is not None and data is not None)

        def task(job: Job) -> tuple[Discretization, Table]:
            discretization = given or Discretization.from_discretized(data)
            return discretization, discretization.to_table()

        return None if given is None and data is None else task

    def on_done(self, result: tuple[Discretization, Table]) -> None:
        self.show_edges(result[0])
        self.Outputs.data.send(result[1])
