"""One digit's ink under every method."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from digitree.core.features.ink import Ink
from digitree.core.model.methods import METHODS, Method
from digitree.core.model.results import Prediction
from digitree.core.model.settings import Settings
from digitree.core.store.samples import SampleStore
from digitree.core.workspace.compiler import Compiler
from digitree.core.workspace.jobs import Job, JobQueue

if TYPE_CHECKING:
    from digitree.core.model.model import Model


class Comparison:
    def __init__(self, jobs: JobQueue, compiler: Compiler) -> None:
        self._jobs, self._compiler = jobs, compiler
        self._models: dict[Method, tuple[object, Model]] = {}  # for the job's thread alone

    def compare(
        self,
        ink: Ink,
        settings: Settings,
        store: SampleStore | None,
        on_answer: Callable[[Method, Prediction], object],
        on_error: Callable[[Exception], object],
    ) -> None:
        """With the k and p of `settings`. Answers come one by one, and replace any awaited."""

        def work(job: Job) -> None:
            from digitree.core.model.building import build_model

            for method in METHODS:
                chosen = method.applied_to(settings)
                self._compiler.compile([chosen.search], job.check)
                state = chosen, store, store and store.revision
                if self._models.get(method, [None])[0] != state:
                    self._models[method] = state, build_model(chosen, store)
                job.report((method, self._models[method][1].predict(ink)))

        self.cancel()
        self._jobs.submit(work, on_error=on_error, on_progress=lambda found: on_answer(*found))

    def cancel(self) -> None:
        self._jobs.cancel()
