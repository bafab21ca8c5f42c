"""Paths in settings, so that a workflow's folder can be moved with its files."""

from pathlib import Path

from Orange.widgets.widget import OWWidget


def resolved_path(widget: OWWidget, saved: str) -> Path:
    """The absolute path for a setting."""
    return path_from(widget.workflowEnv().get("basedir"), saved)


def path_from(folder: str | None, saved: str) -> Path:
    """The absolute path for a workflow in ``folder``. An unsaved one is in the home folder."""
    return Path(folder or Path.home(), Path(saved).expanduser())


def saved_path(widget: OWWidget, path: Path) -> str:
    """The setting for an absolute path: relative if that is in or below the workflow's folder."""
    folder = widget.workflowEnv().get("basedir")
    inside = folder and path.is_relative_to(folder)
    return (path.relative_to(folder) if inside else path).as_posix()
