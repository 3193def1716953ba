"""From a converter's output and the user's files to a described model."""

from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING

from writer_utils._container.model_file import ModelFile
from writer_utils._container.splice import Spliced, splice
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
from writers._registry import GENERAL, likely_tasks, only_task, task_named
from writers._task import Task
from writers._verbs.delivery import Built, Written, deliver, refusal

if TYPE_CHECKING:
    from typing_extensions import Unpack

_FOR_ANY_TASK = NEUTRAL | {"task", "config", "adapt", "signature"}
_FOR_ADAPTERS = {"size", "signature", "yolo_head", "coordinates", "iou_threshold", "max_boxes"}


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
    wanted = named(runtimes)
    if not settings.adapt and (needless := sorted(settings.given & _FOR_ADAPTERS)):
        raise Error(f"{flag(needless[0])} changes the graph. Add --adapt.")
    build = partial(_build, settings=settings, runtimes=wanted)
    return deliver(
        model, build, output, in_place, progress=progress, runtimes=wanted, inputs=settings.paths()
    )


def _build(model: ModelFile, settings: Settings, runtimes: tuple[str, ...]) -> Built:
    earlier, graph = earlier_metadata(model), _chosen_graph(model, settings.signature)
    if settings.given and settings.given <= NEUTRAL and _has_each_entry(graph, earlier):
        return Built(_spliced(Draft(model, graph, ANY_SHAPES, settings, earlier), model))

    if graph.index:  # The metadata describes another graph.
        earlier = {key: value for key, value in earlier.items() if key != "subgraph_metadata"}
    settings = with_defaults(settings, model, earlier)
    task = _task(model, graph, settings, earlier)
    earlier = _for_task(earlier, graph, task)
    edited, added = model, list[str]()
    if settings.adapt:
        from writers._adapting.job import Job
        from writers._adapting.whole_file import finish, within_reach

        job = Job(model, graph, settings, earlier, runtimes or within_reach(model, task.runtimes))
        task.adapt(job)
        settings, edited, added = job.settings, finish(job), job.added
    draft = Draft(model, edited.graph, task.shapes, settings, earlier)
    task.describe(draft)
    return Built(_spliced(draft, edited), task, added)


def _spliced(draft: Draft, edited: ModelFile) -> Spliced:
    describe_general(draft)
    # Decoding puts fields in the schema's order, and with them the packed files.
    metadata = decode_metadata(encode_metadata(draft.metadata))
    review = Review(edited, metadata, draft.files, draft.shapes)
    if problems := draft.problems + review.mismatches:
        raise refusal(problems)
    return splice(draft.model, metadata, review.files, edited=edited)


def _chosen_graph(model: ModelFile, signature: str | None) -> Graph:
    signatures = model.graph.signatures
    if signature is not None and signature not in signatures:
        known = joined_words(map(repr, signatures)) or "none"
        raise Error(f"{model.name} has no signature {signature!r}. It has {known}.")
    index = 0 if signature is None else signatures[signature]
    return Graph(model.root, index) if index else model.graph


def _task(model: ModelFile, graph: Graph, settings: Settings, earlier: Json) -> Task:
    options = settings.given - _FOR_ANY_TASK
    if settings.task:
        task = task_named(settings.task)
        if not task.shapes.fit(graph):
            raise Error(wrong_task(model, task.shapes))
    else:
        found = {
            option for option in ("labels", "mean", "sample_rate") if getattr(settings, option)
        }
        task = only_task(model, likely_tasks(graph, earlier, options | found))
        if task is GENERAL and settings.adapt and options:
            raise Error(
                f"{model.name} has {graph}, which suits no task, and no adapter can change that. "
                "To describe it all the same, give --task general."
            )
    if unused := sorted(options - task.options):
        raise Error(
            f"{model.name} has {graph}, and the task {task.name} has no use for "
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
