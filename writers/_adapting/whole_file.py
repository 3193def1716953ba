"""What is adapted in the file as a whole: its signatures, and where its weights lie."""

from writer_utils._container.model_file import ModelFile
from writer_utils._editing.rebuild import apply_edit
from writer_utils._model.graph import ACCELERATORS
from writers._adapting.job import Job
from writers._checking.graph import UNREACHABLE
from writers._checking.runtimes import (
    ANDROID_STUDIO,
    MEDIAPIPE,
    MEDIAPIPE_0,
    TASK_LIBRARY,
    USUAL,
)
from writers._checking.subject import Subject, no_heads


def within_reach(model: ModelFile, runtimes: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the usual runtimes among `runtimes`, less any that no adapter can win over."""
    subject = Subject(model, {}, "", no_heads)
    lost = {
        r for rule in UNREACHABLE for finding in rule.findings(subject) for r in finding.runtimes
    }
    if model.extent.weights and not model.extent.fits_in_flatbuffer:
        lost.update(TASK_LIBRARY)
    usual = tuple(runtime for runtime in USUAL if runtime in runtimes) or USUAL
    return tuple(runtime for runtime in usual if runtime not in lost) or usual


def finish(job: Job) -> ModelFile:
    """Returns the adapted model, or the model itself if it needs nothing."""
    model, graph = job.model, job.graph
    is_wanted_alone = job.settings.signature is not None or job.serves(MEDIAPIPE + ANDROID_STUDIO)
    drops_others = (
        len(model.root["subgraphs"]) > 1 and is_wanted_alone and not graph.calls_subgraphs
    )
    if graph.index and not drops_others:
        raise job.refusal("that signature calls other subgraphs. Export it on its own.")
    if drops_others:
        keys = [repr(key) for key, index in graph.signatures.items() if index == graph.index]
        job.added.append(
            f"only the signature {keys[0]} kept" if keys else "only the first subgraph kept"
        )
    needs_weights = model.extent.weights and job.serves(TASK_LIBRARY + MEDIAPIPE_0)
    if moves_weights := bool(
        needs_weights and model.extent.fits_in_flatbuffer and not _accelerator(job)
    ):
        job.added.append("weights moved inside the FlatBuffer")
    if not job.added:
        return model
    _require_editable(job)
    return apply_edit(
        model, job.edit, keeps_others=not drops_others, moves_weights_inside=moves_weights
    )


def _accelerator(job: Job) -> str | None:
    return next((code.name for code in job.graph.operator_codes if code.name in ACCELERATORS), None)


def _require_editable(job: Job) -> None:
    """An Edge TPU model may have operators around its compiled part. The others plan the memory
    or the buffers of their edges as they are compiled.
    """
    name = _accelerator(job)
    if name and (name != "edgetpu-custom-op" or job.edit.has_resized):
        raise job.refusal(
            f"it is compiled for {ACCELERATORS[name]}, and would need these changes: "
            f"{'; '.join(job.added)}. Adapt it first, and compile it afterwards."
        )
