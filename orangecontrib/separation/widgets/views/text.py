"""A label for results."""

from AnyQt.QtCore import Qt
from AnyQt.QtWidgets import QLabel, QWidget


def text_label(parent: QWidget) -> QLabel:
    """Add a label that shows users' text as it is, and lets them copy it."""
    label = QLabel(wordWrap=True, textFormat=Qt.PlainText, alignment=Qt.AlignTop)
    label.setTextInteractionFlags(Qt.TextSelectableByMouse)
    parent.layout().addWidget(label)
    return label
