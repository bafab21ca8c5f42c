"""Maps the top-level icons/ and tutorials/ into the package. The rest is in pyproject.toml."""

from setuptools import find_namespace_packages, setup

PACKAGE = "orangecontrib.separation"
MAPPED = {f"{PACKAGE}.icons": "icons", f"{PACKAGE}.tutorials": "tutorials"}

setup(
    packages=[
        *find_namespace_packages(include=[f"{PACKAGE}*"], exclude=["*.__pycache__"]),
        *MAPPED,
    ],
    package_dir=MAPPED,
    package_data={
        f"{PACKAGE}.icons": ["*.svg"],
        f"{PACKAGE}.tutorials": ["*.ows", "*.csv", "*.md"],
    },
)
