"""``orange-separation run``: run a saved workflow and print what its widgets show."""

import argparse
import os
import sys
from pathlib import Path

from ..core.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workflow", type=Path, metavar="FLOW.ows")
    parser.add_argument(
        "--timeout", type=float, metavar="SECONDS", help="fail if it runs for longer than this"
    )
    parser.add_argument(
        "--shots", type=Path, metavar="DIR", help="save pictures of the canvas and its widgets"
    )
    parser.add_argument(
        "--trusted",
        action="store_true",
        help="load pickled settings, which can run any code: only for workflows that you trust",
    )
    parser.add_argument(
        "--allow-cluster", action="store_true", help="let the workflow submit jobs to a cluster"
    )


def _require_qt() -> None:
    """Load Qt for use without a display, or say what it lacks."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    try:
        import AnyQt.QtWebEngineWidgets  # noqa: F401
    except ImportError as error:
        cure = (
            "Install the system package that has this library."
            if "shared object" in str(error)
            else "Install the extra 'gui': pip install \"Orange3-Separation[gui]\""
        )
        raise InputError(f"Running a workflow needs Qt ({error}). {cure}") from error


def execute(args: argparse.Namespace) -> int:
    _require_qt()
    from .results import results_text
    from .screenshots import save_screenshots
    from .workflow import Workflow

    if args.allow_cluster:
        from ..core.executors import allow_cluster_submission

        allow_cluster_submission()
    with Workflow(args.workflow, trusted=args.trusted) as workflow:
        workflow.run(args.timeout)
        print(results_text(workflow), flush=True)
        for group in ("Warning", "Error"):
            for title, text in workflow.messages(group):
                print(f"{group}: {title}: {text}", file=sys.stderr)
        if args.shots:
            save_screenshots(workflow, args.shots)
        return 1 if workflow.messages("Error") else 0
