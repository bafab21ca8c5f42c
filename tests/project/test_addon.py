"""The add-on as the canvas sees it."""

import ast
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest
from AnyQt.QtSvg import QSvgRenderer
from Orange.canvas.config import Config
from orangecanvas.application import examples
from orangecanvas.application.addons import AddonManagerDialog, installable_items
from orangecanvas.help import HelpManager
from orangewidget.settings import ContextSetting, SettingProvider

from orangecontrib.separation.cli.discovery import all_widgets
from orangecontrib.separation.cli.workflow import Workflow
from scripts.flow import Flow
from scripts.make_tutorials import FOLDER

WIDGETS = [
    "Fuzzy Bayesian Boosting",
    "Bayesian Boosting (SQL)",
    "C4.5 Tree",
    "Simple Rules",
    "Recall Chooser",
    "Apply Threshold",
    "Separation Performance",
    "Import Events",
    "Event Source",
    "Discretize by Binning",
    "Discretization to Example Set",
    "Example Set to Discretization",
    "Combined Model on Clusters",
    "Optimize Selection",
    "Parameter Sweep",
]


@pytest.fixture(params=WIDGETS)
def description(request):
    return {widget.name: widget for widget in all_widgets().widgets("Separation")}[request.param]


def test_the_category_lists_the_widgets_in_order():
    assert [widget.name for widget in all_widgets().widgets("Separation")] == WIDGETS
    assert QSvgRenderer(all_widgets().category("Separation").icon).isValid()


def test_a_widget_can_be_found_and_recognised(description):
    assert description.description
    assert description.keywords
    assert QSvgRenderer(description.icon).isValid()


def test_rapidminers_names_find_the_widget(description):
    page = (FOLDER.parent / "docs" / "rapidminer.md").read_text("utf-8")
    names = re.search(rf"^\| (.*) \| \[{re.escape(description.name)}\]", page, re.MULTILINE)[1]
    for name in re.sub("also |the thesis's tool ", "", names).lower().split(", "):
        assert any(name in keyword.lower() for keyword in description.keywords)


def test_a_widget_is_in_a_tutorial(description):
    name = f'"{description.qualified_name}"'
    assert any(name in path.read_text("utf-8") for path in FOLDER.glob("*.ows"))


def test_settings_are_plain(description):
    for setting, _, _ in SettingProvider(
        resolve_name(description.qualified_name)
    ).traverse_settings():
        assert not isinstance(setting, ContextSetting)
        assert ast.literal_eval(repr(setting.default)) == setting.default


def test_f1_opens_an_offline_page_with_a_picture(description):
    manager = HelpManager()
    manager.set_registry(all_widgets())
    page = Path(manager.search({"id": description.qualified_name}).toLocalFile())
    html = page.read_text("utf-8")
    assert f">{description.name}</h1>" in html
    assert "<img" in html
    for target in re.findall(r'(?:src|href)="([^":#]+)["#]', html):
        assert (page.parent / target).is_file()


def test_a_widget_without_input_is_quiet_and_has_a_report(description, tmp_path):
    flow = Flow()
    flow.add(description.name)
    with Workflow(flow.save(tmp_path / "alone.ows")) as workflow:
        assert not workflow.run().messages()
        widget = workflow.widget(description.name)
        widget.create_report_html()
        assert description.name in widget.report_html
        assert isinstance(widget.result_text(), str)


@pytest.mark.parametrize(
    ("source", "sink", "output"),
    [
        ("Fuzzy Bayesian Boosting", "Test and Score", "Learner"),
        ("Fuzzy Bayesian Boosting", "Recall Chooser", "Learner"),
        ("Fuzzy Bayesian Boosting", "Separation Performance", "Model"),
        ("Bayesian Boosting (SQL)", "Recall Chooser", "Model"),
        ("C4.5 Tree", "Predictions", "Model"),
        ("C4.5 Tree", "Tree Viewer", "Tree"),
        ("Simple Rules", "Fuzzy Bayesian Boosting", "Learner"),
        ("Recall Chooser", "Apply Threshold", "Threshold"),
        ("Test and Score", "Recall Chooser", "Evaluation Results"),
        ("Test and Score", "Separation Performance", "Evaluation Results"),
        ("Event Source", "Fuzzy Bayesian Boosting", "Sample"),
        ("Event Source", "Bayesian Boosting (SQL)", "Event Source"),
        ("Event Source", "Combined Model on Clusters", "Event Source"),
        ("Event Source", "Parameter Sweep", "Event Source"),
        ("Event Source", "Apply Threshold", "Event Source"),
        ("Discretize by Binning", "Discretization to Example Set", "Discretization"),
        ("Discretize by Binning", "Combined Model on Clusters", "Data"),
        ("Example Set to Discretization", "Combined Model on Clusters", "Discretization"),
        ("Combined Model on Clusters", "Test and Score", "Learner"),
        ("Optimize Selection", "Test and Score", "Learner"),
    ],
)
def test_a_dragged_link_takes_the_right_output_without_asking(source, sink, output):
    flow = Flow()
    best, *others = flow.scheme.propose_links(flow.add(source), flow.add(sink))
    assert best[0].name == output
    assert all(weight < best[2] for _, _, weight in others)


def test_the_addon_dialog_lists_it():
    all_widgets()
    installed = [point.dist for point in Config.addon_entry_points()]
    dialog = AddonManagerDialog()
    dialog.setItems(installable_items([], installed))
    assert "Orange3-Separation" in [item.local.name for item in dialog.items()]


def test_example_workflows_list_the_tutorials():
    listed = {Path(example.abspath()).name for example in examples.workflows(Config())}
    assert {"01-gammas-and-hadrons.ows", *(path.name for path in FOLDER.glob("*.ows"))} <= listed
