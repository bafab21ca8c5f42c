"""The controls for where a widget's jobs run."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from AnyQt.QtWidgets import (
    QComboBox,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QSpinBox,
    QWidget,
)

from ...core.errors import InputError
from ...core.executors import Cluster, cluster_submission_allowed
from ...core.executors.cluster import SYSTEMS
from .form import Form

PLACES = {"local": "This computer", "scheduler": "Dask scheduler", **SYSTEMS}

_CLUSTER = {name: value for name, value in asdict(Cluster()).items() if name != "system"}
#: The default of a widget's setting ``where``.
DEFAULT_WHERE: dict[str, Any] = {"place": "local", "address": "", **_CLUSTER}

# Label, placeholder and tool tip.
_FIELDS = {
    "address": ("Address", "tcp://host:8786", ""),
    "queue": ("Queue", "default", ""),
    "account": ("Account", "default", ""),
    "wall_time": ("Wall time", "01:00:00", "Hours:minutes:seconds"),
    "memory": ("Memory per job", "4 GB", ""),
    "cores": ("Cores per job", "", "Each core runs a worker"),
    "jobs": ("Batch jobs", "", ""),
    "log_folder": ("Log folder", "~/orange-separation-logs", "The compute nodes must see it"),
    "interface": ("Interface", "loopback", "The network interface that leads to the nodes: eth0"),
}


class ExecutorBox:
    """Edits the widget's setting ``where = Setting(DEFAULT_WHERE, schema_only=True)``.

    ``callback`` is called when the user chooses this computer or presses Submit. Nothing leaves
    this computer before that press. It is never saved, and lapses when a field changes.
    """

    def __init__(self, widget: Any, callback: Callable[[], object]) -> None:
        self._widget, self._callback = widget, callback
        self._confirmed = False
        widget.where = {**DEFAULT_WHERE, **widget.where}
        self._form = Form(widget, "Run on")
        self.place = QComboBox()
        for place, label in PLACES.items():
            self.place.addItem(label, place)
        self.place.setCurrentIndex(self.place.findData(widget.where["place"]))
        self.place.currentIndexChanged.connect(lambda: self._set("place", self.place.currentData()))
        self.submit = QPushButton("Submit", autoDefault=False)
        self.submit.clicked.connect(self._confirm)
        row = QHBoxLayout()
        row.addWidget(self.place, 1)
        row.addWidget(self.submit)
        self._form.layout.addRow(row)
        self.fields = {name: self._add_field(name) for name in _FIELDS}
        self._show_fields()

    def _add_field(self, name: str) -> QWidget:
        label, placeholder, tip = _FIELDS[name]
        value = self._widget.where[name]
        if isinstance(DEFAULT_WHERE[name], int):
            field = QSpinBox(minimum=1, maximum=9999, keyboardTracking=False)
            field.setValue(value)
            field.valueChanged.connect(lambda number: self._set(name, number))
        else:
            field = QLineEdit(value, placeholderText=placeholder)
            field.editingFinished.connect(lambda: self._set(name, field.text().strip()))
        field.setToolTip(tip)
        return self._form.add(label, field)

    def _show_fields(self) -> None:
        place = self._widget.where["place"]
        for name, field in self.fields.items():
            shown = place == "scheduler" if name == "address" else place in SYSTEMS
            field.setVisible(shown)
            self._form.layout.labelForField(field).setVisible(shown)
        self.submit.setVisible(place != "local")

    def _set(self, name: str, value: Any) -> None:
        if self._widget.where[name] == value:
            return
        self._widget.where = {**self._widget.where, name: value}
        self._confirmed = False
        self._show_fields()
        if self._widget.where["place"] == "local":
            self._callback()

    def _confirm(self) -> None:
        self._confirmed = True
        self._callback()

    def description(self) -> str:
        """Where the jobs run, for a report."""
        where = self._widget.where
        address = f" at {where['address']}" if where["place"] == "scheduler" else ""
        return PLACES.get(where["place"], "an unknown place") + address

    def executor(self) -> Any:
        """What ``core.executors`` takes; None for this computer.

        Raises ``InputError`` for a wrong field, and until the user has agreed to submit.
        """
        where = self._widget.where
        if where["place"] == "local":
            return None
        if where["place"] == "scheduler":
            executor = where["address"]
            if not executor:
                raise InputError("Enter the address of the Dask scheduler.")
        else:
            executor = Cluster(where["place"], **{name: where[name] for name in _CLUSTER})
        if not (self._confirmed or cluster_submission_allowed()):
            raise InputError(
                f"Nothing was submitted to {self.description()}. Press Submit, "
                "or give --allow-cluster on the command line."
            )
        return executor
