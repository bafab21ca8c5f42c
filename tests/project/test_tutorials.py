"""The tutorials are what their scripts describe, and run wherever they are put."""

import shutil

import pytest

from orangecontrib.separation import widgets
from orangecontrib.separation.cli.results import results_text
from orangecontrib.separation.cli.workflow import Workflow, process_events
from scripts.make_tutorials import FOLDER, described

TIMEOUT = 600
FIRST, *OTHERS = sorted(path.name for path in FOLDER.glob("*.ows"))
TUTORIALS = [FIRST, *(pytest.param(name, marks=pytest.mark.slow) for name in OTHERS)]


@pytest.fixture
def moved(tmp_path):
    return shutil.copytree(FOLDER, tmp_path / "Übungen à part")


def our_nodes(workflow):
    return [node for node in workflow.scheme.nodes if node.description.package == widgets.__name__]


def filled_outputs(workflow):
    """The outputs of the add-on's widgets that have a value."""
    return {
        (node.title, channel.name)
        for node in our_nodes(workflow)
        for channel in node.output_channels()
        if workflow.output(node, channel.name) is not None
    }


def test_the_files_are_what_the_scripts_write():
    generated = {path.name: flow.to_bytes().decode() for path, flow in described()}
    assert generated == {path.name: path.read_text("utf-8") for path in FOLDER.glob("*.ows")}


@pytest.mark.parametrize("name", TUTORIALS)
def test_a_tutorial_runs_in_a_moved_folder_and_can_be_saved_again(name, moved):
    before = set(moved.iterdir())
    with Workflow(moved / name) as workflow:
        assert not workflow.run(TIMEOUT).messages()
        assert workflow.scheme.annotations
        assert set(moved.iterdir()) == before
        results = results_text(workflow)
        workflow.scheme.sync_node_properties()
        for node in our_nodes(workflow):
            widget = workflow.widget(node)
            widget.create_report_html()
            assert node.description.name in widget.report_html
            assert node.title in results or not widget.result_text()
        assert any(node.title in results for node in our_nodes(workflow))
        with (moved / "saved.ows").open("wb") as stream:
            workflow.scheme.save_to(stream, pickle_fallback=True)
        filled = filled_outputs(workflow)
    again = moved.rename(moved.with_name("moved again"))
    with Workflow(again / "saved.ows", trusted=True) as workflow:
        assert not workflow.run(TIMEOUT).messages()
        assert filled_outputs(workflow) == filled


@pytest.mark.slow
@pytest.mark.parametrize("name", [FIRST, *OTHERS])
def test_removing_the_links_mid_run_leaves_no_stale_output(name, moved):
    with Workflow(moved / name) as workflow:
        scheme, links = workflow.scheme, list(workflow.scheme.links)
        for link in links:
            scheme.remove_link(link)
        unlinked = filled_outputs(workflow.run(TIMEOUT))
        without_results = results_text(workflow)
        for link in reversed(links):
            scheme.add_link(link)
        assert not workflow.run(TIMEOUT).messages()
        assert results_text(workflow) != without_results
        for link in links:
            scheme.remove_link(link)
        assert filled_outputs(workflow.run(TIMEOUT)) == unlinked
        for link in links:
            scheme.add_link(link)
            process_events(100)
        for link in links:
            scheme.remove_link(link)
        assert filled_outputs(workflow.run(TIMEOUT)) == unlinked
