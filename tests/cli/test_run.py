import io
import os
import pickle
import shutil
from base64 import b64encode
from hashlib import sha256

import pytest
from AnyQt.QtGui import QImage
from Orange.widgets.data.owdatasampler import OWDataSampler
from Orange.widgets.data.owfile import OWFile

from orangecontrib.separation.cli import workflow
from orangecontrib.separation.cli.main import main
from scripts.flow import Flow
from scripts.make_tutorials import FOLDER


@pytest.fixture
def flow(tmp_path):
    """File, Data Sampler, and the majority model in Test and Score."""
    shutil.copy(FOLDER / "magic.csv", tmp_path)
    flow = Flow()
    sampler, test = flow.add("Data Sampler", sampleSizePercentage=100), flow.add("Test and Score")
    flow.link(flow.file("magic.csv"), sampler)
    flow.link(sampler, test, "Data Sample", "Data")
    flow.link(flow.add("Constant"), test, "Learner")
    return flow.save(tmp_path / "my flów.ows")


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def test_prints_results_upstream_first(flow, capsys):
    assert main(["run", flow]) == 0
    printed = capsys.readouterr().out
    assert printed.startswith("File\n  Data: 19,020 rows, 10 features\n")
    assert printed.splitlines()[-1].split()[:3] == ["Constant", "0.500", f"{12332 / 19020:.3f}"]


def test_prints_to_an_output_that_lacks_a_symbol(flow, monkeypatch):
    edit(flow, 'title="File"', 'title="size ≥ 50"')
    output = io.TextIOWrapper(io.BytesIO(), "cp1252")
    monkeypatch.setattr("sys.stdout", output)
    assert main(["run", flow]) == 0
    assert output.buffer.getvalue().startswith(rb"size \u2265 50")


def test_a_file_that_the_canvas_leaves_unloaded_for_its_size_is_loaded(flow, capsys, monkeypatch):
    monkeypatch.setattr(OWFile, "SIZE_LIMIT", 1000)
    assert main(["run", flow]) == 0
    printed = capsys.readouterr()
    assert "19,020 rows" in printed.out
    assert "too large" not in printed.err


def test_a_widgets_error_fails_the_run(flow, capsys):
    flow.with_name("magic.csv").write_text("a,cD#class\n1,x\n2,x\n3,x\n")
    assert main(["run", flow]) == 1
    assert "Error: Test and Score:" in capsys.readouterr().err


def test_a_missing_data_file_fails_the_run(flow, capsys):
    flow.with_name("magic.csv").unlink()
    assert main(["run", flow]) == 1
    assert "Error: File: File not found" in capsys.readouterr().err


def test_a_crashing_widget_fails_the_run(flow, capsys, monkeypatch):
    monkeypatch.setattr(OWDataSampler, "commit", lambda self: 1 / 0)
    assert main(["run", flow]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().err.splitlines()[-1]


def test_a_timeout_names_the_busy_widgets(flow, capsys):
    assert main(["run", flow, "--timeout", "0"]) == 1
    assert "had not finished" in capsys.readouterr().err


@pytest.mark.parametrize(
    "content",
    [b"", b"a,b\n1,2\n", b"\x80\x04\xff", b"<html/>", b'<scheme version="9.0"/>'],
)
def test_what_is_no_workflow_is_refused_in_one_line(content, tmp_path, capsys):
    (tmp_path / "bad.ows").write_bytes(content)
    assert main(["run", tmp_path / "bad.ows"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "bad.ows' is not a workflow" in line


def test_a_missing_workflow_is_named(tmp_path, capsys):
    assert main(["run", tmp_path / "absent.ows"]) == 1
    assert "absent.ows" in capsys.readouterr().err


def test_a_missing_widget_is_named(flow, capsys):
    edit(flow, "owconstant.OWConstant", "owabsent.OWAbsent")
    assert main(["run", flow]) == 1
    assert "OWAbsent', which is not installed" in capsys.readouterr().err


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.fixture
def evidence(tmp_path):
    """A folder that is made when the workflow's pickled settings are loaded."""
    settings = b64encode(pickle.dumps({"other": MakesFolder(tmp_path / "unpickled")})).decode()
    flow = Flow()
    flow.add("Constant")
    text = flow.to_bytes().decode()
    literal = text[text.index('format="literal"') : text.index("</properties>")]
    (tmp_path / "pickled.ows").write_text(text.replace(literal, f'format="pickle">{settings}'))
    return tmp_path / "unpickled"


def test_pickled_settings_load_only_if_trusted(evidence, capsys):
    path = evidence.with_name("pickled.ows")
    assert main(["run", path]) == 1
    assert "--trusted" in capsys.readouterr().err
    assert not evidence.exists()
    assert main(["run", path, "--trusted"]) == 0
    assert evidence.exists()


def test_what_the_user_saved_in_the_canvas_is_trusted(evidence, monkeypatch):
    path = evidence.with_name("pickled.ows")
    saved = {sha256(path.read_bytes()).hexdigest()}
    monkeypatch.setattr(workflow.TrustedWorkflowsManager, "trusted_hashes", lambda self: saved)
    assert main(["run", path]) == 0
    assert evidence.exists()


def test_shots_picture_the_canvas_and_each_widget(flow, tmp_path):
    edit(flow, 'title="Constant"', 'title="../File"')
    assert main(["run", flow, "--shots", tmp_path / "shots"]) == 0
    pictures = [QImage(str(path)) for path in (tmp_path / "shots").iterdir()]
    assert len(pictures) == 5
    assert all(picture.width() > 100 for picture in pictures)
