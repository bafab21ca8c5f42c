"""Write docs/images/: each widget as its first tutorial shows it, and the first canvas.

python -m scripts.make_pictures
"""

from pathlib import Path

from PIL import Image, ImageQt

from orangecontrib.separation import widgets
from orangecontrib.separation.cli.screenshots import canvas_picture, widget_picture
from orangecontrib.separation.cli.workflow import Workflow

from .make_tutorials import FOLDER

IMAGES = Path(__file__).parents[1] / "docs" / "images"


def save_small(picture, name: str) -> None:
    """Save with a palette, which takes a third of the space."""
    image = ImageQt.fromqimage(picture).convert("RGB")
    image = image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    image.save(IMAGES / f"{name}.png", optimize=True)
    print(IMAGES / f"{name}.png")


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    taken = set()
    for number, tutorial in enumerate(sorted(FOLDER.glob("*.ows"))):
        with Workflow(tutorial) as workflow:
            if errors := workflow.run().messages():
                raise SystemExit(f"{tutorial.name}: {errors}")
            if number == 0:
                save_small(canvas_picture(workflow), "canvas")
            for node in workflow.scheme.nodes:
                name = Path(node.description.icon).stem
                if node.description.package == widgets.__name__ and name not in taken:
                    taken.add(name)
                    save_small(widget_picture(workflow.widget(node)), name)


if __name__ == "__main__":
    main()
