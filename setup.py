"""Maps icons/, tutorials/ and docs/ into the package. The rest is in pyproject.toml."""

from setuptools import find_namespace_packages, setup

PACKAGE = "orangecontrib.separation"
MAPPED = {
    "icons": ["*.svg"],
    "tutorials": ["*.ows", "*.csv", "*.parquet", "*.md"],
    "docs": ["*.md", "widgets/*.md", "images/*.png"],
}

setup(
    packages=[
        *find_namespace_packages(include=[f"{PACKAGE}*"], exclude=["*.__pycache__"]),
        *(f"{PACKAGE}.{folder}" for folder in MAPPED),
    ],
    package_dir={f"{PACKAGE}.{folder}": folder for folder in MAPPED},
    package_data={f"{PACKAGE}.{folder}": patterns for folder, patterns in MAPPED.items()},
    include_package_data=False,
)
