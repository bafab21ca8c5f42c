"""What all widgets get from their base class."""

from threading import Event

import pytest
from AnyQt.QtGui import QPalette
from AnyQt.QtWidgets import QApplication, QLineEdit, QScrollArea
from orangecanvas import styles

from orangecontrib.separation.cli.discovery import all_widgets
from orangecontrib.separation.cli.workflow import Workflow, process_events
from orangecontrib.separation.core.errors import Cancelled
from scripts.flow import Flow

NAMES = [widget.name for widget in all_widgets().widgets("Separation")]


def alone(name, folder, **settings):
    flow = Flow()
    flow.add(name, **settings)
    return Workflow(flow.save(folder / "alone.ows"))


@pytest.fixture
def dark_style():
    light = QApplication.palette()
    QApplication.setPalette(styles.colorthemes["breeze-dark"]())
    yield
    QApplication.setPalette(light)


@pytest.mark.parametrize("name", NAMES)
def test_a_widget_opens_with_all_controls_in_view_and_legible(name, tmp_path, dark_style):
    with alone(name, tmp_path) as workflow:
        widget = workflow.widget(name)
        widget.show()
        process_events(30)
        assert not any(a.verticalScrollBar().maximum() for a in widget.findChildren(QScrollArea))
        for edit in widget.findChildren(QLineEdit):
            hint, field = map(edit.palette().color, (QPalette.PlaceholderText, QPalette.Base))
            assert hint.lightness() - field.lightness() > 80


def test_deleting_a_widget_does_not_wait_for_its_task(tmp_path):
    started, deleted, ended, seen = Event(), Event(), Event(), []

    def task(job):
        started.set()
        seen.append(deleted.wait(60))
        with pytest.raises(Cancelled):
            job.show(None)
        ended.set()

    with alone("C4.5 Tree", tmp_path) as workflow:
        workflow.widget("C4.5 Tree").run(task)
        started.wait(60)
    deleted.set()
    assert ended.wait(60) and seen == [True]


def test_a_report_shows_the_users_text_as_text(tmp_path):
    with alone("Parameter Sweep", tmp_path, parameters=[["<i>a", "<i>b"]], sizes="<i>c") as flow:
        widget = flow.widget("Parameter Sweep")
        widget.create_report_html()
        assert widget.report_html.count("&lt;i&gt;") == 3


@pytest.mark.slow
def test_only_the_first_fit_after_installing_says_that_it_compiles(
    run_python, tmp_path, monkeypatch
):
    flow = Flow()
    flow.link(flow.add("File"), flow.add("C4.5 Tree", method=1))
    flow.save(tmp_path / "flow.ows")
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    source = """
        from orangecontrib.separation.cli.workflow import Workflow
        with Workflow("flow.ows") as workflow:
            workflow.widget("C4.5 Tree").statusMessageChanged.connect(print)
            assert workflow.run().output("C4.5 Tree", "Model")
            assert not workflow.messages("Information")
    """
    assert ["Compiling" in run_python(source) for _ in range(2)] == [True, False]
