"""Write docs/images/: each widget from the first tutorial that feeds it, and the first canvas.

python -m scripts.make_pictures [TUTORIAL_NUMBER...]
"""

import sys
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


def main(numbers: list[int]) -> None:
    IMAGES.mkdir(exist_ok=True)
    taken = set()
    for tutorial in sorted(FOLDER.glob("*.ows")):
        number = int(tutorial.name.partition("-")[0])
        with Workflow(tutorial) as workflow:
            new = {}
            for node in workflow.scheme.nodes:
                name = Path(node.description.icon).stem
                is_fed = workflow.scheme.input_links(node) or not node.input_channels()
                if node.description.package == widgets.__name__ and is_fed and name not in taken:
                    taken.add(name)
                    new[name] = workflow.widget(node)
            if not new or (numbers and number not in numbers):
                continue
            if errors := workflow.run().messages():
                raise SystemExit(f"{tutorial.name}: {errors}")
            if number == 1:
                save_small(canvas_picture(workflow), "canvas")
            for name, widget in new.items():
                save_small(widget_picture(widget), name)


if __name__ == "__main__":
    main([int(number) for number in sys.argv[1:]])
