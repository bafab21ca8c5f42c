"""Describes a workflow in Python and writes it as an .ows file.

Every setting is written, since one that is missing would take the user's last value. Context
settings are left out, since they are pickled and make the canvas warn of unsafe content.
"""

import io
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from orangecanvas.scheme import Scheme, SchemeNode, SchemeTextAnnotation, readwrite
from orangewidget.settings import VERSION_KEY, ContextSetting, SettingProvider
from orangewidget.utils.filedialogs import RecentPath

from orangecontrib.separation.cli.discovery import all_widgets

Position = tuple[float, float]


def _defaults(provider: SettingProvider) -> dict[str, Any]:
    own = {
        name: setting.default
        for name, setting in provider.settings.items()
        if setting.packable and not isinstance(setting, ContextSetting)
    }
    return own | {name: _defaults(part) for name, part in provider.providers.items()}


def _refuse(problem: Warning) -> None:
    raise problem


class Flow:
    """A workflow under construction. Nodes are about 150 apart across and 120 down."""

    def __init__(self, title: str = "", description: str = "") -> None:
        self.scheme = Scheme(title=title, description=description)

    def add(
        self, name: str, /, at: Position = (100, 100), title: str | None = None, **settings: Any
    ) -> SchemeNode:
        """Add the widget that the canvas lists as ``name``, with settings other than defaults."""
        found = [widget for widget in all_widgets().widgets() if widget.name == name]
        if not found:
            raise KeyError(f"No widget is called {name!r}. Does its module import?")
        description = min(found, key=lambda widget: "obsolete" in widget.qualified_name)
        widget_class = resolve_name(description.qualified_name)
        defaults = _defaults(SettingProvider(widget_class))
        if unknown := settings.keys() - defaults.keys():
            raise KeyError(f"{name} has no settings {sorted(unknown)}, only {sorted(defaults)}.")
        properties = {**defaults, **settings, VERSION_KEY: widget_class.settings_version}
        node = SchemeNode(description, title or name, (float(at[0]), float(at[1])), properties)
        self.scheme.add_node(node)
        return node

    def file(self, name: str, at: Position = (100, 100), title: str | None = None) -> SchemeNode:
        """Add a File widget for a file in the workflow's folder."""
        return self.add("File", at, title, recent_paths=[RecentPath(name, "basedir", name)])

    def link(
        self, source: SchemeNode, sink: SchemeNode, output: str = "Data", into: str | None = None
    ) -> None:
        """Link an output to the input ``into``, by default the one of the same name."""
        channels = source.output_channel(output), sink.input_channel(into or output)
        self.scheme.new_link(source, channels[0], sink, channels[1])

    def note(self, text: str, at: Position, width: float = 200, height: float = 90) -> None:
        """Write on the canvas. ``at`` is the top left corner."""
        self.scheme.add_annotation(SchemeTextAnnotation((*at, width, height), text))

    def to_bytes(self) -> bytes:
        """The content of the .ows file."""
        stream = io.BytesIO()
        readwrite.scheme_to_ows_stream(
            self.scheme,
            stream,
            pretty=True,
            pickle_fallback=readwrite.PickleFallback.RESTRICTED,
            warning_handler=_refuse,
        )
        return stream.getvalue()

    def save(self, path: Path) -> Path:
        """Write the .ows file."""
        path.write_bytes(self.to_bytes())
        return path
