"""Install what pip can't, if it is missing, or print the command that does.

python3 scripts/system_packages.py venv|qt|qt-window
"""

import os
import shlex
import shutil
import subprocess
import sys

VENV_PYTHON = ".venv/bin/python"
OLDEST_PYTHON = (3, 11)

QT = (
    "libgl1, libegl1, libglib2.0-0t64 | libglib2.0-0, libdbus-1-3, libfontconfig1, libfreetype6, "
    "libxkbcommon0, libx11-6, libgssapi-krb5-2, libbrotli1, libnss3, libnspr4, "
    "libasound2t64 | libasound2, libgbm1, libudev1, libxcb-dri3-0, libxcomposite1, libxdamage1, "
    "libxext6, libxfixes3, libxkbfile1, libxrandr2, libxtst6, fonts-dejavu-core, fonts-symbola"
)
WINDOW = (
    "libx11-xcb1, libxkbcommon-x11-0, libxcb-cursor0, libxcb-icccm4, libxcb-image0, "
    "libxcb-keysyms1, libxcb-randr0, libxcb-render-util0, libxcb-shape0, libwayland-cursor0"
)
STARTS_QT = """
from PyQt6 import QtWebEngineWidgets, QtGui, QtWidgets
application = QtWidgets.QApplication({})
assert QtGui.QFontDatabase.families(), "No font is installed."
"""
#: For each need: a Python, code that fails in it while something is missing, and Debian's packages.
NEEDS = {
    "venv": (sys.executable, "import ensurepip", "python{}.{}-venv".format(*sys.version_info)),
    "qt": (VENV_PYTHON, STARTS_QT.format(["qt", "-platform", "offscreen"]), QT),
    "qt-window": (VENV_PYTHON, STARTS_QT.format(["qt"]), f"{QT}, {WINDOW}"),
}


def problem_of(python, check):
    """What the check says if it fails, or else None."""
    finished = subprocess.run([python, "-c", check], capture_output=True, text=True)
    return (finished.stderr.strip() or "Qt does not start.") if finished.returncode else None


def as_root():
    """What to put before a command to run it as root, or None if that needs a password."""
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo"):
        allowed = subprocess.run(["sudo", "-n", "true"], capture_output=True).returncode == 0
        return ["sudo"] if allowed else None
    return None


def provide(need):
    """Meet the need. Returns what the user has to do, if anything."""
    if need == "venv" and sys.version_info < OLDEST_PYTHON:
        return "Python {0}.{1} or later is needed: make PYTHON=python{0}.{1}".format(*OLDEST_PYTHON)
    python, check, packages = NEEDS[need]
    problem = problem_of(python, check)
    if problem is None:
        return None
    if not shutil.which("apt-get"):
        return f"{problem}\n\nInstall your system's equivalents of Debian's {packages}."
    install = f'apt-get update; apt-get satisfy -y --no-install-recommends "{packages}"'
    prefix = as_root()
    if prefix is None:
        command = f"sudo sh -c {shlex.quote(install)}"
        return f"{problem}\n\nInstall the missing system packages, then try again:\n\n{command}\n"
    subprocess.run([*prefix, "env", "DEBIAN_FRONTEND=noninteractive", "sh", "-c", install])
    return problem_of(python, check)


if __name__ == "__main__":
    sys.exit(provide(sys.argv[1]))
