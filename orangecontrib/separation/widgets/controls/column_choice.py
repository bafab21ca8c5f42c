"""The choice of the column to bin or to route by."""

from collections.abc import Callable, Sequence
from typing import Any

from AnyQt.QtWidgets import QWidget
from Orange.data import Variable
from Orange.widgets import gui

from ...core.errors import InputError

KEEP_FEATURE = "Keep a binned feature as a feature"


class ColumnChoice:
    """Edits a widget's setting ``column``: a name, or "" for the first of those on offer."""

    def __init__(self, parent: QWidget, widget: Any, callback: Callable[[], object]) -> None:
        self._widget, self._callback = widget, callback
        self.combo = gui.comboBox(parent, widget, None, contentsLength=14, searchable=True)
        self.combo.activated.connect(self._chosen)

    def _chosen(self, index: int) -> None:
        self._widget.column = self.combo.itemText(index)
        self._callback()

    def offer(self, variables: Sequence[Variable]) -> None:
        """List these columns. The saved name stays saved even if it is not among them."""
        self.combo.clear()
        for variable in variables:
            self.combo.addItem(gui.attributeIconDict[variable], variable.name)
        if self._widget.column:
            self.combo.setCurrentIndex(self.combo.findText(self._widget.column))

    def name(self, if_none: str) -> str:
        """The chosen column. ``if_none`` is the error for data that offers none."""
        if not self.combo.count():
            raise InputError(if_none)
        if self.combo.currentIndex() < 0:
            raise InputError(f"The data lacks '{self._widget.column}'. Choose another column.")
        return str(self.combo.currentText())
