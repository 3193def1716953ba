"""What the verbs know of a task.

A task's subpackage has these modules, of which the last three are imported only when needed:

- `_task` defines `TASK`.
- `_rules` defines `RULES`, and `heads`, which finds its labels and calibration.
- `_adapters` defines `adapt`, which adds to a `Job` whatever the model needs.
- `_inference` defines `pipeline`, unless no runtime has the task.
"""

from collections.abc import Callable
from enum import IntEnum
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple, cast

from writer_utils._flatbuffer.decoder import Json
from writer_utils._model.graph import Graph
from writers._checking.runtimes import ANDROID_STUDIO, NATIVE
from writers._description import parts
from writers._description.layouts import Shapes, is_named
from writers._drafting.draft import Draft

if TYPE_CHECKING:
    from writers._adapting.job import Job
    from writers._checking.rules import Rules
    from writers._checking.subject import Head, Subject
    from writers._inference.runner import Pipeline


class Likelihood(IntEnum):
    """How much speaks for a task, once a model has its shapes."""

    UNLIKELY = 0
    FALLBACK = 1
    POSSIBLE = 2
    HINTED = 3  # By names or operators.
    DESCRIBED = 4  # By the model's metadata.
    CERTAIN = 5  # No other task has such shapes.


class Web(NamedTuple):
    """A task in MediaPipe's npm packages: `runner` is its class, and `options` are TypeScript."""

    package: str
    runner: str
    method: str
    options: tuple[str, ...] = ("maxResults: 5",)


class Task(NamedTuple):
    """
    Attributes:
        options: The options of `write` that it has a use for.
        describe: Fills in a draft.
        runtimes: Those that have this task.
    """

    name: str
    shapes: Shapes
    options: frozenset[str]
    describe: Callable[[Draft], None]
    likelihood: Callable[[Graph, Json], Likelihood] = lambda graph, metadata: Likelihood.CERTAIN
    runtimes: tuple[str, ...] = NATIVE + ANDROID_STUDIO
    web: Web | None = None

    @property
    def rules(self) -> "Rules":
        return cast("Rules", self._part("_rules").RULES)

    def heads(self, subject: "Subject") -> "list[Head]":
        return list(self._part("_rules").heads(subject))

    def adapt(self, job: "Job") -> None:
        self._part("_adapters").adapt(job)

    def pipeline(self, subject: "Subject", locale: str | None) -> "Pipeline":
        return cast("Pipeline", self._part("_inference").pipeline(subject, locale))

    def _part(self, name: str) -> ModuleType:
        return import_module(f"{self.describe.__module__.rpartition('.')[0]}.{name}")


def as_classifier(graph: Graph, metadata: Json) -> Likelihood:
    """Weighs a classifier against an embedder, which has the same shapes."""
    if parts.has_labels(metadata) or _has_output(metadata, "probab", "score", "class"):
        return Likelihood.DESCRIBED
    has_scores = graph.ends_in(0, "SOFTMAX", "LOGISTIC", "LOG_SOFTMAX")
    if has_scores or is_named(graph.outputs, "logit|prob|predict|score|softmax|class"):
        return Likelihood.HINTED
    return Likelihood.POSSIBLE


def as_embedder(graph: Graph, metadata: Json) -> Likelihood:
    is_called_one = "embed" in metadata.get("name", "").lower()
    if not parts.has_labels(metadata) and (
        is_called_one or _has_output(metadata, "embed", "feature", "encod")
    ):
        return Likelihood.DESCRIBED
    if graph.ends_in(0, "L2_NORMALIZATION") or is_named(
        graph.outputs, "embed|feature|encod|pooler"
    ):
        return Likelihood.HINTED
    is_scores = as_classifier(graph, metadata) > Likelihood.POSSIBLE
    return Likelihood.UNLIKELY if is_scores else Likelihood.POSSIBLE


def _has_output(metadata: Json, *words: str) -> bool:
    names = [entry.get("name", "").lower() for entry in parts.entries(metadata, "output")]
    return any(word in name for word in words for name in names)
