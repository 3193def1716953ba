"""A model that is ready to run, for the verbs that need LiteRT."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from writer_utils._container.model_file import ModelFile, open_model
from writer_utils._errors import Error
from writer_utils._source import BytesOrPath
from writers._checking.subject import Subject
from writers._description.review import wrong_task
from writers._drafting.draft import without_exporter_data
from writers._inference.results import Prediction
from writers._registry import GENERAL, likely_tasks, only_task, task_named
from writers._task import Task
from writers._verbs.read import name_of

if TYPE_CHECKING:
    from writers._inference.runner import Pipeline, Runner

# What LiteRT and the libraries for images, sound and tokens raise for content that they refuse.
_REFUSALS = (
    RuntimeError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OSError,
    SyntaxError,
    MemoryError,
)


@contextmanager
def needing_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise Error(
            f"This needs {error.name or error}. Install the extra that has it: in a "
            'checkout of tflite-metadata-writers, run `pip install ".[run]"`.'
        ) from None


@contextmanager
def refusing(what: str, fix: str) -> Iterator[None]:
    """Turns a library's refusal into ours. A file that is missing stays an `OSError`."""
    try:
        with needing_extra():
            yield
    except _REFUSALS as error:
        if isinstance(error, Error) or getattr(error, "filename", None):
            raise
        cause = " ".join(str(getattr(error, "error_string", error)).split())[:300]
        raise Error(f"{what} ({cause}). {fix}.") from None


def task_and_subject(model: ModelFile, path: str, name: str | None) -> tuple[Task, Subject]:
    metadata = without_exporter_data(model, model.metadata() or {})
    task = task_named(name) if name else only_task(model, likely_tasks(model.graph, metadata))
    if task is GENERAL:
        raise Error(
            f"{model.name} has {model.graph}, which suits no task. Run it with LiteRT itself."
        )
    if not task.shapes.fit(model.graph):
        raise Error(wrong_task(model, task.shapes))
    return task, Subject(model, metadata, path, task.heads)


def pipeline_of(task: Task, subject: Subject, locale: str | None) -> "Pipeline":
    with needing_extra():
        return task.pipeline(subject, locale)


def runner_of(model: BytesOrPath) -> "Runner":
    with refusing(f"LiteRT cannot load {name_of(model)!r}", "`tflite-metadata check` may say why"):
        from writers._inference.runner import Runner

        return Runner(model if isinstance(model, str | os.PathLike) else bytes(model))


class Session:
    """
    Attributes:
        takes: The `KIND` of its pipeline's input.
    """

    def __init__(
        self, model: BytesOrPath, task: str | None = None, locale: str | None = None
    ) -> None:
        with open_model(model) as opened:
            self.task, subject = task_and_subject(opened, name_of(model), task)
            self._pipeline = pipeline_of(self.task, subject, locale)
            self._name = opened.name
        self.takes = self._pipeline.input.KIND
        self._runner = runner_of(model)

    def predict(self, source: Any, top: int | None, question: str | None = None) -> Prediction:
        if top is not None and top < 1:
            raise Error(f"--top takes a number from 1 up, not {top}.")
        if (self.takes == "passage") != (question is not None):
            need = "needs a" if question is None else "takes no"
            raise Error(f"{self._name} is a {self.task.name}, and {need} --question.")
        shown = (
            repr(os.fspath(source))[:200] if isinstance(source, str | os.PathLike) else "the input"
        )
        fix = f"Check the model with `tflite-metadata check`, and that this is one {self.takes}"
        with refusing(f"{self._name} cannot be run on {shown}", fix):
            return self._pipeline.predict(
                self._runner, source if question is None else (question, source), top
            )

    def picture(self, source: Any, prediction: Prediction, file: Any, kind: str = "PNG") -> None:
        from writers._inference.drawing import drawn

        if prediction.mask:  # Every class is drawn, however few were asked for.
            prediction = self.predict(source, None)
        drawn(source, prediction).save(file, kind)
