"""What the widgets of a finished workflow show, as text."""

from textwrap import indent
from typing import Any

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QTableView
from Orange.data import Table
from orangecanvas.scheme import SchemeNode

from .workflow import Workflow

MOST_ROWS = 20
#: Where the stock widgets that show a result in a table keep its view.
STOCK_VIEWS = {
    "OWTestAndScore": lambda widget: widget.score_table.view,
    "OWPredictions": lambda widget: widget.score_table.view,
    "OWConfusionMatrix": lambda widget: widget.tableview,
    "OWTable": lambda widget: widget.view,
}


def _cell_text(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    return "" if value is None else " ".join(str(value).split())


def _view_text(view: QTableView) -> str:
    """The first rows of a table view, in aligned columns."""
    model = view.model()
    if model is None or not model.rowCount():
        return ""
    columns = [column for column in range(model.columnCount()) if not view.isColumnHidden(column)]
    rows = range(min(model.rowCount(), MOST_ROWS))
    cells = [[model.index(row, column).data() for column in columns] for row in rows]
    if not view.horizontalHeader().isHidden():
        cells.insert(0, [model.headerData(c, Qt.Horizontal, Qt.DisplayRole) for c in columns])
    texts = [[_cell_text(cell) for cell in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in texts]
    if model.rowCount() > MOST_ROWS:
        lines.append(f"and {model.rowCount() - MOST_ROWS:,} more rows")
    return "\n".join(lines)


def _tables_text(workflow: Workflow, node: SchemeNode) -> str:
    """The sizes of the tables that a widget passes on."""
    linked = {link.source_channel.name for link in workflow.scheme.find_links(source_node=node)}
    names = [c.name for c in node.output_channels() if c.name in linked or not linked]
    outputs = {name: workflow.output(node, name) for name in names}
    return "\n".join(
        f"{name}: {len(table):,} rows, {len(table.domain.attributes):,} features"
        for name, table in outputs.items()
        if isinstance(table, Table)
    )


def _node_text(workflow: Workflow, node: SchemeNode) -> str:
    widget = workflow.widget(node)
    if hasattr(widget, "result_text"):
        return widget.result_text() or ""
    view_of = STOCK_VIEWS.get(type(widget).__name__)
    return (view_of and _view_text(view_of(widget))) or _tables_text(workflow, node)


def results_text(workflow: Workflow) -> str:
    """A paragraph for each widget that has a result, upstream ones first."""
    scheme = workflow.scheme
    nodes = sorted(scheme.nodes, key=lambda node: len(scheme.upstream_nodes(node)))
    texts = [(node.title, _node_text(workflow, node).strip("\n")) for node in nodes]
    return "\n\n".join(f"{title}\n{indent(text, '  ')}" for title, text in texts if text)
