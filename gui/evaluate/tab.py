"""Runs what the form describes, off the GUI thread, and shows the outcome."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFileDialog, QProgressBar, QSizePolicy, QStackedWidget, QWidget

from digitree.core.concurrency.process import ChildProcess
from digitree.core.errors import LabelColumnError
from digitree.core.evaluation import Experiment, Report, evaluate, export
from digitree.core.evaluation.experiment import preset_a, preset_b
from digitree.core.evaluation.methods import preset_methods
from digitree.core.evaluation.preview import Preview, preview
from digitree.core.model.methods import METHODS
from digitree.core.store.samples import FILE_NAME
from digitree.core.workspace.jobs import Job, Scheduler
from digitree.gui import theme
from digitree.gui.evaluate import texts
from digitree.gui.evaluate.form import ExperimentForm
from digitree.gui.evaluate.results import ResultsView
from digitree.gui.evaluate.welcome import Welcome
from digitree.gui.widgets import Card, button, label, row, scrolling, set_role, tooltip
from digitree.gui.wording import explain

_PANEL_WIDTH = 350
_PREVIEW_DELAY_MS = 200
_SAVERS = {"csv": export.save_csv, "json": export.save_json}


class EvaluateTab(QWidget):
    def __init__(self, scheduler: Scheduler, home: Path) -> None:
        super().__init__()
        self._child = ChildProcess()
        self._jobs = scheduler.queue("evaluate")
        self._saving = scheduler.queue("export")
        self._previewing: Job | None = None
        self._preview_is_stale = True
        self.running = False

        panel = self._make_panel(home)
        welcome = Welcome()
        self.results = ResultsView()
        self._pages = QStackedWidget()
        self._pages.addWidget(welcome)
        self._pages.addWidget(self.results)
        layout = row(panel, self._pages, spacing=theme.GAP)
        layout.setContentsMargins(*[theme.GAP] * 4)
        self.setLayout(layout)

        self._preview_timer = QTimer(self, singleShot=True, interval=_PREVIEW_DELAY_MS)
        self._preview_timer.timeout.connect(self._start_preview)
        self.form.data_changed.connect(self._on_data_changed)
        self.run_button.clicked.connect(self._run_or_cancel)
        self.preset_a.clicked.connect(self.run_preset_a)
        self.preset_b.clicked.connect(self.run_preset_b)
        self.preset_methods.clicked.connect(self.run_methods)
        welcome.preset_wanted.connect(lambda place: self._presets[place].click())
        self.results.export_wanted.connect(self._export)
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.run)
        QShortcut(QKeySequence("Esc"), self).activated.connect(self.cancel)
        self._on_data_changed()

    def run(self) -> None:
        self._start([self.form.experiment()])

    def run_preset_a(self) -> None:
        self._start_preset(preset_a())

    def run_preset_b(self) -> None:
        self._start_preset(preset_b(self.form.own_data()))

    def run_methods(self) -> None:
        self._start(preset_methods(self.form.experiment()), [method.name for method in METHODS])

    def cancel(self) -> None:
        if self.running:
            self._jobs.cancel()
            self._finish("Cancelled.")
            if self._preview_is_stale:
                self._preview_timer.start()

    def release(self) -> None:
        """End the child process, once the scheduler has shut down."""
        self._preview_timer.stop()
        self._child.close()

    def _make_panel(self, home: Path) -> Card:
        self._presets = [button(title, tip=story) for title, story in texts.PRESETS]
        self.preset_a, self.preset_b, self.preset_methods = self._presets
        self.form = ExperimentForm(str(home.absolute() / FILE_NAME))
        self.status = label(role="caption", wrap=True)
        self.status.setAccessibleName("Status")
        self.status.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.progress = QProgressBar()
        self.progress.setAccessibleName("Progress")
        self.run_button = button("Run", "primary", tip="Ctrl+Enter runs, and Esc cancels")
        panel = Card(row(*self._presets, spacing=6), spacing=10)
        panel.body.addWidget(scrolling(self.form), 1)
        for part in (self.status, self.progress, self.run_button):
            panel.body.addWidget(part)
        panel.setFixedWidth(_PANEL_WIDTH)
        self.progress.hide()
        self.status.hide()
        return panel

    def _on_data_changed(self) -> None:
        if self._previewing:
            self._previewing.cancel()
        self._preview_is_stale = True
        self.form.show_preview(None, "loading…")
        if not self.running:
            self._say("")
        self._preview_timer.start()

    def _start_preview(self) -> None:
        self._preview_timer.stop()
        work = partial(preview, self.form.experiment())
        self._previewing = self._jobs.submit(
            lambda job: self._child.call(work, cancelled=lambda: job.cancelled),
            self._on_preview,
            self._on_preview_error,
        )

    def _on_preview(self, found: Preview) -> None:
        self._preview_is_stale = False
        self.form.show_preview(found)
        if found.notes and not self.running:
            self._say("\n".join(found.notes))

    def _on_preview_error(self, error: Exception) -> None:
        self._preview_is_stale = False
        self.form.show_preview(None)
        self._show_error(error)

    def _start_preset(self, experiments: Sequence[Experiment]) -> None:
        if not self.running:
            self.form.set_experiment(experiments[0])
            sweep = self.form.experiment().sweep
            self._start([replace(experiment, sweep=sweep) for experiment in experiments])

    def _run_or_cancel(self) -> None:
        if self.running:
            self.cancel()
        else:
            self.run()

    def _start(self, experiments: Sequence[Experiment], methods: Sequence[str] = ()) -> None:
        if self.running:
            return

        def run_one(job: Job, experiment: Experiment) -> Report:
            name = methods[experiments.index(experiment)] if methods else f"k={experiment.k}"
            prefix = f"{name}: " if len(experiments) > 1 else ""
            return self._child.call(
                partial(evaluate, experiment, evidence=True),
                lambda stage, done, total: job.report((prefix + stage, done, total)),
                lambda: job.cancelled,
            )

        if self._preview_timer.isActive():
            self._start_preview()
        self._set_running(True)
        self._on_progress(("Starting", 0, 0))
        self._jobs.submit(
            lambda job: [run_one(job, experiment) for experiment in experiments],
            partial(self._on_reports, bool(methods)),
            self._on_run_error,
            self._on_progress,
        )

    def _on_progress(self, step: tuple[str, int, int]) -> None:
        stage, done, total = step
        self._say(f"{stage}…")
        self.progress.setMaximum(total)
        self.progress.setValue(done)

    def _on_reports(self, are_methods: bool, reports: list[Report]) -> None:
        self._finish("")
        self.results.add(reports, are_methods)
        self._pages.setCurrentWidget(self.results)

    def _on_run_error(self, error: Exception) -> None:
        self._finish("")
        self._show_error(error)

    def _finish(self, message: str) -> None:
        self._set_running(False)
        self._say(message)

    def _set_running(self, running: bool) -> None:
        self.running = running
        if running and any(preset.hasFocus() for preset in self._presets):
            self.run_button.setFocus()
        self.run_button.setText("Cancel" if running else "Run")
        set_role(self.run_button, "" if running else "primary")
        self.progress.setVisible(running)
        for preset in self._presets:
            preset.setEnabled(not running)

    def _show_error(self, error: Exception) -> None:
        self._say(explain(error), "error")
        if isinstance(error, LabelColumnError):
            self.form.ask_for_label_column()

    def _say(self, text: str, role: str = "caption") -> None:
        self.status.setText(texts.breakable(text))
        self.status.setToolTip(tooltip(text))
        self.status.setVisible(bool(text))
        set_role(self.status, role)

    def _export(self, kind: str) -> None:
        report = self.results.report
        name = kind.upper()
        path, _ = QFileDialog.getSaveFileName(
            self, f"Export {name}", f"evaluation.{kind}", f"{name} (*.{kind})"
        )
        if path and report:
            self._saving.submit(
                lambda _: _SAVERS[kind](report, path),
                lambda _: self.results.say(f"Saved {path}"),
                lambda error: self.results.say(
                    f"Could not save {path}: {getattr(error, 'strerror', error)}", "error"
                ),
                essential=True,
            )
