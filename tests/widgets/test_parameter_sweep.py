import socket
import tempfile
import threading
from itertools import product
from pathlib import Path
from unittest.mock import patch

import pytest
from Orange.classification import MajorityLearner
from Orange.data import Table
from Orange.modelling import RandomForestLearner
from Orange.widgets.tests.base import WidgetTest

from orangecontrib.separation import Ada2BoostLearner, C45Learner, simulate_showers, sweep
from orangecontrib.separation.core.executors import allow_cluster_submission, dispatch
from orangecontrib.separation.widgets.owparametersweep import OWParameterSweep

LONG = 200_000


class TestParameterSweep(WidgetTest):
    def make(self, learners=None, env=None, **settings):
        self.data = simulate_showers(400, 0)
        self.widget = self.create_widget(
            OWParameterSweep, {"folds": 2, **settings}, **({"env": env} if env else {})
        )
        for number, learner in enumerate(learners or [C45Learner()]):
            self.send_signal("Learners", learner, number)
        self.send_signal("Data", self.data)
        return self.widget

    def settle(self):
        self.process_events(lambda: self.widget.task is None, timeout=LONG)

    def output(self, name="Results"):
        self.settle()
        return self.get_output(name)

    def column(self, name):
        jobs = self.widget.view.jobs.jobs
        at = jobs.columns.index(name)
        return [jobs.index(row, at).data() for row in range(jobs.rowCount())]

    def test_results_are_those_of_the_function(self):
        forest = RandomForestLearner(max_depth=3)
        widget = self.make(
            [C45Learner(), forest], parameters=[["n_estimators", "1, 20"]], sizes="100, all"
        )
        grid = [C45Learner, (forest, {"n_estimators": [1, 20]})]
        expected = sweep(self.data, grid, sizes=[100, None], folds=2, executor="serial")
        assert list(self.output().get_column("AUC")) == list(expected.get_column("AUC"))
        best = self.output("Best Learner")
        assert (best.n_estimators, best.max_depth) == (20, 3)
        assert self.column("Status") == ["done"] * 12
        assert len(widget.view.plot.legend.items) == 4
        widget.view.choices["plot_group"].setCurrentText("Learner")
        widget.view.choices["plot_group"].textActivated.emit("Learner")
        assert len(widget.view.plot.legend.items) == 2
        for across, group in product(("Learner", "Size", "n_estimators"), repeat=2):
            widget.view.plot.show_results(widget.results, "Best Q", across, group)
            assert widget.view.plot.listDataItems()
        assert "Best: random forest (n_estimators=20)" in widget.result_text()
        widget.send_report()

    def test_editing_parameters_runs_only_what_is_new(self):
        widget = self.make([Ada2BoostLearner(C45Learner(), iterations=2)])
        assert len(self.output()) == 2
        rows = widget.parameter_rows
        rows.add_button.click()
        rows.rows[0].parameter.setCurrentText("base_learner.min_leaf_weight")
        rows.rows[0].values.setText("2, 20")
        rows.rows[0].values.editingFinished.emit()
        assert len(self.output()) == 4 and widget.plan.resumed == 2
        saved = widget.settingsHandler.pack_data(widget)
        assert saved["parameters"] == [["base_learner.min_leaf_weight", "2, 20"]]
        rows.rows[0].remove.click()
        assert len(self.output()) == 2

    def test_bad_input_is_named_and_leaves_no_output(self):
        widget = self.make(parameters=[["confidence", "0.1"]])
        assert self.output()
        for pairs, message in (([["confidence", "high"]], "a number"), ([["C", "1"]], "'C'")):
            widget.parameter_rows.edited.emit(pairs)
            assert self.output() is None and self.output("Best Learner") is None
            assert message in str(widget.Error.problem)
        widget.parameter_rows.edited.emit([])
        self.send_signal("Data", Table("housing"))
        assert self.output() is None and "numeric" in str(widget.Error.problem)

    def test_a_failed_job_shows_its_error(self):
        widget = self.make([RandomForestLearner()], parameters=[["n_estimators", "-1, 2"]])
        assert self.output("Best Learner").n_estimators == 2
        assert self.column("Status") == ["failed", "failed", "done", "done"]
        assert "n_estimators" in self.column("Error")[0]
        assert "2 of 4 jobs failed" in str(widget.Warning.notes)

    def test_jobs_are_seen_running_and_removing_an_input_stops_them(self):
        release = threading.Event()
        self.addCleanup(release.set)
        with (
            patch.object(MajorityLearner, "fit_storage", lambda *_: release.wait(200)),
            patch("orangecontrib.separation.core.executors.local.thread_count", lambda: 1),
        ):
            widget = self.make([MajorityLearner()])
            self.process_events(lambda: self.column("Status") == ["running", "waiting"], LONG)
            widget.stop_button.click()
            self.process_events(lambda: self.column("Status") == ["waiting"] * 2, LONG)
            widget.stop_button.click()
            self.process_events(lambda: "running" in self.column("Status"), LONG)
            self.send_signal("Data", None)
        assert self.output() is None and not self.column("Status")

    def test_the_store_moves_with_the_workflow(self):
        with tempfile.TemporaryDirectory() as folder:
            first, second = Path(folder, "a"), Path(folder, "é b")
            self.make(env={"basedir": str(first)}, store="sweep.jsonl")
            self.settle()
            first.rename(second)
            widget = self.make(env={"basedir": str(second)}, store="sweep.jsonl")
            self.settle()
            assert "2 of 2" in str(widget.Information.resumed)
            with patch.object(OWParameterSweep, "workflowEnv", lambda _: {"basedir": folder}):
                widget.workflowEnvChanged("basedir", folder, str(second))
            assert widget.store == "é b/sweep.jsonl"

    def test_a_saved_workflow_submits_nothing_until_the_user_says_so(self):
        asked, real = [], dispatch._pool_for

        def pool_for(executor, shared, threads_here):
            asked.append(executor)
            return real("serial", shared, threads_here)

        with patch.object(dispatch, "_pool_for", pool_for):
            for place in ("scheduler", "slurm", "pbs"):
                widget = self.make(where={"place": place, "address": "127.0.0.1:1", "queue": "q"})
                assert self.output() is None and not asked
                assert "Nothing was submitted" in str(widget.Error.problem)
            widget.executor_box.submit.click()
            assert self.output() and (asked[0].system, asked[0].queue) == ("pbs", "q")
            saved = widget.settingsHandler.pack_data(widget)
            widget.executor_box.fields["jobs"].setValue(9)
            self.send_signal("Data", self.data[:300])
            assert self.output() is None
            self.make(**saved)
            assert self.output() is None and len(asked) == 1
            allow_cluster_submission()
            self.addCleanup(allow_cluster_submission, False)
            self.make(**saved)
            assert self.output() and len(asked) == 2

    @pytest.mark.slow
    def test_an_unreachable_scheduler_is_named(self):
        pytest.importorskip("distributed")
        with socket.socket() as unused:
            unused.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{unused.getsockname()[1]}"
            widget = self.make(where={"place": "scheduler", "address": address})
            widget.executor_box.submit.click()
            assert self.output() is None and address in str(widget.Error.problem)
