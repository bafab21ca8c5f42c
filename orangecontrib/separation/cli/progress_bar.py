"""The progress bar of the commands. It shows only on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from ..core.progress import Progress

_BAR = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws on standard error."""
    with tqdm(total=1.0, bar_format=_BAR, disable=None) as bar:

        def progress(done: float, message: str = "", /) -> None:
            bar.set_description_str(message, refresh=False)
            bar.update(done - bar.n)

        yield progress
