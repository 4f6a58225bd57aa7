import csv
import json
import os
import shlex
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QLabel
from sklearn.datasets import load_digits

from digitree.core.cli import main
from digitree.core.evaluation import Experiment
from digitree.core.workspace.jobs import Scheduler
from digitree.gui.evaluate import EvaluateTab
from digitree.gui.main_thread import MainThread

PATIENCE = 120_000
DIGITS = load_digits()


@pytest.fixture
def tab(qtbot, home):
    main_thread = MainThread()
    scheduler = Scheduler(main_thread.post)
    tab = EvaluateTab(scheduler, home)
    tab.shutdown = lambda: (scheduler.shutdown(), tab.release())
    qtbot.addWidget(tab, before_close_func=lambda _: tab.shutdown())
    tab.resize(1280, 620)
    tab.show()
    return tab


@pytest.fixture
def click(qtbot):
    return lambda widget: qtbot.mouseClick(widget, Qt.MouseButton.LeftButton)


@pytest.fixture
def finish(qtbot, tab):
    def finish():
        assert tab.running
        qtbot.waitUntil(lambda: not tab.running, timeout=PATIENCE)
        return tab.results.report

    return finish


@pytest.fixture
def choose(qtbot, tab, monkeypatch):
    def choose(path, picker=tab.form.data):
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(path), ""))
        monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
        (picker.open_folder if path.is_dir() else picker.open_file).trigger()
        qtbot.waitUntil(lambda: "loading" not in picker.facts.text(), timeout=PATIENCE)

    return choose


@pytest.fixture
def folders(tmp_path):
    for n in range(60):
        path = (
            tmp_path / "set" / ("train" if n < 40 else "test") / f"{DIGITS.target[n]}_&lt;{n}.txt"
        )
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savetxt(path, DIGITS.images[n] > 7, "%d", "")
    return tmp_path / "set"


def children():
    tasks = Path(f"/proc/{os.getpid()}/task").glob("*/children")
    return {pid for task in tasks for pid in task.read_text().split()}


