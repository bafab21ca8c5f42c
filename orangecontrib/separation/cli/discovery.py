"""Starts Qt and finds the installed widgets, as the canvas does but without its window."""

import logging
import os
import sys
import tempfile
import warnings
from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

import AnyQt.QtWebEngineWidgets  # noqa: F401  (Qt wants it loaded before the application exists)
from AnyQt.QtCore import qInstallMessageHandler
from AnyQt.QtWidgets import QApplication
from Orange.canvas.config import Config
from orangecanvas import config
from orangecanvas.registry import WidgetRegistry
from orangewidget.settings import set_widget_settings_dir_components
from orangewidget.workflow.discovery import WidgetDiscovery

from ..core.errors import InputError


def _print_qt_message(_: Any, __: Any, text: str) -> None:
    if "propagateSizeHints" not in text:  # Said of every window that is shown off screen.
        print(text, file=sys.stderr)


def _is_no_refusal(record: logging.LogRecord) -> bool:
    """The canvas logs a traceback if a widget refuses its settings. The message is enough."""
    return not (record.exc_info and isinstance(record.exc_info[1], InputError))


@cache
def _start() -> tuple[QApplication, tempfile.TemporaryDirectory]:
    """Start Qt, with an empty folder in place of the widget defaults that the user has saved."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        # Qt's web engine would end the process, since its sandbox does not start as root.
        os.environ.setdefault("QTWEBENGINE_DISABLE_SANDBOX", "1")
    qInstallMessageHandler(_print_qt_message)
    logging.getLogger("orangecanvas.scheme.widgetmanager").addFilter(_is_no_refusal)
    warnings.filterwarnings("ignore", "decorate OW.* with @gui.deferred")  # Of stock widgets.
    application = QApplication.instance() or QApplication(["orange-separation"])
    config.set_default(Config())
    config.init()
    defaults = tempfile.TemporaryDirectory()
    set_widget_settings_dir_components(defaults.name, "orange-separation")
    return application, defaults


class _SelectiveDiscovery(WidgetDiscovery):
    """Skips the unwanted among Orange's own widgets, which take seconds to load.

    Add-ons load in full, since any of their modules may register a file reader.
    """

    def __init__(self, registry: WidgetRegistry, wanted: Collection[str]) -> None:
        super().__init__(registry)
        self._modules = {part for name in wanted for part in name.split(".")[-2:-1]}

    def cache_can_ignore(self, mod_path: str, distribution: Any = None) -> bool:
        is_stock = distribution is not None and distribution.name.lower() == "orange3"
        return is_stock and Path(mod_path).stem not in self._modules


@cache
def all_widgets() -> WidgetRegistry:
    """Every installed widget."""
    _start()
    registry = WidgetRegistry()
    WidgetDiscovery(registry).run(Config.widgets_entry_points())
    return registry


def widgets_for(qualified_names: Collection[str]) -> WidgetRegistry:
    """A registry with these widgets, as far as they are installed."""
    _start()
    registry = WidgetRegistry()
    _SelectiveDiscovery(registry, qualified_names).run(Config.widgets_entry_points())
    # A widget that has been renamed is found through its successor, wherever that is.
    return registry if all(map(registry.has_widget, qualified_names)) else all_widgets()
