"""What to ask a batch system for, and whether a saved workflow may ask by itself."""

import re
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from ..errors import InputError

SYSTEMS = {"slurm": "Slurm", "pbs": "PBS"}

# These settings end up in a job script, so each is held to what it can rightly be.
_SPELLINGS = {
    "queue": (r"(\w[\w.,@-]*)?", "a name such as 'short'"),
    "account": (r"(\w[\w.@-]*)?", "a name such as 'physics'"),
    "wall_time": (r"(\d+-)?\d+:[0-5]\d:[0-5]\d", "hours:minutes:seconds, such as '01:30:00'"),
    "memory": (r"(?i)(?=[\d.]*[1-9])\d+(\.\d+)? ?[MGT]i?B?", "an amount such as '4 GB'"),
    "log_folder": (r'[^\x00-\x1f"\\%]*', 'a folder without ", \\, % or a line break'),
    "interface": (r"(\w[\w.:-]*)?", "a name such as 'eth0'"),
}

_allowed = Event()


@dataclass(frozen=True)
class Cluster:
    """``jobs`` batch jobs, each with ``cores`` workers that share ``memory``.

    ``log_folder`` must be visible from the compute nodes; the default is in the home folder.
    The scheduler runs in this process. It listens on loopback, which only reaches this machine,
    unless ``interface`` names the network interface that leads to the nodes.
    """

    system: str = "slurm"
    queue: str = ""
    wall_time: str = "01:00:00"
    memory: str = "4 GB"
    cores: int = 1
    jobs: int = 4
    log_folder: str | Path = ""
    account: str = ""
    interface: str = ""

    def __post_init__(self) -> None:
        if self.system not in SYSTEMS:
            raise InputError(f"The batch system must be 'slurm' or 'pbs', not {self.system!r}.")
        for name in ("cores", "jobs"):
            count = getattr(self, name)
            if type(count) is not int or count < 1:
                raise InputError(f"The number of {name} must be 1 or more, not {count!r}.")
        for name, (pattern, expected) in _SPELLINGS.items():
            value = self.logs.as_posix() if name == "log_folder" else getattr(self, name)
            if not (isinstance(value, str) and re.fullmatch(pattern, value)):
                raise InputError(f"The {name.replace('_', ' ')} must be {expected}, not {value!r}.")

    @property
    def logs(self) -> Path:
        """The absolute path of the log folder."""
        return Path(self.log_folder or "~/orange-separation-logs").expanduser().absolute()


def allow_cluster_submission(allowed: bool = True) -> None:
    """Let the widgets of this process use the scheduler or cluster of a saved workflow."""
    if allowed:
        _allowed.set()
    else:
        _allowed.clear()


def cluster_submission_allowed() -> bool:
    """Whether widgets may submit without asking. A script never has to ask."""
    return _allowed.is_set()