def test_preset_a_shows_its_result_with_the_evidence(qtbot, tab, click, finish, capsys):
    click(tab.preset_a)
    report, view = finish(), tab.results
    assert (view.accuracy.text(), view.score.text()) == ("98.33%", "354 of 360 right")
    assert tab.form.data.facts.text() == "360 samples · 8×8"
    assert tab.form.experiment() == report.experiment
    assert [view.race.item(row, 1).text() for row in range(4)] == ["98.33%"] * 4
    assert view.agreement.text() == "All found the same neighbours"
    assert view.sweep.accuracies[4] == 354 / 360
    assert view.samples.list.model().rowCount() == 6

    cell = view.confusion.item(3, 3)
    spot = view.confusion.visualItemRect(cell).center()
    qtbot.mouseClick(view.confusion.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    assert view.samples.list.model().rowCount() == int(cell.text()) > 20
    assert [n.label for n in view.samples.neighbors.model().neighbors].count(3) >= 3
    qtbot.keyClick(view.confusion, Qt.Key.Key_Right)
    assert view.samples.title.text() == "0 samples labelled 3 and read as 4"
    assert view.samples.neighbors.model().rowCount() == 0
    click(view.samples.back)
    assert view.samples.title.text() == "6 mistakes"

    view.command.actions()[0].trigger()
    assert main([*shlex.split(QGuiApplication.clipboard().text())[1:], "--json"]) == 0
    again = json.loads(capsys.readouterr().out)["runs"][0]
    assert again["confusion"] == report.runs[0].confusion.tolist()
    assert not tab.grab().isNull()


def test_preset_b_uses_the_users_folders(tab, click, finish, choose, folders):
    choose(folders)
    assert tab.form.references.facts.text() == "40 samples · 8×8"
    click(tab.preset_b)
    report, view = finish(), tab.results
    assert (report.reference_count, report.experiment.split_rule) == (40, "cycle")
    names = [view.race.item(row, 0).text() for row in range(view.race.rowCount())]
    assert names[1::3] == ["Textbook tree, k=3", "Textbook tree, k=1"]
    view.history.setCurrentIndex(1)
    assert "-k 1" in view.command.text()

    view.confusion.setCurrentCell(0, 0)
    index = view.samples.list.model().index(0)
    assert "&amp;lt;" in index.data(Qt.ItemDataRole.ToolTipRole)
    assert {x.textFormat() for x in tab.findChildren(QLabel)} == {Qt.TextFormat.PlainText}


def test_results_keep_their_settings_and_export(
    qtbot, tab, click, finish, choose, folders, tmp_path, monkeypatch
):
    tab.form.features.set_value("raw")
    choose(folders / "test")
    choose(folders / "test", tab.form.references)
    click(tab.run_button)
    tab.form.k.setValue(9)
    finish()
    assert "-k 5" in tab.results.command.text()
    assert tab.results.facts.text() == "20 of them also stand among the 20 references"

    def export(button, path):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
        click(button)
        qtbot.waitUntil(lambda: path.name in tab.results.notes.text(), timeout=PATIENCE)

    export(tab.results.export_csv, tmp_path / "a.csv")
    export(tab.results.export_json, tmp_path / "a.json")
    assert len(list(csv.reader((tmp_path / "a.csv").read_text("utf-8").splitlines()))) == 21
    assert json.loads((tmp_path / "a.json").read_text())["command"] == tab.results.command.text()
    export(tab.results.export_csv, tmp_path / "missing" / "b.csv")
    assert tab.results.notes.text().startswith("Could not save")


def test_an_ambiguous_table_asks_for_its_label_column(qtbot, tab, click, finish, choose, tmp_path):
    rows = [[n % 2, 40 * (n % 3), n % 3] for n in range(30)]
    np.savetxt(tmp_path / "a.csv", rows, "%d", ",")
    tab.form.features.set_value("raw")
    choose(tmp_path / "a.csv")
    assert "could be the labels; say which under Label column" in tab.status.text()
    assert tab.form.label_column.isVisible()
    qtbot.keyClicks(tab.form.label_column, "last\r")
    qtbot.waitUntil(lambda: tab.form.data.facts.text().startswith("6 samples"), timeout=PATIENCE)
    click(tab.run_button)
    assert finish().runs[0].accuracy == 1
    assert "--label-column last" in tab.results.command.text()


def test_data_without_a_train_set_meets_the_builtin_references(tab, click, finish, choose, folders):
    choose(folders / "test")
    assert tab.form.references.box.currentText() == "The built-in references"
    click(tab.run_button)
    assert finish().reference_count > 10_000
    tab.form.features.set_value("raw")
    click(tab.run_button)
    finish()
    assert "not the built-in ones" in tab.status.text()
    assert tab.results.history.count() == 1


@pytest.mark.skipif(sys.platform != "linux", reason="looks for processes in /proc")
@pytest.mark.parametrize("ending", ["cancel", "close"])
def test_a_run_ends_at_once_and_leaves_no_process(qtbot, tab, click, finish, ending):
    others = children()
    click(tab.preset_b)
    qtbot.waitUntil(lambda: "k=3: Preparing" in tab.status.text(), timeout=PATIENCE)
    assert children() - others
    if ending == "close":
        tab.shutdown()
        assert not children() - others
        return
    click(tab.run_button)
    assert (tab.running, tab.status.text(), tab.results.report) == (False, "Cancelled.", None)
    qtbot.waitUntil(lambda: not children() - others, timeout=PATIENCE)
    click(tab.preset_a)
    assert finish().runs[0].correct == 354
    assert tab.results.history.count() == 1


def test_a_score_on_the_networks_training_data_carries_a_warning(tab, click, finish):
    tab.form.set_experiment(Experiment("builtin-mnist", split=0.8))
    click(tab.run_button)
    finish()
    assert tab.results.warning.isVisible()
    assert "trained on 2,000 of these 2,000" in tab.results.warning.text()
    click(tab.preset_a)
    finish()
    assert not tab.results.warning.isVisible()
