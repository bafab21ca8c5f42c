"""A box of labelled controls."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QFormLayout, QWidget
from Orange.widgets import gui
from Orange.widgets.widget import OWWidget

AUTOMATIC = "Automatic"
LARGEST_SEED = 2**31 - 1

Callback = Callable[[], object]
Control = TypeVar("Control", bound=QWidget)


class Form:
    """Adds controls for a widget's settings to its control area.

    An edit calls the control's own ``callback``, or else ``changed``.
    """

    def __init__(self, widget: OWWidget, title: str, changed: Callback | None = None) -> None:
        self._widget, self._changed = widget, changed
        self.layout = QFormLayout(fieldGrowthPolicy=QFormLayout.AllNonFixedFieldsGrow)
        self.box = gui.widgetBox(widget.controlArea, title, orientation=self.layout)

    def add(self, label: str, control: Control) -> Control:
        """Add any control. Without a label it takes the whole width."""
        if label:
            self.layout.addRow(f"{label}:", control)
        else:
            self.layout.addRow(control)
        return control

    def choice(
        self, label: str, setting: str, items: Iterable[str], callback: Callback | None = None
    ) -> Any:
        """A combo box, for a setting that holds the item's text or its index."""
        by_text = isinstance(getattr(self._widget, setting), str)
        options = {"items": tuple(items), "sendSelectedValue": by_text}
        return self._bound(gui.comboBox, label, setting, callback, **options)

    def number(
        self,
        label: str,
        setting: str,
        least: float,
        most: float,
        step: float = 1,
        *,
        decimals: int = 0,
        suffix: str = "",
        automatic: bool = False,
        callback: Callback | None = None,
    ) -> Any:
        """A spin box. With ``automatic``, its least value reads "Automatic"."""
        kind = {"spinType": float, "decimals": decimals} if decimals else {}
        options = {"minv": least, "maxv": most, "step": step, "keyboardTracking": False, **kind}
        spin = self._bound(gui.spin, label, setting, callback, **options)
        spin.setAlignment(Qt.AlignRight)
        spin.setSuffix(suffix)
        spin.setSpecialValueText(AUTOMATIC if automatic else "")
        return spin

    def text(self, label: str, setting: str, placeholder: str) -> Any:
        """A line of text."""
        return self._bound(gui.lineEdit, label, setting, None, placeholderText=placeholder)

    def check(self, label: str, setting: str) -> Any:
        """A check box."""
        box = gui.checkBox(None, self._widget, setting, label, callback=self._changed)
        return self.add("", box)

    def _bound(
        self, make: Any, label: str, setting: str, callback: Callback | None, **options: Any
    ) -> Any:
        callback = callback or self._changed
        return self.add(label, make(None, self._widget, setting, callback=callback, **options))
