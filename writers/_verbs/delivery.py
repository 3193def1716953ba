"""The end of every verb that writes a model: where it goes, and what the caller gets back."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import NamedTuple

from writer_utils._container.model_file import ModelFile, open_model
from writer_utils._container.splice import Spliced
from writer_utils._errors import Error, joined_words
from writer_utils._files import replacing
from writer_utils._source import BytesOrPath, Progress, StrPath
from writers._checking.rules import Finding
from writers._task import Task
from writers._verbs.check import examine
from writers._verbs.read import ModelInfo, model_info, name_of


@dataclass(frozen=True)
class Written:
    """
    Attributes:
        info: What the new model holds.
        findings: What `check` finds in it.
        adapters: What was added to its graph, in words.
        data: The new model, if it was given as bytes and has no output path.
    """

    info: ModelInfo
    findings: list[Finding]
    adapters: list[str]
    data: bytes | None = field(default=None, repr=False)


class Built(NamedTuple):
    output: Spliced
    task: Task | None = None
    adapters: Sequence[str] = ()


def deliver(
    model: BytesOrPath,
    build: Callable[[ModelFile], Built],
    output: StrPath | None,
    in_place: bool,
    *,
    progress: Progress | None = None,
    runtimes: Sequence[str] = (),
    inputs: Iterable[BytesOrPath] = (),
) -> Written:
    """Refuses what one of `runtimes` cannot run, and an output that is one of `inputs`."""
    path = _target(model, output, in_place)
    require_not_input(path, inputs)
    with ExitStack() as stack:
        # Entered first, so that the model is closed by the time that it is replaced.
        file = None if path is None else stack.enter_context(replacing(path))
        built = build(stack.enter_context(open_model(model)))
        result = built.output.open()
        info = model_info(result, name_of(path), built.task)
        findings = examine(result, name_of(path), built.task, runtimes).findings
        if runtimes and (errors := [f for f in findings if f.severity == "error"]):
            raise refusal(list(map(_as_problem, errors)))
        if file:
            built.output.write_to(file, progress)
        return Written(
            info, findings, list(built.adapters), None if file else built.output.to_bytes()
        )


def refusal(problems: list[str]) -> Error:
    return Error("\n".join(dict.fromkeys(problems)))


def require_not_input(output: StrPath | None, inputs: Iterable[BytesOrPath]) -> None:
    if output is not None and any(_is_same(output, given) for given in inputs):
        raise Error(f"{name_of(output)!r} is one of the inputs. Choose another output.")


def _as_problem(finding: Finding) -> str:
    # A fix's command is for a model that exists. Here the options belong on the same command.
    fix = re.sub(
        r"Run: tflite-metadata write .* (--in-place|-o adapted.tflite) ", "Add ", finding.fix
    )
    runtimes = joined_words(finding.runtimes)
    return (
        f"Not written, as it would fail in {runtimes} [{finding.code}]. In {finding.place}: "
        f"{finding.cause} {fix}"
    )


def _target(model: BytesOrPath, output: StrPath | None, in_place: bool) -> StrPath | None:
    if not isinstance(model, str | os.PathLike):
        if in_place:
            raise Error("A model that is given as bytes cannot be changed in place. Give a path.")
        return output
    if in_place == (output is not None):
        raise Error("Give either an output path or in_place=True.")
    if output is not None and _is_same(output, model):
        raise Error(f"{name_of(output)!r} is the model itself. To replace it, use --in-place.")
    return model if output is None else output


def _is_same(output: StrPath, given: BytesOrPath) -> bool:
    if not isinstance(given, str | os.PathLike):
        return False
    return os.path.exists(output) and os.path.exists(given) and os.path.samefile(output, given)
