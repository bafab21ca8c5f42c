"""A list of names, any number of which can be ticked."""

from collections.abc import Collection, Sequence

from AnyQt.QtCore import QSignalBlocker, Qt, Signal
from AnyQt.QtWidgets import QListWidget


class TickList(QListWidget):
    """Emits ``edited`` with the ticked names when the user changes them."""

    edited = Signal(list)

    def __init__(self) -> None:
        super().__init__(maximumHeight=80, maximumWidth=180, uniformItemSizes=True)
        self._names: list[str] = []
        self.itemChanged.connect(lambda: self.edited.emit(self.ticked()))

    def offer(self, names: Sequence[str], ticked: Collection[str]) -> None:
        """List the names. If they are the same as before, the scrolling stays."""
        with QSignalBlocker(self):
            if self._names != list(names):
                self._names = list(names)
                self.clear()
                self.addItems(names)
            for row, name in enumerate(names):
                self.item(row).setCheckState(Qt.Checked if name in ticked else Qt.Unchecked)
        self.setEnabled(bool(names))

    def ticked(self) -> list[str]:
        """The ticked names, in the order of the list."""
        return [n for row, n in enumerate(self._names) if self.item(row).checkState() == Qt.Checked]
