"""From a converter's output and the user's files to a described model."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from writer_utils._container.model_file import ModelFile
from writer_utils._container.splice import splice
from writer_utils._errors import Error, joined_words
from writer_utils._flatbuffer.decoder import Json
from writer_utils._metadata import decode_metadata, encode_metadata
from writer_utils._model.graph import Graph
from writer_utils._source import BytesOrPath, Progress, StrPath
from writers._checking.runtimes import named
from writers._description import parts
from writers._description.layouts import ANY_SHAPES
from writers._description.review import Review, wrong_task
from writers._drafting.defaults import with_defaults
from writers._drafting.draft import Draft, earlier_metadata
from writers._drafting.general import describe_general
from writers._drafting.options import WriteOptions
from writers._drafting.settings import NEUTRAL, Settings, flag
from writers._registry import likely_tasks, only_task, task_named
from writers._task import Task
from writers._verbs.delivery import Built, Written, deliver, refusal

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FOR_ANY_TASK = NEUTRAL | {"task", "config", "adapt", "signature"}


def write(
    model: BytesOrPath,
    output: StrPath | None = None,
    *,
    in_place: bool = False,
    runtimes: str | Iterable[str] | None = None,
    progress: Progress | None = None,
    **options: "Unpack[WriteOptions]",
) -> Written:
    """Describes a model, keeping whatever its metadata says that the options do not change.

    The result goes to `output`, over the model with `in_place`, or, for a model that is given
    as bytes, into the `data` of what is returned. A mismatch, or a model that one of `runtimes`
    cannot run, raises `Error` and writes nothing.
    """
    settings = Settings.of(options)
    build = partial(_build, settings=settings)
    return deliver(
        model,
        build,
        output,
        in_place,
        progress=progress,
        runtimes=named(runtimes),
        inputs=settings.paths(),
    )


def _build(model: ModelFile, settings: Settings) -> Built:
    earlier = earlier_metadata(model)
    if settings.given and settings.given <= NEUTRAL and _has_each_entry(model.graph, earlier):
        task, draft = None, Draft(model, model.graph, ANY_SHAPES, settings, earlier)
    else:
        settings = with_defaults(settings, model, earlier)
        task = _task(model, settings, earlier)
        draft = Draft(
            model, model.graph, task.shapes, settings, _for_task(earlier, model.graph, task)
        )
        task.describe(draft)
    describe_general(draft)
    # Decoding puts fields in the schema's order, and with them the packed files.
    metadata = decode_metadata(encode_metadata(draft.metadata))
    review = Review(model, metadata, draft.files, draft.shapes)
    if problems := draft.problems + review.mismatches:
        raise refusal(problems)
    return Built(splice(model, metadata, review.files), task)


def _task(model: ModelFile, settings: Settings, earlier: Json) -> Task:
    options = settings.given - _FOR_ANY_TASK
    if settings.task:
        task = task_named(settings.task)
        if not task.shapes.fit(model.graph):
            raise Error(wrong_task(model, task.shapes))
    else:
        found = {
            option for option in ("labels", "mean", "sample_rate") if getattr(settings, option)
        }
        task = only_task(model, likely_tasks(model.graph, earlier, options | found))
    if unused := sorted(options - task.options):
        raise Error(
            f"{model.name} has {model.graph}, and the task {task.name} has no use for "
            f"{joined_words(map(flag, unused))}. Leave that out, or choose a task with --task."
        )
    return task


def _for_task(earlier: Json, graph: Graph, task: Task) -> Json:
    """Metadata that describes another task gives only its inputs, credits and files."""
    if task.name == "general" or task in likely_tasks(graph, earlier):
        return earlier
    subgraph: Json = parts.subgraph(earlier) | {"output_tensor_metadata": []}
    return earlier | {"subgraph_metadata": [subgraph]}


def _has_each_entry(graph: Graph, metadata: Json) -> bool:
    counts = [len(parts.entries(metadata, side)) for side in ("input", "output")]
    is_single = len(metadata.get("subgraph_metadata", [])) == 1
    return is_single and counts == [len(graph.inputs), len(graph.outputs)]
