"""The ``orange-separation`` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version

from ..core.errors import InputError

#: A command's module has ``add_arguments(parser)`` and ``execute(args) -> int``.
COMMANDS = {
    "run": ("run", "Run a saved workflow without a display and print its results."),
    "import": ("importing", "Import labelled event files into an event store."),
    "apply": ("applying", "Add a saved model's score and verdict to every row of event files."),
}
INTERRUPTED = 130


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    """The parser. Only the chosen command's module is loaded, since each takes a while."""
    parser = argparse.ArgumentParser(
        prog="orange-separation", description="Separate signal from background."
    )
    parser.add_argument("--version", action="version", version=version("Orange3-Separation"))
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module_name, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            module = import_module(f"{__package__}.{module_name}")
            module.add_arguments(command)
            command.set_defaults(execute=module.execute)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    arguments = [str(argument) for argument in (sys.argv[1:] if arguments is None else arguments)]
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows has an encoding without the symbols of the results.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        args = _parser(arguments[0] if arguments else None).parse_args(arguments)
        return args.execute(args)
    except (InputError, OSError) as error:
        print("orange-separation:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("orange-separation: Interrupted.", file=sys.stderr)
        return INTERRUPTED
