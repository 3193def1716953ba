"""The tasks, and telling which one a model is for."""

from collections.abc import Set
from importlib import import_module

from writer_utils._container.model_file import ModelFile
from writer_utils._errors import Error, joined_words
from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.graph import Graph
from writers._general import _task as general
from writers._task import Likelihood, Task

# Of two that are equally likely, `check` assumes the earlier.
_SUBPACKAGES = (
    "image_classifier",
    "object_detector",
    "image_segmenter",
    "audio_classifier",
    "nl_classifier",
    "bert_nl_classifier",
    "image_embedder",
    "text_embedder",
    "bert_question_answerer",
)

GENERAL = general.TASK
TASKS: dict[str, Task] = {
    **{name: import_module(f"writers.{name}._task").TASK for name in _SUBPACKAGES},
    GENERAL.name: GENERAL,
}


def task_named(name: str) -> Task:
    if (task := TASKS.get(name.lower().replace("-", "_"))) is None:
        raise Error(f"There is no task {name!r}. Use {joined_words(TASKS, 'or')}.")
    return task


def likely_tasks(graph: Graph, metadata: Json, options: Set[str] = frozenset()) -> list[Task]:
    """Returns the tasks that suit a model best. `options` are those that the user gave."""
    fitting = [task for task in TASKS.values() if task.shapes.fit(graph)]
    likelihoods = {task.name: task.likelihood(graph, metadata) for task in fitting}
    if max(likelihoods.values()) > Likelihood.FALLBACK:
        fitting.remove(GENERAL)  # An option that suits no other task is then a mistake.
    ranks = {t.name: (len(options & t.options), likelihoods[t.name]) for t in fitting}
    return [task for task in fitting if ranks[task.name] == max(ranks.values())]


def only_task(model: ModelFile, tasks: list[Task]) -> Task:
    if len(tasks) > 1:
        raise Error(
            f"{model.name} has {model.graph}, which suits "
            f"{joined_words(task.name for task in tasks)} alike. Choose with --task."
        )
    return tasks[0]
