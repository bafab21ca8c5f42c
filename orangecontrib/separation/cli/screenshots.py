"""Pictures of a workflow's canvas and widgets."""

import re
from pathlib import Path
from typing import Any

from AnyQt.QtCore import QPointF, QRectF, Qt
from AnyQt.QtGui import QImage, QPainter
from orangecanvas.canvas.scene import CanvasScene

from .workflow import Workflow, process_events

DRAWING_MS = 200
MARGIN = 20


def widget_picture(widget: Any) -> QImage:
    """A widget's window, in the size in which it opens."""
    widget.show()
    process_events(DRAWING_MS)
    picture = widget.grab().toImage()
    widget.hide()
    return picture


def canvas_picture(workflow: Workflow, scale: float = 1.5) -> QImage:
    """The nodes, links and notes of a workflow."""
    scene = CanvasScene()
    scene.set_registry(workflow.registry)
    scene.set_node_animation_enabled(False)
    scene.set_scheme(workflow.scheme)
    scene.clearSelection()
    process_events(DRAWING_MS)
    area = scene.itemsBoundingRect().adjusted(-MARGIN, -MARGIN, MARGIN, MARGIN)
    picture = QImage((area.size() * scale).toSize(), QImage.Format_RGB32)
    picture.setDevicePixelRatio(scale)
    picture.fill(Qt.white)
    painter = QPainter(picture)
    painter.setRenderHints(QPainter.Antialiasing | QPainter.SmoothPixmapTransform)
    scene.render(painter, QRectF(QPointF(), area.size()), area)
    painter.end()
    scene.clear_scene()
    return picture


def save_screenshots(workflow: Workflow, folder: Path) -> None:
    """Write ``canvas.png``, and a picture of each widget under its title."""
    folder.mkdir(parents=True, exist_ok=True)
    pictures = {"canvas": canvas_picture(workflow)}
    for number, node in enumerate(workflow.scheme.nodes):
        name = re.sub(r"\W+", "-", node.title).strip("-")
        if name.lower() in map(str.lower, pictures):
            name = f"{name}-{number}"
        pictures[name] = widget_picture(workflow.widget(node))
    for name, picture in pictures.items():
        if not picture.save(str(folder / f"{name}.png")):
            raise OSError(f"Can't write '{folder / name}.png'.")
