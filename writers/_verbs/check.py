"""Whether each runtime will run a model correctly."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from writer_utils._container.bundle import is_bundle
from writer_utils._container.model_file import ModelFile
from writer_utils._errors import Error
from writer_utils._flatbuffer.decoder import Json
from writer_utils._source import BytesOrPath, Source, open_source
from writers._checking import runtimes as known
from writers._checking.bundles import bundle_findings
from writers._checking.rules import Finding
from writers._checking.subject import Subject
from writers._drafting.draft import without_exporter_data
from writers._registry import GENERAL, likely_tasks, task_named
from writers._task import Task
from writers._verbs.read import name_of

SEVERITIES = "error", "warning", "note"
NO_TASK = "task-unsupported"

# Findings that come from no rule, because they decide whether and which rules can be applied.
FIRST_FINDINGS = {
    "model-unreadable": "The file is a whole model.",
    "metadata-damaged": "The metadata is marked `M001` and can be read.",
    NO_TASK: "The runtime has the model's task.",
    "task-assumed": "The model tells its task.",
    "bundle-compressed": "A bundle's members are stored without compression.",
    "bundle-unaligned": "A bundle's members are aligned to 4 bytes.",
}
_FROM_DOCUMENTATION = " This rule comes from documentation alone."


class Report(NamedTuple):
    task: str | None
    findings: list[Finding]


def check(
    model: BytesOrPath, *, task: str | None = None, runtimes: str | Iterable[str] | None = None
) -> list[Finding]:
    """Returns everything that stands between a model and the runtimes, errors first.

    Damage is a finding too. With `runtimes`, only what concerns those is returned.
    """
    return report(model, task, known.named(runtimes)).findings


def report(model: BytesOrPath, task: str | None, runtimes: Sequence[str]) -> Report:
    with open_source(model, "The model") as source:
        return examine(source, name_of(model), task_named(task) if task else None, runtimes)


def examine(
    source: Source | ModelFile, path: str, task: Task | None, runtimes: Sequence[str]
) -> Report:
    found: list[Finding] = []
    try:
        if isinstance(source, Source) and is_bundle(source):
            task, found = None, list(_of_bundle(source))
        else:
            model = source if isinstance(source, ModelFile) else ModelFile(source)
            metadata = _metadata(model, found)
            likely = likely_tasks(model.graph, without_exporter_data(model, metadata))
            task = task or _assumed_task(likely, found)
            subject = Subject(model, metadata, path, task.heads)
            subject.task_option = "" if likely == [task] else f"--task {task.name} "
            found += _of_task(subject, task)
    except Error as error:
        found.append(_from_error("model-unreadable", "the file", error))
    return Report(task and task.name, _tidied(found, runtimes or known.ALL))


def has_error(findings: Iterable[Finding], runtime: str) -> bool:
    return any(f.severity == "error" and runtime in f.runtimes for f in findings)


def _metadata(model: ModelFile, found: list[Finding]) -> Json:
    try:
        if model.metadata_table is not None and model.metadata_buffer is None:
            raise Error(f"The metadata of {model.noun} is empty. Write it again.")
        return model.metadata() or {}
    except Error as error:
        fix = "Replace it with `tflite-metadata write`, or remove it with `tflite-metadata strip`."
        found.append(replace(_from_error("metadata-damaged", "the metadata", error), fix=fix))
        return {}


def _assumed_task(likely: list[Task], found: list[Finding]) -> Task:
    first, *others = likely
    if others:
        cause = f"It is checked as {first.name}, but suits {others[0].name} as well."
        found.append(
            Finding("task-assumed", "note", known.ALL, "the model", cause, "Say which with --task.")
        )
    return first


def _of_bundle(source: Source) -> Iterator[Finding]:
    others = tuple(runtime for runtime in known.ALL if runtime not in known.MEDIAPIPE)
    yield Finding(NO_TASK, "error", others, "the file", "It is a bundle.", "Use MediaPipe.")
    yield from bundle_findings(source)


def _of_task(subject: Subject, task: Task) -> Iterator[Finding]:
    if not (subject.inputs and subject.outputs):
        raise Error(f"{subject.model.name} has {subject.graph}. Export it again.")
    if lacking := tuple(runtime for runtime in known.ALL if runtime not in task.runtimes):
        cause = (
            f"The model has {subject.graph}, which suits no task."
            if task is GENERAL
            else f"There is no {task.name} there."
        )
        fix = (
            "No metadata can help. Use "
            f"{task.runtimes[0] if task is not GENERAL else 'LiteRT itself'}."
        )
        yield Finding(NO_TASK, "error", lacking, "the model", cause, fix)
    for rule in task.rules:
        for finding in rule.findings(subject):
            runtimes = finding.runtimes
            if known.TASK_LIBRARY[0] in runtimes:  # ML Kit's reported errors match its own.
                runtimes += known.ML_KIT
            yield replace(finding, runtimes=tuple(r for r in runtimes if r in task.runtimes))


def _from_error(code: str, place: str, error: Error) -> Finding:
    cause, _, fix = str(error).rpartition(". ")
    return Finding(code, "error", known.ALL, place, f"{cause}.", fix)


def _tidied(findings: list[Finding], wanted: Sequence[str]) -> list[Finding]:
    """Joins findings that differ only in their runtimes, and keeps the runtimes wanted."""
    concerned: dict[Finding, set[str]] = {}
    for finding in findings:
        concerned.setdefault(replace(finding, runtimes=()), set()).update(finding.runtimes)
    tidied = []
    for finding, runtimes in concerned.items():
        is_documented = runtimes <= set(known.DOCUMENTED)
        if kept := tuple(runtime for runtime in wanted if runtime in runtimes):
            cause = finding.cause + (_FROM_DOCUMENTATION if is_documented else "")
            tidied.append(replace(finding, runtimes=kept, cause=cause))
    return sorted(tidied, key=lambda finding: SEVERITIES.index(finding.severity))
