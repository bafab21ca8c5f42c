"""The F1 help: the Markdown pages of docs/, which ship in the package, turned into HTML."""

import atexit
import re
import shutil
import tempfile
from functools import cache
from html import escape
from importlib.resources import files
from pathlib import Path

PAGE = """<!DOCTYPE html>
<html><head><meta charset="utf-8"/><title>{title}</title><style>
body {{ font: 15px/1.5 sans-serif; max-width: 54em; margin: 1em auto; padding: 0 1em; }}
img {{ max-width: 100%; }}
table {{ border-collapse: collapse; }}
th, td {{ border: 1px solid #ccc; padding: 0.3em 0.6em; text-align: left; vertical-align: top; }}
pre {{ background: #f4f4f4; padding: 0.6em; overflow-x: auto; }}
</style></head><body>
{body}
</body></html>
"""
LINK_TO_PAGE = re.compile(r'(href="[^":]+)\.md(?=["#])')


def _render(source: Path) -> str:
    """Write a page's HTML beside it, and return its title."""
    from markdown import markdown

    text = source.read_text("utf-8")
    title = escape(text.partition("\n")[0].lstrip("# "))
    body = markdown(text, extensions=["tables", "fenced_code", "toc"])
    page = PAGE.format(title=title, body=LINK_TO_PAGE.sub(r"\1.html", body))
    source.with_suffix(".html").write_text(page, "utf-8")
    return title


@cache
def help_index() -> Path:
    """Write the help into a temporary folder, and return the page that lists the widgets."""
    docs = Path(str(files("orangecontrib.separation.docs")))
    folder = Path(tempfile.mkdtemp(prefix="orange-separation-help-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for source in (*docs.rglob("*.md"), *docs.rglob("*.png")):
        copy = folder / source.relative_to(docs)
        copy.parent.mkdir(exist_ok=True)
        shutil.copyfile(source, copy)
    titles = {page: _render(page) for page in sorted(folder.rglob("*.md"))}
    links = "".join(
        f'<li><a href="widgets/{page.stem}.html">{title}</a></li>'
        for page, title in titles.items()
        if page.parent.name == "widgets"
    )
    index = folder / "index.html"
    body = f'<h1>Separation</h1><div id="widgets"><ul>{links}</ul></div>'
    index.write_text(PAGE.format(title="Separation", body=body), "utf-8")
    return index
