"""A combo box for a setting that remembers a column or a class by its name."""

from collections.abc import Callable, Sequence
from html import escape

from AnyQt.QtWidgets import QComboBox
from Orange.data import Domain
from Orange.widgets.widget import OWWidget

from ...learners.cuts.signal import default_signal


class NameBox(QComboBox):
    """Shows names, and stores the one that the user picks in the widget's ``setting``.

    The setting is None until the user picks, and "" for the entry ``nothing``. New data never
    changes it, so a saved name outlasts the time without data.
    """

    def __init__(
        self, widget: OWWidget, setting: str, callback: Callable[[], None], nothing: str = ""
    ) -> None:
        super().__init__(minimumContentsLength=14)
        self.setSizeAdjustPolicy(QComboBox.AdjustToMinimumContentsLengthWithIcon)
        self._widget, self._setting, self._callback = widget, setting, callback
        self._nothing = nothing
        self.activated.connect(self._store)
        self.currentTextChanged.connect(lambda text: self.setToolTip(text and f"<p>{escape(text)}"))
        self.offer([])

    def offer(self, names: Sequence[str], default: str | None = None) -> str | None:
        """List the names, and return the one in force: the user's, or else ``default``.

        Where ``nothing`` is a choice, a saved name stays in force even if it is not among the
        names, so that its absence is reported and not passed over.
        """
        saved = getattr(self._widget, self._setting)
        holds = saved in names or (saved is not None and (self._nothing or not names))
        name = (saved if holds else default) or None
        self.clear()
        if self._nothing:
            self.addItem(self._nothing, "")
        for entry in dict.fromkeys([*names, *filter(None, [name])]):
            self.addItem(entry, entry)
        self.setCurrentIndex(self.findData(name or ""))
        self.setEnabled(bool(names or name))
        return name

    def offer_classes(self, domain: Domain) -> str | None:
        """List the target's classes, and return the signal: the user's, or else the likeliest."""
        classes = domain.class_var.values if domain.has_discrete_class else ()
        return self.offer(classes, default_signal(domain.class_var) if classes else None)

    def users_choice(self) -> str | None:
        """The name in force, unless that is only a default."""
        saved = getattr(self._widget, self._setting)
        return saved if saved and saved == self.currentData() else None

    def _store(self, index: int) -> None:
        setattr(self._widget, self._setting, self.itemData(index))
        self._callback()
